"""The default interval and test of a difference."""

from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats
from surescore.inference.default.freedom import (
    degrees_of_freedom,
    even_freedom,
    of_rarer_class,
    row_freedom,
)
from surescore.inference.default.intervals import default_interval
from surescore.inference.default.limits import METHOD
from surescore.inference.default.pseudo_observation import pseudo_observation, under_no_difference
from surescore.inference.differences import (
    TestResult,
    at_least_sign_test,
    normal_test,
    square_and_add,
    stricter,
    with_p_at_least,
)
from surescore.inference.distributions import Confidence, confidence
from surescore.statistics.contrasts import rounding
from surescore.statistics.statistic import Difference, Quotient, Statistic, WorstCase, known
from surescore.summaries.influence import NO_VARIANCE

SEEN_SHARE = 0.6
"""Of the largest effect of any row seen: the least that the pseudo-observation has on a difference
of scores. Without it, models that part on only a few rows or groups are covered too seldom."""


class Unseen(NamedTuple):
    """How far a row of a kind not seen may part two models' scores."""

    share: float
    """Of the worst case, for unrelated models. More would blind the test."""
    few_rows: float
    """Up to so many of the rarer class, even twins may part that far. Small samples need it."""


ANY_SCORES = Unseen(1.0, 5)
UNSEEN = {"t": Unseen(0.5, 5), "delong": Unseen(0.6, 16), "jackknife": Unseen(1.0, 10)}
"""For means, ROC AUC and average precision. Twins often rank a small sample exactly alike."""


def default_test(statistic: Statistic, form: Difference, level: float) -> TestResult:
    first, second, case = form.first, form.second, statistic.worst_case()
    if case.pairing == "scaled":
        case = _scaled(statistic, form, case)
    missed: Floats | float = 0.0
    if (own := first.remainder()) and (other := second.remainder()):
        missed = (np.minimum(*own.fixed) - np.minimum(*other.fixed)) ** 2
    down, up = under_no_difference(statistic, case)
    variance, bias = statistic.influence().row_variance + missed, statistic.bias()
    sure = confidence(level, row_freedom(statistic))
    tested = one_more_row_test(statistic.value, variance, down, up, bias, sure)
    if not statistic.design.is_plain:
        centre, margin = statistic.value - bias + (down + up) / 2, sure.quantile * tested.error
        df = degrees_of_freedom(statistic)
        if groups := statistic.influence().groups:
            sure = confidence(level, np.minimum(df, even_freedom(statistic)))
            by_group = normal_test(centre, groups.variance + missed, sure, METHOD)
            margin = np.fmax(margin, sure.quantile * by_group.error)
            tested = with_p_at_least(tested, by_group.p_value, level)
            tested = tested._replace(error=np.fmax(tested.error, by_group.error))
        _, down, up, variance = pseudo_observation(statistic, case)
        error = np.sqrt(variance + missed + (down * down + up * up) / 2)
        tested = _widened(tested, centre, margin, confidence(level, df).quantile * error)
    if isinstance(first.form(), Quotient):
        tested = stricter(tested, _from_own_limits(statistic, form, level))
    if form.held and isinstance(of_held := form.held.form(), Difference):
        tested = stricter(tested, default_test(form.held, of_held, level))
    least = rounding(first, second)
    low, high = (np.where(np.abs(end) <= least, 0.0, end) for end in tested[:2])
    return at_least_sign_test(tested._replace(low=low, high=high), form.differing(), level)


def one_more_row_test(
    value: Floats,
    variance: Floats,
    down: Floats,
    up: Floats,
    bias: Floats | float,
    sure: Confidence,
) -> TestResult:
    """The pseudo-observation is as likely to favour either model."""
    mean = value - bias + (down + up) / 2
    low, high, _, p_value, error, _ = normal_test(
        mean, variance + (down * down + up * up) / 2, sure, METHOD
    )
    # Stretched to hold the estimate, an interval on the other side of zero holds zero too.
    p_value = np.where(mean * value > 0, p_value, 1.0)
    return TestResult(np.minimum(low, value), np.maximum(high, value), METHOD, p_value, error)


def _widened(tested: TestResult, centre: Floats, least: Floats, most: Floats) -> TestResult:
    """The test's margin, `least`, widened to `most`, which allows for the full pseudo-observation.

    Where there is no difference the test holds without it, and it would cost the test its power.
    So toward zero, the margin around a true difference x is hypot(least, x).
    """
    toward_zero = (centre * centre - least * least) / (2 * centre)
    low = np.where(centre > 0, np.fmax(centre - most, toward_zero), centre - most)
    high = np.where(centre < 0, np.fmin(centre + most, toward_zero), centre + most)
    return tested._replace(low=np.fmin(low, tested.low), high=np.fmax(high, tested.high))


def _scaled(statistic: Statistic, form: Difference, case: WorstCase) -> WorstCase:
    """A whole worst case would hide any gain between two models whose scores are nearly alike."""
    first, second = form.first, form.second
    apart = first.influence().variance() + second.influence().variance()
    apart = apart + NO_VARIANCE * np.maximum(first.value**2, second.value**2)
    error_ratio = known(np.sqrt(statistic.influence().variance() / apart))
    share, few_rows = UNSEEN.get(str(first.classic), ANY_SCORES)
    rows = of_rarer_class(first, first.design.classes.rows, first.design.n)
    unseen = share * np.fmin(np.maximum(error_ratio, np.divide(few_rows, rows)), 1)
    step = np.maximum(unseen[:, None] * case.rise, SEEN_SHARE * form.largest_effect()[:, None])
    return case._replace(fall=-step, rise=step)


def _from_own_limits(statistic: Statistic, form: Difference, level: float) -> TestResult:
    """A difference of ratios is as lopsided as its parts."""
    first, second = form.first, form.second
    a, b = first.influence().variance(), second.influence().variance()
    correlation = (a + b - statistic.influence().variance()) / (2 * np.sqrt(a * b))
    correlation = np.where(np.minimum(a, b) > 1e-9 * (a + b), correlation, 0.0).clip(-1, 1)
    own, other = default_interval(first, level), default_interval(second, level)
    return square_and_add(first.value, own, second.value, other, level, correlation)
