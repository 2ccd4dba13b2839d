import json
import sys

import pytest

from cred_pipeline.adjudication.scan import names_to_scan, scan_corpus
from cred_utils.errors import CredError
from tests.mocks import Service
from tests.reviews import paper, study_in
from tests.studies import mock_model

FINDING = {"quote": "Wages rose", "file": "paper.tex", "code": "PTI-NUM", "rationale": "No."}
REPLY = json.dumps({"findings": [FINDING | {"confidence": 70, "severity": "minor"}]})


def test_a_scan_takes_a_command_and_a_prompt_and_keeps_those_that_scanned_before(tmp_path):
    paper(tmp_path / "papers" / "p", "Wages rose.")
    (tmp_path / "mine.md").write_text("Look at wages alone.")
    command = {"name": "mine", "command": [sys.executable, "-c", f"print({REPLY!r})"]}
    with Service(lambda body: REPLY if "Look at wages alone." in str(body) else "{}") as service:
        configurations = [command, mock_model(service, prompt="mine.md"), {"name": "other", "findings": "f.csv"}]
        study = study_in(tmp_path, configurations=configurations, trust=True, executor={"workers": 1})
        papers, findings = scan_corpus(study, ["mine", "mock"], run_code=False)
    assert list(findings.configuration) == ["mine", "mock"]
    study.write_table("corpus", papers)
    assert names_to_scan(study, []) == ["rules", "mine", "mock"]
    with pytest.raises(CredError, match="cannot scan a corpus"):
        scan_corpus(study, ["other"], run_code=False)
