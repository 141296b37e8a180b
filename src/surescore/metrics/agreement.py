"""Agreement beyond chance: Matthews' correlation and Cohen's kappa."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from surescore.aliases import Bounds, Floats, Ints
from surescore.metrics.metric import Metric, declare
from surescore.statistics.counts.formulas import Counts
from surescore.statistics.counts.tables import table_statistic, two_by_two
from surescore.statistics.statistic import Statistic
from surescore.summaries.counts.perturbations import Perturbations
from surescore.summaries.model import Summaries

TRUE, PREDICTED = 0, 1


@dataclass(frozen=True, kw_only=True)
class AgreementMetric(Metric):
    formula: Callable[[Perturbations], Floats]
    bounds: Bounds = (-1.0, 1.0)
    chance_text: str = "0"
    undefined: str = "the truth and the predictions are all one class"

    def compute(self, summaries: Summaries) -> Statistic:
        value = self.formula(Perturbations.unchanged(summaries.table)).clip(*self.bounds)
        return table_statistic(
            summaries, value, self.bounds, lambda t: self.formula(t) - value, lambda: np.zeros(1)
        )

    def of_counts(self, c: Counts, positives: float, negatives: float) -> Floats:
        return self.formula(two_by_two(c, positives, negatives)[1])


@declare(AgreementMetric, undefined="the truth has only one class")
def mcc(t: Perturbations) -> Floats:
    """Matthews' correlation between the truth and the predictions.

    High only if the model does well on every class. Zero when it always predicts one class.
    """
    beyond_chance = t.chance_of_differing(TRUE, PREDICTED) - t.mean_over_rows(np.not_equal)
    spread = t.chance_of_differing(TRUE, TRUE) * t.chance_of_differing(PREDICTED, PREDICTED)
    true_classes, predicted_classes = t.occurring()
    correlation = np.where(predicted_classes > 1, beyond_chance / np.sqrt(spread), 0.0)
    return np.where(true_classes > 1, correlation, np.nan)


@declare(AgreementMetric)
def kappa(t: Perturbations) -> Floats:
    """Cohen's kappa: 1 - errors / the errors of the same predictions shuffled."""
    return _kappa(t, t.mean_over_rows(np.not_equal), t.chance_of_differing(TRUE, PREDICTED))


@declare(AgreementMetric, ordered=True)
def kappa_linear(t: Perturbations) -> Floats:
    """Kappa for ordered classes, in which an error costs its distance.

    The order is that of `labels`.
    """
    return _weighted_kappa(t, 1)


@declare(AgreementMetric, ordered=True)
def kappa_quadratic(t: Perturbations) -> Floats:
    """Kappa for ordered classes, in which an error costs its distance squared.

    The order is that of `labels`.
    """
    return _weighted_kappa(t, 2)


def _weighted_kappa(t: Perturbations, power: int) -> Floats:
    size = t.table.n_classes

    def cost(true: Ints, predicted: Ints) -> Floats:
        distance = np.where(predicted == size, size - 1, np.abs(true - predicted))
        return distance.astype(np.float64) ** power

    return _kappa(t, t.mean_over_rows(cost), t.mean_chance_distance(power))


def _kappa(t: Perturbations, observed: Floats, by_chance: Floats) -> Floats:
    involved = t.sum_over_classes(lambda actual, predicted: np.sign(actual + predicted))
    return np.where(involved > 1, 1 - observed / by_chance, np.nan)
