"""Findings from the gate's record: a script that fails, or a table that the run does not give."""

import re
from collections import Counter

from cred_pipeline.checks.execution.cells import list_cells
from cred_pipeline.checks.result import CONFIDENCE, DifferingCell
from cred_pipeline.package.files import Package
from cred_pipeline.package.source import Source
from cred_pipeline.rbd.causes import error_lines
from cred_pipeline.rbd.record import RECORD_FILE, Record, describe_cell, describe_table
from cred_pipeline.rbd.verdicts import TableVerdict
from cred_utils.codebook import Finding, Place
from cred_utils.matcher import MAX_QUOTE


def failure(package: Package, record: Record) -> Finding:
    other = _in_record(record, record.cause)
    place = _failing_line(package, record) or other
    return Finding.at(place, "EXE-RUN", record.cause, severity="severe", confidence=CONFIDENCE, counterpart=other)


def against_rerun(package: Package, record: Record, table: TableVerdict) -> tuple[Finding, tuple[DifferingCell, ...]]:
    cells = tuple(
        DifferingCell(
            row=cell.row,
            column=cell.heading or (str(cell.column) if cell.column else ""),
            paper=cell.paper,
            generated=cell.generated,
            place=line_place(package, cell.file, cell.line, cell.paper),
        )
        for cell in table.cells
    )
    opening = f"{table.name} is not what running the code gives"
    if cells:
        place, line = cells[0].place, describe_cell(table.cells[0])
        rationale = f"{opening}. {list_cells(cells, 'the run')}"
    else:
        place, line = line_place(package, table.file, table.line, table.name), describe_table(table)
        rationale = f"{opening}: {table.cause}."
    finding = Finding.at(place, "EXE-TABLE", rationale, confidence=CONFIDENCE, counterpart=_in_record(record, line))
    return finding, cells


def line_place(package: Package, file: str, line: int, otherwise: str) -> Place:
    """A line of the package. `otherwise` is the quote for a file that is no source, such as a spreadsheet."""
    if file not in package.sources:
        return Place(file, line, otherwise)
    return package.sources[file].line_place(line, MAX_QUOTE)


def _in_record(record: Record, line: str) -> Place:
    start = record.text.index(line)
    return Source(RECORD_FILE, record.text).place(start, start + min(len(line), MAX_QUOTE))


def _failing_line(package: Package, record: Record) -> Place | None:
    """The script's line that shares the rarest words with the error, since R's messages give a call but no line.

    Words that the message puts in quotation marks count first. None if the script is not among the sources.
    """
    ran = record.run.scripts[-1] if record.run.scripts else None
    path = ran.script if ran else record.planned[0]
    script = next((each for each in (*package.sources.values(), *package.extras) if each.path == path), None)
    if script is None:
        return None
    message = " ".join(error_lines(ran)) if ran else record.cause
    quoted = _words(" ".join(re.findall(r"['‘`\"]([^'’`\"]+)['’`\"]", message)))
    mentioned = _words(message)
    lines = [_words(line.partition("#")[0]) for line in script.text.split("\n")]
    frequency = Counter(word for words in lines for word in words)

    def rarity(words: set[str]) -> float:
        return sum(1 / frequency[word] for word in sorted(words))

    def evidence(index: int) -> tuple[bool, float, bool]:
        return bool(lines[index] & quoted), rarity(lines[index] & mentioned), bool(lines[index])

    return script.line_place(max(range(len(lines)), key=evidence) + 1, MAX_QUOTE)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w.]+", text))
