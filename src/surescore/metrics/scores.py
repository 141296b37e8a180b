"""Metrics of how scores rank the rows."""

from dataclasses import dataclass

import numpy as np

from surescore.aliases import Bools, Floats
from surescore.inference.distributions import Confidence, Interval, farthest
from surescore.inference.one_more_row import Recipe
from surescore.metrics.count_reading import known
from surescore.metrics.difference import FADE, Difference
from surescore.metrics.metric import Metric, Needs, Reading
from surescore.summaries.influence import Influence
from surescore.summaries.model import Summaries
from surescore.summaries.pairs import Pair, Units
from surescore.summaries.ranking.areas import PRECISION_RECALL, ROC, Area
from surescore.summaries.ranking.classes import Ranking, class_shares


@dataclass(frozen=True, kw_only=True)
class AreaMetric(Metric):
    area: Area
    needs: Needs = "scores"
    per_class: bool = True
    undefined: str = "the class {label} has no rows, or all of them"

    @property
    def ranking(self) -> Ranking:
        return Ranking(self.area, self.average)

    def read(self, summaries: Summaries) -> Reading:
        return (RocReading if self.area == ROC else PrecisionReading)(self, summaries)


class AreaReading(Reading):
    most_of_a_row: float
    """How much of an extra row's greatest effect a paired difference allows for."""

    def __init__(self, metric: AreaMetric, summaries: Summaries) -> None:
        super().__init__(metric, summaries)
        self._ranked = summaries.ranked[metric.ranking]
        self.value = self._ranked.value
        if metric.per_class:
            every = summaries.positive is None
            self.classes = np.arange(len(self.value)) if every else np.array([summaries.positive])

    def find_influence(self, classic: bool) -> Influence:
        return self._ranked.influence

    def left_out(self) -> list[int]:
        averaged = self.metric.average not in (None, "micro")
        codes: list[int] = np.isnan(self._ranked.class_values).nonzero()[0].tolist()
        return codes if averaged else []

    def extra_row(self, of_own: Floats, of_rest: Floats) -> tuple[Floats, Floats, Floats]:
        """One more row's part in the estimate, and the changes if it ranks worst and best.

        The arguments are its part in each class's area if it is, and is not, of that class.
        """
        if self.classes is not None:
            part = np.maximum(of_own, of_rest)[self.classes]
            return part, -self.value * part, (1 - self.value) * part
        shares = class_shares(self.design, self.metric.average)
        values = known(self._ranked.class_values)

        def largest(change: Floats) -> Floats:
            as_rest = shares * change * of_rest
            by_class = shares * change * of_own + as_rest.sum() - as_rest
            return np.array([by_class[shares > 0].max()])

        return largest(np.ones(len(values))), -largest(values), largest(1 - values)

    def parts(self) -> tuple[Floats, Floats]:
        """An extra row's part in each class's weight, and in that of the rest."""
        design, weight = self.design, self.design.classes.weight
        rest = design.extra_of_rest
        return design.extra / (weight + design.extra), rest / (design.total - weight + rest)

    def bias(self) -> float:
        return self._ranked.bias

    def units(self, pair: Pair) -> Units:
        return pair.by_row()

    def paired_extra_row(self, difference: Difference) -> tuple[Floats, Floats]:
        """The extra row fades when the models treat every row alike, and there are many."""
        part = self.extra_row(*self.parts())[0] * difference.lightness
        rows = self.design.classes.rows
        few = rows[rows > 0].min() * np.count_nonzero(rows)
        if self.classes is not None:
            few = np.minimum(rows, self.design.n - rows)[self.classes]
        seen = difference.largest_effect() + np.abs(difference.value) * part
        unseen = np.maximum(FADE / few, self.most_of_a_row * difference.unlikeness) * part
        faded = np.minimum(self.most_of_a_row * part, np.maximum(0.6 * seen, unseen))
        step = np.where(few < 3 * self.design.reach, part, faded)
        return -step, step


class RocReading(AreaReading):
    classic_method = "delong"
    most_of_a_row = 0.6

    def chance(self) -> Floats:
        return np.full(len(self.value), 0.5)

    def recipe(self) -> Recipe:
        part, down, up = self.extra_row(*self.parts())
        return Recipe(self.influence.variance() * (1 - part) ** 2, down, up, lean=0.5)

    def named_interval(self, method: str, sure: Confidence) -> Interval | None:
        if method != "newcombe" or self.classes is None:
            return super().named_interval(method, sure)
        _, weight, squared = (each[self.classes] for each in self.design.classes)
        m = weight**2 / squared
        n = (self.design.total - weight) ** 2 / (self.design.classes.squared.sum() - squared)
        design_effect = np.fmax(self.influence.variance() / self.influence.row_variance, 1)

        def accepts(area: Floats) -> Bools:
            spread = 1 + ((m + n) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
            variance = area * (1 - area) * spread / (m * n) * design_effect
            near: Bools = (self.value - area) ** 2 <= sure.quantile**2 * variance
            return near

        low, high = (farthest(accepts, self.value, end) for end in self.bounds)
        return Interval(low, high, method)


class PrecisionReading(AreaReading):
    classic_method = "jackknife"
    most_of_a_row = 1.0

    def chance(self) -> Floats:
        shares = self.design.shares
        if self.classes is not None:
            return shares[self.classes]
        if self.metric.average == "micro":
            return np.array([1 / len(shares)])
        return np.array([(class_shares(self.design, self.metric.average) * shares).sum()])

    def parts(self) -> tuple[Floats, Floats]:
        of_own, of_rest = super().parts()
        return of_own, 0 * of_rest

    def recipe(self) -> Recipe:
        of_own, of_rest = self.parts()
        _, _, up = self.extra_row(of_own, of_rest)
        # A heavy negative among the highest scores does as much harm as a missed positive.
        heaviest = self.design.extra.max()
        _, down, _ = self.extra_row(heaviest / (self.design.classes.weight + heaviest), of_rest)
        return Recipe(self.influence.variance(), down, up, self.bias())

    def paired_extra_row(self, difference: Difference) -> tuple[Floats, Floats]:
        """Only one of the models may give a heavy negative a high score."""
        _, step = super().paired_extra_row(difference)
        harm = -np.minimum(self.recipe().down, difference.second.recipe().down)
        step = np.fmax(step, 0.6 * harm * difference.unlikeness * difference.lightness)
        return -step, step


roc_auc = AreaMetric(
    name="roc_auc",
    doc="The chance that a positive row scores above a negative one, ties counting half.\n\n"
    "The area under the ROC curve. It does not depend on how rare positives are, and so "
    "hides low precision when they are. A value under 0.5 is never flipped.",
    area=ROC,
    chance_text="0.5",
)
roc_auc_ovo = AreaMetric(
    name="roc_auc_ovo",
    doc="ROC AUC averaged over all pairs of classes, one against one (Hand and Till).\n\n"
    "Unlike roc_auc_macro, it does not depend on the sizes of the classes.",
    area=ROC,
    per_class=False,
    average="ovo",
    chance_text="0.5",
    undefined="the truth has only one class",
)
average_precision = AreaMetric(
    name="average_precision",
    doc="The precision at each positive's score, averaged over the positives.\n\n"
    "The area under the precision-recall step curve, with no interpolation. The one to watch "
    "when positives are rare.",
    area=PRECISION_RECALL,
    chance_text="the share of rows that are positive",
)
