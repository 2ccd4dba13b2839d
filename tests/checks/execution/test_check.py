from cred_pipeline.checks.execution import check
from cred_pipeline.package.files import read_package
from cred_pipeline.rbd.gate import Gate, not_run
from tests.packages import document, effect_table, small_package


def findings(root, *, run=True):
    package = read_package(root)
    return check(package, Gate(trust=True).check(package) if run else not_run(package, "Not run.")).findings


def test_a_failure_is_placed_on_its_line(tmp_path):
    (found,) = findings(small_package(tmp_path, **{"code/00_get.py": "a = 1\nb = a + wages\nc = b"}))
    assert (found.code, found.file, found.line, found.quote) == ("EXE-RUN", "code/00_get.py", 2, "b = a + wages")
    assert "NameError" in found.counterpart.quote


def test_an_included_table_is_not_held_against_another_shipped_one(tmp_path):
    files = {"paper.tex": document(r"\input{main}"), "main.tex": effect_table("0.52"), "old.tex": effect_table("0.25")}
    assert findings(small_package(tmp_path, **files), run=False) == ()


def test_what_the_machine_lacks_is_no_finding(tmp_path):
    assert findings(small_package(tmp_path, **{"code/00_get.py": "import no_such_library"})) == ()


def test_a_typed_table_that_differs_gives_one_finding_with_or_without_a_run(tmp_path):
    root = small_package(tmp_path, **{"paper.tex": document(effect_table("0.52"))})
    (rerun,), (shipped,) = findings(root), findings(root, run=False)
    assert (rerun.code, rerun.line) == (shipped.code, shipped.line) == ("EXE-TABLE", 7)
    assert (shipped.quote, shipped.counterpart.quote) == ("Treated & 0.52", "Treated & 0.25")


def test_a_rerun_lists_the_differing_cells(tmp_path):
    package = read_package(small_package(tmp_path, **{"tables/main.tex": effect_table("0.52").replace("480", "48")}))
    result = check(package, Gate(trust=True).check(package))
    (found,) = result.findings
    cells = [(cell.row, cell.paper, cell.generated) for cell in result.cells[found]]
    assert cells == [("Treated", "0.52", "0.25"), ("Observations", "48", "480")]
    assert all(text in found.rationale for cell in cells for text in cell)
