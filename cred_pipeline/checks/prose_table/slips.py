"""Finds the cell that a number was meant to quote, when the number itself fits none.

Most such numbers are honest: derived, cited, or from a result that is in no table. Two lists of signs, for the claim
and for each entry near it in size, are weighed against each other as in a multinomial logit.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from cred_pipeline.checks.prose_table.claims import Claim
from cred_pipeline.checks.prose_table.context import CITED, Contexts
from cred_pipeline.checks.prose_table.entries import Entry
from cred_pipeline.checks.prose_table.figures import Figure, is_typo, is_usable
from cred_pipeline.checks.prose_table.ties import MAX_CANDIDATES, Reading, Tie, scales
from cred_pipeline.checks.prose_table.wording import PROPORTIONS
from cred_pipeline.checks.prose_table.words import stems
from cred_pipeline.package.tables import Table

Rival = tuple[Tie, dict[str, float]]  # an entry that may be meant, with its signs

SURE = 0.9  # the probability at which a number is taken for a slip

# Log odds, fitted to slips planted in the tuning papers and then rounded.
WEIGHTS: dict[str, float] = {
    "any number": -6.4,
    "called an estimate": 0.9,
    "has a sign": 1.3,
    "has a direction": 0.6,
    "has statistics": 0.5,
    "is a proportion": -0.3,
    "is points": 0.9,
    "is whole": -0.3,
    "has one digit": -0.4,
    "is hedged": -0.8,
    "is repeated": -3.0,
    "follows from its neighbours": -1.9,
    "stands by a citation": -1.4,
    "is in the appendix": -0.3,
    "is a headline": 0.4,
    "neighbours quote tables": 0.7,
    "may quote a cell": -0.7,
    "table is discussed": 2.3,
    "row is named": 2.4,
    "column is named": 1.5,
    "panel is named": 0.2,
    "column number fits": 2.0,
    "the words next to it fit": 2.2,
    "quoted elsewhere": -0.7,
    "quoted elsewhere in like words": 7.0,
    "table is quoted nearby": 0.3,
    "quoted in this paragraph": -1.6,
    "in line with a quoted cell": 1.0,
    "its partner is in the row": 1.1,
    "its partner takes this cell": -0.7,
    "another cell is named better": -0.4,
    "is an estimate": 1.3,
    "minus sign is missing": -1.1,
    "distance": -1.2,
    "one digit differs": 0.5,
    "same decimals": 0.9,
    "fewer decimals": -1.7,
    "standard error differs": -3.5,
    "p-value differs": -1.8,
}

_QUOTED = "quoted somewhere"  # a group of entries, beside those of each table and each word
_NOT_COPIED = re.compile(
    r"(?:\b(?:SD|s\.d\.|deviation)(?: ?[=:]| of| is)?|[\d)] ?[=≈]|\d%?–|[<>≤≥±]"
    r"|\b(?:within|exceed\w*|up to|at (?:least|most)"
    r"|(?:larger|greater|smaller|more|less) than|above|below)) ?[$€£]?\Z"
)
_SPREAD = re.compile(r"\bSDs?\b|s\.d\.|deviation|dispers|spread")
_HYPOTHETICAL = re.compile(
    r"\b(?:would|could|suppose|assum\w+|potential|e\.g|threshold|rule[sd]? out|MDE"
    r"|detect\w*|back-of|net|sum|combined)\b",
    re.IGNORECASE,
)


def with_slips(readings: list[Reading], entries: list[Entry], contexts: Contexts) -> Iterator[Reading]:
    """The readings again, each with other ties if it is very probably a slip."""
    groups: dict[Table | str, list[Entry]] = defaultdict(list)
    for entry in entries:
        keys: list[Table | str] = [entry.table, *entry.labels[0], *entry.labels[1], *[_QUOTED] * bool(entry.echoes)]
        for key in keys:
            groups[key].append(entry)
    repeats = Counter(reading.claim.value.size for reading in readings if reading.claim.value)
    for reading in readings:
        said = reading.claim.value
        if not said or not is_open(reading):
            yield reading
            continue
        rivals = _in_order(list(candidates(reading, said, groups, contexts)))
        odds = [_odds(signs) for _, signs in rivals]
        total = sum(odds) + 1 / _odds(claim_signs(reading, said, repeats[said.size]))
        ties = sorted(
            ((tie, each / total) for (tie, _), each in zip(rivals, odds, strict=True)), key=lambda pair: -pair[1]
        )
        yield replace(reading, ties=ties[:10]) if sum(odds) / total > SURE else reading


def is_open(reading: Reading) -> bool:
    """Whether its numbers left the claim unexplained, and it is of a kind that is copied from a cell."""
    claim = reading.claim
    if not claim.value or not claim.value.size or claim.is_operand or claim.is_other_test:
        return False
    if _NOT_COPIED.search(claim.sentence.plain, max(0, claim.start - 40), claim.start):
        return False
    if _HYPOTHETICAL.search(claim.own_text) or reading.is_new_analysis:
        return False
    return reading.certainty < 0.95 and reading.chance(lambda tie: tie.fit != "same") < 0.9


def _in_order(rivals: list[Rival]) -> list[Rival]:
    """In "A against B" the words name both cells. If B is about that of one cell, what points there counts for A's."""
    paired = {(tie.entry.table, tie.entry.cell.row): tie for tie, signs in rivals if signs["its partner is in the row"]}
    return [
        (paired.get((tie.entry.table, tie.entry.cell.row), tie) if signs["its partner takes this cell"] else tie, signs)
        for tie, signs in rivals
    ]


def _odds(signs: dict[str, float]) -> float:
    return math.exp(sum(WEIGHTS[name] * strength for name, strength in signs.items()))


def claim_signs(reading: Reading, said: Figure, repeats: int) -> dict[str, float]:
    """Whether this is the kind of number that is copied from a table, and has no other explanation."""
    claim = reading.claim
    around = [each.value for each, _ in reading.neighbours if each.value and abs(each.position - claim.position) < 2]
    return {
        "any number": 1,
        "called an estimate": claim.is_named_estimate,
        "has a sign": claim.is_signed,
        "has a direction": bool(claim.direction),
        "has statistics": claim.has_inference,
        "is a proportion": claim.unit in PROPORTIONS,
        "is points": claim.unit == "percentage points",
        "is whole": said.half >= 0.5,
        "has one digit": said.steps < 9.5,
        "is hedged": claim.is_hedged,
        "is repeated": repeats > 1,
        "follows from its neighbours": said.follows_from(around),
        "stands by a citation": claim.sentence.cites,
        "is in the appendix": claim.sentence.part == "appendix",
        "is a headline": claim.is_in_summary,
        "neighbours quote tables": reading.habit,
        "may quote a cell": -math.log(1.01 - reading.chance(lambda tie: tie.fit == "same")),
    }


def candidates(
    reading: Reading, said: Figure, groups: dict[Table | str, list[Entry]], contexts: Contexts
) -> Iterator[Rival]:
    """The entries within a factor of four that the context points to, each with its signs."""
    claim, context = reading.claim, reading.context
    keys: list[Table | str] = [*context.tables, *sorted(context.own), _QUOTED]
    named = (groups[key] for key in keys)
    entries = dict.fromkeys(entry for group in named if len(group) <= MAX_CANDIDATES for entry in group)
    labels = {entry: contexts.label_score(context, entry) for entry in entries}
    best: dict[Table, float] = defaultdict(float)
    for entry, score in labels.items():
        best[entry.table] = max(best[entry.table], score)
    factors = [scale for scale, cost in scales(claim).items() if cost > -2]
    for entry in entries:
        scale = next((each for each in factors if said.size / 4 < entry.value.size * each < 4 * said.size), None)
        if scale and _may_be_meant(reading, said, tie := Tie(entry, scale, "other"), contexts):
            signs = _word_signs(reading, entry, contexts) | _company_signs(reading, tie)
            signs["another cell is named better"] = best[entry.table] - labels[entry]
            yield tie, signs | _number_signs(reading.claim, said, tie)


def _may_be_meant(reading: Reading, said: Figure, tie: Tie, contexts: Contexts) -> bool:
    """A level, such as a mean or a count, needs its row to be named and is never what an effect quotes."""
    claim, entry = reading.claim, tie.entry
    printed = entry.value.times(tie.scale)
    if said.fits(printed) or (tie.scale == 100 and said.fits(entry.value.as_growth())):
        return False
    if claim.sign * printed.value < 0 or reading.context.contradicts(entry):
        return False
    if not (claim.has_inference or is_typo(said, printed) or 2 / 3 < said.size / printed.size < 3 / 2):
        return False
    if entry.is_estimate:
        return True
    if claim.direction or claim.se or (claim.unit in PROPORTIONS and printed.size > 100):
        return False
    if entry.is_spread and not _SPREAD.search(claim.sentence.plain):
        return False
    row = _row(entry)
    is_total = any(said.fits(Figure(one.value + other.value, one.half, "")) for one, other in pairwise(row))
    is_rough = said.half >= 5 and any(said.fits(each, slack=0.03) for each in row)
    return contexts.label_parts(reading.context, entry)[0] >= 0.5 and not is_total and not is_rough


def _row(entry: Entry, *, columns: range = range(1, 100)) -> list[Figure]:
    cells = (cell for cell in entry.table.rows[entry.cell.row].cells[:30] if cell.column in columns)
    return [Figure.of(cell.numbers[0]) for cell in cells if cell.is_numeric and is_usable(cell.numbers[0])]


def _word_signs(reading: Reading, entry: Entry, contexts: Contexts) -> dict[str, float]:
    claim, context = reading.claim, reading.context
    echoes = [echo for echo in entry.echoes[:20] if echo.position != claim.position]
    known = stems(entry.table.caption).union(*entry.labels, *(echo.words for echo in echoes))
    around = stems(claim.sentence.plain[max(0, claim.start - 50) : claim.unit_end + 35])
    nearest = frozenset(filter(str.isalpha, context.own & around))
    row, column, panel = contexts.label_parts(context, entry)
    return {
        "table is discussed": context.discussed.get(entry.table, 0) / CITED,
        "row is named": row,
        "column is named": column,
        "panel is named": panel,
        "column number fits": context.column == entry.column_number and entry.table in context.tables,
        "the words next to it fit": contexts.weight(nearest & known) / (contexts.weight(nearest) + 0.5),
        "quoted elsewhere": math.log1p(len(echoes)),
        "quoted elsewhere in like words": min(contexts.likeness(context, entry), 0.55),
    }


def _company_signs(reading: Reading, tie: Tie) -> dict[str, float]:
    """A partner is the number before or after it in the sentence, as in "15.0% against 15.7%"."""
    claim, entry = reading.claim, tie.entry
    quoted = [(other, each) for other, each in reading.neighbours if each]
    beside = [each for _, each in quoted if each.entry.table is entry.table and each.entry is not entry]
    cells = [each.entry.cell for each in beside if each.scale == tie.scale]
    same = [each for each, _ in reading.neighbours if each.position == claim.position and each.unit == claim.unit]
    earlier = [each.value for each in same if each.value and each.start < claim.start][-1:]
    later = [each.value for each in same if each.value and each.start > claim.start][:1]
    sides = ((earlier, range(1, entry.cell.column)), (later, range(entry.cell.column + 1, 100)))
    pairs = [(one, other) for partners, side in sides for one in partners for other in _row(entry, columns=side)]
    return {
        "table is quoted nearby": bool(beside),
        "quoted in this paragraph": any(
            each.entry.value[:2] == entry.value[:2] and other.unit == claim.unit for other, each in quoted
        ),
        "in line with a quoted cell": any(
            each.row == entry.cell.row or each.column == entry.cell.column for each in cells
        ),
        "its partner is in the row": any(one.fits(other.times(tie.scale), slack=0.02) for one, other in pairs),
        "its partner takes this cell": any(
            one.fits(entry.value.times(tie.scale), slack=0.02) for one in earlier + later
        ),
    }


def _number_signs(claim: Claim, said: Figure, tie: Tie) -> dict[str, float]:
    entry, printed, stated = tie.entry, tie.entry.value.times(tie.scale), claim.stated_p
    se_fits = claim.se and entry.se and any(claim.se.fits(entry.se.times(each)) for each in (1, tie.scale))
    return {
        "is an estimate": entry.is_estimate,
        "minus sign is missing": not claim.sign and printed.value < 0,
        "distance": abs(math.log(said.size / printed.size)),
        "one digit differs": math.log1p(min(said.steps, 1000)) * is_typo(said, printed),
        "same decimals": math.isclose(said.half, printed.half),
        "fewer decimals": printed.half > 2 * said.half,
        "standard error differs": bool(claim.se and not se_fits),
        "p-value differs": bool(stated and (not entry.evidence or stated.excludes(entry.evidence[0]))),
    }
