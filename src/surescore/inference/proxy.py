"""Prediction-powered intervals, with a pseudo-observation on which the proxy is wrong.

Without it, a good proxy and a few labels often show no disagreement, and the interval is as narrow
as if the proxy were the truth.
"""

from math import ceil, inf
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Floats
from surescore.inference.default.intervals import allowance
from surescore.inference.default.limits import (
    EXTREME_SHARE,
    OUTWARD_SHARE,
    Uncertainty,
    one_more_row,
)
from surescore.inference.differences import TestResult, at_least_sign_test, two_sided_p, within
from surescore.inference.distributions import Confidence, Interval, confidence
from surescore.statistics.contrasts import bounds_apart
from surescore.statistics.proxy import Correction, Effects
from surescore.statistics.statistic import Statistic

METHOD = "prediction_powered"

_OF_SCORES = 0.5
"""Of its worst effect on one model, what a row has on a difference of scores or of amounts, which
differ by degrees. With 1, the proxy seldom narrows a difference in ROC AUC."""

_WEIGHTS = np.linspace(0, 1, 21)[:, None]


class Powered(NamedTuple):
    """A corrected statistic, and what its interval and its differences need."""

    statistic: Statistic
    effects: Effects
    trust: Floats
    """The proxy's weight, times the share of rows that have no truth."""
    down: Floats
    up: Floats
    uneven: Floats
    """What the default adds to the variance for groups of unequal size."""
    sure: Confidence


def best_weight(correction: Correction) -> Floats:
    """For each component, the proxy's weight at which the estimate is least in doubt."""
    true, error = correction.of_true, correction.of_error
    own, shared, added = (
        a.covariances(b)[:, None] for a, b in ((true, true), (true, error), (error, error))
    )
    variance = (own - 2 * _WEIGHTS * shared + _WEIGHTS**2 * added).max(axis=0)
    fall, rise = correction.worst_case(_WEIGHTS)
    doubt = variance + (fall.min(axis=2) ** 2 + rise.max(axis=2) ** 2) / 2
    is_usable = np.isfinite(correction.error + correction.true.value)
    return np.where(is_usable, _WEIGHTS[doubt.argmin(axis=0), 0], 0.0)


def powered(correction: Correction, weight: Floats, level: float) -> Powered:
    statistic, effects = correction.corrected(weight)
    pseudo, sure = allowance(statistic, level)
    trust = weight * correction.unlabelled
    uneven = pseudo.variance - statistic.influence().variance()
    return Powered(statistic, effects, trust, pseudo.down, pseudo.up, uneven, sure)


def powered_interval(own: Powered) -> Interval:
    statistic = own.statistic
    share: Any = _outward(OUTWARD_SHARE, own.trust)
    if statistic.worst_case().extreme:  # As much less as in the default.
        share = share - (OUTWARD_SHARE - EXTREME_SHARE)
    variance = own.effects.variance() + own.uneven
    uncertainty = Uncertainty(variance, own.down, own.up, statistic.bias(), share)
    low, high, _ = one_more_row(statistic.value, uncertainty, own.sure, statistic.bounds)
    return Interval(low, high, METHOD)


def powered_test(first: Powered, second: Powered, level: float) -> TestResult:
    """One more row may do its worst to either model. The tails are Student's."""
    a, b, design = first.statistic, second.statistic, first.statistic.design
    step = np.abs([first.down, first.up, second.down, second.up]).max(axis=0)
    step = step * (_OF_SCORES if a.worst_case().pairing == "scaled" else 1)
    shift = (2 * _outward(0.5, np.maximum(first.trust, second.trust)) - 1) * step
    variance = first.effects.minus(second.effects).variance() + first.uneven + second.uneven
    error = np.sqrt(variance + step**2)
    units = design.n_units
    sure = confidence(level, np.minimum(np.minimum(first.sure.df, second.sure.df), units - 1))
    value = a.value - b.value
    centre, margin = value - a.bias() + b.bias(), shift + sure.quantile * error
    room = np.maximum(np.sign(value) * centre - shift, 0)
    p_value = np.where(sure.quantile == inf, 1.0, two_sided_p(room / error, sure.df))
    low, high = np.minimum(centre - margin, value), np.maximum(centre + margin, value)
    tested = at_least_sign_test(TestResult(low, high, METHOD, p_value, error), units, level)
    return within(tested, bounds_apart(a, b))


def _outward(usual: float, trust: Floats) -> Floats:
    """The more the proxy is trusted, the more the estimate rests on a count of its rare errors,
    which all fall on one side if it is biased.
    """
    return usual + (1 - usual) * trust


def labels_to_be_worth(wanted: float, labels: int, rows: int, worth: float) -> int | None:
    """How many of these rows need a label, if so many are worth `worth`. None if all are too few.

    The variance is that of one row times (1 - R²)/labels + R²/rows, R² being what the proxy tells.
    """
    if wanted > rows:
        return None
    told = (1 - labels / worth) / (1 - labels / rows) if worth < rows else 0.0
    return labels if wanted <= worth else ceil((1 - told) / (1 / wanted - told / rows))
