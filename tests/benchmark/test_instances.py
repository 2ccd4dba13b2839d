import pytest

from cred_pipeline.benchmark.hosts import gate_hosts
from cred_pipeline.benchmark.instances import changed_lines, load_instances, paper_protocol_limit
from cred_pipeline.benchmark.results import load_results
from cred_pipeline.benchmark.runs import run_detectors
from cred_utils.errors import CredError
from cred_utils.matcher import Edit
from tests.packages import document, write_package
from tests.studies import BREAK, NUMBER, SHIFT, WORDING, instances_of, scored, small_study

RULES = {"name": "rules", "detector": "rules"}
FOLLOWED = {**SHIFT, "follow_on": [{"file": "paper.tex", "before": "by 0.25", "after": "by 0.41"}]}


def test_arm_ab_holds_both_errors_at_their_offsets(tmp_path):
    study = small_study(tmp_path, WORDING, {**NUMBER, "after": "(SE 0.0312)"})
    instances = instances_of(study)
    text = instances["AB"].package(study).main.text
    assert list(instances) == ["A", "B", "AB", "untouched"]
    assert [text[each.start :].startswith(each.after) for each in instances["AB"].errors] == [True, True]
    assert load_instances(study) == list(instances.values())


def test_a_third_error_is_scored_alone_and_with_the_others(tmp_path):
    sign = {**NUMBER, "code": "PTI-SIGN", "before": "Wages rose", "after": "Wages fell"}
    everything = {"name": "all", "detector": "quote-everything", "arms": "All"}
    study = small_study(tmp_path, NUMBER, WORDING, sign, configurations=[everything, RULES])
    tables = {
        name: table.query("configuration == 'all'") for name, table in scored(study).items() if name != "benchmark"
    }
    counts = {"A": 1, "B": 1, "C": 1, "AB": 2, "ABC": 3, "untouched": 0}
    assert tables["runs"].set_index("arm").n_errors.to_dict() == counts
    credits = tables["credits"].query("arm == 'ABC' and protocol == 'strict'")
    assert list(credits.error) == ["plants/A", "plants/B", "plants/C"]
    assert list(load_results(study).errors.index) == ["plants/A", "plants/B"]


def test_only_an_exe_run_error_may_break_a_scripts_syntax(tmp_path):
    assert instances_of(small_study(tmp_path, {**BREAK, "after": "len(gains"}))["A"].record.verdict == "fails"
    with pytest.raises(CredError, match="Python cannot parse it"):
        instances_of(small_study(tmp_path, {**SHIFT, "after": "len(gains"}, gated=False))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("The effect on pay is 0.25 in the treated plants.\n", ""),
        ("The effect on pay is 0.25\nin the treated plants.\n", "whole line"),
    ],
)
def test_an_edit_that_the_papers_protocol_would_not_credit_is_named(text, limit):
    found = paper_protocol_limit(Edit.from_replacement(file="a.tex", text=text, before="is 0.25", after="is 0.27"))
    assert limit in found and bool(limit) == bool(found)


def test_a_package_without_a_manuscript_is_no_host(tmp_path):
    study = small_study(tmp_path, NUMBER, gated=False)
    write_package(study.hosts / "code", {"run.R": "x <- 1"})
    code, plants = gate_hosts(study)
    assert (code.eligible, plants.eligible) == (False, True) and "manuscript" in code.record.cause


def test_an_error_in_a_second_manuscript_is_in_the_instance(tmp_path):
    study = small_study(tmp_path, {**NUMBER, "file": "notes.tex"}, gated=False)
    files = {"notes.tex": document("Pay rose (SE 0.08)."), "cred.yml": "manuscript: [paper.tex, notes.tex]"}
    write_package(study.hosts / "plants", files)
    assert "(SE 0.03)" in instances_of(study)["A"].texts(study)["notes.tex"]


def test_tables_follow_an_edit_to_the_code(tmp_path):
    study = small_study(tmp_path, FOLLOWED)
    instance = instances_of(study)["A"]
    assert instance.record.text == instance.host_record
    assert ("tables/main.tex", 5, "Treated & 0.25 \\\\", "Treated & 0.41 \\\\") in changed_lines(study, instance)


def test_a_workspace_holds_only_manuscript_code_and_tables(tmp_path):
    study = small_study(tmp_path, NUMBER)
    write_package(
        study.hosts / "plants", dict.fromkeys([".git/HEAD", "paper.tex.bak", "review_1.md", "paper.pdf"], "x")
    )
    folder = instances_of(study)["A"].folder(study)
    names = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    assert names == {"paper.tex", "code/01_run.py", "tables/main.tex"}
    assert "plants" not in folder.name


@pytest.mark.parametrize(
    ("errors", "cause"),
    [
        ([SHIFT], "line 3 still has 0.25"),
        ([{**BREAK, "code": "PCI-EST"}], "does not run"),
        ([{**WORDING, "code": "EXE-RUN"}], "still reproduces"),
        ([{**NUMBER, "file": "tables/main.tex", "before": "0.08"}], "give the error away"),
        ([{**NUMBER, "before": "the"}], "occurs more than once"),
        ([{**NUMBER, "after": "(SE $0.08$)"}], "only markup"),
        ([{**NUMBER, "after": "(SE 3%)"}], "breaks paper.tex"),
        ([{**NUMBER, "arm": "C"}], "with no gap"),
        ([{**NUMBER, "file": "../study.yml"}], "not a manuscript"),
        ([NUMBER, {**NUMBER, "before": ") in the"}], "overlap"),
        ([FOLLOWED, {**FOLLOWED, "before": "0.20, 0.30", "after": "0.52, 0.30"}], "Both errors change the tables"),
    ],
)
def test_a_faulty_error_is_rejected(tmp_path, errors, cause):
    with pytest.raises(CredError, match=cause):
        instances_of(small_study(tmp_path, *errors))


def test_an_ungated_benchmark_runs_nothing(tmp_path):
    instance = instances_of(small_study(tmp_path, SHIFT, gated=False))["A"]
    assert (instance.record.verdict, instance.record.run.scripts) == ("not_checked", ())


def test_an_instance_is_not_accused_of_lacking_its_hosts_data(tmp_path):
    study = small_study(tmp_path, NUMBER, gated=False, configurations=[{"name": "run", "detector": "execution"}])
    steps = {"code/02_fit.R": 'saveRDS(fit, "data/fit.rds")', "code/03_plot.R": 'readRDS("data/map.rds")'}
    write_package(tmp_path / "hosts" / "plants", steps | {"data/map.rds": b"\0"})
    runs = run_detectors(study, list(instances_of(study).values()))
    assert [run.review.findings for run in runs] == [(), ()]
