"""Intervals and tests for the difference between two estimates.

Each test's p-value is under 1 - level exactly when its interval leaves out zero. The one
exception is the textbook pairing of McNemar's exact test with Tango's interval.
"""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np
from scipy import special

from surescore.aliases import Bools, Floats
from surescore.inference.distributions import Bounds, Confidence, Interval, confidence, farthest
from surescore.inference.one_more_row import METHOD


class TestResult(NamedTuple):
    low: Floats
    high: Floats
    method: str
    p_value: Floats
    error: Floats
    """The standard error, as the test sees it."""
    least_p: Floats | float = 0.0
    """The floor that the sign test puts under the p-value."""

    def on(self, lines: slice) -> "TestResult":
        least_p = (
            self.least_p[lines]
            if isinstance(self.least_p, np.ndarray) and self.least_p.ndim
            else self.least_p
        )
        low, high, method, p_value, error, _ = self
        return TestResult(low[lines], high[lines], method, p_value[lines], error[lines], least_p)


def two_sided_p(statistic: Floats, df: Floats | float) -> Floats:
    distance = -np.abs(statistic)
    tail: Floats = np.where(np.isinf(df), special.ndtr(distance), special.stdtr(df, distance))
    return 2 * tail


def normal_test(value: Floats, variance: Floats, sure: Confidence, method: str) -> TestResult:
    error = np.sqrt(variance)
    p_value = np.where(value == 0, 1.0, two_sided_p(value / error, sure.df))
    margin = sure.quantile * error
    if sure.quantile == inf:  # Nothing is known, even where nothing varied.
        margin, p_value = np.full_like(value, inf), np.ones_like(value)
    return TestResult(value - margin, value + margin, method, p_value, error)


def one_more_row_test(
    value: Floats,
    variance: Floats,
    down: Floats,
    up: Floats,
    bias: Floats | float,
    sure: Confidence,
) -> TestResult:
    """The extra row is as likely to favour either model."""
    mean = value - bias + (down + up) / 2
    low, high, _, p_value, error, _ = normal_test(
        mean, variance + (down * down + up * up) / 2, sure, METHOD
    )
    # Stretched to hold the estimate, an interval on the other side of zero holds zero too.
    p_value = np.where(mean * value > 0, p_value, 1.0)
    return TestResult(np.minimum(low, value), np.maximum(high, value), METHOD, p_value, error)


def at_least_sign_test(tested: TestResult, differing: Floats | float, level: float) -> TestResult:
    """With k rows or groups that differ, no honest test gives a p-value under 2^(1 - k)."""
    least = np.minimum(np.exp2(1.0 - np.asarray(differing)), 1.0)
    return with_p_at_least(tested, least, level)._replace(least_p=least)


def with_p_at_least(tested: TestResult, least: Floats | float, level: float) -> TestResult:
    open_question = least >= 1 - level
    return tested._replace(
        low=np.where(open_question, np.minimum(tested.low, 0), tested.low),
        high=np.where(open_question, np.maximum(tested.high, 0), tested.high),
        p_value=np.maximum(tested.p_value, least),
    )


def stricter(tested: TestResult, other: TestResult) -> TestResult:
    """With limits and a p-value that allow for another test of the same difference."""
    return tested._replace(
        low=np.fmin(tested.low, other.low),
        high=np.fmax(tested.high, other.high),
        p_value=np.fmax(tested.p_value, other.p_value),
    )


def within(tested: TestResult, first: Bounds, second: Bounds) -> TestResult:
    """Clipped to the differences that values within these bounds can have."""
    return tested._replace(
        low=np.fmax(tested.low, first[0] - second[1]),
        high=np.fmin(tested.high, first[1] - second[0]),
    )


def joined_tests(tests: Sequence[TestResult]) -> TestResult:
    """The lines of several as one."""
    low, high, p_value, error, least_p = (
        np.concatenate([np.broadcast_to(getattr(each, name), each.low.shape) for each in tests])
        for name in ("low", "high", "p_value", "error", "least_p")
    )
    return TestResult(low, high, tests[0].method, p_value, error, least_p)


def mcnemar_test(
    only_first: Floats, only_second: Floats, n: Floats, sure: Confidence
) -> TestResult:
    """McNemar's exact p-value with Tango's score interval."""
    value = (only_first - only_second) / n

    def accepts(gap: Floats) -> Bools:
        slope = (2 * n - only_first + only_second) * gap - only_first - only_second
        root = np.sqrt(np.maximum(slope * slope + 8 * n * only_second * gap * (1 - gap), 0))
        variance = ((root - slope) / (2 * n) + gap * (1 - gap)) / n
        return (value - gap) ** 2 <= sure.quantile**2 * variance

    low, high = (farthest(accepts, value, end) for end in (-1.0, 1.0))
    fewer, both = np.minimum(only_first, only_second), only_first + only_second
    p_value = np.minimum(2 * _coin_tail(fewer, both), 1)
    return TestResult(
        low, high, "mcnemar_tango", p_value, np.sqrt(both / n - value * value) / n**0.5
    )


def mcnemar_variants(only_first: float, only_second: float) -> dict[str, tuple[float, float]]:
    """The statistic and p-value of each form of McNemar's test that journals ask for."""
    fewer, both = min(only_first, only_second), only_first + only_second
    at_most, under = (float(_coin_tail(np.array(k), np.array(both))) for k in (fewer, fewer - 1))
    variants = {
        "mcnemar_exact": (fewer, min(2 * at_most, 1.0)),
        "mcnemar_mid_p": (fewer, min(at_most + under, 1.0)),
    }
    gap = both - 2 * fewer
    for name, excess in ("mcnemar_chi2", gap), ("mcnemar_chi2_corrected", max(gap - 1, 0)):
        statistic = excess * excess / both if both else np.nan
        variants[name] = statistic, float(special.chdtrc(1, statistic))
    return variants


def _coin_tail(heads: Floats, tosses: Floats) -> Floats:
    """The chance of at most this many heads."""
    tail = special.betainc(np.maximum(tosses - heads, 0.5), np.maximum(heads, 0) + 1, 0.5)
    return np.where(heads < 0, 0.0, np.where(heads >= tosses, 1.0, tail))


def cochran_q(right_by_model: Floats, squared_right_by_row: float) -> tuple[float, float]:
    """Cochran's Q and its p-value, from each model's right answers and each row's, squared."""
    models, total = len(right_by_model), float(right_by_model.sum())
    disagreement = models * total - squared_right_by_row
    if not disagreement:
        return 0.0, 1.0
    spread = float(((right_by_model - total / models) ** 2).sum())
    statistic = models * (models - 1) * spread / disagreement
    return statistic, float(special.chdtrc(models - 1, statistic))


def unpaired_test(
    first: Floats,
    first_limits: Interval | TestResult,
    second: Floats,
    second_limits: Interval | TestResult,
    level: float,
    correlation: Floats | float = 0.0,
) -> TestResult:
    """From the estimates' own intervals (Newcombe's square-and-add)."""

    def added(one: Floats, other: Floats) -> Floats:
        shared = np.nan_to_num(2 * correlation * one * other, posinf=0, neginf=0)
        margin: Floats = np.sqrt(np.maximum(one * one + other * other - shared, 0))
        return margin

    value, quantile = first - second, confidence(level).quantile
    below = added(first - first_limits.low, second_limits.high - second)
    above = added(first_limits.high - first, second - second_limits.low)
    error = np.where(value > 0, below, above) / quantile
    p_value = np.where(value == 0, 1.0, two_sided_p(value / error, inf))
    return TestResult(value - below, value + above, "square_and_add", p_value, error)


def welch_df(first: tuple[float, float], second: tuple[float, float]) -> float:
    """Satterthwaite's degrees of freedom, from two (variance, degrees of freedom)."""
    spread = sum(variance**2 / df for variance, df in (first, second))
    return (first[0] + second[0]) ** 2 / spread if spread else first[1] + second[1]


def holm(p_values: Floats) -> Floats:
    """Holm's adjustment down the first axis. A NaN is no test."""
    order = p_values.argsort(axis=0)
    ranked = np.take_along_axis(p_values, order, axis=0)
    remaining = (~np.isnan(ranked))[::-1].cumsum(axis=0)[::-1]
    adjusted = np.empty_like(ranked)
    np.put_along_axis(adjusted, order, np.maximum.accumulate(ranked * remaining, axis=0), axis=0)
    return np.minimum(adjusted, 1)
