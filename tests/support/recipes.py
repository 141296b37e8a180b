"""The default method as docs/methods.md gives it, written slowly and plainly."""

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


def paired_under_design(sample, t, v, one, full, variance, effects):
    """The same with weights or groups. `one` and `full` are a pseudo-observation's down and up."""
    *narrow, p_value = paired_test(t, v, *one)
    centre, least = t + sum(one) / 2, stats.norm.isf(0.025) * np.sqrt(v + np.mean(np.square(one)))
    if effects is not None:
        even = len(sample.groups) / size_biased(np.bincount(sample.groups))
        law, error = stats.t(max(even - 1, 1)), np.sqrt(effects @ effects)
        least = max(least, law.isf(0.025) * error)
        p_value = max(p_value, 2 * law.sf(abs(centre) / error))
    most = stats.norm.isf(tail(freedom(sample))) * np.sqrt(variance + np.mean(np.square(full)))
    low, high, inner = centre - most, centre + most, (centre**2 - least**2) / (2 * centre)
    low, high = (max(low, inner), high) if centre > 0 else (low, min(high, inner))
    held = [*narrow, low, high] + [0] * int(p_value >= 0.05)
    return min(held), max(held), p_value


def size_biased(amounts):
    return amounts @ amounts / amounts.sum()


def heavy_row(truth, weights, stratum):
    """The weight of an unseen row among these rows, over their typical weight."""
    by_class = [weights[truth == code] for code in np.unique(truth)]
    w = max(by_class, key=size_biased)
    light = np.average(w, weights=w.max() - w) if np.ptp(w) else w.max()
    return max(size_biased(w) / max(size_biased(weights[stratum]), light), 1)


def repeated(change, rows, room):
    return rows * change / (1 + (rows - 1) * abs(change) / room) if change else 0.0


def full_variance(sample, strata, v, effects):
    """V, from the rows' variance and each group's effect. A stratum is (its rows, fall, rise)."""
    if effects is None:
        return v
    group = np.unique(sample.groups, return_inverse=True)[1]
    p = np.bincount(group, sample.weights) / np.bincount(group, sample.weights).sum()
    kish = v + p @ p * (effects**2 / p - v).sum()
    sizes = [np.unique(group[rows], return_counts=True)[1] for rows, *_ in strata]
    seen = max(v, effects @ effects)
    return np.clip(kish, seen, seen * min(size_biased(each) / each.mean() for each in sizes))


def pseudo_observation(sample, strata, t, span, v, variance=None, q=2):
    """Its down and up, and its rows in each stratum. Without V, groups are ignored."""
    weights = np.ones(len(sample.truth)) if sample.weights is None else sample.weights
    changes, sizes = [], []
    for stratum, fall, rise in strata:
        ends = (fall, t - span[0]), (rise, span[1] - t)
        rows = heavy_row(sample.truth, weights, stratum)
        e = max(abs(repeated(change, rows, room)) for change, room in ends)
        if sample.groups is not None and variance is not None and e:
            s, added = size_biased(np.bincount(sample.groups[stratum])), variance**0.5 - v**0.5
            rows *= min(1 + added / e + (s - 1) / (1 + v / (q * e) ** 2), s)
        changes += [repeated(change, rows, room) for change, room in ends]
        sizes.append(rows)
    return min(changes), max(changes), sizes


def freedom(sample):
    return None if sample.groups is None else len(np.unique(sample.groups)) - 1


def tail(df):
    return 0.025 if df is None else stats.norm.sf(stats.t.isf(0.025, df))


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
