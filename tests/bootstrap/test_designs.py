"""Fixed effects, two-way clustering, subclusters and weights, against refits with dummies and against fixest."""

import itertools
import shutil
import subprocess
import warnings

import numpy as np
import pandas as pd
import pytest

from cred_utils.bootstrap import BootstrapWarning, WildClusterBootstrap, effects
from cred_utils.bootstrap.weights import random_weights

pytestmark = pytest.mark.filterwarnings("ignore:Few clusters")


def panel(seed=0, units=48, years=7, states=8):
    """Unbalanced and shuffled. Units are nested in states, and years, firms and state-years cross the units."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(itertools.product(range(units), range(years)), columns=["unit", "year"])
    data = data.sample(frac=0.85, random_state=seed).reset_index(drop=True)
    n, state = len(data), data.unit % states
    x = rng.normal(size=n) + rng.normal(size=(states, years))[state, data.year] + rng.normal(size=units)[data.unit]
    y = rng.normal(size=n) + rng.normal(size=states)[state] * (1 + x) + rng.normal(size=years)[data.year] * x
    more = {"firm": rng.integers(30, size=n), "w": rng.uniform(0.2, 3, n), "row": range(n), "one": 1.0}
    return data.assign(y=y, x=x, z=rng.normal(size=n), state=state, state_year=state * years + data.year, **more)


def build(data, absorb, clusters, bootcluster=None, weighted=False, **options):
    columns = ["x", "z"] if absorb else ["x", "z", "one"]
    options |= {"absorb": data[absorb], "bootcluster": data[bootcluster] if bootcluster else None}
    weights = data.w if weighted else None
    return WildClusterBootstrap(data.y, data[columns], data[clusters], sample_weights=weights, **options)


def refit(data, absorb, clusters, bootcluster, weighted, R, null, draws):
    """Each draw's t or F from its own rows, with dummies. It is NaN if the variance is not positive."""

    def dummies(*columns):
        return pd.get_dummies(data.groupby(list(columns)).ngroup()).to_numpy(float)

    root = np.sqrt(data.w.to_numpy()) if weighted else np.ones(len(data))
    X = np.column_stack([data[["x", "z", "one"]], *map(dummies, absorb)]) * root[:, None]
    y, inverse, n, k = data.y.to_numpy() * root, np.linalg.pinv(X, rcond=1e-10), len(X), np.linalg.matrix_rank(X)
    C = np.atleast_2d(R) @ inverse[:2]
    restricted = y - X @ (inverse @ y) + C.T @ np.linalg.solve(C @ C.T, C @ y - null)
    parts = [(1, dummies(each)) for each in clusters] + ([(-1, dummies(*clusters))] if len(clusters) == 2 else [])
    statistics = []
    for v in draws @ dummies(*(bootcluster or [min(clusters, key=lambda each: data[each].nunique())])).T:
        sample = y - restricted + v * restricted
        scores, gap = C * (sample - X @ (inverse @ sample)), C @ sample - null
        V = sum(sign * D.shape[1] / (D.shape[1] - 1) * (scores @ D) @ (scores @ D).T for sign, D in parts)
        f = gap @ np.linalg.solve(V * (n - 1) / (n - k), gap) / len(C) if np.linalg.eigvalsh(V)[0] > 0 else np.nan
        statistics.append(f if len(C) > 1 else np.sign(gap[0]) * np.sqrt(f))
    return np.array(statistics), k


def positions(boot):
    """Where each bootstrap cluster stands among the sorted ids, which is the order that `refit` uses."""
    ranks = {label: rank for rank, label in enumerate(sorted(boot.clusters))}
    return [ranks[label] for label in boot.clusters]


def named(R):
    return [{"x": x, "z": z} for x, z in np.atleast_2d(R)]


ABSORBED = [[], ["unit"], ["year"], ["year", "unit"], ["unit", "state_year", "firm", "state"]]
CLUSTERED = [
    (["state"], None),
    (["unit"], None),
    (["state"], ["row"]),
    (["state"], ["state", "year"]),
    (["state", "year"], None),
    (["unit", "year"], ["unit"]),
    (["firm", "year"], ["firm", "year"]),
]
TESTS = [([1, -0.5], 0.3), (np.eye(2), [0.2, 0])]


@pytest.mark.parametrize("absorb", ABSORBED, ids=str)
@pytest.mark.parametrize(("clusters", "bootcluster"), CLUSTERED, ids=str)
def test_each_variant_equals_a_refit(absorb, clusters, bootcluster):
    data, rng = panel(), np.random.default_rng(1)
    for weighted, (R, null) in zip((True, False), TESTS, strict=True):
        boot = build(data, absorb, clusters, bootcluster, weighted)
        draws = np.vstack([np.ones(len(boot.clusters)), rng.normal(size=(8, len(boot.clusters)))])
        expected, rank = refit(data, absorb, clusters, bootcluster, weighted, R, null, draws)
        ours = boot.statistics(named(R), draws[:, positions(boot)], null)
        assert boot.rank == rank and np.isfinite(expected[0])
        np.testing.assert_allclose(np.where(np.isinf(ours), np.nan, ours), expected, rtol=1e-9)


@pytest.mark.parametrize("clusters", [["unit"], ["unit", "firm"]])
def test_many_clusters_equal_a_refit(clusters):
    data = panel(units=600, years=3)
    boot, draws = build(data, ["year"], clusters, ["unit"]), np.random.default_rng(0).normal(size=(4, 600))
    draws = draws[:, : len(boot.clusters)]
    expected, _ = refit(data, ["year"], clusters, ["unit"], False, [1, 0], 0.1, draws)
    np.testing.assert_allclose(boot.statistics("x", draws[:, positions(boot)], 0.1), expected, rtol=1e-9)


@pytest.mark.parametrize("absorb", [["unit", "firm"], ["unit", "state_year"], ["unit", "firm", "year", "state"]])
@pytest.mark.parametrize("bootcluster", [None, ["row"]])
def test_conjugate_gradients_equal_the_direct_solution(absorb, bootcluster, monkeypatch):
    data = panel()
    direct = build(data, absorb, ["state"], bootcluster, weighted=True)
    monkeypatch.setattr(effects, "DIRECT_LEVELS", 0)
    data["one"] += data.unit
    options = {"absorb": data[absorb], "bootcluster": "rows" if bootcluster else None, "sample_weights": data.w}
    iterated = WildClusterBootstrap(data.y, data[["x", "z", "one"]], data.state, **options)
    draws = np.random.default_rng(0).normal(size=(5, len(direct.clusters)))
    assert iterated.rank == direct.rank
    np.testing.assert_allclose(iterated.statistics("x", draws), direct.statistics("x", draws), rtol=1e-9)


@pytest.mark.parametrize(("R", "null"), TESTS)
@pytest.mark.parametrize("clusters", [["state"], ["state", "year"], ["unit", "year"]])
def test_exact_p_values_equal_a_refit_of_every_pattern(clusters, R, null):
    data = panel(seed=2, years=6, states=7)
    result = build(data, ["unit", "year"], clusters).test(named(R), null)
    signs = np.array(list(itertools.product([1, -1], repeat=int(np.log2(result.draws)))))
    statistics = np.abs(refit(data, ["unit", "year"], clusters, None, False, R, null, signs)[0])
    usable = statistics[np.isfinite(statistics)]
    assert result.exact and result.p_value == np.mean(usable >= statistics[0] * (1 - 1e-9))


def test_draws_with_a_negative_two_way_variance_are_left_out():
    data, signs = panel(seed=9, units=6, years=6, states=6), np.array(list(itertools.product([1, -1], repeat=6)))
    statistics = np.abs(refit(data, [], ["state", "year"], None, False, [0, 1], 0, signs)[0])
    usable, boot = statistics[np.isfinite(statistics)], build(data, [], ["state", "year"])
    assert len(usable) < 64 and boot.test("z").p_value == np.mean(usable >= statistics[0] * (1 - 1e-9))
    assert boot.test("z", draws=9999).p_value == pytest.approx(boot.test("z").p_value, abs=0.02)


def test_a_negative_two_way_variance_has_no_test():
    row, column = np.divmod(np.arange(36), 6)
    boot = WildClusterBootstrap((-1.0) ** (row + column), np.ones(36), [row, column])
    with pytest.warns(BootstrapWarning, match="two-way variance"):
        assert np.isnan([boot.test([1]).se, boot.test([1]).p_value, *boot.interval([1])]).all()


@pytest.mark.parametrize("weights", ["rademacher", "webb", "mammen", "normal"])
@pytest.mark.parametrize(("clusters", "bootcluster"), [CLUSTERED[i] for i in (0, 2, 4, 6)], ids=str)
def test_intervals_invert_the_test_whatever_the_ids_and_row_order(weights, clusters, bootcluster):
    data, options = panel(), {"weights": weights, "draws": "auto" if weights == "rademacher" else 499}
    if bootcluster:
        options["draws"] = 499
    low, high = build(data, ["unit", "year"], clusters, bootcluster).interval("x", 0.8, **options)
    renamed = data.sample(frac=1, random_state=0).assign(state=lambda d: "s" + (9 - d.state).astype(str))
    boot = build(renamed, ["year", "unit"], clusters, bootcluster)
    p = [boot.test("x", null, **options).p_value for null in (low - 1e-6, low + 1e-6, high - 1e-6, high + 1e-6)]
    assert [each > 0.2 for each in p] == [False, True, True, False]


@pytest.mark.parametrize(
    ("kind", "moments"),
    [("rademacher", [0, 1, 0, 1]), ("webb", [0, 1, 0, 7 / 6]), ("mammen", [0, 1, 1, 2]), ("normal", [0, 1, 0, 3])],
)
def test_weights_have_their_moments_and_decide_the_p_value(kind, moments):
    v = np.hstack(list(random_weights(kind, 8, 99_999, 1)))
    assert [np.mean(v**power) for power in (1, 2, 3, 4)] == pytest.approx(moments, abs=0.03)
    boot = build(panel(), ["unit", "year"], ["state"])
    result = boot.test("x", 0.5, weights=kind, draws=99_999, seed=2)
    expected = np.mean(np.abs(boot.statistics("x", v.T, 0.5)) >= abs(result.t) * (1 - 1e-9))
    assert result.p_value == pytest.approx(expected, abs=0.006)


def test_webb_weights_can_reject_with_five_clusters():
    x, clusters = np.tile([0, 1], 5), np.repeat(range(5), 2)
    boot = WildClusterBootstrap(x * (5 + clusters), x, clusters, absorb=clusters)
    with pytest.warns(BootstrapWarning, match='weights="webb"'):
        assert boot.test([1]).p_value == 0.0625
    assert boot.test([1], weights="webb").p_value < 0.05 and np.isfinite(boot.interval([1], weights="webb")).all()


def test_the_warning_names_the_subcluster_bootstrap_until_it_is_used():
    data = panel(units=60, states=20)
    treated = (data.state < 2) & (data.year > 3)
    with pytest.warns(BootstrapWarning, match='subcluster bootstrap: bootcluster="rows"'):
        WildClusterBootstrap(data.y, treated, data.state, absorb=[data.unit, data.year]).test([1])
    with warnings.catch_warnings(action="error"):
        boot = WildClusterBootstrap(data.y, treated, data.state, absorb=[data.unit, data.year], bootcluster="rows")
        assert boot.test([1], draws=99).few_clusters


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_estimates_and_errors_equal_fixest(tmp_path):
    data = panel().assign(w=lambda d: d.w.where((d.row % 9 > 0) & (d.unit != 5), 0))
    data.to_csv(tmp_path / "d.csv")
    designs = [["unit"], ["unit", "year"], ["unit", "year", "firm"]], [["state"], ["unit"], ["state", "year"]]
    cases = list(itertools.product(*designs, (False, True), (True, False)))
    script = ['library(fixest); d <- read.csv("d.csv")']
    for absorb, clusters, weighted, nested in cases:
        ssc = f'ssc(K.fixef = "{"full" if nested else "nonnested"}", G.df = "conventional")'
        script.append(
            f"m <- feols(y ~ x + z | {'+'.join(absorb)}, d, weights = {'~w' if weighted else 'NULL'}, "
            f"fixef.tol = 1e-11, fixef.rm = 'none'); v <- vcov(m, cluster = ~{'+'.join(clusters)}, ssc = {ssc}, "
            'vcov_fix = FALSE); cat(sprintf("%.17g", c(coef(m)[1], sqrt(v[1, 1]), nobs(m))), "\\n")'
        )
    (tmp_path / "s.R").write_text("\n".join(script))
    printed = subprocess.run(["Rscript", "s.R"], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    for (absorb, clusters, weighted, nested), line in zip(cases, printed.splitlines(), strict=True):
        boot = build(data, absorb, clusters, None, weighted, count_nested=nested)
        result = boot.test("x", draws=1)
        expected = pytest.approx(list(map(float, line.split())), rel=1e-9)
        assert [result.estimate, result.se, boot.n_obs] == expected, (absorb, clusters, weighted, nested)


def test_absorbing_equals_dummies_under_the_same_seed():
    data = panel(units=90, states=30)
    dummies = pd.get_dummies(data[["x", "z", "unit", "year"]], columns=["unit", "year"])
    absorbed, plain = build(data, ["unit", "year"], ["state"]), WildClusterBootstrap(data.y, dummies, data.state)
    assert absorbed.test("x").p_value == plain.test("x").p_value
    assert absorbed.interval("x") == pytest.approx(plain.interval("x"))


def test_absorbed_columns_cannot_be_tested_and_large_effects_cost_no_digits():
    data = panel()
    X = data[["x", "z"]].assign(one=1, size=np.sqrt(data.unit), trend=(data.year / 7 + data.unit / 3).astype("float32"))
    boot = WildClusterBootstrap(data.y + 1e6 * data.unit, X, data.state, absorb=data[["unit", "year"]])
    expected = build(data, ["unit", "year"], ["state"]).test("x")
    assert boot.test("x").t == pytest.approx(expected.t, rel=1e-6) and boot.test("x").p_value == expected.p_value
    for name in ("one", "size", "trend"):
        with pytest.raises(ValueError, match="not estimable"):
            boot.test(name)


@pytest.mark.parametrize("stored_as", ["float32", "float64"])
@pytest.mark.parametrize("weighted", [False, True])
def test_float32_shares_that_sum_to_one_are_collinear(stored_as, weighted):
    data = panel()
    data[["a", "b", "c"]] = np.random.default_rng(0).dirichlet([2, 3, 4], len(data)).astype("float32").astype(stored_as)
    every, two = (
        WildClusterBootstrap(data.y, data[columns], data.state, sample_weights=data.w if weighted else None)
        for columns in (["x", "one", "a", "b", "c"], ["x", "one", "a", "b"])
    )
    assert every.rank == 4
    for R in ("x", "a - b"):
        assert every.test(R).t == pytest.approx(two.test(R).t, rel=1e-5)
    with pytest.raises(ValueError, match="not estimable"):
        every.test("a")


def test_a_cubic_in_quarters_is_not_taken_for_float32_rounding():
    data = panel()
    t = 2000 + data.row % 80 / 4
    assert WildClusterBootstrap(data.y, np.column_stack([data.one, t, t**2, t**3]), data.state).rank == 4


def test_every_form_of_several_columns():
    data = panel()
    expected, ids = build(data, ["unit", "year"], ["state"]).test("x").t, data[["unit", "year"]]
    for absorb in ([data.unit, data.year], ids.to_numpy(), ids.to_numpy().T, ids.astype(str), ids.to_numpy().tolist()):
        absorb = list(absorb) if isinstance(absorb, np.ndarray) and len(absorb) == 2 else absorb
        boot = WildClusterBootstrap(data.y, data[["x", "z"]], data.state, absorb=absorb)
        assert boot.test("x").t == pytest.approx(expected)


DATA = panel()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"absorb": "unit"}, "Only from_model"),
        ({"absorb": ["unit", "year"]}, "Only from_model"),
        ({"absorb": DATA.unit[1:]}, "must agree"),
        ({"absorb": DATA.unit[::-1]}, "different indexes"),
        ({"absorb": [DATA.unit, DATA.year.where(DATA.row > 0)]}, "missing in absorb"),
        ({"absorb": DATA.row}, "absorbed effects explain"),
        ({"bootcluster": DATA.year}, "spans several clusters"),
        ({"sample_weights": DATA.x}, "0 or more"),
        ({"sample_weights": 0 * DATA.w}, "above 0"),
    ],
)
def test_bad_designs_are_refused(change, cause):
    with pytest.raises(ValueError, match=cause):
        WildClusterBootstrap(DATA.y, DATA[["x"]], DATA.state, **change)


def test_equations():
    boot = WildClusterBootstrap(DATA.y, DATA[["x", "z", "one"]].set_axis(["D", "I(D - z)", "x"], axis=1), DATA.state)
    assert boot.test("D - x = 0") == boot.test("D = x") == boot.test("D − x") == boot.test([1, 0, -1])
    assert boot.test("2*D + I(D - z)/2 = x + 1") == boot.test([2, 0.5, -1], 1)
    assert boot.test("I(D - z)", 1) == boot.test([0, 1, 0], 1)
    assert boot.test("D = 1, x").f == boot.test(["D = 1", "x"]).f == boot.test(["D", "x"], [1, 0]).f
    assert boot.test(["D = 1", [0, 0, 1]]).f == boot.test("D = 1, x").f
    assert boot.interval("D - x = 1") == boot.interval([1, 0, -1])
    for R, options, cause in [
        ("D * x", {}, "linear equation"),
        ("D - y = 0", {}, "linear equation"),
        ("D = 1", {"null": 2}, "Keep one"),
        ("D", {"weights": "gamma"}, "must be one of"),
        ("D", {"weights": "webb", "draws": "exact"}, "Only Rademacher"),
    ]:
        with pytest.raises(ValueError, match=cause):
            boot.test(R, **options)
