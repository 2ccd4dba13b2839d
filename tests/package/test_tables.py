from decimal import Decimal

import pytest

from cred_pipeline.package.files import read_package
from cred_pipeline.package.source import Source
from cred_pipeline.package.tables import paper_tables, read_legend, source_tables
from tests.packages import document, write_package

REGRESSION = r"""\begin{table}\caption{Effects}\label{tab:main}
\begin{tabular}{lcc}\toprule
& \multicolumn{2}{c}{Log wages} \\ \cmidrule(lr){2-3}
& (1) & (2) \\ \midrule
\multicolumn{3}{l}{\textit{Panel A: Men}} \\
Treated & $-$0.31$^{**}$ & 0.12 \\ % & 9.99
& (0.14) & (0.20) \\[2pt]
Observations & 12{,}480 & \num{9310} \\ \bottomrule
\end{tabular}
Notes: * $p<0.1$, ** $p<0.05$.
\end{table}"""


def tables(text):
    return source_tables(Source("table.tex", text))


def grid(body, environment="tabular", columns="{lcc}"):
    (table,) = tables(f"\\begin{{{environment}}}{columns}{body}\\end{{{environment}}}")
    return [[cell.text for cell in row.cells] for row in table.rows]


@pytest.mark.parametrize("text", [REGRESSION, REGRESSION.replace("\n", "\r\n")])
def test_a_regression_table(text):
    (table,) = tables(text)
    assert (table.label, table.caption, table.legend) == (
        "tab:main",
        "Effects",
        {1: Decimal("0.1"), 2: Decimal("0.05")},
    )
    assert [row.kind for row in table.rows] == ["header", "header", "panel", "data", "under", "data"]
    cell = table.rows[3].at(1)
    assert (cell.row_label, cell.headers, cell.panel) == ("Treated", ("Log wages", "(1)"), "Panel A: Men")
    assert (str(cell.numbers[0]), cell.stars, cell.place.line) == ("-0.31", 2, 6)
    assert (table.rows[4].parent, table.rows[4].at(1).text) == (3, "(0.14)")
    assert [str(each.numbers[0]) for each in table.rows[5].cells[1:]] == ["12480", "9310"]


@pytest.mark.parametrize(
    "body",
    [
        r"a & 1 & 2",
        r"\cmidrule(l{3pt}r{3pt}){2-3} a & 1 & 2 \\",
        r"\rowcolor{gray!10} \textbf{a} & \makecell[c]{1} & \phantom{0}2 \tabularnewline",
        r"\multirow{2}{*}{a} & {1} & \multicolumn{1}{c}{2} \\ \hline",
    ],
)
def test_markup_prints_nothing(body):
    assert grid(body) == [["a", "1", "2"]]


def test_a_long_table_s_repeated_head_is_read_once():
    body = r"x & y \\ \endfirsthead x & y \\ \endhead more \\ \endfoot a & 1 \\"
    assert grid(body, "longtable") == [["x", "y"], ["a", "1"]]


def test_a_file_of_bare_rows_is_a_table():
    assert [cell.text for cell in tables(r"a & 1.5 \\ b & 2.5 \\")[0].cells] == ["a", "1.5", "b", "2.5"]


def test_an_included_table_points_into_its_own_file(tmp_path):
    files = {"paper.tex": document(REGRESSION + r"\input{out/second}"), "out/second.tex": REGRESSION}
    found = paper_tables(read_package(write_package(tmp_path, files)))
    assert [(table.number, table.source.path) for table in found] == [(1, "paper.tex"), (2, "out/second.tex")]


@pytest.mark.parametrize(
    ("notes", "levels"),
    [
        ("* p<0.10, ** p<0.05, *** p<0.01", ["0.1", "0.05", "0.01"]),
        ("Signif. Codes: ***: 0.001, **: 0.01, *: 0.05", ["0.05", "0.01", "0.001"]),
        ("*, ** and *** mark significance at 10, 5 and 1 percent", ["0.1", "0.05", "0.01"]),
        ("* p<0.01, ** p<0.05", []),
        ("*Distance is 1.3 times the straight line", []),
    ],
)
def test_legends(notes, levels):
    assert read_legend(notes) == {count: Decimal(level) for count, level in enumerate(levels, 1)}


@pytest.mark.parametrize(
    "stars",
    [
        r"\sym{**}",
        r"\tnote{**}",
        r"$^{\ast\ast}$",
        r"$^{*}$$^{*}$",
        r"\textsuperscript{\textbf{**}}",
        r"\rlap{$^{\star\star}$}",
        r"\kern-1pt\makebox[0pt][l]{\tiny **}\phantom{*}",
        r"\hbox to 0pt{$^{ * * }$\hss}",
        r"\raisebox{1ex}{∗∗}",
        r"$^{\text{**}\dagger}$",
    ],
)
def test_decorated_stars(stars):
    cell = tables(rf"a & 0.31{stars} \\")[0].cells[1]
    assert ([str(number) for number in cell.numbers], cell.stars, cell.is_numeric) == (["0.31"], 2, True)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (r"-0,501 & (0,122) & 1,250 & 12.480", ["-0.501", "0.122", "1.250", "12480"]),
        (r"$-1{,}5$ & \num{2,25} & 1.234,5 & 12\,480", ["-1.5", "2.25", "1234.5", "12480"]),
        (r"0,5 & 1,5 & 12,3", ["0.5", "1.5", "12.3"]),
        (r"[0,12; 0,45] & [-0,12, 0,45]", ["0.12", "0.45", "-0.12", "0.45"]),
        (r"0.50 & 1,250 & [0,1]", ["0.50", "1250", "0", "1"]),
        (r"1,250 & [0,100] & (0,1)", ["1250", "0", "100", "0", "1"]),
        (r"$-0.14 \pm 0.06$ & 0.2+/-0.1 & 0.3 +/- 0.2", ["-0.14", "0.06", "0.2", "0.1", "0.3", "0.2"]),
    ],
)
def test_decimal_commas_and_errors_in_the_cell(cells, numbers):
    _, *found = tables(rf"a & {cells} \\")[0].cells
    assert [str(number) for cell in found for number in cell.numbers] == numbers
    assert all(cell.is_numeric for cell in found)


def test_a_starred_caption_holds_notes():
    (table,) = tables(REGRESSION.replace("Notes: * $p<0.1$, ** $p<0.05$.", r"\caption*{* $p<0{,}1$, ** $p<0{,}05$}"))
    assert (table.caption, table.number, table.legend) == ("Effects", 1, {1: Decimal("0.1"), 2: Decimal("0.05")})
