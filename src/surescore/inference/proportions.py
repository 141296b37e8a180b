"""Intervals for a share, hits / (hits + misses), and for the ratio of two shares."""

from typing import NamedTuple

import numpy as np

from surescore.aliases import Bools, Floats
from surescore.inference.distributions import (
    Confidence,
    Interval,
    beta_limits,
    farthest,
    normal_interval,
)
from surescore.inference.one_more_row import METHOD

NAMED_METHODS = ("wilson", "clopper_pearson", "jeffreys", "wald")

_HIT_PARTS = np.array([[0.25], [0.75]])
"""How much of the extra row is a hit, for the lower limit and for the upper."""


class Side(NamedTuple):
    """The hits or the misses of a share."""

    weight: Floats
    squared: Floats
    """The sum of squared weights, times the design effect if rows are grouped."""
    extra: Floats
    """The weight of one more row on this side."""

    def with_extra(self, part: Floats) -> tuple[Floats, Floats]:
        """The shape and scale of the Gamma law of this weight, with part of an extra row."""
        mean = self.weight + part * self.extra
        scale = (self.squared + part * self.extra**2) / mean
        return mean / scale, scale

    def in_rows(self) -> tuple[Floats, Floats]:
        """As so many independent rows, of what weight each."""
        each = np.where(self.weight > 0, self.squared / self.weight, self.extra)
        return self.weight / each, each


def _reweighted(share: Floats, hit: Floats, miss: Floats) -> Floats:
    """A share of rows as a share of weight."""
    weight = share * hit
    return weight / (weight + (1 - share) * miss)


def _around_share(low: Floats, high: Floats, hits: Side, misses: Side, method: str) -> Interval:
    share = hits.weight / (hits.weight + misses.weight)
    return Interval(np.fmin(low, share), np.fmax(high, share), method)


def share_interval(hits: Side, misses: Side, sure: Confidence) -> Interval:
    """The one-more-row interval in exact form: halfway from Jeffreys to Clopper-Pearson."""
    (x, hit), (y, miss) = hits.with_extra(_HIT_PARTS), misses.with_extra(_HIT_PARTS[::-1])
    low, high = _reweighted(beta_limits(x, y, sure.tail), hit, miss)
    return _around_share(low, high, hits, misses, METHOD)


def named_share_interval(hits: Side, misses: Side, sure: Confidence, method: str) -> Interval:
    """A textbook interval for the share of rows, carried over to the share of weight."""
    (x, hit), (y, miss) = hits.in_rows(), misses.in_rows()
    if method == "wald":
        share = hits.weight / (hits.weight + misses.weight)
        variance = np.nan_to_num((share * (1 - share)) ** 2 * (1 / x + 1 / y))
        return normal_interval(share, variance, sure, (0, 1), method)
    low: Floats
    high: Floats
    if method == "wilson":
        z = sure.quantile
        outer = x + z * z / 2 + z * np.sqrt(x * y / (x + y) + z * z / 4)
        low, high = x * x / ((x + y) * outer), np.minimum(outer / (x + y + z * z), 1)
    else:
        outward = 1.0 if method == "clopper_pearson" else 0.5
        parts = np.array([[1 - outward], [outward]])
        low, high = beta_limits(x + parts, y + parts[::-1], sure.tail)
    low, high = _reweighted(low, hit, miss), _reweighted(high, hit, miss)
    return _around_share(low, high, hits, misses, method)


def ratio_interval(
    top: Floats, top_limits: Interval, bottom: Floats, bottom_limits: Interval, correlation: Floats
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


def katz_interval(ratio: Floats, variance: Floats, sure: Confidence) -> Interval:
    """The delta method on the log of a ratio."""
    factor = np.exp(sure.quantile * np.sqrt(variance) / ratio)
    return Interval(ratio / factor, ratio * factor, "katz")


def koopman_interval(
    top: Floats, top_rows: Floats, bottom: Floats, bottom_rows: Floats, sure: Confidence
) -> Interval:
    """The score interval for the ratio of two independent shares."""
    x, m, y, n = top * top_rows, top_rows, bottom * bottom_rows, bottom_rows

    def accepts(log_ratio: Floats) -> Bools:
        ratio = np.exp(log_ratio)
        b, c = ratio * (m + y) + x + n, ratio * (x + y)
        first = 2 * c / (b + np.sqrt(np.maximum(b * b - 4 * (m + n) * c, 0)))
        second = first / ratio
        variance = first * (1 - first) / m + ratio**2 * second * (1 - second) / n
        near: Bools = (top - ratio * bottom) ** 2 <= sure.quantile**2 * variance
        return near

    start = np.log(top / bottom).clip(-100, 100)
    low, high = (np.exp(farthest(accepts, start, end)) for end in (-100.0, 100.0))
    return Interval(np.where(x > 0, low, 0.0), np.where(y > 0, high, np.inf), "koopman")
