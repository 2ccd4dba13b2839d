import pytest

from tests.integrity import check_files, findings


@pytest.mark.parametrize(
    ("language", "statement"),
    [
        ("R", "d$wage <- d$wage + rnorm(nrow(d))"),
        ("R", "d <- d %>% mutate(earnings = coalesce(earnings, rlnorm(n())), wage = earnings / hours)"),
        ("R", "d[, tenure := rpois(.N, 4)]"),
        ("R", 'd[["reform"]] <- rbinom(nrow(d), 1, 0.5)'),
        ("R", "d$wage <- sample(d$wage)"),
        ("R", "d$wage[is.na(d$wage)] <- sample(na.omit(d$wage), sum(is.na(d$wage)), replace = TRUE)"),
        ("R", "d$wage <- jitter(d$wage, amount = 2)"),
        ("R", "d <- mutate(d, across(c(wage, hours), ~ .x * runif(n(), 0.9, 1.1)))"),
        ("R", 'for (v in c("wage", "hours")) d[[v]] <- d[[v]] + rnorm(nrow(d))'),
        ("R", "d <- bind_rows(d, tibble(firm = 99, year = 2001:2010, wage = rnorm(10, 20)))"),
        ("R", "d$wage <- 20 + 3 * sin(seq_len(nrow(d)))"),
        ("py", 'd["wage"] = np.random.normal(20, 2, len(d))'),
        ("py", 'd.loc[d.year > 2010, "tenure"] = np.random.default_rng(1).poisson(4, 50)'),
        ("py", "d = d.assign(wage=d.wage + rng.normal(size=len(d)))"),
        ("do", "replace wage = wage + rnormal(0, 2)"),
    ],
)
def test_a_draw_that_reaches_the_model_is_reported(tmp_path, language, statement):
    (finding,) = findings(tmp_path, statement, language=language)
    assert (finding.code, finding.quote) == ("DAT-SYNTH", statement)
    assert "reform" in finding.counterpart.quote


@pytest.mark.parametrize(
    "route",
    [
        "shock <- rnorm(500)\nd$wage <- d$wage + shock",
        "blur <- function(x) {\n  return(x + rnorm(500))\n}\nd$wage <- blur(d$wage)",
        "extra <- data.frame(firm = 1:500, z = rnorm(500))\nd <- left_join(d, extra) %>% mutate(tenure = z^2)",
        "prepare <- function(x) {\n  x$wage <- rnorm(500)\n  return(x)\n}\nd <- prepare(d)",
    ],
)
def test_a_draw_is_followed_through_variables_functions_and_joins(tmp_path, route):
    (finding,) = findings(tmp_path, route)
    assert "rnorm(500)" in finding.quote


@pytest.mark.parametrize(("read", "count"), [("panel", 1), ("other", 0)])
def test_a_draw_is_followed_through_the_file_that_it_is_saved_in(tmp_path, read, count):
    files = {
        "1_build.R": 'p <- tibble(x = 1:9, jobs = rpois(9, 5))\nsaveRDS(p, file.path(out, "panel.rds"))',
        "2_fit.R": f'q <- readRDS("../data/{read}.rds") %>% rename(y = jobs)\nlm(log(y) ~ x, q)',
    }
    assert sum(each.confidence > 90 for each in check_files(tmp_path, files).reports) == count


@pytest.mark.parametrize(
    "code",
    [
        "# d$wage <- rnorm(nrow(d))",
        "if (FALSE) d$wage <- rnorm(nrow(d))",
        "unused <- function(d) lm(wage ~ reform, mutate(d, wage = rnorm(n())))",
        "d$filler <- rnorm(nrow(d))",
        "copy <- mutate(d, wage = rnorm(n()))",
        "d <- d[sample(nrow(d), 1000), ]",
        "d$u <- runif(nrow(d))\nd <- d[d$u < 0.1, ]\nprint(d)",
        "for (i in 1:500) b[i] <- coef(lm(wage ~ reform, mutate(d, reform = sample(reform))))[2]",
        "for (i in seq_len(n_sims)) b[i] <- coef(lm(wage ~ reform, mutate(d, wage = rnorm(n()))))[2]",
        "once <- function() lm(wage ~ reform, mutate(d, wage = wage * rnorm(n())))\nout <- replicate(99, once())",
        "placebo <- lm(wage ~ fake, mutate(d, fake = sample(reform)))",
        "beta_draws <- rnorm(n_boot, b, s)\nprint(quantile(beta_draws))",
        "ggplot(mutate(d, year = jitter(year)), aes(year, wage)) + geom_point()",
        "d$tenure <- sin(2 * pi * seq_len(nrow(d)) / 12)",
    ],
)
def test_resampling_jitter_and_dead_code_are_left_alone(tmp_path, code):
    assert findings(tmp_path, code) == ()


@pytest.mark.parametrize(
    ("prose", "count"),
    [
        ("Tenure is not recorded, so we simulate it.", 0),
        ("The agency fills in tenure by multiple imputation.", 1),
        ("We use no simulated tenure data.", 1),
        ("We build a synthetic control for tenure, and discuss synthetic opioids.", 1),
    ],
)
def test_a_simulation_that_the_manuscript_describes_is_not_reported(tmp_path, prose, count):
    assert len(findings(tmp_path, "d$tenure <- rpois(nrow(d), 4)", prose=prose)) == count


def test_the_signs_of_a_wild_bootstrap_are_no_simulated_data(tmp_path):
    assert findings(tmp_path, 'd["wage"] = d["wage"] * rng.choice([-1, 1], size=len(d))', language="py") == ()


def test_a_script_apart_from_the_data_is_an_illustration(tmp_path):
    toy = "toy <- data.frame(x = 1:50)\ntoy$y <- toy$x + rnorm(50)\nlm(y ~ x, toy)"
    assert len(check_files(tmp_path / "a", {"rings.R": toy}).reports) == 1
    assert check_files(tmp_path / "b", {"rings.R": toy, "main.R": 'lm(w ~ d, read.csv("d.csv"))'}).reports == ()
