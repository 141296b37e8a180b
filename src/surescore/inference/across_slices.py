"""Gaps, ratios, trends and the range for a new slice, from each slice's estimate and limits.

Arrays are slices by components. Limits are joined by squaring and adding (Zou and Donner's MOVER),
so they keep the skew and the pseudo-observation of each slice's own, whatever its method.
"""

from math import inf
from typing import NamedTuple

import numpy as np
from scipy import special

from surescore.aliases import Bounds, Floats
from surescore.inference.differences import TestResult, from_margins
from surescore.inference.distributions import Interval, normal_quantile, ratio_limits
from surescore.statistics.statistic import known

FEWEST_FOR_A_NEW_SLICE = 5


class BySlice(NamedTuple):
    value: Floats
    low: Floats
    high: Floats

    @property
    def limits(self) -> Interval:
        return Interval(self.low, self.high, "")

    def at(self, place: int) -> "BySlice":
        return BySlice(*(each[place] for each in self))


def ratios(own: BySlice, reference: BySlice, correlation: Floats) -> tuple[Floats, Interval]:
    """Undefined where either value is negative. A limit whose part may be negative is infinite."""
    value = np.where(
        np.minimum(own.value, reference.value) < 0, np.nan, own.value / reference.value
    )
    low, high, _ = ratio_limits(
        own.value, own.limits, reference.value, reference.limits, correlation
    )
    may_be_negative = np.minimum(own.low, reference.low) < 0
    return value, Interval(np.where(may_be_negative, -inf, low), high, "mover_r")


def slope_coefficients(positions: Floats, values: Floats) -> Floats:
    """What each slice's value counts for in the least-squares slope; 0 if it has none."""
    is_known = np.isfinite(values) & np.isfinite(positions)[:, None]
    places = np.where(is_known, positions[:, None], 0.0)
    centred = (places - places.sum(axis=0) / is_known.sum(axis=0)) * is_known
    coefficients: Floats = centred / (centred * centred).sum(axis=0)
    return coefficients


def contrast(
    slices: BySlice, coefficients: Floats, design_effect: Floats, level: float
) -> tuple[Floats, TestResult]:
    """A weighted sum of the slices' values. `design_effect` allows for groups that span them."""

    def terms(per_slice: Floats) -> Floats:
        return np.where(coefficients == 0, 0.0, coefficients * per_slice)

    ends = terms(slices.low - slices.value), terms(slices.high - slices.value)
    below, above = (
        np.sqrt(design_effect * (furthest(*ends) ** 2).sum(axis=0))
        for furthest in (np.minimum, np.maximum)
    )
    value = terms(slices.value).sum(axis=0)
    return value, from_margins(value, below, above, level)


_SPREADS = np.geomspace(1e-3, 1e2, 120)
"""The standard deviations between slices that are weighed, as multiples of the one seen."""
_OFF_THE_BOUND = 1 / 6
"""A value at a bound is moved this share of its interval inward: half a row, for a proportion."""
_ROUNDING = 1e-12
"""Sums of weights can miss a bound by this much, which on a log scale would be a wild outlier."""


def new_slice(slices: BySlice, rows: Floats, bounds: Bounds, level: float) -> BySlice:
    """The mean of a normal random-effects model, and its prediction interval. One component.

    Higgins, Thompson and Spiegelhalter plug in the spread between slices, and cover too seldom when
    it comes out as zero. Here it has a flat prior, which gives nearly their t where it is large.
    """
    least, most = bounds
    width = slices.high - slices.low
    near = _ROUNDING * np.maximum(known(width), known(np.abs(bounds)).max())
    inward = (slices.value <= least + near) * 1.0 - (slices.value >= most - near)
    inside = slices.value + np.where(inward, inward * _OFF_THE_BOUND * width, 0)
    value, low, high = (_unbounded(each, bounds) for each in (inside, slices.low, slices.high))
    # The longer side allows for an unseen row, and would hide the spread between slices.
    error = np.fmin(value - low, high - value)
    is_known = np.isfinite(value + error) & (error > 0)
    if is_known.sum() < FEWEST_FOR_A_NEW_SLICE:
        return BySlice(*np.full((3, 1), np.nan))
    # A slice's own error goes with its value, and as its weight would pull the mean one way.
    value, rows = value[is_known], rows[is_known]
    variance = np.median((error[is_known] / normal_quantile(level)) ** 2 * rows) / rows

    between = _SPREADS**2 * (value.var() + variance.min())
    weights = 1 / (between[:, None] + variance)
    total = weights.sum(axis=1)
    mean = weights @ value / total
    misfit = (weights * (value - mean[:, None]) ** 2).sum(axis=1)
    restricted_likelihood = (np.log(weights).sum(axis=1) - np.log(total) - misfit) / 2
    posterior = special.softmax(restricted_likelihood + np.log(_SPREADS))
    limits = _mixture_limits(posterior, mean, np.sqrt(between + 1 / total), (1 - level) / 2)
    return BySlice(*_bounded(np.array([posterior @ mean, *limits]), bounds)[:, None])


def _mixture_limits(shares: Floats, means: Floats, deviations: Floats, tail: float) -> Floats:
    """The lower and upper quantile of a mixture of normals, by bisection."""
    reach = np.abs(means).max() - special.ndtri(tail) * deviations.max()
    limits, wanted = np.zeros(2), np.array([tail, 1 - tail])
    for halving in range(1, 53):
        below = special.ndtr((limits[:, None] - means) / deviations) @ shares
        limits += np.sign(wanted - below) * reach / 2**halving
    return limits


def _unbounded(values: Floats, bounds: Bounds) -> Floats:
    """The logit between two bounds, and the log of the distance from one."""
    least, most = bounds
    if least == -inf and most == inf:
        return values
    rise = np.log(values - least) if least > -inf else 0.0
    fall = np.log(most - values) if most < inf else 0.0
    return np.asarray(rise - fall)


def _bounded(values: Floats, bounds: Bounds) -> Floats:
    least, most = bounds
    if least == -inf:
        return values if most == inf else most - np.exp(-values)
    return least + (np.exp(values) if most == inf else (most - least) * special.expit(values))
