"""What the rules report, and how it becomes one finding for each defect."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from cred_utils.codebook import Finding, Place
from cred_utils.detectors.data_integrity.syntax import MAX_QUOTE, quote
from cred_utils.detectors.result import by_confidence
from cred_utils.package.code import Node

MAX_ALIKE = 2  # findings of one kind in one script; a script with more has a habit, which is one finding


@dataclass(frozen=True, eq=False)
class Suspect:
    """`other` is the call that uses the value, or the line that prints it. `place` overrides the quote of `node`."""

    node: Node
    code: str
    reason: str
    confidence: float
    other: Node | Place | None
    place: Place | None = None


def as_findings(suspects: Iterable[Suspect]) -> tuple[Finding, ...]:
    """The most certain first. Suspects of one kind in one statement are one defect."""
    defects: dict[tuple[Node, str], list[Suspect]] = defaultdict(list)
    for suspect in sorted(suspects, key=lambda each: -each.confidence):
        defects[suspect.node.statement, suspect.code].append(suspect)
    alike: dict[tuple[str, str], list[list[Suspect]]] = defaultdict(list)
    for (statement, code), group in defects.items():
        alike[statement.source.path, code].append(group)
    findings: dict[Place, Finding] = {}
    for groups in alike.values():
        is_habit = len(groups) > MAX_ALIKE
        for group in groups[:1] if is_habit else groups:
            finding = _finding(group, more=groups[1:] if is_habit else [])
            findings.setdefault(finding.place, finding)
    return by_confidence(findings.values())


def _finding(group: list[Suspect], *, more: list[list[Suspect]]) -> Finding:
    first = group[0]
    start, end = first.node.start, first.node.end
    for each in group:
        if max(end, each.node.end) - min(start, each.node.start) < MAX_QUOTE - 200:
            start, end = min(start, each.node.start), max(end, each.node.end)
    place = first.place or quote(first.node, (start, end))
    other = quote(first.other) if isinstance(first.other, Node) else first.other
    lines = sorted({each[0].node.place.line or 0 for each in more})
    listed = ", ".join(map(str, lines[:10])) + ", ..." * (len(lines) > 10)
    reason = f"{first.reason} (likewise on line{'s' * (len(lines) > 1)} {listed})." if lines else f"{first.reason}."
    severity = "severe" if first.confidence >= 90 else "moderate"
    other = None if other == place else other
    return Finding.at(place, first.code, reason, severity=severity, confidence=first.confidence, counterpart=other)
