"""The static site: an index with the leaderboard, and the executed notebooks. It needs no network."""

import datetime
import json
import re
import sys
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from markupsafe import Markup
from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter

from cred_pipeline.benchmark.catalogue import is_public
from cred_pipeline.report.html import render
from cred_pipeline.runtime.files import read_text, write_file
from cred_pipeline.study import Study, provenance
from cred_utils.errors import CredError
from cred_utils.matcher import PROTOCOLS

_GIVE_ANSWERS_AWAY = ("01", "02", "03", "04")
_WIDGET = "application/vnd.jupyter.widget-view+json"
_OUT_OF_DATE = Markup("<p>This page is left out, since its inputs have changed. Run <code>cred run {}</code>.</p>")


def record_page(study: Study, stem: str) -> None:
    """Note what a notebook that has just been executed was made from."""
    made_from = provenance.snapshot(study, _shown_by(study, stem))
    write_file(study.build / "notebooks" / f"{stem}.json", json.dumps(made_from))


def _shown_by(study: Study, stem: str) -> tuple[str, ...]:
    """The inputs and products behind a notebook's page."""
    reviewed = "corpus" if study.corpus_patterns else "findings"
    return {
        "00": ("the study's name", "the seed", "the gate's settings", "the codebook", "the list of configurations"),
        "01": ("hosts",),
        "02": ("errors",),
        "03": (*provenance.STAGES["detections"].uses, "detections"),
        **dict.fromkeys(["04", "05", "06", "07", "08"], ("the seed", *provenance.SCORES)),
        "09": ("the seed", "the labels", "the `review:` section", reviewed),
        "10": ("corpus",),
        "11": ("agency_runs",),
        "12": ("the seed", "agency_runs"),
    }.get(stem[:2], ())


def _is_stale(study: Study, notebook: Path) -> bool:
    """A page with no record, from an earlier release, is stale once a table behind it has been made again."""
    record = notebook.with_suffix(".json")
    if record.is_file():
        return bool(provenance.changes(study, json.loads(read_text(record))))
    products = [name for name in _shown_by(study, notebook.stem) if name in provenance.STAGES]
    return bool(provenance.changes(study, dict.fromkeys(products)))


def build_site(study: Study) -> Path:
    """Unless the study is public, notebooks 01 to 04 and the output of cells tagged `private` are left out.

    A stale leaderboard is left out too, and a stale page gives way to a notice.
    """
    benchmark = next(iter(_rows(study, "benchmark")), None)
    public = is_public(study) and bool(benchmark and benchmark["public"])
    folder, pages = study.build / "site", {}
    stale = []
    exporter = HTMLExporter(template_name="basic")
    highlighting = Markup(HtmlFormatter().get_style_defs(".highlight"))
    for path in sorted((study.build / "notebooks").glob("*.ipynb")):
        notebook = nbformat.read(path, as_version=4)
        if notebook.metadata.papermill.get("exception") or not public and path.name.startswith(_GIVE_ANSWERS_AWAY):
            continue
        _clean(notebook, public=public)
        heading = re.match(r"# (.*)", notebook.cells[0].source)
        pages[path.stem] = heading[1] if heading else path.stem
        if _is_stale(study, path):
            stale.append(path.stem)
            pages[path.stem] += " (out of date)"
            cells = str(_OUT_OF_DATE.format(path.stem))
        else:
            cells = exporter.from_notebook_node(notebook)[0]
        page = render("notebook.html", title=pages[path.stem], cells=cells, highlighting=highlighting)
        write_file(folder / f"{path.stem}.html", page)
    if stale:
        print(f"Some pages are out of date. Run {provenance.command(study, ' '.join(stale))}.", file=sys.stderr)
    for path in folder.glob("*.html"):
        if path.stem not in {*pages, "index"}:
            path.unlink()
    index = render(
        "index.html",
        title=f"CRED: {study.name}",
        benchmark=benchmark,
        today=datetime.date.today(),
        leaderboard=_leaderboard(study),
        protocols=PROTOCOLS,
        pages=pages,
        public=public,
    )
    write_file(folder / "index.html", index)
    return folder / "index.html"


def _clean(notebook: Any, *, public: bool) -> None:
    """Progress bars and forms mean nothing on a page, and a form's saved state holds quotes."""
    notebook.metadata.pop("widgets", None)
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.source = re.sub(r"(?m)^study_file = .*\n?", "", cell.source)  # it shows the author's folders
        shown = public or "private" not in cell.metadata.get("tags", [])
        cell.outputs = [
            each
            for each in cell.outputs
            if shown and each.get("name") != "stderr" and _WIDGET not in each.get("data", {})
        ]


def _rows(study: Study, name: str) -> list[dict[Any, Any]]:
    try:
        return study.read_table(name).to_dict("records")
    except CredError:  # the table is missing or stale
        return []


def _leaderboard(study: Study) -> list[dict[str, Any]]:
    board: dict[str, dict[str, Any]] = {}
    for row in sorted(_rows(study, "leaderboard"), key=lambda row: (row["protocol"] != PROTOCOLS[0], -row["recall"])):
        shown = board.setdefault(row["configuration"], {**row, "cost": _cost(row)})
        shown[row["protocol"]] = f"{row['recall']:.0%} ({row['low']:.0%} to {row['high']:.0%})"
    return sorted(board.values(), key=lambda row: row["kind"] == "baseline")


def _cost(row: dict[str, Any]) -> str:
    if pd.isna(row["cost_usd"]):
        return "unknown"
    if row.get("cost_estimated"):
        return f"${row['cost_usd']:.3g} (an estimate that leaves out reasoning)"
    return f"${row['cost_usd']:.3g}" if row["cost_usd"] else "free"
