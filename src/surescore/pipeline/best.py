"""`best(m)`: the leader of three or more models, allowing for its having been picked."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from surescore.aliases import Floats
from surescore.data.dataset import Dataset
from surescore.errors import InputError
from surescore.inference.best import allow_for_picking
from surescore.inference.differences import TestResult
from surescore.inference.multiplicity import holm
from surescore.messages import option
from surescore.metrics.metric import Metric
from surescore.pipeline.estimation.estimates import Estimates, Findings
from surescore.pipeline.estimation.measurement import Measured, Measurement
from surescore.pipeline.reporting.entries import Names
from surescore.pipeline.thresholds.decide import Decided
from surescore.results import Entry, Estimate

FEWEST_MODELS = 3


def metrics_to_pick_by(
    metrics: Sequence[Metric], named: Collection[str], names: Names, baseline: int | None
) -> list[Metric]:
    """The first, those with a direction, and those `named` in best(), if there is a pick."""
    picks = len(names.models) >= FEWEST_MODELS and baseline is None
    chosen = []
    for metric in metrics if picks or named else ():
        by_class = metric.per_class and names.labelled
        if picks and metric.has_interval and not by_class:
            chosen += [metric] * bool(metric.better or metric is metrics[0] or metric.name in named)
        elif metric.name in named:
            cause = "needs a metric with an interval. Ask for what the threshold achieves"
            if not picks:
                cause = (
                    f"is for three or more models and no {option('baseline')}. Compare them so, "
                    f"or ask for {metric.name} itself"
                )
            elif by_class:
                cause = f"needs one value a model. Ask for an average, as best({metric.name}_macro)"
            raise InputError(f"best({metric.name}) {cause}.")
    return chosen


def leaders(
    metrics: Sequence[Metric],
    decided: Decided,
    measurement: Measurement,
    whole: Measured,
    names: Names,
) -> Iterator[Entry]:
    """An entry for each metric that some model defines. With no direction the highest leads."""
    findings, level = whole.findings, measurement.options.level
    for metric in metrics:
        sign = -1 if metric.better == "lower" else 1
        values = sign * np.array([findings.of(metric, m).value[0] for m in range(len(names.models))])
        if not (close := _contenders(metric, values, findings, measurement)):
            continue
        own = findings.of(metric, close[0])
        value, ends = own.value.item(), [own.limits.low.item(), own.limits.high.item()]
        if len(close) > 1:
            found = allow_for_picking(values[close], *_spreads(metric, close, findings), level)
            strict = _alone(metric, close[0], found.level, decided, measurement, whole).limits
            # Luck in the pick only flatters, so the limit on the good side stands.
            if sign > 0:
                ends[0] = min(ends[0], strict.low.item())
            else:
                ends[1] = max(ends[1], strict.high.item())
            value = min(max(sign * found.value, ends[0]), ends[1])
        estimate = Estimate(
            value,
            *ends,
            level=level,
            method=own.limits.method,
            n=round(own.n.item()),
            chance=own.chance.item(),
        )
        yield Entry(f"best({metric.name})", names.models[close[0]], estimate)


def _contenders(
    metric: Metric, values: Floats, findings: Findings, measurement: Measurement
) -> list[int]:
    """The leader, and the models that no other is shown to beat, from the highest value down."""
    pairs = measurement.pairs
    p_values = np.array([_tested(findings.of(metric, *pair)).p_value[0] for pair in pairs])
    shown = (holm(p_values) < 1 - measurement.options.level).tolist()
    beaten = {min(pair, key=values.item) for pair, so in zip(pairs, shown, strict=True) if so}
    ranked = np.argsort(-values, kind="stable").tolist()
    return [model for model in ranked if model not in beaten and not np.isnan(values[model])]


def _tested(difference: Estimates) -> TestResult:
    assert isinstance(difference.limits, TestResult)
    return difference.limits


def _spreads(metric: Metric, models: list[int], findings: Findings) -> tuple[Floats, Floats]:
    """The tests of all pairs already hold the models' covariance, whatever method made them."""
    own = [findings.of(metric, model).limits for model in models]
    margins, errors = np.zeros((2, len(models), len(models)))
    for (i, a), (j, b) in combinations(enumerate(models), 2):
        difference = findings.of(metric, max(a, b), min(a, b))
        tested = _tested(difference)
        if difference.value[0] or np.max(tested.least_p) < 1:  # Or no row tells them apart.
            margins[i, j], errors[i, j] = (tested.high[0] - tested.low[0]) / 2, tested.error[0]
    widths = np.array([each.high[0] - each.low[0] for each in own])
    return margins + margins.T + np.diag(widths / 2), errors + errors.T


def _alone(
    metric: Metric,
    model: int,
    level: float,
    decided: Decided,
    measurement: Measurement,
    whole: Measured,
) -> Estimates:
    """One model's estimate again, at another level."""

    def only(dataset: Dataset) -> Dataset:
        return replace(dataset, models=dataset.models[model : model + 1])

    splitting = measurement.splitting
    if splitting and splitting.margins:
        splitting = splitting._replace(margins=only(splitting.margins))
    again = replace(
        measurement,
        metrics=[metric],
        pairs=(),
        options=replace(measurement.options, level=level),
        splitting=splitting,
        known=whole.summaries,
    )
    fitted = decided.cross_fitted and only(decided.cross_fitted)
    return again.on(only(decided.dataset), fitted).findings.of(metric, 0)
