import pytest

from tests.paper_code import CS, RD, TWFE, run


def tiers(prose, scripts):
    result = run(prose, scripts)
    return len(result.findings), len(result.leads)


@pytest.mark.parametrize(
    ("prose", "code"),
    [
        ("Standard errors are clustered by county.", TWFE),
        ("Using not-yet-treated states as controls yields 0.31.", CS.format("")),
        ("We use 5,000 bootstrap replications.", CS.format("")),
        ("We use a uniform kernel.", RD.format("")),
        ("All regressions are weighted by population.", TWFE),
        ("The reference period is $t = -2$.", "feols(y ~ i(event, ref = -1), d)"),
        ("Conley standard errors are virtually identical.", TWFE),
        ("A donut design yields an estimate of 2.3.", RD.format("")),
        (r"\begin{tabular}{lc} & SE \\ \midrule Wild bootstrap & 0.021 \\ \end{tabular}", TWFE),
    ],
)
def test_a_conflict_that_is_tied_by_name_is_a_finding(prose, code):
    assert tiers(prose, code) == (1, 0)


@pytest.mark.parametrize(
    ("prose", "code"),
    [
        ("We keep adults aged 21 to 64.", f"panel <- filter(raw, age >= 25, age <= 64)\n{TWFE}"),
        ("We include county fixed effects.", TWFE),
        ("Standard errors are clustered by county.", "feols(y ~ d, p, cluster = ~state_county)"),
        ("A uniform kernel weights all rows alike.", RD.format("")),
        ("We report Conley standard errors.", TWFE),
        ("Propensity score matching yields 0.31.", TWFE),
    ],
)
def test_a_conflict_that_rests_on_a_guess_is_a_lead(prose, code):
    assert tiers(prose, code) == (0, 1)


def test_code_that_was_not_read_may_hold_what_the_scripts_lack():
    assert tiers("Standard errors are clustered by county.", {"main.R": TWFE, "tables.Rmd": ""}) == (0, 1)
