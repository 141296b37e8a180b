"""Averages that scikit-learn has and the registry has not."""

from dataclasses import dataclass, replace

import numpy as np

from surescore.metrics.metric import Metric
from surescore.metrics.of_counts import ClassMetric
from surescore.metrics.registry import find
from surescore.metrics.scores import roc_auc
from surescore.statistics.counts.class_averages import class_average
from surescore.statistics.scores.rankings import weighted_one_against_one
from surescore.statistics.statistic import Statistic
from surescore.summaries.model import Summaries
from surescore.summaries.ranking.classes import Ranking


@dataclass(frozen=True, kw_only=True)
class FirstClasses(ClassMetric):
    """A macro or weighted average over the first classes. The others' rows still count in them."""

    first: int

    def compute(self, summaries: Summaries) -> Statistic:
        each = self.of_classes(summaries, summaries.by_class, None)
        value = np.where(np.arange(len(each.value)) < self.first, each.value, np.nan)
        weighted = self.average == "weighted"
        return class_average(replace(each, value=value), self.formula, weighted=weighted)


def over_first_classes(name: str, first: int) -> Metric:
    return FirstClasses(**vars(find(name)), first=first)


@dataclass(frozen=True, kw_only=True)
class WeightedPairs(Metric):
    @property
    def ranking(self) -> Ranking:
        return roc_auc.ranking

    def compute(self, summaries: Summaries) -> Statistic:
        return weighted_one_against_one(summaries)


ROC_AUC_OVO_WEIGHTED = WeightedPairs(
    name="roc_auc_ovo_weighted",
    doc="ROC AUC averaged over all pairs of classes, each pair counting by its rows.",
    chance_text="0.5",
    needs="scores",
)
