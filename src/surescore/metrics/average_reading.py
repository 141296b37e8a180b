"""Macro and weighted averages of a one-class metric, over the classes that define it."""

import numpy as np

from surescore.aliases import Floats
from surescore.cached import cached_property
from surescore.engines import partitioned
from surescore.inference.distributions import Confidence, Interval, confidence
from surescore.inference.one_more_row import Recipe
from surescore.metrics.count_reading import known
from surescore.metrics.difference import Difference
from surescore.metrics.forms import EACH_KIND, Share
from surescore.metrics.metric import Metric, Reading
from surescore.metrics.outcome_reading import OutcomeReading, RatioReading
from surescore.summaries.counts.outcomes import FN, FP, TN, TP
from surescore.summaries.influence import GroupEffects, Influence, sandwich_factor
from surescore.summaries.pairs import Pair, Units
from surescore.summaries.sums import Tally, dot, sum_by

_OWN_ROWS = EACH_KIND.tp + EACH_KIND.missed


class AverageReading(Reading):
    def __init__(self, metric: Metric, each: OutcomeReading, *, weighted: bool) -> None:
        super().__init__(metric, each.summaries)
        self._each, self._table = each, each.outcomes.table
        self._defined = ~np.isnan(each.value)
        sizes = self._defined * (self.design.classes.weight if weighted else 1.0)
        self._sizes, self._shares = sizes, known(sizes / sizes.sum())
        self.value = self._mean(each.value)
        # In a weighted average a row also moves its class's share.
        pull = known((each.value - self.value) / sizes.sum())
        self._pull = pull if weighted else np.zeros_like(pull)

    def _mean(self, values: Floats) -> Floats:
        counted = self._sizes > 0
        return np.array([(values[counted] * self._sizes[counted]).sum() / self._sizes.sum()])

    def chance(self) -> Floats:
        return self._mean(self._each.chance())

    def left_out(self) -> list[int]:
        codes: list[int] = (~self._defined).nonzero()[0].tolist()
        return codes

    def find_influence(self, classic: bool) -> Influence:
        table, (cell, line, kind) = self._table, self._each.outcomes.touches
        by_kind = self._each.slopes(classic=True) * self._shares[:, None]
        touched = sum_by(cell, by_kind[line, kind] - by_kind[line, TN], len(table.true))
        slopes = by_kind[:, TN].sum() + touched + self._pull[table.true]
        variance = np.array([dot(slopes * slopes, table.cells.squared)])
        lacking = 0.0 if classic else self._small_class_terms[0]
        groups = self._group_effects(classic)
        if variance[0] <= 1e-9 * lacking:
            return Influence(variance + lacking, groups, slopes[None], unshared=lacking)
        # Scaled up, the slopes carry it with the correlation that they have.
        scale = np.sqrt(1 + lacking / variance) if lacking else 1.0
        return Influence(variance + lacking, groups, (slopes * scale)[None])

    def _group_effects(self, classic: bool) -> GroupEffects | None:
        by_class = self._each.group_effects(classic)
        if by_class is None or self._table.by_group is None or self.design.n_groups is None:
            return None
        effects = by_class.averaged(self._shares)
        pull, value = self._pull, self._each.value
        if not classic:
            # Leaving out a class's only group shows no change, so its distance stands in.
            lone = known(self._shares * (value - self.value) / self.design.classes.weight)
            pull = np.where(self.design.class_groups == 1, lone, pull)
        of_cell = pull[self._table.true] * sandwich_factor(self.design.n_groups)
        pulled = partitioned.map_partitions(
            lambda group, cell, weight: sum_by(group, weight * of_cell[cell], 0),
            *self._table.by_group,
        )
        return GroupEffects(partitioned.as_line(effects + pulled))

    @cached_property
    def _small_class_terms(self) -> tuple[float, float]:
        """What the delta method's variance lacks when classes are small, and the bias."""
        variance, bias = 0.0, 0.0
        for share in self._each.formula(EACH_KIND).shares:
            lacking, biases = _small_sample_terms(share, self._each.cells)
            variance += dot(lacking, self._shares**2)
            bias += dot(biases, self._shares)
        return variance, bias

    def bias(self) -> float:
        return self._small_class_terms[1] + self._size_bias

    @cached_property
    def _size_bias(self) -> float:
        """In a weighted average, the rows that lift a class's value also raise its share."""
        if self.metric.average != "weighted":
            return 0.0
        lifts = (self._each.slopes(classic=True) * self._each.cells.squared) @ _OWN_ROWS
        return float(known(lifts.sum() / self._sizes.sum()))

    def recipe(self) -> Recipe:
        extra = self._each.outcomes.extra
        changes = self._each.cell_changes(extra) * self._shares[:, None]
        # The extra row is a true negative of all classes but its true and its predicted one.
        everywhere, changes = changes[:, TN].sum(), changes - changes[:, [TN]]
        pulled = self._pull * extra[:, TP] / (1 + extra[:, TP] / self.design.total)
        right = changes[:, TP] + pulled
        missed, claimed = changes[:, FN] + pulled, changes[:, FP]
        down = right.min(initial=-_best_pair(-missed, -claimed))
        up = right.max(initial=_best_pair(missed, claimed))
        return Recipe(
            self.influence.variance(),
            np.array([min(everywhere + down, 0.0)]),
            np.array([max(everywhere + up, 0.0)]),
            self.bias(),
        )

    def interval(self, method: str, level: float) -> Interval:
        if not isinstance(self._each, RatioReading):
            return super().interval(method, level)
        # Ratios have no finite variance. The mean of their limits is wide, but safe.
        low, high, name = self._each.interval(method, level)
        return Interval(self._mean(low), self._mean(high), name)

    def units(self, pair: Pair) -> Units:
        return pair.by_cell()

    def paired_confidence(self, level: float) -> Confidence:
        """With weights a small class rests on a row or two, so its variance is itself unsure."""
        sure, (rows, weight, squared) = self.confidence(level), self.design.classes
        if self.summaries.rows.weight is None or self.metric.average == "weighted":
            return sure
        parts = squared[rows > 0] / weight[rows > 0] ** 2  # 1 over each class's effective size
        satterthwaite = parts.sum() ** 2 / (parts**2 / np.maximum(1 / parts - 1, 1)).sum()
        # In full once the weights add a third to the variance; equal ones change nothing.
        uneven = min(3 * (parts.sum() / (1 / rows[rows > 0]).sum() - 1), 1)
        df = float(satterthwaite / uneven) if uneven > 1e-9 else np.inf
        return confidence(level, min(sure.df, df))

    def paired_extra_row(self, difference: Difference) -> tuple[Floats, Floats]:
        recipes = self.recipe(), difference.second.recipe()
        step = np.abs([[each.down, each.up] for each in recipes]).max(axis=(0, 1))
        step = step * difference.lightness
        return -step, step


def _small_sample_terms(share: Share, cells: Tally) -> tuple[Floats, Floats]:
    """For each class: the variance that an unbiased estimate adds, and the share's bias."""
    hits, misses = (cells.weight @ side for side in share)
    hits_squared, misses_squared = (cells.squared @ (side * side) for side in share)
    total = hits + misses
    variance = (misses**2 * hits_squared + hits**2 * misses_squared) / total**4
    bias = (hits * misses_squared - misses * hits_squared) / total**3
    rows, weight, squared = (each @ np.sign(share.hits + share.misses) for each in cells)
    shortfall = squared / (weight * weight - squared)  # 1 / (m - 1), for m rows

    # A class of one row shows no spread, so it borrows the mean share of rows that are hits.
    rate = cells.weight @ np.sign(share.hits) / weight
    mean_rate = rate[rows > 0].sum() / (rows > 0).sum()
    spread, cost = mean_rate * (1 - mean_rate), share.misses[share.misses > 0].mean()
    scale = rate + cost * (1 - rate)
    return (
        known(np.where(rows == 1, spread * cost**2 / scale**4, variance * shortfall)),
        known(np.where(rows == 1, -spread * cost * (1 - cost) / scale**3, bias * (1 + shortfall))),
    )


def _best_pair(first: Floats, second: Floats) -> float:
    """The largest first[i] + second[j] with i and j different."""
    if len(first) == 1:
        return float(first[0])
    best_first, best_second = first.argsort()[-2:], second.argsort()[-2:]
    return float(max(first[i] + second[j] for i in best_first for j in best_second if i != j))
