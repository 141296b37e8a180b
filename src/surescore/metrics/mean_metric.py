"""The mean of any number for each row, as a metric."""

from dataclasses import dataclass
from math import inf

from surescore.inference.distributions import Bounds, Confidence
from surescore.inference.one_more_row import Recipe
from surescore.metrics.mean_reading import MeanReading
from surescore.metrics.metric import Metric, Reading
from surescore.summaries.means import Forecast
from surescore.summaries.model import Summaries


@dataclass(frozen=True, kw_only=True)
class MeanMetric(Metric):
    def read(self, summaries: Summaries) -> Reading:
        return NumberReading(self, summaries, summaries.loss(Forecast.as_given))


class NumberReading(MeanReading):
    """One more row is as extreme as any seen. Numbers that are only 0 and 1 make a share."""

    @property
    def _is_share(self) -> bool:
        if not {self.mean.smallest, self.mean.largest} <= {0.0, 1.0}:
            return False
        return self.summaries.loss(Forecast.is_fraction).largest == 0

    @property
    def bounds(self) -> Bounds:
        return (0.0, 1.0) if self._is_share else (-inf, inf)

    def confidence(self, level: float) -> Confidence:
        return super().confidence(level) if self._is_share else self.classic_confidence(level)

    @property
    def fade(self) -> float:
        """Student's law already allows for few rows."""
        return float(self._is_share)

    def unseen_gap(self, other: Reading) -> float:
        return float(self._is_share)

    def recipe(self) -> Recipe:
        if self._is_share:
            return self.recipe_between(0.0, 1.0)
        return self.recipe_between(self.mean.smallest, self.mean.largest)._replace(law="normal")


MEAN = MeanMetric(
    name="mean",
    doc="The mean of a number for each row.",
    chance_text="none",
    needs="scores",
    better=None,
    bounds=(-inf, inf),
)
