"""A verdict for each result of the paper, against the files that the scripts wrote."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from cred_pipeline.package.coverage import Value, printed_values, source_values, unread
from cred_pipeline.package.expand import source_macros, source_stream
from cred_pipeline.package.files import Package
from cred_pipeline.package.folder import suffix
from cred_pipeline.package.latex import Stream, Token
from cred_pipeline.package.numbers import Number, find_numbers
from cred_pipeline.package.plain import Text, render
from cred_pipeline.package.source import Source
from cred_pipeline.package.tables import Cell, Table, paper_tables, source_tables
from cred_pipeline.rbd.align import Alignment, align, align_by_position, same_name
from cred_pipeline.rbd.cells import agree, digits, key, values
from cred_pipeline.rbd.outputs import as_latex, as_sources, read_folder
from cred_pipeline.rbd.pdf import compare_pdf
from cred_pipeline.rbd.tidy import find_in
from cred_pipeline.rbd.verdicts import (
    MAX_EXCESS,
    TELLING_DIGITS,
    Difference,
    TableVerdict,
    changed_numbers,
    difference,
    doubts,
    is_result,
    judge,
    table_name,
    table_verdict,
    unpaired_doubts,
)

__all__ = ["Difference", "TableVerdict", "compare_tables", "counterpart", "new_version", "table_name"]

MAX_CANDIDATE_CELLS = 1500  # a larger output is not searched for the paper's tables

_RENDERED = (".tex", ".md", ".rmd", ".qmd", ".rnw", ".ipynb")


def compare_tables(
    package: Package, generated: Sequence[Source], spoiled: Mapping[str, str] | None = None
) -> tuple[TableVerdict, ...]:
    """`spoiled` gives, for a generated file that proves nothing either way, the reason."""
    comparison = _Comparison(package, generated, spoiled or {})
    verdicts = comparison.with_manuscript() if package.documents else _with_shipped_outputs(package, generated)
    return tuple(map(comparison.withheld_if_spoiled, verdicts))


def counterpart(table: Table, candidates: Sequence[Table]) -> Alignment | None:
    """The generated table that a typed one was copied from, by its label or caption, or else by its numbers."""
    found = _counterparts(table, candidates)
    return found[0] if found else None


def new_version(old: Source, generated: Sequence[Source]) -> Source | None:
    """The file of the same path, or else the one of the same name whose folders agree furthest, if there is one."""
    parts = old.path.casefold().split("/")
    same = [new for new in generated if new.path.casefold() == old.path.casefold()]
    for depth in range(len(parts), 0, -1):
        same = same or [new for new in generated if new.path.casefold().split("/")[-depth:] == parts[-depth:]]
    return same[0] if len(same) == 1 else None


class _Comparison:
    def __init__(self, package: Package, generated: Sequence[Source], spoiled: Mapping[str, str]) -> None:
        self.package, self.generated, self.spoiled = package, generated, spoiled
        included = [source for source in package.manuscript if source not in package.documents]
        # The new version of each included file that has one.
        self.fresh = {old.path: new for old in included if (new := _own_version(old, included, generated))}

    @cached_property
    def candidates(self) -> list[Table]:
        """The generated tables, but for those that are typed in a document and only passed through its rendering."""
        documents = [each for each in (*self.package.documents, *self.package.extras) if each.suffix in _RENDERED]
        tables = []
        for source in self.generated:
            texts = [
                each.text for each in documents if _is_rendering(source) and _stem(each.path) == _stem(source.path)
            ]
            typed = {abs(number.value) for text in texts for number in find_numbers(text)}
            for table in source_tables(as_latex(source, MAX_CANDIDATE_CELLS)):
                if not {abs(number.value) for cell in table.cells for number in cell.numbers} <= typed:
                    tables.append(table)
        return tables

    def withheld_if_spoiled(self, verdict: TableVerdict) -> TableVerdict:
        reason = self.spoiled.get(verdict.generated_file or "")
        return replace(verdict, verdict="not_checked", cause=reason, cells=()) if reason else verdict

    def with_manuscript(self) -> Iterator[TableVerdict]:
        tables = [table for table in paper_tables(self.package) if _prints_numbers(table)]
        verdicts = [verdict for table in tables if (verdict := self._table(table))]
        yield from verdicts
        yield from self._values(tables)
        failed = {cell.file for verdict in verdicts for cell in verdict.cells}
        failed |= {value.defined_in for value in printed_values(self.package) if not value.name}
        for path, new in self.fresh.items():
            if path not in failed:
                yield from _text_outside_tables(self.package.reading.files[path], new)
        for document in self.package.documents:
            if document.suffix == ".pdf":
                yield from compare_pdf(document, self.candidates)
        rendered = {_stem(new.path) for new in self.generated if _is_rendering(new) and new.path not in self.spoiled}
        for each in unread(self.package):
            # What a document computes as it is rendered comes from the code, and so cannot disagree with it.
            if not (each.reason.endswith("is rendered") and _stem(each.file) in rendered):
                yield TableVerdict(name=f"Line {each.line}", file=each.file, line=each.line, cause=each.reason)

    def _table(self, table: Table) -> TableVerdict | None:
        """Cells of a file that was written again are compared with it. The others were typed."""
        files = [old for old in dict.fromkeys(cell.source for cell in table.cells) if old.path in self.fresh]
        verdicts = [_included(table, old, self.fresh[old.path]) for old in files]
        rows = [replace(row, cells=tuple(filter(self._is_typed, row.cells))) for row in table.rows]
        rest = replace(table, rows=tuple(rows))
        if any(map(is_result, rest.cells)) or rest.cells == table.cells:
            verdicts.append(self._typed(rest))
        order = ("differs", "not_checked", "reproduces")
        return min(map(self.withheld_if_spoiled, verdicts), key=lambda each: order.index(each.verdict), default=None)

    @cached_property
    def _fresh_values(self) -> dict[tuple[str, int], set[object]]:
        """The numbers that rewritten macros and files print on each line of the paper."""
        lines: dict[tuple[str, int], set[object]] = {}
        for value in printed_values(self.package):
            if value.defined_in in self.fresh:
                lines.setdefault((value.file, value.line), set()).update(n.value for n in find_numbers(value.text))
        return lines

    def _is_typed(self, cell: Cell) -> bool:
        """A number from a rewritten macro or file is not typed: its place in the paper holds the command."""
        fresh = self._fresh_values.get((cell.source.path, cell.source.line_of(cell.start)), set())
        from_values = [n.value in fresh and "\\" in cell.source.text[n.start : n.end] for n in cell.numbers]
        return cell.source.path not in self.fresh and not (from_values and all(from_values))

    def _typed(self, table: Table) -> TableVerdict:
        alignments = _counterparts(table, self.candidates)
        verdicts = [judge(alignment) for alignment in alignments[:1]]
        named = next((each for each in alignments if each.is_named), None)
        if named and named is not alignments[0] and named.differing and verdicts[0].verdict == "reproduces":
            doubt = f"its numbers are those of {verdicts[0].generated_file}, but its name is that of another table"
            return table_verdict(table, named.generated.source, doubt=doubt)
        if not named and not any(verdict.verdict == "reproduces" for verdict in verdicts):
            found = (find_in(table, each) for each in self.candidates if each.source.suffix != ".tex")
            verdicts = sorted(map(judge, filter(None, found)), key=lambda each: bool(each.cause)) or verdicts
        return verdicts[0] if verdicts else table_verdict(table, None, doubt="no generated table corresponds to it")

    def _values(self, tables: list[Table]) -> Iterator[TableVerdict]:
        """A verdict for each file of printed numbers. Those that a document defines for itself are typed prose."""
        typed = {
            (cell.source.path, cell.source.line_of(cell.start))
            for table in tables
            for cell in table.cells
            if cell.source.path not in self.fresh
        }
        files: dict[str, dict[str, Value]] = {}
        for value in printed_values(self.package):
            is_own = self.package.reading.files.get(value.defined_in) in self.package.documents
            is_typed = (value.file, value.line) in typed or (is_own and value.file not in self.fresh)
            is_number = bool(re.fullmatch(r"[\W\d]+|.*\d\.\d.*", value.text))  # and no date or name, such as "Wave 2"
            if value.defined_in in self.fresh or (is_number and not is_typed):
                files.setdefault(value.defined_in, {})[value.name] = value
        for path, used in files.items():
            yield _file_of_values(path, list(used.values()), self.fresh.get(path))


def _with_shipped_outputs(package: Package, generated: Sequence[Source]) -> Iterator[TableVerdict]:
    """Each shipped LaTeX table is a result. So is a file that the run wrote again, or that lies among such files."""
    written = {posixpath.basename(new.path) for new in generated}
    kinds = {(posixpath.dirname(new.path), new.suffix) for new in generated}
    code = "\n".join(script.text for script in package.scripts)
    names = []
    for path in package.files:
        folder, name = posixpath.split(path)
        is_among_outputs = (folder, suffix(name)) in kinds and name not in code and "readme" not in name.lower()
        if suffix(name) != ".tex" and (name in written or is_among_outputs):
            names.append(path)
    shipped = [*package.loose_tables, *as_sources(read_folder(package.root, names))]
    for old in (each for each in shipped if not each.is_shelved):
        new = _own_version(old, shipped, generated)
        tables = [table for table in source_tables(as_latex(old)) if any(map(is_result, table.cells))]
        for table in tables:
            if new is None:
                verdict = table_verdict(table, None, doubt="nothing wrote this file again")
            elif old.suffix == ".txt" and old.text != new.text:  # it may be a log, with times and versions
                alignment = counterpart(table, source_tables(as_latex(new)))
                verdict = judge(alignment) if alignment else table_verdict(table, new, doubt="the file changed")
            else:
                verdict = _included(table, as_latex(old), as_latex(new))
            yield replace(verdict, name="The shipped table")
        if new and not tables and old.text != new.text and old.suffix in (".csv", ".tsv"):
            cause = "it changed, and cannot be compared as a table"
            yield TableVerdict(name="The shipped file", file=old.path, line=1, cause=cause)


def _own_version(old: Source, others: Sequence[Source], generated: Sequence[Source]) -> Source | None:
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


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0].casefold()


def _is_rendering(source: Source) -> bool:
    return source.suffix in (".md", ".html") or "\\begin{document}" in source.text


def _prints_numbers(table: Table) -> bool:
    return any(cell.numbers for cell in table.cells or table.rows[0].cells)


def _counterparts(table: Table, candidates: Sequence[Table]) -> list[Alignment]:
    """Best first."""
    printed = {number.value for cell in table.cells for number in cell.numbers}
    labels = {key(row.label) for row in table.rows} - {""}
    found = []
    for other in candidates:
        named = same_name(table, other)
        related = any(key(row.label) in labels for row in other.rows)
        is_near = len(other.rows) <= MAX_EXCESS * len(table.rows)
        if named or related or is_near and any(n.value in printed for cell in other.cells for n in cell.numbers):
            alignment = align(table, other)
            size = len(alignment.pairs) + len(alignment.left_over)
            is_copy = alignment.agreeing >= max(min(size, 4), 0.6 * len(alignment.pairs), 0.4 * size)
            shared = digits(number for pair in alignment.pairs if agree(*pair) for number in pair[0].numbers)
            is_copy |= alignment.agreeing == size - 1 and shared >= TELLING_DIGITS
            if alignment.pairs and (is_copy or named and len(alignment.pairs) >= 0.5 * size):
                found.append(alignment)
    return sorted(found, key=lambda a: (a.is_named and not a.differing, a.agreeing, a.is_named), reverse=True)


def _included(table: Table, old: Source, new: Source) -> TableVerdict:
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


def _file_of_values(path: str, used: list[Value], new: Source | None) -> TableVerdict:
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


def _text_outside_tables(old: Source, new: Source) -> Iterator[TableVerdict]:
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
