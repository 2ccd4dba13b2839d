"""Pairs the cells of a table in the paper with those of a generated table, which may be laid out differently."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from difflib import SequenceMatcher
from functools import cached_property

from cred_pipeline.package.tables import Cell, Row, Table

_MARKS = {"yes": True, "y": True, "✓": True, "x": True, "no": False, "n": False}
_SAME_LABEL = {
    "n": "observations",
    "obs": "observations",
    "numobs": "observations",
    "numberofobservations": "observations",
}


@dataclass(frozen=True)
class Alignment:
    """`pairs` holds the paper's cell and then the generated one. `left_over` are the paper's cells with no partner."""

    paper: Table
    generated: Table
    pairs: tuple[tuple[Cell, Cell], ...]
    left_over: tuple[Cell, ...]

    @cached_property
    def differing(self) -> tuple[tuple[Cell, Cell], ...]:
        starred = all(any(cell.stars for cell in table.cells) for table in (self.paper, self.generated))
        legends = self.paper.legend, self.generated.legend
        return tuple(
            (ours, theirs)
            for ours, theirs in self.pairs
            if not _agree(ours, theirs) or starred and not _stars_agree(ours.stars, theirs.stars, *legends)
        )

    @property
    def agreeing(self) -> int:
        return len(self.pairs) - len(self.differing)


def values(row: Row) -> list[Cell]:
    """The cells of a row that a rerun could change: numbers, and marks such as Yes."""
    if row.kind not in ("data", "under"):
        return []
    return [cell for cell in row.cells if cell.column and (cell.is_numeric or cell.text.lower() in _MARKS)]


def key(text: str) -> str:
    """A label without case, spaces or punctuation."""
    plain = re.sub(r"[\W_]+", "", text.lower())
    return _SAME_LABEL.get(plain, plain)


def align_by_position(paper: Table, generated: Table) -> Alignment | None:
    """For two versions of one file. None if rows or columns came or went."""
    ours, theirs = (
        [cell for row in table.rows for cell in row.cells if cell.numbers or cell.text.lower() in _MARKS]
        for table in (paper, generated)
    )
    ours, theirs = ([cell for cell in cells if cell.column or cell.is_numeric] for cells in (ours, theirs))
    if [cell.column for cell in ours] != [cell.column for cell in theirs]:
        return None
    return Alignment(paper, generated, tuple(zip(ours, theirs, strict=True)), ())


def align(paper: Table, generated: Table) -> Alignment:
    """Rows pair by label, then by their numbers. Columns pair by their numbers, then by heading, then by position."""
    rows = _rows(paper, generated)
    columns = _columns(rows, same_label=paper.label == generated.label != "")
    pairs = []
    for ours, theirs in rows:
        for cell in values(ours):
            other = theirs.at(columns.get(cell.column, -1))
            if len(values(ours)) == len(values(theirs)) == 1 and cell.span > 1:
                other = values(theirs)[0]
            if other and other in values(theirs) and len(other.numbers) == len(cell.numbers):
                pairs.append((cell, other))
    paired = {(cell.row, cell.column) for cell, _ in pairs}
    cells = (cell for row in paper.rows for cell in values(row) if cell.is_numeric)
    return Alignment(paper, generated, tuple(pairs), tuple(c for c in cells if (c.row, c.column) not in paired))


def _agree(ours: Cell, theirs: Cell) -> bool:
    if not ours.numbers or len(ours.numbers) != len(theirs.numbers):
        return not theirs.numbers and not ours.numbers and _MARKS[ours.text.lower()] == _MARKS[theirs.text.lower()]
    bounded = [cell.text.lstrip("([ ")[:1] in "<≤" for cell in (ours, theirs)]
    if bounded[0] != bounded[1]:
        bound, number = (ours, theirs) if bounded[0] else (theirs, ours)
        return number.numbers[0].interval[0] <= bound.numbers[0].value
    percent = ["%" in "".join([cell.text, cell.row_label, *cell.headers]) for cell in (ours, theirs)]
    return any(
        all(a.agrees(b.scaled(power)) for a, b in zip(ours.numbers, theirs.numbers, strict=True))
        for power in {0, 2 * (percent[0] - percent[1])}
    )


def _stars_agree(ours: int, theirs: int, our_legend: dict[int, Decimal], their_legend: dict[int, Decimal]) -> bool:
    """Whether one p-value could give both. Where only one table has a legend, nothing can be said."""
    if not our_legend or not their_legend:
        return ours == theirs or bool(our_legend or their_legend)

    def band(stars: int, legend: dict[int, Decimal]) -> tuple[Decimal, Decimal]:
        stricter = (level for count, level in legend.items() if count > stars)
        return max(stricter, default=Decimal(0)), legend.get(stars, Decimal(1))

    (low, high), (other_low, other_high) = band(ours, our_legend), band(theirs, their_legend)
    return low < other_high and other_low < high


def _shared(ours: Row, theirs: Row) -> float:
    """The share of a row's telling numbers that the other row also holds."""
    telling = [cell for cell in values(ours) if cell.numbers and len(cell.numbers[0].value.as_tuple().digits) > 1]
    return sum(any(_agree(cell, other) for other in values(theirs)) for cell in telling) / max(len(telling), 1)


def _rows(paper: Table, generated: Table) -> list[tuple[Row, Row]]:
    ours, theirs = (
        {index: row for index, row in enumerate(table.rows) if row.kind == "data" and values(row)}
        for table in (paper, generated)
    )
    our_labels, their_labels = (Counter(key(row.label) for row in rows.values()) for rows in (ours, theirs))
    places = [{index: place for place, index in enumerate(rows)} for rows in (ours, theirs)]
    candidates = []
    for i, row in ours.items():
        label = key(row.label)
        for j, other in theirs.items():
            distance = abs(places[0][i] - places[1][j])
            if len(ours) * len(theirs) > 10_000 and distance > 20:
                continue
            same = bool(label) and label == key(other.label)
            # A repeated label, such as one in each panel, is evidence only if both tables repeat it alike.
            same &= our_labels[label] == their_labels[label] or key(row.panel) == key(other.panel) != ""
            in_place = not distance and len(ours) == len(theirs) and _is_reworded(row.label, other.label)
            shared = _shared(row, other)
            if same or in_place or shared >= 0.5:
                candidates.append((-(2 * same + in_place + shared), distance, i, j))
    chosen: dict[int, int] = {}
    for _, _, i, j in sorted(candidates):
        if i not in chosen and j not in chosen.values():
            chosen[i] = j
    pairs = []
    for i, j in sorted(chosen.items()):
        pairs.append((ours[i], theirs[j]))
        below = [row for row in generated.rows[j : j + 5] if row.parent == j and values(row)]
        for row in (row for row in paper.rows[i : i + 5] if row.parent == i and values(row)):
            alike = [each for each in below if values(each)[0].bracket == values(row)[0].bracket]
            if alike := alike or [each for each in below if _shared(row, each) >= 0.5]:
                pairs.append((row, alike[0]))
                below.remove(alike[0])
    return pairs


def _is_reworded(ours: str, theirs: str) -> bool:
    same_numbers = re.findall(r"\d+", ours) == re.findall(r"\d+", theirs)
    return same_numbers and SequenceMatcher(None, key(ours), key(theirs)).ratio() >= 0.6


def _columns(rows: list[tuple[Row, Row]], *, same_label: bool) -> dict[int, int]:
    headings: tuple[dict[int, set[str]], dict[int, set[str]]] = ({}, {})
    votes: Counter[tuple[int, int]] = Counter()
    sizes: Counter[int] = Counter()
    for pair in rows:
        for row, found in zip(pair, headings, strict=True):
            for cell in values(row):
                found.setdefault(cell.column, {key(text) for text in cell.headers if not key(text).isdigit()})
        for cell in (cell for cell in values(pair[0]) if cell.is_numeric):
            sizes[cell.column] += 1
            votes.update((cell.column, other.column) for other in values(pair[1]) if _agree(cell, other))
    ours, theirs = map(sorted, headings)
    candidates = []
    for place, column in enumerate(ours):
        for other_place, other in enumerate(theirs):
            share = votes[column, other] / max(sizes[column], 1)
            named = headings[0][column] == headings[1][other] != set()
            in_place = len(ours) == len(theirs) and place == other_place
            unnamed = not headings[0][column] or not headings[1][other]
            related = unnamed or any(_is_reworded(a, b) for a in headings[0][column] for b in headings[1][other])
            if named or share > 0.5 or in_place and (related or share > 0) or same_label and place == other_place == 0:
                candidates.append((-(2 * share + 2 * named + 0.5 * in_place), abs(place - other_place), column, other))
    chosen: dict[int, int] = {}
    for _, _, column, other in sorted(candidates):
        if column not in chosen and other not in chosen.values():
            chosen[column] = other
    return chosen
