"""Findings from the gate's record: a script that fails, or a table that the run does not give."""

import re
from collections import Counter
from collections.abc import Iterator

from cred_pipeline.checks.execution.shipped import how_it_differs
from cred_pipeline.package.files import Package
from cred_pipeline.package.source import Source
from cred_pipeline.rbd.causes import error_lines
from cred_pipeline.rbd.compare import TableVerdict
from cred_pipeline.rbd.record import RECORD_FILE, Record, describe_cell, describe_table
from cred_utils.codebook import Finding, Place
from cred_utils.matcher import MAX_QUOTE


def from_record(package: Package, record: Record) -> Iterator[Finding]:
    text = Source(RECORD_FILE, record.text)

    def in_record(line: str) -> Place:
        start = text.text.index(line)
        return text.place(start, start + min(len(line), MAX_QUOTE))

    if record.verdict == "fails":
        place, other = _failing_line(package, record), in_record(record.cause)
        yield Finding.at(place, "EXE-RUN", record.cause, severity="severe", confidence=97, counterpart=other)
    for table in record.tables if record.verdict == "differs" else ():
        if table.verdict == "differs":
            other = in_record(describe_cell(table.cells[0]) if table.cells else describe_table(table))
            yield _against_rerun(package, table, other)


def _failing_line(package: Package, record: Record) -> Place:
    """The line that shares the most rare words with the error message. The message gives R's call but no line."""
    script = package.sources[record.run.scripts[-1].script if record.run.scripts else record.planned[0]]
    message = " ".join(error_lines(record.run.scripts[-1])) if record.run.scripts else record.cause
    named = set(re.findall(r"[\w.]+", " ".join(re.findall(r"['‘`\"]([^'’`\"]+)['’`\"]", message))))
    mentioned = set(re.findall(r"[\w.]+", message))
    lines = [set(re.findall(r"[\w.]+", line.partition("#")[0])) for line in script.text.split("\n")]
    frequency = Counter(word for words in lines for word in words)

    def evidence(index: int) -> tuple[float, bool]:
        return sum((1 + 4 * (word in named)) / frequency[word] for word in lines[index] & mentioned), bool(lines[index])

    return script.line_place(max(range(len(lines)), key=evidence) + 1, MAX_QUOTE)


def _against_rerun(package: Package, table: TableVerdict, other: Place) -> Finding:
    first = table.cells[0] if table.cells else None
    at = first or table
    how = how_it_differs(first.row, first.paper, first.generated or "no such cell", len(table.cells)) if first else ""
    rationale = f"{table.name} is not what running the code gives: {how or table.cause}."
    place = package.sources[at.file].line_place(at.line, MAX_QUOTE)
    return Finding.at(place, "EXE-TABLE", rationale, confidence=95, counterpart=other)
