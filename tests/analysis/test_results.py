import numpy as np
import pandas as pd
import pytest

from cred_pipeline.benchmark.results import load_results
from cred_utils.analysis import recall
from cred_utils.analysis.reliability import interference
from cred_utils.errors import CredError, NotReady
from tests.panel import small_panel


@pytest.fixture
def study(tmp_path):
    return small_panel(tmp_path).study


def change_runs(study, where, **values):
    runs = study.read_table("runs")
    chosen = runs.query(f"configuration == 'a-model' and {where}").index
    runs.loc[chosen, list(values)] = list(values.values())
    study.write_table("runs", runs if values else runs.drop(chosen))


def test_samples_follow_the_runs(study):
    results = load_results(study)
    assert len(results.capability) == len(results.interference) == 6
    assert results.repeatability == ["a-model"]
    assert results.wholes(results.capability) == ["a-model", "rules"]
    assert "rules" not in results.parts(results.capability)
    assert results.parts(["a-model", "rules"]) == ["a-model", "rules"]


@pytest.mark.parametrize(
    ("missing", "samples"),
    [
        ("arm == 'B'", ["repeatability"]),
        ("arm == 'AB'", ["capability", "repeatability"]),
        ("replicate == 2", ["capability", "interference"]),
    ],
)
def test_one_run_that_never_ran_keeps_a_configuration_out(study, missing, samples):
    change_runs(study, f"host == 'host003' and {missing}")
    results = load_results(study)
    assert [s for s in ("capability", "interference", "repeatability") if "a-model" in getattr(results, s)] == samples


def test_a_truncated_reply_is_a_miss_whatever_it_quoted(study):
    change_runs(study, "arm == 'A'", status="truncated")
    results = load_results(study)
    assert not results.detections(["a-model"], ["A"]).any(axis=None)
    assert set(results.scored_findings(["a-model"]).arm) == {"B"}
    assert recall.recall_table(results).loc["a-model", ["errors", "failures"]].tolist() == [40, 20]


@pytest.mark.parametrize(("status", "cost"), [("ok", np.nan), ("refused", np.nan), ("failed", 0.5)])
def test_an_answer_without_a_price_makes_the_cost_unknown(study, status, cost):
    change_runs(study, "replicate == 1", cost_usd=0.5)
    change_runs(study, "host == 'host000'", cost_usd=np.nan, status=status)
    assert load_results(study).costs(["a-model"]).iloc[0] == pytest.approx(cost, nan_ok=True)


def test_a_host_with_one_error_needs_no_arm_ab(study):
    study.write_table("errors", study.read_table("errors").query("error != 'host000/B'"))
    for name in ("runs", "credits"):
        study.write_table(name, study.read_table(name).query("host != 'host000' or arm == 'A'"))
    results = load_results(study)
    assert len(results.detections(results.capability)) == 39
    assert "38 injected errors in 19 hosts" in results.caption("Interference", results.interference, ["AB"])
    assert interference(results).noise["a-model"] == pytest.approx((0.1 / 38) ** 0.5)


def test_a_repeated_finding_is_one_hit(study):
    findings = study.read_table("findings")
    study.write_table("findings", pd.concat([findings, findings.assign(rank=findings["rank"] + 50)]))
    assert load_results(study).scored_findings(["a-model"]).hit.sum() == 36


def test_errors_that_one_protocol_credits_are_counted(study):
    credits = study.read_table("credits")
    credits.loc[(credits.protocol == "v0.92") & (credits.configuration == "execution"), "detected"] = False
    study.write_table("credits", credits)
    gaps = recall.protocol_gaps(load_results(study))
    assert gaps.loc["execution"].tolist() == [0, 4, 0] and gaps.to_numpy().sum() == 4


def test_faults_name_their_cause(study):
    with pytest.raises(CredError, match="Did you mean 'strict'"):
        load_results(study, "strikt")
    with pytest.raises(CredError, match="Did you mean 'a-model'"):
        recall.compare(load_results(study), ["amodel", "rules"])
    study.write_table("credits", study.read_table("credits").iloc[2:])
    with pytest.raises(CredError, match="Run 04_score again"):
        recall.leaderboard(load_results(study))
    study.write_table("runs", study.read_table("runs").iloc[:0])
    with pytest.raises(NotReady, match="arms A and B"):
        load_results(study)
