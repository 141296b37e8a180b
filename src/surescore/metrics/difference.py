"""The paired difference of any metric between two models."""

import numpy as np

from surescore.aliases import Floats
from surescore.cached import cached_property
from surescore.engines.partitioned import map_partitions, map_reduce
from surescore.inference import paired
from surescore.inference.paired import TestResult
from surescore.metrics.metric import Reading
from surescore.summaries.influence import Influence
from surescore.summaries.pairs import Pair

FADE = 10
"""Up to this many rows, a difference allows for the worst extra row; then less, in proportion."""

_NO_VARIANCE = 1e-22  # Less is only rounding.


class Difference:
    """`first` minus `second`, two readings of one metric on the same rows."""

    def __init__(self, first: Reading, second: Reading, pair: Pair) -> None:
        self.first, self.second, self.pair = first, second, pair
        value = first.value - second.value
        # A difference that is only rounding must not pass for one.
        self._rounding = 1e-14 * np.maximum(np.abs(first.value), np.abs(second.value))
        self.value = np.where(np.isfinite(value), value * (np.abs(value) > self._rounding), np.nan)
        self.units = first.units(pair)

    @cached_property
    def influence(self) -> Influence:
        return self._subtracted(self.first.influence, self.second.influence)

    def _subtracted(self, first: Influence, second: Influence) -> Influence:
        assert first.slopes is not None
        assert second.slopes is not None
        own, other, squared, _ = self.units
        slopes = map_partitions(lambda a, b: a[:, own] - b[:, other], first.slopes, second.slopes)
        variance = map_reduce(_sum_of_squares, slopes, squared) + first.unshared + second.unshared
        groups = first.groups and second.groups and first.groups.minus(second.groups)
        return Influence(variance, groups, slopes)

    def largest_effect(self) -> Floats:
        """Where slopes are by row: the most that any one row does to the difference."""
        slopes, weight = self.influence.slopes, self.first.summaries.rows.weight
        assert slopes is not None
        return map_reduce(_largest, slopes if weight is None else slopes * weight, merge=np.maximum)

    @cached_property
    def lightness(self) -> Floats | float:
        """The extra row's weight in a difference, over its weight for one model.

        The whole would cost a test most of its power. As the sample grows, the extra row
        becomes one of typical weight, in a group as alike as the differences show groups to be.
        """
        design, rows = self.first.design, self.first.summaries.rows
        if rows.weight is None and rows.group is None:
            return 1.0
        occurs = design.classes.rows > 0
        _, weight, squared = (sums[occurs] for sums in design.classes)
        extra = design.extra[occurs]
        alike = np.fmax(self.influence.variance() / self.influence.row_variance, 1)
        typical = (squared / weight / extra).max() * np.minimum(alike, design.reach)
        few = design.classes.rows[occurs].min() / design.reach
        lightness: Floats = np.minimum(np.maximum(typical, FADE / few), 1)
        return lightness

    @cached_property
    def unlikeness(self) -> Floats:
        """The difference's error over that of independent models: 0 for twins, and at most 1."""
        apart = self.first.influence.variance() + self.second.influence.variance()
        ratio: Floats = np.sqrt(np.fmin(self.influence.variance() / (apart + _NO_VARIANCE), 1))
        return ratio

    def test(self, method: str, level: float) -> TestResult:
        first = self.first
        if first.takes_classic_test(method):
            return paired.within(self._classic_test(level), first.bounds, self.second.bounds)
        down, up = first.paired_extra_row(self)
        bias = first.bias() - self.second.bias()
        tested = paired.one_more_row_test(
            self.value, self.influence.variance(), down, up, bias, first.paired_confidence(level)
        )
        if first.is_skewed:
            tested = paired.stricter(tested, self._from_own_limits(level))
        low, high = (np.where(np.abs(end) <= self._rounding, 0.0, end) for end in tested[:2])
        tested = tested._replace(low=low, high=high)
        tested = paired.at_least_sign_test(tested, first.differing(self), level)
        return paired.within(tested, first.bounds, self.second.bounds)

    def _from_own_limits(self, level: float) -> TestResult:
        first, second = self.first, self.second
        a, b = first.influence.variance(), second.influence.variance()
        correlation = (a + b - self.influence.variance()) / (2 * np.sqrt(a * b))
        correlation = np.where(np.minimum(a, b) > 1e-9 * (a + b), correlation, 0.0)
        own, other = first.interval("auto", level), second.interval("auto", level)
        return paired.unpaired_test(
            first.value, own, second.value, other, level, correlation.clip(-1, 1)
        )

    def _classic_test(self, level: float) -> TestResult:
        sure = self.first.classic_confidence(level)
        if discordant := self.first.discordant(self.pair):
            return paired.mcnemar_test(*discordant, sure)
        both = (one.find_influence(classic=True) for one in (self.first, self.second))
        variance = self._subtracted(*both).classic_variance()
        return paired.normal_test(self.value, variance, sure, self.first.classic_test)


def _sum_of_squares(slopes: Floats, squared: Floats | None) -> Floats:
    sums: Floats = np.einsum("ij,ij->i", slopes, slopes if squared is None else slopes * squared)
    return sums


def _largest(effects: Floats) -> Floats:
    largest: Floats = np.maximum(effects.max(axis=1), -effects.min(axis=1))
    return largest
