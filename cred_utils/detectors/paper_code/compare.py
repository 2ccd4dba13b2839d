"""Sets what the paper states about one setting against what the code uses."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum

from cred_utils.codebook import Finding
from cred_utils.detectors.paper_code.analysis import Analysis
from cred_utils.detectors.paper_code.claims import Claim, Paper
from cred_utils.detectors.paper_code.words import Words, shared, words
from cred_utils.detectors.result import graded
from cred_utils.package.code import HOLE, Node


class Verdict(Enum):
    AGREES = "agrees"
    UNDECIDED = "undecided"


Outcomes = Iterator[Finding | Verdict]


@dataclass(frozen=True)
class Stated:
    value: Hashable
    claim: Claim
    at: int


@dataclass(frozen=True)
class Used:
    """`value` is HOLE where the code's choice cannot be read."""

    value: Hashable
    node: Node
    is_main: bool


def conflict(
    claim: Claim, at: int, code: Analysis, node: Node, kind: str, rationale: str, confidence: float
) -> Finding:
    severity = "minor" if claim.is_side else "moderate"
    return Finding.at(
        claim.place(at), kind, rationale, severity=severity, confidence=confidence, counterpart=code.place(node)
    )


def show(value: Hashable) -> str:
    """A count with thousands marked, a year without."""
    if isinstance(value, float):
        return f"{value:,.10g}" if abs(value) > 2100 or value in {1000, 2000} else f"{value:.10g}"
    return str(value)


def always(value: Hashable) -> bool:
    return True


def never(value: Hashable) -> bool:
    return False


def reconcile(
    stated: Iterable[Stated],
    used: Iterable[Used],
    code: Analysis,
    *,
    topic: str,
    kind: str = "PCI-EST",
    agree: Callable[[Hashable, Hashable], bool] = lambda one, other: one == other,
    label: Callable[[Hashable], str] = show,
    has_trace: Callable[[Hashable], object] = never,
    is_named: Callable[[Hashable], object] = never,
) -> Outcomes:
    """Report, once for each value, a statement that no code bears out, and a first main model that none describes.

    Any code may bear a statement out, unless it speaks of the main analysis. `has_trace` says whether a value
    may be in use somewhere that `used` missed. A report is a lead unless the value `is_named`: `used` then holds
    every call that could set it.
    """
    statements = sorted(
        stated, key=lambda each: (each.claim.is_side, "Intro" in each.claim.section or not each.claim.section)
    )
    uses = list(used)
    main = [use for use in uses if use.is_main]
    values_of = defaultdict(set)
    for each in statements:
        values_of[each.claim].add(each.value)
    counts = Counter(use.value for use in main)
    usual = [use for use in main if use.value in {main[0].value, HOLE} or 6 * counts[use.value] > len(main)]
    said = {each.value for each in statements}
    unstated = [use for use in main if use.value != HOLE and not any(agree(value, use.value) for value in said)]
    reported: set[Hashable] = set()
    for each in statements:
        is_about_main = main and each.claim.is_about_main and len(values_of[each.claim]) == 1
        values = {use.value for use in (usual if is_about_main else uses)}
        if any(value != HOLE and agree(each.value, value) for value in values):
            yield Verdict.AGREES
        elif not values or HOLE in values or (not is_about_main and has_trace(each.value)):
            yield Verdict.UNDECIDED
        elif each.value not in reported:
            reported.add(each.value)
            use = (unstated or main or uses)[0]
            elsewhere = any(other.value == HOLE or agree(each.value, other.value) for other in uses)
            where = "the main model uses" if elsewhere else "the code uses"
            rationale = f"The paper gives {topic} as {label(each.value)}, but {where} {label(use.value)}."
            if each.claim.is_side:
                rationale = f"The paper gives {topic} as {label(each.value)} here, but no model in the code has that."
            confidence = 60 if elsewhere else graded(85, is_shown=is_named(each.value) and each.claim.is_firsthand)
            yield conflict(each.claim, each.at, code, use.node, kind, rationale, confidence)
    general = [each for each in statements if not each.claim.is_side]
    if unstated and unstated[0] is main[0] and general and not reported:
        use, each = main[0], general[0]
        rationale = f"This model sets {topic} to {label(use.value)}, but the paper gives {label(each.value)}."
        yield Finding.at(code.place(use.node), kind, rationale, confidence=70, counterpart=each.claim.place(each.at))


def closest(context: Words, candidates: list[tuple[Used, Words]]) -> list[Used]:
    """The candidates that share most words with the context, if any do."""
    scores = [len(shared(about, context)) for _, about in candidates]
    return [use for (use, _), score in zip(candidates, scores, strict=True) if score and score == max(scores)]


def describing(paper: Paper, about: Words) -> Claim | None:
    """The sentence that holds all these words and reads most like a definition."""
    found = (claim for claim in paper.claims if about and claim.is_own and shared(about, words(claim.text)) == about)
    return max(
        found,
        key=lambda each: (
            bool(re.search(r"defin|classif|coded|indicator|measured|\Awhere", each.text)) + ("Data" in each.section)
        ),
        default=None,
    )
