"""Recall against cost and release date. Each function takes rows of `recall.recall_table`."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from cred_utils.errors import CredError

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
YEAR = 12  # months
_DAYS_A_MONTH = 365.25 / YEAR
_ROUNDING = 1e-9


def undominated(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that no other beats on cost or recall while matching it on the other, cheapest first.

    Exact ties all stay. A row of unknown cost is left out.
    """
    priced = table.dropna(subset=["cost_usd", "recall"])
    cost, recall = priced.cost_usd.to_numpy()[:, None], priced.recall.to_numpy()[:, None]
    saving, gain = cost - cost.T, recall.T - recall
    beaten = (saving >= 0) & (gain >= 0) & (saving + gain > 0)
    return priced[~beaten.any(axis=1)].sort_index().sort_values("cost_usd", kind="stable")


def frontier_dates(table: pd.DataFrame, chosen: Sequence[object] = ()) -> list[pd.Timestamp]:
    """The `chosen` dates, or else up to four of those on which the frontier moved, evenly spread and with the last."""
    try:
        dates = pd.to_datetime([str(date) for date in chosen], format="%Y-%m-%d")
    except ValueError as fault:
        raise CredError(f"Write each date as 2026-01-31, not as in [{', '.join(map(str, chosen))}].") from fault
    if len(dates):
        return sorted(set(dates))
    moves = [
        date
        for date in sorted(set(table.release_date.dropna()))
        if (undominated(table[table.release_date <= date]).release_date == date).any()
    ]
    return [moves[index] for index in np.linspace(len(moves) - 1, 0, min(4, len(moves))).round().astype(int)[::-1]]


def past_frontiers(table: pd.DataFrame, chosen: Sequence[object] = ()) -> dict[pd.Timestamp, pd.DataFrame]:
    """The frontier on each of `frontier_dates`, but for dates before any priced release."""
    past = {date: undominated(table[table.release_date <= date]) for date in frontier_dates(table, chosen)}
    return {date: rows for date, rows in past.items() if len(rows)}


def recall_records(table: pd.DataFrame) -> pd.DataFrame:
    """The rows whose recall was higher than any released before."""
    dated = table.dropna(subset="release_date").sort_values(["release_date", "recall"], ascending=[True, False])
    return dated[dated.recall > dated.recall.cummax().shift(fill_value=-1)]


def price_records(table: pd.DataFrame, level: float) -> pd.DataFrame:
    """The rows that, on release, were the cheapest way yet to a recall of at least `level`."""
    if not 0 < level <= 1:
        raise CredError(f"A recall is a share above 0 and up to 1, such as 0.5, not {level}.")
    able = table[table.recall >= level - _ROUNDING].dropna(subset=["release_date", "cost_usd"])
    able = able.sort_values(["release_date", "cost_usd"])
    return able[able.cost_usd < able.cost_usd.astype(float).cummin().shift(fill_value=np.inf)]


def prices_of(table: pd.DataFrame, levels: Sequence[float]) -> dict[float, pd.DataFrame]:
    """`price_records` for each of the levels that some configuration reaches, from the lowest."""
    records = {level: price_records(table, level) for level in sorted(set(levels))}
    return {level: rows for level, rows in records.items() if len(rows)}


def price_decline(records: pd.DataFrame, *, end: pd.Timestamp, window_months: int = YEAR) -> dict[str, float]:
    """How the cheapest price among `price_records` fell in the window of months that closes at `end`.

    If the first record came out inside the window, the fall is taken from then, and `months` says how long that is.
    `fold` is NaN if no time has passed or the last price is zero. `fold_a_year` is also NaN for less than a year,
    since compounding a few weeks gives a number that means nothing.
    """
    if window_months < 1:
        raise CredError(f"The window is a number of months, such as 12, not {window_months}.")
    opens = end - pd.DateOffset(months=window_months)
    start = max(opens, records.release_date.iloc[0])
    months = window_months if start == opens else (end - start).days / _DAYS_A_MONTH
    first, last = (records.cost_usd[records.release_date <= date].iloc[-1] for date in (start, end))
    fold = first / last if months > 0 and last > 0 else np.nan
    fold_a_year = fold ** (YEAR / months) if months >= YEAR else np.nan
    return {"first_price": first, "last_price": last, "months": months, "fold": fold, "fold_a_year": fold_a_year}


def effort_ladders(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Configurations that differ in effort and not in model, harness or prompt, from the least effort up.

    A ladder with an effort that is not in `EFFORTS` is ordered by cost. `is_ranked` says whether that settles it.
    """
    same = ["model", "harness", "harness_version", "prompt_version"]
    groups = [rungs for _, rungs in table.dropna(subset=["model", "effort"]).groupby(same, dropna=False)]
    groups = [rungs for rungs in groups if rungs.effort.nunique() > 1]
    models, ladders = [rungs.model.iloc[0] for rungs in groups], {}
    for model, rungs in zip(models, groups, strict=True):
        order = rungs.effort.map(EFFORTS.index) if rungs.effort.isin(EFFORTS).all() else rungs.cost_usd
        rungs = rungs.loc[order.sort_values(kind="stable").index]
        ladders[model if models.count(model) == 1 else f"{model} ({rungs.index[0]})"] = rungs
    return ladders


def effort_gains(ladders: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """For each ladder, the recall at its `lowest` and `highest` effort, and the ratio of their costs."""
    rows = {}
    for name, rungs in ladders.items():
        low, high = rungs.iloc[0], rungs.iloc[-1]
        rows[name] = {
            "efforts": ", ".join(rungs.effort),
            "lowest": low.recall,
            "highest": high.recall,
            "points_gained": high.recall - low.recall,
            "times_the_cost": high.cost_usd / low.cost_usd if low.cost_usd else np.nan,
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")


def is_ranked(rungs: pd.DataFrame) -> bool:
    """Whether a ladder's order is known: from its efforts' names, or else from costs that all differ."""
    return bool(rungs.effort.isin(EFFORTS).all()) or rungs.cost_usd.nunique() == len(rungs)
