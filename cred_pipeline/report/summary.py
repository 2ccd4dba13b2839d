"""The numbers of the site's first page. A table that is missing or stale gives no rows."""

from typing import Any

import pandas as pd

from cred_pipeline.agency.published import published_counts
from cred_pipeline.benchmark.results import read_results
from cred_pipeline.study import Study
from cred_utils.analysis import recall
from cred_utils.analysis.frontier import undominated
from cred_utils.analysis.results import EVERY_CHAPTER
from cred_utils.errors import CredError
from cred_utils.figures.readings import MISSING, dollars
from cred_utils.matcher import PROTOCOLS

Row = dict[Any, Any]


def summary(study: Study) -> dict[str, Any]:
    """`defects` and `injected` have a row for each configuration. `budget` has the best at each cost."""
    defects = _table(study, "defect_leaderboard")
    frontier = undominated(defects).configuration if len(defects) else []
    rows = {row["configuration"]: _defect_row(row) for row in defects.to_dict("records")}
    return {
        "study": study,
        "benchmark": next(iter(_table(study, "benchmark").to_dict("records")), None),
        "papers": len(set(_table(study, "runs").get("host", []))),
        "defects": list(rows.values()),
        "labels": _table(study, "defects").get("label", pd.Series()).value_counts().to_dict(),
        "budget": [rows[name] for name in frontier],
        "injected": _injected_rows(study),
        "protocols": PROTOCOLS,
    }


def agency_summary(study: Study) -> dict[str, Any]:
    counts = published_counts("cell").groupby("agency")[["successes", "runs"]].sum()
    runs = _table(study, "agency_runs")
    return {
        "published": (counts.successes / counts.runs).map("{:.0%}".format).to_dict(),
        "published_runs": f"{counts.runs.sum():,}",
        "successes": runs.success[runs.status == "run"].astype(bool).tolist() if len(runs) else [],
    }


def _table(study: Study, name: str) -> pd.DataFrame:
    try:
        return study.read_table(name)
    except CredError:
        return pd.DataFrame()


def _defect_row(row: Row) -> Row:
    return row | {
        "ranked": row["chapters"] == EVERY_CHAPTER,
        "cost": dollars(row["cost_usd"]),
        "recall_text": _share(row["recall"], row["low"], row["high"]),
        "precision_text": _share(row["precision"], row["precision_low"], row["precision_high"]),
        "without_own": _share(row["without_own"]),
    }


def _injected_rows(study: Study) -> list[Row]:
    board = _table(study, "leaderboard")
    if board.empty or _table(study, "benchmark").empty:
        return []
    chapters = recall.chapters_covered(read_results(study))
    rows: dict[str, Row] = {}
    for row in sorted(board.to_dict("records"), key=lambda row: (row["protocol"] != PROTOCOLS[0], -row["recall"])):
        own = chapters[row["configuration"]]
        extra = {"chapters": own, "ranked": own == EVERY_CHAPTER, "cost": dollars(row["cost_usd"])}
        rows.setdefault(row["configuration"], row | extra)[row["protocol"]] = _share(
            row["recall"], row["low"], row["high"]
        )
    return sorted(rows.values(), key=lambda row: (row["kind"] == "baseline", not row["ranked"]))


def _share(share: float, low: float | None = None, high: float | None = None) -> str:
    if pd.isna(share):
        return MISSING
    return f"{share:.0%}" if pd.isna(low) else f"{share:.0%} ({low:.0%} to {high:.0%})"
