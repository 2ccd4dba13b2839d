"""All that the checks and any model say about one package, with what they could not check."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from cred_pipeline.checks.merge import group_duplicates
from cred_pipeline.checks.result import CheckResult
from cred_pipeline.checks.rules import run_checks, visible_texts
from cred_pipeline.package.files import Package
from cred_pipeline.package.tables import paper_tables
from cred_pipeline.rbd.record import RECORD_FILE, Record
from cred_pipeline.review.ask import Review
from cred_utils.codebook import Finding


@dataclass(frozen=True)
class Reported:
    """One defect, and each detector that reported it."""

    finding: Finding
    detectors: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return self.finding.to_dict() | {"detectors": list(self.detectors)}


@dataclass(frozen=True)
class Verification:
    """`leads` are the checks' guesses. `unlocated` are a model's findings whose quote is not in the package."""

    package: Package
    record: Record
    checks: dict[str, CheckResult]
    reviews: dict[str, Review]
    findings: tuple[Reported, ...]
    leads: tuple[Reported, ...]
    unlocated: tuple[Reported, ...]

    @property
    def gaps(self) -> list[str]:
        """Sentences about whole parts of the job that could not be done."""
        gaps = []
        if missing := list(dict.fromkeys(each.path for each in self.package.includes if not each.found)):
            gaps.append(f"The manuscript includes files that are not in the package: {', '.join(missing)}.")
        if not paper_tables(self.package):
            gaps.append("No table was found, so the prose was compared with none.")
        if not self.package.scripts:
            gaps.append("No R, Python or Stata script was found, so no code was checked.")
        if unread := self.package.unread_code:
            others = f" and {len(unread) - 3} more" * (len(unread) > 3)
            gaps.append(f"Code of another kind was not read: {', '.join(unread[:3])}{others}.")
        for name, review in self.reviews.items():
            if review.status != "ok":
                gaps.append(f"The model {name} gave no review ({review.status.replace('_', ' ')}). {review.detail}")
            elif review.detail:
                gaps.append(f"The model {name}: {review.detail}")
        return gaps

    def to_dict(self) -> dict[str, Any]:
        coverage = {
            "gate": {"verdict": self.record.verdict, "cause": self.record.cause},
            "files": list(self.package.sources),
            "checks": {name: {"checked": c.checked, "unchecked": c.unchecked} for name, c in self.checks.items()},
            "models": {name: {"status": r.status, "cost_usd": r.cost_usd} for name, r in self.reviews.items()},
            "gaps": self.gaps,
        }
        return {
            "coverage": coverage,
            "findings": [each.to_dict() for each in self.findings],
            "leads": [each.to_dict() for each in self.leads],
            "unlocated": [each.to_dict() for each in self.unlocated],
        }


def verify(package: Package, record: Record, reviews: Mapping[str, Review]) -> Verification:
    """Findings come most certain first. Where detectors report one defect, the most certain wording stands."""
    checks = run_checks(package, record)
    found = [(f"the {name} check", finding) for name, result in checks.items() for finding in result.findings]
    unlocated = []
    for name, review in reviews.items():
        for finding, located in zip(review.findings, review.located, strict=True):
            if located:
                found.append((name, _package_side_first(finding, checks["execution"])))
            else:
                unlocated.append(Reported(finding, (name,)))
    found.sort(key=lambda each: -each[1].confidence)
    guessed = [(f"the {name} check", lead) for name, result in checks.items() for lead in result.leads]
    reports = found + sorted(guessed, key=lambda each: -each[1].confidence)
    findings: list[Reported] = []
    leads: list[Reported] = []
    for group in group_duplicates([report for _, report in reports], visible_texts(package, record)):
        merged = Reported(reports[group[0]][1], tuple(dict.fromkeys(reports[index][0] for index in group)))
        (findings if group[0] < len(found) else leads).append(merged)
    return Verification(package, record, checks, dict(reviews), tuple(findings), tuple(leads), tuple(unlocated))


def _package_side_first(finding: Finding, execution: CheckResult) -> Finding:
    """A model quotes the record for an EXE error, but a reader needs the place in the package."""
    if finding.file != RECORD_FILE:
        return finding
    same = [each.place for each in execution.findings if each.code == finding.code]
    place = same[0] if len(same) == 1 else finding.counterpart
    return replace(finding, **vars(place), counterpart=finding.place) if place else finding
