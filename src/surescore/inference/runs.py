"""Intervals and tests that count the luck of training runs as well as that of the rows.

The default method allows for the rows. The runs add the variance of their mean, enlarged as
Student's t demands, less the part of it that the rows' variance already holds.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from surescore.aliases import Bools, Floats
from surescore.inference.default.intervals import allowance
from surescore.inference.differences import TestResult, square_and_add, stricter, within
from surescore.inference.distributions import Interval, confidence, farthest, normal_quantile
from surescore.inference.methods import interval, paired_test
from surescore.statistics.runs import RunMean
from surescore.statistics.statistic import Proportion, Quotient, Statistic, known

_NEXT_TO_NOTHING = 1e-150
_LARGEST_QUANTILE = 10.0
"""Beyond it SciPy's inverse of Student's t gives out."""


class RunLuck(NamedTuple):
    """Where an estimate's doubt comes from. The last axis of each array is the components."""

    of_rows: Floats
    """The half-width that the rows alone would give."""
    of_runs: Floats
    """What the runs add to it, as the other side of a right triangle."""
    row_noise: Floats
    values: Floats
    """Each run's. Runs are not paired, so a difference has only its own."""

    @property
    def share(self) -> Floats:
        return known(self.of_runs**2 / (self.of_runs**2 + self.of_rows**2))


class RunVariance(NamedTuple):
    """Of a mean over runs, or of a difference between two such means."""

    spread: Floats
    row_noise: Floats
    df: Floats

    @classmethod
    def of(cls, means: Sequence[RunMean]) -> "RunVariance":
        """The runs of different models are independent, so Satterthwaite's rule joins them."""
        spreads = np.array([known(mean.spread()) for mean in means])
        runs = np.array([[len(mean.runs)] for mean in means])

        def df(parts: Floats) -> Floats:
            found: Floats = parts.sum(axis=0) ** 2 / (parts**2 / (runs - 1)).sum(axis=0)
            return found

        # If a model's few runs agree by luck, the rule would credit them with the other's many.
        least = np.fmin(df(spreads), df(1 / runs))
        noise = np.sum([known(mean.row_noise()) for mean in means], axis=0)
        return cls(spreads.sum(axis=0), noise, least)

    def margin(self, level: float) -> Floats:
        student, normal = confidence(level, self.df).quantile, normal_quantile(level)
        return np.sqrt(self.squared_margin(student, normal))

    def squared_margin(self, student: Floats | float, normal: Floats | float) -> Floats:
        return np.maximum(student**2 * self.spread - normal**2 * self.row_noise, 0)


def interval_over_runs(mean: RunMean, level: float) -> tuple[Interval, RunLuck | None]:
    statistic, rows = mean.statistic, _rows_alone(mean, level)
    if len(mean.runs) == 1 or not statistic.has_influence:
        return rows, None
    runs = RunVariance.of([mean])
    margin = runs.margin(level)
    if _has_own_recipe(mean):
        low, high = np.clip(_widened(statistic.value, rows, margin), *statistic.bounds)
    else:
        low, high, _ = interval(_with_margin(statistic, margin, level), "auto", level)
    # A Beta with a large variance piles up at the nearer bound, and can draw the far limit in.
    limits = Interval(np.fmin(low, rows.low), np.fmax(high, rows.high), rows.method)
    values = np.array([run.value for run in mean.runs])
    return limits, RunLuck((rows.high - rows.low) / 2, margin, runs.row_noise, values)


def difference_over_runs(
    gap: Statistic, first: RunMean, second: RunMean, level: float
) -> tuple[TestResult, RunLuck | None]:
    """The test of `gap`, which is `first` minus `second`."""
    rows, value = paired_test(gap, "auto", level), gap.value
    if not (several := [mean for mean in (first, second) if len(mean.runs) > 1]):
        return rows, None
    if isinstance(first.runs[0].form(), Quotient):  # A difference of ratios is lopsided.
        own, other = ((each.statistic.value, _rows_alone(each, level)) for each in (first, second))
        rows = stricter(rows, square_and_add(*own, *other, level))
    runs = RunVariance.of(several)
    margin = runs.margin(level)
    low, high = _widened(value, rows, margin)
    toward_zero = np.where(value > 0, value - rows.low, rows.high - value)
    p_value = _p_value(value, toward_zero / normal_quantile(level), runs)
    tested = rows._replace(
        low=low,
        high=high,
        p_value=np.where(runs.spread > 0, np.fmax(p_value, rows.p_value), rows.p_value),
        error=np.sqrt(rows.error**2 + runs.squared_margin(1.0, 1.0)),
    )
    luck = RunLuck((rows.high - rows.low) / 2, margin, runs.row_noise, value[None])
    return within(tested, gap.bounds), luck


def _with_margin(statistic: Statistic, margin: Floats, level: float) -> Statistic:
    """The runs' variance enters as a factor on the rows', so the pseudo-observation is unmoved."""
    own, case = statistic.influence(), statistic.worst_case()
    varying = replace(own, row_variance=own.row_variance + _NEXT_TO_NOTHING)
    statistic = replace(statistic, influence=lambda: varying)
    pseudo, sure = allowance(statistic, level)
    case = case._replace(dilution=case.dilution + (margin / sure.quantile) ** 2 / pseudo.variance)
    return replace(statistic, worst_case=lambda: case)


def _has_own_recipe(mean: RunMean) -> bool:
    """Whether a run's interval takes more than its variance, as that of a ratio does."""
    return not isinstance(mean.runs[0].form(), Proportion | None)


def _rows_alone(mean: RunMean, level: float) -> Interval:
    if not _has_own_recipe(mean):
        return interval(mean.statistic, "auto", level)
    # As if every run were lucky on the same rows: wide, but safe.
    lows, highs, methods = zip(*(interval(run, "auto", level) for run in mean.runs), strict=True)
    return Interval(np.mean(lows, axis=0), np.mean(highs, axis=0), methods[0])


def _widened(value: Floats, rows: Interval | TestResult, margin: Floats) -> tuple[Floats, Floats]:
    sides = np.array([value - rows.low, rows.high - value])
    below, above = known(np.hypot(sides, margin) - sides)
    return rows.low - below, rows.high + above


def _p_value(value: Floats, error: Floats, runs: RunVariance) -> Floats:
    """One less the level at which the margin of rows and runs together just reaches zero."""

    def leaves_out_zero(normal: Floats) -> Bools:
        student = special.stdtrit(runs.df, special.ndtr(-normal))
        return (normal * error) ** 2 + runs.squared_margin(student, normal) < value**2

    normal = farthest(leaves_out_zero, np.zeros(len(value)), _LARGEST_QUANTILE)
    p_value: Floats = 2 * special.ndtr(-normal)
    return p_value
