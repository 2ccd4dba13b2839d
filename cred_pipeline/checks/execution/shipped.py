"""Typed tables that disagree with a table file that the package ships."""

import re
from pathlib import PurePosixPath

from cred_pipeline.checks.result import graded
from cred_pipeline.package.files import Package
from cred_pipeline.package.tables import Cell, Table, source_tables
from cred_pipeline.rbd.align import Alignment, key
from cred_pipeline.rbd.compare import table_name
from cred_utils.codebook import Finding, Place
from cred_utils.matcher import MAX_QUOTE

_RESCALED = re.compile(r"(?i)multipl(?:y|ied)|rescaled|signs? (?:\w+ )?(?:reversed|flipped)")


def shipped_tables(package: Package) -> list[Table]:
    files = (each for each in package.loose_tables if not each.is_shelved and "\\documentclass" not in each.text)
    return [table for source in files for table in source_tables(source)]


def against_shipped(alignment: Alignment, package: Package) -> Finding | None:
    """A finding needs a script that names the file, and a cell whose difference has no innocent reading."""
    if not alignment.differing or _RESCALED.search(alignment.paper.notes):
        return None
    differing = {(cell.row, cell.column) for cell, _ in alignment.differing}
    agreeing = [cell for cell, _ in alignment.pairs if (cell.row, cell.column) not in differing]
    telling = [pair for pair in alignment.differing if _is_telling(*pair, agreeing, alignment)]
    ours, theirs = zip(*(telling or alignment.differing), strict=True)
    name = PurePosixPath(theirs[0].source.path).stem
    is_shown = telling and _is_one_table(alignment, agreeing) and any(name in script.text for script in package.scripts)
    how = how_it_differs(ours[0].row_label, ours[0].text, theirs[0].text, len(ours))
    return Finding.at(
        _rows(alignment.paper, ours),
        "EXE-TABLE",
        f"{table_name(alignment.paper)} disagrees with the table file {theirs[0].source.path}: {how}.",
        confidence=graded(85 if alignment.agreeing >= len(ours) else 80, is_shown=is_shown),
        counterpart=_rows(alignment.generated, theirs),
    )


def _is_one_table(alignment: Alignment, agreeing: list[Cell]) -> bool:
    """Whether the two have one label or caption, or share more digits than chance gives."""
    ours, theirs = alignment.paper, alignment.generated
    shared = {number.value for cell in agreeing for number in cell.numbers if number.precision > 1}
    return ours.label == theirs.label != "" or key(ours.caption) == key(theirs.caption) != "" or len(shared) > 3


def _is_telling(ours: Cell, theirs: Cell, agreeing: list[Cell], alignment: Alignment) -> bool:
    """Whether the two cells hold one quantity, and differ by more than a second rounding or a change of scale."""
    if not ours.numbers or len(ours.numbers) != len(theirs.numbers):
        return False
    headings = [{key(text) for text in cell.headers} for cell in (ours, theirs)]
    is_same_row = key(ours.row_label) == key(theirs.row_label) or sum(each.row == ours.row for each in agreeing) > 1
    is_same_table = alignment.paper.label == alignment.generated.label != ""
    is_same_column = headings[0] == headings[1] or is_same_table or any(each.column == ours.column for each in agreeing)
    is_innocent = all(
        (a.precision > 0 and abs(a.value - b.value) <= 10 ** -min(a.precision, b.precision))
        or any(abs(a).agrees(abs(b).scaled(power)) for power in (-3, -2, 2, 3))
        for a, b in zip(ours.numbers, theirs.numbers, strict=True)
    )
    return is_same_row and is_same_column and not is_innocent


def how_it_differs(row: str, paper: str, generated: str, count: int) -> str:
    others = f", and {count - 1} more cell{'s differ' if count > 2 else ' differs'}" if count > 1 else ""
    return f"the paper has {paper} in place of {generated}{f' in the row “{row}”' if row else ''}{others}"


def _rows(table: Table, cells: tuple[Cell, ...]) -> Place:
    """These cells' rows, as far as they fit in a quote with the first."""
    first = cells[0]
    own = [cell for each in cells for cell in table.rows[each.row].cells if cell.source == first.source]
    start = min(cell.start for cell in [first, *own] if first.end - cell.start <= MAX_QUOTE or cell is first)
    return first.source.place(
        start, max((cell.end for cell in own if cell.end - start <= MAX_QUOTE), default=first.end)
    )
