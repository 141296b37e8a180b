"""Statistics of rows with several labels, in which the row is the unit."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil, prod
from typing import Any

import numpy as np

from surescore.aliases import Bools, Bounds, Floats, Ints
from surescore.data.dataset import Model, Rows
from surescore.engines.memory import BLOCK, blocks
from surescore.engines.partitioned import map_partitions, persist, shaped_like
from surescore.engines.regroup import hashed
from surescore.statistics.by_row import from_rows
from surescore.statistics.means import one_more_of_mean
from surescore.statistics.statistic import Statistic, WorstCase, once
from surescore.summaries.influence import Influence
from surescore.summaries.merged import MergedRows
from surescore.summaries.model import Summaries
from surescore.summaries.ranking.score_table import ScoreTable, as_score
from surescore.summaries.sums import weighted_sum

Compute = Callable[[Summaries], Statistic]


def labels_hit(summaries: Summaries) -> int:
    """How many labels one bad row gets wrong: it misses its own, and claims as many others."""
    rows = summaries.rows
    own = weighted_sum(rows.truth.sum(axis=1, dtype=np.float64), rows) / summaries.design.total
    return int(min(max(ceil(2 * own - 1e-9), 2), rows.truth.shape[1]))


def pooled(summaries: Summaries, compute: Compute) -> Statistic:
    """Every label of every row as one two-class task; a row's influence is its labels' sum."""
    rows, model, width = summaries.rows, summaries.model, summaries.rows.truth.shape[1]
    weight, count = (
        None if column is None else map_partitions(np.repeat, column, width)
        for column in (rows.weight, rows.count)
    )
    flat = replace(model, predicted=_flat(model.predicted), scores=_flat(model.scores))
    by_label = Rows(_flat(rows.truth), 2, weight, count)
    labels = compute(
        summaries.beside(rows.by_label() if isinstance(rows, MergedRows) else by_label, flat)
    )
    value, (least, most) = float(labels.value[0]), labels.bounds

    def by_row() -> Floats:
        values: Floats = map_partitions(np.reshape, labels.by_row(), (-1, width)).sum(axis=1)
        return values

    def worst_case() -> WorstCase:
        one, times = labels.worst_case(), labels_hit(summaries)
        fall = np.maximum(times * one.fall.min(keepdims=True), (least - value) / 2)
        rise = np.minimum(times * one.rise.max(keepdims=True), (most - value) / 2)
        return WorstCase(fall, rise, summaries.design.all_rows, extreme=one.extreme)

    statistic = from_rows(
        summaries, value, labels.bounds, by_row, worst_case, no_skill=labels.no_skill
    )
    if not (isinstance(rows, MergedRows) and labels.classic == "t"):
        return statistic

    # Losses vary among merged rows, unseen by their influence. Each label holds its row's mean.
    def with_spread(influence: Influence) -> Influence:
        return replace(influence, row_variance=labels.influence().row_variance * width)

    return replace(
        statistic,
        influence=once(lambda: with_spread(statistic.influence())),
        classic_influence=lambda: with_spread(statistic.classic_influence()),
    )


def _flat(matrix: Any) -> Any:
    if matrix is None:
        return None
    return shaped_like(map_partitions(np.ravel, matrix), (prod(matrix.shape),))


def mean_over_rows(
    summaries: Summaries, of_rows: Callable[[Bools, Any], Floats], answers: Any, bounds: Bounds
) -> Statistic:
    """The mean of a metric of each row's own labels, over the rows for which it is defined."""
    rows = summaries.rows

    def in_blocks(truth: Ints, answers: Any) -> Floats:
        parts = blocks(len(truth), max(BLOCK // truth.shape[1], 1))
        return np.concatenate([of_rows(truth[at].astype(bool), answers[at]) for at in parts])

    values = persist(map_partitions(in_blocks, rows.truth, answers))
    defined = ~np.isnan(values)
    weight = defined * (1.0 if rows.total_weight is None else rows.total_weight)
    total = weight.sum()
    value = float(np.clip((values * weight).sum(where=defined) / total, *bounds))
    return from_rows(
        summaries,
        value,
        bounds,
        lambda: np.where(defined, (values - value) / total, 0.0),
        lambda: one_more_of_mean(value, total, summaries.design.all_rows, *bounds),
        rows=np.array([(defined * (1.0 if rows.count is None else rows.count)).sum()]),
    )


def of_whole_rows(summaries: Summaries, compute: Compute) -> Statistic:
    """A statistic of answers, in which a row is right only if every label is."""
    rows = summaries.rows
    wrong = (summaries.answered(None) != rows.truth).any(axis=1).view(np.uint8)
    task = summaries.beside(replace(rows, truth=0 * wrong), Model(summaries.model.name, wrong))

    def commonest_set() -> Floats:
        sets = map_partitions(lambda own: as_score(hashed(*np.packbits(own, axis=1).T)), rows.truth)
        sizes, _ = ScoreTable.of(sets, sets >= 0).by_class(rows.total_weight)
        return np.array([sizes.max() / summaries.design.total])

    return replace(compute(task), no_skill=commonest_set)
