import numpy as np
import pandas as pd
import pytest

from cred_utils.analysis import frontier
from cred_utils.errors import CredError


def table(**rows):
    made = pd.DataFrame.from_dict(rows, orient="index", columns=["cost_usd", "recall", "release_date"])
    return made.assign(release_date=pd.to_datetime(made.release_date))


def test_ties_stay_and_an_unknown_cost_is_not_zero():
    rows = table(b=(1, 0.5, None), a=(1, 0.5, None), dear=(2, 0.5, None), free=(0, 0.1, None), x=(np.nan, 1, None))
    assert list(frontier.undominated(rows).index) == ["free", "a", "b"]


def test_only_the_cheapest_release_of_a_day_sets_a_price():
    rows = table(
        old=(8, 0.5, "2024-01-01"),
        dear=(4, 0.9, "2024-07-02"),
        cheap=(2, 0.5, "2024-07-02"),
        weak=(1, 0.4, "2025-01-01"),
        same=(2, 0.6, "2025-02-01"),
    )
    records = frontier.price_records(rows, 0.5)
    assert list(records.index) == ["old", "cheap"]
    assert list(frontier.recall_records(rows).index) == ["old", "dear"]


def test_a_fall_in_price_is_measured_over_the_window():
    records = table(a=(80, 1, "2022-01-01"), b=(8, 1, "2024-01-01"), c=(2, 1, "2025-07-01"))
    end = pd.Timestamp("2026-01-01")
    assert list(frontier.price_decline(records, end=end).values()) == [8, 2, 12, 4, 4]
    assert frontier.price_decline(records, end=end, window_months=24)["fold_a_year"] == pytest.approx(2)
    assert np.isnan(frontier.price_decline(records.assign(cost_usd=[80, 8, 0]), end=end)["fold"])


def test_two_releases_a_fortnight_apart_give_no_yearly_rate():
    records = table(a=(2, 1, "2026-01-01"), b=(0.1, 1, "2026-01-15"))
    decline = frontier.price_decline(records, end=pd.Timestamp("2026-01-15"))
    assert decline["fold"] == 20 and np.isnan(decline["fold_a_year"])


def test_a_ladder_keeps_to_one_harness_and_climbs_by_effort():
    rows = pd.DataFrame({"effort": ["xhigh", "low", "medium", "high"], "harness": ["codex"] * 3 + ["single-shot"]})
    rows = rows.assign(model="m", harness_version=None, prompt_version="1", cost_usd=np.nan)
    assert {name: list(rungs.effort) for name, rungs in frontier.effort_ladders(rows).items()} == {
        "m": ["low", "medium", "xhigh"]
    }


@pytest.mark.parametrize(("costs", "ranked"), [([2, 1], True), ([np.nan, 1], False), ([0, 0], False)])
def test_only_costs_that_differ_rank_efforts_with_other_names(costs, ranked):
    assert frontier.is_ranked(pd.DataFrame({"effort": ["ultra", "low"], "cost_usd": costs})) == ranked
    assert frontier.is_ranked(pd.DataFrame({"effort": ["high", "low"], "cost_usd": costs}))


def test_a_percentage_and_an_ambiguous_date_are_refused():
    with pytest.raises(CredError, match="such as 0.5"):
        frontier.price_records(table(), 50)
    with pytest.raises(CredError, match="2026-01-31"):
        frontier.frontier_dates(table(), ["01/02/2025"])
