"""Metrics at the threshold that just meets a floor, and the ROC area up to one."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Literal

import numpy as np

from surescore.aliases import Floats
from surescore.inference.laws import Bounds, Confidence, Interval
from surescore.inference.one_more_row import Recipe
from surescore.metrics import labels
from surescore.metrics.count_reading import known
from surescore.metrics.lines import TwoClassMetric
from surescore.metrics.metric import Metric, Reading, Value
from surescore.metrics.operating import Candidates, Floor
from surescore.metrics.row_reading import SlopeReading
from surescore.summaries.areas import per_row
from surescore.summaries.model import Summaries
from surescore.summaries.score_table import ScoreTable

_Needs = Literal["labels", "scores", "probabilities"]


@dataclass(frozen=True, kw_only=True)
class AtFloor(TwoClassMetric):
    target: Metric | None
    """None for the threshold itself."""
    floor: Floor
    needs: _Needs = "scores"
    chance_text: str = "scores that are independent of the truth"

    def read_two(self, summaries: Summaries) -> Value:
        table = summaries.score_table
        candidates = Candidates(table.scores, *table.by_class(summaries.rows.mass))
        chosen = self.floor.choose(candidates) if summaries.design.classes.rows.all() else None
        if self.target is not None:
            return FloorReading(self, summaries, candidates, chosen)
        threshold = Value(self, summaries)
        threshold.value = np.array([np.nan if chosen is None else candidates.threshold(chosen)])
        return threshold


def at_floor(name: str, target: Metric | None, floor: Floor) -> AtFloor:
    return AtFloor(
        name=name,
        doc=f"{'The' if target is None else target.name + ' at the'} threshold that just meets "
        f"{floor}.\n\nAny label metric works on either side of the @. There is no interpolation. "
        "The interval allows for the threshold being found on the same rows.",
        target=target,
        floor=floor,
        better=target.better if target else None,
        bounds=target.bounds if target else (-inf, inf),
        averages=("macro", "weighted") if target else (),
        has_interval=target is not None,
        undefined=f"no threshold meets {floor} for {{label}}, or the metric is undefined there",
    )


class FloorReading(SlopeReading):
    """The target is unsure in itself, and so is the place where the floor is met."""

    def __init__(
        self, metric: AtFloor, summaries: Summaries, candidates: Candidates, chosen: int | None
    ) -> None:
        assert metric.target is not None
        self._target, self._floor = metric.target, metric.floor
        self._candidates, self._chosen = candidates, chosen or 0
        self._targets = candidates.values(metric.target)
        super().__init__(metric, summaries, np.nan if chosen is None else self._targets[chosen])

    def chance(self) -> Floats:
        # On the diagonal, every share of the rows flagged is the same share of each class.
        shares = self.design.shares[
            [self.summaries.positive or 0, 1 - (self.summaries.positive or 0)]
        ]
        diagonal = Candidates(np.zeros(1000), *(np.full(1000, each) for each in shares))
        chosen = self._floor.choose(diagonal)
        return np.array([np.nan if chosen is None else diagonal.values(self._target)[chosen]])

    def _held_at(self, candidate: int) -> Summaries:
        table = self.summaries.score_table
        flagged = (table.scores >= self._candidates.threshold(candidate)).take(table.place)
        return self.summaries.beside(
            replace(self.summaries.rows, truth=table.positive.view(np.uint8)),
            replace(self.summaries.model, predicted=flagged.view(np.uint8)),
        )

    @cached_property
    def _there(self) -> tuple[Reading, Reading]:
        """The target and the floor's metric with the threshold held fixed."""
        fixed = self._held_at(self._chosen)
        target, floor = self._target.read(fixed), self._floor.metric.read(fixed)
        assert isinstance(target, Reading)
        assert isinstance(floor, Reading)
        return target, floor

    @cached_property
    def _beyond(self) -> Value:
        """The floor's metric one step further down. The floor itself lies between the two."""
        return self._floor.metric.read(self._held_at(min(self._chosen + 1, len(self._targets) - 1)))

    def _window(self, level: float) -> list[int]:
        """The candidates chosen if the floor's metric were at either end of its interval."""
        margins = [
            [abs(end - floor.value)[floor.shown][0] for end in floor.interval("auto", level)[:2]]
            for floor in (self._there[1], self._beyond)
        ]
        worse, better = np.nan_to_num(margins, posinf=inf).max(axis=0).tolist()
        if self._floor.comparison == "<=":
            worse, better = better, worse
        strict, loose = (self._floor.choose(self._candidates, each) for each in (worse, -better))
        safest = len(self._targets) - 1 if self._floor.objective is labels.specificity else 0
        return [safest if strict is None else strict, self._chosen if loose is None else loose]

    def find_slopes(self) -> Floats:
        """The target's slopes, less the floor's at the rate at which they are traded."""
        target, floor = self._there
        window = self._window(0.95)
        floors = self._candidates.values(self._floor.metric)[window]
        floors = np.where(np.isnan(floors), floor.value[floor.shown], floors)
        rate = known(np.diff(self._targets[window]) / np.diff(floors))
        slopes: Floats = target.row_slopes() - rate * floor.row_slopes()
        return slopes - np.average(slopes, weights=self.summaries.rows.mass)

    def recipe(self) -> Recipe:
        target = self._there[0]
        own = target.recipe()
        return Recipe(self.influence.variance(), own.down[target.shown], own.up[target.shown])

    def unseen_gap(self, other: Reading) -> float:
        """Two thresholds seldom meet a floor alike, so a whole row's effect does not fade."""
        return super().unseen_gap(other) * self.unfaded

    def default_interval(self, sure: Confidence) -> Interval:
        target = self._there[0]
        low, high, method = target.default_interval(sure)
        moved = self._targets[self._window(sure.level)] - self.value
        moved = np.append(np.nan_to_num(moved, posinf=inf), 0)
        below = np.hypot(self.value - low[target.shown], moved.min())
        above = np.hypot(high[target.shown] - self.value, moved.max())
        # The window follows the curve's bends; the slopes know that the two errors are correlated.
        margin = sure.quantile * np.sqrt(self.influence.variance())
        low = np.fmax(self.value - np.maximum(below, margin), self.bounds[0])
        return Interval(
            low, np.fmin(self.value + np.maximum(above, margin), self.bounds[1]), method
        )


@dataclass(frozen=True, kw_only=True)
class PartialArea(TwoClassMetric):
    floor: Floor
    standardized: bool
    needs: _Needs = "scores"
    chance_text: str = "the area under the diagonal; standardized, 0.5"

    def read_two(self, summaries: Summaries) -> Value:
        return PartialAreaReading(self, summaries)


def partial_area(name: str, floor: Floor, *, standardized: bool) -> PartialArea:
    width = 1 - floor.limit
    least = width * width / 2
    return PartialArea(
        name=name,
        doc=f"The area under the ROC curve where {floor}"
        + (", rescaled so that no skill is 0.5 and perfect is 1." if standardized else ".")
        + "\n\nThe floor is on specificity or recall. partial_auc is the area itself; "
        "partial_auc_standardized is McClish's form, which scikit-learn's max_fpr gives.",
        floor=floor,
        standardized=standardized,
        bounds=((1 - least / (width - least)) / 2, 1.0) if standardized else (0.0, width),
    )


class PartialAreaReading(SlopeReading):
    """With a floor on recall, the classes change places and the scores change sign."""

    def __init__(self, metric: PartialArea, summaries: Summaries) -> None:
        self._width = width = 1 - metric.floor.limit
        table = summaries.score_table
        if metric.floor.metric is labels.recall:
            table = ScoreTable(table.scores, len(table.scores) - 1 - table.place, ~table.positive)
        self._table = table
        self._weights = table.by_class(summaries.rows.mass)
        self._rise, self._run = (each / each.sum() for each in self._weights)
        # The part of each step of the curve that lies within the floor, and the width left after.
        start = self._run.cumsum() - self._run
        self._left = np.maximum(width - start, 0)
        self._within = np.where(self._run > 0, self._left / self._run, np.sign(self._left)).clip(
            0, 1
        )
        self._of_positives = self._within * (self._left - self._within * self._run / 2)
        self._area = float((self._rise * self._of_positives).sum())
        floor, ceiling = metric.bounds
        self._scale = (ceiling - floor) / width
        super().__init__(
            metric, summaries, np.clip(floor + self._area * self._scale, floor, ceiling)
        )

    @property
    def bounds(self) -> Bounds:
        return self.metric.bounds

    def chance(self) -> Floats:
        return np.array([self.bounds[0] + self._width**2 / 2 * self._scale])

    def find_slopes(self) -> Floats:
        """A negative costs the positives that it pushes beyond it, up to the floor."""
        table, within = self._table, self._within
        gained = self._rise * within
        of_negatives = -within * (gained.sum() - gained.cumsum() + gained / 2)
        of_negatives -= (self._run * of_negatives).sum()
        squares = table.by_class(self.summaries.rows.squared_mass)
        positive, negative = (
            self._scale * per_row(weight.sum(), squared.sum())
            for weight, squared in zip(self._weights, squares, strict=True)
        )
        by_class = np.column_stack(
            [of_negatives * negative, (self._of_positives - self._area) * positive]
        )
        return by_class.ravel().take(2 * table.place + table.positive)

    def recipe(self) -> Recipe:
        """One more positive is found or not; one more negative takes a share of the width."""
        extra = self.design.extra[
            self.summaries.rows.truth[
                [self._table.positive.argmax(), self._table.positive.argmin()]
            ]
        ]
        positives, negatives = (each.sum() for each in self._weights)
        part = max(
            extra[0] / (positives + extra[0]), extra[1] / (negatives * self._width + extra[1])
        )
        floor, ceiling = self.bounds
        variance = self.influence.variance()
        return Recipe(
            variance, (floor - self.value) * part, (ceiling - self.value) * part, lean=0.5
        )


_HIGH_SPECIFICITY = Floor(labels.specificity, ">=", 0.9)
recall_at_specificity = at_floor(f"recall@{_HIGH_SPECIFICITY}", labels.recall, _HIGH_SPECIFICITY)
partial_auc = partial_area(
    f"partial_auc@{_HIGH_SPECIFICITY}", _HIGH_SPECIFICITY, standardized=False
)
