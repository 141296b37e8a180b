"""What was asked of the models, and the figures that answer it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Floats
from surescore.analyses import options
from surescore.analyses.rules import Requirement, parse_rules
from surescore.inference.laws import Interval
from surescore.inference.paired import Tested
from surescore.messages import Note
from surescore.metrics.metric import Metric, Value
from surescore.results import Test


@dataclass(frozen=True)
class Asked:
    """The options that every verb on rows shares, checked before any row is read."""

    verb: str
    level: float
    method: str
    resamples: int
    random_state: int
    rules: list[Requirement]

    @classmethod
    def checked(
        cls, verb: str, level: Any, method: Any, resamples: Any, random_state: Any, require: Any
    ) -> "Asked":
        return cls(
            verb,
            options.checked_share("level", level),
            options.checked_choice("method", method, options.METHODS),
            options.checked_whole("resamples", resamples, 100, 1_000_000),
            options.checked_whole("random_state", random_state, 0, 2**32 - 1),
            parse_rules(require),
        )


def pairs_to_test(models: int, baseline: int | None) -> list[tuple[int, int]]:
    """(model, versus): each from the baseline, or every later one from every earlier one."""
    if baseline is None:
        return [(later, earlier) for earlier, later in combinations(range(models), 2)]
    return [(model, baseline) for model in range(models) if model != baseline]


class Figures(NamedTuple):
    """A metric of one model, or a difference between two. Arrays have a line for each label."""

    value: Floats
    limits: Interval | Tested
    n: Floats
    classes: Sequence[int | None]
    """The class that each line is about, be it the positive one."""
    chance: Floats
    left_out: Sequence[int] = ()

    @classmethod
    def of(cls, reading: Value, limits: Interval | Tested) -> "Figures":
        """From a reading, and limits for its shown lines."""
        shown = reading.shown
        classes = [None] if reading.classes is None else reading.classes[shown].tolist()
        chance = reading.chance()[shown]
        return cls(
            reading.value[shown], limits, reading.n[shown], classes, chance, reading.left_out()
        )

    def line(self, index: int, about: int | None) -> "Figures":
        at, (low, high, method, *_) = slice(index, index + 1), self.limits
        return Figures(
            self.value[at],
            Interval(low[at], high[at], method),
            self.n[at],
            [about],
            self.chance[at],
        )

    def minus(self, other: "Figures", value: Floats, tested: Tested) -> "Figures":
        no_chance = np.full(len(value), np.nan)
        return Figures(value, tested, np.maximum(self.n, other.n), self.classes, no_chance)


@dataclass
class Findings:
    """Figures by metric name, model and the model subtracted from it."""

    figures: dict[tuple[str, int, int | None], Figures] = field(default_factory=dict)
    tests: list[Test] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    def of(self, metric: Metric, model: int, versus: int | None = None) -> Figures:
        return self.figures[metric.name, model, versus]
