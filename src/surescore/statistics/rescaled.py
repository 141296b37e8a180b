"""A statistic in other units."""

from dataclasses import replace

from surescore.aliases import Floats
from surescore.statistics.statistic import MeanOfQuotients, Statistic, WorstCase, once
from surescore.summaries.influence import Influence


def rescaled(statistic: Statistic, factor: float, offset: float) -> Statistic:
    """Times a positive factor, plus an offset. Its limits are the statistic's, by any method."""

    def moved(values: Floats) -> Floats:
        return factor * values + offset

    def scaled(influence: Influence) -> Influence:
        return Influence(
            influence.row_variance * factor**2,
            influence.groups and influence.groups.scaled(factor),
            None if influence.values is None else influence.values * factor,
            influence.unshared * factor**2,
        )

    def worst_case() -> WorstCase:
        case = statistic.worst_case()
        gap = None if case.gap is None else case.gap * factor
        return case._replace(fall=case.fall * factor, rise=case.rise * factor, gap=gap)

    least, most = statistic.bounds
    return replace(
        statistic,
        value=moved(statistic.value),
        bounds=(factor * least + offset, factor * most + offset),
        influence=once(lambda: scaled(statistic.influence())),
        worst_case=once(worst_case),
        bias=lambda: factor * statistic.bias(),
        form=lambda: MeanOfQuotients(statistic, moved),
        by_row=lambda: statistic.by_row() * factor,
        classic_influence=once(lambda: scaled(statistic.classic_influence())),
        no_skill=lambda: moved(statistic.chance()),
    )
