"""The analysis notebooks on simulated studies. Cells run in this process, so that a test can read their variables."""

import shutil
from types import SimpleNamespace
from unittest.mock import patch

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest

from cred_pipeline.report import figures
from cred_pipeline.runtime.bundled import bundled_folder
from cred_pipeline.study import load_study
from cred_utils.errors import CredError
from cred_utils.figures import charts, readings, style
from tests import panel
from tests.agency_runs import simulated_runs
from tests.reviews import label, scanned_review

plt.switch_backend("agg")


def run(number, study, *, draw=False, **parameters):
    """The notebook's variables, with its `prose` and each figure's subtitle. Only `draw` renders the figures."""
    shown, subtitles, variables, save = [], {}, {}, figures.save_figure

    def save_figure(figure, study, name, **heading):
        subtitles[name] = heading["subtitle"]
        assert any(ax.has_data() for ax in figure.axes)
        save(figure, study, name, **heading) if draw else plt.close(figure)

    (path,) = (bundled_folder() / "notebooks").glob(f"{number}_*.ipynb")
    with (
        plt.rc_context(),
        patch.multiple(figures, save_figure=save_figure, display=shown.append),
        patch.object(style, "display", shown.append),
        patch.object(readings, "display", shown.append),
        patch.object(charts, "label_points", charts.label_points if draw else lambda ax, labels: list(labels)),
    ):
        for cell in (cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"):
            exec(cell.source, variables)
            plt.rcParams["figure.constrained_layout.use"] = draw
            if "parameters" in cell.metadata.get("tags", []):
                variables |= {"study_file": study.folder / "study.yml", **parameters}
    prose = "\n".join(each.data for each in shown if isinstance(each.data, str))
    return SimpleNamespace(**variables, prose=prose, subtitles=subtitles)


def detector(caught, cost, **more):
    return panel.Detector(np.array([each == "1" for each in caught]), cost, **more)


def study_of(folder, *, hosts=4, **detectors):
    return panel.write_panel(folder, panel.errors_of(hosts), detectors, np.random.default_rng(0)).study


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return panel.large_panel(tmp_path_factory.mktemp("large"))


def test_recall_and_attribution_are_recovered(large):
    seen = run("05", large.study)
    board = large.study.read_table("leaderboard").set_index(["protocol", "configuration"])
    assert board.recall["v0.92"].to_dict() == {name: each.caught.mean() for name, each in large.detectors.items()}
    assert board.recall["strict", "quote-everything"] == 0
    assert seen.shares.loc["PCI", "PTI"] == pytest.approx(0.2, abs=0.02)
    assert seen.chapters.index[0] == "PCI"
    assert "64 configurations, 200 errors in 100 hosts" in seen.subtitles["05_leaderboard"]


def test_the_frontier_and_the_fall_in_price_are_recovered(large):
    seen = run("06", large.study, dates=["2024-01-31", "2026-03-01"], window_months=24)
    assert list(seen.best.index) == ["execution", "trio-a", *panel.LEADERS]
    assert [list(rows.index) for rows in seen.past.values()] == [["pioneer"], ["trio-a", "leader-1", "leader-2"]]
    assert seen.decline.loc[0.5, ["fold", "fold_a_year"]].tolist() == pytest.approx([100, 10], rel=0.01)
    assert seen.climbs.points_gained.tolist() == pytest.approx([0.08] * 18)


def test_efforts_in_no_known_order_give_no_gain(tmp_path):
    rungs = {
        name: detector(caught, np.nan, about={"model": "m", "effort": effort})
        for name, caught, effort in [("m-big", "11111111", "thorough"), ("m-small", "11000000", "quick")]
    }
    seen = run("06", study_of(tmp_path, **rungs))
    assert seen.climbs.empty and "efforts of `m` cannot be ranked" in seen.prose
    assert "No model was run at two efforts" not in seen.prose


def test_the_best_ensemble_is_recovered(large):
    seen = run("07", large.study)
    assert seen.order[:4] == seen.choice.members == ["execution", *panel.TRIO]
    assert seen.path.held_out[4] == pytest.approx(0.91, abs=0.04)
    assert "unknown cost: `unpriced`" in seen.prose


def test_what_no_priced_member_catches_is_not_said_of_all(tmp_path):
    study = study_of(tmp_path, paid=detector("00000000", 0.1), unpriced=detector("11111111", np.nan))
    assert run("07", study).prose.count("No configuration with a known cost detects an error") == 2
    study = study_of(tmp_path, paid=detector("11000000", 0.1), unpriced=detector("11111111", np.nan))
    assert "No ensemble with a known cost reaches 90.0%" in run("07", study).prose


def test_the_hosts_held_out_are_counted(tmp_path):
    study = study_of(tmp_path, hosts=2, a=detector("1010", 0.1), b=detector("0101", 0.2))
    assert "with 1 of 2 hosts held out" in run("07", study).subtitles["07_recall_by_size"]


def test_a_budget_that_is_no_number_is_refused(tmp_path):
    with pytest.raises(CredError, match=r"such as 0.25, not '\$1'"):
        run("07", study_of(tmp_path, a=detector("11000000", 0.1)), ensemble_budget="$1")


def test_selection_gains_nothing_on_pure_noise(tmp_path):
    seen = run("07", panel.noise_panel(tmp_path).study, target_recall=0.2)
    path = seen.path.loc[1:4]
    assert (path.training - path.random).mean() > 0.1
    assert abs((path.held_out - path.random).mean()) < 0.04  # about two standard errors for 200 errors


def test_interference_flips_and_auroc_are_recovered(large):
    seen, truth = run("08", large.study), large.detectors
    assert seen.effects.change.tolist() == pytest.approx([-0.04] * 18)
    assert seen.by_chapter["mean"][["DAT", "EXE"]].tolist() == [0, 0]
    assert seen.flips.rate.to_dict() == {name: each.flips / 100 for name, each in truth.items() if each.flips}
    ranking = seen.ranking.dropna(subset="auroc")
    aurocs = np.array([truth[name].auroc for name in ranking.index])
    assert len(ranking) == 63
    assert abs((ranking.auroc - aurocs).mean()) < 0.01
    assert ((ranking.low < aurocs) & (aurocs < ranking.high)).mean() > 0.85
    assert (seen.scores.recalibrated < seen.scores.stated).all()


def test_a_second_error_that_no_run_survives_changes_no_count_of_findings(tmp_path):
    study = study_of(tmp_path, m=detector("11111100", 0.5, loss=0))
    runs = study.read_table("runs")
    study.write_table("runs", runs.assign(status=runs.status.mask(runs.arm == "AB", "too_long")))
    seen = run("08", study)
    assert "nan" not in seen.prose and "changes the findings a paper" not in seen.prose
    assert "counted as misses: 4 of 12" in seen.subtitles["08_interference"]
    assert "counted as misses: 0 of 8" in seen.subtitles["08_calibration"]


@pytest.mark.parametrize(("number", "figure"), [("05", None), ("06", "06_frontier"), ("07", "07_recall_by_cost")])
def test_an_estimated_cost_is_marked(tmp_path, number, figure):
    study = study_of(tmp_path, billed=detector("11000000", 0.1), counted=detector("01111111", 0.5))
    configurations = study.read_table("configurations")
    study.write_table("configurations", configurations.assign(cost_estimated=[False, True]))
    seen, note = run(number, study), "leave out reasoning: counted."
    assert note in seen.prose
    assert figure is None or note in seen.subtitles[figure]


def with_a_third_error(study):
    """Error C is found alone. In arm ABC only error A is found."""
    errors, runs, credits = (study.read_table(name) for name in ("errors", "runs", "credits"))
    third = errors[errors.arm == "A"].assign(arm="C", error=lambda rows: rows.host + "/C")
    first = credits[credits.arm == "A"]
    added = [first.assign(arm="C", error=first.host + "/C")]
    added += [first.assign(arm="ABC", error=first.host + f"/{arm}", detected=arm == "A") for arm in "ABC"]
    study.write_table("errors", pd.concat([errors, third]))
    study.write_table("runs", pd.concat([runs, *(runs[runs.arm == "A"].assign(arm=arm) for arm in ("C", "ABC"))]))
    study.write_table("credits", pd.concat([credits, *added]))
    return study


def test_recall_is_followed_as_errors_accumulate(tmp_path):
    seen = run("08", with_a_third_error(study_of(tmp_path, m=detector("11111111", 0.5, loss=0))))
    assert seen.by_count.recall.tolist() == pytest.approx([1, 1, 1 / 3])
    assert seen.by_count.alone.tolist() == [1, 1, 1]
    assert "8 errors in 4 hosts" in seen.subtitles["08_interference"]


def test_one_configuration_is_tested_against_several(tmp_path):
    caught = {"mine": "11111100", "short": "11000010", "long": "11111111"}
    study = study_of(tmp_path, **{name: detector(each, 0.1) for name, each in caught.items()})
    run("05", study, pair=list(caught))
    table = study.read_table("comparisons").query("protocol == 'strict'")
    assert table[["against", "only_this", "only_other", "difference"]].to_numpy().tolist() == [
        ["short", 4, 1, 0.375],
        ["long", 0, 2, -0.25],
    ]


@pytest.mark.parametrize("number", ["05", "07", "08"])
def test_a_verifier_may_state_no_chapter_or_confidence(tmp_path, number):
    study = study_of(tmp_path, bare=detector("11110000", 0.1), full=detector("00111100", 0.2))
    findings, credits = study.read_table("findings"), study.read_table("credits")
    findings.loc[findings.configuration == "bare", ["chapter", "confidence"]] = np.nan
    credits.loc[credits.configuration == "bare", ["found_chapter", "attributed"]] = [np.nan, False]
    study.write_table("findings", findings)
    study.write_table("credits", credits)
    seen = run(number, study)
    assert "nan" not in seen.prose and "reported as other" not in seen.prose


def test_one_host_has_no_interval_to_exclude_zero(tmp_path):
    assert "exclude zero: 0 of 0." in run("08", study_of(tmp_path, hosts=1, m=detector("11", 0.5, loss=0))).prose


def test_levels_are_named_as_they_were_given(tmp_path):
    study = study_of(tmp_path, m=detector("11111111", 0.5, about={"release_date": "2026-01-01"}))
    assert [text for *_, text in run("06", study, levels=[0.5, 0.996]).labels] == ["50% recall", "99.6% recall"]
    simulated_runs(["a"], 6, 1).to_csv(tmp_path / "runs.csv", index=False)
    assert "97.5% bootstrap" in run("12", study, runs_file="runs.csv", level=0.975).subtitles["12_estimates"]


def test_rule_detectors_alone_say_what_to_add_and_drop_old_figures(tmp_path):
    study = panel.small_panel(tmp_path, model=False).study
    study.figures.mkdir()
    (study.figures / "06_frontier.png").touch()
    shutil.rmtree(study.build)
    assert list(run("06", study).subtitles) == ["06_published"]
    assert not (study.figures / "06_frontier.png").exists()
    ensembles = run("07", study)
    assert "selected by size" in ensembles.prose and "No ensemble reaches" in ensembles.prose
    assert "rules" not in ensembles.names
    assert "replicates: 2" in run("08", study).prose
    assert "no false alarm" in run("09", study).prose


@pytest.mark.parametrize("number", ["05", "06", "07", "08"])
def test_one_host_and_no_detection_give_no_undefined_number(tmp_path, number):
    blind = {"blind": panel.Detector(np.zeros(2, bool), np.nan, extras=0, loss=0, flips=0)}
    seen = run(number, panel.write_panel(tmp_path, panel.errors_of(1), blind, np.random.default_rng(0)).study)
    assert "nan" not in seen.prose
    assert all("Source: " in subtitle for subtitle in seen.subtitles.values())


def test_a_review_is_unfinished_until_it_is_settled(tmp_path):
    review = scanned_review(tmp_path)
    label(review, "ann", "valid", "valid", "false alarm", "valid", seconds=60)
    seen = run("09", review.study)
    assert "unfinished" in seen.prose and "Valid findings" not in seen.prose and "They agree" not in seen.prose

    label(review, "bo", "valid", "valid", "false alarm", "unclear", seconds=120)
    seen = run("09", review.study)
    assert "Disagreements to settle: 1" in seen.prose and "09_precision" not in seen.subtitles

    label(review, "consensus", None, None, None, "valid")
    shutil.rmtree(review.study.build)
    shutil.rmtree(tmp_path / "papers")
    seen = run("09", load_study(tmp_path / "study.yml"), draw=True)
    assert "Valid findings: 3 of 4" in seen.prose and (review.study.figures / "09_precision.png").is_file()
    assert seen.costs.loc["rules"].tolist() == pytest.approx([3, 4, 400 / 60])
    assert "differs" not in "".join(path.read_text() for path in review.study.derived.iterdir())


def test_the_time_to_settle_says_how_many_labels_it_covers(tmp_path):
    review = scanned_review(tmp_path)
    label(review, "ann", *["valid"] * 4, seconds=60)
    label(review, "bo", "valid", "valid", "unclear", "unclear", seconds=60)
    label(review, "consensus", None, None, "valid", seconds=600)
    label(review, "consensus", None, None, None, "valid")
    assert "it took 10.0 minutes for 1 timed label." in run("09", review.study).prose


def test_model_labels_claim_no_human_time_and_the_published_figures_recompute(tmp_path):
    review = scanned_review(tmp_path)
    for name in ("one", "two"):
        label(review, name, *["valid"] * 4, seconds=5, model=True)
    seen = run("09", review.study)
    assert "Model-labelled" in seen.subtitles["09_precision"] and "no human time" in seen.prose
    assert "kappa is undefined" in seen.prose
    for figure in ("97.40%", "95.51% to 98.50%", "23.97 minutes", "39.95"):
        assert figure in seen.prose
