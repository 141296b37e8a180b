"""Rows with several labels: any two-class metric by label, and its averages."""

from dataclasses import dataclass, replace
from math import ceil, prod
from typing import Any

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.data.dataset import Model, Rows
from surescore.engines.memory import BLOCK, blocks
from surescore.engines.partitioned import map_partitions, persist, shaped_like
from surescore.engines.regroup import hashed
from surescore.inference.distributions import Bounds
from surescore.inference.one_more_row import Recipe
from surescore.metrics import labels
from surescore.metrics.class_metric import ClassMetric
from surescore.metrics.forms import Counts
from surescore.metrics.lines import Lines, MeanOfLines
from surescore.metrics.metric import Metric, Reading, Value
from surescore.metrics.row_reading import SlopeReading
from surescore.summaries.influence import Influence
from surescore.summaries.merged import MergedRows
from surescore.summaries.model import Summaries
from surescore.summaries.ranking.areas import ROC
from surescore.summaries.ranking.classes import Ranking
from surescore.summaries.ranking.score_table import ScoreTable, as_score
from surescore.summaries.sums import weighted_sum


@dataclass(frozen=True, kw_only=True)
class OverLabels(Metric):
    inner: Metric
    """Of one label."""

    @property
    def ranking(self) -> Ranking | None:
        return self.inner.ranking

    def read(self, summaries: Summaries) -> Value:
        if self.average == "samples":
            return SamplesReading(self, summaries)
        if self.average == "micro":
            return PooledReading(self, summaries)
        codes = np.arange(summaries.rows.truth.shape[1])
        lines = [self.inner.read(summaries.two_classes(code)) for code in codes.tolist()]
        if self.average is None:
            return Lines(self, summaries, lines, codes)
        return MeanOfLines(self, summaries, lines, _labels_hit(summaries))


def over_labels(metric: Metric, inner: Metric, average: str | None) -> OverLabels:
    """`metric` lends its name and text."""
    return OverLabels(
        name=metric.name,
        doc=metric.doc,
        chance_text=metric.chance_text,
        needs=metric.needs,
        better=metric.better,
        bounds=metric.bounds,
        undefined=metric.undefined,
        has_interval=metric.has_interval,
        size_biased=metric.size_biased,
        per_class=average is None,
        average=average,
        inner=inner,
    )


def _labels_hit(summaries: Summaries) -> int:
    """How many labels one bad row gets wrong: it misses its own, and claims as many others."""
    rows = summaries.rows
    own = weighted_sum(rows.truth.sum(axis=1, dtype=np.float64), rows) / summaries.design.total
    return int(min(max(ceil(2 * own - 1e-9), 2), rows.truth.shape[1]))


def _flat(matrix: Any) -> Any:
    return shaped_like(map_partitions(np.ravel, matrix), (prod(matrix.shape),))


class PooledReading(SlopeReading):
    """Every label of every row as one two-class task; a row's slope is the sum of its labels'."""

    def __init__(self, metric: OverLabels, summaries: Summaries) -> None:
        rows, model = summaries.rows, summaries.model
        weight, count = (
            None if column is None else map_partitions(np.repeat, column, rows.truth.shape[1])
            for column in (rows.weight, rows.count)
        )
        flat = replace(
            model,
            predicted=None if model.predicted is None else _flat(model.predicted),
            scores=None if model.scores is None else _flat(model.scores),
        )
        by_label = Rows(_flat(rows.truth), 2, weight, count)
        pooled = metric.inner.read(
            summaries.beside(rows.by_label() if isinstance(rows, MergedRows) else by_label, flat)
        )
        assert isinstance(pooled, Reading)
        self._pooled = pooled
        super().__init__(metric, summaries, pooled.value[pooled.shown][0])

    @property
    def bounds(self) -> Bounds:
        return self._pooled.bounds

    def chance(self) -> Floats:
        return self._pooled.chance()[self._pooled.shown]

    def find_slopes(self) -> Floats:
        width = self.summaries.rows.truth.shape[1]
        slopes: Floats = map_partitions(np.reshape, self._pooled.row_slopes(), (-1, width)).sum(
            axis=1
        )
        return slopes

    def find_influence(self, classic: bool) -> Influence:
        influence, rows = super().find_influence(classic), self.summaries.rows
        if isinstance(rows, MergedRows) and self.metric.needs == "probabilities":
            # Losses vary within a line, unseen by its slope. Each label holds its row's mean.
            variance = self._pooled.influence.row_variance * rows.truth.shape[1]
            return replace(influence, row_variance=variance)
        return influence

    def recipe(self) -> Recipe:
        one, shown = self._pooled.recipe(), self._pooled.shown
        times, (floor, ceiling) = _labels_hit(self.summaries) * self.design.reach, self.bounds
        down = np.maximum(times * one.down[shown], (floor - self.value) / 2)
        up = np.minimum(times * one.up[shown], (ceiling - self.value) / 2)
        return Recipe(self.influence.variance(), down, up, lean=one.lean, law=one.law)


class SamplesReading(SlopeReading):
    """The mean over the rows for which the metric of their own labels is defined."""

    def __init__(self, metric: OverLabels, summaries: Summaries) -> None:
        rows, inner = summaries.rows, metric.inner
        answers = summaries.answered(None) if isinstance(inner, ClassMetric) else summaries.scores
        self._values = persist(map_partitions(_of_rows, inner, rows.truth, answers))
        self._defined = ~np.isnan(self._values)
        weight = self._defined * (1.0 if rows.total_weight is None else rows.total_weight)
        self._total = weight.sum()
        value = (self._values * weight).sum(where=self._defined) / self._total
        super().__init__(metric, summaries, np.clip(value, *metric.bounds))

    @property
    def n(self) -> Floats:
        count = self.summaries.rows.count
        return np.array([(self._defined * (1.0 if count is None else count)).sum()])

    def find_slopes(self) -> Floats:
        return np.where(self._defined, (self._values - self.value[0]) / self._total, 0.0)

    def recipe(self) -> Recipe:
        extra, (floor, ceiling) = self.design.extra.max(), self.bounds
        part = extra / (self._total + extra)
        variance = self.influence.variance() * (1 - part) ** 2
        return Recipe(variance, (floor - self.value) * part, (ceiling - self.value) * part)


def _of_rows(metric: Metric, truth: Ints, answers: Any) -> Floats:
    parts = blocks(len(truth), max(BLOCK // truth.shape[1], 1))
    return np.concatenate([_of_block(metric, truth[at].astype(bool), answers[at]) for at in parts])


def _of_block(metric: Metric, true: Bools, answers: Any) -> Floats:
    positives = true.sum(axis=1, dtype=np.float64)
    negatives = true.shape[1] - positives
    if isinstance(metric, ClassMetric):
        flagged = answers.astype(bool)
        tp, fp = ((flagged & side).sum(axis=1, dtype=np.float64) for side in (true, ~true))
        return metric.formula(Counts(tp, positives - tp, fp, negatives - fp, 0 * tp, 0 * tp)).value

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


@dataclass(frozen=True, kw_only=True)
class WholeRowMetric(Metric):
    def read(self, summaries: Summaries) -> Value:
        rows, true = summaries.rows, summaries.rows.truth
        wrong = (summaries.answered(None) != true).any(axis=1).view(np.uint8)
        task = summaries.beside(replace(rows, truth=0 * wrong), Model(summaries.model.name, wrong))
        return SubsetLine(self, summaries, [labels.accuracy.read(task)], None)


class SubsetLine(Lines):
    def chance(self) -> Floats:
        rows = self.summaries.rows
        label_set = map_partitions(
            lambda truth: as_score(hashed(*np.packbits(truth, axis=1).T)), rows.truth
        )
        sizes, _ = ScoreTable.of(label_set, label_set >= 0).by_class(rows.total_weight)
        return np.array([sizes.max() / self.design.total])


subset_accuracy = WholeRowMetric(
    name="subset_accuracy",
    doc="For rows with several labels, the share that have every label right.",
    setting="multi_label",
    chance_text="always guessing the commonest set of labels",
)
hamming_loss = replace(
    over_labels(labels.error_rate, labels.error_rate, "micro"),
    name="hamming_loss",
    doc="For rows with several labels, the share of all their labels that are wrong.",
    setting="multi_label",
    chance_text="always giving the commoner answer",
)
