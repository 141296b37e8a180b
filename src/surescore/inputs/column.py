"""The two kinds of column that every source is reduced to: labels and numbers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeVar

import numpy as np

from surescore.aliases import Bools, Floats, Ints, Label
from surescore.inputs.coding import recoded, used_codes

FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
# Read as unsigned integers, the floats within [0, 1] are those up to the bits of 1.0.
_BITS_OF_ONE = {4: (np.uint32, 0x3F800000), 8: (np.uint64, 0x3FF0000000000000)}


def position(row: int) -> str:
    """The place of a row that is in no file."""
    return f"row {row:,} (counting from 0)"


@dataclass(slots=True)
class Origin:
    """How messages speak of a column and of its rows."""

    title: str
    name: str | None = None
    place: Callable[[int], str] = position
    """May read the file again, so it is called only for a message."""
    index: Any = None
    """The pandas index, if there was one."""
    typing: Literal["plain", "untyped", "category", "ordered"] = "plain"
    """What the source says of labels. "untyped" text, as in a CSV, may spell numbers;
    "ordered" categories are in the order of their codes."""

    def taking(self, rows: Ints) -> "Origin":
        return replace(self, place=lambda row: self.place(int(rows[row])), index=None)


class LabelColumn:
    """Row `i` holds `values[codes[i]]`. None is missing. Values may repeat or go unused."""

    __slots__ = ("_used", "codes", "origin", "values")

    def __init__(self, origin: Origin, codes: Ints, values: Sequence[Label | None]) -> None:
        self.origin = origin
        self.codes = codes
        self.values = values
        self._used: Sequence[int] | None = None

    @property
    def used(self) -> Sequence[int]:
        """The codes that occur."""
        if self._used is None:
            self._used = used_codes(self.codes, len(self.values))
        return self._used

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Ints) -> Self:
        return type(self)(self.origin.taking(rows), self.codes[rows], self.values)

    def distinct(self) -> list[Label]:
        """The values that occur."""
        values = self.values
        return [value for code in self.used if (value := values[code]) is not None]

    def tally(self) -> dict[Label | None, int]:
        """How many rows hold each value."""
        counts = np.bincount(self.codes).tolist()
        tally: dict[Label | None, int] = {}
        for code in self.used:
            tally[self.values[code]] = tally.get(self.values[code], 0) + counts[code]
        return tally

    def where(self, test: Callable[[Label | None], bool]) -> Bools:
        return recoded(self.codes, [test(value) for value in self.values]).astype(np.bool_)

    def missing(self) -> Bools | None:
        if isinstance(self.values, range) or None not in self.values:
            return None
        rows = self.where(lambda value: value is None)
        return rows if rows.any() else None


class NumberColumn:
    """Native float32 or float64 values, NaN being missing: one a row, or a matrix."""

    __slots__ = ("finite", "headers", "origin", "values", "within_unit")

    def __init__(self, origin: Origin, values: Floats, headers: Sequence[str] = ()) -> None:
        self.origin = origin
        self.values = values
        self.headers = headers
        unsigned, one = _BITS_OF_ONE[values.itemsize]
        self.finite = self.within_unit = True
        if values.size and int(np.maximum.reduce(values.view(unsigned), axis=None)) > one:
            low, high = float(values.min()), float(values.max())
            self.finite = math.isfinite(low) and math.isfinite(high)
            self.within_unit = low >= 0 and high <= 1

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Ints) -> Self:
        return type(self)(self.origin.taking(rows), self.values[rows], self.headers)

    def where(self, cells: Bools) -> Bools:
        """The rows in which any of these cells lies."""
        return cells if cells.ndim == 1 else np.asarray(cells.any(axis=1))

    def missing(self) -> Bools | None:
        if self.finite:
            return None
        rows = self.where(np.isnan(self.values))
        return rows if rows.any() else None


Column = LabelColumn | NumberColumn
AnyColumn = TypeVar("AnyColumn", LabelColumn, NumberColumn)


def first_place(column: Column, rows: Bools) -> str:
    """`at line 7 of a.csv`, or `in 3 rows, first at line 7 of a.csv`."""
    count = int(np.count_nonzero(rows))
    place = column.origin.place(int(rows.argmax()))
    return f"at {place}" if count == 1 else f"in {count:,} rows, first at {place}"
