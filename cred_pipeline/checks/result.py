"""What a check that needs no model returns."""

from dataclasses import dataclass, field

from cred_utils.codebook import Finding, Place

CONFIDENCE = 95  # of every finding: the checks report only what they can show, and do not grade it


@dataclass(frozen=True)
class NotChecked:
    """A table or sentence on which a check abstained. `reason` is a whole sentence."""

    place: Place
    reason: str


@dataclass(frozen=True, kw_only=True)
class DifferingCell:
    """A cell of the paper that the code does not give. `generated` is empty if the code's table lacks the cell.

    `place` is in the paper. `counterpart` is in the shipped table file, and None after a run.
    """

    row: str
    column: str
    paper: str
    generated: str
    place: Place
    counterpart: Place | None = None


@dataclass(frozen=True)
class CheckResult:
    """A check's findings, with what it compared and what it could not.

    The keys of `checked` and `unchecked` are phrases that follow their count. `not_checked` has one item for each
    thing that `unchecked` counts. `cells` holds all differing cells of each finding about a regenerated table.
    """

    findings: tuple[Finding, ...] = ()
    checked: dict[str, int] = field(default_factory=dict)
    unchecked: dict[str, int] = field(default_factory=dict)
    not_checked: tuple[NotChecked, ...] = ()
    cells: dict[Finding, tuple[DifferingCell, ...]] = field(default_factory=dict)
