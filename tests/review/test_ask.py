import json

import jsonschema
import pytest

from cred_pipeline.models import offline, sdk
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.package.files import read_package
from cred_pipeline.review import prompt
from cred_pipeline.review.ask import Job, review_all
from cred_pipeline.review.plan import make_plan
from cred_pipeline.review.task import Task
from cred_pipeline.review.view import view_of
from cred_pipeline.runtime.store import digest
from cred_utils import codebook
from cred_utils.errors import CredError
from tests.mocks import USAGE, Say, Service, access_in, error
from tests.packages import document, write_package

FINDING = {"quote": "rose by 0.41", "file": "main.tex", "line": 9, "chapter": "PTI", "code": "PTI-NUM"}
FINDING |= {"rationale": "The cell has 0.14.", "severity": "moderate", "confidence": 90, "counterpart": None}
SCHEMA = prompt.schema(codebook.Codebook())
REPLY = json.dumps({"findings": [FINDING]})
OFFLINE = ModelSpec(name="reader", model="m", route="offline", replies="recorded")


@pytest.fixture
def package(tmp_path):
    files = {"paper.tex": document("Wages rose by 0.41."), "code/a.R": "x <- 1\n"}
    clutter = dict.fromkeys([".git/HEAD", "paper.tex.bak", "review_1.md", "data/panel.csv"], "PLANTED")
    return write_package(tmp_path / "host-arm-A", files | clutter)


def test_the_prompt_changes_only_with_its_version():
    # Recorded replies are tied to the version. If the text has to change, raise it and record them again.
    text = prompt.fill(prompt.TEMPLATE, codebook.Codebook())
    assert (prompt.VERSION, digest(text, SCHEMA)) == ("p1+0.92-r1", "902a011bfb4d9cf21f3508b0b2d9a11b")


def test_the_schema_describes_a_finding():
    jsonschema.validate(json.loads(REPLY), SCHEMA)
    assert SCHEMA["properties"]["findings"]["items"]["required"] == list(vars(codebook.Finding(**FINDING)))


def test_a_review_has_located_findings_and_a_cost(tmp_path, package, capsys):
    with Service(REPLY) as service:
        jobs = [Job(service.spec(), package, "It ran.", replicate) for replicate in (1, 2, 1)]
        reviews = review_all(jobs, access_in(tmp_path))
        assert "2 calls to make" in capsys.readouterr().err
        assert review_all(jobs, access_in(tmp_path, budget_usd=0)) == reviews
    review = reviews[0]
    assert (review.status, review.located, review.usage) == ("ok", (True,), USAGE)
    assert review.findings[0].place == codebook.Place("paper.tex", 3, "rose by 0.41")
    assert review.cost_usd == pytest.approx(0.00156) and service.calls == 2
    assert all(part in service.seen for part in ("PCI-SAMPLE", "x <- 1", "It ran.", "json_schema"))
    assert "PLANTED" not in service.seen and "host-arm-A" not in service.seen


@pytest.mark.parametrize(
    ("turn", "status"),
    [(Say(REPLY, finish="length"), "truncated"), ("Looks fine.", "invalid"), ("I won't do that.", "refused")],
)
def test_a_miss_has_a_cause_and_a_cost_but_no_findings(tmp_path, package, turn, status):
    with Service(turn) as service:
        (review,) = review_all([Job(service.spec(), package, "")], access_in(tmp_path))
    assert (review.status, review.findings) == (status, ()) and review.detail and review.cost_usd


def test_an_unanswered_call_is_made_again_and_an_outage_stops_the_run(tmp_path, package, monkeypatch):
    monkeypatch.setattr(sdk, "PAUSES", ())
    with Service(error(503, "Down"), REPLY, error(503, "Down")) as service:
        jobs = [Job(service.spec(), package, "", replicate) for replicate in range(200)]
        assert review_all(jobs[:1], access_in(tmp_path)) == [None]
        assert review_all(jobs[:1], access_in(tmp_path))[0].status == "ok"
        with pytest.raises(CredError, match="in a row"):
            review_all(jobs, access_in(tmp_path))
    assert service.calls < 20


def test_an_offline_workspace_holds_only_the_sources_and_the_record(tmp_path, package):
    assert review_all([Job(OFFLINE, package, "It ran.")], access_in(tmp_path)) == [None]
    (folder,) = (tmp_path / "offline/reader").iterdir()
    paths = list((folder / "workspace").rglob("*"))
    assert {path.name for path in paths} == {"paper.tex", "code", "a.R", "REPRODUCTION_RECORD.txt"}
    assert len({path.stat().st_mtime for path in paths}) == 1
    assert folder.name == make_plan(view_of(read_package(package), "", Task()), Task(), 1).requests[0].id
    assert "host-arm-A" not in (folder / "request.json").read_text()


def test_an_offline_reply_is_tied_to_the_package_and_replicate_but_not_the_record(tmp_path, package):
    def review(record, replicate=1):
        return review_all([Job(OFFLINE, package, record, replicate)], access_in(tmp_path))[0]

    review("It ran.")
    exports = tmp_path / "offline"
    (next(exports.glob("*/*")) / "reply.txt").write_text(REPLY)
    offline.import_replies(exports, exports=exports, study_folder=tmp_path, specs=[OFFLINE])
    found = review("Another record.")
    assert (found.located, found.cost_usd) == ((True,), None)
    assert review("It ran.", replicate=2) is None
    (package / "code/a.R").write_text("x <- 2\n")
    assert review("It ran.") is None


def test_a_deep_review_in_a_study_takes_two_offline_rounds(tmp_path, package):
    job, exports = Job(OFFLINE, package, "It ran.", task=Task(depth="deep")), tmp_path / "offline"
    for reply in (REPLY, '{"verdicts": [{"id": 1, "verdict": "confirmed"}]}'):
        assert review_all([job], access_in(tmp_path)) == [None]
        (ticket,) = exports.glob("*/*/request.json")
        ticket.with_name("reply.txt").write_text(reply)
        offline.import_replies(exports, exports=exports, study_folder=tmp_path, specs=[OFFLINE])
    (review,) = review_all([job], access_in(tmp_path))
    assert (review.status, [each.quote for each in review.findings]) == ("ok", ["rose by 0.41"])
    assert review.characters_sent > len(job.task.text) + len(job.task.second_text)
