"""What stated confidence says of a finding. Each function takes rows of `Results.judged_findings`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, logit
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold

from cred_utils.analysis.intervals import wilson

# Each band holds its upper end, so the last is the paper's "above 90%".
BANDS = (0, 20, 40, 60, 70, 80, 90, 100)


def curve(findings: pd.DataFrame, outcome: str = "hit") -> pd.DataFrame:
    """In each band of confidence that has findings, their mean `confidence` and the `share` with the outcome."""
    names = [f"{low} to {high}" for low, high in zip(BANDS, BANDS[1:], strict=False)]
    bands = pd.cut(findings.confidence, BANDS, labels=names, include_lowest=True).rename("band")
    table = findings.groupby(bands).agg(
        findings=(outcome, "size"), successes=(outcome, "sum"), confidence=("confidence", "mean")
    )
    return table.join(wilson(table.successes, table.findings))


def auroc(findings: pd.DataFrame) -> dict[str, float]:
    """The chance that a hit outranks another finding, ties counting half, with an interval over hosts.

    The interval is the t interval of the jackknife over hosts, on the logit scale. AUROC is NaN with one class. The
    interval is also NaN where either class comes from one host, or where leaving out a host never moves AUROC.
    """
    findings = findings.dropna(subset="confidence")
    found = dict.fromkeys(["auroc", "low", "high"], np.nan)
    if findings.hit.nunique() < 2:
        return found
    area = found["auroc"] = roc_auc_score(findings.hit, findings.confidence)
    if findings.groupby("hit").host.nunique().min() < 2:
        return found
    areas = _aurocs_without_each_host(findings)
    if np.allclose(areas, area):
        return found
    error = np.sqrt((len(areas) - 1) * areas.var())
    margin = stats.t.ppf(0.975, len(areas) - 1) * error / (area * (1 - area))
    found["low"], found["high"] = expit(logit(area) + np.array([-margin, margin]))
    return found


def _aurocs_without_each_host(findings: pd.DataFrame) -> np.ndarray:
    hosts, levels = pd.factorize(findings.host)[0], pd.factorize(findings.confidence, sort=True)[0]
    counts = np.zeros((2, hosts.max() + 1, levels.max() + 1))  # class by host by level of confidence
    np.add.at(counts, (findings.hit.to_numpy(int), hosts, levels), 1)
    others, hits = counts.sum(axis=1, keepdims=True) - counts
    outranked = others.cumsum(axis=1) - others / 2
    return (hits * outranked).sum(axis=1) / (hits.sum(axis=1) * others.sum(axis=1))


def discrimination(findings: pd.DataFrame) -> pd.DataFrame:
    """For each configuration with findings: AUROC, the hit rate above 90, and list order.

    `first` is the share of credited findings that head their list, and `first_by_chance` the share that would if
    the lists were shuffled.
    """
    ranks = findings.groupby(["configuration", "host", "arm"])["rank"]
    listed, heads = ranks.transform("size"), findings["rank"] == ranks.transform("min")
    rows = {
        name: {
            "findings": len(own),
            "hits": own.hit.sum(),
            **auroc(own),
            "hit_rate_above_90": own.hit[own.confidence > 90].mean(),
            "first": heads[own.index[own.hit]].mean(),
            "first_by_chance": (1 / listed[own.index[own.hit]]).mean(),
        }
        for name, own in findings.groupby("configuration")
    }
    columns = ["findings", "hits", "auroc", "low", "high", "hit_rate_above_90", "first", "first_by_chance"]
    return pd.DataFrame.from_dict(rows, orient="index").reindex(columns=columns).rename_axis("configuration")


def with_confidence(findings: pd.DataFrame) -> pd.DataFrame:
    """The findings of the configurations that state a confidence for any. A user's own verifier may state none."""
    return findings[findings.groupby("configuration").confidence.transform("count") > 0]


def recalibrator(findings: pd.DataFrame) -> IsotonicRegression:
    """A rising map from stated confidence, 0 to 100, to the chance of a hit."""
    findings = findings.dropna(subset="confidence")
    return IsotonicRegression(out_of_bounds="clip").fit(findings.confidence.to_numpy(), findings.hit.to_numpy(float))


def meanings(findings: pd.DataFrame, stated: Sequence[float]) -> pd.Series:
    """The recalibrated chance of a hit at each stated confidence. NaN beyond the range that the detector used."""
    chances = pd.Series(recalibrator(findings).predict(stated), index=stated)
    return chances.where([findings.confidence.min() <= each <= findings.confidence.max() for each in stated])


def recalibration(findings: pd.DataFrame, *, folds: int = 5) -> dict[str, float]:
    """Brier scores of `stated` confidence, and on held-out hosts of `recalibrated` confidence and of the `base_rate`.

    The last two are NaN if the findings come from one host.
    """
    findings = findings.dropna(subset="confidence")
    stated, hit = findings.confidence.to_numpy(), findings.hit.to_numpy(float)
    guesses = pd.DataFrame({"stated": stated / 100, "recalibrated": np.nan, "base_rate": np.nan})
    if (hosts := findings.host.nunique()) > 1:
        for train, test in GroupKFold(min(folds, hosts)).split(stated, groups=findings.host):
            guesses.loc[test, "recalibrated"] = recalibrator(findings.iloc[train]).predict(stated[test])
            guesses.loc[test, "base_rate"] = hit[train].mean()
    return {str(name): ((guess - hit) ** 2).mean() for name, guess in guesses.items()}


def review_curve(findings: pd.DataFrame, errors: int, papers: int | None = None) -> pd.DataFrame:
    """Reading every finding at or above each confidence: the findings `read` a paper, and the share `caught`.

    Findings of equal confidence are read together, and those without one last. It takes rows of
    `Results.scored_findings`. Unless `papers` is given, each error has a paper of its own.
    """
    steps = findings.groupby(findings.confidence.fillna(0)).hit.agg(read="size", caught="sum")
    return steps.sort_index(ascending=False).cumsum() / [papers or errors, errors]
