"""Rows that are dropped or doubled on the way to a model."""

import re
from collections.abc import Iterator

from cred_utils.detectors.data_integrity.analysis import Analysis, Model
from cred_utils.detectors.data_integrity.changes import Selection
from cred_utils.detectors.data_integrity.disclosure import Manuscript, gives_number, names_column, numbers_in
from cred_utils.detectors.data_integrity.suspects import Suspect
from cred_utils.detectors.data_integrity.syntax import COMPARISONS, ORDERINGS, atoms, has_purpose, number
from cred_utils.detectors.result import graded
from cred_utils.package.code import Node

_RESIDUALS = {"resid", "residuals", "rstandard", "rstudent", "cooks.distance", "dfbeta", "dfbetas", "dffits", ".resid"}
_BY_SIZE = ORDERINGS | {"between", "%between%", "inrange", "which.max", "which.min", "order", "nlargest", "nsmallest"}
_BY_RANK = {"slice_max", "slice_min", "top_n", "arrange"}
_RANKS = {"quantile", "percentile", "sd", "std", "rank", "ntile", "percent_rank", "scale", "median", "mean", "IQR"}
_PRESENCE = {"is.na", "isna", "notna", "isnull", "notnull", "is.finite", "is.nan", "missing", "mi", "is.null"}
_DROPS = re.compile(
    r"(?i)\b(?:exclu[ds]|drop|remov|omit|discard|trim|restrict|limit(?:ed|ing)?\b|keep|retain|requir|eliminat|filter"
    r"|screen|split|subsample|separately)|\bsample (?:includes|consists|comprises|is)"
    r"|\b(?:at least|(?:more|fewer|less|greater) than|above|below|exceed\w*)[- ]|[≥≤<>]"
)
_EXTREMES = re.compile(
    r"(?i)\btrim(?:s|med|ming)?\b|\b(?:exclu[ds]|drop|remov|omit|discard|without)[^.;]{0,80}"
    r"(?:outlier|extreme|implausib|percentile|\b(?:top|bottom|largest|smallest|highest|lowest)\b|standard deviations)"
    r"|outliers? [^.;]{0,60}(?:exclu[ds]|drop|remov|omit|discard)"
)
_TRIMS = re.compile(r"(?i)\btrim(?:s|med|ming)?\b")
_SPLITS = re.compile(
    r"(?i)(?:above|below|at)[- ](?:the )?(?:\w+ )?(?:median|mean|average)|ter[ct]ile|quartile|quintile"
)


def dropped_rows(code: Analysis, paper: Manuscript) -> Iterator[Suspect]:
    for selection in code.selections:
        distinct: dict[frozenset[str], Model] = {}
        if not (first := code.models_after(selection.step)[:1]):
            continue
        columns = {name for each in code.reads(selection.condition) for name in code.sources(each)}
        related = [
            model for name in sorted(columns & code.outcomes)[:10] for model in code.models_of(selection.step, [name])
        ]
        for model in related[:30] + first:
            distinct.setdefault(model.outcomes, model)
        judged = (_judge(selection, model, code, paper) for model in distinct.values())
        if suspect := next(filter(None, judged), None):
            yield suspect


def outcome_tests(condition: Node, model: Model, code: Analysis, depth: int = 2) -> list[Node]:
    """The comparisons by size that a condition makes on a model's outcome, through flags and variables too."""
    found = []
    for part in code.parts(condition):
        is_extreme = part.name in {"==", "!="} and any(each.is_call("max", "min") for each in part.children)
        if part.kind != "name" and (part.name in _BY_SIZE or is_extreme):
            found += [part] if _measures(part.children, model, code) else []
        elif part.is_call(*_BY_RANK):
            found += [part] if _measures(part.children[1:2], model, code) else []
        elif depth and part.column and part.column not in model.outcomes and not code.is_treatment(part.column):
            flags = [each for each in code.definitions.get(part.column, [])[:5] if code.feeds(each.step, model)]
            found += [test for each in flags for test in outcome_tests(each.value, model, code, depth - 1)]
    return found


def is_validity(test: Node, code: Analysis) -> bool:
    """Whether a comparison only keeps a value in the range that a count, a share or a logarithm can have."""
    limits = [value for each in test.children if isinstance(value := code.program.constant(each), float)]
    return bool(limits) and all(x in {0, 1, 100} or re.fullmatch(r"-?9{2,}[0-9]?|-6{4,}", f"{x:.0f}") for x in limits)


def _measures(sides: list[Node], model: Model, code: Analysis) -> bool:
    """Whether an expression takes its size from the outcome or a residual."""
    names = {name for side in sides for name in code.amounts(side)}
    names = {name for name in names if not code.is_treatment(name) and name not in model.fit.regressors}
    by_outcome = bool(names & model.measures) or any(
        _is_statistic_of(change.value, model, code) for name in names for change in code.definitions.get(name, [])[:5]
    )
    return by_outcome or any(_has_residual(side, code) for side in sides)


def _is_statistic_of(value: Node, model: Model, code: Analysis) -> bool:
    """Such as the outcome's rank, its z-score or its change, with no other column in it."""
    amounts = set(code.amounts(value))
    return bool(amounts) and amounts <= model.measures


def _has_residual(node: Node, code: Analysis) -> bool:
    predictions = code.program.calls("predict") if node.source.language == "Stata" else []
    residuals = [each for each in predictions if any(re.match("r|cook|dfb", part.key or "") for part in each.children)]
    if code.reads(node) & {part.value for each in residuals for part in each.positional[-1:]}:
        return True
    values = [each.value for name in code.reads(node) for each in code.definitions.get(name, [])[:5]]
    return any(part.name in _RESIDUALS for each in (node, *values) for part in code.parts(each))


def _judge(selection: Selection, model: Model, code: Analysis, paper: Manuscript) -> Suspect | None:
    condition = selection.condition
    if condition.is_call("order") or any(each.key == "on" for each in selection.step.children):
        return None
    if condition.name in {"==", "!=", "%in%"} and condition.children[-1].kind == "name":
        return None  # a look-up by name
    if selection.is_ranked:
        tests = [condition] if _measures([condition], model, code) else []
    else:
        tests = outcome_tests(condition, model, code)
    # A joint condition singles out the rows with a certain outcome in one group: `!(treated & employed == 1)`.
    clauses = [each for each in atoms(condition) if each.name not in _PRESENCE]
    compared = [each for each in clauses if each.name in COMPARISONS and number(each.children[-1]) is not None]
    own = [each for each in compared if _measures(each.children, model, code)]
    group = sorted(code.reads(*(each for each in clauses if each not in own)) - model.outcomes) if own else []
    tests = tests or (own if any(map(code.is_treatment, group)) else [])
    if not tests or code.is_dead(condition) or code.is_repeated(condition):
        return None
    columns = code.reads(condition, *tests)
    treatment = next((name for name in sorted(columns - model.outcomes) if code.is_treatment(name)), None)
    by_residual = any(_has_residual(test, code) for test in tests)
    if not (by_residual or treatment or group):
        tests = [test for test in tests if not is_validity(test, code)]
    if not tests or model.fit.outcome in code.covariates and not (by_residual or treatment):
        return None
    if _is_disclosed(tests, columns, bool(treatment), by_residual, code, paper):
        return None
    basis = "a model's residuals" if by_residual else "the outcome"
    basis += f" together with `{treatment or group[0]}`" if treatment or group else ""
    reason = f"Rows are selected by {basis} before the model is fitted, and the manuscript does not say so"
    is_joint = (
        treatment and treatment in condition.text and (condition.name == "!" or code.is_main_treatment(treatment))
    )
    is_own_test = not set(tests).isdisjoint(condition.walk())
    is_shown = (is_joint or by_residual) and is_own_test and not has_purpose(condition, model.fit.call)
    confidence = graded(90 if treatment or by_residual else 60, is_shown=is_shown)
    return Suspect(condition, "DAT-OUTCOME", reason, confidence, model.fit.call)


def _is_disclosed(
    tests: list[Node], columns: set[str], by_treatment: bool, by_residual: bool, code: Analysis, paper: Manuscript
) -> bool:
    parts = [part for test in tests for part in code.parts(test)]
    limits = [value for part in parts if (value := number(part)) and value != 1]
    by_rank = not limits or any(part.name in _RANKS for part in parts)

    def describes(text: str) -> bool:
        if by_treatment and not (re.search(r"(?i)treat|control", text) and gives_number(text, limits) >= bool(limits)):
            return False
        if by_residual:
            return bool(re.search(r"(?i)\bresiduals\b|residual [^.]{0,30}\d|influential|cook's|outlier", text))
        is_named = names_column(text, columns)
        if _EXTREMES.search(text):
            is_general = (
                by_rank and not any(numbers_in(text)) and re.search(r"(?i)outliers|trim|extreme (?:val|obs)", text)
            )
            return gives_number(text, limits) or bool(is_general) or not limits and is_named
        if by_rank:  # a split into halves or quarters, each of which is reported
            return is_named and bool(_SPLITS.search(text)) and all(0.2 <= x <= 0.8 or x in {2, 3, 4, 5} for x in limits)
        return (is_named or not by_treatment) and gives_number(text, limits)

    is_owned = by_rank and not by_treatment and not by_residual and paper.saying(_TRIMS)
    return bool(is_owned) or any(map(describes, paper.saying(_DROPS)))
