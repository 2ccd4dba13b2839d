import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from cred_pipeline.agency.published import reproduce
from cred_pipeline.runtime.bundled import bundled_folder
from cred_utils.analysis import agency
from cred_utils.analysis.agency_cells import CELL
from cred_utils.errors import CredError
from tests.agency_runs import counts_of, simulated_runs

SMALL = {"models": ["a"], "repetitions": 1, "language": ["Python", "R"], "agency": ["chatbot", "self-repair"]}


def estimates(runs, folder, **options):
    return agency.estimates(counts_of(runs, folder), **options).set_index(["model", "contrast"])


def test_the_published_figures_are_reproduced():
    ours = reproduce().set_index(["model", "contrast"])
    theirs = pd.read_csv(bundled_folder() / "data/published/agency_estimates.csv", index_col=[0, 1]).loc[ours.index]
    np.testing.assert_allclose(100 * ours.estimate, theirs.estimate_points, rtol=0, atol=1e-6)
    tested = theirs.p_exact_recomputed.notna()
    assert (len(ours), tested.sum()) == (24, 12) and ours[~tested].se.isna().all()
    ours, theirs, exact = ours[tested], theirs[tested], theirs.p_exact_recomputed[tested]
    np.testing.assert_allclose(100 * ours.se, theirs.se_points, rtol=0, atol=1e-6)
    np.testing.assert_allclose(ours.p_exact, exact, rtol=1e-9)
    assert ((ours.p_value - exact).abs() <= 3 * np.sqrt(exact * (1 - exact) / 9999) + 1e-4).all()
    assert set(ours.parameters) == {57, 97}


def test_balanced_estimates_are_differences_between_cell_rates(tmp_path):
    runs = simulated_runs(tasks=21, repetitions=2)
    table, rate = estimates(runs, tmp_path), runs[runs.model == "a"].groupby(CELL).success.mean()
    zero, few = rate[:, "zero-shot"], rate[:, "few-shot"]
    expected = {
        "r_vs_python": zero["R", "chatbot"] - zero["Python", "chatbot"],
        "stata_vs_python": zero["Stata", "chatbot"] - zero["Python", "chatbot"],
        "few_shot": (few - zero).mean(),
        "self_repair": (rate[:, :, "self-repair"] - rate[:, :, "chatbot"]).mean(),
        "agent": (rate[:, :, "agent"] - rate[:, :, "chatbot"]).mean(),
        "few_shot_x_agent": ((few - zero)[:, "agent"] - (few - zero)[:, "chatbot"]).mean(),
        "stata_vs_python_average": (rate["Stata"] - rate["Python"]).mean(),
        "stata_vs_python_zero_shot_agent": zero["Stata", "agent"] - zero["Python", "agent"],
    }
    assert table.estimate["a"].to_dict() == pytest.approx(expected)
    np.testing.assert_allclose(table.estimate["pooled"], (table.estimate["a"] + table.estimate["b"]) / 2, atol=1e-10)
    assert set(table.parameters) == {38, 59} and set(table.draws) == {"exact"}
    assert (((table.low > 0) | (table.high < 0)) == (table.p_value <= 0.05)).all()


def fitted(runs, cells, cluster):
    runs = runs.assign(success=runs.success * 1, unit=runs.model + runs.task, b=(runs.model == "b") * 1)
    factors = "language * C(prompt, Treatment('zero-shot')) * C(agency, Treatment('chatbot'))"
    model = smf.ols(f"success ~ unit + {cells.format(factors)}", runs, drop_cols=["b"] if "b" in cells else None)
    return model.fit(cov_type="cluster", cov_kwds={"groups": runs[cluster].factorize()[0]}, use_t=True)


@pytest.mark.parametrize("cluster", ["task", "dataset"])
def test_unbalanced_pooled_estimates_equal_statsmodels(tmp_path, cluster):
    runs = simulated_runs().sample(frac=0.7, random_state=1)
    ours, fit = estimates(runs, tmp_path, cluster=cluster).loc["pooled", "r_vs_python"], fitted(runs, "{}", cluster)
    theirs = [figures["language[T.R]"] for figures in (fit.params, fit.bse, fit.pvalues)]
    assert [ours.estimate, ours.se, ours.p_analytic] == pytest.approx(theirs, rel=1e-8)
    assert not agency.is_balanced(counts_of(runs, tmp_path)) and agency.is_balanced(
        counts_of(simulated_runs(), tmp_path)
    )


def test_a_difference_between_models_equals_statsmodels(tmp_path):
    runs = simulated_runs().sample(frac=0.7, random_state=1)
    ours, fit = agency.model_differences(counts_of(runs, tmp_path)).iloc[0], fitted(runs, "({}) * b", "task")
    assert (ours.model, ours.other, ours.contrast) == ("a", "b", "r_vs_python")
    theirs = [figures["language[T.R]:b"] for figures in (-fit.params, fit.bse, fit.pvalues)]
    assert [ours.estimate, ours.se, ours.p_analytic] == pytest.approx(theirs, rel=1e-8)


def test_cells_that_were_not_run_are_never_zero(tmp_path):
    runs = simulated_runs(**SMALL)
    table = estimates(runs, tmp_path).loc["a"]
    assert list(table.estimate.dropna().index) == ["r_vs_python", "few_shot", "self_repair"]
    assert (table.note[table.estimate.isna()] == agency.NOT_ESTIMABLE).all()
    assert list(table.loc["few_shot", ["conditions", "design_conditions"]]) == [4, 9]
    rates = agency.cell_rates(counts_of(runs, tmp_path)).rate
    assert (len(rates), rates.count()) == (18, 8)


def test_pooling_needs_the_cells_of_every_model(tmp_path):
    table = estimates(simulated_runs().query("model == 'a' or language != 'Stata'"), tmp_path)
    assert list(table.estimate[:, "stata_vs_python"].notna()) == [True, False, False]
    assert list(table.conditions[:, "few_shot"]) == [9, 6, 6]


def test_languages_that_share_no_task_cannot_be_compared(tmp_path):
    runs = simulated_runs(**SMALL)
    table = estimates(runs[(runs.language == "R") == (runs.task < "004")], tmp_path).loc["a"]
    assert table.note["r_vs_python"] == agency.NOT_ESTIMABLE and table.p_value["few_shot"] > 0


def test_self_repair_from_the_chatbots_attempt_gets_no_test(tmp_path):
    runs = simulated_runs().assign(
        shared_first_attempt=lambda runs: (runs.model == "a") & (runs.agency == "self-repair")
    )
    repair = estimates(runs, tmp_path).xs("self_repair", level="contrast")
    assert list(repair.note) == [agency.SHARED, "", agency.SHARED] and (repair.se > 0).all()
    assert repair.loc[["a", "pooled"], ["p_value", "p_analytic", "low", "high"]].isna().all(axis=None)
    assert agency.model_differences(counts_of(runs, tmp_path)).p_analytic.count() == 7


@pytest.mark.parametrize("success", [True, False])
def test_runs_that_all_end_alike_give_zeros_without_a_test(tmp_path, success):
    table = estimates(simulated_runs(**SMALL).assign(success=success), tmp_path).dropna(subset="estimate")
    assert (table[["estimate", "se"]] == 0).all(axis=None) and table.p_value.isna().all()
    assert list(table.note) == [agency.NO_VARIATION] * 3


def test_a_single_failure_is_no_evidence(tmp_path):
    runs = simulated_runs(tasks=21, **SMALL).assign(success=lambda runs: runs.index > 0)
    row = estimates(runs, tmp_path).loc["a", "r_vs_python"]
    assert row.estimate == pytest.approx(1 / 21) and row.p_value == 1 and row.low <= 0 < row.high


def test_one_task_gives_estimates_only(tmp_path):
    table = estimates(simulated_runs(tasks=1), tmp_path)
    assert table.estimate.notna().all() and table.se.isna().all() and set(table.note) == {agency.NO_CLUSTERS}


def test_a_bad_level_is_explained(tmp_path):
    with pytest.raises(CredError, match="between 0 and 1"):
        estimates(simulated_runs(), tmp_path, level=95)
