"""The statistics that are printed for one estimate, and the names by which papers label them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from cred_pipeline.package.numbers import Number

UNKNOWN = "unknown"  # the kind of a statistic that a table does not name
_DF = r"[0-9]+(?:\.[0-9]+)?"
_STATISTIC = r"(?:[- ]?(?:stat(?:istic)?|value|ratio|score)s?\.?)"
NAMES = {
    "se": r"(?i:s\.?e\.?s?|std\.? ?err(?:ors?|\.)?|standard[- ]errors?)",
    "sd": r"(?i:s\.?d\.?s?|std\.? ?dev\.?|standard deviations?)",
    "t": rf"(?:t ?\({_DF}\)|[tz](?i:{_STATISTIC})?|[TZ](?i:{_STATISTIC}))",
    "F": rf"F ?\({_DF}, ?{_DF}\)",
    "chi2": rf"(?:χ\^?[2²]|(?i:chi-?squared?)) ?\({_DF}(?:, ?N ?= ?[0-9,]+)?\)",
    "p": r"(?i:p(?:[- ]?val(?:ues?|\.)?)?)",
    "interval": r"(?:[0-9]{2} ?(?:%|percent) )?(?:CIs?|C\.I\.|(?i:conf(?:idence|\.) int(?:ervals?|\.)))",
    "n": r"(?:[Nn]|(?i:(?:num\. ?|number of )?obs(?:ervations|\.)?))",
}
NAME = re.compile(r"(?<![\w’'])(?:" + "|".join(f"(?P<{kind}>{name})" for kind, name in NAMES.items()) + r")(?!\w)")

# Methods whose p-values, stars or intervals do not follow from the estimate and its standard error.
OTHER_INFERENCE = re.compile(
    r"bootstrap|permut|randomi[sz]ation|bias.correct|one.(?:sided|tailed)|simultaneous|uniform"
    r"|bonferroni|holm\b|tukey|romano|q-value|false discovery|adjusted p|multiple (?:test|hypoth|compar)|anderson.rubin"
    r"|standardi[sz]ed (?:coef|beta)"
    r"|(?:odds|hazard|risk|rate) ratio|(?-i:\b(?:OR|HR|RR|IRR)s?\b)|exponentiated|marginal effect",
    re.IGNORECASE,
)
# This library prints a conventional estimate beside a bias-corrected p-value, so it casts doubt on a whole paper.
MIXED_INFERENCE = "rdrobust"


@dataclass(frozen=True)
class Statistic:
    """`kind` is a key of NAMES, `name` is as printed, and `relation` is =, < or >. An interval has two numbers."""

    kind: str
    name: str
    numbers: tuple[Number, ...]
    relation: str = "="

    def __str__(self) -> str:
        if self.kind == "interval":
            return f"the interval [{self.numbers[0]}, {self.numbers[1]}]"
        if self.kind == "se":
            return f"a standard error of {self.number}"
        if self.degrees_of_freedom:
            return f"{self.name} = {self.number}"
        return f"{'N' if self.kind == 'n' else self.kind} {self.relation} {self.number}"

    @property
    def number(self) -> Number:
        return self.numbers[0]

    @property
    def degrees_of_freedom(self) -> list[float]:
        """Those in the name, as in F(2, 58)."""
        return [float(each) for each in re.findall(_DF, self.name.partition("(")[2])]

    @property
    def level(self) -> float | None:
        """An interval's confidence level as a share, if its name gives it."""
        percent = re.search(r"([5-9][0-9]) ?(?:%|percent)", self.name)
        return int(percent[1]) / 100 if percent else None


@dataclass(frozen=True, kw_only=True, eq=False)
class Reported:
    """An estimate and its statistics by kind. `star_level` is the level that its stars claim under the legend."""

    estimate: Number | None
    statistics: dict[str, Statistic] = field(default_factory=dict)
    star_level: float | None = None


def relation_in(text: str) -> str:
    if "<" in text or "≤" in text:
        return "<"
    if ">" in text or "≥" in text:
        return ">"
    return "="


def drop_joint_statistics(estimates: Sequence[Reported]) -> None:
    """In "mean, SE, mean, SE, p" the p-value compares the two means, and is no statistic of the second."""
    described = [each for each in estimates if {"se", "sd", UNKNOWN} & set(each.statistics)]
    if len(described) > 1:
        last = described[-1]
        for kind in ("t", "p", "interval"):
            if not any(kind in each.statistics for each in described[:-1]):
                last.statistics.pop(kind, None)
