"""Reads a table as entries: each value with its standard error, p-value, interval, stars, sample size and labels."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from cred_pipeline.checks.prose_table.figures import Figure, PRange, Result, implied_p, interval_p, is_usable
from cred_pipeline.checks.prose_table.words import indices, stems
from cred_pipeline.package.tables import Cell, Row, Table
from cred_utils.codebook import Place
from cred_utils.matcher import MAX_QUOTE

_ROLES = {
    "lower": r"(?:ci|%) ?\(?low|^lower(?: bound| \d\d ?%.*| ci)?$",
    "upper": r"(?:ci|%) ?\(?(?:upp|high)|^upper(?: bound| \d\d ?%.*| ci)?$",
    "interval": r"\bc\.?i\b|conf(?:idence|\.) int|% interval",
    "p": r"\bp[- −]?val|(?:^| )\(?p\)?$",
    "t": r"\b[tz][- −](?:stat|val|ratio)|^[tz]$",
    "se": r"^(?:[\w-]+ )?\(?(?:s\.? ?e\.?|std\.? ?err(?:or|\.)?|standard errors?)\)?(?: \(.*\))?$",
    "sd": r"\bs\.?d\b|\b(?:std\.?|standard) dev",
    "n": r"^(?:(?:total|effective|eff\.|num\.|no\.|number of) ?)?(?:n|obs\.?|observations|sample size)(?: obs\.?)?$"
    r"|^n \((?!left|right|treat|control|clust|state)",
}
_ROLE_PATTERNS = {role: re.compile(pattern) for role, pattern in _ROLES.items()}
_ENCLOSED = {
    "t": r"\b[tz][- ](?:stat|val|ratio)",
    "p": r"\bp[- ]val",
    "sd": r"standard deviation|\bSDs?\b",
    "se": r"standard[- ]error|\bSEs?\b",
}
_ESTIMATE = re.compile(r"\b(?:estimate|coef|effect|att|ate|itt|late|discontinuity)|β|τ", re.IGNORECASE)
_VALUE_WITH_UNIT = re.compile(r"[~≈]?[-−+]?[$€£]?[-−+]?[\d.,]+ ?[a-z]{1,7}\**")
_EVENT_TIME = re.compile(r"(?:[a-zτ]|event time|year|period|quarter)? ?=? ?([-−+]?) ?\d{1,2}", re.IGNORECASE)


class Echo(NamedTuple):
    """A place where the text quotes an entry: the number of the sentence, and the words and form that it uses."""

    position: int
    words: frozenset[str]
    unit: str
    value: Figure


@dataclass(eq=False, kw_only=True)
class Entry(Result):
    """`cells` are those of the value and its statistics. `n_cell` may lie many rows below them."""

    value: Figure
    table: Table
    cells: list[Cell]
    n_cell: Cell | None = None
    stars: int = 0
    is_starred_table: bool = False
    echoes: list[Echo] = field(default_factory=list)

    @property
    def cell(self) -> Cell:
        return self.cells[0]

    @cached_property
    def is_estimate(self) -> bool:
        """Whether it is an effect, whose sign and significance mean something, and not a level."""
        if any(re.search(r"\bmeans?\b", header, re.IGNORECASE) for header in self.cell.headers[-1:]):
            return False
        if re.fullmatch(r"(?i)mean|median|average", self.cell.row_label):
            return False
        if _role(self.cell.row_label) in ("se", "p", "t", "n"):
            return False
        return self.has_inference or bool(_ESTIMATE.search(" ".join(self.cell.headers[-1:])))

    @property
    def has_inference(self) -> bool:
        return super().has_inference or bool(self.stars)

    @property
    def is_p_value(self) -> bool:
        """Whether it is a p-value that stands alone, such as that of a permutation test."""
        return "p" in map(_role, [self.cell.row_label, *self.cell.headers[-1:]])

    @property
    def is_spread(self) -> bool:
        """Whether it stands in a column of standard deviations."""
        return _role(" ".join(self.cell.headers[-1:])) == "sd" and not re.search("(?i)mean", self.cell.headers[-1])

    @cached_property
    def labels(self) -> tuple[frozenset[str], ...]:
        """The words of its row, its column and its panel."""
        cell = self.cell
        beside = [each.text for each in self.table.rows[cell.row].cells[1:3] if not each.numbers and each.column < 3]
        row = stems(" ".join([cell.row_label, *beside]))
        if (time := _EVENT_TIME.fullmatch(cell.row_label)) and "event" in self.table.caption.lower():
            row |= {"pre" if time[1] in ("-", "−") else "post"}
        headers = " ".join(header for header in cell.headers if not re.fullmatch(r"\(\d+\)", header))
        return row, stems(headers), stems(cell.panel.removeprefix("Fit statistics"))

    @cached_property
    def indices(self) -> dict[str, frozenset[str]]:
        return indices(self.description)

    @cached_property
    def column_number(self) -> int:
        """As the table prints it, or else by position."""
        printed = (re.match(r"\((\d{1,2})\)", header) for header in self.cell.headers)
        return next((int(match[1]) for match in printed if match), self.cell.column)

    @cached_property
    def description(self) -> str:
        """Everything in its row, column and panel labels, for reading units."""
        return " ".join([self.cell.row_label, *self.cell.headers, self.cell.panel])

    @property
    def name(self) -> str:
        table = f"Table {self.table.number}" if self.table.number else "the table"
        labels = [label[:50] for label in (self.cell.row_label, *self.cell.headers[-1:]) if label]
        return f"{table} ({', '.join(labels)})" if labels else table

    @property
    def star_p(self) -> PRange | None:
        """What its stars, or their absence, mean under the table's legend."""
        legend = self.table.legend
        if not self.is_starred_table or not legend or (self.stars and self.stars not in legend):
            return None
        low = max((float(level) for count, level in legend.items() if count > self.stars), default=0)
        text = f"{self.stars} star{'s' * (self.stars > 1)}" if self.stars else "no stars"
        return PRange(low, float(legend.get(self.stars, 1)), text)

    @cached_property
    def evidence(self) -> list[PRange]:
        """Each thing that the table says about its significance, the most direct first."""
        implied = implied_p(self.value, self.se, degrees=30) if self.se else None
        interval = interval_p(self.interval) if self.interval and not self.se else None
        return [each for each in (self.stated_p, implied, self.star_p, interval) if each]

    def place(self, *, of_n: bool = False) -> Place:
        """Its row with the rows under it, or as much of that as fits in a quote."""
        own = [self.n_cell] if of_n and self.n_cell else self.cells
        source = own[0].source
        rows = [cell for row in {each.row for each in own} for cell in self.table.rows[row].cells]
        for cells in (rows, own):
            spans = [(cell.start, cell.end) for cell in cells if cell.source == source]
            start, end = min(spans)[0], max(end for _, end in spans)
            if end - start < MAX_QUOTE:
                return source.place(start, end)
        return source.place(own[0].start, min(own[0].end, own[0].start + MAX_QUOTE - 1))


def read_entries(table: Table) -> list[Entry]:
    """A statistic that belongs to no value, such as a lone p-value, is an entry of its own."""
    entries: list[Entry] = []
    above: dict[int, Entry] = {}
    uncounted: dict[int, list[Entry]] = {}
    enclosed = {"(": _enclosed(table.notes, "parenthes") or "se", "[": _enclosed(table.notes, "bracket")}
    for row in table.rows:
        role = _role(row.label)
        if row.kind == "under" or (row.kind == "data" and role and role != "n" and _is_plain_statistic(row.label)):
            for cell in filter(_holds_numbers, row.cells):
                kind = role or ("interval" if len(cell.numbers) == 2 else enclosed.get(cell.bracket, ""))
                owner = above.get(cell.column) or (next(iter(above.values())) if kind == "interval" and above else None)
                if not (owner and _attach(owner, kind, cell)) and len(cell.numbers) == 1 and row.kind == "data":
                    entries.append(Entry(value=Figure.of(cell.numbers[0]), table=table, cells=[cell]))
        elif row.kind == "data":
            found = _read_row(table, row, enclosed)
            entries += found
            above = {entry.cell.column: entry for entry in found}
            for column, entry in above.items():
                if role == "n":
                    for each in uncounted.pop(column, []):
                        each.n, each.n_cell = entry.value, entry.cell
                elif not entry.n:
                    uncounted.setdefault(column, []).append(entry)
    is_starred = any(entry.stars for entry in entries)
    for entry in entries:
        entry.is_starred_table = is_starred and entry.is_estimate
    return entries


def _read_row(table: Table, row: Row, enclosed: dict[str, str]) -> list[Entry]:
    entries: list[Entry] = []
    owner: Entry | None = None
    counts = []
    for cell in row.cells:
        header = cell.headers[-1] if cell.headers else ""
        role = _role(header)
        if re.fullmatch(r"\*+", cell.text) and entries:
            next((each for each in reversed(entries) if each.is_estimate), entries[-1]).stars = len(cell.text)
        if not _holds_numbers(cell):
            owner = owner if role else None
            continue
        if not role and cell.bracket and owner and (not header or cell.headers == owner.cell.headers):
            role = "interval" if len(cell.numbers) == 2 else enclosed[cell.bracket]
        if owner and _attach(owner, role, cell):
            continue
        paired = len(cell.numbers) == 2 and re.fullmatch(r"[^()]+\([^()]+\)\**", cell.text)
        if len(cell.numbers) == 1 or paired:
            entry = Entry(value=Figure.of(cell.numbers[0]), table=table, cells=[cell], stars=cell.stars)
            if paired and role != "sd" and enclosed["("] == "se" and "%" not in cell.text and cell.numbers[1].value > 0:
                entry.se = Figure.of(cell.numbers[1])
            entries.append(entry)
            counts += [entry] if role == "n" else []
            owner = owner if role else entry
    for entry in entries if len(counts) == 1 else ():
        if entry is not counts[0]:
            entry.n, entry.n_cell = counts[0].value, counts[0].cell
    return entries


def _attach(entry: Entry, role: str, cell: Cell) -> bool:
    """Record the cell as that statistic of the entry, unless the entry has one or the cell cannot be one."""
    figures = [Figure.of(number) for number in cell.numbers]
    first = figures[0]
    if role == "interval" and len(figures) == 2 and not entry.interval:
        entry.interval = first, figures[1]
    elif len(figures) > 1:
        return False
    elif role == "lower" and not entry.interval:
        entry.interval = first, first
    elif role == "upper" and entry.interval:
        entry.interval = entry.interval[0], first
    elif role == "p" and not entry.p and 0 <= first.value <= 1:
        entry.p, entry.relation = first, next((sign for sign in "<≤>≥" if sign in cell.text), "=")
    elif role == "se" and not entry.se and first.value > 0:
        entry.se = first
    elif role == "t" and not entry.t:
        entry.t = first
    else:
        return False
    entry.cells.append(cell)
    entry.stars = entry.stars or cell.stars
    return True


def _holds_numbers(cell: Cell) -> bool:
    is_value = cell.is_numeric or (cell.numbers and _VALUE_WITH_UNIT.fullmatch(cell.text))
    return bool(cell.column and is_value) and all(map(is_usable, cell.numbers))


def _role(label: str) -> str:
    label = label.lower()[:80]
    if re.search(r"(?:estimate|coef\w*\.?|att|effect) \(s", label):
        return ""
    return next((role for role, pattern in _ROLE_PATTERNS.items() if pattern.search(label)), "")


def _is_plain_statistic(label: str) -> bool:
    """Whether a row label names a statistic of the row above, and not a test of its own."""
    return not stems(label) - {
        "robus",
        "clust",
        "std",
        "err",
        "95",
        "confi",
        "inter",
        "stat",
        "stati",
        "lower",
        "upper",
    }


def _enclosed(notes: str, delimiter: str) -> str:
    """What the notes say stands in parentheses or brackets: the statistic named last before that word."""
    for match in re.finditer(delimiter, notes[:5000]):
        before = re.split(r"parenthes|bracket", notes[max(0, match.start() - 120) : match.start()])[-1]
        named = [(m.start(), role) for role, name in _ENCLOSED.items() for m in re.finditer(name, before, re.I)]
        if named:
            return max(named)[1]
    return ""
