import pytest

from cred_pipeline.checks.execution import check
from cred_pipeline.package.files import read_package
from cred_pipeline.rbd.gate import not_run
from tests.packages import document, effect_table, small_package, table


def unrun(root, typed, **files):
    package = read_package(small_package(root, **{"paper.tex": document(typed)}, **files))
    return check(package, not_run(package, "Not run."))


@pytest.mark.parametrize(("typed", "is_finding"), [("0.52", True), ("-0.25", True), ("0.26", False), ("25", False)])
def test_a_second_rounding_or_another_scale_is_not_checked(tmp_path, typed, is_finding):
    result = unrun(tmp_path, effect_table(typed))
    assert (len(result.findings), len(result.not_checked)) == (is_finding, not is_finding)


def test_a_table_file_that_no_script_names_proves_nothing(tmp_path):
    result = unrun(tmp_path, effect_table("0.52"), **{"code/01_run.py": "x = 1"})
    assert result.findings == () and "Not run" in result.not_checked[0].reason


def test_every_differing_cell_is_listed(tmp_path):
    typed = table(" & Wage & Hours", "Treated & 0.52 & 1.75", " & (0.08) & (0.44)", "Observations & 480 & 490")
    shipped = typed.replace("0.52", "0.25").replace("490", "470")
    result = unrun(tmp_path, typed, **{"tables/main.tex": shipped})
    (found,) = result.findings
    cells = [(cell.row, cell.column, cell.paper, cell.generated) for cell in result.cells[found]]
    assert cells == [("Treated", "Wage", "0.52", "0.25"), ("Observations", "Hours", "490", "470")]
    assert all(text in found.rationale for cell in cells for text in cell)
    assert [cell.place.quote for cell in result.cells[found]] == ["0.52", "490"]


def test_a_column_of_another_quantity_is_not_compared(tmp_path):
    typed = table(" & Matching & OLS", "Treated & 0.52 & 1.75", " & (0.08) & (0.44)", "Observations & 480 & 480")
    shipped = table(" & Lasso & OLS", "Treated & 0.91 & 1.75", " & (0.30) & (0.44)", "Observations & 480 & 480")
    assert unrun(tmp_path, typed, **{"tables/main.tex": shipped}).findings == ()


def test_a_rescaled_variable_is_not_a_finding(tmp_path):
    typed = table(" & Wage & Hours", "Shock & 0.52 & 1.76", " & (0.08) & (0.44)", "Observations & 480 & 480")
    shipped = table(" & Wage & Hours", "Shock & 0.13 & 0.44", " & (0.02) & (0.11)", "Observations & 480 & 480")
    result = unrun(tmp_path, typed, **{"tables/main.tex": shipped})
    assert result.findings == () and "tables/main.tex" in result.not_checked[0].reason
