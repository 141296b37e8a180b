"""The estimates of each metric, for each model and each pair of models."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.inference.differences import TestResult
from surescore.inference.distributions import Interval
from surescore.inference.runs import RunLuck
from surescore.messages import Note
from surescore.metrics.metric import Metric
from surescore.results import Test
from surescore.statistics.statistic import Statistic

Pairs = Sequence[tuple[int, int]]
Key = tuple[str, int, int | None]
"""A metric's name, a model, and the model subtracted from it if any."""

_TOGETHER = -1
"""In a key, it stands for both models of every pair."""


def pairs_to_test(models: int, baseline: int | None) -> list[tuple[int, int]]:
    """(model, versus): each from the baseline, or every later one from every earlier one."""
    if models == 1:
        return []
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

    @property
    def tested(self) -> TestResult:
        """The limits of a difference."""
        assert isinstance(self.limits, TestResult)
        return self.limits


def at_components(tested: TestResult, at: Ints | slice) -> TestResult:
    fields: list[Any] = [each[at] if isinstance(each, np.ndarray) else each for each in tested]
    return TestResult(*fields)


class Clustering(NamedTuple):
    """What the groups do to a variance; of several, the least that they do to any."""

    design_effect: float
    carrying: float
    """The effective number of groups that it comes from."""
    swing: float
    """How far one more group at its worst would move it, over the distance to the limit."""


class ByModels(Mapping[Key, Estimates]):
    """Pairs that were tested together stay in one `Estimates` until they are listed or changed."""

    def __init__(self) -> None:
        self.stored: dict[Key, Estimates] = {}
        """Enough for work that treats every component alike."""
        self._places: dict[str, dict[tuple[int, ...], int]] = {}

    def add_together(self, name: str, pairs: Pairs, estimates: Estimates) -> None:
        """The components are the first pair's classes, then the next pair's."""
        self._places[name] = dict(zip(pairs, range(len(pairs)), strict=True))
        self.stored[name, _TOGETHER, _TOGETHER] = estimates

    def of_pairs(self, name: str, pairs: Pairs) -> list[Estimates]:
        """End to end, their components are those of all the pairs that were tested."""
        if name in self._places:
            return [self.stored[name, _TOGETHER, _TOGETHER]]
        return [self.stored[name, a, b] for a, b in pairs]

    def __getitem__(self, key: Key) -> Estimates:
        name, a, b = key
        if b is None or name not in self._places:
            return self.stored[key]
        value, _, n, classes, chance, *_ = whole = self.stored[name, _TOGETHER, _TOGETHER]
        start = self._places[name][a, b] * len(classes)
        at = slice(start, start + len(classes))
        return Estimates(value[at], at_components(whole.tested, at), n[at], classes, chance[at])

    def __setitem__(self, key: Key, estimates: Estimates) -> None:
        if key[2] is not None and key[0] in self._places:
            self._take_apart(key[0])
        self.stored[key] = estimates

    def __ior__(self, other: Mapping[Key, Estimates]) -> Self:
        for key, estimates in other.items():
            self[key] = estimates
        return self

    def __iter__(self) -> Iterator[Key]:
        for name in list(self._places):
            self._take_apart(name)
        return iter(self.stored)

    def __len__(self) -> int:
        return len(self.stored) + sum(len(each) - 1 for each in self._places.values())

    def _take_apart(self, name: str) -> None:
        self.stored |= {(name, a, b): self[name, a, b] for a, b in self._places[name]}
        del self._places[name], self.stored[name, _TOGETHER, _TOGETHER]


@dataclass
class Findings:
    """All that was estimated on a set of rows."""

    estimates: ByModels = field(default_factory=ByModels)
    tests: list[Test] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    clustering: dict[str, list[Clustering]] = field(default_factory=dict)
    """For the first metric, under the default method: of the one model, or of the differences."""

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
        self, metric: Metric, pairs: Pairs, value: Floats, tested: TestResult
    ) -> None:
        """As `add_difference`, with components as `ByModels.add_together` takes them."""
        models = np.array(pairs)
        own = [self.of(metric, model) for model in range(models.max() + 1)]
        n = np.array([each.n for each in own])[models].max(axis=1).ravel()
        found = Estimates(value, tested, n, own[0].classes, np.full(len(value), np.nan))
        self.estimates.add_together(metric.name, pairs, found)

    def update(self, other: "Findings") -> None:
        """Take in the estimates and notes of other metrics."""
        self.estimates |= other.estimates
        self.notes += [note for note in other.notes if note not in self.notes]
