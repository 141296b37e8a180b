"""The weighted median of any number of rows, by Floyd and Rivest's selection."""

from math import inf

import numpy as np

from surescore.aliases import Bools, Floats
from surescore.engines.memory import BLOCK, blocks
from surescore.engines.order import every_nth
from surescore.engines.partitioned import map_partitions, map_reduce, persist
from surescore.summaries.sums import dot

_SAMPLE = 4096
_AROUND = np.array([-0.018, 0.018])
"""The sample's quantiles this far to either side enclose the one wanted 49 times in 50."""


def median_error(values: Floats, weight: Floats | None) -> float:
    """The mean distance from the median."""
    median = weighted_median(values, weight)

    def sums(values: Floats, weight: Floats | None) -> Floats:
        if weight is not None:
            return np.array([dot(np.abs(values - median), weight), weight.sum()])
        gaps = (values[rows] - median for rows in blocks(len(values), BLOCK // 2))
        return np.array([sum(np.abs(each, out=each).sum() for each in gaps), len(values)])

    distance, total = map_reduce(sums, values, weight)
    return float(distance / total)


def weighted_median(values: Floats, weight: Floats | None) -> float:
    """Each round keeps only the values between two guesses, until few are left to sort."""
    length = len(values)
    total = length if weight is None else float(weight.sum())
    wanted = total / 2
    while length > _SAMPLE:
        guesses = _quantiles(values, weight, wanted / total + _AROUND, length // _SAMPLE)
        under, up_to = map_reduce(_weights_below, values, weight, guesses).T
        if (is_median := (under < wanted) & (wanted <= up_to)).any():
            return float(guesses[is_median][0])
        is_low = up_to < wanted
        low, high = guesses[is_low].max(initial=-inf), guesses[~is_low].min(initial=inf)
        passed = up_to[is_low].max(initial=0)
        wanted, total = wanted - passed, under[~is_low].min(initial=total) - passed
        inside = (values > low) & (values < high)
        values = _kept(values, inside)
        weight = None if weight is None else _kept(weight, inside)
        if not (length := len(values)):  # Only rounding in the weights can leave none.
            return float(low)
    return float(_quantiles(values, weight, np.array([wanted / total]), 1)[0])


def _kept(column: Floats, rows: Bools) -> Floats:
    return persist(map_partitions(np.compress, rows, column))


def _quantiles(values: Floats, weight: Floats | None, shares: Floats, step: int) -> Floats:
    """Of every `step`th row."""
    order = (sample := every_nth(values, step)).argsort()
    passed = (
        np.arange(1, len(sample) + 1) if weight is None else every_nth(weight, step)[order].cumsum()
    )
    found: Floats = sample[order.take(passed.searchsorted(shares * passed[-1]), mode="clip")]
    return found


def _weights_below(values: Floats, weight: Floats | None, guesses: Floats) -> Floats:
    """For each guess, the weight under it, and up to it."""
    total = np.count_nonzero if weight is None else lambda rows: np.einsum("i,i->", weight, rows)
    return np.array([[total(values < each), total(values <= each)] for each in guesses], float)
