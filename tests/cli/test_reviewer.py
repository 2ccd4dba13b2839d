"""`cred verify` with a model, on each route."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from cred_pipeline.cli import main
from cred_pipeline.review.task import Task
from tests.mocks import CLI_ROUTES, KEY_VARIABLE, PROGRAMS, Say, Service, Tool, error
from tests.packages import document, write_package

SENTENCES = ["Errors are clustered by state.", "We keep ages 25 to 64.", "We weight by size.", "We cluster by state."]
CODE = 'password <- "hunter2"\nfit <- feols(y ~ x, d[d$age > 20, ], cluster = ~county)\n'


def candidate(quote, other="cluster = ~county", **changes):
    fields = {"quote": quote, "file": "paper.tex", "line": None, "chapter": "PCI", "code": "PCI-EST", "also": []}
    fields |= {"rationale": "They differ.", "severity": "minor", "confidence": 55}
    return fields | {"counterpart": {"quote": other, "file": "a.R", "line": 2}} | changes


def audit(*candidates):
    unchecked = {"what": "The weights", "why": "No data.", "quote": SENTENCES[2], "file": "paper.tex", "line": None}
    return json.dumps({"verdicts": [], "findings": candidates, "unchecked": [unchecked]})


def second_look(*verdicts, repeats=None):
    usual = {"check": "I compared them.", "explanation": "The code clusters by county.", "correction": "Please say so."}
    usual |= {"severity": "severe", "confidence": 97, "counterpart": None}
    listed = [
        usual | {"id": number, "verdict": verdict, "same_as": (repeats or {}).get(number)}
        for number, verdict in enumerate(verdicts, start=1)
    ]
    return json.dumps({"verdicts": listed, "findings": [], "unchecked": []})


AUDIT = audit(*map(candidate, [*SENTENCES, "Words that the paper lacks."]))
VERDICTS = second_look("confirmed", "doubtful", "refuted", "confirmed", "confirmed", repeats={4: 1})


@pytest.fixture(autouse=True)
def package(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    return write_package(tmp_path / "p", {"paper.tex": document("\n".join(SENTENCES)), "a.R": CODE})


@pytest.fixture
def verify(capsys):
    def run(*options, service=None, model="local"):
        where = ["--model", model, "--base-url", f"{service.url}/v1"] if service else []
        status = main(["verify", "p", "--no-run", "--json", *where, *options])
        shown = capsys.readouterr()
        return status, json.loads(shown.out) | {"said": shown.err}

    return run


def assert_sorted_by_verdict(status, result):
    (finding,) = result["findings"]
    assert (status, finding["quote"], finding["severity"]) == (1, SENTENCES[0], "severe")
    assert (finding["rationale"], finding["correction"]) == ("The code clusters by county.", "Please say so.")
    assert finding["also"] == [{"file": "paper.tex", "line": 6, "quote": SENTENCES[3]}]
    assert [each["quote"] for each in result["leads"]] == [SENTENCES[1]]
    assert [(each["quote"], each["reason"]) for each in result["refuted"]] == [(SENTENCES[2], "I compared them.")]
    assert [each["quote"] for each in result["unlocated"]] == ["Words that the paper lacks."]
    (model,) = result["coverage"]["models"].values()
    assert [each["place"]["line"] for each in model["unchecked"]] == [5]
    page = Path(result["report"]).read_text()
    assert all(text in page for text in ("Please say so.", "The weights", "a key or password: a.R:1"))
    letter, index = Path(result["letter"]).read_text(), Path("cred-report/index.html").read_text()
    assert all(text in letter for text in ("1. **", "paper.tex, line 3", SENTENCES[0], SENTENCES[3], "Please say so."))
    assert not any(text in letter for text in ("2. **", SENTENCES[1], SENTENCES[2], "PCI", "severe", "confidence"))
    assert f'href="{Path(result["report"]).name}"' in index and "1 finding: 1 severe." in index
    assert "hunter2" not in page + letter + index + json.dumps(result)


def test_the_replies_of_these_tests_follow_the_schema():
    for reply in (AUDIT, VERDICTS):
        jsonschema.validate(json.loads(reply), Task(depth="deep").schema)


def test_a_deep_review_is_two_requests_that_begin_alike_and_are_stored(verify):
    with Service(AUDIT, VERDICTS) as service:
        options = ["--price", "2", "10", "--effort", "high", "--max-tokens", "900"]
        status, result = verify(*options, "--budget", "1", service=service)
        assert_sorted_by_verdict(status, result)
        assert verify(*options, service=service)[1]["findings"] == result["findings"]
    first, second = (json.dumps(body["messages"]).partition("END OF FILES") for body in service.bodies)
    assert first[0] == second[0] and "feols" in first[0] and "paper lacks" not in second[2]
    assert service.bodies[0]["response_format"] == service.bodies[1]["response_format"]
    assert (service.bodies[1]["reasoning_effort"], service.bodies[1]["max_tokens"]) == ("high", 900)
    assert result["coverage"]["models"]["local"]["cost_usd"] == pytest.approx(2 * 0.003)
    assert "$0.006" in Path(result["report"]).read_text()
    assert "second look" in result["said"] and "hunter2" not in service.seen


def test_the_offline_route_goes_on_with_the_same_command(verify, package):
    requests = Path("cred-report/requests")
    for reply in (AUDIT, VERDICTS):
        for _ in range(2):
            status, result = verify("--route", "offline")
            (folder,) = (each.parent for each in requests.glob("*/PROMPT.md") if each.parent.name in str(result))
            assert (status, result["findings"], "hunter2" in (folder / "workspace/a.R").read_text()) == (2, [], False)
            (folder / "reply.txt").touch()
        (folder / "reply.txt").write_bytes(f"```json\r\n{reply}\r\n```".encode("utf-16"))
    assert_sorted_by_verdict(*verify("--route", "offline"))
    (package / "a.R").write_text(f"{CODE}x <- 1\n")
    assert verify("--route", "offline")[0] == 2
    assert len(list(requests.glob("*/reply.txt"))) == 2


@pytest.mark.parametrize("route", CLI_ROUTES)
def test_an_agent_reviews_the_package(tmp_path, route):
    turns = (
        [AUDIT, VERDICTS] if route == "codex" else [Tool("StructuredOutput", json.loads(t)) for t in (AUDIT, VERDICTS)]
    )
    (tmp_path / "home").mkdir()
    env = {"HOME": str(tmp_path / "home"), "PATH": f"{Path(sys.executable).parent}:{os.defpath}", KEY_VARIABLE: "dummy"}
    env |= {"PYTHONPATH": str(Path(__file__).parents[2])}
    with Service(*turns) as service:
        spec = service.spec(route, model="gpt-5.6-sol" if route == "codex" else "claude-sonnet-4-6")
        options = ["--route", route, "--model", spec.model, "--base-url", spec.base_url, "--program", PROGRAMS[route]]
        options += ["--api-key-env", KEY_VARIABLE, "--price", "0", "0", "--timeout-seconds", "120"]
        command = [sys.executable, "-c", "from cred_pipeline.cli import main; exit(main())", "verify", "p", "--no-run"]
        ran = subprocess.run([*command, "--json", *options], env=env, stdin=subprocess.DEVNULL, capture_output=True)
    assert ran.returncode == 1, ran.stdout + ran.stderr
    assert_sorted_by_verdict(ran.returncode, json.loads(ran.stdout))


@pytest.mark.parametrize(
    ("turns", "status", "findings", "leads"),
    [
        ([audit()], 0, 0, 0),
        ([audit(candidate(SENTENCES[0])), second_look("refuted")], 0, 0, 0),
        ([audit(candidate(SENTENCES[0])), second_look()], 2, 0, 1),
        ([audit(candidate(SENTENCES[0])), error(401, "Bad key.")], 2, 0, 1),
        ([audit(candidate(SENTENCES[0], "cluster = ~city")), second_look("confirmed")], 0, 0, 1),
        ([audit(*map(candidate, SENTENCES[:2])), Say(VERDICTS[:300], finish="length")], 2, 1, 1),
        ([Say(AUDIT[:400], finish="length"), second_look("refuted")], 2, 0, 0),
        ([audit(candidate(SENTENCES[0]), {"quote": "x"}), second_look("refuted")], 2, 0, 0),
        ([audit(candidate(SENTENCES[0]), {"quote": "x"}), second_look("confirmed")], 1, 1, 0),
        ([audit(*[candidate(SENTENCES[0])] * 2), second_look("confirmed", "confirmed")], 1, 2, 0),
        ([AUDIT, second_look(*["confirmed"] * 4, repeats={1: 2, 2: 1, 3: 2, 4: 9})], 1, 2, 0),
    ],
)
def test_only_what_is_confirmed_is_a_finding_and_only_a_whole_review_clears(verify, turns, status, findings, leads):
    with Service(*turns) as service:
        exited, result = verify(service=service)
    assert (exited, len(result["findings"]), len(result["leads"])) == (status, findings, leads)
    assert service.calls == len(turns)


@pytest.mark.parametrize("depth", ["deep", "quick"])
def test_a_long_package_is_reviewed_in_parts(verify, package, depth):
    for name in "bc":
        (package / f"{name}.R").write_text(f"{name} <- 1\n" * 3000)

    def answer(body):
        text = second_look("confirmed") if "# Candidates" in str(body) else audit(candidate(SENTENCES[0]))
        return Say(text, usage=None)

    with Service(answer) as service:
        status, result = verify("--depth", depth, "--context-tokens", "18000", service=service)
    assert (status, len(result["findings"])) == (1, 1)
    assert "reviewed in 2 parts" in " ".join(result["coverage"]["gaps"])
    assert all(SENTENCES[0] in str(body) for body in service.bodies)


@pytest.mark.parametrize(("typed", "status", "calls"), [("y\n", 1, 2), ("\n", 2, 0), ("", 2, 0)])
def test_a_terminal_with_no_budget_is_asked(verify, monkeypatch, typed, status, calls):
    monkeypatch.setattr(sys, "stdin", terminal := io.StringIO(typed))
    terminal.isatty = lambda: True
    with Service(AUDIT, VERDICTS) as service:
        exited, result = verify(service=service, model="gpt-4o")
    assert (exited, service.calls) == (status, calls) and "It costs about $0." in result["said"]


def test_without_a_model_it_is_said_first_and_comparing_nothing_exits_2(capsys):
    assert main(["verify", "p", "--no-run"]) == 2
    assert capsys.readouterr().out.startswith("p: Nobody has read this paper against its code.")
    assert "--route offline" in next(Path("cred-report").glob("p-*.html")).read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--depth quick", "--depth needs --model"),
        ("--model m --max-tokens 0", "--max-tokens"),
        ("--model m --budget nan", "--budget"),
    ],
)
def test_options_that_do_not_fit_are_named(capsys, options, cause):
    assert main(["verify", "p", *options.split()]) == 2
    assert cause in capsys.readouterr().err


def test_a_row_in_a_real_error_message_is_not_exported(package, capsys):
    (package / "a.R").unlink()
    (package / "people.csv").write_text("Jane Doe,1984-03-02,52000\n")
    (package / "a.py").write_text('raise ValueError("bad row: " + open("people.csv").read())\n')
    main(["verify", "p", "--trust", "--route", "offline"])
    (record,) = Path("cred-report").glob("requests/*/workspace/REPRODUCTION_RECORD.txt")
    assert "ValueError: bad row: **** ***,**********,*****" in record.read_text()
    assert "Jane" not in record.read_text() and "data in an error message" in capsys.readouterr().out
