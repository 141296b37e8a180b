"""Statistics of the six kinds of outcome: of a class against the rest, or of the answers."""

from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Bounds, Floats, Ints
from surescore.engines.memory import BLOCK, blocks
from surescore.engines.partitioned import map_partitions, persist
from surescore.statistics.counts.formulas import Counts, Formula, Ratio, Share, evaluated, shape_of
from surescore.statistics.counts.function import CountFunction
from surescore.statistics.statistic import (
    Lazy,
    Proportion,
    Quotient,
    Statistic,
    WorstCase,
    known,
    once,
)
from surescore.summaries.counts.outcomes import (
    FEW_COMPONENTS,
    FN,
    FP,
    KINDS,
    LOST_POSITIVE,
    TN,
    TP,
    GroupOutcomes,
    Outcomes,
)
from surescore.summaries.design import Design
from surescore.summaries.influence import GroupEffects
from surescore.summaries.model import Summaries
from surescore.summaries.sums import changed

_ONE_KIND = np.eye(KINDS)


def outcome_statistic(
    summaries: Summaries,
    formula: Formula,
    outcomes: Outcomes,
    bounds: Bounds,
    guessed: Lazy[Floats],
    classes: Ints | None = None,
) -> Statistic:
    """The formula on these outcomes. `guessed` gives those of a model with no skill."""
    value = value_at(formula, outcomes.tally.weight)
    function = outcome_function(formula, outcomes, summaries.design, value)
    shape, sides = shape_of(formula), outcomes.strata.typical_weight.shape[1]
    share = _share_terms(formula, sides) if isinstance(shape, Share) else None

    def worst_case() -> WorstCase:
        changes = function.on_adding(outcomes.one_row)
        right, wrong = changes[:, [TP, TN][:sides]], changes[:, [FN, FP][:sides]]
        fall, rise = np.minimum(right, wrong), np.maximum(right, wrong)
        return WorstCase(fall, rise, outcomes.strata, "opposed", lighter=function.on_lightening())

    def form() -> Proportion | Quotient | None:
        if isinstance(shape, Ratio):
            top, bottom = (
                outcome_statistic(summaries, _part(formula, at), outcomes, (0.0, 1.0), guessed)
                for at in (0, 1)
            )
            return Quotient(top, bottom, lambda: _correlation(top, bottom, outcomes.tally.squared))
        return share and _proportion(share, outcomes)

    def by_row() -> Floats:
        kind = outcomes.touch(np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), 2).kind
        cell = 2 * summaries.rows.truth + summaries.answered(outcomes.top)
        values: Floats = map_partitions(function.differences(-1)[0, kind].take, cell)
        return values

    def no_skill() -> Floats:
        chance = value_at(formula, guessed())
        chance[np.abs(chance) < 1e-15] = 0
        return chance

    return Statistic(
        value,
        bounds,
        summaries,
        once(function.influence),
        once(worst_case),
        form=once(form),
        units=outcomes,
        by_row=by_row,
        classic="katz" if isinstance(shape, Ratio) else "delta",
        classic_influence=once(function.classic_influence),
        no_skill=no_skill,
        rows=outcomes.tally.rows.dot(share.counted) if share and share.of_rows else None,
        classes=classes,
    )


def value_at(formula: Formula, weights: Floats) -> Floats:
    """The formula's value on counts whose last axis is the kinds of outcome."""
    return evaluated(formula, Counts.of(weights))


@lru_cache(maxsize=256)
def _part(formula: Formula, at: int) -> Formula:
    def share(counts: Counts) -> Share:
        ratio = formula(counts)
        assert isinstance(ratio, Ratio)
        return ratio.shares[at]

    return share


def _correlation(first: Statistic, second: Statistic, squared_weight: Floats) -> Floats:
    a, b = first.influence(), second.influence()
    assert a.values is not None
    assert b.values is not None
    if a.groups is None or b.groups is None:
        covariance = (a.values * b.values * squared_weight).sum(axis=1)
    else:
        apart = a.groups.minus(b.groups).variance
        covariance = (a.groups.variance + b.groups.variance - apart) / 2
    return known(covariance / np.sqrt(a.variance() * b.variance()))


class _ShareTerms(NamedTuple):
    """What follows from a share's formula alone. Arrays have the hits first, then the misses."""

    coefficients: Floats
    squares: Floats
    of_strata: Floats
    """The most that a row of each stratum counts for."""
    counted: Floats
    """1 for each kind of outcome that is a hit or a miss."""
    is_binomial: bool
    of_rows: bool
    hit_kinds: Floats | None


@lru_cache(maxsize=256)
def _share_terms(formula: Formula, sides: int) -> _ShareTerms:
    coefficients = np.array(shape_of(formula))
    possible, both = coefficients[:, : 2 * sides], coefficients.sum(axis=0)
    worths = [set(side) - {0} for side in possible.tolist()]
    is_binomial = not possible.prod(axis=0).any() and all(len(each) == 1 for each in worths)
    of_rows = is_binomial and worths == [{1}, {1}]
    # Precision is a share of the rows that each model chose, which are not the same.
    is_fixed = both[TP] == both[FN] == both[LOST_POSITIVE] and both[TN] == both[FP]
    of_strata = possible.reshape(2, 1, sides, 2).max(axis=3)
    hit_kinds = coefficients[0] if of_rows and is_fixed else None
    return _ShareTerms(
        coefficients, coefficients**2, of_strata, np.sign(both), is_binomial, of_rows, hit_kinds
    )


def _proportion(share: _ShareTerms, outcomes: Outcomes) -> Proportion:
    _, weight, squared = outcomes.tally
    weights, squares = share.coefficients.dot(weight.T), share.squares.dot(squared.T)
    one_row = share.of_strata * outcomes.strata.typical_weight
    return Proportion(weights, squares, one_row, share.is_binomial, share.of_rows, share.hit_kinds)


def outcome_function(
    formula: Formula, outcomes: Outcomes, design: Design, value: Floats
) -> CountFunction:
    """`value` is the formula's on these outcomes; a component that is NaN does not move."""
    cells = outcomes.tally

    def on_adding(amounts: Floats) -> Floats:
        after = cells.weight[:, None] + amounts[:, :, None] * _ONE_KIND
        return known(value_at(formula, after) - value[:, None])

    def on_adding_groups(times: float) -> GroupEffects:
        groups = outcomes.table.by_group
        assert groups is not None
        if len(value) <= FEW_COMPONENTS or outcomes.table.in_slice is not None:
            changes = partial(_every_change, formula, outcomes, value, times)
            return GroupEffects(persist(map_partitions(changes, *groups)))
        # A group that holds none of a class changes only its true negatives, and by little.
        function = outcome_function(formula, outcomes, design, value)
        per_size, size = function.derivatives()[:, TN], design.group_weight
        touched = map_partitions(outcomes.where_touched, *groups, size)
        size = times * size / (1 + times * size / design.total)
        beyond = partial(_changes_beyond, formula, cells.weight, value, times, per_size)
        return GroupEffects(persist(map_partitions(beyond, touched, size)), per_size, size)

    return CountFunction(design, cells, on_adding, on_adding_groups)


def _every_change(
    formula: Formula,
    outcomes: Outcomes,
    value: Floats,
    times: float,
    group: Ints,
    cell: Ints,
    weight: Floats,
) -> Floats:
    changes = np.empty((len(value), int(group.max(initial=-1)) + 1))
    for block in blocks(changes.shape[1], max(BLOCK // KINDS // len(changes), 1)):
        own = slice(*group.searchsorted([block.start, block.stop]))
        amounts = outcomes.of_every_group(
            group[own] - block.start, cell[own], times * weight[own], block.stop - block.start
        )
        after = changed(outcomes.tally.weight[:, :, None], amounts)
        changes[:, block] = known(value_at(formula, after.transpose(0, 2, 1)) - value[:, None])
    return changes


def _changes_beyond(
    formula: Formula,
    weights: Floats,
    value: Floats,
    times: float,
    per_size: Floats,
    groups: GroupOutcomes,
    size: Floats,
) -> Any:
    from scipy.sparse import csr_array

    component, group, weight = groups
    after = value_at(formula, changed(weights[component], times * weight))
    beyond = known(after - value[component]) - per_size[component] * size[group]
    return csr_array((beyond, (component, group)), (len(value), len(size)))
