import json

import pytest

from cred_pipeline.benchmark.accept import accept_proposals, proposals_table
from cred_pipeline.benchmark.catalogue import read_catalogues
from cred_pipeline.benchmark.hosts import gate_hosts
from cred_pipeline.benchmark.proposals import propose
from cred_pipeline.cli import main
from cred_utils.errors import CredError
from tests.mocks import Service
from tests.studies import NUMBER, SHIFT, WORDING, instances_of, mock_model, small_study

SIGN = {"code": "PTI-SIGN", "file": "paper.tex", "before": "Wages rose", "after": "Wages fell"}
FAULTY = {
    "breaks paper.tex": {**NUMBER, "after": "(SE $0.03)"},
    "Python cannot parse": {**SHIFT, "after": "sum(gains"},
    "does not occur": {**NUMBER, "before": "(SE 0.09)"},
    "not a sub-code": {**NUMBER, "code": "PTI-NEW"},
    "counterpart": {**NUMBER, "after": "(SE 0.01)", "counterpart": {"file": "paper.tex", "quote": "Not there."}},
    "before: Field required": {"code": "PTI-NUM", "file": "paper.tex"},
}


def reply(*errors):
    return f"Here they are.\n```json\n{json.dumps({'errors': [{'severity': 'minor', **each} for each in errors]})}\n```"


def test_code_refuses_a_faulty_proposal_with_its_reason(tmp_path):
    with Service(reply(SIGN, *FAULTY.values())) as service:
        study = small_study(tmp_path, proposer=mock_model(service))
        sound, *refusals = proposals_table(propose(study, gate_hosts(study))).refused
    assert sound == ""
    assert [cause for cause, refusal in zip(FAULTY, refusals, strict=True) if cause not in refusal] == []


def test_an_accepted_proposal_joins_the_catalogue_once_and_costs_no_second_call(tmp_path):
    with Service(reply(SIGN, NUMBER, SHIFT)) as service:
        study = small_study(tmp_path, WORDING, proposer=mock_model(service))
        path = study.errors / "plants.yml"
        path.write_text("# Checked on paper.\n" + path.read_text())
        hosts = gate_hosts(study)
        sign, number, shift = (each.name for each in propose(study, hosts))
        accept_proposals(study, hosts, [sign, number, sign])
        with pytest.raises(CredError, match="was not accepted"):
            accept_proposals(study, hosts, [shift])
        with pytest.raises(CredError, match=f"Did you mean '{shift}'"):
            accept_proposals(study, hosts, [shift[:-1]])
    accepted = [(each.arm, each.code) for each in read_catalogues(study.errors)["plants"].errors]
    assert (accepted, service.calls) == ([("A", "PCI-EST"), ("B", "PTI-SIGN"), ("C", "PTI-NUM")], 1)
    assert path.read_text().startswith("# Checked on paper.")
    assert "Wages fell by" in instances_of(study)["B"].package(study).main.text


def test_proposals_can_come_offline(tmp_path):
    study = small_study(tmp_path, proposer={"route": "offline", "model": "any", "replies": "replies"})
    hosts = gate_hosts(study)
    assert propose(study, hosts) == []
    (prompt,) = study.kept.glob("offline/proposals/*/*/PROMPT.md")
    (prompt.parent / "reply.txt").write_text(reply(SIGN))
    assert main(["import", "--study", str(study.file)]) == 0
    assert [each.error.after for each in propose(study, hosts)] == ["Wages fell"]
