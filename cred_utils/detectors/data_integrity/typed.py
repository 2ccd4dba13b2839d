"""Whole tables and plotted series that are typed into a script."""

import re
from collections.abc import Iterator

from cred_utils.detectors.data_integrity.analysis import Analysis
from cred_utils.detectors.data_integrity.disclosure import CITED, Manuscript, numbers_in
from cred_utils.detectors.data_integrity.suspects import Suspect
from cred_utils.detectors.data_integrity.syntax import MAX_QUOTE, comments_near, number, quote
from cred_utils.detectors.result import graded

MIN_SERIES = 4

_CELL = re.compile(r"&\s*(?P<open>[(\[])?\$?-?\$?(?P<number>\d*\.\d+)(?P<stars>\$?\^?\{?\*+)?[)\]}$\s]*(?=&|\\\\|$)")
_SKETCH = re.compile(
    r"(?i)(?:illustrative|hypothetical|styli[sz]ed|schematic) (?:\w+ )?(?:fig|plot|data|example|path|series)"
)
_MODELLED = re.compile(r"(?i)synthetic|counterfactual|predicted|fitted|estimated")


def typed_tables(code: Analysis, paper: Manuscript) -> Iterator[Suspect]:
    """LaTeX rows with typed estimates: a decimal that has stars, or a standard error in brackets."""
    for node in code.program.nodes if code.fits else ():
        if not isinstance(node.value, str) or "&" not in node.value or node.kind != "literal":
            continue
        rows = [row for row in re.finditer(r"(?:[^\n\\]|\\[^n\n])+", node.text) if _CELL.search(row[0])]
        marked = [i for i, row in enumerate(rows) if any(m["open"] or m["stars"] for m in _CELL.finditer(row[0]))]
        if not marked or code.is_dead(node) or CITED.search(" ".join(row[0] for row in rows)):
            continue
        first = rows[max(0, marked[0] - 1)]
        start = node.start + first.start()
        end = max(node.start + row.end() for row in rows if row.end() - first.start() <= MAX_QUOTE or row is first)
        place = quote(node) if len(node.text) < 300 else node.source.place(start, min(end, start + MAX_QUOTE))
        printed = paper.line_with(numbers_in(first[0]))
        reason = "The script writes a table whose results are typed into the text, not read from a model"
        yield Suspect(node, "DAT-FAB", reason, 88 if printed else 70, printed, place)


def typed_series(code: Analysis, paper: Manuscript) -> Iterator[Suspect]:
    """A typed series that is shown as a model's output. Typed data are left alone: the paper may give their source."""
    for change in code.changes:
        vector = change.value
        if change.is_variable or not (vector.is_call("c") or vector.kind == "list"):
            continue
        values = [number(each) for each in vector.children]
        if len(set(values)) < MIN_SERIES or None in values or code.is_dead(vector):
            continue
        texts = " ".join(each.value for each in change.step.walk() if isinstance(each.value, str))
        is_result = _MODELLED.search(f"{texts} {change.name}") and any(x and x % 1 for x in values)
        if (
            not is_result
            or paper.omits(code.exhibits.figures_after(change.step))
            or CITED.search(comments_near(change.node, lines=25))
        ):
            continue
        if re.search(r"(?i)#[^\n]{0,200}\bsources?\b", vector.source.text) and code.models_after(change.step):
            continue
        models = [each.fit.call for each in code.models_of(change.step, [change.name])]
        if use := next(iter(models), None) or code.exhibits.last_after(change.step):
            reason = (
                f"The series `{change.name}` is typed in, with no source, and then used as if it came from the data"
            )
            is_shown = paper.shows(code.exhibits.files_after(change.step)) and not paper.saying(_SKETCH)
            yield Suspect(vector, "DAT-FAB", reason, graded(80, is_shown=is_shown), use)
