"""What needs the order of a column's entries. Parts follow one another, and may be empty."""

from collections.abc import Sequence
from operator import getitem
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.engines.memory import blocks, run
from surescore.engines.partitioned import (
    PartitionedArray,
    collect,
    map_partitions,
    part_numbers,
)

_SAMPLES_OF_A_RANGE = 256
_CELLS = 2**15
"""Of a grid so fine that few cells hold an edge, whose table still fits the processor's cache."""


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


def sampled(values: Any, step: int) -> list[Any]:
    """Of each part, one entry in `step` at random, and the same every time."""

    def drawn(own: Any, part: int) -> Any:
        return np.random.default_rng(part).choice(own, -(-len(own) // step), replace=False)

    return collect(drawn, values, part_numbers(values))


class RangeSample(NamedTuple):
    """Where to cut a partitioned array into ranges of even size, as a sample of it tells.

    Skewed or tiny values are cut as evenly as any, and a value that many entries hold is an edge.
    """

    edges: Floats
    """Rising values of the array, with about `size` entries strictly between each two."""
    has_many_ties: bool
    """Whether most entries are tied, or one value would fill a quarter of a range."""

    @classmethod
    def of(cls, values: Floats, size: int) -> "RangeSample":
        step = max(size // _SAMPLES_OF_A_RANGE, 1)
        drawn = np.sort(np.concatenate(sampled(values, step)))
        times = np.unique(drawn, return_counts=True)[1]
        has_many_ties = 2 * len(times) < len(drawn) or 4 * step * times.max() > size
        return cls(np.unique(drawn[:: size // step]), bool(has_many_ties))


def ranges_of(values: Floats, edges: Floats) -> Ints:
    """`edges.searchsorted(values, "right")` in the smallest type, and several times as fast.

    Most values are looked up on a grid. Only those whose cell holds an edge are searched for.
    """
    kind = np.min_scalar_type(len(edges) + 1)
    finite = edges[np.isfinite(edges)]
    if len(values) < _CELLS or not len(finite):
        return edges.searchsorted(values, "right").astype(kind)
    with np.errstate(all="ignore"):
        margin = (finite[-1] - finite[0] or 1) / 16
        low, high = np.array([finite[0] - margin, finite[-1] + margin], values.dtype)
        scale = _CELLS / (high - low)
    if not 0 < scale < np.inf:
        return edges.searchsorted(values, "right").astype(kind)

    def cells(own: Floats) -> Ints:
        """Rounding cannot put these out of order."""
        cell: Ints = ((own.clip(low, high) - low) * scale).astype(np.intp)
        return cell

    held, unsure = np.bincount(cells(edges), minlength=_CELLS + 1), len(edges) + 1
    table, found = np.where(held, unsure, held.cumsum()).astype(kind), np.empty(len(values), kind)

    def fill(block: slice) -> None:
        own = found[block] = table.take(cells(values[block]))
        (rows,) = (own == unsure).nonzero()
        found[block][rows] = edges.searchsorted(values[block].take(rows), "right")

    run(fill, blocks(len(values), _CELLS), len(values))
    return found
