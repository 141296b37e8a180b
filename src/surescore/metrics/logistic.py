"""Calibration slope and intercepts, by logistic regression on the risk's log odds."""

import numpy as np
from scipy.special import expit, log_expit, logit

from surescore.aliases import Floats
from surescore.cached import cached_property
from surescore.inference.one_more_row import Recipe
from surescore.metrics.metric import Metric
from surescore.metrics.row_reading import SlopeReading
from surescore.summaries.influence import row_influence
from surescore.summaries.model import Summaries
from surescore.summaries.sums import dot

_NEAREST_TO_CERTAIN = 0.0005


def _log_odds(summaries: Summaries) -> Floats:
    """A risk of exactly 0 or 1 was rounded, so it moves half way to the nearest that is not."""
    scores = summaries.scores.astype(np.float64)
    if summaries.model.scale == "logit":
        return scores
    doubt = np.minimum(scores, 1 - scores)
    least = min(doubt.min(where=doubt > 0, initial=1) / 2, _NEAREST_TO_CERTAIN)
    return np.where(doubt > 0, logit(scores), np.copysign(logit(least), scores - 0.5))


class LogisticReading(SlopeReading):
    """A coefficient of the logistic regression of the outcome on the log odds of the risk."""

    def __init__(self, metric: Metric, summaries: Summaries, slope: bool, which: int) -> None:
        self._happened, odds = summaries.rows.truth == summaries.positive, _log_odds(summaries)
        self._weight, self._which = summaries.masses, which
        ones = np.ones(len(odds))
        self._terms: Floats
        self._terms, self._offset = (
            (np.array([ones, odds]), 0 * odds) if slope else (ones[None], odds)
        )
        of_each = odds[self._happened], odds[~self._happened]
        fits = all(map(len, of_each))
        if fits and slope:
            fits = of_each[0].min() < of_each[1].max() and of_each[1].min() < of_each[0].max()
        self._coefficients = self._fit() if fits else np.full(len(self._terms), np.nan)
        super().__init__(metric, summaries, self._coefficients[which])

    def _linear(self, coefficients: Floats) -> Floats:
        linear: Floats = np.einsum("k,ki->i", coefficients, self._terms) + self._offset
        return linear

    def _information(self, risk: Floats) -> Floats:
        information: Floats = np.einsum(
            "ki,li->kl", self._terms * (self._weight * risk * (1 - risk)), self._terms
        )
        return information

    def _fit(self) -> Floats:
        """Newton's method, halving any step that does not raise the likelihood."""
        sign = np.where(self._happened, 1.0, -1.0)

        def likelihood(coefficients: Floats) -> float:
            return dot(self._weight, log_expit(sign * self._linear(coefficients)))

        coefficients = np.zeros(len(self._terms))
        reached = likelihood(coefficients)
        for _ in range(200):
            risk = expit(self._linear(coefficients))
            gradient = np.einsum("ki,i->k", self._terms, self._weight * (self._happened - risk))
            step = np.linalg.pinv(self._information(risk), 1e-18) @ gradient
            if (np.abs(step) <= 1e-9 * (1 + np.abs(coefficients))).all():
                coefficients += step
                return coefficients
            step *= min(1, 10 * (1 + np.abs(coefficients).max()) / np.abs(step).max())
            while (tried := likelihood(coefficients + step)) < reached * (1 + 1e-13):
                step /= 2
            coefficients, reached = coefficients + step, tried
        return np.full(len(coefficients), np.nan)

    @cached_property
    def _sensitivity(self) -> tuple[Floats, Floats, Floats]:
        """Each row's fitted risk, the coefficient's answer to its residual, and its leverage."""
        risk = np.nan_to_num(expit(self._linear(self._coefficients)))
        answers = np.linalg.pinv(self._information(risk), 1e-18) @ self._terms
        return risk, answers[self._which], (answers * self._terms).sum(axis=0) * risk * (1 - risk)

    def find_slopes(self) -> Floats:
        risk, answer, _ = self._sensitivity
        slopes: Floats = answer * (self._happened - risk)
        return slopes

    def recipe(self) -> Recipe:
        """One more row has any of the risks seen, and either outcome."""
        risk, answer, leverage = self._sensitivity
        rows = self.summaries.rows
        effects = [
            answer * (outcome - risk) * extra / (1 + leverage * extra)
            for outcome, extra in zip((1, 0), self.design.extra[self.summaries.sides], strict=True)
        ]
        # The sandwich runs low on few rows; leaving each out, and the model's own variance, do not.
        kept = np.maximum(1 - leverage * (1 if rows.weight is None else rows.weight), 0.1)
        variance = row_influence(self.row_slopes() / kept, rows, keep=False).variance()
        down, up = np.array([np.min(effects)]), np.array([np.max(effects)])
        return Recipe(variance, down, up, lean=0.5, law="normal")
