"""Statistics whose influence is given as a number for each row."""

from operator import getitem
from typing import Any

import numpy as np

from surescore.aliases import Bounds, Floats
from surescore.engines.partitioned import map_partitions
from surescore.statistics.statistic import Lazy, Statistic, WorstCase, once
from surescore.summaries.design import Design
from surescore.summaries.influence import Influence, row_influence
from surescore.summaries.model import Summaries
from surescore.summaries.sums import filled


def from_rows(
    summaries: Summaries,
    value: float,
    bounds: Bounds,
    influence: Lazy[Floats],
    worst_case: Lazy[WorstCase],
    **more: Any,
) -> Statistic:
    """A statistic from its change for each unit of a row's weight. `more` sets other fields."""

    def by_row() -> Floats:
        return influence() if np.isfinite(value) else filled(summaries.rows, 0.0)

    summed = once(lambda: row_influence(by_row(), summaries.rows, summaries.keeps_influence))
    return Statistic(
        np.array([value]),
        bounds,
        summaries,
        once(lambda: without_each_group(summed(), summaries.design)),
        once(worst_case),
        by_row=by_row,
        classic_influence=summed,
        **more,
    )


def without_each_group(influence: Influence, design: Design, by_class: bool = True) -> Influence:
    """The jackknife over groups, if there are any, for an estimate that rests on each class."""
    if influence.groups is None:
        return influence
    leverage = design.class_leverage if by_class else design.group_shares
    return influence.jackknifed(leverage, design.n_groups)


def kept_values(influence: Influence) -> Floats:
    """Each row's influence on the first component."""
    assert influence.values is not None
    values: Floats = map_partitions(getitem, influence.values, 0)
    return values
