"""Notebook 11 audits every task on both draws. Here three are, and the committed table is held to the library."""

import re
from dataclasses import replace

import pandas as pd
import pytest

from cred_pipeline.agency.audit import audit
from cred_pipeline.agency.languages import DIALECTS
from cred_pipeline.agency.prompts import statement
from cred_pipeline.agency.results import read_result
from cred_pipeline.agency.tasks import LIBRARY, Tolerance, load_tasks
from cred_pipeline.runtime.interpreters import find_stata
from cred_pipeline.runtime.jobs import Executor
from tests.agency_scripts import OLS, install_stata, needs_sandbox_and_r, shared_runner

pytestmark = needs_sandbox_and_r
TASKS = load_tasks()
ONE_FOR_EACH_FAMILY = {task.file.family: task for task in TASKS}.values()


@pytest.fixture
def runner(tmp_path_factory):
    return shared_runner(tmp_path_factory)


def test_each_script_gets_its_verdict(runner):
    """A pooled t test has constant degrees of freedom, and is valid all the same."""
    table = audit(load_tasks(["ols_robust", "ttest_welch", "vif"]), runner, Executor())
    graded = table[table.language != "Stata"]
    assert graded.as_expected.all() and list(graded.success) == list(graded.kind == "solution")
    assert set(table[table.language == "Stata"].status) == {"not_run"}


def test_a_loose_tolerance_is_found_out(runner):
    loose = replace(OLS, file=OLS.file.model_copy(update={"tolerance": Tolerance(relative=0.01)}))
    assert list(audit([loose], runner, Executor()).query("as_expected == False").script) == ["HC0"]


def test_do_files_are_run_where_stata_is_found(runner, tmp_path, monkeypatch):
    install_stata(tmp_path, monkeypatch)
    runner = replace(runner, interpreters={**runner.interpreters, "Stata": find_stata()})
    assert audit([OLS], runner, Executor()).query("language == 'Stata'").as_expected.item()


def test_the_committed_audit_covers_the_library_and_is_right():
    table = pd.read_csv(LIBRARY.parent / "derived" / "agency_audit.csv").query("language != 'Stata'")
    wrong = table[table.kind == "wrong method"]
    listed = {(task.name, each.name) for task in TASKS for each in task.file.wrong}
    assert set(zip(wrong.task, wrong.script, strict=True)) == listed
    assert (
        table.as_expected.eq(True).all() and wrong.gap.min() > 2 and table.query("kind == 'solution'").gap.max() < 0.1
    )


def test_do_files_show_their_method_and_name_their_terms():
    for task in TASKS:
        code = DIALECTS["Stata"].without_comments(task.solutions["Stata"])
        assert all(re.search(pattern, code, re.IGNORECASE) for pattern in task.file.method.values()), task.name
        assert tuple(re.findall(r'"term": "(\w+)"', code)) == task.file.terms


@pytest.mark.parametrize("task", ONE_FOR_EACH_FAMILY, ids=lambda task: task.file.family)
def test_an_example_runs_alike_in_python_and_r(runner, task):
    example = task.example
    python, r = (runner.execute(example.scripts[language], language, "").result for language in ("Python", "R"))
    assert read_result(r, example.question).numbers == pytest.approx(read_result(python, example.question).numbers)


def test_no_example_holds_a_scored_value():
    """A scored estimate or id takes two decimals or three digits to write, and no example has such a number."""
    for task in ONE_FOR_EACH_FAMILY:
        for language in DIALECTS:
            example = statement(task, language, "few-shot").removesuffix(statement(task, language, "zero-shot"))
            assert not re.findall(r"\.\d{2,}|\d{3,}", example.replace("%24.12f", ""))
