import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import distributed
import pytest

from cred_pipeline.models.budget import BudgetReached
from cred_pipeline.review.ask import Job, review_all
from cred_pipeline.runtime import jobs
from cred_pipeline.runtime.jobs import Executor
from cred_utils.errors import CredError
from tests.mocks import Service, access_in, models_in
from tests.packages import document, write_package


@pytest.mark.parametrize(("workers", "threads"), [(1, None), (2, None), (None, 4)])
def test_results_keep_their_order(workers, threads):
    assert Executor(workers=workers).map(abs, range(0, -20, -1), label="test", threads=threads) == list(range(20))


def test_no_job_starts_after_one_fails():
    started = []

    def job(number):
        started.append(number)
        time.sleep(0.02)
        raise CredError("No.")

    with pytest.raises(CredError, match="No."):
        Executor().map(job, range(100), label="test", threads=3)
    assert len(started) <= 3


def test_a_dead_local_worker_is_named():
    with pytest.raises(CredError, match="test: a worker process died"):
        Executor(workers=2).map(os._exit, [1, 1], label="test")


def test_a_missing_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(jobs, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as closed, pytest.raises(CredError, match="No Dask scheduler answers"):
        closed.bind(("127.0.0.1", 0))
        Executor(scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}").map(abs, [1], label="test")


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler's address, and its two worker processes, which nothing restarts."""
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as local:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address, "--host", "127.0.0.1"]
        command += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--local-directory", str(tmp_path / "dask")]
        workers = [
            subprocess.Popen(command, cwd=Path(__file__).parents[2], stderr=subprocess.DEVNULL) for _ in range(2)
        ]
        try:
            local.wait_for_workers(2, timeout=90)
            yield local.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_run_on_a_cluster_survives_a_killed_worker_and_keeps_its_budget(tmp_path, cluster):
    address, workers = cluster
    package = write_package(tmp_path / "package", {"paper.tex": document("Text.")})
    # The first two calls are held until each worker has one in flight, and then one worker dies.
    both = threading.Barrier(2, action=lambda: workers[0].kill(), timeout=60)

    def held(body):
        both.wait()
        time.sleep(0.2)
        return '{"findings": []}'

    options = access_in(tmp_path, executor=Executor(scheduler=address))
    with Service(held, held, '{"findings": []}') as service:
        planned = [Job(service.spec(), package, "", replicate) for replicate in range(12)]
        assert [review.status for review in review_all(planned[:10], options)] == ["ok"] * 10
        assert workers[0].wait() == -signal.SIGKILL and service.calls == 11
        with models_in(tmp_path) as models:
            spent = models.budget.spent()
        assert 10 * 0.00156 + 0.32 < spent < 10 * 0.00156 + 0.36  # the lost call is charged in full
        with pytest.raises(BudgetReached):
            review_all(planned, replace(options, budget_usd=spent + 0.1))
        assert service.calls == 11


def test_a_first_ctrl_c_on_a_cluster_waits_for_the_running_jobs_and_starts_no_other(tmp_path, cluster):
    runner = os.getpid()

    def job(number):
        (tmp_path / f"{number}.began").touch()
        with suppress(FileExistsError):
            (tmp_path / "pressed").touch(exist_ok=False)
            os.kill(runner, signal.SIGINT)
        time.sleep(1)
        (tmp_path / f"{number}.ended").touch()

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        Executor(scheduler=cluster[0]).map(job, range(8), label="test")
    signal.signal(signal.SIGINT, usual)
    assert 1 <= len(list(tmp_path.glob("*.began"))) == len(list(tmp_path.glob("*.ended"))) < 8
