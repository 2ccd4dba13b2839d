"""Simulated tables of agency runs."""

from itertools import product

import numpy as np
import pandas as pd

from cred_pipeline.agency.counts import read_counts
from cred_utils.analysis.agency_cells import KEY, LEVELS


def simulated_runs(models=("a", "b"), tasks=8, repetitions=3, **levels):
    rng = np.random.default_rng(1)
    design = product(models, [f"{task:03}" for task in range(tasks)], *(LEVELS | levels).values(), range(repetitions))
    runs = pd.DataFrame(design, columns=[*KEY, "repetition"])
    chance = rng.uniform(0.5, 0.8, tasks)[runs.task.astype(int)]
    chance += 0.2 * (runs.agency == "agent") - 0.3 * (runs.language == "Stata")
    return runs.assign(dataset=runs.task.astype(int) // 2, success=rng.random(len(runs)) < chance)


def counts_of(runs, folder):
    runs.to_csv(folder / "runs.csv", index=False)
    return read_counts(folder / "runs.csv").table
