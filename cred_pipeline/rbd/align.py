"""Pairs the cells of a table in the paper with those of a generated table, which may be laid out differently."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

from cred_pipeline.package.tables import Cell, Row, Table
from cred_pipeline.rbd.cells import MARKS, MAX_EXCESS, TELLING_DIGITS, agree, band, digits, headings, key, values

Pair = tuple[Cell, Cell]


@dataclass(frozen=True)
class Alignment:
    """`pairs` holds the paper's cell and then the generated one. `left_over` are the paper's cells with no partner."""

    paper: Table
    generated: Table
    pairs: tuple[Pair, ...]
    left_over: tuple[Cell, ...]

    @cached_property
    def differing(self) -> tuple[Pair, ...]:
        return tuple(pair for pair in self.pairs if not agree(*pair) or self._stars_conflict(*pair))

    @property
    def agreeing(self) -> int:
        return len(self.pairs) - len(self.differing)

    @cached_property
    def is_named(self) -> bool:
        """Whether the two tables have one label or one caption."""
        return same_name(self.paper, self.generated)

    def _stars_conflict(self, ours: Cell, theirs: Cell) -> bool:
        """Whether no p-value could give both. Where only one table has a legend, nothing can be said."""
        our_legend, their_legend = self.paper.legend, self.generated.legend
        if bool(our_legend) != bool(their_legend) or not (is_starred(self.paper) and is_starred(self.generated)):
            return False
        if not any(cell.stars for cell in self.paper.cells):  # it may show significance in another way
            return False
        if not our_legend or our_legend == their_legend:
            return ours.stars != theirs.stars
        (low, high), (other_low, other_high) = band(ours.stars, our_legend), band(theirs.stars, their_legend)
        return high <= other_low or other_high <= low


@lru_cache(maxsize=8)
def is_starred(table: Table) -> bool:
    """Whether a table marks significance, so that a cell without stars says something too."""
    return bool(table.legend) or any(cell.stars for cell in table.cells)


def same_name(ours: Table, theirs: Table) -> bool:
    """Whether two tables have one label or one caption."""
    return ours.label == theirs.label != "" or key(ours.caption) == key(theirs.caption) != ""


def counterpart(table: Table, candidates: Sequence[Table]) -> Alignment | None:
    """The generated table that a typed one was copied from, by its label or caption, or else by its numbers."""
    found = counterparts(table, candidates)
    return found[0] if found else None


def counterparts(table: Table, candidates: Sequence[Table]) -> list[Alignment]:
    """Best first. Most cells must agree, unless the two have one name. A small table may differ in one cell."""
    printed = {number.value for cell in table.cells for number in cell.numbers}
    labels = {key(row.label) for row in table.rows} - {""}
    found = []
    for other in candidates:
        named = same_name(table, other)
        related = any(key(row.label) in labels for row in other.rows)
        is_near = len(other.rows) <= MAX_EXCESS * len(table.rows)
        if named or related or (is_near and any(n.value in printed for cell in other.cells for n in cell.numbers)):
            alignment = align(table, other)
            size = len(alignment.pairs) + len(alignment.left_over)
            is_copy = alignment.agreeing >= max(min(size, 4), 0.6 * len(alignment.pairs), 0.4 * size)
            shared = digits(number for pair in alignment.pairs if agree(*pair) for number in pair[0].numbers)
            is_copy |= alignment.agreeing == size - 1 and shared >= TELLING_DIGITS
            if alignment.pairs and (is_copy or (named and len(alignment.pairs) >= 0.5 * size)):
                found.append(alignment)
    return sorted(found, key=lambda a: (a.is_named and not a.differing, a.agreeing, a.is_named), reverse=True)


def align_by_position(paper: Table, generated: Table) -> Alignment | None:
    """For two versions of one file. None if rows or columns came, went or moved."""
    ours, theirs = (
        [cell for row in table.rows if row.kind != "note" for cell in row.cells if _is_value(cell)]
        for table in (paper, generated)
    )
    if [cell.column for cell in ours] != [cell.column for cell in theirs]:
        return None
    pairs = tuple(zip(ours, theirs, strict=True))
    return None if moved_label(pairs, generated) else Alignment(paper, generated, pairs, ())


def moved_label(pairs: tuple[Pair, ...], generated: Table) -> Cell | None:
    """The first of the paper's cells whose label, panel or heading belongs to other cells of the generated table."""
    labels = {key(text) for cell in generated.cells for text in (cell.row_label, cell.panel) if key(text)}
    columns = {heading for cell in generated.cells if cell.column for heading in headings(cell)}
    for ours, theirs in pairs:
        rows = {key(ours.row_label), key(ours.panel)} - {key(theirs.row_label), key(theirs.panel)}
        if rows & labels or (headings(ours) - headings(theirs)) & columns:
            return ours
    return None


def _is_value(cell: Cell) -> bool:
    return cell.is_numeric or (bool(cell.column) and cell.text.lower() in MARKS)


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


def _shared(ours: Row, theirs: Row) -> float:
    """The share of a row's telling numbers that the other row also holds."""
    telling = [cell for cell in values(ours) if digits(cell.numbers[:1]) > 1]
    others = values(theirs)
    return sum(any(agree(cell, other) for other in others) for cell in telling) / max(len(telling), 1)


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
                score = shared + (3 if same else 0) + (1 if in_place else 0)
                candidates.append((-score, distance, i, j))
    pairs = []
    for i, j in sorted(_best_first(candidates).items()):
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
    names: tuple[dict[int, set[str]], dict[int, set[str]]] = ({}, {})
    votes: Counter[tuple[int, int]] = Counter()
    sizes: Counter[int] = Counter()
    for pair in rows:
        for row, found in zip(pair, names, strict=True):
            for cell in values(row):
                found.setdefault(cell.column, headings(cell))
        for cell in (cell for cell in values(pair[0]) if cell.is_numeric):
            sizes[cell.column] += 1
            votes.update((cell.column, other.column) for other in values(pair[1]) if agree(cell, other))
    ours, theirs = map(sorted, names)
    candidates = []
    for place, column in enumerate(ours):
        for other_place, other in enumerate(theirs):
            share = votes[column, other] / max(sizes[column], 1)
            named = names[0][column] == names[1][other] != set()
            in_place = len(ours) == len(theirs) and place == other_place
            unnamed = not names[0][column] or not names[1][other]
            related = unnamed or any(_is_reworded(a, b) for a in names[0][column] for b in names[1][other])
            if (
                named
                or share > 0.5
                or (in_place and (related or share > 0))
                or (same_label and place == other_place == 0)
            ):
                score = 2 * share + (2 if named else 0) + (0.5 if in_place else 0)
                candidates.append((-score, abs(place - other_place), column, other))
    return _best_first(candidates)


def _best_first(candidates: list[tuple[float, int, int, int]]) -> dict[int, int]:
    """Each candidate is a rank, a distance and two indices. No index is paired twice."""
    chosen: dict[int, int] = {}
    for _, _, ours, theirs in sorted(candidates):
        if ours not in chosen and theirs not in chosen.values():
            chosen[ours] = theirs
    return chosen
