"""What a sentence or a table says about one result, and the arithmetic that relates its parts."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from scipy.special import stdtr

from cred_pipeline.package.numbers import Number

FEWEST_DEGREES = 5  # of freedom: a paper with few clusters may use a t distribution this wide


class Figure(NamedTuple):
    """A printed number as a float. `half` is the rounding error that its printing allows."""

    value: float
    half: float
    text: str

    @classmethod
    def of(cls, number: Number, *, round_zeros: bool = False) -> "Figure":
        """With `round_zeros`, the zeros that end a whole number are taken for rounding: 1,200 covers 1,184."""
        text = f"{number.value:,f}" if abs(number.value) >= 10_000 else str(number)
        zeros = len(str(number)) - len(str(number).rstrip("0")) if round_zeros and number.value else 0
        return cls(float(number), 0.5 * 10.0 ** (-number.precision if number.precision else zeros), text)

    @property
    def size(self) -> float:
        return abs(self.value)

    @property
    def steps(self) -> float:
        """How many units of its last digit it holds: 28 for 0.028."""
        return self.size / (2 * self.half)

    def times(self, factor: float) -> "Figure":
        return Figure(self.value * factor, self.half * abs(factor), self.text)

    def as_growth(self) -> "Figure":
        """A coefficient in logs as a percentage, 100 (exp(b) - 1)."""
        growth = math.exp(min(self.value, 50))
        return Figure(100 * (growth - 1), 100 * self.half * growth, self.text)

    def fits(self, other: "Figure", *, slack: float = 0) -> bool:
        """Whether both sizes can be roundings of one value, give or take the share `slack`. Signs are ignored."""
        gap = abs(abs(self.value) - abs(other.value))
        return gap < (self.half + other.half) * (1 - 1e-9) + slack * abs(other.value)

    def follows_from(self, others: "list[Figure]") -> bool:
        """Whether it is a complement, sum, difference, product or ratio of the others, perhaps times 100."""
        sizes = [each.size for each in others if each.size][:8]
        results = [whole - each for each in sizes for whole in (1, 100)]
        for a, b in combinations(sizes, 2):
            results += [a + b, a - b, a * b, a / b, b / a, a / b - 1, b / a - 1]
        return any(self.fits(Figure(result * scale, self.half / 2, "")) for result in results for scale in (1, 100))


def is_usable(number: Number) -> bool:
    """Whether floats can hold it and its rounding error."""
    return abs(number.precision) < 15 and abs(number.value) < 10**15


def _digits(said: Figure, printed: Figure) -> tuple[str, str]:
    return str(round(said.steps)), str(round(printed.size / (2 * said.half)))


def is_swap(said: Figure, printed: Figure) -> bool:
    """Whether two neighbouring digits have changed places."""
    ours, theirs = _digits(said, printed)
    swaps = (ours[:at] + ours[at + 1] + ours[at] + ours[at + 2 :] for at in range(len(ours) - 1))
    return ours != theirs and theirs in swaps


def is_typo(said: Figure, printed: Figure) -> bool:
    """Whether one digit differs, or two are swapped."""
    ours, theirs = _digits(said, printed)
    return is_swap(said, printed) or (len(ours) == len(theirs) and sum(map(str.__ne__, ours, theirs)) == 1)


class PRange(NamedTuple):
    """The p-values that a piece of evidence allows, and that evidence in words."""

    low: float
    high: float
    text: str

    def widened(self, factor: float = 1.15) -> "PRange":
        return self._replace(low=self.low / factor, high=self.high * factor)

    def excludes(self, other: "PRange") -> bool:
        return self.low >= other.high or other.low >= self.high


def p_range(p: Figure, relation: str) -> PRange:
    if relation in "<≤":
        return PRange(0, p.value + (p.half if relation == "≤" else 0), f"p {relation} {p.text}")
    if relation in ">≥":
        return PRange(p.value - p.half, 1, f"p {relation} {p.text}")
    half = p.half if relation == "=" else max(2 * p.half, 0.2 * p.value)
    return PRange(p.value - half, p.value + half, f"p {relation} {p.text}")


@dataclass(eq=False, kw_only=True)
class Result:
    """A value with whichever statistics stand beside it. `relation` is how `p` was given: =, ≈, <, ≤, > or ≥."""

    value: Figure | None = None
    se: Figure | None = None
    p: Figure | None = None
    relation: str = "="
    t: Figure | None = None
    interval: tuple[Figure, Figure] | None = None
    n: Figure | None = None

    @property
    def has_inference(self) -> bool:
        return bool(self.se or self.p or self.interval or self.t)

    @property
    def stated_p(self) -> PRange | None:
        return p_range(self.p, self.relation) if self.p else None


def _t_bounds(value: Figure, se: Figure) -> tuple[float, float]:
    """The least and the greatest |t| that rounding allows."""
    greatest = (value.size + value.half) / (se.size - se.half) if se.size > se.half else math.inf
    return max(value.size - value.half, 0) / (se.size + se.half), greatest


def fits_t(t: Figure, value: Figure, se: Figure) -> bool:
    least, greatest = _t_bounds(value, se)
    return 0.95 * least - t.half <= t.size <= 1.05 * greatest + t.half


def implied_p(value: Figure, se: Figure, *, degrees: int = FEWEST_DEGREES) -> PRange:
    """Two-sided, from the normal distribution at one end to Student's t at the other."""
    least, greatest = _t_bounds(value, se)
    text = f"an estimate of {value.text} with a standard error of {se.text}"
    return PRange(math.erfc(greatest / math.sqrt(2)), 2 * float(stdtr(degrees, -least)), text)


def interval_p(interval: tuple[Figure, Figure]) -> PRange:
    """What a 95% interval says about zero. A bound that rounds to zero says nothing."""
    low, high = interval
    text = f"the interval [{low.text}, {high.text}]"
    if not low.value or not high.value:
        return PRange(0, 1, text)
    return PRange(0.05, 1, text) if low.value * high.value < 0 else PRange(0, 0.05, text)
