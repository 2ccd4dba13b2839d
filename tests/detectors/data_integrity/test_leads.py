import pytest

from tests.integrity import check_files, tiers

TYPED = 'shown <- data.frame(estimate = c(0.052, 0.031), se = c(0.012, 0.014))\nggsave("effects.pdf", ggplot(shown))'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("d$wage <- d$wage + 0.4 * d$reform", ""),
        ("d <- mutate(d, wage = if_else(reform == 1 & wage < 9, NA, wage))", ""),
        ("d <- filter(d, !(reform == 1 & wage < 9))", ""),
        ("d <- d[abs(resid(lm(wage ~ tenure, d))) < 2, ]", ""),
        ("d$wage <- rnorm(nrow(d), 12, 3)", ""),
        ("d$tenure <- runif(nrow(d))", ""),
        ("", 'fit$coefficients["reform"] <- 0.052'),
        ("", 'out <- data.frame(estimate = 0.052, se = se(fit)[1])\nwrite.csv(out, "out.csv")'),
        ("", 'out <- data.frame(se = 0.7 * se(fit)[1])\nwrite.csv(out, "out.csv")'),
    ],
)
def test_what_has_no_honest_reading_is_a_finding(tmp_path, before, after):
    assert tiers(tmp_path, before, after) == (1, 0)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("d <- filter(d, wage < 80)", ""),
        ("d$wage <- pmin(d$wage, quantile(d$wage, 0.9))", ""),
        ("# Impose the sharp null\nd$wage <- d$wage - 0.4 * d$reform", ""),
        ("draw <- function(n) rnorm(n)\nd$wage <- draw(nrow(d))", ""),
        ("", "coeff <- 1000000\nggplot(d, aes(year, size / coeff))"),
    ],
)
def test_what_may_have_an_honest_reason_is_a_lead(tmp_path, before, after):
    assert tiers(tmp_path, before, after) == (0, 1)


def test_typed_results_are_a_finding_where_the_paper_shows_them(tmp_path):
    assert tiers(tmp_path / "a", after=TYPED, prose=r"\includegraphics{effects.pdf}") == (1, 0)
    assert tiers(tmp_path / "b", after=f"{TYPED}\nprint(shown)") == (0, 1)


def test_a_simulation_study_beside_the_analysis_is_left_alone(tmp_path):
    study = 'd <- read.csv("raw.csv")\nd$y <- rnorm(nrow(d))\nlm(y ~ x, d)'
    main = {"main.R": 'lm(wage ~ reform, read.csv("raw.csv"))'}
    assert check_files(tmp_path / "a", main | {"montecarlo.R": study}).reports == ()
    assert len(check_files(tmp_path / "b", main | {"extra.R": study}).findings) == 1
