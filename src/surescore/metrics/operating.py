"""Label metrics at every threshold worth trying, and the choice among those thresholds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.cached import cached_property
from surescore.data.dataset import Model, Rows
from surescore.engines.order import entries_at, first_true, sums_around
from surescore.engines.partitioned import collect, map_partitions, part_numbers
from surescore.engines.regroup import entry
from surescore.metrics import labels
from surescore.metrics.class_metric import AnswerMetric, ClassMetric
from surescore.metrics.forms import Counts
from surescore.metrics.metric import Metric
from surescore.metrics.table_reading import TableReading
from surescore.summaries.counts.perturbations import Perturbations
from surescore.summaries.design import describe
from surescore.summaries.model import Summaries

_TIE = 1e-12  # Values this close differ only by rounding.


@dataclass(frozen=True)
class Candidates:
    """Infinity, which flags nothing, and each score that a positive holds, from the top.

    Any other threshold flags more negatives than one of these, and no more positives.
    """

    scores: Floats
    positives: Floats
    negatives: Floats
    """The weight at each distinct score."""

    def _by_candidate(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """The function is also given the steps, and how many infinite candidates lead them."""
        return map_partitions(
            lambda positives, part, *rest: function(positives.nonzero()[0], int(not part), *rest),
            self.positives,
            part_numbers(self.positives),
            *arguments,
        )

    @cached_property
    def _lengths(self) -> Any:
        return self._by_candidate(lambda steps, leading: np.array([len(steps) + leading]))

    @cached_property
    def size(self) -> int:
        return int(self._lengths.sum())

    @cached_property
    def _starts(self) -> Any:
        return sums_around(self._lengths)[0]

    def at(self, values: Floats, candidates: Sequence[int]) -> Floats:
        return entries_at(values, self._starts, candidates)

    def threshold(self, candidate: int) -> float:
        thresholds = self._by_candidate(
            lambda steps, leading, scores: np.append([np.inf] * leading, scores[steps]), self.scores
        )
        return float(self.at(thresholds, [candidate])[0])

    def split(self, amounts: Floats) -> tuple[Floats, Floats]:
        """How much of an amount at each score every candidate flags, and how much it does not."""
        both = self._by_candidate(_split, amounts, *sums_around(amounts))
        return entry(both, 0), entry(both, 1)

    @cached_property
    def counts(self) -> Counts:
        (tp, fn), (fp, tn) = self.split(self.positives), self.split(self.negatives)
        return map_partitions(Counts, tp, fn, fp, tn, *[0 * tp] * 2)

    @cached_property
    def totals(self) -> tuple[float, float]:
        """The weight of all positives, and of all negatives."""
        return collect(lambda c: (float(c.fn[:1].sum()), float(c.tn[:1].sum())), self.counts)[0]

    def values(self, metric: Metric) -> Floats:
        return map_partitions(_values, metric, self.counts, *self.totals)

    def best(self, metric: Metric) -> int | None:
        return highest(self.values(metric) * (-1 if metric.better == "lower" else 1))


def _split(
    steps: Ints, leading: int, amounts: Floats, above: float, below: float
) -> tuple[Floats, Floats]:
    edges = np.append(np.zeros(leading, np.intp), steps + 1)
    flagged, rest = np.append(0, amounts.cumsum()), np.append(amounts[::-1].cumsum()[::-1], 0)
    return flagged[edges] + above, rest[edges] + below


def _values(metric: Metric, c: Counts, positives: float, negatives: float) -> Floats:
    if isinstance(metric, AnswerMetric) or metric.average == "micro":
        assert isinstance(metric, AnswerMetric | ClassMetric)
        right, wrong = c.tp + c.tn, c.fp + c.fn
        return metric.formula(c._replace(tp=right, fn=wrong, fp=wrong, tn=right)).value
    if not isinstance(metric, ClassMetric):
        return _of_tables(metric, c, positives, negatives)
    of_positive = metric.formula(c).value
    if metric.average is None:
        return of_positive
    of_negative = metric.formula(c._replace(tp=c.tn, fn=c.fp, fp=c.fn, tn=c.tp)).value
    share = 0.5 if metric.average == "macro" else positives / (positives + negatives)
    return share * of_positive + (1 - share) * of_negative


def _of_tables(metric: Metric, c: Counts, positives: float, negatives: float) -> Floats:
    """As copies of a perfect model's table, in which some rows move to the wrong cell."""
    both = np.array([0, 1], np.uint8)
    rows = Rows(both, 2, count=np.array([negatives, positives]))
    perfect = metric.read(Summaries(rows, describe(rows), Model("", both), 1))
    assert isinstance(perfect, TableReading)
    size = len(c.tp)
    true, predicted = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], size, axis=1)
    moved = np.concatenate([-c.fp, c.fp, c.fn, -c.fn])
    copies = Perturbations(perfect.table, size, np.tile(np.arange(size), 4), true, predicted, moved)
    return perfect.value + perfect.changes(copies)


def highest(values: Floats, allowed: Bools | bool = True) -> int | None:
    """The first, so the highest threshold, of the allowed candidates with the greatest value."""
    values = np.where(allowed & ~np.isnan(values), values, -np.inf)
    best = values.max(initial=-np.inf)
    if best == -np.inf:
        return None
    return first_true(values >= (best if best == np.inf else best - _TIE * abs(best)))


class Constraint(NamedTuple):
    """Such as precision >= 0.5: the threshold that meets it and finds the most positives."""

    metric: Metric
    comparison: str
    limit: float

    def __str__(self) -> str:
        return f"{self.metric.name}{self.comparison}{self.limit:.15g}"

    @property
    def objective(self) -> Metric:
        return labels.specificity if self.metric.name in ("recall", "fnr") else labels.recall

    def meets(self, values: Floats, margin: float = 0.0) -> Bools:
        beyond = (values - self.limit) * (1 if self.comparison == ">=" else -1)
        return beyond >= margin - _TIE

    def choose(self, candidates: Candidates, margin: float = 0.0) -> int | None:
        """With `margin` to spare."""
        allowed = self.meets(candidates.values(self.metric), margin)
        return highest(candidates.values(self.objective), allowed)
