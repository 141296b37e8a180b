"""The areas under the ROC and precision-recall curves, and each row's part in them.

An area is worked out one range of scores at a time, in two stages. `terms` needs only the range
and the weight above it. `finish` needs the totals, and turns any row's term into its influence.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats
from surescore.summaries.ranking.roc_steps import RocSteps
from surescore.summaries.sums import dot

_ROUNDING = 1e-13


class Terms(NamedTuple):
    area: float
    """The range's part of the area, not yet divided by the totals."""
    positive: Floats
    gap: Floats
    """For the negatives above each step, and last for those below all."""
    tied: Floats | None
    carry: tuple[float, float] = (0.0, 0.0)
    """What this range adds to the terms of every positive and negative in higher ranges."""


class Totals(NamedTuple):
    """The weights, and squared weights, of all positives and negatives."""

    positives: float
    negatives: float
    positives_squared: float
    negatives_squared: float


class Scale(NamedTuple):
    """A row's influence is (its term - centre) x factor."""

    centre: float
    factor: float


class Area(NamedTuple):
    terms: Callable[[RocSteps], Terms]
    finish: Callable[[float, Totals], tuple[float, Scale, Scale]]
    """The value, and the scales of positives and negatives."""
    leaves_rows_out: bool
    """Whether influence comes from leaving a row out, which needs the typical weights."""


def _weighted_sum(values: Floats, steps: RocSteps) -> float:
    return float(values.sum()) if steps.positives is None else dot(values, steps.positives)


def _share(part: float, whole: float) -> float:
    """Weights summed in another order must not keep all of the whole from being 1."""
    return 1.0 if part > whole * (1 - _ROUNDING) else part / whole


def _roc_terms(steps: RocSteps) -> Terms:
    """DeLong's placements: the weight of the other class that outranks a row, ties as half."""
    if steps.tied is None:
        outranked, tied = steps.fp, None
    else:
        outranked, tied = steps.fp - steps.tied / 2, (steps.tp[1:] + steps.tp[:-1]) / 2
    return Terms(_weighted_sum(outranked, steps), outranked, steps.tp, tied)


def _finish_roc(misranked: float, totals: Totals) -> tuple[float, Scale, Scale]:
    positives, negatives, positives_squared, negatives_squared = totals
    value = 1 - _share(misranked, positives * negatives)
    if value in (0, 1):  # No row has any influence, whatever rounding left of it.
        return value, Scale(0.0, 0.0), Scale(0.0, 0.0)
    return (
        value,
        Scale(misranked / positives, -per_row(positives, positives_squared) / negatives),
        Scale(value * positives, per_row(negatives, negatives_squared) / positives),
    )


def per_row(weight: float, squared: float) -> float:
    """1 / sqrt(m (m - 1)) for a class of m rows, so that variances are unbiased; 0 for one row."""
    pairs = weight * weight - squared
    return pairs**-0.5 if pairs > 1e-12 * weight * weight else 0.0


def _precision_terms(steps: RocSteps) -> Terms:
    """Leaving a row out changes the precision at its own step and at every lower one."""
    tp, fp = steps.tp[1:], steps.fp
    flagged = tp + fp
    precision = tp / flagged
    # The lower bounds are the least that can remain; they guard against rounding and 0 / 0.
    gain = (1 - precision) / np.maximum(flagged - steps.one_positive, fp + 1e-300)
    loss = precision / np.maximum(flagged - steps.one_negative, tp)
    without_itself = precision - gain * steps.one_positive
    # One complex running sum advances two for the price of one.
    below = np.zeros(len(tp) + 1, np.complex128)
    below.real[:-1] = gain if steps.positives is None else gain * steps.positives
    below.imag[:-1] = loss if steps.positives is None else loss * steps.positives
    below = below[::-1].cumsum()[::-1]
    return Terms(
        _weighted_sum(precision, steps),
        without_itself + below.real[:-1],
        below.imag,
        None if steps.tied is None else below.imag[:-1],
        (float(below[0].real), float(below[0].imag)),
    )


def _finish_precision(area: float, totals: Totals) -> tuple[float, Scale, Scale]:
    positives = totals.positives
    value = _share(area, positives)
    others = positives - totals.positives_squared / positives
    return (
        value,
        Scale(value, 1 / others if others > 1e-12 * positives else 0.0),
        Scale(0.0, -1 / positives),
    )


ROC = Area(_roc_terms, _finish_roc, leaves_rows_out=False)
PRECISION_RECALL = Area(_precision_terms, _finish_precision, leaves_rows_out=True)
