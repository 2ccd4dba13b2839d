import pandas as pd
import pytest

from cred_pipeline.study import load_study
from tests import notebooks
from tests.agency_runs import simulated_runs

PUBLISHED = {"12_published_cells", "12_published_estimates"}


def new_study(folder, text="seed: 1"):
    (folder / "study.yml").write_text(text)
    return load_study(folder / "study.yml")


def estimates(study):
    return pd.read_csv(study.derived / "agency_estimates.csv")


def test_a_users_table_has_figures_of_its_own_and_no_runs_leave_no_estimates(tmp_path):
    study, runs = new_study(tmp_path), simulated_runs()
    runs.assign(failure=runs.success.map({False: "silent"})).to_csv(tmp_path / "mine.csv", index=False)
    own = {f"12_{name}_runs_file-mine.csv" for name in ("cell_rates", "estimates", "pass_at_k", "failures")}
    assert set(notebooks.run("12", study, runs_file="mine.csv").subtitles) == PUBLISHED | own
    assert estimates(study).p_value.count() == 24

    assert list(notebooks.run("12", study).subtitles) == ["12_published_estimates", "12_published_cells"]
    assert not list(study.derived.glob("agency_*"))


def test_own_prompts_and_the_authors_tolerances(tmp_path):
    study, runs = new_study(tmp_path, "agency: {prompts: [zero-shot, terse.md]}"), simulated_runs(["a"], 8, 1)
    runs = runs.replace({"prompt": {"few-shot": "terse"}}).assign(success_authors=runs.success | (runs.language == "R"))
    runs.to_csv(tmp_path / "mine.csv", index=False)
    assert f" {runs.success_authors.sum()} runs" in notebooks.run("12", study, runs_file="mine.csv").prose
    rates, estimate = runs.groupby("prompt").success.mean(), estimates(study).set_index("contrast").estimate
    assert estimate["prompt:terse"] == pytest.approx(rates["terse"] - rates["zero-shot"])
    assert "terse vs zero-shot" in (study.derived / "agency_estimates.tex").read_text()


@pytest.mark.parametrize(("success", "drawn"), [(True, {"12_cell_rates"}), (False, set())])
def test_zeros_are_not_drawn(tmp_path, success, drawn):
    study = new_study(tmp_path)
    runs = simulated_runs(["a"], 21, 1, language=["Python", "R"], agency=["chatbot", "self-repair"])
    study.write_table("agency_runs", runs.assign(success=success, shared_first_attempt=runs.agency == "self-repair"))
    assert set(notebooks.run("12", study).subtitles) == PUBLISHED | drawn
    assert estimates(study).p_value.isna().all()
