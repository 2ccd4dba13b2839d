import pandas as pd
import pytest

from cred_pipeline.runtime.sheets import read_sheet, write_sheet
from cred_utils.errors import CredError


def read(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
    return read_sheet(path, required=["id", "cost_usd"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [";", "\t", "|"])
def test_a_sheet_is_read_as_people_save_it(tmp_path, separator, encoding):
    text = "Costs, 2026\r\n\r\n ID ;Cost USD;\r\n0012;1,5;\r\n;;\r\ncafé;\r\n".replace(";", separator)
    sheet = read(tmp_path, text, encoding)
    assert sheet.cells["id"].to_dict() == {4: "0012", 6: "café"}
    assert sheet.numbers("cost_usd").dropna().to_dict() == {4: 1.5}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_text_survives_a_round_trip(tmp_path, suffix):
    texts = ["-0.12 points", "= 0.05", "NA", "3-1-12", "'=1", "'tis", "0012", 'a "b",\nc; d', "@x", "1e5"]
    write_sheet(path := tmp_path / f"sheet.{suffix}", pd.DataFrame({"quote": texts, "label": ""}))
    assert read_sheet(path, required=["quote", "label"]).cells["quote"].tolist() == texts


def test_a_csv_file_holds_no_formula(tmp_path):
    write_sheet(path := tmp_path / "sheet.csv", pd.DataFrame({"quote": ["= 0.05", "3-1-12"]}))
    assert path.read_text("utf-8-sig").splitlines() == ["quote", "'= 0.05", "'3-1-12"]


@pytest.mark.parametrize(
    ("cells", "whole", "values"),
    [(["1.234", "2,5"], False, [1234, 2.5]), (["1,234.5", "−2e-1"], False, [1234.5, -0.2]), (["1,234"], True, [1234])],
)
def test_the_column_settles_the_decimal_mark(tmp_path, cells, whole, values):
    sheet = read(tmp_path, "id;cost_usd\n" + "".join(f"a;{cell}\n" for cell in cells))
    assert sheet.numbers("cost_usd", whole=whole).tolist() == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id;cost_usd\na;1,234", "row 2.*two ways"),
        ("id;cost_usd\na;1,5\nb;1.5", "row 3.*decimal mark"),
        ("id,cost_usd\na,1,5", "row 2.*beyond the last column"),
        ('id,cost_usd\n"a,1\nb,2', "row 2.*never closed"),
        ("id,cost\na,1", "Missing: cost_usd"),
        ("id,cost_usd,ID\na,1,b", "appears twice"),
        ("", "no header row"),
    ],
)
def test_an_unclear_sheet_is_refused(tmp_path, text, message):
    with pytest.raises(CredError, match=message):
        read(tmp_path, text).numbers("cost_usd")


def test_row_numbers_and_empty_columns_are_skipped(tmp_path):
    (tmp_path / "a.csv").write_text(",id,,label\n0,a,,valid\n1,b,,valid\n")
    assert list(read_sheet(tmp_path / "a.csv", required=["id", "label"]).cells.id) == ["a", "b"]


def test_dollars_are_numbers_and_other_currencies_are_not(tmp_path):
    cells = ["$0.569", "$ 1,234.50", "0.5 $", "US$2", "USD 3", "4 usd", "-$1", ".25"]
    sheet = read(tmp_path, "id\tcost_usd\n" + "".join(f"a\t{cell}\n" for cell in cells))
    assert sheet.numbers("cost_usd").tolist() == [0.569, 1234.5, 0.5, 2, 3, 4, -1, 0.25]
    with pytest.raises(CredError, match="not a number"):
        read(tmp_path, "id,cost_usd\na,€1").numbers("cost_usd")
