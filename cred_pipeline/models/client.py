"""The one way to ask a model: every call is stored, priced and held to a budget."""

import sys
import time
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from cred_pipeline.models import harnesses, offline, sdk
from cred_pipeline.models.budget import Budget, dollars
from cred_pipeline.models.calls import Reply, Request
from cred_pipeline.models.faults import Unanswered, api_key, check_effort
from cred_pipeline.models.kept import LEDGER
from cred_pipeline.models.prices import Prices, Usage, count_tokens
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.models.stored import Limits, StoredReplies, key
from cred_pipeline.runtime.files import keep
from cred_pipeline.runtime.jobs import Executor, pause
from cred_pipeline.runtime.store import Store
from cred_utils.errors import CredError

THREADS = 8  # calls at once, unless the executor sets `workers`
FAILURES_IN_A_ROW = 5
_REPLY_BYTES = 1_000_000  # taken on the disk before a call is paid for

# The estimate's assumptions. The budget rests on none of them.
_CHARACTERS_A_TOKEN = 3.3
_AGENT_TURNS, _AGENT_PROMPT_TOKENS = 10, 10_000

_failures: Counter[tuple[str, str]] = Counter()  # by run and model, in this process
_asked: set[tuple[str, str]] = set()  # the run and key of each call that this process made


@dataclass(frozen=True, kw_only=True)
class ModelAccess:
    """Where replies are kept, and what calls may cost.

    `budget_usd` bounds all that was ever spent through `store_folder`, or with `fresh_budget` what one run adds.
    A model's `replies` and `program` are relative to `study_folder`. `export_folder` gets the open offline requests.
    With `refuse_calls`, a call that is not stored raises an error with that message.
    """

    store_folder: Path
    study_folder: Path
    export_folder: Path
    prices: Prices
    budget_usd: float
    executor: Executor
    fresh_budget: bool = False
    refuse_calls: str | None = None


@dataclass(frozen=True, kw_only=True)
class Models:
    """Made by `open_models`. It may be used from many threads, or sent to other processes."""

    store: Store
    budget: Budget
    study_folder: Path
    export_folder: Path
    run: str
    refuse_calls: str | None = None

    def ask(self, spec: ModelSpec, request: Request) -> Reply | None:
        """The stored reply, or else a new one. None if an offline reply is missing: the request is then exported.

        Raises `Unanswered` if this call should be tried in a later run, and any other `CredError` if the run must stop.
        """
        reply = self.stored(spec, request)
        if spec.route == "offline":
            if reply is None and request.shell is None:  # there is no offline agent
                offline.export(self.export_folder, spec, request)
            return reply
        name = key(spec, request, Limits.of(spec))
        if reply is None:
            if self.refuse_calls:
                raise CredError(self.refuse_calls)
            with self.store.lock(name):
                return self.stored(spec, request) or self._call(spec, request, name)
        # Nothing in the study file shows that a server of one's own was given a longer context, and asking is free.
        was_cut = reply.detail.startswith((sdk.CUT, "The server read only"))
        if was_cut and not (self.refuse_calls or (self.run, name) in _asked or self.budget.is_paid(spec)):
            with self.store.lock(name), suppress(CredError):
                return self._call(spec, request, name)
        return reply

    def _call(self, spec: ModelSpec, request: Request, name: str) -> Reply:
        pause(0)
        _asked.add((self.run, name))
        StoredReplies(self.store).note(Limits.of(spec))
        route = sdk if spec.route == "openai" else harnesses
        with self.store.room_for(name, _REPLY_BYTES) as put:
            began = time.monotonic()
            try:
                reply = route.call(_with_its_program(spec, self.study_folder), request, self.budget)
            except Unanswered as fault:
                self._count_failure(spec, str(fault))
                raise
            reply = replace(reply, seconds=round(time.monotonic() - began, 3))
            put(reply.to_dict())
        _failures[self.run, spec.name] = 0
        return self._priced(spec, reply)

    def stored(self, spec: ModelSpec, request: Request) -> Reply | None:
        """The reply that is already there, with its cost. One that a limit cut short lapses when that is raised."""
        reply = self.find(spec, request)
        if reply and spec.route == "offline" and self.budget.prices.stated(spec):
            given = sum(count_tokens(message.text) for message in request.with_files_inline())
            usage = Usage(input_tokens=given, output_tokens=count_tokens(reply.text))
            reply = replace(reply, usages=(usage,), cost_is_estimate=True)
        return reply and self._priced(spec, reply)

    def has(self, spec: ModelSpec, request: Request) -> bool:
        return self.find(spec, request) is not None

    def find(self, spec: ModelSpec, request: Request) -> Reply | None:
        """The stored reply, without its cost."""
        if spec.route == "offline":
            return offline.stored_reply(offline.replies_folder(self.study_folder, spec), request)
        return StoredReplies(self.store).find(spec, request)

    def _priced(self, spec: ModelSpec, reply: Reply) -> Reply:
        return reply if reply.usages is None else replace(reply, cost_usd=self.budget.prices.cost(spec, reply.usages))

    def _count_failure(self, spec: ModelSpec, cause: str) -> None:
        _failures[self.run, spec.name] += 1
        if _failures[self.run, spec.name] >= FAILURES_IN_A_ROW:
            raise CredError(
                f"Stopped, because {FAILURES_IN_A_ROW} calls in a row to {spec.name} failed. Finished calls are kept, "
                f"so run again to resume. The last one: {cause}"
            )


@contextmanager
def open_models(planned: Iterable[tuple[ModelSpec, Request]], access: ModelAccess) -> Iterator[Models]:
    """Print the estimate for the `planned` calls that are not stored, and refuse a run that lacks a budget or a key."""
    if not 0 <= access.budget_usd < float("inf"):
        raise CredError(f"A budget is a number of dollars, zero or more, and {access.budget_usd} is not.")
    # A cluster's workers have another working folder.
    store_folder, study_folder, export_folder = (
        path.absolute() for path in (access.store_folder, access.study_folder, access.export_folder)
    )
    budget = Budget(keep(store_folder, "*") / LEDGER, access.budget_usd, access.prices)
    if access.fresh_budget:
        budget = replace(budget, spent_before=budget.spent())
    models = Models(
        store=Store(store_folder),
        budget=budget,
        study_folder=study_folder,
        export_folder=export_folder,
        run=uuid.uuid4().hex,
        refuse_calls=access.refuse_calls,
    )
    offline_specs: dict[ModelSpec, None] = {}
    pending: dict[ModelSpec, list[list[Usage]]] = {}
    versions: dict[ModelSpec, str] = {}
    for spec, request in dict.fromkeys(planned):
        if spec.route == "offline":
            offline_specs[spec] = None
        elif (reply := models.find(spec, request)) is None:
            pending.setdefault(spec, []).append(_likely_usage(spec, request))
        else:
            versions[spec] = reply.harness_version
    if pending and access.refuse_calls:
        raise CredError(access.refuse_calls)
    for spec in pending:
        check_effort(spec)
    if pending:
        _announce(pending, budget)
    if not access.executor.scheduler:  # a cluster's workers have keys and programs of their own
        for spec in pending:
            api_key(spec)
            if spec.route != "openai":
                harnesses.check(_with_its_program(spec, study_folder), earlier=versions.get(spec))
    for spec in offline_specs:
        offline.protect(offline.replies_folder(study_folder, spec))
        offline.withdraw(export_folder, spec)
    yield models
    for spec in offline_specs:
        if waiting := offline.sweep(export_folder, spec, offline.replies_folder(study_folder, spec)):
            _say(
                f"{spec.name}: requests with no reply: {waiting:,}. They are new, or their package or prompt has "
                f"changed. Answer them in {offline.requests_folder(export_folder, spec)}, then run `cred import`."
            )


def estimate(planned: Iterable[tuple[ModelSpec, Request]], access: ModelAccess) -> float:
    """Dollars for the planned calls that are not stored. Raises if a hosted model has no known price."""
    budget = Budget(access.store_folder / LEDGER, access.budget_usd, access.prices)
    replies = StoredReplies(Store(access.store_folder))
    return sum(
        access.prices.cost(spec, _likely_usage(spec, request)) or 0.0
        for spec, request in dict.fromkeys(planned)
        if spec.route != "offline" and replies.find(spec, request) is None and budget.is_paid(spec)
    )


def _with_its_program(spec: ModelSpec, study_folder: Path) -> ModelSpec:
    return spec.model_copy(update={"program": study_folder / spec.program.expanduser()}) if spec.program else spec


def _likely_usage(spec: ModelSpec, request: Request) -> list[Usage]:
    characters = sum(len(each.text) for each in request.messages) if request.shell else request.characters
    tokens = round(characters / _CHARACTERS_A_TOKEN) + (0 if spec.route == "openai" else _AGENT_PROMPT_TOKENS)
    first = Usage(input_tokens=tokens, output_tokens=min(request.likely_output_tokens, spec.max_tokens))
    is_agent = request.shell or (request.files and spec.route != "openai")
    later = Usage(input_tokens=tokens + 1000, cached_tokens=tokens, output_tokens=300)
    return [first, *[later] * (_AGENT_TURNS - 1 if is_agent else 0)]


def _announce(pending: dict[ModelSpec, list[list[Usage]]], budget: Budget) -> None:
    total = 0.0
    paid = [spec for spec in pending if budget.is_paid(spec)]
    for spec, calls in pending.items():
        counts = Counter(usage for call in calls for usage in call)
        cost = sum(count * (budget.prices.cost(spec, [usage]) or 0) for usage, count in counts.items())
        total += cost
        price = f"about {dollars(cost)}" if spec in paid else "not billed"
        noun = "call" if len(calls) == 1 else "calls"
        _say(f"{spec.name}: {len(calls):,} {noun} to make at {spec.host}, {price}")
    if not paid:
        return
    estimate = f"Estimate: about {dollars(total)} at the prices of {budget.prices.date}."
    if not budget.usd:
        raise CredError(
            f"{estimate} Nothing was spent, because there is no budget. "
            "Set `budget_usd` in the study file, or give `cred verify` a --budget."
        )
    left = max(0.0, budget.usd - budget.spent())
    warning = " The run may stop early." if total > left else ""
    _say(f"{estimate} Of the budget of {dollars(budget.usd)}, {dollars(left)} is left.{warning}")


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
