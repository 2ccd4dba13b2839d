"""How far a review has come, as the tables that notebook 09 shows."""

from dataclasses import dataclass

import pandas as pd

from cred_pipeline.adjudication.defects import is_pooled
from cred_pipeline.adjudication.findings import Adjudication
from cred_pipeline.adjudication.labels import read_labels
from cred_pipeline.adjudication.pool import load_defects
from cred_pipeline.adjudication.results import load_judged
from cred_pipeline.study import Study
from cred_utils.analysis import defects, precision
from cred_utils.analysis.results import count
from cred_utils.figures.style import plain


@dataclass(frozen=True, kw_only=True)
class Progress:
    """`labelled` has what the reviewers saw: findings, or distinct defects in a study that pools them.

    `judged` has each configuration's findings with their `final` label. `scans` has a row for each configuration,
    and `reviewed` the same rows, or one for their pool.
    `unfinished` says what is left to do, and is empty once precision can be given.
    """

    labelled: pd.DataFrame
    judged: pd.DataFrame
    scans: pd.DataFrame
    reviewed: pd.DataFrame
    both_done: bool
    unfinished: str
    credit: str
    caption: str
    unused_labels: int

    @property
    def by_model(self) -> bool:
        return self.credit.endswith("model-labelled")

    def costs(self, hourly_rate: float) -> pd.DataFrame:
        """The cost of reviewing and of scanning one paper, for each configuration or else for their pool."""
        scans = self.reviewed
        rows = {}
        for name, papers in scans.papers.items():
            own = self.labelled[self.labelled.configuration == name]
            rows[name] = precision.review_cost(precision.minutes_a_finding(own), len(own), papers, hourly_rate)
        return scans[["machine_usd"]].join(pd.DataFrame.from_dict(rows, orient="index"))


def progress_of(review: Adjudication, errors: str = "auto") -> Progress:
    """With real defects, the labels come from the catalogue, so the reviewers' own files need not be there."""
    study = review.study
    labels, real = read_labels(study.labels), load_judged(study, errors)
    items = _defects(review) if is_pooled(study) else review.findings
    table = labels.table(list(items.index))
    labelled = items.join(table[table.columns.difference(items.columns)])
    scans = reviewed = _scans(review.scans, review.findings)
    if is_pooled(study):
        scans = _scans(*(_untouched(study, name) for name in ("runs", "findings")))
    judged, credit = labelled, labels.credit
    caption = f"{review.caption} {credit.capitalize()}."
    if real:
        names = real.wholes(real.capability)
        judged, credit = real.judged_findings(names).rename(columns={"host": "package"}), real.labelling
        scans = scans.loc[real.capability].assign(unjudged=defects.unjudged(real))
        caption = f"{real.caption('Capability', names)} Unjudged findings: {defects.unjudged(real)[names].sum()}."

    both_done = len(labelled) > 0 and bool(labelled[["first", "second"]].notna().all(axis=None))
    if labelled.empty:
        unfinished = "There is no finding to review."
    elif not both_done:
        done = [f"{plain(name)} has labelled {items.index.isin(labels.of(name)).sum()}" for name in labels.reviewers]
        if len(done) < 2:
            done.append("the second reviewer has not started" if done else "nobody has started")
        unfinished = (
            f"**The review is unfinished.** It holds {count(len(labelled), 'finding')}: {' and '.join(done)}. "
            "No result is shown until both have finished, so that neither learns of the other's labels."
        )
    elif labelled.final.isna().any() or reviewed.not_run.any():
        unfinished = (
            f"**The review is unfinished.** Disagreements to settle: {labelled.final.isna().sum()}. "
            f"Scans still to run: {reviewed.not_run.sum()}."
        )
    else:
        unfinished = "" if len(judged) else "No finding ties to a judged defect."
    return Progress(
        labelled=labelled,
        judged=judged,
        scans=scans,
        reviewed=reviewed,
        both_done=both_done,
        unfinished=unfinished,
        credit=credit,
        caption=caption,
        unused_labels=len(labels.findings - set(items.index)),
    )


def _defects(review: Adjudication) -> pd.DataFrame:
    catalogue = load_defects(review.study)[0].set_index("defect").rename(columns={"host": "package", "label": "final"})
    items = catalogue[["package", "chapter", "first", "second", "final"]]
    return items.assign(configuration="pooled", confidence=float("nan"))


def _untouched(study: Study, table: str) -> pd.DataFrame:
    return study.read_table(table).query("arm == 'untouched' and replicate == 1").rename(columns={"host": "package"})


def _scans(scans: pd.DataFrame, findings: pd.DataFrame) -> pd.DataFrame:
    answered = scans[scans.status == "ok"]
    findings = findings.merge(answered[["configuration", "package"]])
    counts = {
        "papers": (scans.status == "ok").groupby(scans.configuration).sum(),
        "failed": (~scans.status.isin(["ok", "not_run"])).groupby(scans.configuration).sum(),
        "not_run": (scans.status == "not_run").groupby(scans.configuration).sum(),
        "findings": findings.groupby("configuration").size(),
        "papers_flagged": findings.groupby("configuration").package.nunique(),
    }
    table = pd.DataFrame(counts).fillna(0).astype(int)
    return table.assign(machine_usd=answered.groupby("configuration").cost_usd.mean(skipna=False))
