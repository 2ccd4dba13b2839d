import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from scipy.stats import mannwhitneyu, t
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, roc_auc_score

from cred_utils.analysis import calibration


@pytest.fixture
def findings():
    """Overconfident: the chance of a hit is half the stated confidence."""
    rng = np.random.default_rng(0)
    confidence = rng.choice([10.0, 50, 90, 95], 600)
    return pd.DataFrame(
        {"confidence": confidence, "hit": rng.random(600) < confidence / 200, "host": np.arange(600) % 30}
    )


def test_auroc_uses_midranks_and_its_interval_leaves_out_each_host(findings):
    found = calibration.auroc(findings)
    hits, others = findings.confidence[findings.hit], findings.confidence[~findings.hit]
    area = mannwhitneyu(hits, others).statistic / len(hits) / len(others)
    assert found["auroc"] == pytest.approx(area)
    areas = [roc_auc_score(findings.hit, findings.confidence, sample_weight=findings.host != n) for n in range(30)]
    margin = t.ppf(0.975, 29) * np.sqrt(29 * np.var(areas)) / (area * (1 - area))
    assert logit([found["low"], found["high"]]) == pytest.approx([logit(area) - margin, logit(area) + margin])
    assert np.isnan(calibration.auroc(findings.assign(hit=True))["auroc"])


def test_a_perfect_ranking_claims_no_interval(findings):
    found = calibration.auroc(findings.assign(hit=findings.confidence > 60))
    assert found["auroc"] == 1 and np.isnan(found["low"])


def test_the_curve_agrees_with_scikit_learn(findings):
    shares, stated = calibration_curve(findings.hit, findings.confidence / 100, n_bins=50)
    curve = calibration.curve(findings)
    assert curve.share.tolist() == pytest.approx(shares) and curve.confidence.tolist() == pytest.approx(100 * stated)


def test_recalibration_finds_the_true_chances(findings):
    scores = calibration.recalibration(findings)
    assert scores["stated"] == pytest.approx(brier_score_loss(findings.hit, findings.confidence / 100))
    assert scores["recalibrated"] < scores["base_rate"] < scores["stated"]
    assert calibration.meanings(findings, [50, 100]).tolist() == pytest.approx([0.25, np.nan], abs=0.06, nan_ok=True)


def test_recalibration_cannot_learn_a_host_from_itself():
    findings = pd.DataFrame({"host": list("aabb"), "confidence": [10.0, 10, 90, 90], "hit": [False, False, True, True]})
    assert calibration.recalibration(findings)["recalibrated"] == 1


def test_list_order_and_the_review_curve():
    findings = pd.DataFrame(
        {"host": list("aabbbb"), "rank": [1, 2, 1, 2, 3, 4], "confidence": [95.0, 50, 95, 50, 50, 10]}
    ).assign(hit=[True, False, False, True, False, False], configuration="c", arm="A", finding=list("uvwxyz"))
    row = calibration.discrimination(findings).loc["c"]
    assert row[["first", "first_by_chance", "hit_rate_above_90"]].tolist() == [0.5, 0.375, 0.5]
    assert calibration.review_curve(findings, 2).to_numpy().tolist() == [[1, 0.5], [2.5, 1], [3, 1]]
