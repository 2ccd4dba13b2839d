"""Reads each estimate of a table with the statistics that stand under it, beside it or in its cell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cred_pipeline.checks.prose_table.arithmetic import size, two_sided_p
from cred_pipeline.checks.prose_table.statistics import (
    NAME,
    UNKNOWN,
    Reported,
    Statistic,
    drop_joint_statistics,
    relation_in,
)
from cred_pipeline.package.numbers import Number
from cred_pipeline.package.tables import Cell, Row, Table

_ENCLOSURES = {"(": r"parenthes|round bracket", "[": r"(?<!round )bracket", "±": "±"}
_LOOSEST_LEGEND = {1: 0.1, 2: 0.05, 3: 0.01}  # for a table with none; it never makes a finding about stars
_INLINE = re.compile(r"[^(\[±]*[0-9][^(\[±a-zA-Z]*([(\[±])[^(\[±a-zA-Z]*")


@dataclass(frozen=True, kw_only=True, eq=False)
class Entry(Reported):
    """An estimate in a table. `cells` holds its own cell and then those of its statistics."""

    estimate: Number
    table: Table
    cells: list[Cell]

    @property
    def cell(self) -> Cell:
        return self.cells[0]


def read_entries(table: Table, quotes: Sequence[Reported]) -> list[Entry]:
    """Every number of the table that is not a statistic of another, whether or not it has any of its own.

    `quotes` are the statistics of the paper's text, which can show what a table without notes has in parentheses.
    """
    names = {mark: _name_in_notes(table, word) for mark, word in _ENCLOSURES.items()}
    if names["("] is None and set(_names(table.notes)) == {"se"}:
        names["("] = "SE"
    if _kind(names["("] or "") == "se" and any(_is_negative_in_parentheses(cell) for cell in table.cells):
        names["("] = ""
    entries = []
    for index, row in enumerate(table.rows):
        if row.kind == "data" and not _is_under(row):
            entries += _row_entries(table, index, names)
    for panel, column in {(each.cell.panel, each.cell.column) for each in entries}:
        drop_joint_statistics([each for each in entries if (each.cell.panel, each.cell.column) == (panel, column)])
    is_open = names["("] is None and _could_be_errors(entries)
    if is_open and (_stars_show_errors(entries) or _text_shows_errors(entries, quotes)):
        entries = [replace(each, statistics=_as_errors(each.statistics)) for each in entries]
    return entries


def _is_negative_in_parentheses(cell: Cell) -> bool:
    return cell.bracket == "(" and cell.is_numeric and len(cell.numbers) == 1 and cell.numbers[0].value < 0


def _name_in_notes(table: Table, enclosure: str) -> str | None:
    """What the notes say that parentheses, brackets or ± hold: None if they are silent, and "" if they are unclear."""
    found: dict[str | None, str] = {}
    for clause in re.split(r"(?<=[a-z)\]]{2})\. |;", f"{table.caption}; {table.notes}"):
        if not re.search(enclosure, clause):
            continue
        # A clause may describe both enclosures, so each is taken to follow the name of what it holds.
        parts = re.split(r"(?<=parenthes)|(?<=bracket)", clause)
        part = next(each for each in parts if re.search(enclosure, each))
        names = _names(part) or _names(clause)
        found |= names or {None: ""}
    if not found:
        return None
    return next(iter(found.values())) if len(found) == 1 else ""


def _names(text: str) -> dict[str | None, str]:
    """A single letter is left out, since in a note it belongs to a legend or a formula."""
    return {match.lastgroup: match[0] for match in NAME.finditer(text) if len(match[0]) > 1 and not match["n"]}


def _kind(label: str) -> str | None:
    """The statistic that a heading or a row's label names, if it says nothing else."""
    plain = re.sub(r"(?i)^(?:robust|clustered) ", "", label)
    match = NAME.fullmatch(plain) or NAME.fullmatch(plain.strip("()[] "))
    return match.lastgroup if match else None


def _own_name(cell: Cell) -> str:
    """The name in a cell such as "t = 2.1"."""
    match = re.match(r"[(\[]?([^=<]+?) ?[=<]", cell.text)
    return match[1] if match and _kind(match[1]) else ""


def _is_under(row: Row) -> bool:
    values = [cell for cell in row.cells if cell.column]
    if row.label:
        return row.kind == "under" or _kind(row.label) in ("se", "t", "p", "interval")
    return row.kind == "under" or (bool(values) and all(_own_name(cell) for cell in values))


def _statistic(name: str, numbers: tuple[Number, ...], text: str) -> Statistic:
    kind = _kind(name) or UNKNOWN
    expected = 2 if kind == "interval" else 1
    is_impossible = kind == "p" and not 0 <= numbers[0].value <= 1
    if len(numbers) != expected or is_impossible:
        kind = UNKNOWN
    return Statistic(kind, name, numbers, relation_in(text))


def _row_entries(table: Table, index: int, names: dict[str, str | None]) -> list[Entry]:
    row = table.rows[index]
    below = []
    for other in table.rows[index + 1 :]:
        if not _is_under(other):
            break
        below.append(other)
    entries: list[Entry] = []
    for cell in row.cells:
        if not cell.column or not cell.numbers:
            continue
        heading = cell.headers[-1] if cell.headers else ""
        inline = _INLINE.fullmatch(cell.text)
        if entries and _kind(heading) in ("se", "sd", "t", "p", "interval", "n"):
            if cell.is_numeric and cell.headers[:-1] in ((), entries[-1].cell.headers[:-1]):
                _add(entries[-1], cell, _statistic(heading, cell.numbers, cell.text))
        elif (inline and len(cell.numbers) > 1) or (cell.is_numeric and len(cell.numbers) == 1 and not cell.bracket):
            level = table.legend.get(cell.stars)
            entry = Entry(
                estimate=cell.numbers[0], star_level=float(level) if level else None, table=table, cells=[cell]
            )
            entries.append(entry)
            if inline and len(cell.numbers) > 1:
                _add(entry, cell, _statistic(names[inline[1]] or "", cell.numbers[1:], cell.text))
            if _kind(row.label) in ("F", "chi2") or _kind(heading) in ("F", "chi2"):
                _add(entry, cell, _statistic(heading if _kind(heading) else row.label, cell.numbers, cell.text))
            for other in below:
                if (under := other.at(cell.column)) and under.column and under.numbers:
                    name = _own_name(under) or other.label or names.get(under.bracket) or ""
                    _add(entry, under, _statistic(name, under.numbers, under.text))
            _add_observations(entry, table.rows[index + 1 :])
    drop_joint_statistics(entries)
    return entries


def _add(entry: Entry, cell: Cell, statistic: Statistic) -> None:
    """A second statistic of one kind comes from a second method, and then neither is known to be the main one."""
    if statistic.kind in entry.statistics:
        del entry.statistics[statistic.kind]
        statistic = replace(statistic, kind=UNKNOWN, name="a second method")
    entry.statistics[statistic.kind] = statistic
    entry.cells.append(cell)


def _add_observations(entry: Entry, rows: tuple[Row, ...]) -> None:
    row = next((each for each in rows if _kind(each.label) == "n"), None)
    if row and (cell := row.at(entry.cell.column)) and cell.column and len(cell.numbers) == 1:
        entry.statistics["n"] = Statistic("n", row.label, cell.numbers)


def _could_be_errors(entries: list[Entry]) -> bool:
    unknown = (entry.statistics[UNKNOWN] for entry in entries if UNKNOWN in entry.statistics)
    return all(
        not each.name and len(each.numbers) == 1 and each.number.value >= 0 and each.relation == "=" for each in unknown
    )


def _text_shows_errors(entries: list[Entry], quotes: Sequence[Reported]) -> bool:
    """Whether the text quotes an estimate with the number in its parentheses, and calls that a standard error."""
    said = {
        (each.estimate.value, each.statistics["se"].number.value)
        for each in quotes
        if each.estimate and "se" in each.statistics
    }
    return any(
        (each.estimate.value, each.statistics[UNKNOWN].number.value) in said
        for each in entries
        if UNKNOWN in each.statistics
    )


def _stars_show_errors(entries: list[Entry]) -> bool:
    """Whether unnamed parentheses explain every star if they hold standard errors, but not if they hold t or p."""
    as_error, as_t, as_p = [], [], []
    for entry in entries:
        unknown = entry.statistics.get(UNKNOWN)
        level = entry.star_level if entry.table.legend else _LOOSEST_LEGEND.get(entry.cell.stars)
        if not unknown or not level:
            continue
        enclosed = size(unknown.number)
        next_level = next((float(each) for count, each in entry.table.legend.items() if count > entry.cell.stars), 0)
        p = two_sided_p(size(entry.estimate).over(enclosed))
        as_error.append(p.low <= level and p.high >= next_level)
        as_t.append(two_sided_p(enclosed).low <= level)
        as_p.append(enclosed.low <= level)
    return all(as_error) and not all(as_t) and not all(as_p)


def _as_errors(statistics: dict[str, Statistic]) -> dict[str, Statistic]:
    if UNKNOWN not in statistics or "se" in statistics:
        return statistics
    known = {kind: each for kind, each in statistics.items() if kind != UNKNOWN}
    return known | {"se": replace(statistics[UNKNOWN], kind="se")}
