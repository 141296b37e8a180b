"""True and predicted numbers, reduced to the means that their metrics are functions of."""

from dataclasses import dataclass, field, replace
from functools import partial, reduce
from math import inf
from typing import NamedTuple, cast

import numpy as np

from surescore.aliases import Bools, Floats
from surescore.cached import cached_property
from surescore.data.columns import PER_ROW
from surescore.data.dataset import Rows
from surescore.engines.memory import BLOCK, blocks
from surescore.engines.order import every_nth
from surescore.engines.partitioned import column_of, map_partitions, map_reduce, persist
from surescore.summaries.influence import Influence, row_influence
from surescore.summaries.means import MeanSummary, mean_summary
from surescore.summaries.median import median_error
from surescore.summaries.merged import MergedRows
from surescore.summaries.terms import (
    TERMS,
    USUAL_TERMS,
    Centre,
    Extent,
    TermMoments,
    term_matrix,
)

MANY_ROWS = 200_000
_SAMPLE = 2**15
_OUTER = 4
"""Of an eighth of the sample: about one row in a thousand lies beyond each limit."""


class Points(NamedTuple):
    """Some rows, each of which stands for `times` rows."""

    truth: Floats
    predicted: Floats
    times: Floats | None


@dataclass(frozen=True, kw_only=True)
class MergedNumbers(MergedRows):
    """What an accumulator keeps of numbers that it let go. A line is a group, or all the rows."""

    terms: Floats = field(metadata=PER_ROW)
    """Each line's mean of the `TERMS`, which like `moments` are around the columns' means."""
    centre: Centre
    moments: TermMoments
    outermost: Points
    """The rows with the least and the greatest truth, prediction and error."""
    quantiles: tuple[Floats, Floats]
    """The means and the weights of the truth in narrow ranges."""


class Errors:
    """One model's, on rows whose truth is numbers. Each mean is worked out once."""

    def __init__(self, rows: Rows, predicted: Floats, keep_influence: bool) -> None:
        self.rows, self.truth, self.predicted = rows, cast(Floats, rows.truth), predicted
        self._keep_influence = keep_influence
        self._means: dict[tuple[tuple[str, float], ...], MeanSummary] = {}

    @staticmethod
    def of(rows: Rows, predicted: Floats, keep_influence: bool) -> "Errors":
        kind = _MergedErrors if isinstance(rows, MergedNumbers) else Errors
        return kind(rows, predicted, keep_influence)

    def mean(self, **factors: float) -> MeanSummary:
        """Of the sum of these `TERMS`, each times its factor, around the columns' own means."""
        if (key := tuple(factors.items())) not in self._means:
            vector = np.zeros(max(USUAL_TERMS, *(TERMS.index(name) + 1 for name in factors)))
            vector[[*map(TERMS.index, factors)]] = [*factors.values()]
            self._means[key] = self._mean(vector)
        return self._means[key]

    def _mean(self, factors: Floats) -> MeanSummary:
        if self._keep_influence or self.rows.group is not None or len(factors) > USUAL_TERMS:
            sums = partial(_sum_of_terms, factors, self.centre)
            columns = [self.truth, self.predicted]
            return mean_summary(sums, columns, self.rows, keep_influence=self._keep_influence)
        value, variance = self._moments.of_sum(factors)
        return self._with_extremes(factors, value, Influence(np.array([variance])))

    def _with_extremes(self, factors: Floats, value: float, influence: Influence) -> MeanSummary:
        of_points = partial(map_reduce, _ends, factors, self.centre, merge=np.maximum)
        ends = reduce(np.maximum, (of_points(y, p) for y, p, _ in self.points))
        low, high = -float(ends[0]), float(ends[1])
        return MeanSummary(min(max(value, low), high), influence, low, high)

    @cached_property
    def _moments(self) -> TermMoments:
        """One pass serves all the default metrics."""
        columns = self.truth, self.predicted, self.rows.total_weight, self.rows.squared_weight
        return map_reduce(_usual_moments, self.centre, *columns, merge=TermMoments.merged)

    @cached_property
    def columns(self) -> tuple[Extent, Extent]:
        """Of the truth and of the predictions."""
        weight = self.rows.total_weight
        return Extent.of(self.truth, weight), Extent.of(self.predicted, weight)

    @property
    def centre(self) -> Centre:
        return self.columns[0].mean, self.columns[1].mean

    @cached_property
    def median_error(self) -> float:
        """The mean absolute error of the best constant, which is the median."""
        return median_error(self.truth, self.rows.total_weight)

    @cached_property
    def points(self) -> list[Points]:
        """All the rows. Of very many, the outermost, and then a sample that stands for the rest."""
        rows, columns = self.rows, (self.truth, self.predicted)
        if (length := len(self.truth)) <= MANY_ROWS or rows.count is not None or rows.n_groups:
            return [Points(*columns, rows.count)]
        y, p = (every_nth(column, length // _SAMPLE | 1) for column in columns)
        truths, errors = np.sort(y[::8]), np.sort(np.abs(p - y)[::8])
        limits = truths[_OUTER], truths[~_OUTER], errors[~_OUTER]
        outer = persist(map_partitions(_outer_rows, limits, *columns))
        (inner,) = (~_beyond(limits, y, p)).nonzero()
        count = np.full(len(inner), (length - len(outer)) / len(inner))
        return [
            Points(column_of(outer, 0), column_of(outer, 1), None),
            Points(y[inner], p[inner], count),
        ]


class _MergedErrors(Errors):
    rows: MergedNumbers

    def _mean(self, factors: Floats) -> MeanSummary:
        """Groups sum each line's mean, but the rows' variance needs their spread within it."""
        value, variance = self.rows.moments.of_sum(factors)
        by_line = (self.rows.terms[:, : len(factors)] @ factors - value) / self.columns[0].weight
        influence = replace(
            row_influence(by_line, self.rows, False), row_variance=np.array([variance])
        )
        return self._with_extremes(factors, value, influence)

    @property
    def centre(self) -> Centre:
        return self.rows.centre

    @cached_property
    def median_error(self) -> float:
        return median_error(*self.rows.quantiles)

    @cached_property
    def points(self) -> list[Points]:
        return [self.rows.outermost]


def _usual_moments(
    centre: Centre,
    truth: Floats,
    predicted: Floats,
    weight: Floats | None,
    squared: Floats | None,
) -> TermMoments:
    def of_block(rows: slice) -> TermMoments:
        weights = (None if each is None else each[rows] for each in (weight, squared))
        terms = term_matrix(truth[rows], predicted[rows], centre, USUAL_TERMS)
        return TermMoments.of(terms, *weights)

    return reduce(TermMoments.merged, map(of_block, blocks(len(truth), BLOCK // 2)))


def _sum_of_terms(factors: Floats, centre: Centre, truth: Floats, predicted: Floats) -> Floats:
    return factors @ term_matrix(truth, predicted, centre, len(factors))[: len(factors)]


def _ends(factors: Floats, centre: Centre, truth: Floats, predicted: Floats) -> Floats:
    """The least sum negated, and the greatest."""
    sums = _sum_of_terms(factors, centre, truth, predicted)
    return np.array([-sums.min(initial=inf), sums.max(initial=-inf)])


def _beyond(limits: tuple[float, float, float], truth: Floats, predicted: Floats) -> Bools:
    low, high, error = limits
    is_beyond: Bools = (np.abs(predicted - truth) > error) | (truth < low) | (truth > high)
    return is_beyond


def _outer_rows(limits: tuple[float, float, float], truth: Floats, predicted: Floats) -> Floats:
    masks = [_beyond(limits, truth[rows], predicted[rows]) for rows in blocks(len(truth))]
    (rows,) = np.concatenate(masks).nonzero()
    return np.column_stack([truth[rows], predicted[rows]])
