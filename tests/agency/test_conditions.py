"""Each degree of agency, from the study file to the record, against a loopback mock and with real executions."""

import os

import pytest

from cred_pipeline.agency.audit import typed_answer
from cred_pipeline.agency.records import transcript_markdown
from tests.agency_scripts import (
    CRASH,
    HC0,
    OLS,
    PYTHON,
    RIGHT,
    answer,
    install_stata,
    needs_sandbox_and_r,
    run_study,
    shared_runner,
    shell_run,
    write_study,
)
from tests.mocks import CLI_ROUTES, KEY_VARIABLE, Http, Run, Say, Service, local_model, needs_ollama

pytestmark = needs_sandbox_and_r
each_language = pytest.mark.parametrize("language", ["Python", "R"])
MODELS = {"openai": "mock-model", "claude-code": "claude-sonnet-4-6", "codex": "gpt-5.5"}
KEY = "sk-dummy-0123456789"


@pytest.fixture
def play(tmp_path, tmp_path_factory, monkeypatch):
    """Plays the turns in one run, with nothing in the environment but a dummy key and an empty home."""
    for name in set(os.environ) - {"PATH", "TMPDIR", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv(KEY_VARIABLE, KEY)

    def played(condition, *turns, route="openai", language="Python", **limits):
        with Service(*turns) as service:
            spec = service.spec(route, model=MODELS[route])
            study = write_study(tmp_path, spec, conditions=condition, languages=language, limits=limits)
            return run_study(study, tmp_path_factory)[1], service

    return played


@each_language
def test_the_chatbot_leaves_a_whole_record(play, language):
    record, service = play("chatbot", answer(RIGHT[language]), language=language)
    assert record["strict"] and (record["executions"], record["source"], record["failure"]) == (1, "measured", None)
    assert (record["input_tokens"], record["output_tokens"], record["cost_usd"]) == (1000, 100, pytest.approx(0.00156))
    assert record["transcript"][0]["text"] == service.bodies[0]["messages"][0]["content"]
    assert record["scripts"][0]["script"].strip() == RIGHT[language].strip()
    assert record["scripts"][0]["seconds"] > 0 and record["calls"][0]["seconds"] > 0


def test_nothing_goes_back_to_the_chatbot(play):
    record, service = play("chatbot", answer(CRASH["Python"]), answer(PYTHON))
    assert (service.calls, record["success"], record["failure"], record["cause"]) == (1, False, "loud", "crashed")


@each_language
def test_self_repair_is_shown_a_failure_and_a_missing_file(play, language):
    turns = map(answer, [CRASH[language], "print('fine')", RIGHT[language]])
    record, service = play("self-repair", *turns, language=language)
    _, _, failure, _, missing = (message["content"] for message in service.bodies[2]["messages"])
    assert "no such column" in failure and "[exit code 1]" in failure and "fine" in missing
    assert record["success"] and (record["executions"], record["input_tokens"]) == (3, 3000)
    assert not record["shared_first_attempt"]


@pytest.mark.parametrize(
    ("script", "cause"), [(HC0["Python"], "wrong numbers"), ("open('result.json', 'w').write('{')", "malformed file")]
)
def test_self_repair_is_not_told_what_is_wrong_in_a_file(play, script, cause):
    record, service = play("self-repair", answer(script), answer(PYTHON))
    assert (service.calls, record["cause"]) == (1, cause)


def test_self_repair_ends_after_four_executions_and_keeps_no_old_result(play):
    record, service = play("self-repair", answer(PYTHON + CRASH["Python"]), answer("pass"))
    assert (service.calls, record["executions"], record["cause"]) == (4, 4, "no result file")


@pytest.mark.parametrize(
    ("turn", "cause"),
    [
        (Say(f"```\n{PYTHON}", finish="length"), "limit reached"),
        (Say("No.", finish="content_filter"), "no script"),
    ],
)
def test_a_call_that_gives_no_script_is_a_failure(play, turn, cause):
    record, service = play("self-repair", turn, call_seconds=1 if isinstance(turn, Http) else 60)
    assert (record["status"], record["success"], record["cause"], record["executions"]) == ("run", False, cause, 0)


def test_stata_fails_by_its_log_and_is_repaired(play, tmp_path, monkeypatch):
    install_stata(tmp_path, monkeypatch)
    record, service = play("self-repair", answer("regress y z"), answer(OLS.solutions["Stata"]), language="Stata")
    assert "variable z not found" in service.seen and "[exit code 111]" in service.seen
    assert "Serial number" not in service.seen
    assert record["strict"] and '"se": .' in record["submitted"]


@each_language
@pytest.mark.parametrize("route", ["openai", *CLI_ROUTES])
def test_the_agent_revises_until_it_has_finished(play, route, language):
    look = Run(f"ls {OLS.folder}; env; head -1 input.csv")
    turns = [look, *(Run(shell_run(script[language], language)) for script in (CRASH, RIGHT)), "Finished."]
    record, service = play("agent", *turns, route=route, language=language)
    assert record["strict"] and record["executions"] == 3 and record["cost_usd"] == pytest.approx(4 * 0.00156)
    assert "y,x1,x2,adopted" in service.seen and "no such column" in service.seen
    assert "solution.R" not in service.seen and KEY not in service.seen
    assert "**The model runs**" in transcript_markdown(record)


@pytest.mark.parametrize("route", CLI_ROUTES)
def test_self_repair_works_through_a_cli(play, route):
    record, service = play("self-repair", answer(CRASH["Python"]), answer(PYTHON), route=route)
    assert record["success"] and record["executions"] == 2 and "no such column" in service.seen


def test_an_agents_file_must_come_from_its_script(play, tmp_path_factory):
    typed = shell_run(typed_answer(OLS, shared_runner(tmp_path_factory)), "Python")
    record, _ = play("agent", Run(typed), Run(shell_run(HC0["Python"], "Python").rpartition("\n")[0]), "Finished.")
    assert record["numeric"] and not record["success"] and "does not write" in record["faults"]["valid"]


def test_an_agents_file_without_a_script_is_not_valid(play):
    record, _ = play("agent", Run(f"{shell_run(PYTHON, 'Python')}; rm analysis.py"), "Finished.")
    assert record["numeric"] and (record["failure"], record["cause"]) == ("silent", "not valid")


def test_an_agents_only_script_may_have_another_name(play):
    record, _ = play("agent", Run(shell_run(PYTHON, "Python").replace("analysis", "solve")), "Finished.")
    assert record["strict"]


@pytest.mark.parametrize(("first", "cause"), [("true", "limit reached"), (shell_run(PYTHON, "Python"), None)])
def test_an_agent_out_of_time_is_judged_on_what_it_saved(play, first, cause):
    record, _ = play("agent", Run(first), Run("sleep 60"), agent_seconds=4 if cause is None else 0.5)
    assert record["calls"][0]["status"] == "failed" and record["cause"] == cause


@needs_ollama
def test_a_real_local_model_is_sent_its_error(tmp_path, tmp_path_factory):
    """SmolLM2 is far too small to solve the task, so only the loop is under test."""
    with local_model(tmp_path) as spec:
        spec = spec.model_copy(update={"max_tokens": 600})
        study = write_study(tmp_path, spec, conditions="self-repair", limits={"revisions": 1})
        _, record = run_study(study, tmp_path_factory)
    first, second = (call["usage"]["input_tokens"] for call in record["calls"])
    assert second > first > 200 and record["executions"] >= 1 and not record["success"]
    assert [turn["role"] for turn in record["transcript"]].count("user") == 2
