"""Applies a host's errors to its text, regenerates the tables that they change, and checks the outcome."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from cred_pipeline.benchmark.catalogue import Error, Replacement
from cred_pipeline.benchmark.syntax import new_fault
from cred_pipeline.package.files import Package, read_package
from cred_pipeline.package.numbers import Number
from cred_pipeline.package.prose import sentences
from cred_pipeline.package.source import Source
from cred_pipeline.package.tables import paper_tables
from cred_pipeline.rbd.record import Record
from cred_pipeline.rbd.versions import new_version
from cred_utils.errors import CredError, suggest
from cred_utils.matcher import Edit


class Rejected(CredError):
    """An error that cannot enter the benchmark."""


@dataclass
class Mutation:
    """A host's files as they are being changed. `starts` says where each replacement now begins."""

    texts: dict[str, str]
    starts: dict[Replacement, int] = field(default_factory=dict)
    changes_tables: bool = False

    def apply(self, change: Replacement) -> None:
        if change.file not in self.texts:
            known = suggest(change.file, self.texts)
            raise Rejected(f"{change.file} is not a manuscript, script or table file of this host. {known}")
        text = self.texts[change.file]
        start = text.find(change.before)
        if not change.before or start < 0 or text.find(change.before, start + 1) >= 0:
            how = "occurs more than once" if change.before and start >= 0 else "does not occur"
            raise Rejected(f"`before` must occur exactly once in {change.file}, and '{change.before}' {how}.")
        end = start + len(change.before)
        for other, at in self.starts.items():
            if other.file == change.file and at >= end:
                self.starts[other] += len(change.after) - len(change.before)
            elif other.file == change.file and start < at + len(other.after):
                raise Rejected(f"Two replacements overlap at '{change.before}' in {change.file}.")
        edited = Source(change.file, text[:start] + change.after + text[end:])
        may_break = isinstance(change, Error) and change.code == "EXE-RUN" and edited.language is not None
        if not may_break and (fault := new_fault(Source(change.file, text), edited)):
            raise Rejected(f"'{change.after}' breaks {change.file}: {fault}.")
        self.texts[change.file] = edited.text
        self.starts[change] = start

    def edit(self, error: Error) -> Edit:
        text, start = self.texts[error.file], self.starts[error]
        original = text[:start] + error.before + text[start + len(error.after) :]
        try:
            return Edit.at(
                file=error.file, text=original, start=start, end=start + len(error.before), after=error.after
            )
        except ValueError as fault:
            raise Rejected(str(fault)) from fault

    def covers(self, file: str, offset: int) -> bool:
        return any(each.file == file and at <= offset < at + len(each.after) for each, at in self.starts.items())


def mutate(
    host: Package, errors: Sequence[Error], gate: Callable[[Package], Record] | None
) -> tuple[Mutation, Record | None]:
    """The changed files and their record. Without a `gate`, nothing is run or regenerated.

    Only an EXE error may show in the record, so the tables follow any other edit to the code.
    """
    mutation = Mutation({path: source.text for path, source in host.sources.items()})
    scripts = {source.path for source in host.scripts}
    hidden = [error for error in errors if error.chapter != "EXE"]
    shown = [error for error in errors if error.chapter == "EXE"]
    changes = [change for error in hidden for change in (error, *error.follow_on)]
    for change in (change for change in changes if change.file in scripts):
        mutation.apply(change)
    if gate and mutation.starts:
        _regenerate(host, mutation, gate)
    for change in (change for change in changes if change.file not in scripts):
        mutation.apply(change)
    if gate and hidden:
        with copy_of(host, mutation) as package:
            if (record := gate(package)).verdict != "reproduces":
                raise Rejected(f"The record would give the error away. {record.cause} Mend that with `follow_on`.")
            _refuse_stale_prose(host, package, mutation)
    for change in (change for error in shown for change in (error, *error.follow_on)):
        mutation.apply(change)
    if not gate:
        if any(error.code == "EXE-RUN" for error in shown):
            raise Rejected("An ungated benchmark runs no code, so it cannot hold an EXE-RUN error.")
        return mutation, None
    with copy_of(host, mutation) as package:
        record = gate(package)
    if shown and record.verdict == "reproduces":
        raise Rejected("The package still reproduces, so this is no EXE error.")
    return mutation, record


@contextmanager
def copy_of(host: Package, mutation: Mutation) -> Iterator[Package]:
    with tempfile.TemporaryDirectory() as scratch:
        for name in host.files:
            path = Path(scratch, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            if name in host.sources and mutation.texts[name] != host.sources[name].text:
                path.write_text(mutation.texts[name], encoding="utf-8")
            else:
                shutil.copyfile(host.root / name, path)
        yield read_package(Path(scratch), name=host.root.name)


def _regenerate(host: Package, mutation: Mutation, gate: Callable[[Package], Record]) -> None:
    with copy_of(host, mutation) as package:
        record = gate(package)
    if not record.finished:
        raise Rejected(f"The edited code does not run. {record.cause}")
    before, after = ([Source(*each) for each in run.generated] for run in (gate(host).run, record.run))
    included = [source for source in host.manuscript if source not in host.documents]
    for shipped in (*included, *host.loose_tables):
        old, new = new_version(shipped, before), new_version(shipped, after)
        if old and new and old.text != new.text:
            mutation.texts[shipped.path] = new.text
    mutation.changes_tables = record.verdict != "reproduces"


def _refuse_stale_prose(host: Package, mutated: Package, mutation: Mutation) -> None:
    """Refuse a number of two or more digits that a cell used to give and none gives now."""
    if not mutation.changes_tables:
        return
    old, new = _cell_numbers(host), _cell_numbers(mutated)
    for sentence in sentences(mutated):
        for number in map(sentence.text.in_source, sentence.text.numbers):
            if not _is_distinctive(number) or mutation.covers(sentence.source.path, number.end - 1):
                continue
            if _is_given(number, old - new) and not _is_given(number, new):
                raise Rejected(
                    f"The tables change, and {sentence.source.path} line {sentence.source.line_of(number.start)} "
                    f"still has {number}. Mend it with `follow_on`; if it is right, give the same text twice there."
                )


def _cell_numbers(package: Package) -> set[Number]:
    cells = (cell for table in paper_tables(package) for cell in table.cells)
    return {abs(Number(number.value, number.precision)) for cell in cells for number in cell.numbers}


def _is_distinctive(number: Number) -> bool:
    """Whether it has too many digits to equal a cell by chance, and is not a year."""
    digits = len(number.value.as_tuple().digits)
    if number.precision > 0:
        return digits >= 2
    return digits >= 3 and not 1800 < number.value < 2100


def _is_given(number: Number, cells: set[Number]) -> bool:
    """Whether some cell rounds to it, as it stands or as a percentage."""
    scaled = (cell.scaled(power) for cell in cells for power in (0, 2))
    return any(cell.precision >= number.precision and abs(number).agrees(cell) for cell in scaled)
