"""The default interval at each point of a curve, from the counts there."""

from typing import Any

import numpy as np

from surescore.aliases import Floats
from surescore.inference.default.intervals import default_interval
from surescore.inference.distributions import Interval
from surescore.statistics.counts.formulas import Share
from surescore.statistics.statistic import Proportion, Statistic, WorstCase, known
from surescore.summaries.influence import GroupEffects, Influence, sandwich_factor
from surescore.summaries.model import Summaries
from surescore.summaries.sums import Tally

Points = dict[str, Any]


class _EvenEffects(GroupEffects):
    """Only their variance is known, so their sizes are taken to add nothing to it."""

    def mean_square(self, shares: Floats) -> Floats:
        return np.zeros(len(self.direct))


class Bands:
    def __init__(self, summaries: Summaries, level: float, known_shares: bool) -> None:
        """`known_shares` says that the classes' shares were given, not sampled."""
        self._summaries, self._design, self._level = summaries, summaries.design, level
        self._known = known_shares
        self._strata = self._design.against_rest(np.array(summaries.sides[:1]))

    def of_share(self, name: str, share: Share, cells: Tally, products: Floats | None) -> Points:
        """A share and its limits at each point. The first half of the cells hold positives."""
        hits, misses = (cells.weight @ side for side in share)
        value, total = hits / (hits + misses), (hits + misses)[:, None]
        influence = (np.outer(misses, share.hits) - np.outer(hits, share.misses)) / total**2
        spread = self.spread(influence, cells, products)
        left: Floats | float = 1.0
        if self._known:
            left = known(spread.row_variance / (influence * influence * cells.squared).sum(axis=1))
        sides = np.array(share)
        hit, miss = one_row = sides.reshape(2, 1, 2, -1).max(axis=3) * self._strata.typical_weight
        fall = -value[:, None] * miss / (total + miss)
        rise = (1 - value[:, None]) * hit / (total + hit)
        form = Proportion(np.array([hits, misses]), sides**2 @ cells.squared.T * left, one_row)
        low, high, _ = self.limits(value, (0.0, 1.0), spread, fall, rise, form)
        return {name: value, f"{name}_low": low + 0 * value, f"{name}_high": high + 0 * value}

    def limits(
        self,
        value: Floats,
        bounds: Any,
        influence: Influence,
        fall: Floats,
        rise: Floats,
        form: Proportion | None = None,
    ) -> Interval:
        """The default interval of a statistic that has a component for each point."""
        case = WorstCase(fall, rise, self._strata, "opposed")
        statistic = Statistic(
            value, bounds, self._summaries, lambda: influence, lambda: case, form=lambda: form
        )
        return default_interval(statistic, self._level)

    def spread(self, influence: Floats, cells: Tally, products: Floats | None) -> Influence:
        """The variance at each point, by row and by group, from each cell's influence."""
        if self._known and influence.shape[1] == 4:
            sums = (influence * cells.weight).reshape(-1, 2, 2).sum(axis=2)
            means = sums / self._design.classes.weight[self._summaries.sides]
            influence = influence - means.repeat(2, axis=1)
        by_row = (influence * influence * cells.squared).sum(axis=1)
        if products is None or self._design.n_groups is None:
            return Influence(by_row)
        by_group = np.einsum("ti,tij,tj->t", influence, products, influence).clip(0)
        effect = np.sqrt(by_group)[:, None] * sandwich_factor(self._design.n_groups)
        return Influence(by_row, _EvenEffects(effect))
