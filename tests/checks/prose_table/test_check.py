import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cred_pipeline.checks.prose_table import check
from cred_pipeline.package.files import read_package
from tests.packages import document, write_package

HOSTS = sorted(path for path in (Path(__file__).parents[3] / "data" / "hosts").glob("*") if path.is_dir())
LEGEND = r"* $p<0.10$, ** $p<0.05$, *** $p<0.01$."


def table(rows, label="tab:main", caption="Effects of the subsidy", notes=LEGEND):
    return (
        f"\\begin{{table}}\\caption{{{caption}}}\\label{{{label}}}\n\\begin{{tabular}}{{lccccc}}\n"
        f"{rows}\n\\end{{tabular}}\n\n{notes}\n\\end{{table}}"
    )


MAIN = table(r"""& (1) & (2) & (3) & (4) \\
& Enrolment & Log wages & Deaths per 100,000 & Absence \\ \midrule
Subsidy & 0.0473*** & 0.2834** & $-$3.17*** & $-$0.125 \\
& (0.0118) & (0.1210) & (0.94) & (0.214) \\
Observations & 12{,}480 & 9,310 & 612 & 12,480 \\""")
GROUPS = table(
    r"""Sample & Estimate & SE & $p$-value & 95\% CI \\ \midrule
Rural schools & 0.0684 & 0.0213 & 0.001 & [0.027, 0.110] \\
Urban schools & 0.0192 & 0.0167 & 0.250 & [$-$0.014, 0.052] \\
Private schools & $-$0.0336 & 0.0152 & 0.027 & [$-$0.063, $-$0.004] \\""",
    "tab:groups",
    "Enrolment by kind of school",
)
MEANS = table(
    r"""& Treated & Control \\ \midrule
Literacy rate & 0.618 & 0.583 \\
Household size & 4.73 & 5.16 \\""",
    "tab:means",
    "Summary statistics",
    "",
)
ALL = f"{MAIN}\n{GROUPS}\n{MEANS}"


@pytest.fixture
def run(tmp_path):
    def run(text, tables=ALL, abstract="We study a subsidy."):
        body = f"\\begin{{abstract}}{abstract}\\end{{abstract}}\n\\section{{Results}}\n{text}\n\n{tables}"
        package = read_package(write_package(tmp_path, {"paper.tex": document(body)}))
        result = check(package)
        for place in (side for finding in result.reports for side in (finding.place, finding.counterpart)):
            assert 0 < len(place.quote) < 1000 and place.quote in package.main.text
        return result

    return run


def codes(result):
    return [finding.code for finding in result.reports]


# Each sentence is true with the left of <right|wrong> and false with the other.
@pytest.mark.parametrize(
    ("code", "sentence"),
    [
        ("NUM", "The estimate for enrolment is <0.047|0.067> (SE = 0.012)."),
        ("NUM", "The estimate for enrolment is 0.047 (SE = <0.012|0.021>)."),
        ("NUM", "The estimate for enrolment is 0.047 (SE = 0.012, $N = <12,480|12,840>$)."),
        ("NUM", "In rural schools the coefficient is <0.068|0.088>, and in urban schools it is 0.019."),
        ("NUM", r"For rural schools the estimate is 0.068 (95\% CI: [0.027, <0.110|0.140>])."),
        ("NUM", r"The literacy rate is <61.8|68.1>\% in treated and 58.3\% in control villages."),
        ("NUM", "The coefficient on absence in column (4) is <-0.12|-0.14> (SE = 0.21)."),
        ("NUM", "The coefficient on absence in column (4) is <-0.13|-0.14> (SE = 0.21)."),
        ("SIGN", "The coefficient on deaths is <− |+>3.17."),
        ("SIGN", "The coefficient on enrolment is <|− >0.0473."),
        ("SIGN", "The coefficient on deaths is <$-$|>3.17."),
        ("SIGN", "The subsidy <lowered|raised> deaths by 3.17 per 100,000."),
        ("SIGN", "We find a 4.7 percentage point <increase|decline> in enrolment."),
        ("SIGN", "The estimate for private schools is <negative|positive> ($-0.034$)."),
        ("SIG", r"The estimate for urban schools is 0.019, which is <not |>significant at the 5\% level."),
        ("SIG", "We find <a significant|an insignificant> rise in enrolment of 4.7 percentage points."),
        ("SIG", r"The estimate for log wages is 0.283. It is significant at the <5|1> percent level."),
        ("SIG", "For private schools the estimate is $-0.034$ ($p = <0.027|0.27>$)."),
        ("SIG", "The estimate for absence is $-0.125$ ($p <>|<> 0.05$)."),
        ("SIG", "The estimate for enrolment is 0.047 ($t = <4.01|2.01>$)."),
        ("SIG", "In a pilot the estimate was 0.91 (SE = 0.75, $p = <.22|.02>$)."),
        ("SIG", "In a pilot the estimate was 0.91 ($p = <.22|-.22>$)."),
        ("SIG", r"In a pilot the estimate was 0.91 (95\% CI: [<0.41|0.98>, 1.41])."),
        ("SIG", "In a pilot the estimate was 0.91 ($p = 0.22$), which is <not |>significant."),
        ("UNIT", "The subsidy lowered deaths by 3.17 per <100,000|10,000>."),
        ("UNIT", "The subsidy raised wages by 28.3 <percent|percentage points>."),
        ("UNIT", "The subsidy raised wages by <28.3|0.283> percent."),
        ("UNIT", r"The subsidy raised wages by <28.3 percent|\$28.34>."),
        ("UNIT", "Enrolment rose by 4.7 percentage points (SE = <1.2|0.012> percentage points)."),
    ],
)
def test_a_slip_gives_one_finding_and_the_true_sentence_none(run, code, sentence):
    right, wrong = (re.sub(r"<([^|]*)\|(<|[^>]*)>", rf"\{side}", sentence) for side in (1, 2))
    opening = r"Tables~\ref{tab:main}, \ref{tab:groups} and \ref{tab:means} hold the results. "
    assert codes(run(opening + right)) == []
    result = run(opening + wrong)
    assert codes(result) == [f"PTI-{code}"]
    assert result.reports[0].quote.strip(".") in wrong


@pytest.mark.parametrize(
    "sentence",
    [
        r"Wages rose by 33\%, from a coefficient of 0.2834.",
        r"Thus 38.2\% of treated adults cannot read, and literacy differs by 3.5 percentage points.",
        "The coefficient on absence is $-0.1247$.",
        r"\citet{earlier} estimate an effect on enrolment of 0.057.",
        "Enrolment rose by about 5 percentage points.",
        "The estimate for log wages is 0.283 (wild bootstrap $p = 0.12$).",
        "The estimate for log wages is 0.283. It becomes insignificant when we add trends.",
        "The estimate for urban schools is 0.019, an economically significant amount.",
        "None of the estimates for urban schools is statistically significant.",
        "The estimate for rural schools is significantly larger than that for urban schools.",
        "Enrolment in private schools grew by 3.4 percentage points less.",
        "The rural estimate of 0.068 falls within the range of earlier work.",
        "Public schools have enrolment 3.4 percentage points higher than private schools.",
        "We can rule out effects on enrolment larger than 0.071.",
        "A 10 percentage point rise in the subsidy raises enrolment by 0.47 percentage points.",
        "We use a polynomial of order $p = 2$ for 2010--2015, as in Section 4.7.",
    ],
)
def test_look_alikes_are_not_reported(run, sentence):
    assert (
        codes(run(r"Tables~\ref{tab:main}, \ref{tab:groups} and \ref{tab:means} hold the results. " + sentence)) == []
    )


def test_a_finding_quotes_the_sentence_and_the_rows_and_says_why(run):
    (finding,) = run("The estimate for enrolment is 0.047 (SE = 0.021).").reports
    assert finding.quote == "The estimate for enrolment is 0.047 (SE = 0.021)."
    assert finding.counterpart.quote.startswith("Subsidy & 0.0473***") and "(0.0118)" in finding.counterpart.quote
    assert finding.rationale == "The text gives a standard error of 0.021, but Table 1 (Subsidy, Enrolment) has 0.0118."


@pytest.mark.parametrize(
    ("headline", "expected"),
    [
        ("raises enrolment in rural schools by 6.8 percentage points", []),
        ("raises enrolment in rural schools by 8.8 percentage points", ["PTI-NUM"]),
        ("lowers enrolment in rural schools by 6.8 percentage points", ["PTI-SIGN"]),
        ("raises enrolment in rural schools by 6.8 percent", ["PTI-UNIT"]),
        ("raises enrolment in rural schools by 0.068 percentage points", ["PTI-UNIT"]),
    ],
)
def test_a_headline_is_followed_into_the_abstract(run, headline, expected):
    text = r"Table~\ref{tab:groups} shows that the subsidy raises enrolment in rural schools by 6.8 percentage points."
    result = run(f"{text}\n\n{text}", abstract=f"The subsidy {headline}.")
    assert codes(result) == expected
    assert all(headline in finding.quote for finding in result.reports)


def test_two_stale_numbers_are_paired_with_cells_in_order(run):
    text = r"Table~\ref{tab:means} compares treated and control villages on the literacy rate (61.0\% vs 58.1\%)."
    rows = r"""& Treated & SD & Control & SD \\ \midrule
Literacy rate & 0.618 & 0.486 & 0.583 & 0.493 \\
Household size & 4.73 & 1.92 & 5.16 & 2.04 \\"""
    findings = run(text, tables=table(rows, "tab:means", "Summary statistics", "")).reports
    assert "The text gives 61.0 percent, but Table 1 (Literacy rate, Treated) has 0.618." in [
        finding.rationale for finding in findings
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "Across kinds of school the coefficient declines from 0.0684 to 0.0192, which points to lower take-up.",
        "Pupils in private schools rate their teachers 3.36 percentage points more negatively (SE = 1.52).",
        "The estimate is 0.0684 in rural schools but statistically insignificant in towns.",
        "The rural estimate holds (0.068, $p = 0.001$) even as the average effect loses significance.",
        "A coefficient of 0.0684 means that a tenth more subsidy adds 0.684 percentage points.",
    ],
)
def test_words_about_another_result_are_not_held_against_a_number(run, sentence):
    assert codes(run(sentence)) == []


def test_a_repeated_fault_is_one_finding(run):
    text = "Enrolment rose by 0.047 (SE = 0.021).\n\nEnrolment rose by 4.7 percentage points (SE = 2.1)."
    assert codes(run(text)) == ["PTI-NUM"]


@pytest.mark.parametrize(
    ("tables", "before", "after"),
    [
        (MAIN, "0.125 ", "0.125** "),
        (MAIN, "0.0473***", "0.0473"),
        (GROUPS, "0.250", "0.025"),
        (GROUPS, "0.110]", "0.210]"),
    ],
)
def test_a_table_that_contradicts_itself(run, tables, before, after):
    (finding,) = run("", tables.replace(before, after)).reports
    assert finding.code == "PTI-SIG" and after.strip() in finding.quote


def test_stars_are_read_under_the_table_s_own_legend(run):
    rows = r"& A \\ \midrule Subsidy & 0.220* \\ & (0.100) \\ Age & 0.500*** \\ & (0.100) \\"
    assert codes(run("", table(rows, notes="* $p<0.05$, ** $p<0.01$, *** $p<0.001$."))) == []
    assert codes(run("", table(rows.replace("0.220*", "0.220***")))) == ["PTI-SIG"]


def test_other_inference_excuses_a_table(run):
    rows = r"& Estimate & SE & $p$-value \\ \midrule Subsidy & 0.300 & 0.100 & 0.210 \\"
    assert codes(run("", table(rows))) == ["PTI-SIG"]
    assert codes(run("", table(rows, notes="The $p$-values are from a wild bootstrap."))) == []


def test_another_horizon_is_another_result(run):
    rows = r"& $h=12$ & $h=24$ \\ \midrule Shock & 0.0512 & 0.0871 \\ & (0.0210) & (0.0330) \\"
    sentence = r"In Table~\ref{tab:main}, at $h = %d$ the coefficient is $-0.051$."
    assert codes(run(sentence % 12, table(rows))) == ["PTI-SIGN"]
    assert codes(run(sentence % 48, table(rows))) == []


def test_what_was_not_tied_is_counted(run):
    result = run("The estimate for enrolment is 0.047 (SE = 0.012). The programme cost 71.9 million.")
    assert list(result.checked.values()) == [1, 7]
    assert list(result.unchecked.values()) == [1, 0]


def test_a_long_sentence_is_quoted_around_its_number(run):
    (finding,) = run(
        "After " + "one more word and " * 100 + "the estimate for enrolment is 0.047 (SE = 0.021)."
    ).reports
    assert "0.021" in finding.quote


PIECES = (
    r"0.047|-3.17|0|0.00|1e400|1e-9|9999999999999999999|100|(SE = |(p = |p < |N = |t = |95\% CI [|]|)|, |. |\%| pp| & "
    r"|\\| per 100,000| rose by |not significant| at the 0 level|***|(0.0)|negative|\ref{tab:main}| million|enrolment "
)
SOUP = st.lists(st.sampled_from(PIECES.split("|")), max_size=25).map("".join)


@settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(SOUP, SOUP)
def test_any_text_gives_findings_in_range(run, text, cells):
    result = run(text, MAIN + table(r"& Estimate & SE & p & CI lower \\ \midrule Row & " + cells))
    assert all(50 <= finding.confidence <= 100 for finding in result.reports)


@pytest.mark.parametrize("host", HOSTS, ids=lambda path: path.name)
def test_the_bundled_hosts_are_clean(host):
    result = check(read_package(host))
    assert result.reports == () and any(result.checked.values())


@pytest.mark.parametrize(
    ("is_finding", "sentence"),
    [
        (True, "The estimate for enrolment is 0.067 (SE = 0.012)."),
        (True, "For private schools the estimate is $-0.054$ ($p = 0.027$)."),
        (True, "In rural schools the coefficient is 0.0864, and in urban schools it is 0.019."),
        (False, "In rural schools the coefficient is 0.088, and in urban schools it is 0.019."),
        (True, "The subsidy raised deaths by 3.17 per 100,000."),
        (False, "The subsidy raised deaths by 3.17 per 100,000. Again, it raised deaths by 3.17."),
        (True, "The estimate for enrolment is 0.0473 ($t = 2.01$)."),
        (False, "The estimate for enrolment is 0.0473, with no difference by sex ($t = 0.31$)."),
        (True, "For private schools the estimate is $-0.0336$ ($p = 0.27$)."),
        (False, "For private schools the estimate is $-0.0336$ ($p = 0.27$). A placebo test gives $p = 0.27$."),
    ],
)
def test_a_conflict_is_a_finding_only_if_the_sentence_has_no_other_reading(run, is_finding, sentence):
    result = run(r"Tables~\ref{tab:main} and \ref{tab:groups} hold the results. " + sentence)
    assert (len(result.findings), len(result.leads)) == (is_finding, not is_finding)


def test_too_many_stars_are_a_finding_and_too_few_a_lead(run):
    rows = r"& A \\ \midrule" + r" Age & 0.500*** \\ & (0.100) \\" * 4 + r" Subsidy & %s \\ & (0.100) \\"
    assert len(run("", table(rows % "0.110***")).findings) == len(run("", table(rows % "0.410")).leads) == 1


def test_a_mean_has_no_direction(run):
    rows = r"& Renewed & Cut \\ \midrule Mean & 167,011 & 163,547 \\ & (340,268) & (338,671) \\"
    assert codes(run(r"By Table~\ref{tab:main}, towns face a loss of \$163,547.", table(rows))) == []


@pytest.mark.parametrize(
    "sentence",
    [
        "The estimate for absence is $-0.125$ and remains statistically significant.",
        "The estimate for absence moves to $-0.125$ and becomes statistically significant.",
        r"The estimate for absence is $-0.125$ (significant at 1\%).",
        r"The estimate for absence is $-0.125$ (95\% CI: [$-0.231$, $-0.019$]).",
        r"The estimate for absence is $-0.125$ (SE = 0.214), significant at the 1\% level ($p = 0.003$).",
    ],
)
def test_significance_that_a_cell_without_stars_refutes(run, sentence):
    assert [each.code for each in run(r"See Table~\ref{tab:main}. " + sentence).findings] == ["PTI-SIG"]
