"""A verdict for each result of the paper, against the files that the scripts wrote."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import product

from cred_pipeline.package.choose import may_be_appendix
from cred_pipeline.package.coverage import Value, printed_values, source_values, unread
from cred_pipeline.package.files import Package
from cred_pipeline.package.folder import suffix
from cred_pipeline.package.numbers import find_numbers
from cred_pipeline.package.source import Source
from cred_pipeline.package.tables import Cell, Table, paper_tables, source_tables
from cred_pipeline.rbd.align import counterpart, counterparts
from cred_pipeline.rbd.outputs import as_latex, as_sources, read_folder
from cred_pipeline.rbd.pdf import compare_pdf
from cred_pipeline.rbd.tidy import find_in
from cred_pipeline.rbd.verdicts import (
    TableVerdict,
    is_result,
    judge,
    table_verdict,
)
from cred_pipeline.rbd.versions import compare_text, compare_values, compare_versions, own_version
from cred_pipeline.runtime.files import read_text

MAX_CANDIDATE_CELLS = 1500  # a larger output is not searched for the paper's tables

_RENDERED = (".tex", ".md", ".rmd", ".qmd", ".rnw", ".ipynb")


def compare_tables(
    package: Package, generated: Sequence[Source], spoiled: Mapping[str, str] | None = None
) -> tuple[TableVerdict, ...]:
    """`spoiled` gives, for a generated file that proves nothing either way, the reason."""
    comparison = _Comparison(package, generated, spoiled or {})
    verdicts = comparison.with_manuscript() if package.documents else _with_shipped_outputs(package, generated)
    return tuple(map(comparison.withheld_if_spoiled, verdicts))


class _Comparison:
    def __init__(self, package: Package, generated: Sequence[Source], spoiled: Mapping[str, str]) -> None:
        self.package, self.generated, self.spoiled = package, generated, spoiled
        included = [source for source in package.manuscript if source not in package.documents]
        # The new version of each included file that has one.
        self.fresh = {old.path: new for old in included if (new := own_version(old, included, generated))}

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
        yield from self._overridden()
        yield from self._other_documents()
        failed = {cell.file for verdict in verdicts for cell in verdict.cells}
        failed |= {value.defined_in for value in printed_values(self.package) if not value.name}
        for path, new in self.fresh.items():
            if path not in failed:
                yield from compare_text(self.package.reading.files[path], new)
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
        verdicts = [compare_versions(table, old, self.fresh[old.path]) for old in files]
        rows = [replace(row, cells=tuple(filter(self._is_typed, row.cells))) for row in table.rows]
        rest = replace(table, rows=tuple(rows))
        if any(map(is_result, rest.cells)) or rest.cells == table.cells:
            verdicts.append(self._typed(rest))
        order = ("differs", "not_checked", "reproduces")
        return min(map(self.withheld_if_spoiled, verdicts), key=lambda each: order.index(each.verdict), default=None)

    @cached_property
    def _fresh_values(self) -> set[tuple[str, int, Decimal, int]]:
        """The file, line, value and stars of each number that a rewritten macro or file prints."""
        return {
            (value.file, value.line, number.value, value.text.count("*"))
            for value in printed_values(self.package)
            if value.defined_in in self.fresh
            for number in find_numbers(value.text)
        }

    def _is_typed(self, cell: Cell) -> bool:
        """A number from a rewritten macro or file is not typed: its place in the paper holds the command."""
        if cell.source.path in self.fresh:
            return False
        place = cell.source.path, cell.source.line_of(cell.start)
        return not cell.numbers or not all(
            (*place, number.value, cell.stars) in self._fresh_values
            and "\\" in cell.source.text[number.start : number.end]
            for number in cell.numbers
        )

    def _typed(self, table: Table) -> TableVerdict:
        alignments = counterparts(table, self.candidates)
        verdicts = [judge(alignment) for alignment in alignments[:1]]
        named = next((each for each in alignments if each.is_named), None)
        if named and named is not alignments[0] and named.differing and verdicts[0].verdict == "reproduces":
            doubt = f"its numbers are those of {verdicts[0].generated_file}, but its name is that of another table"
            return table_verdict(table, named.generated.source, doubt=doubt)
        if not named and not any(verdict.verdict == "reproduces" for verdict in verdicts):
            found = (find_in(table, each) for each in self.candidates if each.source.suffix != ".tex")
            verdicts = sorted(map(judge, filter(None, found)), key=lambda each: bool(each.cause)) or verdicts
        return verdicts[0] if verdicts else table_verdict(table, None, doubt="no generated table corresponds to it")

    def _overridden(self) -> Iterator[TableVerdict]:
        """Macros that the code writes, and that the paper prints with another value of its own."""
        written = {name: text for new in self.fresh.values() for name, text in source_values(new).items() if name}
        for value in printed_values(self.package):
            if value.defined_in not in self.fresh and written.pop(value.name, value.text) != value.text:
                cause = f"\\{value.name} is set to {value.text} there, in place of the value that the code writes"
                line = value.defined_line
                yield TableVerdict(name=f"Line {line}", file=value.defined_in, line=line, cause=cause)

    def _other_documents(self) -> Iterator[TableVerdict]:
        """Stale tables in documents beside the paper, which may be appendices under a name that does not say so."""
        package, loose = self.package, self.package.loose_tables
        home = posixpath.dirname(package.main.path)
        beside = [path for path in package.files if suffix(path) == ".tex" and posixpath.dirname(path) == home]
        others = [Source(path, read_text(package.root / path)) for path in beside if path not in package.reading.files]
        for other, old in product(filter(may_be_appendix, others), loose):
            new = own_version(old, loose, self.generated)
            if not new or not re.search(rf"[{{/]{re.escape(_stem(old.path))}(?:\.tex)?\}}", other.uncommented, re.I):
                continue
            if any(compare_versions(table, old, new).verdict == "differs" for table in source_tables(old)):
                cause = f"it is not as the code writes it, and {other.path}, which includes it, may be an appendix"
                yield TableVerdict(name=old.path, file=old.path, line=1, cause=cause)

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
            yield compare_values(path, list(used.values()), self.fresh.get(path))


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
        new = own_version(old, shipped, generated)
        tables = [table for table in source_tables(as_latex(old)) if any(map(is_result, table.cells))]
        for table in tables:
            if new is None:
                verdict = table_verdict(table, None, doubt="nothing wrote this file again")
            elif old.suffix == ".txt" and old.text != new.text:  # it may be a log, with times and versions
                alignment = counterpart(table, source_tables(as_latex(new)))
                verdict = judge(alignment) if alignment else table_verdict(table, new, doubt="the file changed")
            else:
                verdict = compare_versions(table, as_latex(old), as_latex(new))
            yield replace(verdict, name="The shipped table")
        if new and not tables and old.text != new.text and old.suffix in (".csv", ".tsv"):
            cause = "it changed, and cannot be compared as a table"
            yield TableVerdict(name="The shipped file", file=old.path, line=1, cause=cause)


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0].casefold()


def _is_rendering(source: Source) -> bool:
    return source.suffix in (".md", ".html") or "\\begin{document}" in source.text


def _prints_numbers(table: Table) -> bool:
    return any(cell.numbers for cell in table.cells or table.rows[0].cells)
