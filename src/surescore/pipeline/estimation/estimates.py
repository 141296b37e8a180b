"""The estimates of each metric, for each model and each pair of models."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats
from surescore.inference.differences import TestResult
from surescore.inference.distributions import Interval
from surescore.inference.runs import RunLuck
from surescore.messages import Note
from surescore.metrics.metric import Metric
from surescore.results import Test
from surescore.statistics.statistic import Statistic


def pairs_to_test(models: int, baseline: int | None) -> list[tuple[int, int]]:
    """(model, versus): each from the baseline, or every later one from every earlier one."""
    if baseline is None:
        return [(later, earlier) for earlier, later in combinations(range(models), 2)]
    return [(model, baseline) for model in range(models) if model != baseline]


class Estimates(NamedTuple):
    """A metric of one model, or a difference between two. Arrays have one component a class."""

    value: Floats
    limits: Interval | TestResult
    n: Floats
    classes: Sequence[int | None]
    """The class that each component is about, be it the positive one."""
    chance: Floats
    left_out: Sequence[int] = ()
    runs: RunLuck | None = None
    """For a mean over several training runs."""

    @classmethod
    def of(cls, statistic: Statistic, limits: Interval | TestResult) -> "Estimates":
        classes = [None] if statistic.classes is None else statistic.classes.tolist()
        chance = statistic.chance()
        return cls(statistic.value, limits, statistic.n, classes, chance, statistic.left_out)

    def component(self, index: int, about: int | None) -> "Estimates":
        at, (low, high, method, *_) = slice(index, index + 1), self.limits
        return Estimates(
            self.value[at],
            Interval(low[at], high[at], method),
            self.n[at],
            [about],
            self.chance[at],
        )


class Clustering(NamedTuple):
    """What the groups do to one estimate's variance."""

    design_effect: float
    carrying: float
    """The effective number of groups that it comes from."""
    swing: float
    """How far one more group at its worst would move it, over the distance to the limit."""


@dataclass
class Findings:
    """All that was estimated on a set of rows."""

    estimates: dict[tuple[str, int, int | None], Estimates] = field(default_factory=dict)
    """By metric name, model, and the model subtracted from it if any."""
    tests: list[Test] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    clustering: dict[str, list[Clustering]] = field(default_factory=dict)
    """By metric, under the default method: of the one model, or of each difference."""

    def of(self, metric: Metric, model: int, versus: int | None = None) -> Estimates:
        return self.estimates[metric.name, model, versus]

    def add_difference(
        self, metric: Metric, a: int, b: int, value: Floats, tested: TestResult, paired: bool = True
    ) -> None:
        """Model `a` minus model `b`, whose own estimates are in. An infinite one is undefined."""
        first, second = self.of(metric, a), self.of(metric, b)
        n = np.maximum(first.n, second.n) if paired else first.n + second.n
        value, chance = np.where(np.isinf(value), np.nan, value), np.full(len(value), np.nan)
        self.estimates[metric.name, a, b] = Estimates(value, tested, n, first.classes, chance)

    def add_differences(
        self, metric: Metric, pairs: Sequence[tuple[int, int]], value: Floats, tested: TestResult
    ) -> None:
        """Of one pair, or of a pair for each component."""
        if len(pairs) == 1:
            return self.add_difference(metric, *pairs[0], value, tested)
        own = {model: self.of(metric, model) for model in set(chain.from_iterable(pairs))}
        n = np.array([[own[a].n.item(), own[b].n.item()] for a, b in pairs]).max(axis=1)
        value, chance = np.where(np.isinf(value), np.nan, value), np.full(1, np.nan)
        columns = (
            each[:, None] for each in np.broadcast_arrays(value, n, *tested[:2], *tested[3:])
        )
        for (a, b), gap, rows, low, high, *rest in zip(pairs, *columns, strict=True):
            limits = TestResult(low, high, tested.method, *rest)
            self.estimates[metric.name, a, b] = Estimates(gap, limits, rows, own[a].classes, chance)

    def update(self, other: "Findings") -> None:
        """Take in the estimates and notes of other metrics."""
        self.estimates |= other.estimates
        self.notes += [note for note in other.notes if note not in self.notes]
