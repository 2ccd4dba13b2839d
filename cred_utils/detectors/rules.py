"""The four rule-based checks, alone and together."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from cred_utils.codebook import Finding
from cred_utils.detectors import data_integrity, execution, paper_code, prose_table
from cred_utils.detectors.merge import group_duplicates
from cred_utils.detectors.result import CheckResult, by_confidence
from cred_utils.package.files import Package
from cred_utils.rbd.record import RECORD_FILE, Record
from cred_utils.runtime.store import source_digest


def run_checks(package: Package, record: Record) -> dict[str, CheckResult]:
    return {
        "prose-table": prose_table.check(package),
        "paper-code": paper_code.check(package),
        "data-integrity": data_integrity.check(package),
        "execution": execution.check(package, record),
    }


def together(results: Iterable[CheckResult], package: Package, record: Record) -> tuple[Finding, ...]:
    """The checks' findings, most certain first and each defect once."""
    findings = by_confidence(each for result in results for each in result.findings)
    return tuple(findings[group[0]] for group in group_duplicates(findings, visible_texts(package, record)))


def visible_texts(package: Package, record: Record) -> dict[str, str]:
    """All that a detector sees, by file name."""
    return {path: source.text for path, source in package.sources.items()} | {RECORD_FILE: record.text}


@cache
def version() -> str:
    """A hash of the code that the checks' findings depend on."""
    ours = Path(__file__).parents[1]
    return source_digest(*(ours / name for name in ("codebook.py", "matcher.py", "package", "rbd", "detectors")))
