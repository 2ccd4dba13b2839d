"""Facts about a package that need no run and no model. They are not findings."""

from cred_pipeline.checks.audit.facts import FOR_AUTHORS, HEADINGS, Fact
from cred_pipeline.package.files import Package
from cred_pipeline.rbd.plan import entry_point

__all__ = ["FOR_AUTHORS", "HEADINGS", "Fact", "audit"]


def audit(package: Package) -> tuple[Fact, ...]:
    entry = entry_point(package)
    return (Fact("entry_point", entry.path, None, f"{entry.path} starts other scripts."),) if entry else ()
