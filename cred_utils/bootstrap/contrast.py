"""The restrictions under test: their estimates and errors, and the map from bootstrap weights to a draw."""

from dataclasses import replace

import numpy as np

from cred_utils.bootstrap.clustering import Clustering, crosstab
from cred_utils.bootstrap.fit import Fit, lengths
from cred_utils.bootstrap.inputs import Array
from cred_utils.bootstrap.replicates import Absorbed, Replicates, ScoreMap

_FEW = 8  # effective clusters. Below this, and half the actual number, a contrast rests on few of them.
# Two statistics tie if rounding error could explain their difference. That allowance stays within these bounds.
_TIGHTEST_TIE, _LOOSEST_TIE = 1e-9, 1e-5


class Contrast:
    """q restrictions. The rows of `w` recombine them, so that their estimates have unit CR1 covariance.

    A `gap` (q,) is the distance of those estimates from a null, and so a vector of t statistics.
    """

    def __init__(self, fit: Fit, clustering: Clustering, R: Array, small_sample: float) -> None:
        if len(fit.null_space):
            scaled = R / fit.x_lengths
            if (np.abs(scaled @ fit.null_space.T).max(axis=1) > fit.null_space_error * lengths(scaled)).any():
                raise ValueError(
                    "The contrast is not estimable: it weights columns of X that are collinear, absorbed or empty."
                )
        self.fit, self.clustering, self.factors = fit, clustering, clustering.factors * small_sample
        rows = R @ fit.basis
        row_lengths = lengths(rows)
        rows, self.scale = rows / row_lengths[:, None], row_lengths * fit.y_length
        self.estimate = rows @ fit.coefficients * self.scale
        scores = fit.by_error_cluster.scores @ rows.T  # (H, q)
        squares = scores**2
        variance = np.where(squares.sum(axis=0) > fit.noise**2, self.factors @ squares, 0)
        self.se = np.sqrt(np.where(variance >= 0, variance, np.nan)) * self.scale

        left, singular, self.axes = _svd(rows)  # axes (q, k) are orthonormal, and span the restrictions
        if len(singular) < len(rows) or singular[-1] < 1e-9:
            raise ValueError("The rows of R are linearly dependent. Drop those that the others imply.")
        self.to_axes = (left / singular).T
        leverage = np.array([fit.by_error_cluster.leverage(axis) for axis in self.axes])  # (q, H, k)
        shares = np.einsum("qhk,qk->h", leverage, self.axes) / len(rows)
        effective = 1 / np.add.reduceat(shares**2, clustering.starts)
        counts = [(float(each), len(groups)) for each, groups in zip(effective, clustering.dimensions, strict=False)]
        few = [(each, actual) for each, actual in counts if each < min(_FEW, actual / 2) - 1e-6]
        self.few_clusters = bool(few)
        self.effective_clusters, self.actual_clusters = min(few or counts)

        left, singular, right = _svd(fit.by_error_cluster.scores @ self.axes.T)
        self.varies = self.defined = bool(singular[-1] > fit.noise)
        if not self.varies:
            return
        self.whitening = right / (singular[:, None] * self.factors[0] ** 0.5)  # (q, q)
        if clustering.is_two_way:
            values, vectors = np.linalg.eigh(left.T @ (self.factors[:, None] / self.factors[0] * left))
            self.defined = bool(values[0] > 1e-9)
            if not self.defined:
                return
            self.whitening = (vectors / np.sqrt(values)).T @ self.whitening
        self.w = self.whitening @ self.axes
        self.axis_leverage = leverage
        self.leverage = (self.whitening @ leverage.reshape(len(rows), -1)).reshape(leverage.shape)
        self.tolerance = min(max(_TIGHTEST_TIE, fit.noise / singular[-1]), _LOOSEST_TIE)
        self.order = self._order(rows, scores, shares)

    def _order(self, rows: Array, scores: Array, shares: Array) -> Array:
        """The bootstrap clusters in order of their data, so that ids and row order cannot change who gets a draw."""
        own = self.fit.by_bootstrap_cluster.scores
        if self.clustering.is_plain:
            keys = np.array([np.square(own).sum(axis=1), shares, *scores.T])
        else:
            ones = np.ones(len(self.clustering.bootstrap.codes))
            around = self.clustering.bootstrap_dummies(ones).T @ (self.clustering.error_dummies(ones) @ scores)
            keys = np.array([*around.T, np.square(own).sum(axis=1), *(rows @ own.T)])
        return np.lexsort(np.round(keys / lengths(keys)[:, None], 7))

    def under(self, null: Array) -> tuple[Array, Replicates]:
        """The sample's gap from `null`, and the draws from the residuals of the fit with that null imposed."""
        distance = self.to_axes @ ((self.estimate - null) / self.scale)
        return self.whitening @ distance, self.replicates(1.0, distance)

    def along_line(self) -> Replicates:
        """For one restriction. The first row gives the draws at a gap of 0, and the second their change with it."""
        fixed, slope = self.replicates(1.0, np.zeros(1)), self.replicates(0.0, 1 / self.whitening[0])
        return replace(fixed, numerators=np.vstack([fixed.numerators, slope.numerators]), maps=fixed.maps + slope.maps)

    def replicates(self, multiple: float, distance: Array) -> Replicates:
        """The draws from the residuals multiple * u + Z @ shift, where the shift is `distance` (q,) along the axes."""
        fit, clustering, projection, shift = self.fit, self.clustering, self.fit.projection, distance @ self.axes
        if clustering.is_plain:
            moved = np.einsum("q,qgk->gk", distance, self.axis_leverage)
        else:
            moved = fit.by_bootstrap_cluster.leverage(shift)
        scores = (multiple * fit.by_bootstrap_cluster.scores + moved)[self.order].T  # (k, G)
        numerators = self.w @ scores
        if fit.rows is None or (clustering.is_plain and not projection):
            parts = zip(numerators, self.leverage, strict=True)
            maps = [ScoreMap(a, leverage[self.order], scores) for a, leverage in parts]
        else:
            Z, u = fit.rows
            residuals = multiple * u + Z @ shift
            E, maps = clustering.bootstrap_dummies(residuals), []
            right = crosstab(E, projection.dummies)[self.order].T if projection else None
            for w, a, leverage in zip(self.w, numerators, self.leverage, strict=True):
                C, absorbed = clustering.error_dummies(Z @ w), None
                rows = self.order if clustering.is_plain else slice(None)  # so that a diagonal stays one
                direct = a if clustering.is_plain else crosstab(C, E)[:, self.order]
                if projection:
                    sizes = float(np.linalg.norm(w)), float(np.linalg.norm(residuals))
                    absorbed = Absorbed(crosstab(C, projection.dummies)[rows], projection, right, *sizes)
                maps.append(ScoreMap(direct, leverage[rows], scores, absorbed))
        return Replicates(numerators, maps, self.factors, self.tolerance)


def _svd(matrix: Array) -> tuple[Array, Array, Array]:
    """The thin singular value decomposition. For one row or column, it saves the time of a call to LAPACK."""
    if min(matrix.shape) > 1:
        return np.linalg.svd(matrix, full_matrices=False)
    length, one = np.array([np.vdot(matrix, matrix) ** 0.5]), np.array([[1.0]])
    unit = matrix / (length[0] or 1)
    return (one, length, unit) if len(matrix) == 1 else (unit, length, one)
