"""The Arrow columns that Spark hands over, as containers that need no Python object a row."""

from contextlib import suppress
from typing import Any

import numpy as np

from surescore.errors import InputError

_SPARSE = 0


def from_spark(column: Any, name: str, is_vector: bool, is_label: bool, memory: int) -> Any:
    """`memory` is the worker's, in bytes."""
    import pyarrow

    if is_label and column.null_count == len(column):  # of whatever type
        return np.full(len(column), None)
    if is_vector:
        column = _vectors(column.combine_chunks(), name, memory)
        if isinstance(column, np.ndarray):
            return column
    if pyarrow.types.is_decimal(column.type) and not column.type.scale:
        with suppress(pyarrow.ArrowInvalid):
            return column.cast("int64")
    # Sets and shares stay lists, even in a part where they happen to be of one length.
    if pyarrow.types.is_list(column.type) and not is_label:
        return _matrix(column.combine_chunks())
    return column


def _matrix(lists: Any) -> Any:
    """Lists that are missing, uneven or not of numbers stay as they are, for the checks to see."""
    lengths = np.unique(np.diff(np.asarray(lists.offsets)))
    if lists.null_count or len(lengths) > 1 or not lengths[0]:
        return lists
    cells = lists.flatten().to_numpy(zero_copy_only=False)
    return cells.reshape(len(lists), -1) if cells.dtype.kind in "fiub" else lists


def _vectors(vectors: Any, name: str, memory: int) -> Any:
    """Spark ML's: each is dense, or sparse with a size and the places of its values."""
    import pyarrow

    kind, size, places, values = vectors.flatten()
    is_sparse = kind.to_numpy(zero_copy_only=False) == _SPARSE
    if not is_sparse.any():
        return pyarrow.chunked_array([values])
    sizes = size.to_numpy(zero_copy_only=False)
    if 32 * sizes[is_sparse].sum() > memory:
        raise InputError(
            f"column {name!r} holds sparse vectors of up to {sizes[is_sparse].max():,.0f} numbers. "
            "Are they features? Give the column of probabilities."
        )
    rows, places = (lists.to_numpy(zero_copy_only=False) for lists in (values, places))
    for row in is_sparse.nonzero()[0]:
        dense = np.zeros(int(sizes[row]))
        dense[places[row]] = rows[row]
        rows[row] = dense
    return rows
