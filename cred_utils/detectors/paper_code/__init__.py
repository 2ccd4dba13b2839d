"""The paper–code check: sets what the manuscript says was done against what the scripts do.

Scripts can do one thing in many ways that no rule reads. So a statement is reported as unmet only if the code also
holds no trace of it, and a step as unstated only if it leads to the main model. It is a finding only where the two
sides are tied by the name of a method or of its option. Where shared words tie them, it is a lead.
"""

import re
from collections import Counter

from cred_utils.codebook import Finding
from cred_utils.detectors.paper_code import (
    adoption,
    constants,
    controls,
    events,
    exclusions,
    inference,
    methods,
    options,
    ranges,
    specification,
    splits,
    thresholds,
    timing,
    variables,
)
from cred_utils.detectors.paper_code.analysis import Analysis
from cred_utils.detectors.paper_code.claims import NUMBER, read_paper
from cred_utils.detectors.paper_code.compare import Verdict
from cred_utils.detectors.result import CheckResult, as_lead, by_confidence
from cred_utils.package.code import read_program
from cred_utils.package.files import Package

__all__ = ["check"]

RULES = {
    "standard errors": (inference.clustering, inference.robust_errors, inference.replications, options.wild_weights),
    "estimators and their settings": (
        options.estimator_options,
        options.aggregation,
        options.anticipation,
        options.bandwidth,
        options.quoted_arguments,
        methods.absent_methods,
    ),
    "fixed effects, weights and controls": (
        specification.fixed_effects,
        specification.weights,
        controls.listed_controls,
        controls.no_controls,
    ),
    "the sample": (
        ranges.sample_years,
        ranges.sample_ages,
        exclusions.stated_exclusions,
        exclusions.unstated_exclusions,
    ),
    "cut-offs": (thresholds.stated_thresholds, thresholds.unstated_thresholds),
    "treatment timing": (
        timing.post_period,
        timing.start_months,
        events.reference_period,
        timing.cohort_shifts,
        timing.always_treated,
        adoption.adoption_dates,
    ),
    "variables and constants": (
        variables.logarithms,
        splits.split_statistics,
        splits.quantile_groups,
        variables.rates,
        splits.recodes,
        variables.transformations,
        constants.named_constants,
        constants.distributions,
    ),
}


def check(package: Package) -> CheckResult:
    """Nothing is run. A statement that no rule recognises is in neither count."""
    if not package.scripts:
        return CheckResult(unchecked={"manuscripts with no code to compare": 1})
    paper, code = read_paper(package), Analysis(read_program(package.scripts))
    findings = []
    checked: Counter[str] = Counter()
    unchecked: Counter[str] = Counter()
    for topic, rules in RULES.items():
        for outcome in (outcome for rule in rules for outcome in rule(paper, code)):
            if outcome is Verdict.UNDECIDED:
                unchecked[f"statements about {topic} that could not be tied to code"] += 1
            else:
                checked[f"statements about {topic} compared with the code"] += 1
                findings += [outcome] if isinstance(outcome, Finding) else []
    if package.unread_code:
        findings = list(map(as_lead, findings))
    return CheckResult(_distinct(findings), dict(checked), dict(unchecked))


def _distinct(findings: list[Finding]) -> tuple[Finding, ...]:
    """The most certain of those with the same reason, the same two places, or the same number on one line of code."""
    kept = []
    seen: set[object] = set()
    for finding in by_confidence(findings):
        places = frozenset(filter(None, [finding.place, finding.counterpart]))
        in_code = [place for place in places if not place.file.lower().endswith(".tex")]
        numbers = {(place, number) for place in in_code for number in re.findall(NUMBER, finding.rationale)}
        keys = {finding.rationale, places, *numbers}
        if not keys & seen:
            kept.append(finding)
            seen |= keys
    return tuple(kept)
