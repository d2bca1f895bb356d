"""Orthogonal arrays: few runs in which each pair of factors meets in every pair of levels."""

from collections.abc import Sequence
from itertools import count, product
from math import prod

import numpy as np
from numpy.typing import NDArray

# For each field size: its prime, and what x to the field's degree equals, lowest power first.
_FIELDS = {2: (2, [0]), 3: (3, [0]), 4: (2, [1, 1]), 5: (5, [0]), 7: (7, [0]), 8: (2, [1, 1, 0]), 9: (3, [2, 0])}
MOST_LEVELS = max(_FIELDS)


def orthogonal_array(levels: Sequence[int]) -> NDArray[np.int64]:
    """One row a run, and one column of level numbers for each factor, given how many levels each has.

    These are the arrays of Rao and Hamming: L4, L8, L9, L16, L25, L27 and so on. A factor with fewer levels than the
    array repeats some, which keeps the columns orthogonal. Where trying every combination is no dearer, it does that.
    """
    sizes = [size for size in _FIELDS if size >= max(levels)]
    size, rank = min(((size, _rank(size, len(levels))) for size in sizes), key=lambda array: array[0] ** array[1])
    if prod(levels) <= size**rank:
        return np.array(list(product(*map(range, levels))))

    plus, times = _field(size)
    vectors = np.array(list(product(range(size), repeat=rank)))
    # No two directions whose first entry is 1 are multiples of each other, so their dot products are independent.
    directions = [vector for vector in vectors[:0:-1] if vector[vector > 0][0] == 1]
    directions.sort(key=np.count_nonzero)
    columns = np.zeros((len(vectors), len(levels)), np.int64)
    for coordinates, weights in zip(vectors.T, np.transpose(directions[: len(levels)]), strict=True):
        columns = plus[columns, times[coordinates[:, None], weights]]
    return np.asarray(columns % levels)


def _rank(size: int, factors: int) -> int:
    return next(rank for rank in count(1) if (size**rank - 1) // (size - 1) >= factors)


def _field(size: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The addition and multiplication tables. An element is a polynomial, written as digits in the prime's base."""
    prime, overflow = _FIELDS[size]
    places = prime ** np.arange(len(overflow))
    digits = np.arange(size)[:, None] // places % prime
    times_x = np.vstack([np.eye(len(overflow), dtype=np.int64)[1:], overflow])
    shifted = np.array([digits @ np.linalg.matrix_power(times_x, power) for power in range(len(overflow))])
    return (digits[:, None] + digits) % prime @ places, np.einsum("ap,pbd->abd", digits, shifted) % prime @ places
