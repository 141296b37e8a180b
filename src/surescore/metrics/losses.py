"""Metrics that are the mean of a loss for each row's probabilities."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np
from scipy.special import entr

from surescore.aliases import Floats
from surescore.metrics.metric import Better, Metric, Needs, declare
from surescore.statistics.means import mean_statistic
from surescore.statistics.shares import loss_of_shares
from surescore.statistics.statistic import Statistic
from surescore.summaries.means import Forecast
from surescore.summaries.model import Loss, Summaries


@dataclass(frozen=True, kw_only=True)
class LossMetric(Metric):
    formula: Loss
    of_base_rates: Callable[[Floats], Any]
    """The mean loss of always forecasting these shares of the classes."""
    needs: Needs = "probabilities"
    better: Better = "lower"
    chance_text: str = "always forecasting each class's share of the rows"
    summed_over_classes: bool = False
    """Whether one column of scores gives half of what the formula for more would."""

    def compute(self, summaries: Summaries) -> Statistic:
        scores = summaries.model.scores  # None if only their sums were kept.
        one_column = summaries.rows.n_classes == 2 if scores is None else scores.ndim == 1
        scale = 0.5 if self.summed_over_classes and one_column else 1.0
        most = self.bounds[1] * scale
        if summaries.rows.shares is not None:
            return loss_of_shares(summaries, self.formula, most)
        mean = summaries.loss(self.formula)

        def extremes() -> tuple[float, Any]:
            if most < inf:
                return 0.0, most
            # The worst loss seen is too kind when the model has not yet been caught out.
            wrong = summaries.loss(Forecast.wrong_label_loss).value
            return 0.0, np.maximum(mean.largest, wrong).reshape(-1, 1)

        def no_skill() -> Floats:
            return np.array(self.of_base_rates(summaries.design.shares) * scale, ndmin=1)

        # Models share most of a log loss's worst case, so they part by no more than on Brier's.
        apart = most if most < inf else 1.0
        return mean_statistic(
            summaries, mean, (0.0, most), extremes, apart=apart, no_skill=no_skill
        )


def _gini(shares: Floats) -> Any:
    return (shares * (1 - shares)).sum(axis=0)


def _entropy(shares: Floats) -> Any:
    return entr(shares).sum(axis=0)


@declare(LossMetric, bounds=(0.0, inf), of_base_rates=_entropy)
def log_loss(forecast: Forecast) -> Floats:
    """Cross-entropy in nats: the mean of -ln(the probability given to the true class).

    It punishes confident mistakes hardest. A probability of 0 counts as 2^-52 and costs 36.04.
    Against a distribution, each class's term counts by its share.
    """
    return forecast.log_loss()


@declare(LossMetric, bounds=(0.0, inf), of_base_rates=_entropy)
def kl_divergence(forecast: Forecast) -> Floats:
    """Cross-entropy less the truth's own entropy, in nats: 0 if the model gives the true shares.

    For a truth that is a distribution. Where each row has one class, it equals log_loss.
    """
    return forecast.kl_divergence()


@declare(LossMetric, bounds=(0.0, 2.0), summed_over_classes=True, of_base_rates=_gini)
def brier(forecast: Forecast) -> Floats:
    """The mean squared error of the probabilities.

    For two classes the mean of (p - y)^2, at most 1; for more, summed over the classes.
    """
    return forecast.squared_loss()


@declare(LossMetric, of_base_rates=_gini)
def absolute_loss(forecast: Forecast) -> Floats:
    """The mean of 1 - the probability given to the true class, or of the share misplaced.

    It rewards overconfidence, which log_loss and brier do not. Against a distribution it is half
    the sum of |p - share|, the total variation distance.
    """
    return forecast.absolute_loss()
