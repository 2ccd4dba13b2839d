import pandas as pd
import pytest

from cred_pipeline.agency.scoring import CHECKS
from cred_utils.analysis.agency_outcomes import outcomes, pass_at_k
from tests.agency_runs import counts_of

CELL = {"task": "ols", "language": "R", "prompt": "few-shot", "agency": "agent"}
GOOD = CELL | dict.fromkeys(["success", *CHECKS], True) | {"cost_usd": 0.5}
WRONG = GOOD | {"success": False, "numeric": False}


def test_pass_at_k_counts_subsets_of_the_attempts(tmp_path):
    rows = pd.DataFrame([CELL | {"runs": 4, "successes": 2}, CELL | {"task": "iv", "runs": 3, "successes": 0}])
    assert list(pass_at_k(counts_of(rows, tmp_path)).rate) == pytest.approx([1 / 4, 5 / 12, 1 / 2])
    assert pass_at_k(counts_of(rows.drop(columns="language"), tmp_path)).empty


def test_failures_the_strict_rate_and_cost(tmp_path):
    runs = pd.DataFrame([GOOD, GOOD | {"method": False}, WRONG, WRONG, WRONG | {"executed": False, "valid": None}])
    expected = {"success": 0.4, "strict": 0.2, "loud": 0.2, "silent": 0.4, "runs": 5, "cost_per_success": 1.25}
    assert outcomes(counts_of(runs, tmp_path)).iloc[0].dropna().to_dict() == pytest.approx(expected)
    looser = counts_of(runs.assign(success_authors=[True, True, True, False, False]), tmp_path)
    assert outcomes(looser).success_authors.item() == 0.6


def test_one_failed_check_makes_a_failure_loud_though_the_other_is_blank(tmp_path):
    crashed, garbled = ({"success": False, check: False} | CELL for check in ("executed", "well_formed"))
    runs = pd.DataFrame([GOOD, WRONG, crashed, garbled])
    assert list(outcomes(counts_of(runs, tmp_path)).iloc[0][["loud", "silent"]]) == [0.5, 0.25]


def test_a_stated_kind_of_failure_is_used(tmp_path):
    runs = pd.DataFrame([CELL | {"success": 0, "failure": "Loud"}, CELL | {"success": 1}])
    assert list(outcomes(counts_of(runs, tmp_path)).iloc[0][["loud", "silent"]]) == [0.5, 0]


def test_what_one_run_leaves_unknown_is_unknown_in_all(tmp_path):
    runs = pd.DataFrame([GOOD, CELL | {"success": True}, CELL | {"success": False, "task": "iv"}])
    assert outcomes(counts_of(runs, tmp_path))[["strict", "loud", "silent", "cost_per_success"]].isna().all(axis=None)
