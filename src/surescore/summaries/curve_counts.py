"""One class against the rest, counted at a bounded number of real thresholds."""

from itertools import combinations_with_replacement

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.cached import cached_property
from surescore.columns import Rows
from surescore.engines.memory import blocks, run
from surescore.summaries.sums import Tally, distinct, sum_by

_THINNED = 400


class CurveCounts:
    """Thresholds fall from infinity. A row's bin is the first threshold that flags it."""

    def __init__(
        self, scores: Floats, positive: Bools, rows: Rows, most: int, also: Floats
    ) -> None:
        """At most `most` of the scores are thresholds, the nearest to `also[0]` among them."""
        self._scores, self._positive, self._rows = scores, positive, rows
        self._sorted = run(lambda side: np.sort(scores[side]), [positive, ~positive], len(scores))
        also = also.astype(scores.dtype)
        observed = _observed_thresholds(self._sorted, most - 2, also[:1])
        self.thresholds = np.unique(np.concatenate([observed, also, [np.inf]], dtype=scores.dtype))[
            ::-1
        ]
        self.is_observed: Bools = np.isin(self.thresholds, observed) | np.isinf(self.thresholds)

    def place(self, thresholds: Floats) -> Ints:
        rising = self.thresholds[::-1]
        return len(rising) - 1 - rising.searchsorted(thresholds.astype(rising.dtype))

    @cached_property
    def _bin(self) -> Ints:
        rising, scores = self.thresholds[::-1].copy(), self._scores
        below = run(
            lambda block: rising.searchsorted(scores[block], "right"),
            blocks(len(scores)),
            len(scores),
        )
        return len(rising) - np.concatenate(below)

    @cached_property
    def bins(self) -> tuple[Tally, Floats]:
        """Bins by (positive, negative), and each bin's weighted sum of scores."""
        rows, size = self._rows, len(self.thresholds)
        if rows.mass is not None:
            tally = Tally.of(2 * self._bin + ~self._positive, 2 * size, rows)
            sums = sum_by(self._bin, self._scores * rows.mass, size)
            return Tally(*(each.reshape(size, 2) for each in tally)), sums
        counted, sums = np.zeros((size, 2)), np.zeros(size)
        for side, ordered in enumerate(self._sorted):
            first = ordered.searchsorted(self.thresholds)
            counted[1:, side] = first[:-1] - first[1:]
            filled = counted[:, side].nonzero()[0][::-1]
            if len(filled):
                sums[filled] += np.add.reduceat(ordered, first[filled], dtype=np.float64)
        return Tally(counted, counted, counted), sums

    @cached_property
    def cells(self) -> Tally:
        """Thresholds by (TP, FN, FP, TN)."""

        def running(amounts: Floats) -> Floats:
            flagged, rest = amounts.cumsum(axis=0), np.zeros(amounts.shape)
            rest[:-1] = amounts[:0:-1].cumsum(axis=0)[::-1]
            return np.stack([flagged, rest], axis=2).reshape(-1, 4)

        return Tally(*map(running, self.bins[0]))

    def _by_group(self, bins: Ints, size: int) -> tuple[Ints, Ints, Floats]:
        """The group and bin of each pair that occurs, and its weight by (positive, negative)."""
        rows = self._rows
        assert rows.group is not None
        pairs, pair = distinct(rows.group * np.int64(size) + bins, rows.n_groups * size)
        weight = sum_by(2 * pair + ~self._positive, rows.mass, 2 * len(pairs)).reshape(-1, 2)
        return pairs // size, pairs % size, weight

    @cached_property
    def group_products(self) -> Floats | None:
        """At each threshold, the sum over groups of the products of their four cells."""
        if self._rows.group is None:
            return None
        size = len(self.thresholds)
        group, bins, weight = self._by_group(self._bin, size)
        running, first = weight.cumsum(axis=0), group.searchsorted(group)
        flagged = running - (running - weight)[first]
        whole = flagged[group.searchsorted(group, "right") - 1]

        def cells(flagged: Floats) -> list[Floats]:
            return [each[:, side] for side in (0, 1) for each in (flagged, whole - flagged)]

        after, before = cells(flagged), cells(flagged - weight)
        starts = first == np.arange(len(first))
        products = np.empty((size, 4, 4))
        for i, j in combinations_with_replacement(range(4), 2):
            earlier = before[i] * before[j]
            change = sum_by(bins, after[i] * after[j] - earlier, size)
            products[:, i, j] = products[:, j, i] = earlier[starts].sum() + change.cumsum()
        return products

    def block_products(self, block_of_bin: Ints) -> Floats | None:
        """The same for blocks of bins, of their positives and negatives."""
        if self._rows.group is None:
            return None
        size = int(block_of_bin.max()) + 1
        _, block, weight = self._by_group(block_of_bin.take(self._bin), size)
        products = [sum_by(block, a * b, size) for a in weight.T for b in weight.T]
        return np.stack(products, axis=1).reshape(size, 2, 2)


def _observed_thresholds(by_class: list[Floats], most: int, near: Floats) -> Floats:
    """Every score or, if too many, each class's quantiles: densest at the ends."""
    if all(np.count_nonzero(each[1:] != each[:-1]) < most for each in by_class):
        every = np.unique(
            np.concatenate([each[np.diff(each, prepend=np.nan) != 0] for each in by_class])
        )
        if len(every) <= most:
            return every
    shares = np.sin(np.linspace(0, np.pi / 2, min(most, _THINNED) // 2 - 1)) ** 2
    chosen = []
    for each in filter(len, by_class):
        places = np.append(np.rint(shares * (len(each) - 1)), each.searchsorted(near))
        chosen.append(each.take(places.astype(np.intp), mode="clip"))
    return np.unique(np.concatenate(chosen))
