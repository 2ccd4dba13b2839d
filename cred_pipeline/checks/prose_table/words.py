"""The words by which a sentence and a table label are recognised as naming one thing."""

import re
from functools import lru_cache

_FILLERS = """a an the of in on at to for from by with and or but as is are was were be been being it its this that
these those i we our my their they than then also which who while both each per vs via has have had not into over
ref cite table column columns col panel row show shows report reports present presents find finds yield yields
estimate estimates estimated effect effects coefficient coefficients result results variable variables dependent
model specification percent percentage point points pp se ci statistically significant insignificant
approximately about roughly standard error p value"""
_STOP = frozenset(_FILLERS.split())
_SAME = {
    **dict.fromkeys(["men", "man", "males"], "male"),
    **dict.fromkeys(["women", "woman"], "female"),
    **dict.fromkeys(["excluding", "drop", "drops", "dropping", "omit", "omitting", "removing", "excl"], "exclude"),
    **dict.fromkeys(["main", "preferred", "primary", "headline", "benchmark"], "baseline"),
    **dict.fromkeys(["average", "avg", "averages", "averaged"], "mean"),
    **dict.fromkeys(["×", "interacted"], "interaction"),
    **dict.fromkeys(["callaway", "cs"], "callaway"),
    **{
        "n": "observations",
        "obs": "observations",
        "sd": "deviation",
        "bw": "bandwidth",
        "rdd": "rd",
        "2sls": "iv",
        "twice": "double",
    },
}
_WORD = re.compile(r"(?<![\w.])[-−]?\d+(?:\.\d+)?(?:sls)?|[^\W\d_]+|×")


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    """Content words cut to five letters, and numbers such as years and event times."""
    words = (word for word in _WORD.findall(text.lower().replace("−", "-")) if word not in _STOP)
    whole = (_SAME.get(word, word) for word in words if len(word) > 1 or not word.isalpha())
    return frozenset((word.removesuffix("s") if len(word) > 3 else word)[:5] for word in whole)


def indices(text: str) -> dict[str, frozenset[str]]:
    """The horizons and event times that the text names: {"h": {"48"}} for "at h = 48"."""
    found = re.findall(r"\b([ehkt]) ?= ?\+?(-?\d{1,3})(?!\d|\.\d)", text.replace("−", "-"))
    return {name: frozenset(value for each, value in found if each == name) for name in {name for name, _ in found}}


def with_abbreviations(words: frozenset[str]) -> frozenset[str]:
    """Add the short forms that a label may use: "emp" and "empl" for "employment"."""
    return words | {word[:length] for word in words if word.isalpha() and len(word) == 5 for length in (3, 4)}
