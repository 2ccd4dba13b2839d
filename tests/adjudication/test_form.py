import pytest

from cred_pipeline.adjudication.form import ReviewForm
from cred_pipeline.adjudication.labels import read_labels
from cred_utils.errors import CredError
from tests.reviews import label, scanned_review


@pytest.fixture
def review(tmp_path):
    return scanned_review(tmp_path)


def opened(review, reviewer):
    """The form, and a function that clicks a button after some seconds."""
    now = [0]
    form = ReviewForm(review, reviewer, clock=lambda: now[0])

    def click(button, after=0):
        now[0] += after
        form.buttons[button].click()

    return form, click


def saved(review, reviewer):
    return {name: (each.label, each.seconds) for name, each in read_labels(review.study.labels).of(reviewer).items()}


def test_each_click_is_saved_with_the_time_that_the_finding_was_in_view(review):
    form, click = opened(review, "Ann")
    assert form.card.value == ""
    click("start", after=500)
    assert "Before <mark>-0.12 points</mark> after." in form.card.value and "<mark>x &lt;- 1</mark>" in form.card.value
    click("valid", after=12)
    assert saved(review, "ann") == {"3-1-12": ("valid", 12)}
    form.note.value = "See Table 2."
    click("start", after=5)
    click("start", after=900)
    click("false alarm", after=3)
    click("back", after=1)
    assert form.note.value == "See Table 2."
    click("unclear", after=2)
    click("valid", after=4000)
    assert saved(review, "ann") == {"3-1-12": ("valid", 12), "f1": ("unclear", 10), "f2": ("valid", None)}


def test_a_reopened_form_resumes_and_shows_text_as_text(review):
    label(review, "ann", "valid", "valid", "valid")
    form, click = opened(review, "ann")
    click("start")
    assert "&lt;b&gt;$5 &amp; more" in form.card.value and "<i>" not in form.card.value
    click("outside scope")
    assert "4 of 4 labelled. Finished." in form.status.value and form.buttons["valid"].disabled


def test_the_other_reviewer_shows_only_in_the_consensus(review):
    label(review, "ann", "false alarm", "valid", "valid", "valid")
    form, click = opened(review, "bo")
    click("start")
    assert "false alarm" not in form.card.value and not form.buttons["false alarm"].button_style
    with pytest.raises(CredError, match="both reviewers have finished"):
        opened(review, "consensus")
    for _ in range(4):
        click("valid")
    form, click = opened(review, "consensus")
    click("start")
    assert "ann: false alarm.\nbo: valid." in form.card.value and "0 of 1" in form.status.value


def test_a_label_that_cannot_be_saved_says_so_and_stays(review):
    form, click = opened(review, "ann")
    click("start")
    review.study.labels.write_text("a file in the way")
    click("valid", after=5)
    assert "Not saved" in form.status.value
    review.study.labels.unlink()
    click("valid", after=5)
    assert saved(review, "ann") == {"3-1-12": ("valid", 10)}
