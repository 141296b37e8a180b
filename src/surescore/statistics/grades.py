"""Statistics of grades: their mean, a mean over tasks, and the chance to pass in k tries."""

from dataclasses import replace
from math import inf

import numpy as np

from surescore.aliases import Bounds, Floats
from surescore.engines.partitioned import map_partitions, map_reduce, persist, shaped_like
from surescore.statistics.by_row import from_rows
from surescore.statistics.means import mean_statistic
from surescore.statistics.statistic import Statistic, WorstCase, once
from surescore.summaries.groups import group_cells
from surescore.summaries.means import Forecast
from surescore.summaries.model import Summaries
from surescore.summaries.sums import Tally, sum_by

_UNBOUNDED = (-inf, inf)

FURTHER = 0.3
"""How much further the pseudo-observation reaches where the grades are nearly constant. Away from
a bound the Beta is symmetric, and without this a rare far grade is covered only 91% of the time."""


def _extremes(summaries: Summaries) -> Bounds:
    """One more row could lie at either bound or, with none, be as extreme as any seen."""
    seen = summaries.loss(Forecast.as_given)
    return summaries.model.bounds or (seen.smallest, seen.largest)


def mean_grade(summaries: Summaries) -> Statistic:
    mean, bounds = summaries.loss(Forecast.as_given), summaries.model.bounds
    if bounds is None:
        return mean_statistic(summaries, mean, _UNBOUNDED, lambda: _extremes(summaries), apart=0.0)
    own = mean_statistic(summaries, mean, bounds, lambda: bounds, all_or_nothing=True)
    return _reaching_further(own)


def _reaching_further(statistic: Statistic) -> Statistic:
    """In full where the pseudo-observation is all the variance, and hardly where grades spread."""

    def worst_case() -> WorstCase:
        case, grades, (least, most) = (
            statistic.worst_case(),
            statistic.source.scores,
            statistic.bounds,
        )
        if not ((grades > least) & (grades < most)).any():  # They make a proportion.
            return case
        step = np.maximum(-case.fall, case.rise) ** 2
        reach = 1 + FURTHER * step / (step + statistic.influence().row_variance)
        return case._replace(fall=case.fall * reach, rise=case.rise * reach)

    return replace(statistic, worst_case=once(worst_case))


def regraded(summaries: Summaries, shares: Floats) -> Summaries:
    """The same rows with other grades, from 0 to 1."""
    rows, shares = summaries.rows, shaped_like(persist(shares), (len(summaries.rows.truth),))
    model = replace(summaries.model, scores=shares, bounds=(0.0, 1.0), tries=None)
    return Summaries(rows, summaries.design, model, None, keep_influence=summaries.keeps_influence)


def pass_rate(summaries: Summaries, k: int, every: bool) -> Statistic:
    """The share of sets of k tries in which one passes (Chen et al. 2021), or all do (Yao et al.
    2024), averaged over the items. Both are unbiased.
    """
    passed, tries = summaries.scores, summaries.model.tries
    if k > 1:
        all_alike = map_partitions(_share_of_subsets, passed if every else 1 - passed, tries, k)
        passed = all_alike if every else 1 - all_alike
    return mean_grade(regraded(summaries, passed))


def _share_of_subsets(share: Floats, tries: Floats, k: int) -> Floats:
    """C(c, k) / C(n, k), where c is this share of n tries."""
    count, chance = np.rint(share * tries), np.ones(len(tries))
    for drawn in range(k):
        chance *= np.maximum(count - drawn, 0) / (tries - drawn)
    return chance


def macro_mean(summaries: Summaries) -> Statistic:
    """A stratified mean. The tasks are fixed, so only the spread within each counts."""
    rows, grades, bounds = summaries.rows, summaries.scores, summaries.model.bounds
    task, weight = rows.task, rows.total_weight
    assert task is not None
    tasks = Tally.of(task, size := int(task.max()) + 1, rows)
    held, (least, most) = tasks.rows > 0, _extremes(summaries)
    if (count := int(held.sum())) == 1:
        return mean_grade(summaries)
    means = sum_by(task, grades if weight is None else grades * weight, size) / tasks.weight
    value = float(np.clip(means[held].mean(), least, most))
    # Kish's numbers of rows, and of independent units, in each task.
    units = effective_rows = tasks.weight**2 / tasks.squared
    if rows.group is not None:
        cells = group_cells(rows, task, size, weight)
        units = tasks.weight**2 / map_reduce(lambda c: sum_by(c.cell, c.weight**2, size), cells)
    alone = units < 1 + 1e-9

    def influence() -> Floats:
        # A lone unit has no spread, so its distance from the other tasks is used.
        unbiased = np.where(alone, count / (count - 1), units / (units - 1))
        centre, scale = np.where(alone, value, means), np.sqrt(unbiased) / (count * tasks.weight)
        values: Floats = map_partitions(lambda x, at: (x - centre[at]) * scale[at], grades, task)
        return values

    def worst_case() -> WorstCase:
        share, design = 1 / (count * (effective_rows[held] + 1)), summaries.design
        fall, rise = ((least - means[held]) * share).min(), ((most - means[held]) * share).max()
        return WorstCase(
            np.array([[fall]]),
            np.array([[rise]]),
            design.all_rows,
            "scaled" if bounds is None else "opposed",
            dilution=(1 - share.max()) ** 2,
            gap=np.zeros((1, 1)),
        )

    # Satterthwaite's degrees of freedom if all tasks vary alike, which the smallest decide.
    variances, own_freedom = 1 / units[held], np.where(alone, 1, units - 1)[held]
    freedom = float(variances.sum() ** 2 / (variances**2 / own_freedom).sum())
    own = from_rows(
        summaries, value, bounds or _UNBOUNDED, influence, worst_case, classic="t", freedom=freedom
    )
    return own if bounds is None else _reaching_further(own)
