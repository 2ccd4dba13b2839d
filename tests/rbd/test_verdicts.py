"""Packages as people send them: a blameless one is never accused, and a wrong one is never cleared."""

import io
import zipfile

import pytest

from cred_pipeline.rbd.plan import plan
from tests.packages import document, effect_table, needs_r, table
from tests.rbd.runs import package, run
from tests.rbd.test_gate import gate

SCRIPT = "code/01_run.py"
ROWS = table(" & Wage", "Treated & %.3f", " & (%.3f)")
PRINTS = f"open('tables/main.tex', 'w').write({ROWS!r} % (b, se))\n"
FAITHFUL = {"tables/main.tex": ROWS % (4.984, 0.162)}


@pytest.mark.parametrize(
    "script",
    [
        "%matplotlib inline",
        "if True:\n    !pip install pandas",
        "files = !ls",
        "try: pass\nexcept ValueError, error: pass",
        "if 1 <> 2: pass",
        "raise ValueError, 'no'",
        "if True:\n        a = 1\n\tb = 2",
        "xrange(3)",
        "root = <path to your folder>",
        "key = YOUR_API_KEY",
        "try:\n    from .local import *\nexcept ImportError: pass\nprint(server)",
        "1 / len(open('heading.csv').readlines()[1:])",
        "snakemake.output[0]",
        "import glob\n1 / len(glob.glob('restricted/*.csv'))",
        "import pathlib\nfor file in pathlib.Path('restricted').glob('*'): data = 1\nprint(data)",
    ],
)
def test_another_dialect_or_an_empty_folder_is_not_blamed(tmp_path, script):
    assert gate(tmp_path, {SCRIPT: script, "heading.csv": "x,y\n"}).verdict == "not_checked"


@pytest.mark.parametrize(("readme", "verdict"), [("Run fit.py.", "not_checked"), ("Run fit.py, try.py.", "fails")])
def test_a_stray_script_is_blamed_only_if_it_is_meant_to_run(tmp_path, readme, verdict):
    files = {SCRIPT: "", "fit.py": f"b, se = 4.984, 0.162\n{PRINTS}", "try.py": "print(df)", "README.md": readme}
    assert gate(tmp_path, FAITHFUL | files).verdict == verdict


@pytest.mark.parametrize(
    ("choice", "readme", "verdict"),
    [
        ("if os.path.exists('secret.csv'): b = float(open('secret.csv').read())", "", "not_checked"),
        ("if '--full' in sys.argv: b = 4.984", "`python code/01_run.py --full`", "not_checked"),
        ("if '--full' in sys.argv: b = 4.984", "`python code/01_run.py` gives the tables", "differs"),
    ],
)
def test_a_run_unlike_the_authors_does_not_differ(tmp_path, choice, readme, verdict):
    files = {SCRIPT: f"import os, sys\nb, se = 3.1, 0.162\n{choice}\n{PRINTS}", "README.md": readme}
    assert gate(tmp_path, FAITHFUL | files).verdict == verdict


@pytest.mark.parametrize(("stored", "scale"), [("0.0498412,0.0016177", 100), ("4984.12,161.77", 0.001)])
def test_estimates_in_another_unit_are_a_stored_result(tmp_path, stored, scale):
    script = f"b, se = ({scale} * float(each) for each in open('fit.csv').read().split(','))\n{PRINTS}"
    record = gate(tmp_path, FAITHFUL | {SCRIPT: script, "fit.csv": stored})
    assert (record.verdict, record.run.stored) == ("not_checked", ("fit.csv",))


def test_tables_from_an_archive_are_a_stored_result(tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("tables/main.tex", effect_table())
    record = gate(
        tmp_path, {SCRIPT: "import zipfile; zipfile.ZipFile('a.zip').extractall()", "a.zip": packed.getvalue()}
    )
    assert (record.verdict, record.run.stored) == ("not_checked", ("a.zip",))


def test_the_notes_name_the_files_taken_as_data_and_the_text_does_not(tmp_path):
    script = f"b, se = (float(each) / 2 for each in open('d.csv'))\n{PRINTS}"
    record = gate(tmp_path, FAITHFUL | {SCRIPT: script, "d.csv": "9.968\n0.324", "unused.csv": "1"})
    assert (record.verdict, record.inputs) == ("reproduces", ("d.csv",))
    assert "d.csv" in record.notes[0] and "d.csv" not in record.text


@pytest.mark.parametrize(("value", "verdict"), [("0.25", "reproduces"), ("0.52", "not_checked")])
def test_a_generated_value_cannot_be_redefined(tmp_path, value, verdict):
    values = r"\newcommand{\gain}{0.25}"
    paper = document(rf"\input{{values}}\renewcommand{{\gain}}{{{value}}} It is \gain. \input{{tables/main}}")
    files = {"paper.tex": paper, "values.tex": values, "code/02.py": f"open('values.tex', 'w').write({values!r})"}
    assert gate(tmp_path, files).verdict == verdict


@pytest.mark.parametrize(
    "grid",
    [
        r"\begin{tabbing}Treated \= 0.512\\ SE \> 0.101\end{tabbing}",
        r"\[ \hat\Sigma = \begin{pmatrix} 0.512 & 0.101 \\ 0.101 & 0.377 \end{pmatrix} \]",
    ],
)
def test_results_set_with_tabs_or_as_a_matrix_are_not_passed_over(tmp_path, grid):
    paper = document(r"\input{tables/main}" + grid)
    assert gate(tmp_path, {"paper.tex": paper}).verdict == "not_checked"


@pytest.mark.parametrize(
    ("name", "shipped", "verdict"),
    [("robustness", "0.52", "not_checked"), ("robustness", "0.25", "reproduces"), ("slides", "0.52", "reproduces")],
)
def test_a_stale_table_in_a_document_beside_the_paper(tmp_path, name, shipped, verdict):
    files = {f"{name}.tex": document(r"\section{More}\input{tables/more}"), "tables/more.tex": effect_table(shipped)}
    script = f"open('tables/more.tex', 'w').write({effect_table()!r})"
    assert gate(tmp_path, files | {"code/02.py": script}).verdict == verdict


def test_the_last_of_several_blocked_scripts_is_blocked(tmp_path):
    record = gate(tmp_path, {SCRIPT: "open('secret.csv')", "code/02.py": "open('private.csv')"})
    assert [each["status"] for each in record.to_dict()["scripts"]] == ["blocked", "blocked"]


@needs_r
@pytest.mark.parametrize(
    "files",
    [
        {"a.R": "setwd(<your folder>)"},
        {"a.R": "mean(panel$x)", ".RData": "RDX3"},
        {"a.R": "data(withdrawn); print(withdrawn)"},
        {"a.R": "lm(speed ~ income, cars)", "README.md": "We cannot share income."},
    ],
)
def test_r_is_not_blamed_for_what_the_user_must_supply(tmp_path, files):
    assert run(tmp_path, files).verdict == "not_checked"


def test_a_copied_table_of_counts_is_a_stored_result(tmp_path):
    counts = table(" & Treated & Control", "Firms & 1371 & 1422")
    script = "import shutil; shutil.copy('final.txt', 'tables/main.tex')"
    record = gate(tmp_path, {SCRIPT: script, "final.txt": counts, "tables/main.tex": counts})
    assert (record.verdict, record.run.stored) == ("not_checked", ("final.txt",))


def test_a_picture_of_a_table_is_not_hidden_by_the_table_before_it(tmp_path):
    paper = document(r"\input{tables/main}\begin{center}\includegraphics{t.png}\captionof{table}{More}\end{center}")
    assert gate(tmp_path, {"paper.tex": paper}).verdict == "not_checked"


def test_a_script_may_start_elsewhere_than_its_neighbours(tmp_path):
    report = "```{r}\nread.csv('../data/a.csv'); read.csv('../data/b.csv')\n```\n"
    files = {"code/fit.R": "read.csv('data/a.csv')", "code/report.Rmd": report, "data/a.csv": "", "data/b.csv": ""}
    starts = {step.script: step.workdir for step in plan(package(tmp_path, files))}
    assert starts == {"code/fit.R": ".", "code/report.Rmd": "code"}
