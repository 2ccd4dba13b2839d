"""The findings to adjudicate: those on a sample of the corpus, or else on the untouched hosts."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from cred_pipeline.adjudication.defects import is_pooled
from cred_pipeline.adjudication.ids import finding_in, lasting_ids, private_file, private_rows, remember_findings
from cred_pipeline.adjudication.labels import read_labels
from cred_pipeline.adjudication.pool import load_defects, load_pools
from cred_pipeline.adjudication.sample import draw_sample
from cred_pipeline.benchmark.baselines import BASELINES
from cred_pipeline.benchmark.instances import load_instances
from cred_pipeline.benchmark.results import refresh_scores
from cred_pipeline.benchmark.runs import load_runs
from cred_pipeline.benchmark.tables import score_runs
from cred_pipeline.study import Study
from cred_pipeline.study.configurations import RuleConfiguration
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
        if self.on_hosts and not private_file(self.study).is_file():
            instances = load_instances(self.study)
            score_runs(self.study, instances, load_runs(self.study, instances))
        remember_findings(self.study)
        ids = lasting_ids(self.study)
        rows = {ids.get(row["finding"], row["finding"]): row for row in private_rows(self.study)}
        if not set(self.findings.index) <= set(rows):
            notebooks = "01 to 04" if self.on_hosts else "10_corpus_scan"
            raise CredError(f"The findings' quotes are not in {self.study.build}. Run {notebooks} to restore them.")
        return {name: finding_in(rows[name]) for name in self.findings.index}

    @property
    def caption(self) -> str:
        papers = count(self.papers.sampled.sum(), "untouched host" if self.on_hosts else "sampled paper")
        if is_pooled(self.study):
            return f"{count(len(self.findings), 'distinct defect')}, pooled from the findings on {papers}."
        offline = {each.name for each in self.study.configurations if getattr(each, "route", None) == "offline"}
        sources = sorted({"recorded" if name in offline else "measured" for name in self.scans.configuration})
        detectors = count(self.scans.configuration.nunique(), "configuration")
        return f"{count(len(self.findings), 'finding')} by {detectors} on {papers}. Source: {' and '.join(sources)}."


def load_review(study: Study) -> Adjudication:
    """Without a build folder, a corpus's sample and findings come from the tables that notebook 09 last wrote."""
    remember_findings(study)
    if not study.corpus_patterns:
        refresh_scores(study)
        remember_findings(study)
        scans, findings = (
            study.read_table(name).query("arm == 'untouched' and replicate == 1").rename(columns={"host": "package"})
            for name in ("runs", "findings")
        )
        papers = pd.DataFrame({"package": sorted(set(scans.package))}, dtype="str").assign(sampled=True)
    elif not (study.derived / "corpus.csv").is_file():
        papers, scans, findings = draw_sample(study), pd.DataFrame(columns=_SCAN), pd.DataFrame(columns=_COLUMNS)
    elif private_file(study).is_file():
        papers, scans = draw_sample(study), study.read_table("corpus")
        findings = pd.DataFrame(private_rows(study), columns=_COLUMNS)
    else:
        papers, scans, findings = map(study.read_table, ("review_papers", "corpus", "review_findings"))

    texts = dict.fromkeys(["package", "configuration"], "str")
    planned = [each.name for each in study.configurations if "untouched" in each.arms and not study.corpus_patterns]
    names = _reviewed(study, sorted({*scans.configuration, *planned}))
    wanted = papers.loc[papers.sampled, ["package"]].merge(pd.DataFrame({"configuration": names}), how="cross")
    scans = wanted.astype(texts).merge(scans[_SCAN].astype(texts | {"status": "str", "cost_usd": "float"}), how="left")
    scans = scans.fillna({"status": "not_run"})
    findings = findings[_COLUMNS].astype(texts | {"finding": "str", "confidence": "float"})
    ids = lasting_ids(study)
    findings["finding"] = pd.Series([ids.get(name, name) for name in findings.finding], findings.index, dtype="str")
    findings = findings.merge(scans.loc[scans.status == "ok", list(texts)]).drop_duplicates("finding")
    if is_pooled(study):
        findings, scans = _defects_to_review(study), _pooled_scans(scans)
    findings = findings.sort_values(["package", "finding"]).set_index("finding")
    return Adjudication(study=study, papers=papers, scans=scans, findings=findings)


def _pooled_scans(scans: pd.DataFrame) -> pd.DataFrame:
    """One row for each paper, which has been scanned once every configuration has run on it."""
    waiting = (scans.status == "not_run").groupby(scans.package).any()
    cost = scans.groupby("package").cost_usd.sum(skipna=False)
    status = waiting.map({True: "not_run", False: "ok"})
    return pd.DataFrame({"configuration": "pooled", "status": status, "cost_usd": cost}).reset_index()


def _defects_to_review(study: Study) -> pd.DataFrame:
    """All but those that a review settled whose label files are not here."""
    defects, _ = load_defects(study)
    defects = defects[defects.label.isna() | defects.defect.isin(read_labels(study.labels).findings)]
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
