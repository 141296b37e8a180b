"""The chance that one model beats another, on one row or on one draw from each sample."""

from dataclasses import replace
from typing import Any

import numpy as np

from surescore.aliases import Floats
from surescore.data.columns import map_columns
from surescore.data.dataset import Dataset, Model
from surescore.engines.partitioned import end_to_end, map_partitions, shaped_like
from surescore.inference.anytime import ONLY_LOOK, Look, look_at
from surescore.inference.differences import TestResult, at_least_sign_test, square_and_add
from surescore.inference.distributions import Interval
from surescore.inference.inversion import against_value
from surescore.inference.unpaired import at_least_permutation_test
from surescore.metrics.mean_metric import MEAN
from surescore.metrics.metric import Metric
from surescore.metrics.scores import roc_auc
from surescore.pipeline.estimation.closed_form import summarise
from surescore.pipeline.estimation.estimates import Estimates
from surescore.pipeline.estimation.measurement import on_test_set
from surescore.pipeline.grades.samples import UNDEFINED, UNTESTED, sample_of
from surescore.pipeline.options import Options
from surescore.statistics.grades import regraded
from surescore.summaries.design import describe
from surescore.summaries.model import Summaries
from surescore.summaries.pairs import differing_units

_EVEN = np.array([0.5])
_TIE = 1e-12
"""Means of tries that are closer than this share of their size differ only by rounding."""


def paired_win_rate(first: Summaries, second: Summaries, options: Options) -> Estimates:
    """The mean of 1 for a row on which the first is higher, 1/2 for a tie and else 0."""
    wins = regraded(first, map_partitions(_wins, first.scores, second.scores))
    look = look_at(first.design, options.anytime)
    estimates, tested = _against_even(wins, MEAN, options, level := look.level(options.level))
    untied = differing_units(wins, regraded(wins, 1 - wins.scores), True, None)
    return _with_test(estimates, at_least_sign_test(tested, untied, level), look)


def _wins(first: Floats, second: Floats) -> Floats:
    return np.where(np.isclose(first, second, _TIE, 0), 0.5, first > second)


def unpaired_win_rate(dataset: Dataset, first: Model, second: Model, options: Options) -> Estimates:
    """The area under the ROC curve that tells the first's grades from the second's."""
    samples = [sample for model in (first, second) if (sample := sample_of(dataset, model))]
    if len(samples) < 2:
        return _with_test(UNDEFINED, UNTESTED)
    zeros, length = dataset.rows.truth, (2 * len(dataset.rows.truth),)

    def stacked(top: Any, bottom: Any) -> Any:
        return shaped_like(end_to_end([top, bottom]), length)

    rows = map_columns(dataset.rows, lambda _, column: stacked(column, column))
    rows = replace(rows, truth=stacked(zeros + 1, zeros), n_classes=2)
    model = Model(first.name, scores=stacked(first.scores, second.scores))
    both = sample_of(Dataset(rows, (model,)), model)
    assert both is not None
    (ranked,) = summarise(both.rows, both.models, 1, [roc_auc])
    one, other = (describe(sample.rows) for sample in samples)
    look = min(look_at(design, options.anytime) for design in (one, other))
    estimates, tested = _against_even(ranked, roc_auc, options, level := look.level(options.level))
    return _with_test(estimates, at_least_permutation_test(tested, one, other, level), look)


def _against_even(
    summaries: Summaries, metric: Metric, options: Options, level: float
) -> tuple[Estimates, TestResult]:
    """The metric, and the test of how far it is above one half."""
    if options.method != "bootstrap":
        statistic = metric.compute(summaries)
        tested = against_value(statistic, 0.5, options.method, level)
        return Estimates.of(statistic, tested), tested
    own = on_test_set([summaries], [metric], (), options).of(metric, 0)
    tested = square_and_add(own.value, own.limits, _EVEN, Interval(_EVEN, _EVEN, ""), level)
    return own, tested._replace(method=own.limits.method)


def _with_test(estimates: Estimates, tested: TestResult, look: Look = ONLY_LOOK) -> Estimates:
    low, high, p_value = tested.low + _EVEN, tested.high + _EVEN, look.p_value(tested.p_value)
    tested = tested._replace(low=low, high=high, p_value=p_value)
    return estimates._replace(limits=tested, classes=[None], chance=_EVEN)
