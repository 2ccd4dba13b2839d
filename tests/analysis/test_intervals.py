import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.api import OLS

from cred_utils.analysis.intervals import CHANGE, over_hosts, paired, wilson


@pytest.mark.parametrize(("successes", "trials"), [(449, 461), (0, 20), (40, 40), (1, 1)])
def test_wilson_agrees_with_scipy(successes, trials):
    expected = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    assert wilson(pd.Series([successes]), trials).iloc[0, 1:].tolist() == pytest.approx(list(expected), abs=1e-12)


def test_no_trials_and_one_host_are_undefined():
    assert wilson(pd.Series([0]), 0).isna().all(axis=None)
    row = over_hosts(pd.DataFrame({"x": [1, 0, np.nan]}), pd.Series(["a", "a", "b"])).loc["x"]
    assert row.tolist() == pytest.approx([0.5, np.nan, np.nan], nan_ok=True)


def test_the_interval_is_cluster_robust_once_a_host_is_added_at_each_bound():
    rng = np.random.default_rng(0)
    values, hosts = rng.random(30), np.arange(30) // 3
    ours = over_hosts(pd.DataFrame({"x": values}), pd.Series(hosts)).loc["x"]
    clusters = {"groups": np.arange(36) // 3, "use_correction": False}
    fit = OLS([*values, 0, 0, 0, 1, 1, 1], np.ones(36)).fit(cov_type="cluster", cov_kwds=clusters)
    margin = stats.t.ppf(0.975, 9) * fit.bse[0]
    assert ours.tolist() == pytest.approx([values.mean(), fit.params[0] - margin, fit.params[0] + margin])


@pytest.mark.parametrize("hosts", [6, 20, 100])
@pytest.mark.parametrize("correlation", [0, 0.9])
@pytest.mark.parametrize(("lost", "gained"), [(0.05, 0), (0.1, 0.05), (0.3, 0), (0.4, 0.1)])
def test_the_interval_of_a_change_holds_its_level(hosts, correlation, lost, gained):
    rng, studies = np.random.default_rng(1), 1000
    shared = rng.normal(size=(hosts, studies)).repeat(2, axis=0)
    luck = stats.norm.cdf(correlation**0.5 * shared + (1 - correlation) ** 0.5 * rng.normal(size=shared.shape))
    changes = pd.DataFrame((luck > 1 - gained).astype(int) - (luck < lost))
    found = over_hosts(changes, pd.Series(changes.index // 2), bounds=CHANGE)
    assert ((found.low <= gained - lost) & (gained - lost <= found.high)).mean() > 0.94


def test_99_against_96_point_5_percent_cannot_be_told_apart():
    errors = np.arange(200)
    first, second = pd.DataFrame({"x": errors >= 7}), pd.DataFrame({"x": errors >= 2})
    row = paired(first, second, pd.Series(errors // 2)).loc["x"]
    assert row[["lost", "gained", "change"]].tolist() == [0, 5, 0.025]
    assert row.p_value == pytest.approx(stats.binomtest(0, 5).pvalue) == 0.0625
    assert paired(first, first, pd.Series(errors)).p_value["x"] == 1
