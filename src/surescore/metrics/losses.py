"""Metrics that are the mean of a loss for each row's probabilities."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

import numpy as np
from scipy.special import entr

from surescore.aliases import Floats
from surescore.engines.partitioned import map_partitions
from surescore.inference.distributions import Bounds
from surescore.inference.one_more_row import Recipe
from surescore.metrics.mean_reading import MeanReading
from surescore.metrics.metric import Better, Metric, Needs, Reading, declare
from surescore.summaries.means import Forecast
from surescore.summaries.model import Loss, Summaries
from surescore.summaries.sums import weighted_sum


@dataclass(frozen=True, kw_only=True)
class LossMetric(Metric):
    formula: Loss
    of_base_rates: Callable[[Floats], float]
    """The mean loss of always forecasting these shares of the classes."""
    needs: Needs = "probabilities"
    better: Better = "lower"
    chance_text: str = "always forecasting each class's share of the rows"
    summed_over_classes: bool = False
    """Whether two classes give half of what the formula for more would."""

    def read(self, summaries: Summaries) -> Reading:
        return LossReading(self, summaries)


class LossReading(MeanReading):
    def __init__(self, metric: LossMetric, summaries: Summaries) -> None:
        super().__init__(metric, summaries, summaries.loss(metric.formula))
        self._metric = metric
        self._scale = 0.5 if metric.summed_over_classes and summaries.scores.ndim == 1 else 1.0

    @property
    def bounds(self) -> Bounds:
        return 0.0, self.metric.bounds[1] * self._scale

    def chance(self) -> Floats:
        return np.array([self._metric.of_base_rates(self.design.shares) * self._scale])

    def recipe(self) -> Recipe:
        worst = self.bounds[1]
        if worst < inf:
            return self.recipe_between(0.0, worst)
        # The worst loss seen is too kind when the model has not yet been caught out.
        caught_out = self.summaries.loss(Forecast.wrong_label_loss).value
        return self.recipe_between(0.0, max(self.mean.largest, caught_out))._replace(law="gamma")

    def unseen_gap(self, other: Reading) -> float:
        if self.bounds[1] < inf:
            return self.bounds[1] / 2
        first, second = (one.summaries.loss(Forecast.wrong_label_loss) for one in (self, other))
        assert first.influence.slopes is not None
        assert second.influence.slopes is not None
        centred = (
            map_partitions(np.ravel, first.influence.slopes - second.influence.slopes)
            * self.design.total
        )
        gaps = np.abs(centred + first.value - second.value)
        # At least Brier's, since two sure models agree on every wrong label until one errs.
        return max(weighted_sum(gaps, self.summaries.rows) / self.design.total, 0.5)


def _gini(shares: Floats) -> float:
    return float((shares * (1 - shares)).sum())


@declare(LossMetric, bounds=(0.0, inf), of_base_rates=lambda shares: float(entr(shares).sum()))
def log_loss(forecast: Forecast) -> Floats:
    """Cross-entropy in nats: the mean of -ln(the probability given to the true class).

    It punishes confident mistakes hardest. A probability of 0 counts as 2^-52 and costs 36.04.
    """
    return forecast.log_loss()


@declare(LossMetric, bounds=(0.0, 2.0), summed_over_classes=True, of_base_rates=_gini)
def brier(forecast: Forecast) -> Floats:
    """The mean squared error of the probabilities.

    For two classes the mean of (p - y)^2, at most 1; for more, summed over the classes.
    """
    return forecast.squared_loss()


@declare(LossMetric, of_base_rates=_gini)
def absolute_loss(forecast: Forecast) -> Floats:
    """The mean of 1 - the probability given to the true class.

    It rewards overconfidence, which log_loss and brier do not.
    """
    return forecast.absolute_loss()
