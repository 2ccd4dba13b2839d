"""From a package to its verdict."""

from dataclasses import dataclass, replace
from pathlib import Path

from cred_pipeline.package.files import Package
from cred_pipeline.package.source import Source
from cred_pipeline.rbd import causes
from cred_pipeline.rbd.compare import TableVerdict, compare_tables
from cred_pipeline.rbd.execute import execute
from cred_pipeline.rbd.record import Record, describe_cell
from cred_pipeline.rbd.run import PackageRun
from cred_pipeline.runtime.store import Store


@dataclass(frozen=True, kw_only=True)
class Gate:
    """`timeout` is in seconds for each script. `trust` lets code run where there is no sandbox."""

    rscript: str | None = None
    python: str | None = None
    stata: str | None = None
    outputs: Path | None = None
    timeout: float = 600
    trust: bool = False
    store: Store | None = None

    def check(self, package: Package, *, host_passed: bool = False) -> Record:
        """With `host_passed`, the package is a mutated copy of one that reproduces, so any failure is its own."""
        record = self._check(package, host_passed)
        if not host_passed or record.verdict != "not_checked":
            return record
        failed = [ran for ran in record.run.scripts if not ran.ok]
        cause = f"{failed[0].script} failed: {causes.summary(failed[0])}" if failed else record.cause
        return replace(record, verdict="fails", cause=cause)

    def _check(self, package: Package, host_passed: bool) -> Record:
        done = execute(
            package,
            rscript=self.rscript,
            python=self.python,
            stata=self.stata,
            timeout=self.timeout,
            trust=self.trust,
            store=self.store,
            host_passed=host_passed,
        )
        planned, run = done.planned, done.run
        if done.verdict:
            return replace(not_run(package, done.cause, planned), verdict=done.verdict, run=run)
        tables = compare_tables(package, [Source(*each) for each in run.generated])
        verdict, cause = _verdict(tables, run)
        return Record(verdict=verdict, cause=cause, planned=planned, run=run, tables=tables)


def not_run(package: Package, cause: str, planned: tuple[str, ...] = ()) -> Record:
    tables = (replace(table, cause="the scripts did not run to the end") for table in compare_tables(package, []))
    return Record(verdict="not_checked", cause=cause, planned=planned, tables=tuple(tables))


def _verdict(tables: tuple[TableVerdict, ...], run: PackageRun) -> tuple[str, str]:
    differing = [table for table in tables if table.verdict == "differs"]
    matched = sum(table.verdict == "reproduces" for table in tables)
    unchecked = [table for table in tables if table.verdict == "not_checked" and not table.descriptive]
    if matched and not differing and not unchecked:
        return "reproduces", ""
    if offline := causes.lacked_network(run):  # the scripts went on without their data
        return "not_checked", offline
    if differing:
        first = differing[0]
        return "differs", f"{first.name} differs: {describe_cell(first.cells[0]) if first.cells else first.cause}."
    if not run.generated:
        return "not_checked", "The scripts ended without error, but wrote no LaTeX table."
    if not unchecked:
        return "not_checked", "The paper has no table of results to compare."
    counts = f"{matched} of {matched + len(unchecked)} tables of results reproduce, and none differs"
    return "not_checked", f"{counts}. {unchecked[0].name} was not checked, since {unchecked[0].cause}."
