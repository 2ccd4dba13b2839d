"""Turns what users pass into arrays: numbers, columns of ids, and restrictions."""

from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[Any]
EPS = float(np.finfo(float).eps)


@dataclass(frozen=True)
class Groups:
    labels: Array  # the distinct ids
    codes: Array  # (N,) each row's position among them

    def __len__(self) -> int:
        return len(self.labels)

    def is_nested_in(self, other: "Groups") -> bool:
        parent = np.empty(len(self), dtype=other.codes.dtype)
        parent[self.codes] = other.codes
        return np.array_equal(parent[self.codes], other.codes)

    def intersect(self, other: "Groups") -> "Groups":
        return factorize(self.codes.astype(np.int64) * len(other) + other.codes, "clusters")


def numbers(values: Any, name: str) -> Array:
    try:
        if np.ma.isMaskedArray(values):
            values = np.ma.filled(values.astype(float), np.nan)
        array = values.toarray() if sparse.issparse(values) else np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"its type is {array.dtype}")
        return array.astype(float, copy=False)
    except (TypeError, ValueError) as fault:
        raise ValueError(f"{name} must hold only numbers, with none missing ({fault}).") from None


def column(values: Any, name: str) -> Array:
    array = numbers(values, name)
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} must be one column, not of shape {array.shape}.")
    return array.reshape(-1)


def id_columns(ids: Any, n: int, name: str) -> list[Any]:
    """Each column of one column, of a table, or of a list of columns. pandas columns keep their index."""
    if ids is None:
        return []
    if isinstance(ids, str) or (isinstance(ids, list | tuple) and len(ids) < n and all(map(np.isscalar, ids))):
        raise ValueError(f"{name} must hold an id for each of the {n} rows. Only from_model takes a column's name.")
    if isinstance(ids, list | tuple) and len(ids) != n:
        return [each for part in ids for each in id_columns(part, n, name)]
    if not hasattr(ids, "factorize") and not hasattr(ids, "iloc"):
        # A list becomes objects, because NumPy would turn a NaN among text into the text "nan".
        ids = np.asanyarray(ids, dtype=None if hasattr(ids, "shape") else object)
    if ids.ndim not in (1, 2) or len(ids) != n:
        raise ValueError(f"y has {n} rows and {name} the shape {ids.shape}. They must agree.")
    if ids.ndim == 1:
        return [ids]
    return [each for _, each in ids.items()] if hasattr(ids, "iloc") else list(ids.T)


def factorize(ids: Any, name: str) -> Groups:
    if hasattr(ids, "factorize"):
        codes, distinct = ids.factorize()
        labels = np.asarray(distinct)
    elif ids.dtype.kind == "i" and ids.min() >= 0 and ids.max() < max(2**20, len(ids)):
        present = np.bincount(ids) > 0
        labels = np.flatnonzero(present)
        codes = (np.cumsum(present) - 1).astype(np.min_scalar_type(len(labels)))[ids]
    elif ids.dtype.kind == "O":
        seen: dict[Any, int] = {}
        codes = np.array([seen.setdefault(each, len(seen)) for each in ids], dtype=int)
        labels = np.fromiter(seen, dtype=object)
    else:
        labels, codes = np.unique(ids, return_inverse=True)
    # NaN and NaT differ from themselves, and pandas' NA compares as NA.
    if labels.dtype.kind in "OUT":
        blank = any(each is None or str(each == each) != "True" or not str(each).strip() for each in labels)
    else:
        blank = bool((labels != labels).any())
    if blank or codes.min() < 0 or np.ma.is_masked(ids):
        raise ValueError(f"An id is missing in {name}. Fill it in, or drop the row from every input.")
    return Groups(labels, codes.astype(np.min_scalar_type(len(labels)), copy=False))


def restrictions(R: Any, names: list[Any] | None) -> tuple[Any, Any]:
    """R with its weights in the order of X's columns, and the constants that its equations set them equal to."""
    known = names or []
    if isinstance(R, str):
        return restrictions({R: 1}, names) if R in known else _equations(R, known)
    if hasattr(R, "iloc") and R.ndim == 2:
        R = [row for _, row in R.iterrows()]
    elif hasattr(R, "iloc") and (names is None or list(R.index) == list(range(len(R))) != names):
        return R, 0.0
    if isinstance(R, list | tuple) and not all(isinstance(each, Number) for each in R):
        rows = [restrictions(row, names) for row in R]
        return [weights for weights, _ in rows], [constant for _, constant in rows]
    if not hasattr(R, "keys"):
        return R, 0.0
    weights = dict(R)
    for name in weights:
        if known.count(name) != 1:
            raise ValueError(f"X has {known.count(name)} columns named {name!r}. Its names are {known}.")
    return [weights.get(name, 0) for name in known], 0.0


def _equations(text: str, names: list[Any]) -> tuple[Any, Any]:
    from patsy import PatsyError
    from patsy.constraint import linear_constraint

    fault = f"X has 0 columns named {text!r}, nor is that a linear equation in its names, {names}."
    if not names or len(set(names)) < len(names):
        raise ValueError(f"{fault} An equation needs X as a data frame with distinct names.")
    try:
        parsed = linear_constraint(text.replace("−", "-").replace("==", "="), [str(name) for name in names])
    except PatsyError as cause:
        raise ValueError(f"{fault}\n{cause}") from None
    return (
        (parsed.coefs, parsed.constants[:, 0]) if len(parsed.coefs) > 1 else (parsed.coefs[0], parsed.constants[0, 0])
    )
