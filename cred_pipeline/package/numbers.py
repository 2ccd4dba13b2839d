"""Printed numbers, kept exact, and the test of whether two of them can be roundings of one value."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

_SEPARATOR = r"(?:,|\{,\}|\\,|[\u2009\u202f])"
_MINUS = r"[-−–]"
_START = r"(?:(?<![^\W_])|(?<=\\textminus))(?<![_^.])(?<![_^]\{)(?<![_^][-−+])(?<![_^]\{[-−+])"
_POWER = r"""(?:[eE](?P<e>[-−+]?[0-9]{1,3})(?![0-9])
    |[ $]{0,3}(?:\\times|\\cdot|[×x·⋅])[ $]{0,3}10\$?\^\{?(?P<power>[-−+]?[0-9]{1,3})(?![0-9])\}?)?"""
_NUMBER = re.compile(
    rf"""{_START}(?P<whole>[1-9][0-9]{{0,2}}(?:{_SEPARATOR}[0-9]{{3}}(?![0-9])){{1,8}}|[0-9]+|(?=\.[0-9]))
    (?:\.(?P<decimals>[0-9]+))?{_POWER}""",
    re.VERBOSE,
)
_COMMA_NUMBER = re.compile(
    rf"""{_START}(?P<whole>[1-9][0-9]{{0,2}}(?:[.\u2009\u202f\u00a0][0-9]{{3}}(?![0-9])){{1,8}}|[0-9]+|(?=\.[0-9]))
    (?:[,.](?P<decimals>[0-9]+))?{_POWER}""",
    re.VERBOSE,
)
# Forms that cannot be a group of thousands. A list (1,2,3), a range such as [0,1] and a length are no evidence.
_SURELY_COMMA = re.compile(
    r"(?<![\w,.\[])(?:0,[0-9]{2,}|[0-9]{1,3},[0-9]{2}|[0-9]+,[0-9](?= ?[%&*]))(?![0-9\]]|,[0-9])"
)
_SURELY_POINT = re.compile(r"(?<![\w.])(?:0?\.[0-9]+|[0-9]+\.(?:[0-9]{1,2}|[0-9]{4,}))(?![\w\\]|\.[0-9])")
_SIGN = re.compile(
    rf"(?P<sign>\$\s?[-−+]\s?\$|\{{-\}}|\\textminus(?:\{{\}})?|(?<!-)--|{_MINUS}|\+)"
    r"(?P<gap>[ \u00a0\u2009~]|\\,)?(?:\\?[$€£]|\\num\{)?\Z"
)
_OPERAND = re.compile(r"(?:[0-9)\]%]|(?<![^\W\d_])(?![aAI])[^\W\d_])\$? ?\Z")
_LONGEST = 40  # characters; a longer run of digits is an identifier


@dataclass(frozen=True)
class Number:
    """`precision` counts printed decimals: 2 for 0.30, 3 for 3.5e-2, -2 for 1.2e3. The offsets include the sign."""

    value: Decimal
    precision: int
    start: int = 0
    end: int = 0

    def __str__(self) -> str:
        return f"{self.value:f}"

    def __float__(self) -> float:
        return float(self.value)

    def __abs__(self) -> "Number":
        return replace(self, value=abs(self.value))

    @cached_property
    def interval(self) -> tuple[Decimal, Decimal]:
        """The least and the greatest value that print as this number, under some tie rule."""
        half = Decimal(5).scaleb(-self.precision - 1)
        return self.value - half, self.value + half

    def agrees(self, other: "Number") -> bool:
        """Whether the two intervals overlap. -0.125 agrees with -0.12 and -0.13, which only touch and so disagree."""
        (low, high), (other_low, other_high) = self.interval, other.interval
        return self.value == other.value or (low < other_high and other_low < high)

    def scaled(self, power: int) -> "Number":
        """This number times 10**power, with the same significant digits."""
        if power == 0:
            return self
        return replace(self, value=self.value.scaleb(power), precision=self.precision - power)


def find_numbers(text: str, *, decimal_commas: bool = False) -> tuple[Number, ...]:
    """The numbers of plain text or LaTeX. Digits in a name, a subscript or an exponent are not numbers."""
    numbers = []
    for match in (_COMMA_NUMBER if decimal_commas else _NUMBER).finditer(text):
        whole, decimals = re.sub(r"[^0-9]", "", match["whole"]), match["decimals"] or ""
        if len(whole + decimals) > _LONGEST:
            continue
        power = int((match["e"] or match["power"] or "0").replace("−", "-"))
        start, is_negative = _sign(text, match.start())
        value = Decimal(f"{'-' if is_negative else ''}{whole}.{decimals}e{power}")
        numbers.append(Number(value, len(decimals) - power, start, match.end()))
    return tuple(numbers)


def has_decimal_commas(text: str) -> bool | None:
    """Whether more of the decimals in plain text have a comma than a point, or None if that cannot be told."""
    commas, points = len(_SURELY_COMMA.findall(text)), len(_SURELY_POINT.findall(text))
    return None if commas == points else commas > points


def _sign(text: str, start: int) -> tuple[int, bool]:
    """Where the number begins, and whether it is negative. A hyphen, a range dash or a subtraction is no sign."""
    match = _SIGN.search(text, max(0, start - 20), start)
    if not match:
        return start, False
    before = text[max(0, match.start() - 20) : match.start()]
    sign = match["sign"]
    is_dash = sign in {"-", "--", "–"}
    if sign[0] in "${" and before[-1:].isalpha():
        joined = bool(_OPERAND.search(before)) and not re.search(r"\\[A-Za-z]+\Z", before)
    else:
        joined = bool(re.search(r"(?:[\w)\]%]|--|\+/?)\Z", before)) and not re.search(r"\\[A-Za-z]+\Z", before)
    spaced = match["gap"] or sign in {"--", "–"}
    punctuation = is_dash and match["gap"] and not re.search(r"(?:\A|[=(\[$,&<>≈])\s*\Z", before)
    if joined or punctuation or (spaced and _OPERAND.search(before)):
        return start, False
    return match.start(), "+" not in sign
