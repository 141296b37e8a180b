"""`best(m)`: the leader of three or more models, allowing for its having been picked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from surescore.aliases import Floats
from surescore.data.dataset import Dataset
from surescore.errors import InputError
from surescore.inference.best import allow_for_picking
from surescore.inference.differences import joined_tests
from surescore.inference.multiplicity import holm
from surescore.metrics.function_metric import FunctionMetric
from surescore.metrics.metric import Metric
from surescore.names import main_name
from surescore.pipeline.estimation.estimates import Estimates, Findings, Pairs
from surescore.pipeline.estimation.measurement import Measured, Measurement
from surescore.pipeline.options import Options
from surescore.pipeline.reporting.entries import Names
from surescore.pipeline.thresholds.decide import Decided
from surescore.results import Entry, Estimate

FEWEST_MODELS = 3


def metrics_to_pick_by(
    metrics: Sequence[Metric], dataset: Dataset, options: Options
) -> list[Metric]:
    """Those named in best() and, if there is a pick, the first and all that have a direction."""
    named = {main_name(metric) for kind, metric in options.derived if kind == "best"}
    picks = len(dataset.models) >= FEWEST_MODELS and options.baseline is None
    chosen, is_cheap = [], options.method != "bootstrap"  # Each would take resamples of its own.
    for metric in metrics if picks or named else ():
        fault, name = None, metric.name
        if not picks:
            fault = f"is the leader of three or more models. With fewer, ask for {name} itself"
        elif metric.per_class and dataset.positive is None:
            fault = f"needs one value a model. Ask for an average, as in best({name}_macro)"
        elif metric.of_pairs or not metric.has_interval:
            fault = "needs a metric that has an interval for each model. Name another"
        elif not (
            metric.better or dataset.target == "grades" or isinstance(metric, FunctionMetric)
        ):
            fault = (
                f"has no meaning, as neither a higher nor a lower {name} is better. Name another"
            )
        if main_name(name) in named:
            if fault:
                raise InputError(f"best({name}) {fault}.")
            chosen.append(metric)
        elif not (fault or options.population) and (
            metric is metrics[0] or (metric.better and is_cheap)
        ):
            chosen.append(metric)
    return chosen


def leaders(
    metrics: Sequence[Metric],
    decided: Decided,
    measurement: Measurement,
    whole: Measured,
    names: Names,
) -> Iterator[tuple[str, Entry]]:
    """An entry for each metric that a model defines. With no known direction the highest leads."""
    findings, level = whole.findings, measurement.options.level
    for metric in metrics:
        sign = -1 if metric.better == "lower" else 1
        values = sign * np.array(
            [findings.of(metric, m).value[0] for m in range(len(names.models))]
        )
        p_values, margins, errors = _of_pairs(metric, findings, measurement.pairs, len(values))
        if not (close := _contenders(values, p_values, level)):
            continue
        own = findings.of(metric, close[0])
        value, ends = own.value.item(), [own.limits.low.item(), own.limits.high.item()]
        if len(close) > 1 and not measurement.options.population:
            among = np.ix_(close, close)
            found = allow_for_picking(values[close], margins[among], errors[among], level)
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
        yield metric.name, Entry(f"best({metric.name})", names.models[close[0]], estimate)


def _contenders(values: Floats, p_values: Floats, level: float) -> list[int]:
    """The leader, and the models that it is not shown to beat, from the highest value down."""
    ranked = [m for m in np.argsort(-values, kind="stable").tolist() if not np.isnan(values[m])]
    # Only these pairs bear on the pick. Adjusting for all would make a clear winner pay.
    beaten = holm(p_values[ranked[:1], ranked[1:]]) < 1 - level
    return [*ranked[:1], *compress(ranked[1:], ~beaten)]


def _of_pairs(metric: Metric, findings: Findings, pairs: Pairs, models: int) -> Floats:
    """The p-values, margins and errors as square matrices. On the diagonal are the own margins.

    The tests of all pairs already hold the models' covariance, whatever method made them.
    """
    differences = findings.estimates.of_pairs(metric.name, pairs)
    gap = np.concatenate([each.value for each in differences])
    tested = joined_tests([each.tested for each in differences])
    is_told_apart = (gap != 0) | (tested.least_p < 1)
    spreads = np.where(is_told_apart, [(tested.high - tested.low) / 2, tested.error], 0.0)
    found, (a, b) = np.zeros((3, models, models)), np.transpose(pairs)
    found[:, a, b] = found[:, b, a] = [tested.p_value, *spreads]
    own = (findings.of(metric, model).limits for model in range(models))
    np.fill_diagonal(found[1], [(each.high[0] - each.low[0]) / 2 for each in own])
    return found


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
