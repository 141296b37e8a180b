"""Percentile intervals and tests from bootstrap draws."""

import numpy as np
from scipy.special import ndtr, ndtri

from surescore.aliases import Floats
from surescore.inference.differences import TestResult, two_sided_p
from surescore.inference.distributions import confidence

METHOD = "bootstrap"


def percentile_test(value: Floats, draws: Floats, units: float, level: float) -> TestResult:
    """From draws down the first axis, NaN where undefined, of `units` rows or groups each.

    Plain percentiles are too narrow on few units, as normal quantiles are beside Student's, so
    the tails are moved out by as much (Hesterberg's expanded interval).
    """
    shortfall = np.sqrt(units / (units - 1))
    tail = ndtr(-shortfall * confidence(level, units - 1).quantile)
    ordered, defined = np.sort(draws, axis=0), (~np.isnan(draws)).sum(axis=0)
    rank = np.maximum(np.ceil(tail * (defined + 1)).astype(np.intp) - 2, 0)
    low, high = (
        np.take_along_axis(ordered, at[None], axis=0)[0] for at in (rank, defined - 1 - rank)
    )
    low, high = np.minimum(low, value), np.maximum(high, value)
    against = np.where(value > 0, draws <= 0, draws >= 0).sum(axis=0)
    share = np.minimum((against + 1) / (defined + 1), 0.5)
    spread = np.where(np.isnan(draws), 0.0, draws - value)
    error = np.sqrt((spread * spread).sum(axis=0) / defined) * shortfall
    p_value = two_sided_p(ndtri(share) / shortfall, units - 1)
    # Beyond the last draw the p-value comes from Student's t, since Holm's adjustment needs it.
    beyond = (against == 0) & (p_value < 1 - level) & (error > 0)
    p_value = np.where(beyond, np.fmin(p_value, two_sided_p(value / error, units - 1)), p_value)
    p_value = np.where(value == 0, 1.0, p_value)
    return TestResult(low, high, METHOD, p_value, error)
