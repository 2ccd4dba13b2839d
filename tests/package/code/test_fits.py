import pytest

from cred_pipeline.package.code import HOLE, Program, model_fits
from cred_pipeline.package.source import Source


def fits(text, suffix="R"):
    return model_fits(Program([Source(f"a.{suffix}", text)]))


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("R", "feols(y ~ d + x | s + t, data = p, weights = ~w, cluster = ~s)"),
        ("R", "p |> feols(y ~ d + x | s + t, weights = ~w)"),
        ("R", 'v <- "y"; feols(as.formula(paste(v, "~ d + x | s + t")), p, ~s, weights = p$w)'),
        ("R", "felm(y ~ d + x | s + t | 0 | s, p, weights = p$w)"),
        ("R", "m <- lm(y ~ d + x + factor(s) + factor(t), p, weights = w); coeftest(m, vcovCL(m, cluster = ~s))"),
        ("py", 'pf.feols("y ~ d + x | s + t", p, weights="w", vcov={"CRV1": "s"})'),
        ("py", 'smf.wls("y ~ d + x + C(s) + C(t)", p, weights=p.w).fit(cov_kwds={"groups": p["s"]})'),
        ("do", "reghdfe y d x [aw=w], a(s t) vce(cl s)"),
        ("do", "xtset s t\nxtreg y d x i.t [aweight = w], fe robust"),
    ],
)
def test_one_model_in_many_spellings(suffix, text):
    (fit,) = fits(text, suffix)
    assert (fit.estimator, fit.outcome, fit.regressors) == ("ols", "y", ("d", "x"))
    assert (fit.fixed_effects, fit.cluster, fit.weights) == (("s", "t"), ("s",), "w")


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("R", "feols(y ~ x | d ~ z, p)"),
        ("R", "ivreg(y ~ d + x | z + x, data = p)"),
        ("py", 'IV2SLS.from_formula("y ~ 1 + x + [d ~ z]", p)'),
        ("do", "ivregress 2sls y x (d = z)"),
    ],
)
def test_instruments(suffix, text):
    (fit,) = fits(text, suffix)
    assert (fit.estimator, fit.regressors, fit.instruments, fit.fixed_effects) == ("iv", ("d", "x"), ("z",), ())


@pytest.mark.parametrize(
    ("text", "errors"),
    [
        ("lm(y ~ x, p)", "iid"),
        ('feols(y ~ x | s, p, vcov = "hetero")', "robust"),
        ("feols(y ~ x | s, p, vcov = chosen)", HOLE),
        ("setFixest_vcov(all = v); feols(y ~ x | s, p)", HOLE),
    ],
)
def test_errors(text, errors):
    assert fits(text)[0].errors == errors


def test_defaults_of_did_and_rdrobust():
    did, rd = fits('m <- att_gt("y", "t", "id", "g", data = p, biters = 99); rdrobust(p$y, p$x, p = 2)')
    assert (did.name, did.cluster, did.options["control_group"]) == ("m", ("id",), "nevertreated")
    assert (rd.options["p"], rd.options["kernel"], "p" in rd.defaults) == (2, "triangular", False)


def test_a_loop_gives_a_fit_for_each_outcome():
    assert [fit.outcome for fit in fits('for (v in c("a", "b")) feols(.[v] ~ x, p)')] == ["a", "b"]


def test_formula_macros_of_fixest():
    known, unknown = fits("setFixest_fml(..x = ~ a + b); feols(y ~ d + ..x, p); feols(y ~ d + ..z, p)")
    assert (known.regressors, unknown.regressors) == (("d", "a", "b"), ("d", HOLE))
