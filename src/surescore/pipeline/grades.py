"""What a dataset of grades has of its own: its metric, separate samples, and each one's spread."""

from dataclasses import dataclass, replace

import numpy as np

from surescore.data.dataset import Dataset, Model
from surescore.data.take import take
from surescore.errors import InputError
from surescore.inference.differences import square_and_add
from surescore.inference.unpaired import at_least_permutation_test, welch_test
from surescore.messages import joined
from surescore.metrics.mean_metric import MEAN
from surescore.metrics.metric import Metric
from surescore.pipeline.checks import check_groups
from surescore.pipeline.estimation.closed_form import summarise
from surescore.pipeline.estimation.estimates import Findings
from surescore.pipeline.estimation.measurement import Measured, Measurement, on_test_set
from surescore.pipeline.options import Options
from surescore.summaries.model import Summaries
from surescore.summaries.sums import dot, weighted_sum

_MUCH_WIDER = 1.5


def mean_metric(dataset: Dataset, options: Options) -> Metric:
    """The one metric of grades, once the rules and the rows are known to suit it."""
    for rule in options.rules:
        if rule.metric.lower() != MEAN.name:
            raise InputError(f"The rule {rule.text!r} must be about mean or diff(mean).")
    _check_has_spread(dataset)
    if options.better is None:
        return MEAN
    return replace(MEAN, better="higher" if options.better == "higher" else "lower")


def _check_has_spread(dataset: Dataset) -> None:
    if len(dataset.rows.truth) < 2:
        raise InputError(
            f"{dataset.models[0].name!r} has one row, which says nothing of spread. Give at least "
            "two."
        )


@dataclass(frozen=True)
class SeparateSamples(Measurement):
    """Measures each model on the rows that it has a number for, and tests them unpaired."""

    def on(self, dataset: Dataset, cross_fitted: Dataset | None = None) -> Measured:
        (metric,), summaries = self.metrics, []
        for sample in (_sample(dataset, model) for model in dataset.models):
            _check_has_spread(sample)
            check_groups(sample.rows)
            summaries += summarise(sample.rows, sample.models, None, self.metrics)
        findings, method, level = Findings(), self.options.method, self.options.level
        for at, each in enumerate(summaries):
            own = on_test_set([each], [metric], (), self.options).of(metric, 0)
            findings.estimates[metric.name, at, None] = own
        for a, b in self.pairs:
            first, second = findings.of(metric, a), findings.of(metric, b)
            if method == "bootstrap":
                tested = square_and_add(
                    first.value, first.limits, second.value, second.limits, level
                )
            else:
                both = metric.compute(summaries[a]), metric.compute(summaries[b])
                tested = welch_test(*both, method == "classic", level)
            if method != "classic":
                designs = summaries[a].design, summaries[b].design
                tested = at_least_permutation_test(tested, *designs, level)
            findings.add_difference(metric, a, b, first.value - second.value, tested, paired=False)
        return Measured(findings, summaries, None)


def _sample(dataset: Dataset, model: Model) -> Dataset:
    assert model.scores is not None
    sample = Dataset(dataset.rows, (model,))
    if not (lacking := np.isnan(model.scores)).any():
        return sample
    sample = take(sample, ~lacking)
    if (weight := sample.rows.weight) is None:
        return sample
    weight = None if weight.min() == weight.max() else weight / weight.max()
    return replace(sample, rows=replace(sample.rows, weight=weight))


def standard_deviation(summaries: Summaries) -> float:
    """Of the rows' numbers. Weights reduce the degrees of freedom, as `np.cov`'s `aweights` do."""
    rows, total = summaries.rows, summaries.design.total
    centred = summaries.scores - weighted_sum(summaries.scores, rows) / total
    squares = dot(centred, centred if rows.total_weight is None else centred * rows.total_weight)
    return float(np.sqrt(np.divide(squares, total - total / summaries.design.effective_n)))


def spread_remark(deviations: dict[str, float]) -> str:
    widest, steadiest = (pick(deviations, key=deviations.__getitem__) for pick in (max, min))
    if not deviations[widest] > _MUCH_WIDER * deviations[steadiest]:
        return ""
    return (
        f"From row to row {widest} varies more than {steadiest}: standard deviations "
        f"{joined([f'{deviations[name]:.3g}' for name in (widest, steadiest)])}."
    )
