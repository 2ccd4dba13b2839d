"""The tables of a manuscript or of a generated file, each with its caption, notes and star legend."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache

from cred_pipeline.package.expand import source_stream
from cred_pipeline.package.files import Package
from cred_pipeline.package.grid import Cell, Row, read_rows
from cred_pipeline.package.latex import Span, Stream
from cred_pipeline.package.plain import FLOATS, TABULARS, after_command, render
from cred_pipeline.package.source import Source

__all__ = ["Cell", "Row", "Table", "outermost", "paper_tables", "read_legend", "source_tables"]

_CAPTIONS = {"caption": "*[{", "subcaption": "*[{", "captionof": "*{[{"}
_LEVEL = r"(0?\.[0-9]{1,5}|[0-9]{1,2}(?:\.[0-9])?(?= ?(?:%|percent)))"
_STARS = r"(?<!\*)(\*{1,4})(?!\*)"


@dataclass(frozen=True, eq=False)
class Table:
    """One tabular. Those that share a float share its label, caption and notes, which are "" if absent.

    `source` holds most of the cells, between `start` and `end`. `legend` maps a count of stars to its level, and is
    empty if the table gives none. `number` counts the captioned tables of the manuscript from 1.
    """

    label: str
    caption: str
    notes: str
    legend: dict[int, Decimal]
    source: Source
    start: int
    end: int
    rows: tuple[Row, ...]
    number: int | None = None

    @cached_property
    def cells(self) -> tuple[Cell, ...]:
        """The cells of data rows and of the rows under them, labels included."""
        return tuple(cell for row in self.rows if row.kind in ("data", "under") for cell in row.cells)


@lru_cache(maxsize=2)
def paper_tables(package: Package) -> tuple[Table, ...]:
    """Every table of the manuscript, typed in or included, in reading order."""
    tables: list[Table] = []
    for stream in package.reading.streams:
        tables += _tables(stream, max((table.number or 0 for table in tables), default=0))
    return tuple(tables)


def source_tables(source: Source) -> tuple[Table, ...]:
    """The tables of one file. A file of bare rows, meant for inclusion in a tabular, is one table."""
    stream = source_stream(source)
    tables = tuple(_tables(stream, 0))
    if tables or not any(token.kind == "&" for token in stream.tokens):
        return tables
    rows = read_rows(stream, (0, len(stream.tokens)))
    return (_table(rows, "", "", "", None),) if rows else ()


def read_legend(notes: str) -> dict[int, Decimal]:
    """The level of each count of stars, or nothing if the notes give no consistent legend."""
    notes = re.sub(r"(?<![0-9.])0,(?=[0-9])", "0.", notes)
    if listed := re.search(r"\*+(?:(?:[,/] ?(?:and )?| and )\*+){1,3}(?=[^*]*?[0-9])([^*]{0,150})", notes[-5000:]):
        levels = re.findall(r"[0-9]*\.?[0-9]+", listed[1])
        pairs = list(zip(re.findall(r"\*+", listed[0]), levels, strict=False))
    else:
        pairs = re.findall(rf"{_STARS}[^*0-9;]{{0,45}}?{_LEVEL}", notes)
    legend = {len(stars): Decimal(level) / (100 if Decimal(level) >= 1 else 1) for stars, level in reversed(pairs)}
    ordered = [legend[count] for count in sorted(legend)]
    is_consistent = ordered == sorted(set(ordered), reverse=True) and all(0 < each <= 0.25 for each in ordered)
    return dict(sorted(legend.items())) if is_consistent else {}


def outermost(stream: Stream, span: Span, names: set[str]) -> Iterator[Span]:
    """The indices of the `\\begin` and `\\end` of each such environment."""
    index, stop = span
    while index < stop:
        token = stream.tokens[index]
        if token.kind == "begin" and token.text in names and stream.closer.get(index, stop) < stop:
            yield index, stream.closer[index]
            index = stream.closer[index]
        index += 1


def _tables(stream: Stream, number: int) -> Iterator[Table]:
    """The tables of one document, which `number` captioned tables precede."""
    previous = 0
    for begin, end in outermost(stream, (0, len(stream.tokens)), FLOATS | set(TABULARS)):
        bodies = list(outermost(stream, (begin, end + 1), set(TABULARS)))
        start = begin if stream.tokens[begin].text in FLOATS else _captionof(stream, previous, begin)
        previous = end
        captions, starred, labels = _captions_and_labels(stream, (start, end))
        if captions:
            number += 1
        edges = [begin, *(edge for first, last in bodies for edge in (first, last + 1)), end]
        gaps = [render(stream, gap).plain for gap in zip(edges[::2], edges[1::2], strict=True)]
        for gap, (first, last) in zip(gaps, bodies, strict=False):
            keys = _tabularray_keys(stream, first)
            own = [text for at, text in captions if at < last][-1:] or [text for _, text in captions[:1]]
            label = [text for at, text in labels if at < last][-1:] if len(captions) > 1 else []
            panel = gap if re.match(r"Panel\b.{0,150}\Z", gap) else ""
            if rows := read_rows(stream, (after_command(stream, first), last), panel=panel):
                if "caption" in keys and not captions:
                    number += 1
                yield _table(
                    rows,
                    keys.get("label") or next(iter(label or [text for _, text in labels]), ""),
                    keys.get("caption") or "".join(own),
                    " ".join(filter(None, [keys.get("note"), *gaps[-20:], *starred])),
                    number if captions or "caption" in keys else None,
                )


def _captionof(stream: Stream, previous: int, begin: int) -> int:
    """Where the `\\captionof` of a tabular outside any float stands, or `begin`."""
    near = range(max(previous, begin - 60), begin)
    return next((index for index in near if stream.tokens[index][:2] == ("macro", "captionof")), begin)


def _captions_and_labels(stream: Stream, span: Span) -> tuple[list[tuple[int, str]], list[str], list[tuple[int, str]]]:
    """The numbered captions with their indices, the starred ones, which hold notes, and the labels with indices."""
    captions: list[tuple[int, str]] = []
    starred: list[str] = []
    labels = []
    index, stop = span
    while index < stop:
        token = stream.tokens[index]
        if token.kind == "macro" and token.text == "label":
            (key,), _ = stream.arguments(index, "{")
            labels.append((index, stream.raw(key).strip() if key[1] - key[0] < 20 else ""))
        elif token.kind == "macro" and token.text in _CAPTIONS and len(captions) + len(starred) < 20:
            (star, *_, text), _ = stream.arguments(index, _CAPTIONS[token.text])
            if star[0] < star[1]:
                starred.append(render(stream, text).plain)
            elif token.text != "subcaption":
                captions.append((index, render(stream, text).plain))
        index += 1
    return captions, starred, labels


def _tabularray_keys(stream: Stream, begin: int) -> dict[str, str]:
    """The caption, label and notes among a tabularray environment's options."""
    (index, stop), *_ = stream.arguments(begin, "[")[0]
    keys: dict[str, str] = {}
    key = ""
    while index < stop:
        token = stream.tokens[index]
        if token.kind == "text" and (named := re.findall(r"caption|label|note|remark", token.text)):
            key = named[-1].replace("remark", "note")
        elif token.kind == "{" and index in stream.closer:
            inner = index + 1, stream.closer[index]
            if key and stream.raw((max(0, index - 2), index)).rstrip().endswith("="):
                text = stream.raw(inner) if key == "label" else render(stream, inner).plain
                keys[key], key = f"{keys.get(key, '')} {text}".strip(), ""
            index = inner[1]
        index += 1
    return keys


def _table(rows: tuple[Row, ...], label: str, caption: str, notes: str, number: int | None) -> Table:
    inside = [cell.text for row in rows if row.kind == "note" for cell in row.cells]
    notes = " ".join([*inside, notes]).strip()
    cells = [cell for row in rows for cell in row.cells]
    source = Counter(cell.source for cell in cells).most_common(1)[0][0]
    own = [cell for cell in cells if cell.source == source]
    start, end = min(cell.start for cell in own), max(cell.end for cell in own)
    return Table(label, caption, notes, read_legend(notes) or read_legend(caption), source, start, end, rows, number)
