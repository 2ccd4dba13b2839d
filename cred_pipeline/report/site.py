"""The static site: an index with the leaderboard, and the executed notebooks. It needs no network."""

import datetime
import re
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from markupsafe import Markup
from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter

from cred_pipeline.benchmark.catalogue import is_public
from cred_pipeline.report.html import render
from cred_pipeline.runtime.files import write_file
from cred_pipeline.study import Study
from cred_utils.errors import NotReady
from cred_utils.matcher import PROTOCOLS

_GIVE_ANSWERS_AWAY = ("01", "02", "03", "04")
_WIDGET = "application/vnd.jupyter.widget-view+json"


def build_site(study: Study) -> Path:
    """Unless the study is public, notebooks 01 to 04 and the output of cells tagged `private` are left out."""
    benchmark = next(iter(_rows(study, "benchmark")), None)
    public = is_public(study) and bool(benchmark and benchmark["public"])
    folder, pages = study.build / "site", {}
    exporter = HTMLExporter(template_name="basic")
    highlighting = Markup(HtmlFormatter().get_style_defs(".highlight"))
    for path in sorted((study.build / "notebooks").glob("*.ipynb")):
        notebook = nbformat.read(path, as_version=4)
        if notebook.metadata.papermill.get("exception") or not public and path.name.startswith(_GIVE_ANSWERS_AWAY):
            continue
        _clean(notebook, public=public)
        heading = re.match(r"# (.*)", notebook.cells[0].source)
        pages[path.stem] = heading[1] if heading else path.stem
        cells = exporter.from_notebook_node(notebook)[0]
        page = render("notebook.html", title=pages[path.stem], cells=cells, highlighting=highlighting)
        write_file(folder / f"{path.stem}.html", page)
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
    except NotReady:
        return []


def _leaderboard(study: Study) -> list[dict[str, Any]]:
    board: dict[str, dict[str, Any]] = {}
    for row in sorted(_rows(study, "leaderboard"), key=lambda row: (row["protocol"] != PROTOCOLS[0], -row["recall"])):
        cost = "unknown" if pd.isna(row["cost_usd"]) else f"${row['cost_usd']:.3g}" if row["cost_usd"] else "free"
        shown = board.setdefault(row["configuration"], {**row, "cost": cost})
        shown[row["protocol"]] = f"{row['recall']:.0%} ({row['low']:.0%} to {row['high']:.0%})"
    return sorted(board.values(), key=lambda row: row["kind"] == "baseline")
