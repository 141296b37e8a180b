"""Allowing for the number of tests."""

import numpy as np

from surescore.aliases import Floats


def holm(p_values: Floats) -> Floats:
    """Holm's adjustment down the first axis. A NaN is no test."""
    if len(p_values) == 1:  # As for two models, in each of thousands of slices.
        return p_values
    order = p_values.argsort(axis=0)
    ranked = np.take_along_axis(p_values, order, axis=0)
    remaining = (~np.isnan(ranked))[::-1].cumsum(axis=0)[::-1]
    adjusted = np.empty_like(ranked)
    np.put_along_axis(adjusted, order, np.maximum.accumulate(ranked * remaining, axis=0), axis=0)
    return np.minimum(adjusted, 1)
