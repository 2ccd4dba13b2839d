"""Projects on any number of fixed effects, without a dense matrix of their dummies."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, cg

from cred_utils.bootstrap.clustering import crosstab, dummies
from cred_utils.bootstrap.inputs import Array, Groups

# Up to this many levels beside those of the largest effect are solved directly, and more by conjugate gradients.
DIRECT_LEVELS = 1000
_ZERO = 1e-9  # an eigenvalue of the scaled Schur complement that is only rounding error


class Projection(NamedTuple):
    """P x is dummies @ solve(dummies.T @ x, the length of x)."""

    dummies: Any
    solve: Callable[[Array, float], Array]
    operations: float  # roughly, in one solution


class FixedEffects:
    """D = [D1, D2] holds the weighted dummies, scaled to unit length. D1 is the effect with the most levels.

    D1'D1 is the identity, so only the Schur complement S = D2'D2 - D2'D1 D1'D2 is left to solve.
    """

    def __init__(self, effects: list[Groups], root_weights: Array) -> None:
        effects = sorted(effects, key=len, reverse=True)
        entries = [root_weights / np.sqrt(np.bincount(each.codes, root_weights**2))[each.codes] for each in effects]
        self.dummies = dummies(effects, entries)  # (N, L)
        self.others = dummies(effects[1:], entries[1:]) if len(effects) > 1 else None  # D2
        self.largest = effects[0]
        self.split = self.rank = len(self.largest)
        self.operations = float(self.dummies.shape[1])
        if self.others is None:
            return
        self.cross = crosstab(self.others, dummies(effects[:1], entries[:1]))  # D2'D1
        self.own = sparse.csr_array(crosstab(self.others, self.others))  # D2'D2
        self.operations += 2 * self.cross.size
        self.inverse = None
        if self.own.shape[0] <= DIRECT_LEVELS:
            values, vectors = np.linalg.eigh(self.own.toarray() - self.cross @ self.cross.T)
            kept = values > _ZERO
            self.inverse = (vectors[:, kept] / values[kept]) @ vectors[:, kept].T
            self.rank += int(kept.sum())
        else:
            self.operations *= 100
            diagonal = 1 - (self.cross * self.cross).sum(axis=1)
            self.preconditioner = sparse.diags_array(1 / np.where(diagonal > _ZERO, diagonal, 1))
            for position, effect in enumerate(effects[1:], 1):
                self.rank += len(effect) - max(_connected_sets(effect, other) for other in effects[:position])

    def solve(self, totals: Array, size: float) -> Array:
        """Coefficients b with D'D b = totals, for (L, n) totals D'x. `size` bounds the length of a column of x."""
        if self.others is None:
            return totals
        first = totals[: self.split]
        second = self.solve_reduced(totals[self.split :] - self.cross @ first, size)
        return np.vstack([first - self.cross.T @ second, second])

    def solve_reduced(self, totals: Array, size: float) -> Array:
        """The coefficients of D2 alone, from the totals D2'x of columns x that are orthogonal to D1."""
        if self.inverse is None:
            return np.column_stack([self._iterate(each, size) for each in totals.T])
        return self.inverse @ totals

    def projection(self, clusters: Groups | None) -> Projection | None:
        """The projection of residuals that are cut up by `clusters`, or in any other way if that is None.

        If D1 is nested in the clusters, each piece is still orthogonal to it. That leaves D2, or nothing.
        """
        if clusters is None or not self.largest.is_nested_in(clusters):
            return Projection(self.dummies, self.solve, self.operations)
        return Projection(self.others, self.solve_reduced, self.operations) if self.others is not None else None

    def residualize(self, values: Array) -> None:
        """Take the effects out of one column, in place. A second pass removes what rounding left of large ones."""
        for _ in range(2):
            totals = (self.dummies.T @ values)[:, None]
            values -= self.dummies @ self.solve(totals, float(np.linalg.norm(values)))[:, 0]

    def _iterate(self, reduced: Array, size: float) -> Array:
        transposed = self.cross.T
        schur = LinearOperator(self.own.shape, lambda b: self.own @ b - self.cross @ (transposed @ b), dtype=float)
        solution, failed = cg(schur, reduced, rtol=0, atol=1e-12 * size, M=self.preconditioner)
        if failed:
            raise ValueError("The absorbed effects are too weakly connected to be solved. Absorb fewer of them.")
        return solution


def _connected_sets(one: Groups, other: Groups) -> int:
    """How many sets of levels no row links. Each makes one of the two effects' dummies redundant."""
    ends, size = (one.codes, other.codes.astype(np.int64) + len(one)), len(one) + len(other)
    links = sparse.coo_array((np.ones(len(one.codes), dtype=bool), ends), shape=(size, size))
    return int(connected_components(links, directed=False)[0])
