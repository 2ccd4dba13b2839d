"""Statistics that cannot hold together, within one table or one sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from cred_pipeline.checks.places import cell_name, rows_place
from cred_pipeline.checks.prose_table.arithmetic import comparisons, conflict, is_centred
from cred_pipeline.checks.prose_table.from_tables import Entry
from cred_pipeline.checks.prose_table.from_text import Quote, free_numbers
from cred_pipeline.checks.prose_table.statistics import MIXED_INFERENCE, OTHER_INFERENCE, UNKNOWN
from cred_pipeline.checks.result import CONFIDENCE
from cred_pipeline.package.tables import Table
from cred_pipeline.rbd.verdicts import table_name
from cred_utils.codebook import Finding

SCALES = (0, 2, -2, 3, -3)  # powers of ten: a share as a percentage, or a count in thousands


@dataclass(frozen=True)
class Outcome:
    """`abstention` says why nothing could be decided. With neither field, the numbers were compared and agree."""

    finding: Finding | None = None
    abstention: str = ""


def within_table(table: Table, entries: list[Entry], *, is_mixed: bool) -> Outcome:
    """One finding lists all of a table's conflicts. `is_mixed` says that the package uses MIXED_INFERENCE."""
    tested = [each for each in entries if UNKNOWN not in each.statistics and comparisons(each)]
    if not tested:
        if any(UNKNOWN in each.statistics for each in entries):
            return Outcome(abstention="It is not clear what the numbers in parentheses or brackets are.")
        return Outcome(abstention="No estimate has two statistics that determine each other.")
    conflicts = {entry: arithmetic for entry in tested if (arithmetic := conflict(entry))}
    if not conflicts:
        return Outcome()
    if method := _other_method(wording(table), is_mixed):
        return Outcome(abstention=method)
    layouts = [set(each.statistics) for each in conflicts]
    alike = [each for each in tested if set(each.statistics) in layouts]
    if len(conflicts) > 1 and 2 * len(conflicts) > len(alike):
        return Outcome(abstention="Most of its statistics disagree, so they may come from two methods or two scales.")
    listed = " ".join(f"In {cell_name(entry.cell)}: {arithmetic}." for entry, arithmetic in conflicts.items())
    rationale = f"{table_name(table)} has statistics that cannot hold together. {listed}"
    place = rows_place(table, next(iter(conflicts)).cells)
    return Outcome(Finding.at(place, "PTI-SIG", rationale, confidence=CONFIDENCE))


def within_sentence(quote: Quote, context: str, *, is_mixed: bool) -> Outcome:
    """`context` is the text that may name the method behind the quote."""
    if not comparisons(quote):
        return Outcome(abstention="It has no two statistics that determine each other.")
    arithmetic = conflict(quote)
    if not arithmetic:
        return Outcome()
    if method := _other_method(context, is_mixed):
        return Outcome(abstention=method)
    if is_percent_change(quote) or any(not conflict(each) for each in _other_readings(quote)):
        return Outcome(abstention="Its statistics may describe another number, or the same in another scale or sign.")
    rationale = f"The sentence's statistics cannot hold together: {arithmetic}."
    return Outcome(Finding.at(quote.sentence.place, "PTI-SIG", rationale, confidence=CONFIDENCE))


def wording(table: Table) -> str:
    return " ".join([table.caption, table.notes, *(cell.text for row in table.rows for cell in row.cells)])


def is_percent_change(quote: Quote) -> bool:
    """Such an estimate may be derived from the coefficient that its statistics describe."""
    return quote.estimate is not None and bool(
        re.match(r" ?(?:%|per ?cent\b)", quote.sentence.plain[quote.estimate.end :])
    )


def _other_readings(quote: Quote) -> Iterator[Quote]:
    """The quote as it would be if its writer had changed scale or sign, or meant another number of the sentence."""
    if is_centred(quote):  # the interval confirms the estimate
        yield from _rescaled(quote, "se")
        return
    yield from _rescaled(quote, "interval")
    for number in free_numbers(quote.sentence):
        if number.precision > 0 or number == quote.estimate or "interval" in quote.statistics:
            for scaled in (number, number.scaled(-2), number.scaled(-3)):
                yield replace(quote, estimate=scaled)
                yield replace(quote, estimate=replace(scaled, value=-scaled.value))
    if quote.estimate and quote.estimate.value > 0.5 and "interval" not in quote.statistics:  # a test against one
        yield replace(quote, estimate=replace(quote.estimate, value=quote.estimate.value - 1))


def _rescaled(quote: Quote, kind: str) -> Iterator[Quote]:
    if statistic := quote.statistics.get(kind):
        for power in SCALES:
            rescaled = replace(statistic, numbers=tuple(each.scaled(power) for each in statistic.numbers))
            yield replace(quote, statistics=quote.statistics | {kind: rescaled})


def _other_method(text: str, is_mixed: bool) -> str:
    """The reason to abstain if a second method is named, or else ""."""
    named = OTHER_INFERENCE.search(text)
    if not named and not is_mixed:
        return ""
    method = named[0] if named else MIXED_INFERENCE
    return f"Its statistics do not follow from each other, but the method (“{method}”) could explain that."
