"""Fixed effects and weights."""

import re

from cred_utils.detectors.paper_code.analysis import Analysis
from cred_utils.detectors.paper_code.claims import WE, Claim, Paper
from cred_utils.detectors.paper_code.compare import Outcomes, Verdict, conflict
from cred_utils.detectors.paper_code.levels import PERIODS, column_levels, stated_levels
from cred_utils.detectors.paper_code.words import Words, shared, words
from cred_utils.detectors.result import graded
from cred_utils.package.code import HOLE, Fit

_MODEL = r"regressions?|models?|specifications?|estimat\w+|observations|cells|least squares"
_WEIGHTED = (
    r"(?:\b(?:are|is|were|all|and)|,|regressions?|estimates|OLS) (?:then |also )?weighted (?:by|using|with) "
    r"|\b(?:we|I) (?:also )?weight\b|\bweighted least squares|\bWLS\b|\bweighting (?:each \w+ |observations |\w+ )?by "
    rf"|(?:population|survey|employment|enrol+ment)-weighted (?:{_MODEL}|OLS|TWFE)"
    r"|\b(?:use|uses|using|with|apply|applies) (?:the )?(?:[\w-]+ ){0,2}"
    r"(?:population|survey|sampling|person|analytic) weights"
    r"|\bweights\b[^.;]{0,25}(?:reflect|proportional to|equal to) [^.;]{0,20}population"
)
_INCLUDES = re.compile(
    r"(?i)\Awhere\b|\b(?:includ|add(?:s|ing)?\b|control|specification|regression|column|estimat)| \| "
)
_TIMES = PERIODS | {"cohort"}
_NOT_A_MODEL = (
    r"\b(?:means?|averages?|aggregat\w+|collaps\w+|prevalence|shares|statistics|index|kernel|distance|variance"
    r"|(?:cohort|group)[ -]size)\b"
)


def fixed_effects(paper: Paper, code: Analysis) -> Outcomes:
    fits = [
        fit
        for fit in code.fits
        if fit.estimator not in {"callaway-santanna", "rd", "synthetic-control", "synthetic-did"}
    ]
    effects = {fit: [column_levels(term, code) for term in _effect_terms(fit)] for fit in fits}
    main = [fit for fit in code.main_fits if fit in effects]
    stated: list[tuple[Claim, int, list[Words]]] = []
    for claim, match in paper.find(r"(?:fixed[ -]effects|\bFEs?\b)", hint="fixed|fe"):
        before = claim.text[: match.start()].rstrip(" -").split(" ")[-9:]
        phrases = (" ".join(before[start:]) for start in range(len(before)))
        levels = next(filter(None, map(stated_levels, phrases)), [])
        if (
            levels
            and "residuali" not in claim.lower
            and not re.search(r"(?:by|×|x|and-)\Z", " ".join(before[:-1]))
            and not re.search(r"\| (?:No|–|—)", claim.text)
        ):
            stated.append((claim, match.start(), levels))
    used = {level for levels in effects.values() for level in levels}
    reported: set[Words] = set()
    for claim, at, levels in sorted(stated, key=lambda each: (each[0].is_side, "where" not in each[0].lower)):
        for level in levels:
            if any(level <= each for each in used):
                yield Verdict.AGREES
            elif not main or not _INCLUDES.search(claim.text) or _may_be(level, fits, effects):
                yield Verdict.UNDECIDED
            elif level not in reported:
                reported.add(level)
                fit = next((fit for fit in main if fit.fixed_effects), main[0])
                name = "-by-".join(sorted(level))
                rationale = f"The paper includes {name} fixed effects, but no model in the code has them."
                yield conflict(claim, at, code, fit.nodes.get("formula", fit.call), "PCI-EST", rationale, 75)


def _effect_terms(fit: Fit) -> list[str]:
    dummies = [
        term for term in fit.regressors if re.fullmatch(r"i\([\w.]+\)|(?:(?:as\.)?factor\([\w.]+\)[:*]?){2}", term)
    ]
    return [*fit.fixed_effects, *dummies]


def _may_be(level: Words, fits: list[Fit], effects: dict[Fit, list[Words]]) -> bool:
    """Whether some term may stand for the level: one that could not be read, a plain regressor, or another period."""
    for fit in fits:
        if HOLE in "".join((*fit.regressors, *fit.fixed_effects)):
            return True
        if any(level <= words(term) for term in fit.regressors if "(" not in term):
            return True
        for term, known in zip(_effect_terms(fit), effects[fit], strict=True):
            if (level <= _TIMES and known and known <= _TIMES) or (not known and _may_mean(term, level)):
                return True
    return False


def _may_mean(term: str, level: Words) -> bool:
    """A column of unknown meaning may be any single level, unless it is plainly a time and the level is not."""
    if len(level) > 1:
        return bool(shared(level, words(term))) or "^" in term
    return level <= _TIMES or not re.search(r"(?i)time|period|date", term)


def weights(paper: Paper, code: Analysis) -> Outcomes:
    if not code.main_fits:
        return
    weighted = [fit for fit in code.fits if fit.weights]
    main = [fit for fit in code.main_fits if fit.weights]
    claims = [
        (claim, match.start())
        for claim, match in paper.find(_WEIGHTED, hint="weight|wls")
        if re.search(r"regressions?\b|standard errors|least squares", claim.lower)
        or (re.search(_MODEL, claim.lower) and not re.search(_NOT_A_MODEL, claim.lower) and "Data" not in claim.section)
    ]
    has_trace = bool(weighted or re.search(r"(?i)weights?\w* ?=|\bWLS|weighted (?:reg|est|model)", code.text))
    for claim, at in claims:
        if main or (weighted and claim.is_side):
            yield Verdict.AGREES
        elif (has_trace and not claim.is_about_main) or re.search(
            r"[Ff]ig|line|[Ss]ummary|[Dd]escriptive", f"{claim.text} {claim.section}".replace("aseline", "")
        ):
            yield Verdict.UNDECIDED
        else:
            which = "the main models have" if weighted else "the code's models have"
            yield conflict(
                claim,
                at,
                code,
                code.main_fits[0].call,
                "PCI-EST",
                f"The paper says that estimates are weighted, but {which} no weights.",
                graded(80, is_shown=claim.is_about_main and not has_trace),
            )
    unweighted = (
        rf"(?:{_MODEL})[^.;]{{0,20}} (?:are|is) (?:unweighted|not weighted|weighted equally)"
        rf"|\bunweighted (?:{_MODEL}|OLS)|{WE} do not (?:weight|use \w+ weights)"
    )
    for claim, match in paper.find(unweighted, hint="weight"):
        is_general = claim.is_about_main and len(main) == len(code.main_fits)
        if is_general or len(weighted) == len(code.fits):
            rationale = f"The paper says that estimates are unweighted, but the code weights by `{main[0].weights}`."
            node, confidence = main[0].nodes.get("weights", main[0].call), graded(80, is_shown=claim.is_about_main)
            yield conflict(claim, match.start(), code, node, "PCI-EST", rationale, confidence)
        else:
            yield Verdict.AGREES
