"""Which rows share a score in the variance, and which share a bootstrap weight."""

from functools import reduce
from typing import Any

import numpy as np
from scipy import sparse

from cred_utils.bootstrap.inputs import Array, Groups


class Clustering:
    """One or two `dimensions` of error clusters, and the `bootstrap` clusters."""

    def __init__(self, dimensions: list[Groups], bootstrap: list[Groups]) -> None:
        if len(dimensions) not in (1, 2):
            raise ValueError(f"clusters must be one column, or two for two-way clustering, not {len(dimensions)}.")
        self.dimensions, fewest = dimensions, min(dimensions, key=len)
        if len(fewest) < 2:
            raise ValueError("All rows are in one cluster. The bootstrap needs at least two.")
        self.bootstrap = reduce(Groups.intersect, bootstrap) if bootstrap else fewest
        if bootstrap and not any(self.bootstrap.is_nested_in(each) for each in dimensions):
            raise ValueError(
                "A group of bootcluster spans several clusters. For groups within each cluster, pass both columns."
            )
        self.labels = self.bootstrap.labels.tolist()
        if len(bootstrap) > 1:
            rows = np.unique(self.bootstrap.codes, return_index=True)[1]
            self.labels = list(zip(*(each.labels[each.codes[rows]].tolist() for each in bootstrap), strict=True))
        self.is_two_way = len(dimensions) == 2
        self.is_plain = not self.is_two_way and self.bootstrap is fewest
        self.has_subclusters = len(self.bootstrap) > max(map(len, dimensions))
        # The two-way variance is that of each dimension, less that of their intersections.
        self.components = [*dimensions, Groups.intersect(*dimensions)] if self.is_two_way else dimensions
        sizes = np.array([len(each) for each in self.components])
        self.starts = np.cumsum(sizes) - sizes
        self.factors = np.repeat(sizes / (sizes - 1) * [1, 1, -1][: len(sizes)], sizes)  # (H,)

    def error_dummies(self, values: Array) -> sparse.csr_array:
        """(N, H), with each row's value in place of a one."""
        return dummies(self.components, [values] * len(self.components))

    def bootstrap_dummies(self, values: Array) -> sparse.csr_array:
        """(N, G), with each row's value in place of a one."""
        return dummies([self.bootstrap], [values])


def dummies(groups: list[Groups], values: list[Array]) -> sparse.csr_array:
    """The dummies of each of `groups` side by side, with its `values` in place of the ones."""
    n, width = len(values[0]), len(groups)
    columns, start = np.empty((n, width), dtype=np.int32), 0
    for position, each in enumerate(groups):
        np.add(each.codes, start, out=columns[:, position], dtype=np.int32)
        start += len(each)
    entries = np.column_stack(values).ravel() if width > 1 else values[0]
    ends = np.arange(0, n * width + 1, width, dtype=np.int32)
    return sparse.csr_array((entries, columns.ravel(), ends), shape=(n, start))


def crosstab(left: sparse.csr_array, right: sparse.csr_array) -> Any:
    """left.T @ right for two results of `dummies`, in one pass. It is an array if small, and otherwise sparse."""
    n = left.shape[0]
    rows, columns = np.broadcast_arrays(left.indices.reshape(n, -1, 1), right.indices.reshape(n, 1, -1))
    values = left.data.reshape(n, -1, 1) * right.data.reshape(n, 1, -1)
    table = sparse.coo_array((values.ravel(), (rows.ravel(), columns.ravel())), shape=(left.shape[1], right.shape[1]))
    return table.toarray() if table.shape[0] * table.shape[1] <= 2 * table.nnz else table.tocsr()
