import pytest

from cred_pipeline.package.files import read_package
from cred_pipeline.rbd.plan import named_folders, plan
from cred_utils.errors import CredError
from tests.packages import document, write_package


def package(tmp_path, files):
    return read_package(write_package(tmp_path, {"paper.tex": document("Text.")} | files))


def scripts(tmp_path, files):
    return [step.script for step in plan(package(tmp_path, files))]


def test_numbered_scripts_run_in_numeric_order(tmp_path):
    ordered = ["code/1_get.R", "code/2_fit.R", "code/2b_more.R", "code/10_tables.R"]
    assert scripts(tmp_path, dict.fromkeys([*ordered, "code/helpers.R", "code/old/3_fit.R"], "")) == ordered


def test_a_runner_runs_alone(tmp_path):
    files = {"run_all.R": 'source("code/a.R"); source("code/b.R")', "code/a.R": "", "code/b.R": ""}
    assert scripts(tmp_path, files) == ["run_all.R"]


def test_a_script_named_main_that_starts_no_other_is_no_runner(tmp_path):
    assert scripts(tmp_path, {"01_clean.R": "", "02_main.R": ""}) == ["01_clean.R", "02_main.R"]


def test_without_numbers_a_loaded_script_is_not_run_again(tmp_path):
    assert scripts(tmp_path, {"analysis.py": "import helpers", "helpers.py": ""}) == ["analysis.py"]


@pytest.mark.parametrize(
    ("script", "workdir"),
    [
        ('read.csv("../data/a.csv")', "code"),
        ('source("00_setup.R")', "code"),
        ('source("code/00_setup.R")', "."),
        ("", "."),
    ],
)
def test_the_working_folder_follows_the_paths(tmp_path, script, workdir):
    steps = plan(package(tmp_path, {"code/00_setup.R": "", "code/01_fit.R": script}))
    assert {step.workdir for step in steps} == {workdir}


def test_overrides_come_first(tmp_path):
    files = {"code/1.R": "", "code/2.R": "", "cred.yml": "scripts: [code/2.R, code/1.R]\nworkdir: code/"}
    assert [(step.script, step.workdir) for step in plan(package(tmp_path, files))] == [
        ("code/2.R", "code"),
        ("code/1.R", "code"),
    ]


def test_a_working_folder_outside_the_package_is_refused(tmp_path):
    with pytest.raises(CredError, match="no folder of the package"):
        plan(package(tmp_path, {"1.R": "", "cred.yml": "workdir: .."}))


def test_empty_output_folders_are_restored_but_none_outside(tmp_path):
    read = package(tmp_path, {"code/1.R": 'png("../figures/a.png"); save(x, file = "../../away/b.rds")'})
    assert named_folders(read, plan(read)) == {".", "code", "figures"}


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("master.R", 'for (f in list.files("code", full.names = TRUE)) source(f)'),
        ("00_run_all.R", 'lapply(dir("code", full.names = TRUE), source)'),
        ("main.R", 'folder <- getwd()\nfor (f in c("01_a", "02_b")) source(file.path(folder, paste0(f, ".R")))'),
        ("run.py", "for f in sorted(glob('code/*')): subprocess.run(['Rscript', f])"),
        ("project_master.do", "local fs : dir code files *\nforeach f of local fs {\ndo code/`f'\n}"),
        ("Makefile", "all:\n\tfor f in code/*.R; do Rscript $$f; done"),
        ("everything.sh", "Rscript code/01_a.R\nRscript code/02_b.R"),
    ],
)
def test_an_entry_point_runs_alone(tmp_path, name, code):
    assert scripts(tmp_path, {name: code, "code/01_a.R": "", "code/02_b.R": ""}) == [name]


@pytest.mark.parametrize(
    "other",
    [
        {"Makefile": "paper.pdf: paper.tex\n\tpdflatex paper"},
        {"03_main_analysis.R": 'source("x.R"); source("y.R"); source(file)', "x.R": "", "y.R": ""},
        {"Makefile": "# Usage\nR := Rscript\nhelp:\n\techo\ntables:\n\tRscript 01_a.R; Rscript 02_b.R"},
        {"part/Makefile": "t.tex:\n\tRscript c.R", "part/c.R": ""},
        {"slides/build.sh": "quarto render"},
    ],
)
def test_what_only_looks_like_an_entry_point(tmp_path, other):
    assert scripts(tmp_path, {"01_a.R": "", "02_b.R": ""} | other)[:2] == ["01_a.R", "02_b.R"]


def test_without_numbers_a_reader_waits_for_the_writer(tmp_path):
    files = {"analysis.R": 'readRDS("clean.rds")', "prepare.R": 'saveRDS(1, "clean.rds")'}
    assert scripts(tmp_path, files) == ["prepare.R", "analysis.R"]
