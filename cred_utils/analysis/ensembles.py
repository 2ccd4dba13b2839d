"""Ensembles under the OR rule: an error is detected if any member detects it."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import comb
from sklearn.model_selection import GroupShuffleSplit

from cred_utils.analysis.results import Results, count
from cred_utils.errors import CredError

_FIRST = 1e6  # lifts a free member's score above any that has a price


@dataclass(frozen=True, kw_only=True)
class Library:
    """The candidates. The columns of `caught` are in the order that breaks ties: by cost, then name."""

    caught: pd.DataFrame
    costs: pd.Series
    hosts: pd.Series
    by_cost: bool

    @classmethod
    def of(cls, caught: pd.DataFrame, costs: pd.Series, hosts: pd.Series, *, by: str = "auto") -> "Library":
        """`by` is cost, size, or auto: cost if any candidate has a price above zero. Cost leaves out the unpriced."""
        if by not in {"auto", "cost", "size"}:
            raise CredError(f"An ensemble is selected by cost, size or auto, not by '{by}'.")
        costs = costs[caught.columns].sort_index().sort_values(kind="stable")
        if by == "cost" and not (costs > 0).any():
            raise CredError("No configuration has a price above zero, so select by size.")
        by_cost = by != "size" and bool((costs > 0).any())
        costs = costs.dropna() if by_cost else costs
        return cls(caught=caught[costs.index], costs=costs, hosts=hosts[caught.index], by_cost=by_cost)

    @property
    def prices(self) -> np.ndarray:
        """What selection charges for each member: its cost, or 1 when selecting by size."""
        return self.costs.to_numpy() if self.by_cost else np.ones(len(self.costs))

    def recall(self, members: list[str]) -> float:
        return float(self.caught[members].any(axis=1).mean())

    def cost(self, members: list[str]) -> float:
        return float(self.costs[members].sum(skipna=False))

    def split(self, *, splits: int, held_out: float, seed: int) -> list[tuple["Library", "Library"]]:
        """Pairs of training and held-out errors that share no host. One host cannot be split, and gives none."""
        if splits < 1 or not 0 < held_out < 1:
            raise CredError("Use at least one split, and a held-out share between 0 and 1, such as 0.3.")
        if (hosts := self.hosts.nunique()) < 2:
            return []
        held = min(max(round(held_out * hosts), 1), hosts - 1)
        splitter = GroupShuffleSplit(splits, test_size=held, random_state=seed)
        return [(self._on(train), self._on(test)) for train, test in splitter.split(self.caught, groups=self.hosts)]

    def _on(self, rows: np.ndarray) -> "Library":
        return replace(self, caught=self.caught.iloc[rows], hosts=self.hosts.iloc[rows])


def library_of(results: Results, *, by: str = "auto") -> Library:
    """The capability sample, without a union whose parts are in it."""
    names = results.parts(results.capability)
    return Library.of(results.detections(names), results.costs(names), results.errors.host, by=by)


def draw_subsets(candidates: int, subsets: int, share: float, seed: int) -> np.ndarray:
    """Which candidates (columns) each subset (row) holds. All come up equally often, so that luck wins no vote.

    A subset holds at least two, since one alone would win its vote unopposed.
    """
    if subsets < 1 or not 0 < share <= 1:
        raise CredError("Use at least one subset, with a share of the library above 0 and up to 1, such as 0.5.")
    rng, offered = np.random.default_rng(seed), np.zeros((subsets, candidates), bool)
    size = max(2, math.ceil(share * candidates))
    if subsets * size < candidates:
        raise CredError(
            f"Some of the {candidates} candidates would be in no subset. "
            f"Use at least {math.ceil(candidates / size)} subsets, or a larger share of the library."
        )
    for subset in offered:
        subset[np.lexsort((rng.random(candidates), offered.sum(axis=0)))[:size]] = True
    return offered


def forward_selection(hits: np.ndarray, prices: np.ndarray, offered: np.ndarray) -> np.ndarray:
    """The step, from 1, at which each subset (row) takes each candidate (column), or infinity if it never does.

    A step takes the free candidate with the largest gain, or else the largest gain for its price. All the subsets
    advance together, with one matrix product a step.
    """
    missed, steps = np.ones((len(offered), len(hits))), np.full(offered.shape, np.inf)
    worth = np.where(prices > 0, -np.log(np.where(prices > 0, prices, 1)), _FIRST)
    for step in range(1, len(prices) + 1):
        gains = (missed @ hits) * offered
        if not (going := np.flatnonzero(gains.any(axis=1))).size:
            break
        with np.errstate(divide="ignore"):
            taken = (np.log(gains[going]) + worth).round(9).argmax(axis=1)
        steps[going, taken] = step
        missed[going] *= 1 - hits.T[taken]
    return steps


def select(library: Library, *, subsets: int = 50, share: float = 0.5, vote: str = "stepwise", seed: int) -> list[str]:
    """Members in the order of the subsets' votes, free ones first and none without a gain.

    Under `total`, a subset votes for all that it took. Under `stepwise`, the k-th place goes by the subsets' first
    k steps, so a dear model that every subset takes last does not come early.

    A library that has no more than `subsets` different subsets is small, and is searched whole. A vote among a few
    subsets would turn on which of them happened to be drawn once more than the others.
    """
    if vote not in {"stepwise", "total"}:
        raise CredError(f"The vote is stepwise or total, not '{vote}'.")
    hits, prices = library.caught.to_numpy(float), library.prices
    offered = draw_subsets(len(prices), subsets, share, seed)
    if comb(len(prices), offered[0].sum()) <= subsets:
        offered = np.ones((1, len(prices)), bool)
    steps = forward_selection(hits, prices, offered)
    total, missed = np.isfinite(steps).sum(axis=0), np.ones(len(hits))
    members: list[str] = []
    while (useful := (missed @ hits > 0) & (total > 0)).any():
        votes = (steps <= len(members) + 1).sum(axis=0) if vote == "stepwise" else total
        taken = np.lexsort((-total, -votes, prices > 0, ~useful))[0]
        members.append(library.caught.columns[taken])
        missed *= 1 - hits[:, taken]
    return members


def held_out_paths(
    splits: list[tuple[Library, Library]], *, subsets: int = 50, share: float = 0.5, vote: str = "stepwise", seed: int
) -> pd.DataFrame:
    """For each split and size, the ensemble chosen on the training errors and its recall on both sides.

    A split whose selection has ended keeps its last ensemble, so `members` can be below `size`, which runs to at
    least five. `random` is the expected held-out recall of `size` members drawn blindly from the library.
    """
    orders = [select(train, subsets=subsets, share=share, vote=vote, seed=seed) for train, _ in splits]
    rows = []
    for number, ((train, test), order) in enumerate(zip(splits, orders, strict=True), 1):
        misses = (~test.caught).sum(axis=1).to_numpy()
        for size in range(1, max(min(5, len(test.costs)), *map(len, orders)) + 1):
            members = order[:size]
            random = 1 - comb(misses, size).mean() / comb(len(test.costs), size)
            recalls = train.recall(members), test.recall(members), random
            rows.append((number, size, len(members), train.cost(members), *recalls))
    return pd.DataFrame(rows, columns=["split", "size", "members", "cost_usd", "training", "held_out", "random"])


def mean_path(paths: pd.DataFrame) -> pd.DataFrame:
    """`held_out_paths` averaged over the splits at each size. `low` and `high` are the range of held-out recall."""
    path = paths.drop(columns="split").groupby("size").mean(skipna=False)
    path[["low", "high"]] = paths.groupby("size").held_out.agg(["min", "max"])
    return path


def best_single(splits: list[tuple[Library, Library]]) -> float:
    """The mean held-out recall of the one configuration that does best in training."""
    return float(np.mean([test.recall([str(train.caught.mean().idxmax())]) for train, test in splits]))


def split_note(splits: list[tuple[Library, Library]]) -> str:
    """A sentence for a subtitle, on how the hosts were split."""
    training, held = (side.hosts.nunique() for side in splits[0])
    return f"Means of {count(len(splits), 'split')}, with {held} of {training + held} hosts held out."


def reading_load(results: Results, members: list[str]) -> pd.DataFrame:
    """Findings a paper as each member joins: `emitted`, and `distinct` once those on one spot are read as one."""
    found = results.scored_findings(members)
    found = found.assign(
        joins=found.configuration.map(members.index).astype(int), place=found.place.fillna(found.finding)
    )
    joins = {"emitted": found.joins, "distinct": found.groupby(["host", "arm", "place"]).joins.min()}
    counts = {name: np.bincount(each, minlength=len(members)).cumsum() for name, each in joins.items()}
    return pd.DataFrame(counts, index=pd.Index(members, name="member")) / len(results.instances())


def miss_correlations(results: Results, names: list[str]) -> pd.DataFrame:
    """The phi coefficient of each pair's misses, ordered by lab. It is NaN for one that misses all or nothing."""
    order = results.configurations.loc[names].sort_index().sort_values("lab", kind="stable").index
    return (~results.detections(list(order))).corr()


def correlation_by_kinship(correlations: pd.DataFrame, configurations: pd.DataFrame) -> pd.DataFrame:
    """The mean correlation of pairs with a known lab. Pairs that share a model stand apart from their lab's."""
    known = configurations.loc[correlations.index].dropna(subset="lab")
    first, second = np.triu_indices(len(known), 1)
    same = [known[column].to_numpy()[first] == known[column].to_numpy()[second] for column in ("model", "lab")]
    kinship = np.select(same, ["same model", "same lab, other model"], "different labs")
    pairs = pd.Series(correlations.loc[known.index, known.index].to_numpy()[first, second]).dropna()
    return pairs.groupby(kinship[pairs.index]).agg(pairs="size", correlation="mean").rename_axis("kinship")
