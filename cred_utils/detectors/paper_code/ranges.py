"""The years and ages that a sample spans."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from cred_utils.codebook import Finding
from cred_utils.detectors.paper_code.amounts import is_year
from cred_utils.detectors.paper_code.analysis import Analysis, Bound, is_exhibit, owner, target
from cred_utils.detectors.paper_code.claims import TO, YEAR, Claim, Paper
from cred_utils.detectors.paper_code.compare import Outcomes, Verdict, conflict
from cred_utils.package.code import Node
from cred_utils.package.code.program import as_items

_YEARS = rf"({YEAR}){TO}({YEAR})"
_SAMPLE = re.compile(
    r"(?:\b(?:sample|panel(?! [A-F]\b)|dataset|(?:study|analysis|estimation|sample|data) (?:period|window)"
    r"|observed)\b(?: \w+){0,7}?,? ?"
    r"(?:spans?|spanning|covers?|covering|runs?|from|is|of|over|for|between|to|\(|:)"
    r"|\b(?:restrict|limit)\w* (?:\w+ ){0,3}to|\busing (?:[\w-]+ ){0,5}(?:micro)?data (?:from|for|spanning|covering))"
    r" ?(?:the )?(?:years |period |from )?\Z",
    re.IGNORECASE,
)
_PART = re.compile(r"\b(?:pre|post)\b|baseline|adopt|cohort|raw|availab|exclud|drop|gap\b", re.IGNORECASE)
_AGES = (
    rf"\bage[ds]? (?:of |between |from )?(\d\d){TO}(\d\d)\b(?![.,]\d|%)"
    rf"|\b(\d\d)-?{TO}(\d\d)[ -]years?[ -](?:olds?|of age)"
    r"|\bage[ds]? (\d\d) (?:and|or) (?:older|over|above)()"
)
_ABOUT_SAMPLE = re.compile(r"sample|restrict|keep|retain|limit|focus|consists")
_YEAR_WORDS = frozenset({"year", "date", "survey", "calendar", "month", "time", "census", "vote"})
MAX_WINDOWS = 200

Ends = tuple[float | None, float | None]  # the first and the last value, or None where there is no limit


@dataclass(frozen=True, eq=False)
class Window:
    """What one statement keeps, with the node that gives each end."""

    ends: Ends
    nodes: tuple[Node, Node]
    is_main: bool
    is_filter: bool


@dataclass(frozen=True)
class Span:
    """A range in the paper. `said` counts how often the paper gives each range of this kind."""

    claim: Claim
    at: int
    ends: Ends
    what: str
    said: Counter[Ends]


def sample_years(paper: Paper, code: Analysis) -> Outcomes:
    windows = [*_windows(code, list(filter(is_about_years, code.bounds))), *_year_lists(code)][:MAX_WINDOWS]
    said = Counter(map(_ends, re.finditer(_YEARS, paper.text)))
    for claim, match in paper.find(_YEARS, hint="18|19|20"):
        span = Span(claim, match.start(), _ends(match), "years", said)
        before = claim.text[max(0, match.start() - 90) : match.start()]
        if _SAMPLE.search(before) and not _PART.search(before[-45:]) and match[1] < match[2]:
            yield _compare(span, windows, code)


def sample_ages(paper: Paper, code: Analysis) -> Outcomes:
    bounds = [bound for bound in code.bounds if bound.column - {"raw", "year"} == {"age"} and bound.numbers]
    windows = list(_windows(code, bounds, trust_names=True))[:MAX_WINDOWS]
    is_unfiltered = bool(windows and code.main_fits) and not any(window.is_filter for window in windows)
    said = Counter(map(_ends, re.finditer(_AGES, paper.text, re.IGNORECASE)))
    for claim, match in paper.find(_AGES, hint="age|old"):
        low, high = ends = _ends(match)
        restricts = high and re.search(r"restrict|keep|retain|limit", claim.lower)
        if is_unfiltered and restricts and not re.search(rf"{low:g}\D{{1,30}}{high:g}", code.text):
            rationale = f"The paper keeps ages {low:g} to {high:g}, but the code does not select by age."
            yield conflict(claim, match.start(), code, code.anchor, "PCI-SAMPLE", rationale, 65)
        elif _ABOUT_SAMPLE.search(claim.lower) or "Sample" in claim.section:
            yield _compare(Span(claim, match.start(), ends, "ages", said), windows, code)


def is_about_years(bound: Bound) -> bool:
    """A bound on the time of an observation, and not on a year of adoption or of birth."""
    return bool(bound.numbers and bound.column) and all(map(is_year, bound.numbers)) and bound.column <= _YEAR_WORDS


def _ends(match: re.Match[str]) -> Ends:
    low, high = (each for each in match.groups() if each is not None)
    return float(low), float(high) if high else None


def _windows(code: Analysis, bounds: list[Bound], *, trust_names: bool = False) -> Iterator[Window]:
    """With `trust_names`, a two-sided filter that nothing marks as a variant is main even if it cannot be followed."""
    together = defaultdict(list)
    for bound in bounds:
        if bound.is_inequality or (bound.operator == "==" and len(bound.numbers) > 2):
            above = bound.node.parent
            together[
                owner(bound.node) if bound.is_filter else above if above and above.name == "&" else bound.node
            ].append(bound)
    for group in together.values():
        low, high = (next((bound for bound in group if bound.ends[side] is not None), group[0]) for side in (0, 1))
        ends, is_filter = (low.ends[0], high.ends[1]), low.is_filter and not is_exhibit(low.node)
        is_followed = any(bound in code.main_filters for bound in group)
        is_named = trust_names and is_filter and None not in ends and not code.is_side(low.node)
        yield Window(ends, (low.typed, high.typed), is_followed or is_named, is_filter)


def _year_lists(code: Analysis) -> Iterator[Window]:
    """Such as `years <- 2010:2019`, by which data are fetched or a panel is laid out."""
    for node in code.program.nodes:
        is_whole = node.name in {":", "seq", "range", "c"} and (node.key or node.parent is owner(node))
        if is_whole and re.search(r"(?i)years?$|^years|yrs", node.key or target(node)):
            years = as_items(code.program.constant(node) or ())
            numbers = [year for year in years if isinstance(year, float) and is_year(year)]
            if len(numbers) == len(years) > 2:
                yield Window((min(numbers), max(numbers)), (node, node), is_main=False, is_filter=False)


def _compare(span: Span, windows: list[Window], code: Analysis) -> Finding | Verdict:
    supported = [
        end is None or any(window.ends[side] == end for window in windows) for side, end in enumerate(span.ends)
    ]
    for window, side in product(sorted(windows, key=lambda each: not each.is_main), (0, 1)):
        if confidence := _contradicts(window, side, span, supported, code):
            verb = ("starts", "ends")[side]
            rationale = (
                f"In the paper the sample's range of {span.what} {verb} at {span.ends[side]:g}, "
                f"but in the code at {window.ends[side]:g}."
            )
            return conflict(span.claim, span.at, code, window.nodes[side], "PCI-SAMPLE", rationale, confidence)
    return Verdict.AGREES if all(supported) else Verdict.UNDECIDED


def _contradicts(window: Window, side: int, span: Span, supported: list[bool], code: Analysis) -> int:
    """The confidence that one end of a window contradicts the span, or 0.

    Data may be sparser than a filter, so code that keeps more years than the paper says needs a second witness:
    its own comment, or the rest of the paper.
    """
    own, stated, far_end, said = window.ends[side], span.ends[side], window.ends[1 - side], span.said
    if own is None or stated is None or not 0 < abs(own - stated) <= 25 or not _overlap(window.ends, span.ends):
        return 0
    inward = 1 - 2 * side
    is_narrower = (own - stated) * inward > 0
    is_unsaid = not any(each[side] == own and far_end in {None, each[1 - side]} for each in said)
    is_usual, is_lone = said[span.ends] == max(said.values(), default=0), said[span.ends] == 1
    in_comment = f"{stated:g}" in code.comment(window.nodes[side]) + code.comment(window.nodes[side].statement)
    if is_unsaid and window.is_main and is_usual and (is_narrower or in_comment or span.what == "ages"):
        return 75
    if supported[side] or far_end != span.ends[1 - side] or span.claim.is_side:
        return 0
    is_outvoted = is_lone and window.is_main and said[window.ends] > ("restrict" not in span.claim.lower)
    return 65 if is_outvoted or (is_unsaid and in_comment) else 0


def _overlap(one: Ends, other: Ends) -> bool:
    return max(one[0] or 0, other[0] or 0) < min(one[1] or 9999, other[1] or 9999)
