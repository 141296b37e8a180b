"""Two-class metrics applied to each class against the rest, or to each of a row's labels."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.cached import cached_property
from surescore.engines.partitioned import persist
from surescore.inference.distributions import Bounds, Interval
from surescore.inference.one_more_row import Recipe
from surescore.inference.paired import TestResult, joined_tests
from surescore.metrics.count_reading import known
from surescore.metrics.difference import Difference
from surescore.metrics.metric import Metric, Reading, Value
from surescore.metrics.row_reading import SlopeReading
from surescore.summaries.model import Summaries
from surescore.summaries.pairs import Pair
from surescore.summaries.sums import filled, weighted_sum


class Lines(Value):
    """Readings of tasks derived from the model's, a line each."""

    def __init__(
        self, metric: Metric, summaries: Summaries, each: Sequence[Value], classes: Ints | None
    ) -> None:
        super().__init__(metric, summaries)
        self.each, self.classes = each, classes
        self.value = np.concatenate([one.value[one.shown] for one in each])

    @property
    def bounds(self) -> Bounds:
        return self.each[0].bounds

    @property
    def n(self) -> Floats:
        return np.concatenate([one.n[one.shown] for one in self.each])

    def chance(self) -> Floats:
        return np.concatenate([one.chance()[one.shown] for one in self.each])

    def interval(self, method: str, level: float) -> Interval:
        found = [(one.interval(method, level), one.shown) for one in self.each]
        low, high = (
            np.concatenate([limits[end][shown] for limits, shown in found]) for end in (0, 1)
        )
        return Interval(low, high, found[0][0].method)


def paired_test(
    first: Value, second: Value, pair: Pair, method: str, level: float
) -> tuple[Floats, TestResult]:
    """The paired difference on the shown lines, and its test."""
    if isinstance(first, Lines) and isinstance(second, Lines):
        values, tests = zip(
            *(
                paired_test(a, b, Pair(a.summaries, b.summaries), method, level)
                for a, b in zip(first.each, second.each, strict=True)
            ),
            strict=True,
        )
        return np.concatenate(values), joined_tests(tests)
    assert isinstance(first, Reading)
    assert isinstance(second, Reading)
    difference, shown = Difference(first, second, pair), first.shown
    return difference.value[shown], difference.test(method, level).on(shown)


class MeanOfLines(SlopeReading):
    """Each row's slopes are added over the lines, so its labels need not be independent."""

    def __init__(
        self, metric: Metric, summaries: Summaries, each: Sequence[Value], lines_hit: int = 2
    ) -> None:
        """`lines_hit` is how many lines one bad row can be wrong on."""
        self._each = [one for one in each if isinstance(one, Reading)]
        self._lines, self._lines_hit = Lines(metric, summaries, each, None), lines_hit
        sizes = np.array([one.design.classes.weight[one.summaries.positive] for one in each])
        sizes = ~np.isnan(self._lines.value) * (sizes if metric.average == "weighted" else 1.0)
        self._total, self._shares = sizes.sum(), known(sizes / sizes.sum())
        super().__init__(metric, summaries, np.clip(self._mean(self._lines.value), *self.bounds))

    def _mean(self, values: Floats) -> float:
        counted = self._shares > 0
        if not counted.any():
            return np.nan
        return float(np.average(values[counted], weights=self._shares[counted]))

    @property
    def bounds(self) -> Bounds:
        return self._lines.bounds

    def chance(self) -> Floats:
        return np.array([self._mean(self._lines.chance())])

    def left_out(self) -> list[int]:
        codes: list[int] = np.isnan(self._lines.value).nonzero()[0].tolist()
        return codes

    def _counted(self) -> list[tuple[Reading, float, float]]:
        lines = zip(self._each, self._shares.tolist(), self._lines.value.tolist(), strict=True)
        return [line for line in lines if line[1]]

    @cached_property
    def _summed(self) -> tuple[Floats, float]:
        """The slopes, and the jackknife's bias."""
        rows = self.summaries.rows
        slopes, bias = filled(rows, 0.0), 0.0
        for one, share, value in self._counted():
            own = one.row_slopes()
            bias -= share * weighted_sum(own, rows)
            slopes += share * own
            positive = one.summaries.positive
            if self.metric.average == "weighted":
                squared = 1.0 if rows.squared_weight is None else rows.squared_weight
                lift = (own * squared).sum(where=one.summaries.rows.truth == positive)
                bias += float(lift / self._total)
            # As for classes: a row moves its label's share, and a lone row stands for its spread.
            if self.metric.average == "weighted" or one.design.classes.rows[positive] == 1:
                pull = share * (value - self.value[0]) / one.design.classes.weight[positive]
                slopes += pull * (one.summaries.rows.truth == positive)
        return persist(slopes), bias

    def find_slopes(self) -> Floats:
        return self._summed[0]

    def bias(self) -> float:
        return self._summed[1] if np.isfinite(self.value[0]) else 0.0

    def recipe(self) -> Recipe:
        changes = np.zeros((2, len(self._each)))
        for line, (one, share, _) in enumerate(self._counted()):
            recipe = one.recipe()
            changes[:, line] = -share * recipe.down[one.shown][0], share * recipe.up[one.shown][0]
        harm, gain = np.sort(changes)[:, -self._lines_hit :].sum(axis=1, keepdims=True)
        recipe = Recipe(self.influence.variance(), -harm, gain, self.bias())
        return recipe if np.isfinite(self.bounds).all() else recipe._replace(law="normal")


@dataclass(frozen=True, kw_only=True)
class TwoClassMetric(Metric):
    """Defined for two classes; with more, for each against the rest."""

    per_class: bool = True
    undefined: str = "the class {label} has no rows, or all of them"
    averages: tuple[str, ...] = ("macro", "weighted")

    @abstractmethod
    def read_two(self, summaries: Summaries) -> Value: ...

    def read(self, summaries: Summaries) -> Value:
        positive = summaries.positive
        every = positive is None or self.average is not None
        codes = np.arange(summaries.rows.n_classes) if every else np.array([positive])
        each = [self.read_two(summaries.two_classes(code)) for code in codes.tolist()]
        if self.average:
            return MeanOfLines(self, summaries, each)
        if len(each) > 1:
            return Lines(self, summaries, each, codes)
        each[0].classes = codes
        return each[0]
