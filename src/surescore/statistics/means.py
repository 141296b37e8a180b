"""Statistics that are the mean of a number for each row: a loss, a payoff or a grade."""

from typing import Any

import numpy as np

from surescore.aliases import Bounds, Floats
from surescore.statistics.by_row import kept_values, without_each_group
from surescore.statistics.statistic import Lazy, Pairing, Statistic, WorstCase, once
from surescore.summaries.design import Design, Strata
from surescore.summaries.influence import Influence, as_column
from surescore.summaries.means import MeanSummary
from surescore.summaries.model import Summaries


def mean_statistic(
    summaries: Summaries,
    mean: MeanSummary,
    bounds: Bounds,
    extremes: Lazy[tuple[Any, Any]],
    *,
    apart: float | None = None,
    by_class: bool = False,
    all_or_nothing: bool = False,
    no_skill: Lazy[Floats | None] = lambda: None,
) -> Statistic:
    """`extremes` are the least and greatest number that one more row could have.

    They are given for each class if `by_class`. `all_or_nothing` says that a row has no others.
    `apart` is how far two models' numbers for it could differ, if the extremes overstate that.
    """
    design, total = summaries.design, as_column(summaries.design.total)
    unbiased = design.effective_n / np.maximum(design.effective_n - 1, 1e-12)

    @once
    def classic_influence() -> Influence:
        found = mean.influence
        values = None if found.values is None else found.values * as_column(unbiased**0.5)
        return Influence(found.row_variance * unbiased, found.groups, values)

    def worst_case() -> WorstCase:
        strata = each_class_as_uneven(design) if by_class else design.all_rows
        share = _share(strata, total)
        fall, rise, dilution = _one_more(as_column(mean.value), share, *extremes())
        pairing: Pairing = "opposed" if all_or_nothing else "scaled"
        gap = None if apart is None else apart * share
        return WorstCase(fall, rise, strata, pairing, dilution=dilution / unbiased, gap=gap)

    return Statistic(
        np.array(mean.value, ndmin=1),
        bounds,
        summaries,
        once(lambda: without_each_group(classic_influence(), design, by_class=False)),
        once(worst_case),
        by_row=lambda: kept_values(classic_influence()),
        classic="t",
        classic_influence=classic_influence,
        no_skill=no_skill,
    )


def each_class_as_uneven(design: Design) -> Strata:
    """A mean moves with a class's size, whose few groups may have missed the large ones."""
    own = design.each_class
    uneven = np.maximum(own.unevenness, design.all_rows.unevenness)
    return own._replace(group_rows=own.group_rows * uneven / own.unevenness, unevenness=uneven)


def one_more_of_mean(
    value: Floats | float, weight: Floats | float, strata: Strata, least: Any, greatest: Any
) -> WorstCase:
    """For a mean over this much weight, whose next number lies between `least` and `greatest`."""
    fall, rise, dilution = _one_more(value, _share(strata, weight), least, greatest)
    return WorstCase(fall, rise, strata, dilution=dilution)


def _one_more(value: Any, share: Floats, least: Any, greatest: Any) -> tuple[Floats, ...]:
    """The fall, the rise and the dilution."""
    kept = 1.0 - np.maximum.reduce(share, axis=1)
    return (least - value) * share, (greatest - value) * share, kept * kept


def _share(strata: Strata, weight: Floats | float) -> Floats:
    """One more row's share of a mean over this much weight."""
    return strata.typical_weight / (weight + strata.typical_weight)


def mean_payoff(
    summaries: Summaries, payoffs: Floats, stakes: Floats, bounds: Bounds, no_skill: float
) -> Statistic:
    """The mean of what each row's decision pays: nothing, or at most the stake of its class."""
    return mean_statistic(
        summaries,
        summaries.mean_of(payoffs),
        bounds,
        lambda: (np.minimum(stakes, 0), np.maximum(stakes, 0)),
        by_class=True,
        all_or_nothing=True,
        no_skill=lambda: np.array([no_skill]),
    )


def mean_top_credit(summaries: Summaries, k: int) -> Statistic:
    """Top-k accuracy as a mean of fractions, which ties make it."""
    mean = summaries.mean_of(summaries.top_credit(k))
    return mean_statistic(summaries, mean, (0.0, 1.0), lambda: (0, 1), all_or_nothing=True)
