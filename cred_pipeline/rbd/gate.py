"""From a package to its verdict."""

from dataclasses import dataclass, replace
from pathlib import Path

from cred_pipeline.package.files import Package
from cred_pipeline.package.source import Source
from cred_pipeline.rbd import causes
from cred_pipeline.rbd.compare import compare_tables
from cred_pipeline.rbd.execute import execute
from cred_pipeline.rbd.logs import stata_errors
from cred_pipeline.rbd.outputs import as_sources, read_folder
from cred_pipeline.rbd.record import Record, describe_cell
from cred_pipeline.rbd.stored import taken_as_data
from cred_pipeline.rbd.verdicts import TableVerdict
from cred_pipeline.runtime.store import Store


@dataclass(frozen=True, kw_only=True)
class Gate:
    """`timeout` is in seconds for each script. `trust` lets code run where there is no sandbox.

    With `outputs`, nothing is run, and the files of that folder stand for what a run would write.
    """

    rscript: str | None = None
    python: str | None = None
    stata: str | None = None
    outputs: Path | None = None
    timeout: float = 600
    trust: bool = False
    store: Store | None = None

    def check(self, package: Package, *, host_passed: bool = False) -> Record:
        """With `host_passed`, the package is a mutated copy of one that reproduces, so any failure is its own."""
        record = _from_outputs(package, self.outputs) if self.outputs else self._from_run(package, host_passed)
        if not host_passed or record.verdict != "not_checked":
            return record
        failed = [ran for ran in record.run.scripts if not ran.ok]
        cause = f"{failed[0].script} failed: {causes.summary(failed[0])}" if failed else record.cause
        return replace(record, verdict="fails", cause=cause)

    def _from_run(self, package: Package, host_passed: bool) -> Record:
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
        run = done.run
        record = replace(not_run(package, done.cause, done.planned), run=run, blocked=done.blocked, remedy=done.remedy)
        if done.verdict == "fails" or (done.verdict and (host_passed or not run.scripts)):
            return replace(record, verdict=done.verdict)
        generated = [Source(*each) for each in run.generated] + as_sources(run.outputs)
        tables = compare_tables(package, generated, dict(run.doubts))
        if not host_passed and any(table.verdict == "differs" for table in tables):
            differing = {table.generated_file for table in tables if table.verdict == "differs"}
            excused = {name: why for name, why in causes.made_otherwise(run, package).items() if name in differing}
            tables = compare_tables(package, generated, excused | dict(run.doubts)) if excused else tables
        verdict, cause = _verdict(tables)
        offline = causes.lacked_network(run)  # such scripts may go on without their data
        if done.verdict and verdict != "differs":
            verdict, cause = "not_checked", done.cause
        elif offline and not done.verdict and verdict != "reproduces":
            verdict, cause = "not_checked", offline
            tables = compare_tables(package, generated, {source.path: offline.rstrip(".") for source in generated})
        elif not generated:
            cause = "The scripts ended without error, but wrote no LaTeX table."
        return replace(record, verdict=verdict, cause=cause, tables=tables, inputs=taken_as_data(run, package))


def not_run(package: Package, cause: str, planned: tuple[str, ...] = ()) -> Record:
    tables = (replace(table, cause="the scripts did not run to the end") for table in compare_tables(package, []))
    manuscript = tuple(source.path for source in package.documents)
    return Record(verdict="not_checked", cause=cause, planned=planned, tables=tuple(tables), manuscript=manuscript)


def _from_outputs(package: Package, folder: Path) -> Record:
    """A file cannot confirm itself, and no output can be trusted while a log beside it ends in an error."""
    generated = as_sources(read_folder(folder))
    errors = [f"{each.file} line {each.line} shows a Stata error: {each.detail}" for each in stata_errors(folder)]
    spoiled = {source.path: errors[0] for source in generated} if errors else {}
    own = [source.path for source in package.manuscript] or package.files
    paths = {(package.root / path).resolve() for path in own}
    for source in generated:
        if (folder / source.path).resolve() in paths:
            spoiled[source.path] = f"{source.path} is the very file that it should confirm"
        elif "\\section" in source.text and any(source.text == each.text for each in package.manuscript):
            spoiled[source.path] = f"{source.path} is a copy of the manuscript"
        elif source == package.sources.get(source.path) and (twin := _other_version(source, generated)):
            spoiled[source.path] = f"{source.path} may be only a copy of the shipped file, and {twin} is not the same"
    tables = compare_tables(package, generated, spoiled)
    verdict, cause = _verdict(tables) if generated else ("not_checked", "The folder of outputs holds no table.")
    return replace(
        not_run(package, cause), verdict=verdict, tables=tables, given_outputs=True, log_errors=tuple(errors)
    )


def _other_version(source: Source, generated: list[Source]) -> str | None:
    others = (each for each in generated if each.text != source.text and not each.is_shelved)
    return next((each.path for each in others if Path(each.path).name == Path(source.path).name), None)


def _verdict(tables: tuple[TableVerdict, ...]) -> tuple[str, str]:
    differing = [table for table in tables if table.verdict == "differs"]
    matched = sum(table.verdict == "reproduces" for table in tables)
    unchecked = [table for table in tables if table.verdict == "not_checked" and not table.descriptive]
    if differing:
        return "differs", f"{differing[0].name} differs: {describe_cell(differing[0].cells[0])}."
    if unchecked:
        counts = f"{matched} of {matched + len(unchecked)} tables of results reproduce, and none differs"
        return "not_checked", f"{counts}. {unchecked[0].name} was not checked, since {unchecked[0].cause}."
    return ("reproduces", "") if matched else ("not_checked", "The paper has no table of results to compare.")
