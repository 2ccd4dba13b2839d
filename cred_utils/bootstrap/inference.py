"""Tests and intervals: the class that users call."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, Self, get_args

import numpy as np
from scipy import special

from cred_utils.bootstrap import pvalues
from cred_utils.bootstrap.clustering import Clustering
from cred_utils.bootstrap.contrast import Contrast
from cred_utils.bootstrap.fit import least_squares
from cred_utils.bootstrap.inputs import Array, column, factorize, id_columns, numbers, restrictions
from cred_utils.bootstrap.weights import Weights, random_weights

Draws = int | Literal["auto", "exact"]

DEFAULT_DRAWS = 9999
_QUICK = 24  # the most clusters whose signs are enumerated by default


class BootstrapWarning(UserWarning):
    """A test is undefined, or rests on few clusters."""


@dataclass(frozen=True, kw_only=True)
class Result:
    """In a joint test `estimate`, `se` and `t` hold one value for each row of R, and the p-values belong to `f`.

    `p_analytic` uses t(G-1) or F(q, G-1), where G is the smaller number of clusters if there are two dimensions.
    If `exact`, `draws` is the number of sign patterns.
    """

    estimate: Any
    se: Any
    t: Any
    f: float
    p_value: float
    p_analytic: float
    draws: int
    exact: bool
    effective_clusters: float
    few_clusters: bool


class WildClusterBootstrap:
    """Fits y on X once, for any number of tests. No intercept is added, though any absorbed effect includes one.

    Rows are matched by position, so pandas objects must share their index. A missing value is refused.

    Args:
        clusters: A column of ids, or two for two-way clustering. Several columns are a table or a list of columns.
        absorb: A column of ids for each fixed effect. The results are those of a fit with their dummies.
        bootcluster: The groups that share a weight: "rows", or ids nested in the clusters. Several columns are
            intersected. By default they are the clusters, in the dimension that has fewer.
        sample_weights: For weighted least squares. Rows of zero weight are dropped, and count in neither N nor G.
        count_nested: If False, CR1's K leaves out absorbed effects that are nested in the clusters, as fixest's
            default does. That changes `se`, `t`, `f` and `p_analytic`, but no bootstrap p-value or interval.
    """

    def __init__(
        self,
        y: Any,
        X: Any,
        clusters: Any,
        *,
        absorb: Any = None,
        bootcluster: Any = None,
        sample_weights: Any = None,
        count_nested: bool = True,
    ) -> None:
        self.names: list[Any] | None = list(X.columns) if hasattr(X, "columns") else None
        labelled = [y, X, sample_weights]
        y, X = column(y, "y"), numbers(X, "X")
        X = X[:, None] if X.ndim == 1 else X
        if X.ndim != 2 or not X.size or len(y) != len(X):
            raise ValueError(f"y has {len(y)} rows and X the shape {X.shape}. They must agree.")
        if isinstance(bootcluster, str) and bootcluster == "rows":
            bootcluster = np.arange(len(y))
        given = {"clusters": clusters, "absorb": absorb, "bootcluster": bootcluster}
        ids = {name: id_columns(each, len(y), name) for name, each in given.items()}
        indexes = [each.index for part in (labelled, *ids.values()) for each in part if hasattr(each, "iloc")]
        if not all(index.equals(indexes[0]) for index in indexes[1:]):
            raise ValueError("The inputs have different indexes. Align them, or pass arrays to match by row.")
        weights = None if sample_weights is None else column(sample_weights, "sample_weights")
        if weights is not None:
            if len(weights) != len(y) or not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
                raise ValueError("sample_weights needs a finite number, 0 or more, for each row, and some above 0.")
            if not (kept := weights > 0).all():
                y, X, weights = y[kept], X[kept], weights[kept]
                ids = {name: [each[kept] for each in columns] for name, columns in ids.items()}
        dimensions, absorbed, bootstrap = ([factorize(each, name) for each in ids[name]] for name in given)

        self._clustering = Clustering(dimensions, bootstrap)
        self._fit = least_squares(y, X, weights, absorbed, self._clustering)
        self.clusters = self._clustering.labels
        self.n_obs, self.n_clusters = len(y), min(map(len, dimensions))
        k = len(self._fit.coefficients)
        self.rank = k + self._fit.absorbed_rank
        if self.n_obs <= self.rank:
            raise ValueError(f"{len(y)} rows and {self.rank} parameters leave no residual. Add rows or drop columns.")
        counted = self.rank
        if absorbed and not count_nested:
            crossed = [each for each in absorbed if not any(map(each.is_nested_in, dimensions))]
            counted = min(self.rank, k + 1 + sum(len(each) - 1 for each in crossed))
        self._small_sample = (self.n_obs - 1) / (self.n_obs - counted)
        self._drawn: dict[tuple[str, int, int], list[Array]] = {}

    @classmethod
    def from_model(
        cls, model: Any, clusters: Any = None, *, bootcluster: Any = None, count_nested: bool = True
    ) -> Self:
        """From a least-squares fit of statsmodels, pyfixest or linearmodels, with its weights and fixed effects.

        `clusters` and `bootcluster` may name columns of the fit's data, and may still hold the rows that it dropped.
        By default the clusters are the fit's own. If the data were sorted or edited after the fit, so that ids can no
        longer be matched to its rows, `ValueError` is raised.
        """
        from cred_utils.bootstrap.fitted import read_model  # it imports pandas, which arrays do not need

        fit = read_model(model)
        if clusters is None and fit.clusters is None:
            raise ValueError("The model names no clusters. Pass `clusters`.")
        clusters = fit.clusters if clusters is None else fit.match(clusters)
        if bootcluster is not None and not (isinstance(bootcluster, str) and bootcluster == "rows"):
            bootcluster = fit.match(bootcluster)
        options = {"absorb": fit.absorb, "bootcluster": bootcluster, "sample_weights": fit.weights}
        boot = cls(fit.y, fit.X, clusters, count_nested=count_nested, **options)
        boot.names = [str(name) for name in fit.names]
        return boot

    def test(
        self, R: Any, null: Any = 0.0, *, weights: Weights = "rademacher", draws: Draws = "auto", seed: int = 1
    ) -> Result:
        """Test R'b = null, two-sided. Ties count, so p is never 0.

        Args:
            R: A weight for each column of X, a column's name, {name: weight}, or an equation such as "D - x = 0".
                A matrix, a list of those, or equations parted by commas give a joint test. Text that is a column's
                name is never read as an equation. A contrast that is not estimable raises `ValueError`.
            null: A number, or one for each row of R. Leave it out if an equation has a constant.
            weights: With five clusters or fewer, "rademacher" cannot reject at 5%, and "webb" can.
            draws: A number B gives p = (m + 1) / (B + 1), where m draws are at least as extreme as the sample.
                "exact" takes every pattern of Rademacher signs, and raises `ValueError` if there are too many.
                "auto" does so for up to 24 clusters, or fewer in a joint test, and otherwise takes 9,999 draws.
            seed: Decides the draws, together with the data. NumPy's global generator is not used.

        If the variance is zero, as with a constant outcome, or a two-way variance is negative, the statistics and
        p-values are NaN and a `BootstrapWarning` says why. Draws with a negative two-way variance are left out.
        """
        contrast, null = self._contrast(R, null)
        q = len(null)
        count = self._count(weights, draws, seed, q)
        self._warn(contrast, weights)
        f = p = np.nan
        if contrast.defined:
            gap, replicates = contrast.under(null)
            f = float(gap @ gap) / q
            if count is None:
                p = pvalues.exact_p(gap, replicates)
            else:
                drawn = self._weights(weights, count, seed)
                p = pvalues.sampled_p(gap, replicates, drawn, are_signs=weights == "rademacher")
        ratio = (contrast.estimate - null) / np.where(contrast.se > 0, contrast.se, np.nan)
        estimate, se, t = (each if q > 1 else each.item() for each in (contrast.estimate, contrast.se, ratio))
        return Result(
            estimate=estimate,
            se=se,
            t=t,
            f=f,
            p_value=float(p),
            p_analytic=float(special.fdtrc(q, self.n_clusters - 1, f)),
            draws=count or 2 ** len(self.clusters),
            exact=count is None,
            effective_clusters=contrast.effective_clusters,
            few_clusters=contrast.few_clusters,
        )

    def interval(
        self, R: Any, level: float = 0.95, *, weights: Weights = "rademacher", draws: Draws = "auto", seed: int = 1
    ) -> tuple[float, float]:
        """The lowest and highest null that `test` does not reject (p > 1 - level), under the same draws.

        Args:
            R: One contrast, in any form that `test` takes. An equation's constant is ignored, so "D - x = 1" gives
                the interval of D - x.
            level: A share, such as 0.95.
            weights, draws, seed: As in `test`.

        An end is infinite if a null 8,192 SEs away is not rejected, as with five clusters and Rademacher weights.
        Both are NaN where `test` has no p-value. The interval need not be symmetric about the estimate.
        """
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level}.")
        contrast, _ = self._contrast(R, 0.0)
        if len(contrast.estimate) > 1:
            raise ValueError("An interval is for one contrast. Pass the rows of R one at a time.")
        count = self._count(weights, draws, seed, 1)
        self._warn(contrast, weights)
        if not contrast.defined:
            return np.nan, np.nan
        if count is None:
            p_value = pvalues.exact_curve(contrast.along_line())
        else:
            p_value = pvalues.sampled_curve(contrast.along_line(), self._weights(weights, count, seed))
        alpha, estimate, se = round(1 - level, 12), contrast.estimate.item(), contrast.se.item()
        below = pvalues.last_accepted(lambda t: p_value(t) > alpha)
        above = pvalues.last_accepted(lambda t: p_value(-t) > alpha)
        return estimate - below * se, estimate + above * se

    def statistics(self, R: Any, signs: Any, null: Any = 0.0) -> Array:
        """The bootstrap t, or F in a joint test, for each row of `signs`: any weights, in the order of `clusters`.

        A draw whose two-way variance is negative gives a t of NaN, or an infinite F.
        """
        (contrast, null), signs = self._contrast(R, null), np.atleast_2d(numbers(signs, "signs"))
        if signs.shape[1:] != (len(self.clusters),):
            raise ValueError(f"signs needs a column for each of the {len(self.clusters)} clusters.")
        if not contrast.defined:
            return np.full(len(signs), np.nan)
        v, (_, replicates) = signs.T[contrast.order], contrast.under(null)
        estimates, covariances = replicates.numerators @ v, replicates.covariances()[0](v)
        if len(null) > 1:
            return pvalues.wald(estimates, covariances) / len(null)
        with np.errstate(divide="ignore", invalid="ignore"):
            return estimates[0] / np.sqrt(covariances[0, 0])

    def _contrast(self, R: Any, null: Any) -> tuple[Contrast, Array]:
        """The contrast, and a null for each of its rows."""
        R, constants = restrictions(R, self.names)
        R, null, columns = np.atleast_2d(numbers(R, "R")), numbers(null, "null"), len(self._fit.basis)
        if R.shape[1:] != (columns,) or not len(R):
            raise ValueError(f"R has the shape {R.shape}. It needs a weight for each of X's {columns} columns.")
        if not (np.isfinite(R).all() and R.any(axis=1).all()):
            raise ValueError("R has a missing weight, or a row of zeros.")
        if len(R) >= self.n_clusters:
            raise ValueError(f"{self.n_clusters} clusters can test at most {self.n_clusters - 1} restrictions at once.")
        if null.shape not in ((), (len(R),)) or not np.isfinite(null).all():
            raise ValueError("null must be a finite number, or one for each row of R.")
        if np.count_nonzero(constants):
            if null.any():
                raise ValueError("The equation has a constant, and `null` is given too. Keep one.")
            null = constants
        return Contrast(self._fit, self._clustering, R, self._small_sample), np.zeros(len(R)) + null

    def _count(self, weights: str, draws: Draws, seed: int, q: int) -> int | None:
        """The number of random draws, or None to enumerate."""
        if not isinstance(weights, str) or weights not in get_args(Weights):
            raise ValueError(f"weights must be one of {get_args(Weights)}. A regression's are `sample_weights`.")
        if not isinstance(seed, Integral) or seed < 0:
            raise ValueError(f"seed must be a whole number, 0 or more, not {seed!r}.")
        if draws == "auto":
            if weights != "rademacher" or len(self.clusters) > _QUICK:
                return DEFAULT_DRAWS
            patterns = 2 ** (len(self.clusters) - 1)
            return None if patterns * q**2 <= 2**25 or patterns <= DEFAULT_DRAWS else DEFAULT_DRAWS
        if draws == "exact":
            if weights != "rademacher":
                raise ValueError(f"Only Rademacher weights are enumerated. Pass draws=9999 with '{weights}'.")
            return None
        if isinstance(draws, bool) or not isinstance(draws, Integral) or draws < 1:
            raise ValueError(f"draws must be 'auto', 'exact' or a whole number such as 9999, not {draws!r}.")
        return int(draws)

    def _weights(self, kind: str, count: int, seed: int) -> Iterable[Array]:
        """Blocks with a column for each draw. The latest are kept for the next contrast, unless they are large."""
        blocks, key = random_weights(kind, len(self.clusters), count, seed), (kind, count, seed)
        if count * len(self.clusters) > 2**22:
            return blocks
        kept = self._drawn.get(key) or list(blocks)
        self._drawn = {key: kept}
        return kept

    def _warn(self, contrast: Contrast, weights: str) -> None:
        if not contrast.varies:
            message = "The clusters' scores do not vary, so the standard error is 0 and there is no test."
        elif not contrast.defined:
            message = "The two-way variance is not positive, so there is no test. Cluster on one dimension."
        elif contrast.few_clusters and not self._clustering.has_subclusters:
            message = (
                f"Few clusters carry this contrast: in effect {contrast.effective_clusters:.1f} of "
                f"{contrast.actual_clusters}. With few treated clusters the bootstrap tends to reject too seldom, and "
                "the t-test far too often. If the clusters are alike in size and correlation, use the subcluster "
                'bootstrap: bootcluster="rows".'
            )
        elif weights in ("rademacher", "mammen") and len(self.clusters) <= 5:
            message = f'With {len(self.clusters)} clusters these weights cannot reject at 5%. Pass weights="webb".'
        else:
            return
        warnings.warn(message, BootstrapWarning, stacklevel=3)
