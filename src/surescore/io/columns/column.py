"""The two kinds of column that every source is reduced to: labels and numbers."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal, Self, TypeVar

import numpy as np

from surescore.aliases import Bools, Floats, Ints, Label
from surescore.engines.order import first_true
from surescore.engines.partitioned import map_partitions, map_reduce
from surescore.io.columns.coding import recoded, used_codes
from surescore.io.columns.rowwise import taken, tallied
from surescore.io.text.spelling import exact_key, lowest

FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
# Read as unsigned integers, the floats within [0, 1] are those up to the bits of 1.0.
_BITS_OF_ONE = {4: (np.uint32, 0x3F800000), 8: (np.uint64, 0x3FF0000000000000)}
WHICH_HAS = ", which has "

Ends = tuple[float, float]
Bounds = tuple[bool, bool]
"""Whether all numbers are finite, and whether all are within [0, 1]."""
Typing = Literal["plain", "untyped", "category", "nested"]
"""What the source says of its cells. "untyped" text, as in a CSV, may spell numbers. "nested" cells
were lists or dicts: see `nested_cells` for labels and `keyed` for numbers."""


def position(row: int) -> str:
    """The place of a row that is in no file."""
    return f"row {row:,} (counting from 0)"


def without_cells(place: str) -> str:
    """For a note. On Spark a place ends by quoting its row, and a report must hold no rows."""
    return place.partition(WHICH_HAS)[0]


@dataclass(slots=True)
class Origin:
    """How messages speak of a column and of its rows."""

    title: str
    name: str | None = None
    place: Callable[[int], str] = position
    """May read the file again, so it is called only for a message."""
    index: Any = None
    """The pandas index, if there was one."""
    typing: Typing = "plain"
    levels: Sequence[Label | None] = ()
    """The categories of an ordered type, in its order, whether or not they occur."""

    @classmethod
    def named(cls, name: str, place: Callable[[int], str] = position) -> "Origin":
        return cls(f"column {name!r}", name, place)

    def in_level_order(self, labels: Iterable[Label]) -> list[Label] | None:
        """These labels in the type's order; None unless it has an order and holds them all."""
        if not self.levels:
            return None
        rank = {exact_key(level): at for at, level in enumerate(self.levels) if level is not None}
        try:
            return sorted(labels, key=lambda label: rank[exact_key(label)])
        except KeyError:
            return None

    def taking(self, rows: Ints) -> "Origin":
        return replace(self, place=lambda row: self.place(int(rows[row])), index=None)


class LabelColumn:
    """Row `i` holds `values[codes[i]]`. None is missing. Values may repeat or go unused."""

    __slots__ = ("_used", "codes", "origin", "values")

    unlisted = 0
    """How many distinct values `narrowed` took away."""
    stands_for_rest: Label | None = None
    """The example that `narrowed` put in their rows."""

    def __init__(self, origin: Origin, codes: Ints, values: Sequence[Label | None]) -> None:
        self.origin = origin
        self.codes = codes
        self.values = values
        self._used: Sequence[int] | None = None

    @property
    def used(self) -> Sequence[int]:
        """The codes that occur."""
        if self._used is None:
            codes, size = self.codes, len(self.values)
            is_whole = isinstance(codes, np.ndarray)
            self._used = (
                used_codes(codes, size) if is_whole else tallied(codes, size).nonzero()[0].tolist()
            )
        return self._used

    @property
    def is_wide(self) -> bool:
        """Whether it is beyond memory, with too many distinct values to have `values`."""
        return False

    @property
    def has_byte_codes(self) -> bool:
        return self.codes.itemsize == 1

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Ints) -> Self:
        return type(self)(self.origin.taking(rows), self.codes[rows], self.values)

    def distinct(self) -> list[Label]:
        """The values that occur."""
        values = self.values
        return [value for code in self.used if (value := values[code]) is not None]

    def sample(self) -> list[Label]:
        """At most 1,000 of the values that occur."""
        labels = lowest(self.distinct())
        return labels[:: len(labels) // 1000 + 1]

    def lowest(self, most: int, test: Callable[[Label], bool] = lambda _: True) -> list[Label]:
        """The first values in order that pass a test, as examples."""
        return list(islice(filter(test, lowest(set(self.distinct()))), most))

    def narrowed(self, matters: Callable[[Label], bool]) -> "LabelColumn":
        """If it is wide, with a few examples in place of all the values that do not matter."""
        return self

    def count_distinct(self) -> int:
        return len(self.used)

    def rows_by_code(self) -> list[int]:
        counts: list[int] = np.bincount(self.codes).tolist()
        return counts

    def tally(self) -> dict[Label | None, int]:
        """How many rows hold each value."""
        counts = self.rows_by_code()
        tally: dict[Label | None, int] = {}
        for code in self.used:
            tally[self.values[code]] = tally.get(self.values[code], 0) + counts[code]
        return tally

    def where(self, test: Callable[[Label | None], bool]) -> Bools:
        passes = [bool(test(value)) for value in self.values]
        if passes.count(True) == 1:
            rows: Bools = self.codes == passes.index(True)
            return rows
        return map_partitions(recoded, self.codes, passes).astype(np.bool_)

    def missing(self) -> Bools | None:
        if isinstance(self.values, range) or None not in self.values:
            return None
        rows = self.where(lambda value: value is None)
        return rows if rows.any() else None


class NumberColumn:
    """Native float32 or float64 values, NaN being missing: one a row, or a matrix."""

    __slots__ = ("_ends", "finite", "headers", "origin", "values", "within_unit")

    def __init__(
        self,
        origin: Origin,
        values: Floats,
        headers: Sequence[str] = (),
        bounds: Bounds | None = None,
    ) -> None:
        self.origin = origin
        self.values = values
        self.headers = headers
        self._ends: Ends | None = None
        if bounds is None and isinstance(values, np.ndarray):
            bounds, self._ends = _bounds_and_ends(values)
        self.finite, self.within_unit = bounds or map_reduce(bounds_of, values, merge=both_bounds)

    def ends(self) -> Ends:
        """The least and the greatest of the values that are not missing."""
        self._ends = self._ends or map_reduce(_known_ends, self.values, merge=_wider)
        return self._ends

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Ints) -> Self:
        bounds = (True, True) if self.within_unit else None
        return type(self)(self.origin.taking(rows), taken(self.values, rows), self.headers, bounds)

    def where(self, cells: Bools) -> Bools:
        """The rows in which any of these cells lies."""
        return cells if self.values.ndim == 1 else map_partitions(np.any, cells, 1)

    def missing(self) -> Bools | None:
        if self.finite:
            return None
        rows = self.where(np.isnan(self.values))
        return rows if rows.any() else None


def bounds_of(values: Floats) -> Bounds:
    return _bounds_and_ends(values)[0]


def _bounds_and_ends(values: Floats) -> tuple[Bounds, Ends | None]:
    """The ends only if they were found on the way."""
    unsigned, one = _BITS_OF_ONE[values.itemsize]
    bits = values.view(unsigned)
    if not bits.size or (bits.item(0) <= one and int(np.maximum.reduce(bits, axis=None)) <= one):
        return (True, True), None
    low, high = float(values.min()), float(values.max())
    finite = math.isfinite(low) and math.isfinite(high)
    return (finite, low >= 0 and high <= 1), (low, high) if finite else None


def _known_ends(values: Floats) -> Ends:
    return float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))


def _wider(first: Ends, second: Ends) -> Ends:
    return float(np.fmin(first[0], second[0])), float(np.fmax(first[1], second[1]))


def both_bounds(first: Bounds, second: Bounds) -> Bounds:
    return first[0] and second[0], first[1] and second[1]


Column = LabelColumn | NumberColumn
AnyColumn = TypeVar("AnyColumn", LabelColumn, NumberColumn)


def first_place(column: Column, rows: Bools) -> str:
    """`at line 7 of a.csv`, or `in 3 rows, first at line 7 of a.csv`."""
    count = int(np.count_nonzero(rows))
    place = column.origin.place(first_true(rows))
    return f"at {place}" if count == 1 else f"in {count:,} rows, first at {place}"
