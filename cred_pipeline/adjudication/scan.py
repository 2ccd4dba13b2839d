"""Scans a corpus of untouched papers. Finished papers are stored, and one bad package does not stop the others."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pandas as pd

from cred_pipeline.benchmark.hosts import study_gate
from cred_pipeline.benchmark.runs import rule_review
from cred_pipeline.benchmark.tables import finding_id
from cred_pipeline.package.files import open_package
from cred_pipeline.rbd.gate import not_run
from cred_pipeline.review.ask import Job, Review, review_all
from cred_pipeline.runtime.files import write_file
from cred_pipeline.study import ModelConfiguration, RuleConfiguration, Study
from cred_utils.errors import CredError, NotReady, choose

_FINDING_COLUMNS = ["package", "configuration", "finding", "chapter", "code", "severity", "confidence", "file", "line"]


@dataclass
class _Scanned:
    record: str = ""
    reviews: dict[str, Review] = field(default_factory=dict)
    fault: str = ""


def scan_corpus(study: Study, names: Sequence[str], *, run_code: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each package and configuration, and one for each finding whose quote is in its package.

    The first table's `detail` gives the cause of a status other than ok. Quotes go only to the build folder.
    """
    known = {"rules": RuleConfiguration(name="rules", detector="rules")} | {c.name: c for c in study.configurations}
    paths = study.corpus
    if not paths:
        raise NotReady("This study has no papers to scan. Name them under `corpus:` in the study file.")
    chosen = [choose(name, known, what="configuration") for name in dict.fromkeys(names)]
    by_rule = [each for each in chosen if isinstance(each, RuleConfiguration)]
    for configuration in by_rule:
        configuration.require_runnable()
    scans = study.executor.map(partial(_scan, study, by_rule, run_code), paths, label="Papers")
    calls = [
        (scan, Job(spec, path, scan.record))
        for path, scan in zip(paths, scans, strict=True)
        for spec in chosen
        if isinstance(spec, ModelConfiguration) and not scan.fault
    ]
    reviews = review_all([job for _, job in calls], study.model_access("corpus"))
    for (scan, job), review in zip(calls, reviews, strict=True):
        scan.reviews |= {job.spec.name: review} if review else {}

    papers: list[tuple[object, ...]] = []
    findings = []
    for path, scan in zip(paths, scans, strict=True):
        package = Path(os.path.relpath(path, study.folder)).as_posix()
        papers += [(package, each.name, "unreadable", None, None, scan.fault) for each in chosen if scan.fault]
        for name, review in scan.reviews.items():
            key = {"package": package, "configuration": name}
            found = [each for each, located in zip(review.findings, review.located, strict=True) if located]
            findings += [key | {"finding": finding_id(each, key)} | each.to_dict() for each in found]
            papers.append((package, name, review.status, len(found), review.cost_usd, review.detail))
    write_file(study.build / "corpus_findings.jsonl", "".join(json.dumps(row) + "\n" for row in findings))
    columns = ["package", "configuration", "status", "findings", "cost_usd", "detail"]
    return pd.DataFrame(papers, columns=columns), pd.DataFrame(findings, columns=_FINDING_COLUMNS)


def _scan(study: Study, configurations: list[RuleConfiguration], run_code: bool, path: Path) -> _Scanned:
    try:
        with open_package(path) as package:
            record = study_gate(study).check(package) if run_code else not_run(package, "The code was not run.")
            reviews = {each.name: rule_review(study, each.detector, package, record) for each in configurations}
            return _Scanned(record.text, reviews)
    except CredError as fault:
        if isinstance(fault.__cause__, OSError) and str(fault).startswith("Cannot write"):
            raise  # a full disk is no fault of the paper's
        return _Scanned(fault=str(fault).replace(str(path), path.name))
    except Exception as fault:  # a check that breaks on one paper
        return _Scanned(fault=f"CRED failed on it with {type(fault).__name__}. `cred verify` shows where.")
