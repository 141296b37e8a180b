"""How far are predicted numbers from the true ones?"""

from dataclasses import dataclass
from math import inf

from surescore.aliases import Bounds
from surescore.metrics.metric import Better, Needs, SummaryMetric, declare
from surescore.statistics import errors
from surescore.statistics.statistic import Statistic
from surescore.summaries.model import Summaries


@dataclass(frozen=True, kw_only=True)
class NumberMetric(SummaryMetric):
    needs: Needs = "numbers"
    better: Better = "lower"
    bounds: Bounds = (0.0, inf)
    chance_text: str = "always predicting the mean of the truth"
    is_relative: bool = False
    """Whether it is measured against the truth's own spread, which is less in a slice."""


@declare(NumberMetric, chance_text="always predicting the median of the truth")
def mae(summaries: Summaries) -> Statistic:
    """Mean absolute error: how far off a prediction is on average, in the truth's own unit.

    For numbers, absolute_loss is another name for it.
    """
    return errors.mean_absolute_error(summaries)


@declare(NumberMetric)
def rmse(summaries: Summaries) -> Statistic:
    """Root mean squared error: like mae, but large errors count for more."""
    return errors.root_mean_squared_error(summaries)


@declare(
    NumberMetric,
    better="higher",
    bounds=(-inf, 1.0),
    undefined="the truth never varies",
    is_relative=True,
)
def r2(summaries: Summaries) -> Statistic:
    """R squared: the share of the truth's variance that the predictions explain.

    1 minus mse over that variance. It is under 0 for a model that is worse than the truth's mean.
    """
    return errors.r_squared(summaries)


@declare(NumberMetric, better=None, bounds=(-inf, inf))
def mean_error(summaries: Summaries) -> Statistic:
    """Prediction minus truth, on average. 0 is ideal; over 0 the predictions run high."""
    return errors.mean_error(summaries)


@declare(NumberMetric)
def mse(summaries: Summaries) -> Statistic:
    """Mean squared error, in the square of the truth's unit."""
    return errors.mean_squared_error(summaries)


@declare(
    NumberMetric,
    better="higher",
    bounds=(-1.0, 1.0),
    chance_text="0",
    undefined="the truth or the predictions never vary",
    is_relative=True,
)
def pearson(summaries: Summaries) -> Statistic:
    """Pearson's correlation of the predictions with the truth.

    It is blind to predictions that are all too high, or on another scale.
    """
    return errors.correlation(summaries)
