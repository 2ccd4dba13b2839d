"""Precision, agreement and the cost of review, from a table of findings joined to `Labels.table`."""

from typing import Literal

import numpy as np
import pandas as pd
from sklearn.metrics import cohen_kappa_score

from cred_utils.analysis.intervals import over_hosts, wilson

Label = Literal["valid", "outside scope", "false alarm", "unclear"]
LABELS: dict[Label, str] = {
    "valid": "The package supports it, and the codebook covers it.",
    "outside scope": "It names a problem that the codebook does not cover.",
    "false alarm": "The package does not support it.",
    "unclear": "The package does not settle it.",
}


def precision_by(labelled: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    """Each label's count and the `share` that is valid. As in the paper, every other label counts against it."""
    if labelled.final.isna().any():
        raise ValueError("Precision needs a final label for every finding.")
    counts = pd.crosstab(groups, labelled.final).reindex(columns=list(LABELS), fill_value=0)
    counts = counts.assign(findings=counts.sum(axis=1))
    return counts.join(wilson(counts.valid, counts.findings))


def precision_table(judged: pd.DataFrame, high_confidence: float) -> pd.DataFrame:
    """`precision_by` for all findings, and by configuration, chapter and confidence, where those are stated.

    `host_low` and `host_high` are the interval over papers.
    """
    sides = {True: f"confidence above {high_confidence:g}", False: f"confidence up to {high_confidence:g}"}
    groupings = {
        "all": pd.Series("all", index=judged.index),
        "configuration": judged.configuration,
        "chapter": judged.chapter,
        "confidence": (judged.confidence.dropna() > high_confidence).map(sides).reindex(judged.index),
    }
    parts = {}
    for by, groups in groupings.items():
        if groups.notna().any():
            valid = pd.DataFrame({"group": groups, "valid": judged.final == "valid"}).dropna()
            spans = over_hosts(valid.pivot(columns="group", values="valid"), judged.package)
            parts[by] = precision_by(judged, groups).join(spans[["low", "high"]].add_prefix("host_"))
    return pd.concat(parts, names=["by", "group"])


def agreement(labelled: pd.DataFrame) -> dict[str, float]:
    """Before consensus, over the four labels. Kappa is NaN if both reviewers gave one and the same label throughout."""
    both = labelled[["first", "second"]].dropna()
    varied = len(set(both.to_numpy().ravel())) > 1
    kappa = cohen_kappa_score(both["first"], both["second"]) if varied else np.nan
    return {"agreement": (both["first"] == both["second"]).mean(), "kappa": kappa}


def minutes_a_finding(labelled: pd.DataFrame) -> float:
    """The sum of the two reviewers' mean times. Untimed labels are left out, and an untimed reviewer gives NaN."""
    return float(labelled.first_seconds.mean() + labelled.second_seconds.mean()) / 60


def review_cost(minutes: float, findings: float, papers: float, hourly_rate: float) -> dict[str, float]:
    """What `minutes` for each finding come to for a paper. With no findings there is nothing to read."""
    a_paper = (minutes * findings if findings else 0) / papers if papers else np.nan
    return {"minutes_a_finding": minutes, "minutes_a_paper": a_paper, "review_usd": a_paper * hourly_rate / 60}
