"""TeX's input as a stack of tokens, and the macros that definitions make of it."""

import re
from dataclasses import dataclass

from cred_pipeline.package.latex import Token, raw

MAX_TOKENS = 500_000  # that expansion may add to one document

_XPARSE = re.compile(r"[\s+!]*(?:(?P<letter>[mosb])|O\s*\{(?P<default>[^{}]*)\})\s*")


@dataclass(frozen=True)
class Macro:
    """`defined` is the command that defined it, and `body` is None if its arguments have a form that is not read.

    `shape` has a character for each argument: { or [ by its delimiter, or * for a star. `defaults` go by position.
    """

    defined: Token
    shape: str
    defaults: dict[int, list[Token]]
    body: list[Token] | None


class Input:
    """The tokens still to be read, last first. A token of kind eof ends each file, and nothing reads past it."""

    def __init__(self) -> None:
        self.stack: list[Token] = []
        self.room = MAX_TOKENS

    def push(self, tokens: list[Token]) -> None:
        self.stack += reversed(tokens)

    def peek(self) -> Token:
        """The next token that is not a space."""
        return next(token for token in reversed(self.stack) if token.kind != "space")

    def skip_spaces(self) -> None:
        while self.stack[-1].kind == "space":
            self.stack.pop()

    def take(self, pattern: str) -> list[Token]:
        """The start of the next token, if that is text and begins with the pattern."""
        token = self.peek()
        match = re.match(pattern, token.text) if token.kind == "text" else None
        if not match:
            return []
        self.skip_spaces()
        self.stack.pop()
        size = match.end()
        is_typed = token.end - token.start == len(token.text)
        if rest := token.text[size:]:
            self.stack.append(token._replace(text=rest, start=token.start + size if is_typed else token.start))
        return [token._replace(text=match[0], end=token.start + size if is_typed else token.end)]

    def until(self, opener: tuple[str, str], closer: tuple[str, str]) -> list[Token] | None:
        """The tokens before the matching closer, which is dropped. If there is none, nothing is read."""
        depth = braces = 0
        for index in range(len(self.stack) - 1, -1, -1):
            token = self.stack[index]
            if token.kind == "eof" or self.room < 0:
                break
            if token[:2] == closer and depth == 0 and (braces == 0 or token.kind != "]"):
                tokens = self.stack[:index:-1]
                del self.stack[index:]
                return tokens
            if token[:2] in (opener, closer):
                depth += 1 if token[:2] == opener else -1
            elif token.kind in ("{", "}"):
                braces += 1 if token.kind == "{" else -1
        self.room -= len(self.stack) - index  # so that many unclosed groups cannot take quadratic time
        return None

    def group(self, opener: str = "{") -> list[Token] | None:
        """What the next braces or brackets hold, or None if none follow."""
        if self.peek().kind != opener:
            return None
        self.skip_spaces()
        token = self.stack.pop()
        closer = "}" if opener == "{" else "]"
        tokens = self.until((opener, opener), (closer, closer))
        if tokens is None:
            self.stack.append(token)
        return tokens

    def argument(self) -> list[Token]:
        """A group, or else one command or character."""
        if self.peek().kind == "macro":
            self.skip_spaces()
            return [self.stack.pop()]
        tokens = self.group()
        return self.take(r" ?\S") if tokens is None else tokens

    def name(self) -> str:
        """The command or environment that the next argument names."""
        return raw(self.argument()).strip().removeprefix("\\")

    def signature(self, command: Token) -> tuple[str | None, dict[int, list[Token]]]:
        """The shape and the defaults that follow the name in a definition. A shape that is not read is None."""
        if command.text.endswith("def"):
            head = []
            while self.peek().kind not in ("{", "eof"):
                head.append(self.stack.pop())
            parameters = raw(head).replace("##", "#").replace(" ", "")
            is_plain = re.fullmatch(r"(?:#[1-9]|\[#[1-9]\])*", parameters)
            return "".join(each or "{" for each in re.findall(r"(\[?)#", parameters)) if is_plain else None, {}
        if "Document" in command.text:
            spec = raw(self.argument())
            parts = list(_XPARSE.finditer(spec))
            shape = "".join({"m": "{", "s": "*", "b": "b"}.get(part["letter"], "[") for part in parts)
            defaults = {n: [command.placed("text", part["default"])] for n, part in enumerate(parts) if part["default"]}
            return None if _XPARSE.sub("", spec).strip() else shape, defaults
        digit = raw(self.group("[") or []).strip()
        count = int(digit) if re.fullmatch("[0-9]", digit) else 0
        default = self.group("[") if count else None
        return ("{" * count, {}) if default is None else ("[" + "{" * (count - 1), {0: default})

    def call(self, use: Token, macro: Macro) -> None:
        """Replace a macro's arguments by its body. The body takes the offsets of the use; arguments keep their own."""
        spans: list[list[Token] | None] = []
        for opener in macro.shape:
            if opener == "*":
                spans.append([use.placed("{", "{"), *self.take(r"\*"), use.placed("}", "}")])
            else:
                spans.append(self.argument() if opener == "{" else self.group("["))
        ends = [span[-1].end for span in spans if span and span[-1].source is use.source]
        end = max([use.end, *ends])
        if use.source.text[end : end + 1] in ("}", "]") and end > use.end:
            end += 1
        use = use._replace(end=end, depth=use.depth + 1)
        tokens: list[Token] = []
        is_nested = False  # ##1 is a parameter of a definition inside the body
        for part in macro.body or []:
            number = int(part.text[1]) - 1 if part.kind == "parameter" else None
            if number is not None and is_nested:
                tokens[-1] = use.placed(part.kind, part.text)
            elif number is None:
                tokens.append(use.placed(part.kind, part.text))
            elif number < len(spans) and len(tokens) < self.room:
                given = spans[number]
                tokens += [use.placed(*each[:2]) for each in macro.defaults.get(number, [])] if given is None else given
            is_nested = part[:2] == ("text", "#")
        self.room -= len(tokens) + 1
        self.push(tokens)
