"""Textbook intervals for a proportion, and for the ratio of two."""

import numpy as np

from surescore.aliases import Bools, Floats
from surescore.inference.default.limits import Count, of_weight
from surescore.inference.distributions import (
    Confidence,
    Interval,
    beta_quantile,
    farthest,
    normal_interval,
)

NAMED_METHODS = ("wilson", "clopper_pearson", "jeffreys", "wald")


def named_share_interval(count: Count, sure: Confidence, method: str) -> Interval:
    """A textbook interval for the share of rows, carried over to the share of weight."""
    # Each side as so many independent rows, of what weight each.
    each = np.where(count.weight > 0, count.variance / count.weight, count.pseudo)
    x, y = rows = count.weight / each
    if method == "wald":
        share = count.weight[0] / count.weight.sum(axis=0)
        variance = np.nan_to_num((share * (1 - share)) ** 2 * (1 / x + 1 / y))
        return normal_interval(share, variance, sure, (0, 1), method)
    if method == "wilson":
        z = sure.quantile
        outer = rows + z * z / 2 + z * np.sqrt(x * y / (x + y) + z * z / 4)
        least, most = rows * rows / ((x + y) * outer), np.minimum(outer / (x + y + z * z), 1)
    else:
        outward = 1.0 if method == "clopper_pearson" else 0.5
        least = beta_quantile(rows + (1 - outward), rows[::-1] + outward, sure.tail)
        most = 1 - least[::-1]
    return of_weight(least * each, (most * each)[::-1], count, method)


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
