"""Finds a typed table in an output of another shape, such as one with a row for each coefficient."""

from dataclasses import replace
from functools import cache, lru_cache

from cred_pipeline.package.numbers import Number
from cred_pipeline.package.tables import Cell, Table
from cred_pipeline.rbd.align import Alignment
from cred_pipeline.rbd.cells import TELLING_DIGITS, digits, headings, key, same_number, values

MAX_PLACEBO_SHARE = 0.1

# An estimate is a cell and those under it. Each of its numbers comes with the cell that prints it.
Estimate = list[tuple[Cell, Number]]


def find_in(paper: Table, generated: Table) -> Alignment | None:
    """Each row of the paper must lie, in order, along one row or one column of the output.

    An output with enough numbers holds any table. So each number is changed in turn, and there is no alignment if
    more than a few of these placebos are found too.
    """
    finder, rows = _finder(generated), _estimates(paper)
    if digits(number for row in rows for estimate in row for _, number in estimate) < TELLING_DIGITS:
        return None
    found: dict[Cell, list[Cell]] = {}
    for row in rows:
        places = finder.row(row)
        if places is None:
            return None
        for (cell, _), place in zip((each for estimate in row for each in estimate), places, strict=True):
            found.setdefault(cell, []).append(place)
    placebos = [finder.row(changed) is not None for row in rows for changed in _placebos(row)]
    if sum(placebos) > MAX_PLACEBO_SHARE * len(placebos):
        return None
    pairs = []
    for cell, places in found.items():
        numbers = tuple(place.numbers[0] for place in places)
        other = replace(places[0], numbers=numbers, row_label=cell.row_label, headers=cell.headers, panel=cell.panel)
        pairs.append((cell, other))
    return Alignment(paper, generated, tuple(pairs), ())


def _estimates(paper: Table) -> list[list[Estimate]]:
    rows: dict[int, dict[int, Estimate]] = {}
    for index, row in enumerate(paper.rows):
        for cell in (cell for cell in values(row) if cell.numbers):
            columns = rows.setdefault(index if row.parent is None else row.parent, {})
            columns.setdefault(cell.column, []).extend((cell, number) for number in cell.numbers)
    return [list(columns.values()) for columns in rows.values()]


def _placebos(row: list[Estimate]) -> list[list[Estimate]]:
    """The row with one number at a time moved by three in its last digit."""
    placebos = []
    for place, estimate in enumerate(row):
        for at, (cell, number) in enumerate(estimate):
            low, high = number.interval
            changed = [*estimate[:at], (cell, replace(number, value=number.value + 3 * (high - low)))]
            placebos.append([*row[:place], changed + estimate[at + 1 :], *row[place + 1 :]])
    return placebos


class _Finder:
    """Where the output uses one of the paper's labels or headings, the number must stand with that name."""

    def __init__(self, generated: Table) -> None:
        self.numbers: list[tuple[Cell, set[str]]] = []
        for row in generated.rows:
            words = {key(cell.text) for cell in row.cells if not cell.is_numeric}
            for cell in (cell for cell in row.cells if cell.is_numeric and row.kind in ("data", "under")):
                names = (words | headings(cell) | {key(cell.row_label)}) - {""}
                self.numbers += [(replace(cell, numbers=(number,)), names) for number in cell.numbers]
        self.names = {name for _, names in self.numbers for name in names}
        self.places = cache(self._places)

    def _places(self, cell: Cell, number: Number) -> list[Cell]:
        wanted = ({key(cell.row_label)} | headings(cell)) & self.names
        return [place for place, names in self.numbers if wanted <= names and same_number(number, place.numbers[0])]

    def row(self, row: list[Estimate]) -> list[Cell] | None:
        """A place for each number of the row, or None."""
        options = [self._estimate(estimate) for estimate in row]
        for first in options[0]:
            for line in ("row", "column"):
                chain = [first]
                for later in options[1:]:
                    last = chain[-1][0]
                    in_line = (each for each in later if getattr(each[0], line) == getattr(last, line))
                    chain += [each for each in in_line if each[0].start > last.start][:1]
                if len(chain) == len(row):
                    return [place for estimate in chain for place in estimate]
        return None

    def _estimate(self, estimate: Estimate) -> list[list[Cell]]:
        """Every way to place an estimate so that each number lies right of the one before, or just below it."""
        ways = [[place] for place in self.places(*estimate[0])]
        for each in estimate[1:]:
            longer = ([[*way, place] for place in self.places(*each) if _follows(way[-1], place)] for way in ways)
            ways = [options[0] for options in longer if options]
        return ways


_finder = lru_cache(maxsize=256)(_Finder)


def _follows(first: Cell, second: Cell) -> bool:
    if first.row == second.row:
        return first.numbers[0].start < second.numbers[0].start
    return (second.row, second.column) == (first.row + 1, first.column)
