import json
import pickle

import pytest

from cred_pipeline.cli import main
from cred_pipeline.package.files import read_package
from cred_pipeline.rbd import run
from cred_pipeline.rbd.gate import Gate
from cred_pipeline.runtime import sandbox
from cred_pipeline.runtime.store import Store
from tests.packages import document, effect_table, needs_r, small_package, table, write_package

needs_sandbox = pytest.mark.skipif(sandbox.unavailable() is not None, reason="there is no sandbox")


def gate(tmp_path, files=None, *, host_passed=False, **options):
    root = small_package(tmp_path / "package", **files or {})
    return Gate(trust=True, **options).check(read_package(root), host_passed=host_passed)


def test_a_faithful_package_reproduces(tmp_path):
    record = gate(tmp_path)
    assert (record.verdict, record.cause, record.tables_matched) == ("reproduces", "", 1)


def test_a_stale_table_differs_at_its_cell(tmp_path):
    record = gate(tmp_path, {"tables/main.tex": effect_table("0.52")})
    (cell,) = record.tables[0].cells
    assert record.verdict == "differs"
    assert (cell.file, cell.line, cell.row, cell.paper, cell.generated) == (
        "tables/main.tex",
        5,
        "Treated",
        "0.52",
        "0.25",
    )


def test_a_script_that_writes_nothing_does_not_pass_on_the_shipped_table(tmp_path):
    record = gate(tmp_path, {"code/01_run.py": "pass"})
    assert record.verdict == "not_checked"
    assert "wrote no LaTeX table" in record.cause


def test_copying_a_shipped_table_does_not_count(tmp_path):
    script = "import shutil; shutil.copy('old/main.tex', 'tables/main.tex')"
    assert gate(tmp_path, {"code/01_run.py": script, "old/main.tex": effect_table()}).verdict == "not_checked"


def test_a_paper_without_tables_is_not_checked(tmp_path):
    assert gate(tmp_path, {"paper.tex": document("No tables.")}).verdict == "not_checked"


def test_an_endless_loop_is_stopped(tmp_path):
    record = gate(tmp_path, {"code/01_run.py": "while True: pass"}, timeout=0.5)
    assert record.verdict == "not_checked"
    assert "time limit" in record.cause


@pytest.mark.parametrize("script", ["while True: pass", "pass", "import no_such_library", "open('absent.csv')"])
def test_any_failure_of_a_mutated_host_is_its_own(tmp_path, script):
    assert gate(tmp_path, {"code/01_run.py": script}, host_passed=True, timeout=1).verdict == "fails"


@needs_sandbox
def test_a_script_can_neither_read_nor_write_outside_its_copy(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("private words")
    reading = gate(tmp_path, {"code/01_run.py": f"raise SystemExit(open({str(secret)!r}).read())"})
    writing = gate(tmp_path, {"code/01_run.py": f"open({str(secret)!r}, 'w').write('gone')"})
    assert "private words" not in reading.text
    assert not reading.finished
    assert not writing.finished
    assert secret.read_text() == "private words"


def test_the_package_is_left_as_it_was(tmp_path):
    gate(tmp_path, {"tables/main.tex": effect_table("0.52")})
    assert (tmp_path / "package/tables/main.tex").read_text() == effect_table("0.52")
    assert len([path for path in (tmp_path / "package").rglob("*") if path.is_file()]) == 3


def test_foreign_code_is_refused_without_a_sandbox(tmp_path, monkeypatch):
    monkeypatch.setattr(sandbox, "unavailable", lambda interpreter=None: "bubblewrap is not installed")
    package = read_package(small_package(tmp_path))
    refused = Gate().check(package)
    assert (refused.verdict, refused.run.scripts) == ("not_checked", ())
    assert "--trust" in refused.cause
    assert Gate(trust=True).check(package).verdict == "reproduces"


@pytest.mark.parametrize(
    ("script", "verdict", "cause"),
    [
        ("open('Data/Panel.csv')", "fails", "letter case"),
        ("open('data/other.csv')", "not_checked", "data/other.csv"),
        ("import no_such_library, nor_this", "not_checked", "no_such_library, nor_this"),
        ("print(1 / 0)", "fails", "ZeroDivisionError"),
        ("print('Could not resolve host: example.org')", "not_checked", "needs a network"),
    ],
)
def test_the_first_cause_is_named(tmp_path, script, verdict, cause):
    record = gate(tmp_path, {"code/01_run.py": script, "data/panel.csv": "x\n1\n"})
    assert record.verdict == verdict
    assert cause in record.cause


@needs_r
@pytest.mark.parametrize(
    ("script", "verdict", "cause"),
    [
        ('read.csv("Data/Panel.csv")', "fails", "letter case"),
        ('readRDS("data/other.rds")', "not_checked", "data/other.rds"),
        ('for (each in c("stats", "absent1")) library(each, character.only = TRUE)', "not_checked", "absent1"),
        ("lm(y ~ x, data = panel)", "fails", "object 'panel' not found"),
    ],
)
def test_the_first_cause_is_named_in_r(tmp_path, script, verdict, cause):
    record = gate(tmp_path, {"code/00_first.R": script, "data/panel.csv": "x\n1\n"})
    assert record.verdict == verdict
    assert cause in record.cause


@needs_r
def test_nothing_is_installed(tmp_path):
    script = (
        'install.packages("stats"); utils::install.packages("x"); stopifnot(length(formals(install.packages)) == 1)'
    )
    assert gate(tmp_path, {"code/00_first.R": script}).verdict == "reproduces"


def test_the_record_names_no_machine_path_or_time(tmp_path):
    script = (
        "import json, os, time\nraise ValueError(os.getcwd() + '/a ' + json.__file__ + time.strftime(' %X') + ' 3 ms')"
    )
    assert "ValueError: a <library>/" in (text := gate(tmp_path, {"code/01_run.py": script}).text)
    assert "<time> <time>" in text


def test_only_an_unchecked_table_of_results_holds_the_verdict_back(tmp_path):
    dates = table("State & Year", "Ohio & 2014", "Utah & 2016", label="tab:dates")
    results = table(" & Hours", "Married & 1.57", label="tab:hours")
    assert gate(tmp_path, {"prose": dates}).verdict == "reproduces"
    assert gate(tmp_path, {"prose": results}).cause.startswith("1 of 2 tables of results reproduce")


def test_a_run_is_reused_until_what_the_scripts_read_changes(tmp_path, monkeypatch):
    runs, real = [], run._run
    monkeypatch.setattr(run, "_run", lambda *args: runs.append(1) or real(*args))
    store = Store(tmp_path / "store")
    first = gate(tmp_path, store=store)
    assert gate(tmp_path, {"prose": "Other words."}, store=store) == first
    assert len(runs) == 1
    gate(tmp_path, {"data/panel.csv": "x\n1\n"}, store=store)
    assert len(runs) == 2


def test_the_text_of_a_plain_record_keeps_its_wording(tmp_path):
    cell = 'tables/main.tex line 5, row "Treated", column 1: the paper has 0.52 and the code gives 0.25'
    record = gate(tmp_path, {"tables/main.tex": effect_table("0.52")})
    assert record.text == (
        f"Verdict: differs\nCause: Table 1 differs: {cell}.\nScripts:\n  code/01_run.py: ran\n"
        f"Tables:\n  Table 1 (tab:main) in tables/main.tex: differs\n    {cell}\n"
    )
    assert record.to_dict()["manuscript"] == ["paper.tex"]
    assert "numbers typed in prose" in record.to_dict()["covers"]


def from_outputs(tmp_path, files):
    package = read_package(small_package(tmp_path / "package", **{"code/01_run.py": "raise SystemExit(1)"}))
    return Gate(outputs=write_package(tmp_path / "outputs", files)).check(package)


@pytest.mark.parametrize(("estimate", "verdict"), [("0.25", "reproduces"), ("0.52", "differs")])
def test_outputs_from_elsewhere_stand_in_for_a_run(tmp_path, estimate, verdict):
    record = from_outputs(tmp_path, {"main.tex": effect_table(estimate)})
    assert (record.verdict, record.run.scripts) == (verdict, ())
    assert "No code was run. The outputs were produced elsewhere." in record.text


@pytest.mark.parametrize("estimate", ["0.25", "0.52"])
def test_outputs_beside_a_failed_stata_log_prove_nothing(tmp_path, estimate):
    log = ". regress y x\nvariable y not found\nr(111);\n\nend of do-file\nr(111);\n"
    record = from_outputs(tmp_path, {"main.tex": effect_table(estimate), "run.log": log})
    assert record.verdict == "not_checked"
    assert "run.log" in record.cause


def test_a_file_does_not_confirm_itself(tmp_path):
    root = small_package(tmp_path, prose=table(" & Hours", "Married & 1.57", label="tab:hours"))
    assert [table.verdict for table in Gate(outputs=root).check(read_package(root)).tables] == ["not_checked"] * 2


def test_a_copy_of_the_shipped_table_does_not_hide_the_new_one(tmp_path):
    record = from_outputs(tmp_path, {"tables/main.tex": effect_table(), "results/main.tex": effect_table("0.52")})
    assert record.verdict == "not_checked"
    assert "results/main.tex" in record.cause


def test_the_command_takes_a_manuscript_from_elsewhere(tmp_path, capsys):
    root = small_package(tmp_path / "package")
    paper = write_package(tmp_path / "overleaf", {"paper.tex": document(effect_table())}) / "paper.tex"
    (root / "paper.tex").unlink()
    assert main(["rbd", str(root), "--manuscript", str(paper), "--trust"]) == 0
    assert "The verdict covers the tables of manuscript/paper.tex" in capsys.readouterr().out


def test_a_stored_result_that_nothing_regenerates_withholds_the_verdict(tmp_path):
    script = (
        "import pickle\nestimate = pickle.load(open('results/fit.pkl', 'rb'))\n"
        f"open('tables/main.tex', 'w').write({effect_table('B')!r}.replace('B', str(estimate)))\n"
    )
    record = gate(tmp_path, {"code/01_run.py": script, "results/fit.pkl": pickle.dumps(0.25)})
    assert record.verdict == "not_checked"
    assert "results/fit.pkl" in record.cause


def test_the_json_holds_the_audit(tmp_path, capsys):
    root = small_package(tmp_path, **{"code/01_run.py": "open('/Users/ann/data.csv')"})
    main(["rbd", str(root), "--json"])
    assert any("/Users/ann" in fact["detail"] for fact in json.loads(capsys.readouterr().out)["audit"])
