import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.paper_code import CS, TWFE, run

WRONG = "Standard errors are clustered by county."


def test_a_finding_quotes_both_sides():
    (finding,) = run(WRONG, "library(fixest)\n" + TWFE).reports
    assert (finding.chapter, finding.code, finding.quote) == ("PCI", "PCI-EST", WRONG)
    assert (finding.counterpart.line, finding.counterpart.quote) == (2, TWFE.strip())


def test_one_defect_gives_one_finding():
    assert len(run(f"{WRONG} Again, we cluster errors by county.", TWFE * 3).reports) == 1


def test_a_constant_is_quoted_where_it_is_typed():
    (finding,) = run("We use 999 bootstrap draws.", "reps <- 200\n" + CS.format(", biters = reps")).reports
    assert finding.counterpart.quote == "reps <- 200"


def test_counts_tell_compared_from_undecided():
    result = run(f"{WRONG} We include year fixed effects.", "feols(y ~ d | year, p, cluster = ~unit)")
    assert result.checked == {"statements about fixed effects, weights and controls compared with the code": 1}
    assert result.unchecked == {"statements about standard errors that could not be tied to code": 1}


def test_a_paper_without_code_is_not_checked():
    result = run(WRONG, {})
    assert (result.reports, result.checked, sum(result.unchecked.values())) == ((), {}, 1)


def test_windows_line_ends_and_a_byte_order_mark():
    (finding,) = run(
        WRONG, {"main.R": b"\xef\xbb\xbf# caf\xc3\xa9\r\n" + TWFE.encode().replace(b"\n", b"\r\n")}
    ).reports
    assert finding.counterpart.line == 2


def test_long_sentences_and_statements_are_quoted_in_part():
    padding = "".join(f" |>\n  mutate(x{n} = 1)" for n in range(100))
    prose = "After " + "much " * 300 + "thought we keep adults aged 21 to 64."
    (finding,) = run(prose, f"panel <- raw{padding} |>\n  filter(age >= 25, age <= 64)\n{TWFE}").reports
    assert "aged 21 to 64" in finding.quote
    assert "age >= 25" in finding.counterpart.quote


@pytest.mark.parametrize(
    "script", ["", "# nothing", "feols(", "log()\nntile()\ni()\nbetween(x)\ntribble(~a)\ncase_when(~1)"]
)
def test_empty_and_broken_scripts(script):
    assert run(WRONG, script).reports == ()


PHRASES = [
    WRONG,
    "We keep ages 18 to 64.",
    "We exclude 2020.",
    "Post equals one from 2014.",
    "We allow one year of anticipation.",
    "We control for age and income.",
    "We drop firms with fewer than 10 staff.",
    "We split at the median.",
    "The sample covers 2001--2010.",
    "We use log(y + 1).",
    "Regressions are weighted by size.",
    "We use 500 bootstrap draws.",
    "The reference year is 2010.",
]
PIECES = [
    TWFE,
    CS.format(", anticipation = 'x', biters = c()"),
    "panel <- filter(panel, ",
    "age > ",
    "year %in% ",
    "c(",
    "2014",
    "Inf",
    "NA",
    "'a'",
    ")",
    "\n",
    "post = ",
    "mutate(",
    ",",
    "log(",
    " & ",
    "!",
    "i(year, ref = ",
    "~",
    "years <- ",
    "median(",
    "n_boot <- ",
]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["a.R", "a.py", "a.do"]))
def test_any_script_gives_ordered_verbatim_findings(pieces, name):
    confidences = [finding.confidence for finding in run(" ".join(PHRASES), {name: "".join(pieces)}).reports]
    assert confidences == sorted(confidences, reverse=True)
