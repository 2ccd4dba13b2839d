"""The analysis and its notebooks on simulated studies, whose truth is known."""

import ast
import shutil

import numpy as np
import pandas as pd
import pytest

from cred_pipeline.adjudication.findings import load_review
from cred_pipeline.benchmark.results import load_results
from cred_pipeline.report.progress import progress_of
from cred_pipeline.study import load_study
from cred_utils.analysis import calibration, cheapest, ensembles, frontier, precision, recall, reliability
from cred_utils.errors import CredError
from tests import panel
from tests.notebooks import code_cells, run
from tests.reviews import label, scanned_review

NUMBERS = ["05", "06", "07", "08", "09"]


def detector(caught, cost, **more):
    return panel.Detector(np.array([each == "1" for each in caught]), cost, **more)


def study_of(folder, *, hosts=4, **detectors):
    return panel.write_panel(folder, panel.errors_of(hosts), detectors, np.random.default_rng(0)).study


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return panel.large_panel(tmp_path_factory.mktemp("large"))


@pytest.fixture(scope="module")
def results(large):
    return load_results(large.study)


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    return panel.real_panel(tmp_path_factory.mktemp("real"), hosts=6).study


@pytest.mark.parametrize("number", NUMBERS)
def test_cells_are_short_and_have_no_branch(number):
    for cell in code_cells(number):
        assert len(cell.source.splitlines()) <= 20
        assert not any(isinstance(node, ast.If) for node in ast.walk(ast.parse(cell.source)))


@pytest.mark.parametrize(
    ("number", "of_defects", "of_injected"),
    [
        ("05", {"05_defect_leaderboard", "05_pool_growth", "05_recall_by_chapter"}, {"05_leaderboard", "05_confusion"}),
        ("06", {"06_frontier"}, set()),
        ("07", {"07_recall_by_size", "07_recall_by_cost", "07_reading", "07_miss_correlations"}, set()),
        ("08", {"08_calibration", "08_review_curve"}, {"08_flips", "08_interference"}),
        ("09", {"09_precision"}, set()),
    ],
)
def test_each_figure_names_its_errors_in_whatever_order_the_cells_run(real, number, of_defects, of_injected):
    subtitles = run(number, real, again=True).subtitles
    for name in of_defects:
        assert all(words in subtitles[name] for words in ("real defects", "model-labelled", "Failed runs"))
    assert all("injected errors" in subtitles[name] for name in of_injected)


def test_both_leaderboards_are_written(real):
    run("05", real)
    defects, ties = real.read_table("defects"), real.read_table("defect_findings")
    valid = defects.defect[defects.label == "valid"]
    found = ties[ties.defect.isin(valid)].groupby("configuration").defect.nunique()
    board = real.read_table("defect_leaderboard").set_index("configuration")
    assert board.recall["deep"] == pytest.approx(found["deep"] / len(valid))
    assert board.precision["deep"] == pytest.approx(found["deep"] / (ties.configuration == "deep").sum())
    assert board.cost_estimated["deep"] and board.index[-1] == "checks"
    assert set(real.read_table("leaderboard").errors) == {12}

    tables = {path: path.read_bytes() for path in real.derived.glob("*.csv")}
    names = run("05", real, errors="injected", protocol="v0.92").subtitles
    assert all(name.endswith("_errors-injected_protocol-v0.92") for name in names)
    assert tables == {path: path.read_bytes() for path in real.derived.glob("*.csv")}


def test_a_pool_is_reported_by_configuration_from_its_tables_alone(real):
    progress, ties = progress_of(load_review(real)), real.read_table("defect_findings")
    assert not progress.unfinished and progress.by_model
    assert progress.scans.findings.to_dict() == ties.configuration.value_counts().to_dict()
    assert len(progress.labelled) == len(real.read_table("defects")) and len(progress.judged) == len(ties)


def test_another_setting_leaves_the_default_figures(real):
    run("06", real, draw=True)
    drawn = (real.figures / "06_frontier.png").read_bytes()
    run("06", real, draw=True, errors="injected")
    assert drawn == (real.figures / "06_frontier.png").read_bytes()
    assert drawn != (real.figures / "06_frontier_errors-injected.png").read_bytes()


def test_recall_and_attribution_are_recovered(large, results):
    board = recall.leaderboard(results).set_index(["protocol", "configuration"])
    assert board.recall["v0.92"].to_dict() == {name: each.caught.mean() for name, each in large.detectors.items()}
    assert board.recall["strict", "quote-everything"] == 0
    confusion = recall.confusion(results.outcomes(results.capability))
    assert confusion.PTI["PCI"] / confusion.loc["PCI"].sum() == pytest.approx(0.2, abs=0.02)
    assert recall.mean_by_group(recall.caught_by(results), results.errors).loc["chapter", "mean"].idxmin() == "PCI"


def test_the_frontier_and_the_fall_in_price_are_recovered(large, results):
    table = recall.recall_table(results).loc[results.capability]
    assert list(frontier.undominated(table).index) == ["execution", "trio-a", *panel.LEADERS]
    past = frontier.past_frontiers(table, ["2024-01-31", "2026-03-01"])
    assert [list(rows.index) for rows in past.values()] == [["pioneer"], ["trio-a", "leader-1", "leader-2"]]
    fall = frontier.price_decline(frontier.prices_of(table, [0.5])[0.5], end=table.release_date.max(), window_months=24)
    assert [fall["fold"], fall["fold_a_year"]] == pytest.approx([100, 10], rel=0.01)
    assert frontier.effort_gains(frontier.effort_ladders(table)).points_gained.tolist() == pytest.approx([0.08] * 18)
    drawn = run("06", large.study).subtitles
    assert {"06_recall_by_date", "06_frontier_by_date", "06_price_of_recall", "06_effort"} <= set(drawn)


def test_efforts_in_no_known_order_give_no_gain(tmp_path):
    rungs = {
        name: detector(caught, np.nan, about={"model": "m", "effort": effort})
        for name, caught, effort in [("m-big", "11111111", "thorough"), ("m-small", "11000000", "quick")]
    }
    seen = run("06", study_of(tmp_path, **rungs))
    assert "06_effort" not in seen.subtitles and "`m`" in seen.prose


def mean_path(library):
    return ensembles.mean_path(ensembles.held_out_paths(library.split(splits=5, held_out=0.3, seed=1), seed=1))


def test_the_best_ensemble_is_recovered(results):
    library = ensembles.library_of(results)
    assert ensembles.select(library, seed=1)[:4] == cheapest.choose(library, 0.9, None).members
    assert cheapest.choose(library, 0.9, None).members == ["execution", *panel.TRIO]
    assert mean_path(library).held_out[4] == pytest.approx(0.91, abs=0.04)


def test_an_unpriced_configuration_is_named_when_the_others_fall_short(tmp_path):
    study = study_of(tmp_path, paid=detector("11000000", 0.1), unpriced=detector("11111111", np.nan))
    prose = run("07", study).prose
    assert "`unpriced`" in prose and "No ensemble" in prose


def test_the_hosts_held_out_are_counted(tmp_path):
    study = study_of(tmp_path, hosts=2, a=detector("1010", 0.1), b=detector("0101", 0.2))
    assert "1 of 2 hosts" in run("07", study).subtitles["07_recall_by_size"]


def test_a_budget_that_is_no_number_is_refused(tmp_path):
    with pytest.raises(CredError, match=r"such as 0.25, not '\$1'"):
        run("07", study_of(tmp_path, a=detector("11000000", 0.1)), ensemble_budget="$1")


def test_selection_gains_nothing_on_pure_noise(tmp_path):
    path = mean_path(ensembles.library_of(load_results(panel.noise_panel(tmp_path).study))).loc[1:4]
    assert (path.training - path.random).mean() > 0.1
    assert abs((path.held_out - path.random).mean()) < 0.04  # about two standard errors for 200 errors


def test_interference_flips_and_auroc_are_recovered(large, results):
    truth = large.detectors
    assert reliability.interference(results).change.tolist() == pytest.approx([-0.04] * 18)
    assert reliability.mean_interference_by_chapter(results).change[["DAT", "EXE"]].tolist() == [0, 0]
    rates = {name: each.flips / 100 for name, each in truth.items() if each.flips}
    assert reliability.flips(results).rate.to_dict() == rates
    ranking = calibration.discrimination(results.judged_findings(results.capability)).dropna(subset="auroc")
    aurocs = np.array([truth[name].auroc for name in ranking.index])
    assert len(ranking) == 63
    assert abs((ranking.auroc - aurocs).mean()) < 0.01
    assert ((ranking.low < aurocs) & (aurocs < ranking.high)).mean() > 0.85


def test_failed_runs_are_counted_for_each_sample(tmp_path):
    study = study_of(tmp_path, m=detector("11111100", 0.5, loss=0))
    runs = study.read_table("runs")
    study.write_table("runs", runs.assign(status=runs.status.mask(runs.arm == "AB", "too_long")))
    seen = run("08", study)
    assert "nan" not in seen.prose
    assert "4 of 12" in seen.subtitles["08_interference"] and "0 of 8" in seen.subtitles["08_calibration"]


def test_a_figure_of_zeros_is_not_drawn(tmp_path):
    drawn = run("08", study_of(tmp_path, m=detector("11111100", 0.5, loss=0, flips=0))).subtitles
    assert "08_calibration" in drawn and not {"08_flips", "08_interference", "08_interference_by_chapter"} & set(drawn)


@pytest.mark.parametrize(("number", "figure"), [("05", None), ("06", "06_frontier"), ("07", "07_recall_by_cost")])
def test_an_estimated_cost_is_marked(tmp_path, number, figure):
    study = study_of(tmp_path, billed=detector("11000000", 0.1), counted=detector("01111111", 0.5))
    configurations = study.read_table("configurations")
    study.write_table("configurations", configurations.assign(cost_estimated=[False, True]))
    seen, note = run(number, study), load_results(study).cost_note(["billed", "counted"])
    assert "counted" in note and "billed" not in note and note in seen.prose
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
    study = with_a_third_error(study_of(tmp_path, m=detector("11111111", 0.5, loss=0)))
    by_count = reliability.recall_by_error_count(load_results(study).outcomes_in_every_arm())
    assert by_count.recall.tolist() == pytest.approx([1, 1, 1 / 3])
    assert by_count.alone.tolist() == [1, 1, 1]
    assert "08_error_count" in run("08", study).subtitles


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


def test_rule_detectors_alone_say_what_to_add_and_drop_old_figures(tmp_path):
    study = panel.small_panel(tmp_path, model=False).study
    study.figures.mkdir()
    (study.figures / "06_frontier.png").touch()
    shutil.rmtree(study.build)
    assert list(run("06", study).subtitles) == ["06_published"]
    assert not (study.figures / "06_frontier.png").exists()
    assert "07_recall_by_cost" not in run("07", study).subtitles
    assert "replicates: 2" in run("08", study).prose
    assert list(run("09", study).subtitles) == ["09_published"]


@pytest.mark.parametrize("number", NUMBERS)
def test_one_host_and_no_detection_give_no_undefined_number_and_no_figure(tmp_path, number):
    seen = run(number, study_of(tmp_path, hosts=1, blind=detector("00", np.nan, extras=0, loss=0, flips=0)))
    assert "nan" not in seen.prose
    assert set(seen.subtitles) <= {f"{number}_published"}


def test_a_review_is_unfinished_until_it_is_settled(tmp_path):
    review = scanned_review(tmp_path)
    label(review, "ann", "valid", "valid", "false alarm", "valid", seconds=60)
    assert not progress_of(review).both_done and "kappa" not in run("09", review.study).prose

    label(review, "bo", "valid", "valid", "false alarm", "unclear", seconds=120)
    seen = run("09", review.study)
    assert "kappa" in seen.prose and "09_precision" not in seen.subtitles

    label(review, "consensus", None, None, None, "valid")
    shutil.rmtree(review.study.build)
    shutil.rmtree(tmp_path / "papers")
    study = load_study(tmp_path / "study.yml")
    assert "3 of 4" in run("09", study, draw=True).prose and (study.figures / "09_precision.png").is_file()
    progress = progress_of(load_review(study))
    assert precision.precision_table(progress.judged, 90).share["confidence"].tolist() == [1, 0.5]
    assert progress.costs(100).loc["rules"].tolist() == pytest.approx([0.5, 3, 4, 400 / 60])
    assert "differs" not in "".join(path.read_text() for path in study.derived.iterdir())


def test_model_labels_claim_no_human_time_and_the_published_figures_recompute(tmp_path):
    review = scanned_review(tmp_path)
    for name in ("one", "two"):
        label(review, name, *["valid"] * 4, seconds=5, model=True)
    seen = run("09", review.study)
    assert "Model-labelled" in seen.subtitles["09_precision"] and "minutes a paper" not in seen.prose
    for figure in ("97.40%", "95.51% to 98.50%", "23.97 minutes", "39.95"):
        assert figure in seen.prose
