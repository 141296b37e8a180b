"""The influence of rows and groups on any function of counts, found by changing the counts."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Floats
from surescore.statistics.statistic import known
from surescore.summaries.design import Design
from surescore.summaries.influence import GroupEffects, Influence, as_column, sandwich_factor
from surescore.summaries.sums import Tally


class CountFunction(NamedTuple):
    design: Design
    cells: Tally
    """Components by cells."""
    on_adding: Callable[[Floats], Floats]
    """The change from adding its amount to each cell in turn."""
    on_adding_groups: Callable[[float], GroupEffects]
    """The change from adding each group this many times."""

    def typical_weight(self) -> Floats:
        """The size-biased mean weight of each cell's rows; 1 for an empty cell."""
        _, weight, squared = self.cells
        return np.where(squared > 0, squared / weight, 1.0)

    def differences(self, rows: float) -> Floats:
        """The change for each unit of weight on adding a row or, for -1, leaving one out."""
        amounts = rows * self.typical_weight()
        return self.on_adding(amounts) / amounts

    def derivatives(self) -> Floats:
        nudge = _nudge(self.cells.weight / self.design.total) * self.cells.weight
        return known((self.on_adding(nudge) - self.on_adding(-nudge)) / (2 * nudge))

    def on_lightening(self) -> Floats | None:
        """The change from making one row of each cell as light as those of the lightest class."""
        if self.design.rows.weight is None:
            return None
        _, weight, squared = self.design.classes
        excess = np.maximum(self.typical_weight() - as_column(np.fmin.reduce(squared / weight)), 0)
        return self.on_adding(-excess * (self.cells.rows > 0))

    def jackknife_groups(self) -> GroupEffects | None:
        if self.design.n_groups is None:
            return None
        return self.on_adding_groups(-1.0).scaled(-1 / sandwich_factor(self.design.n_groups))

    def sandwich_groups(self) -> GroupEffects | None:
        if self.design.n_groups is None:
            return None
        nudge = float(_nudge(1 / self.design.n))
        change = self.on_adding_groups(nudge).folded(self.on_adding_groups(-nudge))
        return change.scaled(sandwich_factor(self.design.n_groups) / (2 * nudge))

    def influence(self) -> Influence:
        return self.summed(self.differences(1), self.jackknife_groups())

    def classic_influence(self) -> Influence:
        """The delta method's influence, with the sandwich variance over groups."""
        return self.summed(self.derivatives(), self.sandwich_groups())

    def summed(self, values: Floats, groups: GroupEffects | None) -> Influence:
        return Influence((values * values * self.cells.squared).sum(axis=1), groups, values)


def _nudge(share: Any) -> Any:
    """The relative step of a central difference, for what is this share of all rows.

    1e-5 is good to ten digits, but of one row in billions it would be lost in rounding.
    """
    return np.clip(np.cbrt(1e-18 / share), 1e-5, 0.1)
