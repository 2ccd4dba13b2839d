"""Records what each result was made from, and tells when it has gone stale.

A product is a derived table, or else `instances` or `detections`, which stay in the build folder. Its record is in
`made_from.json` beside it, and holds the fingerprints of its inputs and of the products that it was made from.
"""

import json
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from cred_pipeline.runtime.files import read_text, write_file
from cred_pipeline.study.inputs import configuration_inputs, fingerprints
from cred_utils.errors import CredError

if TYPE_CHECKING:
    from cred_pipeline.study import Study

FILE = "made_from.json"
SCORES = ("benchmark", "configurations", "runs", "credits", "findings")

Snapshot = Mapping[str, str | None]


@dataclass(frozen=True)
class Stage:
    """The notebook that makes a product, and the names of the inputs and products that it uses."""

    notebook: str
    uses: tuple[str, ...]


_PRIVATE = ("instances", "detections")
_HOSTS = ("the hosts", "the gate's settings")
_ERRORS = (*_HOSTS, "the error catalogues", "the codebook")
_RUNS = (*_ERRORS, "the list of configurations", "the stored positions", "instances")
_REVIEW = ("the seed", "the `review:` section", "the hosts", "corpus")
_AGENCY = ("the `agency:` section", "the agency tasks", "the agency prompts", "the agency replies")
STAGES = {
    "hosts": Stage("01_rbd_gate", _HOSTS),
    "instances": Stage("02_inject_errors", (*_ERRORS, "hosts")),
    "errors": Stage("02_inject_errors", (*_ERRORS, "instances")),
    "detections": Stage("03_run_detectors", _RUNS),
    **dict.fromkeys(SCORES, Stage("04_score", (*_RUNS, "the study's name", "detections"))),
    **dict.fromkeys(["leaderboard", "comparisons"], Stage("05_recall", SCORES)),
    **dict.fromkeys(
        ["defects", "defect_findings"], Stage("04_score", (*SCORES, "the labels", "the defect catalogues"))
    ),
    "defect_leaderboard": Stage("05_recall", (*SCORES, "defects", "defect_findings")),
    "corpus": Stage("10_corpus_scan", ("the corpus", "the codebook")),
    **dict.fromkeys(["review_papers", "review_findings"], Stage("09_precision", _REVIEW)),
    "agency_audit": Stage("11_agency_runs", ("the agency tasks",)),
    "agency_runs": Stage("11_agency_runs", _AGENCY),
    "agency_estimates": Stage("12_agency_estimates", ("the seed", "agency_runs")),
}


def snapshot(study: "Study", names: Iterable[str], *, configurations: Iterable[str] = ()) -> Snapshot:
    """The present fingerprints of these inputs, products and configurations. A table brings its own inputs along."""
    names = list(names)
    if "the list of configurations" in names:
        configurations = [each.name for each in study.configurations]
    names += [each for name in configurations for each in configuration_inputs(name)]
    inherited: dict[str, str | None] = {}
    for name in names:
        if name in STAGES and name not in _PRIVATE and (found := _record(study, name)):
            inherited |= found["made_from"]
    return inherited | _now(study, names)


def record(study: "Study", product: str, made_from: Snapshot, content: str) -> None:
    """`content` is a hash of the product."""
    path = _path(study, product)
    with FileLock(study.build / "made_from.lock"):
        records = _read(path) | {product: {"content": content, "made_from": made_from}}
        write_file(path, json.dumps(records, indent=1, sort_keys=True) + "\n")


def changes(study: "Study", made_from: Snapshot) -> list[str]:
    """The names of what has changed since a snapshot. What is not on this machine is taken to be unchanged."""
    changed = [name for name, now in _now(study, made_from).items() if now not in (None, made_from[name])]
    inputs = [name for name in changed if name not in STAGES]
    return inputs or list(dict.fromkeys(f"the results of {STAGES[name].notebook}" for name in changed))


def why_stale(study: "Study", product: str) -> list[str]:
    """What has changed since a product was made. It is current if the list is empty.

    A table with no record, from an earlier release, counts as current until a product that it uses is made again.
    """
    if found := _record(study, product):
        return changes(study, found["made_from"])
    if product in _PRIVATE:
        return ["the build folder"]
    uses = STAGES[product].uses if product in STAGES else ()
    return changes(study, dict.fromkeys(name for name in uses if name in STAGES))


def command(study: "Study", notebook: str) -> str:
    return f"`cred run --study {shlex.quote(str(study.file))} {notebook}`"


def _now(study: "Study", names: Iterable[str]) -> dict[str, str | None]:
    inputs = fingerprints(study)
    return {name: inputs[name]() if name in inputs else _content(study, name) for name in names}


def _content(study: "Study", product: str) -> str | None:
    """A stale build folder says nothing about tables, which may have come from a colleague's later run."""
    found = _record(study, product)
    if not found or (product in _PRIVATE and why_stale(study, product)):
        return None
    return found["content"]


def _record(study: "Study", product: str) -> dict[str, Any] | None:
    return _read(_path(study, product)).get(product)


def _path(study: "Study", product: str) -> Path:
    return (study.build if product in _PRIVATE else study.derived) / FILE


def _read(path: Path) -> dict[str, Any]:
    try:
        return json.loads(read_text(path)) if path.is_file() else {}
    except ValueError as fault:
        raise CredError(f"{path} is damaged. Restore it, or delete it and run the whole study again.") from fault
