"""Pearson's and Spearman's correlations, with intervals that assume no normal distribution."""

from math import exp, log
from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.inference.default.limits import EXTREME_SHARE, Uncertainty, one_more_row
from surescore.inference.distributions import confidence

_LEAST_P = 1e-12


class Correlation(NamedTuple):
    value: float
    uncertainty: Uncertainty
    df: float
    """How well the variance is known: few when a few rows supply most of it."""

    def limits(self, level: float) -> tuple[float, float]:
        sure = confidence(level, self.df)
        low, high, _ = one_more_row(np.array([self.value]), self.uncertainty, sure, (-1.0, 1.0))
        return float(low[0]), float(high[0])

    def p_value(self) -> float:
        """One minus the level at which the interval just reaches 0, so the two always agree."""
        excluding, including = 0.0, log(_LEAST_P)
        for _ in range(30):
            middle = (excluding + including) / 2
            low, high = self.limits(1 - exp(middle))
            excluding, including = (excluding, middle) if low <= 0 <= high else (middle, including)
        return exp(excluding)


def pearson(x: Floats, y: Floats) -> Correlation:
    """The variance is the jackknife's. Neither column may be constant."""
    u, v, n = standardised(x), standardised(y), len(x)
    value = float(np.clip(u @ v / n, -1, 1))
    spread = (1 - u * u / (n - 1)) * (1 - v * v / (n - 1))
    without = (value - u * v / (n - 1)) / np.sqrt(np.maximum(spread, 1e-12))
    # A row without which a column is constant holds all of the correlation.
    without = np.where(spread > 1e-12, without.clip(-1, 1), 0.0)
    return _correlation(value, without - without.mean(), u, v)


def spearman(x: Ints, y: Ints) -> Correlation:
    """From codes in the values' order, each one used. Ties share their mean rank."""
    n, shares = len(x), (mid_shares(x)[x], mid_shares(y)[y])
    u, v = standardised(shares[0]), standardised(shares[1])
    value = float(np.clip(u @ v / n, -1, 1))
    # A row counts once for itself, and again for the ranks that it pushes up.
    influence = u * v - value * (u * u + v * v) / 2
    influence += _sum_above(x, v - value * u) / (n * shares[0].std())
    influence += _sum_above(y, u - value * v) / (n * shares[1].std())
    return _correlation(value, (influence - influence.mean()) / (n - 2), u, v)


def mid_shares(codes: Ints) -> Floats:
    """For each code, the share of rows below it, its own counting half."""
    rows = np.bincount(codes)
    shares: Floats = (np.cumsum(rows) - rows / 2) / len(codes)
    return shares


def standardised(values: Floats) -> Floats:
    # A power of two scales without rounding, and keeps squares from overflowing.
    centred = np.ldexp(values, -np.frexp(np.abs(values).max())[1])
    centred -= centred[0]
    centred -= centred.mean()
    scaled: Floats = centred / centred.std()
    return scaled


def _sum_above(codes: Ints, terms: Floats) -> Floats:
    sums = np.bincount(codes, terms)
    above: Floats = (sums.sum() - np.cumsum(sums) + sums / 2)[codes]
    return above


def _correlation(value: float, changes: Floats, u: Floats, v: Floats) -> Correlation:
    n, squares = len(u), changes * changes
    seen = float(squares.sum())
    variance = max(seen, (1 - value**2) ** 2 / (n - 1))
    # Satterthwaite's rule, on the variance's own variance.
    unsure = n * float(squares.var())
    df = min(2 * variance**2 / unsure, n - 2) if unsure else n - 2
    a, b = np.meshgrid(_extra_values(u), _extra_values(v))
    moved = (value + a * b / (n + 1)) / np.sqrt((1 + a * a / (n + 1)) * (1 + b * b / (n + 1)))
    # Half a row, leaning neither way: a whole one covered over 99% and doubled some widths.
    down, up = np.array([[min(moved.min() - value, 0)], [max(moved.max() - value, 0)]]) / 2
    return Correlation(
        value, Uncertainty(np.array([variance]), down, up, outward_share=EXTREME_SHARE), df
    )


def _extra_values(scores: Floats) -> Floats:
    """Where one more row might lie: the typical distance out, on each side, of the squares."""
    sides = scores[scores < 0], scores[scores > 0]
    return np.array([(side**3).sum() / (side**2).sum() for side in sides])
