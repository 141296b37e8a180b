"""The estimates for a set of rows, in closed form, by bootstrap or over folds, as fits them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from surescore.data.dataset import Dataset
from surescore.inference.anytime import look_at
from surescore.inference.differences import TestResult, with_p_at_least
from surescore.metrics.function_metric import FunctionMetric
from surescore.metrics.metric import Metric
from surescore.pipeline.estimation.bootstrap import bootstrap
from surescore.pipeline.estimation.closed_form import closed_form, summarise
from surescore.pipeline.estimation.estimates import Estimates, Findings
from surescore.pipeline.estimation.folds import Folds, Splitting
from surescore.pipeline.estimation.looks import with_p_values_at
from surescore.pipeline.options import Options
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
    options: Options
    splitting: Splitting | None = None
    known: Sequence[Summaries] = ()
    """From an earlier measurement, to spare passes over the same rows and models."""

    def summaries(self, dataset: Dataset, paired: bool) -> list[Summaries]:
        rows, models = dataset.rows, dataset.models
        known = [s for model in models for s in self.known if s.model is model and s.rows is rows]
        if len(known) == len(models):
            return known
        return summarise(rows, models, dataset.positive, self.metrics, paired=paired)

    def on(self, dataset: Dataset, cross_fitted: Dataset | None = None) -> Measured:
        measured = self._on(dataset)
        if cross_fitted is None and not self.pairs:
            return measured
        affected = [each for each in self.metrics if each.needs == "labels" and each.has_interval]
        if not affected:
            return measured
        of_labels, findings = replace(self, metrics=affected), measured.findings
        # The folds' thresholds scatter around the final one, which is the one that will be used.
        if cross_fitted is not None:
            for key, fair in of_labels._on(cross_fitted).findings.estimates.items():
                findings.estimates[key] = _covering(fair, findings.estimates[key])
            names = {metric.name for metric in affected}
            findings.tests = [each for each in findings.tests if each.metric not in names]
        if self.pairs and (strict := _skips_as_errors(cross_fitted or dataset)):
            for key, each in of_labels._on(strict).findings.estimates.items():
                if key[2] is not None:
                    findings.estimates[key] = _covering(findings.estimates[key], each)
        for metric in affected if self.pairs else ():
            self._doubt_unlike_averages(metric, measured)
        return measured

    def _doubt_unlike_averages(self, metric: Metric, measured: Measured) -> None:
        """A model that never predicts its hardest class must not win by having it left out."""
        findings, has_rows = measured.findings, measured.summaries[0].class_rows(every=True)
        left_out = {
            model: {code for code in findings.of(metric, model).left_out if has_rows[code]}
            for model in range(max(map(max, self.pairs)) + 1)
        }
        for a, b in (pair for pair in self.pairs if left_out[pair[0]] != left_out[pair[1]]):
            difference = findings.of(metric, a, b)
            doubted = with_p_at_least(difference.tested, 1.0, self.options.level)
            findings.estimates[metric.name, a, b] = difference._replace(limits=doubted)

    def _on(self, dataset: Dataset) -> Measured:
        metrics, pairs, options = self.metrics, self.pairs, self.options
        if dataset.fold is not None:
            folds = Folds(dataset, self.splitting)
            summaries = folds.first_repeat(metrics)
            estimated = [each for each in metrics if each.has_interval]
            ranked = list(filter(folds.splitting.ranks_by_margin, estimated))
            others = [each for each in estimated if each not in ranked]
            findings = folds.findings(summaries, others, pairs, options)
            if ranked and (margins := folds.splitting.margins):
                by_margin = Folds(margins, self.splitting)
                more = by_margin.findings(by_margin.first_repeat(ranked), ranked, pairs, options)
                findings.update(more)
                place = {each.name: at for at, each in enumerate(metrics)}
                folds.values = sorted(
                    folds.values + by_margin.values, key=lambda each: place[each["metric"]]
                )
            decisions = [metric for metric in metrics if not metric.has_interval]
            findings.update(closed_form(summaries, decisions, (), "auto", options.level))
            return Measured(findings, summaries, folds)
        keep = bool(pairs) and options.method != "bootstrap"
        summaries = self.summaries(dataset, keep)
        return Measured(on_test_set(summaries, metrics, pairs, options), summaries, None)


def on_test_set(
    summaries: Sequence[Summaries],
    metrics: Sequence[Metric],
    pairs: Sequence[tuple[int, int]],
    options: Options,
) -> Findings:
    resampled: list[Metric] = []
    others: list[Metric] = []
    for metric in metrics:
        is_asked = options.method == "bootstrap" and metric.has_interval
        (resampled if is_asked or isinstance(metric, FunctionMetric) else others).append(metric)
    look = look_at(summaries[0].design, options.anytime)
    findings = closed_form(summaries, others, pairs, options.method, look.level(options.level))
    if resampled:
        findings.update(bootstrap(summaries, resampled, pairs, options))
        # Resamples add a bias of their own to one that percentiles already ignore.
        biased = [each for each in resampled if each.size_biased]
        default = closed_form(summaries, biased, (), "auto", options.level)
        for key, each in default.estimates.items():
            findings.estimates[key] = _covering(findings.estimates[key], each)
    return with_p_values_at(look, findings)


def _skips_as_errors(dataset: Dataset) -> Dataset | None:
    """With each missing answer as the other of two classes, if files were joined and any is.

    A difference must hold this way too, or a model could win by skipping hard rows.
    """
    answers = [model.predicted for model in dataset.models]
    if not dataset.audit or dataset.rows.n_classes != 2 or dataset.target == "sets":
        return None
    if not any(each is not None and each.max() == 2 for each in answers):
        return None
    wrong = 1 - dataset.rows.truth
    models = [
        model if each is None else replace(model, predicted=np.where(each == 2, wrong, each))
        for model, each in zip(dataset.models, answers, strict=True)
    ]
    return replace(dataset, models=tuple(models))


def _covering(first: Estimates, second: Estimates) -> Estimates:
    """The first one's value, with limits and a p-value that allow for the second too."""
    unless_undefined = np.where(np.isnan(second.value), np.nan, 0.0)
    limits = first.limits._replace(
        low=np.fmin(first.limits.low, second.limits.low + unless_undefined),
        high=np.fmax(first.limits.high, second.limits.high + unless_undefined),
    )
    if isinstance(limits, TestResult) and isinstance(second.limits, TestResult):
        p_value = np.fmax(limits.p_value, second.limits.p_value + unless_undefined)
        limits = limits._replace(p_value=np.where(first.value * second.value < 0, 1.0, p_value))
    return first._replace(limits=limits)
