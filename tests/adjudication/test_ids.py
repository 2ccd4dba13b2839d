import json
import re
import shutil

import pytest

from cred_pipeline.adjudication.findings import load_review
from cred_pipeline.adjudication.ids import private_rows, remember_findings
from cred_pipeline.adjudication.labels import read_labels
from cred_pipeline.adjudication.scan import names_to_scan, scan_corpus
from cred_pipeline.cli import main
from cred_pipeline.runtime.sheets import read_sheet, write_sheet
from cred_pipeline.study import load_study
from tests.mocks import Service
from tests.studies import NUMBER, earlier_study, mock_model, scored, small_study


def add_comment(folder):
    for paper in folder.glob("*/*/paper.tex"):
        paper.write_text("% A comment\n" + paper.read_text())


def final_labels(study):
    return list(read_labels(study.labels).table(list(load_review(study).findings.index)).final.fillna("none"))


def reply(row, **changes):
    return json.dumps({"findings": [row | changes]})


def answered_by(service, path):
    """The earlier study with only its paid model, which now reaches `service`."""
    text = re.sub(r".*(paper-code|by-hand).*\n", "", path.read_text()).replace("[code, paid]", "[paid]")
    path.write_text(re.sub(r"http://[\d.:]+", service.url, text))
    return load_study(path)


@pytest.mark.parametrize("has_build", [True, False])
@pytest.mark.parametrize("file", ["study.yml", "scan.yml"])
def test_the_labels_of_the_first_release_outlast_an_edit(tmp_path, file, has_build):
    """With the earlier findings at hand, even a reworded rationale keeps its label."""
    old = load_study(earlier_study(tmp_path) / file)
    row = next(row for row in private_rows(old) if row["configuration"] == "paid")
    if not has_build:
        shutil.rmtree(old.build)
    add_comment(tmp_path)
    with Service(reply(row, rationale="In other words.") if has_build else reply(row)) as service:
        study = answered_by(service, old.file)
        if study.corpus_patterns:
            study.write_table("corpus", scan_corpus(study, names_to_scan(study, []), run_code=False)[0])
        else:
            remember_findings(study)  # as notebook 04 does
            scored(study)
    assert {each.line for each in load_review(study).quoted.values()} == {row["line"] + 1}
    assert final_labels(study) == ["valid"] * 2


def test_a_sheet_is_imported_after_an_edit_and_other_text_needs_a_new_label(tmp_path):
    row = {"quote": "Wages rose", "file": "paper.tex", "code": "PTI-NUM", "rationale": "Why."}
    row |= {"confidence": 70, "severity": "minor"}
    turns = reply(row), reply(row, rationale="In other words."), reply(row, quote="treated plants")
    with Service(*turns) as service:
        study = small_study(tmp_path, NUMBER, gated=False, configurations=[mock_model(service, arms=["untouched"])])
        option = ["--study", str(study.file)]
        scored(study)
        assert main(["review", "export", "ann", str(tmp_path / "s.csv"), *option]) == 0
        cells = read_sheet(tmp_path / "s.csv", required=["finding"]).cells
        add_comment(tmp_path)
        scored(study)
        for name in ("ann", "bo"):
            write_sheet(tmp_path / "s.csv", cells.assign(label="valid", reviewer=name))
            assert main(["review", "import", str(tmp_path / "s.csv"), "--by", "person", *option]) == 0
        (study.build / "findings.jsonl").unlink()
        assert final_labels(study) == ["valid"]
        assert [each.rationale for each in load_review(study).quoted.values()] == ["In other words."]
        add_comment(tmp_path)
        scored(study)
        assert final_labels(study) == ["none"]
