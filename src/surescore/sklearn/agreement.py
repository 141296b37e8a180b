"""Metrics of the whole table of true against predicted labels."""

from math import inf, isnan, nan
from typing import Any

from surescore.errors import InputError, warn
from surescore.messages import listing
from surescore.pipeline.checks import checked_flag
from surescore.results import Estimate
from surescore.sklearn import arguments
from surescore.sklearn.conventions import filled, rescaled, stand_in
from surescore.sklearn.sample import Sample, Task

_CORRELATIONS = (-1.0, 1.0)


def accuracy_score(
    y_true: Any,
    y_pred: Any,
    *,
    normalize: bool = True,
    sample_weight: Any = None,
    groups: Any = None,
    level: float = 0.95,
) -> Estimate:
    """The share of rows predicted right; for rows with several labels, right in all of them.

    With `normalize=False`, their number or weight.

    >>> print(accuracy_score([0, 1, 2, 2], [0, 1, 2, 0]))
    0.75
    """
    normalize = checked_flag("normalize", normalize)
    true, predicted, classes = arguments.read_pair(y_true, y_pred)
    sample = Sample.read(true, sample_weight, groups, level)
    accuracy = sample.estimate("accuracy", Task.of_answers(true, predicted, classes))
    return accuracy if normalize else sample.counted(accuracy)


def balanced_accuracy_score(
    y_true: Any,
    y_pred: Any,
    *,
    sample_weight: Any = None,
    adjusted: bool = False,
    groups: Any = None,
    level: float = 0.95,
) -> Estimate:
    """The mean recall of the classes that have rows. `adjusted` rescales it so that no skill is 0.

    >>> print(balanced_accuracy_score([0, 0, 0, 1], [0, 0, 0, 0]))
    0.5
    """
    adjusted = checked_flag("adjusted", adjusted)
    true, predicted, classes = arguments.read_pair(y_true, y_pred)
    arguments.require_one_label(true)
    sample = Sample.read(true, sample_weight, groups, level)
    task = Task.of_answers(true, predicted, classes)
    (mean,), _, class_rows = sample.measure("balanced_accuracy", task)
    if empty := [label for label, rows in zip(classes, class_rows, strict=False) if not rows]:
        warn(f"Balanced accuracy leaves out {listing(empty)}, which no row of y_true counts for.")
    occurring = len(classes) - len(empty)
    if occurring > 1:
        return (
            rescaled(mean, occurring / (occurring - 1), -1 / (occurring - 1)) if adjusted else mean
        )
    recall = sample.estimate("accuracy", task)
    if not adjusted:
        return recall
    warn(f"Adjusted balanced accuracy is undefined: {mean.reason}.")
    return stand_in(-inf if recall < 1 else nan, mean.reason, mean, (-inf, 1.0))


def matthews_corrcoef(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, groups: Any = None, level: float = 0.95
) -> Estimate:
    """Matthews' correlation of the truth and the predictions; 0 if either has only one class.

    >>> round(matthews_corrcoef([0, 0, 1, 1], [0, 1, 1, 1]), 3)
    0.577
    """
    true, predicted, classes = arguments.read_pair(y_true, y_pred)
    arguments.require_one_label(true)
    sample = Sample.read(true, sample_weight, groups, level)
    correlation = sample.estimate("mcc", Task.of_answers(true, predicted, classes))
    return filled(correlation, 0.0, _CORRELATIONS)


def cohen_kappa_score(
    y1: Any,
    y2: Any,
    *,
    labels: Any = None,
    weights: str | None = None,
    sample_weight: Any = None,
    replace_undefined_by: float = nan,
    groups: Any = None,
    level: float = 0.95,
) -> Estimate:
    """Cohen's kappa: agreement beyond chance, on the rows where both answers are among `labels`.

    With `weights` "linear" or "quadratic", a disagreement costs by its distance in `labels`.

    >>> print(cohen_kappa_score([0, 0, 1, 1], [0, 1, 1, 1]))
    0.5
    """
    arguments.one_of("weights", weights, (None, "linear", "quadratic"))
    if not arguments.is_nan(replace_undefined_by):
        arguments.number_within("replace_undefined_by", replace_undefined_by, *_CORRELATIONS)
    first, second, present = arguments.read_pair(y1, y2, ("y1", "y2"))
    arguments.require_one_label(first)
    classes = present if labels is None else arguments.read_labels(labels, first)
    if not {*classes} & {*first.present}:
        raise InputError(
            f"labels holds {listing(classes)}, but y1 holds only {listing(first.present)}. "
            "Name at least one of those."
        )
    sample = Sample.read(first, sample_weight, groups, level)
    task = Task.of_answers(first, second, classes)
    if not {*present} <= {*classes}:
        inside = (task.truth < len(classes)) & (second.places_in(classes) < len(classes))
        sample = sample.only(inside)
    if sample.total:
        kappa = sample.estimate(f"kappa_{weights}" if weights else "kappa", task)
    else:
        kappa = Estimate(nan, level=level, reason="no row has both of its answers among labels")
    if isnan(kappa):
        warn(f"Kappa is undefined: {kappa.reason}. It is given as {replace_undefined_by}.")
    return filled(kappa, replace_undefined_by, _CORRELATIONS)
