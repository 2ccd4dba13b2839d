"""Compares the unit of a claim with its table, and with the other places where the paper states the same result."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from cred_pipeline.checks.prose_table.claims import Claim
from cred_pipeline.checks.prose_table.entries import Entry
from cred_pipeline.checks.prose_table.ties import Reading, Tie
from cred_pipeline.checks.prose_table.wording import LOG_POINTS, PERCENT, POINTS, PROPORTIONS
from cred_pipeline.checks.result import graded
from cred_pipeline.package.prose import Sentence
from cred_pipeline.package.tables import Table
from cred_utils.codebook import Finding, Place

Quoted = tuple[Claim, Tie]

_PERCENTAGES = (PERCENT, POINTS)
_NEVER_LOOSE = ("scale", "points or logs")  # aspects on which two statements settle a conflict; others need three
_ELASTICITY = re.compile(r"elastic|\b(?:1|one|10|ten)(?: ?%|[- ]per)")
_BASE = r"(\d[\d,\u2009]*\d|(?:hundred )?thousand|million|hundred)(k\b)?"
_PER = re.compile(rf"\bper[ -]{_BASE}", re.IGNORECASE)
_PERIOD = re.compile(
    r"(?: [\w-]+){0,3}? (?:(?:per|a|each) (day|week|month|quarter|year|hour)\b|(annual|month|week)ly\b(?! \w))"
)
_LOG = re.compile(r"(?<![a-z])(?:log|ln)(?:s|ged|arithm)?(?![a-z])", re.IGNORECASE)
_IN_POINTS = re.compile(r"\bpp\b|p\.p\.|percentage[- ]points?", re.IGNORECASE)
_PROPORTION = re.compile(r"\b(?:proportion|fraction|indicator|binary|dummy|0[-–/]1)\b", re.IGNORECASE)
_RATE = re.compile(r"\b(?:share|rate|probability|indicator|fraction|proportion|gap|growth|ratio)|%", re.IGNORECASE)
_OUTCOME = re.compile(r"(?:dependent variable|outcome(?: variable)?)s?(?: is| are|:) ([^.;]{0,80})", re.IGNORECASE)


class Reason(NamedTuple):
    """`text` completes "The text gives ...". It `is_plain` unless the unit that it holds the claim to is inferred."""

    text: str
    is_plain: bool = True


def unit_findings(readings: list[Reading], sentences: tuple[Sentence, ...]) -> Iterator[tuple[Claim, Finding]]:
    """Only claims that plainly quote an estimate are judged. A percentage that the paper repeats is let stand."""
    firm = [(each.claim, each.firm) for each in readings if each.claim.value and each.certainty > 0.95]
    quoted = [(claim, tie) for claim, tie in firm if tie and tie.entry.is_estimate and not tie.is_loose]
    by_result: dict[tuple[float, float], list[Quoted]] = defaultdict(list)
    for claim, tie in quoted:
        by_result[tie.entry.value[:2]].append((claim, tie))
    for group in by_result.values():
        yield from _restatements(group)
    bases = Counter(base for sentence in sentences for base in _bases(sentence.plain))
    forms = Counter((tie.entry.value[:2], claim.unit, tie.scale) for claim, tie in quoted)
    scaled = {(tie.entry, tie.scale) for claim, tie in quoted if claim.unit in _PERCENTAGES}
    scales = Counter((table, scale) for entry, scale in scaled for table in (entry.table, None))
    for claim, tie in quoted:
        reason = _base(claim, tie, bases) or _error_scale(claim, tie) or _amount_for_logs(claim, tie)
        if claim.unit in _PERCENTAGES and forms[tie.entry.value[:2], claim.unit, tie.scale] == 1:
            reason = reason or _declared(claim, tie) or _odd_scale(claim, tie, scales)
        if reason:
            confidence = graded(80, is_shown=tie.entry.has_inference and reason.is_plain)
            yield claim, _finding(claim, f"The text gives {reason.text}.", tie.entry.place(), confidence)


def _finding(claim: Claim, rationale: str, counterpart: Place, confidence: float) -> Finding:
    return Finding.at(claim.place, "PTI-UNIT", rationale, confidence=confidence, counterpart=counterpart)


def _aspects(claim: Claim, tie: Tie) -> dict[str, object]:
    """The ways in which statements of one result should agree. An aspect is empty where the claim does not say."""
    unit = claim.unit
    return {
        "scale": tie.scale if unit in _PERCENTAGES else "",
        "percent or points": unit if unit in _PERCENTAGES else "",
        "points or logs": unit if unit in (POINTS, LOG_POINTS) and not _is_in_logs(tie.entry) else "",
        "unit": "" if unit == "points" else PERCENT if unit in PROPORTIONS else unit,
        "count or percent": PERCENT if unit in _PERCENTAGES else "count" if claim.noun else "",
        "period": _period(claim),
    }


def _restatements(group: list[Quoted]) -> Iterator[tuple[Claim, Finding]]:
    """The one statement that differs from the others. Of two, it is the one that the table speaks against."""
    described = [(claim, tie, _aspects(claim, tie)) for claim, tie in group]
    for aspect in described[0][2]:
        stated = [(claim, tie, aspects[aspect]) for claim, tie, aspects in described if aspects[aspect]]
        counts = Counter(key for *_, key in stated)
        if len(counts) != 2 or min(counts.values()) > 1 or (len(stated) == 2 and aspect not in _NEVER_LOOSE):
            continue
        odd, tie, key = min(stated, key=lambda each: (counts[each[2]], not _declared(*each[:2])))
        usual = next(claim for claim, _, each in stated if each != key)
        if aspect == "scale" or _same_digits(odd, usual):
            ours, theirs = (" ".join(f"{each.stated} {each.noun} {_period(each)}".split()) for each in (odd, usual))
            result = f"the {tie.entry.value.text} of {tie.entry.name}"
            rationale = f"The text gives {ours} here and {theirs} elsewhere for one result, {result}."
            is_shown = len(stated) > 2 and aspect in _NEVER_LOOSE
            yield odd, _finding(odd, rationale, usual.place, graded(85, is_shown=is_shown))
            return


def _same_digits(one: Claim, other: Claim) -> bool:
    first, second = one.value, other.value
    return bool(
        first and second and first.half == second.half and first.fits(second) and min(first.steps, second.steps) > 4
    )


def _period(claim: Claim) -> str:
    match = _PERIOD.match(claim.sentence.plain, claim.unit_end)
    return f"a {(match[1] or match[2]).replace('annual', 'year')}" if match else ""


def _is_in_logs(entry: Entry) -> bool:
    """By its own labels, or else by a caption and notes that name no other kind of outcome."""
    row = entry.cell.row_label if "outcome" in entry.cell.row_label.lower() else ""
    own = " ".join([*entry.cell.headers, entry.cell.panel, row])
    named = _OUTCOME.search(entry.table.notes)
    general = f"{own} {entry.table.caption} {named[1] if named else ''}"
    if _LOG.search(own):
        return "gap" not in general.lower()  # a gap between logs is commonly given in points
    return bool(_LOG.search(general) and not _RATE.search(general))


def _heads_logs(entry: Entry) -> bool:
    return bool(_LOG.search(" ".join(entry.cell.headers)))


def _about(claim: Claim, entry: Entry) -> str:
    return f"{claim.stated} {claim.noun}".strip() + f" for the {entry.value.text} of {entry.name}"


def _declared(claim: Claim, tie: Tie) -> Reason | None:
    """How a percentage conflicts with the unit that the table declares, if it does."""
    entry, about = tie.entry, _about(claim, tie.entry)
    own = " ".join([*entry.cell.headers, entry.cell.text])
    if claim.unit not in _PERCENTAGES:
        return None
    if _IN_POINTS.search(own):
        return Reason(f"{about}, which is in percentage points") if tie.scale == 100 or claim.unit == PERCENT else None
    is_unscaled = tie.scale == 1 and entry.value.size < 1 and "%" not in own
    if claim.unit == POINTS and is_unscaled and _PROPORTION.search(own):
        return Reason(f"{about}, whose outcome runs from 0 to 1, so that the effect is a hundred times that")
    if not _is_in_logs(entry):
        return None
    if claim.unit == POINTS:
        return Reason(f"{about}, whose outcome is in logs, so that the effect is in percent", _heads_logs(entry))
    if is_unscaled and not _LOG.search(entry.cell.row_label) and not _ELASTICITY.search(claim.sentence.plain):
        return Reason(f"{about}, whose outcome is in logs, so that the effect is a hundred times that")
    return None


def _amount_for_logs(claim: Claim, tie: Tie) -> Reason | None:
    is_amount = claim.unit == "dollars" or (claim.noun and claim.direction)
    if is_amount and tie.scale in (1, 100) and tie.entry.value.size < 1 and _is_in_logs(tie.entry):
        return Reason(f"{_about(claim, tie.entry)}, whose outcome is in logs", _heads_logs(tie.entry))
    return None


def _odd_scale(claim: Claim, tie: Tie, scales: Counter[tuple[Table | None, float]]) -> Reason | None:
    """The only estimate of its table, or of the paper (None), that is not multiplied by 100."""
    entry = tie.entry
    is_alone = any(
        scales[within, 1] == 1 and scales[within, 100] >= others for within, others in ((entry.table, 2), (None, 3))
    )
    is_labelled = re.search(r"%|percent|\bpp\b", entry.description + entry.cell.text)
    if tie.scale != 1 or entry.value.size >= 1 or not is_alone or is_labelled:
        return None
    return Reason(f"{_about(claim, entry)}, though it multiplies like estimates by 100")


def _error_scale(claim: Claim, tie: Tie) -> Reason | None:
    se = tie.entry.se
    if not (claim.se and se and claim.unit == claim.se_unit != "") or claim.unit == LOG_POINTS:
        return None
    if claim.se.fits(se.times(tie.scale)) or not any(claim.se.fits(se.times(scale)) for scale in (1, 100)):
        return None
    return Reason(
        f"{claim.stated} with a standard error of {claim.se.text} {claim.se_unit}, but {tie.entry.name} "
        f"has {tie.entry.value.text} and {se.text}, so only one of the two was rescaled"
    )


def _bases(text: str) -> list[int]:
    """The 100,000 of each "per 100,000"."""
    named = {"hundred": "100", "thousand": "1000", "hundred thousand": "100000", "million": "1000000"}
    found = (re.sub(r"\D", "", named.get(base.lower(), base)) + "000" * len(k) for base, k in _PER.findall(text))
    return [int(digits) for digits in found if re.fullmatch("10{2,9}", digits)]


def _base(claim: Claim, tie: Tie, bases: Counter[int]) -> Reason | None:
    """A rate per so many, where the table, or failing that the whole paper, uses one other base."""
    entry = tie.entry
    following = re.match(
        r"(?: \([^()]*\))?(?: [\w-]+){0,5}? per[ -][\w,\u2009]+(?: thousand)?", claim.sentence.plain[claim.unit_end :]
    )
    said = _bases(following[0]) if following and tie.scale == 1 else []
    if not said:
        return None
    printed = _bases(entry.description) or _bases(f"{entry.table.caption} {entry.table.notes}")
    usual, count = next(iter(bases.most_common(1)), (0, 0))
    if printed and said[0] not in printed:
        return Reason(f"{claim.stated} per {said[0]:,}, but {entry.name} has {entry.value.text} per {printed[0]:,}")
    if not printed and bases[said[0]] == 1 and count > 2:
        text = f"{claim.stated} per {said[0]:,} for {entry.name}, but elsewhere the paper's rates are per {usual:,}"
        return Reason(text, is_plain=False)
    return None
