"""What all tests of a difference share: their result, and ways of making one stricter.

Each test's p-value is under 1 - level exactly when its interval leaves out zero. The one
exception is the textbook pairing of McNemar's exact test with Tango's interval.
"""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np
from scipy import special

from surescore.aliases import Bounds, Floats
from surescore.inference.distributions import Confidence, Interval, confidence
from surescore.statistics.statistic import known


class TestResult(NamedTuple):
    low: Floats
    high: Floats
    method: str
    p_value: Floats
    error: Floats
    """The standard error, as the test sees it."""
    least_p: Floats | float = 0.0
    """The least p-value that the sign test allows."""

    @property
    def interval(self) -> Interval:
        return Interval(self.low, self.high, self.method)


def two_sided_p(statistic: Floats, df: Floats | float) -> Floats:
    distance = -np.abs(statistic)
    tail: Floats = np.where(np.isinf(df), special.ndtr(distance), special.stdtr(df, distance))
    return 2 * tail


def normal_test(value: Floats, variance: Floats, sure: Confidence, method: str) -> TestResult:
    error = np.sqrt(variance)
    p_value = np.where(value == 0, 1.0, two_sided_p(value / error, sure.df))
    margin = sure.quantile * error
    if np.any(unknown := sure.quantile == inf):  # Even where nothing varied.
        margin, p_value = np.where(unknown, inf, margin), np.where(unknown, 1.0, p_value)
    return TestResult(value - margin, value + margin, method, p_value, error)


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


def within(tested: TestResult, bounds: Bounds) -> TestResult:
    return tested._replace(low=np.fmax(tested.low, bounds[0]), high=np.fmin(tested.high, bounds[1]))


def joined_tests(tests: Sequence[TestResult]) -> TestResult:
    """The components of several as one."""
    low, high, p_value, error, least_p = (
        np.concatenate([np.broadcast_to(getattr(each, name), each.low.shape) for each in tests])
        for name in ("low", "high", "p_value", "error", "least_p")
    )
    return TestResult(low, high, tests[0].method, p_value, error, least_p)


def square_and_add(
    first: Floats,
    first_limits: Interval | TestResult,
    second: Floats,
    second_limits: Interval | TestResult,
    level: float,
    correlation: Floats | float = 0.0,
) -> TestResult:
    """From the estimates' own intervals (Newcombe's square-and-add)."""

    def added(one: Floats, other: Floats) -> Floats:
        shared = known(2 * correlation * one * other)
        margin: Floats = np.sqrt(np.maximum(one * one + other * other - shared, 0))
        return margin

    below = added(first - first_limits.low, second_limits.high - second)
    above = added(first_limits.high - first, second - second_limits.low)
    return from_margins(first - second, below, above, level)


def from_margins(value: Floats, below: Floats, above: Floats, level: float) -> TestResult:
    """The test against zero that goes with these limits."""
    error = np.where(value > 0, below, above) / confidence(level).quantile
    p_value = np.where(value == 0, 1.0, two_sided_p(value / error, inf))
    return TestResult(value - below, value + above, "square_and_add", p_value, error)


def welch_df(first: tuple[float, float], second: tuple[float, float]) -> float:
    """Satterthwaite's degrees of freedom, from two (variance, degrees of freedom)."""
    spread = sum(variance**2 / df for variance, df in (first, second))
    return (first[0] + second[0]) ** 2 / spread if spread else first[1] + second[1]
