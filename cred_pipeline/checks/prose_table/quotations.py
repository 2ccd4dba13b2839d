"""Compares what a sentence quotes with the table that it cites."""

import re

from cred_pipeline.checks.places import cell_name, rows_place
from cred_pipeline.checks.prose_table.arithmetic import Range, size, t_ratio
from cred_pipeline.checks.prose_table.consistency import SCALES, Outcome, is_percent_change
from cred_pipeline.checks.prose_table.from_tables import Entry
from cred_pipeline.checks.prose_table.from_text import Quote, free_numbers
from cred_pipeline.checks.prose_table.references import Reference
from cred_pipeline.checks.prose_table.statistics import OTHER_INFERENCE, UNKNOWN
from cred_pipeline.checks.result import CONFIDENCE
from cred_pipeline.package.numbers import Number
from cred_pipeline.rbd.verdicts import table_name
from cred_utils.codebook import Finding

# Significant digits that a number needs before it points to a cell: of a table, or of a named column or panel.
DIGITS_IN_TABLE, DIGITS_IN_PLACE = 3, 2
FEW_ESTIMATES = 3  # a table with no more than these leaves as little to chance as a named column
_OTHER_ERRORS = re.compile(r"cluster|conley|newey|driscoll|jackknife|heteroskedast", re.IGNORECASE)


def against_tables(quote: Quote, reference: Reference, entries: list[Entry]) -> Outcome:
    """`entries` are those of all tables, since any of them may be the true source of the quote."""
    estimate = quote.estimate
    if estimate is None or not {"se", "t", "n"} & set(quote.statistics):
        return Outcome(abstention="It quotes no estimate with a standard error, t or N to look up in a table.")
    same_size = [each for each in entries if _is_same_size(estimate, each.estimate)]
    named = [each for each in entries if each.table in reference.tables and not reference.excludes(each.cell)]
    if fitting := [each for each in same_size if _shared(quote, each) and not _differing(quote, each)]:
        return Outcome(_wrong_place(quote, estimate, reference, fitting, named))
    is_narrow = (
        reference.column or reference.panel or sum(bool(_shared(quote, each)) for each in named) <= FEW_ESTIMATES
    )
    digits = DIGITS_IN_PLACE if is_narrow else DIGITS_IN_TABLE
    by_estimate = [each for each in named if _is_quoted(estimate, each.estimate, digits) and _shared(quote, each)]
    by_error = [each for each in named if _has_quoted_error(quote, each, digits)]
    candidates = by_estimate or by_error
    if not candidates:
        return Outcome(abstention="It could not be tied to a cell of a table that the text cites.")
    if len({(each.estimate.value, *_shared(quote, each).values()) for each in candidates}) > 1:
        return Outcome(abstention="Its numbers could come from more than one cell.")
    if method := OTHER_INFERENCE.search(quote.sentence.plain) or _OTHER_ERRORS.search(quote.sentence.plain):
        return Outcome(abstention=f"It differs from a cell, but the method (“{method[0]}”) could explain that.")
    if by_estimate:
        return _other_statistic(quote, candidates[0], same_size, entries)
    return _other_estimate(quote, candidates[0], same_size)


def _is_same_size(said: Number, printed: Number) -> bool:
    """Whether the two are one number under some rounding, scale and sign."""
    ours, theirs = size(said), size(printed)
    return any(ours.meets(theirs.times(10.0**power)) for power in SCALES)


def _is_quoted(said: Number, printed: Number, digits: int) -> bool:
    """Whether the two agree in enough digits to rule out chance. The text may put a minus into words."""
    agrees = said.agrees(printed) or said.agrees(abs(printed))
    return agrees and min(len(each.value.as_tuple().digits) for each in (said, printed)) >= digits


def _has_quoted_error(quote: Quote, entry: Entry, digits: int) -> bool:
    said, printed = quote.statistics.get("se"), entry.statistics.get("se")
    return said is not None and printed is not None and _is_quoted(said.number, printed.number, digits)


def _in_table(entry: Entry, kind: str) -> Range | None:
    """The values that the table allows for a statistic."""
    if kind in entry.statistics:
        return size(entry.statistics[kind].number)
    return t_ratio(entry) if kind == "t" else None


def _shared(quote: Quote, entry: Entry) -> dict[str, Range]:
    kinds = [kind for kind in ("se", "t", "n") if kind in quote.statistics]
    return {kind: allowed for kind in kinds if (allowed := _in_table(entry, kind))}


def _differing(quote: Quote, entry: Entry) -> list[str]:
    differing = []
    for kind, allowed in _shared(quote, entry).items():
        powers = SCALES if kind == "se" else (0,)
        if not any(size(quote.statistics[kind].number).meets(allowed.times(10.0**power)) for power in powers):
            differing.append(kind)
    return differing


def _other_statistic(quote: Quote, entry: Entry, same_size: list[Entry], entries: list[Entry]) -> Outcome:
    """The text has the cell's estimate with another standard error, t or N."""
    kind = _differing(quote, entry)[0]
    said = quote.statistics[kind]
    if kind == "n":
        nearby = [number for cell in entry.table.cells for number in cell.numbers]
    else:
        nearby = [each.statistics[UNKNOWN].number for each in same_size if UNKNOWN in each.statistics]
        nearby += [each.estimate for each in entries if each.table is entry.table and set(each.statistics) <= {"n"}]
    if UNKNOWN in entry.statistics or any(said.number.agrees(number) for number in nearby):
        return Outcome(abstention="It differs from a cell, but may quote a number that the table does not name.")
    printed = entry.statistics.get(kind) or f"{entry.statistics['se']}, and so |t| = {t_ratio(entry)},"
    opening = f"The text gives {quote.estimate} with {said}. The estimate {entry.estimate} has {printed} in"
    return Outcome(_finding(quote, entry, opening, "No cell of any table has both numbers."))


def _other_estimate(quote: Quote, entry: Entry, same_size: list[Entry]) -> Outcome:
    """The text has the cell's standard error with another estimate."""
    is_elsewhere = any(
        _is_same_size(number, entry.estimate) for number in free_numbers(quote.sentence) if number.precision > 0
    )
    is_unread = any(
        quote.estimate and quote.estimate.agrees(each.estimate) and not _shared(quote, each) for each in same_size
    )
    if is_elsewhere or is_unread or is_percent_change(quote):
        return Outcome(abstention="Its standard error may belong to another number than the one before it.")
    opening = (
        f"The text gives {quote.estimate} with {quote.statistics['se']}. "
        f"That standard error belongs to the estimate {entry.estimate} in"
    )
    return Outcome(_finding(quote, entry, opening, "No cell of any table has both numbers."))


def _wrong_place(
    quote: Quote, estimate: Number, reference: Reference, fitting: list[Entry], named: list[Entry]
) -> Finding | None:
    """A finding if the sentence names one column or panel, and all that it quotes stands in another."""
    if not named or not all(reference.excludes(each.cell) for each in fitting):
        return None
    decimals = [estimate, *(number for number in free_numbers(quote.sentence) if number.precision > 0)]
    if any(_is_same_size(number, each.estimate) for number in decimals for each in named if each.statistics):
        return None
    for entry in fitting:
        if entry.table in reference.tables and _is_quoted(estimate, entry.estimate, DIGITS_IN_PLACE):
            statistic = quote.statistics[next(iter(_shared(quote, entry)))]
            opening = f"The text names {reference} and gives {estimate} with {statistic}. Both numbers stand in"
            return _finding(quote, entry, opening, f"No estimate in {reference} has that value.")
    return None


def _finding(quote: Quote, entry: Entry, opening: str, closing: str) -> Finding:
    rationale = f"{opening} {table_name(entry.table)}, {cell_name(entry.cell)}. {closing}"
    counterpart = rows_place(entry.table, entry.cells)
    return Finding.at(quote.sentence.place, "PTI-NUM", rationale, confidence=CONFIDENCE, counterpart=counterpart)
