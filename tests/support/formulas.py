"""The label metrics as plain formulas on a dense table, rows true and columns predicted."""

import re

import numpy as np


def table_of(sample, model="a", power=1, rows=slice(None)):
    """Each cell's sum of weights to this power."""
    table = np.zeros((sample.classes, sample.classes))
    weights = np.ones(len(sample.truth)) if sample.weights is None else sample.weights
    np.add.at(table, (sample.truth[rows], sample.predicted[model][rows]), weights[rows] ** power)
    return table


def entropy(weights):
    shares = weights[weights > 0] / weights.sum()
    return -(shares * np.log2(shares)).sum()


def mutual_info(t):
    return entropy(t.sum(1)) + entropy(t.sum(0)) - entropy(t)


def kappa(t, power):
    codes = np.arange(len(t))
    distance = np.abs(codes[:, None] - codes)
    cost = np.sign(distance) * distance**power
    return 1 - (cost * t).sum() * t.sum() / (cost * np.outer(t.sum(1), t.sum(0))).sum()


def mcc(t):
    n, true, said = t.sum(), t.sum(1), t.sum(0)
    if np.count_nonzero(true) < 2:
        return np.nan
    if np.count_nonzero(said) < 2:
        return 0.0
    return (np.trace(t) * n - true @ said) / np.sqrt((n * n - true @ true) * (n * n - said @ said))


OF_TABLE = {
    "accuracy": lambda t: np.trace(t) / t.sum(),
    "error_rate": lambda t: 1 - np.trace(t) / t.sum(),
    "balanced_accuracy": lambda t: np.nanmean(np.diag(t) / t.sum(1)),
    "mcc": mcc,
    "kappa": lambda t: kappa(t, 0),
    "kappa_linear": lambda t: kappa(t, 1),
    "kappa_quadratic": lambda t: kappa(t, 2),
    "mutual_info": mutual_info,
    "mutual_info_share": lambda t: mutual_info(t) / entropy(t.sum(1)),
    "entropy_true": lambda t: entropy(t.sum(1)),
    "entropy_pred": lambda t: entropy(t.sum(0)),
    "joint_entropy": entropy,
    "conditional_entropy": lambda t: entropy(t) - entropy(t.sum(0)),
}
OF_CLASS = {
    "precision": lambda tp, fn, fp, tn: tp / (tp + fp),
    "recall": lambda tp, fn, fp, tn: tp / (tp + fn),
    "specificity": lambda tp, fn, fp, tn: tn / (tn + fp),
    "npv": lambda tp, fn, fp, tn: tn / (tn + fn),
    "fpr": lambda tp, fn, fp, tn: fp / (fp + tn),
    "fnr": lambda tp, fn, fp, tn: fn / (fn + tp),
    "f1": lambda tp, fn, fp, tn: 2 * tp / (2 * tp + fn + fp),
    "f2": lambda tp, fn, fp, tn: 5 * tp / (5 * tp + 4 * fn + fp),
    "f0.5": lambda tp, fn, fp, tn: 5 * tp / (5 * tp + fn + 4 * fp),
    "jaccard": lambda tp, fn, fp, tn: tp / (tp + fn + fp),
    "youden": lambda tp, fn, fp, tn: tp / (tp + fn) + tn / (tn + fp) - 1,
    "g_mean": lambda tp, fn, fp, tn: (tp / (tp + fn) * tn / (tn + fp)) ** 0.5,
    "lr_positive": lambda tp, fn, fp, tn: tp / (tp + fn) / (fp / (fp + tn)),
    "lr_negative": lambda tp, fn, fp, tn: fn / (tp + fn) / (tn / (fp + tn)),
    "prevalence": lambda tp, fn, fp, tn: (tp + fn) / (tp + fn + fp + tn),
}
LABEL_METRICS = [
    *OF_TABLE,
    *(name + suffix for name in OF_CLASS for suffix in ("", "_macro", "_micro", "_weighted")),
]


def formula(name, label=None):
    """A function of the table. A one-class metric with no label is of class 1."""
    stem, average = re.fullmatch(r"(.*?)(?:_(macro|micro|weighted))?", name).groups()

    @np.errstate(all="ignore")
    def value(t):
        if name in OF_TABLE:
            return OF_TABLE[name](t)
        tp, off = np.diag(t), t - np.diag(np.diag(t))
        fn, fp = off.sum(1), off.sum(0)
        counts = tp, fn, fp, t.sum() - tp - fn - fp
        if average == "micro":
            return OF_CLASS[stem](*(each.sum() for each in counts))
        values = OF_CLASS[stem](*counts)
        if average is None:
            return values[1 if label is None else label]
        sizes = ~np.isnan(values) * (t.sum(1) if average == "weighted" else 1)
        return (values * sizes)[sizes > 0].sum() / sizes.sum()

    return value


def changes(f, table, amounts=1.0):
    """The change in f from adding its amount to each cell in turn; none where undefined."""
    amounts, found, before = np.broadcast_to(amounts, table.shape), np.zeros(table.shape), f(table)
    for cell in np.ndindex(table.shape):
        after = table.copy()
        after[cell] += amounts[cell]
        found[cell] = f(after) - before if after[cell] >= 0 else 0
    return np.nan_to_num(found, posinf=0, neginf=0)
