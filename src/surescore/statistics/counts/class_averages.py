"""Macro and weighted averages of a formula on each class's counts, with no pass over the rows."""

import numpy as np

from surescore.aliases import Floats
from surescore.cached import cached_property
from surescore.engines.partitioned import as_component, map_partitions
from surescore.statistics.counts.formulas import EACH_KIND, Formula, Ratio, Share, shape_of
from surescore.statistics.counts.outcomes import outcome_function
from surescore.statistics.statistic import Mapped, Statistic, WorstCase, known, once
from surescore.summaries.counts.outcomes import FN, FP, TN, TP
from surescore.summaries.influence import GroupEffects, Influence, sandwich_factor
from surescore.summaries.sums import Tally, dot, sum_by

_OWN_ROWS = EACH_KIND.tp + EACH_KIND.missed


def class_average(each: Statistic, formula: Formula, *, weighted: bool) -> Statistic:
    """Over the classes for which `each`, the formula's statistic by class, is defined."""
    average, summaries = _Average(each, formula, weighted), each.source
    is_ratio = isinstance(shape_of(formula), Ratio)
    return Statistic(
        average.value,
        each.bounds,
        summaries,
        once(average.influence),
        once(average.worst_case),
        average.bias,
        # Ratios have no finite variance. The mean of their limits is wide, but safe.
        form=lambda: Mapped(each, average.mean) if is_ratio else None,
        units=summaries.table,
        classic_influence=once(average.classic_influence),
        no_skill=lambda: average.mean(each.chance()),
        left_out=np.isnan(each.value).nonzero()[0].tolist(),
    )


class _Average:
    def __init__(self, each: Statistic, formula: Formula, weighted: bool) -> None:
        self._design, self._outcomes = each.design, each.source.by_class
        self._values, self._formula, self._weighted = each.value, formula, weighted
        self._function = outcome_function(formula, self._outcomes, each.design, each.value)
        self._derivatives = once(self._function.derivatives)
        self._sizes = ~np.isnan(each.value) * (each.design.classes.weight if weighted else 1.0)
        self._shares = known(self._sizes / self._sizes.sum())
        self.value = self.mean(each.value)
        # In a weighted average a row also moves its class's share.
        self._pull = known((each.value - self.value) / self._sizes.sum()) * weighted

    def mean(self, values: Floats) -> Floats:
        counted = self._sizes > 0
        return np.array([(values[counted] * self._sizes[counted]).sum() / self._sizes.sum()])

    def classic_influence(self) -> Influence:
        values, variance = self._by_cell()
        groups = self._averaged(self._function.sandwich_groups(), self._pull)
        return Influence(variance, groups, values)

    def influence(self) -> Influence:
        (values, variance), lacking = self._by_cell(), self._small_class_terms[0]
        pull, design = self._pull, self._design
        if design.class_groups is not None:
            # Leaving out a class's only group shows no change, so its gap to the mean is used.
            lone = known(self._shares * (self._values - self.value) / design.classes.weight)
            pull = np.where(design.class_groups == 1, lone, pull)
        groups = self._averaged(self._function.jackknife_groups(), pull)
        if variance[0] <= 1e-9 * lacking:
            return Influence(variance + lacking, groups, values, unshared=lacking)
        # Scaled up, the values carry it with the correlation that they have.
        return Influence(variance + lacking, groups, values * np.sqrt(1 + lacking / variance))

    def _by_cell(self) -> tuple[Floats, Floats]:
        """The delta method's influence of each cell of the table, and its variance."""
        table, (cell, component, kind) = self._outcomes.table, self._outcomes.touches
        by_kind = self._derivatives() * self._shares[:, None]
        touched = sum_by(cell, by_kind[component, kind] - by_kind[component, TN], len(table.true))
        values = by_kind[:, TN].sum() + touched + self._pull[table.true]
        return values[None], np.array([dot(values * values, table.cells.squared)])

    def _averaged(self, by_class: GroupEffects | None, pull: Floats) -> GroupEffects | None:
        table, n_groups = self._outcomes.table, self._design.n_groups
        if by_class is None or table.by_group is None or n_groups is None:
            return None
        of_cell = pull[table.true] * sandwich_factor(n_groups)
        pulled = map_partitions(
            lambda group, cell, weight: sum_by(group, weight * of_cell[cell], 0), *table.by_group
        )
        return GroupEffects(as_component(by_class.averaged(self._shares) + pulled))

    @cached_property
    def _small_class_terms(self) -> tuple[float, float]:
        """What the delta method's variance lacks when classes are small, and the bias."""
        shape, cells = shape_of(self._formula), self._function.cells
        terms = (
            [_of_share(share, cells) for share in shape.shares] if shape else [self._jackknife()]
        )
        lacking, biases = np.add.reduce(terms)
        return dot(lacking, self._shares**2), dot(biases, self._shares)

    def _jackknife(self) -> tuple[Floats, Floats]:
        """The same terms for each class, of a formula whose shape is not known."""
        (_, weight, squared), left_out = self._function.cells, self._function.differences(-1)
        lacking = np.maximum(((left_out**2 - self._derivatives() ** 2) * squared).sum(axis=1), 0)
        alone = known(self._values - self.value) ** 2 * (self._design.classes.rows == 1)
        return lacking + alone, -(left_out * weight).sum(axis=1)

    def bias(self) -> float:
        if not self._weighted:
            return self._small_class_terms[1]
        # The rows that lift a class's value also raise its share.
        lifts = (self._derivatives() * self._function.cells.squared) @ _OWN_ROWS
        return self._small_class_terms[1] + float(known(lifts.sum() / self._sizes.sum()))

    def worst_case(self) -> WorstCase:
        one_row = self._outcomes.one_row
        changes = self._function.on_adding(one_row) * self._shares[:, None]
        # The row is a true negative of all classes but its true and its predicted one.
        everywhere, changes = changes[:, TN].sum(), changes - changes[:, [TN]]
        pulled = everywhere + self._pull * one_row[:, TP] / (
            1 + one_row[:, TP] / self._design.total
        )
        right, missed, claimed = changes[:, TP] + pulled, changes[:, FN] + pulled, changes[:, FP]
        fall = np.minimum(np.minimum(right, missed - _largest_other(-claimed)), 0)
        rise = np.maximum(np.maximum(right, missed + _largest_other(claimed)), 0)
        return WorstCase(fall[None], rise[None], self._design.each_class, "whole")


def _of_share(share: Share, cells: Tally) -> tuple[Floats, Floats]:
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


def _largest_other(values: Floats) -> Floats:
    """For each entry, the largest of the others; 0 if there are none."""
    if len(values) == 1:
        return np.zeros(1)
    second, first = np.partition(values, -2)[-2:]
    largest: Floats = np.where(values == first, second, first)
    return largest
