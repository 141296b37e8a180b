"""Sums over each group's rows. Beyond memory they stay in the part that owns the group."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.data.dataset import Rows
from surescore.engines.partitioned import (
    collect,
    map_partitions,
    part_numbers,
    persist,
    shaped_like,
)
from surescore.engines.regroup import distinct
from surescore.summaries.sums import sum_by

Sums = TypeVar("Sums")


class GroupCells(NamedTuple):
    """The weight that a group has in a cell, wherever it has rows: by group, and then by cell."""

    group: Ints
    cell: Ints
    weight: Floats


def group_sums(rows: Rows, amounts: Any) -> Floats:
    """Each group's summed amounts; None counts one for each row."""
    sums = _at_owners(
        rows,
        map_partitions(sum_by, rows.group, amounts, 0),
        lambda pieces: np.add.reduce(pieces) if pieces else np.zeros(0),
    )
    return persist(shaped_like(sums, (rows.n_groups,)))


def group_cells(rows: Rows, cell: Ints, size: int, amounts: Floats | None) -> GroupCells:
    """Each group's summed amounts in each of `size` possible cells."""
    bits = (size - 1).bit_length()

    def summed(group: Ints, cell: Ints, amounts: Floats | None) -> GroupCells:
        keys: Ints = group.astype(np.int64) << bits | cell
        pairs: Ints
        sums: Floats
        possible = (int(group.max()) + 1) << bits
        if amounts is None and possible <= len(keys):
            counted = np.bincount(keys)
            sums = counted.take(pairs := counted.nonzero()[0]).astype(np.float64)
        elif amounts is None:
            keys.sort()
            (ends,) = np.append(keys[1:] != keys[:-1], True).nonzero()
            pairs, sums = keys.take(ends), np.diff(ends, prepend=-1.0)
        else:
            pairs, pair = distinct(keys, possible)
            sums = sum_by(pair, amounts, len(pairs))
        return GroupCells(pairs >> bits, pairs & ((1 << bits) - 1), sums)

    def merged(pieces: Sequence[GroupCells]) -> GroupCells:
        if not pieces:
            return GroupCells(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
        return summed(*map(np.concatenate, zip(*pieces, strict=True)))

    return _at_owners(rows, map_partitions(summed, rows.group, cell, amounts), merged)


def _at_owners(rows: Rows, sums: Sums, merged: Callable[[Sequence[Sums]], Sums]) -> Sums:
    """With the pieces of each huge group merged in its owner, and nothing left in the others."""
    if (owners := rows.owners) is None:
        return sums
    is_piece, part = np.bincount(owners)[owners] > 1, part_numbers(sums)
    pieces: Any = collect(lambda part, sums: sums if is_piece[part] else None, part, sums)
    whole = {
        at: merged([pieces[other] for other in (owners == at).nonzero()[0]])
        for at in is_piece.nonzero()[0].tolist()
    }

    def owned(part: int, sums: Sums) -> Sums:
        return whole.get(part, sums)

    return map_partitions(owned, part, sums)


def of_each_row(rows: Rows, by_group: Any) -> Any:
    """For each row, its group's entry of `by_group`."""
    if (owners := rows.owners) is not None:
        firsts = collect(lambda values: values[:1], by_group)
        by_group = map_partitions(
            lambda part, values: values if len(values) else firsts[owners[part]],
            part_numbers(by_group),
            by_group,
        )
    return map_partitions(np.take, by_group, rows.group)
