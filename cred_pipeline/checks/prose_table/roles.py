"""What each number of a sentence is: a value, one of its statistics, or a mere index such as a year or a column."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from cred_pipeline.checks.prose_table.figures import is_usable
from cred_pipeline.checks.prose_table.wording import HEDGE, PROPORTIONS, unit_at
from cred_pipeline.package.numbers import Number
from cred_pipeline.package.plain import Text

MAX_SENTENCE = 3000  # characters; anything longer is a list or data, not a sentence
IS = rf"(?: ?[=:≈]| of| is| was| are)? ?(?:only |just )?(?:{HEDGE} ?)?\(?[$€£]?\Z"

Role = Literal["value", "se", "p", "t", "n", "interval"]

_SE = re.compile(rf"(?:\b[sS]\.?[eE]\.?|\b[sS]tandard error|\b[sS]td\.? err(?:or|\.)){IS}")
_P = re.compile(
    r"(?:\b[pP](?:_\w+)? ?(?=[=<>≤≥≈])|\b[pP][- −]values?(?: of| is| was|:)? ?)"
    rf"(?P<relation>[=<>≤≥≈]|below|above|{HEDGE})? ?\Z"
)
_T = re.compile(rf"\b[tz](?:[- −](?:stat(?:istic)?|value|ratio){IS}| ?[=≈] ?\Z)")
_N = re.compile(r"\b[Nn] ?= ?\Z")
_RELATIONS = {
    **{sign: sign for sign in "=<>≤≥"},
    **dict.fromkeys(["less than", "under", "below"], "<"),
    **dict.fromkeys(["more than", "over", "above"], ">"),
}
_INDEX = re.compile(
    r"(?:(?i:\b(?:section|appendix|version|significant at(?: the)?) )|\b[kehtτα] ?[=<>≤≥] ?|\b[A-Z]\.|[^\W\d]-)\Z"
)
_WHOLE_INDEX = re.compile(
    r"(?:\b(?:(?:column|table|figure|section|panel|row|equation|model|specification|event[- ]time|age)s?|cols?\.|aged)"
    r"(?: \(?\d+\)?(?:,| and|–| through| to))* ?\(?|\bper |\bp ?= ?)\Z",
    re.IGNORECASE,
)
_NOT_A_VALUE = re.compile(
    r"(?:st|nd|rd|th)\b|(?: ?%|[- ]per ?cent)? (?:level|CI|confidence|significance|power)\b|-(?!p|log)[a-z]"
)
_AMOUNT = re.compile(
    r"(?:\bby (?:\w+ )?|(?:ATT|estimate|coefficient|effect|increase|decline|decrease|reduction) (?:of|is|=) )\Z"
)
_INTERVAL_LEAD = re.compile(r"(?:\bCIs?|\bintervals?)\b[^\d;]{0,60}\Z")
_INTERVAL_JOIN = re.compile(r"(?: ?%| ?pp| percent(?:age points)?)?(?:, ?| to | and |–)[$€£]?")


class Mention(NamedTuple):
    """`last` is the upper bound of an interval, and otherwise `number` again. `before` is the text that leads to it."""

    role: Role
    number: Number
    last: Number
    before: str
    relation: str = "="


def mentions(text: Text) -> Iterator[Mention]:
    """The numbers that may be results, in order."""
    plain = text.plain
    numbers = list(filter(is_usable, reversed(text.numbers))) if len(plain) < MAX_SENTENCE else []
    while numbers:
        number = numbers.pop()
        before = plain[max(0, number.start - 90) : number.start]
        lead = before[-45:]
        if _SE.search(lead):
            yield Mention("se", number, number, before)
        elif number.precision and (match := _P.search(lead)):
            yield Mention("p", number, number, before, _RELATIONS.get(match["relation"] or "=", "≈"))
        elif number.precision and _T.search(lead):
            yield Mention("t", number, number, before)
        elif _N.search(lead):
            yield Mention("n", number, number, before)
        elif _is_index(number, lead, plain):
            continue
        elif numbers and _opens_interval(before, plain[number.end : numbers[-1].start]):
            yield Mention("interval", number, numbers.pop(), before)
        else:
            yield Mention("value", number, number, before)


def _is_index(number: Number, lead: str, plain: str) -> bool:
    """A small whole number is a result only where a unit, a sign or the wording makes it an amount."""
    if _INDEX.search(lead) or _NOT_A_VALUE.match(plain, number.end):
        return True
    if number.precision or lead.endswith(("$", "€", "£", "[")):
        return False
    printed = plain[number.start : number.end]
    if _WHOLE_INDEX.search(lead) or re.fullmatch(r"1[6-9]\d\d|20\d\d", printed):
        return True
    is_amount = re.match(r"[-−+]\d\d", printed) or unit_at(plain, number.end)[0] in PROPORTIONS or _AMOUNT.search(lead)
    return abs(number.value) < 100 and not is_amount


def _opens_interval(before: str, between: str) -> bool:
    if not _INTERVAL_JOIN.fullmatch(between):
        return False
    return bool(_INTERVAL_LEAD.search(before)) or (before.rstrip("$").endswith("[") and "," in between)
