"""What every metric declares."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from inspect import cleandoc
from math import inf
from typing import Any, Literal, TypeVar

import numpy as np

from surescore.aliases import Bounds, Floats
from surescore.names import AVERAGES
from surescore.statistics.averages import average, stack
from surescore.statistics.counts.formulas import Counts
from surescore.statistics.statistic import Statistic
from surescore.summaries.model import Summaries
from surescore.summaries.ranking.classes import Ranking

Needs = Literal["labels", "scores", "probabilities", "numbers"]
Better = Literal["higher", "lower"] | None

_AVERAGED = {
    "macro": "Averaged over the classes, each counting the same.",
    "weighted": "Averaged over the classes, each counting by its size.",
    "micro": "With all classes' counts pooled.",
    "samples": "Worked out over each row's labels, and averaged over the rows.",
}


@dataclass(frozen=True, kw_only=True)
class Metric:
    """No ABC, whose `isinstance` is slow; mypy holds subclasses to `compute`."""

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
    of_pairs: bool = False
    """Whether it has a value only for one model against another, which is then no difference."""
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
    def compute(self, summaries: Summaries) -> Statistic: ...

    def of_counts(self, c: Counts, positives: float, negatives: float) -> Floats:
        """For a metric of labels, its value on each of many two-class tables with these margins."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class SummaryMetric(Metric):
    """Its formula makes the statistic from a model's summaries."""

    formula: Callable[[Summaries], Statistic]

    def compute(self, summaries: Summaries) -> Statistic:
        return self.formula(summaries)


@dataclass(frozen=True, kw_only=True)
class TwoClassMetric(SummaryMetric):
    """Its formula is for two classes; with more, it is applied to each against the rest."""

    per_class: bool = True
    undefined: str = "the class {label} has no rows, or all of them"
    averages: tuple[str, ...] = ("macro", "weighted")

    def compute(self, summaries: Summaries) -> Statistic:
        if summaries.positive is not None and self.average is None:
            own = self.formula(summaries.two_classes(summaries.positive))
            return replace(own, classes=np.array([summaries.positive]))
        codes = np.arange(summaries.rows.n_classes)
        parts = [self.formula(summaries.two_classes(code)) for code in codes.tolist()]
        if self.average is None:
            return stack(summaries, parts, codes)
        return average(summaries, parts, weighted=self.average == "weighted")


Declared = TypeVar("Declared", bound=Metric)


def declare(kind: type[Declared], **fields: Any) -> Callable[[Callable[..., Any]], Declared]:
    """Make the decorated formula a metric, with its own name and docstring."""

    def metric(formula: Callable[..., Any]) -> Declared:
        named = {"name": formula.__name__, "doc": cleandoc(formula.__doc__ or ""), **fields}
        return kind(**named, formula=formula)  # type: ignore[call-arg]

    return metric
