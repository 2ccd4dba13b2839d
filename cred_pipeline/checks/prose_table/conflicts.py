"""Compares a claim with the entry that it is tied to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cred_pipeline.checks.prose_table.claims import Claim, quote
from cred_pipeline.checks.prose_table.context import CITED_IN_PARAGRAPH
from cred_pipeline.checks.prose_table.entries import Entry
from cred_pipeline.checks.prose_table.figures import Figure, PRange, fits_t, implied_p, interval_p, is_swap, is_usable
from cred_pipeline.checks.prose_table.ties import Reading, Tie
from cred_pipeline.checks.prose_table.wording import DIRECTION, as_direction
from cred_pipeline.checks.prose_table.words import stems
from cred_pipeline.checks.result import graded
from cred_utils.codebook import Finding, Place

LEVELS = (0.01, 0.05, 0.1)
LIKELY, VERY_LIKELY = 0.9, 0.98  # probabilities that suffice where digits anchor the tie, and where its place does

_DOSE = re.compile(r"\b(?:10|ten|100|0\.1|tenth)(?: ?%|[- ](?:per|point|pp|unit))|standard[- ]deviation|\bSD\b")
_THAN = re.compile(r"[^,;]{0,60}? (?:than|relative to|compared (?:to|with)) ([^,;.]*)")
_MAGNITUDE = re.compile(r"magnitude|absolute|size|\bby\b|gap|penalty|\|")


class Conflict(NamedTuple):
    """`said` and `shown` complete "The text ..., but the table ...". `trust` orders the conflicts.

    It `is_plain` unless the sentence could well be read in another way.
    """

    code: str
    said: str
    shown: str
    trust: float
    severity: str = "moderate"
    place: Place | None = None
    is_about_n: bool = False
    is_plain: bool = True


def against_table(reading: Reading, *, entries: int) -> Finding | None:
    """A report if the claim conflicts with nearly every entry that it may be about.

    The more `entries` a paper has, the more of its ties are accidents, and the less doubt is allowed.
    """
    claim, doubt = reading.claim, min(0.2, max(0.01, (20 / max(entries, 1)) ** 3))
    conflicts = [
        (tie, chance, None if tie.is_loose else next(_conflicts(claim, tie), None)) for tie, chance in reading.ties
    ]
    found = [(tie, chance, conflict) for tie, chance, conflict in conflicts if conflict]
    chance = sum(chance for _, chance, _ in found)
    if chance < min(LIKELY, 1 - doubt) or reading.is_ratio:
        return None
    tie, _, conflict = found[0]
    if sum(each for other, each, _ in found if other.entry.value.fits(tie.entry.value)) < 0.87 - 2 * doubt:
        return None
    if _may_be_another_result(reading, tie, conflict, is_sure=chance > 1 - doubt / 2):
        return None
    is_headline = claim.sentence.part == "abstract" and conflict.severity == "moderate"
    is_sure = chance >= 1 - doubt
    is_shown = conflict.is_plain and _is_anchored(reading, tie, is_sure=is_sure or chance > VERY_LIKELY)
    if not (is_shown or is_sure):
        return None
    return Finding.at(
        conflict.place or claim.place,
        conflict.code,
        f"The text {conflict.said}, but {tie.entry.name} {conflict.shown}.",
        severity="severe" if is_headline else conflict.severity,
        confidence=graded(round(100 * chance * conflict.trust), is_shown=is_shown),
        counterpart=tie.entry.place(of_n=conflict.is_about_n),
    )


def _is_anchored(reading: Reading, tie: Tie, *, is_sure: bool) -> bool:
    """Whether more than its words and a digit or two say that the claim is about this entry.

    A value that fits no cell may be a result that is in no table, so it needs a cell's statistic or its digits swapped.
    """
    claim, entry = reading.claim, tie.entry
    if not claim.value:
        return False
    pairs = {
        "se": (claim.se, entry.se, tie.is_clean),
        "p": (claim.p, entry.p, claim.p and entry.p and claim.p.fits(entry.p)),
    }
    shares_statistic = any(
        ours and theirs and agree and min(ours.steps, theirs.steps) > 9.5 and role not in claim.distant
        for role, (ours, theirs, agree) in pairs.items()
    )
    is_at_hand = entry.table in reading.context.discussed or (claim.is_in_summary and len(entry.echoes) > 1)
    is_at_hand &= is_sure
    if tie.fit == "other":
        printed = entry.value.times(tie.scale)
        is_last_digit = abs(claim.value.size - printed.size) < 3 * claim.value.half
        is_swapped = is_swap(claim.value, printed) and claim.value.steps > (9 if entry.has_inference else 99)
        return (shares_statistic and not is_last_digit) or (is_swapped and is_at_hand)
    has_digits = min(claim.value.steps, entry.value.steps) > 99
    return entry.has_inference and (shares_statistic or has_digits or is_at_hand)


def _may_be_another_result(reading: Reading, tie: Tie, conflict: Conflict, *, is_sure: bool) -> bool:
    """Papers report variants that are in no table. These lie close to a cell, and come with statistics of their own."""
    claim, entry = reading.claim, tie.entry
    discussed = reading.context.discussed.get(entry.table, 0)
    if not claim.value:
        return not discussed
    if tie.fit == "other":
        is_close = claim.value.fits(entry.value.times(tie.scale), slack=0.08)
        if claim.se and entry.se:
            return not tie.is_clean
        has_own_interval = claim.interval and next(_interval(claim, tie), None)
        return bool(has_own_interval) or (discussed < CITED_IN_PARAGRAPH and (is_close or not is_sure))
    if not tie.is_clean:
        return not discussed and bool(entry.echoes) and claim.value.steps < 300
    is_placed = discussed or claim.se or claim.is_in_summary or claim.direction or claim.value.steps > 99
    return conflict.code == "PTI-SIGN" and not is_placed


def _conflicts(claim: Claim, tie: Tie) -> Iterator[Conflict]:
    """The gravest first."""
    if claim.is_other_test and not (claim.value and (tie.fit == "same" or claim.is_named_estimate or claim.unit)):
        return
    if claim.value and tie.fit != "same":
        yield from _value(claim, claim.value, tie)
    elif claim.value and (flip := _sign(claim, claim.value, tie.entry)):
        if tie.is_clean:  # with another standard error as well, it is another result
            yield flip
    else:
        statistics = {"se": _standard_error, "p": _p_value, "interval": _interval, "t": _t_statistic}
        for role, compare in () if claim.is_other_test else statistics.items():
            is_plain = role not in claim.distant and not (role == "p" and claim.is_other_p)
            yield from (each._replace(is_plain=is_plain) for each in compare(claim, tie))
        yield from _significance(claim, tie.entry)
        yield from _sample_size(claim, tie.entry)


def _rounds_to(said: Figure, printed: Figure) -> bool:
    """As `fits`, but a figure that was rounded twice passes."""
    return said.fits(printed._replace(half=max(printed.half, said.half / 9)))


def _severity(said: Figure, printed: Figure) -> str:
    return "minor" if said.fits(printed, slack=0.15) else "moderate"


def _value(claim: Claim, value: Figure, tie: Tie) -> Iterator[Conflict]:
    entry = tie.entry
    others = [Figure.of(number) for number in claim.sentence.text.numbers if is_usable(number)]
    if tie.fit == "scale":
        is_dose = _DOSE.search(claim.sentence.plain) or any(each[:2] == entry.value[:2] for each in others)
        if is_dose or (claim.unit == "dollars" and not entry.is_estimate):
            return
        shown = f"has {entry.value.text}, the same digits at another power of ten"
        yield Conflict("PTI-UNIT", f"gives {claim.stated}", shown, 0.85)
        return
    printed = entry.value.times(tie.scale)
    is_quoted_too = any(each.steps > 9 and each.half == value.half and each.fits(printed) for each in others)
    if not _rounds_to(value, printed) and (claim.se or not is_quoted_too):
        trust = 0.92 if claim.has_inference else 0.8
        yield Conflict("PTI-NUM", f"gives {claim.stated}", f"has {entry.value.text}", trust, _severity(value, printed))


def _sign(claim: Claim, value: Figure, entry: Entry) -> Conflict | None:
    """A comparison "than X" turns the sign of a row named X. A bare amount is positive only if called the estimate."""
    text, shown = claim.sentence.plain, f"has {entry.value.text}"
    is_reversed = value.value * entry.value.value < 0
    if claim.is_operand:
        return None
    if claim.is_signed and is_reversed:
        return Conflict("PTI-SIGN", f"gives {claim.stated}", shown, 0.92)
    if claim.direction:
        than = _THAN.match(text, claim.unit_end)
        is_turned = than and stems(than[1]) & entry.labels[0] - stems(text[: claim.start])
        has_sign = entry.is_estimate or entry.value.value < 0
        is_near = not claim.is_signed or claim.direction.word in text[max(0, claim.start - 40) : claim.end + 30]
        if has_sign and is_near and not is_turned and claim.direction.sign * entry.value.value < 0:
            is_plain = len({as_direction(each).sign for each in DIRECTION.finditer(claim.own_text)}) < 2
            likely = re.search(r"likely to (?:be |have )?(\w+)", claim.own_text)  # perhaps to do the opposite
            is_plain &= not likely or bool(stems(likely[1]) & stems(f"{entry.description} {entry.table.caption}"))
            said = f"says “{claim.direction.word}” of {claim.stated}"
            return Conflict("PTI-SIGN", said, shown, 0.88, is_plain=is_plain)
        return None
    is_bare = claim.is_named_estimate and not DIRECTION.search(claim.own_text) and not _MAGNITUDE.search(text)
    if is_reversed and is_bare and entry.is_estimate:
        return Conflict("PTI-SIGN", f"gives {claim.stated} with no minus sign", shown, 0.82, is_plain=bool(claim.se))
    return None


def _standard_error(claim: Claim, tie: Tie) -> Iterator[Conflict]:
    said, se = claim.se, tie.entry.se
    if claim.value and said and se and not any(_rounds_to(said, se.times(k)) for k in (tie.scale, 1, 100, 0.01)):
        severity = _severity(said, se.times(tie.scale))
        yield Conflict("PTI-NUM", f"gives a standard error of {said.text}", f"has {se.text}", 0.95, severity)


def _t_statistic(claim: Claim, tie: Tie) -> Iterator[Conflict]:
    said, entry = claim.t, tie.entry
    if said and entry.t and not said.fits(entry.t):
        yield Conflict("PTI-SIG", f"gives t = {said.text}", f"has t = {entry.t.text}", 0.9)
    elif said and entry.se and not entry.t and not fits_t(said, entry.value, entry.se):
        yield Conflict("PTI-SIG", f"gives t = {said.text}", f"has {implied_p(entry.value, entry.se).text}", 0.85)


def _is_refuted(said: PRange, entry: Entry) -> bool:
    """Whether the table's most direct evidence excludes these p-values, and no other bears them out."""
    is_borne_out = any(said.low <= each.low and each.high <= said.high for each in entry.evidence)
    return bool(entry.evidence) and said.excludes(entry.evidence[0]) and not is_borne_out


def _significance(claim: Claim, entry: Entry) -> Iterator[Conflict]:
    """A phrase must rest neither on anything that the table says nor on a p-value of the text's own."""
    for sentence, phrase in claim.significance if entry.is_estimate else ():
        is_supported = claim.stated_p and not phrase.allows.excludes(claim.stated_p)
        if _is_refuted(phrase.allows, entry) and not is_supported:
            said, shown = f"says “{phrase.allows.text}” of {claim.stated}", f"has {entry.evidence[0].text}"
            place, is_plain = quote(sentence, phrase.start), claim.is_plainly_said(sentence, phrase)
            yield Conflict("PTI-SIG", said, shown, 0.88, place=place, is_plain=is_plain)


def _sample_size(claim: Claim, entry: Entry) -> Iterator[Conflict]:
    """Any other count in the table, such as that of clusters, may be what the text means."""
    counts = (float(number) for cell in entry.table.cells[:3000] for number in cell.numbers)
    if claim.n and entry.n and claim.n.value not in counts:
        yield Conflict("PTI-NUM", f"gives N = {claim.n.text}", f"has {entry.n.text}", 0.85, "minor", is_about_n=True)


def crosses_level(one: PRange, other: PRange) -> bool:
    """Whether a conventional level lies between the two, or one is several times the other."""
    lower, upper = sorted([one, other])
    return any(lower.high <= level <= upper.low for level in LEVELS) or upper.low > max(1.5 * lower.high, 0.005)


def _p_value(claim: Claim, tie: Tie) -> Iterator[Conflict]:
    entry, said = tie.entry, claim.stated_p
    if not said or not entry.is_estimate or said.high <= 0:
        return
    printed = entry.stated_p
    if not printed and entry.se:
        printed = implied_p(entry.value, entry.se).widened()
        if claim.relation == "<" and entry.star_p and entry.star_p.high <= said.high:
            return
    printed = printed or entry.star_p
    if printed and said.excludes(printed) and crosses_level(said, printed):
        yield Conflict("PTI-SIG", f"gives {said.text}", f"has {printed.text}", 0.9 if entry.p else 0.82)


def _interval(claim: Claim, tie: Tie) -> Iterator[Conflict]:
    entry = tie.entry
    if not claim.interval or not re.search(r"\bCI|interval", claim.sentence.plain):
        return
    if not entry.interval:
        if entry.se and _is_refuted((zero := interval_p(claim.interval)).widened(1.5), entry):
            yield Conflict("PTI-SIG", f"gives {zero.text}", f"has {entry.evidence[0].text}", 0.85)
        return
    said = sorted(claim.interval)
    forms = [[bound.times(scale) for bound in entry.interval] for scale in (tie.scale, 1, 100, -tie.scale)]
    for printed in (*forms, [bound.as_growth() for bound in entry.interval]):
        pairs = zip(said, sorted(printed), strict=True)
        if all(abs(one.value - other.value) <= 3 * max(one.half, other.half) for one, other in pairs):
            return
    low, high = entry.interval
    yield Conflict(
        "PTI-NUM", f"gives the interval [{said[0].text}, {said[1].text}]", f"has [{low.text}, {high.text}]", 0.88
    )
