"""Scans a corpus of untouched papers. Finished papers are stored, and one bad package does not stop the others."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pandas as pd

from cred_pipeline.adjudication.ids import remember_findings
from cred_pipeline.benchmark.commands import CommandJob, run_commands
from cred_pipeline.benchmark.hosts import study_gate
from cred_pipeline.benchmark.runs import rule_review, task_of
from cred_pipeline.benchmark.tables import finding_id
from cred_pipeline.checks.rules import visible_texts
from cred_pipeline.package.files import open_package
from cred_pipeline.rbd.gate import not_run
from cred_pipeline.review.ask import Job, review_all
from cred_pipeline.review.result import Review
from cred_pipeline.runtime.files import write_file
from cred_pipeline.study import Study
from cred_pipeline.study.configurations import (
    REMOVED,
    CommandConfiguration,
    ImportedConfiguration,
    ModelConfiguration,
    RuleConfiguration,
)
from cred_utils.errors import CredError, NotReady, choose

_FINDING_COLUMNS = ["package", "configuration", "finding", "chapter", "code", "severity", "confidence", "file", "line"]


@dataclass
class _Scanned:
    record: str = ""
    reviews: dict[str, Review] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)  # only where a command needs them
    fault: str = ""


def names_to_scan(study: Study, asked: Sequence[str]) -> list[str]:
    """Those asked for, else those under review, else the rules. Any that scanned before and can still run are added."""
    names = list(asked or study.review.configurations or ["rules"])
    if (study.derived / "corpus.csv").is_file():
        known = {"rules", *(each.name for each in study.configurations if getattr(each, "detector", "") not in REMOVED)}
        names += [name for name in study.read_table("corpus", even_if_stale=True).configuration if name in known]
    return list(dict.fromkeys(names))


def scan_corpus(study: Study, names: Sequence[str], *, run_code: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each package and configuration, and one for each finding whose quote is in its package.

    The first table's `detail` gives the cause of a status other than ok. Quotes go only to the build folder.
    """
    known = {"rules": RuleConfiguration(name="rules", detector="rules")} | {c.name: c for c in study.configurations}
    paths = study.corpus
    if not paths:
        raise NotReady("This study has no papers to scan. Name them under `corpus:` in the study file.")
    chosen = [choose(name, known, what="configuration") for name in dict.fromkeys(names)]
    for each in chosen:
        if isinstance(each, ImportedConfiguration):
            raise CredError(f"'{each.name}' is a table of findings on the hosts, so it cannot scan a corpus.")
    commands = [each for each in chosen if isinstance(each, CommandConfiguration)]
    by_rule = [each for each in chosen if isinstance(each, RuleConfiguration)]
    for configuration in by_rule:
        configuration.require_runnable()
    scans = study.executor.map(partial(_scan, study, by_rule, run_code, bool(commands)), paths, label="Papers")
    readable = {path: scan for path, scan in zip(paths, scans, strict=True) if not scan.fault}
    for command in commands:
        jobs = [CommandJob(path.name, scan.texts) for path, scan in readable.items()]
        for scan, printed in zip(readable.values(), run_commands(study, command, jobs), strict=True):
            scan.reviews[command.name] = printed
    calls = [
        (scan, Job(spec, path, scan.record, task=task_of(study, spec)))
        for path, scan in readable.items()
        for spec in chosen
        if isinstance(spec, ModelConfiguration)
    ]
    reviews = review_all([job for _, job in calls], study.model_access("corpus"))
    for (scan, job), review in zip(calls, reviews, strict=True):
        if review:
            scan.reviews[job.spec.name] = review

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
    remember_findings(study)  # those of the last scan, which this one replaces
    write_file(study.build / "corpus_findings.jsonl", "".join(json.dumps(row) + "\n" for row in findings))
    columns = ["package", "configuration", "status", "findings", "cost_usd", "detail"]
    return pd.DataFrame(papers, columns=columns), pd.DataFrame(findings, columns=_FINDING_COLUMNS)


def _scan(
    study: Study, configurations: list[RuleConfiguration], run_code: bool, with_texts: bool, path: Path
) -> _Scanned:
    try:
        with open_package(path) as package:
            record = study_gate(study).check(package) if run_code else not_run(package, "The code was not run.")
            reviews = {each.name: rule_review(study, each.detector, package, record) for each in configurations}
            return _Scanned(record.text, reviews, visible_texts(package, record) if with_texts else {})
    except CredError as fault:
        if isinstance(fault.__cause__, OSError) and str(fault).startswith("Cannot write"):
            raise  # a full disk is no fault of the paper's
        return _Scanned(fault=str(fault).replace(str(path), path.name))
    except Exception as fault:  # a check that breaks on one paper
        return _Scanned(fault=f"CRED failed on it with {type(fault).__name__}. `cred verify` shows where.")
