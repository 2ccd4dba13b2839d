"""Compares a file that the paper includes, or that the package ships, with the version that the code wrote again."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cred_pipeline.package.coverage import Value, source_values
from cred_pipeline.package.expand import source_macros, source_stream
from cred_pipeline.package.latex import Stream, Token
from cred_pipeline.package.numbers import Number, find_numbers
from cred_pipeline.package.plain import Text, render
from cred_pipeline.package.source import Source
from cred_pipeline.package.tables import Table, source_tables
from cred_pipeline.rbd.align import align, align_by_position, counterpart, same_name
from cred_pipeline.rbd.cells import values
from cred_pipeline.rbd.outputs import as_latex
from cred_pipeline.rbd.verdicts import (
    Difference,
    TableVerdict,
    changed_numbers,
    difference,
    doubts,
    judge,
    table_verdict,
    unpaired_doubts,
)


def new_version(old: Source, generated: Sequence[Source]) -> Source | None:
    """The file of the same path, or else the one of the same name whose folders agree furthest, if there is one."""
    parts = old.path.casefold().split("/")
    same = [new for new in generated if new.path.casefold() == old.path.casefold()]
    for depth in range(len(parts), 0, -1):
        same = same or [new for new in generated if new.path.casefold().split("/")[-depth:] == parts[-depth:]]
    return same[0] if len(same) == 1 else None


def own_version(old: Source, others: Sequence[Source], generated: Sequence[Source]) -> Source | None:
    """The new version of a file, unless that belongs to another file of the same name, or holds another table."""
    new = new_version(old, generated)
    if new is None or new_version(new, others) != old:
        return None
    if new.path == old.path:
        return new
    ours, theirs = source_tables(as_latex(old)), source_tables(as_latex(new))
    if not ours or not theirs:
        return None if ours or theirs else new
    if all(table.label or table.caption for table in (ours[0], theirs[0])):
        return new if same_name(ours[0], theirs[0]) else None
    return new if [row.label for row in ours[0].rows] == [row.label for row in theirs[0].rows] else None


def compare_versions(table: Table, old: Source, new: Source) -> TableVerdict:
    """Two versions of one file are certainly one table, so any number, mark or star that changed is a difference."""
    if old.text == new.text:
        return table_verdict(table, new)
    olds, news = source_tables(old), source_tables(new)
    own = [cell.start for row in table.rows for cell in row.cells if cell.source == old]
    places = [at for at, each in enumerate(olds) if any(each.start <= start < each.end for start in own)]
    if not places or len(olds) != len(news):
        if alignment := counterpart(table, news):
            return judge(alignment)
        doubt = f"the file holds {len(olds)} tables in the paper and {len(news)} as generated"
        return table_verdict(table, new, doubt=doubt)
    ours, theirs = olds[places[0]], news[places[0]]
    alignment = align_by_position(ours, theirs) or align(ours, theirs)
    restarred = [(a, b) for a, b in alignment.pairs if a.stars != b.stars and ours.legend in ({}, theirs.legend)]
    cells = [difference(*pair) for pair in alignment.pairs if pair in alignment.differing or pair in restarred]
    cells += [difference(cell, None) for cell in alignment.left_over]
    added = {cell for row in theirs.rows for cell in values(row)} - {other for _, other in alignment.pairs}
    reasons = [] if cells else [*doubts(alignment), *unpaired_doubts(alignment)]
    if added:
        reasons.append(f"the code writes {len(added)} cells that the paper's version of the file lacks")
    if not cells and not any(a.row != b.row or a.column != b.column for a, b in alignment.pairs):
        changed = changed_numbers(_words_of(ours), _words_of(theirs))
        line = old.line_of(ours.start)
        cells = [Difference(old.path, line, "labels and notes", 0, str(a), str(b), None) for a, b in changed if b]
        reasons += [f"the generated file lacks the {a} of its labels or notes" for a, _ in changed]
    return table_verdict(table, new, cells, reasons[0] if reasons else "")


def _words_of(table: Table) -> str:
    """All that a table prints but its numeric cells."""
    texts = [cell.text for row in table.rows if row.kind != "note" for cell in row.cells if not cell.is_numeric]
    return " ; ".join([table.caption, *texts, table.notes])


def compare_values(path: str, used: list[Value], new: Source | None) -> TableVerdict:
    """The verdict on a file of macros, or of one value. Only the values that the paper prints count."""
    verdict = TableVerdict(name="The list of values", file=path, line=used[0].defined_line)
    if new is None:
        return replace(verdict, cause=f"the paper prints {used[0].text} from it, and no script wrote it again")
    texts, cells, cause = source_values(new), [], ""
    for value in used:
        name, text = f"\\{value.name}" if value.name else posixpath.basename(path), texts.get(value.name, "")
        ours, theirs = find_numbers(value.text), find_numbers(text)
        if len(ours) != len(theirs):
            cause = f"the generated file gives no such value for {name}"
        elif value.text.count("*") != text.count("*") or not all(map(Number.agrees, ours, theirs)):
            cells.append(Difference(path, value.defined_line, name, 0, value.text, text, None))
        elif any(a.precision > b.precision and a.value != b.value for a, b in zip(ours, theirs, strict=True)):
            cause = f"{name} has more digits than the generated {text}"
    if cells:
        return replace(verdict, verdict="differs", generated_file=new.path, cells=tuple(cells))
    return replace(verdict, verdict="not_checked" if cause else "reproduces", cause=cause, generated_file=new.path)


def compare_text(old: Source, new: Source) -> Iterator[TableVerdict]:
    """A verdict on a rewritten file, if it prints a number outside its tables that the new version does not."""
    if old.text == new.text:
        return
    ours, theirs = _outside_tables(old), _outside_tables(new)
    for number, other in changed_numbers(ours.plain, theirs.plain)[:1]:
        line = old.line_of(ours.span(number.start, number.end)[0])
        verdict = TableVerdict(name="The generated text", file=old.path, line=line, generated_file=new.path)
        if other:
            cell = Difference(old.path, line, "text", 0, str(number), str(other), None)
            yield replace(verdict, verdict="differs", cells=(cell,))
        else:
            yield replace(verdict, cause=f"the new version of the file lacks its {number}")


def _outside_tables(source: Source) -> Text:
    """The sentences that a file prints, by itself or through its macros."""
    spans = [range(table.start, table.end) for table in source_tables(source)]
    tokens = [token for token in source_stream(source).tokens if not any(token.start in span for span in spans)]
    plain_values = source_values(source)
    tokens += [t for name, macro in source_macros(source).items() if name not in plain_values for t in macro.body or ()]
    return render(Stream([*tokens, Token("space", " ", source, 0, 0)]), (0, len(tokens)))
