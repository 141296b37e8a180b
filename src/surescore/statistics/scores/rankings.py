"""The areas under the ROC and precision-recall curves, of one class or averaged."""

from itertools import permutations

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.data.dataset import Model, Rows
from surescore.statistics.by_row import from_rows, kept_values, without_each_group
from surescore.statistics.statistic import Statistic, WorstCase, known, once
from surescore.summaries.design import Design, Strata
from surescore.summaries.model import Summaries
from surescore.summaries.ranking.areas import ROC
from surescore.summaries.ranking.classes import Ranking, RankSummary, class_shares

_ONLY_OWN = np.array([1.0, 0.0])


def area_statistic(summaries: Summaries, ranking: Ranking) -> Statistic:
    ranked, design, (area, average) = summaries.ranked[ranking], summaries.design, ranking
    classes, positive = None, summaries.positive
    if average is None:
        classes = np.arange(len(ranked.value)) if positive is None else np.array([positive])
    worst_case = _roc_worst_case if area == ROC else _precision_worst_case

    def no_skill() -> Floats:
        if area == ROC:
            return np.full(len(ranked.value), 0.5)
        if classes is not None:
            return design.shares[classes].ravel()
        if average == "micro":
            return np.array([1 / len(design.shares)])
        return np.array([(class_shares(design, average) * design.shares).sum()])

    averaged = average not in (None, "micro")
    return Statistic(
        ranked.value,
        (0.0, 1.0),
        summaries,
        once(lambda: without_each_group(ranked.influence, design, by_class=average is None)),
        once(lambda: worst_case(ranked, design, classes, average)),
        lambda: ranked.bias,
        by_row=lambda: kept_values(ranked.influence),
        classic="delong" if area == ROC else "jackknife",
        classic_influence=lambda: ranked.influence,
        no_skill=no_skill,
        classes=classes,
        left_out=np.isnan(ranked.class_values).nonzero()[0].tolist() if averaged else (),
    )


def _shares_of_a_row(design: Design, classes: Ints) -> tuple[Floats, Strata]:
    """One more row's share of each class's weight, and of that of the rest."""
    strata, own = design.against_rest(classes), design.classes.weight[classes]
    weights = np.array([own, design.total - own]).reshape(2, -1).T
    if design.rows.weight is not None:
        weights[:, 1] = design.weight_of_rest[classes].ravel()
    return strata.typical_weight / (weights + strata.typical_weight), strata


def _roc_worst_case(
    ranked: RankSummary, design: Design, classes: Ints | None, average: str | None
) -> WorstCase:
    """One more row loses, or wins, against every row of the other side."""
    if classes is not None:
        (share, strata), value = _shares_of_a_row(design, classes), ranked.value[:, None]
        return _ranked_last_or_first(value * share, (1 - value) * share, share, strata)
    values, shares = known(ranked.class_values), class_shares(design, average)
    as_own, as_rest = _shares_of_a_row(design, np.arange(len(values)))[0].T * shares

    def by_class(room: Floats) -> Floats:
        changes: Floats = room * (as_own - as_rest) + (room * as_rest).sum()
        return np.where(shares > 0, changes, 0.0)[None]

    everything = by_class(np.ones(len(values)))
    return _ranked_last_or_first(
        by_class(values), by_class(1 - values), everything, design.each_class
    )


def _ranked_last_or_first(harm: Floats, gain: Floats, share: Floats, strata: Strata) -> WorstCase:
    dilution = (1 - np.maximum.reduce(share, axis=1)) ** 2
    return WorstCase(-harm, gain, strata, extreme=True, dilution=dilution, gap=share)


def _precision_worst_case(
    ranked: RankSummary, design: Design, classes: Ints | None, average: str | None
) -> WorstCase:
    """A negative among the highest scores does as much harm as a missed positive of its weight."""
    codes = np.arange(len(ranked.class_values)) if classes is None else classes
    strata = design.against_rest(codes)
    own = design.classes.weight[codes].reshape(-1, 1)
    share = strata.typical_weight / (own + strata.typical_weight)
    value = (ranked.value if classes is not None else known(ranked.class_values))[:, None]
    fall, rise = -value * share, (1 - value) * share * _ONLY_OWN
    if classes is not None:
        return WorstCase(fall, rise, strata, gap=rise - fall)
    shares = class_shares(design, average)[:, None]
    flat = [each.reshape(1, -1) for each in (fall * shares, rise * shares, *strata)]
    return WorstCase(flat[0], flat[1], Strata(*flat[2:]), gap=flat[1] - flat[0])


def weighted_one_against_one(summaries: Summaries) -> Statistic:
    """ROC AUC of one class against one, each pair counting by its rows. Rows have no weights."""
    truth, design, ranking = summaries.rows.truth, summaries.design, Ranking(ROC, None)
    members = {code: (truth == code).nonzero()[0] for code in design.shares.nonzero()[0].tolist()}
    per_pair = 1 / (2 * max(len(members) - 1, 1))
    # A class's mean over its pairs, and how much of the average rests on its rows.
    means, stakes = np.zeros((2, len(design.shares)))
    influence = np.zeros(len(truth))
    for own, other in permutations(members, 2):
        rows, pair = np.concatenate([members[own], members[other]]), [own, other]
        model = Model(summaries.model.name, None, summaries.scores[rows, own])
        two = summaries.beside(Rows((truth[rows] == own).view(np.uint8), 2), model)
        area, stake = area_statistic(two, ranking), design.shares[pair].sum() * per_pair
        influence[rows] += stake * area.by_row()
        stakes[pair] += stake
        means[pair] += area.value[0] * per_pair
    value = min(float(design.shares @ means), 1.0) if len(members) > 1 else np.nan
    influence += (means - value).take(truth) / len(truth)  # A row also moves its class's share.

    def worst_case() -> WorstCase:
        share = (stakes / (design.classes.weight + 1))[None]
        return _ranked_last_or_first(value * share, (1 - value) * share, share, design.each_class)

    return from_rows(
        summaries,
        value,
        (0.0, 1.0),
        lambda: influence,
        worst_case,
        no_skill=lambda: np.array([0.5]),
    )
