"""A statistic's interval, and a difference's test, by the method asked for where that applies."""

import numpy as np

from surescore.inference.classic.intervals import classic_interval
from surescore.inference.classic.tests import classic_test
from surescore.inference.default.intervals import default_interval
from surescore.inference.default.paired import default_test
from surescore.inference.differences import TestResult, joined_tests, within
from surescore.inference.distributions import Interval
from surescore.statistics.statistic import Difference, Mapped, Stack, Statistic


def interval(statistic: Statistic, method: str, level: float) -> Interval:
    """The limits are NaN for a statistic that has only a value."""
    form = statistic.form()
    if isinstance(form, Stack):
        lows, highs, names = zip(*(interval(p, method, level) for p in form.parts), strict=True)
        return Interval(np.concatenate(lows), np.concatenate(highs), names[0])
    if isinstance(form, Mapped):
        *limits, name = interval(form.inner, method, level)
        first, second = map(form.function, limits)
        return Interval(np.minimum(first, second), np.maximum(first, second), name)
    if not statistic.has_influence:
        unknown = np.full(len(statistic.value), np.nan)
        return Interval(unknown, unknown, "none")
    classic = None if method == "auto" else classic_interval(statistic, method, level)
    return classic or default_interval(statistic, level)


def has_classic_test(statistic: Statistic, method: str) -> bool:
    return bool(statistic.classic) and method in ("classic", "wald", statistic.classic)


def paired_test(difference: Statistic, method: str, level: float) -> TestResult:
    form = difference.form()
    if isinstance(form, Stack):
        return joined_tests([paired_test(part, method, level) for part in form.parts])
    assert isinstance(form, Difference)
    test = classic_test if has_classic_test(difference, method) else default_test
    return within(test(difference, form, level), difference.bounds)
