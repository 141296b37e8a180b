"""What each row does to a statistic, for setting it beside another of the same rows."""

import numpy as np

from surescore.statistics.statistic import Statistic
from surescore.summaries.counts.outcomes import FEW_COMPONENTS, TN, Outcomes
from surescore.summaries.influence import GroupEffects


def row_effects(statistic: Statistic) -> GroupEffects:
    """Counts give an influence for each cell or kind of outcome, which is not common to two."""
    values, units, rows = statistic.influence().values, statistic.units, statistic.source.rows
    squared = rows.squared_weight
    size = np.ones(len(rows.truth)) if squared is None else np.sqrt(squared)
    assert values is not None
    if isinstance(units, Outcomes):
        cell = units.table.cell_of_rows()
        (at, component, kind), cells = units.touches, len(units.table.true)
        if len(values) > FEW_COMPONENTS:
            from scipy.sparse import csr_array

            # A row is a true negative of nearly every class.
            beyond = values[component, kind] - values[component, TN]
            by_row = csr_array((beyond, (at, component)), (cells, len(values)))[cell]
            return GroupEffects(csr_array(by_row.T * size), values[:, TN], size)
        by_cell = values[:, TN, None].repeat(cells, axis=1)
        by_cell[component, at] = values[component, kind]
        values = by_cell.take(cell, axis=1)
    elif units is not None:
        values = values.take(units.cell_of_rows(), axis=1)
    return GroupEffects(values if squared is None else values * size)
