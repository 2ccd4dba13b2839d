import errno
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from cred_pipeline.models.budget import BudgetReached
from cred_pipeline.models.client import estimate
from cred_pipeline.models.prices import Prices, Rate, Usage
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.runtime.jobs import Executor
from cred_utils.errors import CredError
from tests.mocks import KEY_VARIABLE, USAGE, Say, Service, access_in, error, models_in, question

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
        assert models.budget.spent() == pytest.approx(5 * 0.00156 + 0.32, abs=0.003)


def test_calls_can_be_refused_while_stored_replies_are_read(tmp_path):
    with Service("Hi.") as service:
        first = run(tmp_path, service.spec(), 1)
        assert run(tmp_path, service.spec(), 1, refuse_calls="Run 03.") == first
        with pytest.raises(CredError, match="Run 03."):
            run(tmp_path, service.spec(), 2, refuse_calls="Run 03.")
    assert service.calls == 1


def test_the_estimate_covers_the_calls_that_are_not_stored(tmp_path):
    with Service("Hi.") as service:
        run(tmp_path, service.spec(), 1)
    planned = [(service.spec(), question(replicate=number, likely_output_tokens=2000)) for number in range(3)]
    assert estimate(planned, access_in(tmp_path, prices=DEAR)) == pytest.approx(4)


NOTEBOOK_RUN = """
from nbformat.v4 import new_code_cell, new_notebook
from cred_pipeline.runtime.notebooks import execute, nbformat
kernel = {{"kernelspec": {{"name": "python3", "display_name": "P", "language": "python"}}}}
cells = [new_code_cell(f"import sys; sys.path.insert(0, {{str(Path.cwd())!r}})"), new_code_cell({code!r})]
nbformat.write(new_notebook(cells=cells, metadata=kernel), folder / "a.ipynb")
execute(folder / "a.ipynb", folder / "b.ipynb", {{}})
"""


@pytest.mark.parametrize(("in_notebook", "threads", "presses"), [(False, 1, 1), (True, 3, 1), (False, 3, 2)])
def test_a_first_ctrl_c_collects_the_calls_in_flight(tmp_path, in_notebook, threads, presses):
    in_flight, released = threading.Barrier(threads + 1, timeout=60), threading.Event()

    def held(body):
        in_flight.wait()
        released.wait(60)
        return "Hi."

    with Service(held) as service:
        start = f"from tests.models.test_client import *\nfolder = Path({str(tmp_path)!r})\n"
        code = f"run(folder, ModelSpec.model_validate_json({service.spec().model_dump_json()!r}), 9, threads={threads})"
        script = start + (NOTEBOOK_RUN.format(code=start + code) if in_notebook else code)
        script = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{script}"
        options = {"cwd": Path(__file__).parents[2], "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", script], **options) as process:
            in_flight.wait()
            process.send_signal(signal.SIGINT)
            assert any("waiting for the jobs under way" in line for line in process.stderr)
            if presses == 2:
                time.sleep(0.2)
                process.send_signal(signal.SIGINT)
                process.wait(30)
            released.set()
            assert process.stderr.read().strip().endswith("KeyboardInterrupt")
    with models_in(tmp_path) as models:
        kept = sum(models.has(service.spec(), question(replicate=number)) for number in range(9))
        assert (service.calls, kept) == (threads, threads if presses == 1 else 0)
        assert presses == 2 or models.budget.spent() == pytest.approx(threads * 0.00156)


def test_a_disk_that_fills_during_a_call_loses_neither_the_reply_nor_its_cost(tmp_path, monkeypatch):
    opening = Path.open

    def without_room(path, mode="r", *arguments, **options):
        if "w" in mode:
            raise OSError(errno.ENOSPC, "No space left on device")
        return opening(path, mode, *arguments, **options)

    with Service(lambda body: monkeypatch.setattr(Path, "open", without_room) or "First.", "Later.") as service:
        with pytest.raises(CredError, match="No space left"):
            run(tmp_path, service.spec(), 3, budget_usd=0.4)
        assert service.calls == 1
        monkeypatch.undo()
        assert [reply.text for reply in run(tmp_path, service.spec(), 3, budget_usd=0.4)] == ["First."] + ["Later."] * 2
    with models_in(tmp_path) as models:
        assert models.budget.spent() == pytest.approx(3 * 0.00156)
