"""Keeps a study's errors and findings as positions and hashes, so that they can be shared without the papers' text."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import yaml

from cred_pipeline.benchmark.catalogue import Error, Replacement, catalogue_files, keep_catalogues, read_catalogues
from cred_pipeline.benchmark.instances import Instance
from cred_pipeline.checks.merge import span_of
from cred_pipeline.models.prices import Usage
from cred_pipeline.package.files import read_package
from cred_pipeline.review.result import Review
from cred_pipeline.runtime.files import read_text, write_file
from cred_pipeline.runtime.store import digest
from cred_pipeline.study import ModelConfiguration, Study
from cred_utils.codebook import Finding, Place
from cred_utils.errors import CredError

FORMAT = 1
ERRORS, FINDINGS = "errors.jsonl", "findings.jsonl"
_ABOUT = ("chapter", "code", "severity", "confidence")

Row = dict[str, Any]
Texts = Mapping[str, str]


def read_rows(path: Path) -> list[Row]:
    if not path.is_file():
        return []
    try:
        rows = [json.loads(line) for line in read_text(path).split("\n") if line.strip()]
    except ValueError as fault:
        raise CredError(f"{path} is damaged. Restore it, or write it again with `cred positions`.") from fault
    if any(row.get("format") != FORMAT for row in rows):
        raise CredError(f"{path} is not in format {FORMAT}. Upgrade CRED.")
    return rows


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    lines = (json.dumps({"format": FORMAT, **row}, separators=(",", ":")) for row in rows)
    write_file(path, "".join(f"{line}\n" for line in lines))


def error_rows(study: Study) -> list[Row]:
    """A row for each error of the catalogues. Descriptions are left out, since they may quote the paper."""
    rows = []
    for host, catalogue in read_catalogues(study.errors, study.codebook).items():
        texts = _host_texts(study, host)
        for error in catalogue.errors:
            other = Place(error.counterpart.file, None, error.counterpart.quote) if error.counterpart else None
            rows.append(
                {"host": host, "files": digest(texts), "arm": error.arm, "code": error.code, "severity": error.severity}
                | _edit_row(host, error, texts)
                | {"follow_on": [_edit_row(host, each, texts) for each in error.follow_on]}
                | {"counterpart": _position(other, texts)}
            )
    return rows


def restore_catalogues(study: Study) -> None:
    """Write the catalogue of each host that has errors among the positions and no catalogue yet."""
    rows = read_rows(study.positions / ERRORS)
    for host in sorted({row["host"] for row in rows} - catalogue_files(study.errors).keys()):
        texts = _host_texts(study, host)
        errors = [_error(row, texts) for row in rows if row["host"] == host]
        typed = [error.model_dump(mode="json", exclude_defaults=True) for error in errors]
        write_file(study.errors / f"{host}.yml", yaml.safe_dump({"errors": typed}, allow_unicode=True))
    keep_catalogues(study)


def run_key(spec: ModelConfiguration, task_identity: str, instance: Instance, replicate: int) -> str:
    """A hash of who was asked what. Findings about another version of the files or the prompt are never used."""
    return digest(spec.model, spec.effort, spec.harness, task_identity, instance.workspace, replicate)


def review_row(review: Review, texts: Texts) -> Row:
    """A review without its words. A finding whose quote is not in the package keeps its rank and has no place."""
    findings = [
        {name: getattr(finding, name) for name in _ABOUT}
        | {"place": _position(finding.place, texts), "counterpart": _position(finding.counterpart, texts)}
        for finding in review.findings
    ]
    return {
        "status": review.status,
        "usage": review.usage and asdict(review.usage),
        "cost_usd": review.cost_usd,
        "cost_is_estimate": review.cost_is_estimate,
        "harness_version": review.harness_version,
        "findings": findings,
    }


def review_from(row: Row, texts: Texts) -> Review:
    """The inverse of `review_row`, with no rationale."""
    findings = tuple(
        Finding(
            **vars(_place(each["place"], texts) or Place("", None, "")),
            **{name: each[name] for name in _ABOUT},
            rationale="",
            counterpart=_place(each["counterpart"], texts),
        )
        for each in row["findings"]
    )
    return Review(
        **{name: row[name] for name in ("status", "cost_usd", "cost_is_estimate", "harness_version")},
        usage=row["usage"] and Usage(**row["usage"]),
        findings=findings,
        located=tuple(each["place"] is not None for each in row["findings"]),
    )


def _host_texts(study: Study, host: str) -> dict[str, str]:
    return {path: source.text for path, source in read_package(study.hosts / host).sources.items()}


def _position(place: Place | None, texts: Texts) -> list[Any] | None:
    """The file, the two offsets and the line. The line is None for a quote that the file holds several times."""
    if place is None or not place.quote:
        return None
    if span := span_of(place, texts):
        return [*span, texts[place.file].count("\n", 0, span[1]) + 1]
    start = texts.get(place.file, "").find(place.quote)
    return [place.file, start, start + len(place.quote), None] if start >= 0 else None


def _place(position: list[Any] | None, texts: Texts) -> Place | None:
    if position is None:
        return None
    file, start, end, line = position
    return Place(file, line, texts[file][start:end])


def _edit_row(host: str, edit: Replacement, texts: Texts) -> Row:
    """Where `before` lies, and the words that `after` puts in. The words that the two share are not repeated."""
    if texts.get(edit.file, "").count(edit.before) != 1:
        raise CredError(f"{host}: '{edit.before}' has no single place in {edit.file} as it is shipped.")
    start = texts[edit.file].index(edit.before)
    old, new = (re.findall(r"\w+|\W", text) for text in (edit.before, edit.after))
    changes = [
        [len("".join(old[:old_start])), len("".join(old[:old_end])), "".join(new[new_start:new_end])]
        for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes()
        if kind != "equal"
    ]
    return {"file": edit.file, "span": [start, start + len(edit.before)], "changes": changes}


def _edit(row: Row, texts: Texts) -> Row:
    before = after = texts[row["file"]][slice(*row["span"])]
    for start, end, replacement in reversed(row["changes"]):
        after = after[:start] + replacement + after[end:]
    return {"file": row["file"], "before": before, "after": after}


def _error(row: Row, texts: Texts) -> Error:
    if row["files"] != digest(texts):
        raise CredError(f"The host {row['host']} is not the version whose errors were stored. Fetch it again.")
    other = _place(row["counterpart"], texts)
    return Error.model_validate(
        {name: row[name] for name in ("arm", "code", "severity")}
        | _edit(row, texts)
        | {"follow_on": [_edit(each, texts) for each in row["follow_on"]]}
        | {"counterpart": other and {"file": other.file, "quote": other.quote}}
    )
