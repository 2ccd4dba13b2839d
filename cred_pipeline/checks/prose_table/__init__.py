"""The prose–table check: arithmetic on the statistics that a paper prints, in its tables and in its text."""

from collections import defaultdict

from cred_pipeline.checks.places import table_place
from cred_pipeline.checks.prose_table.consistency import Outcome, within_sentence, within_table, wording
from cred_pipeline.checks.prose_table.from_tables import Entry, read_entries
from cred_pipeline.checks.prose_table.from_text import Quote, read_quotes
from cred_pipeline.checks.prose_table.quotations import against_tables
from cred_pipeline.checks.prose_table.references import read_references
from cred_pipeline.checks.prose_table.statistics import MIXED_INFERENCE
from cred_pipeline.checks.result import CheckResult, NotChecked
from cred_pipeline.package.files import Package
from cred_pipeline.package.prose import Sentence, sentences
from cred_pipeline.package.tables import Table, paper_tables
from cred_utils.codebook import Place

__all__ = ["check"]


def check(package: Package) -> CheckResult:
    """Each table with numbers and each sentence with statistics is either compared or listed as not checked."""
    is_mixed = any(MIXED_INFERENCE in source.text for source in package.sources.values())
    quotes = {each: read_quotes(each) for each in sentences(package) if each.kind in ("text", "footnote")}
    all_quotes = [quote for own in quotes.values() for quote in own]
    entries = {table: read_entries(table, all_quotes) for table in paper_tables(package)}
    tables = [
        (table_place(table), within_table(table, own, is_mixed=is_mixed))
        for table, own in entries.items()
        if any(cell.is_numeric for cell in table.cells)
    ]
    prose = _sentence_outcomes(quotes, entries, is_mixed)
    open_tables, open_prose = _not_checked(tables), _not_checked(prose)
    return CheckResult(
        findings=tuple(outcome.finding for _, outcome in prose + tables if outcome.finding),
        checked={
            "tables whose statistics were compared with each other": len(tables) - len(open_tables),
            "sentences whose statistics were compared with each other or with a table": len(prose) - len(open_prose),
        },
        unchecked={
            "tables whose statistics could not be compared": len(open_tables),
            "sentences whose statistics could not all be compared": len(open_prose),
        },
        not_checked=(*open_tables, *open_prose),
    )


def _not_checked(outcomes: list[tuple[Place, Outcome]]) -> list[NotChecked]:
    return [NotChecked(place, outcome.abstention) for place, outcome in outcomes if outcome.abstention]


def _sentence_outcomes(
    quotes: dict[Sentence, list[Quote]], by_table: dict[Table, list[Entry]], is_mixed: bool
) -> list[tuple[Place, Outcome]]:
    """One outcome for each sentence with statistics: its first finding, or else its first abstention."""
    entries = [entry for own in by_table.values() for entry in own]
    paragraphs: dict[int, str] = defaultdict(str)
    for sentence in quotes:
        paragraphs[sentence.paragraph] += f" {sentence.plain}"
    outcomes = []
    for sentence, reference in zip(quotes, read_references(list(quotes), list(by_table)), strict=True):
        by_quote = []
        for quote in quotes[sentence]:
            related = [*reference.tables, *_tables_with(quote, entries)]
            context = " ".join([paragraphs[sentence.paragraph], *map(wording, related)])
            with_itself = within_sentence(quote, context, is_mixed=is_mixed)
            by_quote.append(_either(against_tables(quote, reference, entries), with_itself))
        if by_quote:
            faults = [each for each in by_quote if each.finding]
            abstentions = [each for each in by_quote if each.abstention]
            outcomes.append((sentence.place, (faults or abstentions or by_quote)[0]))
    return outcomes


def _tables_with(quote: Quote, entries: list[Entry]) -> list[Table]:
    """The tables that print the quote's estimate. Their notes may name its method."""
    if quote.estimate is None:
        return []
    return list(dict.fromkeys(each.table for each in entries if each.estimate.value == quote.estimate.value))


def _either(with_tables: Outcome, with_itself: Outcome) -> Outcome:
    """A quote counts as compared if one of the two comparisons could be made."""
    if with_tables.finding or with_itself.finding:
        return with_tables if with_tables.finding else with_itself
    if with_tables.abstention and with_itself.abstention:
        return Outcome(abstention=f"{with_tables.abstention} {with_itself.abstention}")
    return Outcome()
