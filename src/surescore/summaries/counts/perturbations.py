"""Many copies of a count table, each changed in a few cells, without storing any of them whole."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.cached import cached_property
from surescore.engines.regroup import distinct
from surescore.summaries.counts.table import CountTable
from surescore.summaries.groups import GroupCells
from surescore.summaries.sums import changed, dot, sum_by


class MarginChanges(NamedTuple):
    """What copies add to the true and predicted weight of classes, by copy and then class."""

    copy: Ints
    code: Ints
    actual: Floats
    predicted: Floats


@dataclass(frozen=True)
class Perturbations:
    """Each entry adds `amount` to one cell of one copy. Results have a number for each copy."""

    table: CountTable
    n_copies: int
    copy: Ints
    true: Ints
    predicted: Ints
    amount: Floats

    @classmethod
    def of_cells(
        cls, table: CountTable, true: Ints, predicted: Ints, add: Floats
    ) -> "Perturbations":
        """A copy for each of these cells."""
        return cls(table, len(true), np.arange(len(true)), true, predicted, add)

    @classmethod
    def of_groups(cls, table: CountTable, groups: GroupCells, times: float) -> "Perturbations":
        """A copy for each group, to which it is added this many times."""
        group, cell, weight = groups
        n_groups = int(group.max(initial=-1)) + 1
        return cls(table, n_groups, group, table.true[cell], table.predicted[cell], times * weight)

    @classmethod
    def unchanged(cls, table: CountTable) -> "Perturbations":
        nowhere = np.zeros(0, np.intp)
        return cls(table, 1, nowhere, nowhere, nowhere, np.zeros(0))

    @cached_property
    def added(self) -> Floats:
        return sum_by(self.copy, self.amount, self.n_copies)

    @cached_property
    def total(self) -> Floats:
        return float(self.table.cells.weight.sum()) + self.added

    @cached_property
    def margin_changes(self) -> MarginChanges:
        width = np.int64(self.table.n_classes + 1)
        keys = np.concatenate([self.copy * width + self.true, self.copy * width + self.predicted])
        keys, place = distinct(keys, int(self.n_copies * width))
        true, predicted = place.reshape(2, -1)
        sums = (sum_by(each, self.amount, len(keys)) for each in (true, predicted))
        return MarginChanges(*np.divmod(keys, width), *sums)

    def mean_over_rows(self, of_cell: Callable[[Ints, Ints], Floats | Bools]) -> Floats:
        """The mean of a function of the true and the predicted class."""
        table = self.table
        before = float((of_cell(table.true, table.predicted) * table.cells.weight).sum())
        change = sum_by(self.copy, of_cell(self.true, self.predicted) * self.amount, self.n_copies)
        mean: Floats = np.maximum(before + change, 0) / self.total
        return mean

    def sum_over_classes(self, of_class: Callable[[Floats, Floats], Floats]) -> Floats:
        """The sum of a function of each class's true and predicted weight."""
        before = of_class(*self.table.margins)
        if not len(self.copy):
            return np.array([before.sum()] * self.n_copies)
        copy, code, _, _ = self.margin_changes
        change = of_class(*self._margins_after) - before[code]
        return float(before.sum()) + sum_by(copy, change, self.n_copies)

    def occurring(self) -> tuple[Floats, Floats]:
        """How many classes are true, and how many predicted."""
        return (
            self.sum_over_classes(lambda actual, _: np.sign(actual)),
            self.sum_over_classes(lambda _, predicted: np.sign(predicted)),
        )

    def chance_of_differing(self, first: int, second: int) -> Floats:
        """The chance that draws from two margins (0 true, 1 predicted) are different classes."""
        # Not 1 minus the chance of agreeing, which cancels when one class has nearly all rows.
        whole = float(self.table.margins[second].sum())
        pairs = self.sum_over_classes(lambda *both: both[first] * (whole - both[second]))
        return (pairs + self.added * self.total) / self.total**2

    def mean_chance_distance(self, power: int) -> Floats:
        """The mean |i - j| ** power of draws from the two margins; no class is farthest of all."""
        size = self.table.n_classes
        farthest, codes = float(size - 1) ** power, np.arange(size + 1)
        actual, predicted = self.table.margins
        copy, code, more_actual, more_predicted = self.margin_changes

        def distances(copy: Ints, code: Ints, actual: Floats) -> Floats:
            whole = sum_by(copy, actual, 0)[copy]
            return np.where(code == size, farthest * whole, _distances(copy, code, actual, power))

        one_copy = np.zeros(size + 1, np.intp)
        to_actual = distances(one_copy, codes, actual)
        to_predicted = _distances(one_copy, codes, predicted * (codes < size), power)
        to_predicted += farthest * predicted[size]
        change = more_actual * to_predicted[code]
        change += more_predicted * (to_actual[code] + distances(copy, code, more_actual))
        return (dot(predicted, to_actual) + sum_by(copy, change, self.n_copies)) / self.total**2

    @cached_property
    def _margins_after(self) -> tuple[Floats, Floats]:
        _, code, more_actual, more_predicted = self.margin_changes
        actual, predicted = self.table.margins
        return changed(actual[code], more_actual), changed(predicted[code], more_predicted)


def _distances(copy: Ints, code: Ints, weight: Floats, power: int) -> Floats:
    """For each entry, the sum of weight x |distance| ** power over the entries of its copy."""

    def whole(amounts: Floats) -> Floats:
        return sum_by(copy, amounts, 0)[copy]

    def below_minus_above(amounts: Floats) -> Floats:
        running = amounts.cumsum()
        before_copy = (running - amounts)[copy.searchsorted(copy)]
        through: Floats = running - before_copy
        return 2 * through - whole(amounts)

    if power == 1:
        return code * below_minus_above(weight) - below_minus_above(weight * code)
    return code**2 * whole(weight) - 2 * code * whole(weight * code) + whole(weight * code**2)
