"""Methods that the paper says it applied and of which the code holds no trace."""

import re
from typing import NamedTuple

from cred_utils.detectors.paper_code.analysis import Analysis
from cred_utils.detectors.paper_code.claims import WE, Claim, Paper
from cred_utils.detectors.paper_code.compare import Outcomes, Verdict, conflict
from cred_utils.detectors.result import graded


class Method(NamedTuple):
    """`hint` finds the paper's words, `stated`, quickly. `trace` is any sign of it in a script or its comments."""

    name: str
    hint: str
    stated: str
    trace: str
    kind: str = "PCI-EST"


# No one applies these without naming them.
NAMED = (
    Method("a probit model", "probit", r"\bprobit", r"probit"),
    Method(
        "a Poisson model",
        "poisson|ppml",
        r"poisson (?:regression|model|pseudo|quasi|specif|QML|fixed)|\bPPML",
        r"pois|ppml",
    ),
    Method("a negative binomial model", "binomial", r"negative binomial", r"negbin|\.nb|nbreg|negative.?binomial"),
    Method("a Tobit model", "tobit", r"\btobit", r"tobit|censreg|survreg"),
    Method("limited-information maximum likelihood", "liml|limited", r"\bLIML\b|limited.information maximum", r"liml"),
    Method(
        "a wild bootstrap", "wild", r"wild[ -](?:cluster[ -])?bootstrap", r"wild|boottest|rademacher|mammen|webb|wcb"
    ),
    Method(
        "Conley standard errors",
        "conley",
        r"conley(?: \S+)? (?:spatial|standard|HAC|SEs)",
        r"conley|spatial.?hac|acreg",
    ),
    Method(
        "Driscoll–Kraay standard errors", "driscoll", r"driscoll", r"driscoll|\bDK\b|vcovSCC|xtscc|groupsum|\"kernel\""
    ),
    Method("Newey–West standard errors", "newey", r"newey", r"newey|\bNW\b|HAC|driscoll|\bDK\b|bartlett"),
    Method(
        "winsorising",
        "winsori",
        r"winsori[sz]",
        r"winsor|quantile|percentile|pctile|squish|\bclip\(|pmin\(|\bcap(?:s|ped|ping)?\b",
        "PCI-VAR",
    ),
    Method(
        "the Sun–Abraham estimator",
        "abraham",
        r"sun(?:.| and | & )abraham(?: \(\d+\))? (?:interaction|estimat|event)",
        r"sunab|abraham|eventstudyinteract|interaction.weighted",
    ),
    Method(
        "the Callaway–Sant'Anna estimator",
        "callaway",
        r"callaway(?:.| and | & )sant.anna(?: \(\d+\))? (?:estimat|doubly|group)",
        r"att_?gt|callaway|csdid",
    ),
    Method("an imputation estimator", "imputation", r"imputation estimator", r"imputation|did2s|fect|borusyak"),
    Method("quantile regression", "quantile", r"quantile regression", r"\brq\b|quantreg|qreg|quantile|\brif"),
    Method("HonestDiD bounds", "honest", r"HonestDiD|honest DiD", r"honest|rambachan|relative.?magn|m.?bar"),
    Method("a Goodman-Bacon decomposition", "bacon", r"bacon(?: \(\d+\))? decomposition", r"bacon"),
    Method("a density test", "mccrary", r"McCrary(?: \(\d+\))? (?:density )?test", r"mccrary|density|manipul"),
    Method("a donut design", "donut|doughnut", r"do(?:ugh)?nut", r"do(?:ugh)?nut|hole|abs\([^()]*\) *>"),
    Method(
        "Oster bounds", "oster", r"\bOster(?:'s)?(?: \(\d+\))? (?:bound|δ|delta)", r"oster|sensemakr|psacalc|robomit"
    ),
    Method("an Anderson–Rubin test", "rubin", r"Anderson.Rubin", r"anderson|\bAR\b|_ar\b|\bar_|weakiv|ivreg2|ivdiag"),
    Method("synthetic difference-in-differences", "synthetic", r"synthetic (?:difference|DiD)", r"synth|sdid"),
)
# These can be written by hand, or done before the data reach the package.
UNNAMED = (
    Method(
        "a correction for multiple testing",
        "bonferroni|holm|benjamini|romano",
        r"bonferroni|\bholm\b|benjamini|romano.wolf",
        r"p\.adjust|bonferroni|holm|benjamini|wolf|multipletests|fdr",
    ),
    Method(
        "trimming",
        "trim|top|bottom",
        r"\btrim(?:med|s)?\b[^.;]{0,60}(?:percentile|top|bottom)"
        r"|(?:drop|exclud|remov)\w+ [^.;]{0,40}(?:top|bottom) (?:\d|one|five)[\d.]* ?(?:%|percent)",
        r"\btrim(?!ws)|winsor|quantile|percentile|pctile|ntile|rank",
        "PCI-VAR",
    ),
    Method(
        "the inverse hyperbolic sine",
        "hyperbolic|sinh|ihs",
        r"inverse hyperbolic sine|\ba(?:rc)?sinh|\bIHS\b",
        r"asinh|arcsinh|\bihs|_ihs|hyperbolic sine",
        "PCI-VAR",
    ),
    Method(
        "an adjustment for inflation",
        "flat|dollars",
        r"\bdeflat(?:ed?|ing)\b|(?:adjusted|adjust \w+) for inflation|inflation-adjusted"
        r"|(?:constant|real) (?:19|20)\d\d (?:US )?dollars",
        r"deflat|cpi|inflation|real_(?!data)|_real\b(?<!years_real)|real (?:wage|earn|dollar|term|income|price)"
        r"|\bpce|parit|price.?index",
        "PCI-VAR",
    ),
    Method(
        "unit-specific time trends",
        "-specific",
        r"\w+-specific (?:linear |quadratic )?(?:time )?trends",
        r"trend(?<!pre.trend)(?<!pretrend)(?<!parallel.trend)(?!s)|specific.{0,15}trend"
        r"|\w\[+(?:year|time\w*|t)\]|[:*] ?(?:year|time)|#c\.",
    ),
    Method(
        "matching",
        "matching|coarsened|entropy",
        r"propensity[ -]score matching|nearest[ -]neighbou?r matching|coarsened exact|entropy balanc",
        r"matchit|matching|psmatch|\bcem\b|ebal|weightit|nnmatch|pscore",
    ),
    Method("a jackknife", "jack", r"jack-?knife", r"jack|\bCRV?3\b|\bHC3|augsynth\("),
    Method(
        "randomisation inference",
        "randomi|permutation",
        r"randomi[sz]ation inference|permutation (?:test|inference|p-value)",
        r"perm|randomi[sz]ation|shuffle|placebo|\bri_",
    ),
    Method(
        "two-stage least squares",
        "two-stage|2sls",
        r"two-stage least squares|\b2SLS",
        r"2sls|tsls|ivreg|\biv|_iv|instrument|fuzzy|first.stage",
    ),
    Method(
        "inverse-variance weighting",
        "precision|inverse",
        r"(?:precision|inverse[ -]variance)[ -]weight",
        r"precision.?weight|inverse.?var|1 ?/ ?\(?[\w$]*(?:se|var)|rma\(",
    ),
    Method("a stacked design", "stacked", r"stacked (?:DiD|difference|regression|event)", r"stack"),
)
_DONE = re.compile(
    rf"{WE} (?:\w+ ){{0,2}}(?:us|estimat|report|implement|appl|comput|includ|add|employ|winsori|trim|deflat"
    r"|convert|adjust|interpolat|drop|exclud|take|run|fit|construct|transform|supplement|conduct)"
    r"|\b(?:[Cc]olumn|[Pp]anel|[Mm]odel|[Ss]pecification|[Rr]egression)s? (?:\S+ )?(?:report|use|add|include)"
    r"|\b(?:errors|SEs|values|intervals|[Ii]nference) (?:\w+ ){0,2}(?:from|based on|via|use|using)\b"
)
_RESULT = re.compile(
    r"(?:(?!\b(?:would|could|might|may|can|which|that)\b)[^,;.]){0,80}?"
    r" (?:(?:yield|give|produce)s? [^,;]{0,40}(?:\d|similar|identical)|confirms?\b"
    r"|(?:is|are|remains?) (?:\w+ly )?(?:identical|similar|unchanged)|do(?:es)? not (?:\w+ly )?(?:change|alter|affect))"
)


def absent_methods(paper: Paper, code: Analysis) -> Outcomes:
    """The paper must say that it applied the method. For a finding it must also give a result of it."""
    for method in (*NAMED, *UNNAMED) if code.fits else ():
        found = list(paper.find(method.stated, hint=method.hint))
        results = [(claim, match) for claim, match in found if _gives_result(claim, match)]
        claims = results or [(claim, match) for claim, match in found if _DONE.search(claim.text, 0, match.end() + 5)]
        if claims and re.search(method.trace, code.text, re.IGNORECASE):
            yield Verdict.AGREES
        elif claims:
            claim, match = min(claims, key=lambda each: each[0].is_side)
            rationale = f"The paper reports {method.name}, but no script holds any trace of it."
            confidence = graded(85, is_shown=results and method in NAMED)
            yield conflict(claim, match.start(), code, code.anchor, method.kind, rationale, confidence)


def _gives_result(claim: Claim, match: re.Match[str]) -> bool:
    """Whether it labels a row of numbers, stands in a note or caption, or is said to give something."""
    if claim.origin.kind == "data":
        return " | " not in claim.text[: match.start()] and bool(re.search(r" \| [^|]*\d\.\d", claim.text))
    is_note = claim.origin.kind in {"table note", "figure note", "caption"}
    return is_note or bool(_RESULT.match(claim.text, match.end()))
