"""Statistics of predicted numbers: smooth functions of the means in `summaries.errors`."""

from collections.abc import Callable
from dataclasses import replace
from math import inf, nan

import numpy as np

from surescore.aliases import Bounds
from surescore.statistics.means import mean_statistic
from surescore.statistics.rescaled import mapped
from surescore.statistics.statistic import Statistic
from surescore.summaries.model import Summaries

UNSEEN_SQUARE = 2.0
"""The largest squared error not seen, over the largest seen. With 1, errors with heavy tails are
covered too seldom."""

_ANY: Bounds = (-inf, inf)
_POSITIVE: Bounds = (0.0, inf)
_NEARLY_ONE = 1 - 2**-52


def mean_error(summaries: Summaries) -> Statistic:
    return _linearised(summaries, None, _ANY, lambda: 0.0, error=1)


def mean_absolute_error(summaries: Summaries) -> Statistic:
    errors = summaries.errors
    return _loss(summaries, 1.0, lambda: errors.median_error, absolute_error=1)


def mean_squared_error(summaries: Summaries) -> Statistic:
    return _loss(summaries, UNSEEN_SQUARE, lambda: _variance(summaries), squared_error=1)


def root_mean_squared_error(summaries: Summaries) -> Statistic:
    squared = mean_squared_error(summaries)
    root = float(squared.value[0]) ** 0.5
    return mapped(squared, np.sqrt, 0.5 / root if root else 0.0, _POSITIVE)


def r_squared(summaries: Summaries) -> Statistic:
    """One minus the share of the truth's variance that is left in the errors."""
    errors, variance = summaries.errors, _variance(summaries) or nan
    left = errors.mean(squared_error=1).value / variance
    factors = {"squared_error": 1 / variance, "squared_truth": -left / variance}
    mean = errors.mean(**factors)
    # A row far from the truth's mean adds to the variance that it is a share of.
    far = errors.mean(squared_truth=1).largest / variance / summaries.design.effective_n
    extremes = left + mean.smallest / (1 + far), left + (UNSEEN_SQUARE * mean.largest or 1.0)
    share = mean_statistic(
        summaries,
        replace(mean, value=left),
        _POSITIVE,
        lambda: extremes,
        apart=0.0,
        no_skill=lambda: np.ones(1),
    )
    return mapped(replace(share, heavy_tail=True), lambda x: 1 - x, -1.0, (-inf, 1.0))


def correlation(summaries: Summaries) -> Statistic:
    """Pearson's, whose interval is found on Fisher's scale."""
    errors = summaries.errors
    of_truth = _variance(summaries) or nan
    of_predicted = errors.mean(squared_predicted=1).value or nan
    scale = of_truth**0.5 * of_predicted**0.5
    r = float(np.clip(errors.mean(product=1).value / scale, -1, 1))
    z = float(np.arctanh(np.clip(r, -_NEARLY_ONE, _NEARLY_ONE)))
    slope = float(np.cosh(z)) ** -2
    fisher = _linearised(
        summaries,
        z,
        _ANY,
        lambda: 0.0,
        product=1 / scale / slope,
        squared_truth=-r / 2 / of_truth / slope,
        squared_predicted=-r / 2 / of_predicted / slope,
    )
    return replace(mapped(fisher, np.tanh, slope, (-1.0, 1.0)), value=np.array([r]))


def _variance(summaries: Summaries) -> float:
    """The truth's, which is the mean squared error of its mean."""
    return summaries.errors.mean(squared_truth=1).value


def _loss(
    summaries: Summaries, unseen: float, no_skill: Callable[[], float], **term: float
) -> Statistic:
    """One more row's loss is 0, or `unseen` times the largest. With none seen, a constant's."""
    mean = summaries.errors.mean(**term)
    found = mean_statistic(
        summaries,
        mean,
        _POSITIVE,
        lambda: (0.0, unseen * mean.largest or no_skill()),
        apart=0.0,
        no_skill=lambda: np.array([no_skill()]),
    )
    return replace(found, heavy_tail=True)


def _linearised(
    summaries: Summaries,
    value: float | None,
    bounds: Bounds,
    no_skill: Callable[[], float],
    **factors: float,
) -> Statistic:
    """A value that moves as the mean of these terms does. One more row is as extreme as any."""
    mean = summaries.errors.mean(**factors)
    shift = 0.0 if value is None else value - mean.value
    return mean_statistic(
        summaries,
        replace(mean, value=mean.value + shift),
        bounds,
        lambda: (mean.smallest + shift, mean.largest + shift),
        apart=0.0,
        no_skill=lambda: np.array([no_skill()]),
    )
