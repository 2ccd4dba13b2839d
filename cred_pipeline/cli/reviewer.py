"""The model that `cred verify` asks: its settings, its budget, and what the terminal shows meanwhile."""

import argparse
import math
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from cred_pipeline.cli.packages import printable
from cred_pipeline.models.budget import Budget, dollars
from cred_pipeline.models.calls import Request
from cred_pipeline.models.client import ModelAccess
from cred_pipeline.models.kept import LEDGER
from cred_pipeline.models.prices import Prices, Rate, Usage
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.package.files import Package
from cred_pipeline.review.ask import Job, likely_cost, review_all
from cred_pipeline.review.by_hand import REPLY, review_by_hand
from cred_pipeline.review.plan import make_plan, room_for
from cred_pipeline.review.result import Review
from cred_pipeline.review.task import Task
from cred_pipeline.review.view import view_of
from cred_pipeline.runtime.jobs import Executor
from cred_utils.errors import CredError

_SETTINGS = (
    *("model", "route", "base_url", "api_key_env", "effort", "max_tokens", "context_tokens", "temperature"),
    *("structured_output", "timeout_seconds", "program", "harness_version"),
)
# A call starts only if its worst case fits the budget, and that counts a token for each byte: about four times as many.
_HEADROOM = 4


@dataclass
class Reviewer:
    """`left` is what remains of --budget, or None without one."""

    spec: ModelSpec
    task: Task
    prices: Prices
    out: Path
    left: float | None
    agreed_to_all: bool = False

    def review(self, name: str, package: Package, record: str) -> Review:
        """A model that cannot be reached does not cost the user the checks' findings."""
        if not package.manuscript:
            return Review(status="failed", detail="It was not asked, since there is no paper to read.")
        if self.spec.route == "offline":
            return self._by_hand(package, record)
        try:
            review = self._online(name, Job(self.spec, package, record, task=self.task, best_effort=True))
        except CredError as fault:
            return Review(status="failed", detail=str(fault))
        if review.status == "too_long":
            return replace(review, detail=f"{review.detail} Check --context-tokens, which sets the size of the parts.")
        return review

    def _by_hand(self, package: Package, record: str) -> Review:
        view, room = view_of(package, record, self.task), room_for(self.spec, self.task)
        plan = make_plan(view, self.task, 1, room=room, best_effort=True)
        review, waiting = review_by_hand(plan, self.out / "requests")
        if not waiting:
            return review
        prompts = ", ".join(str(folder / "PROMPT.md") for folder in waiting)
        steps = f"Have a model answer in a new conversation, save the answer beside the prompt as {REPLY}"
        return replace(review, detail=f"Waiting for a reply to {prompts}\n  {steps}, and run this command again.")

    def _online(self, name: str, job: Job) -> Review:
        def show(request: Request) -> None:
            _say(f"{name}: waiting for {self.spec.name} ({request.label or 'one pass'})")

        access = ModelAccess(
            store_folder=self.out / "replies",
            study_folder=Path(),
            export_folder=self.out,
            prices=self.prices,
            budget_usd=self.left or 0,
            executor=Executor(),
            fresh_budget=True,
        )
        if self.left is None and sys.stdin and sys.stdin.isatty():
            access = replace(access, budget_usd=self._agreed_budget(name, likely_cost(job, access)))
        ledger = Budget(access.store_folder / LEDGER, 0, self.prices)
        before = ledger.spent()
        try:
            return review_all([job], access, progress=show)[0] or Review(status="failed")
        finally:
            if self.left is not None:
                self.left = max(0.0, self.left - (ledger.spent() - before))

    def _agreed_budget(self, name: str, cost: float) -> float:
        if not cost:
            return 0.0
        longest_reply = self.prices.cost(self.spec, [Usage(output_tokens=self.spec.max_tokens)]) or 0.0
        limit = math.ceil(100 * (_HEADROOM * cost + longest_reply)) / 100
        if not self.agreed_to_all:
            offer = f"Send {name} to {self.spec.host}? It costs about {dollars(cost)}, and at most {dollars(limit)}."
            _say(f"{offer} [y]es, [N]o, or yes to [a]ll packages: ", end="")
            answer = sys.stdin.readline().strip().lower()
            if answer not in {"y", "yes", "a", "all"}:
                raise CredError("Nothing was sent, as you chose.")
            self.agreed_to_all = answer in {"a", "all"}
        return limit


def reviewer_for(args: argparse.Namespace, out: Path) -> Reviewer | None:
    """None if no model is asked for. Options that do not fit are refused before any package is read."""
    settings: dict[str, Any] = {key: getattr(args, key) for key in _SETTINGS if getattr(args, key) is not None}
    if args.route == "offline":
        settings = {"model": "offline", **settings, "replies": out / "requests"}
    elif not args.model:
        given = [key for key in (*_SETTINGS, "depth", "budget", "price") if getattr(args, key) is not None]
        if given:
            raise CredError(f"{_option(given[0])} needs --model NAME, or else --route offline.")
        return None
    if not all(0 <= amount < math.inf for amount in (args.budget or 0, *(args.price or ()))):
        raise CredError("--budget and --price are in dollars, zero or more.")
    if args.base_url and args.route != "claude-code":
        settings.setdefault("api_key_env", "OPENAI_API_KEY")
    try:
        spec = ModelSpec(**settings)
    except ValidationError as fault:
        error = fault.errors()[0]
        subject = _option(str(error["loc"][0])) if error["loc"] else "The model's options"
        raise CredError(f"{subject} cannot be used: {error['msg'].removeprefix('Value error, ')}.") from fault
    rates = {spec.name: Rate(input=args.price[0], output=args.price[1])} if args.price else {}
    return Reviewer(spec, Task(depth=args.depth or "deep"), Prices(overrides=rates), out, args.budget)


def _option(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def _say(line: str, end: str = "\n") -> None:
    print(printable(line), end=end, file=sys.stderr, flush=True)
