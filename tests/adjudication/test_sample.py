import shutil

import pandas as pd
import pytest

from cred_pipeline.adjudication.findings import load_review
from cred_pipeline.adjudication.sample import allocate, draw_sample, stratum
from cred_utils.errors import CredError
from tests.reviews import paper, scanned_review, study_in

TEXTS = {"DiD": "We did use difference-in-differences.", "RD": "We did, and did again, a regression\ndiscontinuity."}


def sampled(folder, **settings):
    return set(draw_sample(study_in(folder, review={"papers": 8}, **settings)).query("sampled").package)


def test_the_sample_mirrors_the_hosts_and_follows_the_seed(tmp_path):
    for number, method in enumerate(["did", "Difference in differences", "DID", "RDD"]):
        paper(tmp_path / "hosts" / f"h{number}", f"Host {number}.", **{"cred.yml": f"method: {method}"})
    for method, text in TEXTS.items():
        for number in range(12):
            paper(tmp_path / "papers" / f"{method}-{number}", f"{text} {number}")
    first = sampled(tmp_path)
    assert sum("DiD" in name for name in first) == 6 and len(first) == 8
    assert first == sampled(tmp_path) != sampled(tmp_path, seed=2)
    paper(tmp_path / "papers" / "DiD-new", TEXTS["DiD"])
    assert len(first - sampled(tmp_path)) <= 1


def test_hosts_their_versions_and_ineligible_papers_are_left_out(tmp_path):
    title = "\\title{The Effect of Minimum Wages on Teenagers}\n\n"
    shutil.copytree(paper(tmp_path / "hosts" / "h", f"{title}First draft."), tmp_path / "papers" / "copy")
    paper(tmp_path / "papers" / "version", f"{title}Second draft.")
    paper(tmp_path / "papers" / "python", "One.", script="code/run.PY")
    paper(tmp_path / "papers" / "prose", "Two.", script="notes.txt")
    paper(tmp_path / "papers" / "good", "Three.")
    (tmp_path / "papers" / "empty").mkdir()
    causes = draw_sample(study_in(tmp_path)).set_index("package").exclusion.fillna("")
    assert causes.tolist() == ["a host", "no readable manuscript", "", "no code", "holds Python", "a host"]
    assert draw_sample(study_in(tmp_path, review={"exclude_python": False})).sampled.sum() == 2


@pytest.mark.parametrize(("size", "expected"), [(4, [2, 2, 0]), (10, [2, 8, 0]), (15, [2, 10, 3]), (99, [2, 10, 10])])
def test_a_short_stratum_passes_its_places_on(size, expected):
    available = pd.Series({"DiD": 2, "RD": 10, "other": 10})
    assert allocate(size, pd.Series({"DiD": 3, "RD": 1, "IV": 5}), available).tolist() == expected


def test_an_unknown_method_is_a_stratum_of_its_own():
    assert [stratum(name) for name in ("Bunching ", "iv", "Event Study")] == ["bunching", "IV", "event study"]


def test_a_paper_that_was_never_scanned_is_not_a_clean_paper(tmp_path):
    paper(tmp_path / "papers" / "p3", "New.")
    scanned_review(tmp_path)
    assert load_review(study_in(tmp_path)).scans.status.tolist() == ["ok", "ok", "ok", "not_run"]
    with pytest.raises(CredError, match="Did you mean 'rules'"):
        load_review(study_in(tmp_path, review={"configurations": "rule"}))
