"""A test of one statistic against a fixed value, by inverting its interval."""

import numpy as np
from scipy.special import ndtr

from surescore.inference.differences import TestResult
from surescore.inference.distributions import normal_quantile
from surescore.inference.methods import interval
from surescore.statistics.statistic import Statistic

_FARTHEST, _STEPS = 7.9, 18
"""A larger normal quantile has a level that rounds to 1. The steps give p to four digits."""


def against_value(statistic: Statistic, null: float, method: str, level: float) -> TestResult:
    """For the statistic minus `null`. p is 1 less the level at which a limit reaches `null`."""
    low, high, name = interval(statistic, method, level)
    quantile = normal_quantile(level)
    is_open = low[0] <= null <= high[0]
    inside, outside = (0.0, quantile) if is_open else (quantile, _FARTHEST)
    for _ in range(_STEPS):
        middle = (inside + outside) / 2
        limits = interval(statistic, method, float(1 - 2 * ndtr(-middle)))
        reaches = limits.low[0] <= null <= limits.high[0]
        inside, outside = (inside, middle) if reaches else (middle, outside)
    p_value = 2 * ndtr(-np.array([inside if is_open else outside]))
    return TestResult(low - null, high - null, name, p_value, (high - low) / (2 * quantile))
