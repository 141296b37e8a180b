"""Sums and differences of the entropies of a confusion table, in bits."""

from collections.abc import Callable
from dataclasses import replace
from math import log, log2
from typing import NamedTuple

import numpy as np
from scipy.special import entr, xlog1py, xlogy

from surescore.aliases import Bounds, Floats, Ints
from surescore.statistics.counts.tables import table_function, table_statistic
from surescore.statistics.statistic import Remainder, Statistic, once
from surescore.summaries.counts.perturbations import Perturbations
from surescore.summaries.influence import Influence, sandwich_factor
from surescore.summaries.model import Summaries
from surescore.summaries.sums import changed, dot, sum_by

ROWS_A_CELL = 3
"""A table with fewer is sparse."""

_LN2 = log(2)


class Entropies(NamedTuple):
    true: Floats
    predicted: Floats
    joint: Floats


class Information:
    """A formula of the entropies, which is linear and so applies to their changes too."""

    def __init__(
        self,
        summaries: Summaries,
        formula: Callable[[Entropies], Floats],
        bounds: Bounds,
        of_truth: bool,
    ) -> None:
        """`of_truth` divides it by the truth's entropy."""
        self._summaries, self._table, self._design = summaries, summaries.table, summaries.design
        self._formula, self._bounds, self._of_truth = formula, bounds, of_truth
        self._weights = (*self._table.margins, self._table.cells.weight)
        self._entropies = Entropies(
            *(entr(each / each.sum()).sum(keepdims=True) / _LN2 for each in self._weights)
        )
        true = self._entropies.true
        self._unit = np.where(true > 0, true, np.nan) if of_truth else np.ones(1)
        self.plug_in = self._of(self._entropies)

    def _of(self, entropies: Entropies) -> Floats:
        return (self._formula(entropies) / self._unit).clip(*self._bounds)

    def changes(self, perturbations: Perturbations) -> Floats:
        copy, code, more_actual, more_predicted = perturbations.margin_changes
        actual, predicted, _ = self._weights
        cell_weight = self._table.find(perturbations.true, perturbations.predicted)[1]
        parts = (
            (copy, actual[code], more_actual),
            (copy, predicted[code], more_predicted),
            (perturbations.copy, cell_weight, perturbations.amount),
        )
        changes = Entropies(
            *(
                _entropy_change(before, self._design.total, perturbations.added, *part)
                for before, part in zip(self._entropies, parts, strict=True)
            )
        )
        change = self._formula(changes)
        if not self._of_truth:
            return change
        change = (change - self.plug_in * changes.true) / (self._unit + changes.true)
        return np.where(perturbations.occurring()[0] > 1, change, np.nan)

    def statistic(self, corrected: bool) -> Statistic:
        """The jackknife gives the variance and the bias, which `corrected` takes off the value."""
        design, weight = self._design, self._table.cells.weight
        function = table_function(self._summaries, self.changes)
        left_out = once(lambda: function.differences(-1))

        @once
        def influence() -> Influence:
            centred = left_out() - dot(left_out()[0], weight) / design.total
            found = function.summed(centred, function.jackknife_groups())
            return replace(found, row_variance=found.row_variance * (1 - 1 / design.effective_n))

        @once
        def bias() -> float:
            if (groups := influence().groups) is None:
                kept = 1 - function.typical_weight()[0] / design.total
                return -dot(left_out()[0], weight * kept)
            kept = 1 - design.group_shares
            return -dot(groups.averaged(np.ones(1)), kept) * float(sandwich_factor(len(kept)))

        def no_skill() -> Floats:
            true, predicted, _ = self._entropies
            return self._of(Entropies(true, predicted, true + predicted))

        value = (self.plug_in - bias()).clip(*self._bounds) if corrected else self.plug_in
        return replace(
            table_statistic(self._summaries, value, self._bounds, self.changes, no_skill),
            influence=influence,
            bias=lambda: bias() + float(value[0] - self.plug_in[0]),
            remainder=once(self._remainder),
        )

    def _remainder(self) -> Remainder:
        """Cells of one row hint at cells not seen, without which dependence looks stronger and
        entropy lower. And at independence, or even classes, the influence vanishes but the error
        does not.
        """
        table, design, (true, predicted, joint) = self._table, self._design, self._entropies
        lone, one_row = table.cells.rows == 1, 1 / design.effective_n
        if table.by_group is not None:
            lone = sum_by(table.by_group.cell, None, len(lone)) == 1
            one_row = design.squared_group_shares
        of_true, _, of_cells = self._formula(Entropies(*np.eye(3)))
        unseen = table.cells.weight[lone].sum() / design.total / self._unit
        cells = np.count_nonzero(design.classes.rows) ** 2
        if of_cells and lone.any() and design.effective_n < ROWS_A_CELL * cells:
            # In a sparse table the rows not seen may be spread over all the empty cells.
            unseen *= log2(max((cells - len(table.true)) / np.count_nonzero(lone), 2))
        flat = one_row / _LN2 / self._unit
        if of_true and of_cells:  # Mutual information, which runs high; entropies run low.
            unexplained = np.where(true > 0, (joint - predicted) / true, 1.0).clip(0, 1)
            return Remainder((unseen, 0.0), (0.0, flat * unexplained))
        return Remainder((0.0, unseen), (flat * self.plug_in / self._bounds[1], 0.0))


def _entropy_change(
    entropy: Floats, total: float, added: Floats, copy: Ints, weight: Floats, amount: Floats
) -> Floats:
    """Worked out directly: a difference of two entropies would drown in rounding at large n."""
    after = changed(weight, amount) / total
    weight, amount, added = weight / total, amount / total, added / total
    growth = np.where(weight > 0, xlog1py(weight, amount / weight), 0.0)
    terms = np.where(after > 0, xlogy(amount, after) + growth, entr(weight))
    return (
        np.log1p(added) - (sum_by(copy, terms, len(added)) + added * entropy * _LN2) / (1 + added)
    ) / _LN2
