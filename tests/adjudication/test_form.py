import pytest

from cred_pipeline.adjudication.form import ReviewForm
from cred_pipeline.adjudication.labels import Entry, read_labels
from tests.reviews import label, scanned_review


@pytest.fixture
def review(tmp_path):
    return scanned_review(tmp_path)


def opened(review, reviewer):
    """The form, and a function that clicks a button after some seconds."""
    now = [0]
    form = ReviewForm(review, reviewer, clock=lambda: now[0])

    def click(button, after=1):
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
    for _ in range(4):
        click("valid")
    form, click = opened(review, "consensus")
    click("start")
    assert "ann: false alarm.\nbo: valid." in form.card.value and "0 of 1" in form.status.value


def test_a_label_that_cannot_be_saved_says_so_and_stays(review):
    form, click = opened(review, "ann")
    click("start")
    (review.study.labels / "ann.json").mkdir()
    click("valid", after=5)
    assert "Not saved" in form.status.value
    (review.study.labels / "ann.json").rmdir()
    click("valid", after=5)
    assert saved(review, "ann") == {"3-1-12": ("valid", 10)}


def test_a_double_click_labels_one_finding(review):
    form, click = opened(review, "ann")
    click("start")
    click("start", after=0.2)
    assert "A number in the manuscript differs from the table cell" in form.card.value
    click("valid", after=4.8)
    click("valid", after=0.3)
    assert saved(review, "ann") == {"3-1-12": ("valid", 5)}


def test_a_note_added_later_is_saved_without_another_click(review):
    form, click = opened(review, "ann")
    for button in ("start", "valid", "back"):
        click(button)
    form.note.value = "See Table 2."
    click("skip")
    assert read_labels(review.study.labels).of("ann") == {
        "3-1-12": Entry(label="valid", seconds=1, note="See Table 2.")
    }
    assert form.note.value == ""


@pytest.mark.parametrize("views", [2, 0], ids=["another browser", "the notebook is closed"])
def test_a_form_serves_one_window_and_counts_no_time_after_it(review, views):
    form, click = opened(review, "ann")
    form.widget._view_count = 1
    click("start")
    form.widget._view_count = views
    assert form.widget.children == (form.status,) and "is closed" in form.status.value
    click("valid", after=600)
    assert saved(review, "ann") == {}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a/b", "cannot name a reviewer"),
        ("cy", "already has two reviewers"),
        ("consensus", "both reviewers have finished"),
    ],
)
def test_a_name_that_cannot_review_raises_nothing_and_can_be_corrected(review, name, cause):
    label(review, "ann", "valid")
    label(review, "o'neil", "valid")
    form, click = opened(review, name)
    click("start")
    assert cause in form.status.value
    form.name.value = "O’Neil"
    click("start")
    assert "1 of 4 labelled" in form.status.value
