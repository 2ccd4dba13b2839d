"""What the audit states, and under which headings."""

from collections.abc import Iterable
from dataclasses import dataclass

HEADINGS = {
    "entry_point": "Entry point",
    "run_order": "Run order",
    "absolute_path": "Absolute paths",
    "missing_input": "Inputs that are neither shipped nor written",
    "library": "Libraries used",
    "undeclared_library": "Libraries that are not declared",
    "no_seed": "Random draws with no seed",
    "secret": "Keys and passwords",
    "output": "Scripts that write the tables and figures",
    "no_script": "Tables and figures with no script",
    "readme": "README",
    "not_followed": "What the audit could not follow",
}
FOR_AUTHORS = {"absolute_path", "missing_input", "undeclared_library", "no_seed", "secret", "no_script", "readme"}


@dataclass(frozen=True)
class Fact:
    """`kind` is a key of HEADINGS. A fact about the whole package has "" for `file` and None for `line`."""

    kind: str
    file: str
    line: int | None
    detail: str


def some(names: Iterable[str], most: int = 5) -> str:
    """The first few distinct names, and how many more there are."""
    distinct = list(dict.fromkeys(names))
    shown = ", ".join(distinct[:most])
    return f"{shown} and {len(distinct) - most} more" if len(distinct) > most else shown
