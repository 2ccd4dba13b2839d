"""Reads the named statistics of a sentence, and the estimate that each run of them follows."""

import re
from dataclasses import dataclass

from cred_pipeline.checks.prose_table.statistics import NAME, Reported, Statistic, drop_joint_statistics, relation_in
from cred_pipeline.package.numbers import Number
from cred_pipeline.package.prose import Sentence

_UNIT = r"(?: ?(?:%|pp\b))?"
_NAME_TO_VALUE = re.compile(r" ?(?:[=:<>≤≥]|of|is)? ?[(\[]?\$?")
_LOWER_TO_UPPER = re.compile(rf"{_UNIT} ?(?:,|;|to|–) ?\$?")
_WITHIN_RUN = re.compile(rf"{_UNIT}[)\]]?(?:[,;] ?| ?[(\[]|,? (?:and|with) (?:an? )?)")
# Between an estimate and its first statistic there is room for a few words, as in "0.3 deaths per 100,000 (SE".
_WORDS = r"(?: ?[^\W\d]+\b){0,6}"
_ESTIMATE_TO_RUN = re.compile(rf"[*%]*{_WORDS}(?: per [0-9,]+{_WORDS})?(?: ?[(\[]|[,;] |,? with an? )")


@dataclass(frozen=True, kw_only=True, eq=False)
class Quote(Reported):
    """A run of statistics in a sentence. `estimate` is None if no number stands right before it."""

    sentence: Sentence


@dataclass(frozen=True)
class _Named:
    statistic: Statistic
    start: int
    end: int


def read_quotes(sentence: Sentence) -> list[Quote]:
    if not sentence.text.numbers:
        return []
    runs: list[list[_Named]] = []
    for named in _named_statistics(sentence):
        is_adjacent = runs and _WITHIN_RUN.fullmatch(sentence.plain, runs[-1][-1].end, named.start)
        if is_adjacent and all(each.statistic.kind != named.statistic.kind for each in runs[-1]):
            runs[-1].append(named)
        else:
            runs.append([named])
    free = [each for each in free_numbers(sentence) if _could_be_estimate(each)]
    quotes = []
    for run in runs:
        statistics = {each.statistic.kind: each.statistic for each in run}
        before = (each for each in free if _ESTIMATE_TO_RUN.fullmatch(sentence.plain, each.end, run[0].start))
        quotes.append(Quote(estimate=next(before, None), statistics=statistics, sentence=sentence))
    drop_joint_statistics(quotes)
    return [each for each in quotes if set(each.statistics) - {"n", "sd"} or (each.estimate and "n" in each.statistics)]


def _could_be_estimate(number: Number) -> bool:
    """A small whole number is as likely a column or a level of significance, and one near 2000 a year."""
    return number.precision > 0 or (abs(number.value) > 100 and not 1800 < number.value < 2100)


def free_numbers(sentence: Sentence) -> list[Number]:
    """The numbers that are no part of a named statistic."""
    named = _named_statistics(sentence)
    return [number for number in sentence.text.numbers if not any(n.start <= number.start < n.end for n in named)]


def _named_statistics(sentence: Sentence) -> list[_Named]:
    plain = sentence.plain
    found = []
    for name in NAME.finditer(plain):
        kind = str(name.lastgroup)
        following = [number for number in sentence.text.numbers if number.start >= name.end()]
        if not following or not _NAME_TO_VALUE.fullmatch(plain, name.end(), following[0].start):
            continue
        numbers = tuple(following[:2] if kind == "interval" else following[:1])
        first, last = numbers[0], numbers[-1]
        relation = relation_in(plain[name.end() : first.start])
        if kind == "interval" and not (len(numbers) == 2 and _LOWER_TO_UPPER.fullmatch(plain, first.end, last.start)):
            continue
        is_period = kind == "t" and first.precision <= 0  # as in "at t = 3"
        is_probability = 0 <= first.value <= 1 and first.precision > 0 and not plain.startswith("%", first.end)
        if is_period or (kind == "p" and not is_probability) or (kind != "p" and relation != "="):
            continue
        found.append(_Named(Statistic(kind, name[0], numbers, relation), name.start(), last.end))
    return found
