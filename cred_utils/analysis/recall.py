"""Recall and attribution of injected errors or real defects."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cred_utils.analysis.intervals import SHARE, over_hosts, paired, wilson
from cred_utils.analysis.results import EVERY_CHAPTER, STRICT_FINDINGS, Results
from cred_utils.codebook import CHAPTERS, SEVERITIES
from cred_utils.errors import CredError, suggest
from cred_utils.matcher import PROTOCOLS

GROUPS = {"chapter": list(CHAPTERS), "severity": list(SEVERITIES), "edited": ["manuscript", "code", "table"]}
TITLES = {"chapter": "Chapter", "severity": "Severity", "edited": "File"}
LEADERBOARD = [
    "configuration",
    "kind",
    "source",
    "protocol",
    "errors",
    "detected",
    "recall",
    "low",
    "high",
    "cost_usd",
    "cost_estimated",
]


def chapters_covered(results: Results) -> pd.Series:
    """The chapters that each configuration looks at, as "all" or as in "PTI, EXE"."""
    return results.configurations.chapters


def within_chapters(results: Results, names: Sequence[str]) -> pd.DataFrame:
    """`Results.detections` as 1 and 0, and NaN where the error is of a chapter that a check does not look at."""
    caught = results.detections(names).astype(float)
    for name, chapters in chapters_covered(results)[list(names)].items():
        if chapters != EVERY_CHAPTER:
            caught[name] = caught[name].where(results.errors.chapter.isin(chapters.split(", ")))
    return caught


def averaged(results: Results) -> list[str]:
    """The configurations that look at every chapter, or else the checks. A mixture would skew the chapters' means."""
    general = [name for name in results.capability if chapters_covered(results)[name] == EVERY_CHAPTER]
    return results.wholes(general or results.capability)


def caught_by(results: Results) -> pd.Series:
    """For each error, the share of the `averaged` configurations that catch it, if any looks at its chapter."""
    return within_chapters(results, averaged(results)).mean(axis=1).dropna().rename("caught_by")


def shares(results: Results, caught: pd.DataFrame) -> pd.DataFrame:
    """Each column's `recall`, `low` and `high`. The interval is Wilson's, or over hosts for real defects.

    A paper has many real defects, so they cannot be taken as independent.
    """
    if results.real:
        return over_hosts(caught, results.errors.host).rename(columns={"mean": "recall"})
    return wilson(caught.sum(), caught.count()).rename(columns={"share": "recall"})


def recall_table(results: Results) -> pd.DataFrame:
    """One row for each configuration: the best first, and ties by cost and then name.

    Checks for some chapters only come after those that are `ranked`, and the baselines last.
    """
    names = results.capability + results.baselines
    caught, runs = results.detections(names), results.runs_of(names)
    table = results.configurations.loc[names].assign(
        protocol=results.protocol, errors=len(caught), detected=caught.sum()
    )
    table[["recall", "low", "high"]] = shares(results, caught)
    table[["host_low", "host_high"]] = over_hosts(caught, results.errors.host)[["low", "high"]]
    return (
        table.assign(
            ranked=(table.chapters == EVERY_CHAPTER) & (table.kind != "baseline"),
            in_its_chapters=within_chapters(results, names).mean(),
            without_exe=caught[results.errors.chapter != "EXE"].mean(),
            other_side_only=results.outcomes(names).groupby("configuration").other_side_only.sum(),
            findings=runs[runs.status == "ok"].groupby("configuration").n_findings.mean(),
            failures=(runs.status != "ok").groupby(runs.configuration).sum(),
            cost_usd=results.costs(names),
            baseline=table.kind == "baseline",
        )
        .sort_values(
            ["baseline", "ranked", "recall", "cost_usd", "configuration"], ascending=[True, False, False, True, True]
        )
        .drop(columns="baseline")
    )


def leaderboard(results: Results) -> pd.DataFrame:
    """`recall_table` under each protocol, one below the other."""
    return pd.concat([recall_table(results.under(protocol)) for protocol in PROTOCOLS]).reset_index()


def protocol_gaps(results: Results) -> pd.DataFrame:
    """For each configuration, the errors that just one of the two protocols credits.

    `listed_late` counts those of `only_paper` whose finding comes after the last that `strict` reads.
    """
    paper, strict = (results.under(protocol).detections(results.capability) for protocol in ("v0.92", "strict"))
    gaps = pd.DataFrame({"only_paper": (paper & ~strict).sum(), "only_strict": (strict & ~paper).sum()})
    credits = results.under("v0.92").outcomes(results.capability)
    ranks = results.findings.groupby("finding")["rank"].min()
    credits["late"] = credits.finding.map(ranks) > STRICT_FINDINGS
    late = credits.pivot(index="error", columns="configuration", values="late").reindex_like(paper).astype(bool)
    return gaps.assign(listed_late=(late & paper & ~strict).sum())


def best_two(results: Results) -> list[str]:
    """The pair to compare by default, whatever the protocol. It is shorter if there is one configuration."""
    order = [name for name in recall_table(results.under("strict")).index if name in results.capability]
    wholes = results.wholes(order)
    return (wholes if len(wholes) > 1 else order)[:2]


def spread(results: Results, names: Sequence[str], *, chosen: Sequence[str] = (), most: int = 6) -> list[str]:
    """The `chosen` of `names`, or else a few that run evenly from the best recall to the worst."""
    for name in chosen:
        if name not in names:
            raise CredError(f"No configuration '{name}' has findings with a confidence. {suggest(name, names)}")
    if chosen or not names:
        return list(dict.fromkeys(chosen))
    order = results.detections(results.wholes(names)).mean().sort_values(ascending=False, kind="stable").index
    return list(order[np.linspace(0, len(order) - 1, min(most, len(order))).round().astype(int)])


def error_groups(errors: pd.DataFrame) -> pd.DataFrame:
    """True where the error (row) is of the chapter, severity or edited file (column). Empty groups are left out."""
    groups = {(by, level): errors[by] == level for by, levels in GROUPS.items() for level in levels}
    return pd.DataFrame({key: chosen for key, chosen in groups.items() if chosen.any()})


def mean_by_group(values: pd.Series, errors: pd.DataFrame, *, bounds: tuple[float, float] = SHARE) -> pd.DataFrame:
    """The mean of a value of each error within each group, with its interval over hosts."""
    groups = error_groups(errors.loc[values.index])
    table = over_hosts(groups.apply(values.where), errors.host, bounds=bounds)
    return table.assign(errors=groups.sum()).rename_axis(["by", "group"])


def attribution(outcomes: pd.DataFrame) -> pd.DataFrame:
    """Of each configuration's detections that name a chapter, the `share` that name the right one."""
    outcomes = outcomes.assign(detected=outcomes.detected & outcomes.found_chapter.notna())
    table = outcomes.groupby("configuration")[["detected", "attributed"]].sum()
    return table.join(wilson(table.attributed, table.detected))


def confusion(outcomes: pd.DataFrame) -> pd.DataFrame:
    """Detections by true chapter (row) and reported chapter (column). A label outside the codebook is `other`."""
    found = outcomes[outcomes.detected & outcomes.found_chapter.notna()]
    reported = found.found_chapter.astype(object).where(found.found_chapter.isin(CHAPTERS), "other")
    columns = [*CHAPTERS, *{"other"} & set(reported)]
    return pd.crosstab(found.chapter, reported).reindex(index=list(CHAPTERS), columns=columns, fill_value=0).astype(int)


def compare(results: Results, names: Sequence[str]) -> pd.DataFrame:
    """The first configuration against each of the others, on the same errors and under each protocol.

    `difference` is the first one's recall less the other's, and `low` and `high` are its interval over hosts.
    """
    known = results.capability + results.baselines
    if len(names) < 2 or len(set(names)) < len(names):
        raise CredError(f"A comparison takes two or more different configurations, not [{', '.join(names)}].")
    for name in names:
        if name not in known:
            raise CredError(f"No configuration '{name}' has finished {results.needs}. {suggest(name, known)}")
    first, *others = names
    tables = {}
    for protocol in results.protocols:
        caught = results.under(protocol).detections(names)
        ours = pd.DataFrame(dict.fromkeys(others, caught[first]))
        tables[protocol] = paired(caught[others], ours, results.errors.host)
    table = pd.concat(tables, names=["protocol", "against"]).reset_index().assign(configuration=first)
    # `paired` measures the change from the other configuration to the first.
    table = table.rename(columns={"second": "recall", "first": "other_recall", "change": "difference"})
    table = table.rename(columns={"gained": "only_this", "lost": "only_other"})
    counts = ["recall", "other_recall", "only_this", "only_other"]
    return table[["configuration", "against", "protocol", *counts, "difference", "low", "high", "p_value"]]
