"""Imagined samples of predicted numbers, whose errors are normal and have no bias."""

from dataclasses import dataclass
from math import asin, atanh, pi, sqrt

import numpy as np
from scipy.special import ndtri

from surescore.aliases import Floats
from surescore.api.plan.scenarios import Gap
from surescore.inference.default.limits import Uncertainty, one_more_row
from surescore.inference.default.paired import SEEN_SHARE
from surescore.inference.distributions import Confidence, Interval
from surescore.statistics.errors import UNSEEN_SQUARE

_LARGEST_EFFECT = 4.5
"""Of any row on a difference, in standard deviations."""


@dataclass(frozen=True)
class NumberScenario:
    name: str
    expected: float

    def reaches(self, value: float) -> bool:
        return 0 < value < (1 if self.name in ("r2", "pearson") else np.inf)

    def interval(self, rows: float, sure: Confidence) -> Interval:
        """The interval that a typical sample of this size would get."""
        largest = -float(ndtri(-np.expm1(-np.log(2) / rows) / 2))  # The median, in deviations.
        own = self._squared_error(self.expected)

        def limits(value: float, variance: float, down: float, up: float) -> Floats:
            parts = np.array([[variance / rows], [down / (rows + 1)], [up / (rows + 1)]])
            is_loss = self.name != "pearson"
            uncertainty = Uncertainty(parts[0], parts[1], parts[2], heavy_tail=is_loss)
            bounds = 0 if is_loss else -np.inf, np.inf
            return np.array(one_more_row(np.array([value]), uncertainty, sure, bounds)[:2])

        if self.name == "mae":
            found = self.expected * limits(1, pi / 2 - 1, -1, largest * sqrt(pi / 2) - 1)
        elif self.name == "pearson":
            effect = UNSEEN_SQUARE * largest**2 / 2
            found = np.tanh(limits(atanh(self.expected), 1, -effect, effect))
        elif self.name == "r2":
            effect = sqrt(1 - own) * largest**2
            found = 1 - own * limits(1, 4 * (1 - own), -effect, UNSEEN_SQUARE * effect)[::-1]
        else:
            found = own * limits(1, 2, -1, UNSEEN_SQUARE * largest**2 - 1)
            found = np.sqrt(found) if self.name == "rmse" else found
        return Interval(found[0], found[1], "")

    def paired(self, other: float, correlation: float) -> Gap:
        a, b = self.expected, other
        if self.name == "mae":
            together = sqrt(1 - correlation**2) + correlation * asin(correlation) - 1
            variance = (pi / 2 - 1) * (a * a + b * b) - 2 * a * b * together
        else:
            # The influence is a sum of the squares of the two errors and of the truth.
            own, others = self._squared_error(a), self._squared_error(b)
            factors = np.array([1, -1, 0.0])
            if self.name in ("rmse", "pearson"):
                factors /= 2 * np.array([a, b, 1])
            if self.name in ("r2", "pearson"):
                factors[2] = -factors[:2] @ [own, others]
            shared = correlation * sqrt(own * others)
            covariance = np.array([[own, shared, own], [shared, others, others], [own, others, 1]])
            variance = 2 * abs(float(factors @ covariance**2 @ factors))
        return Gap(variance, SEEN_SHARE * _LARGEST_EFFECT * sqrt(variance))

    def _squared_error(self, value: float) -> float:
        """For r2 and pearson, as a share of the truth's variance."""
        squares = {"mse": value, "r2": 1 - value, "pearson": 1 - value * value}
        return squares.get(self.name, value * value)
