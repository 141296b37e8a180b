"""What acting on a threshold costs and gains."""

from dataclasses import dataclass
from math import inf

import numpy as np

from surescore.aliases import Floats
from surescore.engines.partitioned import map_partitions
from surescore.inference.distributions import Bounds
from surescore.inference.one_more_row import Recipe
from surescore.metrics.mean_reading import MeanReading
from surescore.metrics.metric import Metric, Reading, Value
from surescore.summaries.model import Summaries
from surescore.summaries.sums import sum_by


class PayoffReading(MeanReading):
    """The mean of what each row's decision pays."""

    gap_fades = False  # Decisions differ in whole rows.

    def __init__(
        self, metric: Metric, summaries: Summaries, payoffs: Floats, stakes: Floats
    ) -> None:
        """`stakes` is, for each class, the payoff furthest from 0 that one of its rows can have."""
        super().__init__(metric, summaries, summaries.mean_of(payoffs))
        self._stakes = stakes
        self._parts = self.design.extra / (self.design.total + self.design.extra)

    def recipe(self) -> Recipe:
        changes = (np.array([self._stakes, 0 * self._stakes]) - self.value) * self._parts
        spread = self.recipe_between(0, 0)
        return spread._replace(down=np.array([changes.min()]), up=np.array([changes.max()]))

    def unseen_gap(self, other: Reading) -> float:
        return float(np.abs(self._stakes * self._parts).max() / self.extra_part)


class CostReading(PayoffReading):
    def __init__(self, metric: Metric, summaries: Summaries) -> None:
        rows = summaries.rows
        assert rows.costs is not None
        self._totals = sum_by(
            rows.truth, rows.costs * (1 if rows.total_weight is None else rows.total_weight), 2
        )
        dearest = np.array([rows.costs.max(where=rows.truth == code, initial=0) for code in (0, 1)])
        super().__init__(
            metric, summaries, rows.costs * (summaries.answered(None) != rows.truth), dearest
        )

    def chance(self) -> Floats:
        return np.array([self._totals.min() / self.design.total])

    def recipe(self) -> Recipe:
        return super().recipe()._replace(law="gamma")


class NetBenefitReading(PayoffReading):
    def __init__(self, metric: Metric, summaries: Summaries) -> None:
        risk, positive = summaries.model.threshold, summaries.positive
        assert risk is not None
        self._odds = risk / (1 - risk) if 0 <= risk < 1 else np.nan
        gains = np.where(np.arange(2) == positive, 1.0, -self._odds)
        treated = summaries.answered(None) == positive
        super().__init__(
            metric, summaries, map_partitions(gains.take, summaries.rows.truth) * treated, gains
        )

    @property
    def bounds(self) -> Bounds:
        return (-self._odds if self._odds > 0 else 0.0), 1.0

    def chance(self) -> Floats:
        return np.array([np.maximum((self._stakes * self.design.shares).sum(), 0)])


@dataclass(frozen=True, kw_only=True)
class DecisionMetric(Metric):
    reading: type[CostReading | NetBenefitReading]

    def read(self, summaries: Summaries) -> Value:
        return self.reading(self, summaries)


@dataclass(frozen=True, kw_only=True)
class ThresholdMetric(Metric):
    def read(self, summaries: Summaries) -> Value:
        used = Value(self, summaries)
        used.value = np.array([summaries.model.threshold], np.float64)
        return used


net_benefit = DecisionMetric(
    name="net_benefit",
    doc="The true positives per row, less the false ones weighed by the threshold's odds.\n\n"
    "(TP - FP x t / (1 - t)) / n, at the threshold t. It needs probabilities.",
    reading=NetBenefitReading,
    setting="risk_threshold",
    bounds=(-inf, 1.0),
    chance_text="the better of treating all and treating none",
    undefined="the threshold is not a risk under 1",
)
cost = DecisionMetric(
    name="cost",
    doc="What the errors cost, on average for each row.",
    reading=CostReading,
    setting="cost",
    better="lower",
    bounds=(0.0, inf),
    chance_text="the cheaper of flagging every row and flagging none",
)
threshold = ThresholdMetric(
    name="threshold",
    doc="The score from which up a row is predicted positive.\n\n"
    "A decision, so it has no interval.",
    setting="threshold",
    has_interval=False,
    better=None,
    bounds=(-inf, inf),
    chance_text="none",
)
