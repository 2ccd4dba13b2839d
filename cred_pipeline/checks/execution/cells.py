"""The wording of a table's differing cells."""

from collections.abc import Sequence

from cred_pipeline.checks.result import DifferingCell


def list_cells(cells: Sequence[DifferingCell], other: str) -> str:
    """One sentence for each cell. `other` names the side that the paper is compared with."""
    return " ".join(
        f"{_position(cell)}: the paper has {cell.paper} and {other} has {cell.generated or 'no such cell'}."
        for cell in cells
    )


def _position(cell: DifferingCell) -> str:
    """A number outside a table's grid has no column, and its row is its name."""
    return f"Row “{cell.row}”, column “{cell.column}”" if cell.column else f"At “{cell.row}”"
