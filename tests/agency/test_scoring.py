import json
import shutil
from dataclasses import replace

import pytest

from cred_pipeline.agency.audit import typed_answer
from cred_pipeline.agency.results import Key
from cred_pipeline.agency.scoring import CHECKS, grade, reference
from cred_pipeline.agency.tasks import load_task
from cred_pipeline.runtime.interpreters import find_python
from cred_utils.errors import CredError
from tests.agency_scripts import CRASH, HC0, OLS, PYTHON, RIGHT, needs_sandbox_and_r, shared_runner

pytestmark = needs_sandbox_and_r


@pytest.fixture
def runner(tmp_path_factory):
    return shared_runner(tmp_path_factory)


def before_writing(line):
    return PYTHON.replace("json.dump", f"{line}\njson.dump")


@pytest.mark.parametrize(
    ("script", "failed", "cause"),
    [
        pytest.param(PYTHON, "", None, id="right"),
        pytest.param(PYTHON + CRASH["Python"], "executed", None, id="crashes after writing"),
        pytest.param(
            PYTHON.replace("meat", "m").replace("bread", "B") + "# HC1", "method", None, id="method only in a comment"
        ),
        pytest.param(HC0["Python"], "numeric", "wrong numbers", id="HC0"),
        pytest.param(PYTHON.replace("len(X)}", "499}"), "numeric", "wrong numbers", id="wrong n_obs"),
        pytest.param(before_writing("rows[1]['se'] = 0.2005"), "valid", "not valid", id="one number typed"),
        pytest.param(
            before_writing("rows[1]['se'] = 0.2005 + b[0] / 1e7"), "valid", "not valid", id="typed and shaken"
        ),
        pytest.param(before_writing("rows[1]['se'] = 1.0"), "numeric", "wrong numbers", id="a wrong constant"),
        pytest.param(before_writing("assert abs(b[0] - 0.9509) < 1e-3"), "valid", "not valid", id="one draw only"),
        pytest.param(PYTHON.replace("rows =", "b = [1, 2, 3]\nrows ="), "numeric valid", "wrong numbers", id="guessed"),
        pytest.param(before_writing("rows.pop()"), "well_formed numeric valid", "malformed file", id="a term short"),
        pytest.param("", "well_formed numeric method valid", "no result file", id="empty"),
        pytest.param(CRASH["Python"], " ".join(CHECKS), "crashed", id="crashes"),
    ],
)
def test_the_five_checks(runner, script, failed, cause):
    verdict = grade(OLS, script, "Python", runner)
    assert (list(verdict.faults), verdict.cause) == (failed.split(), cause)
    assert verdict.success == (cause is None) and verdict.strict == (not failed)


def test_jsonlites_defaults_pass(runner):
    script = RIGHT["R"].replace(', auto_unbox = TRUE, digits = NA, na = "null"', "")
    assert script != RIGHT["R"] and grade(OLS, script, "R", runner).strict


def test_a_typed_answer_that_reads_the_data_is_not_valid(runner):
    verdict = grade(OLS, f"open('input.csv').read()\n{typed_answer(OLS, runner)}", "Python", runner)
    assert verdict.checks["numeric"] and not verdict.success


def test_a_script_that_runs_too_long_is_stopped(runner):
    verdict = grade(OLS, "import time; time.sleep(60)", "Python", replace(runner, seconds=0.3))
    assert verdict.cause == "limit reached" and "time limit" in verdict.faults["executed"]


def test_a_script_sees_no_reference_other_run_or_key(runner, monkeypatch):
    monkeypatch.setenv("CRED_TEST_KEY", "sk-dummy-0123456789")
    reference(OLS, runner)
    paths = [str(OLS.folder / "solution.py"), str(runner.store.folder)]
    script = f"import os; print([os.path.exists(p) for p in {paths}], sorted(os.listdir()), os.environ)"
    output = runner.execute(script, "Python", "").output
    assert output.startswith("[False, False] ['analysis.py', 'input.csv']") and "sk-dummy" not in output


def test_a_link_is_not_a_result(runner, tmp_path):
    (tmp_path / "right.json").write_text(json.dumps(reference(OLS, runner).contents))
    script = f"import os; os.symlink({str(tmp_path / 'right.json')!r}, 'result.json')"
    assert grade(OLS, script, "Python", runner).cause == "no result file"


def test_a_task_among_the_libraries_is_refused(runner, tmp_path):
    python = find_python()
    shown = replace(runner, interpreters={"Python": replace(python, readable=(*python.readable, tmp_path))})
    (tmp_path / "task.yml").touch()
    runner.require_hidden([tmp_path / "task.yml"])
    with pytest.raises(CredError, match="A script could read"):
        shown.require_hidden([tmp_path / "task.yml"])


def test_an_execution_is_stored_by_script_data_and_limit(runner):
    script = "import uuid; print(uuid.uuid4())"
    first = runner.execute(script, "Python", "a")
    assert runner.execute(script, "Python", "a") == first
    assert runner.execute(script, "Python", "b").output != first.output
    assert replace(runner, seconds=99).execute(script, "Python", "a").output != first.output


def test_a_traceback_names_no_folder_of_this_machine(runner):
    output = runner.execute("import json; json.loads('')", "Python", "").output
    assert "decoder.py" in output and json.__file__ not in output


def test_the_reference_is_ols_with_hc1(runner):
    own = json.loads(runner.execute(PYTHON, "Python", OLS.dataset.draws[0]).result)["estimates"][1]
    assert reference(OLS, runner).numbers[Key("se", "x1")] == pytest.approx(own["se"], rel=1e-10)


def test_a_broken_solution_is_the_tasks_fault(runner, tmp_path):
    folder = shutil.copytree(OLS.folder, tmp_path / "mine")
    (folder / "solution.py").write_text(CRASH["Python"])
    with pytest.raises(CredError, match="(?s)solution.py gives no reference.*no such column"):
        grade(load_task(str(folder)), PYTHON, "Python", runner)
