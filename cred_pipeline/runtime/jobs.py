"""Runs many jobs side by side: on this machine, or on a Dask cluster."""

import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from joblib.externals import loky
from pydantic import PositiveInt
from tqdm import tqdm

from cred_pipeline.runtime.settings import Settings
from cred_utils.errors import CredError

Item = TypeVar("Item")
Output = TypeVar("Output")

_QUEUED_ON_A_CLUSTER = 512
_CONNECT_SECONDS = 30
_this_job = threading.local()


class Executor(Settings):
    """`workers` is how many jobs run at once: by default one for each core, or all that the cluster takes.

    `scheduler` is the address of a Dask scheduler whose workers have CRED and see the same files.
    """

    workers: PositiveInt | None = None
    scheduler: str | None = None

    def map(
        self, function: Callable[[Item], Output], items: Iterable[Item], *, label: str, threads: int | None = None
    ) -> list[Output]:
        """The result for each item, in order. After a job raises, no other starts, and its error is raised.

        Local jobs run in processes. Work that only waits can ask for that many `threads` instead. There and on a
        cluster, a first Ctrl-C lets the running jobs finish. A cluster runs a job again if its worker dies, so a job
        must be safe to repeat.
        """
        items = list(items)
        if not items:
            return []
        count = min(self.workers or threads or loky.cpu_count(), len(items))
        with tqdm(total=len(items), desc=label, leave=False, delay=2, mininterval=1) as bar:
            if self.scheduler:
                with _cluster(self.scheduler, label) as submit:
                    return _gather(partial(submit, function), items, self.workers or _QUEUED_ON_A_CLUSTER, bar)
            if threads:
                with _threads(label) as submit:
                    return _gather(partial(submit, function), items, count, bar)
            if count == 1:
                return _gather(partial(_run_now, function), items, count, bar)
            with _processes(count, label) as pool:
                return _gather(partial(pool.submit, function), items, count, bar)


def pause(seconds: float) -> None:
    """Wait, but end this job if its run is stopping. `pause(0)` keeps a job from starting further work."""
    if getattr(_this_job, "stopping", threading.Event()).wait(seconds):
        raise CredError("The run is stopping.")


def _say_waiting(label: str) -> None:
    print(f"\n{label}: waiting for the jobs under way. Ctrl-C again abandons them.", file=sys.stderr, flush=True)


def _run_now(function: Callable[[Any], Any], item: Any) -> Future[Any]:
    future: Future[Any] = Future()
    future.set_result(function(item))
    return future


@contextmanager
def _threads(label: str) -> Iterator[Callable[..., Future[Any]]]:
    """Unlike the standard pool's threads, these do not hold the program after a second Ctrl-C."""
    stopping = threading.Event()
    futures: list[Future[Any]] = []

    def work(future: Future[Any], function: Callable[[Any], Any], item: Any) -> None:
        _this_job.stopping = stopping
        try:
            future.set_result(function(item))
        except BaseException as fault:
            future.set_exception(fault)

    def submit(function: Callable[[Any], Any], item: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()
        futures.append(future)
        threading.Thread(target=work, args=(future, function, item), daemon=True).start()
        return future

    try:
        try:
            yield submit
        except Exception:
            stopping.set()
            wait(futures)
            raise
    except KeyboardInterrupt:
        stopping.set()
        _say_waiting(label)
        wait(futures)
        raise


def _gather(submit: Callable[[Any], Any], items: list[Any], at_once: int, bar: tqdm) -> list[Any]:
    results: list[Any] = [None] * len(items)
    finished: queue.SimpleQueue[int] = queue.SimpleQueue()
    running: dict[int, Any] = {}

    def collect() -> None:
        index = finished.get()
        results[index] = running.pop(index).result()
        bar.update()

    for index, item in enumerate(items):
        while len(running) == at_once or not finished.empty():
            collect()
        running[index] = submit(item)
        running[index].add_done_callback(lambda _, index=index: finished.put(index))
    while running:
        collect()
    return results


@contextmanager
def _processes(count: int, label: str) -> Iterator[Any]:
    # Unlike the standard pool, loky neither forks a threaded kernel nor runs the user's script again.
    try:
        with loky.ProcessPoolExecutor(count, initializer=_end_with, initargs=(os.getpid(),)) as pool:
            yield pool
    except loky.BrokenProcessPool as fault:
        raise CredError(f"{label}: a worker process died. If memory ran out, set fewer `workers`.") from fault


def _end_with(parent: int) -> None:
    """Have this worker end when the run that started it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str, label: str) -> Iterator[Callable[..., Any]]:
    import distributed  # slow to import, and most runs are local

    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as fault:
        raise CredError(f"No Dask scheduler answers at {address}. Start it, or remove `scheduler`.") from fault
    with client:
        stopping = distributed.Event(client=client)
        unfinished: set[Any] = set()

        def submit(function: Callable[[Any], Any], item: Any) -> Any:
            # A closure keeps Dask from reading an item's tuples and lists as tasks.
            future = client.submit(lambda: None if stopping.is_set() else function(item), pure=False)
            unfinished.add(future)
            future.add_done_callback(unfinished.discard)
            return future

        try:
            yield submit
        except KeyboardInterrupt:
            stopping.set()
            _say_waiting(label)
            with client.as_current():
                distributed.wait(list(unfinished))
            raise
        except distributed.KilledWorker as fault:
            raise CredError(f"{label}: one job killed several workers in a row. Give them more memory.") from fault
        except distributed.client.FutureCancelledError as fault:
            raise CredError(f"{label}: the scheduler at {address} went away. Run again to resume.") from fault
