"""What agency runs show beyond the success rate: repeated attempts, kinds of failure and cost."""

import pandas as pd
from scipy.stats import hypergeom

from cred_utils.analysis.agency_cells import ALL, LEVELS, TOTALS


def pass_at_k(counts: pd.DataFrame) -> pd.DataFrame:
    """The chance that at least one of k attempts succeeds, averaged over tasks, languages and prompts.

    With c successes in n attempts it is 1 - C(n-c, k) / C(n, k). k stops at the fewest attempts that any task has in
    a cell. Counts that pool tasks or languages are not attempts at one problem, and give no rows.
    """
    rows = [
        (model, agency, k, 1 - hypergeom.pmf(0, own.runs, own.successes, k).mean())
        for (model, agency), own in counts[(counts.task != ALL) & (counts.language != ALL)].groupby(["model", "agency"])
        for k in range(1, min(own.runs.min(), 100) + 1)
    ]
    return pd.DataFrame(rows, columns=["model", "agency", "k", "rate"])


def outcomes(counts: pd.DataFrame) -> pd.DataFrame:
    """By model and agency, the shares of runs that succeed, pass all five checks, and fail loudly or silently.

    `success_authors` is success under the authors' tolerances, and NaN for a table that does not record it.
    The cost of a success includes the runs that failed. It is NaN if any cost is unknown, or if nothing succeeded.
    """
    agency = pd.Categorical(counts.agency, LEVELS["agency"])
    totals = counts.assign(agency=agency).groupby(["model", "agency"])[TOTALS].sum(skipna=False)
    shares = totals[["successes", "successes_authors", "strict", "loud", "silent"]].div(totals.runs, axis=0)
    cost = totals.cost_usd / totals.successes.where(totals.successes > 0)
    shares = shares.rename(columns={"successes": "success", "successes_authors": "success_authors"})
    return shares.assign(runs=totals.runs, cost_per_success=cost)
