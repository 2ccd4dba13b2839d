import pytest

from cred_pipeline.package.source import Source
from cred_pipeline.package.tables import source_tables
from cred_pipeline.rbd.pdf import compare_pdf
from tests.packages import table

GENERATED = table(
    " & (1) & (2)",
    " & Wage & Hours",
    "Training & 0.412*** & -1.234",
    " & (0.101) & (0.956)",
    "Aged 25 to 34 & 0.155 & 0.662",
    "Controls & Yes & No",
    "Observations & 1,500 & 1,500",
)
TEXT = """Wages rose by 0.412, as
Table 1 shows.
Table 1: Effects
(1) (2)
Wage Hours
Training 0.412∗∗∗ −1.234
(0.101) (0.956)
7
\fAged 25 to 34 0.155 0.662
Controls Yes No
Observations 1,500 1,500
Notes: There are 48 clusters.
"""


def compared(text, generated=GENERATED):
    return list(compare_pdf(Source("paper.pdf", text), source_tables(Source("t.tex", generated))))


def test_a_table_that_runs_over_a_page_reproduces():
    assert [(each.name, each.verdict) for each in compared(TEXT)] == [("Table 1", "reproduces")]


def test_a_table_is_paired_by_its_numbers_if_the_caption_is_another():
    assert compared(TEXT.replace("Effects", "What training does"))[0].verdict == "reproduces"


@pytest.mark.parametrize(
    ("before", "after", "cell"),
    [
        ("0.662", "0.626", ("Aged 25 to 34", "Hours", "0.626", "0.662", 2)),
        ("−1.234", "1.234", ("Training", "Hours", "1.234", "-1.234", 1)),
        ("(0.101)", "(0.110)", ("Training", "Wage", "(0.110)", "(0.101)", 1)),
        ("1,500 1,500", "1,600 1,500", ("Observations", "Wage", "1,600", "1,500", 2)),
        ("∗∗∗", "∗", ("Training", "Wage", "0.412*", "0.412***", 1)),
    ],
)
def test_a_changed_cell_is_found_with_its_page(before, after, cell):
    (found,) = compared(TEXT.replace(before, after))[0].cells
    assert (found.row, found.heading.split()[-1], found.paper, found.generated, found.page) == cell


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Notes:", "Mean of outcome 7.71 38.2\nNotes:"),
        ("Training 0.412", "Placebo 0.03 0.04\nTraining 0.412"),
        ("Yes No", "No No"),
        ("Wage Hours", "Hours Wage"),
        ("25 to 34", "25 to 44"),
        ("Table 1 shows", "Table 2 shows"),
        ("clusters.\n", "clusters.\nPlacebo 0.03 0.04\n"),
        ("clusters.\n", "clusters.\nTable 2: A picture of a table\n"),
    ],
)
def test_what_is_not_accounted_for_is_not_passed(before, after):
    assert {each.verdict for each in compared(TEXT.replace(before, after))} - {"reproduces"} == {"not_checked"}


def test_a_column_that_the_paper_drops_is_no_difference():
    wider = (
        GENERATED.replace("Hours", "Hours & Jobs").replace("-1.234", "-1.234 & 0.77").replace("0.662", "0.662 & 9.1")
    )
    assert compared(TEXT, wider)[0].verdict == "reproduces"


def test_rows_that_read_like_prose_do_not_hide_those_after_them():
    wordy = "This row of the table says so much that it reads like prose\n" * 3
    text = TEXT.replace("Aged", wordy + "Aged").replace("0.662", "0.626")
    assert compared(text)[0].verdict == "not_checked"
