import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from cred_pipeline.cli import main
from cred_pipeline.runtime import renewal
from cred_pipeline.runtime.notebooks import defaults, execute
from cred_utils.errors import CredError

PARAMETERS, IMPORTS = 'protocol = "v0.92"\nlevel = 0.9', "from cred_utils.study import load_study"


def notebook(parameters, *others):
    cells = [new_code_cell(source, id=f"cell-{number}") for number, source in enumerate([parameters, *others])]
    cells[0].metadata.tags = ["parameters"]
    return new_notebook(cells=cells)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A copy of one notebook, in which we have since changed a default, an import and the last cell."""
    earlier = notebook(PARAMETERS, IMPORTS, "a = 1\nb = 2\nc = 3", "d = 4\ne = 5")
    present = notebook(
        PARAMETERS.replace("v0.92", "strict"),
        "from cred_pipeline.study import load_study\nfrom cred_utils.figures.style import say",
        "new = 0",
        "a = 1\nb = 2\nc = 30",
        "d = 40\ne = 5",
    )
    monkeypatch.setattr(renewal, "shipped_notebooks", lambda: {"05_x.ipynb": present})
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks" / renewal.ORIGINS).write_text(json.dumps({"05_x.ipynb": renewal.origin_of(earlier)}))
    return tmp_path, earlier, present


def renewed(folder, copy, name="05_x.ipynb"):
    nbformat.write(copy, folder / "notebooks" / name)
    assert main(["renew", str(folder)]) == 0
    return nbformat.read(folder / "notebooks" / name, 4).cells


def test_an_unedited_copy_becomes_the_present_notebook(project):
    folder, copy, present = project
    assert renewed(folder, copy) == present.cells


def test_edits_are_carried_over_and_the_earlier_file_is_kept(project, capsys):
    folder, copy, _ = project
    copy.cells[0].source = 'protocol = "mine"\nlevel = 0.5'
    copy.cells[2].source = "a = 100\nb = 2\nc = 3"
    copy.cells[3].source = "d = 400\ne = 5"
    copy.cells.insert(3, new_code_cell("from cred_utils.report.style import say as tell"))
    cells = renewed(folder, copy)
    assert defaults(folder / "notebooks/05_x.ipynb") == {"protocol": "mine", "level": 0.5}
    assert [cell.source for cell in cells[3:6]] == [
        "a = 100\nb = 2\nc = 30",
        "from cred_utils.figures.style import say as tell",
        "d = 40\ne = 5",
    ]
    assert cells[6].cell_type == "raw" and cells[6].source.endswith("d = 400\ne = 5")
    (kept,) = folder.glob("notebooks/earlier/*/05_x.ipynb")
    assert nbformat.read(kept, 4) == copy

    assert main(["renew", str(folder)]) == 0
    assert capsys.readouterr().out.count("renewed") == 1


def test_a_notebook_of_the_users_own_gets_its_imports_mended(project, capsys):
    cells = renewed(project[0], notebook("from cred_utils.study import (\n  load_study,\n  gone,\n)"), "mine.ipynb")
    assert cells[0].source.startswith("from cred_pipeline.study import load_study\n")
    assert "lacks: cred_utils.study.gone" in capsys.readouterr().out


def test_an_earlier_notebook_names_the_command(project):
    folder, copy, _ = project
    nbformat.write(copy, folder / "notebooks/05_x.ipynb")
    with pytest.raises(CredError, match=r"\A05_x, cell 2: cred_utils.study has moved. Run `cred renew`[^\n]*\Z"):
        execute(folder / "notebooks/05_x.ipynb", folder / "out.ipynb", {})


def test_a_new_copy_is_up_to_date(tmp_path, capsys):
    assert main(["init", str(tmp_path)]) == main(["renew", str(tmp_path)]) == 0
    assert "up to date" in capsys.readouterr().out
