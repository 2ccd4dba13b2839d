"""Credits one run's findings with an instance's errors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from cred_pipeline.benchmark.instances import Instance
from cred_pipeline.checks.merge import overlap, span_of
from cred_pipeline.rbd.record import RECORD_FILE
from cred_utils.codebook import Finding, Place
from cred_utils.matcher import FRAGMENT, MAX_QUOTE, canonical, occurs, tie

STRICT_FINDINGS = 10


@dataclass(frozen=True, kw_only=True)
class Credit:
    """`finding` indexes the run's findings. `other_side_only` marks a miss that quotes just the unedited side."""

    error: str
    finding: int | None = None
    rule: str | None = None
    attributed: bool = False
    other_side_only: bool = False


class Scorer:
    """Holds one instance's edits, so that many runs are scored against them quickly."""

    def __init__(self, instance: Instance, texts: Mapping[str, str]) -> None:
        self._errors, self._texts = instance.errors, texts
        self._edits = [error.edit(texts[error.file]) for error in instance.errors]
        self._other_sides = [span_of(error.counterpart, texts) for error in instance.errors]
        self._failure = _failing_fragments(texts[RECORD_FILE], instance.host_record)

    def credits(self, findings: Sequence[Finding], protocol: str) -> list[Credit]:
        """Pairs as many errors as possible, then prefers the right chapter, then the earlier finding."""
        if protocol == "strict":
            findings = findings[:STRICT_FINDINGS]
        # Each preference outweighs the sum of all the lesser ones.
        chapter_worth = (len(self._errors) + 1) * (len(findings) + 1)
        pair_worth = chapter_worth**2
        worth = np.zeros((len(self._errors), len(findings)))
        possible = {}
        for row, error in enumerate(self._errors):
            for rank, finding in enumerate(findings):
                if rule := self._rule(finding, row, protocol):
                    attributed = finding.chapter == error.chapter
                    possible[row, rank] = Credit(error=error.name, finding=rank, rule=rule, attributed=attributed)
                    worth[row, rank] = pair_worth + (chapter_worth if attributed else 0) - rank
        pairs = zip(*linear_sum_assignment(worth, maximize=True), strict=True)
        paired = {row: possible[row, rank] for row, rank in pairs if (row, rank) in possible}
        return [
            paired.get(row) or Credit(error=error.name, other_side_only=self._quotes_other_side(findings, row))
            for row, error in enumerate(self._errors)
        ]

    def _rule(self, finding: Finding, index: int, protocol: str) -> str | None:
        edit = self._edits[index]
        sides = [side for side in (finding.place, finding.counterpart) if side]
        counted = [side for side in sides if side.file == edit.file] if protocol == "strict" else [finding.place]
        for side in counted:
            if rule := tie(side.quote, edit, protocol, line=side.line):
                return rule
        is_execution = finding.chapter == self._errors[index].chapter == "EXE"
        return "record" if is_execution and any(self._quotes_failure(side, protocol) for side in sides) else None

    def _quotes_failure(self, side: Place, protocol: str) -> bool:
        record = self._texts[RECORD_FILE]
        if protocol == "strict" and (len(side.quote) > MAX_QUOTE or not occurs(side.quote, record, file=RECORD_FILE)):
            return False
        quote = canonical(side.quote, file=RECORD_FILE).text
        return any(fragment in quote for fragment in self._failure)

    def _quotes_other_side(self, findings: Sequence[Finding], index: int) -> bool:
        other = self._other_sides[index]
        sides = (side for each in findings for side in (each.place, each.counterpart))
        return other is not None and any(
            overlap(span_of(side, self._texts), other) for side in sides if side and side.file == other[0]
        )


def _failing_fragments(record: str, host_record: str) -> set[str]:
    """Pieces of the lines that report the failure, which the host's own record does not hold."""
    usual = canonical(host_record, file=RECORD_FILE).text
    lines = [line for line in record.split("\n") if not line.endswith(": not run") and not line.startswith("Tables:")]
    plain = (canonical(line, file=RECORD_FILE).text for line in set(lines) - set(host_record.split("\n")))
    pieces = {line[start : start + FRAGMENT] for line in plain for start in range(max(1, len(line) - FRAGMENT + 1))}
    return {piece for piece in pieces if len(piece) >= len("Verdict:fails") and piece not in usual}
