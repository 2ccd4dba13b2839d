"""Least squares, with the sums within clusters that the bootstrap needs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from cred_utils.bootstrap.clustering import Clustering
from cred_utils.bootstrap.effects import FixedEffects, Projection
from cred_utils.bootstrap.inputs import EPS, Array, Groups

_BLOCK = 2**18  # numbers handled at a time, so that they stay in the processor's cache
_COLLINEAR = 1e-11  # a singular value of X, with columns of unit length, that is only rounding error
_MOST_INFLATION = 1e5  # of variances by collinearity. Beyond it the normal equations lose too many digits.


@dataclass(frozen=True)
class Sums:
    """Sums over the rows of each cluster g. Both have a row for each cluster, and k columns."""

    scores: Array  # Z_g'u_g
    leverage: Callable[[Array], Array]  # takes w, and gives Z_g'Z_g w


@dataclass(frozen=True, kw_only=True)
class Fit:
    """Least squares of y / y_length on Z = X @ basis, whose columns are orthonormal. Its residuals are u."""

    basis: Array  # (columns of X, k)
    coefficients: Array  # (k,)
    by_error_cluster: Sums
    by_bootstrap_cluster: Sums
    y_length: float
    x_lengths: Array
    noise: float  # a bound on the rounding error in a score
    null_space: Array  # orthonormal rows: the directions in which X / x_lengths is collinear
    null_space_error: float = 0.0
    rows: tuple[Array, Array] | None = None  # Z and u
    absorbed_rank: int = 0
    projection: Projection | None = None  # on the absorbed effects that a draw must be cleared of again


def least_squares(y: Array, X: Array, weights: Array | None, absorbed: list[Groups], clustering: Clustering) -> Fit:
    if clustering.is_plain and not absorbed:
        weighted = (y, X) if weights is None else (y * np.sqrt(weights), X * np.sqrt(weights)[:, None])
        if fit := _fit_by_sums(*weighted, clustering.bootstrap):
            return fit
    return _fit_by_rows(y, X, np.ones(len(y)) if weights is None else np.sqrt(weights), absorbed, clustering)


def _fit_by_sums(y: Array, X: Array, clusters: Groups) -> Fit | None:
    """One pass over the rows, with no copy of X. None if normal equations would lose digits or take more room."""
    (n, k), g = X.shape, len(clusters)
    if g * max(k, 16) > max(n, 2**12):
        return None
    grams, moments, step = np.zeros((g, k, k)), np.zeros((g, k)), max(_BLOCK // k, 128 * g)
    with np.errstate(all="ignore"):
        for start in range(0, n, step):
            ids, rows, outcome = (each[start : start + step] for each in (clusters.codes, X, y))
            rows, order = np.ascontiguousarray(rows), np.argsort(ids, kind="stable")
            outcome, ends = outcome[order], np.cumsum(np.bincount(ids, minlength=g)).tolist()
            for cluster, (first, last) in enumerate(zip([0, *ends], ends, strict=False)):
                if last > first:
                    block = rows.take(order[first:last], axis=0)
                    grams[cluster] += block.T @ block
                    moments[cluster] += outcome[first:last] @ block
        gram = grams.sum(axis=0)
        x_lengths, y_length = np.sqrt(gram.diagonal()), float(np.sqrt(y @ y))
    if not (np.all((x_lengths > 1e-100) & (x_lengths < 1e100)) and 1e-100 < y_length < 1e100):
        return None
    root, failed = lapack.dpotrf(gram / np.outer(x_lengths, x_lengths))
    if failed:
        return None
    inverse = lapack.dtrtri(root)[0]
    basis, inflation = inverse / x_lengths[:, None], float(np.square(inverse).sum())
    coefficients = moments.sum(axis=0) @ basis / y_length
    if not (inflation < _MOST_INFLATION and 1 - coefficients @ coefficients > 1 / _MOST_INFLATION):
        return None

    def leverage(w: Array) -> Array:
        return (grams.reshape(-1, k) @ (basis @ w)).reshape(g, k) @ basis

    sums = Sums(moments @ basis / y_length - leverage(coefficients), leverage)
    return Fit(
        basis=basis,
        coefficients=coefficients,
        by_error_cluster=sums,
        by_bootstrap_cluster=sums,
        y_length=y_length,
        x_lengths=x_lengths,
        noise=16 * EPS * inflation,
        null_space=np.empty((0, k)),
    )


def _fit_by_rows(y: Array, X: Array, root_weights: Array, absorbed: list[Groups], clustering: Clustering) -> Fit:
    """The general fit, which holds copies of X."""
    for name, finite in (("y", np.isfinite(y)), ("X", np.isfinite(X).all(axis=1))):
        if not finite.all():
            raise ValueError(
                f"{name} is missing or infinite in {(~finite).sum()} rows, first at position {finite.argmin()}. "
                "Drop those rows from every input."
            )
    effects = FixedEffects(absorbed, root_weights) if absorbed else None
    y, scaled, sizes = y * root_weights, np.multiply(X, root_weights[:, None], order="F"), []
    for values in (y, *scaled.T):
        sizes.append(float(lengths(values)))
        values /= sizes[-1]
        if effects:
            effects.residualize(values)
    Z, singular, directions, null_space, null_space_error = _orthonormalize(scaled, X)
    coefficients = y @ Z
    residuals = y - Z @ coefficients
    residuals -= Z @ (residuals @ Z)

    def sums(dummies: Callable[[Array], Array]) -> Sums:
        return Sums(dummies(residuals).T @ Z, lambda w: dummies(Z @ w).T @ Z)

    errors, x_lengths = sums(clustering.error_dummies), np.array(sizes[1:])
    amplification = np.linalg.norm(coefficients / singular) + np.linalg.norm(residuals) / singular[-1]
    return Fit(
        basis=directions.T / singular / x_lengths[:, None],
        coefficients=coefficients,
        by_error_cluster=errors,
        by_bootstrap_cluster=errors if clustering.is_plain else sums(clustering.bootstrap_dummies),
        y_length=sizes[0],
        x_lengths=x_lengths,
        noise=float(16 * EPS * (1 + max(1, singular[0]) * amplification)),
        null_space=null_space,
        null_space_error=null_space_error,
        rows=(Z, residuals),
        absorbed_rank=effects.rank if effects else 0,
        projection=effects.projection(clustering.bootstrap if clustering.is_plain else None) if effects else None,
    )


def _orthonormalize(scaled: Array, X: Array) -> tuple[Array, Array, Array, Array, float]:
    """The singular value decomposition of `scaled` without its collinear part, then the null space and its error."""
    n, k = scaled.shape
    squares, vectors = np.linalg.eigh(scaled.T @ scaled)
    if squares[0] > max(1e-3 * squares[-1], 1e-10):  # so well conditioned that the cross products lose nothing
        singular, vectors = np.sqrt(squares[::-1]), vectors[:, ::-1]
        return scaled @ (vectors / singular), singular, vectors.T, np.empty((0, k)), 0.0
    Z, singular, directions = np.linalg.svd(scaled, full_matrices=n < k)
    singular = np.pad(singular, (0, k - len(singular)))
    rounding = np.abs(directions) @ [_rounding_error(each) for each in X.T]
    kept = singular > _COLLINEAR * max(1, singular[0]) + rounding
    if not kept.any():
        raise ValueError("X holds only zeros, or only columns that the absorbed effects explain.")
    error = min(1e-3, 1e-7 + 10 * singular[~kept].max(initial=0) / singular[kept][-1])
    return Z.compress(kept[: Z.shape[1]], axis=1), singular[kept], directions[kept], directions[~kept], error


def _rounding_error(values: Array) -> float:
    """The relative error of a column that was once stored as float32, whatever its type is now, and otherwise 0.

    Whole numbers below 2^24, and short fractions such as 2000.25, fit in a float32 without having been rounded.
    """
    with np.errstate(over="ignore"):
        single = values.astype(np.float32)
    if not np.array_equal(single, values):
        return 0.0
    uses_last_bits = single.view(np.uint32) % 8 != 0
    is_whole = (single == np.round(single)) & (np.abs(single) < 2**24)
    return float(np.finfo(np.float32).eps) if (uses_last_bits & ~is_whole).any() else 0.0


def lengths(rows: Array) -> Array:
    """Euclidean lengths that cannot overflow. A row of zeros gets 1, so that it can be divided by."""
    with np.errstate(over="ignore", under="ignore"):
        plain = np.sqrt(np.vecdot(rows, rows))
    if plain.min() > 1e-100 and plain.max() < 1e100:
        return plain
    largest = np.abs(rows).max(axis=-1, keepdims=True)
    scaled = np.linalg.norm(rows / np.where(largest > 0, largest, 1), axis=-1)
    return np.where(scaled > 0, scaled * largest[..., 0], 1)
