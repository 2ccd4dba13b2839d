from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import stats

from cred_pipeline.checks.prose_table import check
from cred_pipeline.package.files import read_package
from tests.packages import document, table, write_package

HOSTS = sorted(path for path in (Path(__file__).parents[3] / "data" / "hosts").glob("*") if path.is_dir())
LEGEND = r"* $p<0.10$, ** $p<0.05$, *** $p<0.01$."
NOTES = f"Standard errors in parentheses. {LEGEND}"
ROWS = (
    " & (1) & (2)",
    "Subsidy & 0.172** & $-$0.346***",
    " & (0.081) & (0.0614)",
    "Age & 0.027 & 0.019",
    " & (0.033) & (0.022)",
    "Observations & 2,140 & 5,375",
)
MAIN = table(*ROWS, notes=NOTES)
CITE = r"Table~\ref{tab:main} has the results. "


@pytest.fixture
def run(tmp_path):
    def run(text="", tables=MAIN):
        paper = document(f"{text}\n\n{tables}")
        result = check(read_package(write_package(tmp_path, {"paper.tex": paper})))
        places = [side for each in result.findings for side in (each.place, each.counterpart) if side]
        assert all(place.quote and place.quote in paper for place in places + [n.place for n in result.not_checked])
        assert len(result.not_checked) == sum(result.unchecked.values())
        return result

    return run


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("The effect is $-0.346$ (standard error 0.097).", "has a standard error of 0.0614"),
        ("The effect is $-0.346$ log points, with a standard error of 0.097.", "has a standard error of 0.0614"),
        ("Wages fall by 0.346 (s.e. 0.097).", "has a standard error of 0.0614"),
        ("Column (2) gives $-0.35$ (s.e.: 0.09).", "has a standard error of 0.0614"),
        ("The effect is $-0.346$ ($t = -8.20$).", "|t| = 5.62 to 5.65"),
        ("The effect is $-0.346$ (SE = 0.061, $N = 5{,}735$).", "has N = 5375"),
        ("The effect is $-0.436$ (SE = 0.0614).", "belongs to the estimate -0.346"),
        ("Column (1) gives $-0.346$ (SE = 0.061).", "No estimate in column (1)"),
    ],
)
def test_a_misquoted_cell_is_found(run, text, shown):
    (found,) = run(CITE + text).findings
    assert (found.code, found.quote) == ("PTI-NUM", text)
    assert shown in found.rationale and "Subsidy" in found.counterpart.quote


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("The arms differ ($t(40) = 1.20$, $p = 0.004$).", "p = 0.235 to 0.239"),
        ("The leads matter ($F(3, 60) = 1.50$, $p < 0.01$).", "p = 0.222 to 0.225"),
        (r"The shares differ ($\chi^2(2) = 9.00$, $p = 0.30$).", "p = 0.0111"),
        ("Hours rise by 0.50 (SE = 0.40, $p < 0.01$).", "0.50 / 0.40"),
        ("Deaths rise by 0.50 per 100,000 (SE = 0.40, $t = 3.10$).", "but t = 3.10"),
        (r"Hours rise by 0.50 (95\% CI [0.61, 0.92]).", "lies outside"),
        (r"Hours rise by 0.50 (SE = 0.20, 95\% CI: 0.30 to 0.70).", "standard errors of 0.20 to each side"),
        (r"Hours rise by 0.50 (95\% CI [$-0.20$, 1.20], $p = 0.01$).", "contains zero"),
    ],
)
def test_a_sentence_that_contradicts_itself_is_found(run, text, shown):
    (found,) = run(text).findings
    assert found.code == "PTI-SIG" and shown in found.rationale


@pytest.mark.parametrize(
    "text",
    [
        "The effect is $-0.35$ (SE = 0.06).",
        "Column (2) shows a fall of 34.6 points (SE = 6.1).",
        "Column (2) shows a fall of 0.346 ($t = 5.64$, $N = 5{,}400$).",
        "The effect is 0.50 (SE = 0.30, $p = 0.048$).",
        r"The groups differ ($F(12, 900) = 4.10$, $p \leq 0.00$).",
        "Columns (1) and (2) end at $-0.346$ (SE = 0.061).",
        "Column (1) gives 0.172, against $-0.346$ (SE = 0.061) with controls.",
    ],
)
def test_rounding_scale_sign_and_comparison_pass(run, text):
    result = run(CITE + text)
    assert result.findings == result.not_checked == ()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (CITE + "Clustering by county gives $-0.346$ (SE = 0.097).", "Cluster"),
        (r"\citet{other} finds $-0.346$ (SE = 0.097).", "could not be tied"),
        (CITE + "Without the capital it is 0.17 (SE = 0.12).", "could not be tied"),
        ("We use a wild bootstrap. The effect is 0.50 (SE = 0.10, $p = 0.20$).", "bootstrap"),
        ("The effect is 5.0 points (SE = 0.04, $p = 0.21$).", "another scale"),
        (r"Hours fall by 0.50 (95\% CI [$-0.80$, $-0.20$]).", "another scale or sign"),
        ("The elasticity of 0.98 (SE = 0.05, $p = 0.69$) is close to one.", "another number"),
        ("The leads are jointly zero ($p = 0.40$).", "no two statistics"),
    ],
)
def test_an_open_question_is_listed_with_its_reason(run, text, reason):
    result = run(text)
    (item,) = result.not_checked
    assert result.findings == () and reason in item.reason and item.place.quote in text


def test_another_table_may_be_the_source(run):
    other = table(" & Wage", "Subsidy & $-$0.346", " & (0.097)", label="tab:other", notes=NOTES)
    assert run(CITE + "The effect is $-0.346$ (SE = 0.097).", MAIN + other).findings == ()


def test_only_a_papers_single_table_needs_no_citation(run):
    text = "The effect is $-0.346$ (SE = 0.097)."
    assert len(run(text).findings) == 1
    assert run(text, MAIN + table(" & Mean", "Age & 41.2", label="tab:means")).findings == ()


@pytest.mark.parametrize(
    ("text", "tables", "count"),
    [
        (r"\newcommand{\bT}{$-0.346$}\newcommand{\seT}{0.097} The effect is \bT{} (SE \seT).", MAIN, 1),
        (r"\newif\ifold\oldfalse \ifold The effect is $-0.346$ (SE 0.097). \fi", MAIN, 0),
    ],
)
def test_only_what_is_printed_is_checked(run, text, tables, count):
    assert len(run(text, tables).findings) == count


def test_a_package_without_a_manuscript_has_nothing_to_check(tmp_path):
    result = check(read_package(write_package(tmp_path, {"run.py": "x = 1"})))
    assert result.findings == result.not_checked == () and not any(result.checked.values())


def test_a_panel_holds_for_the_next_sentence(run):
    panels = [r"\multicolumn{3}{l}{Panel A: Hours}", *ROWS[1:3], r"\multicolumn{3}{l}{Panel B: Pay}", *ROWS[3:5]]
    text = r"Panel %s of Table~\ref{tab:main} is next. In column (2), the effect is $-0.346$ (SE 0.061)."
    tables = table(ROWS[0], *panels, notes=NOTES)
    assert "names panel B, column (2)" in run(text % "B", tables).findings[0].rationale
    assert run(text % "A", tables).findings == ()


@pytest.mark.parametrize(
    ("rows", "notes", "quoted"),
    [
        (["Subsidy & $-0.346 \\pm 0.061$"], r"Estimates $\pm$ standard errors.", "SE 0.097"),
        (["Subsidy & $-$0.346*** (0.061)"], NOTES, "SE 0.097"),
        (["Subsidy & $-$0.346***", " & (0.061)"], LEGEND, "SE 0.097"),
        (["Subsidy & $-$0.346***", " & (0.061)"], "", "SE 0.097"),
        (["Subsidy & $-0{,}346^{***}$", " & $(0{,}061)$"], NOTES, "SE 0.097"),
        (["Subsidy & $-$0.346***", " & t = $-$5.672"], LEGEND, "$t = -8.20$"),
        (["Subsidy & $-$0.346***", " & (5.67)"], f"Absolute $t$ statistics in parentheses. {LEGEND}", "$t = -8.20$"),
    ],
)
def test_each_layout_of_a_cell_is_read(run, rows, notes, quoted):
    (found,) = run(f"{CITE}The effect is $-0.346$ ({quoted}).", table(" & (1)", *rows, notes=notes)).findings
    assert found.code == "PTI-NUM"


@pytest.mark.parametrize("under", [("(2.12)", "(-5.64)"), ("(2.12)", "(5.64)"), ("(0.034)", "($<$0.001)")])
def test_unnamed_parentheses_are_not_taken_for_standard_errors(run, under):
    tables = table(*ROWS[:2], " & " + " & ".join(under), notes=LEGEND)
    result = run(CITE + "The effect is $-0.346$ (SE = 0.061).", tables)
    assert result.findings == () and "parentheses" in result.not_checked[0].reason


def test_the_text_can_show_what_parentheses_hold(run):
    wrong = CITE + "The effect is $-0.346$ (SE = 0.097)."
    bare = table(*ROWS).replace("*", "")
    assert run(wrong, bare).findings == ()
    assert len(run(f"{wrong} Without controls it is 0.172 (SE = 0.081).", bare).findings) == 1


@pytest.mark.parametrize("notes", [NOTES, rf"\caption*{{{NOTES}}}"])
def test_stars_that_claim_too_much_are_found(run, notes):
    (found,) = run("", table(*ROWS, notes=notes).replace("0.027", "0.027***")).findings
    assert found.code == "PTI-SIG" and "0.027 / 0.033" in found.rationale and "0.027***" in found.quote


@pytest.mark.parametrize("notes", [f"{NOTES} Stars are from a permutation test.", f"Odds ratios. {NOTES}"])
def test_stars_from_another_method_are_left_alone(run, notes):
    result = run("", table(*ROWS, notes=notes).replace("0.027", "0.027***"))
    assert result.findings == () and "method" in result.not_checked[0].reason


def test_one_finding_lists_each_conflict_of_a_table(run):
    rows = [f"{name} & 0.50 & 0.20 & 2.50 & 0.012" for name in "ABC"]
    wrong = ["D & 0.50 & 0.20 & 4.10 & 0.012", "E & 0.50 & 0.20 & 2.50 & 0.412"]
    (found,) = run("", table(" & Estimate & SE & $t$ & $p$-value", *rows, *wrong)).findings
    assert "row “D”" in found.rationale and "row “E”" in found.rationale and "row “A”" not in found.rationale


def test_a_p_value_that_compares_two_means_is_not_held_against_one(run):
    tables = table(" & Treated & SE & Control & SE & $p$-value", "Age & 41.2 & 0.5 & 40.9 & 0.5 & 0.67")
    assert run("Age is 41.2 (SE 0.5) against 40.9 (SE 0.5, $p = 0.67$).", tables).findings == ()


def test_a_p_value_under_two_estimates_may_compare_them(run):
    assert run("", table(*ROWS[:5], "$p$-value & 0.01 & 0.41", notes=NOTES)).findings == ()


@pytest.mark.parametrize("text", ["F(0, 0) = 1.0, p = 0.5", "1.0e999 (SE 1.0e-999, p = 0.5)", "t(0) = 1.0, p = 0.9"])
def test_absurd_numbers_do_not_stop_the_check(run, text):
    assert next(iter(run(f"It is {text}.").checked.values())) == 1


@settings(max_examples=60, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(b=st.floats(-50, 50), se=st.floats(0.01, 20), df=st.integers(3, 500), digits=st.integers(1, 4))
def test_true_statistics_never_conflict_however_they_are_rounded(run, b, se, df, digits):
    p, reach = 2 * stats.t.sf(abs(b / se), df), stats.t.ppf(0.975, df) * se
    estimate, error, t, low, high = (f"${each:.{digits}f}$" for each in (b, se, b / se, b - reach, b + reach))
    stars = "*" * sum(p < level for level in (0.1, 0.05, 0.01))
    row = f"Subsidy & {estimate}{stars} & {error} & {t} & {p:.3f} & [{low}, {high}]"
    text = rf"{CITE}It is {estimate} (SE = {error}, t({df}) = {t}, p = {p:.3f}, 95\% CI [{low}, {high}])."
    result = run(text, table(r" & Estimate & SE & t & p & 95\% CI", row, notes=LEGEND))
    assert result.findings == result.not_checked == ()


@pytest.mark.parametrize("host", HOSTS, ids=lambda host: host.name)
def test_the_bundled_hosts_are_clean(host):
    assert check(read_package(host)).findings == ()


@pytest.mark.parametrize("wrapper", [r"\input{#1}", r"\csname @@input\endcsname #1 "])
def test_a_table_behind_a_wrapper_is_compared(tmp_path, wrapper):
    style = r"\newcommand{\results}[1]{\begin{tabular}{lcc}" + wrapper + r"\end{tabular}}"
    body = r"The effect is $-0.346$ (SE 0.097). \begin{table}\caption{Effects}\results{rows}\end{table}"
    files = {
        "paper.tex": document(body).replace(r"\begin{document}", r"\usepackage{own}\begin{document}"),
        "own.sty": style,
        "rows.tex": " \\\\\n".join(ROWS),
        "README.tex": document("Run the scripts in order."),
    }
    (found,) = check(read_package(write_package(tmp_path, files))).findings
    assert (found.file, found.counterpart.file) == ("paper.tex", "rows.tex")
