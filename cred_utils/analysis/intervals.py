"""95% intervals and the paired test that the analyses share."""

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

SHARE, CHANGE = (0, 1), (-1, 1)  # the least and the greatest value of a share, and of a change in one


def wilson(successes: pd.Series, trials: pd.Series | int) -> pd.DataFrame:
    """`share`, `low` and `high`, which are NaN where there are no trials."""
    known = pd.Series(trials, index=successes.index, dtype=float).replace(0, np.nan)
    low, high = proportion_confint(successes.to_numpy(float), known.to_numpy(), method="wilson")
    share = successes.astype(float) / known
    return pd.DataFrame({"share": share, "low": np.minimum(low, share), "high": np.maximum(high, share)})


def over_hosts(values: pd.DataFrame, hosts: pd.Series, *, bounds: tuple[float, float] = SHARE) -> pd.DataFrame:
    """Each column's `mean`, with an interval that allows for the values of one host to move together.

    It is the cluster-robust t interval, after one host of average size is added at each of the `bounds`, as in
    Agresti and Coull's interval for a share. Without those two, a sample in which few outcomes differ gives far too
    narrow an interval, and one in which none does gives a point.

    `hosts` shares the index of `values`. Missing values are left out, and a column that draws on fewer than two
    hosts has no interval.
    """
    groups = values.astype(float).groupby(hosts.loc[values.index].to_numpy())
    sums, sizes = groups.sum(), groups.count()  # hosts by columns
    host_count = (sizes > 0).sum()
    usual_size = sizes.sum() / host_count
    least, greatest = bounds

    total_size = sizes.sum() + 2 * usual_size
    centre = (sums.sum() + usual_size * (least + greatest)) / total_size
    observed_squares = ((sums - sizes * centre) ** 2).sum()
    added_squares = usual_size**2 * ((least - centre) ** 2 + (greatest - centre) ** 2)
    margin = stats.t.ppf(0.975, host_count - 1) * np.sqrt(observed_squares + added_squares) / total_size
    return pd.DataFrame(
        {
            "mean": sums.sum() / sizes.sum(),
            "low": (centre - margin).clip(lower=least),
            "high": (centre + margin).clip(upper=greatest),
        }
    )


def paired(first: pd.DataFrame, second: pd.DataFrame, hosts: pd.Series) -> pd.DataFrame:
    """Column by column, the `change` in recall from `first` to `second` on the same errors.

    The interval is over hosts. `p_value` is the exact McNemar test, which takes the errors to be independent.
    """
    lost, gained = (first & ~second).sum(), (~first & second).sum()
    table = pd.DataFrame({"first": first.mean(), "second": second.mean(), "lost": lost, "gained": gained})
    change = over_hosts(second.astype(int) - first.astype(int), hosts, bounds=CHANGE)
    tests = [mcnemar([[0, down], [up, 0]], exact=True).pvalue for down, up in zip(lost, gained, strict=True)]
    return table.join(change.rename(columns={"mean": "change"})).assign(p_value=tests)
