"""Projects on any number of fixed effects, without a dense matrix of their dummies."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, cg

from cred_utils.bootstrap.clustering import compact, indicators
from cred_utils.bootstrap.inputs import Array, Groups

# Up to this many levels beside those of the largest effect are solved directly, and more by conjugate gradients.
DIRECT_LEVELS = 1000
_ZERO = 1e-9  # an eigenvalue of the scaled Schur complement that is only rounding error


class FixedEffects:
    """D = [D1, D2] holds the weighted dummies, scaled to unit length. D1 is the effect with the most levels.

    D1'D1 is the identity, so only the Schur complement S = D2'D2 - D2'D1 D1'D2 is left to solve.
    """

    def __init__(self, effects: list[Groups], root_weights: Array) -> None:
        effects = sorted(effects, key=len, reverse=True)
        entries = [root_weights / np.sqrt(np.bincount(each.codes, root_weights**2))[each.codes] for each in effects]
        self.dummies = indicators(effects, entries)  # (N, L)
        self.split = self.rank = len(effects[0])
        self.operations = float(self.dummies.shape[1])  # roughly, in one solution
        if len(effects) == 1:
            return
        gram = indicators(effects[1:], entries[1:]).T.tocsr() @ self.dummies
        self.cross, self.own = compact(gram[:, : self.split]), gram[:, self.split :]  # D2'D1 and D2'D2
        self.operations += 2 * gram.nnz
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
        if self.dummies.shape[1] == self.split:
            return totals
        first = totals[: self.split]
        reduced = totals[self.split :] - self.cross @ first
        if self.inverse is None:
            second = np.column_stack([self._iterate(each, size) for each in reduced.T])
        else:
            second = self.inverse @ reduced
        return np.vstack([first - self.cross.T @ second, second])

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
