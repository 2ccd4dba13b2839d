"""The static site: a first page with the results, and the executed notebooks. It needs no network."""

import json
import re
import sys
from pathlib import Path
from typing import Any

import nbformat
from bs4 import BeautifulSoup
from markupsafe import Markup
from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter

from cred_pipeline.benchmark.catalogue import is_public
from cred_pipeline.report.html import render
from cred_pipeline.report.summary import agency_summary, summary
from cred_pipeline.runtime.files import read_text, write_file
from cred_pipeline.study import Study, provenance

ANALYSES = ("05", "06", "07", "08", "09")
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
    judged = ("the labels", "the defect catalogues")
    return {
        "00": ("the study's name", "the seed", "the gate's settings", "the codebook", "the list of configurations"),
        "01": ("hosts",),
        "02": ("errors",),
        "03": (*provenance.STAGES["detections"].uses, "detections"),
        "04": ("the seed", *provenance.SCORES),
        **dict.fromkeys(["05", "06", "07", "08"], ("the seed", *provenance.SCORES, *judged)),
        "09": ("the seed", *judged, "the `review:` section", reviewed),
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


def build_site(study: Study, real: Study | None = None) -> Path:
    """Unless the study is public, notebooks 01 to 04 and the output of cells tagged `private` are left out.

    A stale leaderboard is left out too, and a stale page gives way to a notice. With `real`, this is CRED's own site:
    that study supplies the analysis notebooks, and leads the first page.
    """
    shown = summary(study)
    public = is_public(study) and bool(shown["benchmark"] and shown["benchmark"]["public"])
    sources = dict.fromkeys((study.build / "notebooks").glob("*.ipynb"), study)
    if real:
        sources = {path: study for path in sources if not path.name.startswith(ANALYSES)}
        sources |= {path: real for path in (real.build / "notebooks").glob("*.ipynb") if path.name.startswith(ANALYSES)}
    folder, pages = study.build / "site", {}
    stale = []
    highlighting = Markup(HtmlFormatter().get_style_defs(".highlight"))
    for path in sorted(sources, key=lambda path: path.name):
        notebook = nbformat.read(path, as_version=4)
        if notebook.metadata.papermill.get("exception") or not public and path.name.startswith(_GIVE_ANSWERS_AWAY):
            continue
        clean_outputs(notebook, public=public and sources[path] is study)
        heading = re.match(r"# (.*)", notebook.cells[0].source)
        pages[path.stem] = heading[1] if heading else path.stem
        if _is_stale(sources[path], path):
            stale.append(path.stem)
            pages[path.stem] += " (out of date)"
            cells = str(_OUT_OF_DATE.format(path.stem))
        else:
            cells = _with_code_folded(notebook)
        page = render(
            "notebook.html", title=pages[path.stem], study=sources[path], cells=cells, highlighting=highlighting
        )
        write_file(folder / f"{path.stem}.html", page)
    if stale:
        print(f"Some pages are out of date. Run {provenance.command(study, ' '.join(stale))}.", file=sys.stderr)
    for path in folder.glob("*.html"):
        if path.stem not in {*pages, "index"}:
            path.unlink()
    if real:
        studies = {"real": summary(real), "bundled": shown, "agency": agency_summary(study)}
        index = render("front.html", title="CRED", pages=pages, **studies)
    else:
        index = render("index.html", title=f"CRED: {study.name}", pages=pages, public=public, **shown)
    write_file(folder / "index.html", index)
    return folder / "index.html"


def _with_code_folded(notebook: Any) -> str:
    """Code cells with nothing shown between them share one fold."""
    page = BeautifulSoup(HTMLExporter(template_name="basic").from_notebook_node(notebook)[0], "html.parser")
    fold = None
    for part in page.select("div.input, div.output_wrapper, div.text_cell"):
        if "input" not in part["class"]:
            fold = None
        elif fold:
            fold.append(part)
        else:
            fold = part.wrap(page.new_tag("details"))
            fold.insert(0, page.new_tag("summary", string="Code"))
    return str(page)


def clean_outputs(notebook: Any, *, public: bool) -> None:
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
