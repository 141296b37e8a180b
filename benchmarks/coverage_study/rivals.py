"""The textbook's best intervals and tests for two classes. Nothing here comes from surescore."""

from functools import cache
from itertools import product

import numpy as np
from scipy.special import bdtr, ndtr, stdtr, stdtrit

METRICS = ("accuracy", "f1", "roc_auc", "brier")
SWAPS = 1999
_MOST_UNITS_TO_SWAP = 400  # With more, the sum of swapped terms is as good as normal.


def _ratio(top, bottom, unit):
    top, bottom = np.bincount(unit, top), np.bincount(unit, bottom)
    return top.sum() / bottom.sum(), (top.sum() - top) / (bottom.sum() - bottom)


def _wins(truth, ranks, weights):
    """For each row, the weight of the other class that it is rightly ordered with, ties half."""
    positive, negative = (np.bincount(ranks, weights * side) for side in (truth, 1 - truth))
    below, above = negative.cumsum() - negative / 2, positive[::-1].cumsum()[::-1] - positive / 2
    return np.where(truth, below[ranks], above[ranks])


def _ranks(values):
    return np.unique(values, return_inverse=True)[1]


def _roc_auc(truth, scores, weights, unit):
    ranks = _ranks(scores)
    won = weights * _wins(truth, ranks, weights)
    positive, negative = (np.bincount(unit, weights * side) for side in (truth, 1 - truth))
    # Pairs within a group are lost with both of their rows, so they are given back once.
    within = 0
    if len(positive) < len(truth):
        ahead = _wins(truth, _ranks(unit * len(truth) + ranks), weights)
        within = np.bincount(unit, weights * truth * ahead)
        within -= positive * (negative.cumsum() - negative)
    total = won @ truth
    pairs_left = (positive.sum() - positive) * (negative.sum() - negative)
    without = (total - np.bincount(unit, won) + within) / np.where(pairs_left, pairs_left, np.nan)
    return total / (positive.sum() * negative.sum()), without


def _units_and_weights(rows):
    size = len(rows.truth)
    unit = np.arange(size) if rows.groups is None else rows.groups
    return unit, np.ones(size) if rows.weights is None else rows.weights


def _row_values(metric, rows, model):
    """Of the metrics that are means over rows."""
    if metric == "accuracy":
        return 1.0 * (rows.flags[model] == rows.truth)
    return (rows.forecasts[model] - rows.truth) ** 2


@np.errstate(invalid="ignore", divide="ignore")
def leave_one_out(metric, rows, model):
    """The metric of the model with this number, and its values without each group or row."""
    unit, weights = _units_and_weights(rows)
    if metric == "roc_auc":
        return _roc_auc(rows.truth, rows.scores[model], weights, unit)
    if metric == "f1":
        flags = rows.flags[model]
        return _ratio(2 * weights * flags * rows.truth, weights * (flags + rows.truth), unit)
    return _ratio(weights * _row_values(metric, rows, model), weights, unit)


@np.errstate(invalid="ignore", divide="ignore")
def jackknife(value, without, level):
    """The value, its limits by Student's t, and the p-value against 0."""
    freedom = len(without) - 1
    error = np.sqrt(freedom * without.var())
    half = stdtrit(freedom, (1 + level) / 2) * error
    return [value, value - half, value + half, 2 * stdtr(freedom, -abs(value) / error)]


@cache
def _signs(units):
    """Every way to swap, or a fixed draw of them that starts with swapping none."""
    if 2**units <= SWAPS:
        return np.array(list(product((1.0, -1.0), repeat=units)))
    return np.vstack([np.ones(units), np.random.default_rng(units).choice((1, -1), (SWAPS, units))])


def swap_test(gaps):
    """The p-value from swapping the two models within whole units, given each unit's gap."""
    if len(gaps) > _MOST_UNITS_TO_SWAP:
        return 2 * ndtr(-abs(gaps.sum()) / np.sqrt(gaps @ gaps)) if gaps.any() else 1.0
    return np.mean(np.abs(_signs(len(gaps)) @ gaps) >= abs(gaps.sum()) * (1 - 1e-9))


def mcnemar(gaps):
    """The exact test, which is the swap test on plain rows."""
    won, lost = np.count_nonzero(gaps > 0), np.count_nonzero(gaps < 0)
    return min(1.0, 2 * bdtr(min(won, lost), won + lost, 0.5)) if won + lost else 1.0


def delong(truth, first, second):
    ones, counts = np.ones(len(truth)), np.bincount(truth, minlength=2)
    gaps = _wins(truth, _ranks(second), ones) - _wins(truth, _ranks(first), ones)
    if counts.min() < 2 or not gaps.any():
        return 1.0
    sides = [gaps[truth == side] / counts[1 - side] for side in (0, 1)]
    error = np.sqrt(sum(each.var(ddof=1) / len(each) for each in sides))
    return 2 * ndtr(-abs(sides[0].mean()) / error) if error else 0.0


def limits(metric, rows, level):
    """The value, limits and p-value of: baseline, better, better - baseline, twin - baseline.

    Limits are the jackknife's. So is the test, unless a better one applies.
    """
    unit, weights = _units_and_weights(rows)
    plain = rows.groups is None and rows.weights is None
    each = [leave_one_out(metric, rows, model) for model in range(3)]
    found = [jackknife(*each[model], level) for model in (0, 2)]
    for model in 2, 1:
        with np.errstate(invalid="ignore"):
            paired = jackknife(each[model][0] - each[0][0], each[model][1] - each[0][1], level)
        if metric in ("accuracy", "brier"):
            gaps = weights * (_row_values(metric, rows, model) - _row_values(metric, rows, 0))
            test = mcnemar if plain and metric == "accuracy" else swap_test
            paired[-1] = test(np.bincount(unit, gaps))
        elif metric == "roc_auc" and plain:
            paired[-1] = delong(rows.truth, rows.scores[0], rows.scores[model])
        found.append(paired)
    return np.array(found)
