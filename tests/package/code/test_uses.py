import pytest

from cred_pipeline.package.code import HOLE, libraries, string_literals
from cred_pipeline.package.source import Source


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('library(a1); require("b1"); c1::f(); # library(no)', ("a1", "b1", "c1")),
        ("pacman::p_load(a1, b1)", ("pacman", "a1", "b1")),
        ('p <- c("a1", "b1"); for (x in p) library(x, character.only = TRUE)', ("a1", "b1")),
        ('invisible(lapply(c("a1"), library, character.only = TRUE))', ("a1",)),
        ('sapply(c("a1"), function(p) library(p, character.only = T))', ("a1",)),
        ('get <- function(p) library(p, character.only = TRUE); get("a1")', ("a1",)),
        ('if (!require(a1)) install.packages("a1")', ("a1",)),
        ('install.packages("a1")', ()),
        ('if (!requireNamespace("a1")) remotes::install_github("x/a1")', ()),
        ('if (requireNamespace("a1")) { library(a1); a1::f(); b1::f() }', ("b1",)),
        ('has <- requireNamespace("a1"); if (has) a1::f()', ()),
    ],
)
def test_libraries_in_r(text, names):
    assert libraries(Source("a.R", text)) == names


def test_libraries_in_python():
    text = "import a.b as c, d\nfrom e.f import g\nfrom . import h\ntry:\n  import i\nexcept ImportError:\n  pass"
    assert libraries(Source("a.py", text)) == ("a", "d", "e")


def test_paths_are_joined():
    source = Source("a.R", 'd <- "../data"\nread.csv(file.path(d, "x.csv"))\nsink(paste0(out, "/t.tex"))')
    _, read, written = string_literals(source)
    assert (read.value, read.calls) == ("../data/x.csv", ("read.csv",))
    assert written.value == f"{HOLE}/t.tex"


def test_paths_in_python_and_stata():
    assert string_literals(Source("a.py", 'open(Path("data") / "x.csv")'))[0].value == "data/x.csv"
    assert string_literals(Source("a.do", 'global d "data"\nuse "$d/x.dta", clear'))[0].value == "data/x.dta"
