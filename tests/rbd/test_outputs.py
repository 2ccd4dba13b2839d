import io
import random

import openpyxl
import pytest

from cred_pipeline.package.files import read_package
from cred_pipeline.rbd.compare import compare_tables
from cred_pipeline.rbd.outputs import as_sources
from tests.packages import document, table, write_package

PAPER = table(
    " & Wage & Hours", "Training & 0.412 & -1.234", " & (0.101) & (0.456)", "Age & 0.027 & 0.315", "N & 500 & 1,480"
)
GRID = [
    ["", "Wage", "Hours"],
    ["Training", "0.4118", "-1.2341"],
    ["", "(0.1012)", "(0.4558)"],
    ["Age", "0.0271", "0.3149"],
    ["N", "500", "1480"],
]
TIDY = (
    '"","outcome","term","estimate","std.error","p.value","nobs"\n'
    '"1","wage","training",0.41183,0.10121,4e-05,500\n"2","wage","age",0.02712,0.0202,0.18,500\n'
    '"3","hours","training",-1.23412,0.45581,0.0068,1480\n"4","hours","age",0.31493,0.2871,0.27,1480\n'
)


def joined(cell, separator, start="", end="\n"):
    return "".join(start + separator.join(map(cell.format, row)) + end for row in GRID)


def workbook():
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["About this file"])
    sheet = book.create_sheet()
    for row in GRID:
        sheet.append([None, *(float(text) if text[-1:].isdigit() else text for text in row)])
    book.save(data)
    return data.getvalue()


FILES = {
    "plain.csv": joined("{}", ",").encode(),
    "windows.csv": joined('"{}"', ",", end="\r\n").encode("utf-8-sig"),
    "european.csv": joined("{}", ";").replace(".", ",").encode(),
    "esttab.csv": joined('="{}"', ",").encode(),
    "outreg.xls": joined("{}", "\t").encode("utf-16"),
    "aligned.txt": ("Results\n=====\n" + joined("{:<12}", "")).encode(),
    "pipes.md": joined("{}", " | ", "| ", " |\n").replace("\n", "\n|---|---|---|\n", 1).encode(),
    "page.html": ("<table>" + joined("<td>{}</td>", "", "<tr>", "</tr>") + "</table>").encode(),
    "book.xlsx": workbook(),
}


def compared(tmp_path, paper, name, data):
    package = read_package(write_package(tmp_path, {"paper.tex": document(paper)}))
    (verdict,) = compare_tables(package, as_sources([(name, data)]))
    return verdict


@pytest.mark.parametrize("name", FILES)
def test_each_format_confirms_a_table_and_shows_a_changed_cell(tmp_path, name):
    assert compared(tmp_path, PAPER, name, FILES[name]).verdict == "reproduces"
    (cell,) = compared(tmp_path, PAPER.replace("0.456", "0.356"), name, FILES[name]).cells
    assert (cell.row, cell.heading, cell.paper) == ("Training", "Hours", "(0.356)")


def test_a_table_is_found_in_a_list_of_coefficients(tmp_path):
    assert compared(tmp_path, PAPER, "tidy.csv", TIDY.encode()).verdict == "reproduces"


@pytest.mark.parametrize(
    "change",
    [("0.412", "0.999"), ("(0.101)", "(0.456)"), ("0.412", "0.027"), ("Wage & Hours", "Hours & Wage"), ("-1.", "1.")],
)
def test_numbers_from_the_wrong_place_in_such_a_list_are_not_passed(tmp_path, change):
    assert compared(tmp_path, PAPER.replace(*change), "tidy.csv", TIDY.encode()).verdict == "not_checked"


@pytest.mark.parametrize(("stars", "verdict"), [("***", "reproduces"), ("**", "not_checked"), ("", "not_checked")])
def test_stars_are_confirmed_by_a_column_of_p_values(tmp_path, stars, verdict):
    paper = PAPER.replace("0.412", "0.412***").replace("-1.234", f"-1.234{stars}")
    paper = paper.replace("\\end{table}", "* p<0.1, ** p<0.05, *** p<0.01\\end{table}")
    assert compared(tmp_path, paper, "tidy.csv", TIDY.encode()).verdict == verdict


def test_a_file_of_data_confirms_nothing(tmp_path):
    draw = random.Random(1)
    data = "x,y\n" + "".join(f"{draw.random():.4f},{draw.random():.4f}\n" for _ in range(1500))
    paper = table(" & A & B", "Treated & 0.41 & 0.72", "Control & 0.38 & 0.65")
    assert compared(tmp_path, paper, "data.csv", data.encode()).verdict == "not_checked"


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("data", [b"", b"\x00\xff PK", b'"a,\n{\\ & %'])
def test_a_broken_file_confirms_nothing(tmp_path, name, data):
    assert compared(tmp_path, PAPER, name, data).verdict == "not_checked"


def test_a_negative_number_in_brackets_is_no_difference(tmp_path):
    data = FILES["plain.csv"].replace(b"-1.2341", b"(1.2341)")
    assert compared(tmp_path, PAPER, "accounts.csv", data).verdict == "not_checked"
