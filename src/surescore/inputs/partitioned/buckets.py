"""Moving the rows of several tables so that each range of ids is one part in all of them.

Ranges, rather than hashes, leave the joined rows in the order that they have in memory.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from surescore.engines.order import sampled
from surescore.engines.partitioned import exchanged, map_partitions, persist
from surescore.engines.regroup import places
from surescore.io.partitioned.keys import Keys, alike
from surescore.io.partitioned.label_chunk import LabelChunk

_SAMPLES_OF_A_PART = 128


def range_starts(tables: Sequence[Keys], size: int) -> Keys:
    """The first key of each range but the lowest, so that no table has much over `size` in one."""
    step = max(size // _SAMPLES_OF_A_PART, 1)
    joined = [np.concatenate(alike(sampled(keys, step))) for keys in tables]
    samples = [np.sort(sample) for sample in alike(joined)]
    starts, reached = [], [0] * len(samples)
    while ends := [
        sample[end]
        for sample, at in zip(samples, reached, strict=True)
        if (end := _end_of_range(sample, at, size // step)) < len(sample)
    ]:
        starts.append(min(ends))
        reached = [int(sample.searchsorted(starts[-1])) for sample in samples]
    return np.array(starts, samples[0].dtype)


def _end_of_range(sample: Keys, start: int, length: int) -> int:
    """A key that repeats stays in one range."""
    if start == len(sample):
        return start
    return max(start + length, int(sample.searchsorted(sample[start], "right")))


class Buckets:
    """Where the rows of one table go. Some ranges may get none."""

    def __init__(self, keys: Keys, starts: Keys) -> None:
        def rows_by_range(own: Keys) -> Any:
            cuts, own = alike([starts, own])
            return places(cuts.searchsorted(own, "right"))

        self._rows, self._n_ranges = persist(map_partitions(rows_by_range, keys)), len(starts) + 1

    def moved(self, cells: Any, nothing: Any) -> Any:
        """Arrays or pieces by range, in the order that they had; `nothing` in an empty range."""

        def gathered(received: dict[int, tuple[Any]]) -> Any:
            pieces = [piece for (piece,) in received.values()] or [nothing]
            if isinstance(pieces[0], LabelChunk):
                return LabelChunk.chained(pieces)
            are_mixed_keys = len({piece.dtype for piece in pieces}) > 1
            return np.concatenate(alike(pieces) if are_mixed_keys else pieces)

        return map_partitions(
            gathered, exchanged(map_partitions(_split, cells, self._rows), self._n_ranges)
        )


def _split(cells: Any, rows: dict[int, Any]) -> dict[int, tuple[Any]]:
    if not isinstance(cells, LabelChunk):
        return {target: (cells[own],) for target, own in rows.items()}
    if cells.packed is None:
        return {target: (cells.take(own),) for target, own in rows.items()}
    codes, values = cells.unpacked()
    return {target: (LabelChunk.of_used(codes[own], values),) for target, own in rows.items()}
