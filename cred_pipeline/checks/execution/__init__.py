"""The execution check: the gate's record and, where nothing was run, what the package's own files show."""

from collections import Counter

from cred_pipeline.checks.execution.rerun import from_record
from cred_pipeline.checks.execution.shipped import against_shipped, shipped_tables
from cred_pipeline.checks.result import CheckResult, by_confidence
from cred_pipeline.package.files import Package
from cred_pipeline.package.prose import sentences
from cred_pipeline.package.tables import paper_tables
from cred_pipeline.rbd.compare import counterpart
from cred_pipeline.rbd.record import Record

__all__ = ["check"]


def check(package: Package, record: Record) -> CheckResult:
    """What the gate could not check is never a finding. A table with a file of its own is not compared with others."""
    reports = list(from_record(package, record))
    settled = {(table.file, table.line) for table in record.tables if table.verdict != "not_checked"}
    shipped = shipped_tables(package)
    written = {package.main.path, *(each.place.file for each in sentences(package) if each.kind == "text")}
    counts: Counter[str] = Counter()
    for table in paper_tables(package):
        if (table.source.path, table.source.line_of(table.start)) in settled:
            counts["rerun"] += 1
        elif any(cell.numbers for cell in table.cells):
            is_typed = all(cell.source.path in written for cell in table.cells if cell.numbers)
            alignment = counterpart(table, shipped) if is_typed else None
            counts["shipped" if alignment else "neither"] += 1
            if alignment and (report := against_shipped(alignment, package)):
                reports.append(report)
    return CheckResult(
        by_confidence(reports),
        {
            "tables compared with a fresh run of the code": counts["rerun"],
            "tables compared only with a table file that the package ships": counts["shipped"],
        },
        {"tables with nothing to compare them with": counts["neither"]},
    )
