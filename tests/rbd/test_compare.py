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
