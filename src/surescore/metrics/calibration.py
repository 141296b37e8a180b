"""Can the probabilities be taken at face value?"""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, pi, sqrt

import numpy as np
from scipy.special import ndtr, softmax

from surescore.aliases import Bools, Floats, Ints
from surescore.cached import cached_property
from surescore.engines.partitioned import map_partitions, map_reduce
from surescore.engines.regroup import entry
from surescore.inference.distributions import Bounds, Confidence, Interval
from surescore.inference.one_more_row import Recipe
from surescore.metrics.difference import Difference
from surescore.metrics.lines import TwoClassMetric
from surescore.metrics.logistic import LogisticReading
from surescore.metrics.metric import Better, Metric, Needs, Value
from surescore.metrics.row_reading import SlopeReading
from surescore.summaries.groups import GroupCells, group_cells
from surescore.summaries.model import Summaries
from surescore.summaries.ranking.score_table import threshold_scale
from surescore.summaries.sums import dot, sum_by

BINS = 10

_SEPARATED = "the scores leave no overlap between {label} and the rest, or never vary"


def outcomes_and_risks(summaries: Summaries) -> tuple[Bools, Floats]:
    """For many classes: whether the top label is right, and its probability."""
    truth, scores = summaries.rows.truth, summaries.scores
    if scores.ndim == 1:
        return truth == summaries.positive, threshold_scale(summaries.model).astype(np.float64)
    both = map_partitions(_top_label, truth, scores, summaries.model.scale == "logit")
    return entry(both, 0), entry(both, 1)


def _top_label(truth: Ints, scores: Floats, logits: bool) -> tuple[Bools, Floats]:
    scores = softmax(scores, axis=1) if logits else scores
    return scores.argmax(axis=1) == truth, scores.max(axis=1).astype(np.float64)


@dataclass(frozen=True, kw_only=True)
class CalibrationMetric(TwoClassMetric):
    reading: Callable[["CalibrationMetric", Summaries], Value]
    ideal: float
    needs: Needs = "probabilities"
    better: Better = None
    bounds: Bounds = (-inf, inf)
    averages: tuple[str, ...] = ()
    chance_text: str = "none: a model with no skill can be well calibrated"

    def read_two(self, summaries: Summaries) -> Value:
        return self.reading(self, summaries)


class ObservedExpectedReading(SlopeReading):
    def __init__(self, metric: CalibrationMetric, summaries: Summaries) -> None:
        self._happened, self._risk = outcomes_and_risks(summaries)
        self._expected = np.float64(dot(self._risk, summaries.total_weights))
        observed = summaries.design.classes.weight[summaries.sides[0]]
        super().__init__(metric, summaries, observed / self._expected if self._expected else np.nan)

    def find_slopes(self) -> Floats:
        slopes: Floats = (self._happened - self.value[0] * self._risk) / self._expected
        return slopes

    def recipe(self) -> Recipe:
        event, miss = self.design.extra[self.summaries.sides] * (1, self._risk.max())
        down = -self.value * miss / (self._expected + miss)
        return Recipe(
            self.influence.variance(), down, np.array([event / self._expected]), law="gamma"
        )


class EceReading(SlopeReading):
    def __init__(self, metric: Metric, summaries: Summaries) -> None:
        happened, self._risk = outcomes_and_risks(summaries)
        self._bin: Ints = np.minimum((self._risk * BINS).astype(np.intp), BINS - 1)
        self._miss = (happened - self._risk) / summaries.design.total
        self._gaps = sum_by(self._bin, self._miss * summaries.total_weights, BINS)
        super().__init__(metric, summaries, min(np.abs(self._gaps).sum(), 1))

    def find_slopes(self) -> Floats:
        slopes: Floats = map_partitions(np.take, np.sign(self._gaps), self._bin) * self._miss
        return slopes - float(self.value[0]) / self.design.total

    @cached_property
    def _errors(self) -> Floats:
        """Each bin's standard error: as seen, or as its risks promise, whichever is larger."""
        rows = self.summaries.rows
        squared = 1.0 if rows.squared_weight is None else rows.squared_weight
        spreads = self._miss**2, self._risk * (1 - self._risk) / self.design.total**2
        variances = [sum_by(self._bin, one * squared, BINS) for one in spreads]
        if rows.group is not None and rows.n_groups > 1:
            mean = self._gaps / rows.n_groups

            def spread(found: GroupCells) -> tuple[Floats, Floats]:
                squares = (found.weight - mean.take(found.cell)) ** 2
                return sum_by(found.cell, squares, BINS), sum_by(found.cell, None, BINS)

            misses = self._miss * self.summaries.total_weights
            squares, present = map_reduce(spread, group_cells(rows, self._bin, BINS, misses))
            squares += (rows.n_groups - present) * mean**2
            variances.append(squares * rows.n_groups / (rows.n_groups - 1))
        errors: Floats = np.sqrt(np.max(variances, axis=0))
        return errors

    @cached_property
    def _most_bias(self) -> float:
        """Noise only ever adds to a gap's size, and adds most where the true gap is small."""
        errors = self._errors[self._errors > 0]
        least = np.maximum(np.abs(self._gaps[self._errors > 0]) / errors - 1, 0)
        return 2 * dot(errors, np.exp(-least * least / 2) / sqrt(2 * pi) - least * ndtr(-least))

    def bias(self) -> float:
        return self._most_bias / 2

    def recipe(self) -> Recipe:
        part = self.extra_part
        variance = np.maximum(self.influence.variance(), dot(self._errors, self._errors) / 2)
        half = self.bias()
        return Recipe(
            variance,
            -np.minimum(self.value, part),
            (1 - self.value) * part,
            half,
            law="normal",
            padding=(half, half),
        )

    def paired_extra_row(self, difference: Difference) -> tuple[Floats, Floats]:
        """The biases are only guessed, so the interval allows for their being equal."""
        _, step = super().paired_extra_row(difference)
        step = np.hypot(step, self.bias() - difference.second.bias())
        return -step, step

    def classic_interval(self, sure: Confidence) -> Interval:
        """The delta method ignores the bias, and so never holds a true value of zero."""
        return self.default_interval(sure)

    def takes_classic_test(self, method: str) -> bool:
        return False


@dataclass(frozen=True, kw_only=True)
class EceMetric(Metric):
    def read(self, summaries: Summaries) -> Value:
        return EceReading(self, summaries)


def spiegelhalter(summaries: Summaries) -> float:
    """The z statistic of the test that plain rows' risks are the true ones."""
    happened, risk = outcomes_and_risks(summaries)
    tilt = (1 - 2 * risk) * summaries.total_weights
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
    size_biased=True,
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
