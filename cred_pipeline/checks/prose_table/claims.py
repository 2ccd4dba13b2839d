"""Reads a sentence as claims: each value with the statistics, unit and wording that belong to it."""

import math
import re
from dataclasses import dataclass, field

from cred_pipeline.checks.prose_table import wording
from cred_pipeline.checks.prose_table.figures import Figure, Result
from cred_pipeline.checks.prose_table.roles import IS, MAX_SENTENCE, mentions
from cred_pipeline.checks.prose_table.wording import HEDGE, Direction, Significance
from cred_pipeline.package.numbers import Number
from cred_pipeline.package.prose import Sentence
from cred_utils.codebook import Place
from cred_utils.matcher import MAX_QUOTE

_OWN_NAME = re.compile(r"(?i)\b(?!with\b|and\b|an?\b|the\b|its\b|at\b|signif|pp\b|points)[a-z-]{3,} p\b[^,;(]*\Z")
_OTHER_TEST = re.compile(
    r"bootstrap|permut|randomi[sz]ation|\bRI\b|\bjoint|Wald|McCrary|density|\bF\b|χ|chi-|Fisher|conformal|\btests?\b"
    r"|one-(?:sided|tailed)|Bonferroni|Holm|Romano|equality|Honest|Rambachan|Anderson|simultaneous|uniform band"
    r"|\bp_|\b9[09] ?(?:%|percent)",
    re.IGNORECASE,
)
_TEST_STATISTIC = re.compile(rf"(?:\bF|χ\S{{0,8}}|statistic){IS}")
_NAMED_ESTIMATE = re.compile(
    r"(?:\b(?:coefficients?|estimates?|ATT|ATE|LATE|ITT|effect|elasticity|discontinuity|interaction"
    r"|yields?|gives?|produces?)\b"
    r"(?:[^,;\d]{0,70}?(?:\b(?:is|was|(?:falls|rises|drops|shrinks|grows|attenuates|increases|decreases) to)|[=:(])"
    r"|(?: \w+){0,4}(?<!size) of| [^,;\d]{0,50}(?:estimate|effect) of)?"
    r"|[βτγδ]\S{0,12} ?=) ?[$€£]?\Z"
)
_HEDGED = re.compile(rf"(?:\b|(?=[~≈])){HEDGE} ?(?:an? )?[$€£]?\Z")
_NOUN = re.compile(r" (?:(?:fewer|more|additional) )?([a-z]{3,}s)(?= per| in\b| a (?:year|month|week|day)|[,.;)]| \()")
_ARITHMETIC = re.compile(r"[\d)%] ?[×/·+−] ?[$(]?\Z|_\w+ \Z|(?:exp|ln|log) ?\(\Z")
_ALSO_BY = re.compile(r"\band (?:(?!\w+ed )[\w-]+ ){0,4}by [$€£]?\Z")
_NEW_CLAUSE = re.compile(
    r"\)(?!,? with an? )|[a-z]{3} ?[;:—]|\b(?:but|though|versus|vs|than|compared|difference|no|not)\b"
)
_ONLY_SIGNIFICANCE = re.compile(
    r"\)?,? (?:(?!difference)\w+ ){0,4}(?:in)?significant(?: at [^(,;]{0,30})? \(p ?[=<>] ?"
)
_CLAUSE_END = re.compile(r"[,;:—]|\b(?:and|but|while|whereas|than|versus|vs|compared|to)\b")


@dataclass(eq=False, kw_only=True)
class Claim(Result):
    """`start` and `end` enclose the value and its statistics in the sentence, which is number `position` of the paper.

    A claim has no value if the sentence gives only statistics. `own_text` is the part of the sentence about it.
    """

    sentence: Sentence
    position: int
    start: int
    end: int
    unit: str = ""
    unit_end: int = 0
    se_unit: str = ""
    noun: str = ""  # what it counts, such as "jobs"
    own_text: str = ""
    is_signed: bool = False
    is_hedged: bool = False
    is_named_estimate: bool = False
    is_operand: bool = False
    distant: set[str] = field(default_factory=set)  # the statistics that follow it only after a new clause
    is_other_p: bool = False  # the paper gives its p-value elsewhere too, so it may be that of another test
    is_other_test: bool = False  # its p-value or interval comes from another procedure than the standard error
    direction: Direction | None = None
    significance: list[tuple[Sentence, Significance]] = field(default_factory=list)

    @property
    def place(self) -> Place:
        return quote(self.sentence, self.start)

    @property
    def stated(self) -> str:
        """The value with its unit, for a rationale."""
        return f"{self.value.text} {self.unit}".strip() if self.value else "the estimate"

    @property
    def sign(self) -> float:
        """From its digits or else its words, and 0 if neither gives one."""
        if self.value and self.is_signed:
            return math.copysign(1, self.value.value)
        return self.direction.sign if self.direction else 0

    @property
    def is_in_summary(self) -> bool:
        """Whether it stands in the abstract, introduction or conclusion, which restate results."""
        heading = "".join(self.sentence.section[:1]).lower()
        return self.sentence.part == "abstract" or "introduc" in heading or "conclu" in heading

    def is_plainly_said(self, sentence: Sentence, phrase: Significance) -> bool:
        """Whether a phrase on significance can hardly be about another result."""
        if sentence is not self.sentence:
            return True  # it points back, at the only claim of the sentence before
        between = sentence.plain[min(self.end, phrase.end) : max(self.start, phrase.start)]
        is_alone = len(re.findall(r"ignifican| zero", sentence.plain)) == 1
        return not self.distant and not re.search(r"[;:]", between) and len(between) < (80 if is_alone else 15)


def quote(sentence: Sentence, at: int) -> Place:
    """The whole sentence, or the part around an offset if the whole is too long for a quote."""
    for reach in (MAX_SENTENCE, 300, 100, 20):
        place = sentence.text.place(max(0, at - reach), at + reach)
        if len(place.quote) < MAX_QUOTE:
            break
    return Place(place.file, place.line, place.quote[: MAX_QUOTE - 1])


def read_claims(sentence: Sentence, position: int) -> list[Claim]:
    """A statistic belongs to the last value before it. A sample size on its own is a value."""
    text = sentence.plain
    claims: list[Claim] = []
    for role, number, last, before, relation in mentions(sentence.text):
        if role == "value" or (role == "n" and not (claims and number.start - claims[-1].end < 40)):
            claims.append(_claim(sentence, position, number, before))
            continue
        unit, end = wording.unit_at(text, last.end)
        if not claims or getattr(claims[-1], role) or _is_apart(claims[-1], text[claims[-1].end : number.start]):
            claims.append(Claim(sentence=sentence, position=position, start=number.start, end=end))
        claim = claims[-1]
        lead = text[claim.end : number.start] if claim.end < number.start else before
        claim.is_other_test |= role != "n" and bool(_OTHER_TEST.search(lead) or role == "p" and _OWN_NAME.search(lead))
        is_new_clause = _NEW_CLAUSE.search(lead) and not _ONLY_SIGNIFICANCE.fullmatch(lead)
        if claim.value and (claim.distant or len(lead) >= 75 or is_new_clause):
            claim.distant.add(role)
        claim.end = end
        setattr(claim, role, (Figure.of(number), Figure.of(last)) if role == "interval" else Figure.of(number))
        if role == "p":
            claim.relation = relation
        elif role == "se":
            claim.se_unit = unit
    _read_wording(claims, text)
    return claims


def _is_apart(claim: Claim, between: str) -> bool:
    """Whether a statistic stands too far from the last value to be its own."""
    is_new_clause = re.search(r"\b(?:while|whereas|although)\b|\).*[;:]|, but the|; (?:it|this|the) ", between)
    return bool(is_new_clause) or len(between) > (160 if claim.is_named_estimate else 90)


def _claim(sentence: Sentence, position: int, number: Number, before: str) -> Claim:
    text = sentence.plain
    unit, end = wording.unit_at(text, number.end)
    return Claim(
        value=Figure.of(number, round_zeros=True),
        sentence=sentence,
        position=position,
        start=number.start,
        end=end,
        unit=unit or ("dollars" if "$" in text[max(0, number.start - 1) : number.end] else ""),
        unit_end=end,
        noun=noun[1] if not unit and (noun := _NOUN.match(text, end)) else "",
        is_signed=number.value < 0 or text[number.start] == "+",
        is_hedged=bool(_HEDGED.search(before[-25:])),
        is_named_estimate=bool(_NAMED_ESTIMATE.search(before)),
        is_other_test=bool(_TEST_STATISTIC.search(before[-30:])),
        is_operand=bool(_ARITHMETIC.search(before[-8:]) or re.match(r" ?[×/·+−] ?[\d$(]", text[end : end + 4])),
    )


def _read_wording(claims: list[Claim], text: str) -> None:
    """The text between two claims is shared out at the first end of a clause."""
    start = 0
    for index, claim in enumerate(claims):
        limit = claims[index + 1].start if index + 1 < len(claims) else len(text)
        opened = text.rfind("(", start, claim.start) > text.rfind(")", start, claim.start)
        closed = text.find(")", claim.end, limit)
        cut = _CLAUSE_END.search(text, claim.end, limit)
        end = closed + 1 if opened and closed >= 0 else cut.start() if cut else limit
        claim.own_text = text[start:end]
        if claim.value:
            claim.direction = wording.direction(text[start : claim.start], text[claim.unit_end : limit])
            if index and not claim.direction and _ALSO_BY.search(text, claims[index - 1].end, claim.start):
                claim.direction = None if wording.DIRECTION.search(claim.own_text) else claims[index - 1].direction
        start = end if cut or opened else claim.end
