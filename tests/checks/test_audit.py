"""The audit states what the files prove, and abstains on the rest."""

import json
import zipfile

import pytest

from cred_pipeline.checks.audit import audit
from cred_pipeline.cli import main
from cred_pipeline.package.files import read_package
from tests.packages import document, effect_table, small_package, write_package


@pytest.fixture
def facts(tmp_path):
    def of_kind(kind, files):
        write_package(tmp_path, files)
        return [fact for fact in audit(read_package(tmp_path)) if fact.kind == kind]

    return of_kind


@pytest.mark.parametrize(
    ("name", "code", "path"),
    [
        ("a.R", 'setwd("/srv/ann/")', "/srv/ann/"),
        ("a.py", r'root = r"C:\new\data"', r"C:\new\data"),
        ("a.do", "gl root ~/work", "~/work"),
        ("a.do", '#delimit ;\n* cd "C:/old"\n still a comment;\nuse\n "D:/x.dta";', "D:/x.dta"),
        ("a.m", "cd('/Users/ann/x')", "/Users/ann/x"),
        ("a.R", '# setwd("/Users/ann")\nread.csv(paste0(root, "/data/x.csv"))', None),
        ("a.R", r'cat("\\hline\\hline\n", "~\\ref{a}", "N:\n")', None),
        ("a.do", '/* cd "C:/a" */\nuse "$root/home/x.dta" // "C:/b"', None),
    ],
)
def test_absolute_paths(facts, name, code, path):
    found = [fact.detail.split('"')[1] for fact in facts("absolute_path", {name: code})]
    assert found == ([path] if path else [])


@pytest.mark.parametrize(
    ("files", "is_missing"),
    [
        ({}, True),
        ({"b.do": 'tempfile t\nsave `t\'\nsave "$d/other"'}, True),
        ({"raw/Wages.dta": ""}, False),
        ({"b.do": 'sa "$d/wages", replace'}, False),
        ({"b.do": "foreach f in wages hours {\nsave `f'\n}"}, False),
        ({"b.do": "local i = 1\nsave wage`i'"}, False),
        ({"b.R": 'haven::write_dta(d, file.path(out, "wages.dta"))'}, False),
        ({"b.sas": "proc export outfile='wages.dta';"}, False),
        ({"b.do": 'global d "https://example.org"'}, False),
        ({"data.7z": ""}, False),
    ],
)
def test_an_input_is_missing_only_if_nothing_may_provide_it(facts, files, is_missing):
    found = facts("missing_input", {"a.do": 'clear\nqui u "$d/wages", clear'} | files)
    assert [(fact.file, fact.line) for fact in found] == ([("a.do", 2)] if is_missing else [])


def test_an_input_in_a_zip_archive_is_shipped(facts, tmp_path):
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("raw/a.csv", "")
    (fact,) = facts("missing_input", {"a.R": 'read.csv("a.csv")\nf <- "b.csv"\nread.csv(f)'})
    assert fact.detail.startswith("b.csv is read")


def test_libraries_and_where_they_are_declared(facts):
    files = {
        "README.md": "You need Fixest.",
        "requirements.txt": "scikit-learn",
        "a.R": "library(fixest)\nlibrary(stats)\ndid::att_gt()",
        "b.py": "import os, sklearn",
        "c.do": "ssc install estout\nesttab",
        "d.do": "qui reghdfe y x",
    }
    used = [fact.detail.split()[3] for fact in facts("library", files)]
    assert used == ["fixest", "did", "sklearn", "estout", "reghdfe"]
    assert [(fact.file, fact.line) for fact in facts("undeclared_library", files)] == [("a.R", 3), ("d.do", 1)]


@pytest.mark.parametrize(
    ("files", "unseeded"),
    [
        ({"a.R": "# set.seed(1)\nx <- rnorm(3)", "b.R": "set.seed(1)"}, ["a.R"]),
        ({"a.R": "x <- rnorm(3)", "b.R": 'set.seed(1)\nsource("a.R")'}, []),
        ({"a.do": "g u = runiform()"}, ["a.do"]),
        ({"a.do": "g u = runiform()", "master.do": "set seed 1\ndo `step'"}, []),
        ({"a.py": "np.random.normal()", "b.py": "d.sample(n=2, random_state=1)"}, ["a.py"]),
        ({"a.py": "np.random.default_rng(1).normal()"}, []),
    ],
)
def test_draws_without_a_seed(facts, files, unseeded):
    assert [fact.file for fact in facts("no_seed", files)] == unseeded


def test_a_secret_has_a_place_and_no_value(tmp_path):
    secret = "k3J9x7Qm2Zp8Lw4Vt6Yb"
    write_package(tmp_path, {"a.R": f'api_key <- "{secret}"\nsetwd("/Users/{secret}/")'})
    found = audit(read_package(tmp_path))
    assert [fact.line for fact in found if fact.kind in ("absolute_path", "secret")] == [2, 1]
    assert secret not in str(found)


def test_which_script_writes_each_table_and_figure(facts):
    figures = "".join(f"\\includegraphics{{{name}}}" for name in ("trend", "event_men.pdf", "map.png"))
    files = {
        "paper.tex": document(f"\\input{{main}}\n\\begin{{figure}}{figures}\\end{{figure}}"),
        "main.tex": effect_table(),
        "a.do": 'esttab using "$o/main.tex"\ngr export trend.eps\nmysave, path("$o/event_`sex\'")',
    }
    assert [(fact.line, fact.detail.split()[3]) for fact in facts("output", files)] == [
        (1, "main.tex."),
        (2, "trend.eps."),
    ]
    assert [fact.detail.split()[3] for fact in facts("no_script", files)] == ["map.png."]
    assert "event_men.pdf" in facts("not_followed", files)[0].detail


def test_the_entry_point_and_its_order(facts):
    files = {"master.do": '* b.do comes last\ndo "c.do"\ndo b', "b.do": "", "c.do": ""}
    assert facts("entry_point", files)[0].file == "master.do"
    assert facts("run_order", files)[0].detail.endswith("c.do, b.do.")


def test_a_subfolder_makefile_is_not_called_the_entry_point(facts):
    files = {"paper/Makefile": "all:\n\tRscript $(SCRIPTS)\n", "paper/a.R": ""}
    assert facts("entry_point", files) == []
    assert "would start with paper/Makefile" in facts("run_order", files)[0].detail


def test_a_file_of_another_format_is_not_called_included(facts):
    files = {"paper.tex": document("\\input{table}"), "table.tex": effect_table(), "a.R": 'write.csv(d, "table.csv")'}
    assert [fact.detail for fact in facts("output", files)] == ["This command writes table.csv."]


def test_readme_sections(facts):
    assert "no file named README" in facts("readme", {"a.R": ""})[0].detail
    text = "Run a.R in R 4.3 to make Table 1 from x.csv, which is available from the census."
    assert [fact.detail.split('"')[1] for fact in facts("readme", {"README.md": text})] == ["References"]


def test_a_notebook_has_cells_and_no_lines(facts):
    cells = [{"cell_type": "code", "source": code} for code in ("x = 1", 'os.chdir("/home/ann")')]
    (fact,) = facts("absolute_path", {"a.ipynb": json.dumps({"cells": cells})})
    assert fact.line is None and fact.detail.endswith("code cell 2.")


def test_the_letter_stays_short_and_the_exit_status_stays(tmp_path, capsys):
    code = "".join(f'x <- "/Users/ann/{number}.csv"\n' for number in range(300))
    small_package(tmp_path / "clean")
    small_package(tmp_path / "paths", **{"code/paths.R": code})
    options = ["--no-run", "--json", "--out", str(tmp_path / "out")]
    status = main(["verify", str(tmp_path / "clean"), *options])
    capsys.readouterr()
    assert main(["verify", str(tmp_path / "paths"), *options]) == status
    assert capsys.readouterr().out.count('"absolute_path"') == 300
    (letter,) = (path.read_text() for path in (tmp_path / "out").glob("*paths*.md"))
    assert letter.count("/Users/ann/") == 10
    assert "And 290 more, in code/paths.R." in letter
    assert "Run order" not in letter
