"""A verification as a self-contained page, and as a few lines for the terminal."""

from collections import Counter
from functools import partial
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from cred_pipeline.checks.excerpt import excerpt
from cred_pipeline.review.verification import Verification
from cred_utils import codebook

SHOWN = 10
_VERDICTS = {
    "reproduces": "The code was run, and it gives the paper's tables.",
    "differs": "The code was run, and its tables differ from the paper's.",
    "fails": "The code does not run to the end.",
    "not_checked": "Reproduction was not checked.",
}


def render(template: str, **values: Any) -> str:
    """Every value is escaped, so a package's text stays text."""
    templates = Environment(loader=PackageLoader("cred_pipeline.report"), autoescape=True, undefined=StrictUndefined)
    return templates.get_template(template).render(version=version("cred-utils"), **values)


def report_page(name: str, result: Verification) -> str:
    return render(
        "report.html",
        title=f"CRED report: {name}",
        result=result,
        headline=_headline(result),
        gate=_gate(result),
        excerpt=partial(excerpt, texts=result.texts),
        codes=codebook.CODES,
        chapters=codebook.CHAPTERS,
        codebook=codebook.VERSION,
    )


def summary(name: str, result: Verification) -> str:
    lines = []
    for finding in (each.finding for each in result.findings[:SHOWN]):
        lines.append(f"{finding.file}:{finding.line}  {finding.code or finding.chapter}  {finding.rationale}")
    if len(result.findings) > SHOWN:
        lines.append(f"The report has {len(result.findings) - SHOWN} more.")
    if count := len(result.leads):
        lines.append(f"Leads, which the files do not settle: {count}. See the report.")
    if result.unlocated:
        lines.append(f"Set apart, since the quote is not in the package: {len(result.unlocated)}.")
    lines += [_gate(result), *result.gaps, *result.masked]
    opening = [result.warning, _headline(result)] if result.warning else [_headline(result)]
    return f"{name}: " + "\n  ".join([*opening, *lines])


def _headline(result: Verification) -> str:
    counts = Counter(each.finding.chapter for each in result.findings)
    if not counts and not result.compared_something:
        return "Nothing could be compared."
    if not counts:
        return "No findings. That does not verify the paper: the checks cover only part of it."
    parts = (f"{counts[each]} {title.lower()}" for each, title in codebook.CHAPTERS.items() if counts[each])
    return f"{counts.total()} finding{'s' if counts.total() > 1 else ''}: {', '.join(parts)}."


def _gate(result: Verification) -> str:
    return f"{_VERDICTS[result.record.verdict]} {result.record.cause}".strip()
