"""Bootstrap weights. Each kind has mean 0 and variance 1."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from cred_utils.bootstrap.inputs import Array

Weights = Literal["rademacher", "webb", "mammen", "normal"]

BLOCK = 2**15  # numbers handled at a time, so that they stay in the processor's cache
_WEBB = np.outer([-1, 1], np.sqrt([0.5, 1, 1.5])).ravel()
_GOLDEN = (1 + np.sqrt(5)) / 2


def random_weights(kind: str, clusters: int, count: int, seed: int) -> Iterator[Array]:
    """`count` draws in blocks (G, n), from a PCG64 stream of their own."""
    source = np.random.Generator(np.random.PCG64(seed))
    step = max(BLOCK // clusters // 64, 1) * 64 if clusters <= 2**16 else 8
    for start in range(0, count, step):
        n = min(step, count - start)
        if kind == "rademacher":
            # One raw bit for each sign: NumPy keeps those the same across versions and machines.
            words = source.bit_generator.random_raw((clusters * n + 63) // 64)
            bits = np.unpackbits(words.astype("<u8").view(np.uint8), count=clusters * n)
            weights: Array = 1 - 2 * bits.view(np.int8)
        elif kind == "webb":
            weights = _WEBB[source.integers(6, size=clusters * n)]
        elif kind == "mammen":
            weights = np.where(source.random(clusters * n) < _GOLDEN / np.sqrt(5), 1 - _GOLDEN, _GOLDEN)
        else:
            weights = source.standard_normal(clusters * n)
        yield weights.reshape(n, clusters).T.astype(float, order="C")
