"""Rows with several labels: any two-class metric by label, and its averages."""

from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np

from surescore.aliases import Bools, Floats
from surescore.metrics import labels
from surescore.metrics.metric import Metric, SummaryMetric, declare
from surescore.metrics.of_counts import ClassMetric
from surescore.statistics.averages import average, stack
from surescore.statistics.multi_label import (
    labels_hit,
    mean_over_rows,
    of_each_rows_counts,
    of_each_rows_scores,
    of_whole_rows,
    pooled_labels,
    pooled_scores,
)
from surescore.statistics.set_averages import label_average
from surescore.statistics.statistic import Statistic
from surescore.summaries.model import Summaries
from surescore.summaries.ranking.areas import ROC
from surescore.summaries.ranking.classes import Ranking


@dataclass(frozen=True, kw_only=True)
class OverLabels(Metric):
    inner: Metric
    """Of one label."""

    @property
    def ranking(self) -> Ranking | None:
        return self.inner.ranking

    def compute(self, summaries: Summaries) -> Statistic:
        inner, weighted = self.inner, self.average == "weighted"
        if self.average == "micro":
            pooled = pooled_labels if inner.needs == "labels" else pooled_scores
            return pooled(summaries, inner.compute)
        if self.average == "samples":
            if isinstance(inner, ClassMetric):
                values = of_each_rows_counts(summaries, inner.formula)
            else:
                values = of_each_rows_scores(summaries, partial(_area_of_each_row, inner))
            return mean_over_rows(summaries, values, self.bounds)
        if self.average and isinstance(inner, ClassMetric):
            by_label, hit = partial(inner.of_classes, code=None), labels_hit(summaries)
            return label_average(
                summaries, inner.formula, by_label, weighted=weighted, labels_hit=hit
            )
        listed = summaries.listed_labels
        codes = np.arange(listed.rows.set_width)
        parts = [inner.compute(listed.two_classes(code)) for code in codes.tolist()]
        if self.average is None:
            return stack(summaries, parts, codes)
        return average(summaries, parts, weighted=weighted, parts_hit=labels_hit(summaries))


def over_labels(metric: Metric, inner: Metric, average: str | None) -> OverLabels:
    """`inner` on each label, under the name and text of `metric`."""
    shared = {field.name: getattr(metric, field.name) for field in fields(Metric)}
    return replace(OverLabels(**shared, inner=inner), per_class=average is None, average=average)


def _area_of_each_row(metric: Metric, true: Bools, scores: Floats) -> Floats:
    """ROC AUC or average precision over each row's own labels."""
    from scipy.stats import rankdata

    positives = true.sum(axis=1, dtype=np.float64)
    negatives = true.shape[1] - positives
    area: Floats
    if metric.ranking and metric.ranking.area == ROC:
        ranks = (rankdata(scores, axis=1) * true).sum(axis=1)
        area = (ranks - positives * (positives + 1) / 2) / (positives * negatives)
        return np.where(positives * negatives > 0, area, np.nan)
    found = rankdata(np.where(true, -scores, np.inf), "max", axis=1)
    precisions: Floats = found / rankdata(-scores, "max", axis=1) * true
    area = precisions.sum(axis=1) / positives
    return np.where(positives > 0, area, np.nan)


@declare(
    SummaryMetric, setting="multi_label", chance_text="always guessing the commonest set of labels"
)
def subset_accuracy(summaries: Summaries) -> Statistic:
    """For rows with several labels, the share that have every label right."""
    return of_whole_rows(summaries, labels.accuracy.compute)


hamming_loss = replace(
    over_labels(labels.error_rate, labels.error_rate, "micro"),
    name="hamming_loss",
    doc="For rows with several labels, the share of all their labels that are wrong.",
    setting="multi_label",
    chance_text="always giving the commoner answer",
)
