"""Scores every run, and lays the result out as the tidy tables that the analysis reads. They hold no quote."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from cred_pipeline.benchmark.baselines import BASELINES
from cred_pipeline.benchmark.catalogue import is_public
from cred_pipeline.benchmark.commands import command_identity
from cred_pipeline.benchmark.instances import Instance
from cred_pipeline.benchmark.runs import DetectorRun, task_of
from cred_pipeline.benchmark.scoring import Scorer
from cred_pipeline.checks.merge import spot
from cred_pipeline.review.result import Review
from cred_pipeline.runtime.files import write_file
from cred_pipeline.runtime.store import digest
from cred_pipeline.study import Study
from cred_pipeline.study.configurations import (
    CommandConfiguration,
    Configuration,
    ImportedConfiguration,
    RuleConfiguration,
)
from cred_pipeline.study.inputs import hash_paths
from cred_utils.analysis.results import RUN
from cred_utils.codebook import Finding
from cred_utils.matcher import PROTOCOLS

FORMAT = 1
_COLUMNS = {
    "configurations": [
        "configuration",
        "kind",
        "union",
        "source",
        "model",
        "effort",
        "harness",
        "harness_version",
        "prompt_version",
        "lab",
        "open_weights",
        "release_date",
        "identity",
        "cost_estimated",
    ],
    "runs": [*RUN, "status", "n_findings", "input_tokens", "cached_tokens", "output_tokens", "cost_usd", "n_errors"],
    "credits": [
        *RUN,
        *["error", "protocol", "detected", "attributed", "rule", "found_chapter", "finding", "other_side_only"],
    ],
    "findings": [*RUN, "finding", "rank", "chapter", "code", "severity", "confidence", "located", "place"],
}
Row = dict[str, Any]


def finding_id(finding: Finding, *context: object) -> str:
    """Reviewers' labels are kept under this name, so it must stay the same from run to run."""
    return "f" + digest(*context, finding.file, finding.line, finding.quote, finding.rationale)[:11]


def score_runs(study: Study, instances: list[Instance], runs: list[DetectorRun]) -> dict[str, pd.DataFrame]:
    """The tables by name. The findings, with their quotes, also go to the private build folder.

    The baselines' guesses are scored, but are not listed as findings.
    """
    rows: dict[str, list[Row]] = {name: [] for name in _COLUMNS}
    for each in study.configurations:
        reviews = [run.review for run in runs if run.configuration == each.name]
        rows["configurations"].append(_configuration_row(study, each, reviews))
    baselines = {row["configuration"] for row in rows["configurations"] if row["kind"] == "baseline"}
    by_instance = defaultdict(list)
    for run in runs:
        by_instance[run.host, run.arm].append(run)
    for instance in instances:
        texts = instance.texts(study)
        scorer = Scorer(instance, texts)
        for run in by_instance[instance.host, instance.arm]:
            key = {name: getattr(run, name) for name in RUN}
            rows["runs"].append(key | _run_row(run) | {"n_errors": len(instance.errors)})
            rows["credits"] += [key | row for row in _credit_rows(run, key, scorer)]
            if run.configuration not in baselines:
                rows["findings"] += [key | row for row in _finding_rows(run, key, texts)]
    write_file(study.build / "findings.jsonl", "".join(json.dumps(row) + "\n" for row in rows["findings"]))
    tables = {name: pd.DataFrame(rows[name], columns=columns) for name, columns in _COLUMNS.items()}
    version = digest([(each.host, each.arm, each.workspace) for each in instances])[:8]
    benchmark = {
        "study": study.name,
        "format": FORMAT,
        "version": f"b-{version}",
        "codebook_version": study.codebook.version,
        "gated": study.gated,
        "public": is_public(study),
    }
    return {"benchmark": pd.DataFrame([benchmark]), **tables}


def _configuration_row(study: Study, each: Configuration, reviews: list[Review]) -> Row:
    estimated = any(review.cost_is_estimate for review in reviews)
    row = {"configuration": each.name, "union": False, "source": "measured", "cost_estimated": estimated}
    if isinstance(each, RuleConfiguration):
        return row | {"kind": "baseline" if each.detector in BASELINES else "rules", "union": each.detector == "rules"}
    if isinstance(each, CommandConfiguration):
        return row | {"kind": "command", "identity": command_identity(study, each)}
    if isinstance(each, ImportedConfiguration):
        table = hash_paths(study, each.own_paths(study.folder))
        return row | {"kind": "imported", "source": "recorded", "identity": table and f"table-{table[:8]}"}
    row |= {name: getattr(each, name) for name in ("model", "effort", "harness", "lab", "open_weights", "release_date")}
    identity = task_of(study, each).identity
    return row | {
        "kind": "model",
        "source": "recorded" if each.route == "offline" else "measured",
        "harness_version": " and ".join(sorted({review.harness_version for review in reviews} - {""})),
        "prompt_version": identity,
        "identity": identity,
    }


def _run_row(run: DetectorRun) -> Row:
    review = run.review
    tokens = vars(review.usage) if review.usage else {}
    return {"status": review.status, "n_findings": len(review.findings), "cost_usd": review.cost_usd, **tokens}


def _credit_rows(run: DetectorRun, key: Row, scorer: Scorer) -> Iterator[Row]:
    for protocol in PROTOCOLS:
        for credit in scorer.credits(run.review.findings, protocol):
            found = None if credit.finding is None else run.review.findings[credit.finding]
            yield vars(credit) | {
                "protocol": protocol,
                "detected": found is not None,
                "found_chapter": found and found.chapter,
                "finding": found and finding_id(found, key),
            }


def _finding_rows(run: DetectorRun, key: Row, texts: dict[str, str]) -> Iterator[Row]:
    for rank, (finding, located) in enumerate(zip(run.review.findings, run.review.located, strict=True), 1):
        place = "p" + digest(run.workspace, spot(finding, texts))[:9]
        yield {
            "finding": finding_id(finding, key),
            "rank": rank,
            "located": located,
            "place": place,
            **finding.to_dict(),
        }
