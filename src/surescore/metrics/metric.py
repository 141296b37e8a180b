"""What every metric declares, and what it gives for one model."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from inspect import cleandoc
from math import inf
from operator import getitem
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.cached import cached_property
from surescore.engines.partitioned import map_partitions
from surescore.inference.distributions import (
    Bounds,
    Confidence,
    Interval,
    confidence,
    normal_interval,
)
from surescore.inference.one_more_row import Recipe, one_more_row
from surescore.names import AVERAGES
from surescore.summaries.influence import Influence
from surescore.summaries.model import Summaries
from surescore.summaries.pairs import Pair, Units
from surescore.summaries.ranking.classes import Ranking

if TYPE_CHECKING:
    from surescore.metrics.difference import Difference

Needs = Literal["labels", "scores", "probabilities"]
Better = Literal["higher", "lower"] | None

_AVERAGED = {
    "macro": "Averaged over the classes, each counting the same.",
    "weighted": "Averaged over the classes, each counting by its size.",
    "micro": "With all classes' counts pooled.",
    "samples": "Worked out over each row's labels, and averaged over the rows.",
}


@dataclass(frozen=True, kw_only=True)
class Metric:
    """No ABC, whose `isinstance` is slow; mypy holds subclasses to `read`."""

    name: str
    doc: str
    chance_text: str
    """What the no-skill value is."""
    needs: Needs = "labels"
    better: Better = "higher"
    bounds: Bounds = (0.0, 1.0)
    undefined: str = "the truth has only one class"
    """When it has no value; {label} and {rows} stand for a class and its rows."""
    per_class: bool = False
    average: str | None = None
    ordered: bool = False
    """Whether the order of the classes matters."""
    setting: Literal["cost", "threshold", "risk_threshold", "multi_label"] | None = None
    """Without which it has no meaning."""
    has_interval: bool = True
    size_biased: bool = False
    """Whether it runs far off on few rows, so that folds and resamples mislead."""
    averages: tuple[str, ...] = AVERAGES
    """Those that it has, if `per_class`."""
    top: int | None = None
    """If set, an answer is right when the true class has one of this many highest scores."""

    @property
    def summary(self) -> str:
        first = self.doc.partition("\n")[0]
        return f"{first} {_AVERAGED[self.average]}" if self.average in _AVERAGED else first

    @property
    def range_text(self) -> str:
        low, high = self.bounds
        return f"{low:g} or more" if high == inf else f"{low:g} to {high:g}"

    @property
    def ranking(self) -> Ranking | None:
        """What it needs from the sorted scores."""
        return None

    @abstractmethod
    def read(self, summaries: Summaries) -> "Value": ...


Declared = TypeVar("Declared", bound=Metric)


def declare(kind: type[Declared], **fields: Any) -> Callable[[Callable[..., Any]], Declared]:
    """Make the decorated formula a metric, with its own name and docstring."""

    def metric(formula: Callable[..., Any]) -> Declared:
        named = {"name": formula.__name__, "doc": cleandoc(formula.__doc__ or ""), **fields}
        return kind(**named, formula=formula)  # type: ignore[call-arg]

    return metric


class Value:
    """A metric on one model. Arrays have a line for each class, or just one.

    NaN stands for undefined, so these are used with NumPy's floating-point warnings off.
    """

    value: Floats
    classes: Ints | None = None
    """The class of each line, for a metric of one class against the rest."""

    def __init__(self, metric: Metric, summaries: Summaries) -> None:
        self.metric, self.summaries, self.design = metric, summaries, summaries.design

    @property
    def shown(self) -> slice:
        """The lines to report: the positive class's if there is one."""
        if self.classes is None or len(self.classes) == 1:
            return slice(1)
        positive = self.summaries.positive
        return slice(None) if positive is None else slice(positive, positive + 1)

    @property
    def bounds(self) -> Bounds:
        return self.metric.bounds

    @property
    def n(self) -> Floats:
        """The rows that each value rests on."""
        return np.full(len(self.value), self.design.n)

    def chance(self) -> Floats:
        """The value that a model with no skill would get."""
        return np.full(len(self.value), np.nan)

    def interval(self, method: str, level: float) -> Interval:
        """None, unless a subclass knows better."""
        unknown = np.full(len(self.value), np.nan)
        return Interval(unknown, unknown, "none")

    def left_out(self) -> list[int]:
        """The classes that an average had to leave out."""
        return []


class Reading(Value, ABC):
    """A value that knows how each row moves it, and so has intervals in closed form."""

    classic_method = "delta"
    is_skewed = False
    """Whether a difference must also allow for how lopsided each model's own interval is."""

    @abstractmethod
    def find_influence(self, classic: bool) -> Influence:
        """As the default interval wants it, or as the textbook does."""

    @abstractmethod
    def recipe(self) -> Recipe: ...

    @cached_property
    def influence(self) -> Influence:
        return self.find_influence(classic=False)

    def row_slopes(self) -> Floats:
        """For combining readings of two classes: the shown line's slope for each row."""
        assert self.influence.slopes is not None
        slopes: Floats = map_partitions(getitem, self.influence.slopes, self.shown.start or 0)
        return slopes

    def bias(self) -> float:
        return 0.0

    def confidence(self, level: float) -> Confidence:
        return confidence(level, self.design.df)

    def classic_confidence(self, level: float) -> Confidence:
        return self.confidence(level)

    def interval(self, method: str, level: float) -> Interval:
        """By this method where it applies, else by the default."""
        sure = self.confidence(level)
        if method == "auto":
            return self.default_interval(sure)
        if method == "classic":
            return self.classic_interval(sure)
        return self.named_interval(method, sure) or self.default_interval(sure)

    def default_interval(self, sure: Confidence) -> Interval:
        return one_more_row(self.value, self.recipe(), sure, self.bounds)

    def classic_interval(self, sure: Confidence) -> Interval:
        variance = self.find_influence(classic=True).classic_variance()
        sure = self.classic_confidence(sure.level)
        return normal_interval(self.value, variance, sure, self.bounds, self.classic_method)

    def named_interval(self, method: str, sure: Confidence) -> Interval | None:
        return self.classic_interval(sure) if method in ("wald", self.classic_method) else None

    # What a paired difference asks of its first reading.

    @abstractmethod
    def units(self, pair: Pair) -> Units:
        """How the two models' slopes line up."""

    @abstractmethod
    def paired_extra_row(self, difference: "Difference") -> tuple[Floats, Floats]:
        """The least and greatest change in the difference from one more row."""

    def differing(self, difference: "Difference") -> Floats | float:
        """How many rows, or groups, could tell the models apart."""
        return difference.pair.differing(self.metric.needs)

    def discordant(self, pair: Pair) -> tuple[Floats, Floats, Floats] | None:
        """If McNemar's test applies: the rows that only each model counts, and all that could."""
        return None

    def paired_confidence(self, level: float) -> Confidence:
        return self.confidence(level)

    def takes_classic_test(self, method: str) -> bool:
        return method in ("classic", "wald", self.classic_test)

    @property
    def classic_test(self) -> str:
        return self.classic_method
