"""The run that saves its outputs in a checkout's notebooks, and the site that it builds."""

import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from cred_pipeline.cli import init, main, run
from cred_pipeline.report.site import build_site
from cred_pipeline.runtime import notebooks as runtime
from cred_pipeline.runtime import renewal
from cred_pipeline.study import load_study
from tests import notebooks, panel
from tests.packages import write_package
from tests.studies import NUMBER, scored, small_study

SHOWN = "import sys\nprint(1, flush=True)\nprint(2)\nprint(sys.executable, file=sys.stderr)"


def write_notebook(path, study_file):
    cells = [new_code_cell(f'study_file = "{study_file}"', metadata={"tags": ["parameters"]}), new_code_cell(SHOWN)]
    cells.append(new_code_cell("print('a ' + 'quote')", metadata={"tags": ["private"]}))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Mine", "language": "python"}}
    path.parent.mkdir(exist_ok=True)
    nbformat.write(new_notebook(cells=[new_markdown_cell("# Title"), *cells], metadata=kernel), path)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A project with a private bundled study, a study of real papers, and a notebook for each."""
    scored(small_study(tmp_path / "data", NUMBER, configurations=[{"name": "rules", "detector": "rules"}]))
    write_package(tmp_path, {"data/real/study.yml": "output: ."})
    write_notebook(tmp_path / "notebooks/00_overview.ipynb", "../data/study.yml")
    write_notebook(tmp_path / "notebooks/05_recall.ipynb", "../data/real/study.yml")
    for module in (run, init, renewal):
        monkeypatch.setattr(module, "bundled_folder", lambda: tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_saved_outputs_are_steady_and_current_and_hold_nothing_private(checkout, monkeypatch):
    overview, recall = sorted((checkout / "notebooks").iterdir())
    ran, execute, before = [], runtime.execute, overview.read_bytes()
    monkeypatch.setattr(runtime, "execute", lambda path, *rest: ran.append(path) or execute(path, *rest))
    assert main(["run", "--save"]) == 0
    saved = recall.read_text()
    assert overview.read_bytes() == before
    assert [[each.text for each in cell.outputs] for cell in nbformat.reads(saved, 4).cells[1:]] == [[], ["1\n2\n"], []]
    assert "papermill" not in saved and "a quote" not in (checkout / "build/site/05_recall.html").read_text()

    assert main(["run", "--save"]) == 0 and ran == [overview, recall]
    write_package(checkout, {"data/real/derived/new.csv": "a"})
    assert main(["run", "--save"]) == 0 and ran[2:] == [recall] and recall.read_text() == saved

    recall.write_text(saved.replace("print(2)", "print(3)"))
    assert main(["run", "--save", "05_recall"]) == 2
    assert main(["run", "--save"]) == 0 and nbformat.read(recall, 4).cells[2].outputs[0].text == "1\n3\n"


def test_a_copy_has_its_own_study_and_nothing_that_a_run_left(checkout, tmp_path_factory):
    recall = checkout / "notebooks/05_recall.ipynb"
    notebook = nbformat.read(recall, 4)
    notebook.cells[2].outputs = [nbformat.v4.new_output("stream", text="ours")]
    nbformat.write(notebook, recall)
    left = ["hosts/a/paper.tex", "kept/reply.txt", "build/key.json", ".cred-kept/errors/a.yml"]
    write_package(checkout / "data/real", dict.fromkeys(left, "text") | {"hosts/.gitignore": "*"})
    copy = tmp_path_factory.mktemp("copy")
    assert main(["init", str(copy)]) == 0
    assert [path.name for path in (copy / "data/real").rglob("*") if path.is_file()] == ["study.yml"]
    assert runtime.defaults(copy / "notebooks/05_recall.ipynb") == {"study_file": "../data/study.yml"}
    copied = (copy / "notebooks/05_recall.ipynb").read_text()
    assert not any(cell.get("outputs") for cell in json.loads(copied)["cells"])
    assert main(["renew", str(copy)]) == 0 and (copy / "notebooks/05_recall.ipynb").read_text() == copied


def test_only_our_own_site_makes_our_claims(tmp_path):
    real = panel.real_panel(tmp_path / "real", hosts=6).study
    notebooks.run("05", real)
    best = real.read_table("defect_leaderboard").iloc[0]
    write_package(tmp_path, {"study.yml": "seed: 1"})
    front, own = build_site(load_study(tmp_path / "study.yml"), real).read_text(), build_site(real).read_text()
    for page in (front, own):
        assert f"{best.recall:.0%}" in page and f"{best.precision:.0%}" in page and "PTI, EXE only" in page
    assert "One model" in front and "One model" not in own


@pytest.mark.parametrize("number", ["00", "01", "02", "03", "04", "10", "11", "12"])
def test_cells_are_short(number):
    assert max(len(cell.source.splitlines()) for cell in notebooks.code_cells(number)) <= 20
