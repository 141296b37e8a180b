"""Calibration slope and intercepts, by logistic regression on the risk's log odds."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, logit

from surescore.aliases import Bools, Floats
from surescore.cached import cached_property
from surescore.engines.partitioned import collect, map_partitions, map_reduce, persist
from surescore.engines.regroup import entry
from surescore.inference.one_more_row import Recipe
from surescore.metrics.metric import Metric
from surescore.metrics.row_reading import SlopeReading
from surescore.summaries.influence import Influence, row_influence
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


class _Rows(NamedTuple):
    """The regression's rows, or those of one part."""

    happened: Bools
    odds: Floats
    weight: Floats
    slope: bool
    """Whether it is fitted, or held at 1."""

    @property
    def terms(self) -> Floats:
        ones = np.ones(len(self.odds))
        return np.array([ones, self.odds]) if self.slope else ones[None]

    def linear(self, coefficients: Floats) -> Floats:
        linear: Floats = coefficients[0] + self.odds * (coefficients[1] if self.slope else 1)
        return linear

    def sums(self, coefficients: Floats) -> tuple[float, Floats, Floats]:
        """The log likelihood, its gradient and the information."""
        sign, terms = np.where(self.happened, 1.0, -1.0), self.terms
        signed = sign * self.linear(coefficients)
        miss = expit(-signed)  # 1 - risk would lose the digits that billions of easy rows add up
        return (
            dot(self.weight, log_expit(signed)),
            np.einsum("ki,i->k", terms, self.weight * sign * miss),
            np.einsum("ki,li->kl", terms * (self.weight * miss * (1 - miss)), terms),
        )

    def sensitivity(self, coefficients: Floats, inverse: Floats, which: int) -> tuple[Floats, ...]:
        """Each row's fitted risk, the coefficient's answer to its residual, and its leverage."""
        risk, terms = np.nan_to_num(expit(self.linear(coefficients))), self.terms
        answers = np.einsum("kl,li->ki", inverse, terms)
        return risk, answers[which], (answers * terms).sum(axis=0) * risk * (1 - risk)

    def ranges(self) -> Floats:
        """For the positives and the negatives: the highest log odds, and minus the lowest."""
        sides = self.odds[self.happened], self.odds[~self.happened]
        return np.array([(one.max(initial=-np.inf), -one.min(initial=np.inf)) for one in sides])


class LogisticReading(SlopeReading):
    """A coefficient of the logistic regression of the outcome on the log odds of the risk."""

    def __init__(self, metric: Metric, summaries: Summaries, slope: bool, which: int) -> None:
        self._happened, self._which = summaries.rows.truth == summaries.positive, which
        odds = persist(_log_odds(summaries))
        self._rows = map_partitions(_Rows, self._happened, odds, summaries.total_weights, slope)
        fits = summaries.design.classes.rows.all()
        if fits and slope:
            highest, lowest = map_reduce(_Rows.ranges, self._rows, merge=np.maximum).T
            fits = (-lowest < highest[::-1]).all()
        unknown: tuple[Floats, Floats] = (
            np.full(1 + slope, np.nan),
            np.zeros((1 + slope, 1 + slope)),
        )
        self._coefficients, self._information = (self._fit(1 + slope) if fits else None) or unknown
        super().__init__(metric, summaries, self._coefficients[which])

    def _fit(self, size: int) -> tuple[Floats, Floats] | None:
        """Newton's method, halving any step that does not raise the likelihood."""
        coefficients = np.zeros(size)
        reached, gradient, information = map_reduce(_Rows.sums, self._rows, coefficients)
        for _ in range(200):
            step = np.linalg.pinv(information, 1e-18) @ gradient
            if (np.abs(step) <= 1e-9 * (1 + np.abs(coefficients))).all():
                return coefficients + step, map_reduce(_Rows.sums, self._rows, coefficients + step)[
                    2
                ]
            step *= min(1, 10 * (1 + np.abs(coefficients).max()) / np.abs(step).max())
            while (tried := map_reduce(_Rows.sums, self._rows, coefficients + step))[
                0
            ] < reached * (1 + 1e-13):
                step /= 2
            coefficients, (reached, gradient, information) = coefficients + step, tried
        return None

    @cached_property
    def _sensitivity(self) -> list[Floats]:
        inverse = np.linalg.pinv(self._information, 1e-18)
        found = map_partitions(
            _Rows.sensitivity, self._rows, self._coefficients, inverse, self._which
        )
        return [entry(found, at) for at in range(3)]

    def find_slopes(self) -> Floats:
        risk, answer, _ = self._sensitivity
        slopes: Floats = answer * (self._happened - risk)
        return slopes

    def find_influence(self, classic: bool) -> Influence:
        if classic:
            return super().find_influence(classic)
        # The sandwich runs low on few rows; leaving each out does not.
        rows, leverage = self.summaries.rows, self._sensitivity[2]
        kept = np.maximum(1 - leverage * (1 if rows.weight is None else rows.weight), 0.1)
        return row_influence(self.row_slopes() / kept, rows, self.summaries.keeps_influence)

    def recipe(self) -> Recipe:
        """One more row has any of the risks seen, and either outcome."""
        risk, answer, leverage = self._sensitivity
        # A group's rows seldom all have the most telling risk.
        extras = self.design.extra[self.summaries.sides] / np.sqrt(self.design.reach)
        effects = [
            answer * (outcome - risk) * extra / (1 + leverage * extra)
            for outcome, extra in zip((1, 0), extras, strict=True)
        ]
        ends = np.array(collect(lambda *both: (np.min(both), np.max(both)), *effects))
        down, up = ends[:, :1].min(axis=0), ends[:, 1:].max(axis=0)
        return Recipe(self.influence.variance(), down, up, lean=0.5, law="normal")
