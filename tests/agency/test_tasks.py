import io
import shutil

import pandas as pd
import pytest

from cred_pipeline.agency.prompts import statement
from cred_pipeline.agency.tasks import LIBRARY, load_task, load_tasks
from cred_pipeline.cli import main
from cred_pipeline.runtime.store import digest
from cred_utils.errors import CredError

TASKS = load_tasks()


def test_the_library_has_the_papers_shape():
    datasets = pd.Series([task.dataset.name for task in TASKS]).value_counts()
    assert (len(TASKS), len(datasets)) == (21, 13)
    assert (len(datasets[datasets > 1]), datasets[datasets > 1].sum()) == (5, 13)
    for task in TASKS:
        assert set(task.solutions) == set(task.example.scripts) == {"Python", "R", "Stata"}
        assert task.file.wrong and task.file.method


def test_the_data_never_change():
    assert digest([task.dataset.draws for task in TASKS]) == "241b0d126931087a0dc86fe9a2745c45"


def test_the_second_draw_keeps_size_and_ids():
    for task in TASKS:
        first, second = (pd.read_csv(io.StringIO(draw)) for draw in task.dataset.draws)
        ids = first.columns.intersection(["firm", "year", "village", "house_id", "quarter", "month", "first_treated"])
        assert first.shape == second.shape and first[ids].equals(second[ids]) and not first.equals(second)
        assert all(column in task.dataset.description for column in first)


@pytest.fixture
def own(tmp_path):
    return shutil.copytree(LIBRARY / "tasks" / "ttest_welch", tmp_path / "mine")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_new_task_is_one_folder(own):
    (own / "task.yml").write_bytes(b"\xef\xbb\xbf" + (own / "task.yml").read_bytes().replace(b"\n", b"\r\n"))
    (own / "solution.R").rename(own / "solution.r")
    task = load_task("mine", folder=own.parent)
    assert task.name == task.dataset.name == "mine"
    assert statement(task, "R", "few-shot") == statement(load_task("TTEST_WELCH"), "R", "few-shot")


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("task.yml", "standard_errors", "standard_error", "Did you mean 'standard_errors'"),
        ("task.yml", "family:", "exact: dof\nfamily:", "Did you mean 'df'"),
        ("task.yml", "family:", "dataset: firm\nfamily:", "Did you mean 'firms'"),
        ("task.yml", "df, p_value", "df, df", "listed twice"),
        ("task.yml", "equal_var|", "equal_var(|", "not a regular expression"),
        ("solution.R", "var.equal = FALSE", "", "is there 0 times"),
        ("dataset.py", "SEED =", "seed =", "KeyError.*whole number SEED"),
        ("dataset.py", "rng.normal", "np.random.RandomState(1).normal", "same data for two seeds"),
    ],
)
def test_a_faulty_task_names_its_fault(own, file, old, new, message):
    edit(own / file, old, new)
    with pytest.raises(CredError, match=message):
        load_task(str(own))


def test_a_new_family_needs_its_own_example(own):
    edit(own / "task.yml", "family: tests", "family: quantiles")
    with pytest.raises(CredError, match="no R example"):
        statement(load_task(str(own)), "R", "few-shot")
    shutil.copytree(LIBRARY / "examples" / "iv", own, dirs_exist_ok=True)
    assert "ivreg" in statement(load_task(str(own)), "R", "few-shot")


def test_task_names_are_known_and_distinct(own):
    with pytest.raises(CredError, match="Did you mean 'ols_robust'"):
        load_task("ols_robst")
    with pytest.raises(CredError, match="Two tasks are named 'logit'"):
        load_tasks(["logit", str(own.rename(own.with_name("logit")))])


def test_a_projects_own_copy_of_the_library_comes_first(tmp_path, monkeypatch, capsys):
    copy = shutil.copytree(LIBRARY, tmp_path / "data" / "agency")
    (tmp_path / "data" / "study.yml").write_text("seed: 1")
    for name, old in [
        ("tasks/ols_robust/task.yml", "Regress y"),
        ("datasets/cross_section.py", '"""'),
        ("examples/regression/example.R", "<-"),
    ]:
        (copy / name).write_text((copy / name).read_text().replace(old, f"{old} EDITED", 1))
    (copy / "tasks" / "vif").rename(copy / "tasks" / "Mine")
    for folder in (tmp_path, tmp_path / "data"):
        assert statement(load_task("ols_robust", folder=folder), "R", "few-shot").count("EDITED") == 3
    assert {task.name for task in load_tasks(folder=tmp_path)} ^ {task.name for task in TASKS} == {"Mine", "vif"}
    for folder, options in [(tmp_path, []), (copy / "tasks", []), ("/", ["--study", f"{tmp_path}/data/study.yml"])]:
        monkeypatch.chdir(folder)
        assert main(["agency", "show", "ols_robust", "--language", "R", "--few-shot", *options]) == 0
        assert capsys.readouterr().out.count("EDITED") == 3
