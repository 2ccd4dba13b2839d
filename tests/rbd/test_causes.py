import pytest

from tests.packages import needs_r
from tests.rbd.runs import run, written

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n"


@pytest.mark.parametrize(
    ("script", "verdict", "cause"),
    [
        ("print(wages)", "fails", "NameError"),
        ("def f(:", "fails", "SyntaxError"),
        ("print 'old'", "not_checked", "not certain"),
        ("raise RuntimeError('unheard of')", "not_checked", "unheard of"),
        ("import sys; sys.argv[1]", "not_checked", "IndexError"),
        ("import statistics; statistics.fmean([])", "not_checked", "not certain"),
        ("open('raw/big.csv')", "not_checked", "though the package has big.csv"),
        ("import os; os.path.join(DATA, 'x')", "not_checked", "DATA"),
        ("input()", "not_checked", "keyboard"),
        ("import os\nif os.name == 'nt':\n    root = 'x'\nprint(root)", "not_checked", "not certain"),
        ("def read_sav(name): raise OSError(3)\nread_sav('data/survey.sav')", "not_checked", "data/survey.sav"),
        ("1 / len(open('big.csv').readlines()[3:])", "not_checked", "big.csv is a Git LFS pointer"),
    ],
)
def test_python_is_blamed_only_on_evidence(tmp_path, script, verdict, cause):
    done = run(tmp_path, {"a.py": script, "big.csv": POINTER})
    assert done.verdict == verdict and cause in done.cause


@needs_r
@pytest.mark.parametrize(
    ("files", "verdict", "cause"),
    [
        ({"1.R": "x <- c(1,))"}, "fails", "unexpected"),
        ({"1.R": "reed.csv(1)"}, "fails", "reed.csv"),
        ({"1.R": "library(tools); vcovCL(1)"}, "fails", "vcovCL"),
        ({"1.R": "library(tools); since_renamed(1)"}, "not_checked", "not certain"),
        ({"1.R": "d <- 1", "2.R": "print(d)"}, "not_checked", "not certain"),
        ({"1.R": "library(tools)", "2.R": "toTitleCase('a')"}, "not_checked", "not certain"),
        ({"1.R": "windows()"}, "not_checked", "display"),
        ({"1.R": "stop('RStudio not running')"}, "not_checked", "RStudio"),
    ],
)
def test_r_is_blamed_only_on_evidence(tmp_path, files, verdict, cause):
    done = run(tmp_path, files)
    assert done.verdict == verdict and cause in done.cause


@pytest.mark.parametrize("first", ["open('secret.csv')", "import no_such_library"])
def test_the_run_goes_on_past_a_blocked_script(tmp_path, first):
    files = {"1.py": first, "2.py": "open('t.tex', 'w').write('1')", "3.py": "1 / 0"}
    done = run(tmp_path, files)
    assert (done.verdict, written(done), done.run.doubts) == ("not_checked", {"t.tex": "1"}, ())
    assert [script for script, _ in done.blocked] == ["1.py", "3.py"]


def test_a_mutated_host_stops_at_its_first_failure(tmp_path):
    done = run(tmp_path, {"1.py": "open('secret.csv')", "2.py": ""}, host_passed=True)
    assert ([ran.script for ran in done.run.scripts], done.blocked) == (["1.py"], ())


def test_a_missing_interpreter_blocks_only_its_own_scripts(tmp_path):
    done = run(tmp_path, {"1.do": "display 1", "2.py": "open('t.tex', 'w').write('1')"})
    assert (done.cause, written(done)) == ("1.do needs Stata, which is not installed.", {"t.tex": "1"})


def test_scripts_that_only_lack_the_same_file_add_no_cause(tmp_path):
    same = run(tmp_path / "a", {"1.py": "open('secret.csv')", "2.py": "open('secret.csv')"})
    other = run(tmp_path / "b", {"1.py": "open('secret.csv')", "2.py": "open('private.csv')"})
    assert (len(same.blocked), len(other.blocked)) == (1, 2)
