"""Grades of separate samples: each model is measured on its own rows, and tested unpaired."""

from dataclasses import replace
from itertools import product
from math import inf, nan

import numpy as np

from surescore.data.dataset import Dataset, Model
from surescore.data.take import take
from surescore.inference.anytime import look_at
from surescore.inference.differences import TestResult, square_and_add, within
from surescore.inference.distributions import Interval
from surescore.inference.unpaired import at_least_permutation_test, welch_test
from surescore.pipeline.estimation.closed_form import summarise
from surescore.pipeline.estimation.estimates import Estimates, Findings
from surescore.pipeline.estimation.measurement import Measured, Measurement, on_test_set
from surescore.pipeline.options import Options
from surescore.statistics.contrasts import bounds_apart
from surescore.statistics.statistic import Statistic

_NAN = np.array([nan])
UNDEFINED = Estimates(_NAN, Interval(_NAN, _NAN, "none"), np.zeros(1), [None], _NAN)
UNTESTED = TestResult(np.array([-inf]), np.array([inf]), "none", np.ones(1), np.array([inf]))


def samples_of(dataset: Dataset) -> list[Dataset]:
    """The dataset, or else that of each separate sample."""
    if dataset.paired:
        return [dataset]
    return [sample for model in dataset.models if (sample := sample_of(dataset, model))]


def sample_of(dataset: Dataset, model: Model) -> Dataset | None:
    """The rows for which the model has a number, if there are any."""
    assert model.scores is not None
    sample, lacking = Dataset(dataset.rows, (model,)), np.isnan(model.scores)
    if not lacking.any():
        return sample
    if lacking.all():
        return None
    sample = take(sample, ~lacking)
    if (weight := sample.rows.weight) is None:
        return sample
    weight = None if weight.min() == weight.max() else weight / weight.max()
    return replace(sample, rows=replace(sample.rows, weight=weight))


def on_separate_samples(measurement: Measurement, dataset: Dataset) -> Measured:
    """In a slice, a model may have one row or none."""
    metrics, options, findings, own = measurement.metrics, measurement.options, Findings(), {}
    for at, model in enumerate(dataset.models):
        found = None
        if sample := sample_of(dataset, model):
            (own[at],) = summarise(sample.rows, sample.models, None, ())
            found = on_test_set([own[at]], metrics, (), options)
        for metric in metrics:
            findings.estimates[metric.name, at, None] = found.of(metric, 0) if found else UNDEFINED
    with_spread = {at for at, each in own.items() if (each.design.n_groups or each.design.n) > 1}
    for metric, (a, b) in product(metrics, measurement.pairs):
        first, second, tested = findings.of(metric, a), findings.of(metric, b), UNTESTED
        if {a, b} <= with_spread:
            tested = _test(metric.compute(own[a]), first, metric.compute(own[b]), second, options)
        findings.add_difference(metric, a, b, first.value - second.value, tested, paired=False)
    return Measured(findings, summarise(dataset.rows, dataset.models, None, ()), None)


def _test(
    a: Statistic, first: Estimates, b: Statistic, second: Estimates, options: Options
) -> TestResult:
    look = min(look_at(each.design, options.anytime) for each in (a, b))
    method, level = options.method, look.level(options.level)
    if method == "bootstrap":
        tested = square_and_add(first.value, first.limits, second.value, second.limits, level)
    else:
        tested = welch_test(a, b, method == "classic", level)
    if method != "classic":
        tested = at_least_permutation_test(tested, a.design, b.design, level)
    return within(tested._replace(p_value=look.p_value(tested.p_value)), bounds_apart(a, b))
