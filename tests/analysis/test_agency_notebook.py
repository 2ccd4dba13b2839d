import nbformat
import pandas as pd
import pytest

from cred_pipeline.runtime.bundled import bundled_folder
from cred_pipeline.runtime.notebooks import execute
from cred_pipeline.study import load_study
from tests.agency_runs import simulated_runs

PUBLISHED = {"12_published_cells", "12_published_estimates"}


def run(study, **parameters):
    """What the notebook says, and the figures that it leaves."""
    executed = study.build / "12.ipynb"
    parameters["study_file"] = str(study.folder / "study.yml")
    execute(bundled_folder() / "notebooks" / "12_agency_estimates.ipynb", executed, parameters)
    outputs = [output for cell in nbformat.read(executed, 4).cells for output in cell.get("outputs", [])]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    prose = " ".join(output.get("data", {}).get("text/markdown", "") for output in outputs)
    return prose, {path.stem for path in study.figures.iterdir()}


def new_study(folder):
    (folder / "study.yml").write_text("seed: 1")
    return load_study(folder / "study.yml")


def test_a_users_table_and_then_no_runs(tmp_path):
    study, runs = new_study(tmp_path), simulated_runs()
    runs.assign(failure=runs.success.map({False: "silent"})).to_csv(tmp_path / "mine.csv", index=False)
    prose, figures = run(study, runs_file="mine.csv")
    assert figures == PUBLISHED | {"12_cell_rates", "12_estimates", "12_pass_at_k", "12_failures"}
    assert "all 36 cells" in prose and "mean of the models'" in prose and "8 tasks use 4 datasets" in prose
    assert pd.read_csv(study.derived / "agency_estimates.csv").p_value.count() == 24

    prose, figures = run(study)
    assert figures == PUBLISHED and "has no agency runs" in prose and not list(study.derived.glob("agency_*"))


def test_own_prompts_and_the_authors_tolerances(tmp_path):
    (tmp_path / "study.yml").write_text("agency: {prompts: [zero-shot, terse.md]}")
    study, runs = load_study(tmp_path / "study.yml"), simulated_runs(["a"], 8, 1)
    runs = runs.replace({"prompt": {"few-shot": "terse"}}).assign(success_authors=runs.success | (runs.language == "R"))
    runs.to_csv(tmp_path / "mine.csv", index=False)
    prose, _ = run(study, runs_file="mine.csv")
    assert f"tolerances {runs.success_authors.sum()} runs succeed, against {runs.success.sum()}" in prose
    rates, table = runs.groupby("prompt").success.mean(), pd.read_csv(study.derived / "agency_estimates.csv")
    assert table.set_index("contrast").estimate["prompt:terse"] == pytest.approx(rates["terse"] - rates["zero-shot"])
    assert "terse vs zero-shot" in (study.derived / "agency_estimates.tex").read_text()


def test_one_model_that_always_succeeds(tmp_path):
    study = new_study(tmp_path)
    runs = simulated_runs(["a"], 21, 1, language=["Python", "R"], agency=["chatbot", "self-repair"])
    study.write_table("agency_runs", runs.assign(success=True, shared_first_attempt=runs.agency == "self-repair"))
    prose, figures = run(study)
    assert figures == PUBLISHED | {"12_cell_rates", "12_estimates"}
    assert "no contrast can be tested" in prose and "No run failed" in prose and "not estimable" in prose
