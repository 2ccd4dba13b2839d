"""A verdict for each table of the paper, against the files that the scripts wrote."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from cred_pipeline.package.files import Package
from cred_pipeline.package.source import Source
from cred_pipeline.package.tables import Cell, Table, paper_tables, source_tables
from cred_pipeline.rbd.align import Alignment, align, align_by_position, key, values


@dataclass(frozen=True)
class Difference:
    """One cell. `paper` and `generated` are as printed; one is empty if only the other table has the cell."""

    file: str
    line: int
    row: str
    column: int
    paper: str
    generated: str
    generated_line: int | None


@dataclass(frozen=True, kw_only=True)
class TableVerdict:
    """`verdict` is reproduces, differs or not_checked. A `descriptive` table holds no results: dates, for instance."""

    name: str
    label: str
    file: str
    line: int
    verdict: str
    cause: str = ""
    descriptive: bool = False
    generated_file: str | None = None
    cells: tuple[Difference, ...] = ()


def compare_tables(package: Package, generated: Sequence[Source]) -> tuple[TableVerdict, ...]:
    """An included table is compared with the new version of its file, and a typed one with its likeliest partner."""
    included = {each.path: new_version(each, generated) for each in package.manuscript[1:]}
    candidates = [table for source in generated for table in source_tables(source)]
    verdicts = []
    for table in paper_tables(package):
        files = dict.fromkeys(cell.source for cell in table.cells if cell.numbers)
        versions = [(old, new) for old in files if (new := included.get(old.path))]
        if versions:
            verdicts.append(_included(table, versions))
        elif any(cell.numbers for cell in table.cells):
            verdicts.append(_typed(table, counterpart(table, candidates)))
    written = {source.path for source in generated}
    for include in package.includes:
        if not include.found and ("tab" in include.path.lower() or include.path in written):
            verdicts.append(
                TableVerdict(
                    name=include.path,
                    label="",
                    file=include.parent,
                    line=package.sources[include.parent].line_of(include.start),
                    verdict="not_checked",
                    cause="the paper includes this file, but the package does not ship it",
                )
            )
    return tuple(verdicts)


def counterpart(table: Table, candidates: Sequence[Table]) -> Alignment | None:
    """The generated table that a typed one was copied from, by its label or caption, or else by its numbers."""
    printed = {number.value for cell in table.cells for number in cell.numbers}
    labels = {key(row.label) for row in table.rows} - {""}
    found = []
    for other in candidates:
        named = bool(table.label) and table.label == other.label
        captions = key(table.caption), key(other.caption)
        named |= all(captions) and SequenceMatcher(None, *captions).ratio() > 0.95
        related = any(key(row.label) in labels for row in other.rows)
        if named or related or any(number.value in printed for cell in other.cells for number in cell.numbers):
            alignment = align(table, other)
            size = len(alignment.pairs) + len(alignment.left_over)
            is_copy = alignment.agreeing >= max(min(size, 4), 0.6 * len(alignment.pairs), 0.4 * size)
            if alignment.pairs and (is_copy or named and len(alignment.pairs) >= 0.5 * size):
                found.append((named and not alignment.differing, alignment.agreeing, named, alignment))
    return max(found, key=lambda each: each[:3])[3] if found else None


def new_version(old: Source, generated: Sequence[Source]) -> Source | None:
    """The file of the same path, or else the only one of the same name."""
    for part in (str, posixpath.basename):
        if len(same := [new for new in generated if part(new.path).casefold() == part(old.path).casefold()]) == 1:
            return same[0]
    return None


def _verdict(table: Table, verdict: str, generated: Source | None, cause: str, cells: list[Difference]) -> TableVerdict:
    return TableVerdict(
        name=table_name(table),
        label=table.label,
        file=table.source.path,
        line=table.source.line_of(table.start),
        verdict=verdict,
        cause=cause,
        descriptive=_is_descriptive(table),
        generated_file=generated.path if generated else None,
        cells=tuple(cells),
    )


def table_name(table: Table) -> str:
    return f"Table {table.number}" if table.number else "An unnumbered table"


def _included(table: Table, versions: list[tuple[Source, Source]]) -> TableVerdict:
    cells: list[Difference] = []
    for old, new in versions:
        if old.text == new.text:
            continue
        olds, news = source_tables(old), source_tables(new)
        if not olds or len(olds) != len(news):
            cause = f"the file holds {len(olds)} tables in the paper and {len(news)} as generated"
            return _verdict(table, "differs" if olds else "not_checked", new, cause, [])
        for ours, theirs in zip(olds, news, strict=True):
            if len(olds) == 1 or ours.start < table.end and table.start < ours.end:
                alignment = align_by_position(ours, theirs) or align(ours, theirs)
                cells += [_difference(*pair) for pair in alignment.differing]
                cells += [_difference(cell, None) for cell in alignment.left_over]
    return _verdict(table, "differs" if cells else "reproduces", versions[0][1], "", cells)


def _typed(table: Table, alignment: Alignment | None) -> TableVerdict:
    if alignment is None:
        return _verdict(table, "not_checked", None, "no generated table corresponds to it", [])
    generated = alignment.generated.source
    if alignment.differing:
        return _verdict(table, "differs", generated, "", [_difference(*pair) for pair in alignment.differing])
    if alignment.left_over:
        cause = f"{len(alignment.pairs)} cells agree, and {len(alignment.left_over)} have no generated counterpart"
        return _verdict(table, "not_checked", generated, cause, [])
    return _verdict(table, "reproduces", generated, "", [])


def _difference(ours: Cell, theirs: Cell | None) -> Difference:
    return Difference(
        file=ours.source.path,
        line=ours.source.line_of(ours.start),
        row=ours.row_label,
        column=ours.column,
        paper=ours.text,
        generated=theirs.text if theirs else "",
        generated_line=theirs.source.line_of(theirs.start) if theirs else None,
    )


def _is_descriptive(table: Table) -> bool:
    """Whether its numbers are only years, dates and small counts."""
    cells = [cell for row in table.rows for cell in values(row) if cell.is_numeric]
    is_plain = (number.precision == 0 and 0 <= number.value < 2100 for cell in cells for number in cell.numbers)
    inline = (cell.stars and any(number.precision for number in cell.numbers) for cell in table.cells)
    return all(is_plain) and not any(inline) and not any(cell.stars or "%" in cell.text for cell in cells)
