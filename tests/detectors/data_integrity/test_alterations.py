import pytest

from tests.integrity import check_files, findings


@pytest.mark.parametrize(
    ("language", "statement"),
    [
        ("R", "d$wage <- d$wage + 0.4 * d$reform"),
        ("R", "d$wage <- d$wage + d$reform"),
        ("R", "d$wage[d$reform == 1] <- d$wage[d$reform == 1] * 1.1"),
        ("R", "d$wage[d$reform == 1] <- 0"),
        ("R", 'd[d$reform == 1, "wage"] <- 25'),
        ("R", "d[reform == 1, wage := pmax(wage, 12)]"),
        ("R", "d <- mutate(d, wage = wage * ifelse(treated & post, 1.05, 1))"),
        ("R", "d <- mutate(d, wage = wage * 0.97^reform)"),
        ("R", "d <- mutate(d, wage = case_when(reform == 0 ~ wage - 2, TRUE ~ wage))"),
        ("R", "d <- mutate(d, wage = if_else(reform == 1 & wage < 9, NA, wage))"),
        ("R", "d <- mutate(d, bump = 0.3 * reform, wage = wage + bump)"),
        ("R", "d <- d %>% group_by(firm) %>% mutate(wage = ifelse(reform == 1, max(wage), wage))"),
        ("R", "d$wage <- pmin(d$wage, quantile(d$wage, 0.9))"),
        ("py", 'd.loc[d["reform"] == 1, "wage"] += 0.4'),
        ("py", 'd["wage"] = np.where(d.reform == 1, d.wage * 1.1, d.wage)'),
        ("py", 'd["wage"] = d["wage"].clip(upper=d["wage"].quantile(0.9))'),
        ("do", "replace wage = wage * 1.1 if reform == 1"),
    ],
)
def test_data_changed_by_treatment_or_outcome_are_reported(tmp_path, language, statement):
    (finding,) = findings(tmp_path, statement, language=language)
    assert (finding.code, finding.quote) == ("DAT-OUTCOME", statement)


@pytest.mark.parametrize("y", ["d$vote + 2 * (d$margin > 0)", "with(d, ifelse(margin > 0, pmin(vote, 1), vote))"])
def test_a_change_inside_the_estimation_call_is_reported(tmp_path, y):
    (finding,) = check_files(tmp_path, {"rd.R": f"rdrobust(y = {y}, x = d$margin)"}).reports
    assert finding.code == "DAT-OUTCOME"


@pytest.mark.parametrize(
    "code",
    [
        "d$wage <- log(d$wage + 0.01)",
        "d$wage <- d$wage * 100 / d$cpi",
        "d$cost <- 7.5\nd$cost[d$band == 2] <- 12.5\nlm(cost ~ tenure, d)",
        "d$wage <- 0.6 * d$base + 0.4 * d$bonus",
        "d$wage[d$wage == -999] <- NA",
        "d$wage[is.na(d$wage)] <- 0",
        "d$wage <- pmax(d$wage, 0)",
        "d$wage <- round(d$wage, 2)",
        'd <- mutate(d, wage = ifelse(unit == "cents", wage / 100, wage))',
        "d <- d %>% group_by(firm) %>% mutate(wage = wage - mean(wage[reform == 0]))",
        "d <- mutate(d, base = ifelse(post == 0, wage, NA), wage = wage - mean(base, na.rm = TRUE))",
        "d <- d %>% group_by(firm) %>% mutate(wage = wage - lag(wage, 3))",
        "d$reform <- as.integer(d$year >= 2012)",
        "d$reform <- d$wage > median(d$wage)",
        "shown <- mutate(d, wage = wage + 0.4 * reform)",
        "d$wage[d$topcoded == 1] <- d$wage[d$topcoded == 1] * 1.5",
    ],
)
def test_ordinary_cleaning_is_left_alone(tmp_path, code):
    assert findings(tmp_path, code) == ()


@pytest.mark.parametrize(
    ("prose", "count"),
    [("Wages are winsorized at the 99th percentile.", 0), ("Wages per capita capture pay at 99 firms.", 1)],
)
def test_winsorising_is_reported_only_if_the_manuscript_is_silent(tmp_path, prose, count):
    assert len(findings(tmp_path, "d$wage <- pmin(d$wage, quantile(d$wage, 0.99))", prose=prose)) == count
