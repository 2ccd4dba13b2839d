"""Whether an estimate, its standard error, p-value, interval and stars agree, in one sentence or in one table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from cred_pipeline.checks.prose_table.claims import Claim, quote
from cred_pipeline.checks.prose_table.conflicts import crosses_level
from cred_pipeline.checks.prose_table.entries import Entry
from cred_pipeline.checks.prose_table.figures import Figure, PRange, Result, fits_t, implied_p, interval_p
from cred_pipeline.checks.prose_table.ties import Reading
from cred_pipeline.checks.result import graded
from cred_utils.codebook import Finding, Place
from cred_utils.matcher import MAX_QUOTE

_OTHER_INFERENCE = re.compile(
    r"bootstrap|permut|randomi[sz]ation|bias[- ]correct|rdrobust|simultaneous|uniform|adjusted|one-(?:sided|tailed)"
    r"|q-value|Anderson|conformal|odds|hazard|rate ratio|Romano|Bonferroni",
    re.IGNORECASE,
)


def _relations(result: Result, stars: PRange | None = None) -> Iterator[tuple[str, str]]:
    """Each relation that can be tested, with how it fails, or "" if it holds."""
    value, se, stated = result.value, result.se, result.stated_p
    implied = implied_p(value, se) if value and se else None
    if stated and implied:
        fails = stated.excludes(implied.widened()) and crosses_level(stated, implied)
        yield "p", f"{stated.text} cannot follow from {implied.text}" * fails
    if stars and (basis := stated or implied):
        fails = stars.excludes(basis if stated else basis.widened())
        yield "stars", f"{stars.text} under the table's legend cannot go with {basis.text}" * fails
    if value and se and result.t:
        fails = not fits_t(result.t, value, se)
        yield "t", f"t = {result.t.text} is not {value.text} divided by its standard error of {se.text}" * fails
    if value and result.interval and result.interval[0] is not result.interval[1]:
        yield "interval", _interval_failure(value, se, result.interval)
    if stated and result.interval:
        zero = interval_p(result.interval)
        yield "zero", f"{stated.text} cannot go with {zero.text}" * stated.excludes(zero.widened(2))


def _interval_failure(value: Figure, se: Figure | None, interval: tuple[Figure, Figure]) -> str:
    """Any critical value from a normal 90% interval to a uniform band passes, and without an error any shape."""
    low, high = sorted(interval)
    name = f"the interval [{low.text}, {high.text}]"
    rounding, reach = max(low.half, high.half), (high.value - low.value) / 2
    if not low.value - rounding - value.half <= value.value <= high.value + rounding + value.half:
        return f"{name} does not hold the estimate {value.text}"
    if se and abs(low.value + reach - value.value) > rounding + value.half + 0.2 * reach:
        return f"{name} is not centred on the estimate {value.text}"
    if se and not 1.6 * (se.size - se.half) - rounding <= reach <= 3.2 * (se.size + se.half) + rounding:
        return f"{name} cannot follow from a standard error of {se.text}"
    return ""


def is_testable(entry: Entry) -> bool:
    return entry.is_estimate and any(_relations(entry, entry.star_p))


def within_table(entries: list[Entry]) -> Finding | None:
    """One finding for a table. A relation that fails in several of its cells is taken to be another convention.

    It is a lead unless four other cells show that the table follows the relation.
    """
    outcomes: dict[str, list[tuple[Entry, str]]] = defaultdict(list)
    for entry in entries:
        for relation, failure in _relations(entry, entry.star_p) if entry.is_estimate else ():
            outcomes[relation].append((entry, failure))
    for relation, tested in outcomes.items():
        failed = [(entry, failure) for entry, failure in tested if failure]
        if not failed:
            continue
        entry, failure = failed[0]
        is_excused = _OTHER_INFERENCE.search(" ".join([entry.table.notes, entry.description]))
        is_row_of_tests = relation == "p" and any(
            cell.row != entry.cell.row and "p" in cell.row_label.lower() and not cell.bracket for cell in entry.cells
        )
        if len(failed) > 1 or (is_excused and len(tested) < 4) or is_row_of_tests:
            continue
        rationale = f"In {entry.name}, {failure}."
        is_modest = relation == "stars" and not entry.stars and not entry.p  # they may follow a stricter test
        return Finding.at(
            entry.place(),
            "PTI-SIG",
            rationale,
            confidence=graded(80, is_shown=len(tested) > 4 and not is_excused and not is_modest),
            counterpart=entry.cells[relation != "stars" and -1].place,
        )
    return None


def within_sentence(reading: Reading, *, is_bias_corrected: bool) -> Finding | None:
    """Statistics that the sentence copies from a table are left to the table's own test.

    In a paper with bias-corrected inference, a p-value or interval need not follow from the estimate beside it.
    """
    claim, tie = reading.claim, reading.firm
    if not claim.has_inference or claim.sentence.cites and not tie:
        return None
    is_copied = tie and tie.entry.p and claim.p and claim.p.fits(tie.entry.p)
    is_copied = is_copied or (
        tie and tie.entry.interval and claim.interval and claim.interval[0].fits(tie.entry.interval[0])
    )
    place, other = claim.place, _statistics(claim)
    if claim.p and (claim.p.value < 0 or (claim.p.value > 1 and claim.value and claim.relation == "=")):
        rationale = f"The text gives a p-value of {claim.p.text}, which is not between 0 and 1."
        return Finding.at(place, "PTI-SIG", rationale, severity="minor", confidence=88, counterpart=other)
    if not (is_copied or is_bias_corrected or claim.is_other_test or _OTHER_INFERENCE.search(claim.sentence.plain)):
        failures = [[failure for _, failure in _relations(each) if failure] for each in _versions(claim)]
        if all(failures):
            rationale = f"In this sentence, {failures[0][0]}."
            confidence = graded(80, is_shown=not (claim.distant or claim.is_other_p or claim.unit))
            return Finding.at(place, "PTI-SIG", rationale, confidence=confidence, counterpart=other)
    if claim.is_other_test and claim.value:
        return None
    given = claim.stated_p or (interval_p(claim.interval) if claim.interval else None)
    if not given and claim.value and claim.se and claim.unit in ("", claim.se_unit) and not tie:
        given = implied_p(claim.value, claim.se)
    for sentence, phrase in claim.significance:
        is_beside = sentence is claim.sentence and max(phrase.start - claim.end, claim.start - phrase.end) < 40
        if given and is_beside and phrase.allows.excludes(given):
            rationale = f"The text says “{phrase.allows.text}” of a result for which it gives {given.text}."
            confidence = graded(84, is_shown=claim.value and claim.is_plainly_said(sentence, phrase))
            place = quote(sentence, phrase.start)
            return Finding.at(place, "PTI-SIG", rationale, confidence=confidence, counterpart=other)
    return None


def _statistics(claim: Claim) -> Place:
    """The value and its statistics alone, as the other side of a conflict within one sentence."""
    place = claim.sentence.text.place(claim.start, claim.end)
    return replace(place, quote=place.quote[: MAX_QUOTE - 1])


def _versions(claim: Claim) -> Iterator[Result]:
    """The ways to read a claim: an amount may lack its sign, and a percentage may stand beside raw statistics."""
    if not claim.value or not (claim.se or claim.is_named_estimate):
        yield Result(p=claim.p, relation=claim.relation, interval=claim.interval)
        return
    is_mixed = claim.unit and claim.unit != claim.se_unit
    for scale in (1, 0.01) if is_mixed else (1,):
        for sign in (1,) if claim.is_signed else (1, -1):
            value = claim.value.times(sign * scale)
            value = value._replace(half=value.half + 0.1 * value.size * (scale != 1))
            for ends in (1, 0.01, 100) if claim.unit else (1,):
                interval = claim.interval and (claim.interval[0].times(ends), claim.interval[1].times(ends))
                yield Result(value=value, se=claim.se, p=claim.p, relation=claim.relation, t=claim.t, interval=interval)
