"""Commands, imported tables and prompts of a user's own."""

import json

import pytest

from cred_pipeline.benchmark.instances import load_instances
from cred_pipeline.benchmark.results import load_results
from cred_pipeline.benchmark.runs import run_detectors
from cred_pipeline.cli import main
from cred_pipeline.report.site import build_site
from cred_pipeline.runtime import sandbox
from cred_utils.analysis import recall
from cred_utils.errors import CredError
from tests.mocks import Service, needs_sandbox
from tests.studies import NUMBER, WORDING, mock_model, scored, small_study

MINE = {"name": "mine", "command": ["python", "verify.py"]}
FINDS_A = """
import json
print("Reading.")
found = "(SE 0.03)" in open("paper.tex").read()
print(json.dumps({"findings": [{"quote": "0.25 (SE 0.03)"}] if found else [], "cost_usd": 0.02}, indent=1))
"""


def study_with(folder, script, **keys):
    (folder / "verify.py").write_text(script)
    return small_study(folder, NUMBER, WORDING, gated=False, configurations=[MINE | keys])


def detected(tables):
    return list(tables["credits"].query("protocol == 'strict' and detected").error)


def test_a_command_is_scored_with_its_cost_and_its_identity_follows_its_script(tmp_path):
    first = scored(study_with(tmp_path, FINDS_A))
    assert (detected(first), list(first["runs"].cost_usd)) == (["plants/A"], [0.02, 0.02])
    assert not first["credits"].attributed.any() and first["findings"].confidence.isna().all()
    second = scored(study_with(tmp_path, FINDS_A.replace("if found", "if False")))
    assert detected(second) == []
    assert first["configurations"].identity[0] != second["configurations"].identity[0]


@needs_sandbox
def test_a_command_sees_its_own_files_and_nothing_else_of_the_study(tmp_path, monkeypatch):
    monkeypatch.setenv("GIVEN", "1")
    monkeypatch.setenv("WITHHELD", "1")
    (tmp_path / "helper.py").write_text("")
    script = f"""
import glob, os, helper
assert sorted(glob.glob({f"{tmp_path}/**/*"!r}, recursive=True)) == {[f"{tmp_path}/helper.py", f"{tmp_path}/verify.py"]}
assert sorted(os.listdir()) == ["REPRODUCTION_RECORD.txt", "code", "paper.tex", "tables"]
assert "GIVEN" in os.environ and "WITHHELD" not in os.environ
print('{{"findings": []}}')
"""
    assert list(scored(study_with(tmp_path, script, files="helper.py", env="GIVEN"))["runs"].status) == ["ok", "ok"]


def test_a_command_can_reach_a_service_and_is_not_run_twice(tmp_path):
    with Service('{"findings": []}') as service:
        script = f"""
import json, urllib.request
reply = urllib.request.urlopen("{service.url}/v1/chat/completions", b'{{"model": "m"}}')
print(json.load(reply)["choices"][0]["message"]["content"])
"""
        scored(study_with(tmp_path, script))
        scored(study_with(tmp_path, script, name="renamed"))
    assert service.calls == 2


@pytest.mark.parametrize(
    ("script", "keys", "cause"),
    [
        ("1 / 0", {}, "(?s)failed in 2 of 2 runs. On plants, arm A: It exited with code 1.*ZeroDivisionError"),
        ("print('Fine.')", {}, "it printed: Fine."),
        ("import time; time.sleep(60)", {"timeout_seconds": 0.2}, "reached the time limit"),
        ("""print('{"findings": [], "cost_usd": "low"}')""", {}, "cost_usd must be a number"),
        ("""print('{"findings": [{"text": "x"}]}')""", {}, "it has no quote"),
        ("", {"files": "."}, "would show the command"),
        ("", {"files": "errors/plants.yml"}, "would show the command"),
        ("", {"files": "absent.py"}, "does not exist"),
        ("", {"env": "CRED_TEST_UNSET"}, "CRED_TEST_UNSET, which is not set"),
    ],
)
def test_a_command_that_cannot_work_stops_the_study_with_its_cause(tmp_path, script, keys, cause):
    with pytest.raises(CredError, match=cause):
        scored(study_with(tmp_path, script, **keys))


def test_one_crash_is_a_miss_and_is_reported(tmp_path, capsys):
    tables = scored(study_with(tmp_path, FINDS_A + "assert found, 'No number.'"))
    assert list(tables["runs"].status) == ["ok", "failed"]
    assert "AssertionError: No number." in capsys.readouterr().err


def test_without_a_sandbox_a_command_needs_trust(tmp_path, monkeypatch):
    monkeypatch.setattr(sandbox, "unavailable", lambda interpreter=None: "bubblewrap is not installed")
    assert detected(scored(study_with(tmp_path, FINDS_A))) == ["plants/A"]
    with pytest.raises(CredError, match="trust: true"):
        scored(small_study(tmp_path, NUMBER, gated=False, trust=False, configurations=[MINE | {"replicates": 2}]))


def test_imported_findings_go_through_the_matcher(tmp_path, capsys):
    study = small_study(tmp_path, NUMBER, WORDING, configurations=[{"name": "other", "findings": "other.csv"}])
    a, b = (each.workspace for each in load_instances(study)[:2])
    header, row = "Instance;Quote;Code;Confidence;Cost USD\n", f"{a};rose by 0.25 (SE 0.03);pti-num;90;0,5\n"
    (tmp_path / "other.csv").write_text(f"{header}{row}earlier;We take the largest of;;;\n")
    assert list(scored(study)["runs"].arm) == ["A"]
    assert [path.name for path in study.build.glob("to_check/*/*")] == [b]
    assert "passed over: 1. The first is row 3" in capsys.readouterr().err

    (tmp_path / "other.csv").write_text(f"{header}{row}{b};;;;\n")
    tables = scored(study)
    assert list(tables["credits"].query("protocol == 'strict'").attributed) == [True, False]
    assert (list(tables["runs"].n_findings), tables["runs"].cost_usd[0]) == ([1, 0], 0.5)

    for faulty, cause in [(row.replace(";90;", ";900;"), "its confidence"), (f"{a};;pti-num", "this finding has no")]:
        (tmp_path / "other.csv").write_text(header + faulty)
        with pytest.raises(CredError, match=f"row 2: {cause}"):
            scored(study)


def test_a_model_gets_its_own_prompt_and_only_what_is_sent(tmp_path):
    (tmp_path / "short.md").write_text("Look for slips.\n")
    with Service('{"findings": []}') as service:
        own = mock_model(service, name="short", prompt="short.md", send="Manuscript")
        tables = scored(small_study(tmp_path, NUMBER, configurations=[own]))
    assert "Look for slips." in service.seen and "sum(gains)" not in service.seen
    assert tables["configurations"].identity[0].startswith("own-")


def test_an_added_code_reaches_the_catalogue_the_prompt_and_the_version(tmp_path):
    fields = dict.fromkeys(["title", "definition", "rule", "example", "look_alike"], "A wrong table.")
    (tmp_path / "codes.yml").write_text(json.dumps({"codes": [{"name": "pti-ref", **fields}]}))
    finding = {"quote": "(SE 0.03)", "code": "PTI-REF", "severity": "minor", "confidence": 80}
    error = NUMBER | {"code": "PTI-REF"}
    with Service(json.dumps({"findings": [finding]})) as service:
        tables = scored(small_study(tmp_path, error, codebook="codes.yml", configurations=[mock_model(service)]))
    assert "**PTI-REF, a wrong table" in service.seen
    assert tables["benchmark"].codebook_version[0].startswith("0.92-r1+")
    assert list(tables["findings"].code) == ["PTI-REF"]
    with pytest.raises(CredError, match="arm A: PTI-REF is not a sub-code"):
        load_instances(small_study(tmp_path, error))


def test_a_cost_from_counted_tokens_is_marked_on_the_site(tmp_path):
    offline = {"name": "typed", "route": "offline", "model": "any", "replies": "replies"}
    prices = {"overrides": {"typed": {"input": 2, "output": 10}}}
    study = small_study(tmp_path, NUMBER, configurations=[offline], prices=prices)
    run_detectors(study, load_instances(study))
    (prompt,) = study.kept.glob("offline/detectors/*/*/PROMPT.md")
    (prompt.parent / "reply.txt").write_text('{"findings": []}')
    assert main(["import", "--study", str(study.file)]) == 0
    tables = scored(study)
    assert tables["configurations"].cost_estimated[0] and tables["runs"].cost_usd[0] > 0
    study.write_table("leaderboard", recall.leaderboard(load_results(study))[recall.LEADERBOARD])
    assert "an estimate that leaves out reasoning" in build_site(study).read_text()
