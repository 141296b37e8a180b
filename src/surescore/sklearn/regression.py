"""Errors of predicted numbers, of one output or several."""

from collections.abc import Sequence
from math import inf, isnan, nan
from typing import Any

import numpy as np

from surescore.aliases import Floats
from surescore.errors import InputError, warn
from surescore.inference.methods import interval
from surescore.inputs.targets.numbers import checked_numbers
from surescore.io.columns.column import NumberColumn, Origin
from surescore.io.columns.containers import number_column
from surescore.messages import counted
from surescore.metrics.registry import find
from surescore.pipeline.checks import checked_flag
from surescore.pipeline.estimation.closed_form import summarise
from surescore.results import Estimate
from surescore.sklearn import arguments
from surescore.sklearn.array import EstimateArray
from surescore.sklearn.conventions import stand_in
from surescore.sklearn.sample import Sample, Task
from surescore.statistics.outputs import over_outputs
from surescore.statistics.statistic import Statistic

_AVERAGES = ("raw_values", "uniform_average")


def mean_absolute_error(
    y_true: Any,
    y_pred: Any,
    *,
    sample_weight: Any = None,
    multioutput: Any = "uniform_average",
    groups: Any = None,
    level: float = 0.95,
) -> Estimate | EstimateArray:
    """The mean distance between the prediction and the truth.

    >>> print(mean_absolute_error([3, -0.5, 2, 7], [2.5, 0.0, 2, 8]))
    0.5
    """
    return _Outputs("mae", y_true, y_pred, sample_weight, groups, level).result(multioutput)


def mean_squared_error(
    y_true: Any,
    y_pred: Any,
    *,
    sample_weight: Any = None,
    multioutput: Any = "uniform_average",
    groups: Any = None,
    level: float = 0.95,
) -> Estimate | EstimateArray:
    """The mean squared distance between the prediction and the truth.

    >>> print(mean_squared_error([3, -0.5, 2, 7], [2.5, 0.0, 2, 8]))
    0.375
    """
    return _Outputs("mse", y_true, y_pred, sample_weight, groups, level).result(multioutput)


def root_mean_squared_error(
    y_true: Any,
    y_pred: Any,
    *,
    sample_weight: Any = None,
    multioutput: Any = "uniform_average",
    groups: Any = None,
    level: float = 0.95,
) -> Estimate | EstimateArray:
    """The root of the mean squared error. Of several outputs, the mean of their roots.

    >>> round(root_mean_squared_error([3, -0.5, 2, 7], [2.5, 0.0, 2, 8]), 3)
    0.612
    """
    return _Outputs("rmse", y_true, y_pred, sample_weight, groups, level).result(multioutput)


def r2_score(
    y_true: Any,
    y_pred: Any,
    *,
    sample_weight: Any = None,
    multioutput: Any = "uniform_average",
    force_finite: bool = True,
    groups: Any = None,
    level: float = 0.95,
) -> Estimate | EstimateArray:
    """The share of the truth's variance that the predictions explain.

    For a truth that never varies it is 1 if the predictions are exact and else 0; or with
    `force_finite=False`, NaN and -inf. The interval is then the whole range.

    >>> round(r2_score([3, -0.5, 2, 7], [2.5, 0.0, 2, 8]), 3)
    0.949
    """
    stand_ins = (1.0, 0.0) if checked_flag("force_finite", force_finite) else (nan, -inf)
    outputs = _Outputs("r2", y_true, y_pred, sample_weight, groups, level, stand_ins)
    if outputs.sample.length < 2:
        warn("R squared is not defined for fewer than two rows.")
        return Estimate(nan, level=level, n=1, reason="there is only one row")
    multioutput = "uniform_average" if multioutput is None else multioutput
    return outputs.result(multioutput, "variance_weighted")


class _Outputs:
    """A metric's statistic for each column. `stand_ins` are for an undefined one, exact or not."""

    def __init__(
        self,
        name: str,
        y_true: Any,
        y_pred: Any,
        sample_weight: Any,
        groups: Any,
        level: Any,
        stand_ins: tuple[float, float] = (nan, nan),
    ) -> None:
        truth = number_column(y_true, Origin("y_true"))
        if not len(truth):
            raise InputError("y_true has no rows. Give at least one.")
        rows: Any = truth.values
        true = arguments.Target("y_true", rows, (), [])
        truth, predicted = (
            arguments.read_numbers(*each, true) for each in ((rows, "y_true"), (y_pred, "y_pred"))
        )
        if truth.values.shape != predicted.values.shape:
            raise InputError(
                f"y_true has shape {truth.values.shape}, but y_pred has {predicted.values.shape}. "
                "Give both the same outputs."
            )
        self.sample, self._stand_ins = Sample.read(true, sample_weight, groups, level), stand_ins
        self._metric, self._parts = find(name), []
        for y, p in zip(_columns(truth), _columns(predicted), strict=True):
            dataset = self.sample.dataset(Task(y, (), scores=p))
            (summaries,) = summarise(dataset.rows, dataset.models, None, (), paired=rows.ndim > 1)
            with np.errstate(all="ignore"):
                self._parts.append(self._metric.compute(summaries))

    @np.errstate(all="ignore")
    def result(self, multioutput: Any, *more_averages: str) -> Estimate | EstimateArray:
        parts = self._parts
        sizes: Floats = np.ones(len(parts))
        if not isinstance(multioutput, str):
            sizes, multioutput = _read_sizes(multioutput, len(parts)), "given"
        elif (
            arguments.one_of("multioutput", multioutput, (*_AVERAGES, *more_averages))
            == "raw_values"
        ):
            return EstimateArray(self._estimate([part], np.ones(1)) for part in parts)
        if by_variance := multioutput == "variance_weighted":
            variances = np.array([part.source.errors.mean(squared_truth=1).value for part in parts])
            sizes = variances if variances.any() else sizes
        return self._estimate(parts, sizes, by_variance)

    def _estimate(
        self, parts: Sequence[Statistic], sizes: Floats, by_variance: bool = False
    ) -> Estimate:
        level, n = self.sample.options.level, round(parts[0].design.n)
        values = [self._value(part) for part in parts]
        value = float(np.average(values, weights=sizes))
        counts = [part for part, size in zip(parts, sizes, strict=True) if size]
        if isnan(value) or any(isnan(part.value[0]) for part in counts):
            like = Estimate(value, level=level, n=n)
            return stand_in(value, self._metric.undefined, like, self._metric.bounds)
        shares = sizes[sizes > 0] / sizes.sum()
        mean = counts[0] if len(counts) == 1 else over_outputs(counts, shares, by_variance)
        (low,), (high,), method = interval(mean, "auto", level)
        chance = float(np.concatenate([part.chance() for part in counts]) @ shares)
        limits = min(low, value), max(high, value)
        return Estimate(value, *limits, level=level, method=method, n=n, chance=chance)

    def _value(self, part: Statistic) -> float:
        if not isnan(value := float(part.value[0])):
            return value
        return self._stand_ins[part.source.errors.mean(squared_error=1).value > 0]


def _columns(matrix: NumberColumn) -> list[Any]:
    columns = matrix.values.reshape(len(matrix), -1).T
    return [
        checked_numbers(NumberColumn(matrix.origin, each, (), (True, False))) for each in columns
    ]


def _read_sizes(multioutput: Any, outputs: int) -> Floats:
    sizes = number_column(multioutput, Origin("multioutput"))
    if outputs == 1 or sizes.values.shape != (outputs,):
        raise InputError(
            f"multioutput holds {counted(sizes.values.size, 'weight')}, for "
            f"{counted(outputs, 'output')}. Give one for each, if there are several."
        )
    if not (sizes.finite and sizes.values.min() >= 0 and sizes.values.any()):
        raise InputError("The weights in multioutput must be finite, not negative, and not all 0.")
    return sizes.values.astype(np.float64)
