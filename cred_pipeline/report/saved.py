"""The outputs that are saved in a checkout's notebooks, so that they can be read without running anything."""

import json
import sys
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from cred_pipeline.benchmark.catalogue import is_public
from cred_pipeline.report.site import ANALYSES, clean_outputs
from cred_pipeline.runtime.files import read_text, write_file
from cred_pipeline.runtime.notebooks import defaults
from cred_pipeline.runtime.renewal import read_notebook
from cred_pipeline.runtime.store import digest
from cred_pipeline.study import Study
from cred_pipeline.study.inputs import fingerprints, hash_paths

_CODE = Path(__file__).resolve().parents[2]


def save_outputs(notebook: Path, study: Study, *, tables_only: bool) -> None:
    """Put the outputs of the study's last run into `notebook`, without anything that differs between runs.

    A notebook that did not finish loses its outputs. With `tables_only` it shows nothing that a study keeps private.
    """
    saved, executed = read_notebook(notebook), read_notebook(study.build / "notebooks" / notebook.name)
    if (notebook.parent / str(defaults(notebook).get("study_file"))).resolve() != study.file:
        print(f"{notebook.name} is left as it is, since it names another study.", file=sys.stderr)
        return
    if not tables_only and not is_public(study):
        print(f"{notebook.name} is left as it is, since the study is not public.", file=sys.stderr)
        return
    clean_outputs(executed, public=False)
    ran = {(cell.get("id"), cell.source): cell for cell in executed.cells}
    code = [cell for cell in saved.cells if cell.cell_type == "code"]
    finished = not executed.metadata.papermill.get("exception") and all((c.get("id"), c.source) in ran for c in code)
    for number, cell in enumerate(code, 1):
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        cell.execution_count = number if finished else None
        cell.outputs = _steady(ran[cell.get("id"), cell.source].outputs) if finished else []
    saved.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    if (text := nbformat.writes(saved) + "\n") != read_text(notebook):
        write_file(notebook, text)


def _steady(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Printed text arrives in pieces that depend on timing, and the plain form of a rich output may hold an address."""
    steady: list[NotebookNode] = []
    for output in outputs:
        if output.output_type != "stream":
            rich = {kind: value for kind, value in output.data.items() if kind != "text/plain"}
            steady.append(nbformat.v4.new_output("display_data", rich or output.data, metadata=output.metadata))
        elif steady and steady[-1].output_type == "stream":
            steady[-1].text += output.text
        else:
            steady.append(output)
    return steady


def is_unchanged(notebook: Path, study: Study, versions: dict[str, str]) -> bool:
    """Whether all is as `remember` left it. A notebook that may call a model always runs, as a call may be pending."""
    if not notebook.name.startswith(ANALYSES) and any(spec.route != "offline" for spec in study.model_specs):
        return False
    record = study.build / "unchanged" / f"{notebook.stem}.json"
    return record.is_file() and json.loads(read_text(record)) == _state(notebook, study, versions)


def remember(notebook: Path, study: Study, versions: dict[str, str]) -> None:
    write_file(study.build / "unchanged" / f"{notebook.stem}.json", json.dumps(_state(notebook, study, versions)))


def _state(notebook: Path, study: Study, versions: dict[str, str]) -> str:
    """A hash of the notebook's cells and last run, of the software, and of all the study's inputs and products."""
    paths = {
        "library": _CODE / "cred_utils",
        "pipeline": _CODE / "cred_pipeline",
        "models": study.published.parent / "models.yml",
        "published": study.published,
        "study": study.file,
        "positions": study.positions,
        "tables": study.derived,
        "figures": study.figures,
        "run": study.build / "notebooks" / notebook.name,
    }
    cells = [(cell.get("id"), cell.source, cell.metadata.get("tags") or []) for cell in read_notebook(notebook).cells]
    return digest(cells, versions, hash_paths(study, paths), [each() for each in fingerprints(study).values()])
