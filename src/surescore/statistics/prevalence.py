"""A statistic of two classes whose shares are known, not sampled: post-stratification."""

from dataclasses import replace

import numpy as np

from surescore.aliases import Floats
from surescore.engines.partitioned import map_partitions, persist
from surescore.statistics.by_row import kept_values, without_each_group
from surescore.statistics.statistic import Form, Proportion, Statistic, WorstCase, known, once
from surescore.summaries.counts.outcomes import Outcomes
from surescore.summaries.influence import Influence, row_influence
from surescore.summaries.sums import dot, sum_by


def with_known_shares(statistic: Statistic) -> Statistic:
    """A row cannot move its class's share, so its influence is measured from its class's mean."""
    rows, design = statistic.source.rows, statistic.design
    assert rows.total_weight is not None
    assert rows.squared_weight is not None
    weight, squared = rows.total_weight, rows.squared_weight

    def centred(influence: Influence) -> Influence:
        values = _of_rows(statistic, influence)
        means = sum_by(rows.truth, values * weight, 2) / design.classes.weight
        found = row_influence(persist(values - map_partitions(means.take, rows.truth)), rows, True)
        # What a metric adds to the variance of its values stays.
        added = np.maximum(influence.row_variance - dot(values, values * squared), 0)
        return replace(found, row_variance=found.row_variance + added, unshared=influence.unshared)

    influence = once(lambda: without_each_group(centred(statistic.influence()), design))

    def form() -> Form | None:
        if not isinstance(own := statistic.form(), Proportion):
            return own
        left = known(influence().row_variance / statistic.influence().row_variance)
        return own._replace(squared=own.squared * left)

    def worst_case() -> WorstCase:
        """Where positives are rare, one false alarm fewer moves precision more than one more."""
        if (case := statistic.worst_case()).lighter is None:
            return case
        fall, rise = case.lighter.min(), case.lighter.max()
        return case._replace(fall=np.minimum(case.fall, fall), rise=np.maximum(case.rise, rise))

    return replace(
        statistic,
        influence=influence,
        worst_case=once(worst_case),
        form=once(form),
        units=None,
        by_row=lambda: kept_values(influence()),
        classic_influence=once(lambda: centred(statistic.classic_influence())),
    )


def _of_rows(statistic: Statistic, influence: Influence) -> Floats:
    """Each row's influence, also where there is a value for each cell or kind of outcome."""
    values, table = kept_values(influence), statistic.units
    if table is None:
        return values
    if isinstance(table, Outcomes):
        values, table = values[table.touches.kind], table.table
    return map_partitions(values.take, table.cell_of_rows())
