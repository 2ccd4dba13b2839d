"""The agency study's regression and contrasts, from the table of counts that `read_counts` gives."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, product
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from cred_utils.analysis.agency_cells import ALL, CELL, LEVELS, POOLED
from cred_utils.bootstrap import BootstrapWarning, Draws, WildClusterBootstrap
from cred_utils.errors import CredError

Cell = tuple[str, ...]


@dataclass(frozen=True)
class Contrast:
    """Weights on the levels of some factors. The contrast is averaged over the factors that it leaves out."""

    label: str
    weights: dict[str, dict[str, int]]


_R = {"language": {"R": 1, "Python": -1}}
_STATA = {"language": {"Stata": 1, "Python": -1}}
_REPAIR = {"agency": {"self-repair": 1, "chatbot": -1}}
_AGENT = {"agency": {"agent": 1, "chatbot": -1}}
_FEW_SHOT = {"prompt": {"few-shot": 1, "zero-shot": -1}}
_BASELINE = {"prompt": {"zero-shot": 1}, "agency": {"chatbot": 1}}
CONTRASTS = {
    "r_vs_python": Contrast("R vs Python, zero-shot chatbot", _BASELINE | _R),
    "stata_vs_python": Contrast("Stata vs Python, zero-shot chatbot", _BASELINE | _STATA),
    "few_shot": Contrast("Few-shot vs zero-shot", _FEW_SHOT),
    "self_repair": Contrast("Self-repair vs chatbot", _REPAIR),
    "agent": Contrast("Agent vs chatbot", _AGENT),
    "few_shot_x_agent": Contrast("Few-shot × agent", _FEW_SHOT | _AGENT),
    "stata_vs_python_average": Contrast("Stata vs Python, average", _STATA),
    "stata_vs_python_zero_shot_agent": Contrast(
        "Stata vs Python, zero-shot agent", _BASELINE | {"agency": {"agent": 1}} | _STATA
    ),
}
_OWN = "prompt:"  # begins the name of the contrast of a study's own prompt

# Why a row lacks some of its figures, or needs care.
NOT_ESTIMABLE = "not estimable"
NO_CLUSTERS = "too few clusters for a standard error"
NO_VARIATION = "the same in every cluster, so no test"
SHARED = "shares the chatbot's first attempt, so no test"
FEW_CLUSTERS = "rests on few clusters"
FIGURES = ["estimate", "se", "p_value", "p_analytic", "low", "high"]


def contrast_named(name: str) -> Contrast:
    """One of `CONTRASTS`, or for `prompt:NAME` the comparison of a study's own prompt with zero-shot."""
    if name in CONTRASTS:
        return CONTRASTS[name]
    prompt = name.removeprefix(_OWN)
    return Contrast(f"{prompt} vs zero-shot", {"prompt": {prompt: 1, "zero-shot": -1}})


def estimates(
    counts: pd.DataFrame,
    *,
    cluster: str = "task",
    draws: Draws = "auto",
    seed: int = 1,
    level: float | None = 0.95,
    hidden_parameters: int = 0,
) -> pd.DataFrame:
    """Every contrast, as a share, for each model and, given several, for all of them pooled.

    An average covers the conditions that were run, by every model in the fit. `conditions` counts them, out of the
    design's `design_conditions`. A figure that the data do not give is NaN, and `note` says why.
    With `level=None` no interval is computed. `hidden_parameters` is added to K, for counts that were summed over a
    factor of the original regression.
    """
    samples = dict(list(counts.groupby("model", sort=False)))
    if len(samples) > 1:
        samples[POOLED] = counts
    rows = []
    for model, sample in samples.items():
        fit = _Regression(sample, cluster, hidden_parameters=hidden_parameters)
        for name, about, weights in _contrasts(sample, _levels(counts)):
            figures = fit.figures(fit.row(weights), _is_shared(name, sample), draws, seed, level)
            rows.append({"model": model, "contrast": name, **figures, **about})
    return pd.DataFrame(rows)


def model_differences(counts: pd.DataFrame) -> pd.DataFrame:
    """Each contrast in `model` less the same in `other`, for every pair, with `p_analytic` from t(G-1).

    The pair is fitted together, with cell effects of each model's own, and clustered on task.
    """
    rows = []
    for model, other in combinations(counts.model.unique(), 2):
        sample = counts[counts.model.isin([model, other])]
        fit = _Regression(sample, "task", by_model=True)
        for name, about, weights in _contrasts(sample, _levels(counts)):
            row = fit.row(weights, model) - fit.row(weights, other)
            figures = fit.figures(row, _is_shared(name, sample), "auto", 1, None)
            rows.append({"model": model, "other": other, "contrast": name, **figures, **about})
    kept = ["model", "other", "contrast", "estimate", "se", "p_analytic", "note", "conditions", "design_conditions"]
    return pd.DataFrame(rows, columns=kept)


def cell_rates(counts: pd.DataFrame) -> pd.DataFrame:
    """Each model's success rate in every cell of the design: NaN where the cell has no runs."""
    index = pd.MultiIndex.from_product([counts.model.unique(), *_levels(counts).values()], names=["model", *CELL])
    cells = counts.groupby(["model", *CELL])[["runs", "successes"]].sum().reindex(index, fill_value=0)
    return cells.assign(rate=cells.successes / cells.runs.where(cells.runs > 0))


def is_balanced(counts: pd.DataFrame) -> bool:
    """Whether every model ran every task equally often, in each cell that has any runs."""
    full = counts.model.nunique() * counts.task.nunique() * counts.groupby(CELL).ngroups
    return len(counts) == full and counts.runs.nunique() == 1


def one_row_a_run(counts: pd.DataFrame) -> pd.DataFrame:
    """The counts written out, with a 0 or 1 in `success`."""
    position, success = _expand(counts)
    return counts[["model", "task", "dataset", *CELL]].iloc[position].assign(success=success).reset_index(drop=True)


def _expand(counts: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """For each run, the position of its row in `counts`, and 1 for a success or 0 for a failure."""
    sizes = np.column_stack([counts.successes, counts.runs - counts.successes]).ravel()
    return np.repeat(np.arange(len(counts)), counts.runs), np.repeat(np.tile([1, 0], len(counts)), sizes)


def _levels(counts: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    """Each factor's levels, with a study's own prompts after the bundled two."""
    levels = LEVELS | {"prompt": (*LEVELS["prompt"], *sorted(set(counts.prompt) - set(LEVELS["prompt"])))}
    return levels | {"language": (ALL,)} if (counts.language == ALL).all() else levels


def _contrasts(
    counts: pd.DataFrame, design: dict[str, tuple[str, ...]]
) -> Iterator[tuple[str, dict[str, int], dict[Cell, float]]]:
    """Each contrast's weights on the cells. They are empty if no condition has all the cells that it compares."""
    run = set.intersection(*(set(map(tuple, own[CELL].to_numpy())) for _, own in counts.groupby("model")))
    own_prompts = [_OWN + prompt for prompt in design["prompt"] if prompt not in LEVELS["prompt"]]
    for name in [*CONTRASTS, *own_prompts]:
        contrast = contrast_named(name)
        choices = [
            [contrast.weights[factor]] if factor in contrast.weights else [{level: 1} for level in levels]
            for factor, levels in design.items()
        ]
        conditions = [
            {cell: prod(own[level] for own, level in zip(factors, cell, strict=True)) for cell in product(*factors)}
            for factors in product(*choices)
        ]
        used = [condition for condition in conditions if run >= condition.keys()]
        weights = {cell: weight / len(used) for condition in used for cell, weight in condition.items()}
        yield name, {"conditions": len(used), "design_conditions": len(conditions)}, weights


def _is_shared(name: str, counts: pd.DataFrame) -> bool:
    """Whether this is self-repair that began with the chatbot's script. That can hardly do worse, so it has no test."""
    return name == "self_repair" and bool(counts.shared_first_attempt.any())


class _Regression:
    """Success on model-by-task effects and an effect for each cell but the first, which spans all interactions."""

    def __init__(
        self, counts: pd.DataFrame, cluster: str, *, by_model: bool = False, hidden_parameters: int = 0
    ) -> None:
        units = counts.groupby(["model", "task"]).ngroup().to_numpy()
        owners = counts.model if by_model else [POOLED] * len(counts)
        cells = list(zip(owners, map(tuple, counts[CELL].to_numpy()), strict=True))
        self.omitted = set({owner: (owner, cell) for owner, cell in cells}.values())
        effects = sorted(set(cells) - self.omitted)
        self.columns = {effect: units.max() + 1 + number for number, effect in enumerate(effects)}
        X = np.zeros((len(counts), units.max() + 1 + len(effects)))
        X[np.arange(len(counts)), units] = 1
        for row, cell in enumerate(cells):
            if cell in self.columns:
                X[row, self.columns[cell]] = 1

        # The estimates come from the counts, as they exist even where there are too few clusters to test them.
        gram = X.T @ (X * counts.runs.to_numpy()[:, None])
        inverse = np.linalg.pinv(gram, rtol=1e-11, hermitian=True)
        self.coefficients, self.identified = inverse @ X.T @ counts.successes.to_numpy(), inverse @ gram
        n, k, self.clusters = int(counts.runs.sum()), round(np.trace(self.identified)), counts[cluster].nunique()
        self.sizes = {"runs": n, "clusters": self.clusters, "parameters": k + hidden_parameters}
        self.boot = None
        if self.clusters > 1 and n > k + hidden_parameters:
            position, success = _expand(counts)
            self.boot = WildClusterBootstrap(success, X[position], counts[cluster].factorize()[0][position])
            self.inflation = np.sqrt((n - k) / (n - k - hidden_parameters))

    def row(self, weights: Mapping[Cell, float], owner: str = POOLED) -> np.ndarray:
        """The contrast as a weight for each column. Its weights sum to zero, so the omitted cell needs none."""
        row = np.zeros(len(self.coefficients))
        for cell, weight in weights.items():
            if (owner, cell) not in self.omitted:
                row[self.columns[owner, cell]] = weight
        return row

    def figures(self, row: np.ndarray, shared: bool, draws: Draws, seed: int, level: float | None) -> dict[str, Any]:
        found: dict[str, Any] = {**dict.fromkeys(FIGURES, np.nan), "note": "", "draws": "", **self.sizes}
        if not row.any() or np.abs(row @ self.identified - row).max() > 1e-6:
            return found | {"note": NOT_ESTIMABLE}
        found["estimate"] = _tidy(row @ self.coefficients, 12)
        if self.boot is None:
            return found | {"note": NO_CLUSTERS}
        try:
            with warnings.catch_warnings(action="ignore", category=BootstrapWarning):  # they become notes
                result = self.boot.test(row, draws=draws, seed=seed)
                found["se"] = _tidy(result.se * self.inflation, 14)
                if shared or not result.se:
                    return found | {"note": SHARED if shared else NO_VARIATION}
                ends = (np.nan, np.nan) if level is None else self.boot.interval(row, level, draws=draws, seed=seed)
        except ValueError as fault:
            raise CredError(str(fault)) from fault
        return found | {
            "p_value": result.p_value,
            "p_analytic": 2 * stdtr(self.clusters - 1, -abs(found["estimate"]) / found["se"]),
            "low": _tidy(ends[0], 7),
            "high": _tidy(ends[1], 7),
            "note": FEW_CLUSTERS if result.few_clusters else "",
            "draws": "exact" if result.exact else str(result.draws),
        }


def _tidy(value: float, digits: int) -> float:
    """`value` rounded, so that it is the same on every machine and a zero is not printed as -0.0."""
    return round(float(value), digits) + 0.0
