import pytest

from cred_pipeline.package.files import read_package
from cred_pipeline.package.source import Source
from cred_pipeline.rbd.compare import compare_tables
from tests.packages import document, table, write_package

GENERATED = table(
    " & Wage & Hours & Jobs",
    "Treated & -0.125 & 1.234 & 0.517",
    " & (0.031) & (0.456) & (0.222)",
    "N & 12480 & 12480 & 9100",
)


def typed(tmp_path, paper, generated=GENERATED):
    package = read_package(write_package(tmp_path, {"paper.tex": document(paper)}))
    (verdict,) = compare_tables(package, [Source("out/table.tex", generated)])
    return verdict


@pytest.mark.parametrize(
    ("cell", "verdict"),
    [("$-$0.12", "reproduces"), ("$-0.13$", "reproduces"), ("-0.14", "differs"), ("0.125", "differs")],
)
def test_cells_are_compared_at_their_printed_precision(tmp_path, cell, verdict):
    assert typed(tmp_path, GENERATED.replace("-0.125", cell)).verdict == verdict


def test_a_typed_table_may_reorder_drop_and_reword(tmp_path):
    paper = table(
        " & Weekly hours & Pay",
        "Programme & 1.23 & $-$0.13",
        " & (0.46) & (0.03)",
        "Observations & 12{,}480 & 12{,}480",
        label="tab:other",
    )
    assert typed(tmp_path, paper).verdict == "reproduces"


def test_a_row_with_no_counterpart_is_not_passed(tmp_path):
    verdict = typed(tmp_path, GENERATED.replace("N &", "Mean of outcome & 7.71 & 38.2 & 0.93 \\\\\nN &"))
    assert (verdict.verdict, verdict.cause) == ("not_checked", "9 cells agree, and 3 have no generated counterpart")


def test_another_table_with_the_same_rows_is_no_counterpart(tmp_path):
    paper = table(
        " & Wage & Hours & Jobs",
        "Treated & 0.9 & 3.3 & 0.8",
        " & (0.5) & (1.1) & (0.4)",
        "N & 12480 & 12480 & 9100",
        label="tab:women",
    )
    assert typed(tmp_path, paper.replace("Effects", "Women")).verdict == "not_checked"


@pytest.mark.parametrize(("stars", "verdict"), [("**", "reproduces"), ("***", "differs"), ("", "differs")])
def test_stars_are_read_by_each_legend(tmp_path, stars, verdict):
    generated = table(
        " & A & B", "Treated & 0.25* & 0.91***", " & (0.11) & (0.10)", notes="* p<0.05, ** p<0.01, *** p<0.001"
    )
    paper = table(
        " & A & B", f"Treated & 0.25{stars} & 0.91***", " & (0.11) & (0.10)", notes="* p<0.1, ** p<0.05, *** p<0.01"
    )
    assert typed(tmp_path, paper, generated).verdict == verdict


def test_an_included_file_of_bare_rows_is_compared(tmp_path):
    rows = "Treated & 0.25 \\\\\n & (0.08) \\\\\n"
    paper = document("\\begin{tabular}{lc}\n & Wage \\\\ \\hline\n\\input{rows}\n\\end{tabular}")
    package = read_package(write_package(tmp_path, {"paper.tex": paper, "rows.tex": rows}))
    (verdict,) = compare_tables(package, [Source("rows.tex", rows.replace("0.08", "0.18"))])
    assert [(cell.line, cell.paper, cell.generated) for cell in verdict.cells] == [(2, "(0.08)", "(0.18)")]


def included(tmp_path, shipped, generated=GENERATED, path="tables/t.tex", body="\\input{tables/t}"):
    package = read_package(write_package(tmp_path, {"paper.tex": document(body), "tables/t.tex": shipped}))
    return compare_tables(package, [Source(path, generated)])


def worst(verdicts):
    return next(each for each in ("differs", "not_checked", "reproduces") if each in [v.verdict for v in verdicts])


FULL = table(
    " & Wage & Hours",
    "Men & 0.412*** & 1.234",
    " & (0.101) & (0.956)",
    "Women & -0.318 & 2.871",
    " & (0.207) & (1.733)",
    "Aged 25 to 34 & 0.155 & 0.662",
    "Controls & Yes & No",
    "Clusters & State & County",
    "Pre-trend & 0.44 (n.s.) & >0.1",
    "N & 12480 & 9100",
    notes="The sample has 48 states.",
)
WRONG = {
    "a sign": ("-0.318", "0.318"),
    "a scale": ("0.412", "41.2"),
    "stars on one side": ("1.234", "1.234**"),
    "a star less": ("0.412***", "0.412**"),
    "a mark": ("Yes & No", "Yes & Yes"),
    "a text cell": ("State & County", "County & County"),
    "a number beside words": ("0.44 (n.s.)", "0.64 (n.s.)"),
    "a bound": (">0.1", "<0.1"),
    "a number in a label": ("25 to 34", "25 to 44"),
    "a number in the notes": ("48 states", "50 states"),
    "digits that the code does not give": ("0.155", "0.1553"),
    "swapped headings": ("Wage & Hours", "Hours & Wage"),
    "swapped cells": ("0.155 & 0.662", "0.662 & 0.155"),
    "an added row": ("N &", "Married & 0.771 & 0.382 \\\\\nN &"),
}


@pytest.mark.parametrize("change", WRONG)
def test_no_change_to_a_table_passes(tmp_path, change):
    wrong = FULL.replace(*WRONG[change])
    assert typed(tmp_path / "typed", wrong, FULL).verdict != "reproduces"
    assert worst(included(tmp_path / "included", wrong, FULL)) != "reproduces"


def test_the_unchanged_table_passes_with_other_words_and_markup(tmp_path):
    edited = FULL.replace("Men", "\\textbf{Male workers}").replace("The sample has", "We use").replace("lcc", "lrr")
    assert typed(tmp_path / "typed", edited, FULL).verdict == "reproduces"
    assert worst(included(tmp_path / "included", edited, FULL)) == "reproduces"


def test_swapped_labels_differ(tmp_path):
    wrong = FULL.replace("Men", "X").replace("Women", "Men").replace("X &", "Women &")
    assert typed(tmp_path / "typed", wrong, FULL).verdict == "differs"
    assert worst(included(tmp_path / "included", wrong, FULL)) == "differs"


def test_stars_that_the_code_does_not_print_are_not_passed(tmp_path):
    starred = GENERATED.replace("0.517", "0.517**")
    assert "significance of 0.517**" in typed(tmp_path / "typed", starred).cause
    assert worst(included(tmp_path / "included", starred)) == "differs"
    assert typed(tmp_path / "dropped", GENERATED, starred).verdict == "reproduces"


def test_a_row_that_the_included_file_lacks_is_not_passed(tmp_path):
    (verdict,) = included(tmp_path, GENERATED, GENERATED.replace("N &", "Placebo & 0.9 & 0.8 & 0.7 \\\\\nN &"))
    assert (verdict.verdict, verdict.cause[:23]) == ("not_checked", "the code writes 3 cells")


def test_rows_typed_around_an_included_file_need_a_counterpart(tmp_path):
    rows = "Treated & 0.25 \\\\\n & (0.08) \\\\\n"
    body = "\\begin{tabular}{lc}\n & Wage \\\\ \\hline\n\\input{tables/t}\nObservations & 500 \\\\\n\\end{tabular}"
    assert worst(included(tmp_path, rows, rows, body=body)) == "not_checked"


def test_a_sentence_of_a_generated_file_is_compared(tmp_path):
    text = GENERATED + "The sample has 48 states.\n"
    assert worst(included(tmp_path, text.replace("48 states", "50 states"), text)) == "differs"


def test_a_file_of_the_same_name_elsewhere_must_be_the_same_table(tmp_path):
    other = table(" & Age", "Married & 0.9", label="tab:other").replace("Effects", "Balance")
    assert worst(included(tmp_path, GENERATED, other, path="appendix/t.tex")) == "not_checked"
    assert worst(included(tmp_path, GENERATED, GENERATED.replace("1.234", "1.9"), path="out/t.tex")) == "differs"


def test_a_differing_cell_keeps_its_row_heading_and_values(tmp_path):
    (cell,) = typed(tmp_path, GENERATED.replace("1.234", "1.834")).cells
    assert (cell.row, cell.heading, cell.paper, cell.generated) == ("Treated", "Hours", "1.834", "1.234")


@pytest.mark.parametrize(
    "rows",
    [
        (" & Mean & SD & Median", "Wage & 12.31 & 4.56 & 11.90", "Hours & 38.22 & 9.87 & 40.00"),
        (" & Mean & SD & Max", "Wage & 12.31 & 4.56 & 0.8812", "Hours & 38.22 & 9.87 & 0.7045"),
    ],
    ids=["another statistic", "another unit"],
)
def test_a_column_of_another_quantity_is_no_difference(tmp_path, rows):
    generated = table(" & Mean & SD & Max", "Wage & 12.31 & 4.56 & 88.12", "Hours & 38.22 & 9.87 & 70.45")
    assert typed(tmp_path, table(*rows), generated).verdict == "not_checked"


def test_a_standard_error_must_be_scaled_with_its_estimate(tmp_path):
    generated = table(" & Share", "Treated & 0.412", " & (0.101)")
    scaled = table(" & Share (\\%)", "Treated & 41.2", " & (10.1)")
    assert typed(tmp_path, scaled, generated).verdict == "reproduces"
    assert typed(tmp_path / "half", scaled.replace("10.1", "0.101"), generated).verdict == "not_checked"


@pytest.mark.parametrize(
    ("rows", "descriptive"),
    [
        (("State & Year", "Ohio & 2014"), True),
        (("State & In force", "Ohio & January 1, 2014", "Utah & 2016-07-01"), True),
        (("Variable & Definition", "Prime age & Aged 25 to 54 years"), True),
        ((" & Deaths & N", "Treated & 12 & 800"), False),
        ((" & Deaths", "Treated & 1950", "Control & 2010"), False),
        ((" & Deaths", "Treated & 12 of 800"), False),
        (("Estimate & Note", "0.41 & Preferred"), False),
    ],
)
def test_only_dates_and_words_are_descriptive(tmp_path, rows, descriptive):
    assert typed(tmp_path, table(*rows, label="tab:x").replace("Effects", "Other")).descriptive == descriptive


def test_a_table_with_a_legend_but_no_stars_is_not_accused(tmp_path):
    paper = GENERATED.replace("\\end{table}", "* p<0.1, ** p<0.05\\end{table}")
    assert typed(tmp_path, paper, paper.replace("0.517", "0.517**")).verdict == "not_checked"
