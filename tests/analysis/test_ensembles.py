from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from cred_pipeline.benchmark.results import load_results
from cred_pipeline.study import load_study, study_lines
from cred_utils.analysis import cheapest, ensembles
from cred_utils.analysis.ensembles import Library
from cred_utils.errors import CredError
from tests.panel import small_panel


def library(**members):
    """Each member is (cost, a text of 0 and 1)."""
    caught = pd.DataFrame({name: [mark == "1" for mark in marks] for name, (_, marks) in members.items()})
    costs = pd.Series({name: cost for name, (cost, _) in members.items()}, dtype=float)
    return Library.of(caught, costs, pd.Series(caught.index // 2))


def random_library(seed, members=7):
    rng = np.random.default_rng(seed)
    costs = rng.choice([0, 0.001, 0.1, 0.2, 0.3, 2], members)
    return library(**{f"m{i}": (cost, "".join(rng.choice(list("0001"), 30))) for i, cost in enumerate(costs)})


def plain_selection(among):
    members = []
    while True:
        covered = among.caught[members].any(axis=1)
        gains = {name: gain for name in among.costs.index if (gain := (among.caught[name] & ~covered).sum())}
        if not gains:
            return members
        free = {name: gain for name, gain in gains.items() if among.costs[name] == 0}
        scores = free or {name: round(gain / among.costs[name], 6) for name, gain in gains.items()}
        members.append(min(scores, key=lambda name: (-scores[name], among.costs[name], name)))


@pytest.mark.parametrize("seed", range(8))
def test_one_whole_subset_is_plain_forward_selection(seed):
    among = random_library(seed)
    assert ensembles.select(among, subsets=1, share=1, seed=1) == plain_selection(among)


@pytest.mark.parametrize("vote", ["stepwise", "total"])
def test_free_members_come_first_and_none_is_idle(vote):
    among = library(b=(1, "011110"), a=(1, "011110"), free=(0, "100000"), idle=(0, "000000"), x=(np.nan, "111111"))
    assert ensembles.select(among, vote=vote, seed=1) == ["free", "a"]


@pytest.mark.parametrize("seed", range(12))
def test_a_small_library_skips_no_member_whatever_the_seed(seed):
    nested = library(cheap=(0.01, "110000"), middle=(0.1, "111100"), dear=(1, "111111"))
    assert ensembles.select(nested, seed=seed) == ["cheap", "middle", "dear"]


def test_without_a_price_selection_goes_by_size():
    among = library(free=(0, "1000"), unknown=(np.nan, "0111"))
    assert not among.by_cost
    assert ensembles.select(among, seed=1) == ["unknown", "free"]
    assert np.isnan(among.cost(["unknown", "free"]))
    assert cheapest.for_budget(among, 5).members == ["free"]


def test_every_candidate_is_offered_equally_often():
    offered = ensembles.draw_subsets(64, 50, 0.5, seed=1)
    assert set(offered.sum(axis=0)) == {25} and set(offered.sum(axis=1)) == {32}


def test_too_few_subsets_to_offer_every_candidate_are_refused():
    assert ensembles.draw_subsets(10, 4, 0.3, seed=1).any(axis=0).all()
    with pytest.raises(CredError, match="at least 4 subsets"):
        ensembles.draw_subsets(10, 3, 0.3, seed=1)


def test_held_out_errors_play_no_part_in_selection():
    ((train, test),) = random_library(0).split(splits=1, held_out=0.3, seed=1)
    assert not set(train.hosts) & set(test.hosts)
    flipped = Library.of(~test.caught, test.costs, test.hosts)
    first, second = (ensembles.held_out_paths([(train, each)], seed=1) for each in (test, flipped))
    assert first[["size", "cost_usd", "training"]].equals(second[["size", "cost_usd", "training"]])
    pairs = [test.recall(list(pair)) for pair in combinations(test.costs.index, 2)]
    assert first.random[1] == pytest.approx(np.mean(pairs))


@pytest.mark.parametrize("seed", range(5))
def test_the_cheapest_ensemble_agrees_with_trying_every_one(seed):
    among = random_library(seed, members=6)
    sets = [list(each) for size in range(7) for each in combinations(among.costs.index, size)]
    every = [(among.recall(each), round(among.cost(each), 9)) for each in sets]
    reached = cheapest.for_recall(among, 0.6).members
    assert among.recall(reached) >= 0.6
    assert among.cost(reached) == pytest.approx(min(cost for recall, cost in every if recall >= 0.6))
    bought = cheapest.for_budget(among, 0.3).members
    best = max((recall, -cost) for recall, cost in every if cost <= 0.3)
    assert (among.recall(bought), -among.cost(bought)) == pytest.approx(best)


def test_the_chosen_members_load_as_a_study_file(tmp_path):
    model = "{name: '0012', model: lab/m, effort: high, arms: [A], release_date: 2026-01-31}"
    (tmp_path / "study.yml").write_text(f"configurations: [{{name: r, detector: rules}}, {model}, {{model: other}}]")
    study = load_study(tmp_path / "study.yml")
    (tmp_path / "next.yml").write_text(study_lines(study, ["r", "0012", "gone"]))
    assert load_study(tmp_path / "next.yml").configurations == study.configurations[:2]


def test_findings_on_one_spot_are_read_once(tmp_path):
    results = load_results(small_panel(tmp_path).study)
    load = ensembles.reading_load(results, ["execution", "rules"])
    caught = results.detections(["execution", "rules"]).mean()
    assert load.distinct.tolist() == pytest.approx(caught.tolist())
    assert load.emitted["rules"] == pytest.approx(caught.sum())


def test_pairs_of_one_model_are_not_counted_for_its_lab():
    about = pd.DataFrame({"model": ["m", "m", "n", "o", "p"], "lab": ["x", "x", "x", "y", None]})
    correlations = pd.DataFrame(np.add.outer(range(5), range(5)) / 10)
    table = ensembles.correlation_by_kinship(correlations, about)
    assert table.pairs.to_dict() == {"different labs": 3, "same lab, other model": 2, "same model": 1}
    assert table.correlation.tolist() == pytest.approx([0.4, 0.25, 0.1])
