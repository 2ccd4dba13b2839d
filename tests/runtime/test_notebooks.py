import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from cred_pipeline.runtime.notebooks import assign_parameters, execute
from cred_utils.errors import CredError, NotReady

PARAMETERS = "n_boot = 999\nlabel = ''\nhost = None\nshare = 0.5\nrun = False\nsizes = [1]"


def notebook_with(folder, code):
    cells = [
        new_markdown_cell("# A"),
        new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]}),
        new_code_cell(code),
    ]
    path = folder / "05_demo.ipynb"
    nbformat.write(
        new_notebook(
            cells=cells, metadata={"kernelspec": {"name": "python3", "display_name": "P", "language": "python"}}
        ),
        path,
    )
    return path


def test_a_misspelt_parameter_is_refused_with_the_right_name(tmp_path):
    with pytest.raises(CredError, match="Did you mean 'n_boot'"):
        assign_parameters([notebook_with(tmp_path, "")], {"nboot": "9"})


def test_a_value_of_the_wrong_type_is_refused(tmp_path):
    with pytest.raises(CredError, match="takes a whole number, not 'many'"):
        assign_parameters([notebook_with(tmp_path, "")], {"n_boot": "many"})


def test_parameters_arrive_as_typed(tmp_path):
    path = notebook_with(
        tmp_path, "print([label, host, n_boot, share, run, sizes], file=open('seen', 'w'), flush=True)"
    )
    typed = {"label": "arm=A", "host": "0012", "n_boot": "99", "share": "1", "run": "True", "sizes": "[2, 3]"}
    execute(path, tmp_path / "out.ipynb", assign_parameters([path], typed)[path])
    assert (tmp_path / "seen").read_text() == "['arm=A', '0012', 99, 1.0, True, [2, 3]]\n"


@pytest.mark.parametrize(
    ("code", "message"),
    [("1 / 0", "05_demo, cell 3: ZeroDivisionError"), ("import os; os._exit(1)", "05_demo, cell 3: the kernel died")],
)
def test_a_failure_names_the_notebook_and_the_cell(tmp_path, code, message):
    with pytest.raises(CredError, match=message):
        execute(notebook_with(tmp_path, code), tmp_path / "out.ipynb", {"n_boot": 1})
    assert (tmp_path / "out.ipynb").is_file()


def test_a_notebook_that_lacks_a_program_is_told_apart(tmp_path):
    code = "from cred_utils.errors import NotReady\nraise NotReady('Install R.')"
    with pytest.raises(NotReady, match="05_demo was not run. Install R."):
        execute(notebook_with(tmp_path, code), tmp_path / "out.ipynb", {})
