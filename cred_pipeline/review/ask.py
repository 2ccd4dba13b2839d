"""Has language models review packages."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Literal, NamedTuple

from cred_pipeline.models.calls import Message, Reply, Request
from cred_pipeline.models.client import THREADS, ModelAccess, Models, open_models
from cred_pipeline.models.faults import Unanswered
from cred_pipeline.models.prices import Usage
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.package.files import Package, open_package
from cred_pipeline.rbd.record import RECORD_FILE
from cred_pipeline.review import prompt
from cred_pipeline.review.replies import read_reply
from cred_pipeline.review.task import Task
from cred_utils.codebook import Finding


class Job(NamedTuple):
    """`package` may be a folder or a zip archive. `record` is the gate's record of it."""

    spec: ModelSpec
    package: Path | Package
    record: str
    replicate: int = 1
    task: Task = Task()


@dataclass(frozen=True)
class Refuted:
    """A candidate that the second look turned down."""

    finding: Finding
    reason: str


@dataclass(frozen=True, kw_only=True)
class Review:
    """Only an "ok" review has findings, and `located` says of each whether its quote is in the package.

    `detail` gives the cause of any other status, or names findings that were left out. None means unknown.
    """

    status: Literal["ok", "refused", "truncated", "invalid", "too_long", "failed"]
    findings: tuple[Finding, ...] = ()
    located: tuple[bool, ...] = ()
    detail: str = ""
    usage: Usage | None = None
    cost_usd: float | None = None
    harness_version: str = ""
    leads: tuple[Finding, ...] = ()
    refuted: tuple[Refuted, ...] = ()
    characters_sent: int = 0
    characters_received: int = 0


def review_request(package: Package, record: str, replicate: int = 1) -> Request:
    """Its `id` names the offline request and reply. The record is no part of that id, since it varies with R."""
    return Request(
        messages=(Message("user", prompt.TEXT),),
        files={path: source.text for path, source in package.sources.items()} | {RECORD_FILE: record},
        schema=prompt.SCHEMA,
        replicate=replicate,
        tied_to=f"prompt {prompt.VERSION} package {package.digest}",
    )


def review_all(jobs: Iterable[Job], access: ModelAccess) -> list[Review | None]:
    """A review for each job, in order, or None where an offline reply is missing.

    A call that a service leaves unanswered is "failed" in this run, and is made again in the next.
    """

    @cache
    def request_for(package: Path | Package, record: str, replicate: int) -> Request:
        if isinstance(package, Package):
            return review_request(package, record, replicate)
        with open_package(package) as opened:
            return review_request(opened, record, replicate)

    calls = [(spec, request_for(package, record, replicate)) for spec, package, record, replicate, _ in jobs]
    with open_models(calls, access) as models:
        pending = [call for call in dict.fromkeys(calls) if call[0].route != "offline" and not models.has(*call)]
        answers = access.executor.map(partial(_ask, models), pending, label="Model calls", threads=THREADS)
        causes = {call: cause for call, cause in zip(pending, answers, strict=True) if cause}
        reviews: list[Review | None] = [None] * len(calls)
        # One package at a time, so that its canonical text is made once.
        for index in sorted(range(len(calls)), key=lambda index: calls[index][1].content):
            spec, request = call = calls[index]
            if call in causes:
                reviews[index] = Review(status="failed", detail=causes[call])
            elif reply := models.ask(spec, request):
                reviews[index] = _review(reply, request)
    if causes:
        last = list(causes.values())[-1]
        print(f"Unanswered calls: {len(causes):,}. They are misses until a later run. {last}", file=sys.stderr)
    return reviews


def _ask(models: Models, call: tuple[ModelSpec, Request]) -> str | None:
    """Leaves the reply in the store, or returns why there is none."""
    try:
        models.ask(*call)
    except Unanswered as fault:
        return str(fault)
    return None


def _review(reply: Reply, request: Request) -> Review:
    review = partial(Review, usage=reply.usage, cost_usd=reply.cost_usd, harness_version=reply.harness_version)
    review = partial(review, characters_sent=request.characters, characters_received=len(reply.text))
    if reply.status != "ok":
        return review(status=reply.status, detail=reply.detail)
    return review(**vars(read_reply(reply.text, request.files)))
