"""Metrics of the six kinds of outcome: of each class against the rest, or of the answers."""

from typing import Any

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.cached import cached_property
from surescore.engines.memory import BLOCK, blocks
from surescore.engines.partitioned import map_partitions, persist
from surescore.inference import proportions
from surescore.inference.distributions import Bounds, Confidence, Interval
from surescore.inference.proportions import Side
from surescore.metrics.count_reading import CountReading, known
from surescore.metrics.difference import Difference
from surescore.metrics.forms import Counts, Formula, Ratio, Share, form_of, row_worths
from surescore.metrics.metric import Metric
from surescore.summaries.counts.outcomes import (
    FEW_LINES,
    FN,
    FP,
    KINDS,
    LOST_POSITIVE,
    TN,
    TP,
    GroupOutcomes,
    Outcomes,
)
from surescore.summaries.influence import GroupEffects
from surescore.summaries.model import Summaries
from surescore.summaries.pairs import Pair, Units
from surescore.summaries.sums import changed

_ONE_KIND = np.eye(KINDS)


class OutcomeReading(CountReading):
    """`guessed` is the outcomes of a model with no skill."""

    def __init__(
        self,
        metric: Metric,
        summaries: Summaries,
        formula: Formula,
        outcomes: Outcomes,
        guessed: Floats,
    ) -> None:
        super().__init__(metric, summaries)
        self.formula, self.outcomes, self._guessed = formula, outcomes, guessed
        self.cells = outcomes.tally
        self.value = self._at(self.cells.weight)
        if metric.per_class:
            self.classes = np.arange(len(self.value))

    def _at(self, weights: Floats) -> Floats:
        return self.formula(Counts.of(weights)).value

    def chance(self) -> Floats:
        chance = self._at(self._guessed)
        chance[np.abs(chance) < 1e-15] = 0
        return chance

    def cell_changes(self, amounts: Floats) -> Floats:
        after = self.cells.weight[:, None] + amounts[:, :, None] * _ONE_KIND
        return known(self._at(after) - self.value[:, None])

    def group_changes(self, times: float) -> GroupEffects:
        size, cells = self.design.group_weight, self.outcomes.table.by_group
        assert size is not None
        assert cells is not None
        if len(self.value) <= FEW_LINES:
            return GroupEffects(persist(map_partitions(self._every_change, *cells, times)))
        # A group that holds none of a class changes only its true negatives, and by little.
        per_size, touched = (
            self.slopes(classic=True)[:, TN],
            map_partitions(self.outcomes.where_touched, *cells, size),
        )
        size = times * size / (1 + times * size / self.design.total)
        direct = persist(map_partitions(self._changes_beyond, touched, times, per_size, size))
        return GroupEffects(direct, per_size, size)

    def _every_change(self, group: Ints, cell: Ints, weight: Floats, times: float) -> Floats:
        changes = np.empty((len(self.value), int(group.max(initial=-1)) + 1))
        for block in blocks(changes.shape[1], BLOCK // KINDS // len(changes)):
            own = slice(*group.searchsorted([block.start, block.stop]))
            amounts = self.outcomes.of_every_group(
                group[own] - block.start, cell[own], times * weight[own], block.stop - block.start
            )
            after = changed(self.cells.weight[:, :, None], amounts)
            changes[:, block] = known(self._at(after.transpose(0, 2, 1)) - self.value[:, None])
        return changes

    def _changes_beyond(
        self, groups: GroupOutcomes, times: float, per_size: Floats, size: Floats
    ) -> Any:
        from scipy.sparse import csr_array

        line, group, weight = groups
        after = self._at(changed(self.cells.weight[line], times * weight))
        beyond = known(after - self.value[line]) - per_size[line] * size[group]
        return csr_array((beyond, (line, group)), (len(self.value), len(size)))

    def extra_row_changes(self) -> tuple[Floats, Floats]:
        changes = self.cell_changes(self.outcomes.extra)
        right, wrong = changes[:, [TP, TN]], changes[:, [FN, FP]]
        return np.minimum(right, wrong), np.maximum(right, wrong)

    def row_slopes(self) -> Floats:
        rows, answers = self.summaries.rows, self.summaries.answered(self.metric.top)
        cell, line, kind = self.outcomes.touch(np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), 2)
        shown = self.shown.start or 0
        by_cell = np.empty(4)
        by_cell[cell[line == shown]] = self.leaving_out()[shown, kind[line == shown]]
        return map_partitions(by_cell.take, 2 * rows.truth + answers)

    def units(self, pair: Pair) -> Units:
        return pair.by_outcome(self.outcomes, self.metric.top)

    def differing(self, difference: Difference) -> Floats | float:
        """Only where the formula tells the two outcomes apart: recall ignores the negatives."""
        first, second, _, rows = difference.units
        assert rows is not None
        sides = np.concatenate(form_of(self.formula).shares)
        matters = (sides[:, first] != sides[:, second]).any(axis=0)
        matter: Floats = rows @ matters
        return np.minimum(matter, difference.pair.differing_answers(self.metric.top))


class ShareReading(OutcomeReading):
    @property
    def bounds(self) -> Bounds:
        return 0.0, 1.0

    @cached_property
    def _coefficients(self) -> Share:
        share = form_of(self.formula)
        assert isinstance(share, Share)
        return share

    @cached_property
    def _row_worths(self) -> tuple[set[float], set[float]] | None:
        return row_worths(self.formula, int(np.count_nonzero(self.outcomes.extra[0])))

    @property
    def is_proportion(self) -> bool:
        """Whether it is a plain share of rows, as recall is and F1 is not."""
        return self._row_worths == ({1.0}, {1.0})

    @property
    def n(self) -> Floats:
        if not self.is_proportion:
            return super().n
        hits, misses = self._coefficients
        return self.cells.rows @ np.sign(hits + misses)

    def sides(self, classic: bool) -> tuple[Side, Side]:
        design_effect: Floats | float = 1.0
        if self.design.n_groups is not None:
            influence = self.find_influence(classic) if classic else self.influence
            variance = influence.classic_variance() if classic else influence.variance()
            # Rounding alone must not pass for variance.
            varies = np.minimum(variance, influence.row_variance) > 1e-26
            design_effect = np.where(varies, variance / influence.row_variance, 1.0)
        sides = np.array(self._coefficients)
        weight = sides.dot(self.cells.weight.T)
        squared = (sides * sides).dot(self.cells.squared.T) * design_effect
        extra = np.maximum.reduce(self.outcomes.extra * sides[:, None], axis=2)
        return Side(weight[0], squared[0], extra[0]), Side(weight[1], squared[1], extra[1])

    def default_interval(self, sure: Confidence) -> Interval:
        if self._row_worths is None or any(len(side) != 1 for side in self._row_worths):
            return super().default_interval(sure)
        return proportions.share_interval(*self.sides(classic=False), sure)

    def discordant(self, pair: Pair) -> tuple[Floats, Floats, Floats] | None:
        hits, misses = self._coefficients
        counted = hits + misses
        # Precision is a share of the rows that each model chose, which are not the same.
        if not self.is_proportion or counted[TP] != counted[FN] or counted[TN] != counted[FP]:
            return None
        plain = self.design.n_groups is None and self.summaries.rows.weight is None
        if counted[FN] != counted[LOST_POSITIVE] or not plain:
            return None
        units = self.units(pair)
        assert units.rows is not None
        first, second = hits[units.first], hits[units.second]
        return units.rows @ (first > second), units.rows @ (second > first), self.n

    def classic_interval(self, sure: Confidence) -> Interval:
        return self.named_interval("wilson", sure) or super().classic_interval(sure)

    def named_interval(self, method: str, sure: Confidence) -> Interval | None:
        if self.is_proportion and method in proportions.NAMED_METHODS:
            return proportions.named_share_interval(*self.sides(classic=True), sure, method)
        return super().named_interval(method, sure)


class RatioReading(OutcomeReading):
    """A ratio of two shares, which is infinite where the lower one is zero."""

    classic_method = "katz"
    is_skewed = True

    @property
    def classic_test(self) -> str:
        return "delta"

    def _part(self, index: int) -> ShareReading:
        def share(counts: Counts) -> Share:
            return self.formula(counts).shares[index]

        return ShareReading(self.metric, self.summaries, share, self.outcomes, self._guessed)

    def default_interval(self, sure: Confidence) -> Interval:
        top, bottom = self._part(0), self._part(1)
        a, b = top.influence, bottom.influence
        assert a.slopes is not None
        assert b.slopes is not None
        if a.groups is None or b.groups is None:
            covariance = (a.slopes * b.slopes * self.cells.squared).sum(axis=1)
        else:
            apart = a.groups.minus(b.groups).variance()
            covariance = (a.groups.variance() + b.groups.variance() - apart) / 2
        # Only a correlation that widens the interval is trusted.
        correlation = known(covariance / np.sqrt(a.variance() * b.variance())).clip(-1, 0)
        return proportions.ratio_interval(
            top.value,
            top.default_interval(sure),
            bottom.value,
            bottom.default_interval(sure),
            correlation,
        )

    def classic_interval(self, sure: Confidence) -> Interval:
        """Katz's interval, or Koopman's where a zero leaves the ratio no logarithm."""
        if np.isin(self.value, (0, np.inf)).any():
            return self._koopman(sure)
        variance = self.find_influence(classic=True).classic_variance()
        return proportions.katz_interval(self.value, variance, sure)

    def named_interval(self, method: str, sure: Confidence) -> Interval | None:
        return self._koopman(sure) if method == "koopman" else super().named_interval(method, sure)

    def _koopman(self, sure: Confidence) -> Interval:
        def effective_rows(part: ShareReading) -> Floats:
            hits, misses = part.sides(classic=True)
            return (hits.weight + misses.weight) ** 2 / (hits.squared + misses.squared)

        top, bottom = self._part(0), self._part(1)
        return proportions.koopman_interval(
            top.value, effective_rows(top), bottom.value, effective_rows(bottom), sure
        )


def read_outcomes(
    metric: Metric, summaries: Summaries, formula: Formula, outcomes: Outcomes, guessed: Floats
) -> OutcomeReading:
    """The reading that fits the formula's shape."""
    readings = {Share: ShareReading, Ratio: RatioReading}
    reading = readings.get(type(form_of(formula)), OutcomeReading)
    return reading(metric, summaries, formula, outcomes, guessed)
