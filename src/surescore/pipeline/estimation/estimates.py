"""The estimates of each metric, for each model and each pair of models."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats
from surescore.inference.differences import TestResult
from surescore.inference.distributions import Interval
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

    def minus(self, other: "Estimates", value: Floats, tested: TestResult) -> "Estimates":
        no_chance = np.full(len(value), np.nan)
        return Estimates(value, tested, np.maximum(self.n, other.n), self.classes, no_chance)


class Clustering(NamedTuple):
    """What the groups do to one estimate's variance."""

    design_effect: float
    carrying: float
    """The effective number of groups that it comes from."""


@dataclass
class Findings:
    """Figures by metric name, model and the model subtracted from it."""

    figures: dict[tuple[str, int, int | None], Estimates] = field(default_factory=dict)
    tests: list[Test] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    clustering: dict[str, list[Clustering]] = field(default_factory=dict)
    """By metric, under the default method: of the one model, or of each difference."""

    def of(self, metric: Metric, model: int, versus: int | None = None) -> Estimates:
        return self.figures[metric.name, model, versus]
