"""The two checks that need no model, alone and together."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from cred_pipeline.checks import execution, prose_table
from cred_pipeline.checks.merge import group_duplicates
from cred_pipeline.checks.result import CheckResult
from cred_pipeline.package.files import Package
from cred_pipeline.rbd.record import RECORD_FILE, Record
from cred_pipeline.runtime.store import source_digest
from cred_utils import codebook, matcher
from cred_utils.codebook import Finding


def run_checks(package: Package, record: Record) -> dict[str, CheckResult]:
    return {
        "prose-table": prose_table.check(package),
        "execution": execution.check(package, record),
    }


def together(results: Iterable[CheckResult], package: Package, record: Record) -> tuple[Finding, ...]:
    """The checks' findings, with each defect once."""
    findings = [each for result in results for each in result.findings]
    return tuple(findings[group[0]] for group in group_duplicates(findings, visible_texts(package, record)))


def visible_texts(package: Package, record: Record) -> dict[str, str]:
    """All that a detector sees, by file name."""
    return {path: source.text for path, source in package.sources.items()} | {RECORD_FILE: record.text}


@cache
def version() -> str:
    """A hash of the code that the checks' findings depend on."""
    ours = Path(__file__).parents[1]
    library = (Path(codebook.__file__), Path(matcher.__file__))
    return source_digest(*library, *(ours / name for name in ("package", "rbd", "checks")))
