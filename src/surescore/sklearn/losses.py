"""Losses of probabilities."""

from typing import Any

import numpy as np

from surescore.aliases import Floats
from surescore.errors import InputError, warn
from surescore.inputs.design.rows import refuse_cells
from surescore.io.columns.column import NumberColumn
from surescore.io.columns.containers import as_array
from surescore.messages import listing
from surescore.pipeline.checks import checked_flag
from surescore.results import Estimate
from surescore.sklearn import arguments
from surescore.sklearn.arguments import Target
from surescore.sklearn.conventions import rescaled
from surescore.sklearn.sample import Sample, Task


def log_loss(
    y_true: Any,
    y_proba: Any = None,
    *,
    normalize: bool = True,
    sample_weight: Any = None,
    labels: Any = None,
    y_pred: Any = "deprecated",
    groups: Any = None,
    level: float = 0.95,
) -> Estimate:
    """The mean of -ln(the probability given to the true class); with `normalize=False`, the sum.

    Probabilities are clipped at the precision of their type. `y_pred` is an older name of
    `y_proba`.

    >>> round(log_loss(["a", "b"], [0.5, 0.5]), 3)
    0.693
    """
    if (y_proba is None) == isinstance(y_pred, str):
        raise InputError("Give the probabilities once, as y_proba.")
    normalize = checked_flag("normalize", normalize)
    true = arguments.read_target(y_true, "y_true")
    given = as_array(y_pred if y_proba is None else y_proba, "y_proba")
    forecasts = _read_probabilities(given, true)
    sample = Sample.read(true, sample_weight, groups, level)
    task = _task(true, labels, forecasts)
    _check_sums(forecasts.values, given)
    scores, least = np.asarray(task.scores), _precision(given)
    if least > np.finfo(np.float64).eps:
        scores = scores.clip(least, 1 - least)
    if task.truth.ndim == 2:  # Only a row's own labels cost anything.
        mean = sample.estimate("log_loss", task._replace(scores=scores * task.truth))
        mean = rescaled(mean, len(task.classes))
    else:
        mean = sample.estimate("log_loss", task._replace(scores=scores))
    return mean if normalize else rescaled(mean, sample.total)


def brier_score_loss(
    y_true: Any,
    y_proba: Any,
    *,
    sample_weight: Any = None,
    pos_label: Any = None,
    labels: Any = None,
    scale_by_half: bool | str = "auto",
    groups: Any = None,
    level: float = 0.95,
) -> Estimate:
    """The mean squared error of the probabilities, summed over the classes.

    By default it is halved for two classes, which gives the mean of (p - y)^2.

    >>> print(brier_score_loss([0, 1], [0.5, 1.0]))
    0.125
    """
    true = arguments.read_target(y_true, "y_true")
    given = as_array(y_proba, "y_proba")
    forecasts = _read_probabilities(given, true)
    scores = forecasts.values
    sample = Sample.read(true, sample_weight, groups, level)
    if isinstance(scale_by_half, str) and scale_by_half == "auto":
        scale_by_half = scores[0].size < 3
    scale = 0.5 if checked_flag("scale_by_half", scale_by_half) else 1.0
    if scores.ndim == 1:
        positive = _positive_label(true, pos_label)
        task = Task.binary(true.marking(positive), positive, scores=scores, probabilities=True)
        return rescaled(sample.estimate("brier", task), 2 * scale)
    task = _task(true, labels, forecasts)
    if not _check_sums(scores, given) and task.truth.ndim == 1:  # Then a row can cost over 2.
        task = task._replace(truth=arguments.one_hot(task.truth, len(task.classes)), positive=None)
    pooled = len(task.classes) if task.truth.ndim == 2 else 1
    return rescaled(sample.estimate("brier", task), pooled * scale)


def _read_probabilities(given: Any, true: Target) -> NumberColumn:
    forecasts = arguments.read_numbers(given, "y_proba", true)
    if not forecasts.within_unit:
        outside = (forecasts.values < 0) | (forecasts.values > 1)
        refuse_cells(forecasts, outside, "Give probabilities, from 0 to 1.")
    return forecasts


def _precision(given: Any) -> float:
    narrow = given.dtype.kind == "f" and given.itemsize < 8
    return float(np.finfo(given.dtype if narrow else np.float64).eps)


def _check_sums(scores: Floats, given: Any) -> bool:
    """Whether each row sums to 1, with a warning if not."""
    if scores.ndim == 1:
        return True
    worst = float(np.abs(np.einsum("ij->i", scores) - 1).max())
    if worst <= _precision(given) ** 0.5 + 1e-8:
        return True
    warn(f"The rows of y_proba miss a sum of 1 by up to {worst:.3g}. They are taken as they are.")
    return False


def _task(true: Target, labels: Any, forecasts: NumberColumn) -> Task:
    if true.is_matrix:
        if labels is not None:
            raise InputError("y_true is a matrix, whose columns are its classes. Drop labels.")
        arguments.score_classes(true, None, forecasts.values)
        if (true.codes.sum(axis=1) != 1).any():
            scores = forecasts.values
            matrix = scores if scores.ndim == 2 else np.column_stack([1 - scores, scores])
            return Task(true.codes, true.present, scores=matrix, probabilities=True)
        true = true._replace(codes=true.codes.argmax(axis=1), values=true.present)
    given = None if labels is None else arguments.read_labels(labels, true)
    if given is not None and given != sorted(given):
        given = sorted(given)
        warn(f"The columns of y_proba are taken in sorted order, {listing(given)}, not labels'.")
    return Task.of_scores(true, arguments.score_classes(true, given, forecasts.values), forecasts)


def _positive_label(true: Target, pos_label: Any) -> Any:
    arguments.require_one_label(true)
    if len(true.present) > 2:
        raise InputError(
            f"y_true holds {listing(true.present)}, but y_proba has one column. "
            "Give a column for each class."
        )
    if pos_label is None and not isinstance(true.present[0], str):
        return 1 if true.present in ([0], [-1]) else true.present[-1]
    arguments.check_positive(pos_label, true.present[-1:])
    return pos_label
