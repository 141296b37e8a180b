"""The figures for a set of rows, by whichever way of finding intervals fits them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from surescore.analyses.bootstrap import bootstrap
from surescore.analyses.closed_form import closed_form, summarise
from surescore.analyses.folds import Folds, Splitting
from surescore.analyses.question import Asked, Figures, Findings
from surescore.columns import Dataset
from surescore.inference.paired import Tested
from surescore.metrics.function_metric import FunctionMetric
from surescore.metrics.metric import Metric
from surescore.summaries.model import Summaries


class Measured(NamedTuple):
    findings: Findings
    summaries: Sequence[Summaries]
    folds: Folds | None


@dataclass(frozen=True)
class Measurement:
    """What to work out, on all the rows or on any part of them."""

    metrics: Sequence[Metric]
    pairs: Sequence[tuple[int, int]]
    asked: Asked
    splitting: Splitting | None = None

    def on(self, dataset: Dataset, cross_fitted: Dataset | None = None) -> Measured:
        measured = self._on(dataset)
        affected = [each for each in self.metrics if each.needs == "labels" and each.has_interval]
        # The folds' thresholds scatter around the final one, which is the one that will be used.
        if cross_fitted is not None and affected:
            fair, figures = (
                replace(self, metrics=affected)._on(cross_fitted),
                measured.findings.figures,
            )
            figures |= {
                key: _covering(each, figures[key]) for key, each in fair.findings.figures.items()
            }
            names = {metric.name for metric in affected}
            measured.findings.tests[:] = [
                each for each in measured.findings.tests if each.metric not in names
            ]
        if self.pairs and affected and (strict := _skips_as_errors(cross_fitted or dataset)):
            figures = measured.findings.figures
            for key, each in replace(self, metrics=affected)._on(strict).findings.figures.items():
                if key[2] is not None:
                    figures[key] = _covering(figures[key], each)
        return measured

    def _on(self, dataset: Dataset) -> Measured:
        metrics, pairs, asked = self.metrics, self.pairs, self.asked
        if dataset.fold is not None:
            folds = Folds(dataset, self.splitting)
            summaries = folds.first_repeat(metrics)
            findings = folds.findings(
                summaries, [m for m in metrics if m.has_interval], pairs, asked
            )
            decisions = [metric for metric in metrics if not metric.has_interval]
            findings.figures |= closed_form(summaries, decisions, (), "auto", asked.level).figures
            return Measured(findings, summaries, folds)
        keep = bool(pairs) and asked.method != "bootstrap"
        summaries = summarise(dataset.rows, dataset.models, dataset.positive, metrics, paired=keep)
        return Measured(on_test_set(summaries, metrics, pairs, asked), summaries, None)


def on_test_set(
    summaries: Sequence[Summaries],
    metrics: Sequence[Metric],
    pairs: Sequence[tuple[int, int]],
    asked: Asked,
) -> Findings:
    def is_resampled(metric: Metric) -> bool:
        return isinstance(metric, FunctionMetric) or (
            asked.method == "bootstrap" and metric.has_interval
        )

    others = [each for each in metrics if not is_resampled(each)]
    findings = closed_form(summaries, others, pairs, asked.method, asked.level)
    if len(others) < len(metrics):
        drawn = bootstrap(summaries, list(filter(is_resampled, metrics)), pairs, asked)
        findings.figures |= drawn.figures
        findings.notes += drawn.notes
    return findings


def _skips_as_errors(dataset: Dataset) -> Dataset | None:
    """With each missing answer as the other of two classes, if files were joined and any is.

    A difference must hold this way too, or a model could win by skipping hard rows.
    """
    answers = [model.predicted for model in dataset.models]
    if not dataset.audit or dataset.rows.n_classes != 2 or dataset.multi_label:
        return None
    if not any(each is not None and each.max() == 2 for each in answers):
        return None
    wrong = 1 - dataset.rows.truth
    models = [
        model if each is None else replace(model, predicted=np.where(each == 2, wrong, each))
        for model, each in zip(dataset.models, answers, strict=True)
    ]
    return replace(dataset, models=tuple(models))


def _covering(first: Figures, second: Figures) -> Figures:
    """The first one's value, with limits and a p-value that allow for the second too."""
    limits = first.limits._replace(
        low=np.fmin(first.limits.low, second.limits.low),
        high=np.fmax(first.limits.high, second.limits.high),
    )
    if isinstance(limits, Tested) and isinstance(second.limits, Tested):
        p_value = np.fmax(limits.p_value, second.limits.p_value)
        limits = limits._replace(p_value=np.where(first.value * second.value < 0, 1.0, p_value))
    return first._replace(limits=limits)
