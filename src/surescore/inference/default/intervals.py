"""The default interval of a statistic."""

import numpy as np

from surescore.inference.default.freedom import degrees_of_freedom
from surescore.inference.default.limits import (
    EXTREME_SHARE,
    OUTWARD_SHARE,
    Count,
    Uncertainty,
    one_more_row,
    proportion_limits,
)
from surescore.inference.default.pseudo_observation import (
    PseudoObservation,
    full_variance,
    pseudo_observation,
)
from surescore.inference.distributions import Confidence, Interval, confidence, ratio_limits
from surescore.statistics.statistic import (
    AtConstraint,
    Proportion,
    Quotient,
    Statistic,
)


def default_interval(statistic: Statistic, level: float) -> Interval:
    form = statistic.form()
    if isinstance(form, Proportion) and form.is_binomial:
        return proportion_limits(*proportion_counts(statistic, form, level))
    if isinstance(form, Quotient):
        return _of_quotient(form, level)
    if isinstance(form, AtConstraint):
        return _at_constraint(statistic, form, level)
    case, remainder = statistic.worst_case(), statistic.remainder()
    (_, down, up, variance), sure = allowance(statistic, level)
    if case.lighter is not None:
        # A lone heavy error may be bad luck, which no row of a light class would undo.
        down, up = (
            np.minimum(down, case.lighter.min(axis=1)),
            np.maximum(up, case.lighter.max(axis=1)),
        )
    variance = variance * case.dilution
    share = EXTREME_SHARE if case.extreme else OUTWARD_SHARE
    uncertainty = Uncertainty(variance, down, up, statistic.bias(), share, statistic.heavy_tail)
    padding = None
    if remainder is not None:
        (below, above), (curved_below, curved_above) = remainder
        padding = below + curved_below * sure.quantile**2, above + curved_above * sure.quantile**2
    return one_more_row(statistic.value, uncertainty, sure, statistic.bounds, padding)


def allowance(statistic: Statistic, level: float) -> tuple[PseudoObservation, Confidence]:
    """The pseudo-observation, and the quantile that goes with it."""
    pseudo = pseudo_observation(statistic, statistic.worst_case())
    return pseudo, confidence(level, degrees_of_freedom(statistic))


def proportion_counts(
    statistic: Statistic, form: Proportion, level: float
) -> tuple[Count, Confidence]:
    squared, one_row, sure = form.squared, form.one_row, confidence(level)
    if not statistic.design.is_plain:
        (rows, _, _, variance), sure = allowance(statistic, level)
        squared, one_row = squared * statistic.influence().design_effect(variance), one_row * rows
    return Count(form.weight, squared, np.maximum.reduce(one_row, axis=2)), sure


def _of_quotient(form: Quotient, level: float) -> Interval:
    """The limits of the two proportions, joined."""
    top, bottom = form.top, form.bottom
    correlation = form.correlation().clip(-1, 0)  # Only one that widens the interval is trusted.
    limits = default_interval(top, level), default_interval(bottom, level)
    return ratio_limits(top.value, limits[0], bottom.value, limits[1], correlation)


def _at_constraint(statistic: Statistic, form: AtConstraint, level: float) -> Interval:
    """The interval with the threshold held, joined with the doubt about the threshold."""
    value, (least, most), shifts = statistic.value, statistic.bounds, form.shifts(level)
    low, high, method = default_interval(form.held, level)
    down, up = np.hypot([shifts.min(), shifts.max()], form.step)
    below, above = np.hypot(value - low, down), np.hypot(high - value, up)
    # The shifts follow the curve's bends; the influence knows that the two errors are correlated.
    _, sure = allowance(form.held, level)
    margin = sure.quantile * np.sqrt(full_variance(statistic))
    low, high = value - np.maximum(below, margin), value + np.maximum(above, margin)
    return Interval(np.fmax(low, least), np.fmin(high, most), method)
