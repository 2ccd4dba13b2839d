"""The prose–table check: ties what the text says to cells of its tables, and reports where they conflict."""

import re
from collections import Counter, defaultdict

from cred_pipeline.checks.prose_table.claims import Claim, read_claims
from cred_pipeline.checks.prose_table.conflicts import against_table
from cred_pipeline.checks.prose_table.consistency import is_testable, within_sentence, within_table
from cred_pipeline.checks.prose_table.context import Contexts
from cred_pipeline.checks.prose_table.entries import Entry, read_entries
from cred_pipeline.checks.prose_table.figures import Figure
from cred_pipeline.checks.prose_table.significance import attach_significance
from cred_pipeline.checks.prose_table.slips import with_slips
from cred_pipeline.checks.prose_table.ties import Reading, read_ties
from cred_pipeline.checks.prose_table.units import unit_findings
from cred_pipeline.checks.result import CheckResult, as_lead, by_confidence
from cred_pipeline.package.files import Package
from cred_pipeline.package.prose import Sentence, sentences
from cred_pipeline.package.tables import paper_tables
from cred_utils.codebook import Finding


def check(package: Package) -> CheckResult:
    """A number that cannot be tied to a cell is counted as unchecked, never as right or wrong."""
    tables, prose = paper_tables(package), sentences(package)
    by_table = {table: read_entries(table) for table in tables}
    contexts = Contexts(prose, tables)
    claims: list[Claim] = []
    previous: list[Claim] = []
    for position, sentence in enumerate(prose):
        own = read_claims(sentence, position) if sentence.kind != "table note" else []
        attach_significance(own, sentence, previous)
        claims += own
        previous = own
    entries = [entry for table in tables for entry in by_table[table]]
    readings = list(with_slips(read_ties(claims, entries, contexts), entries, contexts))
    by_claim = _about_claims(readings, prose, entries)
    reported = {place for finding in by_claim.values() for place in (finding.place, finding.counterpart)}
    others = [*filter(None, map(within_table, by_table.values()))]
    others = others if len(others) < 3 else []  # a fault in many tables is a convention, or a legend that was misread
    findings = [*by_claim.values(), *(finding for finding in others if finding.place not in reported)]
    tied = sum(bool(reading.firm or reading.claim in by_claim) for reading in readings)
    estimates = [is_testable(entry) for entry in entries if entry.is_estimate]
    return CheckResult(
        by_confidence(findings),
        {
            "numbers in the text compared with a table cell": tied,
            "estimates in tables compared with their own stars, p-value or interval": sum(estimates),
        },
        {
            "numbers in the text that could not be tied to a table cell": len(readings) - tied,
            "estimates in tables with no two statistics to compare": len(estimates) - sum(estimates),
        },
    )


def _about_claims(readings: list[Reading], prose: tuple[Sentence, ...], entries: list[Entry]) -> dict[Claim, Finding]:
    """At most one report for a claim. A fault that the text repeats is reported where it first stands.

    Wording that recurs is more often a convention that was misread than a slip, so it is a lead.
    """
    units = dict(unit_findings(readings, prose))
    is_corrected = any(re.search(r"bias[- ]correct|rdrobust", sentence.plain) for sentence in prose)
    p_values = Counter(each.p.value for each in (*entries, *(reading.claim for reading in readings)) if each.p)
    p_values.update(each.value.value for each in entries if each.is_p_value)
    earlier: dict[tuple[str | None, object], list[tuple[Claim, Figure | None]]] = defaultdict(list)
    found: dict[Claim, Finding] = {}
    for reading in readings:
        claim = reading.claim
        claim.is_other_p = bool(claim.p and claim.relation == "=" and p_values[claim.p.value] > 1)
        if finding := (
            against_table(reading, entries=len(entries))
            or units.get(claim)
            or within_sentence(reading, is_bias_corrected=is_corrected)
        ):
            tie = reading.ties[0][0] if reading.ties else None
            said = claim.value and claim.value.times(1 / tie.scale if tie else 1)
            others = earlier[finding.code, tie.entry.value[:2] if tie else finding.rationale]
            alike = (each for each, other in others[-20:] if said == other or (said and other and said.fits(other)))
            if not (first := next(alike, None)):
                others.append((claim, said))
                found[claim] = finding
            elif finding.code != "PTI-NUM":
                found[first] = as_lead(found[first])
    return found
