"""What a manuscript prints besides its tables and prose, and what in it could not be followed."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from cred_pipeline.package.expand import source_macros, source_stream
from cred_pipeline.package.files import Package
from cred_pipeline.package.folder import suffix
from cred_pipeline.package.latex import Span, Stream, Token
from cred_pipeline.package.plain import FLOATS, TABULARS, after_command, is_known, render
from cred_pipeline.package.source import Source
from cred_pipeline.package.tables import outermost

MAX_VALUE_WORDS = 2  # a unit may follow a value; a macro with more words prints a note or a sentence

# Includes that hold no results: references, drawings, and files that come with TeX.
_NO_RESULTS = re.compile(r"\.(?:bbl|pdf_tex|eps_tex|pgf|tikz)(?:\.tex)?$|(?:^|/)(?:glyphtounicode|tcilatex|epsf)\.tex$")
_PRINTABLE = (".tex", ".csv", ".txt", ".dat", ".log")
_MATHS = re.compile(r"align|eqnarray|split|cases|matrix")
_OTHER_GRIDS = re.compile(r"tabbing|\w*matrix\*?")
_PRINTS_A_FILE = re.compile(
    r"includepdf|verbatiminput|VerbatimInput|pgfplotstabletypeset|csv(?:auto|reader)\w*|DTLload\w+"
)


@dataclass(frozen=True)
class Unread:
    """A place where the manuscript may print results that were not read. `reason` is a clause in lower case."""

    file: str
    line: int
    reason: str


@dataclass(frozen=True)
class Value:
    """A number that the manuscript prints at `file` and `line`, from a macro or from a file of one value.

    `name` is the macro's, without its backslash, or "" for a whole file. `text` is the value as printed.
    """

    name: str
    text: str
    defined_in: str
    defined_line: int
    file: str
    line: int


def unread(package: Package) -> tuple[Unread, ...]:
    """Everything in the manuscript that the reader could not follow, by file and line."""
    reading = package.reading
    problems = list(reading.problems)
    shipped = [file for file in package.files if suffix(file) in _PRINTABLE and file not in reading.files]
    names = {posixpath.basename(file).removesuffix(".tex") for file in shipped}
    for stream in reading.streams:
        problems += _in_tables(stream)
        problems += _stray_cells(stream)
        problems += _in_commands(stream, names)
    found = [Unread(token.source.path, token.source.line_of(token.start), reason) for token, reason in problems]
    for each in reading.includes:
        if not each.found and not _NO_RESULTS.search(each.path):
            line = reading.files[each.parent].line_of(each.start)
            found.append(Unread(each.parent, line, f"{each.path} is included, but is not in the package"))
    order = {path: index for index, path in enumerate(reading.files)}
    return tuple(sorted(dict.fromkeys(found), key=lambda each: (order[each.file], each.line)))


def printed_values(package: Package) -> tuple[Value, ...]:
    """Each use of a macro or included file that prints a number, in reading order."""
    values = []
    texts: dict[int, str] = {}
    for use, name, macro in package.reading.uses:
        if id(macro) not in texts:
            texts[id(macro)] = _value(macro.body or [])
        if text := texts[id(macro)]:
            places = [(token.source.path, token.source.line_of(token.start)) for token in (macro.defined, use)]
            values.append(Value(name, text, *places[0], *places[1]))
    return tuple(dict.fromkeys(values))


def source_values(source: Source) -> dict[str, str]:
    """What each macro of one file prints, by `Value.name`. The file's own text is under ""."""
    bodies = {name: macro.body or [] for name, macro in source_macros(source).items()}
    bodies[""] = source_stream(source).tokens
    return {name: text for name, body in bodies.items() if (text := _value(body))}


def _value(tokens: list[Token]) -> str:
    """What the tokens print, or "" if that is not a value."""
    if not tokens or any(token.kind in ("&", "begin") for token in tokens):
        return ""
    text = render(Stream(tokens), (0, len(tokens)))
    return text.plain if text.numbers and len(re.findall(r"[^\W\d]{2,}", text.plain)) <= MAX_VALUE_WORDS else ""


def _in_tables(stream: Stream) -> Iterator[tuple[Token, str]]:
    """Tables with no cells, with an image in place of cells, or with a command in a cell that cannot be expanded."""
    tokens = stream.tokens
    for begin, end in outermost(stream, (0, len(tokens)), FLOATS | set(TABULARS)):
        bodies = list(outermost(stream, (begin, end + 1), set(TABULARS)))
        inside = {index for first, last in bodies for index in range(first, last)}
        if any(tokens[n][:2] == ("macro", "includegraphics") and n not in inside for n in range(begin, end)):
            yield tokens[begin], "a table is an image"
        elif tokens[begin].text in FLOATS and not any(tokens[index].kind == "&" for index in inside):
            yield tokens[begin], "a table has no cells that can be read"
        for body in bodies:
            yield from _in_cells(stream, body)


def _in_cells(stream: Stream, body: Span) -> Iterator[tuple[Token, str]]:
    """The first column holds labels, and so is passed over unless a command stands for a whole row or more."""
    index = after_command(stream, body[0])
    is_label = True
    label: list[Token] = []
    while index <= body[1]:
        token = stream.tokens[index]
        if token.kind == "&":
            is_label, label = False, []
        elif index == body[1] or (token.kind == "macro" and token.text in ("\\", "tabularnewline")):
            yield from ((each, f"\\{each.text} in a table cannot be expanded") for each in label)
            is_label, label = True, []
        elif token.kind == "macro" and not is_known(token.text):
            if is_label:
                label.append(token)
            else:
                yield token, f"\\{token.text} in a table cannot be expanded"
        index = after_command(stream, index) if token.kind in ("macro", "begin") else index + 1


def _stray_cells(stream: Stream) -> Iterator[tuple[Token, str]]:
    """The first decimal in each paragraph that follows an & outside all known tables and aligned equations."""
    index, is_named = 0, False
    while index < len(stream.tokens):
        token = stream.tokens[index]
        if token.kind == "begin" and (token.text in TABULARS or _MATHS.search(token.text)):
            index = stream.closer.get(index, index)
        elif token.kind == "par":
            is_named = False
        elif token.kind == "&" and not is_named and re.match(r"\W*[0-9]+[.,][0-9]", stream.raw((index, index + 8))):
            is_named = True
            yield token, "numbers stand in a kind of table that is not read"
        index += 1


def _in_commands(stream: Stream, shipped: set[str]) -> Iterator[tuple[Token, str]]:
    """Unclosed tables, computed values, and commands that print a file. `shipped` names the files not yet read."""
    tokens = stream.tokens
    for index, token in enumerate(tokens):
        if token.kind == "begin" and token.text in TABULARS and index not in stream.closer:
            yield token, "a table is never closed"
        is_grid = token.kind == "begin" and _OTHER_GRIDS.fullmatch(token.text)
        if is_grid and re.search(r"\d[.,]\d", stream.raw((index, stream.closer.get(index, index)))):
            yield token, "numbers stand in a kind of table that is not read"
        if token.kind != "macro":
            continue
        if token.text == "Sexpr":
            yield token, "a value is computed only when the document is rendered"
        elif _PRINTS_A_FILE.fullmatch(token.text):
            yield token, f"\\{token.text} prints a file in a way that is not read"
        elif token.text == "captionof" and stream.raw(stream.arguments(index, "*{")[0][1]) == "table":
            near = tokens[max(0, index - 30) : stream.arguments(index, "*{[{")[1] + 60]
            if any(each[:2] == ("macro", "includegraphics") for each in _box_around(stream, index)):
                yield token, "a table is an image"
            elif not any(each.kind in ("begin", "end") and each.text in TABULARS for each in near):
                yield token, "a table has no cells that can be read"
        elif not is_known(token.text):
            for span in stream.arguments(index, "*[{[{{{{")[0]:
                file = stream.raw(span).strip() if span[1] - span[0] < 20 else ""
                if posixpath.basename(file).removesuffix(".tex") in shipped:
                    yield token, f"\\{token.text} is given {file}, but its definition is not in the package"


def _box_around(stream: Stream, index: int) -> list[Token]:
    """The tokens of the innermost environment around `index`, or none if that is the document or holds a tabular."""
    around = [at for at, end in stream.closer.items() if at < index < end and stream.tokens[at].kind == "begin"]
    box = stream.tokens[max(around) : stream.closer[max(around)]] if around else []
    return [] if any(each.kind == "begin" and each.text in (*TABULARS, "document") for each in box) else box
