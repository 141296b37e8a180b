"""The influence of rows and groups on any function of counts, found by changing the counts."""

from abc import abstractmethod
from typing import Any

import numpy as np

from surescore.aliases import Floats
from surescore.inference.one_more_row import Recipe
from surescore.metrics.difference import Difference
from surescore.metrics.metric import Reading
from surescore.summaries.influence import GroupEffects, Influence, sandwich_factor
from surescore.summaries.sums import Tally


def _nudge(share: Any) -> Any:
    """The relative step of a central difference, for what is this share of all rows.

    1e-5 is good to ten digits, but of one row in billions it would be lost in rounding.
    """
    return np.clip(np.cbrt(1e-18 / share), 1e-5, 0.1)


def known(changes: Floats) -> Floats:
    """A change that leaves the metric undefined counts as none."""
    return np.where(np.isfinite(changes), changes, 0.0)


class CountReading(Reading):
    cells: Tally
    """Lines by cells."""
    step = 1.0
    """Whether slopes come from adding a row or, if -1, from leaving one out."""

    @abstractmethod
    def cell_changes(self, amounts: Floats) -> Floats:
        """The change from adding its amount to each cell in turn."""

    @abstractmethod
    def group_changes(self, times: float) -> GroupEffects:
        """The change from adding each group this many times."""

    @abstractmethod
    def extra_row_changes(self) -> tuple[Floats, Floats]:
        """The least and greatest change from one more row: lines by the row's true class."""

    def typical_weight(self) -> Floats:
        _, weight, squared = self.cells
        return np.where(squared > 0, squared / weight, self.design.extra.max())

    def slopes(self, classic: bool) -> Floats:
        if not classic:
            row = self.step * self.typical_weight()
            return self.cell_changes(row) / row
        nudge = _nudge(self.cells.weight / self.design.total) * self.cells.weight
        return known((self.cell_changes(nudge) - self.cell_changes(-nudge)) / (2 * nudge))

    def leaving_out(self) -> Floats:
        """Slopes from leaving a row out, which sum to minus the jackknife's bias."""
        row = -self.typical_weight()
        return self.cell_changes(row) / row

    def group_effects(self, classic: bool) -> GroupEffects | None:
        if self.design.n_groups is None:
            return None
        factor = sandwich_factor(self.design.n_groups)
        if not classic:
            return self.group_changes(-1.0).scaled(-1 / factor)
        nudge = float(_nudge(1 / self.design.n))
        change = self.group_changes(nudge).folded(self.group_changes(-nudge))
        return change.scaled(factor / (2 * nudge))

    def find_influence(self, classic: bool) -> Influence:
        slopes = self.slopes(classic)
        variance = (slopes * slopes * self.cells.squared).sum(axis=1)
        return Influence(variance, self.group_effects(classic), slopes)

    def recipe(self) -> Recipe:
        least, greatest = self.extra_row_changes()
        if self.summaries.rows.weight is not None:
            changes = self._without_heavy_row()
            least, greatest = np.hstack([least, changes]), np.hstack([greatest, changes])
        return Recipe(
            self.influence.variance(), least.min(axis=1), greatest.max(axis=1), self.bias()
        )

    def _without_heavy_row(self) -> Floats:
        """A lone heavy row may be bad luck, which no extra row of a light class would undo.

        So in each cell one row is made as light as those of the lightest class.
        """
        _, weight, squared = self.design.classes
        excess = np.maximum(self.typical_weight() - np.nanmin(squared / weight), 0)
        return self.cell_changes(-excess * (self.cells.rows > 0))

    def paired_extra_row(self, difference: Difference) -> tuple[Floats, Floats]:
        assert isinstance(difference.second, CountReading)
        least, greatest = self.extra_row_changes()
        other_least, other_greatest = difference.second.extra_row_changes()
        down, up = (least - other_greatest).min(axis=1), (greatest - other_least).max(axis=1)
        return down * difference.lightness, up * difference.lightness
