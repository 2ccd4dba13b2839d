import pytest

from cred_pipeline.package.code import Program, model_fits
from cred_pipeline.package.code.frames import Lineage, columns, row_condition
from cred_pipeline.package.source import Source


@pytest.mark.parametrize(
    ("suffix", "text"),
    [("R", "mutate(d, x = 2)"), ("R", "d$x <- 2"), ("R", "d[, x := 2]"), ("py", 'd["x"] = 2'), ("do", "gen x = 2")],
)
def test_a_column_in_many_spellings(suffix, text):
    (column,) = columns(Program([Source(f"a.{suffix}", text)]))
    assert (column.name, column.value.value) == ("x", 2)


def conditions(*texts):
    program = Program([Source(f"{n}.R", text) for n, text in enumerate(texts)])
    steps = Lineage(program).steps(model_fits(program)[0].data)
    return [condition.text for step in steps for condition in row_condition(step)]


def test_a_frame_is_followed_through_pipes_and_saved_files():
    first = 'a <- raw |> filter(x > 1) |> left_join(filter(b, z > 3))\nsaveRDS(a, file.path(out, "a.rds"))'
    assert conditions(first, 'p <- readRDS("../a.rds")\nlm(y ~ x, p[p$w < 2, ])') == ["p$w < 2", "x > 1"]


def test_stacked_frames_end_the_trail():
    assert conditions("p <- rbind(filter(a, x > 1), b)\nlm(y ~ x, p)") == []
