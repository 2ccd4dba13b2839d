import pytest

from cred_utils.detectors.execution import check
from cred_utils.package.files import read_package
from cred_utils.rbd.gate import not_run
from tests.packages import document, effect_table, small_package, write_package

SAVES = 'saveRDS(fit, "../data/main.rds")\n'
READS = 'fit <- readRDS("../data/fits.rds")\n'


def unrun(root):
    package = read_package(root)
    return check(package, not_run(package, "Not run."))


def scripts(root, first=SAVES, second=READS, **others):
    files = {"paper.tex": document("Text."), "code/01_fit.R": first, "code/02_table.R": second}
    return unrun(write_package(root, files | others))


@pytest.mark.parametrize(("typed", "is_finding"), [("0.52", True), ("-0.25", True), ("0.26", False), ("25", False)])
def test_a_second_rounding_or_another_scale_is_only_a_lead(tmp_path, typed, is_finding):
    result = unrun(small_package(tmp_path, **{"paper.tex": document(effect_table(typed))}))
    assert (len(result.findings), len(result.leads)) == (is_finding, not is_finding)


def test_a_table_file_that_no_script_names_gives_a_lead(tmp_path):
    result = unrun(small_package(tmp_path, **{"paper.tex": document(effect_table("0.52")), "code/01_run.py": "x = 1"}))
    assert (result.findings, [each.code for each in result.leads]) == ((), ["EXE-TABLE"])


def test_a_step_that_reads_what_no_script_saves_cannot_run(tmp_path):
    (finding,) = scripts(tmp_path).findings
    assert (finding.code, finding.file, finding.quote) == ("EXE-RUN", "code/02_table.R", READS.strip())
    assert finding.counterpart.quote == SAVES.strip()


@pytest.mark.parametrize(
    "files",
    [
        {"first": SAVES + 'saveRDS(fits, "../data/fits.rds")'},
        {"first": SAVES + 'saveRDS(x, paste0("../data/", name, ".rds"))'},
        {"first": SAVES + 'download.file(url, "../data/fits.rds")'},
        {"second": f'if (file.exists("../data/x")) {READS}'},
        {"second": 'raw <- readRDS("../restricted/tax.rds")'},
        {"data/fits.rds": b"\0"},
        {"code/fit.Rmd": ""},
    ],
)
def test_a_file_that_may_exist_is_left_alone(tmp_path, files):
    assert scripts(tmp_path, **files).reports == ()


def test_the_first_step_may_read_restricted_data(tmp_path):
    result = scripts(tmp_path, first=READS + SAVES, second="")
    assert (len(result.findings), len(result.leads)) == (0, 1)
