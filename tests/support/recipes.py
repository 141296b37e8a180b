"""The one-more-row recipe and its ingredients, written slowly and plainly."""

import numpy as np
from scipy import stats


def one_more_row(t, v, down, up, *, bias=0, a=0.75, law="beta", span=(0, 1), tail=0.025):
    def limit(outward, inward, chance):
        mean = t - bias + a * outward + (1 - a) * inward
        variance = v + a * outward**2 + (1 - a) * inward**2
        if law == "normal":
            return stats.norm.ppf(chance, mean, np.sqrt(variance))
        if law == "gamma":
            return stats.gamma.ppf(chance, mean**2 / variance, scale=variance / mean)
        width = span[1] - span[0]
        mean = np.clip((mean - span[0]) / width, 1e-9, 1 - 1e-9)
        size = max(mean * (1 - mean) * width**2 / variance - 1, 1)
        return span[0] + width * stats.beta.ppf(chance, mean * size, (1 - mean) * size)

    return min(limit(down, up, tail), t), max(limit(up, down, 1 - tail), t)


def paired_test(t, v, down, up, *, bias=0, df=None):
    """The limits and p-value of a difference."""
    law = stats.norm() if df is None else stats.t(df)
    mean, error = t - bias + (down + up) / 2, np.sqrt(v + (down**2 + up**2) / 2)
    margin = law.isf(0.025) * error
    p_value = 2 * law.sf(abs(mean) / error) if mean * t > 0 else 1.0
    return min(mean - margin, t), max(mean + margin, t), p_value


def extra_weights(truth, weights, groups=None):
    """The weight of one more row of each class."""
    reach = 1
    if groups is not None:
        together, alike = groups[:, None] == groups, truth[:, None] == truth
        size = together.sum(1).mean()
        reach = max(size**0.5, size - (together & ~alike).sum(1).mean() / (~alike).mean())
    by_class = [weights[truth == code] for code in np.unique(truth)]
    typical = np.array([w @ w / w.sum() for w in by_class])
    w, light = by_class[typical.argmax()], typical.max()
    if np.ptp(w):
        light = np.average(w, weights=w.max() - w)
    return np.array(
        [
            max(u + (w.max() - u) * w.max() / np.sqrt(w @ w), typical.max() * min(u / light, 1))
            + (reach - 1) * w.mean()
            for w, u in zip(by_class, typical, strict=True)
        ]
    )


def exact_share(x, m, tail=0.025):
    low = stats.beta.ppf(tail, x + 0.25, m - x + 0.75) if x else 0.0
    return low, stats.beta.isf(tail, x + 0.75, m - x + 0.25) if x < m else 1.0


def placement_terms(positive, scores):
    """ROC AUC, and a term for each row whose squares sum to DeLong's variance."""
    wins = (np.sign(scores[positive][:, None] - scores[~positive]) + 1) / 2
    terms = np.zeros(len(scores))
    for rows, placements in (positive, wins.mean(1)), (~positive, wins.mean(0)):
        size = len(placements)
        terms[rows] = (placements - wins.mean()) / np.sqrt(size * max(size - 1, 1))
    return wins.mean(), terms


def average_precision(positive, scores):
    return np.mean([positive[scores >= score].mean() for score in scores[positive]])


def precision_terms(positive, scores):
    """Average precision, and its change on leaving out each row."""
    whole = average_precision(positive, scores)
    kept = ~np.eye(len(scores), dtype=bool)
    return whole, np.array(
        [
            average_precision(positive[k], scores[k]) - whole if positive[k].any() else 0
            for k in kept
        ]
    )
