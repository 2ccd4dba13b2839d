import pytest

from cred_pipeline.package.code import HOLE, Program
from cred_pipeline.package.source import Source


def seen(*texts, suffix="R"):
    program = Program(Source(f"{i}.{suffix}", text) for i, text in enumerate(texts))
    return program.values(program.calls("see")[0].children[0])


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a <- 1; a <- a + 2; see(a); a <- 9", (3,)),
        ("a <- 1; if (z) a <- 2; see(a)", (2, 1)),
        ("a <- 1; f <- function() { a <- 2 }; see(a)", (1,)),
        ("for (y in c('u', 'v')) see(paste(y, '~ x'))", ("u ~ x", "v ~ x")),
        ("f <- function(a, b = 2) see(b); f(1); f(1, b = 5)", (5, 2)),
        ("x <- c('a', 'b'); see(paste(x, collapse = ' + '))", ("a + b",)),
        ("see(sprintf('t%d_%s.tex', 2, unknown))", (f"t2_{HOLE}.tex",)),
        ("y <- 'w'; see(glue('{y} ~ x'))", ("w ~ x",)),
        ("see(2001:2003)", ((2001, 2002, 2003),)),
        ("a <- read(); see(a)", (HOLE,)),
    ],
)
def test_values_in_r(text, values):
    assert seen(text) == values


def test_values_in_python():
    assert seen('x = ["a", "b"]\nsee(f"y ~ {\'+\'.join(x)}")', suffix="py") == ("y ~ a+b",)


def test_a_constant_comes_from_another_script():
    assert seen("START <- 2010", "see(START)") == (2010,)


def test_a_string_that_doubles_is_given_up():
    assert seen("a <- 'xx'\n" + "a <- paste0(a, a)\n" * 200 + "see(a)")[0].strip(HOLE) == ""
