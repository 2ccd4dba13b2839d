"""Ties a label to the text that it is about, although a finding's id changes with its line and its rationale.

`ids.csv`, beside the label files, gives each id that was under review a hash of its paper, configuration, code and
quotes. Ids with one hash name one finding.
"""

import json
from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock

from cred_pipeline.adjudication.defects import is_pooled
from cred_pipeline.adjudication.labels import read_labels
from cred_pipeline.adjudication.pool import new_id
from cred_pipeline.benchmark.tables import finding_id
from cred_pipeline.runtime.files import keep, keep_private, read_text, write_file
from cred_pipeline.runtime.sheets import read_sheet
from cred_pipeline.study import Study
from cred_utils.codebook import Finding
from cred_utils.errors import CredError

_FILE = "ids.csv"
_FARTHEST_MOVE = 500  # lines, over which the id is sought of a label that is older than the file

Row = dict[str, Any]


def private_file(study: Study) -> Path:
    return study.build / ("corpus_findings.jsonl" if study.corpus_patterns else "findings.jsonl")


def private_rows(study: Study) -> list[Row]:
    """The findings on untouched papers, with their quotes. Only the build folder has them."""
    path = private_file(study)
    try:
        rows = [json.loads(line) for line in read_text(path).split("\n") if line.strip()] if path.is_file() else []
    except ValueError as fault:
        raise CredError(f"{path} is damaged. Run the study again to restore it.") from fault
    return [row for row in rows if row.get("arm", "untouched") == "untouched"]


def finding_in(row: Row) -> Finding:
    return Finding.from_dict({field.name: row[field.name] for field in fields(Finding)})


def remember_findings(study: Study, *, start: bool = False) -> None:
    """Record the ids of the findings in the build folder, if a review has begun or is to `start`."""
    if is_pooled(study) or not (start or study.labels.is_dir()):
        return
    rows = {row["finding"]: row for row in private_rows(study)}
    if rows.keys() <= _read_ids(study).keys():
        return
    keep_private(study.labels, ".lock")
    with FileLock(study.labels / ".lock"):
        ids = _read_ids(study)
        taken = {ids[name] for name in rows if name in ids}
        unknown = read_labels(study.labels).findings - ids.keys() - rows.keys()
        for row in sorted((row for name, row in rows.items() if name not in ids), key=lambda row: row["line"] or 0):
            finding = finding_in(row)
            quotes = [(side.file, side.quote.split()) for side in (finding.place, finding.counterpart) if side]
            paper = row.get("package") or row["host"]
            about = new_id("t", taken, paper, row["configuration"], finding.code or finding.chapter, quotes)
            earlier = unknown.intersection(_ids_at_other_lines(row)) if unknown else set()
            ids |= dict.fromkeys([*sorted(earlier), row["finding"]], about)
            unknown -= earlier
        write_file(study.labels / _FILE, pd.DataFrame(ids.items(), columns=["finding", "about"]).to_csv(index=False))
        keep(study.labels)


def lasting_ids(study: Study) -> dict[str, str]:
    """For each recorded id, the one under which its finding is reviewed: the last with a label, or else the first."""
    ids, labelled = _read_ids(study), read_labels(study.labels).findings
    chosen: dict[str, str] = {}
    for name, about in ids.items():
        if name in labelled or about not in chosen:
            chosen[about] = name
    return {name: chosen[about] for name, about in ids.items()}


def _read_ids(study: Study) -> dict[str, str]:
    if not (study.labels / _FILE).is_file():
        return {}
    cells = read_sheet(study.labels / _FILE, required=["finding", "about"]).cells
    return dict(zip(cells.finding, cells.about, strict=True))


def _ids_at_other_lines(row: Row) -> Iterator[str]:
    finding = finding_in(row)
    run = {name: row[name] for name in ("package", "configuration", "host", "arm", "replicate") if name in row}
    if finding.line:
        for line in range(max(1, finding.line - _FARTHEST_MOVE), finding.line + _FARTHEST_MOVE):
            yield finding_id(replace(finding, line=line), run)
