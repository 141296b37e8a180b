"""One class against the rest, counted at a bounded number of real thresholds."""

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.cached import cached_property
from surescore.engines.order import ranges_of
from surescore.engines.partitioned import map_partitions, map_reduce, persist
from surescore.summaries.groups import GroupCells, group_cells
from surescore.summaries.model import Summaries
from surescore.summaries.ranking.score_table import threshold_scale
from surescore.summaries.ranking.sorted_scores import SortedScores
from surescore.summaries.sums import Tally, sum_by

_THINNED = 400


class CurveCounts:
    """Thresholds fall from infinity. A row's bin is the first threshold that flags it."""

    def __init__(self, summaries: Summaries, most: int, also: Floats) -> None:
        """At most `most` of the scores are thresholds, the nearest to `also[0]` among them."""
        assert summaries.positive is not None
        self._rows, self._scores = summaries.rows, threshold_scale(summaries.model)
        self._negative = self._rows.truth != summaries.positive
        self._sorted = summaries.sorted_scores(summaries.positive, self._scores)
        also = also.astype(self._sorted.dtype)
        observed = _observed_thresholds(self._sorted, most - 2, also[0] if len(also) else np.inf)
        rising = np.unique(np.concatenate([observed, also, [np.inf]], dtype=also.dtype))
        self.thresholds = rising[::-1] + 0.0  # -0.0 ties with 0.0, and becomes it.
        self.is_observed: Bools = np.isin(self.thresholds, observed) | np.isinf(self.thresholds)

    def place(self, thresholds: Floats) -> Ints:
        rising = self.thresholds[::-1]
        return len(rising) - 1 - rising.searchsorted(thresholds.astype(rising.dtype))

    @cached_property
    def _bin(self) -> Ints:
        return persist(map_partitions(_bins, self._scores, self.thresholds[::-1].copy()))

    @cached_property
    def bins(self) -> tuple[Tally, Floats]:
        """Bins by (positive, negative), and each bin's weighted sum of scores."""
        rows, size = self._rows, len(self.thresholds)
        if rows.total_weight is not None:
            tally = Tally.of(2 * self._bin + self._negative, 2 * size, rows)
            sums = sum_by(self._bin, self._scores * rows.total_weight, size)
            return Tally(*(one.reshape(size, 2) for one in tally)), sums
        counted, sums = self._sorted.binned(self.thresholds)
        return Tally(counted, counted, counted), sums

    @cached_property
    def cells(self) -> Tally:
        """Thresholds by (TP, FN, FP, TN)."""

        def running(amounts: Floats) -> Floats:
            flagged, rest = amounts.cumsum(axis=0), np.zeros(amounts.shape)
            rest[:-1] = amounts[:0:-1].cumsum(axis=0)[::-1]
            return np.stack([flagged, rest], axis=2).reshape(-1, 4)

        return Tally(*map(running, self.bins[0]))

    def _by_group(self, bins: Ints, size: int) -> GroupCells:
        return group_cells(self._rows, 2 * bins + self._negative, 2 * size, self._rows.total_weight)

    @cached_property
    def group_products(self) -> Floats | None:
        """At each threshold, the sum over groups of the products of their four cells."""
        if self._rows.group is None:
            return None
        size = len(self.thresholds)
        return _cell_products(map_reduce(_running_sums, self._by_group(self._bin, size), size))

    def block_products(self, block_of_bin: Ints) -> Floats | None:
        """The same for blocks of bins, of their positives and negatives."""
        if self._rows.group is None:
            return None
        size = int(block_of_bin.max()) + 1
        return map_reduce(
            _products, self._by_group(map_partitions(block_of_bin.take, self._bin), size), size
        )


def _bins(scores: Floats, rising: Floats) -> Ints:
    return (len(rising) - ranges_of(scores, rising)).astype(np.int16)


def _running_sums(by_group: GroupCells, size: int) -> Floats:
    """What each bin's positives, and negatives, add to the sums over groups of four products.

    The weight flagged on their own side is multiplied by itself, by that flagged on the other
    side, and by all the group's weight on either.
    """
    group, cell, weight = by_group
    side = cell & 1
    on_side = np.zeros((2, len(weight) + 1))
    on_side[side, np.arange(1, len(weight) + 1)] = weight
    running = on_side.cumsum(axis=1)
    ends = running[:, np.append(0, np.bincount(group).cumsum())]
    flagged, whole = running[:, 1:] - ends.take(group, axis=1), np.diff(ends).take(group, axis=1)
    own, other = np.where(side, flagged[::-1], flagged)
    factors = 2 * own - weight, other, *np.where(side, whole[::-1], whole)
    return np.array([sum_by(cell, weight * factor, 2 * size) for factor in factors])


def _cell_products(sums: Floats) -> Floats:
    """From the running sums: thresholds by (TP, FN, FP, TN) by the same."""
    squares, across, with_own, with_other = sums.reshape(4, -1, 2).cumsum(axis=1).transpose(0, 2, 1)
    flagged = np.array([[squares[0], across.sum(axis=0)], [across.sum(axis=0), squares[1]]])
    with_whole = np.array([[with_own[0], with_other[0]], [with_other[1], with_own[1]]])
    with_rest = with_whole - flagged
    products = np.empty((2, 2, 2, 2, flagged.shape[-1]))
    products[:, 0, :, 0], products[:, 0, :, 1] = flagged, with_rest
    products[:, 1, :, 0] = with_rest.swapaxes(0, 1)
    products[:, 1, :, 1] = with_whole[:, :, -1:] - with_whole - with_rest.swapaxes(0, 1)
    return products.reshape(4, 4, -1).transpose(2, 0, 1)


def _products(by_group: GroupCells, size: int) -> Floats:
    group, cell, weight = by_group
    (first,) = ((group[1:] == group[:-1]) & (cell[1:] ^ cell[:-1] == 1)).nonzero()
    positives, negatives = sum_by(cell, weight * weight, 2 * size).reshape(-1, 2).T
    across = sum_by(cell[first] // 2, weight[first] * weight[first + 1], size)
    return np.column_stack([positives, across, across, negatives]).reshape(size, 2, 2)


def _observed_thresholds(scores: SortedScores, most: int, near: float) -> Floats:
    """Every score or, if too many, each class's quantiles: densest at the ends."""
    if (every := scores.distinct(most)) is not None and len(every) <= most:
        return every
    shares = np.sin(np.linspace(0, np.pi / 2, min(most, _THINNED) // 2 - 1)) ** 2
    return np.unique(scores.picked(shares, near))
