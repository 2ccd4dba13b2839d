"""What a reviewer is shown of each finding, and the sheets that carry it to Excel or CSV and back."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import pandas as pd

from cred_pipeline.adjudication.findings import Adjudication
from cred_pipeline.adjudication.ids import remember_findings
from cred_pipeline.adjudication.labels import CONSENSUS, Entry, Labels, read_labels, reviewer_key, save_labels
from cred_pipeline.checks.excerpt import Excerpt, excerpt
from cred_pipeline.package.files import open_package
from cred_pipeline.rbd.record import RECORD_FILE
from cred_pipeline.runtime.sheets import read_sheet, write_sheet
from cred_utils.analysis.precision import LABELS, Label
from cred_utils.codebook import CHAPTERS, Finding
from cred_utils.errors import CredError, suggest

_SIDE = ["file", "line", "quote", "context"]
_SHOWN = ["package", "chapter", "definition", "rationale", *_SIDE, *(f"other_{name}" for name in _SIDE)]
_SPELLINGS: dict[str, Label] = {"valid defect": "valid", "out of scope": "outside scope"}
_LONGEST_CELL = 30_000  # Excel holds 32,767 characters


@dataclass(frozen=True)
class Card:
    """A finding in context. Its configuration and confidence are not shown, since they would sway the label."""

    package: str
    finding: Finding
    definition: str
    sides: list[Excerpt]


class Cards:
    """Opens each package when its findings come up."""

    def __init__(self, review: Adjudication) -> None:
        self._review, self._quoted = review, review.quoted
        self._texts = lru_cache(maxsize=2)(self._read)

    def _read(self, name: str) -> dict[str, str]:
        with open_package(self._review.folder(name)) as package:
            return {path: source.text for path, source in package.sources.items()}

    def __getitem__(self, name: str) -> Card:
        package, finding = self._review.findings.package[name], self._quoted[name]
        sides = [excerpt(side, self._texts(package)) for side in (finding.place, finding.counterpart) if side]
        code = self._review.study.codebook.codes.get(finding.code or "")
        definition = CHAPTERS.get(finding.chapter, "")
        if code:
            definition = f"{code.title}. {code.definition} Not an error: {code.look_alike}"
        return Card(package, finding, definition, sides)


def why_no_context(side: Excerpt) -> str:
    if side.file == RECORD_FILE:
        return "This quotes the reproduction record. `cred rbd` on the package runs the gate again."
    return "This quote was not found at any one place in the file."


def opinions(labels: Labels, name: str) -> str:
    """Both reviewers' labels and notes, for the consensus."""
    entries = {reviewer: labels.of(reviewer)[name] for reviewer in labels.reviewers}
    return "\n".join(f"{who}: {each.label}. {each.note}".strip() for who, each in entries.items())


def _minutes(entry: Entry) -> float | None:
    return None if entry.seconds is None else round(entry.seconds / 60, 2)


def export_sheet(review: Adjudication, reviewer: str, path: Path) -> int:
    """Write a reviewer's findings, with their own labels so far and nobody else's. Returns the number of rows."""
    if path.exists():
        raise CredError(f"{path} exists, and may hold labels. Import it, or choose another name.")
    reviewer, labels = reviewer_key(reviewer), read_labels(review.study.labels)
    cards, rows = Cards(review), []
    for name in labels.queue(reviewer, list(review.findings.index)):
        card = cards[name]
        row: dict[str, object] = {"finding": name, "reviewer": reviewer, "package": card.package}
        row |= {"chapter": card.finding.code or card.finding.chapter, "rationale": card.finding.rationale}
        row["definition"] = card.definition
        for prefix, side in zip(("", "other_"), card.sides, strict=False):
            context = f"{side.before}⟦{side.quote}⟧{side.after}" if side.found else why_no_context(side)
            cells = side.file, side.line, side.quote[:_LONGEST_CELL], context[:_LONGEST_CELL]
            row |= {prefix + column: cell for column, cell in zip(_SIDE, cells, strict=True)}
        if reviewer == CONSENSUS:
            row["opinions"] = opinions(labels, name)
        if own := labels.of(reviewer).get(name):
            row |= {"label": own.label, "minutes": _minutes(own), "note": own.note}
        rows.append(row)
    if rows:
        shown = [*_SHOWN, *(["opinions"] if reviewer == CONSENSUS else [])]
        table = pd.DataFrame(rows, columns=["finding", "reviewer", *shown, "label", "minutes", "note"])
        table = table.astype({"line": "Int64", "other_line": "Int64"})
        write_sheet(path, table, choices={"label": list(LABELS)})
        remember_findings(review.study, start=True)
    return len(rows)


def import_sheet(review: Adjudication, path: Path, *, model: bool) -> tuple[str, dict[str, int]]:
    """Store a sheet's labels, all or none. A blank cell changes nothing. Returns the reviewer and some counts."""
    sheet = read_sheet(path, required=["finding", "reviewer", "label"])
    if len(names := {reviewer_key(name) for name in sheet.cells.reviewer if name}) != 1:
        raise CredError(f"{path} must name one reviewer in its column `reviewer`, but names {len(names)}.")
    reviewer, labels, findings = names.pop(), read_labels(review.study.labels), list(review.findings.index)
    queue, own, minutes = labels.queue(reviewer, findings, model=model), labels.of(reviewer), sheet.numbers("minutes")
    known: dict[str, Label] = {label: label for label in LABELS} | _SPELLINGS
    entries: dict[str, Entry] = {}
    for row, cells in zip(sheet.cells.index, sheet.cells.to_dict("records"), strict=True):
        name, typed = cells["finding"], re.sub(r"[\s_-]+", " ", cells["label"].lower())
        if not typed and name in own and cells.get("note"):
            typed = own[name].label
        if not typed:
            continue
        if name not in queue:
            raise sheet.fault(row, f"'{name}' is not a finding for '{reviewer}' to label. Export a new sheet.")
        if name in entries:
            raise sheet.fault(row, f"the finding '{name}' is labelled twice.")
        if typed not in known:
            raise sheet.fault(row, f"'{cells['label']}' is not a label. {suggest(typed, LABELS)}")
        if not (pd.isna(minutes[row]) or 0 <= minutes[row] <= 24 * 60):
            raise sheet.fault(row, f"minutes must lie between 0 and 1,440, not at {minutes[row]:g}.")
        old = own.get(name, Entry(label="unclear"))
        keep = model or pd.isna(minutes[row]) or minutes[row] == _minutes(old)
        seconds = old.seconds if keep else 60 * minutes[row]
        entries[name] = Entry(label=known[typed], seconds=seconds, note=cells.get("note") or old.note)
    if not entries:
        raise CredError(f"{path} has no label yet. Fill its column `label` with: {', '.join(LABELS)}.")
    save_labels(review.study.labels, reviewer, entries, model=model, findings=findings)
    changed = sum(name in own and own[name].label != entry.label for name, entry in entries.items())
    left = set(queue) - {*own, *entries}
    return reviewer, {"new": len(set(entries) - set(own)), "changed": changed, "left": len(left)}
