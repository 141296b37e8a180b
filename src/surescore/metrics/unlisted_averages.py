"""Averages that scikit-learn has and the registry has not, made of the registry's readings."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from surescore.aliases import Floats
from surescore.data.dataset import Model, Rows
from surescore.inference.one_more_row import Recipe
from surescore.metrics.average_reading import AverageReading
from surescore.metrics.class_metric import ClassMetric
from surescore.metrics.metric import Metric, Reading
from surescore.metrics.registry import find
from surescore.metrics.row_reading import SlopeReading
from surescore.metrics.scores import roc_auc
from surescore.summaries.model import Summaries
from surescore.summaries.ranking.classes import Ranking


@dataclass(frozen=True, kw_only=True)
class FirstClasses(ClassMetric):
    """A macro or weighted average over the first classes. The others' rows still count in them."""

    first: int

    def read(self, summaries: Summaries) -> Reading:
        each = self.read_classes(summaries)
        each.value[self.first :] = np.nan
        return AverageReading(self, each, weighted=self.average == "weighted")


def over_first_classes(name: str, first: int) -> Metric:
    return FirstClasses(**vars(find(name)), first=first)


@dataclass(frozen=True, kw_only=True)
class WeightedPairs(Metric):
    @property
    def ranking(self) -> Ranking:
        return roc_auc.ranking

    def read(self, summaries: Summaries) -> Reading:
        return WeightedPairsReading(self, summaries)


class WeightedPairsReading(SlopeReading):
    """ROC AUC of one class against one, each pair counting by its rows. Rows have no weights."""

    def __init__(self, metric: Metric, summaries: Summaries) -> None:
        truth, shares = summaries.rows.truth, summaries.design.shares
        members = {code: (truth == code).nonzero()[0] for code in shares.nonzero()[0].tolist()}
        per_pair = 1 / (2 * max(len(members) - 1, 1))
        # A class's mean over its pairs, and how much of the average rests on its rows.
        means, self._stakes = np.zeros((2, len(shares)))
        self._slopes = np.zeros(len(truth))
        for own, other in permutations(members, 2):
            rows, pair = np.concatenate([members[own], members[other]]), [own, other]
            model = Model(summaries.model.name, None, summaries.scores[rows, own])
            area = roc_auc.read(
                summaries.beside(Rows((truth[rows] == own).view(np.uint8), 2), model)
            )
            stake = shares[pair].sum() * per_pair
            self._slopes[rows] += stake * area.row_slopes()
            self._stakes[pair] += stake
            means[pair] += area.value[0] * per_pair
        value = min(float(shares @ means), 1.0) if len(members) > 1 else np.nan
        # A row also moves its class's share.
        self._slopes += (means - value).take(truth) / len(truth)
        super().__init__(metric, summaries, value)

    def chance(self) -> Floats:
        return np.array([0.5])

    def find_slopes(self) -> Floats:
        return self._slopes

    def recipe(self) -> Recipe:
        extra = self.design.extra
        part = (self._stakes * extra / (self.design.classes.weight + extra)).max()
        variance = self.influence.variance() * (1 - part) ** 2
        return Recipe(variance, -self.value * part, (1 - self.value) * part, lean=0.5)


ROC_AUC_OVO_WEIGHTED = WeightedPairs(
    name="roc_auc_ovo_weighted",
    doc="ROC AUC averaged over all pairs of classes, each pair counting by its rows.",
    chance_text="0.5",
    needs="scores",
)
