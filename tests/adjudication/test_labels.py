from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from statsmodels.stats.inter_rater import cohens_kappa

from cred_pipeline.adjudication.labels import Entry, read_labels, reviewer_key, save_labels
from cred_utils.analysis.precision import LABELS, agreement
from cred_utils.errors import CredError
from tests.reviews import IDS, label, scanned_review


@pytest.fixture
def review(tmp_path):
    review = scanned_review(tmp_path)
    label(review, "ann", "valid", "valid", "unclear", "false alarm")
    return review


def test_consensus_waits_for_both_and_then_fixes_their_labels(review):
    label(review, "bo", "valid", "false alarm", "unclear")
    with pytest.raises(CredError, match="still to give: 1"):
        label(review, "consensus", None, "valid")
    label(review, "bo", None, None, None, "false alarm")
    table = read_labels(review.study.labels).table(IDS)
    assert table.open.tolist() == [False, True, True, False]
    assert table.final.fillna("").tolist() == ["valid", "", "unclear", "false alarm"]
    with pytest.raises(CredError, match="not among those"):
        label(review, "consensus", "false alarm")
    label(review, "consensus", None, "valid", "valid", model=True)
    labels = read_labels(review.study.labels)
    assert labels.table(IDS).final.tolist() == ["valid", "valid", "valid", "false alarm"]
    assert labels.credit == "partly model-labelled"
    with pytest.raises(CredError, match="has been settled"):
        label(review, "bo", None, "valid")


def test_a_third_reviewer_and_a_mixed_file_are_refused(review):
    with pytest.raises(CredError, match="those of a person"):
        label(review, "ann", "valid", model=True)
    label(review, "bo", "valid")
    with pytest.raises(CredError, match="ann and bo"):
        label(review, "anne", "valid")


@pytest.mark.parametrize(
    ("old", "new"), [('"format": 1', '"format": 2'), ("unclear", "maybe"), ("}", ""), ("ann", "bo")]
)
def test_a_damaged_file_is_named(review, old, new):
    path = review.study.labels / "ann.json"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(CredError, match="ann.json"):
        read_labels(review.study.labels)


def test_a_name_cannot_leave_the_folder():
    assert reviewer_key(" Zoë K. ") == "zoë k."
    with pytest.raises(CredError, match="cannot name a reviewer"):
        reviewer_key("../ann")


def test_kappa_agrees_with_statsmodels():
    labelled = pd.DataFrame({"first": [*LABELS, *["valid"] * 6], "second": [*["valid"] * 2, *LABELS, *LABELS]})
    expected = cohens_kappa(pd.crosstab(labelled["first"], labelled["second"]).to_numpy()).kappa
    assert agreement(labelled) == pytest.approx({"agreement": 0.2, "kappa": expected})


def test_labels_saved_at_the_same_moment_are_all_kept(tmp_path):
    names = [f"finding-{number}" for number in range(24)]

    def save(name):
        save_labels(tmp_path, "ann", {name: Entry(label="valid")}, model=False, findings=names)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(save, names))
    assert set(read_labels(tmp_path).of("ann")) == set(names)
