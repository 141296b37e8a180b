"""Slices of two-class rows side by side, each a sample of its own and a component of a statistic.

The code that serves one sample then serves thousands, without a pass through Python for each.
The rows come slice after slice, padded to one length with rows whose count is 0. Each slice
numbers its groups from 0. So "components by rows" and "components by groups" are plain matrices.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.cached import cached_property
from surescore.data.dataset import Rows
from surescore.summaries.counts.outcomes import Outcomes
from surescore.summaries.counts.table import CountTable
from surescore.summaries.design import Design, StratumSums, heaviest_by
from surescore.summaries.groups import GroupCells, group_cells
from surescore.summaries.influence import GroupEffects, Influence, sandwich_factor
from surescore.summaries.means import Forecast, MeanSummary
from surescore.summaries.model import Loss, Summaries
from surescore.summaries.ranking.areas import Totals
from surescore.summaries.ranking.classes import Ranking, RankSummary
from surescore.summaries.ranking.ranges import RankedRows, plain_areas
from surescore.summaries.ranking.sorting import score_keys
from surescore.summaries.sums import Tally, sum_by


@dataclass(frozen=True)
class SliceDesign(Design):
    """Where a design has one number, this has one for each slice, along a last axis."""

    rows: Any
    """They always have counts, and so total and squared weights."""

    @classmethod
    def of(cls, rows: Rows, n_slices: int) -> "SliceDesign":
        classes = _tally_by_slice(rows, n_slices, rows.truth, 2).changed(np.transpose)
        n, weight, squared = (sums.sum(axis=0) for sums in classes)
        return cls(classes, n, weight, weight * weight / squared, rows, n_slices)

    def matrix(self, by_row: Any) -> Any:
        """Slices by rows."""
        return by_row.reshape(self.n_slices, -1)

    @cached_property
    def n_groups(self) -> Any:
        return None if self.rows.group is None else self.matrix(self.rows.group).max(axis=1) + 1

    def group_sums(self, amounts: Any) -> Floats:
        """Slices by groups."""
        group, width = self.rows.group, self.rows.n_groups
        bins = _in_slices(group, self.n_slices, width)
        return sum_by(bins, amounts, self.n_slices * width).reshape(-1, width)

    def units_among(self, chosen: Bools) -> Any:
        """How many groups, or else rows, of each slice these rows are of."""
        counted = chosen * self.rows.count
        if self.rows.group is None:
            return self.matrix(counted).sum(axis=1)
        return np.count_nonzero(self.group_sums(counted), axis=1)

    def influence(self, values: Floats, keep: bool) -> Influence:
        """On each slice's estimate, from its value for each row."""
        rows, groups = self.rows, None
        variance = self.matrix(values * values * rows.squared_weight).sum(axis=1)
        if rows.group is not None:
            sums = self.group_sums(values * rows.total_weight)
            groups = GroupEffects(sums * sandwich_factor(self.n_groups))
        return Influence(variance, groups, self.matrix(values) if keep else None)

    @cached_property
    def _totals(self) -> StratumSums:
        rows = self.rows
        heaviest: Floats = np.ones((2, self.n_slices))
        if rows.weight is not None:
            bins = _in_slices(rows.truth, self.n_slices, 2)
            heaviest = heaviest_by(bins, rows.weight, 2 * self.n_slices).reshape(-1, 2).T
        heaviest = np.array([*heaviest, heaviest.max(axis=0)])
        counted, weight, squared = (np.array([*sums, sums.sum(axis=0)]) for sums in self.classes)
        together = groups = counted
        if rows.group is not None:
            own, of_all = self.group_sums(rows.truth * rows.count), self.group_sums(rows.count)
            sizes = np.array([of_all - own, own, of_all])
            together, groups = (sizes * sizes).sum(axis=2), np.sign(sizes).sum(axis=2)
        each = np.array([counted, weight, squared, heaviest, together, groups])
        return StratumSums(*each[:, [[0, 1, 2], [1, 0, 2]]])  # The rest of a class is the other.


def _in_slices(codes: Ints, n_slices: int, size: int) -> Ints:
    """Codes under `size`, made distinct from slice to slice."""
    bins: Ints = codes.reshape(n_slices, -1) + np.arange(0, n_slices * size, size)[:, None]
    return bins.ravel()


def _tally_by_slice(rows: Rows, n_slices: int, codes: Ints, size: int) -> Tally:
    """Slices by codes."""
    found = Tally.of(_in_slices(codes, n_slices, size), n_slices * size, rows)
    return found.changed(lambda sums: sums.reshape(n_slices, size))


@dataclass(frozen=True)
class _SliceTable(CountTable):
    """All six cells of each slice: two classes by three answers."""

    @cached_property
    def by_group(self) -> GroupCells | None:
        rows, size = self._rows, len(self.true)
        if rows.group is None:
            return None
        cell = _in_slices(3 * rows.truth + self._answers, size // 6, 6)
        return group_cells(rows, cell, size, rows.total_weight)


class ManySlices(Summaries):
    """It serves formulas of the positive class or of the answers, areas, and losses."""

    design: SliceDesign

    @cached_property
    def table(self) -> CountTable:
        rows, answers, n_slices = self.rows, self.answered(None), self.design.n_slices
        cells = _tally_by_slice(rows, n_slices, 3 * rows.truth + answers, 6).changed(np.ravel)
        in_slice, true, predicted = np.indices((n_slices, 2, 3)).reshape(3, -1)
        return _SliceTable(2, true, predicted, cells, rows, answers, in_slice)

    def joint_outcomes(self, other: Summaries, outcomes: Outcomes) -> tuple[Ints, Ints, Tally]:
        """For each truth and two answers: its kind under each model, and each slice's rows."""
        key = ("joint_outcomes", other)
        if key not in self.against_others:
            cell = 9 * self.rows.truth + 3 * self.answered(None) + other.answered(None)
            self.against_others[key] = _tally_by_slice(self.rows, self.design.n_slices, cell, 18)
        true, *answers = np.indices((2, 3, 3)).reshape(3, -1)
        first, second = (outcomes.touch(true, each, 2).kind for each in answers)
        return first, second, self.against_others[key]

    @cached_property
    def ranked(self) -> dict[Ranking, RankSummary]:
        rows, design, is_probability = self.rows, self.design, self.model.scale == "probability"
        areas = [each.area for each in self._rankings]
        keys = score_keys(self.scores, rows.truth == self.positive, probabilities=is_probability)
        keys, count, weight, squared = map(
            design.matrix, [keys, rows.count, rows.total_weight, rows.squared_weight]
        )
        by_row = self.keeps_influence or not design.is_plain or count.max() > 1
        lengths = np.count_nonzero(count, axis=1).tolist()
        totals = np.concatenate([sums[self.sides] for sums in design.classes[1:]]).T.tolist()
        value, variance = np.full((2, len(areas), len(keys)), np.nan)
        influence = np.zeros((len(areas), *keys.shape))
        for at in design.classes.rows.min(axis=0).nonzero()[0].tolist():
            own, total = (at, slice(lengths[at])), Totals(*totals[at])
            if not by_row:
                summed = plain_areas(keys[own], areas, total)
                value[:, at], variance[:, at] = zip(*summed, strict=True)
                continue
            squares = None if rows.weight is None else squared[own]
            ranked = RankedRows(keys[own]).influences(areas, total, weight[own], squares)
            value[:, at], influence[:, *own] = zip(*ranked, strict=True)
        found = [
            design.influence(each.ravel(), self.keeps_influence) if by_row else Influence(of_sums)
            for each, of_sums in zip(influence, variance, strict=True)
        ]
        return dict(zip(self._rankings, map(RankSummary, value, found, value), strict=True))

    def loss(self, loss: Loss) -> MeanSummary:
        design, logits = self.design, self.model.scale == "logit"
        values = design.matrix(
            loss(Forecast.of(self.rows.truth, self.scores, self.positive, logits))
        )
        low, high, total = values.min(axis=1), values.max(axis=1), np.reshape(design.total, (-1, 1))
        mean = (values * design.matrix(self.rows.total_weight)).sum(axis=1, keepdims=True) / total
        influence = design.influence(((values - mean) / total).ravel(), self.keeps_influence)
        return MeanSummary(np.clip(mean[:, 0], low, high), influence, low, high)

    def class_rows(self, every: bool = False) -> Any:
        """Classes by slices."""
        return self.design.classes.rows.round().astype(int).tolist()
