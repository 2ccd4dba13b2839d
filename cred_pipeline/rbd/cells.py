"""Whether two printed cells say the same: their numbers, marks and stars."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal

from cred_pipeline.package.numbers import Number
from cred_pipeline.package.tables import Cell, Row

MARKS = {"yes": True, "y": True, "✓": True, "x": True, "no": False, "n": False}
MAX_EXCESS = 4  # an output of more than this many times a table's size may hold its numbers by chance
TELLING_DIGITS = 6  # fewer may agree by chance
UNROUNDED_DIGITS = 9  # no table is rounded to this many, and the last of them depend on the machine

_SAME_LABEL = dict.fromkeys(["n", "obs", "nobs", "numobs", "noobservations", "numberofobservations"], "observations")
_PERCENT = re.compile(r"(?<![0-9])(?<![0-9] )%")  # a unit, as that of "95% CI" is not

Legend = dict[int, Decimal]


def values(row: Row) -> list[Cell]:
    """The cells of a row that a rerun could change: numbers, and marks such as Yes."""
    if row.kind not in ("data", "under"):
        return []
    return [cell for cell in row.cells if cell.column and (cell.is_numeric or cell.text.lower() in MARKS)]


def key(text: str) -> str:
    """A label without case, spaces or punctuation."""
    plain = re.sub(r"[\W_]+", "", text.lower())
    return _SAME_LABEL.get(plain, plain)


def headings(cell: Cell) -> set[str]:
    """The keys of the headers above a cell, without column numbers."""
    return {key(text) for text in cell.headers if not re.fullmatch(r"\(\d+\)|\W*", text)}


def digits(numbers: Iterable[Number]) -> int:
    """The significant digits of the distinct numbers. Each makes agreement by chance ten times less likely."""
    return sum(len(value.as_tuple().digits) for value in {number.value for number in numbers})


def same_number(ours: Number, theirs: Number) -> bool:
    """Whether both can be roundings of one value. Two unrounded decimals need agree only to one part in 10,000."""
    if ours.agrees(theirs):
        return True
    unrounded = all(each.precision > 4 and digits([each]) >= UNROUNDED_DIGITS for each in (ours, theirs))
    return unrounded and math.isclose(ours.value, theirs.value, rel_tol=1e-4, abs_tol=1e-10)


def agree(ours: Cell, theirs: Cell) -> bool:
    """Whether the numbers or marks agree. Stars are left aside."""
    if not ours.numbers and not theirs.numbers:
        return MARKS.get(ours.text.lower(), ours.text) == MARKS.get(theirs.text.lower(), theirs.text)
    if len(ours.numbers) != len(theirs.numbers):
        return False
    if bound(ours) == bound(theirs):
        return any(agree_scaled(ours, theirs, power) for power in {0, _percent_power(ours, theirs)})
    if bound(ours) and bound(theirs):
        return False
    bounded, exact = (ours, theirs) if bound(ours) else (theirs, ours)
    low, high = exact.numbers[0].interval
    return low < bounded.numbers[0].value if bound(bounded) == "<" else high > bounded.numbers[0].value


def agree_scaled(ours: Cell, theirs: Cell, power: int) -> bool:
    """Whether our numbers are theirs times 10**power."""
    if not ours.numbers or len(ours.numbers) != len(theirs.numbers):
        return False
    scaled = [number.scaled(power) for number in theirs.numbers] if power else theirs.numbers
    return all(map(same_number, ours.numbers, scaled))


def is_finer(ours: Cell, theirs: Cell) -> bool:
    """For cells that agree: whether ours prints digits that theirs cannot confirm, as 0.412 does against 0.4."""
    if bound(theirs) and not bound(ours):
        return bool(ours.numbers[0].value)
    power = 0 if agree_scaled(ours, theirs, 0) else _percent_power(ours, theirs)
    pairs = zip(ours.numbers, (number.scaled(power) for number in theirs.numbers), strict=True)
    finer = (a.precision > b.precision and a.value != b.value and digits([b]) < UNROUNDED_DIGITS for a, b in pairs)
    return not bound(ours) and any(finer)


def confirms(theirs: Cell, ours: Cell) -> bool:
    """Whether the generated cell agrees with ours, in all the digits that ours prints."""
    return bool(ours.numbers) and agree(ours, theirs) and not is_finer(ours, theirs)


def band(stars: int, legend: Legend) -> tuple[Decimal, Decimal]:
    """The least and the greatest p-value that earn this many stars."""
    stricter = (level for count, level in legend.items() if count > stars)
    return max(stricter, default=Decimal(0)), legend.get(stars, Decimal(1))


def bound(cell: Cell) -> str:
    """The sign < or > of a cell that gives only a bound. Empty for any other."""
    return {"<": "<", "≤": "<", ">": ">", "≥": ">"}.get(cell.text.lstrip("([ ")[:1], "")


def _percent_power(ours: Cell, theirs: Cell) -> int:
    """2 if only our cell is said to be in percent, -2 if only theirs is, and else 0."""
    mine, other = (
        "%" in cell.text or any(map(_PERCENT.search, (cell.row_label, *cell.headers))) for cell in (ours, theirs)
    )
    if mine == other:
        return 0
    return 2 if mine else -2
