"""Sets of label codes, one a row, stored sparsely.

A row's codes are sorted and packed into `bytes`. An array of those is taken, compared and moved
between parts like any column, and needs room only for the labels that rows have.
"""

from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np

from surescore.aliases import Ints

MOST_LISTED = 200
"""Of packed sets, a report names only this many labels: those with the lowest codes."""


def packed(codes: Iterable[int]) -> bytes:
    return array("i", sorted(codes)).tobytes()


def set_sizes(sets: Any) -> Ints:
    """Of packed sets or, like all that follows, of a 0/1 matrix."""
    if sets.ndim == 2:
        return sets.sum(axis=1, dtype=np.intp)  # type: ignore[no-any-return]
    return np.fromiter(map(len, sets), np.intp, len(sets)) // 4


def members(sets: Any) -> tuple[Ints, Ints]:
    """The row and the code of every label that a row has, in order of row and then code."""
    if sets.ndim == 2:
        row, code = sets.nonzero()
        return row.astype(np.int32), code.astype(np.int32)
    row = np.arange(len(sets), dtype=np.int32).repeat(set_sizes(sets))
    return row, np.frombuffer(b"".join(sets), np.int32)


def as_matrix(sets: Any, width: int) -> Ints:
    """A 0/1 column for each of the first codes."""
    row, code = members(sets)
    matrix = np.zeros((len(sets), width), np.uint8, "F")
    matrix[row[code < width], code[code < width]] = 1
    return matrix
