"""A metric at the threshold that just meets a constraint on another: an operating point."""

from dataclasses import replace
from math import inf
from typing import Protocol

import numpy as np
from scipy.special import expit

from surescore.aliases import Bools, Bounds, Floats
from surescore.cached import cached_property
from surescore.inference.default.intervals import default_interval
from surescore.statistics.by_row import from_rows
from surescore.statistics.scores.candidates import Candidates, LabelMetric
from surescore.statistics.statistic import AtConstraint, Statistic, WorstCase, known
from surescore.summaries.model import Summaries
from surescore.summaries.sums import weighted_sum

_NEARBY = 0.95
"""A trade-off is measured over the thresholds that the constraint's interval at this level allows.
That bandwidth is the one thing for which a statistic asks `inference`."""


class ConstraintLike(Protocol):
    """A constraint, such as precision >= 0.5."""

    @property
    def metric(self) -> LabelMetric: ...

    @property
    def comparison(self) -> str: ...

    @property
    def on_recall(self) -> bool: ...

    def meets(self, values: Floats, margin: float = 0.0) -> Bools: ...

    def choose(self, candidates: Candidates, margin: float = 0.0) -> int | None: ...


def threshold_at(summaries: Summaries, constraint: ConstraintLike) -> Statistic:
    candidates, chosen = _choice(summaries, constraint)
    value = np.array([np.nan if chosen is None else candidates.threshold(chosen)])
    if summaries.model.scale == "logit":
        value = np.where(value == inf, inf, expit(value))
    return Statistic(summaries.model.own_scale(value), (-inf, inf), summaries)


def metric_at(
    summaries: Summaries, constraint: ConstraintLike, target: LabelMetric, bounds: Bounds
) -> Statistic:
    """The target is unsure in itself, and so is the place where the constraint is met."""
    point = _OperatingPoint(summaries, constraint, target)
    return from_rows(
        summaries,
        point.value,
        bounds,
        point.influence,
        point.worst_case,
        form=lambda: AtConstraint(point.held, point.shifts, point.half_step),
        no_skill=point.no_skill,
    )


def _choice(summaries: Summaries, constraint: ConstraintLike) -> tuple[Candidates, int | None]:
    table = summaries.score_table
    candidates = Candidates(table.scores, *table.by_class(summaries.rows.total_weight))
    has_both_classes = summaries.design.classes.rows.all()
    return candidates, constraint.choose(candidates) if has_both_classes else None


def _limits(statistic: Statistic, level: float) -> Floats:
    return np.concatenate(default_interval(statistic, level)[:2])


class _OperatingPoint:
    def __init__(
        self, summaries: Summaries, constraint: ConstraintLike, target: LabelMetric
    ) -> None:
        self._summaries, self._constraint, self._target = summaries, constraint, target
        self._candidates, chosen = _choice(summaries, constraint)
        self._chosen, self._last = chosen or 0, self._candidates.size - 1
        self._windows: dict[float, list[int]] = {}
        self._targets = self._candidates.values(target)
        self.value = np.nan if chosen is None else float(self._targets_at([chosen])[0])

    def _targets_at(self, candidates: list[int]) -> Floats:
        return self._candidates.at(self._targets, candidates)

    def no_skill(self) -> Floats:
        # On the diagonal, every share of the rows flagged is the same share of each class.
        shares = self._summaries.design.shares[self._summaries.sides]
        diagonal = Candidates(np.zeros(1000), *(np.full(1000, each) for each in shares))
        chosen = self._constraint.choose(diagonal)
        return np.array([np.nan if chosen is None else diagonal.values(self._target)[chosen]])

    def _held_at(self, candidate: int) -> Summaries:
        summaries = self._summaries
        flagged = summaries.scores >= self._candidates.threshold(candidate)
        positive = summaries.rows.truth == summaries.positive
        return summaries.beside(
            replace(summaries.rows, truth=positive.view(np.uint8)),
            replace(summaries.model, predicted=flagged.view(np.uint8)),
        )

    @cached_property
    def held(self) -> Statistic:
        """The target with the threshold held fixed."""
        return self._target.compute(self._held_at(self._chosen))

    @cached_property
    def _constrained(self) -> list[Statistic]:
        """The constraint's metric there and one step past, between which its limit lies."""
        past = min(max(self._chosen + (-1 if self._constraint.on_recall else 1), 0), self._last)
        return [*map(self._constraint.metric.compute, (self.held.source, self._held_at(past)))]

    def _window(self, level: float) -> list[int]:
        """The candidates chosen if the constraint's metric were at either end of its interval."""
        if level not in self._windows:
            self._windows[level] = self._find_window(level)
        return self._windows[level]

    def _find_window(self, level: float) -> list[int]:
        margins = [np.abs(_limits(each, level) - each.value) for each in self._constrained]
        found = np.nan_to_num(margins, posinf=inf).max(axis=0)
        worse, better = found.tolist()[:: 1 if self._constraint.comparison == ">=" else -1]
        strict = self._constraint.choose(self._candidates, worse)
        loose = self._constraint.choose(self._candidates, -better)
        safest = self._last if self._constraint.on_recall else 0
        return [safest if strict is None else strict, self._chosen if loose is None else loose]

    def shifts(self, level: float) -> Floats:
        moved = self._targets_at(self._window(level)) - self.value
        return np.nan_to_num([*moved, 0, self._on_flagging_all(level)], posinf=inf)

    def _on_flagging_all(self, level: float) -> float:
        """The target's change, if even finding all the positives cannot show a recall reached."""
        applies = self._constraint.on_recall and not np.isnan(self.value)
        if not applies or self._window(level)[0] < self._last:
            return 0.0
        at_most = self._constraint.metric.compute(self._held_at(self._last))
        if self._constraint.meets(_limits(at_most, level)).all():
            return 0.0
        all_tied = Candidates(np.zeros(1), *np.array(self._candidates.totals)[:, None])
        return float(all_tied.values(self._target)[1] - self.value)

    @cached_property
    def half_step(self) -> float:
        """Half the target's largest step nearby. Tied scores make steps large."""
        first, last = sorted(self._window(_NEARBY))
        # Where there are more steps than this, none is large.
        before = np.unique(np.linspace(first, last - 1, min(last - first, 32)).round()).astype(int)
        targets = self._targets_at([first, *before.tolist(), *(before + 1).tolist()])[1:]
        return float(np.abs(known(np.subtract(*np.split(targets, 2)))).max(initial=0) / 2)

    def influence(self) -> Floats:
        """The target's, less the constraint's at the rate at which the two are traded nearby."""
        constrained, candidates = self._constrained[0], self._candidates
        ends = candidates.at(candidates.values(self._constraint.metric), self._window(_NEARBY))
        ends = np.where(np.isnan(ends), constrained.value, ends)
        rate = known(np.diff(self._targets_at(self._window(_NEARBY))) / np.diff(ends))[0]
        values: Floats = self.held.by_row() - rate * constrained.by_row()
        return values - weighted_sum(values, self._summaries.rows) / self._summaries.design.total

    def worst_case(self) -> WorstCase:
        jumps = known(np.array([self.half_step, self._on_flagging_all(_NEARBY) / 2]))
        return self.held.worst_case()._replace(pairing="whole", jump=float(np.hypot(*jumps)))
