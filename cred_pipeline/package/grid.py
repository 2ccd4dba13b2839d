"""Reads the body of a tabular as rows and cells, and works out headers, panels and the rows under an estimate."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from cred_pipeline.package.latex import Span, Stream
from cred_pipeline.package.numbers import Number, has_decimal_commas
from cred_pipeline.package.plain import TABULARS, Text, after_command, render
from cred_pipeline.package.source import Source
from cred_utils.codebook import Place

MAX_SPAN = 100

RowKind = Literal["header", "panel", "data", "under", "note"]

_RULES = {"toprule", "midrule", "bottomrule", "hline", "specialrule", "Xhline"}
_PAGE_PARTS = {"endfirsthead", "endhead", "endfoot", "endlastfoot"}
_DECORATION = re.compile(r"(?:[\s*†‡+±%$€£()\[\]<>≤≥~≈,;–]|\+/?[-−]|\^\w|pp\b|p\.p\.|to\b)*")
_STATISTIC = re.compile(
    r"[(\[]?(?:(?:robust|clustered|cluster|bootstrap) )?"
    r"(?:s\.? ?e\.?|std\.? err(?:or|\.)?|standard errors?|[tz][- ]stat\w*\.?|p[- ]val\w*\.?|\d\d ?% ?c\.?i\.?)[)\]]?",
    re.IGNORECASE,
)
_ETABLE_HEADINGS = {"Variables", "Fixed-effects", "Fit statistics", "Varying Slopes"}


@dataclass(frozen=True)
class Cell:
    """`numbers` have offsets in the source. `bracket` is "(", "[" or "", by what encloses the whole cell.

    `is_numeric` says that the cell holds numbers and no words. `row` indexes `Table.rows`; `column` is the first of
    the `span` columns that the cell covers. `headers` run from the top down.
    """

    source: Source
    start: int
    end: int
    text: str
    numbers: tuple[Number, ...]
    is_numeric: bool
    stars: int
    bracket: str
    row: int
    column: int
    span: int
    row_label: str = ""
    headers: tuple[str, ...] = ()
    panel: str = ""

    @property
    def place(self) -> Place:
        return self.source.place(self.start, self.end)


@dataclass(frozen=True)
class Row:
    """`cells` leaves out empty cells.

    A row of kind "under" holds standard errors, p-values or intervals for the row `parent`. If it has no label
    of its own, its cells carry the parent's.
    """

    kind: RowKind
    label: str
    panel: str
    cells: tuple[Cell, ...]
    parent: int | None = None

    @property
    def place(self) -> Place:
        first = self.cells[0]
        return first.source.place(first.start, max(cell.end for cell in self.cells if cell.source == first.source))

    def at(self, column: int) -> Cell | None:
        return next((cell for cell in self.cells if cell.column <= column < cell.column + cell.span), None)


@dataclass
class _Line:
    cells: list[Cell] = field(default_factory=list)
    ruled: bool = False
    depth: int = 1  # rows that its first cell covers

    @property
    def label(self) -> str:
        return self.cells[0].text if self.cells[0].column == 0 else ""

    @property
    def values(self) -> list[Cell]:
        """Numeric cells other than the label and a run of column numbers."""
        cells = [cell for cell in self.cells if cell.column and cell.is_numeric]
        numbering = [int(cell.text[1:-1]) for cell in cells if re.fullmatch(r"\([0-9]{1,2}\)", cell.text)]
        in_order = cells and len(numbering) == len(cells) and numbering[-1] - numbering[0] == len(cells) - 1
        return [] if in_order and (len(cells) > 1 or numbering == [1]) else cells


def read_rows(stream: Stream, body: Span, *, panel: str = "") -> tuple[Row, ...]:
    """The rows that print something. A long table's repeated head and foot are left out."""
    lines = _lines(stream, body, decimal_commas=False)
    figures = (f"{cell.text} & " for line in lines for cell in line.cells if cell.is_numeric)
    commas = has_decimal_commas("".join(figures))
    if commas or (commas is None and stream.decimal_commas):
        lines = _lines(stream, body, decimal_commas=True)
    top = _header_count(lines)
    bottom = len(lines)
    while bottom > max(top, 1) and _is_note(lines[bottom - 1]):
        bottom -= 1
    rows: list[Row] = []
    headers: list[_Line] = []
    major, carried, parent = panel, ("", 0), None
    for index, line in enumerate(lines):
        label = line.label or (carried[0] if index < carried[1] else "")
        carried = (label, index + line.depth) if line.label else carried
        kind: RowKind = "data"
        if index >= bottom:
            kind = "note"
        elif _is_heading(line, is_top=index < top):
            kind, heading = "panel", line.cells[0].text
            if heading.lower().startswith("panel"):
                major = panel = heading
            else:
                panel = major if heading in _ETABLE_HEADINGS else " / ".join(filter(None, [major, heading]))
        elif index < top or _is_new_header(lines, index, rows):
            kind = "header"
            headers = [*headers[-5:], line] if index < top or rows[-1].kind == "header" else [line]
            if label.lower().startswith("panel"):
                major = panel = label
        elif parent is not None and _is_under(line):
            kind = "under"
        if kind != "under":
            parent = index if kind == "data" and line.values else None
        row_label = label or (rows[parent].label if kind == "under" and parent is not None else "")
        above = headers if kind in ("data", "under") else []
        cells = (
            replace(cell, row=index, row_label=row_label, headers=_headers(above, cell.column), panel=panel)
            for cell in line.cells
        )
        rows.append(Row(kind, label, panel, tuple(cells), parent if kind == "under" else None))
    return tuple(rows)


def _headers(lines: list[_Line], column: int) -> tuple[str, ...]:
    cells = (cell for line in lines for cell in line.cells[:MAX_SPAN])
    return tuple(cell.text for cell in cells if cell.column <= column < cell.column + cell.span)


def _header_count(lines: list[_Line]) -> int:
    """Rows above the first rule, unless they hold results; then any further rows that only name columns."""
    count = next((index for index, line in enumerate(lines[:7]) if index and line.ruled), 0)
    results = (
        cell.stars or cell.bracket or (cell.numbers[0].precision > 0 and (line.label or count > 2) and count > 1)
        for line in lines[:count]
        for cell in line.values
    )
    if not count or any(results):
        count = 1 if lines and _names_columns(lines[0]) else 0
    while count < min(len(lines), 7) and not lines[count].values and lines[count].label in ("", "Model:"):
        count += 1
    return count


def _names_columns(line: _Line) -> bool:
    """Whether a first row is a header: it holds only words, or whole numbers with no label and no stars."""
    if not line.values:
        return True
    return not line.label and not line.values[0].stars and all(cell.numbers[0].precision <= 0 for cell in line.values)


def _is_note(line: _Line) -> bool:
    if re.match(r"(?:notes?|sources?)\b ?[:.]", line.label, re.IGNORECASE):
        return True
    return len(line.cells) == 1 and not line.cells[0].is_numeric and (line.cells[0].span > 1 or bool(line.label))


def _is_heading(line: _Line, *, is_top: bool) -> bool:
    cell = line.cells[0]
    if len(line.cells) > 1 or cell.is_numeric:
        return False
    return cell.text.lower().startswith("panel") or (not is_top and (cell.column == 0 or cell.span > 1))


def _is_new_header(lines: list[_Line], index: int, rows: list[Row]) -> bool:
    line = lines[index]
    if line.values or not rows or not any(len(cell.text) > 3 or cell.bracket for cell in line.cells[1:]):
        return False
    opens = line.ruled or rows[-1].kind in ("panel", "header")
    return line.label.lower().startswith("panel") or (opens and not line.label)


def _is_under(line: _Line) -> bool:
    if not line.values:
        return False
    if _STATISTIC.fullmatch(line.label):
        return True
    enclosed = all(cell.bracket for cell in line.values)
    return enclosed and (not line.label or line.label[0] == "(" or all(c.bracket == "(" for c in line.values))


def _lines(stream: Stream, body: Span, *, decimal_commas: bool) -> list[_Line]:
    lines: list[_Line] = []
    line = _Line()
    index, stop = body
    first, column, kept = index, 0, None
    while index <= stop:
        token = stream.tokens[min(index, stop - 1)]
        kind, word = (token.kind, token.text) if index < stop else ("macro", "\\")
        after = index + 1
        ends_row = kind == "macro" and (word in ("\\", "tabularnewline", "cr") or word in _PAGE_PARTS)
        if kind == "&" or ends_row:
            column += _add_cell(stream, (first, index), column, line, decimal_commas)
            if ends_row:
                after = after_command(stream, index) if index < stop else after
                if line.cells:
                    lines.append(line)
                line, column = _Line(ruled=line.ruled and not line.cells), 0
                if word in _PAGE_PARTS:
                    if kept is None:  # only the first head is kept
                        kept = len(lines) if word.endswith("head") else 0
                    del lines[kept:]
            first = after
        elif kind == "macro" and word in _RULES:
            line.ruled = True
        elif kind in ("{", "begin") and stream.closer.get(index, stop) < stop:
            after = stream.closer[index] + 1
        index = after
    return lines


def _add_cell(stream: Stream, span: Span, column: int, line: _Line, decimal_commas: bool) -> int:
    """Add the cell to `line` unless it is empty, and return the number of columns that it covers."""
    width = 1
    for index in range(*span):
        token = stream.tokens[index]
        if token.kind == "begin" and token.text in TABULARS:
            break
        if token.kind == "macro" and token.text in ("multicolumn", "multirow", "SetCell"):
            options, count = (stream.raw(part) for part in stream.arguments(index, "[{")[0])
            if token.text == "SetCell":
                width = _count(options, r"c\s*=\s*")
            elif token.text == "multicolumn":
                width = _count(count)
            elif column == 0:
                line.depth = _count(count)
    text = render(stream, span) if span[0] < span[1] else None
    if text and text.plain:
        line.cells.append(_cell(replace(text, decimal_commas=True) if decimal_commas else text, column, width))
    return width


def _count(text: str, prefix: str = r"\A\s*") -> int:
    match = re.search(prefix + "([1-9][0-9]{0,5})", text)
    return min(int(match[1]), MAX_SPAN) if match else 1


def _cell(text: Text, column: int, width: int) -> Cell:
    plain = text.plain
    edges = [0, *(edge for number in text.numbers for edge in (number.start, number.end)), len(plain)]
    rest = " ".join(plain[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    is_numeric = bool(text.numbers and _DECORATION.fullmatch(rest))
    stars = re.search(r"\*+", plain.replace(" ", "")) if text.numbers else None
    enclosed = re.fullmatch(r"\([^()]*\)|\[[^\[\]]*\]", plain.rstrip("*†+ "))
    start, end = text.span()
    return Cell(
        source=text.source,
        start=start,
        end=end,
        text=plain,
        numbers=tuple(map(text.in_source, text.numbers)),
        is_numeric=is_numeric,
        stars=len(stars[0]) if stars else 0,
        bracket=plain[0] if enclosed else "",
        row=0,
        column=column,
        span=width,
    )
