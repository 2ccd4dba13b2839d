"""How often the 95% intervals over hosts hold the truth, in simulated studies with two errors a host."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import norm

from cred_utils.analysis.calibration import auroc
from cred_utils.analysis.intervals import CHANGE, SHARE, over_hosts

HOSTS = (6, 20, 100)
CORRELATIONS = (0, 0.5, 0.95)  # between the latent scores of one host
SHARES = (0.02, 0.1, 0.3, 0.5, 0.8, 0.95)
LOST_AND_GAINED = ((0.02, 0), (0.05, 0), (0.075, 0.075), (0.1, 0.05), (0.2, 0), (0.2, 0.05), (0.4, 0.1))
AUROCS = (0.6, 0.85)

rng = np.random.default_rng(1)


def scores(hosts: int, each: int, correlation: float, studies: int) -> np.ndarray:
    """Standard normal draws, with a row for each of a host's `each` items and a column for each study."""
    shared = rng.normal(size=(hosts, studies)).repeat(each, axis=0)
    return correlation**0.5 * shared + (1 - correlation) ** 0.5 * rng.normal(size=shared.shape)


def covered(found: pd.DataFrame, truth: float) -> float:
    found = found.dropna()
    return ((found.low <= truth) & (truth <= found.high)).mean()


def coverage_of_mean(values: np.ndarray, truth: float, bounds: tuple[float, float]) -> float:
    table = pd.DataFrame(values)
    return covered(over_hosts(table, pd.Series(table.index // 2), bounds=bounds), truth)


def coverage_of_auroc(hosts: int, correlation: float, truth: float) -> float:
    """Each host has six findings, of which a third are hits on average."""
    found = []
    for noise in scores(hosts, 6, correlation, 400).T:
        hit = rng.random(len(noise)) < 1 / 3
        confidence = noise + hit * 2**0.5 * norm.ppf(truth)
        found.append(auroc(pd.DataFrame({"host": np.arange(len(hit)) // 6, "hit": hit, "confidence": confidence})))
    return covered(pd.DataFrame(found), truth)


def main() -> None:
    rows = []
    for hosts, correlation in product(HOSTS, CORRELATIONS):
        luck = norm.cdf(scores(hosts, 2, correlation, 4000))
        for share in SHARES:
            rows.append(("a share", hosts, coverage_of_mean(luck < share, share, SHARE)))
        for lost, gained in LOST_AND_GAINED:
            changes = (luck > 1 - gained).astype(int) - (luck < lost)
            rows.append(("a change", hosts, coverage_of_mean(changes, gained - lost, CHANGE)))
        for truth in AUROCS:
            rows.append(("AUROC", hosts, coverage_of_auroc(hosts, correlation, truth)))
    table = pd.DataFrame(rows, columns=["quantity", "hosts", "coverage"])
    print(table.groupby(["quantity", "hosts"]).coverage.agg(["min", "mean"]).map("{:.1%}".format))


if __name__ == "__main__":
    main()
