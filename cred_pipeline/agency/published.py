"""Recomputes the agency paper's published estimates from its published counts."""

import pandas as pd

from cred_pipeline.agency.counts import read_counts
from cred_pipeline.runtime.bundled import bundled_folder
from cred_utils.analysis.agency import NOT_ESTIMABLE, estimates

SOURCE = "Source: published by Galiani, López and Sosa (NBER working paper 35588), in its later 40-task version."
# The task counts pool the languages. They show 6 of the 18 cells, and the authors' K counts the other 12 too.
_HIDDEN_CELLS = 12


def published_counts(by: str) -> pd.DataFrame:
    """By "task", over the three languages, or by "cell", over the 40 tasks."""
    return read_counts(bundled_folder() / "data" / "published" / f"agency_by_{by}.csv").table


def reproduce(*, seed: int = 1) -> pd.DataFrame:
    """The authors' figures (`published_*`) beside ours, as shares.

    `p_value` takes 9,999 draws, and `p_exact` every sign pattern.
    A language contrast needs the cell counts, which give its estimate and no more.
    """
    key, by_task = ["model", "contrast"], published_counts("task")
    sampled = estimates(by_task, draws=9999, seed=seed, hidden_parameters=_HIDDEN_CELLS).set_index(key)
    sampled["p_exact"] = estimates(by_task, draws="exact", level=None).set_index(key).p_value
    by_cell = estimates(published_counts("cell")).set_index(key)
    ours = sampled.assign(
        counts=sampled.note.eq(NOT_ESTIMABLE).map({True: "by cell", False: "by task"}),
        estimate=sampled.estimate.fillna(by_cell.estimate),
    )
    theirs = pd.read_csv(bundled_folder() / "data" / "published" / "agency_estimates.csv", index_col=key)
    return (
        ours[["counts", "estimate", "se", "p_value", "p_exact", "low", "high", "parameters"]]
        .assign(
            published_estimate=theirs.estimate_points / 100,
            published_se=theirs.se_points / 100,
            published_p=theirs.p_bootstrap,
        )
        .reset_index()
    )
