"""Statistics of rows with several labels, in which the row is the unit."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil, prod
from typing import Any

import numpy as np

from surescore.aliases import Bools, Bounds, Floats, Ints
from surescore.data.dataset import Model, Rows
from surescore.data.packed_sets import members, set_sizes
from surescore.engines.memory import BLOCK, blocks
from surescore.engines.partitioned import map_partitions, persist, shaped_like
from surescore.engines.regroup import hashed
from surescore.statistics.by_row import from_rows
from surescore.statistics.counts.formulas import Counts, Formula, evaluated
from surescore.statistics.means import one_more_of_mean
from surescore.statistics.set_averages import pooled_outcomes, summed_over_labels
from surescore.statistics.statistic import Lazy, Statistic, WorstCase, once
from surescore.summaries.influence import Influence
from surescore.summaries.merged import MergedRows
from surescore.summaries.model import Summaries
from surescore.summaries.ranking.score_table import ScoreTable, as_score
from surescore.summaries.sums import weighted_sum

Compute = Callable[[Summaries], Statistic]


def labels_hit(summaries: Summaries) -> int:
    """How many labels one bad row gets wrong: it misses its own, and claims as many others."""
    rows = summaries.rows
    sizes = map_partitions(set_sizes, rows.truth).astype(np.float64)
    own = weighted_sum(sizes, rows) / summaries.design.total
    return int(min(max(ceil(2 * own - 1e-9), 2), rows.set_width))


def pooled_labels(summaries: Summaries, compute: Compute) -> Statistic:
    """Every label of every row as one two-class task; a row's influence is its labels' sum."""
    task, kinds = pooled_outcomes(summaries)
    labels = compute(task)
    return _by_row(summaries, labels, lambda: summed_over_labels(summaries, kinds, labels.by_row()))


def _by_row(summaries: Summaries, labels: Statistic, influence: Lazy[Floats]) -> Statistic:
    """The statistic of the pooled labels, with the row as the unit."""
    value, (least, most) = float(labels.value[0]), labels.bounds

    def worst_case() -> WorstCase:
        one, times = labels.worst_case(), labels_hit(summaries)
        fall = np.maximum(times * one.fall.min(keepdims=True), (least - value) / 2)
        rise = np.minimum(times * one.rise.max(keepdims=True), (most - value) / 2)
        # Two models' answers part label by label, and in either direction, so the root is taken.
        gap = np.maximum(-fall, rise) / times**0.5 if one.pairing == "opposed" else None
        return WorstCase(fall, rise, summaries.design.all_rows, extreme=one.extreme, gap=gap)

    return from_rows(
        summaries, value, labels.bounds, influence, worst_case, no_skill=labels.no_skill
    )


def pooled_scores(summaries: Summaries, compute: Compute) -> Statistic:
    """As `pooled_labels`, for a metric of scores."""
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

    def by_row() -> Floats:
        values: Floats = map_partitions(np.reshape, labels.by_row(), (-1, width)).sum(axis=1)
        return values

    statistic = _by_row(summaries, labels, by_row)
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


def of_each_rows_counts(summaries: Summaries, formula: Formula) -> Floats:
    width = summaries.rows.set_width

    def of_rows(kinds: Floats) -> Floats:
        tp, fn, fp = kinds.T
        return evaluated(formula, Counts(tp, fn, fp, width - tp - fn - fp, 0 * tp, 0 * tp))

    return map_partitions(of_rows, summaries.of_sets.kinds_by_row)


def of_each_rows_scores(summaries: Summaries, of_rows: Callable[[Bools, Any], Floats]) -> Floats:
    def in_blocks(truth: Ints, scores: Floats) -> Floats:
        parts = blocks(len(truth), max(BLOCK // truth.shape[1], 1))
        return np.concatenate([of_rows(truth[at].astype(bool), scores[at]) for at in parts])

    return map_partitions(in_blocks, summaries.rows.truth, summaries.scores)


def mean_over_rows(summaries: Summaries, values: Floats, bounds: Bounds) -> Statistic:
    """The mean of a metric of each row's own labels, over the rows for which it is defined."""
    rows, values = summaries.rows, persist(values)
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
    differs = summaries.answered(None) != rows.truth
    wrong = (differs if rows.n_labels else differs.any(axis=1)).view(np.uint8)
    whole = replace(rows, truth=0 * wrong, n_labels=0)
    task = summaries.beside(whole, Model(summaries.model.name, wrong))

    def fingerprints(sets: Any) -> Floats:
        (row, code), sums = members(sets), np.zeros(len(sets), np.uint64)
        np.add.at(sums, row, hashed(code))
        return as_score(hashed(sums))

    def commonest_set() -> Floats:
        sets = map_partitions(fingerprints, rows.truth)
        sizes, _ = ScoreTable.of(sets, sets >= 0).by_class(rows.total_weight)
        return np.array([sizes.max() / summaries.design.total])

    return replace(compute(task), no_skill=commonest_set)
