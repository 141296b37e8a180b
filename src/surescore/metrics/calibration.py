"""Can the probabilities be taken at face value?"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import inf, pi, sqrt
from typing import Literal

import numpy as np
from scipy.special import expit, log_expit, logit, ndtr, softmax

from surescore.aliases import Bools, Floats, Ints
from surescore.inference.laws import Bounds, Confidence, Interval
from surescore.inference.one_more_row import Recipe, one_more_row
from surescore.metrics.lines import TwoClassMetric
from surescore.metrics.metric import Metric, Value
from surescore.metrics.row_reading import SlopeReading
from surescore.summaries.influence import row_influence
from surescore.summaries.model import Summaries
from surescore.summaries.score_table import threshold_scale
from surescore.summaries.sums import dot, sum_by

BINS = 10

_Needs = Literal["labels", "scores", "probabilities"]
_NEAREST_TO_CERTAIN = 0.0005
_SEPARATED = "the scores leave no overlap between {label} and the rest, or never vary"


def outcomes_and_risks(summaries: Summaries) -> tuple[Bools, Floats]:
    """For many classes: whether the top label is right, and its probability."""
    truth, scores = summaries.rows.truth, summaries.scores
    if scores.ndim == 1:
        return truth == summaries.positive, threshold_scale(summaries.model).astype(np.float64)
    if summaries.model.scale == "logit":
        scores = softmax(scores, axis=1)
    return scores.argmax(axis=1) == truth, scores.max(axis=1).astype(np.float64)


def _weights(summaries: Summaries) -> Floats:
    rows = summaries.rows
    return np.ones(len(rows.truth)) if rows.mass is None else rows.mass


def _log_odds(summaries: Summaries) -> Floats:
    """A risk of exactly 0 or 1 was rounded, so it moves half way to the nearest that is not."""
    scores = summaries.scores.astype(np.float64)
    if summaries.model.scale == "logit":
        return scores
    doubt = np.minimum(scores, 1 - scores)
    least = min(doubt.min(where=doubt > 0, initial=1) / 2, _NEAREST_TO_CERTAIN)
    return np.where(doubt > 0, logit(scores), np.copysign(logit(least), scores - 0.5))


@dataclass(frozen=True, kw_only=True)
class CalibrationMetric(TwoClassMetric):
    reading: Callable[["CalibrationMetric", Summaries], Value]
    ideal: float
    needs: _Needs = "probabilities"
    better: Literal["higher", "lower"] | None = None
    bounds: Bounds = (-inf, inf)
    averages: tuple[str, ...] = ()
    chance_text: str = "none: a model with no skill can be well calibrated"

    def read_two(self, summaries: Summaries) -> Value:
        return self.reading(self, summaries)


class LogisticReading(SlopeReading):
    """A coefficient of the logistic regression of the outcome on the log odds of the risk."""

    def __init__(
        self, metric: CalibrationMetric, summaries: Summaries, slope: bool, which: int
    ) -> None:
        self._happened, odds = summaries.rows.truth == summaries.positive, _log_odds(summaries)
        self._weight, self._which = _weights(summaries), which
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
        rows, positive = self.summaries.rows, self.summaries.positive or 0
        effects = [
            answer * (outcome - risk) * extra / (1 + leverage * extra)
            for outcome, extra in (
                (1, self.design.extra[positive]),
                (0, self.design.extra[1 - positive]),
            )
        ]
        # The sandwich runs low on few rows; leaving each out, and the model's own variance, do not.
        kept = np.maximum(1 - leverage * (1 if rows.weight is None else rows.weight), 0.1)
        variance = row_influence(self.row_slopes() / kept, rows, keep=False).variance()
        down, up = np.array([np.min(effects)]), np.array([np.max(effects)])
        return Recipe(variance, down, up, lean=0.5, law="normal")


class ObservedExpectedReading(SlopeReading):
    def __init__(self, metric: CalibrationMetric, summaries: Summaries) -> None:
        self._happened, self._risk = outcomes_and_risks(summaries)
        self._expected = np.float64(dot(self._risk, _weights(summaries)))
        observed = summaries.design.classes.weight[summaries.positive or 0]
        super().__init__(metric, summaries, observed / self._expected if self._expected else np.nan)

    def find_slopes(self) -> Floats:
        slopes: Floats = (self._happened - self.value * self._risk) / self._expected
        return slopes

    def recipe(self) -> Recipe:
        positive = self.summaries.positive or 0
        event, miss = (
            self.design.extra[positive],
            self.design.extra[1 - positive] * self._risk.max(),
        )
        down = -self.value * miss / (self._expected + miss)
        return Recipe(
            self.influence.variance(), down, np.array([event / self._expected]), law="gamma"
        )


class EceReading(SlopeReading):
    def __init__(self, metric: Metric, summaries: Summaries) -> None:
        happened, self._risk = outcomes_and_risks(summaries)
        self._bin: Ints = np.minimum((self._risk * BINS).astype(np.intp), BINS - 1)
        self._miss = (happened - self._risk) / summaries.design.total
        self._gaps = sum_by(self._bin, self._miss * _weights(summaries), BINS)
        super().__init__(metric, summaries, min(np.abs(self._gaps).sum(), 1))

    def find_slopes(self) -> Floats:
        slopes: Floats = np.sign(self._gaps).take(self._bin) * self._miss
        return slopes - self.value / self.design.total

    @cached_property
    def _errors(self) -> Floats:
        """Each bin's standard error: as seen, or as its risks promise, whichever is larger."""
        rows, total = self.summaries.rows, self.design.total
        squared = 1.0 if rows.squared_mass is None else rows.squared_mass
        spreads = self._miss**2, self._risk * (1 - self._risk) / total**2
        variances = [sum_by(self._bin, each * squared, BINS) for each in spreads]
        if rows.group is not None:
            sums = sum_by(
                rows.group * np.int64(BINS) + self._bin,
                self._miss * _weights(self.summaries),
                rows.n_groups * BINS,
            )
            variances.append(sums.reshape(-1, BINS).var(axis=0, ddof=1) * rows.n_groups)
        errors: Floats = np.sqrt(np.max(variances, axis=0))
        return errors

    @cached_property
    def _most_bias(self) -> float:
        """Noise only ever adds to a gap's size, and adds most where the true gap is small."""
        errors = self._errors[self._errors > 0]
        least = np.maximum(np.abs(self._gaps[self._errors > 0]) / errors - 1.5, 0)
        return 2 * dot(errors, np.exp(-least * least / 2) / sqrt(2 * pi) - least * ndtr(-least))

    def bias(self) -> float:
        return self._most_bias / 2

    def recipe(self) -> Recipe:
        part = self.extra_part
        variance = np.maximum(self.influence.variance(), dot(self._errors, self._errors) / 2)
        half = self.bias()
        return Recipe(
            variance,
            -self.value * part,
            (1 - self.value) * part,
            half,
            law="normal",
            padding=(half, half),
        )

    def classic_interval(self, sure: Confidence) -> Interval:
        """The delta method ignores the bias, and so never holds a true value of zero."""
        return one_more_row(self.value, self.recipe(), sure, self.bounds)

    def takes_classic_test(self, method: str) -> bool:
        return False


@dataclass(frozen=True, kw_only=True)
class EceMetric(Metric):
    def read(self, summaries: Summaries) -> Value:
        return EceReading(self, summaries)


def spiegelhalter(summaries: Summaries) -> float:
    """The z statistic of the test that plain rows' risks are the true ones."""
    happened, risk = outcomes_and_risks(summaries)
    tilt = (1 - 2 * risk) * _weights(summaries)
    return float(
        dot(happened - risk, tilt) / np.sqrt(dot(tilt, (1 - 2 * risk) * risk * (1 - risk)))
    )


ece = EceMetric(
    name="ece",
    doc="Expected calibration error: the mean gap between the risk and how often it came true.\n\n"
    "Over 10 bins of equal width, the last of which includes 1; for many classes, of the top "
    "label. Noise alone makes it positive, which the lower limit allows for.",
    needs="probabilities",
    better="lower",
    chance_text=CalibrationMetric.chance_text,
)
calibration_slope = CalibrationMetric(
    name="calibration_slope",
    doc="1 is ideal; under 1 the risks are too extreme, over 1 too timid.\n\n"
    "The slope of a logistic regression of the outcome on the log odds of the risk.",
    reading=lambda metric, summaries: LogisticReading(metric, summaries, slope=True, which=1),
    ideal=1,
    undefined=_SEPARATED,
)
calibration_intercept = CalibrationMetric(
    name="calibration_intercept",
    doc="0 is ideal; under 0 the risks are too high on the whole, over 0 too low.\n\n"
    "The shift in log odds that fits best with the slope held at 1.",
    reading=lambda metric, summaries: LogisticReading(metric, summaries, slope=False, which=0),
    ideal=0,
)
calibration_intercept_joint = CalibrationMetric(
    name="calibration_intercept_joint",
    doc="The intercept that goes with calibration_slope, when both are fitted together.",
    reading=lambda metric, summaries: LogisticReading(metric, summaries, slope=True, which=0),
    ideal=0,
    undefined=_SEPARATED,
)
observed_expected = CalibrationMetric(
    name="observed_expected",
    doc="The positives that there were, over those that the risks foretold. 1 is ideal.",
    reading=ObservedExpectedReading,
    ideal=1,
    bounds=(0.0, inf),
    undefined="every risk of {label} is 0",
)
