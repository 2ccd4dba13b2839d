"""Finds the model fits of a package, with the defaults of the libraries that it calls."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from cred_pipeline.package.code.fit import Fit, split, variables
from cred_pipeline.package.code.node import Node
from cred_pipeline.package.code.program import HOLE, Program, Value, as_items, as_text
from cred_pipeline.package.code.stata_fits import stata_fit

_FIXEST = {"feols": "ols", "fepois": "poisson", "feglm": "glm", "fenegbin": "negbin", "femlm": "poisson"}
_BY_FORMULA = _FIXEST | {
    **dict.fromkeys(["lm", "lm_robust", "felm", "plm", "ols", "wls", "from_formula"], "ols"),
    **dict.fromkeys(["ivreg", "iv_robust"], "iv"),
    **{name: name for name in ("glm", "logit", "probit", "poisson")},
    **{"svyglm": "glm", "glm.nb": "negbin", "rq": "quantile", "coxph": "cox", "lmer": "mixed"},
}
_BY_ARRAYS = {"OLS": "ols", "WLS": "ols", "PanelOLS": "ols", "Logit": "logit", "Probit": "probit", "IV2SLS": "iv"}
_BY_NAMES = {
    "att_gt": "callaway-santanna",
    "did2s": "two-stage",
    "did_imputation": "imputation",
    "rdrobust": "rd",
    "synthdid_estimate": "synthetic-did",
    **dict.fromkeys(["synth", "augsynth", "multisynth", "gsynth", "synthetic_control"], "synthetic-control"),
}
DEFAULTS: dict[str, dict[str, Value]] = {
    "att_gt": {
        "control_group": "nevertreated",
        "est_method": "dr",
        "anticipation": 0.0,
        "base_period": "varying",
        "bstrap": True,
        "biters": 1000.0,
    },
    "rdrobust": {"c": 0.0, "p": 1.0, "kernel": "triangular", "bwselect": "mserd"},
}
_CLUSTER_KEYS = ("cluster", "clusters", "clustervars", "cluster_var")
_LATER = ("summary", "coeftest", "vcovCL", "vcovHC", "vcovCR", "coef_test", "cluster.vcov", "vcov", "NeweyWest", "se")
_FACTOR = re.compile(r"(?:as\.factor|factor|C)\(([\w.]+)\)")


@lru_cache(maxsize=2)
def model_fits(program: Program) -> tuple[Fit, ...]:
    """Every fit, in the order of the scripts.

    Without a `cluster` or `vcov`, fixest is taken to cluster by the first fixed effect, as it did before version 0.13.
    Errors that a later `summary` or `coeftest` asks for count as those of a fit that names none itself.
    """
    later = defaultdict(list)
    for call in program.calls(*_LATER):
        if call.children and call.children[0].kind == "name":
            for definition in program.definitions(call.children[0]):
                later[definition].append(call)
    fits: list[Fit] = []
    for call in (node for node in program.nodes if node.kind == "call"):
        if call.source.language == "Stata":
            fits += filter(None, [stata_fit(call, program)])
        elif call.name in _BY_NAMES:
            fits += _by_names(call, program)
        elif call.name in _BY_FORMULA or call.name in _BY_ARRAYS:
            uses = [use for above in call.ancestors() for use in later.get(above, [above]) if use.is_call(*_LATER)]
            fits += [_with_errors(fit, uses, program) for fit in _by_formula(call, program)]
    return tuple(fits)


def _columns(node: Node | None, program: Program) -> tuple[str, ...]:
    """The columns that an argument names, be it `~a + b`, `c("a", "b")`, `d$a` or a bare `a`."""
    if node is None:
        return ()
    if (value := program.constant(node)) is not None:
        parts = (part for item in as_items(value) for part in split(as_text(item), "~+"))
        return tuple(part for part in parts if part not in {"1", "False"})
    if node.is_call("cbind", "as.factor", "factor", "as.numeric", "as.matrix", "add_constant"):
        return tuple(column for part in node.positional for column in _columns(part, program))
    if node.kind == "member" and node.name == "values":
        return _columns(node.receiver, program)
    if node.kind == "index" and not node.column:
        value = program.constant(node.children[-1])
        return tuple(map(as_text, as_items(value))) if value else (HOLE,)
    return (node.column,) if node.column and not (node.kind == "name" and program.definitions(node)) else (HOLE,)


def _options(bound: dict[str, Node], program: Program) -> dict[str, Value]:
    return {key: HOLE if (value := program.constant(node)) is None else value for key, node in bound.items()}


def _by_names(call: Node, program: Program) -> Iterator[Fit]:
    bound = call.bind(
        *{"rdrobust": ("y", "x", "c"), "att_gt": ("yname", "tname", "idname", "gname")}.get(call.name, ())
    )
    defaults = DEFAULTS.get(call.name, {})
    named = next((bound[key] for key in _CLUSTER_KEYS if key in bound), None)
    cluster = _columns(named, program) or _columns(bound.get("idname"), program)
    weights = bound.get("weightsname") or bound.get("weights")
    covariates = bound.get("xformla") or bound.get("covs")
    regressors = [
        column for key in ("gname", "x", "treatment", "fuzzy") for column in _columns(bound.get(key), program)
    ]
    outcomes = program.values(bound["yname"]) if "yname" in bound else _columns(bound.get("y"), program)
    forwards = any(each.text == "..." or each.name == "**" for each in call.arguments)
    for outcome in outcomes or [HOLE]:
        yield Fit(
            call=call,
            estimator=_BY_NAMES[call.name],
            outcome=as_text(outcome),
            regressors=(*regressors, *_columns(covariates, program)),
            cluster=cluster,
            errors="cluster" if cluster else "robust" if defaults else HOLE,
            weights="+".join(_columns(weights, program)) or None,
            data=bound.get("data") or (bound["y"].receiver if "y" in bound else None),
            options=(dict.fromkeys(defaults, HOLE) if forwards else defaults) | _options(bound, program),
            defaults=frozenset(defaults.keys() - bound.keys() | (set() if named else {"cluster"})),
            nodes=bound | {key: node for key, node in [("cluster", named), ("weights", weights)] if node},
        )


def _by_formula(call: Node, program: Program) -> Iterator[Fit]:
    first = "fml" if call.name in _FIXEST else "formula"
    second = {"glm": ("family", "data"), "svyglm": ("design",)}.get(call.name, ("data", "vcov"))
    bound = call.bind("endog", "exog") if call.name in _BY_ARRAYS else call.bind(first, *second)
    formula = bound.get(first)
    if formula and "data" in bound and "~" in bound["data"].text[:40] and formula.end < call.start:  # piped data
        formula, bound["data"] = bound["data"], formula
    if call.name in _BY_ARRAYS:
        y, x = (" + ".join(_columns(bound.get(key), program)) or HOLE for key in ("endog", "exog"))
        texts = [f"{y} ~ {x}"]
    elif formula:
        texts = [text for value in program.values(formula) for text in program.fill(value, call, slot=r"\.\[(\w+)\]")]
    else:
        return
    weights = bound.get("weights") or bound.get("freq_weights") or bound.get("design")
    for text in texts[:24]:
        fields = _read_formula(_expand_macros(text, program), call.name)
        estimator = _estimator(call, bound, fields)
        effects = [key for key in ("entity_effects", "time_effects") if program.constant(bound.get(key))]
        effects += _columns(bound.get("fixed_effects") or bound.get("fixef"), program)
        if call.name == "plm":
            index = _columns(bound.get("index"), program) or (HOLE,)
            effects += index if program.constant(bound.get("effect")) == "twoways" else index[:1]
        fields["fixed_effects"] += tuple(effects)
        yield Fit(
            call=call,
            estimator=estimator,
            weights="+".join(_columns(weights, program)) or None,
            data=bound.get("data") or bound.get("design"),
            options=_options(bound, program),
            nodes=bound | {key: node for key, node in [("formula", formula), ("weights", weights)] if node},
            **fields,
        )


def _expand_macros(formula: str, program: Program) -> str:
    """fixest's `..controls`, as `setFixest_fml` or `xpd` defines it."""

    def terms(macro: re.Match[str]) -> str:
        given = [node for call in program.calls("setFixest_fml", "xpd") if (node := call.argument(macro[0]))]
        return as_text(program.constant(given[0]) or HOLE).strip("~ ") if len(given) == 1 else HOLE

    return re.sub(r"(?<![\w.])\.\.\w+", terms, formula)


def _estimator(call: Node, bound: dict[str, Node], fields: dict[str, Any]) -> str:
    if fields["instruments"]:
        return "iv"
    if any(term.startswith("sunab(") for term in fields["regressors"]):
        return "sun-abraham"
    estimator = _BY_FORMULA.get(call.name) or _BY_ARRAYS[call.name]
    if estimator != "glm":
        return estimator
    family = bound["family"].text.lower() if "family" in bound else "gaussian"
    known = {"probit": "probit", "negative": "negbin", "binomial": "logit", "logit": "logit", "poisson": "poisson"}
    return next((name for word, name in (known | {"gaussian": "ols"}).items() if word in family), "glm")


def _read_formula(text: str, function: str) -> dict[str, Any]:
    if "~" not in text:
        return {"regressors": (HOLE,), "fixed_effects": (HOLE,), "instruments": ()}
    outcome, _, right = text.partition("~")
    first, *rest = split(right, "|") or [""]
    terms, effects, instruments, cluster = split(first, "+"), [], [], []
    for stage in [term for term in terms if term.startswith("[")] + [part for part in rest if "~" in part]:
        endogenous, _, excluded = (stage[1:-1] if stage[0] in "([" else stage).partition("~")
        terms = [*split(endogenous, "+|"), *(term for term in terms if term != stage)]
        instruments += split(excluded, "+")
    if rest and _BY_FORMULA.get(function) == "iv":
        instruments = [term for term in split(rest[-1], "+") if term not in terms]
    elif rest and "~" not in rest[0]:
        effects = split(rest[0], "+")
    if function == "felm" and len(rest) > 2:
        cluster = split(rest[2], "+")
    dummies = {term: match[1] for term in terms if (match := _FACTOR.fullmatch(term))}
    dummies |= {term: term[:-7].lower() + "_effects" for term in terms if term in {"EntityEffects", "TimeEffects"}}
    return {
        "outcome": "".join(outcome.split()) or HOLE,
        "regressors": tuple(term for term in terms if term not in dummies and term not in {"0", "1"}),
        "fixed_effects": tuple(term for term in (*effects, *dummies.values()) if term != "0"),
        "instruments": tuple(instruments),
        "cluster": tuple(term for term in cluster if term != "0"),
    }


def _with_errors(fit: Fit, later: list[Node], program: Program) -> Fit:
    if fit.cluster:
        return replace(fit, errors="cluster", nodes=fit.nodes | {"cluster": fit.nodes["formula"]})
    call = fit.call
    fitted = [call.parent] if call.parent and call.parent.is_call("fit") else []
    stated = [found for each in (call, *fitted) if (found := _stated_errors(each, fit, program))]
    stated = stated or [found for each in later if (found := _stated_errors(each, fit, program))]
    if stated:
        errors, cluster, node = next((each for each in stated if each[1]), stated[0])
        return replace(fit, errors=errors, cluster=cluster, nodes=fit.nodes | {"cluster": node})
    fit = replace(fit, defaults=frozenset({"cluster"}))
    if call.name == "svyglm" or program.calls("setFixest_vcov", "setFixest_estimation", "setFixest_se"):
        return replace(fit, errors=HOLE, cluster=(HOLE,))
    if call.name in _FIXEST and fit.fixed_effects:
        return replace(fit, errors="cluster", cluster=(fit.fixed_effects[0].partition("[")[0],))
    return replace(fit, errors="robust") if call.name.endswith("_robust") else fit


def _stated_errors(call: Node, fit: Fit, program: Program) -> tuple[str, tuple[str, ...], Node] | None:
    if call.name in {"vcovHC", "NeweyWest"}:
        panel = fit.call.name == "plm"
        return ("cluster", (HOLE,), call) if panel else ("robust" if call.name == "vcovHC" else "other", (), call)
    settings = call.argument("cov_kwds", "vcov")
    named = call.argument(*_CLUSTER_KEYS) or (settings and settings.argument("groups", "CRV1", "CRV3", "cluster"))
    if call.name in {"vcovCL", "cluster.vcov", "vcovCR"}:
        named = named or call.argument(position=1)
    if named and (cluster := _columns(named, program)):
        return "cluster", cluster, named
    panel_keys = [each for each in call.arguments if each.key in {"cluster_entity", "cluster_time"} and each.value]
    if panel_keys:
        return "cluster", tuple(f"{str(each.key)[8:]}_effects" for each in panel_keys), panel_keys[0]
    node = call.argument("vcov", "vcov.", "se", "cov_type", "se_type") or (call is fit.call and fit.nodes.get("vcov"))
    if not node or node.is_call(*_LATER):
        return None
    text = as_text(program.constant(node) or (node.name if node.name in _LATER else HOLE))
    if match := re.fullmatch(r"\s*(?:cluster)?\s*~(.*)", text, re.DOTALL):
        return "cluster", tuple(split(match[1], "+")), node
    if text in {"cluster", "twoway"}:
        effects = [name for effect in fit.fixed_effects for name in variables(effect)[:1]]
        return "cluster", tuple(effects[: 1 + (text == "twoway")]) or (HOLE,), node
    if re.fullmatch(r"(?i)hetero\w*|(vcov)?hc\d?|white|robust|stata", text):
        return "robust", (), node
    if text.lower() in {"iid", "standard", "classical", "nonrobust", "unadjusted"}:
        return "iid", (), node
    return (HOLE, (HOLE,), node) if text in {HOLE, "clustered", "vcovCL"} else ("other", (), node)
