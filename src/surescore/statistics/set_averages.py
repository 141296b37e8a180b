"""Averages of a label metric over the labels of sets, in one pass however many labels there are."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.data.dataset import Model, Rows
from surescore.engines.partitioned import persist
from surescore.statistics.averages import with_others
from surescore.statistics.by_row import from_rows
from surescore.statistics.counts.formulas import EACH_KIND, Formula
from surescore.statistics.counts.outcomes import outcome_function, value_at
from surescore.statistics.statistic import Statistic, WorstCase, known, once
from surescore.summaries.counts.outcomes import KINDS, TN, Outcomes
from surescore.summaries.design import Strata
from surescore.summaries.merged import MergedRows
from surescore.summaries.model import Summaries

_POSITIVE = EACH_KIND.tp + EACH_KIND.fn
_FLAGGED = EACH_KIND.tp + EACH_KIND.fp


def pooled_outcomes(summaries: Summaries) -> tuple[Summaries, Ints]:
    """All labels of all rows as a two-class task, and the kind of outcome of each of its lines."""
    count, weight, squared = (each.sum(axis=0) for each in summaries.of_sets.tally)
    kinds = count.nonzero()[0]
    count, weight, squared = count[kinds], weight[kinds], squared[kinds]
    truth, predicted = (each[kinds].astype(np.uint8) for each in (_POSITIVE, _FLAGGED))
    rows = Rows(truth, 2, count=count)
    if summaries.rows.weight is not None:
        rows = MergedRows(
            truth, 2, np.ones(len(kinds)), count, summed_weight=weight, summed_squares=squared
        )
    return summaries.beside(rows, Model(summaries.model.name, predicted)), kinds


def summed_over_labels(summaries: Summaries, kinds: Ints, of_kind: Floats) -> Floats:
    values = np.zeros(KINDS)
    values[kinds] = of_kind
    return summaries.of_sets.summed_by_row(values)


def label_average(
    summaries: Summaries,
    formula: Formula,
    by_label: Callable[[Summaries, Outcomes], Statistic],
    *,
    weighted: bool,
    labels_hit: int,
) -> Statistic:
    """As `averages.average` of each label's statistic, which `by_label` gives all at once."""
    sets = summaries.of_sets
    tally, positives = sets.tally, sets.tally.changed(lambda sums: sums @ _POSITIVE)
    outcomes = pooled_outcomes(summaries)[0].by_class.with_tally(tally, sets.strata())
    design = replace(summaries.design, classes=positives)
    each = by_label(Summaries(summaries.rows, design, summaries.model, None), outcomes)
    sizes = ~np.isnan(each.value) * (positives.weight if weighted else 1.0)
    shares = known(sizes / sizes.sum())

    def mean(values: Floats) -> float:
        return float((values * sizes).sum(where=sizes > 0) / sizes.sum())

    value = float(np.clip(mean(each.value), *each.bounds))

    @once
    def influence_and_bias() -> tuple[Floats, float]:
        own = outcome_function(formula, outcomes, design, each.value).differences(-1)
        bias = -shares @ (own * tally.weight).sum(axis=1)  # The jackknife's.
        # A row moves its label's share. A lone row has no spread, so its distance is used.
        pulls = _POSITIVE * (weighted | (positives.rows == 1))[:, None] / positives.weight[:, None]
        if weighted:  # The rows that lift a label also raise its share.
            bias += ((own * tally.squared) @ _POSITIVE).sum(where=sizes > 0) / sizes.sum()
        else:
            pulls = np.where(_keeps_defined(formula, tally.rows), 1 / tally.weight, pulls)
        pulled = known(pulls * (each.value - value)[:, None])
        return persist(sets.summed_by_row(shares[:, None] * (own + pulled))), float(bias)

    def worst_case() -> WorstCase:
        case, counted = each.worst_case(), shares > 0
        if not counted.any():
            return WorstCase(np.zeros((1, 1)), np.zeros((1, 1)), design.all_rows)
        harm, gain = ((shares[:, None] * change)[counted] for change in (-case.fall, case.rise))
        return WorstCase(
            -with_others(harm, labels_hit),
            with_others(gain, labels_hit),
            Strata(*(field[counted].reshape(1, -1) for field in case.strata)),
            gap=np.maximum(harm, gain).reshape(1, -1),  # Models seldom part on many at once.
        )

    return from_rows(
        summaries,
        value,
        each.bounds,
        lambda: influence_and_bias()[0],
        worst_case,
        bias=lambda: influence_and_bias()[1] if np.isfinite(value) else 0.0,
        no_skill=lambda: np.array([mean(each.chance())]),
        left_out=np.isnan(each.value).nonzero()[0].tolist(),
    )


def _keeps_defined(formula: Formula, rows: Floats) -> Bools:
    """Labels by kinds: whether there is one such row, without which the label would be left out."""
    lone = np.zeros(rows.shape, np.bool_)
    for kind in range(TN):
        without = value_at(formula, rows - np.eye(KINDS)[kind])
        lone[:, kind] = (rows[:, kind] == 1) & np.isnan(without)
    return lone
