"""Welch's test of two means from separate samples."""

from math import comb

import numpy as np

from surescore.inference.classic.intervals import classic_confidence
from surescore.inference.default.paired import SEEN_SHARE, one_more_row_test
from surescore.inference.default.pseudo_observation import pseudo_observation
from surescore.inference.differences import TestResult, normal_test, welch_df, with_p_at_least
from surescore.inference.distributions import confidence
from surescore.statistics.statistic import Statistic
from surescore.summaries.design import Design


def welch_test(first: Statistic, second: Statistic, classic: bool, level: float) -> TestResult:
    """Unless `classic`, with the pseudo-observation of the sample that it would move more."""
    both = first, second
    variances = [
        one.classic_influence().classic_variance() if classic else one.influence().variance()
        for one in both
    ]
    parts = (
        (float(variance[0]), float(classic_confidence(one, level).df))
        for variance, one in zip(variances, both, strict=True)
    )
    value, variance = first.value - second.value, variances[0] + variances[1]
    sure = confidence(level, welch_df(*parts))
    if classic:
        return normal_test(value, variance, sure, "welch")
    pseudo = [pseudo_observation(one, one.worst_case()) for one in both]
    step = SEEN_SHARE * np.abs([(one.down, one.up) for one in pseudo]).max(axis=(0, 1))
    return one_more_row_test(value, variance, -step, step, 0.0, sure)


def at_least_permutation_test(
    tested: TestResult, first: Design, second: Design, level: float
) -> TestResult:
    """No test can be surer than the rarest split of the rows, or groups, into two samples."""
    sizes = [round(design.n_units) for design in (first, second)]
    return with_p_at_least(tested, 2 / comb(sum(sizes), min(*sizes, 50)), level)
