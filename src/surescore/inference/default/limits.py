"""The default's limits, from plain numbers."""

from math import inf
from typing import NamedTuple

import numpy as np
from scipy import special

from surescore.aliases import Floats
from surescore.inference.distributions import Confidence, Interval, beta_limits, beta_quantile

METHOD = "one_more_row"

OUTWARD_SHARE = 0.75
"""Share of the pseudo-observation that pushes a limit outward: halfway from Jeffreys (0.5) to
Clopper-Pearson (1). With Jeffreys' a proportion near 0 or 1 covers under 90%."""

EXTREME_SHARE = 0.5
"""The same where the worst case takes an extreme row. With more, ROC AUC is needlessly wide."""


class Uncertainty(NamedTuple):
    """What the limits need to know of an estimate."""

    variance: Floats
    down: Floats
    """The change in the estimate from the most harmful pseudo-observation."""
    up: Floats
    bias: Floats | float = 0.0
    outward_share: float = OUTWARD_SHARE
    heavy_tail: bool = False


def one_more_row(
    value: Floats,
    uncertainty: Uncertainty,
    sure: Confidence,
    bounds: tuple[Floats | float, float],
    padding: tuple[Floats | float, Floats | float] | None = None,
) -> Interval:
    """Quantiles of the distribution on `bounds` that has the estimate's mean and variance, once a
    pseudo-observation has joined it: a Beta, a Gamma or a normal; above a heavy tail, an inverse
    Gamma.

    With `padding`, which is taken off the lower limit and added to the upper, it is the normal.
    """
    outward, share = np.array([uncertainty.down, uncertainty.up]), uncertainty.outward_share
    pushed, pulled, (least, most) = share * outward, (1 - share) * outward, bounds
    mean = value - uncertainty.bias + (pushed + pulled[::-1])
    variance = uncertainty.variance + (pushed * outward + (pulled * outward)[::-1])
    if padding is None and most < inf:
        span = most - least
        part = np.minimum(np.maximum((mean - least) / span, 1e-300), 1 - 1e-16)
        rest = 1.0 - part
        size = np.maximum(part * rest / np.maximum(variance / span**2, 1e-60) - 1.0, 1.0)
        ends = least + span * beta_limits(part * size, rest * size, sure.tail)
        low, high = ends[0], ends[1]
    elif uncertainty.heavy_tail:
        # What a sample misses is large, so none of that may lift the lower limit.
        mean[0], variance[0] = value + outward[0], uncertainty.variance + outward[0] ** 2
        shape = mean * mean / variance
        quantile = special.gammaincinv(shape, sure.tail) / shape
        low, high = mean[0] * quantile[0], mean[1] / quantile[1]
    elif padding is None and np.all(least == 0):
        shape, scale = mean * mean / variance, variance / mean
        low = special.gammaincinv(shape[0], sure.tail) * scale[0]
        high = special.gammainccinv(shape[1], sure.tail) * scale[1]
    else:
        margin, (below, above) = sure.quantile * np.sqrt(variance), padding or (0, 0)
        low, high = mean[0] - margin[0] - below, mean[1] + margin[1] + above
    # A limit that could not be worked out becomes the end of the range.
    low, high = np.fmax(np.minimum(low, value), least), np.fmin(np.maximum(high, value), most)
    return Interval(low, high, METHOD)


class Count(NamedTuple):
    """The two sides of a proportion. Arrays have the hits, then the misses."""

    weight: Floats
    variance: Floats
    """The sum of squared weights, times the design effect."""
    pseudo: Floats
    """The weight of the pseudo-observation, if it falls on this side."""


_AT_LOWER_LIMIT = np.array([1 - OUTWARD_SHARE, OUTWARD_SHARE])[:, None, None]
"""The pseudo-observation's share in a side that is at its lower limit, and in the other side."""


def proportion_limits(count: Count, sure: Confidence) -> Interval:
    """The exact form for a proportion: each side is a Gamma, so that their share is a Beta.

    The hits are at their upper limit when the misses are at their lower one.
    """
    added = _AT_LOWER_LIMIT * count.pseudo
    mean = count.weight + added
    scale = (count.variance + added * count.pseudo) / mean
    shape = mean / scale
    least = beta_quantile(shape[0], shape[1, ::-1], sure.tail)
    return of_weight(least * scale[0], (1.0 - least) * scale[1, ::-1], count, METHOD)


def of_weight(own: Floats, other: Floats, count: Count, method: str) -> Interval:
    """From each side's `own` weight at its lower limit, and the `other` side's weight then."""
    total, hits = own + other, count.weight[0]
    share = hits / (hits + count.weight[1])
    low, high = np.minimum(own[0] / total[0], share), np.maximum(other[1] / total[1], share)
    return Interval(np.fmax(low, 0.0), np.fmin(high, 1.0), method)
