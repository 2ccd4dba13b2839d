"""A study that release 78f5c1e made opens with no new call and no lost label."""

import json
import re
import shutil

import pytest

from cred_pipeline.adjudication.findings import load_review
from cred_pipeline.adjudication.labels import read_labels
from cred_pipeline.adjudication.scan import scan_corpus
from cred_pipeline.benchmark.results import load_results
from cred_pipeline.cli import main
from cred_pipeline.models import sdk
from cred_pipeline.study import load_study
from tests.studies import earlier_study, scored


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sdk, "call", lambda *call: pytest.fail("A model was called."))
    return earlier_study(tmp_path)


def upgraded(path):
    """The study after the one step that the upgrade asks for."""
    text = re.sub(r".*paper-code.*\n", "", path.read_text())
    path.write_text(text.replace("[code, paid]", "[paid]"))
    return load_study(path)


def final_labels(study):
    return list(read_labels(study.labels).table(list(load_review(study).findings.index)).final)


def test_its_tables_and_labels_open_as_they_stand(folder):
    study, scan = load_study(folder / "study.yml"), load_study(folder / "scan.yml")
    assert load_results(study).capability == ["by-hand", "code", "paid", "rules"]
    assert final_labels(study) == final_labels(scan) == ["valid"] * 4


def test_a_whole_run_names_the_removed_detector_before_it_changes_anything(folder, capsys):
    assert main(["run", "--study", str(folder / "study.yml")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "'paper-code' has been removed" in line and "Take the configuration 'code' out" in line
    assert not (folder / "study-output/derived/made_from.json").exists()


def test_it_runs_again_from_its_stored_replies_even_without_its_build_folder(folder):
    study = upgraded(folder / "study.yml")
    before = {name: study.read_table(name) for name in ("runs", "credits")}
    shutil.rmtree(study.build)
    after = scored(load_study(study.file))
    for name, table in before.items():
        old, new = (each[each.configuration.isin(["paid", "by-hand"])] for each in (table, after[name]))
        assert sorted(old.to_csv(index=False).splitlines()) == sorted(new[old.columns].to_csv(index=False).splitlines())
    assert final_labels(study) == ["valid"] * 4
    (ledger,) = study.kept.rglob("ledger.json")
    assert json.loads(ledger.read_text())["value"]["spent_usd"] == pytest.approx(8 * 0.00156)


def test_its_scan_runs_again_and_keeps_every_label(folder):
    scan = upgraded(folder / "scan.yml")
    papers, _ = scan_corpus(scan, ["paid"], run_code=False)
    scan.write_table("corpus", papers.drop(columns="detail"))
    assert final_labels(scan) == ["valid"] * 2
    assert [len(file.labels) for file in read_labels(scan.labels).files.values()] == [4, 4]
