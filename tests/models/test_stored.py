import shutil

import pytest

from cred_pipeline.models.budget import Budget
from cred_pipeline.models.calls import Reply
from cred_pipeline.models.kept import kept_folder
from cred_pipeline.models.prices import Prices, Usage
from cred_pipeline.runtime.store import Store, digest
from tests.mocks import USAGE, Say, Service, error, models_in, question

COMPLETE = Reply(status="ok", text="Old.", usages=(USAGE,))


def ask(folder, service, request=None, **settings):
    with models_in(folder) as models:
        return models.ask(service.spec(**settings), request or question())


def store_as_first_release(folder, service, reply, request=None, *, max_tokens=16_000, context_tokens=None):
    settings = ("openai", f"{service.url}/v1", "mock-model", None, max_tokens, None)
    key = digest(settings, (True, context_tokens, None), (request or question()).content, "", 1)
    Store(folder).put(key, {name: value for name, value in reply.to_dict().items() if name != "cost_is_estimate"})


@pytest.mark.parametrize("raised", [{"max_tokens": 2000}, {"context_tokens": 9000}, {"timeout_seconds": 9000}])
def test_raising_a_limit_pays_for_no_complete_reply(tmp_path, raised):
    limits = {"max_tokens": 1000, "context_tokens": 8000}
    with Service("First.", "Second.") as service:
        assert ask(tmp_path, service, **limits) == ask(tmp_path, service, **limits | raised)
    assert service.calls == 1


@pytest.mark.parametrize("raised", [{"max_tokens": 2000}, {"context_tokens": 9000}])
@pytest.mark.parametrize("miss", [Say("Fir", finish="length"), error(413, "Too large")])
def test_raising_a_limit_asks_again_for_a_reply_that_it_cut_short(tmp_path, miss, raised):
    limits = {"max_tokens": 1000, "context_tokens": 8000}
    with Service(miss, "Second.") as service:
        missed = ask(tmp_path, service, **limits)
        assert ask(tmp_path, service, **limits | raised).text == "Second."
        assert ask(tmp_path, service, **limits) == missed
    assert service.calls == 2


def test_a_reply_does_not_stand_for_a_limit_that_it_exceeds(tmp_path):
    with Service("Long.", Say("Lo", finish="length")) as service:
        ask(tmp_path, service)
        assert ask(tmp_path, service, max_tokens=USAGE.output_tokens - 1).status == "truncated"


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ({}, {}),
        ({}, {"max_tokens": 64_000, "context_tokens": 100_000}),
        ({"max_tokens": 12_345}, {"max_tokens": 20_000}),
        ({"max_tokens": 4096, "context_tokens": 8192}, {"max_tokens": 8000, "context_tokens": 32_768}),
    ],
)
def test_a_reply_of_the_first_release_counts_under_raised_limits(tmp_path, then, now):
    with Service("New.") as service:
        store_as_first_release(tmp_path / "store", service, COMPLETE, **then)
        assert ask(tmp_path, service, question("Another."), **now).text == "New."
        assert ask(tmp_path, service, **now).text == "Old."


def test_the_new_default_alone_pays_for_nothing(tmp_path):
    with Service("New.") as service:
        store_as_first_release(tmp_path / "store", service, Reply(status="truncated", text="Ol", usages=(USAGE,)))
        assert ask(tmp_path, service).text == "Ol"
        assert ask(tmp_path, service, max_tokens=32_000).text == "New."


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (Reply(status="failed", time_limit=1800), "New."),
        (Reply(status="ok", usages=(USAGE,)), "New."),
        (Reply(status="too_long", detail="HTTP 400: 9000 in the messages, 16000 in the completion"), "New."),
        (
            Reply(status="too_long", text="Old.", detail="The server read only", usages=(Usage(input_tokens=3072),)),
            "Old.",
        ),
    ],
)
def test_a_fault_of_the_service_that_the_first_release_stored_is_no_miss(tmp_path, reply, text):
    request = question("word " * 2500)
    with Service(Say("New.", usage=Usage(input_tokens=2510))) as service:
        store_as_first_release(tmp_path / "store", service, reply, request)
        found = ask(tmp_path, service, request)
    assert (found.status, found.text) == ("ok", text)


def test_work_under_build_moves_out_with_its_ledger_and_outlives_a_copy(tmp_path):
    output = tmp_path / "output"
    with Service("New.") as service:
        for _ in range(2):  # the first release may be run again after this one
            store_as_first_release(output / "build/replies", service, COMPLETE)
            Store(output / "build/replies/budget").put("ledger", {"spent_usd": 1.5, "in_flight": {}})
            (output / "build/offline/a").mkdir(parents=True, exist_ok=True)
            (output / "build/offline/a/reply.txt").write_text("Not imported.")
            kept_folder(output)
        shutil.rmtree(output / "build")
        kept_folder(output)
        kept = kept_folder(shutil.copytree(output, tmp_path / "copy"))
        with models_in(tmp_path, store_folder=kept / "replies") as models:
            assert models.ask(service.spec(), question()).text == "Old."
    assert Budget(kept / "replies/budget", 0, Prices()).spent() == 3
    assert [path.read_text() for path in (tmp_path / "copy/build/offline/a").iterdir()] == ["Not imported."]
