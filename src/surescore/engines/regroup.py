"""Moving rows between parts."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from surescore.aliases import Ints
from surescore.engines.partitioned import (
    exchanged,
    map_partitions,
    map_reduce,
    persist,
    shaped_like,
)

Columns = dict[Any, Any]


def scrambled(keys: Any) -> Any:
    """Whole numbers as well-mixed uint64, one to one."""
    mixed = keys.astype(np.uint64)
    for factor in (0x9E6C63D0676A9A99, 0xD1342543DE82EF95):
        mixed ^= mixed >> np.uint64(32)
        mixed *= np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(29))


def hashed(*columns: Any) -> Any:
    """One uint64 for each row of these columns of whole numbers."""
    mixed = np.uint64(1)
    for column in columns:
        mixed = scrambled(column.astype(np.uint64) + mixed) + np.uint64(1)
    return mixed


def numbered(keys: Ints, size: int) -> tuple[Ints, Ints]:
    """`np.unique` with its inverse, for keys from 0 to below `size`.

    Where there is room, each key carries its row number, and sorting values beats `argsort`.
    """
    bits = len(keys).bit_length()
    if len(keys) < 2048 or (size - 1).bit_length() + bits > 63:
        return np.unique(keys, return_inverse=True)
    packed = keys.astype(np.int64) << bits
    packed |= np.arange(len(keys))
    packed.sort()
    rows = packed & ((1 << bits) - 1)
    packed >>= bits
    new = np.append(True, packed[1:] != packed[:-1])
    place = np.empty(len(keys), np.intp)
    place[rows] = new.cumsum() - 1
    return packed.compress(new), place


def _is_sparse(keys: Ints, size: int) -> bool:
    return size > max(8 * len(keys), 4096)


def occurring(keys: Ints, size: int) -> Ints:
    """The sorted keys that occur among `size` possible ones."""
    if _is_sparse(keys, size):
        keys = np.sort(keys)
        return keys.compress(np.append(True, keys[1:] != keys[:-1]))
    occurs = np.zeros(size, bool)
    occurs[keys] = True
    return occurs.nonzero()[0]


def distinct(keys: Ints, size: int) -> tuple[Ints, Ints]:
    """The keys that occur, and each key's place in them."""
    if _is_sparse(keys, size):
        return numbered(keys, size)
    found = occurring(keys, size)
    place = np.empty(size, np.intp)
    place[found] = np.arange(len(found))
    return found, place.take(keys)


def in_code_order(codes: Ints, size: int) -> tuple[Ints, list[int]]:
    """The rows by their codes below `size`, and where each code's start and the last's end."""
    # NumPy sorts integers of one or two bytes by radix, several times faster.
    codes = codes.astype(np.min_scalar_type(size), copy=False)
    order = codes.argsort(kind="stable")
    return order, codes.searchsorted(np.arange(size + 1, dtype=codes.dtype), sorter=order).tolist()


def places(codes: Ints) -> dict[int, Ints]:
    """The rows of each code that is used."""
    order, cuts = in_code_order(codes, int(codes.max(initial=0)) + 1)
    return {
        code: order[start:stop] for code, (start, stop) in enumerate(pairwise(cuts)) if stop > start
    }


def stored_together(columns: Mapping[Any, Any]) -> Columns:
    """Partitioned columns, worked out in one pass and kept in one store."""
    kept = persist(map_partitions(lambda *arrays: tuple(map(by_column, arrays)), *columns.values()))
    return {
        name: shaped_like(entry(kept, at), column)
        for at, (name, column) in enumerate(columns.items())
    }


def entry(values: Any, key: Any) -> Any:
    """One entry of each part's tuple or dict."""
    return map_partitions(lambda of_part: of_part[key], values)


def by_column(array: Any) -> Any:
    """Column-major order, so that reading one class's scores does not read the others'."""
    return np.asfortranarray(array)


def regrouped(columns: Mapping[Any, Any], target: Any, n_targets: int) -> tuple[Columns, Ints]:
    """Each row in the part that `target` names, or nowhere for -1, in the order that they had.

    No part is empty, so this also gives the targets that were used.
    """
    sizes, widths = map_reduce(
        lambda to, *arrays: (
            np.bincount(to + 1, None, n_targets + 1)[1:],
            [a.shape[1:] for a in arrays],
        ),
        target,
        *columns.values(),
        merge=lambda first, second: (first[0] + second[0], first[1]),
    )
    used = sizes.nonzero()[0]
    part_of = np.cumsum(sizes > 0) - 1

    def pieces(to: Ints, *arrays: Any) -> dict[int, tuple[Any, ...]]:
        # `take` would copy the whole of a column-major matrix for each target.
        return {
            int(part_of[code - 1]): tuple(array[rows] for array in arrays)
            for code, rows in places(to + 1).items()
            if code
        }

    def joined(received: dict[int, tuple[Any, ...]]) -> tuple[Any, ...]:
        return tuple(by_column(np.concatenate(one)) for one in zip(*received.values(), strict=True))

    kept = persist(
        map_partitions(
            joined, exchanged(map_partitions(pieces, target, *columns.values()), len(used))
        )
    )
    moved = {
        name: shaped_like(entry(kept, at), (int(sizes.sum()), *width))
        for at, (name, width) in enumerate(zip(columns, widths, strict=True))
    }
    return moved, used
