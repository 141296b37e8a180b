"""Can the probabilities be taken at face value?"""

from dataclasses import dataclass
from math import inf

from surescore.aliases import Bounds
from surescore.metrics.metric import Better, Needs, SummaryMetric, TwoClassMetric, declare
from surescore.statistics.scores.calibration import calibration_error, observed_over_expected
from surescore.statistics.scores.logistic import logistic_coefficient
from surescore.statistics.statistic import Statistic
from surescore.summaries.model import Summaries

_SEPARATED = "the scores leave no overlap between {label} and the rest, or never vary"


@dataclass(frozen=True, kw_only=True)
class CalibrationMetric(TwoClassMetric):
    ideal: float
    needs: Needs = "probabilities"
    better: Better = None
    bounds: Bounds = (-inf, inf)
    averages: tuple[str, ...] = ()
    chance_text: str = "none: a model with no skill can be well calibrated"


@declare(
    SummaryMetric,
    needs="probabilities",
    better="lower",
    size_biased=True,
    chance_text=CalibrationMetric.chance_text,
)
def ece(summaries: Summaries) -> Statistic:
    """Expected calibration error: the mean gap between the risk and how often it came true.

    Over 10 bins of equal width, the last of which includes 1; for many classes, of the top label.
    Noise alone makes it positive, which the lower limit allows for.
    """
    return calibration_error(summaries)


@declare(CalibrationMetric, ideal=1, undefined=_SEPARATED)
def calibration_slope(summaries: Summaries) -> Statistic:
    """1 is ideal; under 1 the risks are too extreme, over 1 too timid.

    The slope of a logistic regression of the outcome on the log odds of the risk.
    """
    return logistic_coefficient(summaries, slope=True, which=1)


@declare(CalibrationMetric, ideal=0)
def calibration_intercept(summaries: Summaries) -> Statistic:
    """0 is ideal; under 0 the risks are too high on the whole, over 0 too low.

    The shift in log odds that fits best with the slope held at 1.
    """
    return logistic_coefficient(summaries, slope=False, which=0)


@declare(CalibrationMetric, ideal=0, undefined=_SEPARATED)
def calibration_intercept_joint(summaries: Summaries) -> Statistic:
    """The intercept that goes with calibration_slope, when both are fitted together."""
    return logistic_coefficient(summaries, slope=True, which=0)


@declare(CalibrationMetric, ideal=1, bounds=(0.0, inf), undefined="every risk of {label} is 0")
def observed_expected(summaries: Summaries) -> Statistic:
    """The positives that there were, over those that the risks foretold. 1 is ideal."""
    return observed_over_expected(summaries)
