"""What the checks do with a column's rows, alike for an array and for a stand-in."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.engines.partitioned import (
    collect,
    exchanged,
    is_partitioned,
    map_partitions,
    map_reduce,
    part_numbers,
    persist,
    shaped_like,
)


def first_value(values: Any, cells: Bools) -> Any:
    """What the first of these cells holds."""
    return next(found[0] for found in collect(lambda v, c: v[c][:1], values, cells) if len(found))


def rows_at(values: Any, rows: Sequence[int] | Ints) -> Any:
    """A few rows, given in ascending order, as an array in memory."""
    if not is_partitioned(values):
        return values[rows]
    wanted, edges = np.asarray(rows), np.cumsum([0, *collect(len, values)])

    def own(of_part: Any, part: int) -> Any:
        return of_part[wanted[slice(*wanted.searchsorted(edges[part : part + 2]))] - edges[part]]

    return np.concatenate(collect(own, values, part_numbers(values)))


def spaced_rows(values: Any, most: int) -> Any:
    """At most this many rows, evenly spaced, as an array in memory."""
    step = (len(values) - 1) // most + 1 or 1
    return (
        rows_at(values, range(0, len(values), step)) if is_partitioned(values) else values[::step]
    )


def looked_up(table: Any, codes: Ints) -> Any:
    return shaped_like(map_partitions(table.take, codes), codes)


def tallied(codes: Ints, size: int, weights: Floats | None = None) -> Any:
    """The rows, or their weight, with each code below `size`."""
    return map_reduce(np.bincount, codes, weights, size)


def without_empty(values: Any, sizes: Sequence[int]) -> Any:
    """A stand-in less the parts that have no rows."""
    if all(sizes):
        return values
    place = (np.cumsum(np.array(sizes) > 0) - 1).tolist()
    sent = map_partitions(
        lambda value, part: {place[part]: (value,)} if sizes[part] else {},
        values,
        part_numbers(values),
    )
    received = exchanged(sent, place[-1] + 1)
    return persist(map_partitions(lambda chunks: next(iter(chunks.values()))[0], received))


class ChosenRows:
    """The numbers of some rows beyond memory."""

    def __init__(self, chosen: Bools) -> None:
        self._chosen = persist(chosen)
        self.sizes = collect(lambda rows: int(np.count_nonzero(rows)), self._chosen)

    def __len__(self) -> int:
        return sum(self.sizes)

    def __getitem__(self, row: int) -> int:
        starts = np.cumsum([0, *collect(len, self._chosen)])
        numbers = map_partitions(
            lambda rows, part: rows.nonzero()[0] + starts[part],
            self._chosen,
            part_numbers(self._chosen),
        )
        return int(rows_at(numbers, [row])[0])

    def of(self, values: Any, take: Callable[[Any, Bools], Any] = operator.getitem) -> Any:
        return without_empty(map_partitions(take, values, self._chosen), self.sizes)


def numbers_of(rows: Bools) -> Ints:
    """What `taken` and a column's `take` need to keep these rows."""
    numbers: Any = ChosenRows(rows) if is_partitioned(rows) else np.flatnonzero(rows)
    return numbers  # type: ignore[no-any-return]


def taken(values: Any, rows: Ints | ChosenRows) -> Any:
    if isinstance(rows, ChosenRows):
        return shaped_like(rows.of(values), (len(rows), *values.shape[1:]))
    return values[rows]
