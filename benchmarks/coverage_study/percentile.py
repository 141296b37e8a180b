"""The plain percentile bootstrap of the usual two-class metrics, all resamples at once.

`method="bootstrap"` is too slow for a study, and widens its percentiles on small samples.
"""

import numpy as np

RESAMPLES = 400
METRICS = ("accuracy", "precision", "recall", "f1", "mcc", "roc_auc", "average_precision")


def weighted_values(truth, scores, threshold, weights):
    """Each metric for each line of `weights`, which is resamples by rows."""
    order = np.argsort(-scores)
    ends = np.append(np.diff(scores[order]).nonzero()[0], len(order) - 1)
    weights = weights[:, order]
    found, raised = (
        np.pad((weights * (truth[order] == side)).cumsum(axis=1)[:, ends], [(0, 0), (1, 0)])
        for side in (1, 0)
    )
    flagged = np.count_nonzero(scores[order][ends] >= threshold)
    tp, fp, positives, negatives = (each[:, at] for at in (flagged, -1) for each in (found, raised))
    fn, tn, gained = positives - tp, negatives - fp, np.diff(found)
    with np.errstate(invalid="ignore", divide="ignore"):
        spread = np.sqrt((tp + fp) * (tn + fn) * positives * negatives)
        outranked = (gained * (raised[:, 1:] + raised[:, :-1])).sum(axis=1) / 2
        precisions = found[:, 1:] / np.maximum(found + raised, 1e-300)[:, 1:]
        values = (
            (tp + tn) / (positives + negatives),
            tp / (tp + fp),
            tp / positives,
            2 * tp / (2 * tp + fp + fn),
            np.where(spread > 0, (tp * tn - fp * fn) / spread, 0 / (positives * negatives)),
            1 - outranked / (positives * negatives),
            (gained * precisions).sum(axis=1) / positives,
        )
    return dict(zip(METRICS, values, strict=True))


def percentile_limits(scenario, sample, random):
    """By metric: the value and limits of a, of b and of b - a. Whole groups are resampled."""
    unit = np.arange(len(sample.truth)) if sample.groups is None else sample.groups
    units = unit.max() + 1
    drawn = random.integers(units, size=(RESAMPLES, units)) + units * np.arange(RESAMPLES)[:, None]
    times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
    weights = np.vstack([np.ones(units), times])[:, unit]
    weights *= 1 if sample.weights is None else sample.weights
    a, b = (
        weighted_values(sample.truth, sample.scores[model], scenario.threshold, weights)
        for model in "ab"
    )
    tail = (1 - scenario.level) / 2

    def limits(values):
        defined = np.sort(values[1:][~np.isnan(values[1:])])
        if np.isnan(values[0]):
            return [np.nan] * 3
        rank = max(round(tail * (len(defined) + 1)) - 1, 0)
        return [values[0], defined[rank], defined[-1 - rank]]

    return {name: [limits(each) for each in (a[name], b[name], b[name] - a[name])] for name in a}
