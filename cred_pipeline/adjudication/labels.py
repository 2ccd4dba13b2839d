"""Reviewers' labels: one JSON file for each of the two reviewers, and one for their consensus."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd
from filelock import FileLock
from pydantic import BaseModel, ConfigDict, NonNegativeFloat, ValidationError

from cred_pipeline.runtime.files import keep, keep_private, read_text, write_file
from cred_utils.analysis.precision import Label
from cred_utils.errors import CredError

CONSENSUS = "consensus"


class Entry(BaseModel):
    """`seconds` is None where the time is unknown."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    label: Label
    seconds: NonNegativeFloat | None = None
    note: str = ""


class LabelFile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1]
    reviewer: str
    model: bool
    labels: dict[str, Entry]


def reviewer_key(name: str) -> str:
    """The name in lower case, which is also that of the reviewer's file."""
    key = unicodedata.normalize("NFC", name).strip().lower().replace("’", "'")
    if not re.fullmatch(r"\w[\w .,'()&+@-]{0,59}", key):
        raise CredError(f"'{name}' cannot name a reviewer. Use up to 60 letters, digits, spaces and . , ' ( ) & + @ -")
    return key


@dataclass(frozen=True)
class Labels:
    """A folder's label files as they were when read, by reviewer."""

    folder: Path
    files: dict[str, LabelFile]

    @property
    def reviewers(self) -> list[str]:
        return sorted(set(self.files) - {CONSENSUS})

    @property
    def findings(self) -> set[str]:
        """The ids that have a label in any file."""
        return {name for file in self.files.values() for name in file.labels}

    @property
    def by_model(self) -> bool:
        """Whether any label is a model's."""
        return any(file.model for file in self.files.values())

    @property
    def credit(self) -> str:
        if all(file.model for file in self.files.values()):
            return "model-labelled"
        return "partly model-labelled" if self.by_model else "labelled by two people"

    def of(self, reviewer: str) -> dict[str, Entry]:
        return self.files[reviewer].labels if reviewer in self.files else {}

    def table(self, findings: Sequence[str]) -> pd.DataFrame:
        """Each finding's `first` and `second` label, their seconds, and the `final` label, missing until settled.

        A finding is `open` to consensus if the two differ or both say unclear. Only a difference needs settling.
        """
        table = pd.DataFrame(index=pd.Index(findings, dtype="str", name="finding"))
        names = dict(zip(("first", "second"), self.reviewers, strict=False)) | {CONSENSUS: CONSENSUS}
        for column in ("first", "second", CONSENSUS):
            own = self.of(names.get(column, ""))
            table[column] = pd.Series({key: each.label for key, each in own.items()}, dtype="str")
            table[f"{column}_seconds"] = pd.Series({key: each.seconds for key, each in own.items()}, dtype=float)
        first, second = table["first"], table["second"]
        table["open"] = first.notna() & second.notna() & ((first != second) | (first == "unclear"))
        table["final"] = table[CONSENSUS].where(table.open).fillna(first.where(first == second))
        return table

    def queue(self, reviewer: str, findings: Sequence[str], *, model: bool | None = None) -> list[str]:
        """The findings that `reviewer` may label. Consensus shows both reviewers' labels, so it waits for both."""
        if reviewer in self.files and model not in (None, self.files[reviewer].model):
            was = "a model" if self.files[reviewer].model else "a person"
            raise CredError(f"The labels of '{reviewer}' are those of {was}. One file cannot hold both kinds.")
        if reviewer != CONSENSUS:
            if len({reviewer, *self.reviewers}) > 2:
                raise CredError(
                    f"{self.folder} already has two reviewers, {' and '.join(self.reviewers)}. Use one of those names, "
                    "or start another review by setting `labels:` in the study file to a new folder."
                )
            return list(findings)
        table = self.table(findings)
        if left := table[["first", "second"]].isna().sum().sum():
            raise CredError(f"Consensus starts when both reviewers have finished. Labels still to give: {left}.")
        return list(table.index[table.open])


def read_labels(folder: Path) -> Labels:
    files: dict[str, LabelFile] = {}
    for path in sorted(folder.glob("[!.]*.json")):
        try:
            file = LabelFile.model_validate_json(read_text(path))
        except ValidationError as fault:
            first = fault.errors()[0]
            place = "".join(f"{part}: " for part in first["loc"])
            raise CredError(f"{path} is not a label file of format 1 ({place}{first['msg']}).") from fault
        if unicodedata.normalize("NFC", path.stem) != (key := reviewer_key(file.reviewer)):
            raise CredError(f"{path} holds the labels of '{key}'. Name it {key}.json, or remove it if it is a copy.")
        files[key] = file
    labels = Labels(folder, files)
    if len(labels.reviewers) > 2:
        raise CredError(f"A review has two reviewers, but {folder} has {', '.join(labels.reviewers)}. Keep two.")
    return labels


def save_labels(
    folder: Path, reviewer: str, entries: Mapping[str, Entry], *, model: bool, findings: Sequence[str]
) -> None:
    """Add `entries` to the reviewer's file, all or none. `findings` are those under review.

    Once a finding is settled, the labels that led to it are fixed, so that agreement stays what it was before.
    """
    keep_private(folder, ".lock")
    with FileLock(folder / ".lock"):  # a form and an import may save at once
        labels = read_labels(folder)
        allowed, own = set(labels.queue(reviewer, findings, model=model)), labels.of(reviewer)
        for name, entry in entries.items():
            if name not in allowed:
                raise CredError(f"The finding '{name}' is not among those that '{reviewer}' has to label.")
            if (
                reviewer != CONSENSUS
                and name in labels.of(CONSENSUS)
                and name in own
                and own[name].label != entry.label
            ):
                raise CredError(f"The finding '{name}' has been settled. Change its label as '{CONSENSUS}' instead.")
        file = LabelFile(format=1, reviewer=reviewer, model=model, labels=dict(sorted({**own, **entries}.items())))
        text = json.dumps(file.model_dump(exclude_defaults=True), indent=1, ensure_ascii=False)
        write_file(folder / f"{reviewer}.json", text + "\n")
        keep(folder)
