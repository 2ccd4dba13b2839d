"""Ties each claim to the entries that its numbers point to, by weighing each against "it is in no table".

Evidence is counted in bits. A number that fits counts by how many digits it has, so 0.0362 says far more than 0.04.
A number that does not fit counts against the entry, so the other numbers and the context must make up for it.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, replace

from cred_pipeline.checks.prose_table.claims import Claim
from cred_pipeline.checks.prose_table.context import CITED_IN_PARAGRAPH, Context, Contexts
from cred_pipeline.checks.prose_table.entries import Echo, Entry
from cred_pipeline.checks.prose_table.figures import Figure
from cred_pipeline.checks.prose_table.wording import PERCENT, PROPORTIONS
from cred_pipeline.package.tables import Table

MAX_CANDIDATES = 300  # from one look-up; a number or a word that common identifies nothing
CROWD = 40  # entries of one size, beyond which the size alone does not point to a table
NEAR = 12  # claims on either side that count as neighbours, within a paragraph
SLIP = -7.0  # bits, for a value that does not fit
STRAY_SCALES = (10, 0.1, 1000, 0.01)

_NEW_ANALYSIS = re.compile(
    r"\b(?:split|stratif|restrict|re-?estimat|alternativ|subsample|when (?:we|I) )", re.IGNORECASE
)
_MULTIPLES = {"thousand": 1e3, "million": 1e6, "billion": 1e9}


@dataclass(frozen=True)
class Tie:
    """The claim's value is the entry's times `scale`. `fit` is "same", "scale" for a stray power of ten, or "other"."""

    entry: Entry
    scale: float
    fit: str
    bits: float = 0
    is_clean: bool = True  # the standard error fits too, if both give one
    is_loose: bool = False  # the value fits only because it is hedged


@dataclass(frozen=True)
class Reading:
    """The entries that a claim may report, the likeliest first, each with its probability.

    `neighbours` are the claims around it, each with the tie of the cell that it plainly quotes, if any.
    """

    claim: Claim
    context: Context
    neighbours: list[tuple[Claim, Tie | None]]
    ties: list[tuple[Tie, float]]

    def chance(self, holds: Callable[[Tie], object]) -> float:
        return sum(chance for tie, chance in self.ties if holds(tie))

    @property
    def certainty(self) -> float:
        """The probability that it quotes the value of its likeliest tie, in that cell or in a copy of it."""
        return self.chance(lambda tie: tie.fit == "same" and tie.entry.value.fits(self.ties[0][0].entry.value))

    @property
    def firm(self) -> Tie | None:
        return self.ties[0][0] if self.certainty > 0.75 and self.ties[0][0].fit == "same" else None

    @property
    def is_new_analysis(self) -> bool:
        """Whether it reports a variation on the analysis, in a section that cites no table."""
        is_apart = not self.context.discussed and not self.claim.is_in_summary
        return is_apart and bool(_NEW_ANALYSIS.search(self.claim.sentence.plain))

    @property
    def is_ratio(self) -> bool:
        """Whether it is a percentage that follows from other numbers of its sentence."""
        claim = self.claim
        sizes = [each.value for each, _ in self.neighbours if each.value and each.position == claim.position]
        is_bare = claim.value and claim.unit == PERCENT and not claim.has_inference and not claim.is_signed
        return bool(is_bare and claim.value and claim.value.follows_from(sizes))

    @property
    def habit(self) -> float:
        """Bits, high where the paragraph's other numbers of this kind come from tables."""
        claim = self.claim
        peers = [
            tie for each, tie in self.neighbours if each.value and (each.se if claim.se else each.unit == claim.unit)
        ]
        return max(-3, min(2, math.log2((len(peers) - peers.count(None) + 0.5) / (peers.count(None) + 0.5))))


class _Sizes:
    """Entries by the size of one of their figures."""

    def __init__(self, pairs: Iterable[tuple[Figure | None, Entry]]) -> None:
        ordered = sorted(((figure.size, entry) for figure, entry in pairs if figure), key=lambda pair: pair[0])
        self.sizes, self.entries = [size for size, _ in ordered], [entry for _, entry in ordered]

    def near(self, figure: Figure | None, *scales: float, tables: Container[Table], share: float = 0.06) -> list[Entry]:
        """Where many entries are of that size, only those in the given tables."""
        if not figure:
            return []
        found: list[Entry] = []
        reach = figure.half + share * figure.size
        for scale in scales:
            low = bisect_left(self.sizes, (figure.size - reach) / scale)
            high = bisect_right(self.sizes, (figure.size + reach) / scale)
            if high - low <= MAX_CANDIDATES:
                found += [each for each in self.entries[low:high] if high - low <= CROWD or each.table in tables]
        return found


def read_ties(claims: list[Claim], entries: list[Entry], contexts: Contexts) -> list[Reading]:
    """Two passes: claims that plainly quote a cell are tied first, and then lend their words and table to the rest."""
    values = _Sizes((entry.value, entry) for entry in entries)
    errors = _Sizes((entry.se, entry) for entry in entries)
    p_values = _Sizes((entry.p, entry) for entry in entries)
    bounds = _Sizes((bound, entry) for entry in entries for bound in entry.interval or ())
    nowhere = math.log2(len(entries) + 100) + 1

    def candidates(reading: Reading) -> list[Tie]:
        claim, tables = reading.claim, reading.context.discussed
        found = values.near(claim.value, *scales(claim), *STRAY_SCALES, tables=tables)
        found += errors.near(claim.se, 1, 100, tables=tables) + p_values.near(claim.p, 1, tables=tables)
        found += [each for bound in claim.interval or () for each in bounds.near(bound, 1, 100, tables=tables)]
        if claim.value and claim.value.size and claim.unit == PERCENT:
            growths = [growth for growth in (claim.value.size / 100, -claim.value.size / 100) if growth > -1]
            logs = [Figure(math.log1p(growth), 0, "") for growth in growths]
            found += [each for log in logs for each in values.near(log, 1, tables=tables)]
        ties = (_tie(claim, entry) for entry in dict.fromkeys(found))
        return [tie for tie in ties if tie.bits > -3]

    def weigh(reading: Reading, ties: list[Tie]) -> Reading:
        odds = [2 ** (tie.bits + contexts.score(reading.context, tie.entry) + _support(reading, tie)) for tie in ties]
        total = sum(odds) + 2 ** (nowhere - _expected(reading.claim) - reading.habit + 4 * reading.is_new_analysis)
        chances = [(tie, each / total) for tie, each in zip(ties, odds, strict=True) if each / total > 0.002]
        return replace(reading, ties=sorted(chances, key=lambda pair: -pair[1]))

    blank = [Reading(claim, contexts.of(claim.position, claim.own_text, claim.end), [], []) for claim in claims]
    found = [candidates(reading) for reading in blank]
    readings = list(map(weigh, blank, found))
    for _ in range(2):
        readings = list(map(weigh, _with_neighbours(readings, entries), found))
    return readings


def _with_neighbours(readings: list[Reading], entries: list[Entry]) -> list[Reading]:
    """Record on each entry the claims that quote it, and tell each claim what those around it quote."""
    quotes = [
        (each.claim, tie if each.claim.value and (tie := each.firm) and tie.is_clean else None) for each in readings
    ]
    for entry in entries:
        entry.echoes.clear()
    for reading, (claim, tie) in zip(readings, quotes, strict=True):
        if tie and claim.value:
            tie.entry.echoes.append(Echo(claim.position, reading.context.own, claim.unit, claim.value))
    informed = []
    for index, reading in enumerate(readings):
        claim, tables = reading.claim, dict(reading.context.discussed)
        near = quotes[max(0, index - NEAR) : index] + quotes[index + 1 : index + NEAR]
        near = [(other, tie) for other, tie in near if other.sentence.paragraph == claim.sentence.paragraph]
        for other, tie in near:
            if tie:
                weight = CITED_IN_PARAGRAPH - 0.5 * min(abs(other.position - claim.position), 3)
                tables[tie.entry.table] = max(weight, tables.get(tie.entry.table, 0))
        informed.append(replace(reading, context=replace(reading.context, tables=tables), neighbours=near))
    return informed


def _support(reading: Reading, tie: Tie) -> float:
    """A number may restate in another unit the cell that was just quoted, or go on along its row or column."""
    claim, entry = reading.claim, tie.entry
    quoted = [(other, each.entry) for other, each in reading.neighbours if each and each.entry.table is entry.table]
    if same := [other for other, each in quoted if each is entry]:
        return 4 * any(0 <= claim.position - other.position < 2 and other.unit != claim.unit for other in same)
    return 1.5 * any(each.cell.row == entry.cell.row or each.cell.column == entry.cell.column for _, each in quoted)


def _expected(claim: Claim) -> float:
    """How much likelier than usual this kind of claim is to come from a table."""
    if claim.sentence.cites and not claim.has_inference:
        return -3
    return 2 if claim.se else 1 if claim.has_inference or claim.is_named_estimate or claim.sign else -1


def scales(claim: Claim) -> dict[float, float]:
    """The factors that may honestly lie between a cell and this claim, with the cost of each."""
    if claim.unit in PROPORTIONS:
        return {1: 0, 100: 0}
    if multiple := _MULTIPLES.get(claim.unit):
        return {1: 0, 1 / multiple: 0, 1e3 / multiple: -1}
    return {1: 0, 100: -4, 0.01: -4, 1000: -4}


def _information(said: Figure, printed: Figure, spread: float) -> float:
    return math.log2(1 + spread * min(said.steps, printed.steps, 3000))


def _tie(claim: Claim, entry: Entry) -> Tie:
    scale, fit, bits, is_clean = 1.0, "same", 0.0, True
    if said := claim.value:
        options = [
            (*_value_bits(claim, said, entry.value, scale), cost, scale) for scale, cost in scales(claim).items()
        ]
        for stray in STRAY_SCALES if claim.unit else STRAY_SCALES[:2]:
            if (
                stray not in scales(claim)
                and (claim.unit in PROPORTIONS or said.steps > 9)
                and said.fits(moved := entry.value.times(stray))
            ):
                options.append((_information(said, moved, 5) + SLIP, "scale", 0, stray))
        bits, fit, scale = max((bits + cost, fit, scale) for bits, fit, cost, scale in options)
        if (
            claim.sign * entry.value.value < 0
            and (claim.is_signed or entry.is_estimate)
            or not claim.sign
            and claim.is_named_estimate
            and entry.value.value < 0
        ):
            bits -= 3
    if claim.has_inference or claim.is_named_estimate or claim.direction:
        bits += 0.5 if entry.is_estimate else -2
    if claim.se and entry.se:
        fitting = [se for se in map(entry.se.times, (scale, 1, 100)) if claim.se.fits(se)]
        is_clean, is_near = bool(fitting), 0.5 < claim.se.size / (entry.se.size * scale) < 2
        bits += _information(claim.se, fitting[0], 4) if fitting else -3.5 if is_near else -5
    if claim.p and entry.p and claim.relation == entry.relation == "=":
        bits += _information(claim.p, entry.p, 4) + 1 if claim.p.fits(entry.p) else -1 if claim.is_other_test else -3
    elif (stated := claim.stated_p) and entry.evidence and not claim.is_other_test:
        bits += -3 if all(map(stated.excludes, entry.evidence)) else 1 + (claim.relation == "=")
    if claim.interval and entry.interval and (claim.is_named_estimate or fit == "same"):
        for bound, printed in zip(claim.interval, entry.interval, strict=True):
            fitting = [each for each in map(printed.times, (scale, 1, 100)) if bound.fits(each)]
            bits += _information(bound, fitting[0], 2) if fitting else -1.5
    if claim.n and entry.n:
        bits += 3 if claim.n.fits(entry.n) else -1
    is_loose = bool(said and fit == "same" and not any(map(said.fits, _forms(claim, entry.value, scale))))
    return Tie(entry, scale, fit, bits, is_clean, is_loose)


def _forms(claim: Claim, value: Figure, scale: float) -> list[Figure]:
    """A percentage may be 100 b, or 100 (exp(b) - 1)."""
    return [value.times(scale), *[value.as_growth()] * (scale == 100 and claim.unit == PERCENT)]


def _value_bits(claim: Claim, said: Figure, value: Figure, scale: float) -> tuple[float, str]:
    printed = value.times(scale)
    if any(said.fits(form, slack=0.05 * claim.is_hedged) for form in _forms(claim, value, scale)):
        is_coarse = printed.half > 2 * said.half
        return _information(said, printed, 5) - 2 * is_coarse - (not said.fits(printed)), "same"
    ratio = said.size / printed.size if printed.size else 0
    return SLIP + (2 if 0.4 < ratio < 2.5 else -1 if 0.1 < ratio < 10 else -5), "other"
