import json
import random
from pathlib import Path

import pytest

from cred_utils.matcher import PROTOCOLS, Edit, canonical, locate, tie

CASES = json.loads((Path(__file__).parent / "cases" / "matcher.json").read_text(encoding="utf-8"))
PAPER = CASES["files"]["paper.tex"]


def edit_of(before, after, text=PAPER, file="paper.tex"):
    return Edit.from_replacement(file=file, text=text, before=before, after=after)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("case", CASES["cases"], ids=lambda case: case["name"])
def test_known_cases(case, protocol):
    edit = edit_of(case["before"], case["after"], CASES["files"][case["file"]], case["file"])
    assert (tie(case["quote"], edit, protocol=protocol) is not None) == case["credited"][protocol]


def test_each_credit_names_its_rule():
    edit = edit_of("by 4.7 percent", "by 7.7 percent")
    assert tie("lowered admissions by 7.7 percent ($p = 0.012$)", edit, "v0.92") == "window-12"
    assert tie("ons by 7.7 per", edit, "v0.92") == "window-4"
    assert tie("7.7", edit) == "covers-edit"


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (r"$-$0.31\sym{**} & 1{,}250 \\", "-0.31**&1,250&"),
        (r"$p \leq 0.05$, or 5\%", "p<=0.05,or5%"),
        ("10² and $10^{2}$", "10^2and10^2"),
        (r"\textbf{2010--2015} “a” ``b''", "2010-2015'a''b'"),
        (r"$\beta \times \log y$", "β×logy"),
    ],
)
def test_canonical_text(raw, expected):
    assert canonical(raw, file="paper.tex").text == expected


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        (r"Qu\'ebec", "Québec"),
        (r"Qu{\'e}bec", "Que\u0301bec"),
        (r"Cura\c{c}ao", "Curaçao"),
        (r"Medell\'{\i}n", "Medellín"),
        (r"G\"oteborg and \AA{}s", "Göteborg and Ås"),
        ("Córdoba", r"C\'ordoba"),
    ],
)
def test_an_accent_is_the_same_however_it_is_typed(typed, printed, protocol):
    edit = edit_of("4.7", "7.7", f"Wages in {typed} 4.7 times as high.")
    assert tie(f"Wages in {printed} 7.7 times as high.", edit, protocol)


def test_a_struck_sign_keeps_its_stroke():
    assert canonical(r"a ≠ b \neq c", file="paper.tex").text == "a≠b≠c"


def test_code_keeps_dollars_and_percent_signs():
    assert canonical("df$a %in% b_c", file="a.R").text == "df$a%in%b_c"


@pytest.mark.parametrize(("before", "after"), [("by county", r"by \emph{county}"), ("by county", "by  county")])
def test_an_edit_that_vanishes_in_canonical_form_is_refused(before, after):
    with pytest.raises(ValueError, match="only markup"):
        edit_of(before, after)


@pytest.mark.parametrize("before", ["0.25", "absent", ""])
def test_before_must_occur_once(before):
    with pytest.raises(ValueError, match="exactly once"):
        edit_of(before, "x")


def test_the_line_chooses_among_equal_quotes():
    edit = edit_of("Rural & 0.25 & 0.38", "Rural & 0.25 & 0.31")
    assert [tie("0.31 & 120", edit, "strict", line=line) for line in (None, 5, 6)] == [None, None, "covers-edit"]
    assert locate("0.25", PAPER, file="paper.tex", line=15) is None


def test_a_quote_that_stops_before_an_added_star_earns_nothing():
    assert tie("the ban is $-0.047^{**", edit_of("^{**}", "^{***}"), "strict") is None


def random_edit(rng):
    words = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz0123456789", k=7)) for _ in range(60)]
    at = rng.randrange(10, 50)
    new = " ".join("".join(rng.choices("ABCDEFGHIJ", k=6)) for _ in range(rng.randrange(6)))
    return edit_of(words[at], new, " ".join(words))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_quote_that_misses_the_edit_earns_nothing(protocol):
    rng = random.Random(1)
    for _ in range(500):
        edit = random_edit(rng)
        side = rng.choice([edit.text[: edit.start], edit.text[edit.start + len(edit.after) :]])
        low, high = sorted(rng.sample(range(len(side) + 1), 2))
        assert tie(side[low:high], edit, protocol) is None
        assert tie(side, edit, protocol) is None


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_quote_around_the_edit_earns_credit_however_it_is_spaced(protocol):
    rng = random.Random(2)
    for _ in range(300):
        edit = random_edit(rng)
        quote = edit.text[edit.start - 20 : edit.start + len(edit.after) + 20]
        assert tie(quote.replace(" ", rng.choice([" ", "\n", "~", ""])), edit, protocol)
