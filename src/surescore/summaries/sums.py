"""Sums over rows that every kernel needs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.data.dataset import Rows
from surescore.engines.partitioned import PartitionedArray, map_partitions, map_reduce, shaped_like
from surescore.engines.regroup import distinct

_TOO_FEW_FOR_THREADS = 8192


def dot(a: Floats, b: Floats) -> float:
    """Sum of products. Long ones are kept from BLAS, whose spinning threads would starve ours."""
    if isinstance(a, PartitionedArray):
        return map_reduce(dot, a, b)
    return float(a.dot(b) if len(a) <= _TOO_FEW_FOR_THREADS else np.einsum("i,i->", a, b))


def sum_by(bins: Ints, amounts: Floats | None, size: int) -> Floats:
    """The amounts summed in each bin, in float64; None counts one each."""
    if isinstance(bins, PartitionedArray):
        return map_reduce(sum_by, bins, amounts, size)
    return np.bincount(bins, amounts, size).astype(np.float64, copy=False)


def filled(rows: Rows, number: float) -> Floats:
    """The same number for each row."""
    return shaped_like(
        map_partitions(lambda truth: np.full(len(truth), number), rows.truth), (len(rows.truth),)
    )


def weighted_sum(values: Floats, rows: Rows) -> float:
    return float(values.sum()) if rows.total_weight is None else dot(values, rows.total_weight)


def changed(weight: Floats, amount: Floats) -> Floats:
    """A weight with an amount added or taken away; what rounding leaves of nothing is nothing."""
    after = weight + amount
    return np.where(after > 1e-12 * weight, after, 0.0)


class Tally(NamedTuple):
    """The rows in each bin, their summed weights and their summed squared weights."""

    rows: Floats
    weight: Floats
    squared: Floats

    @classmethod
    def of(cls, bins: Ints, size: int, rows: Rows) -> "Tally":
        if isinstance(bins, PartitionedArray):
            return map_reduce(cls.of, bins, size, rows, merge=cls.plus)
        bins = bins.astype(np.intp, copy=False)
        counted = sum_by(bins, rows.count, size)
        if rows.weight is None:
            return cls(counted, counted, counted)
        return cls(
            counted, sum_by(bins, rows.total_weight, size), sum_by(bins, rows.squared_weight, size)
        )

    def at(self, bins: Ints) -> "Tally":
        return self.changed(lambda sums: sums[bins])

    def plus(self, other: "Tally") -> "Tally":
        return self.changed(np.add, other)

    def changed(self, change: Callable[..., Floats], *others: "Tally") -> "Tally":
        """Unweighted rows keep one array for all three, by which they are known."""
        if self.weight is self.rows:
            rows = change(self.rows, *(other.rows for other in others))
            return Tally(rows, rows, rows)
        return Tally(*map(change, self, *others))


def tally_keys(keys: Ints, size: int, rows: Rows) -> tuple[Ints, Tally]:
    """The keys that occur among `size` possible ones, and their tally."""
    if isinstance(keys, PartitionedArray):
        return map_reduce(tally_keys, keys, size, rows, merge=joined_tallies)
    found, place = distinct(keys, size)
    return found, Tally.of(place, len(found), rows)


def joined_tallies(first: tuple[Ints, Tally], second: tuple[Ints, Tally]) -> tuple[Ints, Tally]:
    keys, place = np.unique(np.concatenate([first[0], second[0]]), return_inverse=True)
    return keys, first[1].changed(lambda *both: sum_by(place, np.concatenate(both), 0), second[1])


class Moments(NamedTuple):
    """Count, mean and centred sum of squares, which merge across parts without cancellation."""

    size: float = 0.0
    mean: float = 0.0
    squares: float = 0.0

    @classmethod
    def of(cls, values: Floats, counts: Floats | None = None) -> "Moments":
        size = float(len(values) if counts is None else counts.sum())
        if not size:
            return cls()
        mean = (float(values.sum()) if counts is None else dot(values, counts)) / size
        centred = values - mean
        return cls(size, mean, dot(centred, centred if counts is None else centred * counts))

    def merged(self, other: "Moments") -> "Moments":
        size = self.size + other.size
        if not size:
            return self
        step, share = other.mean - self.mean, other.size / size
        squares = self.squares + other.squares + step * step * self.size * share
        return Moments(size, self.mean + step * share, squares)

    def shifted(self, amount: float) -> "Moments":
        return Moments(self.size, self.mean + amount, self.squares)

    def squares_around(self, centre: float) -> float:
        return self.squares + self.size * (self.mean - centre) ** 2
