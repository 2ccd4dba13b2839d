"""Tables as people save them, in CSV or Excel. Every cell is text, and keeps the row number that its owner sees."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path
from zipfile import BadZipFile

import openpyxl
import pandas as pd
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.datavalidation import DataValidation

from cred_pipeline.runtime.files import read_text, write_file
from cred_utils.errors import CredError

Rows = list[tuple[int, list[str]]]

_NARROWEST, _WIDEST = 12, 70  # a column in characters: room to type in, yet several fit on a screen
# What a spreadsheet turns into a formula, a number or a date on opening a CSV file. An apostrophe in front stops it.
_CONVERTED = re.compile(r"'*(?:\s*[=+\-@]|\d[\d\-/.,:eE ]*$)")
# Put after a text file's last row. An open quotation mark swallows it, along with the rows in between.
_END = "(end of file)"
_NUMBER = {
    mark: re.compile(rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[+-]?\d+)?")
    for mark, group in ((".", ",' "), (",", ".' "))
}
_DOLLARS = re.compile(r"^([+-]?)(?:(?:us ?)?\$|usd) *| *(?:(?:us ?)?\$|usd)$")


@dataclass(frozen=True)
class Sheet:
    """`cells` holds stripped text ("" if empty) under lower_case column names, and is indexed by row number."""

    path: Path
    cells: pd.DataFrame
    separator: str | None  # None for Excel

    def fault(self, row: int, cause: str) -> CredError:
        return CredError(f"{self.path}, row {row}: {cause}")

    def numbers(self, column: str, *, whole: bool = False) -> pd.Series:
        """A column as floats, NaN where it is empty, `NA` or absent. A dollar sign or `USD` is ignored.

        The decimal mark is the one that fits every cell. Where both fit and differ, as in `1,234`, the cell is
        refused, except that a point is a decimal point in a file that is not separated by semicolons.
        """
        texts = self.cells.get(column, pd.Series("", index=self.cells.index))
        texts = texts[~texts.str.lower().isin(["", "na", "n/a", "nan"])]
        marks = [".", ","]
        for row, text in texts.items():
            if not (fitting := [mark for mark in marks if _number(text, mark, whole) is not None]):
                kind = "a whole number" if whole else "a number"
                if any(_number(text, mark, whole) is not None for mark in ".,"):
                    kind += " with the same decimal mark as the rows above"
                raise self.fault(row, f"{column} '{text}' is not {kind}.")
            marks = fitting
        for row, text in texts.items():
            unclear = len({_number(text, mark, whole) for mark in marks}) > 1
            if unclear and ("," in text or self.separator == ";"):
                raise self.fault(row, f"{column} '{text}' can be read in two ways. Leave out thousands separators.")
        values = [_number(text, marks[0], whole) for text in texts]
        return pd.Series(values, index=texts.index, dtype=float, name=column).reindex(self.cells.index)


def _number(text: str, mark: str, whole: bool) -> float | None:
    text = re.sub(r"\s", " ", text.lower()).replace("−", "-").replace("’", "'")
    text = _DOLLARS.sub(r"\1", text)
    if not _NUMBER[mark].fullmatch(text):
        return None
    value = float(re.sub(rf"[^\de+\-{mark}]", "", text).replace(",", "."))
    return None if whole and not value.is_integer() else value


def read_sheet(path: Path, *, required: Sequence[str]) -> Sheet:
    """Read the table whose header names the `required` columns, in any letter case and order.

    Rows above the header, blank rows and repeats of the header are skipped. A workbook must hold one such table, on
    whichever worksheet.
    """
    found = []
    nearest: set[str] = set()
    for separator, rows in _readings(path):
        for position, (_, cells) in enumerate(rows):
            named = set(required) & set(map(_name, cells))
            nearest = max(nearest, named, key=len)
            if named == set(required) and any(cells):
                found.append((separator, rows[position:]))
                break
    if not found:
        missing = ", ".join(name for name in required if name not in nearest)
        raise CredError(f"{path} has no header row with the columns {', '.join(required)}. Missing: {missing}.")
    if len(found) > 1 and found[0][0] is None:
        raise CredError(f"{path} has {len(found)} worksheets with these columns. Keep one.")
    separator, rows = max(found, key=lambda reading: len(reading[1][0][1]))
    if separator and (last := rows.pop())[1] != [_END]:
        raise CredError(f"{path}, row {last[0]}: a quotation mark is never closed.")
    return Sheet(path, _table(path, rows), separator)


def _name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().lower())


def _table(path: Path, rows: Rows) -> pd.DataFrame:
    top, names = rows[0][0], [_name(cell) for cell in rows[0][1]]
    columns = [name for name in names if name]
    for name in columns:
        if columns.count(name) > 1:
            raise CredError(f"{path}, row {top}: the column '{name}' appears twice. Keep one.")
    body = {}
    for number, cells in rows[1:]:
        if not any(cells) or [_name(cell) for cell in cells] == names:
            continue
        if any(cells[len(names) :]):
            fix = "Name the column, or put quotation marks around text that holds the separator."
            raise CredError(f"{path}, row {number}: a cell lies beyond the last column. {fix}")
        cells = cells + [""] * (len(names) - len(cells))
        body[number] = [cell for name, cell in zip(names, cells, strict=False) if name]
    return pd.DataFrame(list(body.values()), index=pd.Index(list(body), name="row"), columns=columns, dtype=str)


def _readings(path: Path) -> Iterator[tuple[str | None, Rows]]:
    """The rows of each worksheet, or of a text file under each usual separator."""
    if path.suffix.lower() in {".xls", ".ods", ".numbers"}:
        raise CredError(f"{path} is in a format that CRED does not read. Save it as .xlsx or .csv.")
    if path.suffix.lower() in {".xlsx", ".xlsm"}:
        try:
            book = openpyxl.load_workbook(path, data_only=True)
        except (OSError, BadZipFile, KeyError, ValueError, SyntaxError) as fault:
            raise CredError(f"Cannot read {path} as a workbook ({fault}). Save it again as .xlsx or .csv.") from fault
        for page in book.worksheets:
            yield None, [(number, [_text(cell) for cell in row]) for number, row in enumerate(page.values, 1)]
        return
    text = read_text(path)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for separator in ",;\t|":
        table = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=separator, skipinitialspace=True)
        yield separator, [(number, [_unguard(cell.strip()) for cell in row]) for number, row in enumerate(table, 1)]


def _unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _CONVERTED.match(text) else text


def _text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else str(value).strip()


def write_sheet(path: Path, table: pd.DataFrame, *, choices: dict[str, Sequence[str]] | None = None) -> None:
    """Write `.xlsx` or `.csv` so that a spreadsheet shows text as text, and `read_sheet` gives it back.

    In Excel, each column in `choices` gets a drop-down list.
    """
    rows = [list(table.columns), *table.astype(object).where(table.notna(), "").to_numpy().tolist()]
    if path.suffix.lower() == ".csv":
        text = io.StringIO()
        for row in rows:
            csv.writer(text).writerow(f"'{c}" if isinstance(c, str) and _CONVERTED.match(c) else c for c in row)
        write_file(path, "\ufeff" + text.getvalue())  # without the mark, Excel does not read UTF-8
    elif path.suffix.lower() == ".xlsx":
        write_file(path, _workbook(rows, choices or {}))
    else:
        raise CredError(f"Cannot write {path}: a sheet's name ends in .xlsx or .csv.")


def _workbook(rows: list[list[object]], choices: dict[str, Sequence[str]]) -> bytes:
    book = openpyxl.Workbook()
    page = book.active
    page.freeze_panes = "A2"
    for column, values in enumerate(zip(*rows, strict=True), 1):
        for row, value in enumerate(values, 1):
            cell = page.cell(row, column, ILLEGAL_CHARACTERS_RE.sub(" ", value) if isinstance(value, str) else value)
            cell.alignment, cell.font = Alignment(wrap_text=True, vertical="top"), Font(bold=row == 1)
            if isinstance(value, str) and value:
                cell.data_type, cell.number_format = "s", "@"
        letter = cell.column_letter
        page.column_dimensions[letter].width = min(_WIDEST, max(_NARROWEST, *(len(str(each)) + 2 for each in values)))
        if options := choices.get(str(values[0])):
            rule = DataValidation(type="list", formula1=f'"{",".join(options)}"', sqref=f"{letter}2:{letter}{row + 1}")
            page.add_data_validation(rule)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()
