"""The default interval.

Wald and bootstrap intervals fail on small samples because they assume that an error not seen
cannot happen. Here each limit allows for one extra row, mostly of the kind that pushes it outward.
"""

from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from surescore.aliases import Floats
from surescore.inference.distributions import Confidence, Interval, beta_limits

METHOD = "one_more_row"


class Recipe(NamedTuple):
    variance: Floats
    down: Floats
    """The change in the estimate from the most harmful extra row."""
    up: Floats
    bias: Floats | float = 0.0
    lean: float = 0.75
    """How much of the extra row is of the kind that pushes a limit outward."""
    law: Literal["beta", "gamma", "normal"] = "beta"
    padding: tuple[Floats | float, Floats | float] = (0.0, 0.0)
    """Taken off the lower limit and added to the upper."""


def one_more_row(
    value: Floats, recipe: Recipe, sure: Confidence, bounds: tuple[Floats | float, float]
) -> Interval:
    outward = np.array([recipe.down, recipe.up])
    inward, lean = outward[::-1], recipe.lean
    mean = value - recipe.bias + lean * outward + (1 - lean) * inward
    variance = recipe.variance + lean * outward**2 + (1 - lean) * inward**2
    floor, ceiling = bounds
    if recipe.law == "beta":
        span = ceiling - floor
        share = np.minimum(np.maximum((mean - floor) / span, 1e-300), 1 - 1e-16)
        rest = 1 - share
        size = np.maximum(share * rest * span**2 / np.maximum(variance, 1e-60) - 1, 1)
        low, high = floor + span * beta_limits(share * size, rest * size, sure.tail)
    elif recipe.law == "gamma":
        shape, scale = mean * mean / variance, variance / mean
        low = special.gammaincinv(shape[0], sure.tail) * scale[0]
        high = special.gammainccinv(shape[1], sure.tail) * scale[1]
    else:
        margin = sure.quantile * np.sqrt(variance)
        low, high = mean[0] - margin[0], mean[1] + margin[1]
    # A limit that could not be worked out becomes the end of the range.
    low = np.fmax(np.minimum(low - recipe.padding[0], value), floor)
    high = np.fmin(np.maximum(high + recipe.padding[1], value), ceiling)
    return Interval(low, high, METHOD)
