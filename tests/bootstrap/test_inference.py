import itertools
import json
import shutil
import subprocess
import warnings
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import sparse, stats

from cred_utils.bootstrap import BootstrapWarning, WildClusterBootstrap

pytestmark = pytest.mark.filterwarnings("ignore:With . clusters")
CASES = json.loads((Path(__file__).parents[1] / "cases" / "bootstrap.json").read_text())["cases"]
EIGHT, TIED, SLOPE = [3, 1, 4, -1, 5, 9, -2, 6], [1, 1, 1, 1, -1, 0], [0, 1]


def pairs(d):
    """Each cluster has the rows (x=0, y=0) and (x=1, y=d)."""
    x = np.tile([0.0, 1.0], len(d))
    return x * np.repeat(d, 2), np.column_stack([np.ones(len(x)), x]), np.repeat(range(len(d)), 2)


def unbalanced(g, seed=0, size=12):
    rng = np.random.default_rng(seed)
    clusters = rng.permutation(np.repeat(range(g), rng.integers(size // 2, 2 * size, g)))
    X = np.column_stack([np.ones(len(clusters)), rng.normal(size=(len(clusters), 3))])
    X[:, 1] += 0.5 * rng.normal(size=g)[clusters]
    return X @ [1, 0.2, 0, -0.3] + rng.normal(size=g)[clusters] + rng.normal(size=len(X)), X, clusters


def all_signs(g):
    return np.array(list(itertools.product([1, -1], repeat=g)))


def refit(y, X, clusters, R, null, signs):
    """The t or F of each bootstrap sample, refitted from its rows."""
    (n, k), g, R, bread = X.shape, clusters.max() + 1, np.atleast_2d(R), np.linalg.inv(X.T @ X)
    beta = bread @ X.T @ y
    fitted = X @ (beta - bread @ R.T @ np.linalg.solve(R @ bread @ R.T, R @ beta - null))
    statistics = []
    for v in signs:
        sample = fitted + v[clusters] * (y - fitted)
        beta = bread @ X.T @ sample
        scores = np.eye(g)[clusters].T @ (X * (sample - X @ beta)[:, None]) @ bread @ R.T
        variance, gap = g / (g - 1) * (n - 1) / (n - k) * scores.T @ scores, R @ beta - null
        f = gap @ np.linalg.solve(variance, gap) / len(R)
        statistics.append(f if len(R) > 1 else np.sign(gap[0]) * np.sqrt(f))
    return np.array(statistics)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
@pytest.mark.parametrize("scale", [1, 0.1, -7, 1e-9, 1e12, 1e-200, 1e200])
def test_known_cases_at_any_scale(case, scale):
    result = WildClusterBootstrap(*pairs(np.array(case["d"]) * scale)).test(SLOPE)
    assert [result.estimate / scale, result.se / abs(scale), result.t * np.sign(scale)] == pytest.approx(
        [case["estimate"], case["se"], case["t"]], abs=1e-8
    )
    assert (result.p_value, result.exact, result.draws) == (case["p_value"], True, 2 ** len(case["d"]))


@pytest.mark.parametrize("g", [2, 3, 8, 9])
@pytest.mark.parametrize(
    ("R", "null"),
    [([0, 1, 0, 0], 0), ([1, -2, 0.5, 0], 0.4), ([[0, 1, 0, 0], [0, 1, 3, 0]], [0.1, -0.2]), (np.eye(4)[1:], 0)],
)
@pytest.mark.filterwarnings("ignore:Few clusters")
def test_equals_a_refit_of_every_pattern(g, R, null):
    data, signs = unbalanced(g), all_signs(g)
    boot = WildClusterBootstrap(*data)
    if len(np.atleast_2d(R)) >= g:
        with pytest.raises(ValueError, match="at most"):
            boot.test(R, null)
        return
    naive = refit(*data, R, null, signs)
    np.testing.assert_allclose(boot.statistics(R, signs, null), naive, rtol=1e-10, atol=1e-10)
    assert boot.test(R, null).p_value == np.mean(np.abs(naive) >= abs(naive[0]) * (1 - 1e-9))


@pytest.mark.parametrize("R", [[0, 1, 1, 0], np.eye(4)[1:3]])
def test_many_small_clusters_equal_a_refit(R):
    data, signs = unbalanced(300, size=2), np.random.default_rng(0).choice([1, -1], (20, 300))
    ours = WildClusterBootstrap(*data).statistics(R, signs, 0.1)
    np.testing.assert_allclose(ours, refit(*data, R, 0.1, signs), rtol=1e-10, atol=1e-10)


@pytest.mark.parametrize("order", ["C", "F"])
def test_long_data_equal_statsmodels(order):
    y, X, clusters = unbalanced(10, size=15_000)
    fit = sm.OLS(y, X).fit(cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True)
    boot = WildClusterBootstrap(y, np.asarray(X, order=order), clusters)
    one, joint = boot.test([0, 0, 1, 0]), boot.test(np.eye(4)[2:], [0, -0.3])
    assert [one.estimate, one.se, one.p_analytic] == pytest.approx([fit.params[2], fit.bse[2], fit.pvalues[2]], 1e-10)
    wald = fit.f_test((np.eye(4)[2:], [0, -0.3]))
    assert [joint.f, joint.p_analytic, *joint.se] == pytest.approx([wald.fvalue, wald.pvalue, *fit.bse[2:]], 1e-9)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_equals_fixest_when_k_counts_every_fixed_effect(tmp_path):
    y, X, clusters = unbalanced(21)
    pd.DataFrame({"y": y, "x": X[:, 1], "z": X[:, 2], "g": clusters}).to_csv(tmp_path / "d.csv")
    script = """library(fixest); m <- feols(y ~ x + z | g, read.csv("d.csv"), cluster = ~g, ssc = ssc(K.fixef = "full"))
        cat(sprintf("%.17g", coeftable(m)[1, ]))"""
    printed = subprocess.run(["Rscript", "-e", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    ours = WildClusterBootstrap(y, np.column_stack([X[:, 1:3], np.eye(21)[clusters]]), clusters).test(np.eye(23)[0])
    assert [ours.estimate, ours.se, ours.t, ours.p_analytic] == pytest.approx(
        list(map(float, printed.stdout.split())), rel=1e-10
    )


@pytest.mark.filterwarnings("ignore:Few clusters")
def test_rejects_a_true_null_one_time_in_twenty():
    p = [WildClusterBootstrap(*unbalanced(21, seed)).test([0, 1, 0, 0], 0.2).p_value for seed in range(2000)]
    assert 0.035 < np.mean(np.array(p) <= 0.05) < 0.065


@pytest.mark.parametrize("R", [[0, 1, 0, 0], np.eye(4)[1:3]])
def test_draws_approach_the_enumeration(R):
    boot = WildClusterBootstrap(*unbalanced(21))
    exact, sampled = boot.test(R, 0.1), boot.test(R, 0.1, draws=99_999)
    assert exact.exact and not sampled.exact and 0.01 < exact.p_value < 0.99
    assert sampled.p_value == pytest.approx(exact.p_value, abs=0.006)


def test_draws_count_ties_and_the_sample_itself():
    assert WildClusterBootstrap(*pairs(TIED)).test(SLOPE, draws=9999).p_value == pytest.approx(0.375, abs=0.02)
    result = WildClusterBootstrap(*pairs(range(1, 41))).test(SLOPE)
    assert (result.p_value, result.draws, result.exact) == (1 / 10_000, 9999, False)


@pytest.mark.parametrize(("up", "down"), [(27, 13), (20, 20), (19, 6)])
def test_a_balanced_design_is_enumerated_beyond_the_usual_limit(up, down):
    result = WildClusterBootstrap(*pairs([0.1] * up + [-0.1] * down)).test(SLOPE, draws="exact")
    assert result.p_value == pytest.approx(stats.binomtest(up, up + down).pvalue, rel=1e-12)


def test_too_many_patterns_are_refused():
    with pytest.raises(ValueError, match="draws=9999"):
        WildClusterBootstrap(*unbalanced(40)).test([0, 1, 0, 0], draws="exact")


@pytest.mark.parametrize("draws", ["exact", 999])
def test_an_estimate_at_the_null_has_p_one(draws):
    assert WildClusterBootstrap(*pairs([0.1, 0.2, -0.3, 0.7, -0.7, 0])).test(SLOPE, draws=draws).p_value == 1


@pytest.mark.parametrize("null", [1e3, 1e6, 1e10])
@pytest.mark.parametrize("R", [[0, 1, 0, 0], np.eye(4)[1:3]])
def test_a_huge_statistic_still_ties_with_itself(R, null):
    boot = WildClusterBootstrap(*unbalanced(6))
    assert boot.test(R, null).p_value == 2 / 64
    assert boot.test(R, null, draws=9999).p_value == pytest.approx(2 / 64, abs=0.01)


def test_ties_survive_large_offsets():
    y, X, clusters = pairs(TIED)
    assert WildClusterBootstrap(y + 1e8, X, clusters).test(SLOPE).p_value == 0.375
    assert WildClusterBootstrap(y, X + [0, 1e6], clusters).test(SLOPE).p_value == 0.375


def test_raw_years_give_the_same_test_as_centred_ones():
    y, X, clusters = unbalanced(12)
    year = np.arange(len(y)) % 20.0
    raw, centred = (
        WildClusterBootstrap(y, np.column_stack([X, t, t**2, t**3]), clusters).test(np.eye(7)[1])
        for t in (year + 2000, year - 10)
    )
    assert raw.t == pytest.approx(centred.t, rel=1e-7) and raw.p_value == centred.p_value


@pytest.mark.parametrize("draws", ["exact", 999])
@pytest.mark.parametrize("data", [pairs(EIGHT + TIED), unbalanced(14)])
def test_ids_and_row_order_change_nothing(data, draws):
    y, X, clusters = data
    R, rows = np.eye(X.shape[1])[1], np.random.default_rng(1).permutation(len(y))
    expected = WildClusterBootstrap(y, X, clusters).test(R, draws=draws)
    text = np.array([f"state {5 * each % 14}" for each in clusters[rows]])
    for ids in (text, list(text), pd.Series(text), pd.Categorical(text, [*set(text), "unused"]), -0.5 * clusters[rows]):
        result = WildClusterBootstrap(y[rows], X[rows], ids).test(R, draws=draws)
        assert result.p_value == expected.p_value and result.t == pytest.approx(expected.t)


def test_collinear_columns_count_once_and_cannot_be_tested():
    y, X, clusters = pairs(EIGHT)
    boot = WildClusterBootstrap(y, np.column_stack([X, 0.1 * clusters, 0.3 * clusters, 0 * y]), clusters)
    result = boot.test([0, 1, 0, 0, 0])
    assert (boot.rank, round(result.t, 6), result.p_value) == (3, 2.235086, 0.0625)
    for R in np.eye(5)[2:]:
        with pytest.raises(ValueError, match="not estimable"):
            boot.test(R)


@pytest.mark.parametrize("outcome", [lambda x: 0 * x, lambda x: 0 * x + 0.1, lambda x: 1e6 + 0.3 * x])
def test_a_perfect_fit_has_no_test(outcome):
    _, X, clusters = unbalanced(8)
    boot = WildClusterBootstrap(outcome(X[:, 1]), X, clusters)
    with pytest.warns(BootstrapWarning, match="no test"):
        result, interval, joint = boot.test([0, 1, 0, 0]), boot.interval([0, 1, 0, 0]), boot.test(np.eye(4)[1:])
    assert result.se == 0 and np.isnan([result.t, result.p_value, result.p_analytic, joint.p_value, *interval]).all()


def test_a_contrast_without_variation_has_no_test_in_a_noisy_fit():
    y, X, clusters = pairs([0] * 8)
    with pytest.warns(BootstrapWarning, match="no test"):
        assert np.isnan(WildClusterBootstrap(y + 0.1 * clusters, X, clusters).test(SLOPE).p_value)


@pytest.mark.parametrize(("treated", "warned"), [(1, True), (3, True), (10, False), (18, True)])
def test_warns_when_few_clusters_are_treated_or_untreated(treated, warned):
    y, X, clusters = unbalanced(20)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = WildClusterBootstrap(y, np.column_stack([X[:, 0], clusters < treated]), clusters).test(SLOPE)
    assert result.few_clusters == warned == any("Few clusters" in str(each.message) for each in caught)


@pytest.mark.parametrize(("g", "draws", "level"), [(9, "exact", 0.95), (30, 999, 0.9), (90, 999, 0.95)])
def test_the_interval_ends_where_the_test_rejects(g, draws, level):
    boot, R = WildClusterBootstrap(*unbalanced(g)), [0, 1, -1, 0]
    low, high = boot.interval(R, level, draws=draws)
    p = [boot.test(R, null, draws=draws).p_value for null in (low - 1e-7, low + 1e-7, high - 1e-7, high + 1e-7)]
    assert [each > round(1 - level, 9) for each in p] == [False, True, True, False]


def test_five_clusters_bound_a_90_but_not_a_95_percent_interval():
    boot = WildClusterBootstrap(*pairs([1, 2, 3, 4, 5]))
    assert boot.interval(SLOPE) == (-np.inf, np.inf)
    assert boot.interval(SLOPE, level=0.9) == pytest.approx((1, 5))


def test_the_seed_decides_and_the_global_generator_is_untouched():
    np.random.seed(3)
    boot = WildClusterBootstrap(*unbalanced(30))
    first, other, again = (boot.test([0, 0, 1, 0], seed=seed).p_value for seed in (1, 2, 1))
    assert other != first == again == WildClusterBootstrap(*unbalanced(30)).test([0, 0, 1, 0]).p_value
    assert np.random.random() == np.random.RandomState(3).random_sample()


def test_later_changes_to_the_inputs_do_not_reach_the_fit():
    y, X, clusters = unbalanced(300, size=2)
    boot = WildClusterBootstrap(y, X, clusters)
    before = boot.test([0, 1, 0, 0], draws=99)
    y[:], X[:], clusters[:] = 0, 0, 0
    assert boot.test([0, 1, 0, 0], draws=99) == before


def frame():
    y, X, clusters = unbalanced(10)
    return pd.DataFrame({"y": y, "a": X[:, 1], "b": X[:, 2], "w": np.exp(X[:, 3] / 4), "g": clusters})


def test_contrasts_by_name():
    data = frame()
    boot = WildClusterBootstrap(data[["y"]], data[["a", "b"]].assign(one=True), data.g)
    expected = boot.test([1, -2, 0])
    for R in ({"b": -2, "a": 1}, pd.Series({"b": -2, "a": 1}), pd.Series([1, -2, 0]), [[1, -2, 0]]):
        assert boot.test(R) == expected
    assert boot.test(["a", "b"]).f == boot.test(pd.DataFrame({"b": [0, 1], "a": [1, 0]})).f
    with pytest.raises(ValueError, match="named 'c'"):
        boot.test("c")


def test_sparse_columns():
    y, X, clusters = pairs(EIGHT)
    assert WildClusterBootstrap(y, sparse.csr_array(X), clusters).test(SLOPE).p_value == 0.0625


def test_a_statsmodels_fit_with_weights_and_dropped_rows():
    data = frame().sample(frac=1, random_state=1)
    data.loc[[3, 17], "a"] = np.nan
    kept = data.dropna()
    fit = smf.wls("y ~ a + b", data, weights=data.w).fit(cov_type="cluster", cov_kwds={"groups": kept.g})
    for clusters in (None, "g", data.g.sort_index(), kept.g.to_numpy()):
        result = WildClusterBootstrap.from_model(fit, clusters).test("a")
        assert [result.estimate, result.se] == pytest.approx([fit.params["a"], fit.bse["a"]], rel=1e-10)


def test_models_that_are_not_least_squares_or_lack_clusters_are_refused():
    ols = smf.ols("y ~ a", frame())
    for fit, clusters, cause in [
        (smf.glm("y ~ a", frame()).fit(), "g", "least squares"),
        (ols.fit_regularized(alpha=0.1), "g", "least squares"),
        (ols.fit(), None, "no clusters"),
        (ols.fit(), "state", "no column"),
    ]:
        with pytest.raises(ValueError, match=cause):
            WildClusterBootstrap.from_model(fit, clusters)


Y, DESIGN, IDS = pairs(EIGHT)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"y": [np.nan, *Y[1:]]}, "y is missing"),
        ({"y": [pd.NA, *Y[1:]]}, "none missing"),
        ({"y": np.ma.masked_equal(Y, 9)}, "y is missing"),
        ({"y": Y[1:]}, "must agree"),
        ({"y": ["a"] * 16}, "only numbers"),
        ({"X": np.where(DESIGN, 1, np.inf)}, "X is missing or infinite"),
        ({"X": np.eye(16)}, "no residual"),
        ({"X": 0 * DESIGN}, "only zeros"),
        ({"clusters": [np.nan, *map(str, IDS[1:])]}, "id is missing"),
        ({"clusters": np.r_[np.nan, IDS[1:]]}, "id is missing"),
        *(({"clusters": [blank, *IDS[1:]]}, "id is missing") for blank in (None, pd.NA, pd.NaT, " ")),
        ({"clusters": pd.Series([None, *IDS[1:]], dtype="Int64")}, "id is missing"),
        ({"clusters": 0 * IDS}, "one cluster"),
        ({"clusters": np.column_stack([IDS, IDS, IDS])}, "one column, or two"),
        ({"y": pd.Series(Y), "clusters": pd.Series(IDS)[::-1]}, "different indexes"),
    ],
)
def test_bad_data_are_refused(change, cause):
    with pytest.raises(ValueError, match=cause):
        WildClusterBootstrap(**{"y": Y, "X": DESIGN, "clusters": IDS, **change})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"R": [0, 1, 0]}, "2 columns"),
        ({"R": [0, 0]}, "zeros"),
        ({"R": [[0, 1], [0, 2]]}, "dependent"),
        ({"null": np.nan}, "finite"),
        ({"null": [0, 0]}, "each row"),
        *(({"draws": draws}, "draws must") for draws in (0, 9.5, "all", True)),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_tests_are_refused(change, cause):
    with pytest.raises(ValueError, match=cause):
        WildClusterBootstrap(Y, DESIGN, IDS).test(**{"R": SLOPE, **change})


@pytest.mark.parametrize(("R", "level", "cause"), [(SLOPE, 95, "between 0 and 1"), (np.eye(2), 0.9, "one contrast")])
def test_bad_intervals_are_refused(R, level, cause):
    with pytest.raises(ValueError, match=cause):
        WildClusterBootstrap(Y, DESIGN, IDS).interval(R, level)


@pytest.mark.filterwarnings("ignore::cred_utils.bootstrap.BootstrapWarning")
def test_ties_in_unbalanced_binary_data_equal_rational_arithmetic():
    checked = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        clusters = np.repeat(range(6), rng.integers(1, 4, 6))
        x, y = rng.integers(2, size=(2, len(clusters)))
        if len(set(x)) == 1 or np.isnan(
            p := WildClusterBootstrap(y, np.c_[x * 0 + 1, x], clusters).test(SLOPE).p_value
        ):
            continue
        weight = np.where(x, Fraction(1, int(x.sum())), Fraction(-1, int((1 - x).sum())))
        ratios = []
        for v in all_signs(6):
            sample = v[clusters] * (y - Fraction(int(y.sum()), len(y)))
            residual = sample - np.where(x, sample[x == 1].sum() / x.sum(), sample[x == 0].sum() / (1 - x).sum())
            ratios.append(
                ((weight @ sample) ** 2, sum((weight * residual)[clusters == g].sum() ** 2 for g in range(6)))
            )
        assert p == np.mean([top * ratios[0][1] >= ratios[0][0] * bottom for top, bottom in ratios]), seed
        checked += 1
    assert checked > 45
