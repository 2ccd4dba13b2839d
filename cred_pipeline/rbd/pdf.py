"""Compares a PDF with generated tables: the numbers under each caption, in order, without rebuilding the layout."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from cred_pipeline.package.numbers import Number, find_numbers
from cred_pipeline.package.source import Source
from cred_pipeline.package.tables import Cell, Row, Table, read_legend
from cred_pipeline.rbd.align import Alignment, Pair
from cred_pipeline.rbd.cells import MAX_EXCESS, TELLING_DIGITS, agree, confirms, digits, headings, key
from cred_pipeline.rbd.verdicts import TableVerdict, judge

MAX_STEPS = 2_000_000  # numbers under a caption, times numbers of a generated table
PROSE_WORDS = 9  # a line with this many words that ends in no number is prose

_NAME = r"(?:Table|TABLE|Tab\.) ?((?:[A-Z]{1,2}[.-]?)?\d\d?(?:\.\d\d?)?(?!\d)|[IVX]+\b)"
_CAPTION = re.compile(rf"(?:(?:Online |Web )?Appendix )?{_NAME}[a-z]?(?: ?[:.—–-] ?| (?=[A-Z(])|$)(.*)")
_END = re.compile(r"(?:Notes?|NOTES?|Sources?) ?[:.—–]|(?:Figure|FIGURE|Fig\.) ?[A-Z.]*\d+ ?[:.—–]|(?:.*\s)?\*+ ?p ?<")
_ESTIMATES = re.compile(r"(?:\(\d*\.\d\d+\) ?)+|[^\d]{2,40}(?: [-−]?\d*\.\d+\**){2,}")


@dataclass
class _Printed:
    """What stands under the captions of one table. `rows` has a row for each line, and a cell for each number.

    A cell `is_numeric` if it must be accounted for. Others may be part of a label or a sentence.
    """

    start: int
    caption: str
    rows: list[Row] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    notes: str = ""
    has_clear_end: bool = True


def compare_pdf(pdf: Source, generated: Sequence[Table]) -> Iterator[TableVerdict]:
    """A verdict for each caption, and not_checked for a table that is cited or printed but has no caption."""
    # A superscript may begin a new line. These changes keep every offset.
    text = re.sub(r"\bR[ \n]2\b", "R^2", re.sub(r"(?<=[\d)])\n(?=∗)", " ", pdf.text)).replace("∗", "*")
    tables, stray = _printed_tables(pdf, text)
    for name, printed in tables.items():
        for verdict in _verdicts(pdf, printed, generated):
            yield replace(verdict, name=f"Table {name}", line=pdf.line_of(printed.start))
    for name, cited in {each[1]: each for each in re.finditer(_NAME, pdf.text) if each[1] not in tables}.items():
        cause = "the text cites it, but the PDF has no such caption"
        yield TableVerdict(name=f"Table {name}", file=pdf.path, line=pdf.line_of(cited.start()), cause=cause)
    for page, start in {pdf.page_of(start): start for start in reversed(stray)}.items():
        cause = "it has rows of numbers under no caption"
        yield TableVerdict(name=f"Page {page}", file=pdf.path, line=pdf.line_of(start), cause=cause)


def _printed_tables(pdf: Source, text: str) -> tuple[dict[str, _Printed], list[int]]:
    """The tables by their number, and the offsets of rows outside them. A table ends at its notes or at prose."""
    tables: dict[str, _Printed] = {}
    stray, current, prose = [], None, 0
    for match in re.finditer(r"[^\n\f]+", text):
        line = match[0].rstrip()
        is_page_number = line.isdigit() and text[match.end() : match.end() + 2].strip("\n")[:1] in ("\f", "")
        if caption := _CAPTION.match(line):
            current, prose = tables.get(caption[1]), 0
            # An earlier caption with no cells under it was a mention, or part of the list of tables.
            if not current or not any(cell.is_numeric for row in current.rows for cell in row.cells):
                current = tables[caption[1]] = _Printed(match.start(), caption[2])
        elif current and (_END.match(line) or prose > 2):
            current.notes = text[match.start() : match.start() + 2000].partition("\f")[0]
            current.has_clear_end = bool(_END.match(line))
            current = None
        elif current and not is_page_number:
            row = _row(pdf, line, match.start(), len(current.rows))
            prose = prose + 1 if row.kind == "note" else 0
            current.rows.append(row)
            current.lines.append(line)
        elif _ESTIMATES.fullmatch(line):
            stray.append(match.start())
    return tables, stray


def _row(pdf: Source, line: str, start: int, index: int) -> Row:
    words = list(re.finditer(r"\S+", line))
    while words and re.fullmatch(r"[^\w\s]*(?:\d[^a-df-zA-Z]*(?:pp)?|Yes|No|NA)?[^\w\s]*", words[-1][0]):
        words.pop()
    label = line[: words[-1].end()] if words else ""
    is_numbering = re.fullmatch(r"(?:\(\d\d?\) ?)+", line[len(label) :].strip())
    ends_as_prose = label == line or line.endswith((".", ",", ";"))
    is_prose = ends_as_prose and len(re.findall(r"[^\W\d]{2,}", line)) >= PROSE_WORDS
    cells = []
    # A space ends a number, so that the sign in "0.41 -0.20" is not taken for a subtraction.
    for word in re.finditer(r"(?:[<>≤≥] ?)?\S+(?: ?[×x] ?10\S+)?(?: \*+(?!\S))*", line):
        text = word[0].replace(" ", "")
        for number in find_numbers(re.sub(r"(?<=[×x]10)(?=[-−]?\d)", "^", text)):
            stars, at = text.count("*"), start + word.start()
            is_inner = number.precision > 0 and word.start() > 0
            is_cell = (is_inner or word.start() >= len(label)) and not is_numbering and not is_prose
            bracket = text[0] if text[0] in "([" else ""
            cells.append(Cell(pdf, at, start + word.end(), text, (number,), is_cell, stars, bracket, index, 0, 1))
    return Row("note" if is_prose else "data", label, "", tuple(cells))


def _verdicts(pdf: Source, printed: _Printed, generated: Sequence[Table]) -> list[TableVerdict]:
    """One for each generated table that is part of this one, as a panel may be, until all is accounted for."""
    cells = [cell for row in printed.rows for cell in row.cells]
    verdicts: list[TableVerdict] = []
    while not verdicts or any(cell.is_numeric for cell in cells):
        found = _counterpart(pdf, printed, cells, generated)
        if found is None:
            break
        alignment, cells = found
        generated = [table for table in generated if table is not alignment.generated]
        verdicts.append(judge(alignment, _changed_words(printed, alignment)))
    if not verdicts:
        return [TableVerdict(name="", file=pdf.path, line=0, cause="no generated table corresponds to it")]
    if left := [cell for cell in cells if cell.is_numeric]:
        cause = f"{len(left)} of its numbers, from {left[0].text} on, have no generated counterpart"
        differing = [verdict for verdict in verdicts if verdict.cells]
        return differing or [replace(verdicts[0], verdict="not_checked", cause=cause)]
    return verdicts


def _counterpart(
    pdf: Source, printed: _Printed, cells: list[Cell], generated: Sequence[Table]
) -> tuple[Alignment, list[Cell]] | None:
    """The generated table that has this caption or accounts for the most cells, and the cells that then remain."""
    title = key(" ".join([printed.caption, *printed.lines[:3]]))
    found = []
    for table in generated if cells else ():
        theirs = [(cell, n) for row in table.rows if row.kind != "note" for cell in row.cells for n in cell.numbers]
        is_named = len(key(table.caption)) >= len(key(printed.caption)) > 0 and title.startswith(key(table.caption))
        if len(cells) * len(theirs) > MAX_STEPS or (len(theirs) > MAX_EXCESS * len(cells) and not is_named):
            continue
        enough = 0.6 * min(sum(cell.is_numeric for cell in cells), sum(cell.is_numeric for cell in table.cells))
        same = _agreement([cell.numbers[0] for cell in cells], [number for _, number in theirs])
        if is_named or sum(map(any, same)) >= max(enough, 1):
            caption = table.caption if is_named else printed.caption
            paper = Table("", caption, "", read_legend(printed.notes), pdf, printed.start, printed.start, ())
            partners: dict[Cell, list[Cell]] = {}
            for j, i in sorted(_steps(same).items()):
                partners.setdefault(theirs[j][0], []).append(cells[i])
            alignment, rest = _alignment(paper, printed, cells, table, partners)
            agreeing = [ours.numbers[0] for ours, other in alignment.pairs if confirms(other, ours)]
            if (agreeing and is_named) or (len(agreeing) >= enough and digits(agreeing) >= TELLING_DIGITS):
                found.append((alignment, rest))
    return max(found, key=lambda each: (each[0].is_named, each[0].agreeing), default=None)


def _agreement(ours: list[Number], theirs: list[Number]) -> list[list[bool]]:
    intervals = [number.interval for number in theirs]
    return [[low < top and bottom < high for bottom, top in intervals] for low, high in (n.interval for n in ours)]


def _steps(same: list[list[bool]]) -> dict[int, int]:
    """For each index of theirs, the index of ours that the fewest changes, additions and removals pair with it."""
    cost = [list(range(len(same[0]) + 1))]
    for i, row in enumerate(same, 1):
        above, here = cost[-1], [i]
        for j, is_same in enumerate(row):
            here.append(min(above[j] + (0 if is_same else 1), above[j + 1] + 1, here[j] + 1))
        cost.append(here)
    steps: dict[int, int] = {}
    i, j = len(same), len(same[0])
    while i and j:
        # Between equal costs, a changed number stays next to the numbers that are already paired.
        stays_next = steps.get(j) == i and cost[i][j] == cost[i - 1][j - 1] + (0 if same[i - 1][j - 1] else 1)
        if not stays_next and cost[i][j] == cost[i - 1][j] + 1:
            i -= 1
        elif not stays_next and cost[i][j] == cost[i][j - 1] + 1:
            j -= 1
        else:
            i, j = i - 1, j - 1
            steps[j] = i
    return steps


def _alignment(
    paper: Table, printed: _Printed, cells: list[Cell], generated: Table, partners: dict[Cell, list[Cell]]
) -> tuple[Alignment, list[Cell]]:
    """The pairs, and the cells that remain. Two cells that disagree are a pair only if their rows pair off exactly.

    A printed cell takes its partner's column, and its heading too if the PDF has those words.
    """
    pdf, words = paper.source, key(" ".join(printed.lines))
    row_of = {part: other.row for other, parts in partners.items() for part in parts}
    pairs: list[Pair] = []
    accounted: set[Cell] = set()
    labels: dict[int | None, str] = {}
    for other, parts in partners.items():
        row, first = generated.rows[other.row], parts[0]
        text = " ".join({part.start: part.text for part in parts}.values())
        numbers, stars = tuple(part.numbers[0] for part in parts), max(part.stars for part in parts)
        cell = replace(first, end=parts[-1].end, text=text, numbers=numbers, stars=stars, column=other.column)
        if row.kind not in ("data", "under") or not other.column:
            accounted.update(parts if all(map(Number.agrees, numbers, other.numbers)) else ())
            continue
        before = pdf.text[pdf.line_span(pdf.line_of(first.start))[0] : first.start].strip()
        if key(before) == key("".join(each.text for each in row.cells if each.column < other.column)):
            before = row.label
        label = labels.setdefault(other.row, before if row.label else labels.get(row.parent, ""))
        lines = {part.row for each in row.cells for part in partners.get(each, ())}
        is_exact = all(len(partners.get(each, ())) == len(each.numbers) for each in row.cells)
        is_exact &= all(row_of.get(c) == other.row for at in lines for c in printed.rows[at].cells if c.is_numeric)
        if is_exact or (agree(cell, other) and (stars == other.stars or not other.stars)):
            headers = other.headers if all(heading in words for heading in headings(other)) else ()
            pairs.append((replace(cell, row_label=label, headers=headers), other))
            accounted.update(parts)
    paper = replace(paper, rows=(Row("data", "", "", tuple(cell for cell, _ in pairs)),))
    rest = [replace(cell, is_numeric=True) if cell in row_of else cell for cell in cells if cell not in accounted]
    return Alignment(paper, generated, tuple(pairs), ()), rest


def _changed_words(printed: _Printed, alignment: Alignment) -> str:
    """A doubt if a generated row of words or marks, or of headings, reads otherwise in the PDF, or may be cut off."""
    last = [cell for cell in alignment.generated.cells if cell.column and cell.is_numeric][-1:]
    if last and not printed.has_clear_end and all(other.row < last[0].row for _, other in alignment.pairs):
        return "the generated table goes on where the PDF's seems to end"
    lines = [key(line) for line in printed.lines]
    for row in alignment.generated.rows:
        texts = [key(cell.text) for cell in row.cells]
        if "".join(texts) in "".join(lines):
            continue
        is_worded = row.kind == "data" and row.label and not any(cell.numbers for cell in row.cells)
        if is_worded and any(line.startswith(texts[0]) for line in lines):
            return f'the row "{row.label}" reads otherwise in the generated table'
        if row.kind == "header" and any(sorted(line) == sorted("".join(texts)) for line in lines):
            return "its headings stand in another order in the generated table"
    return ""
