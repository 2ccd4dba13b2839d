"""What the page shows of one place: the text around its quote, and the table that the quote lies in."""

import re
from collections.abc import Iterator

from cred_pipeline.checks.excerpt import excerpt
from cred_pipeline.checks.merge import span_of
from cred_pipeline.checks.places import column_name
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
            differing = [cell for each in finding["cells"] for cell in _cells_of(each, cells)]
            if not finding["cells"]:
                named = re.findall(r"\d*\.\d+|\d[\d,]*\d", finding["rationale"])
                differing = [cell for cell in quoted if cell.is_numeric and cell.text.strip("()[]*−-") in named]
            rows = list(_rows(contents, table, quoted, differing))
            number = None if table in loose else table.number
            return shown | {"table": {"number": number, "caption": contents.hide(table.caption), "rows": rows}}
    return shown


def _cells_of(differing: Data, cells: list[Cell]) -> list[Cell]:
    """A place gives only the line. Where a line prints one value twice, the column must settle it."""
    sides = [(differing["place"], differing["paper"]), (differing["counterpart"], differing["generated"])]
    wanted = [(place["file"], place["line"], text) for place, text in sides if place]
    found = [cell for cell in cells if (cell.place.file, cell.place.line, cell.text) in wanted]
    if len(found) > 1:
        return [cell for cell in found if differing["column"] in (column_name(cell), str(cell.column))]
    return found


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
