"""Typed tables that disagree with a table file that one of the package's scripts writes."""

from pathlib import PurePosixPath

from cred_pipeline.checks.execution.cells import list_cells
from cred_pipeline.checks.places import column_name, rows_place
from cred_pipeline.checks.prose_table.arithmetic import size
from cred_pipeline.checks.result import CONFIDENCE, DifferingCell
from cred_pipeline.package.files import Package
from cred_pipeline.package.numbers import Number
from cred_pipeline.package.prose import sentences
from cred_pipeline.package.tables import Cell, Table, source_tables
from cred_pipeline.rbd.align import Alignment
from cred_pipeline.rbd.cells import key
from cred_pipeline.rbd.verdicts import table_name
from cred_utils.codebook import Finding

Pair = tuple[Cell, Cell]  # the paper's cell and the file's

SHARED_NUMBERS = 4  # two tables that share this many numbers of two or more decimals are not alike by chance


def shipped_tables(package: Package) -> list[Table]:
    """The tables of files that a script names and the manuscript does not include."""
    tables: list[Table] = []
    for source in package.loose_tables:
        is_named = any(PurePosixPath(source.path).stem in script.text for script in package.scripts)
        if is_named and not source.is_shelved and "\\documentclass" not in source.text:
            tables += source_tables(source)
    return tables


def is_typed(table: Table, package: Package) -> bool:
    """Whether all its numbers stand in files that a person wrote: main files, and those with running text."""
    written = {source.path for source in package.documents}
    written |= {sentence.source.path for sentence in sentences(package) if sentence.kind == "text"}
    return all(cell.source.path in written for cell in table.cells if cell.numbers)


def differences(alignment: Alignment) -> list[Pair]:
    """All cells that hold the same quantity and differ, or none if rounding, scale or sign could explain them all."""
    differing = set(alignment.differing)
    agreeing = [pair[0] for pair in alignment.pairs if pair not in differing]
    if not _is_one_table(alignment, agreeing):
        return []
    pairs = [pair for pair in alignment.differing if _is_same_row(pair, agreeing) and _is_same_column(pair, agreeing)]
    if _has_one_factor(pairs) or all(_has_innocent_reading(pair) for pair in pairs):
        return []
    return pairs


def against_shipped(alignment: Alignment, pairs: list[Pair]) -> tuple[Finding, tuple[DifferingCell, ...]]:
    cells = tuple(
        DifferingCell(
            row=ours.row_label,
            column=column_name(ours),
            paper=ours.text,
            generated=theirs.text,
            place=ours.place,
            counterpart=theirs.place,
        )
        for ours, theirs in pairs
    )
    opening = f"{table_name(alignment.paper)} disagrees with {pairs[0][1].source.path}, which a script names."
    rationale = f"{opening} {list_cells(cells, 'the file')}"
    if unpaired := len(alignment.left_over) + len(alignment.differing) - len(pairs):
        rationale += f" Cells that were not compared, for want of the same quantity in the file: {unpaired}."
    finding = Finding.at(
        rows_place(alignment.paper, [ours for ours, _ in pairs]),
        "EXE-TABLE",
        rationale,
        confidence=CONFIDENCE,
        counterpart=rows_place(alignment.generated, [theirs for _, theirs in pairs]),
    )
    return finding, cells


def _is_one_table(alignment: Alignment, agreeing: list[Cell]) -> bool:
    ours, theirs = alignment.paper, alignment.generated
    if ours.label == theirs.label != "" or key(ours.caption) == key(theirs.caption) != "":
        return True
    return len({each.value for cell in agreeing for each in cell.numbers if each.precision > 1}) >= SHARED_NUMBERS


def _is_same_row(pair: Pair, agreeing: list[Cell]) -> bool:
    """Whether the rows have one label, or two other cells in common."""
    ours, theirs = pair
    return key(ours.row_label) == key(theirs.row_label) or sum(cell.row == ours.row for cell in agreeing) > 1


def _is_same_column(pair: Pair, agreeing: list[Cell]) -> bool:
    """Whether the columns have one heading, or two decimals in common. A sample size in common shows nothing."""
    ours, theirs = ({key(text) for text in cell.headers} for cell in pair)
    our_words, their_words = ({text for text in headings if not text.isdigit()} for headings in (ours, theirs))
    if ours == theirs or (our_words and their_words and (our_words <= their_words or their_words <= our_words)):
        return True
    decimals = [cell for cell in agreeing if any(number.precision > 0 for number in cell.numbers)]
    return sum(cell.column == pair[0].column for cell in decimals) > 1


def _has_one_factor(pairs: list[Pair]) -> bool:
    """Whether several different numbers all differ by one factor, as when a variable is reversed or standardised."""
    numbers = [both for ours, theirs in pairs for both in zip(ours.numbers, theirs.numbers, strict=False)]
    if len(numbers) > 1 and all(abs(ours).agrees(abs(theirs)) for ours, theirs in numbers):
        return True
    if len({ours.value for ours, _ in numbers}) < 3:
        return False
    factors = [size(ours).over(size(theirs)) for ours, theirs in numbers]
    low, high = max(each.low for each in factors), min(each.high for each in factors)
    return low <= high and not 0.5 < low < 2  # numbers that have merely drifted may share a factor near one


def _has_innocent_reading(pair: Pair) -> bool:
    ours, theirs = pair
    return all(map(_is_rounded_or_scaled, ours.numbers, theirs.numbers))


def _is_rounded_or_scaled(ours: Number, theirs: Number) -> bool:
    precision = min(ours.precision, theirs.precision)
    is_rounded_twice = ours.precision > 0 and abs(ours.value - theirs.value).scaleb(precision) <= 1
    is_scaled = any(abs(ours).agrees(abs(theirs).scaled(power)) for power in (-3, -2, 2, 3))
    return ours.agrees(theirs) or is_rounded_twice or is_scaled
