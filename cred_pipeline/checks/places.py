"""Where a finding about a table points."""

from cred_pipeline.package.tables import Cell, Table
from cred_utils.codebook import Place
from cred_utils.matcher import MAX_QUOTE


def table_place(table: Table) -> Place:
    """The table's first line."""
    return table.source.line_place(table.source.line_of(table.start), MAX_QUOTE)


def rows_place(table: Table, cells: list[Cell]) -> Place:
    """The rows of these cells, as far as they fit in one quote with the first cell."""
    first = cells[0]
    around = [cell for each in cells for cell in table.rows[each.row].cells if cell.source == first.source]
    start = min((cell.start for cell in around if first.end - cell.start <= MAX_QUOTE), default=first.start)
    end = max((cell.end for cell in around if cell.end - start <= MAX_QUOTE), default=first.end)
    return first.source.place(start, end)


def column_name(cell: Cell) -> str:
    """The headings above a cell, or else its position after the row's label."""
    return " / ".join(cell.headers) or str(cell.column)


def cell_name(cell: Cell) -> str:
    name = f"row “{cell.row_label}”, column “{column_name(cell)}”"
    return f"“{cell.panel}”, {name}" if cell.panel else name
