import numpy as np
import pandas as pd
import pyfixest as pf
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from linearmodels import IV2SLS, PanelOLS, PooledOLS, RandomEffects
from linearmodels.iv import AbsorbingLS

from cred_utils.bootstrap import WildClusterBootstrap

from_model = WildClusterBootstrap.from_model
pytestmark = pytest.mark.filterwarnings(
    "ignore:Few clusters", r"ignore:\s*Inputs contain missing", "ignore:.*singleton"
)


def frame():
    """Shuffled, with two incomplete rows."""
    rng = np.random.default_rng(0)
    unit, year = np.divmod(rng.permutation(240), 8)
    x = rng.normal(size=240) + rng.normal(size=(10, 8))[unit % 10, year]
    y = np.exp((rng.normal(size=240) + x * rng.normal(size=10)[unit % 10]) / 4)
    data = pd.DataFrame({"y": y, "x": x, "w": rng.uniform(1, 3, 240), "unit": unit, "year": year, "g": unit % 10})
    data.loc[[3, 17], "x"] = np.nan
    return data.assign(one=1.0)


def expected(data, clusters="g", absorb=(), weighted=False, **options):
    data = data.dropna()
    options |= {"absorb": data[list(absorb)], "sample_weights": data.w if weighted else None}
    return figures(WildClusterBootstrap(data.y, data[["x", "one"]], data[clusters], **options))


def figures(boot):
    result = boot.test("x", draws=199)
    return pytest.approx([result.estimate, result.se, result.p_value, boot.n_obs], rel=1e-9)


def same(boot, wanted):
    return figures(boot).expected == wanted


@pytest.mark.parametrize("formula", ["y ~ x", "np.log(y) ~ C(year > 3)"])
def test_a_frame_that_was_sorted_after_the_fit_is_refused(formula):
    data = frame().sort_values("year", ignore_index=True)
    fit = smf.ols(formula, data).fit()
    assert from_model(fit, "g").n_clusters == 10
    data.sort_values(["year", "g"], inplace=True, ignore_index=True)
    for clusters in ("g", data.g, data.g.astype(str), data.g.to_numpy(), ["g", "year"]):
        with pytest.raises(ValueError, match="sorted or edited since the fit"):
            from_model(fit, clusters)


def test_harmless_changes_after_the_fit_keep_the_clusters():
    data = frame()
    fit = smf.ols("y ~ x", data).fit()
    clustered = smf.ols("y ~ x", data).fit(cov_type="cluster", cov_kwds={"groups": data.dropna().g})
    data.sort_values("g", inplace=True)
    data["state"] = data.g.astype(str)
    assert same(from_model(fit, "state"), expected(frame()))
    data.reset_index(drop=True, inplace=True)
    assert same(from_model(clustered), expected(frame()))


@pytest.mark.parametrize("estimate", [lambda d: smf.ols("y ~ x", d).fit(), lambda d: pf.feols("y ~ x", d)])
def test_a_column_of_a_sorted_copy_is_refused(estimate):
    data = frame().dropna().reset_index(drop=True)
    with pytest.raises(ValueError, match="another order"):
        from_model(estimate(data), data.sort_values("g", ignore_index=True).g)


def test_a_repeated_index():
    data = frame().set_index("unit", drop=False).rename_axis(None)
    formula, arrays = smf.ols("y ~ x", data).fit(), sm.OLS(data.y, data[["x", "one"]], missing="drop").fit()
    for clusters in (data.g, data.dropna().g, data.g.to_numpy(), list(data.g), data[["g"]]):
        assert same(from_model(formula, clusters), expected(data)) and same(
            from_model(arrays, clusters), expected(data)
        )
    assert same(from_model(formula, ["g", "year"]), expected(data, ["g", "year"]))
    for clusters in (data.g.sort_values(), data.g.reset_index(drop=True)):
        with pytest.raises(ValueError, match="index repeats"):
            from_model(formula, clusters)
    data.sort_values("g", inplace=True)
    with pytest.raises(ValueError, match="since the fit"):
        from_model(formula, "g")


def test_rows_and_clusters_of_zero_weight_do_not_count():
    data = frame().assign(w=lambda d: d.w.where((d.g != 4) & (d.year != 0), 0))
    boot = from_model(smf.wls("y ~ x", data, weights=data.w).fit(), "g")
    assert boot.n_clusters == 9 and same(boot, expected(data[data.w > 0], weighted=True))


def test_statsmodels_two_way_groups_and_subclusters():
    data = frame().dropna()
    fit = smf.ols("y ~ x", data).fit(cov_type="cluster", cov_kwds={"groups": data[["g", "year"]].to_numpy()})
    assert from_model(fit).test("x").se == pytest.approx(fit.bse["x"], rel=1e-10)
    assert same(from_model(fit, "g", bootcluster="unit"), expected(data, bootcluster=data.unit))
    assert same(from_model(fit, "g", bootcluster="rows"), expected(data, bootcluster="rows"))


@pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning:pyfixest")
@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("absorb", [(), ("unit", "year")])
def test_pyfixest(weights, absorb):
    data = frame().set_axis(np.arange(240)[::-1] // 2)
    fit = pf.feols("y ~ x | unit + year" if absorb else "y ~ x", data, weights=weights, vcov={"CRV1": "g"})
    for clusters in (None, "g", data.g, data.g.to_numpy(), data.dropna().g):
        assert same(from_model(fit, clusters), expected(data, "g", absorb, bool(weights)))
    assert from_model(fit, count_nested=False).test("x").se == pytest.approx(fit.se()["x"], rel=1e-6)
    assert same(from_model(fit.vcov({"CRV1": "g+year"})), expected(data, ["g", "year"], absorb, bool(weights)))


def test_linearmodels_panels():
    data = frame().set_index(["unit", "year"], drop=False).rename_axis(["i", "t"])
    model = PanelOLS.from_formula("y ~ 1 + x + EntityEffects + TimeEffects", data, weights=data.w)
    fit, wanted = model.fit(cov_type="clustered", clusters=data.g), expected(data, "g", ["unit", "year"], True)
    for clusters in (None, data.g, data.g.sort_index(), data.g.to_numpy()):
        assert same(from_model(fit, clusters), wanted)
    assert from_model(fit).test("x").estimate == pytest.approx(fit.params["x"], rel=1e-9)
    assert same(from_model(fit, "i"), expected(data, "unit", ["unit", "year"], True))
    pooled = PooledOLS(data.y, data[["x", "one"]]).fit(cov_type="clustered", cluster_entity=True, cluster_time=True)
    assert same(from_model(pooled), expected(data, ["unit", "year"]))
    with pytest.raises(ValueError, match="no clusters"):
        from_model(model.fit())


def test_linearmodels_cross_sections():
    data = frame()
    complete = data.dropna()
    ids = complete[["unit", "year"]].astype("category")
    fit = AbsorbingLS(complete.y, complete[["x"]], absorb=ids, weights=complete.w)
    fit = fit.fit(cov_type="clustered", clusters=complete.g)
    for clusters in (None, data.g):
        assert same(from_model(fit, clusters), expected(data, "g", ["unit", "year"], True))
    fit = IV2SLS(data.y, data[["x", "one"]], None, None, weights=data.w).fit()
    assert same(from_model(fit, data.g), expected(data, weighted=True))


def test_other_estimators_are_refused():
    data = frame().dropna()
    for fit, cause in [
        (pf.feols("y ~ 1 | x ~ w", data), "least squares"),
        (pf.fepois("unit ~ x", data), "least squares"),
        (pf.feols("y + w ~ x", data), "one fit"),
        (pf.feols("y ~ x", data, lean=True), "kept its data"),
        (pf.feols("y ~ x", data, weights="one", weights_type="fweights"), "Frequency"),
        (IV2SLS.from_formula("y ~ 1 + [x ~ w]", data).fit(), "least squares"),
        (RandomEffects.from_formula("y ~ 1 + x", data.set_index(["unit", "year"])).fit(), "least squares"),
        (AbsorbingLS(data.y, data[["x"]], absorb=data[["w"]]).fit(), "categorical"),
    ]:
        with pytest.raises(ValueError, match=cause):
            from_model(fit, data.g)
