"""What a rule-based check returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from cred_utils.codebook import Finding

SURE = 80  # the least confidence of a finding


def graded(confidence: float, *, is_shown: object) -> float:
    """The confidence of a finding if the conflict is shown, and that of a lead if it rests on a guess."""
    return max(confidence, SURE) if is_shown else min(confidence, SURE - 10)


def as_lead(report: Finding) -> Finding:
    return replace(report, confidence=graded(report.confidence, is_shown=False))


def by_confidence(reports: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(reports, key=lambda each: -each.confidence))


@dataclass(frozen=True)
class CheckResult:
    """Findings and leads, most certain first, and counts of what the check could and could not decide.

    The keys of `checked` and `unchecked` are plain phrases that the report prints after the count.
    """

    reports: tuple[Finding, ...] = ()
    checked: dict[str, int] = field(default_factory=dict)
    unchecked: dict[str, int] = field(default_factory=dict)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(each for each in self.reports if each.confidence >= SURE)

    @property
    def leads(self) -> tuple[Finding, ...]:
        """Places worth a look. They accuse no one, and count nowhere."""
        return tuple(each for each in self.reports if each.confidence < SURE)
