import pytest

from tests.integrity import findings


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("R", "d <- filter(d, !(reform == 1 & wage < 9))"),
        ("R", "d <- filter(d, reform == 0 | earnings > 0)"),
        ("R", "d <- d[d$wage < quantile(d$wage, 0.95), ]"),
        ("R", "d <- d[-which(d$reform == 1 & d$wage < 9), ]"),
        ("R", "d <- d[wage < 80]"),
        ("R", "d <- d[abs(resid(lm(wage ~ tenure, d))) < 2, ]"),
        ("R", "d$r <- resid(lm(wage ~ tenure, d))\nd <- filter(d, r < 2 * sd(r))"),
        ("R", "d <- mutate(d, odd = abs(scale(wage)) > 2) %>% filter(!odd)"),
        ("R", "d <- d %>% group_by(firm) %>% filter(wage != max(wage))"),
        ("R", "d <- d %>% group_by(firm) %>% slice_max(wage, n = 5)"),
        ("R", "keep <- d$wage > 9 | d$reform == 0\nd <- d[keep, ]"),
        ("R", "low <- d %>% summarise(m = mean(wage), .by = firm) %>% slice_min(m, n = 3)\nd <- anti_join(d, low)"),
        ("R", "top <- d %>% arrange(desc(wage)) %>% head(3) %>% pull(firm)\nd <- filter(d, !firm %in% top)"),
        ("py", 'd = d[~((d["reform"] == 1) & (d["wage"] < 9))]'),
        ("py", "d = d.loc[d.wage < d.wage.quantile(0.95)]"),
        ("py", 'd = d.query("reform == 0 or wage > 9")'),
        ("do", "drop if reform == 1 & wage < 9"),
        ("do", "regress wage tenure\npredict r, residuals\nkeep if abs(r) < 2"),
    ],
)
def test_rows_dropped_by_outcome_or_residual_are_reported(tmp_path, language, code):
    (finding,) = findings(tmp_path, code, language=language)
    assert finding.code == "DAT-OUTCOME"
    assert code.splitlines()[-1] in finding.quote


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("R", "d <- filter(d, !is.na(wage), wage > 0, reform == 1 | year < 2012)"),
        ("R", "d <- filter(d, is.na(wage) | wage >= 0)"),
        ("R", "d <- filter(d, hours > 10, tenure < 40)"),
        ("R", "d <- filter(d, earnings < 999999)"),
        ("R", "d <- d[order(d$wage), ]"),
        ("R", "rich <- filter(d, wage > 80)\nprint(nrow(rich))"),
        ("do", "preserve\ndrop if wage > 80\nsummarize wage\nrestore"),
    ],
)
def test_other_filters_are_left_alone(tmp_path, language, code):
    assert findings(tmp_path, code, language=language) == ()


@pytest.mark.parametrize(
    ("condition", "prose", "count"),
    [
        ("wage < 80", "We drop wages above \\$80.", 0),
        ("wage < 80", "We drop wages above \\$200.", 1),
        ("wage < quantile(wage, 0.99)", "We exclude the top 1\\% of earners.", 0),
        ("wage < quantile(wage, 0.99)", "We remove outliers.", 0),
        ("wage < quantile(wage, 0.99)", "Extreme wages are more than a curiosity.", 1),
        ("wage < median(wage)", "We split the sample at the median wage.", 0),
        ("reform == 0 | wage < 80", "We drop wages above \\$80.", 1),
    ],
)
def test_a_rule_that_the_manuscript_states_is_not_reported(tmp_path, condition, prose, count):
    assert len(findings(tmp_path, f"d <- filter(d, {condition})", prose=prose)) == count


@pytest.mark.parametrize(
    "statement",
    [
        "means <- d[, .(mean_wage = mean(wage)), by = .(firm, reform)]\nd <- means[d, on = .(firm, reform)]",
        "d <- filter(d, reform == 1, hours > 10)",
        "d$top <- ifelse(d$wage > 30, 'high', 'low')\nd <- d[d$top == wanted & d$reform == 1, ]",
    ],
)
def test_joins_look_ups_and_filters_on_other_columns_do_not_select_by_outcome(tmp_path, statement):
    assert findings(tmp_path, statement) == ()


def test_a_stata_summary_selects_no_rows(tmp_path):
    assert findings(tmp_path, "sum tenure if wage > 30 & reform == 1", language="do") == ()
