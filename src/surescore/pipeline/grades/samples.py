"""Grades of separate samples: each model is measured on its own rows, and tested unpaired."""

from dataclasses import dataclass, replace
from math import inf, nan

import numpy as np

from surescore.data.dataset import Dataset, Model
from surescore.data.take import take
from surescore.inference.anytime import look_at
from surescore.inference.differences import TestResult, square_and_add, within
from surescore.inference.distributions import Interval
from surescore.inference.unpaired import at_least_permutation_test, welch_test
from surescore.metrics.metric import Metric
from surescore.pipeline.estimation.closed_form import summarise
from surescore.pipeline.estimation.estimates import Estimates, Findings
from surescore.pipeline.estimation.measurement import Measured, Measurement, on_test_set
from surescore.statistics.contrasts import bounds_apart
from surescore.summaries.model import Summaries

_NAN = np.array([nan])
UNDEFINED = Estimates(_NAN, Interval(_NAN, _NAN, "none"), np.zeros(1), [None], _NAN)
UNTESTED = TestResult(np.array([-inf]), np.array([inf]), "none", np.ones(1), np.array([inf]))


def samples_of(dataset: Dataset) -> list[Dataset]:
    """The dataset, or else that of each separate sample."""
    if dataset.paired:
        return [dataset]
    return [sample for model in dataset.models if (sample := _sample(dataset, model))]


def _sample(dataset: Dataset, model: Model) -> Dataset | None:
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


def has_spread(summaries: Summaries) -> bool:
    return (summaries.design.n_groups or summaries.design.n) > 1


@dataclass(frozen=True)
class SeparateSamples(Measurement):
    """In a slice, a model may have one row or none."""

    def on(self, dataset: Dataset, cross_fitted: Dataset | None = None) -> Measured:
        findings, own = Findings(), {}
        for at, model in enumerate(dataset.models):
            found = None
            if sample := _sample(dataset, model):
                (own[at],) = summarise(sample.rows, sample.models, None, ())
                found = on_test_set([own[at]], self.metrics, (), self.options)
            for metric in self.metrics:
                findings.estimates[metric.name, at, None] = (
                    found.of(metric, 0) if found else UNDEFINED
                )
        for metric in self.metrics:
            for a, b in self.pairs:
                first, second = findings.of(metric, a), findings.of(metric, b)
                tested = UNTESTED
                if all(at in own and has_spread(own[at]) for at in (a, b)):
                    tested = self._test(metric, own[a], first, own[b], second)
                gap = first.value - second.value
                findings.add_difference(metric, a, b, gap, tested, paired=False)
        return Measured(findings, summarise(dataset.rows, dataset.models, None, ()), None)

    def _test(
        self, metric: Metric, a: Summaries, first: Estimates, b: Summaries, second: Estimates
    ) -> TestResult:
        look = min(look_at(each.design, self.options.anytime) for each in (a, b))
        method, level = self.options.method, look.level(self.options.level)
        both = metric.compute(a), metric.compute(b)
        if method == "bootstrap":
            tested = square_and_add(first.value, first.limits, second.value, second.limits, level)
        else:
            tested = welch_test(*both, method == "classic", level)
        if method != "classic":
            tested = at_least_permutation_test(tested, a.design, b.design, level)
        return within(tested._replace(p_value=look.p_value(tested.p_value)), bounds_apart(*both))
