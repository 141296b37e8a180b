"""Rows with several labels: any two-class metric by label, and its averages."""

from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np

from surescore.aliases import Bools, Floats
from surescore.metrics import labels
from surescore.metrics.metric import Metric, SummaryMetric, declare
from surescore.metrics.of_counts import ClassMetric
from surescore.statistics.averages import average, stack
from surescore.statistics.counts.formulas import Counts, evaluated
from surescore.statistics.multi_label import labels_hit, mean_over_rows, of_whole_rows, pooled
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
        inner = self.inner
        if self.average == "samples":
            answers = summaries.answered(None) if inner.needs == "labels" else summaries.scores
            return mean_over_rows(summaries, partial(_of_each_row, inner), answers, self.bounds)
        if self.average == "micro":
            return pooled(summaries, inner.compute)
        codes = np.arange(summaries.rows.truth.shape[1])
        parts = [inner.compute(summaries.two_classes(code)) for code in codes.tolist()]
        if self.average is None:
            return stack(summaries, parts, codes)
        weighted = self.average == "weighted"
        return average(summaries, parts, weighted=weighted, parts_hit=labels_hit(summaries))


def over_labels(metric: Metric, inner: Metric, average: str | None) -> OverLabels:
    """`inner` on each label, under the name and text of `metric`."""
    shared = {field.name: getattr(metric, field.name) for field in fields(Metric)}
    return replace(OverLabels(**shared, inner=inner), per_class=average is None, average=average)


def _of_each_row(metric: Metric, true: Bools, answers: Any) -> Floats:
    """The metric over each row's own labels."""
    positives = true.sum(axis=1, dtype=np.float64)
    negatives = true.shape[1] - positives
    if isinstance(metric, ClassMetric):
        flagged = answers.astype(bool)
        tp, fp = ((flagged & side).sum(axis=1, dtype=np.float64) for side in (true, ~true))
        counts = Counts(tp, positives - tp, fp, negatives - fp, 0 * tp, 0 * tp)
        return evaluated(metric.formula, counts)

    from scipy.stats import rankdata

    scores = answers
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
