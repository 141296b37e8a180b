"""What each row does to a statistic, for setting it beside another of the same rows."""

import numpy as np

from surescore.statistics.statistic import Statistic
from surescore.summaries.counts.outcomes import FEW_COMPONENTS, TN, Outcomes
from surescore.summaries.influence import GroupEffects


def row_effects(statistic: Statistic) -> GroupEffects:
    """Counts give an influence for each cell or kind of outcome, which is not common to two."""
    values, units, source = statistic.influence().values, statistic.units, statistic.source
    squared = source.rows.squared_weight
    size = np.ones(len(source.rows.truth)) if squared is None else np.sqrt(squared)
    assert values is not None
    if isinstance(units, Outcomes):
        cell = units.table.cell_of_rows(source.rows.truth, source.answered(units.top))
        (at, component, kind), cells = units.touches, len(units.table.true)
        if len(values) > FEW_COMPONENTS:
            from scipy.sparse import csr_array

            # A row is a true negative of nearly every class.
            beyond = values[component, kind] - values[component, TN]
            by_row = csr_array((beyond, (at, component)), (cells, len(values)))[cell]
            return GroupEffects(csr_array(by_row.T * size), values[:, TN], size)
        kinds = np.full((len(values), cells), TN)
        kinds[component, at] = kind
        values = np.take_along_axis(values, kinds, axis=1).take(cell, axis=1)
    elif units is not None:
        values = values.take(units.cell_of_rows(source.rows.truth, source.answered(None)), axis=1)
    return GroupEffects(values if squared is None else values * size)
