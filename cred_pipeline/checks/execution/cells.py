"""The wording of a table's differing cells."""

from collections.abc import Sequence

from cred_pipeline.checks.result import DifferingCell


def list_cells(cells: Sequence[DifferingCell], other: str) -> str:
    """One sentence for each cell. `other` names the side that the paper is compared with."""
    return " ".join(
        f"Row “{cell.row}”, column “{cell.column}”: the paper has {cell.paper} "
        f"and {other} has {cell.generated or 'no such cell'}."
        for cell in cells
    )
