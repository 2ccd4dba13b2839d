"""The cheapest ensemble for a named recall or budget, found by integer programming."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from cred_utils.analysis.ensembles import Library
from cred_utils.errors import CredError

NODES = 40  # a limit on nodes, unlike one on time, gives every run the same answer


@dataclass(frozen=True)
class Choice:
    """`proved` is false if the search stopped at its limit, so that a better ensemble may exist."""

    members: list[str]
    proved: bool = True


def for_recall(library: Library, target: float) -> Choice:
    """The cheapest members that reach `target`, or that catch all that the library can if it falls short."""
    if not 0 < target <= 1:
        raise CredError(f"A recall is a share above 0 and up to 1, such as 0.9, not {target}.")
    needed = min(math.ceil(target * len(library.caught) - 1e-9), library.caught.any(axis=1).sum())
    return _solve(library, needed=needed)


def for_budget(library: Library, budget: float) -> Choice:
    """The cheapest of the ensembles that catch the most for `budget` dollars a paper. None has an unknown cost."""
    if isinstance(budget, str) or not budget >= 0:
        raise CredError(f"A budget is zero or more dollars a paper, such as 0.25, not '{budget}'.")
    costs = library.costs[library.costs <= budget]
    if costs.empty:
        return Choice([])
    affordable = Library.of(library.caught[costs.index], costs, library.hosts)
    widest = _solve(affordable, budget=budget if affordable.by_cost else math.inf)
    cheapest = _solve(affordable, needed=affordable.caught[widest.members].any(axis=1).sum())
    members = min(cheapest.members, widest.members, key=lambda members: round(library.cost(members), 10))
    return Choice(members, widest.proved and cheapest.proved)


def choose(library: Library, target: float, budget: float | None) -> Choice:
    """`for_budget` if there is a budget, and otherwise `for_recall`."""
    return for_recall(library, target) if budget is None else for_budget(library, budget)


def aim(library: Library, members: list[str], target: float, budget: float | None) -> str:
    """The start of a sentence that names the members. It says so if they fall short of the target."""
    if budget is not None:
        return f"The best ensemble within ${budget:g} a paper is"
    if library.recall(members) < target - 1e-9:
        return f"**No ensemble from the library reaches {target:.1%}.** The nearest is"
    return f"The {'cheapest' if library.by_cost else 'smallest'} ensemble with a recall of {target:.1%} is"


def _solve(library: Library, *, needed: int | None = None, budget: float = math.inf) -> Choice:
    """Catch `needed` errors at least cost, or without it the most within `budget`.

    There is a 0/1 variable for each member, and for each error a variable that cannot exceed the sum over the
    members that catch it.
    """
    hits = library.caught.to_numpy(float)
    errors, candidates = hits.shape
    unit = library.prices[library.prices > 0].min()
    price, covered = np.r_[library.prices / unit, np.zeros(errors)], np.r_[np.zeros(candidates), np.ones(errors)]
    ties = np.r_[1e-4 * (1 + np.arange(candidates) / candidates), np.zeros(errors)]  # fewer members, then their order
    found = milp(
        -covered if needed is None else price + ties,
        integrality=1 - covered,
        bounds=Bounds(0, 1),
        constraints=[
            LinearConstraint(np.c_[hits, -np.eye(errors)], lb=0),
            LinearConstraint(covered, lb=needed or 0),
            LinearConstraint(price, ub=budget / unit + 1e-7),
        ],
        options={"mip_rel_gap": 0, "node_limit": NODES},
    )
    if found.x is None:
        raise CredError(f"The search for an ensemble failed: {found.message}")
    members = list(library.caught.columns[found.x[:candidates] > 0.5])
    for member in members[::-1]:
        if library.recall(others := [each for each in members if each != member]) == library.recall(members):
            members = others
    return Choice(members, found.status == 0)
