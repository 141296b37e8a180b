"""Metrics at the threshold that just meets a floor."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np
from scipy.special import expit

from surescore.aliases import Floats
from surescore.cached import cached_property
from surescore.inference.distributions import Confidence, Interval
from surescore.inference.one_more_row import Recipe
from surescore.metrics import labels
from surescore.metrics.count_reading import known
from surescore.metrics.lines import TwoClassMetric
from surescore.metrics.metric import Metric, Needs, Reading, Value
from surescore.metrics.operating import Candidates, Constraint
from surescore.metrics.row_reading import SlopeReading
from surescore.summaries.model import Summaries
from surescore.summaries.sums import weighted_sum


@dataclass(frozen=True, kw_only=True)
class AtFloor(TwoClassMetric):
    target: Metric | None
    """None for the threshold itself."""
    floor: Constraint
    needs: Needs = "scores"
    size_biased: bool = True
    chance_text: str = "scores that are independent of the truth"

    def read_two(self, summaries: Summaries) -> Value:
        table = summaries.score_table
        candidates = Candidates(table.scores, *table.by_class(summaries.rows.total_weight))
        chosen = self.floor.choose(candidates) if summaries.design.classes.rows.all() else None
        if self.target is not None:
            return FloorReading(self, summaries, candidates, chosen)
        threshold = Value(self, summaries)
        threshold.value = np.array([np.nan if chosen is None else candidates.threshold(chosen)])
        if summaries.model.scale == "logit":
            threshold.value = np.where(threshold.value == inf, inf, expit(threshold.value))
        return threshold


def at_floor(name: str, target: Metric | None, floor: Constraint) -> AtFloor:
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

    gap_fades = False  # Two thresholds seldom meet a floor alike.

    def __init__(
        self, metric: AtFloor, summaries: Summaries, candidates: Candidates, chosen: int | None
    ) -> None:
        assert metric.target is not None
        self._target, self._floor = metric.target, metric.floor
        self._candidates, self._chosen = candidates, chosen or 0
        self._windows: dict[float, list[int]] = {}
        self._targets = candidates.values(metric.target)
        super().__init__(
            metric, summaries, np.nan if chosen is None else self._targets_at([chosen])[0]
        )

    def _targets_at(self, candidates: list[int]) -> Floats:
        return self._candidates.at(self._targets, candidates)

    def chance(self) -> Floats:
        # On the diagonal, every share of the rows flagged is the same share of each class.
        shares = self.design.shares[self.summaries.sides]
        diagonal = Candidates(np.zeros(1000), *(np.full(1000, each) for each in shares))
        chosen = self._floor.choose(diagonal)
        return np.array([np.nan if chosen is None else diagonal.values(self._target)[chosen]])

    def _held_at(self, candidate: int) -> Summaries:
        summaries = self.summaries
        flagged = summaries.scores >= self._candidates.threshold(candidate)
        positive = summaries.rows.truth == summaries.positive
        return summaries.beside(
            replace(summaries.rows, truth=positive.view(np.uint8)),
            replace(summaries.model, predicted=flagged.view(np.uint8)),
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
        """The floor's metric one step past the floor, which lies between the two."""
        past = self._chosen + (-1 if self._floor.objective is labels.specificity else 1)
        return self._floor.metric.read(self._held_at(min(max(past, 0), self._candidates.size - 1)))

    @cached_property
    def _half_jump(self) -> float:
        """Half the target's largest step near the floor. Tied scores make steps large."""
        first, last = sorted(self._window(0.95))
        # Where there are more steps than this, none is large.
        before = np.unique(np.linspace(first, last - 1, min(last - first, 32)).round()).astype(int)
        targets = self._targets_at([first, *before.tolist(), *(before + 1).tolist()])[1:]
        return float(np.abs(known(np.subtract(*np.split(targets, 2)))).max(initial=0) / 2)

    def _fall(self, level: float) -> float:
        """The change on flagging every row, if too few positives show that a recall is reached."""
        last = self._candidates.size - 1
        on_recall = self._floor.objective is labels.specificity
        if np.isnan(self.value[0]) or not on_recall or self._window(level)[0] < last:
            return 0.0
        floor = self._floor.metric.read(self._held_at(last))
        if self._floor.meets(np.array(floor.interval("auto", level)[:2])[:, floor.shown]).all():
            return 0.0
        all_tied = Candidates(np.zeros(1), *np.array(self._candidates.totals)[:, None])
        return float(all_tied.values(self._target)[1] - self.value[0])

    def _window(self, level: float) -> list[int]:
        """The candidates chosen if the floor's metric were at either end of its interval."""
        if level not in self._windows:
            self._windows[level] = self._find_window(level)
        return self._windows[level]

    def _find_window(self, level: float) -> list[int]:
        margins = [
            [abs(end - floor.value)[floor.shown][0] for end in floor.interval("auto", level)[:2]]
            for floor in (self._there[1], self._beyond)
        ]
        worse, better = np.nan_to_num(margins, posinf=inf).max(axis=0).tolist()
        if self._floor.comparison == "<=":
            worse, better = better, worse
        strict, loose = (self._floor.choose(self._candidates, each) for each in (worse, -better))
        safest = self._candidates.size - 1 if self._floor.objective is labels.specificity else 0
        return [safest if strict is None else strict, self._chosen if loose is None else loose]

    def find_slopes(self) -> Floats:
        """The target's slopes, less the floor's at the rate at which they are traded."""
        target, floor = self._there
        window = self._window(0.95)
        floors = self._candidates.at(self._candidates.values(self._floor.metric), window)
        floors = np.where(np.isnan(floors), floor.value[floor.shown], floors)
        rate = known(np.diff(self._targets_at(window)) / np.diff(floors))[0]
        slopes: Floats = target.row_slopes() - rate * floor.row_slopes()
        return slopes - weighted_sum(slopes, self.summaries.rows) / self.design.total

    def recipe(self) -> Recipe:
        target = self._there[0]
        own = target.recipe()
        return Recipe(self.influence.variance(), own.down[target.shown], own.up[target.shown])

    def unseen_gap(self, other: Reading) -> float:
        assert isinstance(other, FloorReading)
        jumps = known(np.array([(one._half_jump, one._fall(0.95) / 2) for one in (self, other)]))
        return max(super().unseen_gap(other), float(np.linalg.norm(jumps)) / self.extra_part)

    def default_interval(self, sure: Confidence) -> Interval:
        target = self._there[0]
        low, high, method = target.default_interval(sure)
        moved = self._targets_at(self._window(sure.level)) - self.value
        moved = np.nan_to_num([*moved, 0, self._fall(sure.level)], posinf=inf)
        down, up = np.hypot([moved.min(), moved.max()], self._half_jump)
        below = np.hypot(self.value - low[target.shown], down)
        above = np.hypot(high[target.shown] - self.value, up)
        # The window follows the curve's bends; the slopes know that the two errors are correlated.
        margin = sure.quantile * np.sqrt(self.influence.variance())
        low = np.fmax(self.value - np.maximum(below, margin), self.bounds[0])
        return Interval(
            low, np.fmin(self.value + np.maximum(above, margin), self.bounds[1]), method
        )


_HIGH_SPECIFICITY = Constraint(labels.specificity, ">=", 0.9)
recall_at_specificity = at_floor(f"recall@{_HIGH_SPECIFICITY}", labels.recall, _HIGH_SPECIFICITY)
