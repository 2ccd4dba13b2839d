"""Printed numbers, kept exact, and the test of whether two of them can be roundings of one value."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

_SEPARATOR = r"(?:,|\{,\}|\\,|[\u2009\u202f])"
_MINUS = r"[-−–]"
_NUMBER = re.compile(
    rf"""(?:(?<![^\W_])|(?<=\\textminus))(?<![_^.])(?<![_^]\{{)(?<![_^][-−+])(?<![_^]\{{[-−+])
    (?P<digits>[1-9][0-9]{{0,2}}(?:{_SEPARATOR}[0-9]{{3}}(?![0-9])){{1,8}}(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]+)?|\.[0-9]+)
    (?:[eE](?P<e>[-−+]?[0-9]{{1,3}})(?![0-9])
      |[ $]{{0,3}}(?:\\times|\\cdot|[×x·⋅])[ $]{{0,3}}10\$?\^\{{?(?P<power>[-−+]?[0-9]{{1,3}})(?![0-9])\}}?)?""",
    re.VERBOSE,
)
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

    @property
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
        return replace(self, value=self.value.scaleb(power), precision=self.precision - power)


def find_numbers(text: str) -> tuple[Number, ...]:
    """The numbers of plain text or LaTeX. Digits in a name, a subscript or an exponent are not numbers."""
    numbers = []
    for match in _NUMBER.finditer(text):
        if len(match["digits"]) > _LONGEST:
            continue
        digits = re.sub(r"[^0-9.]", "", match["digits"])
        power = int((match["e"] or match["power"] or "0").replace("−", "-"))
        start, minus = _sign(text, match.start())
        value = Decimal(f"{'-' * minus}{digits}e{power}")
        numbers.append(Number(value, len(digits.partition(".")[2]) - power, start, match.end()))
    return tuple(numbers)


def _sign(text: str, start: int) -> tuple[int, bool]:
    """Where the number begins, and whether it is negative. A hyphen, a range dash or a subtraction is no sign."""
    match = _SIGN.search(text, max(0, start - 20), start)
    if not match:
        return start, False
    before = text[max(0, match.start() - 20) : match.start()]
    sign = match["sign"]
    is_dash = sign in {"-", "--", "–"}
    if sign[0] in "${" and before[-1:].isalpha():
        joined = False if re.search(r"\\[A-Za-z]+\Z", before) else bool(_OPERAND.search(before))
    else:
        joined = bool(re.search(r"(?:[\w)\]%]|--)\Z", before)) and not re.search(r"\\[A-Za-z]+\Z", before)
    spaced = match["gap"] or sign in {"--", "–"}
    punctuation = is_dash and match["gap"] and not re.search(r"(?:\A|[=(\[$,&<>≈])\s*\Z", before)
    if joined or punctuation or (spaced and _OPERAND.search(before)):
        return start, False
    return match.start(), "+" not in sign
