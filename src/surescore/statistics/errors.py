"""Statistics of predicted numbers: smooth functions of the means in `summaries.errors`."""

from dataclasses import replace
from math import inf, nan

import numpy as np

from surescore.aliases import Bounds
from surescore.statistics.means import mean_statistic
from surescore.statistics.rescaled import mapped
from surescore.statistics.statistic import Lazy, Mapped, Statistic, WorstCase, once
from surescore.summaries.influence import Influence
from surescore.summaries.means import MeanSummary
from surescore.summaries.model import Summaries

UNSEEN_SQUARE = 2.0
"""The largest square or product not seen, over the largest seen. With 1, errors with heavy tails
are covered too seldom."""

_ANY: Bounds = (-inf, inf)
_POSITIVE: Bounds = (0.0, inf)
_NEARLY_ONE = 1 - 2**-52


def mean_error(summaries: Summaries) -> Statistic:
    mean = summaries.errors.mean(error=1)
    return _statistic(summaries, mean, _ANY, lambda: (mean.smallest, mean.largest))


def mean_absolute_error(summaries: Summaries) -> Statistic:
    errors = summaries.errors
    return _loss(summaries, errors.mean(absolute_error=1), 1.0, lambda: errors.median_error)


def mean_squared_error(summaries: Summaries) -> Statistic:
    mean = summaries.errors.mean(squared_error=1)
    return _loss(summaries, mean, UNSEEN_SQUARE, lambda: _spread(summaries).value)


def root_mean_squared_error(summaries: Summaries) -> Statistic:
    squared = mean_squared_error(summaries)
    root = float(squared.value[0]) ** 0.5
    found = mapped(squared, np.sqrt, 0.5 / root if root else 0.0, _POSITIVE)
    return replace(found, form=lambda: Mapped(squared, np.sqrt, compares_inner=True))


def r_squared(summaries: Summaries) -> Statistic:
    """One minus the share of the truth's variance that is left in the errors."""
    errors, spread, design = summaries.errors, _spread(summaries), summaries.design
    variance = spread.value or nan
    left = errors.mean(squared_error=1).value / variance
    mean = errors.mean(squared_error=1 / variance, squared_truth=-left / variance)

    def worst_case() -> WorstCase:
        row = design.all_rows.typical_weight / design.total
        # A row far from the truth's mean adds to the variance that it is a share of.
        fall = row * mean.smallest / (1 + row * spread.largest / variance)
        rise = row * (UNSEEN_SQUARE * mean.largest or 1.0)
        dilution = max(1 - 1 / design.effective_n, 0)  # Undoes a mean's n - 1.
        return WorstCase(fall, rise, design.all_rows, dilution=dilution, gap=0 * row)

    share = _loss(summaries, replace(mean, value=left), UNSEEN_SQUARE, lambda: 1.0)
    found = mapped(replace(share, worst_case=once(worst_case)), lambda x: 1 - x, -1.0, (-inf, 1.0))

    def held() -> Statistic:
        """A wild row that carries both the errors and the variance would cancel out of the test."""
        squared = mean_squared_error(summaries)
        return mapped(squared, lambda x: 1 - x / variance, -1 / variance, found.bounds)

    return replace(found, held=once(held))


def correlation(summaries: Summaries) -> Statistic:
    """Pearson's, whose interval is found on Fisher's scale."""
    errors, design = summaries.errors, summaries.design
    of_truth = _spread(summaries).value or nan
    of_predicted = errors.mean(squared_predicted=1).value or nan
    scale = of_truth**0.5 * of_predicted**0.5
    r = float(np.clip(errors.mean(product=1).value / scale, -1, 1))
    z = float(np.arctanh(np.clip(r, -_NEARLY_ONE, _NEARLY_ONE)))
    slope = float(np.cosh(z)) ** -2
    mean = errors.mean(
        product=1 / scale / slope,
        squared_truth=-r / 2 / of_truth / slope,
        squared_predicted=-r / 2 / of_predicted / slope,
    )
    extremes = z + UNSEEN_SQUARE * mean.smallest, z + UNSEEN_SQUARE * mean.largest
    # Unlike a loss's, its worst case counts in a difference too, or false alarms reach 7%.
    fisher = mean_statistic(
        summaries, replace(mean, value=z), _ANY, lambda: extremes, no_skill=lambda: np.zeros(1)
    )
    found = mapped(fisher, np.tanh, slope, (-1.0, 1.0))
    if design.is_plain:  # The textbook's variance, which takes the rows to be normal.
        usual = Influence(1 / np.maximum([design.n - 3], 0))
        fisher = replace(fisher, classic="delta", classic_influence=lambda: usual)
    return replace(found, value=np.array([r]), form=lambda: Mapped(fisher, np.tanh))


def _spread(summaries: Summaries) -> MeanSummary:
    """The truth's variance, which is the mean squared error of its mean."""
    return summaries.errors.mean(squared_truth=1)


def _loss(
    summaries: Summaries, mean: MeanSummary, unseen: float, no_skill: Lazy[float]
) -> Statistic:
    """One more row's loss is 0, or `unseen` times the largest. With none seen, a constant's."""
    found = _statistic(
        summaries, mean, _POSITIVE, lambda: (0.0, unseen * mean.largest or no_skill()), no_skill
    )
    return replace(found, heavy_tail=True)


def _statistic(
    summaries: Summaries,
    mean: MeanSummary,
    bounds: Bounds,
    extremes: Lazy[tuple[float, float]],
    no_skill: Lazy[float] = float,
) -> Statistic:
    """Only the rows seen show how far one can part two models: more would blind the test."""
    return mean_statistic(
        summaries, mean, bounds, extremes, apart=0.0, no_skill=lambda: np.array([no_skill()])
    )
