"""Calibration slope and intercepts, by logistic regression on the risk's log odds."""

from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, logit

from surescore.aliases import Bools, Floats
from surescore.engines.partitioned import collect, map_partitions, map_reduce, persist
from surescore.engines.regroup import entry
from surescore.statistics.by_row import from_rows
from surescore.statistics.statistic import Statistic, WorstCase, once
from surescore.summaries.groups import group_sums
from surescore.summaries.influence import Influence, row_influence
from surescore.summaries.model import Summaries
from surescore.summaries.sums import dot

_NEAREST_TO_CERTAIN = 0.0005
_MOST_LEVERAGE = 0.9  # At 1, a fit without that row or group does not exist.


def _log_odds(summaries: Summaries) -> Floats:
    """A risk of exactly 0 or 1 was rounded, so it moves half way to the nearest that is not."""
    scores = summaries.scores.astype(np.float64)
    if summaries.model.scale == "logit":
        return scores
    doubt = np.minimum(scores, 1 - scores)
    least = min(doubt.min(where=doubt > 0, initial=1) / 2, _NEAREST_TO_CERTAIN)
    return np.where(doubt > 0, logit(scores), np.copysign(logit(least), scores - 0.5))


class _Regression(NamedTuple):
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


def logistic_coefficient(summaries: Summaries, *, slope: bool, which: int) -> Statistic:
    """The intercept (0) or slope (1) of the outcome's regression on the log odds of the risk.

    Unless `slope` is set, the slope is held at 1.
    """
    rows, design, size = summaries.rows, summaries.design, 1 + slope
    happened, odds = rows.truth == summaries.positive, persist(_log_odds(summaries))
    regression = map_partitions(_Regression, happened, odds, summaries.total_weights, slope)
    fits = design.classes.rows.all()
    if fits and slope:
        highest, lowest = map_reduce(_Regression.ranges, regression, merge=np.maximum).T
        fits = (-lowest < highest[::-1]).all()
    unknown: tuple[Floats, Floats] = np.full(size, np.nan), np.zeros((size, size))
    coefficients, information = (_fit(regression, size) if fits else None) or unknown

    @once
    def sensitivity() -> list[Floats]:
        inverse = np.linalg.pinv(information, 1e-18)
        found = map_partitions(_Regression.sensitivity, regression, coefficients, inverse, which)
        return [entry(found, at) for at in range(3)]

    def sandwich() -> Floats:
        risk, answer, _ = sensitivity()
        values: Floats = answer * (happened - risk)
        return values

    def worst_case() -> WorstCase:
        """One more row has any of the risks seen, and either outcome."""
        risk, answer, leverage = sensitivity()
        strata = design.against_rest(np.array(summaries.sides[:1]))
        effects = [
            answer * (outcome - risk) * weight / (1 + leverage * weight)
            for outcome, weight in zip((1, 0), strata.typical_weight[0], strict=True)
        ]
        ends = np.array(collect(lambda *both: [(e.min(), e.max()) for e in both], *effects))
        fall, rise = ends[..., 0].min(axis=0)[None], ends[..., 1].max(axis=0)[None]
        return WorstCase(fall, rise, strata, extreme=True)

    statistic = from_rows(summaries, coefficients[which], (-inf, inf), sandwich, worst_case)

    def influence() -> Influence:
        """The sandwich runs low on few rows; leaving each row or group out does not."""
        leverage = sensitivity()[2]
        own = np.minimum(leverage * (1 if rows.weight is None else rows.weight), _MOST_LEVERAGE)
        summed = row_influence(statistic.by_row() / (1 - own), rows, summaries.keeps_influence)
        if rows.group is None:
            return summed
        of_groups = group_sums(rows, leverage * summaries.total_weights)
        of_groups = np.minimum(of_groups, _MOST_LEVERAGE)
        by_group = statistic.classic_influence().jackknifed(of_groups, len(of_groups))
        return replace(summed, groups=by_group.groups)

    return replace(statistic, influence=once(influence))


def _fit(regression: _Regression, size: int) -> tuple[Floats, Floats] | None:
    """The coefficients and their information, by Newton's method with step halving."""

    def sums(coefficients: Floats) -> tuple[float, Floats, Floats]:
        return map_reduce(_Regression.sums, regression, coefficients)

    coefficients = np.zeros(size)
    reached, gradient, information = sums(coefficients)
    for _ in range(200):
        step = np.linalg.pinv(information, 1e-18) @ gradient
        if (np.abs(step) <= 1e-9 * (1 + np.abs(coefficients))).all():
            return coefficients + step, sums(coefficients + step)[2]
        step *= min(1, 10 * (1 + np.abs(coefficients).max()) / np.abs(step).max())
        while (tried := sums(coefficients + step))[0] < reached * (1 + 1e-13):
            step /= 2
        coefficients, (reached, gradient, information) = coefficients + step, tried
    return None
