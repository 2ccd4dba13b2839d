"""Recall and precision on real defects, in a study small enough to count by eye."""

import numpy as np
import pytest

from cred_pipeline.adjudication.results import load_errors, refresh_defect_leaderboard
from cred_pipeline.benchmark import scoring
from cred_utils.analysis import calibration, defects, ensembles, recall
from cred_utils.analysis.results import STRICT_FINDINGS
from cred_utils.errors import CredError, NotReady
from tests import panel

LABELS = {"d1": "valid", "d2": "valid", "d3": "valid", "d4": "valid", "d5": "false alarm", "d6": None}


def study_of(folder, labels=LABELS):
    """The second host has no defect. `wide` repeats d1, and has a finding that ties to nothing."""
    found = {name: panel.Detector(np.ones(4, bool), cost) for name, cost in [("wide", 1.0), ("narrow", 0.1)]}
    study = panel.write_panel(folder, panel.errors_of(2), found, np.random.default_rng(0)).study
    wide = [("d1", "d1", 60), ("d1", "d1", 90), ("d2", "d2", 80), ("d3", "d3", 70), ("d5", "d5", 50)]
    wide += [("d6", "d6", 40), (None, None, 30)]
    narrow = [("d1", "d2", 90), ("d4", "d4", 80)]
    reported = {
        (name, "host000"): [(defect, grouped, "PTI", confidence) for defect, grouped, confidence in own]
        for name, own in [("wide", wide), ("narrow", narrow)]
    }
    panel.write_defects(study, [(name, "host000", "PTI", label, label) for name, label in labels.items()], reported)
    return study


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    return load_errors(study_of(tmp_path_factory.mktemp("real")))[0]


def test_a_repeat_earns_nothing_and_an_unjudged_finding_is_not_false(real):
    board = defects.leaderboard(real)
    assert board.loc["wide", ["recall", "precision", "unjudged"]].tolist() == [3 / 4, 3 / 4, 2]
    assert board.loc["narrow", ["recall", "precision", "unjudged"]].tolist() == [2 / 4, 1, 0]


def test_a_paper_without_defects_counts_in_the_findings_a_paper(real):
    assert defects.leaderboard(real).findings["wide"] == 7 / 2
    assert ensembles.reading_load(real, ["narrow", "wide"]).to_numpy().tolist() == [[1, 1], [9 / 2, 7 / 2]]
    curve = calibration.review_curve(real.scored_findings(["wide"]), 4, papers=2)
    assert curve.loc[90].tolist() == [1 / 2, 1 / 4] and curve.iloc[-1].tolist() == [7 / 2, 3 / 4]


def test_own_finds_leave_the_pool(real):
    assert defects.recall_without_own(real).to_dict() == pytest.approx({"wide": 2 / 3, "narrow": 1 / 3})


def test_the_pool_grows_from_the_cheapest_review(real):
    growth = defects.pool_growth(real)
    assert growth.found.to_dict() == {"narrow": 2, "wide": 4}
    assert growth.any_order.tolist() == [2.5, 4] and growth.alone.tolist() == [1, 2]


def test_the_matcher_is_compared_with_the_grouping(real):
    assert defects.matcher_agreement(real).to_numpy().tolist() == [[2, 1, 1, 0], [6, 6, 0, 0]]


def test_auto_waits_for_a_valid_defect(tmp_path):
    for index, label in enumerate([None, "false alarm"]):
        study = study_of(tmp_path / str(index), dict.fromkeys(LABELS, label))
        assert not load_errors(study)[0].real
        with pytest.raises(NotReady):
            load_errors(study, "real")
    with pytest.raises(CredError, match="'reel'"):
        load_errors(study, "reel")


def test_a_stale_leaderboard_is_made_again(tmp_path):
    study = study_of(tmp_path)
    study.write_table("defect_leaderboard", defects.leaderboard(load_errors(study)[0]).reset_index())
    study.write_table("defects", study.read_table("defects").assign(label="valid"))
    refresh_defect_leaderboard(study)
    assert study.read_table("defect_leaderboard").recall.tolist() == pytest.approx([5 / 6, 2 / 6])


def test_a_check_is_not_ranked_on_chapters_that_it_does_not_read(tmp_path):
    found = {"execution": panel.Detector(np.arange(10) == 5, 0, "rules", extras=0)}
    found["blind"] = panel.Detector(np.zeros(10, bool), 1)
    study = panel.write_panel(tmp_path, panel.errors_of(5), found, np.random.default_rng(0)).study
    table = recall.recall_table(load_errors(study)[0])
    assert table.ranked.to_dict() == {"blind": True, "execution": False} and table.index[0] == "blind"
    assert table.loc["execution", ["chapters", "recall", "in_its_chapters"]].tolist() == ["EXE", 0.1, 1]


def test_errors_lost_to_the_cap_of_ten_are_counted(tmp_path):
    assert STRICT_FINDINGS == scoring.STRICT_FINDINGS
    found = {"long": panel.Detector(np.ones(4, bool), 1, extras=0)}
    study = panel.write_panel(tmp_path, panel.errors_of(2), found, np.random.default_rng(0)).study
    runs, credits, findings = map(study.read_table, ["runs", "credits", "findings"])
    study.write_table("runs", runs.assign(n_findings=[11, 1, 1, 1]))
    study.write_table("findings", findings.assign(rank=[11, 1, 1, 1]))
    study.write_table("credits", credits.assign(detected=(credits.protocol != "strict") | (credits.host != "host000")))
    results = load_errors(study)[0]
    assert recall.protocol_gaps(results).loc["long"].to_dict() == {"only_paper": 2, "only_strict": 0, "listed_late": 1}
    assert "more in 1 run." in results.caption("Capability", ["long"])
    assert "more in" not in results.under("v0.92").caption("Capability", ["long"])
