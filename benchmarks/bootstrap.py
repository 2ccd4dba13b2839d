"""Times the bootstrap beside wildboottest and pyfixest, in one process on one thread. See docs/bootstrap.md.

Each time is the least CPU time of several turns, and includes the fit and the draws. wildboottest compiles a function
on every call, so it is timed twice: as shipped, and with that function compiled beforehand. pyfixest calls it.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
os.environ.update(RAYON_NUM_THREADS="1")

import importlib
import itertools
import sys
import time
import tracemalloc
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from cred_utils.bootstrap import WildClusterBootstrap

try:
    peer = importlib.import_module("wildboottest.wildboottest")
    pyfixest = importlib.import_module("pyfixest")
except ImportError:
    sys.exit("This benchmark needs wildboottest and pyfixest, in an environment of their own: see docs/bootstrap.md.")

DRAWS = 9999
Data = tuple[np.ndarray, np.ndarray, np.ndarray]
_njit, _compiled = peer.njit, {}


def precompiled() -> AbstractContextManager:
    """Make the peer reuse the function that it compiled first."""

    def njit(**options: Any) -> Callable:
        return lambda f: _compiled.get(f.__name__) or _compiled.setdefault(f.__name__, _njit(**options)(f))

    return patch.object(peer, "njit", njit)


def study_shape() -> tuple[Data, np.ndarray]:
    """2 models x 21 tasks x 18 cells x 12 runs, shuffled, with model-by-task effects: 59 columns, 9 contrasts."""
    rng = np.random.default_rng(1)
    model, task, cell, _ = rng.permutation(list(itertools.product(range(2), range(21), range(18), range(12)))).T
    X = np.hstack([np.eye(42)[model * 21 + task], np.eye(18)[cell, 1:]])
    y = rng.random(len(X)) < rng.uniform(0.5, 0.9, (21, 18))[task, cell]
    (python, r, stata), (zero, few), (chat, repair, agent) = np.eye(3), np.eye(2), np.eye(3)
    third, half = np.full(3, 1 / 3), np.full(2, 1 / 2)
    factors = [
        (r - python, zero, chat),
        (stata - python, zero, chat),
        (third, few - zero, third),
        (third, half, repair - chat),
        (third, half, agent - chat),
        (third, half, agent - repair),
        (third, few - zero, agent - chat),
        (stata - python, half, third),
        (stata - python, zero, agent),
    ]
    contrasts = [np.r_[np.zeros(42), np.einsum("i,j,k->ijk", *each).ravel()[1:]] for each in factors]
    return (y.astype(float), X, task.copy()), np.array(contrasts)


def million_rows() -> tuple[Data, np.ndarray]:
    rng = np.random.default_rng(2)
    clusters, X = rng.integers(50, size=10**6), rng.normal(size=(10**6, 20))
    X[:, 0] = 1
    return (rng.normal(size=50)[clusters] + rng.normal(size=10**6), X, clusters), np.eye(20)[[1]]


def ours(data: Data, contrasts: np.ndarray, draws: Any = DRAWS) -> list[tuple[float, float]]:
    boot = WildClusterBootstrap(*data)
    return [(result.t, result.p_value) for result in (boot.test(R, draws=draws) for R in contrasts)]


def theirs(data: Data, contrasts: np.ndarray) -> list[tuple[float, float]]:
    """The steps of wildboottest(), which itself takes only a single coefficient. On one thread, parallel is off."""
    results = []
    for R in contrasts:
        boot = peer.WildboottestCL(X=data[1], Y=data[0], cluster=data[2], R=R, B=DRAWS, seed=1, parallel=False)
        boot.get_scores(bootstrap_type="11", impose_null=True)
        boot.get_weights(weights_type="rademacher")
        for step in ("numer", "denom", "tboot", "vcov", "tstat", "pvalue"):
            getattr(boot, f"get_{step}")()
        results.append((boot.t_stat, boot.pvalue))
    return results


def seconds(job: Callable[[], object], turns: int) -> float:
    times = []
    for _ in range(turns):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def megabytes(job: Callable[[], object]) -> float:
    """The peak of what Python and NumPy allocate above the loaded data."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def compare(name: str, data: Data, contrasts: np.ndarray, turns: int) -> None:
    with precompiled():
        here, there = np.array(ours(data, contrasts)), np.array(theirs(data, contrasts))
        np.testing.assert_allclose(here[:, 0], there[:, 0], rtol=1e-8)
        np.testing.assert_allclose(here[:, 1], there[:, 1], atol=0.06)  # other draws, and the peer drops ties
        own, warm = seconds(lambda: ours(data, contrasts), turns), seconds(lambda: theirs(data, contrasts), turns)
        memory = megabytes(lambda: ours(data, contrasts)), megabytes(lambda: theirs(data, contrasts))
    shipped = seconds(lambda: theirs(data, contrasts), 2)
    print(f"{name}: {own * 1e3:.1f} ms, {memory[0]:.1f} MB")
    print(f"  wildboottest as shipped: {shipped * 1e3:.0f} ms, {shipped / own:.1f} times as long")
    print(f"  without its compilation: {warm * 1e3:.0f} ms, {warm / own:.1f} times as long, {memory[1]:.1f} MB")


def enumerate_signs(data: Data, contrasts: np.ndarray) -> None:
    for name, job in {
        "1 contrast": lambda: ours(data, contrasts[:1], "exact"),
        "joint test of 3": lambda: WildClusterBootstrap(*data).test(contrasts[:3], draws="exact"),
        "95% interval": lambda: WildClusterBootstrap(*data).interval(contrasts[0], draws="exact"),
    }.items():
        print(f"  every sign pattern, {name}: {seconds(job, 8) * 1e3:.1f} ms")


def panel(units: int, *, shuffled: bool = True) -> pd.DataFrame:
    """20 years of each unit, in 50 states. Half of the states are treated, from different years."""
    rng = np.random.default_rng(3)
    unit, year = np.divmod(rng.permutation(20 * units) if shuffled else np.arange(20 * units), 20)
    state, (x, noise) = unit % 50, rng.normal(size=(2, len(unit)))
    y = x + rng.normal(size=units)[unit] + rng.normal(size=(50, 20))[state, year] + noise
    treated = (state < 25) & (year >= 5 + state % 10)
    return pd.DataFrame({"y": y, "D": treated.astype(float), "x": x, "unit": unit, "year": year, "state": state})


def absorbed(data: pd.DataFrame) -> tuple[float, float]:
    result = WildClusterBootstrap(data.y, data[["D", "x"]], data.state, absorb=data[["unit", "year"]]).test("D")
    return result.t, result.p_value


def compare_absorbed(units: int) -> None:
    """pyfixest's time leaves out its own first fit, and ours includes the fit."""
    data = panel(units)
    fit = pyfixest.feols("y ~ D + x | unit + year", data, vcov={"CRV1": "state"})
    results = []

    def theirs() -> None:
        results.append(fit.wildboottest(reps=DRAWS, param="D", seed=1, parallel=False))

    with precompiled():
        warm, own = seconds(theirs, 3), seconds(lambda: absorbed(data), 10)
        memory = megabytes(lambda: absorbed(data)), megabytes(theirs)
    t, p = absorbed(data)
    np.testing.assert_allclose(t, float(results[0]["t value"]), rtol=1e-6)
    np.testing.assert_allclose(p, float(results[0]["Pr(>|t|)"]), atol=0.03)
    print(f"{units:,} units and 20 years absorbed, 50 clusters: {own * 1e3:.1f} ms, {memory[0]:.1f} MB")
    print(f"  pyfixest without compilation: {warm * 1e3:.0f} ms, {warm / own:.1f} times as long, {memory[1]:.1f} MB")


def scale(units: int) -> None:
    for order in ("shuffled", "sorted"):
        job = partial(absorbed, panel(units, shuffled=order == "shuffled"))
        print(
            f"{20 * units:,} {order} rows, {units:,} units absorbed: {seconds(job, 3):.2f} s, {megabytes(job):.0f} MB"
        )


def main() -> None:
    print(", ".join(f"{name} {version(name)}" for name in ("wildboottest", "pyfixest", "numba", "numpy", "scipy")))
    balanced, contrasts = study_shape()
    y, X, clusters = balanced
    unbalanced = y[:8600], X[:8600], clusters[:8600]  # the rows are shuffled, so runs go missing at random
    for name, data in (("9,072 runs, balanced", balanced), ("8,600 runs, unbalanced", unbalanced)):
        compare(f"{name}, 9 contrasts", data, contrasts, 20)
        enumerate_signs(data, contrasts)
    compare("9,072 runs, balanced, 1 contrast", balanced, contrasts[:1], 20)
    compare("1,000,000 rows, 50 clusters, 20 columns", *million_rows(), 5)
    compare_absorbed(200)
    compare_absorbed(1000)
    scale(50_000)
    scale(500_000)


if __name__ == "__main__":
    main()
