"""Exact order statistics of numbers in parts, found 16 bits at a time without moving a row."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from surescore.aliases import Floats
from surescore.engines.partitioned import map_partitions, map_reduce
from surescore.inputs.design.quartiles import quartile_places
from surescore.io.columns.rowwise import tallied

_DIGIT = 16
_SIGN = np.uint64(1 << 63)


def landmarks(numbers: Floats, counts: Floats | None) -> tuple[Floats, Floats]:
    """The few values that `quartiles` looks at, and the rows above the one before up to each."""
    known = ~np.isnan(numbers)
    rows = float(np.count_nonzero(known) if counts is None else counts.sum(where=known))
    least, *found, most = values_at(numbers, counts, [0, *quartile_places(rows), rows - 1])

    def neighbours(own: Floats) -> Floats:
        above = [own.min(where=own > value, initial=most) for value in found]
        return np.array([*above, -own.max(where=own < most, initial=least)])

    *above, below = map_reduce(neighbours, numbers, merge=np.minimum)
    marks = np.unique([least, *found, *above, -below, most])
    return marks, tallied(map_partitions(marks.searchsorted, numbers), len(marks) + 1, counts)[:-1]


def values_at(numbers: Floats, counts: Floats | None, places: Sequence[float]) -> Floats:
    """The numbers at these places from 0 in sorted order, NaN left out and rows counted."""
    starts, left = [0] * len(places), list(places)
    for shift in range(64 - _DIGIT, -1, -_DIGIT):
        tallies = map_reduce(_next_digits, numbers, counts, starts, shift, merge=_added)
        for at, (digits, rows) in enumerate(tallies):
            reached = rows.cumsum()
            found = min(int(reached.searchsorted(left[at], "right")), len(digits) - 1)
            left[at] -= reached[found] - rows[found]
            starts[at] |= int(digits[found]) << shift
    bits = np.array(starts, np.uint64)
    return np.where(bits & _SIGN, bits ^ _SIGN, ~bits).view(np.float64)


def _next_digits(numbers: Floats, counts: Floats | None, starts: list[int], shift: int) -> Any:
    """For each start, the rows by their next digit, of those whose bits begin like it."""
    if (gaps := np.isnan(numbers)).any():
        numbers, counts = numbers[~gaps], None if counts is None else counts[~gaps]
    signed = (numbers + 0.0).view(np.int64)  # -0.0 is 0.0
    bits = (signed ^ (signed >> 63 | np.int64(-(1 << 63)))).view(np.uint64) >> np.uint64(shift)
    leading, tallies = bits >> np.uint64(_DIGIT), {}
    for start in set(starts):
        rows = leading == start >> shift >> _DIGIT
        tally = np.bincount(bits[rows].astype(np.uint16), None if counts is None else counts[rows])
        tallies[start] = (digits := np.flatnonzero(tally > 0)), tally[digits]
    return [tallies[start] for start in starts]


def _added(first: Any, second: Any) -> Any:
    merged = []
    for one, other in zip(first, second, strict=True):
        digits, codes = np.unique(np.append(one[0], other[0]), return_inverse=True)
        merged.append((digits, np.bincount(codes, np.append(one[1], other[1]))))
    return merged
