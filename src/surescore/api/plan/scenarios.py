"""Imagined samples in which a metric has an expected value, for planning their size."""

from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, owens_t

from surescore.aliases import Bools, Floats
from surescore.inference.default.limits import (
    EXTREME_SHARE,
    Count,
    Uncertainty,
    one_more_row,
    proportion_limits,
)
from surescore.inference.default.paired import SEEN_SHARE
from surescore.inference.distributions import Confidence, Interval, farthest
from surescore.statistics.counts.formulas import Share


class Gap(NamedTuple):
    """How a paired difference behaves."""

    variance: float
    """Times the number of rows."""
    step: float
    """The effect of one more row, times the number of rows."""
    scatter: float = 1.0
    """The test statistic's standard deviation. Under 1 if a larger gap brings a larger variance."""


@dataclass(frozen=True)
class ShareScenario:
    expected: float
    prevalence: float
    share: Share
    """The coefficients of TP, FN, FP and TN."""

    def reaches(self, value: float) -> bool:
        return (
            0 < value < 1 and abs(self._value(self._cells(self._error_rates(value))) - value) < 1e-9
        )

    def _value(self, cells: Floats) -> float:
        return float(Share(*(cells @ side for side in self.share)).value)

    def _cells(self, errors: Floats) -> Floats:
        missed, false_alarms = errors
        positive, negative = self.prevalence, 1 - self.prevalence
        rates = 1 - missed, missed, false_alarms, 1 - false_alarms
        return np.multiply(rates, (positive, positive, negative, negative), dtype=np.float64)

    def _error_rates(self, value: float) -> Floats:
        """The same rate in both classes or, where the metric mixes them, as many of each error."""
        counted = self.share.hits + self.share.misses
        pattern = np.ones(2)
        if counted[0] != counted[1] or counted[2] != counted[3]:
            sizes = np.array([self.prevalence, 1 - self.prevalence])
            pattern = sizes.min() / sizes
        perfect = self._value(self._cells(0 * pattern))

        def short_of_it(rate: Floats) -> Bools:
            gone = abs(self._value(self._cells(rate[0] * pattern)) - perfect)
            return np.array([gone <= abs(value - perfect)])

        return farthest(short_of_it, np.zeros(1), 1.0) * pattern

    def interval(self, rows: float, sure: Confidence) -> Interval:
        """The interval that a typical sample of this size would get."""
        cells = rows * self._cells(self._error_rates(self.expected))
        sides = np.array(self.share)[:, None]
        return proportion_limits(Count(sides @ cells, sides**2 @ cells, sides.max(axis=2)), sure)

    def paired(self, other: float, correlation: float) -> Gap:
        """How the difference from a model that reaches `other` behaves."""
        rates = [self._error_rates(value) for value in (self.expected, other)]
        first, second = (self._influence(self._cells(each)) for each in rates)
        moments = np.zeros(3)
        for side, (right, wrong) in enumerate([(0, 1), (3, 2)]):
            a, b = rates[0][side], rates[1][side]
            both = a * b + correlation * sqrt(a * (1 - a) * b * (1 - b))
            both = min(max(both, a + b - 1, 0), a, b)
            chances = np.array([[1 - a - b + both, b - both], [a - both, both]])
            gaps = first[[right, wrong], None] - second[[right, wrong]]
            chances *= (self.prevalence, 1 - self.prevalence)[side]
            moments += [(chances * gaps**power).sum() for power in (2, 3, 4)]
        (variance, third, fourth), gap = moments.tolist(), self.expected - other
        scatter = (
            1 - gap * third / variance**2 + gap**2 * (fourth - variance**2) / (4 * variance**3)
        )
        step = float(max(abs(first[0] - first[1]), abs(first[3] - first[2])))
        return Gap(variance, step, sqrt(max(scatter, 0.25)))

    def _influence(self, cells: Floats) -> Floats:
        hits, misses = (cells @ side for side in self.share)
        change: Floats = self.share.hits * misses - self.share.misses * hits
        return change / float(hits + misses) ** 2


@dataclass(frozen=True)
class RocScenario:
    """Each class's scores are normal, with the same spread."""

    expected: float
    prevalence: float

    def reaches(self, value: float) -> bool:
        return 0 < value < 1

    def interval(self, rows: float, sure: Confidence) -> Interval:
        area, part = np.array([self.expected]), 1 / (rows * self._smaller_class + 1)
        variance = self._covariance(self.expected, self.expected, 1.0) / rows * (1 - part) ** 2
        uncertainty = Uncertainty(
            np.array([variance]), -area * part, (1 - area) * part, outward_share=EXTREME_SHARE
        )
        return one_more_row(area, uncertainty, sure, (0, 1))

    def paired(self, other: float, correlation: float) -> Gap:
        own = sum(self._covariance(each, each, 1.0) for each in (self.expected, other))
        variance = own - 2 * self._covariance(self.expected, other, correlation)
        # The largest gap between two placements is about five of their standard deviations.
        largest = 5 * sqrt(variance * self.prevalence * (1 - self.prevalence))
        return Gap(variance, SEEN_SHARE * min(largest, 1) / self._smaller_class)

    @property
    def _smaller_class(self) -> float:
        return min(self.prevalence, 1 - self.prevalence)

    def _covariance(self, first: float, second: float, correlation: float) -> float:
        """Of two models' areas, times the number of rows."""
        both = _both_below(ndtri(first), ndtri(second), correlation / 2)
        return (both - first * second) / (self.prevalence * (1 - self.prevalence))


def _both_below(a: float, b: float, correlation: float) -> float:
    """The bivariate normal's distribution function, by Owen's formula."""
    a, b, root = a or 1e-12, b or 1e-12, sqrt(1 - correlation**2)
    corners = owens_t(a, (b / a - correlation) / root) + owens_t(b, (a / b - correlation) / root)
    return float((ndtr(a) + ndtr(b)) / 2 - corners - (0.5 if a * b < 0 else 0))
