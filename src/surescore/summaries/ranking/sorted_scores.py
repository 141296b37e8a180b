"""Each class's scores in rising order: whole in memory, and beyond it within each part."""

from typing import Any

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.cached import cached_property
from surescore.engines.memory import run
from surescore.engines.order import range_edges
from surescore.engines.partitioned import (
    PartitionedArray,
    as_partitioned,
    collect,
    exchanged,
    map_partitions,
    map_reduce,
    part_numbers,
    persist,
)
from surescore.engines.regroup import entry

_PARTS_IN_A_RANGE = 3  # Bare scores need far less memory than the rows of a part may.

Sides = tuple[Floats, Floats]
"""The positives' scores and the negatives'."""


class SortedScores:
    """Each row counts once, whatever its weight or count."""

    def __init__(self, scores: Floats, positive: Bools) -> None:
        self.sides: Sides = persist(map_partitions(_sorted_sides, scores, positive))

    @property
    def dtype(self) -> Any:
        return entry(self.sides, 0).dtype

    def below(self, values: Floats) -> tuple[Ints, ...]:
        """For each side, how many scores are under each of these values, and last in all."""
        return map_reduce(lambda sides: tuple(_below(side, values) for side in sides), self.sides)

    def distinct(self, most: int) -> Floats | None:
        """Every score, unless there are more than `most`."""

        def few(*pieces: Floats | None) -> Floats | None:
            held = [piece for piece in pieces if piece is not None]
            if len(held) < len(pieces) or any(
                np.count_nonzero(a[1:] != a[:-1]) >= most for a in held
            ):
                return None
            every = np.unique(np.concatenate([a[np.diff(a, prepend=np.nan) != 0] for a in held]))
            return every if len(every) <= most else None

        return map_reduce(lambda sides: few(*sides), self.sides, merge=few)

    def at(self, places: list[Ints]) -> Floats:
        """The scores at these places of each side, in no order."""
        if not isinstance(self.sides, PartitionedArray):
            return np.concatenate([s.take(at) for s, at in zip(self.sides, places, strict=True)])
        return self.ranges.at(places)

    @cached_property
    def ranges(self) -> "ScoreRanges":
        return ScoreRanges(self.sides)


def _sorted_sides(scores: Floats, positive: Bools) -> Sides:
    def of_side(side: Bools) -> Floats:
        own = scores.compress(side)
        own.sort()
        return own

    positives, negatives = run(of_side, [positive, ~positive], len(scores))
    return positives, negatives


def _below(side: Floats, values: Floats) -> Ints:
    return np.append(side.searchsorted(values), len(side))


class ScoreRanges:
    """The scores between rising edges. Those on an edge are only counted, however many they are."""

    def __init__(self, sides: Sides) -> None:
        size = _PARTS_IN_A_RANGE * as_partitioned(sides).engine.rows_in_a_part()
        self.edges = edges = range_edges([entry(sides, 0), entry(sides, 1)], size)
        cuts = map_partitions(lambda sides: np.array([_cuts(side, edges) for side in sides]), sides)
        self.counts: Ints = map_reduce(np.diff, cuts)
        """Sides by the lowest range, the lowest edge, the next range, and so on."""
        self.received = exchanged(map_partitions(_pieces, sides, cuts), len(edges) + 1)

    def at(self, places: list[Ints]) -> Floats:
        starts = self.counts.cumsum(axis=1) - self.counts
        stretches = [
            row.searchsorted(at, "right") - 1 for row, at in zip(starts, places, strict=True)
        ]

        def within(part: int, received: dict[int, Sides]) -> list[Floats]:
            return [
                np.sort(side_of(received, side)).take(at - starts[side, 2 * part])
                for side in (0, 1)
                if len(at := places[side][stretches[side] == 2 * part])
            ]

        found = collect(within, part_numbers(self.received), self.received)
        on_edges = [self.edges[own[own % 2 == 1] // 2] for own in stretches]
        return np.concatenate([*on_edges, *(one for of_range in found for one in of_range)])


def side_of(received: dict[int, Sides], side: int) -> Floats:
    return np.concatenate([piece[side] for piece in received.values()])


def _cuts(side: Floats, edges: Floats) -> Ints:
    around = np.column_stack([side.searchsorted(edges), side.searchsorted(edges, "right")])
    return np.concatenate([[0], around.ravel(), [len(side)]])


def _pieces(sides: Sides, cuts: Ints) -> dict[int, tuple[Any, ...]]:
    (positives, negatives), by_range = sides, cuts.reshape(2, -1, 2).tolist()
    return {
        target: (positives[a:b], negatives[c:d])
        for target, ((a, b), (c, d)) in enumerate(zip(*by_range, strict=True))
        if b > a or d > c
    }
