import pytest

from cred_pipeline.checks.execution import check
from cred_pipeline.package.files import read_package
from cred_pipeline.rbd.gate import not_run
from tests.packages import document, effect_table, small_package


def unrun(root):
    package = read_package(root)
    return check(package, not_run(package, "Not run."))


@pytest.mark.parametrize(("typed", "is_finding"), [("0.52", True), ("-0.25", True), ("0.26", False), ("25", False)])
def test_a_second_rounding_or_another_scale_is_only_a_lead(tmp_path, typed, is_finding):
    result = unrun(small_package(tmp_path, **{"paper.tex": document(effect_table(typed))}))
    assert (len(result.findings), len(result.leads)) == (is_finding, not is_finding)


def test_a_table_file_that_no_script_names_gives_a_lead(tmp_path):
    result = unrun(small_package(tmp_path, **{"paper.tex": document(effect_table("0.52")), "code/01_run.py": "x = 1"}))
    assert (result.findings, [each.code for each in result.leads]) == ((), ["EXE-TABLE"])
