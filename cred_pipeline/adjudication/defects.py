"""A host's catalogue of real defects, which holds positions and hashes and no text, and the matching of findings."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from cred_pipeline.checks.merge import Span, overlap
from cred_pipeline.runtime.files import keep, read_text, write_file
from cred_pipeline.study import Study
from cred_utils.analysis.precision import Label
from cred_utils.errors import CredError


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Position(_Stored):
    """Characters `start` to `end` of a file. `kind` is manuscript, code, table or record."""

    file: str
    file_hash: str
    start: int
    end: int
    text_hash: str
    kind: str

    @classmethod
    def of(cls, span: Span, texts: Mapping[str, str], kind: str) -> "Position":
        file, start, end = span
        text = texts[file]
        return cls(file=file, file_hash=_hash(text), start=start, end=end, text_hash=_hash(text[start:end]), kind=kind)

    @property
    def span(self) -> Span:
        return self.file, self.start, self.end

    def find(self, texts: Mapping[str, str]) -> "Position | None":
        """The nearest place of the same text after an edit to the file, or None if the text is gone."""
        text, length = texts.get(self.file, ""), self.end - self.start
        if _hash(text) == self.file_hash:
            return self
        for start in sorted(range(len(text) - length + 1), key=lambda start: abs(start - self.start)):
            if _hash(text[start : start + length]) == self.text_hash:
                return Position.of((self.file, start, start + length), texts, self.kind)
        return None


class Sighting(_Stored):
    """Where one finding saw a defect. `sides` has its quote, and then its counterpart if it has one."""

    finding: str
    chapter: str
    code: str | None
    sides: list[Position]


class Defect(_Stored):
    """Reviewers are shown the first of `findings`. `label` is the final one, and None until it is settled."""

    defect: str
    chapter: str
    code: str | None
    severity: str
    first: Label | None = None
    second: Label | None = None
    label: Label | None = None
    model_labelled: bool | None = None
    findings: list[Sighting]

    def sightings_in(self, texts: Mapping[str, str]) -> list[Sighting]:
        """The sightings whose text the host still has, at their present positions."""
        present = []
        for sighting in self.findings:
            sides = [side.find(texts) for side in sighting.sides]
            if all(sides):
                present.append(sighting.model_copy(update={"sides": sides}))
        return present


class _Catalogue(_Stored):
    format: Literal[1]
    defects: list[Defect]


def is_pooled(study: Study) -> bool:
    """Whether the study reviews distinct defects, and not single findings."""
    return not study.corpus_patterns and (study.grouper is not None or any(study.defects.glob("[!.]*.json")))


def read_defects(study: Study, host: str) -> list[Defect]:
    path = study.defects / f"{host}.json"
    try:
        return _Catalogue.model_validate_json(read_text(path)).defects if path.is_file() else []
    except ValidationError as fault:
        first = fault.errors()[0]
        place = "".join(f"{part}: " for part in first["loc"])
        raise CredError(f"{path} is not a defect catalogue of format 1 ({place}{first['msg']}).") from fault


def write_defects(study: Study, host: str, defects: Sequence[Defect]) -> None:
    """Each defect takes one line, so that a change reads well in git."""
    lines = ",\n".join(json.dumps(defect.model_dump()) for defect in defects)
    write_file(study.defects / f"{host}.json", f'{{"format": 1, "defects": [\n{lines}\n]}}\n')
    keep(study.defects)


def match(findings: Sequence[Sighting], defects: Mapping[str, Sequence[Sighting]]) -> list[str | None]:
    """The defect that each of one run's findings ties to, or None. This uses no label, and no finding's id.

    A finding takes the defect that it fits best. Among equals, it takes one that no earlier finding has.
    """
    matched: list[str | None] = []
    for finding in findings:
        quote = finding.sides[0].span
        there = [
            name
            for name, sightings in defects.items()
            if any(overlap(quote, side.span) for each in sightings for side in each.sides)
        ]
        fits = {
            name: max(fitting)
            for name in there
            if (fitting := [fit for each in defects[name] if (fit := _fit(finding, each, shared=len(there) > 1))])
        }
        matched.append(max(fits, key=lambda name: (fits[name], name not in matched), default=None))
    return matched


def _fit(finding: Sighting, known: Sighting, *, shared: bool) -> tuple[float, bool] | None:
    """How much of their text the two share and whether their codes agree, or None if they do not tie.

    `shared` says that several defects show where the finding's quote lies.
    """
    ours, theirs = finding.sides, known.sides
    same_code = finding.code == known.code
    if len(ours) == len(theirs) == 2:
        pairings = [list(map(_common_share, ours, order)) for order in (theirs, theirs[::-1])]
        if totals := [sum(shares) for shares in pairings if all(shares)]:
            return max(totals), same_code
    share = _common_share(ours[0], theirs[0])
    if not share or (finding.chapter and known.chapter and finding.chapter != known.chapter):
        return None
    if len(ours) == len(theirs) == 1:
        return 2 * share, same_code  # it counts for both sides
    # One table row is the other side of many defects, and the catalogue may not hold them all.
    return None if shared or theirs[0].kind == "table" else (share, same_code)


def _common_share(first: Position, second: Position) -> float:
    """The text in both, as a share of the text in either."""
    if not overlap(first.span, second.span):
        return 0
    common = min(first.end, second.end) - max(first.start, second.start)
    return common / (max(first.end, second.end) - min(first.start, second.start))
