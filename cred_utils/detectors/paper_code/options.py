"""Named settings of an estimator: kernel, polynomial, bandwidth, comparison group, bootstrap weights and the like."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import partial

from cred_utils.detectors.paper_code.analysis import Analysis, target
from cred_utils.detectors.paper_code.claims import NUMBER, Paper, as_number
from cred_utils.detectors.paper_code.compare import Outcomes, Stated, Used, Verdict, always, conflict, reconcile
from cred_utils.package.code import HOLE, Fit
from cred_utils.package.code.program import as_text

_UNITS = r"(?: \w+){0,2}"
_AS_CONTROLS = r"(?: \(?[\w-]+\)?){0,3} (?:serv\w+ )?as (?:the |our |my |a )?(?:\w+ )?(?:controls?|comparisons?)\b"
_ORDER = r"polynomials? (?:of )?(?:order|degree):? (?:of )?"


def _group(name: str) -> str:
    return (
        rf"(?<!\d )(?<!relative to the )(?<!part of the ){name}"
        rf"(?:{_AS_CONTROLS}|{_UNITS} (?:comparison|control)s?\b(?! units| states))"
        rf"|(?:comparison|control) group(?::| is| consists of| comprises) (?:the |all |only )?{name}"
    )


@dataclass(frozen=True)
class Option:
    """`stated` maps each value to the paper's ways of saying it; `spellings` maps the code's first letters to it."""

    topic: str
    estimator: str
    key: str
    hint: str
    stated: dict[str, str]
    spellings: dict[str, str] = field(default_factory=dict)
    unless: str = r"(?!)"


OPTIONS = (
    Option(
        "the kernel",
        "rd",
        "kernel",
        "kernel",
        {
            "triangular": r"triangular",
            "uniform": r"uniform|rectangular",
            "Epanechnikov": r"epanechnikov",
            "Gaussian": r"gaussian",
        },
        {"tri": "triangular", "uni": "uniform", "epa": "Epanechnikov"},
        unless=r"density|Conley|HAC|OLS|equivalent",
    ),
    Option(
        "the local polynomial",
        "rd",
        "p",
        "local|polynomial",
        {
            "linear": rf"local(?:ly)?[ -]linear|first-order (?:local )?polynomial|{_ORDER}(?:1|one)\b",
            "quadratic": (
                rf"local(?:ly)?[ -]quadratic|(?:second-order|quadratic) (?:local )?polynomial|{_ORDER}(?:2|two)\b"
            ),
            "cubic": rf"local(?:ly)?[ -]cubic|(?:third-order|cubic) (?:local )?polynomial|{_ORDER}(?:3|three)\b",
        },
        {"1": "linear", "2": "quadratic", "3": "cubic"},
        unless=r"bias|density|global|[Ff]itted|[Ll]ines|curves|OLS|parametric",
    ),
    Option(
        "the bandwidth selector",
        "rd",
        "bwselect",
        "bandwidth",
        {
            "MSE-optimal": r"\bMSE\)?[ -]optimal",
            "CER-optimal": r"\bCER\)?[ -]optimal|coverage[ -]error(?:[ -]rate)?[ -]optimal",
            "cross-validation": r"cross-validat",
        },
        {"mse": "MSE-optimal", "cer": "CER-optimal"},
    ),
    Option(
        "the comparison group",
        "callaway-santanna",
        "control_group",
        "treated|adopting",
        {
            "never-treated units": _group(r"never[ -]treated"),
            "not-yet-treated units": _group(r"(?:not[ -]yet[ -]treated|only later[ -](?:adopting|treated))"),
        },
        {"never": "never-treated units", "notyet": "not-yet-treated units"},
        unless=(
            r"never[ -]treated.{0,30}\b(?:or|and)\b.{0,20}not[ -]yet"
            r"|not[ -]yet.{0,40}\b(?:or|and|plus)\b.{0,20}never|Abraham|TWFE|serve as never"
            r"|\A(?!.*\b(?:[Ww]e|I|[Oo]ur|[Mm]y)\b).*\b(?:estimators?|approach|method|framework)\b"
        ),
    ),
    Option(
        "the estimation method",
        "callaway-santanna",
        "est_method",
        "doubly|inverse|ipw|outcome regression|outcome-regression",
        {
            "doubly robust": r"doubly[ -]robust",
            "inverse probability weighting": r"inverse[ -]probability[ -]weight|\bIPW\b",
            "outcome regression": r"outcome[ -]regression",
        },
        {"dr": "doubly robust", "ipw": "inverse probability weighting", "reg": "outcome regression"},
        unless=r"combin|either|component|\bboth\b|propensity score.*outcome regression"
        r"|\A(?!.*\b(?:[Ww]e|I|[Oo]ur|[Mm]y)\b)",
    ),
    Option(
        "the base period",
        "callaway-santanna",
        "base_period",
        "base",
        {
            value: rf"{value}\W{{1,3}}base[ _]period|base[ _]period(?: to| is| =)\W{{1,3}}{value}"
            for value in ("universal", "varying")
        },
    ),
)
_WILD_WEIGHTS = ("Rademacher", "Mammen", "Webb")
_AGGREGATES = {
    "simple": (
        r"simple (?:weighted )?(?:average|aggregat\w+|ATT)|proportional to (?:cohort|group) size"
        r"|(?:cohort|group)[ -]size weights"
    ),
    "calendar": r"(?:overall|aggregate) ATT [^.;]{0,60}calendar[ -]time (?:average|effects)",
    "dynamic": r"(?:overall|aggregate) ATT [^.;]{0,40}(?:equal|unweighted)[^.;]{0,50}event[ -](?:time|study)",
}


def estimator_options(paper: Paper, code: Analysis) -> Outcomes:
    for option in OPTIONS:
        fits = [fit for fit in code.fits if fit.estimator == option.estimator]
        if fits:
            used = fit_uses(code, fits, option.key, lambda text, option=option: _spelled(text, option.spellings))  # type: ignore[misc]
            yield from reconcile(
                _stated(paper, option.stated, option.hint, option.unless),
                used,
                code,
                topic=option.topic,
                has_trace=partial(_is_typed, option.spellings, code),
                is_named=always,
            )


def fit_uses(code: Analysis, fits: list[Fit], key: str, read: Callable[[str], str | float]) -> Iterator[Used]:
    """Each value that an option takes, over loops too."""
    main = set(code.main_fits)
    for fit in fits:
        node = fit.nodes.get(key)
        values = code.program.values(node) if node and fit.options.get(key) == HOLE else [fit.options.get(key, HOLE)]
        for text in map(as_text, values):
            is_variant = len(values) > 1 or (
                len(text) > 3 and text[:5] in fit.name and fit.name != code.main_fits[0].name
            )
            yield Used(
                HOLE if HOLE in text else read(text),
                code.origin(node) if node else fit.call,
                fit in main and not is_variant,
            )


def _is_typed(spellings: dict[str, str], code: Analysis, value: Hashable) -> bool:
    """Whether the code holds the value as a string, or a power that a polynomial written by hand would have."""
    if value in {"quadratic", "cubic"}:
        return bool(re.search(r"I\([\w.]+ ?\^ ?[23]|poly\(|_sq\b", code.text))
    starts = [start for start, each in spellings.items() if each == value and len(start) > 2]
    return any(re.search(rf"[\"']{start}(?:angular|form|nechnikov|rd|treated)?[\"']", code.text) for start in starts)


def _spelled(text: str, spellings: dict[str, str]) -> str:
    return next((value for start, value in spellings.items() if text.lower().startswith(start)), text)


def _stated(paper: Paper, patterns: dict[str, str], hint: str, unless: str = r"(?!)") -> Iterator[Stated]:
    for value, pattern in patterns.items():
        for claim, match in paper.find(pattern, hint=hint):
            if not re.search(unless, claim.text):
                yield Stated(value, claim, match.start())


def wild_weights(paper: Paper, code: Analysis) -> Outcomes:
    """fwildclusterboot and sandwich draw Rademacher weights unless told otherwise."""
    used = []
    for call in code.program.calls("boottest", "wildboottest"):
        node = call.argument("type", "weighttype", "weights_type")
        value = as_text(code.program.constant(node) or HOLE) if node else "rademacher"
        used.append(Used(value.capitalize(), node or call, is_main=False))
    stated = _stated(
        paper,
        {name: rf"{name}[^.;,]{{0,25}}(?:weights|distribution)" for name in _WILD_WEIGHTS},
        "weights|distribution",
        r" or (?:Rade|Mamm|Webb)",
    )
    yield from reconcile(
        stated,
        used,
        code,
        topic="the wild bootstrap's weights",
        is_named=lambda name: str(name).lower() not in code.text.lower(),
    )


def aggregation(paper: Paper, code: Analysis) -> Outcomes:
    """Only an `aggte` whose name says that it is the overall effect counts. Its `group` type also weights by size."""
    used = []
    for call in code.program.calls("aggte"):
        node = call.argument("type", position=1)
        value = as_text(code.program.constant(node) or HOLE) if node else "group"
        name = target(call)
        if re.search(r"overall|simple", name) or (
            value in {"simple", "group"} and not re.search(r"group|cohort", name)
        ):
            used.append(Used("simple" if value == "group" else value, node or call, not code.is_side(call)))
    stated = _stated(paper, _AGGREGATES, "att|weights")
    yield from reconcile(stated, used, code, topic="the aggregation of the overall effect")


def anticipation(paper: Paper, code: Analysis) -> Outcomes:
    counts = {"no": 0.0, "zero": 0.0, "one": 1.0, "two": 2.0, "three": 3.0, "a": 1.0}
    pattern = (
        r"\b(no|zero|one|two|three|a|\d)[ -](?:(?:year|period|quarter|month)s? (?:of )?)anticipation"
        r"|anticipation\W{0,2}(?: parameter| window| period| horizon)?(?: is)?(?: set)? (?:=|of|to) "
        r"(zero|one|two|three|\d)\b"
    )
    stated = [
        Stated(counts[count] if count in counts else float(count), claim, match.start())
        for claim, match in paper.find(pattern, hint="anticipation")
        if (count := (match[1] or match[2]).lower())
    ]
    stated += [
        Stated(0.0, claim, match.start()) for claim, match in paper.find(r"\bno[ -]anticipation", hint="anticipation")
    ]
    fits = [fit for fit in code.fits if fit.call.name == "att_gt"]
    yield from reconcile(
        stated,
        fit_uses(code, fits, "anticipation", lambda text: float(text) if text.isdecimal() else HOLE),
        code,
        topic="the periods of anticipation",
        is_named=always,
    )


def bandwidth(paper: Paper, code: Analysis) -> Outcomes:
    """A bandwidth that the paper calls fixed must be passed, and one that it calls optimal must not be typed in."""
    fits = [fit for fit in code.main_fits if fit.estimator == "rd"]
    fixed = (
        r"(?:fixed|manual(?:ly chosen)?|ad hoc|pre-?specified)(?: [^ ]+){0,3} bandwidth"
        r"|bandwidth (?:is |was )?(?:fixed|set) (?:at|to) \d"
    )
    for claim, match in paper.find(fixed, hint="bandwidth"):
        is_density = bool(re.search(r"McCrary|density", claim.text))
        calls = (
            code.program.calls("rddensity", "DCdensity")
            if is_density
            else [fit.call for fit in (fits if claim.is_about_main else code.fits) if fit.estimator == "rd"]
        )
        if calls and not any(call.argument("h", "bw") for call in calls):
            rationale = f"The paper says that the bandwidth is fixed, but {calls[0].name} is left to choose its own."
            yield conflict(claim, match.start(), code, calls[0], "PCI-EST", rationale, 70)
        else:
            yield Verdict.AGREES if calls else Verdict.UNDECIDED
    optimal = [
        each for each in paper.find(r"(?:optimal|data-driven) bandwidth", hint="bandwidth") if not each[0].is_side
    ]
    for fit in fits[:1] if optimal else ():
        if isinstance(width := fit.options.get("h"), float) and not paper.mentions(
            rf"bandwidth.{{0,40}}\b{width:g}\b|\b{width:g}\b.{{0,25}}bandwidth"
        ):
            rationale = (
                f"The paper says that the bandwidth is chosen from the data, but the main model fixes it at {width:g}."
            )
            yield conflict(optimal[0][0], optimal[0][1].start(), code, fit.nodes["h"], "PCI-EST", rationale, 75)


def quoted_arguments(paper: Paper, code: Analysis) -> Outcomes:
    """An estimator's option or a seed that the paper quotes, such as `est_method = "dr"` or `set.seed(1)`."""
    seeds = [call.children[0] for call in code.program.calls("set.seed") if call.children]
    pattern = (
        r"\b(set\.seed|[a-z]+(?:[_.][a-z]+)+|biters|bstrap|cband|kernel)(?:\(| ?= ?)"
        rf"(?:[“\"'”]+(\w+)|({NUMBER}|TRUE|FALSE))"
    )
    stated: dict[str, list[Stated]] = {}
    for claim, match in paper.find(pattern, hint="=|seed"):
        value = match[2] or (as_number(match[3]) if match[3][0].isdigit() else match[3].upper() == "TRUE")
        stated.setdefault(match[1], []).append(Stated(value, claim, match.start()))
    for key, statements in stated.items():
        used = [
            Used(HOLE if (value := code.program.constant(node)) is None else value, node, False)
            for node in (seeds if key == "set.seed" else ())
        ]
        used += [Used(fit.options[key], fit.call, False) for fit in code.fits if key in fit.options]
        yield from reconcile(statements, used, code, topic=f"`{key}`", is_named=always)
