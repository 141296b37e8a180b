"""One class against the rest, counted at a bounded number of real thresholds."""

from itertools import combinations_with_replacement

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.cached import cached_property
from surescore.engines.memory import blocks, run
from surescore.engines.parted import each, stored, total
from surescore.summaries.groups import GroupCells, group_cells
from surescore.summaries.model import Summaries
from surescore.summaries.score_table import threshold_scale
from surescore.summaries.sorted_scores import Sides, SortedScores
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
        observed = _observed_thresholds(self._sorted, most - 2, also[:1])
        self.thresholds = np.unique(np.concatenate([observed, also, [np.inf]], dtype=also.dtype))[
            ::-1
        ]
        self.is_observed: Bools = np.isin(self.thresholds, observed) | np.isinf(self.thresholds)

    def place(self, thresholds: Floats) -> Ints:
        rising = self.thresholds[::-1]
        return len(rising) - 1 - rising.searchsorted(thresholds.astype(rising.dtype))

    @cached_property
    def _bin(self) -> Ints:
        return stored(each(_bins, self._scores, self.thresholds[::-1].copy()))

    @cached_property
    def bins(self) -> tuple[Tally, Floats]:
        """Bins by (positive, negative), and each bin's weighted sum of scores."""
        rows, size = self._rows, len(self.thresholds)
        if rows.mass is not None:
            tally = Tally.of(2 * self._bin + self._negative, 2 * size, rows)
            sums = sum_by(self._bin, self._scores * rows.mass, size)
            return Tally(*(one.reshape(size, 2) for one in tally)), sums
        counted, sums = total(_plain_bins, self._sorted.sides, self.thresholds)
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
        return group_cells(self._rows, 2 * bins + self._negative, 2 * size, self._rows.mass)

    @cached_property
    def group_products(self) -> Floats | None:
        """At each threshold, the sum over groups of the products of their four cells."""
        if self._rows.group is None:
            return None
        size = len(self.thresholds)
        return total(_running_products, self._by_group(self._bin, size), size)

    def block_products(self, block_of_bin: Ints) -> Floats | None:
        """The same for blocks of bins, of their positives and negatives."""
        if self._rows.group is None:
            return None
        size = int(block_of_bin.max()) + 1
        return total(_products, self._by_group(each(block_of_bin.take, self._bin), size), size)


def _bins(scores: Floats, rising: Floats) -> Ints:
    below = run(
        lambda block: rising.searchsorted(scores[block], "right"), blocks(len(scores)), len(scores)
    )
    return (len(rising) - np.concatenate(below)).astype(np.int16)


def _plain_bins(sides: Sides, thresholds: Floats) -> tuple[Floats, Floats]:
    counted, sums = np.zeros((len(thresholds), 2)), np.zeros(len(thresholds))
    for side, ordered in enumerate(sides):
        first = ordered.searchsorted(thresholds)
        counted[1:, side] = first[:-1] - first[1:]
        filled = counted[:, side].nonzero()[0][::-1]
        if len(filled):
            sums[filled] += np.add.reduceat(ordered, first[filled], dtype=np.float64)
    return counted, sums


def _side_by_side(cells: GroupCells) -> tuple[Ints, Ints, Floats]:
    """The group and bin of each pair that occurs, and its weight by (positive, negative)."""
    group, (bins, side) = cells.group, np.divmod(cells.cell, 2)
    new = (np.diff(group, prepend=-1) != 0) | (np.diff(bins, prepend=-1) != 0)
    weight = np.zeros((np.count_nonzero(new), 2))
    weight[new.cumsum() - 1, side] = cells.weight
    return group[new], bins[new], weight


def _running_products(by_group: GroupCells, size: int) -> Floats:
    group, bins, weight = _side_by_side(by_group)
    running, first = weight.cumsum(axis=0), group.searchsorted(group)
    flagged = running - (running - weight)[first]
    whole = flagged[group.searchsorted(group, "right") - 1]

    def cells(flagged: Floats) -> list[Floats]:
        return [one[:, side] for side in (0, 1) for one in (flagged, whole - flagged)]

    after, before = cells(flagged), cells(flagged - weight)
    starts = first == np.arange(len(first))
    products = np.empty((size, 4, 4))
    for i, j in combinations_with_replacement(range(4), 2):
        earlier = before[i] * before[j]
        change = sum_by(bins, after[i] * after[j] - earlier, size)
        products[:, i, j] = products[:, j, i] = earlier[starts].sum() + change.cumsum()
    return products


def _products(by_group: GroupCells, size: int) -> Floats:
    _, block, weight = _side_by_side(by_group)
    products = [sum_by(block, a * b, size) for a in weight.T for b in weight.T]
    return np.stack(products, axis=1).reshape(size, 2, 2)


def _observed_thresholds(scores: SortedScores, most: int, near: Floats) -> Floats:
    """Every score or, if too many, each class's quantiles: densest at the ends."""
    if (every := scores.distinct(most)) is not None:
        return every
    shares = np.sin(np.linspace(0, np.pi / 2, min(most, _THINNED) // 2 - 1)) ** 2
    places = [
        np.append(np.rint(shares * (size - 1)), below).astype(np.intp).clip(max=size - 1)
        for *below, size in scores.below(near)
    ]
    return np.unique(scores.at([at[at >= 0] for at in places]))
