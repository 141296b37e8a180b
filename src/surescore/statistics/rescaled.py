"""A statistic in other units, or on another scale."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from surescore.aliases import Bounds, Floats
from surescore.statistics.statistic import Mapped, Statistic, WorstCase, once
from surescore.summaries.influence import Influence


def rescaled(statistic: Statistic, factor: float, offset: float) -> Statistic:
    """Times a positive factor, plus an offset."""
    least, most = (factor * bound + offset for bound in statistic.bounds)
    return mapped(statistic, lambda values: factor * values + offset, factor, (least, most))


def mapped(
    statistic: Statistic, moved: Callable[[Floats], Floats], factor: float, bounds: Bounds
) -> Statistic:
    """By a monotone function, whose derivative at the value is `factor`, as are its limits."""

    def scaled(influence: Influence) -> Influence:
        return Influence(
            influence.row_variance * factor**2,
            influence.groups and influence.groups.scaled(factor),
            None if influence.values is None else influence.values * factor,
            influence.unshared * factor**2,
        )

    def worst_case() -> WorstCase:
        case = statistic.worst_case()
        gap = None if case.gap is None else case.gap * abs(factor)
        fall, rise = np.sort([case.fall * factor, case.rise * factor], axis=0)
        return case._replace(fall=fall, rise=rise, gap=gap)

    return replace(
        statistic,
        value=moved(statistic.value),
        bounds=bounds,
        influence=once(lambda: scaled(statistic.influence())),
        worst_case=once(worst_case),
        bias=lambda: factor * statistic.bias(),
        form=lambda: Mapped(statistic, moved),
        by_row=lambda: statistic.by_row() * factor,
        classic_influence=once(lambda: scaled(statistic.classic_influence())),
        no_skill=lambda: moved(statistic.chance()),
    )
