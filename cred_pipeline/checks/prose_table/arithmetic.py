"""Tests whether an estimate's statistics can hold together. A printed number stands for all that rounds to it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from scipy import special

from cred_pipeline.checks.prose_table.statistics import Reported, Statistic
from cred_pipeline.package.numbers import Number

ROUNDING = 0.55  # units of the last digit: a half, and a twentieth more for a number that was rounded twice
SLACK = 0.02  # a small-sample correction or an earlier rounding may move a t ratio by this share
FEWEST_DF = 3  # where none are printed, any t distribution from this one to the normal may have been used


class Range(NamedTuple):
    low: float
    high: float

    def __str__(self) -> str:
        low, high = f"{self.low:.3g}", f"{self.high:.3g}"
        return low if low == high else f"{low} to {high}"

    def meets(self, other: "Range") -> bool:
        return self.low <= other.high and other.low <= self.high

    def times(self, factor: float) -> "Range":
        return Range(self.low * factor, self.high * factor)

    def widened(self, share: float) -> "Range":
        return Range(self.low * (1 - share), self.high * (1 + share))

    def over(self, other: "Range") -> "Range":
        """The quotient of two ranges that are not negative."""
        return Range(
            self.low / other.high if other.high else math.inf, self.high / other.low if other.low else math.inf
        )


def unrounded(number: Number) -> Range:
    """The values that may print as this number. The last zeros of a whole number may be rounding too."""
    precision = number.precision
    if precision == 0 and number.value:
        precision = -int(number.value.normalize().as_tuple().exponent)
    margin = ROUNDING * 10.0 ** min(-precision, 300)
    return Range(float(number) - margin, float(number) + margin)


def size(number: Number) -> Range:
    """The absolute values that may print as this number."""
    low, high = unrounded(abs(number))
    return Range(max(low, 0), high)


def t_ratio(reported: Reported) -> Range | None:
    """The absolute estimate over its standard error, if both are printed."""
    if reported.estimate is None or "se" not in reported.statistics:
        return None
    return size(reported.estimate).over(size(reported.statistics["se"].number))


def two_sided_p(t: Range, df: float | None = None) -> Range:
    if df:
        return Range(2 * special.stdtr(df, -t.high), 2 * special.stdtr(df, -t.low))
    return Range(2 * special.ndtr(-t.high), 2 * special.stdtr(FEWEST_DF, -t.low))


def printed_p(p: Statistic) -> Range:
    """A bound of zero, as in p < 0.00, can only mean a p-value that rounds to zero."""
    if p.relation == "<" and p.number.value:
        return Range(0, float(p.number))
    if p.relation == ">":
        return Range(float(p.number), 1)
    return size(p.number)


def comparisons(reported: Reported) -> list[str | None]:
    """One item for each comparison that the statistics allow: the arithmetic of a conflict, or None if they agree."""
    return [*_t_statistic(reported), *_p_value(reported), *_stars(reported), *_interval(reported)]


def conflict(reported: Reported) -> str | None:
    return next(filter(None, comparisons(reported)), None)


def is_centred(reported: Reported) -> bool:
    """Whether it has an interval whose midpoint is the estimate."""
    if reported.estimate is None or "interval" not in reported.statistics:
        return False
    lower, upper = map(unrounded, reported.statistics["interval"].numbers)
    return Range(lower.low + upper.low, lower.high + upper.high).times(0.5).meets(unrounded(reported.estimate))


def _division(reported: Reported) -> str:
    return f"{reported.estimate} / {reported.statistics['se'].number} gives |t| = {t_ratio(reported)}"


def _implied_p(reported: Reported, slack: float = 0) -> tuple[Range, str] | None:
    """The p-values that the other statistics allow, and the arithmetic that gives them."""
    statistics = reported.statistics
    if test := statistics.get("F"):
        low, high = (special.fdtrc(*test.degrees_of_freedom, value) for value in reversed(size(test.number)))
        return Range(low, high), f"{test} gives p = {Range(low, high)}"
    if test := statistics.get("chi2"):
        low, high = (special.chdtrc(test.degrees_of_freedom[0], value) for value in reversed(size(test.number)))
        return Range(low, high), f"{test} gives p = {Range(low, high)}"
    any_df = f"(two-sided, from the normal to a t with {FEWEST_DF} degrees of freedom)"
    if (test := statistics.get("t")) and test.relation == "=":
        if test.degrees_of_freedom:
            p = two_sided_p(size(test.number), test.degrees_of_freedom[0])
            return p, f"{test} gives a two-sided p = {p}"
        p = two_sided_p(size(test.number).widened(slack))
        return p, f"{test} gives p = {p} {any_df}"
    if ratio := t_ratio(reported):
        p = two_sided_p(ratio.widened(slack))
        return p, f"{_division(reported)}, and so p = {p} {any_df}"
    return None


def _t_statistic(reported: Reported) -> Iterator[str | None]:
    ratio, t = t_ratio(reported), reported.statistics.get("t")
    if ratio and t and t.relation == "=":
        yield None if ratio.widened(SLACK).meets(size(t.number)) else f"{_division(reported)}, but {t} is printed"


def _p_value(reported: Reported) -> Iterator[str | None]:
    """A one-sided test passes, since papers do not always say that they use one."""
    p, exact, lenient = reported.statistics.get("p"), _implied_p(reported), _implied_p(reported, SLACK)
    if p and exact and lenient and not math.isnan(exact[0].low):
        allowed, arithmetic = lenient[0], exact[1]
        agrees = printed_p(p).meets(allowed) or printed_p(p).meets(allowed.times(0.5))
        yield None if agrees else f"{arithmetic}, but {p} is printed"


def _stars(reported: Reported) -> Iterator[str | None]:
    """Only stars that claim too much conflict. A table may leave stars out."""
    level, p = reported.star_level, reported.statistics.get("p")
    implied = (printed_p(p), f"{p} is printed") if p else _implied_p(reported)
    if level and implied:
        allowed, arithmetic = implied
        yield f"{arithmetic}, but the stars claim p < {level:g}" if allowed.low > level else None


def _interval(reported: Reported) -> Iterator[str | None]:
    """An interval that is not centred on its estimate comes from another method, and need only contain it."""
    estimate, interval = reported.estimate, reported.statistics.get("interval")
    if estimate is None or interval is None:
        return
    lower, upper = sorted(map(unrounded, interval.numbers))
    if not unrounded(estimate).meets(Range(lower.low, upper.high)):
        yield f"the estimate {estimate} lies outside {interval}"
        return
    yield None
    if not interval.level or not is_centred(reported):
        return
    if se := reported.statistics.get("se"):
        half_width = Range(max(upper.low - lower.high, 0), upper.high - lower.low).times(0.5)
        multiple = half_width.over(size(se.number))
        quantile = (1 + interval.level) / 2
        critical = Range(special.ndtri(quantile), special.stdtrit(FEWEST_DF, quantile))
        if not multiple.widened(SLACK).meets(critical):
            yield (
                f"{interval} reaches {multiple} standard errors of {se.number} to each side of {estimate}, "
                f"but a {interval.level:.0%} interval reaches {critical}"
            )
    p = reported.statistics.get("p")
    claimed = printed_p(p).high if p else reported.star_level
    if claimed and claimed <= round(1 - interval.level, 2) and lower.high < 0 < upper.low:
        claim = f"{p} is printed" if p else f"the stars claim p < {claimed:g}"
        yield f"{interval} contains zero, and so p > {1 - interval.level:.2f}, but {claim}"
