"""Reads the tables of files that code wrote: LaTeX, CSV, Excel, HTML, Markdown and plain text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import openpyxl
from bs4 import BeautifulSoup

from cred_pipeline.package.folder import MAX_TEXT_BYTES, list_files, suffix
from cred_pipeline.package.source import Source
from cred_pipeline.runtime.files import decode

SUFFIXES = {".tex", ".csv", ".tsv", ".xlsx", ".xls", ".html", ".htm", ".md", ".txt"}
MAX_CELLS = 5_000  # a larger grid is data, and no table
MAX_CHARACTERS = 3_000_000  # of a file, or of a workbook once it is unpacked

Grid = list[list[str]]

_FIELD = re.compile(r"[^\s|]+(?: [^\s|]+)*")
_BETWEEN_NUMBERS = re.compile(r"(?<=[\d)*]) (?=[-−(<]?\.?\d)")


def read_folder(folder: Path, names: Iterable[str] | None = None) -> list[tuple[str, bytes]]:
    """The files that may hold results, smallest first, as far as the limit on text allows."""
    names = list_files(folder) if names is None else names
    sizes = {name: (folder / name).stat().st_size for name in names if suffix(name) in SUFFIXES}
    files, room = [], MAX_TEXT_BYTES
    for name in sorted(sizes, key=sizes.__getitem__):
        if (room := room - sizes[name]) >= 0:
            files.append((name, (folder / name).read_bytes()))
    return files


def as_sources(files: Iterable[tuple[str, bytes]]) -> list[Source]:
    """Each file's text. A workbook becomes tab-separated text, with a form feed after each sheet."""
    known = (each for each in files if suffix(each[0]) in SUFFIXES)
    return [Source(name, _workbook(data) if suffix(name) == ".xlsx" else decode(data)) for name, data in known]


def as_latex(source: Source, max_cells: int = MAX_CELLS) -> Source:
    """The file's tables as tabulars, so that one reader serves all formats. Rows of a text file keep their lines."""
    if source.suffix not in SUFFIXES - {".tex", ".md"} or "\\begin{tabular" in source.text:
        return source
    parts = []
    for grid in _grids(source) if len(source.text) <= MAX_CHARACTERS else ():
        if sum(map(len, grid)) > max_cells:
            continue
        rows = [" & ".join(map(_escaped, row)) + " \\\\\n" for row in _without_counter(grid)]
        parts.append("\\begin{tabular}{l}" + "".join(rows) + "\\end{tabular}")
    return Source(source.path, "".join(parts))


def _workbook(data: bytes) -> str:
    """Empty for a workbook that is broken or too large to be tables."""
    text = io.StringIO()
    try:
        if sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_CHARACTERS:
            return ""
        with warnings.catch_warnings(action="ignore"):  # of charts and styles, which are not needed
            book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
        for sheet in book:
            if sheet.max_row * sheet.max_column <= MAX_CELLS:
                csv.writer(text, "excel-tab", lineterminator="\n").writerows(sheet.values)
                text.write("\f")
    except Exception:  # openpyxl raises many kinds, and the file is the package's
        return ""
    return text.getvalue()


def _grids(source: Source) -> Iterator[Grid]:
    if source.suffix in (".html", ".htm", ".xls") and "<table" in source.text.lower():
        yield from _html(source.text)
    elif source.suffix == ".txt" and "\t" not in source.text:
        yield from map(_aligned, re.split(r"(?<=\n\n)(?=\n)", source.text))
    elif source.suffix not in (".html", ".htm") and "\0" not in source.text:
        yield from map(_delimited, source.text.split("\f"))


def _delimited(text: str) -> Grid:
    """Stata writes ="0.41" to keep Excel from reading a cell. Semicolons go with decimal commas."""
    unquoted = re.sub(r'"[^"]*"', "", text[:10_000])
    lines = [line for line in unquoted.splitlines() if line.strip()]
    delimiter = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
    if delimiter == ";" and not re.search(r"\d\.\d", text):
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    try:
        return list(csv.reader(io.StringIO(re.sub(r'(?m)(^|[,;\t])="', r'\1"', text)), delimiter=delimiter))
    except csv.Error:  # a field of more than 128 kB
        return []


def _aligned(text: str) -> Grid:
    """Columns set off by spaces. Each field goes to the column of the fullest row of numbers that is nearest."""
    lines = [line if re.search(r"[^\W_]", line) else "" for line in text.splitlines()]
    rows = [list(_FIELD.finditer(_BETWEEN_NUMBERS.sub("|", line))) for line in lines]
    fullest = max(rows, key=lambda row: sum(bool(re.search(r"\d", field[0])) for field in row[1:]), default=[])
    centres = [sum(field.span()) for field in fullest if field.start() > 3]
    grid = []
    for row in rows:
        has_label = row and (not centres or row[0].start() < 2 or sum(row[0].span()) < centres[0] / 2)
        cells = [row.pop(0)[0] if has_label else ""]
        for field in row:
            nearest = min(range(len(centres)), key=lambda at: abs(centres[at] - sum(field.span())), default=0)
            cells += [""] * (nearest + 1 - len(cells)) + [field[0]]
        grid.append(cells)
    return grid


def _html(text: str) -> Iterator[Grid]:
    for table in BeautifulSoup(text, "lxml").find_all("table"):
        grid = []
        for row in table.find_all("tr"):
            cells = []
            for cell in row.find_all(["td", "th"]):
                span = re.fullmatch(r"[1-9]\d?", str(cell.get("colspan")))
                cells += [cell.get_text(" " if cell.br else "")] + [""] * (int(span[0]) - 1 if span else 0)
            grid.append(cells)
        yield grid


def _without_counter(grid: Grid) -> Grid:
    """Without leading columns that are empty, or that only count the rows, as R and pandas write them."""
    while any(len(row) > 1 for row in grid):
        first = [row[0].strip() for row in grid if row]
        counts = [[""] + [str(at) for at in range(start, start + len(first) - 1)] for start in (0, 1)]
        if any(first) and first not in counts:
            break
        grid = [row[1:] for row in grid]
    return grid


def _escaped(text: str) -> str:
    text = " ".join(re.sub(r"[\\{}~]", " ", text).split())
    return "{" + re.sub(r"[&%$#_]", r"\\\g<0>", text) + "}"
