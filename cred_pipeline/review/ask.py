"""Has language models review packages."""

import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from cred_pipeline.models.calls import Reply, Request
from cred_pipeline.models.client import THREADS, ModelAccess, Models, estimate, open_models
from cred_pipeline.models.faults import Unanswered
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.package.files import Package, open_package
from cred_pipeline.review.conduct import conduct, likely_requests
from cred_pipeline.review.plan import Plan, earlier_plan, make_plan, room_for
from cred_pipeline.review.result import Review
from cred_pipeline.review.task import Task
from cred_pipeline.review.view import View, earlier_view, view_of
from cred_utils.errors import CredError

Progress = Callable[[Request], None]


class Job(NamedTuple):
    """`package` may be a folder or a zip archive. `record` is the gate's record of it.

    A study counts a quick review that is too long or cut off as a miss, as the CRED paper does. With `best_effort` it
    is made in parts or kept in part, as a deep one always is, and a call that fails costs only its share of the review.
    """

    spec: ModelSpec
    package: Path | Package
    record: str
    replicate: int = 1
    task: Task = Task()
    best_effort: bool = False


class _Work(NamedTuple):
    spec: ModelSpec
    plan: Plan
    best_effort: bool


def review_all(jobs: Iterable[Job], access: ModelAccess, *, progress: Progress | None = None) -> list[Review | None]:
    """A review for each job, in order. `progress` is told of each request before it is sent.

    None stands for work that is still to do: an offline reply is missing, or a service left a call unanswered.
    """
    works, planned = _prepare(jobs, access)
    with open_models([(work.spec, request) for work in planned for request in planned[work]], access) as models:
        online = [work for work in planned if work.spec.route != "offline"]
        pending = [work for work in online if not all(models.has(work.spec, each) for each in planned[work])]
        do = partial(_do, models, progress)
        results = dict(zip(pending, access.executor.map(do, pending, label="Reviews", threads=THREADS), strict=True))
        # One package at a time, so that its canonical text is made once.
        for work in sorted((work for work in planned if work not in results), key=lambda work: id(work.plan.view)):
            results[work] = do(work)
    if causes := [each for each in results.values() if isinstance(each, str)]:
        print(f"Unanswered reviews: {len(causes):,}. Run again to finish them. {causes[-1]}", file=sys.stderr)
    return [result if isinstance(result := results[work], Review) else None for work in works]


def likely_cost(job: Job, access: ModelAccess) -> float:
    """Dollars for what is not yet stored."""
    _, planned = _prepare([job], access)
    return estimate([(job.spec, request) for requests in planned.values() for request in requests], access)


def _prepare(jobs: Iterable[Job], access: ModelAccess) -> tuple[list[_Work], dict[_Work, list[Request]]]:
    """The work for each job, and the requests of each distinct piece of work."""

    @cache
    def view_for(package: Path | Package, record: str, task: Task) -> View:
        with _opened(package) as opened:
            return view_of(opened, record, task)

    @cache
    def earlier_for(package: Path | Package, record: str) -> View:
        with _opened(package) as opened:
            return earlier_view(opened, record)

    plan_for = cache(make_plan)

    def work_for(job: Job, models: Models) -> _Work:
        view = view_for(job.package, job.record, job.task)
        best_effort = job.best_effort or job.task.depth == "deep"
        room = room_for(job.spec, job.task) if best_effort else None
        plan = plan_for(view, job.task, job.replicate, room=room, best_effort=best_effort)
        if job.task == Task() and not any(models.has(job.spec, each) for each in plan.requests):
            earlier = earlier_plan(earlier_for(job.package, job.record), view, job.replicate, best_effort)
            reply = models.stored(job.spec, earlier.requests[0])
            if reply and not (best_effort and reply.status == "too_long"):
                plan = earlier
        return _Work(job.spec, plan, job.best_effort)

    with open_models([], access) as models:
        works = [work_for(job, models) for job in jobs]
        return works, {work: likely_requests(work.plan, partial(models.stored, work.spec)) for work in works}


def _opened(package: Path | Package) -> AbstractContextManager[Package]:
    return nullcontext(package) if isinstance(package, Package) else open_package(package)


def _do(models: Models, progress: Progress | None, work: _Work) -> Review | str | None:
    """The review, or why a call went unanswered, or None if an offline reply is missing."""

    def ask(request: Request) -> Reply | None:
        if progress and not models.has(work.spec, request):
            progress(request)
        try:
            return models.ask(work.spec, request)
        except CredError as fault:
            if not work.best_effort:
                raise
            advice = " Run the command again to finish." if isinstance(fault, Unanswered) else ""
            return Reply(status="failed", detail=f"{fault}{advice}")

    try:
        return conduct(work.plan, ask)
    except Unanswered as fault:
        return str(fault)
