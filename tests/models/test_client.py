import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from cred_pipeline.models.budget import BudgetReached
from cred_pipeline.models.prices import Prices, Rate, Usage
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.runtime.jobs import Executor
from cred_utils.errors import CredError
from tests.mocks import KEY_VARIABLE, USAGE, Say, Service, error, models_in, question

# Each call may cost $1 and does.
DEAR = Prices(overrides={"mock": Rate(input=0, output=1000)})
FULL = Say("Hi.", usage=Usage(input_tokens=10, output_tokens=1000))


def run(folder, spec, count, *, threads=1, **options):
    planned = [(spec, question(replicate=number)) for number in range(count)]
    with models_in(folder, planned, **options) as models:
        return Executor().map(lambda call: models.ask(*call), planned, label="test", threads=threads)


def test_nothing_is_spent_without_a_budget(tmp_path, capsys):
    with Service("Hi.") as service:
        with pytest.raises(CredError, match=r"Estimate: about \$3.00 .* no budget"):
            run(tmp_path, service.spec(max_tokens=1000), 3, prices=DEAR, budget_usd=0)
        with models_in(tmp_path, budget_usd=0) as models, pytest.raises(BudgetReached):
            models.ask(service.spec(), question("Not in the plan."))
    assert service.calls == 0
    assert "mock: 3 calls" in capsys.readouterr().err


@pytest.mark.parametrize("budget", [-1, float("nan"), float("inf")])
def test_a_budget_is_a_real_amount(tmp_path, budget):
    with pytest.raises(CredError, match="number of dollars"):
        run(tmp_path, None, 0, budget_usd=budget)


def test_a_local_model_needs_no_budget_and_its_cost_is_unknown(tmp_path):
    with Service("Hi.") as service:
        (reply,) = run(tmp_path, service.spec(name="mine"), 1, budget_usd=0)
    assert (reply.text, reply.cost_usd) == ("Hi.", None)


@pytest.mark.parametrize(("model", "cause"), [("lab/unheard-of", "price .* is unknown"), ("gpt-4o", KEY_VARIABLE)])
def test_a_hosted_model_needs_a_price_and_a_key_before_any_call(tmp_path, model, cause):
    planned = [(ModelSpec(model=model, api_key_env=KEY_VARIABLE), question())]
    with pytest.raises(CredError, match=cause), models_in(tmp_path, planned):
        pass


def test_calls_in_flight_count_against_the_budget(tmp_path):
    with Service(lambda body: time.sleep(0.1) or FULL) as service:
        spec = service.spec(max_tokens=1000)
        for _ in range(2):  # starting again brings no new money
            with pytest.raises(BudgetReached, match=r"\$3.00 is spent"):
                run(tmp_path, spec, 20, threads=8, prices=DEAR, budget_usd=3.5)
            assert service.calls == 3
        with pytest.raises(BudgetReached, match=r"\$2.00 is spent"):
            run(tmp_path, spec, 20, prices=DEAR, budget_usd=2, fresh_budget=True)
    assert service.calls == 5


def test_cheap_calls_wait_their_turn_under_a_tight_budget(tmp_path):
    with Service(Say("Hi.", usage=Usage(input_tokens=10, output_tokens=10))) as service:
        replies = run(tmp_path, service.spec(max_tokens=1000), 12, threads=8, prices=DEAR, budget_usd=1.2)
    assert sum(reply.cost_usd for reply in replies) == pytest.approx(0.12)


def test_a_bad_key_does_not_become_many_misses(tmp_path):
    with Service(error(401, "Bad key")) as service, pytest.raises(CredError, match="rejects the key"):
        run(tmp_path, service.spec(), 200, threads=4)
    assert service.calls <= 4


def test_a_finished_run_makes_no_call_even_when_renamed_or_repriced(tmp_path):
    with Service("Hi.") as service:
        first = run(tmp_path, service.spec(), 3)
        assert run(tmp_path, service.spec(), 3, budget_usd=0) == first
        prices = Prices(overrides={"mock-model": Rate(input=1000, output=0)})
        assert run(tmp_path, service.spec(name="new", lab="Lab"), 3, prices=prices)[0].cost_usd == 1
        assert service.calls == 3
        run(tmp_path, service.spec(effort="low"), 3)
        assert service.calls == 6


def test_one_request_from_many_threads_is_paid_once(tmp_path):
    with Service(lambda body: time.sleep(0.1) or "Hi.") as service, models_in(tmp_path) as models:
        Executor().map(lambda _: models.ask(service.spec(), question()), range(4), label="test", threads=4)
        assert service.calls == 1
        models.ask(service.spec(), question(label="another draw"))
        assert service.calls == 2


def test_a_killed_run_resumes_without_paying_twice(tmp_path):
    fourth = threading.Event()
    with Service("1", "2", "3", lambda body: fourth.set() or time.sleep(5) or "lost", "4", "5") as service:
        script = (
            "from tests.models.test_client import *\n"
            f"run(Path({str(tmp_path)!r}), ModelSpec.model_validate_json({service.spec().model_dump_json()!r}), 5)"
        )
        with subprocess.Popen([sys.executable, "-c", script], cwd=Path(__file__).parents[2]) as process:
            assert fourth.wait(60)
            process.kill()
        replies = run(tmp_path, service.spec(), 5)
    assert [reply.text for reply in replies] == list("12345") and service.calls == 6
    assert sum(reply.usage.input_tokens for reply in replies) == 5 * USAGE.input_tokens
    with models_in(tmp_path) as models:  # the lost call may have been billed in full
        assert models.budget.spent() == pytest.approx(5 * 0.00156 + 0.16, abs=0.003)
