import pytest

from cred_pipeline.rbd.logs import stata_errors
from cred_pipeline.runtime import sandbox
from cred_pipeline.runtime.interpreters import find_stata
from cred_utils.errors import CredError
from tests import stata
from tests.packages import write_package
from tests.rbd.runs import run, written

EDITIONS = ("stata-mp", "stata-se", "stata")


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return stata.install(tmp_path, monkeypatch, editions=EDITIONS, licensed="stata-se")


def test_the_licensed_edition_is_found(program):
    assert find_stata().program == program
    with pytest.raises(CredError, match="not a program"):
        find_stata(str(program.with_name("absent")))


def test_an_unlicensed_edition_is_not_the_fault_of_the_package(tmp_path, program):
    done = run(tmp_path, {"a.do": "display 1"}, stata=str(program.with_name("stata-mp")))
    assert done.verdict == "not_checked" and "wrote no log" in done.cause


def test_a_name_with_a_space_and_a_last_line_without_its_end(tmp_path, program):
    done = run(tmp_path, {"Table 1.do": "copy raw.txt t.tex", "raw.txt": "1"})
    assert (done.verdict, written(done)) == (None, {"t.tex": "1"})
    assert "Serial number" not in done.run.scripts[0].output


@pytest.mark.parametrize(
    ("code", "verdict", "cause"),
    [
        ("use d.dta\nregress y z", "fails", "`regress y z` gave r(111): variable z not found"),
        ("set rmsg on\nuse d.dta\nregress y z", "fails", "r(111)"),
        ("regress y z", "not_checked", "r(111)"),  # it expects data that another do-file left in memory
        ("use d.dta\nregress y $controls z", "not_checked", "r(111)"),
        ("set rmsg on\nuse secret.dta", "not_checked", "needs secret.dta"),
        ("reghdfe y x", "not_checked", "needs the library reghdfe"),
        ("webuse auto", "not_checked", "needs a network"),
        ("error 908", "not_checked", "r(908)"),
    ],
)
def test_errors_are_told_apart_by_return_code(tmp_path, program, code, verdict, cause):
    done = run(tmp_path, {"a.do": code, "d.dta": ""})
    assert done.verdict == verdict and cause in done.cause


def test_the_users_own_commands_are_there_and_none_is_installed(tmp_path, program):
    write_package(tmp_path / "home", {"ado/plus/e/esttab.ado": ""})
    done = run(tmp_path, {"a.do": "ssc install estout, replace\nesttab"})
    assert done.verdict is None and done.run.edits[0].line == 1


@pytest.mark.skipif(sandbox.unavailable() is not None, reason="there is no sandbox")
def test_the_users_commands_cannot_be_changed(tmp_path, program):
    file = write_package(tmp_path / "home", {"ado/plus/e/esttab.ado": "kept"}) / "ado/plus/e/esttab.ado"
    assert run(tmp_path, {"a.do": f"copy a.do {file}"}).verdict == "not_checked"
    assert file.read_text() == "kept"


@pytest.mark.parametrize("root", ["", "C:\\Users\\ann\\My Project", "/PATH/TO/FOLDER"])
def test_a_root_global_is_mended_for_the_do_files_that_use_it(tmp_path, program, root):
    master = f'global root "{root}"\ndo "$root/code/a.do"\ndo "$root/code/b.do"'
    files = {"master.do": master, "code/a.do": 'use "$root/data/d.dta"', "code/b.do": "", "data/d.dta": ""}
    done = run(tmp_path, files)
    assert (done.planned, done.verdict, len(done.run.edits)) == (("master.do",), None, 1)


def test_an_error_under_a_shell_script_is_seen(tmp_path, program):
    done = run(tmp_path, {"run.sh": "stata-mp -b do a.do", "a.do": "reghdfe y x"})
    assert done.verdict == "not_checked" and "reghdfe" in done.cause


def test_logs_from_elsewhere(tmp_path):
    failed = ". use d\n\n. regress y\n>  z\nvariable z not found\nr(111); t=0.02 10:01:02\n\nend of do-file\nr(111);\n"
    logs = {
        "a.log": failed,
        "b.smcl": "\n{com}. regress y z\n{err}variable {bf}z{sf} not found\n{txt}{search r(111), local:r(111);}\n",
        "closed.log": f"{failed}\n. log close\n      name:  <unnamed>\n",
        "fine.log": ". capture noisily do a\nr(601);\n\n. display 1\n1\n\nend of do-file\n",
    }
    errors = stata_errors(write_package(tmp_path, logs))
    assert [(each.file, each.line) for each in errors] == [("a.log", 6), ("b.smcl", 4), ("closed.log", 6)]
    assert {each.detail for each in errors} == {"`regress y z` gave r(111): variable z not found"}
