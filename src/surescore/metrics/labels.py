"""Metrics of predicted labels that are built from shares of rows."""

from dataclasses import replace
from math import inf

import numpy as np

from surescore.aliases import Floats
from surescore.metrics.metric import declare
from surescore.metrics.of_counts import AnswerMetric, BalancedMetric, ClassMetric
from surescore.statistics.counts.formulas import Counts, Ratio, Share, Sum

ONE_SIDED = {"recall": True, "fnr": True, "specificity": False, "fpr": False}
"""The metrics that count only one class's rows, and whether those are the positives."""

_NO_POSITIVES = "the class {label} has no rows"
_NO_NEGATIVES = "the class {label} has all the rows"
_NEVER_SEEN = "the class {label} has no rows, and was never predicted"
_ALWAYS = "always predicting the class (for averages, the same predictions shuffled)"


@declare(AnswerMetric)
def accuracy(c: Counts) -> Share:
    """The share of rows predicted right.

    It flatters a model when one class has most rows: compare it with its no-skill value.
    """
    return Share(c.tp, c.missed)


@declare(AnswerMetric, better="lower")
def error_rate(c: Counts) -> Share:
    """The share of rows predicted wrong: 1 - accuracy."""
    return Share(c.missed, c.tp)


@declare(ClassMetric, undefined="no row was predicted {label} ({rows} truly so)")
def precision(c: Counts) -> Share:
    """Of the rows predicted positive, the share that are: TP / (TP + FP).

    Also called positive predictive value. Undefined when nothing is predicted positive, where
    scikit-learn gives 0; averages then leave the class out.
    """
    return Share(c.tp, c.fp)


@declare(ClassMetric, undefined=_NO_POSITIVES)
def recall(c: Counts) -> Share:
    """Of the positive rows, the share found: TP / (TP + FN).

    Also called sensitivity and true positive rate.
    """
    return Share(c.tp, c.missed)


@declare(ClassMetric, undefined=_NO_NEGATIVES)
def specificity(c: Counts) -> Share:
    """Of the negative rows, the share called negative: TN / (TN + FP)."""
    return Share(c.tn, c.not_cleared)


@declare(BalancedMetric, each_class=recall, chance_text="1 / the number of classes")
def balanced_accuracy(c: Counts) -> Sum:
    """The mean of the classes' recalls, so that a rare class counts as much as a common one.

    With two classes, (recall + specificity) / 2. Classes with no rows are left out.
    """
    return Sum((Share(c.tp, c.missed), Share(c.tn, c.not_cleared)), scale=0.5)


@declare(ClassMetric, undefined="no row was predicted as another class than {label}")
def npv(c: Counts) -> Share:
    """Negative predictive value: of the rows called negative, the share that are."""
    return Share(c.tn, c.fn)


@declare(ClassMetric, better="lower", undefined=_NO_NEGATIVES)
def fpr(c: Counts) -> Share:
    """False positive rate: FP / (FP + TN), which is 1 - specificity."""
    return Share(c.not_cleared, c.tn)


@declare(ClassMetric, better="lower", undefined=_NO_POSITIVES)
def fnr(c: Counts) -> Share:
    """False negative rate: FN / (FN + TP), which is 1 - recall."""
    return Share(c.missed, c.tp)


@declare(ClassMetric, guess="always", chance_text=_ALWAYS, undefined=_NEVER_SEEN)
def f1(c: Counts) -> Share:
    """The harmonic mean of precision and recall: 2 TP / (2 TP + FP + FN).

    Zero when no positive is found; undefined only when none is present or predicted. Any f<beta>,
    such as f2 or f0.5, counts recall beta times as much as precision.
    """
    return Share(c.tp, (c.missed + c.fp) / 2)


def f_beta(name: str, beta: float) -> ClassMetric:
    on_precision = 1 / (1 + beta * beta)
    on_recall = beta * beta * on_precision
    return replace(
        f1,
        name=name,
        doc=f"The harmonic mean of precision and recall, with recall counting {beta:g} times as "
        "much.\n\nWith b for beta: (1 + b^2) TP / ((1 + b^2) TP + b^2 FN + FP).",
        formula=lambda c: Share(c.tp, on_recall * c.missed + on_precision * c.fp),
    )


f2 = f_beta("f2", 2)


@declare(ClassMetric, guess="always", chance_text=_ALWAYS, undefined=_NEVER_SEEN)
def jaccard(c: Counts) -> Share:
    """The overlap of predicted and true positives: TP / (TP + FP + FN)."""
    return Share(c.tp, c.missed + c.fp)


@declare(ClassMetric, bounds=(-1.0, 1.0), undefined="the class {label} has no rows, or all of them")
def youden(c: Counts) -> Sum:
    """Youden's J: recall + specificity - 1. Zero for any model with no skill."""
    return Sum((Share(c.tp, c.missed), Share(c.tn, c.not_cleared)), offset=-1)


@declare(ClassMetric, undefined="the class {label} has no rows, or all of them")
def g_mean(c: Counts) -> Floats:
    """The geometric mean of recall and specificity. Zero if either is."""
    return np.sqrt(c.tp / (c.tp + c.missed) * c.tn / (c.tn + c.not_cleared))


@declare(
    ClassMetric,
    bounds=(0.0, inf),
    size_biased=True,
    undefined="no row was predicted {label}, or no row or every row is",
)
def lr_positive(c: Counts) -> Ratio:
    """How much a positive prediction multiplies the odds: recall / (1 - specificity).

    Infinite when there is no false positive; the lower limit is still finite.
    """
    return Ratio(Share(c.tp, c.missed), Share(c.not_cleared, c.tn))


@declare(
    ClassMetric,
    better="lower",
    bounds=(0.0, inf),
    size_biased=True,
    undefined="every row was predicted {label}, or no row or every row is",
)
def lr_negative(c: Counts) -> Ratio:
    """How much a negative prediction multiplies the odds: (1 - recall) / specificity."""
    return Ratio(Share(c.missed, c.tp), Share(c.tn, c.not_cleared))


@declare(ClassMetric, bounds=(0.0, inf), undefined="no row was predicted {label}, or no row is")
def lift(c: Counts) -> Floats:
    """How many times more positives the flagged rows hold than rows picked at random would.

    Precision over prevalence. For the highest scores, ask for lift@top10% or lift@top500.
    """
    positives = c.tp + c.missed
    return c.tp / (c.tp + c.fp) / (positives / (positives + c.tn + c.not_cleared))


@declare(
    ClassMetric, better=None, averages=(), chance_text="itself, as it takes no account of the truth"
)
def selection_rate(c: Counts) -> Share:
    """The share of rows predicted positive, rightly or not."""
    return Share(c.tp + c.fp, c.missed + c.tn + c.lost_negative)


@declare(ClassMetric, better=None, chance_text="itself, as no model changes it")
def prevalence(c: Counts) -> Share:
    """The share of rows that are positive."""
    return Share(c.tp + c.missed, c.tn + c.not_cleared)


@declare(
    AnswerMetric,
    needs="scores",
    top=2,
    chance_text="always guessing the commonest classes",
)
def top2_accuracy(c: Counts) -> Share:
    """The share of rows whose true class has one of the 2 highest scores.

    Any top<k>_accuracy works. Tied classes share the credit: three for two places get 2/3 each.
    """
    return Share(c.tp, c.missed)


def top_k_accuracy(name: str, k: int) -> AnswerMetric:
    return replace(top2_accuracy, name=name, top=k, doc=top2_accuracy.doc.replace(" 2 ", f" {k} "))
