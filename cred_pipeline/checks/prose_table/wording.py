"""What the words around a number say: its unit and its direction."""

import re
from typing import NamedTuple

from cred_pipeline.checks.prose_table.figures import PRange

PERCENT, POINTS, LOG_POINTS = "percent", "percentage points", "log points"
PROPORTIONS = (PERCENT, POINTS, LOG_POINTS, "points")
HEDGE = r"(?:approximately|about|roughly|around|nearly|almost|some|over|under|(?:more|less) than|close to|[~≈])"

_UNITS = {
    POINTS: r"percentage[- ]?points?|pp\b|p\.p\.|ppts?\b|% points?",
    PERCENT: r"%|per ?cent\b",
    LOG_POINTS: r"log[- ](?:points?|units?)",
    "points": r"points?\b",
    "standard deviations": r"standard[- ]deviations?|SDs?\b|σ",
    **{f"{name}s": rf"{name}s?\b" for name in ["minute", "hour", "day", "week", "month", "quarter", "year", "mile"]},
    **{name: rf"{name}\b" for name in ["thousand", "million", "billion", "dollars", "cents", "basis points"]},
    "km": r"km\b|kilomet",
}
_UNIT = re.compile(r"[-\s]?(?:" + "|".join(f"({pattern})" for pattern in _UNITS.values()) + ")")

_UP = (
    r"increas(?:e[sd]?|ing)|rais(?:e[sd]?|ing)|ris(?:e[sn]?|ing)|rose|gr[eo]ws?|gain(?:s|ed)?|boost(?:s|ed|ing)?"
    r"|higher|more|lift(?:s|ed)?|lengthen(?:s|ed)?|expand(?:s|ed)?|positive(?:ly)?"
)
_DOWN = (
    r"decreas(?:e[sd]?|ing)|reduc(?:e[sd]?|ing|tions?)|declin(?:e[sd]?|ing)|f[ae]ll(?:s|en|ing)?|drop(?:s|ped)?"
    r"|lower(?:s|ed|ing)?|less|fewer|los(?:s|ses|es?|t)|cuts?|shr[aiu]nks?|depress(?:es|ed)?|shorten(?:s|ed)?"
    r"|negative(?:ly)?"
)
DIRECTION = re.compile(
    rf"\b(?:(?P<up>{_UP})|(?P<down>{_DOWN}))\b"
    r"(?! (?:precis|conserv|than \d|between|within|near|well|in the (?:mid|range)))"
)
_DIRECTION_AFTER = re.compile(
    r"(?: \([^()]*\))? (?:[a-z-]+ (?=increase|gain|decrease|reduction|decline|drop|loss))?"
    r"(?:(?P<up>increase|rise|gain|boost|higher|more|additional|extra|premium)"
    r"|(?P<down>decrease|reduction|decline|fall|drop|loss|cut|lower|less|fewer))\b(?! (?:negativ|unlikely|unfav))"
)
_SIGN_AFTER = re.compile(
    r"(?:(?: [\w,]+){0,4}? \([^()]*\)|[^()]*\))?(?:,? (?:which )?(?:is|are|remains) |, |—)(?:\w+,? (?:and |but )?)??"
    r"(?<!more )(?<!less )(?<!not )(?:(?P<up>positive)|(?P<down>negative))\b"
)
_GLOSS = re.compile(
    r"(?: \([^()]*\)|[^()]*\))?(?:[:,] (?:indicating|implying|suggesting|meaning)"
    r"| (?:indicates|implies|suggests|means))"
    r"(?: that)? ([^,;.()]*)"
)
_LEAD = re.compile(
    rf"(?:(?P<by> by)|(?P<of> of| at)|(?P<aside> ?\((?:[\w ]{{1,12}}[=:] ?)?|:))? ?"
    rf"(?:an? |only |just )?(?:{HEDGE} ?)?[$€£]?\Z"
)
_NEGATED = re.compile(r"\b(?:no|not|never|neither|nor|rather than|instead of|without|out)\b[^,;:]{0,30}\Z", re.I)
BOUNDARY = re.compile(r";|\b(?:while|whereas|although|compared|versus|vs|unlike|despite|in contrast|than|because)\b")


class Direction(NamedTuple):
    sign: int
    word: str


class Significance(NamedTuple):
    """A phrase between two offsets of a sentence, with the p-values that would make it true."""

    start: int
    end: int
    allows: PRange


def unit_at(text: str, start: int) -> tuple[str, int]:
    """The unit that follows a number, or "", and where it ends."""
    match = _UNIT.match(text, start)
    return (list(_UNITS)[match.lastindex - 1], match.end()) if match and match.lastindex else ("", start)


def as_direction(match: re.Match[str]) -> Direction:
    return Direction(1 if match["up"] else -1, match["up"] or match["down"])


def is_negated(text: str, start: int) -> bool:
    return bool(_NEGATED.search(text, max(0, start - 45), start))


def direction(before: str, after: str) -> Direction | None:
    """The word that gives an amount its sign: "fell by 3", "a 3 percent rise", "is negative (3)".

    A comparison of changes, as in "grew by 3 less", gives none.
    """
    if re.search(r"\b(?:from|to) [$€£]?\Z", before) and not _DIRECTION_AFTER.match(after):
        return None  # one end of a change
    following = _DIRECTION_AFTER.match(after)
    leading = _leading(before[-120:])
    if following and re.match(r"(?:smaller|larger|greater|an?|the|and|or) ", following[0].lstrip()):
        return None
    if leading and not leading[0].endswith("ive") and re.match(r"[^,;(]{0,12} (?:less|slower)\b|–", after):
        return None
    if following and leading and following["up"] in ("more", "additional", "extra"):
        return as_direction(leading)
    match = following or leading or _SIGN_AFTER.match(after)
    if not match and (gloss := _GLOSS.match(after)):
        words = list(DIRECTION.finditer(gloss[1]))
        is_plain = not re.search(r"\b(?:no|not|any|without|the (?:positive|negative))\b", gloss[1])
        match = words[0] if len(words) == 1 and is_plain else None
    return as_direction(match) if match else None


def _leading(before: str) -> re.Match[str] | None:
    words = list(DIRECTION.finditer(before))
    if not words or not (lead := _LEAD.search(before, words[-1].end())):
        return None
    last = words[-1]
    between = before[last.end() : lead.start()]
    if BOUNDARY.search(between) or re.search(
        r",|\b(?:from|associated|predicts?|produc\w+)\b", re.sub(r"^\w*, \w+", "", between)
    ):
        return None
    if is_negated(before, last.start()):
        return None
    is_sign = last[0].startswith(("positive", "negative"))
    is_second = len(words) > 1 and not re.search("[,;]", before[words[-2].end() : last.start()])
    if lead["aside"] and (len(between) > 50 or last[0].endswith("ing")):
        return None
    if lead["by"] or (is_sign and (lead["of"] or lead["aside"] or between.endswith((" is", "=")))):
        return last
    if lead["aside"]:
        return None if is_second or last[0] in ("more", "less", "higher", "lower") else last
    return last if not between or (lead["of"] and between.startswith(" in ")) else None
