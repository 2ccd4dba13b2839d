"""The manuscript as claims: sentences, equations and table rows, each marked by how it speaks of the analysis."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from cred_utils.codebook import Place
from cred_utils.package.files import Package
from cred_utils.package.prose import Sentence, equations, sentences
from cred_utils.package.tables import Row, Table, paper_tables

MAX_QUOTE = 950
MAX_CLAIM = 2000  # characters read of a sentence that never ends

NUMBER = r"(?<![\w.,^])(?:\d{1,3}(?:[,\u2009]\d{3})+|\d+(?:\.\d+)?)(?![.,]?\d)"
YEAR = r"(?<![\d.,$])(?:1[89]|20)\d\d(?!\d|[.,]\d)"
TO = r" ?(?:–|—|-+|to|through|and) ?"
WE = r"\b(?:[Ww]e|I)\b(?<!Phase I)"

_SIDE_WORDS = r"robustness|sensitiv|placebo|falsif|alternativ|heterogen|subgroup|sub-?sample|leave-one|donut"
_SIDE_SECTION = re.compile(rf"{_SIDE_WORDS}|additional|supplement|extension|mechanism|threat|limitation", re.IGNORECASE)
_SIDE = re.compile(
    rf"{_SIDE_WORDS}|robust (?:to|across)|\balso\b|instead|as a check|for comparison|additional|separately|re-?estimat"
    r"|similar|identical|unchanged|changes? (?:sign|little)|\b(?:larger|smaller)\b|\b(?:SE|ATT) ?[=:]"
    r"|\bcolumns? \(?[2-9]|\bpanel [B-F]\b|\brow\b|\byields?\b|\b(?:second|third|fourth|finally),",
    re.IGNORECASE,
)
_MAIN = re.compile(
    r"\b(?:main|primary|baseline|preferred|all) (?:\w+ )?(?:specifications?|models?|regressions?|estimat\w+|analys[ie]s"
    r"|standard errors)\b|\bthroughout\b(?! the)|\A(?:Standard errors are|(?:We|I) cluster)",
    re.IGNORECASE,
)
_FIRSTHAND = re.compile(
    rf"{WE} (?!(?:\w+ )?(?:note|discuss|consider|assume|expect))"
    r"|\b(?:SE|ATT) ?[=:]|\b(?:yields?|produces|[Rr]esults are)\b|\b(?:[Cc]olumn|[Pp]anel|[Rr]ow)s? \(?[\dA-F]"
    r"|\berrors (?:are )?(?:\S+ )?clustered|\b(?:is|are) (?:drawn|computed|conducted|estimated)\b"
    r"|\A(?:The )?(?:[Rr]eference|omitted) \w+ is\b|\A\w+(?: \w+)?: "
)
_OTHERS_SECTION = re.compile(r"literature|related (?:work|research)|(?:prior|previous|existing) |future", re.IGNORECASE)
_OTHERS = re.compile(
    r"(?:\A|[;,] |\b(?:and|while|whereas|as) )(?:\[cite\]|[A-Z]\w+(?: et al\.)? \(\d{4}\)),? "
    r"(?!\w+ estimator|and\b|or\b)[a-z]+"
    r"|\AThey |\ATheir |\btheir (?:study|paper|analysis)"
    r"|\b(?:(?:[Pp]revious|[Pp]rior|[Ee]arlier|[Oo]ther|[Ee]xisting) (?:stud|work|research|version))"
)
_HYPOTHETICAL = re.compile(
    r"\b(?:would|could|might|may|future|ideal(?:ly)?|should)\b|\b(?:cannot|can|unable|infeasible)\b[^,]*\Z"
)
_DENIAL = re.compile(
    r"\b(?:not(?![ -]yet| only)|no|nor|neither|without|than|instead of|unlike|as opposed to|versus|vs\.|avoids?|lacks?)"
    r"(?! \d)\s[^,;:()]{0,45}\Z|\b(?:do|does|did) not [^,;:()]*(?:\([^()]*)?\Z",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Claim:
    """`is_side` marks robustness checks and other variants; `is_own` leaves out what other papers did."""

    text: str
    origin: Sentence | Row
    section: str
    is_side: bool
    is_own: bool

    @cached_property
    def lower(self) -> str:
        return self.text.lower()

    @property
    def is_about_main(self) -> bool:
        """Whether it says that it describes the main model, or every model."""
        return not self.is_side and bool(_MAIN.search(self.text))

    @property
    def is_firsthand(self) -> bool:
        """Whether it reports what was done or found, as opposed to explaining a method."""
        return self.origin.kind not in ("text", "footnote") or self.is_about_main or bool(_FIRSTHAND.search(self.text))

    def place(self, at: int = 0) -> Place:
        """The whole sentence or row, or for a very long sentence the part around position `at`."""
        whole = self.origin.place
        if len(whole.quote) <= MAX_QUOTE:
            return whole
        if isinstance(self.origin, Sentence):
            whole = self.origin.text.place(max(0, at - 150), at + 200)
        return Place(whole.file, whole.line, whole.quote[:MAX_QUOTE])

    def asserts(self, at: int) -> bool:
        """Whether what stands at a position is said to be done, rather than denied or imagined."""
        clause = re.split(r"[;:]|, (?:but|though|although) ", self.text[:at])[-1]
        if re.match(r"\w+ (?:nothing|none|no|neither)\b", self.text[at:]):
            return False
        return (
            self.is_own
            and not _DENIAL.search(clause[-90:])
            and not _HYPOTHETICAL.search(clause)
            and not re.match(r"Using [^,]* would|An alternative (?:is|would)", self.text)
        )


@dataclass(frozen=True)
class Paper:
    claims: tuple[Claim, ...]
    tables: tuple[Table, ...]

    @cached_property
    def text(self) -> str:
        return "\n".join(claim.text for claim in self.claims)

    @cached_property
    def lower(self) -> str:
        return "\n".join(claim.lower for claim in self.claims)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(claim.lower) + 1 for claim in self.claims)]

    @cached_property
    def by_number(self) -> dict[float, list[Claim]]:
        """The claims that hold each number, signs aside."""
        found: dict[float, list[Claim]] = {}
        for claim in self.claims:
            for number in set(map(as_number, re.findall(NUMBER, claim.text))):
                found.setdefault(number, []).append(claim)
        return found

    def find(self, pattern: str, *, hint: str = "") -> Iterator[tuple[Claim, re.Match[str]]]:
        """Each match that the paper asserts of itself, whatever the letter case, in claims that hold a `hint`."""
        hinted = (
            {
                bisect_right(self._starts, each.start()) - 1
                for part in hint.split("|")
                for each in re.finditer(re.escape(part), self.lower)
            }
            if hint
            else range(len(self.claims))
        )
        for claim in (self.claims[index] for index in sorted(hinted)):
            matches = re.finditer(pattern, claim.text, re.IGNORECASE)
            yield from ((claim, match) for match in matches if claim.asserts(match.start()))

    def mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.text, re.IGNORECASE))


def as_number(text: str) -> float:
    return float(re.sub(r"[,\u2009 ]", "", text).replace("−", "-"))


def read_paper(package: Package) -> Paper:
    tables = paper_tables(package)
    captions = {table.label: table.caption for table in tables if table.label}
    claims = [_claim(each, captions.get(each.label, "")) for each in (*sentences(package), *equations(package))]
    for table in tables:
        for row in table.rows:
            text = " | ".join(cell.text for cell in row.cells)[:MAX_CLAIM]
            if row.kind in {"data", "note"} and re.search(r"[a-z]{3}", text):
                is_side = bool(_SIDE_SECTION.search(table.caption)) or row.kind == "data"
                claims.append(Claim(text, row, table.caption, is_side, is_own=True))
    return Paper(tuple(claims), tables)


def _claim(sentence: Sentence, caption: str) -> Claim:
    text, section = sentence.plain[:MAX_CLAIM], " / ".join(filter(None, [*sentence.section, caption]))
    is_own = bool(re.search(WE, text)) or not (_OTHERS_SECTION.search(section) or _OTHERS.search(text))
    return Claim(text, sentence, section, bool(_SIDE_SECTION.search(section) or _SIDE.search(text)), is_own)
