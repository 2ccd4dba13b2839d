"""Each draw's estimates and CR1 covariance, as linear and quadratic functions of its weights."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement, product
from typing import Any, NamedTuple

import numpy as np

from cred_utils.bootstrap.effects import Projection
from cred_utils.bootstrap.inputs import EPS, Array

_MOST_AT_ONCE, _MOST_KEPT = 2**22, 2**25  # numbers in an intermediate result, and in a matrix that is kept


class Absorbed(NamedTuple):
    """The factors of C'P E, where P projects on the absorbed dummies D."""

    left: Any  # C'D (H, L)
    projection: Projection
    right: Any  # D'E (L, G)
    left_size: float  # the length of C's entries
    right_size: float  # the length of E's entries


@dataclass(frozen=True)
class ScoreMap:
    """The (H, G) matrix A of one restriction, in factors: A = C'(I - ZZ' - P)E.

    Column g of E (N, G) holds the restricted residuals of bootstrap cluster g. Column h of C (N, H) holds the weights
    that the estimate gives to the outcomes of error cluster h.
    """

    direct: Any  # C'E, or just its diagonal if both have the same clusters
    leverage: Array  # C'Z (H, k)
    scores: Array  # Z'E (k, G)
    absorbed: Absorbed | None = None

    def __matmul__(self, v: Array) -> Array:
        result = self.direct[:, None] * v if self.direct.ndim == 1 else self.direct @ v
        result -= self.leverage @ (self.scores @ v)
        if self.absorbed:
            left, projection, right, _, size = self.absorbed
            for block in _blocks(v.shape[1], right.shape[0]):
                result[:, block] -= left @ projection.solve(right @ v[:, block], size * np.abs(v).max())
        return result

    @property
    def T(self) -> "ScoreMap":
        absorbed = None
        if self.absorbed:
            left, projection, right, left_size, right_size = self.absorbed
            absorbed = Absorbed(right.T, projection, left.T, right_size, left_size)
        return ScoreMap(self.direct.T, self.scores.T, self.leverage.T, absorbed)

    def fastest(self) -> "Array | ScoreMap":
        """A as an array, if a product with that takes less time than one with its factors."""
        (h, k), g = self.leverage.shape, self.scores.shape[1]
        # In the time of one step of a dense product. An entry of a sparse product takes about 8, and a new row 32.
        operations = (32 + k) * (h + g)
        if self.absorbed:
            operations += 8 * int(
                self.absorbed.left.size + self.absorbed.projection.operations + self.absorbed.right.size
            )
        if h * g > min(operations, _MOST_KEPT):
            return self
        return self @ np.eye(g) if g <= h else np.ascontiguousarray((self.T @ np.eye(h)).T)

    def is_sign_flip(self) -> bool:
        """Whether Av is a * v less its mean, as when every cluster has the same design.

        For v of +1 and -1, |t*| then rises with |a'v|, which alone decides the test.
        """
        a = self.direct
        if a.ndim > 1 or len(a) > 256:
            return False
        removed = np.diag(a) - self @ np.eye(len(a)) if self.absorbed else self.leverage @ self.scores
        return bool(np.abs(removed - a / len(a)).max() <= 1e-11 * np.abs(a).max())


@dataclass(frozen=True)
class Replicates:
    """The draws from one vector of residuals. Two statistics tie if they are within a relative `tolerance`."""

    numerators: Array  # (q, G): a draw's estimates, less the null, are numerators @ v
    maps: list[ScoreMap]  # one for each restriction
    factors: Array  # (H,) CR1's factor for each squared score. It is negative for two-way intersections.
    tolerance: float

    @property
    def is_two_way(self) -> bool:
        return bool(self.factors[-1] < 0)

    def quadratic_forms(self) -> Array:
        """Q (q, q, G, G), where v'Q[i, j]v is a draw's covariance of estimates i and j."""
        (q, g), matrices = self.numerators.shape, [each.fastest() for each in self.maps]
        forms, identity = np.empty((q, q, g, g)), np.eye(g)
        for j, block in product(range(q), _blocks(g, len(self.factors))):
            scores = self.factors[:, None] * (matrices[j] @ identity[:, block])
            forms[:, j, :, block] = [each.T @ scores for each in matrices]
        return forms

    def covariances(self) -> tuple[Callable[[Array], Array], Array]:
        """A function from weights (G, n) to the draws' covariances (q, q, n), and bounds on its rounding error."""
        (q, g), h, is_two_way = self.numerators.shape, len(self.factors), self.is_two_way
        if is_two_way and g < h and (q * g) ** 2 <= _MOST_AT_ONCE:
            forms = self.quadratic_forms()
            return lambda v: np.einsum("ijgn,gn->ijn", forms @ v, v), rounding_error(forms)
        matrices = [each.fastest() for each in self.maps]

        def from_scores(v: Array) -> Array:
            result = np.empty((q, q, v.shape[1]))
            for block in _blocks(v.shape[1], h):
                scores = [each @ v[:, block] for each in matrices]
                weighted = [self.factors[:, None] * each for each in scores] if is_two_way else scores
                for i, j in combinations_with_replacement(range(q), 2):
                    result[i, j, block] = result[j, i, block] = np.einsum("hn,hn->n", scores[i], weighted[j])
            return result if is_two_way else self.factors[0] * result

        return from_scores, np.zeros((q, q))


def rounding_error(forms: Array) -> Array:
    """A bound on the rounding error in v'Qv for each matrix Q of a stack, for weights of about unit size."""
    return 16 * EPS * np.abs(forms).sum(axis=(-2, -1))


def _blocks(columns: int, rows: int) -> Iterator[slice]:
    step = max(1, _MOST_AT_ONCE // rows)
    return (slice(start, start + step) for start in range(0, columns, step))
