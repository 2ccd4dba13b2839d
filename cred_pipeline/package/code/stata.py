"""Reads a do-file's commands into Nodes.

A command is a call. Its words are unnamed arguments, and its options are named ones whose value is the text in their
brackets. The file is under the key "using". Prefixes, `if`, `in`, weights and the expressions of `generate`, `replace`
and `egen` are left out. All the nodes of a command span the whole command.
"""

import re
from collections.abc import Iterator

from cred_pipeline.package.code.node import Node
from cred_pipeline.package.source import Source

MAX_COMMAND = 20_000

_COMMENT = re.compile(r'(?P<kept>"[^"\n]*")|/\*|(?<!\S)///[^\n]*\n?|(?<!\S)//[^\n]*')
_BLOCK_MARK = re.compile(r"/\*|\*/")
_DELIMIT = re.compile(r"#[ \t]*d\w*[ \t]*(;|cr)?")
_SPACE = re.compile(r"\s*")
_ENDS = {"\n": re.compile(r"[^\n]*"), ";": re.compile(r'(?:"[^"\n]*"|[^;])*')}
_PREFIX = re.compile(
    r"(?:(?:qui(?:e|et|etl|etly)?|n(?:o|oi|ois|oisi|oisil|oisily)?|cap(?:t|tu|tur|ture)?|else)\b\s*:?"
    r"|(?:by|bys|bysort|eststo|xi|svy|bootstrap|jackknife|version)\b[^:\"]*:)\s*"
)
_MACRO = re.compile(r"`(\w+)'|\$\{(\w+)\}|\$(\w+)")
_DEFINITION = re.compile(r"(loc(?:al?)?|gl(?:o|ob|oba|obal)?|scalar)\s+(\w+)\s*(=?)\s*(.*)")
_LOOP = re.compile(r"for(?:each|v\w*)\s+(\w+)")
_SHORTEST = {"generate": "g", "use": "u", "save": "sa", "run": "ru", "merge": "mer", "append": "ap"}
_FULL_NAMES = {name[:end]: name for name, short in _SHORTEST.items() for end in range(len(short), len(name))}


def parse_stata(source: Source) -> Node:
    """Macros are expanded where they hold plain text. A loop's variable stays as it is written."""
    macros: dict[str, str] = {}
    commands = []
    for start, end, written in statements(source.text):
        line = _MACRO.sub(lambda use: macros.get(use[1] or f"${use[2] or use[3]}", use[0]), written[:MAX_COMMAND])
        line = " ".join(line[:MAX_COMMAND].split())
        while prefix := _PREFIX.match(line):
            line = line[prefix.end() :]
        if loop := _LOOP.match(line):
            macros.pop(loop[1], None)
        elif definition := _DEFINITION.fullmatch(line):
            name = f"${definition[2]}" if definition[1].startswith("g") else definition[2]
            value = definition[4]
            if value.startswith(":") or (definition[3] and not re.fullmatch(r'`?"[^"]*"\'?', value)):
                macros.pop(name, None)  # computed, or a counter
            else:
                macros[name] = value.removeprefix('`"').removesuffix("\"'").strip('"')
        elif re.match(r"[A-Za-z_]", line):
            commands.append(_command(Node(source, "call", start, end), line))
    return Node(source, "block", 0, len(source.text)).adopt(commands)


def _without_comments(text: str) -> str:
    """Comments turn to spaces. Block comments may be nested."""
    parts, position = [], 0
    while found := _COMMENT.search(text, position):
        end = _end_of_block(text, found.start()) if found[0] == "/*" else found.end()
        parts += [text[position : found.start()], found["kept"] or " " * (end - found.start())]
        position = end
    return "".join(parts) + text[position:]


def _end_of_block(text: str, start: int) -> int:
    depth = 0
    for mark in _BLOCK_MARK.finditer(text, start):
        depth += 1 if mark[0] == "/*" else -1
        if depth == 0:
            return mark.end()
    return len(text)


def statements(text: str) -> Iterator[tuple[int, int, str]]:
    """The offsets and text of each command. A comment that starts with `*` is among them."""
    text = _without_comments(text)
    position, delimiter = 0, "\n"
    while (space := _SPACE.match(text, position)) and (position := space.end()) < len(text):
        if change := _DELIMIT.match(text, position):
            delimiter = ";" if change[1] == ";" else "\n"
            position = change.end()
        elif statement := _ENDS[delimiter].match(text, position):
            yield position, position + len(statement[0].rstrip()), statement[0]
            position = statement.end() + 1


def _words(text: str) -> list[str]:
    """Split at spaces and commas outside brackets and quotes. A comma is a word."""
    words, depth = [""], 0
    for token in re.findall(r'"[^"]*"|[^"()\[\], ]+|.', text):
        if depth == 0 and token in {" ", ",", "["} and not (token == "[" and words[-1]):
            words += [token.strip(), ""] if token != "[" else [token]
        else:
            words[-1] += token
        if token in {"(", "["}:
            depth += 1
        elif token in {")", "]"}:
            depth = max(0, depth - 1)
    return [word for word in words if word]


def _command(call: Node, line: str) -> Node:
    def literal(text: str, key: str | None = None) -> Node:
        return Node(call.source, "literal", call.start, call.end, value=text.strip('"'), key=key)

    name, *words = _words(line)
    call.name = _FULL_NAMES.get(name, name)
    if call.name in {"generate", "replace", "egen"}:
        return call
    comma = words.index(",") if "," in words else len(words)
    clauses: dict[str, list[str]] = {"": []}
    clause = ""
    for word in words[:comma]:
        if word in {"if", "in", "using"}:
            clauses[clause := word] = []
        elif not word.startswith("["):
            clauses[clause].append(word)
    children = [literal(word) for word in clauses[""]]
    if "using" in clauses:
        children.append(literal(" ".join(clauses["using"]), "using"))
    for option in words[comma + 1 :]:
        key, _, inside = option.partition("(")
        children.append(literal(inside.removesuffix(")").strip(), key))
    return call.adopt(children)
