"""The execution check: the gate's record and, where nothing was run, the table files that the package ships."""

from cred_pipeline.checks.execution.rerun import against_rerun, failure, line_place
from cred_pipeline.checks.execution.shipped import against_shipped, differences, is_typed, shipped_tables
from cred_pipeline.checks.places import table_place
from cred_pipeline.checks.result import CheckResult, NotChecked
from cred_pipeline.package.files import Package
from cred_pipeline.package.tables import paper_tables
from cred_pipeline.rbd.align import counterpart
from cred_pipeline.rbd.record import Record

__all__ = ["check"]


def check(package: Package, record: Record) -> CheckResult:
    """What the gate could not check is never a finding. A table with a file of its own is not compared with others."""
    differing = [table for table in record.tables if record.verdict == table.verdict == "differs"]
    cells = dict(against_rerun(package, record, table) for table in differing)
    verdicts = {(table.file, table.line): table for table in record.tables}
    shipped = shipped_tables(package)
    not_checked = []
    with_run = with_file = 0
    for table in paper_tables(package):
        verdict = verdicts.pop((table.source.path, table.source.line_of(table.start)), None)
        if verdict and (verdict.verdict == "reproduces" or verdict in differing):
            with_run += 1
            continue
        if not any(cell.numbers for cell in table.cells):
            continue
        cause = verdict.cause if verdict and verdict.cause and record.finished else record.cause
        reason = f"It was not compared with a run of the code ({cause.rstrip('.')})."
        alignment = counterpart(table, shipped) if is_typed(table, package) else None
        if alignment is None:
            not_checked.append(NotChecked(table_place(table), reason))
        elif pairs := differences(alignment):
            with_file += 1
            finding, own_cells = against_shipped(alignment, pairs)
            cells[finding] = own_cells
        elif alignment.differing or alignment.left_over:
            doubt = (
                f"{alignment.agreeing} of its cells agree with {alignment.generated.source.path}. "
                "For the others, that file has no value, or may have another quantity, scale or rounding."
            )
            not_checked.append(NotChecked(table_place(table), f"{reason} {doubt}"))
        else:
            with_file += 1
    for other in verdicts.values():  # what the gate compared besides the manuscript's tables
        if other.verdict == "reproduces" or other in differing:
            with_run += 1
        else:
            reason = f"{other.name} was not compared with a run of the code ({other.cause or record.cause})."
            not_checked.append(NotChecked(line_place(package, other.file, other.line, other.name), reason))
    failures = [failure(package, record)] if record.verdict == "fails" else []
    return CheckResult(
        findings=(*failures, *cells),
        checked={
            "tables compared with a fresh run of the code": with_run,
            "tables compared only with a table file that the package ships": with_file,
        },
        unchecked={"tables with nothing to compare them with": len(not_checked)},
        not_checked=tuple(not_checked),
        cells=cells,
    )
