"""Statistics that are a function of the whole confusion table."""

from collections.abc import Callable
from typing import Any

import numpy as np

from surescore.aliases import Bounds, Floats, Ints
from surescore.data.dataset import Model, Rows
from surescore.engines.partitioned import map_partitions, persist
from surescore.statistics.counts.formulas import Counts
from surescore.statistics.counts.function import CountFunction
from surescore.statistics.statistic import Lazy, Statistic, WorstCase, known, once
from surescore.summaries.counts.perturbations import Perturbations
from surescore.summaries.counts.table import CountTable
from surescore.summaries.design import describe
from surescore.summaries.groups import GroupCells
from surescore.summaries.influence import GroupEffects
from surescore.summaries.model import Summaries
from surescore.summaries.sums import Tally

Changes = Callable[[Perturbations], Floats]
"""How far each perturbed copy's value is from the table's."""

_TRY_EVERY_CELL = 48  # classes


def table_statistic(
    summaries: Summaries, value: Floats, bounds: Bounds, changes: Changes, no_skill: Lazy[Floats]
) -> Statistic:
    table, function = summaries.table, table_function(summaries, changes)

    def by_row() -> Floats:
        values: Floats = map_partitions(function.differences(-1)[0].take, table.cell_of_rows())
        return values

    return Statistic(
        value,
        bounds,
        summaries,
        once(function.influence),
        once(lambda: _worst_case(summaries, changes)._replace(lighter=function.on_lightening())),
        units=table,
        by_row=by_row,
        classic_influence=once(function.classic_influence),
        no_skill=no_skill,
    )


def table_function(summaries: Summaries, changes: Changes) -> CountFunction:
    table = summaries.table

    def on_adding(amounts: Floats) -> Floats:
        return _on_adding(table, changes, table.true, table.predicted, amounts[0])[None]

    def on_adding_groups(times: float) -> GroupEffects:
        def of_groups(*groups: Any) -> Floats:
            return known(changes(Perturbations.of_groups(table, GroupCells(*groups), times)))[None]

        assert table.by_group is not None
        return GroupEffects(persist(map_partitions(of_groups, *table.by_group)))

    cells = Tally(*(sums[None] for sums in table.cells))
    return CountFunction(summaries.design, cells, on_adding, on_adding_groups)


def two_by_two(c: Counts, positives: float, negatives: float) -> tuple[Summaries, Perturbations]:
    """Many tables as copies of a perfect model's, in which some rows move to the wrong cell."""
    both, size = np.array([0, 1], np.uint8), len(c.tp)
    rows = Rows(both, 2, count=np.array([negatives, positives]))
    perfect = Summaries(rows, describe(rows), Model("", both), 1)
    true, predicted = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], size, axis=1)
    moved, copy = np.concatenate([-c.fp, c.fp, c.fn, -c.fn]), np.tile(np.arange(size), 4)
    return perfect, Perturbations(perfect.table, size, copy, true, predicted, moved)


def _worst_case(summaries: Summaries, changes: Changes) -> WorstCase:
    """One more row of a class may fall in any cell, empty ones too."""
    table, strata = summaries.table, summaries.design.each_class
    codes, weight = np.arange(table.n_classes), strata.typical_weight[0]
    columns: Ints = codes
    if len(codes) > _TRY_EVERY_CELL:
        rarest = int(summaries.design.classes.rows.argmin())
        columns = _extreme_columns(table, changes, rarest, weight[rarest])
    answered = table.predicted < len(codes)
    true = np.concatenate([codes.repeat(len(columns)), codes, table.true[answered]])
    predicted = np.concatenate([np.tile(columns, len(codes)), codes, table.predicted[answered]])
    found = _on_adding(table, changes, true, predicted, weight[true])
    fall, rise = np.full(len(codes), np.inf), np.full(len(codes), -np.inf)
    np.minimum.at(fall, true, found)
    np.maximum.at(rise, true, found)
    return WorstCase(fall[None], rise[None], strata, "opposed")


def _extreme_columns(table: CountTable, changes: Changes, code: int, weight: float) -> Ints:
    """The predicted classes in which a new kind of error does least and most.

    Its effect is a part for the true class plus one for the predicted, so one class's cells tell.
    """
    codes = np.arange(table.n_classes)
    empty = codes[(table.find(np.full(len(codes), code), codes)[1] == 0) & (codes != code)]
    true, amounts = np.full(len(empty), code), np.full(len(empty), weight)
    ranked = empty[_on_adding(table, changes, true, empty, amounts).argsort()]
    return np.concatenate([ranked[:3], ranked[-3:], true[:1], codes[[0, -1]]])


def _on_adding(
    table: CountTable, changes: Changes, true: Ints, predicted: Ints, amounts: Floats
) -> Floats:
    return known(changes(Perturbations.of_cells(table, true, predicted, amounts)))
