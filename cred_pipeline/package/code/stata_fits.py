"""Reads Stata's common estimation commands as model fits."""

import re

from cred_pipeline.package.code.fit import Fit
from cred_pipeline.package.code.node import Node
from cred_pipeline.package.code.program import HOLE, Program, Value

_COMMANDS = {
    **dict.fromkeys(["regress", "areg", "reghdfe", "xtreg"], "ols"),
    **dict.fromkeys(["ivregress", "ivreg", "ivreg2", "ivreghdfe", "xtivreg", "xtivreg2"], "iv"),
    **dict.fromkeys(["poisson", "xtpoisson", "ppmlhdfe"], "poisson"),
    **dict.fromkeys(["logit", "logistic", "xtlogit"], "logit"),
    **{"probit": "probit", "nbreg": "negbin", "rdrobust": "rd", "csdid": "callaway-santanna"},
}
_DEFAULTS: dict[str, dict[str, Value]] = {
    "rdrobust": {"c": 0.0, "p": 1.0, "kernel": "triangular", "bwselect": "mserd"},
    "csdid": {"control_group": "nevertreated"},
}


def stata_fit(call: Node, program: Program) -> Fit | None:
    """`i.x` counts as a fixed effect, and the panel of an `xt` command is that of the last `xtset` before it."""
    if call.name not in _COMMANDS or call.parent is None or call.parent.kind != "block":
        return None
    options = {each.key: re.sub(r"`\w*'|\$\{?\w+\}?", HOLE, str(each.value)) for each in call.arguments if each.key}
    words = [re.sub(r"`\w*'|\$\{?\w+\}?", HOLE, str(each.value)) for each in call.positional]
    words = words[call.name == "ivregress" :]
    if not words:
        return None

    def option(name: str, shortest: int) -> list[str] | None:
        found = next((key for key in options if len(key) >= shortest and name.startswith(key)), None)
        return None if found is None else options[found].partition(",")[0].split()

    terms: list[str] = []
    instruments = []
    for word in words[1:]:
        endogenous, equals, excluded = word.strip("()").partition("=")
        terms = [*endogenous.split(), *terms] if equals else [*terms, word]
        instruments += excluded.split()
    dummies = [term for term in terms if re.fullmatch(r"i\.\w+(#+i\.\w+)*", term)]
    panel = _panel(call, program) if call.name.startswith("xt") else (option("ivar", 1) or [HOLE])[0]
    effects = [*([panel] if "fe" in options else []), *(option("absorb", 1) or []), *dummies]
    vce = option("vce", 3) or [""]
    cluster = option("cluster", 2) or (vce[1:] if vce[0].startswith("cl") else [])
    robust = vce[0].startswith(("r", "hc")) or option("robust", 1) is not None
    stated = bool(cluster)
    if not cluster and (robust and call.name.startswith("xt") or call.name == "csdid"):
        cluster = [panel]
    robust = robust or call.name in {"rdrobust", "ppmlhdfe"} or bool(re.search(r"\[\s*pw", call.text))
    survey = "svy" in options.get("prefix", "")
    settings: dict[str, Value] = {
        key: float(text) if re.fullmatch(r"-?\d*\.?\d+", text) else text for key, text in options.items()
    }
    if "notyet" in options:
        settings["control_group"] = "notyettreated"
    defaults = _DEFAULTS.get(call.name, {})
    return Fit(
        call=call,
        estimator="iv" if instruments else _COMMANDS[call.name],
        outcome=words[0],
        regressors=(*(term for term in terms if term not in dummies), *(option("covs", 4) or [])),
        fixed_effects=tuple(re.sub(r"#+", "^", re.sub(r"\bi\.", "", effect)) for effect in effects),
        instruments=tuple(instruments),
        cluster=(HOLE,) if survey else tuple(cluster),
        errors=HOLE if survey else "cluster" if cluster else "robust" if robust else "other" if vce[0] else "iid",
        weights=HOLE if survey else options.get("weight") or options.get("weights"),
        options=defaults | settings,
        defaults=frozenset(defaults.keys() - settings.keys() | (set() if stated else {"cluster"})),
        nodes={each.key: each for each in call.arguments if each.key},
    )


def _panel(call: Node, program: Program) -> str:
    declared = [each for each in program.calls("xtset", "tsset") if each.positional]
    before = [each for each in declared if each.source is call.source and each.start < call.start] or declared
    return str(max(before, key=lambda each: each.start).positional[0].value) if before else HOLE
