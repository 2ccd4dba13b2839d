"""Keeps spending under a budget, across threads, processes and the workers of a cluster."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from cred_pipeline.models.prices import Prices, Usage
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.runtime.jobs import pause
from cred_pipeline.runtime.store import Store
from cred_utils.errors import CredError

_HIDDEN_TOKENS = 1000  # what a service adds to a prompt: its chat template and its notes on tools
_LEDGER = "ledger"
_IN_THIS_PROCESS = threading.Lock()  # spares threads from polling the file lock


class BudgetReached(CredError):
    """The next request could cost more than is left."""


@dataclass
class Bill:
    """What one request used. While `usage` is None, it is charged at the most that it could have cost."""

    usage: Usage | None = None
    reported_usd: float = 0.0


@dataclass(frozen=True)
class Budget:
    """The ledger in `folder` outlives a run. `usd` bounds all that it records beyond `spent_before`."""

    folder: Path
    usd: float
    prices: Prices
    spent_before: float = 0.0

    def is_paid(self, spec: ModelSpec) -> bool:
        """A model with no known price may be called only on this machine."""
        if spec.route == "offline":
            return False
        cost = self.prices.cost(spec, [Usage(input_tokens=1, output_tokens=1)])
        if cost is None and not spec.is_local:
            raise CredError(
                f"The price of {spec.model} at {spec.host} is unknown, so no budget can hold it. Check the name, or "
                f"add to the study file: prices: {{overrides: {{'{spec.name}': {{input: 2, output: 10}}}}}}, "
                "in dollars for a million tokens, or give `cred verify` --price INPUT OUTPUT. "
                "A server of your own costs 0."
            )
        return bool(cost)

    def spent(self) -> float:
        with self._ledger() as ledger:
            self._charge_abandoned(ledger)
            return ledger["spent_usd"] - self.spent_before

    @contextmanager
    def charge(self, spec: ModelSpec, *, request_bytes: int) -> Iterator[Bill]:
        """Set aside the most that one request can cost, and on leaving charge what it did cost.

        No token is shorter than a byte. If only requests in flight stand in the way, this waits for them.
        """
        bill = Bill()
        if not self.is_paid(spec):
            yield bill
            return
        tokens = request_bytes + _HIDDEN_TOKENS
        most = max(
            self._cost(spec, Usage(input_tokens=tokens, cache_write_tokens=written, output_tokens=spec.max_tokens))
            for written in (0, tokens)
        )
        name = uuid.uuid4().hex
        try:
            with FileLock(self._sign_of_life(name)):
                while not self._set_aside(spec, name, most):
                    pause(0.05)
                try:
                    yield bill
                finally:
                    cost = most if bill.usage is None else self._cost(spec, bill.usage)
                    self._settle(name, max(cost, bill.reported_usd))
        finally:
            self._sign_of_life(name).unlink(missing_ok=True)

    def _settle(self, name: str, cost: float) -> None:
        """A full disk must not cost the reply. The cost then waits in a file's name, which takes no room."""
        try:
            with self._ledger() as ledger:
                ledger["spent_usd"] += cost
                ledger["in_flight"].pop(name, None)
        except (CredError, OSError):
            with suppress(OSError):
                self._sign_of_life(name).rename(self.folder / f"{name}_{cost}.cost")

    def _cost(self, spec: ModelSpec, usage: Usage) -> float:
        return self.prices.cost(spec, [usage]) or 0.0

    def _set_aside(self, spec: ModelSpec, name: str, most: float) -> bool:
        with self._ledger() as ledger:
            spent = ledger["spent_usd"] - self.spent_before
            if spent + sum(ledger["in_flight"].values()) + most <= self.usd:
                ledger["in_flight"][name] = most
                return True
            self._charge_abandoned(ledger)
        if spent + most > self.usd:
            raise BudgetReached(
                f"Stopped at the budget of {dollars(self.usd)}: {dollars(spent)} is spent, and the next request to "
                f"{spec.name} could cost {dollars(most)}. Finished calls are kept. Raise the budget to go on."
            )
        return False

    def _charge_abandoned(self, ledger: dict[str, Any]) -> None:
        """A request whose process was killed may still have been billed, so it is charged in full."""
        costs = dict(path.stem.split("_") for path in self.folder.glob("*.cost"))
        for name in list(ledger["in_flight"]):
            with suppress(Timeout), FileLock(self._sign_of_life(name), timeout=0):
                most = ledger["in_flight"].pop(name)
                ledger["spent_usd"] += float(costs.get(name, most))

    def _sign_of_life(self, name: str) -> Path:
        return self.folder / f"{name}.lock"

    @contextmanager
    def _ledger(self) -> Iterator[dict[str, Any]]:
        store = Store(self.folder)
        with _IN_THIS_PROCESS, store.lock(_LEDGER).acquire(poll_interval=0.002):
            ledger = store.get(_LEDGER) or {"spent_usd": 0.0, "in_flight": {}}
            yield ledger
            store.put(_LEDGER, ledger)


def move_ledger(old: Path, new: Path) -> None:
    """Add what the ledger in `old` records to the one in `new`, and remove it."""
    path = Store(old).path(_LEDGER)
    if path.is_file():
        spent = Budget(old, 0, Prices()).spent()
        with Budget(new, 0, Prices())._ledger() as ledger:
            ledger["spent_usd"] += spent
        path.unlink()


def dollars(amount: float) -> str:
    return f"${amount:.2g}" if 1e-4 <= amount < 0.01 else f"${amount:,.2f}"
