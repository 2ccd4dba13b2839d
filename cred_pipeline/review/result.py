"""What a model's review of one package comes to."""

from dataclasses import dataclass
from typing import Literal

from cred_pipeline.models.prices import Usage
from cred_pipeline.review.masking import Masked
from cred_utils.codebook import Finding, Place

Status = Literal["ok", "partial", "waiting", "refused", "truncated", "invalid", "too_long", "failed"]
Verdict = Literal["confirmed", "doubtful", "refuted", "unlocated"]


@dataclass(frozen=True)
class Candidate:
    """What a deep review's audit proposed, with the second look's verdict and its `reason`.

    `also` holds the defect's other places, and `correction` is what the authors are asked to do.
    """

    finding: Finding
    verdict: Verdict
    reason: str = ""
    correction: str = ""
    also: tuple[Place, ...] = ()


@dataclass(frozen=True)
class Unchecked:
    """Something that the audit could not check. `place` is None if its quote is not in the package."""

    what: str
    why: str
    place: Place | None = None


@dataclass(frozen=True, kw_only=True)
class Review:
    """Only an "ok" or "partial" review has findings. `located` says of each whether its quote is in the package.

    `detail` gives the cause of any other status than "ok", or names findings that were malformed. `left_out` counts
    those. `files` were sent, and `parts` says how they were divided. Usage, cost and characters are sums over all
    requests, and None means unknown.
    """

    status: Status
    findings: tuple[Finding, ...] = ()
    located: tuple[bool, ...] = ()
    detail: str = ""
    left_out: int = 0
    candidates: tuple[Candidate, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    files: tuple[str, ...] = ()
    masked: tuple[Masked, ...] = ()
    parts: str = ""
    usage: Usage | None = None
    cost_usd: float | None = None
    cost_is_estimate: bool = False
    harness_version: str = ""
    characters_sent: int = 0
    characters_received: int = 0
