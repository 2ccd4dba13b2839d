"""What a second error, or a second run, does to detection."""

import numpy as np
import pandas as pd

from cred_utils.analysis.intervals import CHANGE, over_hosts, paired, wilson
from cred_utils.analysis.recall import mean_by_group
from cred_utils.analysis.results import RUN, SINGLE, Results
from cred_utils.codebook import CHAPTERS


def flips(results: Results) -> pd.DataFrame:
    """The first two runs of arm A. `rate` is the share of errors detected in just one, with its Wilson interval."""
    first, second = (results.detections(results.repeatability, ["A"], replicate) for replicate in (1, 2))
    table = paired(first, second, results.errors.host).assign(errors=len(first))
    table[["rate", "low", "high"]] = wilson(table.lost + table.gained, len(first))
    return table.sort_values("rate", kind="stable")


def alone_and_together(results: Results) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The interference sample's detections of the same errors, in arm A or B and in arm AB."""
    together = results.detections(results.interference, ["AB"])
    return results.detections(results.interference).loc[together.index], together


def interference(results: Results) -> pd.DataFrame:
    """The paired `change` in recall when a second error is present.

    `noise` is the standard deviation of that change if the second error did nothing and outcomes flipped as often
    as between reruns. It is NaN for a configuration that was not rerun.
    """
    alone, together = alone_and_together(results)
    table = paired(alone, together, results.errors.host)
    table = table.rename(columns={"first": "alone", "second": "together"})
    table["noise"] = np.sqrt(flips(results).rate / len(alone)) if results.repeatability else np.nan
    hosts = results.errors_in(["AB"]).host
    for column, arms in {"findings_alone": SINGLE, "findings_together": ["AB"]}.items():
        runs = results.runs_of(results.interference, arms)
        table[column] = runs[(runs.status == "ok") & runs.host.isin(hosts)].groupby("configuration").n_findings.mean()
    return table.sort_values("change", kind="stable")


def interference_by_chapter(results: Results) -> pd.DataFrame:
    """Each configuration's (row) change in recall with a second error, within each chapter (column)."""
    alone, together = alone_and_together(results)
    changes = together.astype(int) - alone.astype(int)
    by_chapter = changes.groupby(results.errors.chapter).mean()
    return by_chapter.reindex([chapter for chapter in CHAPTERS if chapter in by_chapter.index]).T


def mean_interference_by_chapter(results: Results) -> pd.DataFrame:
    """The `change` in each chapter, averaged over configurations, with its interval over hosts."""
    alone, together = alone_and_together(results)
    changes = (together.astype(int) - alone.astype(int))[results.wholes(results.interference)]
    by_group = mean_by_group(changes.mean(axis=1), results.errors, bounds=CHANGE)
    return by_group.xs("chapter").rename(columns={"mean": "change"})


def count_caption(results: Results, outcomes: pd.DataFrame) -> str:
    """The subtitle of a figure that is drawn from these rows of `Results.outcomes_in_every_arm`."""
    runs = results.runs.merge(outcomes[RUN].drop_duplicates())
    return f"Injected errors, protocol {results.protocol}. {results.provenance(runs)}{results.cap_note(runs)}"


def recall_by_error_count(outcomes: pd.DataFrame) -> pd.DataFrame:
    """For each configuration and number of errors in a paper, the `recall` with its interval over hosts.

    It takes `Results.outcomes_in_every_arm`. Larger instances hold other errors, which may be harder or easier, so
    `alone` is the recall of the very same errors in papers with no other. It is NaN unless each was run alone.
    """
    single = outcomes[outcomes.n_errors == 1].set_index(["configuration", "error"]).detected
    outcomes = outcomes.join(single.astype(float).rename("alone"), on=["configuration", "error"])
    rows = {}
    for key, own in outcomes.groupby(["configuration", "n_errors"]):
        found = over_hosts(own[["detected"]], own.host).iloc[0]
        rows[key] = {
            "hosts": own.host.nunique(),
            "recall": found["mean"],
            "low": found.low,
            "high": found.high,
            "alone": own.alone.mean(skipna=False),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["configuration", "n_errors"])
