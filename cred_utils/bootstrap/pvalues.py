"""Counts the draws that are at least as extreme as the sample, among random weights or all sign patterns."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from cred_utils.bootstrap.inputs import EPS, Array
from cred_utils.bootstrap.replicates import Replicates, rounding_error
from cred_utils.bootstrap.weights import BLOCK

# The most clusters whose signs are enumerated on request: in general, and if every cluster has the same design.
_FEASIBLE, _FEASIBLE_BALANCED = 32, 46

Curve = Callable[[float], float]  # from the gap of one restriction to its p-value


def sampled_p(gap: Array, draws: Replicates, weights: Iterable[Array], *, are_signs: bool) -> float:
    """The sample counts as one draw."""
    if are_signs and len(gap) == 1 and draws.maps[0].is_sign_flip():
        a = draws.numerators[0]
        bound = _sign_flip_bound(a, draws.tolerance)
        counts = [(int(np.count_nonzero(np.abs(a @ v) >= bound)), v.shape[1]) for v in weights]
    else:
        covariances, errors = draws.covariances()
        error = float(errors.max())
        counts = [_count(gap, draws.numerators @ v, covariances(v), error, draws) for v in weights]
    extreme, usable = map(sum, zip(*counts, strict=True))
    return (1 + extreme) / (1 + usable)


def sampled_curve(line: Replicates, weights: Iterable[Array]) -> Curve:
    """A draw's estimate is linear in the gap, and its variance quadratic. `line` is from `Contrast.along_line`."""
    covariances, errors = line.covariances()
    blocks = [(line.numerators @ v, covariances(v)) for v in weights]
    (a, b), terms = (np.concatenate(each, axis=-1) for each in zip(*blocks, strict=True))

    def p_value(gap: float) -> float:
        estimates, variances, error = a + gap * b, _quadratic(terms, gap), float(_quadratic(errors, abs(gap)))
        extreme, usable = _count(np.array([gap]), estimates[None], variances[None, None], error, line)
        return (1 + extreme) / (1 + usable)

    return p_value


def exact_p(gap: Array, draws: Replicates) -> float:
    if _enumerate_sign_flips(draws, len(gap)):
        return _sign_flip_p(draws.numerators[0], draws.tolerance)
    return _enumerated_p(gap, draws.numerators, draws.quadratic_forms(), draws)


def exact_curve(line: Replicates) -> Curve:
    a, b = line.numerators
    if _enumerate_sign_flips(line, 1):
        return lambda gap: _sign_flip_p(a + gap * b, line.tolerance)
    forms = line.quadratic_forms()
    return lambda gap: _enumerated_p(np.array([gap]), (a + gap * b)[None], _quadratic(forms, gap)[None, None], line)


def _quadratic(terms: Array, gap: float) -> Array:
    return terms[0, 0] + 2 * gap * terms[0, 1] + gap**2 * terms[1, 1]


def last_accepted(accepted: Callable[[float], bool]) -> float:
    """The t beyond which nulls are rejected. p need not fall steadily, so the search comes in from far outside."""
    outer = np.inf
    for inner in [*(2.0 ** np.arange(13, -1, -1)), 0.0]:
        if inner == 0 or accepted(inner):
            break
        outer = inner
    while outer < np.inf and outer - inner > 1e-9:
        middle = (inner + outer) / 2
        inner, outer = (middle, outer) if accepted(middle) else (inner, middle)
    return float(outer)


def wald(estimates: Array, covariances: Array) -> Array:
    """b' inv(V) b for every draw at once, by elimination. It is infinite where V is not positive definite."""
    total, singular = np.zeros(estimates.shape[1]), np.zeros(estimates.shape[1], dtype=bool)
    while len(estimates):
        singular |= covariances[0, 0] <= EPS
        pivot = np.where(singular, np.inf, covariances[0, 0])
        total += estimates[0] ** 2 / pivot
        ratio = covariances[1:, 0] / pivot
        estimates = estimates[1:] - ratio * estimates[0]
        covariances = covariances[1:, 1:] - ratio[:, None] * covariances[0, 1:]
    return np.where(singular, np.inf, total)


def _threshold(gap: Array, tolerance: float) -> float:
    """The Wald statistic that a draw must reach: the sample's own, less what rounding could take from a tie."""
    size = float(np.sqrt(gap @ gap))
    return max(0, size - max(tolerance, 256 * EPS * size) * (1 + size)) ** 2


def _count(gap: Array, estimates: Array, covariances: Array, error: float, draws: Replicates) -> tuple[int, int]:
    """How many draws are at least as extreme as the sample, and how many are usable.

    A draw whose variance is zero counts as extreme. One whose two-way variance is negative is not usable.
    """
    threshold = _threshold(gap, draws.tolerance)
    least = covariances - error * np.eye(len(gap))[:, :, None] if error else covariances
    if len(gap) == 1:
        extreme = estimates[0] ** 2 + EPS >= threshold * least[0, 0]
    else:
        extreme = wald(estimates, least) >= threshold
    if not draws.is_two_way:
        return int(np.count_nonzero(extreme)), len(extreme)
    usable = np.isfinite(wald(estimates, covariances + (error + draws.tolerance) * np.eye(len(gap))[:, :, None]))
    return int(np.count_nonzero(extreme & usable)), int(np.count_nonzero(usable))


def _enumerate_sign_flips(draws: Replicates, q: int) -> bool:
    """Whether the sums a'v are all that need be enumerated. Raises `ValueError` if there are too many patterns."""
    g = draws.numerators.shape[1]
    if q == 1 and g <= _FEASIBLE_BALANCED and all(each.is_sign_flip() for each in draws.maps):
        return True
    if 2**g * q**2 > 2**_FEASIBLE:
        raise ValueError(f"The sign patterns of {g} clusters are too many to enumerate here. Pass draws=9999.")
    return False


def _enumerated_p(gap: Array, a: Array, forms: Array, draws: Replicates) -> float:
    """The share of all sign patterns. As v and -v give the same statistic, the last sign stays at +1."""
    if len(a) == 1 and not draws.is_two_way:
        # |t*| >= |t| is v'Wv >= 0, up to the cancellation in W, which grows with t.
        W = np.outer(a, a) - _threshold(gap, draws.tolerance) * forms[0, 0]
        error = float(rounding_error(W))
        return sum(int(np.count_nonzero(form >= -error)) for _, form in _enumerate(a[:0], W)) / 2 ** (len(W) - 1)
    error = float(rounding_error(forms).max())
    extreme, usable = np.sum([_count(gap, *block, error, draws) for block in _enumerate(a, forms)], axis=0)
    return float(extreme / usable)


def _patterns(g: int) -> Array:
    return 1.0 - 2 * (np.arange(2**g)[:, None] >> np.arange(g) & 1)


def _enumerate(a: Array, W: Array) -> Iterator[tuple[Array, Array]]:
    """a'v and v'Wv, in blocks, for every v whose last sign is +1. W may be a stack of matrices.

    With v split into halves l and r, v'Wv is the product of [l, 1, l'Wl] and [(W + W')r, r'Wr, 1], so one matrix
    product covers every pair of halves.
    """
    half = W.shape[-1] // 2
    left, right = _patterns(half), np.split(_patterns(W.shape[-1] - half), 2)[0].T
    own = ((left @ W[..., :half, :half]) * left).sum(axis=-1, keepdims=True)
    rows = np.concatenate([np.broadcast_to(left, (*own.shape[:-1], half)), np.ones_like(own), own], axis=-1)
    own = ((W[..., half:, half:] @ right) * right).sum(axis=-2, keepdims=True)
    columns = np.concatenate([(W + W.swapaxes(-1, -2))[..., :half, half:] @ right, own, np.ones_like(own)], axis=-2)
    a_left, a_right, step = a[:, :half] @ left.T, a[:, half:] @ right, max(BLOCK // own.size, 1)
    for start in range(0, len(left), step):
        forms = (rows[..., start : start + step, :] @ columns).reshape(*W.shape[:-2], -1)
        yield (a_left[:, start : start + step, None] + a_right[:, None]).reshape(len(a), forms.shape[-1]), forms


def _sign_flip_bound(a: Array, tolerance: float) -> float:
    """The least |a'v| that is as extreme as the sample."""
    return float(abs(a.sum()) - tolerance * np.abs(a).max())


def _sign_flip_p(a: Array, tolerance: float) -> float:
    """The share of sign patterns whose |a'v| reaches the sample's, by sorting the sums of each half."""
    if (bound := _sign_flip_bound(a, tolerance)) <= 0:
        return 1.0
    halves = []
    for half in np.array_split(a, 2):
        sums = np.zeros(1)
        for each in half:
            sums = np.sort(np.concatenate([sums - each, sums + each]), kind="stable")
        halves.append(sums)
    return 2 * int(np.searchsorted(halves[0], halves[1] - bound, side="right").sum()) / 2 ** len(a)
