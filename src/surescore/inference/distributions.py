"""Confidence levels, and the quantiles that intervals are read from."""

from collections.abc import Callable
from functools import lru_cache
from math import inf
from typing import NamedTuple

import numpy as np
from scipy import special

from surescore.aliases import Bools, Bounds, Floats

_HUGE_SHAPE = 1e7
_LEAST_TAIL = 1e-15


class Interval(NamedTuple):
    low: Floats
    high: Floats
    method: str


class Confidence(NamedTuple):
    level: float
    df: Floats | float
    quantile: Floats | float
    """Student's two-sided quantile; the normal one for infinite `df`."""
    tail: Floats | float
    """The normal tail beyond `quantile`, which other distributions use for (1 - level) / 2."""


@lru_cache(maxsize=256)
def normal_quantile(level: float) -> float:
    """The standard normal quantile for a two-sided interval at this level."""
    return -float(special.ndtri((1 - level) / 2))


def confidence(level: float, df: Floats | float = inf) -> Confidence:
    """Student's quantile for a level. `df` may differ by component, and so may the level."""
    tail = (1 - level) / 2
    if isinstance(df, float) and df == inf and not isinstance(level, np.ndarray):
        return Confidence(level, df, normal_quantile(level), tail)
    # Under one degree of freedom nothing is known, and SciPy's quantiles give out at tiny tails.
    quantile = np.where(df > 0.1, -special.stdtrit(df, tail), inf)[()]
    return Confidence(level, df, quantile, np.maximum(special.ndtr(-quantile), _LEAST_TAIL))


def beta_quantile(a: Floats, b: Floats, tail: Floats | float) -> Floats:
    """The lower quantile of Beta(a, b)."""
    huge = np.maximum(a, b) > _HUGE_SHAPE
    if not np.count_nonzero(huge):
        exact: Floats = special.betaincinv(a, b, tail)
        return exact
    # SciPy's inverse must not see these: at a = 1000, b = 1e9 it gives twice the mean, and at
    # a = b = 1e30 version 1.13 never returns. But -log(1 - X) for small X, or -log(X) for large X,
    # is then Gamma to many digits.
    quantile = special.betaincinv(np.where(huge, 1, a), np.where(huge, 1, b), tail)
    small, large = np.minimum(a, b), np.maximum(a, b) - 0.5
    mean, variance = np.log1p(small / large), small / (large * (small + large))
    shape, scale = mean * mean / variance, variance / mean
    near_zero = -np.expm1(-special.gammaincinv(shape, tail) * scale)
    near_one = np.exp(-special.gammainccinv(shape, tail) * scale)
    return np.where(huge, np.where(a <= b, near_zero, near_one), quantile)


def beta_limits(a: Floats, b: Floats, tail: Floats | float) -> Floats:
    """The lower quantile of Beta(a[0], b[0]), and the upper quantile of Beta(a[1], b[1])."""
    limits = beta_quantile(np.array([a[0], b[1]]), np.array([b[0], a[1]]), tail)
    np.subtract(1, limits[1], out=limits[1])
    return limits


def normal_interval(
    value: Floats, variance: Floats, sure: Confidence, bounds: Bounds, method: str
) -> Interval:
    margin = sure.quantile * np.sqrt(variance)
    return Interval(np.fmax(value - margin, bounds[0]), np.fmin(value + margin, bounds[1]), method)


def ratio_limits(
    top: Floats,
    top_limits: Interval,
    bottom: Floats,
    bottom_limits: Interval,
    correlation: Floats | float,
) -> Interval:
    """Limits for a ratio from those of its parts (Newcombe's MOVER-R). Either may be zero."""

    def lower(top: Floats, top_low: Floats, bottom: Floats, bottom_high: Floats) -> Floats:
        a, c = bottom_high * (2 * bottom - bottom_high), top_low * (2 * top - top_low)
        b = top * bottom - correlation * (top - top_low) * (bottom_high - bottom)
        return np.where(c > 0, c / (b + np.sqrt(np.maximum(b * b - a * c, 0))), 0.0)

    return Interval(
        np.minimum(lower(top, top_limits.low, bottom, bottom_limits.high), top / bottom),
        np.maximum(1 / lower(bottom, bottom_limits.low, top, top_limits.high), top / bottom),
        top_limits.method,
    )


def farthest(accepts: Callable[[Floats], Bools], start: Floats, end: float) -> Floats:
    """The accepted point nearest to `end`, by bisection from an accepted `start`."""
    inside, outside = start, np.full_like(start, end)
    for _ in range(64):
        middle = (inside + outside) / 2
        accepted = accepts(middle)
        inside, outside = np.where(accepted, middle, inside), np.where(accepted, outside, middle)
    return inside
