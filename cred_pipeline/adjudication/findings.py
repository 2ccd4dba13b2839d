"""The findings to adjudicate: those on a sample of the corpus, or else on the untouched hosts."""

import json
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from cred_pipeline.adjudication.defects import is_pooled
from cred_pipeline.adjudication.labels import read_labels
from cred_pipeline.adjudication.pool import load_defects, load_pools
from cred_pipeline.adjudication.sample import draw_sample
from cred_pipeline.benchmark.baselines import BASELINES
from cred_pipeline.runtime.files import read_text
from cred_pipeline.study import RuleConfiguration, Study
from cred_utils.analysis.results import count
from cred_utils.codebook import Finding
from cred_utils.errors import CredError, suggest

_COLUMNS = ["finding", "package", "configuration", "chapter", "confidence"]
_SCAN = ["package", "configuration", "status", "cost_usd"]


@dataclass(frozen=True, kw_only=True)
class Adjudication:
    """`findings` is indexed by id. `scans` has a row for each sampled paper and configuration, `not_run` or not.

    In a study that pools its findings, each row of `findings` is a distinct defect, of the configuration "pooled".
    """

    study: Study
    papers: pd.DataFrame
    scans: pd.DataFrame
    findings: pd.DataFrame

    @property
    def on_hosts(self) -> bool:
        return not self.study.corpus_patterns

    def folder(self, package: str) -> Path:
        return (self.study.hosts if self.on_hosts else self.study.folder) / package

    @cached_property
    def quoted(self) -> dict[str, Finding]:
        """The findings with their quotes, which only the build folder has."""
        if is_pooled(self.study):
            pools = load_pools(self.study)
            return {
                each.defect: pool.shown(each) for pool in pools for each in pool.defects if each.defect in pool.present
            }
        rows = {row["finding"]: row for row in _private_rows(self.study)}
        if not set(self.findings.index) <= set(rows):
            notebooks = "01 to 04" if self.on_hosts else "10_corpus_scan"
            raise CredError(f"The findings' quotes are not in {self.study.build}. Run {notebooks} to restore them.")
        keys = [field.name for field in fields(Finding)]
        return {name: Finding.from_dict({key: rows[name][key] for key in keys}) for name in self.findings.index}

    @property
    def caption(self) -> str:
        offline = {each.name for each in self.study.configurations if getattr(each, "route", None) == "offline"}
        sources = sorted({"recorded" if name in offline else "measured" for name in self.scans.configuration})
        papers = count(self.papers.sampled.sum(), "untouched host" if self.on_hosts else "sampled paper")
        detectors = count(self.scans.configuration.nunique(), "configuration")
        return f"{count(len(self.findings), 'finding')} by {detectors} on {papers}. Source: {' and '.join(sources)}."


def _private_file(study: Study) -> Path:
    return study.build / ("corpus_findings.jsonl" if study.corpus_patterns else "findings.jsonl")


def _private_rows(study: Study) -> list[dict[str, Any]]:
    path = _private_file(study)
    try:
        return [json.loads(line) for line in read_text(path).split("\n") if line.strip()] if path.is_file() else []
    except ValueError as fault:
        raise CredError(f"{path} is damaged. Run the study again to restore it.") from fault


def load_review(study: Study) -> Adjudication:
    """Without a build folder, a corpus's sample and findings come from the tables that notebook 09 last wrote."""
    if not study.corpus_patterns:
        scans, findings = (
            study.read_table(name).query("arm == 'untouched' and replicate == 1").rename(columns={"host": "package"})
            for name in ("runs", "findings")
        )
        papers = pd.DataFrame({"package": sorted(set(scans.package))}, dtype="str").assign(sampled=True)
    elif not (study.derived / "corpus.csv").is_file():
        papers, scans, findings = draw_sample(study), pd.DataFrame(columns=_SCAN), pd.DataFrame(columns=_COLUMNS)
    elif _private_file(study).is_file():
        papers, scans = draw_sample(study), study.read_table("corpus")
        findings = pd.DataFrame(_private_rows(study), columns=_COLUMNS)
    else:
        papers, scans, findings = map(study.read_table, ("review_papers", "corpus", "review_findings"))

    texts = dict.fromkeys(["package", "configuration"], "str")
    planned = [each.name for each in study.configurations if "untouched" in each.arms and not study.corpus_patterns]
    names = _reviewed(study, sorted({*scans.configuration, *planned}))
    wanted = papers.loc[papers.sampled, ["package"]].merge(pd.DataFrame({"configuration": names}), how="cross")
    scans = wanted.astype(texts).merge(scans[_SCAN].astype(texts | {"status": "str", "cost_usd": "float"}), how="left")
    scans = scans.fillna({"status": "not_run"})
    findings = findings[_COLUMNS].astype(texts | {"finding": "str", "confidence": "float"})
    findings = findings.merge(scans.loc[scans.status == "ok", list(texts)]).drop_duplicates("finding")
    if is_pooled(study):
        findings = _defects_to_review(study)
    findings = findings.sort_values(["package", "finding"]).set_index("finding")
    return Adjudication(study=study, papers=papers, scans=scans, findings=findings)


def _defects_to_review(study: Study) -> pd.DataFrame:
    """All but those that a review settled whose label files are not here."""
    defects, _ = load_defects(study)
    labelled = {name for file in read_labels(study.labels).files.values() for name in file.labels}
    defects = defects[defects.label.isna() | defects.defect.isin(labelled)]
    defects = defects.rename(columns={"defect": "finding", "host": "package"})
    return defects.assign(configuration="pooled", confidence=float("nan"))[_COLUMNS]


def _reviewed(study: Study, scanned: list[str]) -> list[str]:
    """The configurations that the study names, or else all but baselines and the parts of a union that is there."""
    rules = {"rules": "rules"} | {c.name: c.detector for c in study.configurations if isinstance(c, RuleConfiguration)}
    known = dict.fromkeys([*scanned, *rules, *(each.name for each in study.configurations)])
    known = {name: None for name in known if rules.get(name) not in BASELINES}
    for name in study.review.configurations:
        if name not in known:
            raise CredError(f"`review:` names '{name}', which is not a detector of this study. {suggest(name, known)}")
    union = any(rules.get(name) == "rules" for name in scanned)
    usual = [name for name in scanned if name in known and not (union and rules.get(name, "rules") != "rules")]
    return sorted(set(study.review.configurations)) or usual
