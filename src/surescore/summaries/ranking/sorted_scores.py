"""Each class's scores in order, from one sort that serves the areas of plain rows and the curves.

Each row counts once, whatever its weight or count.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.cached import cached_property
from surescore.engines.memory import run
from surescore.engines.order import RangeSample, ranges_of
from surescore.engines.partitioned import (
    PartitionedArray,
    as_partitioned,
    collect,
    exchange_and_collect,
    map_partitions,
    map_reduce,
    part_numbers,
    persist_and_collect,
)
from surescore.engines.regroup import entry, in_code_order
from surescore.summaries.ranking.areas import Area
from surescore.summaries.ranking.ranges import RangeSums, plain_sums, step_sums
from surescore.summaries.ranking.roc_steps import RocSteps, is_positive
from surescore.summaries.ranking.sorting import reversible_keys, score_keys, sort_keys

_PARTS_IN_A_RANGE = 3  # Bare scores need far less memory than the rows of a part may.

Sides = tuple[Floats, Floats]
"""The positives' scores and the negatives', each rising."""


def sorted_scores(scores: Floats, positive: Bools, probabilities: bool) -> "SortedScores":
    if isinstance(scores, PartitionedArray):
        return _InRanges(scores, positive)
    return _InMemory(scores, positive, probabilities)


class _InMemory:
    def __init__(self, scores: Floats, positive: Bools, probabilities: bool) -> None:
        self.dtype = scores.dtype
        self._keys, self._scores_of = reversible_keys(scores, positive, probabilities)
        sort_keys(self._keys)

    def area_sums(self, areas: Sequence[Area]) -> list[RangeSums]:
        return plain_sums(self._keys, areas)

    @cached_property
    def _sides(self) -> Sides:
        keys, positive = self._keys, is_positive(self._keys)
        positives, negatives = run(
            lambda side: self._scores_of(keys.compress(side)[::-1]),
            [positive, ~positive],
            len(keys),
        )
        return positives, negatives

    def distinct(self, most: int) -> Floats | None:
        """Every score, or None once there are known to be more than `most`."""
        return None if _most_distinct(self._sides) > most else _distinct(*self._sides)

    def picked(self, shares: Floats, near: float) -> Floats:
        """Each side's scores at these shares of its rows, and its lowest that reaches `near`."""
        quantiles = [side.take(_places(shares, len(side))) for side in self._sides]
        return np.concatenate([*quantiles, *(_reaching(side, near) for side in self._sides)])

    def binned(self, thresholds: Floats) -> tuple[Floats, Floats]:
        """By the first of the falling thresholds that they reach: each side's rows, and the sum."""
        return _binned(self._sides, thresholds)


class _InRanges:
    """The scores between rising edges. Those on an edge are only counted, however many they are.

    The stretches are the lowest range, the lowest edge, the next range, and so on.
    """

    def __init__(self, scores: Floats, positive: Bools) -> None:
        size = _PARTS_IN_A_RANGE * as_partitioned(scores).engine.rows_in_a_part()
        self._edges = edges = RangeSample.of(scores, size).edges
        self.dtype = edges.dtype
        split = map_partitions(_split, scores, positive, edges)
        received, counts = exchange_and_collect(entry(split, 0), len(edges) + 1, entry(split, 1))
        self._counts: Ints = reduce(np.add, counts)
        """Sides by stretches."""
        sides = map_partitions(_sorted_sides, received, edges[:0])
        self._sides, distinct = persist_and_collect(sides, map_partitions(_most_distinct, sides))
        self._distinct_at_least = sum(distinct) + len(edges)

    def area_sums(self, areas: Sequence[Area]) -> list[RangeSums]:
        counts = self._counts
        above = counts[:, ::-1].cumsum(axis=1)[:, ::-1] - counts

        def of_range(part: int, sides: Sides) -> list[RangeSums] | None:
            if not counts[:, 2 * part].any():
                return None
            positive = np.repeat([True, False], counts[:, 2 * part])
            keys = score_keys(np.concatenate([side[::-1] for side in sides]), positive)
            keys.sort(kind="stable")  # which only merges the two sides
            return plain_sums(keys, areas, *above[:, 2 * part].tolist())

        def of_edge(at: int) -> list[RangeSums]:
            (positives, negatives), (tp, fp) = counts[:, at].tolist(), above[:, at].tolist()
            steps = RocSteps.of_tie(positives, negatives, tp, fp)
            return step_sums(steps, areas, fp, fp + negatives)

        by_range = collect(of_range, part_numbers(self._sides), self._sides)
        rising = [of_edge(at) if at % 2 else by_range[at // 2] for at in range(counts.shape[1])]
        by_area = zip(*filter(None, reversed(rising)), strict=True)
        return [reduce(RangeSums.above, sums) for sums in by_area]

    def distinct(self, most: int) -> Floats | None:
        if self._distinct_at_least > most:
            return None
        return _distinct(self._edges, *collect(lambda sides: _distinct(*sides), self._sides))

    def picked(self, shares: Floats, near: float) -> Floats:
        counts, edges = self._counts, self._edges
        starts = counts.cumsum(axis=1) - counts
        places = [_places(shares, size) for size in counts.sum(axis=1)]
        stretches = [starts[side].searchsorted(places[side], "right") - 1 for side in (0, 1)]

        def within(part: int, sides: Sides) -> list[tuple[Floats, Floats]]:
            return [
                (
                    own.take(places[side][stretches[side] == 2 * part] - starts[side, 2 * part]),
                    _reaching(own, near),
                )
                for side, own in enumerate(sides)
            ]

        found = []
        by_range = collect(within, part_numbers(self._sides), self._sides)
        for side, at in enumerate(stretches):
            quantiles, reaching = zip(*(own[side] for own in by_range), strict=True)
            nearby = np.sort(np.concatenate([*reaching, edges[counts[side, 1::2] > 0]]))
            found += [*quantiles, edges[at[at % 2 == 1] // 2], _reaching(nearby, near)]
        return np.concatenate(found)

    def binned(self, thresholds: Floats) -> tuple[Floats, Floats]:
        counted, sums = map_reduce(_binned, self._sides, thresholds)
        on_edges = self._counts[:, 1::2]
        bins = len(thresholds) - thresholds[::-1].searchsorted(self._edges, "right")
        np.add.at(counted, bins, on_edges.T)
        np.add.at(sums, bins, self._edges * on_edges.sum(axis=0))
        return counted, sums


SortedScores = _InMemory | _InRanges


def _split(scores: Floats, positive: Bools, edges: Floats) -> tuple[dict[int, Any], Ints]:
    """Each range's positives and negatives, in no order, and the rows by side and stretch."""
    around = np.column_stack([edges, np.nextafter(edges, np.inf)]).ravel()
    size = 2 * (len(around) + 1)
    codes = ranges_of(scores, around).astype(np.min_scalar_type(size), copy=False) * 2 + ~positive
    order, cuts = in_code_order(codes, size)
    scores = scores.take(order)
    pieces = {
        target: (scores[start:middle], scores[middle:stop])
        for target, (start, middle, stop) in enumerate(
            zip(cuts[::4], cuts[1::4], cuts[2::4], strict=True)
        )
        if stop > start
    }
    return pieces, np.diff(cuts).reshape(-1, 2).T


def _sorted_sides(received: dict[int, Sides], nothing: Floats) -> Sides:
    positives, negatives = map(np.concatenate, zip((nothing,) * 2, *received.values(), strict=True))
    positives.sort()
    negatives.sort()
    return positives, negatives


def _most_distinct(sides: Sides) -> int:
    """The distinct scores of the side that has more."""
    return max(int(np.count_nonzero(side[1:] != side[:-1])) + bool(len(side)) for side in sides)


def _distinct(*rising: Floats) -> Floats:
    return np.unique(np.concatenate([own[np.diff(own, prepend=np.nan) != 0] for own in rising]))


def _places(shares: Floats, size: int) -> Ints:
    return np.rint(shares * (size - 1)).astype(np.intp)[: None if size else 0]


def _reaching(rising: Floats, least: float) -> Floats:
    return rising[rising.searchsorted(least) :][:1]


def _binned(sides: Sides, thresholds: Floats) -> tuple[Floats, Floats]:
    counted, sums = np.zeros((len(thresholds), 2)), np.zeros(len(thresholds))
    for side, ordered in enumerate(sides):
        first = ordered.searchsorted(thresholds)
        counted[1:, side] = first[:-1] - first[1:]
        filled = counted[:, side].nonzero()[0][::-1]
        if len(filled):
            sums[filled] += np.add.reduceat(ordered, first[filled], dtype=np.float64)
    return counted, sums
