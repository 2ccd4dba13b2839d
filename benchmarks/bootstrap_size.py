"""How often each variant of the bootstrap rejects a true null at 5%. docs/bootstrap.md has the results."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import numpy as np

from cred_utils.bootstrap import BootstrapWarning, WildClusterBootstrap
from cred_utils.bootstrap.weights import Weights

SAMPLES, DRAWS, YEARS = 2000, 399, 8
Design = Callable[[np.random.Generator], dict[str, Any]]


def staggered(rng: np.random.Generator, *, crossed: bool = False) -> dict[str, Any]:
    """21 states of 2 to 8 units. 10 are treated, from different years, and each state's shocks are a random walk."""
    states = np.repeat(range(21), 2 + np.arange(21) % 7)
    unit, year = np.divmod(np.arange(len(states) * YEARS), YEARS)
    state, firm = states[unit], rng.integers(40, size=len(unit))
    y = rng.normal(size=(21, YEARS)).cumsum(axis=1)[state, year] + rng.normal(size=len(unit))
    treated = (state < 10) & (year >= 2 + state % 5)
    if crossed:
        return {"y": y + rng.normal(size=40)[firm], "X": treated, "clusters": state, "absorb": [unit, year, firm]}
    return {"y": y, "X": treated, "clusters": state, "absorb": [unit, year]}


def five_clusters(rng: np.random.Generator) -> dict[str, Any]:
    """30 rows in each. Half of the variance of the regressor and of the error is common to a cluster."""
    cluster = np.repeat(range(5), 30)
    x, y = rng.normal(size=(2, 5))[:, cluster] + rng.normal(size=(2, 150))
    return {"y": y, "X": np.column_stack([x, np.ones(150)]), "clusters": cluster}


def two_way(rng: np.random.Generator, *, one_way: bool = False) -> dict[str, Any]:
    """20 firms in 15 years. The regressor and the error each have a shock of the firm, the year and the row."""
    firm, year = np.divmod(np.arange(300), 15)
    x, y = rng.normal(size=(2, 20))[:, firm] + rng.normal(size=(2, 15))[:, year] + rng.normal(size=(2, 300))
    return {"y": y, "X": np.column_stack([x, np.ones(300)]), "clusters": firm if one_way else [firm, year]}


def few_treated(rng: np.random.Generator, *, bootcluster: str | None = None, rows: int = 20) -> dict[str, Any]:
    """2 treated clusters of `rows` rows, and 12 others of 20. Errors correlate by 0.1 within a cluster."""
    cluster = np.repeat(range(14), [rows] * 2 + [20] * 12)
    y, X = rng.normal(size=14)[cluster] + 3 * rng.normal(size=len(cluster)), np.ones((len(cluster), 2))
    X[:, 0] = cluster < 2
    return {"y": y, "X": X, "clusters": cluster, "bootcluster": bootcluster}


def draws(boot: WildClusterBootstrap, weights: str) -> Any:
    return "exact" if weights == "rademacher" and 2 ** len(boot.clusters) < DRAWS else DRAWS


def report(name: str, design: Design, weights: Any = ("rademacher",)) -> None:
    """A sample without a test, which a negative two-way variance causes, counts as no rejection."""
    p = []
    for seed in range(SAMPLES):
        data = design(np.random.default_rng(seed))
        boot, R = WildClusterBootstrap(**data), [1] if data["X"].ndim == 1 else [1, 0]
        results = [boot.test(R, weights=each, draws=draws(boot, each), seed=SAMPLES + seed) for each in weights]
        p.append([results[0].p_analytic, *(result.p_value for result in results)])
    rates = zip(["t-test", *weights], np.mean(np.array(p) <= 0.05, axis=0), strict=True)
    print(f"{name}: {', '.join(f'{test} {rate:.1%}' for test, rate in rates)}", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", BootstrapWarning)
    report("Staggered treatment", staggered, get_args(Weights))
    report("The same with firm effects that cross the states", partial(staggered, crossed=True))
    report("Five clusters", five_clusters, get_args(Weights))
    report("Two-way shocks, clustered two ways", two_way)
    report("The same, clustered on firm alone", partial(two_way, one_way=True))
    report("Two treated clusters", few_treated)
    report("The same, by rows", partial(few_treated, bootcluster="rows"))
    report(
        "The same, by rows, with treated clusters a quarter of the size",
        partial(few_treated, bootcluster="rows", rows=5),
    )
