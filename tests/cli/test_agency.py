import json

import pytest

from cred_pipeline.cli import main
from cred_pipeline.runtime import sandbox
from tests.agency_scripts import CRASH, HC0, OLS, PYTHON, RIGHT, needs_sandbox_and_r, write_study
from tests.mocks import Service

pytestmark = needs_sandbox_and_r


def grade(folder, name, script, *options, task="ols_robust"):
    (folder / name).write_bytes(b"\xef\xbb\xbf" + script.replace("\n", "\r\n").encode())
    return main(["agency", "grade", task, str(folder / name), *options])


def test_a_script_saved_on_windows_is_graded_as_json(tmp_path, capsys):
    assert grade(tmp_path, "my script.r", RIGHT["R"], "--json") == 0
    report = json.loads(capsys.readouterr().out)
    assert report["success"] is True and report["result"]["n_obs"] == 500
    assert report["checks"] == dict.fromkeys(["executed", "well_formed", "numeric", "method", "valid"], True)
    assert [path.name for path in tmp_path.iterdir()] == ["my script.r"]


@pytest.mark.parametrize(("script", "said"), [(HC0, "the se of intercept is 0.1200"), (CRASH, "no such column")])
def test_a_failure_is_explained(tmp_path, capsys, script, said):
    assert grade(tmp_path, "a.py", script["Python"]) == 1
    assert said in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "task", "options", "said"),
    [
        ("a.txt", "ols_robust", [], "must end in .py, .R or .do"),
        ("a.py", "ols", [], "neither a bundled task"),
        ("a.py", "ols_robust", ["--timeout", "nan"], "above zero"),
    ],
)
def test_a_job_that_cannot_be_done_exits_2(tmp_path, capsys, name, task, options, said):
    assert grade(tmp_path, name, PYTHON, *options, task=task) == 2
    assert said in capsys.readouterr().err


def test_without_a_sandbox_only_a_trusted_script_runs(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sandbox, "unavailable", lambda interpreter=None: "bubblewrap is not installed")
    assert grade(tmp_path, "a.py", CRASH["Python"]) == 2 and "--trust" in capsys.readouterr().err
    assert grade(tmp_path, "a.py", CRASH["Python"], "--trust") == 1
    with Service("pass") as service:
        write_study(tmp_path, service.spec(), settings={"trust": True})
        assert main(["agency", "run", "--study", str(tmp_path / "study.yml")]) == 2
    assert service.calls == 0 and "only in the sandbox" in capsys.readouterr().err


def test_show_gives_the_statement_and_the_data(capsys):
    assert main(["agency", "show", "ols_robust", "--language", "r"]) == 0
    assert "self-contained R script" in capsys.readouterr().out
    assert main(["agency", "show", "ols_robust", "--data"]) == 0
    assert capsys.readouterr().out == OLS.dataset.draws[0]
