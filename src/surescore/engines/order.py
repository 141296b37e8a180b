"""What needs the order of a column's entries. Parts follow one another, and may be empty."""

from collections.abc import Sequence
from operator import getitem
from typing import Any

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.engines.partitioned import (
    PartitionedArray,
    as_partitioned,
    collect,
    map_partitions,
    part_numbers,
)

_SAMPLES_OF_A_RANGE = 256


def of_parts(values: Any, like: Any) -> Any:
    """A partitioned array that is `values[part]` in each part."""
    return map_partitions(getitem, values, part_numbers(like))


def sums_around(values: Floats) -> tuple[Any, Any]:
    """For each part, the sum of the parts before it, and of those after."""
    if not isinstance(values, PartitionedArray):
        return 0.0, 0.0
    sums = np.array(collect(np.sum, values))
    before, after = np.append(0, sums.cumsum()[:-1]), np.append(sums[:0:-1].cumsum()[::-1], 0)
    return of_parts(before, values), of_parts(after, values)


def sums_beside(values: Floats) -> tuple[Floats, Floats]:
    """For each entry, the sum of those before it, and of those after."""
    before, after = sums_around(values)
    return (
        map_partitions(lambda own, more: own.cumsum() - own + more, values, before),
        map_partitions(lambda own, more: own[::-1].cumsum()[::-1] - own + more, values, after),
    )


def first_true(mask: Bools) -> int:
    """Its place, there being one."""
    start = 0
    for size, first in collect(lambda own: (len(own), own.argmax() if own.any() else None), mask):
        if first is not None:
            return start + int(first)
        start += size
    raise AssertionError("No entry is true.")


def entries_at(values: Floats, starts: Any, places: Sequence[int]) -> Floats:
    """`values[places]`, given where each part starts."""
    wanted = np.array(places)

    def held(own: Floats, start: float) -> tuple[Bools, Floats]:
        here = (wanted >= start) & (wanted < start + len(own))
        return here, own[wanted[here] - int(start)]

    found = np.empty(len(wanted))
    for here, own in collect(held, values, starts):
        found[here] = own
    return found


def every_nth(values: Floats, step: int) -> Floats:
    """`values[::step]`, as an array in memory."""
    starts = of_parts(np.cumsum([0, *collect(len, values)]), values)
    return np.concatenate(collect(lambda own, start: own[-start % step :: step], values, starts))


def range_edges(values: Sequence[Any], size: int) -> Floats:
    """Rising values of partitioned arrays, with about `size` entries strictly between each two.

    They come from a sample of the values themselves, so skewed or tiny ones are cut as evenly as
    any, and a value that many entries hold is an edge.
    """
    step = max(size // _SAMPLES_OF_A_RANGE, 1)

    def sample(part: int, *own: Floats) -> Floats:
        starts: Ints = np.random.default_rng(part).integers(step, size=len(own))
        return np.concatenate([one[start::step] for one, start in zip(own, starts, strict=True)])

    sampled = np.sort(
        np.concatenate(collect(sample, part_numbers(as_partitioned(values[0])), *values))
    )
    return np.unique(sampled[:: size // step])
