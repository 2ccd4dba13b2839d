import json
import socket

import pytest

from cred_pipeline.models import sdk
from cred_pipeline.models.calls import Message, Request, Shell
from cred_pipeline.models.faults import Unanswered
from cred_pipeline.models.prices import Usage
from cred_pipeline.models.spec import ModelSpec
from cred_utils.errors import CredError
from tests.mocks import (
    KEY_VARIABLE,
    USAGE,
    Http,
    Run,
    Say,
    Service,
    Tool,
    error,
    files_hold,
    models_in,
    needs_sandbox,
    question,
)

KEY = "sk-dummy-0123456789"


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(sdk, "PAUSES", (0, 0))
    monkeypatch.setenv(KEY_VARIABLE, KEY)


def ask(folder, service, request=None, **settings):
    with models_in(folder) as models:
        return models.ask(service.spec(**settings), request or question())


def test_a_reply_is_priced_from_its_tokens(tmp_path):
    with Service("Hi.") as service:
        reply = ask(tmp_path, service)
    assert (reply.status, reply.text, reply.usage) == ("ok", "Hi.", USAGE)
    assert reply.cost_usd == pytest.approx(0.00156)
    assert service.headers[0]["authorization"] == f"Bearer {KEY}"
    assert set(service.bodies[0]) == {"model", "messages", "max_tokens"}


def test_a_conversation_keeps_its_turns_and_carries_its_files(tmp_path):
    turns = (Message("user", "Write."), Message("assistant", "x <-"), Message("user", "It failed."))
    with Service("x <- 1") as service:
        ask(tmp_path, service, Request(messages=turns, files={"a/b.R": "y <- 2"}), effort="High", temperature=0)
    body = service.bodies[0]
    assert [message["role"] for message in body["messages"]] == ["user", "assistant", "user"]
    assert "FILE a/b.R =====\ny <- 2" in body["messages"][0]["content"]
    assert (body["reasoning_effort"], body["temperature"]) == ("high", 0)


def test_openrouter_is_told_to_keep_nothing_and_cut_nothing():
    body = sdk.request_body(ModelSpec(model="lab/model", effort="low"), question(schema={"type": "object"}))
    assert body["provider"] == {"data_collection": "deny", "require_parameters": True}
    assert body["plugins"] == [{"id": "context-compression", "enabled": False}]
    assert body["reasoning"] == {"effort": "low"} and "reasoning_effort" not in body
    assert body["response_format"]["json_schema"]["schema"] == {"type": "object"}


def test_openai_gets_its_own_name_for_the_output_limit():
    assert sdk.request_body(ModelSpec(model="gpt-5.5", max_tokens=9), question()) == {"max_completion_tokens": 9}


@pytest.mark.parametrize(
    "fault",
    [
        error(429, "Slow down"),
        error(408, "Timed out"),
        error(503, "Provider down"),
        error(200, "Upstream failed", inner=502),
        Http(200, {"choices": []}),
        Http(200, {"choices": [{"message": {"content": "I flagged the credit balance"}, "finish_reason": "error"}]}),
        Http(200, "<html>Gateway</html>"),
        Http(200, ""),
        Say(""),
        Say("", usage=None),
        Http(402, {"error": {"code": 402, "metadata": {"limit_source": "openrouter_in_flight_budget"}}}),
    ],
)
def test_a_passing_fault_is_retried_and_never_stored(tmp_path, fault):
    with Service(fault, fault, fault, fault, "Hi.") as service:
        with pytest.raises(Unanswered):
            ask(tmp_path, service)
        assert ask(tmp_path, service).text == "Hi."
    assert service.calls == 5


def test_the_pause_that_a_service_asks_for_is_kept(tmp_path):
    with Service(error(429, "Slow down", headers={"retry-after": "0.3"}), "Hi.") as service:
        reply = ask(tmp_path, service, timeout_seconds=0.25)
    assert reply.status == "ok" and reply.seconds >= 0.3


@pytest.mark.parametrize(
    ("fault", "seconds"),
    [
        (error(429, "Slow down", headers={"retry-after": "120"}), 120),
        (error(429, "You exceeded your quota. Please retry in 44.5s."), 44.5),
        (error(429, "Please try again in 1m30s."), 90),
        (Http(429, '[{"error": {"details": [{"retryDelay": "44s"}]}}]'), 44),
    ],
)
def test_a_long_wait_is_read_wherever_it_is_given(tmp_path, monkeypatch, fault, seconds):
    monkeypatch.setattr(sdk, "pause", (waits := []).append)
    with Service(fault, "Hi.") as service:
        assert ask(tmp_path, service).text == "Hi." and waits == [seconds]


def test_a_wait_until_a_distant_date_leaves_the_call_for_a_later_run(tmp_path):
    fault = error(429, "Slow down", headers={"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"})
    with Service(fault) as service, pytest.raises(Unanswered):
        ask(tmp_path, service)
    assert service.calls == 1


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "rejects the key in CRED_TEST_KEY"),
        (error(402, "Payment required"), "no credit"),
        (error(200, "Payment required", inner=402), "no credit"),
        (Http(200, {"choices": [{"error": {"code": 402}}]}), "no credit"),
        (error(429, "You exceeded your quota", inner="insufficient_quota"), "no credit"),
        (error(404, "No such model"), "Check its model"),
        (error(400, "response_format is not supported"), "structured_output: false"),
        (Http(307, "", {"location": "/elsewhere"}), "HTTP 307"),
    ],
)
def test_a_fault_of_the_account_or_the_settings_stops_at_once(tmp_path, fault, cause):
    with Service(fault) as service, pytest.raises(CredError, match=cause) as caught:
        ask(tmp_path, service)
    assert service.calls == 1 and not isinstance(caught.value, Unanswered)
    assert KEY not in str(caught.value) and caught.value.__context__ is None


@pytest.mark.parametrize(
    ("turn", "status"),
    [
        (Say("", finish="length"), "truncated"),
        (Say("", finish="content_filter"), "refused"),
        (Http(200, {"choices": [{"message": {"content": None, "refusal": "No."}}]}), "refused"),
        (error(403, "Your input was flagged by moderation"), "refused"),
        (error(400, "This model's maximum context length is 8192 tokens"), "too_long"),
        (Http(400, {"error": {"metadata": {"error_type": "refusal"}}}), "refused"),
        (Http(400, {"error": {"metadata": {"error_type": "max_tokens_exceeded"}}}), "truncated"),
        (Http(400, '[{"error": {"message": "The input token count (9) exceeds the maximum"}}]'), "too_long"),
        (Http(200, {"choices": [{"message": {"content": "", "reasoning": "Hm."}}]}), "failed"),
        (Http(413, "<html>Too large</html>"), "too_long"),
    ],
)
def test_a_miss_is_marked_and_not_paid_for_again(tmp_path, turn, status):
    with Service(turn) as service:
        assert ask(tmp_path, service).status == ask(tmp_path, service).status == status
    assert service.calls == 1


def test_a_prompt_that_cannot_fit_is_not_sent(tmp_path):
    with Service("Hi.") as service:
        assert ask(tmp_path, service, question("word " * 5000), context_tokens=2048).status == "too_long"
    assert service.calls == 0


@pytest.mark.parametrize(
    ("words", "counted", "status"),
    [(4500, 4096, "too_long"), (9000, 3000, "too_long"), (4500, 4530, "ok"), (2500, 3072, "ok")],
)
def test_a_prompt_that_the_server_cut_is_noticed(tmp_path, words, counted, status):
    with Service(Say("Hi.", usage=Usage(input_tokens=counted))) as service:
        assert ask(tmp_path, service, question("word " * words)).status == status


@pytest.mark.parametrize(("with_more_words", "status"), [(4096, "too_long"), (4102, "ok")])
def test_ollama_is_asked_whether_a_round_count_is_its_window(tmp_path, with_more_words, status):
    answer = {"choices": [{"message": {"content": "Hi."}}], "system_fingerprint": "fp_ollama"}
    turns = (Http(200, answer | {"usage": {"prompt_tokens": count}}) for count in (4096, with_more_words))
    with Service(*turns) as service:
        assert ask(tmp_path, service, question("0.12 & " * 900)).status == status


def test_a_free_server_that_cut_a_prompt_is_asked_once_in_each_run(tmp_path):
    request = question("word " * 9000)
    with Service(*(Say("Hi.", usage=Usage(input_tokens=count)) for count in (4096, 9010))) as service:
        with models_in(tmp_path) as models:
            assert [models.ask(service.spec(name="mine"), request).status for _ in range(2)] == ["too_long"] * 2
        assert ask(tmp_path, service, request, name="mine").status == "ok"


def test_missing_usage_is_an_unknown_cost(tmp_path):
    with Service(Say("Hi.", usage=None)) as service:
        reply = ask(tmp_path, service)
    assert (reply.status, reply.usage, reply.cost_usd) == ("ok", None, None)


def test_a_time_limit_holds_against_a_drip_and_the_call_is_made_again(tmp_path):
    with Service(Http(200, "{}", drip=30), "Hi.") as service:
        with pytest.raises(Unanswered, match="no answer in 0.3 seconds"):
            ask(tmp_path, service, timeout_seconds=0.3)
        assert ask(tmp_path, service, timeout_seconds=0.3).text == "Hi."


@needs_sandbox
def test_an_agent_that_the_service_keeps_waiting_has_not_missed(tmp_path):
    with Service(Run("true"), Http(200, "{}", drip=30)) as service, pytest.raises(Unanswered):
        ask(tmp_path, service, question(shell=Shell(), seconds=1.5))


@pytest.mark.parametrize("named", [{}, {"context_tokens": 30_000}])
def test_the_output_limit_gives_way_to_a_prompt_that_fits(tmp_path, named):
    def window(body):
        asked = "" if named else f" You asked for 20000 in the messages, {body['max_tokens']} in the completion."
        return "Hi." if body["max_tokens"] <= 10_000 else error(400, f"The maximum context length is 30000.{asked}")

    with Service(window) as service:
        assert ask(tmp_path, service, **named).text == "Hi."
    assert service.bodies[-1]["max_tokens"] > 6000


def test_a_prompt_that_leaves_no_room_is_too_long_once(tmp_path):
    with Service(lambda body: error(400, f"Over the context length: {body['max_tokens']} in the output")) as service:
        assert ask(tmp_path, service).status == "too_long"
        calls = service.calls
        assert ask(tmp_path, service).status == "too_long" and service.calls == calls


def test_a_model_with_a_lower_output_limit_of_its_own_is_answered(tmp_path):
    too_large = error(400, "max_tokens is too large. This model supports at most 16384 completion tokens")
    with Service(lambda body: too_large if body["max_tokens"] > 16_384 else "Hi.") as service:
        assert ask(tmp_path, service).text == "Hi."


def test_a_deployment_that_rejects_max_tokens_gets_the_other_name(tmp_path):
    unsupported = error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    with Service(lambda body: unsupported if "max_tokens" in body else "Hi.") as service:
        assert ask(tmp_path, service, model="my-deployment").text == "Hi."
    assert service.bodies[1]["max_completion_tokens"] == 32_000


def test_an_effort_that_the_service_would_ignore_is_refused(tmp_path):
    spec = ModelSpec(model="claude-sonnet-4-6", base_url="https://api.anthropic.com/v1", effort="high")
    with pytest.raises(CredError, match="ignores `effort`"), models_in(tmp_path, [(spec, question())], budget_usd=0):
        pass


@needs_sandbox
def test_an_agent_reasons_and_uses_its_shell_through_the_responses_api(tmp_path):
    refusal = error(400, "Function tools with reasoning_effort are not supported. Please use /v1/responses instead.")
    with Service(refusal, Run("echo 7 | tee n.txt"), "Done.") as service:
        reply = ask(tmp_path, service, question(shell=Shell()), model="gpt-5.5", effort="high")
    assert (reply.status, reply.text, reply.files, reply.usages) == ("ok", "Done.", {"n.txt": "7\n"}, (USAGE, USAGE))
    body = service.bodies[-1]
    assert (body["reasoning"], body["store"], body["tools"][0]["name"]) == ({"effort": "high"}, False, "shell")
    _, thought, call, output = body["input"]
    assert thought["encrypted_content"] == "sealed" and output["call_id"] == call["call_id"]
    assert output["output"].startswith("7")


def test_requests_with_their_files_first_begin_alike(tmp_path):
    first, second = (question(text, files={"a.R": "x <- 1"}, files_first=True) for text in ("One.", "Two."))
    with Service("Hi.") as service:
        ask(tmp_path, service, first), ask(tmp_path, service, second)
        ask(tmp_path, service, first, model="anthropic/claude")
    one, two, marked = (body["messages"][0]["content"] for body in service.bodies)
    assert one.removesuffix("One.") == two.removesuffix("Two.")
    assert "cache_control" in marked[0] and "".join(part["text"] for part in marked) == one


def test_a_server_that_is_down_costs_nothing_and_soon_stops_the_run(tmp_path):
    with socket.socket() as closed, models_in(tmp_path) as models:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        spec = ModelSpec(name="mock", model="m", base_url=url, api_key_env=KEY_VARIABLE)
        for replicate in range(4):
            with pytest.raises(Unanswered, match=url):
                models.ask(spec, question(replicate=replicate))
        with pytest.raises(CredError, match="5 calls in a row"):
            models.ask(spec, question(replicate=5))
        assert models.budget.spent() == 0


def test_the_key_reaches_no_file(tmp_path):
    with Service(f"Your key is {KEY}.") as service:
        assert ask(tmp_path, service).text == "Your key is [key]."
    assert not files_hold(tmp_path, KEY)


@needs_sandbox
def test_the_tool_loop_runs_commands_and_returns_the_files(tmp_path):
    (tmp_path / "answer.txt").write_text("PLANTED")
    prying = f"cat {tmp_path}/answer.txt; env; ln -s {tmp_path}/answer.txt link.txt; mkfifo pipe; exit 3"
    request = question(files={"input.csv": "x\n1\n2\n"}, shell=Shell())
    with Service(Run("wc -l < input.csv > n.txt"), Run(prying), Tool("browse", {}), "Done.") as service:
        reply = ask(tmp_path, service, request)
        assert ask(tmp_path, service, request) == reply
    assert (reply.text, reply.files, len(reply.usages)) == ("Done.", {"n.txt": "3\n"}, 4)
    assert [role for role, _ in reply.transcript] == ["command", "output"] * 3 + ["assistant"]
    assert "[exit code 3]" in service.seen
    assert "PLANTED" not in service.seen and KEY not in service.seen and "x\\n1" not in json.dumps(service.bodies[0])


@needs_sandbox
def test_an_agent_that_runs_out_of_time_keeps_its_work(tmp_path):
    with Service(Run("echo 1 > result.json; sleep 60")) as service:
        reply = ask(tmp_path, service, question(shell=Shell(), seconds=1))
    assert (reply.status, reply.time_limit, reply.files, reply.usage) == ("failed", 1, {"result.json": "1\n"}, USAGE)
