"""The comparison of a PDF with table files, on the even-numbered APE papers that ship both.

    python -m benchmarks.pdf_tables CORPUS [--half development|held-out]

Each paper's PDF is the manuscript and its own table files are the outputs. A cell that differs is confirmed if the
LaTeX manuscript, compared with the same files, differs in the same two values; the others are printed, to be read.
Then one seeded cell of each table file that the LaTeX includes is changed, and must be the cell that differs.
Papers whose number divides by four were used in development.
"""

import argparse
import random
import re
import time
from collections import Counter
from pathlib import Path

from cred_pipeline.package.files import Package, read_package
from cred_pipeline.package.source import Source
from cred_pipeline.package.tables import paper_tables
from cred_pipeline.rbd.cells import values
from cred_pipeline.rbd.compare import compare_tables
from cred_pipeline.rbd.verdicts import Difference


def pair(cell: Difference) -> tuple[str, ...]:
    return tuple(re.sub(r"[^\d.]", "", text) for text in (cell.paper, cell.generated))


def changed_files(latex: Package, outputs: list[Source]) -> list[tuple[Source, int]]:
    """For each included table, its file with another last digit in one cell, and the line of that cell."""
    draw, changed = random.Random(latex.root.parent.name), []
    for table in paper_tables(latex):
        cells = [cell for row in table.rows for cell in values(row) if cell.numbers and cell.source in outputs]
        if cells:
            cell = draw.choice(cells)
            text, number = cell.source.text, cell.numbers[0]
            digits = re.match(r"[^e\d]*[\d.,{}]*\d", text[number.start : number.end])
            at = number.start + digits.end() - 1 if digits else None
            if at is not None:
                digit = (int(text[at]) + draw.randint(1, 9)) % 10
                new = Source(cell.source.path, f"{text[:at]}{digit}{text[at + 1 :]}")
                changed.append((new, new.line_of(cell.start)))
    return changed


def measure(root: Path, counts: Counter[str]) -> None:
    latex, pdf = read_package(root), read_package(root, [root / "paper.pdf"])
    files = (*latex.manuscript, *latex.loose_tables)
    outputs = [each for each in files if re.search(r"(?:^|/)tab", each.path) and not each.is_shelved]
    if not outputs or not latex.documents:
        return
    counts["papers"] += 1
    stale = {pair(cell) for table in compare_tables(latex, outputs) for cell in table.cells}
    start = time.process_time()
    tables = compare_tables(pdf, outputs)
    counts["milliseconds of CPU"] += round(1000 * (time.process_time() - start))
    counts["papers that differ"] += any(table.verdict == "differs" for table in tables)
    for table in tables:
        counts[f"tables: {table.verdict}"] += 1
        if table.cells and not any(pair(cell) in stale for cell in table.cells):
            counts["tables that differ only in the PDF"] += 1
            print("differs only in the PDF:", root, table.name, table.generated_file, table.cells[:2])
    for new, line in changed_files(latex, outputs):
        tables = compare_tables(pdf, [new if each.path == new.path else each for each in outputs])
        own = [table for table in tables if table.generated_file == new.path]
        is_found = any(cell.generated_line == line for table in own for cell in table.cells)
        counts["changed cells"] += 1
        counts["changed cells found"] += is_found
        if not is_found:
            print("not found:", root, new.path, line, [(table.verdict, table.cause) for table in own])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--half", choices=["development", "held-out"], default="development")
    args = parser.parse_args()
    remainder = 0 if args.half == "development" else 2
    counts: Counter[str] = Counter()
    for paper in sorted(args.corpus.glob("apep_*")):
        versions = sorted(paper.glob("v*/paper.pdf"), key=lambda path: int(path.parent.name[1:]))
        if versions and int(paper.name.removeprefix("apep_")) % 4 == remainder:
            measure(versions[-1].parent, counts)
    for name, count in sorted(counts.items()):
        print(f"{name}: {count}")


if __name__ == "__main__":
    main()
