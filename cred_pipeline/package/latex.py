"""LaTeX as one flat run of tokens with paired delimiters, included files in place and simple macros expanded.

pylatexenc supplies the symbols (see plain.py) but not the tree: its parser recurses on every open group and
takes exponential time on unclosed optional arguments, and one stray `$` swallows the rest of a file.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from cred_pipeline.package.files import Package
from cred_pipeline.package.source import Source

MAX_DEPTH = 40
MAX_EXPANDED_TOKENS = 500_000

Span = tuple[int, int]

_LETTER = r"(?:[^\\{}\[\]&$~#\s`'-]|-(?!-)|'(?!')|`(?!`))"
_TOKEN = re.compile(
    rf"""(?P<text>{_LETTER}+(?:[ ]{_LETTER}+)*)
    |(?P<space>\s+|~)
    |\\begin\s?\{{(?P<verbatim>verbatim|lstlisting|minted|tikzpicture|thebibliography)\}}.*?(?:\\end\{{(?P=verbatim)\}}|\Z)
    |\\begin\s?\{{(?P<begin>[\w*@-]+)\}}|\\end\s?\{{(?P<end>[\w*@-]+)\}}
    |\\(?P<macro>[A-Za-z@]+|.)
    |(?P<ligature>---?|``|'')
    |(?P<parameter>\#[1-9])
    |(?P<mark>.)""",
    re.VERBOSE | re.DOTALL,
)
_LIGATURES = {"--": "–", "---": "—", "``": "“", "''": "”"}
_DELIMITERS = {"[": ("begin", "displaymath"), "]": ("end", "displaymath"), "(": ("$", ""), ")": ("$", "")}
_DEFINITIONS = {"newcommand", "renewcommand", "providecommand", "DeclareRobustCommand", "def", "gdef"}
_OTHER_DEFINITIONS = {"newenvironment": "*{[[{{", "renewenvironment": "*{[[{{", "newcolumntype": "{[{"}
_STRUCTURAL = re.compile(r"(?:sub)*(?:section|paragraph)|caption|footnote|appendix|item|label|\w*ref|\w+rule|hline")


class Token(NamedTuple):
    """`kind` is text, space, par, macro, begin, end, parameter or one of the marks { } [ ] & $."""

    kind: str
    text: str
    source: Source
    start: int
    end: int


class Stream:
    """Tokens, and for each brace, bracket or environment that is closed the index of its closing token."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.closer: dict[int, int] = {}
        braces: list[int] = []
        brackets: list[list[int]] = [[]]
        environments: dict[str, list[int]] = {}
        for index, token in enumerate(tokens):
            kind = token.kind
            if kind == "{":
                braces.append(index)
                brackets.append([])
            elif kind == "}" and braces:
                self.closer[braces.pop()] = index
                brackets.pop()
            elif kind == "[":
                brackets[-1].append(index)
            elif kind in ("]", "par"):
                self.closer.update(dict.fromkeys(brackets[-1] if kind == "]" else (), index))
                brackets[-1].clear()
            elif kind == "begin":
                environments.setdefault(token.text, []).append(index)
            elif kind == "end" and environments.get(token.text):
                self.closer[environments[token.text].pop()] = index

    def arguments(self, index: int, shape: str) -> tuple[list[Span], int]:
        """The arguments of the command at `index`, and the index after them.

        `shape` has a character for each: { or [ by its delimiter, * for a star, ( for booktabs' trim.
        An argument that is absent or never closed is an empty span.
        """
        spans = []
        index += 1
        for opener in shape:
            at = index
            while at < len(self.tokens) and self.tokens[at].kind == "space":
                at += 1
            span = (index, index)
            if at < len(self.tokens):
                token = self.tokens[at]
                if token.kind == opener and at in self.closer:
                    span, index = (at + 1, self.closer[at]), self.closer[at] + 1
                elif token[:2] == ("text", "*") and opener == "*":
                    span, index = (at, at + 1), at + 1
                elif opener == "(" and re.fullmatch(r"\([lr]*\)?", token.text):
                    rest = enumerate(self.tokens[at : at + 12], at + 1)  # as long as (l{3pt}r{3pt})
                    index = next((after for after, each in rest if each.text.endswith(")")), index)
            spans.append(span)
        return spans, index

    def raw(self, span: Span) -> str:
        """The LaTeX of a span, after expansion."""
        forms = {"macro": "\\{}", "begin": "\\begin{{{}}}", "end": "\\end{{{}}}"}
        return "".join(forms.get(token.kind, "{}").format(token.text) for token in self.tokens[slice(*span)])


def _tokens(source: Source) -> Iterator[Token]:
    in_display = False
    skip = 0
    text = source.uncommented
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup or ""
        word = match[kind]
        start, end = match.span()
        if start < skip:
            continue
        if kind == "space":
            # A line that holds only a comment does not end a paragraph.
            blank = word.count("\n") > 1 and re.search(r"\n[^\S\n]*\n", source.text[start:end])
            kind, word = "par" if blank else "space", " "
        elif kind == "macro" and word in _DELIMITERS:
            kind, word = _DELIMITERS[word]
        elif kind == "ligature":
            kind, word = "text", _LIGATURES[word]
        elif kind == "verbatim":
            kind, word = "par", " "
        elif word == "$" and kind == "mark" and text.startswith("$$", start) and (in_display or _opens(text, start)):
            kind, word, in_display = "end" if in_display else "begin", "displaymath", not in_display
            skip = end = start + 2
        elif kind == "mark":
            kind = word if word in "{}[]&$" else "text"
        yield Token(kind, word, source, start, end)


def _opens(text: str, start: int) -> bool:
    """Whether `$$` opens a display, as it does not in `$-$$0.3$`."""
    return start == 0 or text[start - 1].isspace() or text[start - 1] == ":"


@dataclass(frozen=True)
class _Macro:
    arity: int
    default: list[Token] | None
    body: list[Token]


class _Expander:
    """Tokens from a macro's body take the offsets of its use; its arguments keep their own."""

    def __init__(self, included: dict[tuple[str, int], tuple[Source, int]]) -> None:
        self.included = included
        self.macros: dict[str, _Macro] = {}
        self.open: list[str] = []
        self.room = MAX_EXPANDED_TOKENS
        self.seen: set[str] = set()
        self.out: list[Token] = []

    def read(self, source: Source, use: Token | None = None) -> None:
        """A file of one short line is a value, such as a coefficient, and takes the offsets of its use."""
        if source.path in self.open or (source.path in self.seen and self.room <= 0):
            return
        tokens = list(_tokens(source))
        self.room -= len(tokens) + 1 if source.path in self.seen else 0
        self.seen.add(source.path)
        if use and re.fullmatch(r"[^\n&]{0,80}", source.uncommented.strip()) and "\\input" not in source.text:
            while tokens and tokens[-1].kind in ("space", "par"):
                tokens.pop()
            tokens = [Token(token.kind, token.text, *use[2:]) for token in tokens]
        self._walk(source.path, tokens)

    def _walk(self, name: str, tokens: list[Token]) -> None:
        self.open.append(name)
        stream = Stream(tokens)
        index = 0
        while index < len(tokens):
            token = tokens[index]
            if token.kind == "macro":
                index = self._command(stream, index)
            else:
                self.out.append(token)
                index += 1
        self.open.pop()

    def _command(self, stream: Stream, index: int) -> int:
        token = stream.tokens[index]
        if token.text in _DEFINITIONS:
            return self._define(stream, index)
        if token.text in _OTHER_DEFINITIONS:
            return stream.arguments(index, _OTHER_DEFINITIONS[token.text])[1]
        if len(self.open) < MAX_DEPTH:
            if token.text in self.macros and self.room > 0 and self.open.count(token.text) < 2:
                return self._use(stream, index)
            include = self.included.get((token.source.path, token.start))
            if include and re.search("input|include|subfile|import", token.text, re.IGNORECASE):
                source, end = include
                self.read(source, token._replace(end=end))
                after = stream.arguments(index, "*{{" if "import" in token.text else "{")[1]
                return after if after > index + 1 else index + 3  # the bare form: a space and a name
        self.out.append(token)
        return index + 1

    def _define(self, stream: Stream, index: int) -> int:
        head = stream.tokens[index + 1 : index + 6]
        at = next((index + 1 + n for n, token in enumerate(head) if token.kind == "macro"), None)
        if at is None:
            return index + 1
        name = stream.tokens[at].text
        parameters = 0
        while at + 1 < len(stream.tokens) and stream.tokens[at + 1].kind in ("}", "parameter"):
            at += 1
            parameters += stream.tokens[at].kind == "parameter"
        (count, default, body), after = stream.arguments(at, "[[{")
        arity = int(digit) if re.fullmatch("[0-9]", digit := stream.raw(count)) else parameters
        tokens = stream.tokens[slice(*body)]
        if tokens and tokens[0].text == "ifmmode":
            tokens = tokens[1 : next((n for n, token in enumerate(tokens) if token.text == "else"), None)]
        optional = default[0] > count[1] + 1 and count[0] < count[1]
        kept = stream.tokens[index].text == "providecommand" and name in self.macros
        if not kept and not _STRUCTURAL.fullmatch(name):
            self.macros[name] = _Macro(arity, stream.tokens[slice(*default)] if optional else None, tokens)
        return after

    def _use(self, stream: Stream, index: int) -> int:
        token = stream.tokens[index]
        macro = self.macros[token.text]
        shape = "{" * macro.arity if macro.default is None else "[" + "{" * (macro.arity - 1)
        spans, after = stream.arguments(index, shape)
        last = stream.tokens[after - 1]
        place = token.source, token.start, max(token.end, last.end if last.source is token.source else 0)
        arguments = [stream.tokens[slice(*span)] for span in spans]
        if macro.default is not None and not arguments[0]:
            arguments[0] = [Token(part.kind, part.text, *place) for part in macro.default]
        tokens: list[Token] = []
        for part in macro.body:
            if part.kind != "parameter":
                tokens.append(Token(part.kind, part.text, *place))
            elif int(part.text[1]) <= len(arguments) and len(tokens) < self.room:
                tokens += arguments[int(part.text[1]) - 1]
        self.room -= len(tokens) + 1
        self._walk(token.text, tokens)
        return after


@lru_cache(maxsize=2)
def manuscript_stream(package: Package) -> Stream:
    """The whole manuscript in reading order, up to the end of its document."""
    found = (include for include in package.includes if include.found)
    expander = _Expander({(each.parent, each.start): (package.sources[each.path], each.end) for each in found})
    expander.read(package.main)
    ends = (n for n, each in enumerate(expander.out) if each[:2] == ("end", "document") and each.source == package.main)
    return Stream(expander.out[: next(ends, None)])


def source_stream(source: Source) -> Stream:
    """One file alone."""
    expander = _Expander({})
    expander.read(source)
    return Stream(expander.out)
