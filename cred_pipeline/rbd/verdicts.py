"""The verdict on one table, and how an alignment leads to it.

`differs` needs two cells that are certainly one quantity. `reproduces` needs all that the paper's table prints to be
confirmed. What lies between is a doubt: a clause that says why the table is not checked.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from cred_pipeline.package.numbers import Number, find_numbers
from cred_pipeline.package.source import Source
from cred_pipeline.package.tables import Cell, Table
from cred_pipeline.rbd.align import Alignment, Pair, is_starred, moved_label
from cred_pipeline.rbd.cells import (
    MARKS,
    TELLING_DIGITS,
    agree,
    agree_scaled,
    band,
    bound,
    confirms,
    digits,
    headings,
    is_finer,
    key,
    same_number,
)

_P_VALUE = {"p", "pval", "pvalue", "prt", "prz", "pt", "pz"}
_DATE = re.compile(r"\b(?:\d\d?[ ./-]+){0,2}(?:18|19|20)\d\d(?:[-–/]\d\d?\b|[QqMm]\d\d?){0,2}\b|\b\d\d?(?=,? \d{4})")


@dataclass(frozen=True)
class Difference:
    """One cell. `paper` and `generated` are as printed; `generated` is empty if the code gives no such cell.

    A number outside the grid, such as one in a note or from a macro, has column 0 and no `heading`.
    """

    file: str
    line: int
    row: str
    column: int
    paper: str
    generated: str
    generated_line: int | None
    heading: str = ""
    page: int | None = None


@dataclass(frozen=True, kw_only=True)
class TableVerdict:
    """`verdict` is reproduces, differs or not_checked. A `descriptive` table holds no results: dates, for instance."""

    name: str
    label: str = ""
    file: str
    line: int
    verdict: str = "not_checked"
    cause: str = ""
    descriptive: bool = False
    generated_file: str | None = None
    cells: tuple[Difference, ...] = ()


def table_name(table: Table) -> str:
    return f"Table {table.number}" if table.number else "An unnumbered table"


def table_verdict(
    table: Table, generated: Source | None, cells: Sequence[Difference] = (), doubt: str = ""
) -> TableVerdict:
    """It differs if there are `cells`, and otherwise reproduces unless there is a `doubt`."""
    verdict = "not_checked" if doubt else "reproduces"
    return TableVerdict(
        name=table_name(table),
        label=table.label,
        file=table.source.path,
        line=table.source.line_of(table.start),
        verdict="differs" if cells else verdict,
        cause="" if cells else doubt,
        descriptive=not generated and not any(map(is_result, table.cells or table.rows[0].cells)),
        generated_file=generated.path if generated else None,
        cells=tuple(cells),
    )


def difference(ours: Cell, theirs: Cell | None) -> Difference:
    return Difference(
        file=ours.source.path,
        line=ours.source.line_of(ours.start),
        row=ours.row_label,
        column=ours.column,
        paper=ours.text,
        generated=theirs.text if theirs else "",
        generated_line=theirs.source.line_of(theirs.start) if theirs else None,
        heading=" / ".join(ours.headers),
        page=ours.source.page_of(ours.start),
    )


def is_result(cell: Cell) -> bool:
    """Whether a cell prints a number that code could have computed. Dates, labels and phrases do not."""
    if not cell.numbers:
        return False
    has_decimals = any(number.precision > 0 for number in cell.numbers)
    if cell.stars or (cell.is_numeric and has_decimals):
        return True
    if not cell.column or (re.fullmatch(r"\(\d\)", cell.text) and not cell.row_label):
        return False
    if cell.text.isdigit():
        is_dated = re.search(r"(?i)\b(?:year|date)s?\b(?<!per year)", " ".join([cell.row_label, *cell.headers]))
        return not (is_dated and _DATE.fullmatch(cell.text))
    is_phrase = len(re.findall(r"[^\W\d_]{2,}", cell.text)) > 1 and not has_decimals
    return not is_phrase and bool(find_numbers(_DATE.sub("", cell.text)))


def judge(alignment: Alignment, doubt: str = "") -> TableVerdict:
    """The verdict on a table that was paired with a generated one by its name or its content."""
    cells = [difference(*pair) for pair in alignment.differing if _is_one_quantity(pair, alignment)]
    if alignment.differing:
        doubt = f"{_named(alignment.differing[0][0])} has no certain counterpart in {alignment.generated.source.path}"
    elif alignment.left_over:
        doubt = f"{len(alignment.pairs)} cells agree, and {len(alignment.left_over)} have no generated counterpart"
    elif not alignment.is_named and not _is_no_accident(alignment):
        doubt = f"it agrees with {alignment.generated.source.path} in so few digits that this may be chance"
    doubt = doubt or next(doubts(alignment), "") or next(unpaired_doubts(alignment), "")
    return table_verdict(alignment.paper, alignment.generated.source, cells, doubt)


def doubts(alignment: Alignment) -> Iterator[str]:
    """What is unconfirmed about cells whose numbers agree."""
    if moved := moved_label(alignment.pairs, alignment.generated):
        yield f"{_named(moved)} stands under another label or heading in the generated table"
    for ours, theirs in alignment.pairs:
        if ours.numbers and is_finer(ours, theirs):
            yield f"{_named(ours)} has more digits than the generated {theirs.text}"
        if not _stars_confirmed(ours, theirs, alignment):
            yield f"nothing generated confirms the significance of {_named(ours)}"
        mine, other = ((cell.row_label, cell.panel, " ".join(cell.headers)) for cell in (ours, theirs))
        for label, generated in zip(mine, other, strict=True):
            if _renumbered(label, generated):
                yield f'the label "{label}" has other numbers than the generated "{generated}"'
    scaled = {(a.row, a.column): not agree_scaled(a, b, 0) for a, b in alignment.pairs if _has_scale(a, b)}
    for ours, _ in alignment.pairs:
        own, above = scaled.get((ours.row, ours.column)), scaled.get((ours.row - 1, ours.column))
        if ours.bracket == "(" and {own, above} == {True, False}:
            yield f"{_named(ours)} and the estimate above it are not both scaled to percent"


def _has_scale(ours: Cell, theirs: Cell) -> bool:
    """Whether two cells agree at one scale only, as zeros and bounds do not."""
    return any(number.value for number in ours.numbers) and not bound(ours) and not bound(theirs)


def changed_numbers(ours: str, theirs: str) -> list[tuple[Number, Number | None]]:
    """Our numbers that a second version of the text lacks, each with the number that follows the same words there."""
    (our_words, our_numbers), (their_words, their_numbers) = _masked(ours), _masked(theirs)
    changed: dict[int, Number | None] = {
        at: None for at, number in our_numbers.items() if not any(map(number.agrees, their_numbers.values()))
    }
    for start, other, size in SequenceMatcher(None, our_words, their_words, autojunk=False).get_matching_blocks():
        first = 0 if size == len(our_words) == len(their_words) else 1
        for step in range(first, size):
            if start + step in our_numbers and not same_number(our_numbers[start + step], their_numbers[other + step]):
                changed[start + step] = their_numbers[other + step]
    return [(our_numbers[at], new) for at, new in sorted(changed.items())]


def _masked(text: str) -> tuple[list[str], dict[int, Number]]:
    """The words of a text, with "#" for each number, and the numbers by their index. A time stamp is left out."""
    text = re.sub(r"\d{4}-\d\d-\d\d|\d\d?:\d\d(?::\d\d)?", lambda stamp: " " * len(stamp[0]), text)
    words: list[str] = []
    numbers, end = {}, 0
    for number in find_numbers(text):
        words += re.findall(r"\w+|\*+", text[end : number.start])
        numbers[len(words)], end = number, number.end
        words.append("#")
    return words + re.findall(r"\w+|\*+", text[end:]), numbers


def _named(cell: Cell) -> str:
    return f'{cell.text} in the row "{cell.row_label}"' if cell.row_label else cell.text


def _is_one_quantity(pair: Pair, alignment: Alignment) -> bool:
    """Whether two cells that disagree are certainly in one row and one column, and in one unit."""
    ours, theirs = pair
    sizes = zip(map(abs, ours.numbers), map(abs, theirs.numbers), strict=False)
    if ours.bracket != theirs.bracket and all(a.agrees(b) for a, b in sizes):
        return False  # a spreadsheet takes (0.1) and -0.1 for one number
    others = [(a, b) for a, b in alignment.pairs if a is not ours and a.numbers]
    rows = alignment.generated.rows
    related = {theirs.row, rows[theirs.row].parent, *(at for at, row in enumerate(rows) if row.parent == theirs.row)}
    row = [(a, b) for a, b in others if b.row in related]
    column = [(a, b) for a, b in others if a.column == ours.column]
    for power in (-6, -3, -2, 2, 3, 6):
        is_shared = any(agree_scaled(a, b, power) and not agree(a, b) for a, b in row + column)
        if is_shared and agree_scaled(ours, theirs, power):
            return False  # the row or column is in another unit
    enclosed = [each for each in others if each[0].bracket == ours.bracket != ""]
    if len(enclosed) > 1 and not alignment.is_named and not _mostly_agree(enclosed, share=0):
        return False  # standard errors, perhaps, against t statistics
    decimals = [each for each in row if each[0].numbers[0].precision > 0]  # rows often share a count or a year
    is_same_row = key(ours.row_label) == key(theirs.row_label) != "" or _mostly_agree(decimals)
    is_same_column = headings(ours) == headings(theirs) != set() or _mostly_agree(column)
    if alignment.is_named or _mostly_agree(others):
        is_same_column |= ours.column == theirs.column and headings(ours) == headings(theirs)
    return is_same_row and is_same_column


def _mostly_agree(pairs: list[Pair], share: float = 0.5) -> bool:
    """Whether that share of the pairs agree, in three digits or more. Counts are left aside if there are decimals."""
    pairs = [pair for pair in pairs if pair[0].numbers[0].precision > 0] or pairs
    agreeing = [ours.numbers[0] for ours, theirs in pairs if confirms(theirs, ours)]
    return digits(agreeing) > 2 and len(agreeing) >= share * len(pairs)


def _is_no_accident(alignment: Alignment) -> bool:
    count = digits(number for cell, _ in alignment.pairs for number in cell.numbers)
    same_rows = all(key(ours.row_label) == key(theirs.row_label) for ours, theirs in alignment.pairs)
    return count >= TELLING_DIGITS or (same_rows and count > 1)


def _stars_confirmed(ours: Cell, theirs: Cell, alignment: Alignment) -> bool:
    """By the generated stars, or else by a p-value in the generated row. A table without stars claims nothing."""
    paper, generated = alignment.paper, alignment.generated
    if not paper.legend or (is_starred(generated) and not generated.legend):
        return ours.stars == theirs.stars or not is_starred(paper)
    low, high = band(ours.stars, paper.legend)
    if generated.legend:
        least, greatest = band(theirs.stars, generated.legend)
        return (not ours.stars and not theirs.stars) or (low <= least and greatest <= high)
    if not ours.stars and not any(row.parent == ours.row for row in paper.rows):
        return True  # no estimate, since nothing stands under it
    later = (cell for cell in generated.rows[theirs.row].cells if cell.column > theirs.column and cell.is_numeric)
    p_value = next((cell.numbers[0] for cell in later if headings(cell) & _P_VALUE), None)
    return low <= p_value.value <= high if p_value else not ours.stars


def _renumbered(ours: str, theirs: str) -> bool:
    """Whether our label holds digits that theirs lacks. Column numbers do not count.

    A label with words may explain one that has no digits. A bare number may be a result that was read as a label.
    """
    mine, other = (re.findall(r"\d+", re.sub(r"\(\d\d?\)", "", text)) for text in (ours, theirs))
    if not mine or not other:
        return any(len(run) > 1 for run in mine) and not re.search(r"[^\W\d]", ours)
    if re.sub(r"[\d\W]", "", ours) == re.sub(r"[\d\W]", "", theirs):
        return bool(changed_numbers(ours, theirs)) or (len(mine) == len(other) and mine != other and "." not in ours)
    return not set(mine) <= set(other)


def unpaired_doubts(alignment: Alignment) -> Iterator[str]:
    """What is unconfirmed about the rest of the table: cells with words or marks, and numbers in its notes."""
    paper, generated = alignment.paper, alignment.generated
    paired = {(ours.row, ours.column) for ours, _ in alignment.pairs}
    rows = {ours.row: generated.rows[theirs.row] for ours, theirs in alignment.pairs}
    columns = {0: 0} | {ours.column: theirs.column for ours, theirs in alignment.pairs}
    labelled = {key(row.label): row for row in generated.rows if row.label}
    for cell in (cell for cell in paper.cells if (cell.row, cell.column) not in paired):
        row = rows.get(cell.row) or labelled.get(key(cell.row_label))
        other = row.at(columns.get(cell.column, cell.column)) if row else None
        if other is None:
            is_unconfirmed = is_result(cell) or bool(row and cell.column and MARKS.get(cell.text.lower()))
        else:
            is_unconfirmed = is_result(cell) and not (agree(cell, other) and cell.stars == other.stars)
        if is_unconfirmed:
            yield f"{_named(cell)} has no generated counterpart"
        elif cell.column and other and key(cell.text) not in ("", key(other.text)) and not is_result(cell):
            yield f"{_named(cell)} is {other.text} in the generated table"
    levels = {level * scale for level in paper.legend.values() for scale in (1, 100)}
    for ours, theirs in changed_numbers(paper.notes, generated.notes):
        if theirs and ours.value not in levels:
            yield f"its notes have {ours} where the generated notes have {theirs}"
