"""What the page shows of one place: the text around its quote, and the table that the quote lies in."""

import re
from collections.abc import Iterator

from cred_pipeline.checks.excerpt import excerpt
from cred_pipeline.checks.merge import span_of
from cred_pipeline.package.tables import Cell, Table, paper_tables, source_tables
from cred_pipeline.report.contents import Contents, Data, place_of

NEAR_ROWS = 4  # shown on each side of a marked row


def pane(contents: Contents, finding: Data, place: Data) -> Data:
    """`table` is None unless the quote covers cells of one."""
    shown: Data = {"excerpt": excerpt(place_of(place), contents.texts), "table": None}
    span, package = span_of(place_of(place), contents.texts), contents.package
    if span is None:
        return shown
    file, start, end = span
    loose = [table for source in package.loose_tables if source.path == file for table in source_tables(source)]
    for table in (*paper_tables(package), *loose):
        cells = [cell for row in table.rows for cell in row.cells]
        if quoted := [cell for cell in cells if cell.source.path == file and cell.start < end and start < cell.end]:
            differing = [cell for cell in cells if any(_is(cell, each) for each in finding["cells"])]
            if not finding["cells"]:
                named = re.findall(r"\d*\.\d+|\d[\d,]*\d", finding["rationale"])
                differing = [cell for cell in quoted if cell.is_numeric and cell.text.strip("()[]*−-") in named]
            rows = list(_rows(contents, table, quoted, differing))
            return shown | {"table": {"number": table.number, "caption": contents.hide(table.caption), "rows": rows}}
    return shown


def _is(cell: Cell, differing: Data) -> bool:
    """After a run, a differing cell's place is its whole line, and its column may be a number or a heading."""
    for place, text in ((differing["place"], differing["paper"]), (differing["counterpart"], differing["generated"])):
        if place and (cell.place.file, cell.place.line, cell.text) == (place["file"], place["line"], text):
            return not differing["column"].isdigit() or differing["column"] in (str(cell.column), *cell.headers)
    return False


def _rows(contents: Contents, table: Table, quoted: list[Cell], differing: list[Cell]) -> Iterator[Data]:
    """Empty cells are filled in. A row that is far from any marked one has no cells, unless it is a heading."""
    width = max(cell.column + cell.span for row in table.rows for cell in row.cells)
    marked = {cell.row for cell in quoted + differing}
    for index, row in enumerate(table.rows):
        cells: list[Data] = []
        if row.kind in {"header", "panel"} or any(abs(index - each) <= NEAR_ROWS for each in marked):
            for column in range(width):
                if (cell := row.at(column)) is None:
                    cells.append({"text": "", "span": 1, "quoted": False, "differs": False})
                elif cell.column == column:
                    marks = {"quoted": cell in quoted, "differs": cell in differing}
                    cells.append({"text": contents.hide(cell.text), "span": cell.span} | marks)
        yield {"kind": row.kind, "cells": cells}
