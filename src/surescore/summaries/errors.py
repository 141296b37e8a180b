"""True and predicted numbers, reduced to the means that their metrics are functions of."""

from collections.abc import Callable
from functools import reduce
from operator import iadd
from typing import NamedTuple, cast

import numpy as np

from surescore.aliases import Floats
from surescore.cached import cached_property
from surescore.data.dataset import Rows
from surescore.engines.memory import BLOCK, blocks
from surescore.engines.partitioned import map_reduce
from surescore.summaries.means import MeanSummary, mean_summary
from surescore.summaries.median import weighted_median
from surescore.summaries.sums import dot


class Pair(NamedTuple):
    """Of the truth and of the predictions."""

    truth: float
    predicted: float


Term = Callable[[Floats, Floats, Pair], Floats]
TERMS: dict[str, Term] = {
    "absolute_error": lambda y, p, _: np.abs(p - y),
    "error": lambda y, p, _: p - y,
    "squared_error": lambda y, p, _: np.square(p - y),
    "truth": lambda y, _, centre: y - centre.truth,
    "predicted": lambda _, p, centre: p - centre.predicted,
    "squared_truth": lambda y, _, centre: np.square(y - centre.truth),
    "squared_predicted": lambda _, p, centre: np.square(p - centre.predicted),
    "product": lambda y, p, centre: (y - centre.truth) * (p - centre.predicted),
}
"""Numbers for each row. Every metric, and its influence, is made of these."""


def combined(factors: dict[str, float], truth: Floats, predicted: Floats, centre: Pair) -> Floats:
    """The sum of these `TERMS`, each times its factor."""
    terms = ((TERMS[name](truth, predicted, centre), factor) for name, factor in factors.items())
    return reduce(iadd, (term if factor == 1 else term * factor for term, factor in terms))


class Extent(NamedTuple):
    """Where a column's numbers lie."""

    weight: float
    mean: float
    smallest: float
    largest: float

    @classmethod
    def of(cls, values: Floats, weight: Floats | None) -> "Extent":
        def of_part(values: Floats, weight: Floats | None) -> Extent:
            total = len(values) if weight is None else float(weight.sum())
            mean = (float(values.sum()) if weight is None else dot(values, weight)) / total
            low, high = float(values.min()), float(values.max())
            return cls(total, min(max(mean, low), high), low, high)  # A constant has no spread.

        return map_reduce(of_part, values, weight, merge=cls.merged)

    def merged(self, other: "Extent") -> "Extent":
        weight = self.weight + other.weight
        mean = self.mean + (other.mean - self.mean) * other.weight / weight
        ends = min(self.smallest, other.smallest), max(self.largest, other.largest)
        return Extent(weight, mean, *ends)


class Errors:
    """One model's, on rows whose truth is numbers. Each mean is worked out once."""

    def __init__(self, rows: Rows, predicted: Floats, keep_influence: bool) -> None:
        self.rows, self.predicted, self._keep_influence = rows, predicted, keep_influence
        self.truth = cast(Floats, rows.truth)
        self._means: dict[tuple[tuple[str, float], ...], MeanSummary] = {}

    def mean(self, **factors: float) -> MeanSummary:
        """Of the sum of these `TERMS`, each times its factor, around the columns' own means."""
        if (key := tuple(factors.items())) not in self._means:
            self._means[key] = self._mean(factors)
        return self._means[key]

    def _mean(self, factors: dict[str, float]) -> MeanSummary:
        centre = self.centre
        return mean_summary(
            lambda truth, predicted: combined(factors, truth, predicted, centre),
            [self.truth, self.predicted],
            self.rows,
            keep_influence=self._keep_influence,
        )

    @cached_property
    def columns(self) -> tuple[Extent, Extent]:
        """Of the truth and of the predictions."""
        weight = self.rows.total_weight
        return Extent.of(self.truth, weight), Extent.of(self.predicted, weight)

    @property
    def centre(self) -> Pair:
        return Pair(*(column.mean for column in self.columns))

    @cached_property
    def median_error(self) -> float:
        """The mean absolute error of the best constant, which is the median."""
        return median_error(self.truth, self.rows.total_weight)


def median_error(truth: Floats, weight: Floats | None) -> float:
    median = weighted_median(truth, weight)

    def sums(truth: Floats, weight: Floats | None) -> Floats:
        if weight is not None:
            return np.array([dot(np.abs(truth - median), weight), weight.sum()])
        distance = sum(
            np.abs(truth[rows] - median).sum() for rows in blocks(len(truth), BLOCK // 2)
        )
        return np.array([distance, len(truth)])

    distance, total = map_reduce(sums, truth, weight)
    return float(distance / total)
