"""Metrics of how scores rank the rows, or a row's classes."""

from dataclasses import replace
from math import nan
from typing import Any

import numpy as np

from surescore.aliases import Floats
from surescore.errors import InputError, warn
from surescore.io.columns.column import NumberColumn
from surescore.messages import counted
from surescore.metrics.constraints import Constraint, partial_area
from surescore.metrics.labels import specificity
from surescore.metrics.metric import Metric
from surescore.metrics.multi_label import over_labels
from surescore.metrics.unlisted_averages import ROC_AUC_OVO_WEIGHTED
from surescore.pipeline.checks import checked_flag, checked_whole
from surescore.results import Estimate
from surescore.sklearn import arguments
from surescore.sklearn.arguments import Target
from surescore.sklearn.array import EstimateArray
from surescore.sklearn.conventions import blended, filled, rescaled, stand_in
from surescore.sklearn.sample import Sample, Task, share_of_positives

_AVERAGES = ("micro", "macro", "weighted", "samples", None)


def roc_auc_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    sample_weight: Any = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: Any = None,
    groups: Any = None,
    level: float = 0.95,
) -> Any:
    """The area under the ROC curve. Of two classes, the one that sorts last is positive.

    More classes need probabilities, and `multi_class` "ovr" (each against the rest) or "ovo" (in
    pairs). `max_fpr` gives McClish's standardized area up to that false positive rate.

    >>> print(roc_auc_score([0, 0, 1, 1], [0.2, 0.6, 0.5, 0.9]))
    0.75
    """
    arguments.one_of("average", average, _AVERAGES)
    arguments.one_of("multi_class", multi_class, ("raise", "ovr", "ovo"))
    partial = _partial_area(max_fpr)
    true = arguments.read_target(y_true, "y_true")
    scores = arguments.read_numbers(y_score, "y_score", true)
    sample = Sample.read(true, sample_weight, groups, level)
    if true.is_matrix:
        arguments.check_same_shape(true, scores)
        task = Task.of_scores(true, true.present, scores)
        areas = _roc_of_labels(sample, task, average, partial)
    elif len(true.present) > 2 or scores.values[0].size > 2:
        _check_several_classes(scores, average, multi_class, partial, sample)
        given = None if labels is None else arguments.read_labels(labels, true)
        task = Task.of_scores(true, arguments.score_classes(true, given, scores.values), scores)
        if multi_class == "ovo":
            pairs = ROC_AUC_OVO_WEIGHTED if average == "weighted" else "roc_auc_ovo"
            areas = [sample.estimate(pairs, task)]
        else:
            areas = _roc_of_classes(sample, task, _named("roc_auc", average), average)
    else:
        areas = [sample.estimate(partial or "roc_auc", _binary(true, true.present[-1], scores))]
        average = "binary"
    if reasons := [each.reason for each in areas if each.reason]:
        warn(f"ROC AUC has no value here: {reasons[0]}.")
    return areas[0] if average else EstimateArray(areas)


def _named(name: str, average: str | None) -> str:
    return f"{name}_{average}" if average else name


def _binary(true: Target, pos_label: Any, scores: NumberColumn) -> Task:
    arguments.check_same_shape(true, scores)
    return Task.binary(
        true.marking(pos_label), pos_label, scores=scores.values, probabilities=scores.within_unit
    )


def _partial_area(max_fpr: Any) -> Metric | None:
    if max_fpr is None or (width := arguments.number_within("max_fpr", max_fpr, 0, 1)) == 1:
        return None
    if width < 1e-9:  # 1 - width would lose its digits.
        raise InputError(f"max_fpr is {width:g}, which leaves no area. Give a larger rate.")
    floor = Constraint(specificity, ">=", 1 - width)
    return partial_area(f"partial_auc_standardized@{floor}", floor, standardized=True)


def _check_several_classes(
    scores: NumberColumn,
    average: str | None,
    multi_class: str,
    partial: Metric | None,
    sample: Sample,
) -> None:
    if partial:
        raise InputError("max_fpr is for two classes, or for rows with several labels. Drop it.")
    if multi_class == "raise":
        raise InputError(
            "With more than two classes, pass multi_class='ovr' (each against the rest) or "
            "multi_class='ovo' (in pairs)."
        )
    averages = ("macro", "weighted", *(("micro", None) if multi_class == "ovr" else ()))
    arguments.one_of(f"With multi_class={multi_class!r}, average", average, averages)
    if multi_class == "ovo" and sample.weights is not None:
        raise InputError(
            "multi_class='ovo' takes no sample_weight. Use 'ovr', or surescore.evaluate with "
            "metrics='roc_auc_ovo'."
        )
    if scores.values.ndim == 2 and not np.allclose(1, np.einsum("ij->i", scores.values)):
        raise InputError(
            "With more than two classes, each row of y_score must sum to 1. Give probabilities, "
            "such as predict_proba's."
        )


def _roc_of_classes(
    sample: Sample, task: Task, metric: Metric | str, average: str | None
) -> list[Estimate]:
    """An average has no value if a class that counts in it has none."""
    areas, left_out, class_rows = sample.measure(metric, task)
    if average == "weighted" and not any(class_rows):
        return [stand_in(0.0, "no row has a label", areas[0])]
    lacking = [code for code in left_out if average == "macro" or class_rows[code]]
    if lacking:
        return [stand_in(nan, f"{task.naming(lacking)} had no rows, or all of them", areas[0])]
    return areas


def _roc_of_labels(
    sample: Sample, task: Task, average: str | None, partial: Metric | None
) -> list[Estimate]:
    if average != "samples":
        metric = partial and over_labels(partial, partial, average)
        return _roc_of_classes(sample, task, metric or _named("roc_auc", average), average)
    one_sided = np.ptp(task.truth, axis=1) == 0
    if sample.counts_any(one_sided):
        reason = "a row has all of the labels, or none"
        return [Estimate(nan, level=sample.options.level, n=sample.length, reason=reason)]
    if partial is None:
        return [sample.estimate("roc_auc_samples", task)]
    return [_partial_area_over_rows(sample, task, partial)]


def _partial_area_over_rows(sample: Sample, task: Task, partial: Metric) -> Estimate:
    from scipy.stats import rankdata

    # A row's area depends only on where its labels rank, and few such patterns occur.
    ranks = rankdata(np.asarray(task.scores), "dense", axis=1).astype(np.intp)
    patterns, pattern = np.unique(np.sort(2 * ranks + task.truth), axis=0, return_inverse=True)
    one_row = replace(sample, weights=None, groups=None)
    areas = [
        one_row.estimate(partial, Task.binary(each % 2, scores=(each // 2).astype(np.float64)))
        for each in patterns
    ]
    # The mean of numbers within a range is the absolute loss of forecasts that far from a 0.
    floor, ceiling = partial.bounds
    heights: Floats = (np.nan_to_num(areas, nan=floor) - floor) / (ceiling - floor)
    nothing = np.zeros(len(task.truth), np.uint8)
    forecasts = Task.binary(nothing, scores=heights[pattern.ravel()], probabilities=True)
    mean = rescaled(sample.estimate("absolute_loss", forecasts), ceiling - floor, floor)
    return Estimate(mean, mean.low, mean.high, level=mean.level, method=mean.method, n=mean.n)


def average_precision_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    pos_label: Any = 1,
    sample_weight: Any = None,
    groups: Any = None,
    level: float = 0.95,
) -> Any:
    """The precision at each positive's score, averaged over the positives; 0 if there are none.

    >>> round(average_precision_score([0, 0, 1, 1], [0.2, 0.6, 0.5, 0.9]), 3)
    0.833
    """
    arguments.one_of("average", average, _AVERAGES)
    true = arguments.read_target(y_true, "y_true")
    scores = arguments.read_numbers(y_score, "y_score", true)
    sample = Sample.read(true, sample_weight, groups, level)
    if not true.is_matrix and len(true.present) <= 2:
        arguments.check_positive(pos_label, true.present)
        task = _binary(true, pos_label, scores)
        (area,), _, class_rows = sample.measure("average_precision", task)
        return _filled_precisions([area], [class_rows[1]])[0]
    if pos_label != 1:
        raise InputError("pos_label is for two classes and one label a row. Leave it out.")
    if true.is_matrix:
        arguments.check_same_shape(true, scores)
    else:
        arguments.score_classes(true, None, scores.values)
    task = Task.of_scores(true, true.present, scores)
    if average == "samples":
        return _precision_over_rows(sample, task)
    areas, left_out, class_rows = sample.measure(_named("average_precision", average), task)
    if average is None:
        return EstimateArray(_filled_precisions(areas, class_rows))
    if average == "micro" or not any(class_rows):
        return _filled_precisions(areas, [sum(class_rows)])[0]
    everywhere = [code for code in left_out if class_rows[code]]
    reason = f"{task.naming(left_out)} had no rows, or all of them"
    if average == "weighted" and everywhere:
        share = share_of_positives(sample, task, everywhere, len(task.classes))
        return blended(areas[0], share, 1.0, reason)
    if average == "weighted" or not left_out:
        return areas[0]
    if len(everywhere) < len(left_out):
        _warn_of_no_positives("a class")
    fill = len(everywhere) / len(left_out)
    return blended(areas[0], len(left_out) / len(task.classes), fill, reason)


def _filled_precisions(areas: list[Estimate], positives: Any) -> list[Estimate]:
    """1 where every row is positive, and 0 where none is."""
    if not all(positives):
        _warn_of_no_positives("a class")
    return [filled(area, float(rows > 0)) for area, rows in zip(areas, positives, strict=True)]


def _precision_over_rows(sample: Sample, task: Task) -> Estimate:
    if task.truth.ndim == 1:
        task = task._replace(truth=arguments.one_hot(task.truth, len(task.classes)))
    mean, empty = sample.estimate("average_precision_samples", task), task.truth.max(axis=1) == 0
    if not sample.counts_any(empty):
        return mean
    rows = counted(int(empty.sum()), "row")
    _warn_of_no_positives(rows)
    marked = empty.view(np.uint8)
    share = sample.estimate("prevalence", Task.binary(marked, predicted=marked))
    return blended(mean, share, 0.0, f"{rows} had no label", (0.0, 0.0))


def _warn_of_no_positives(where: str) -> None:
    warn(f"0 stands in for the average precision of {where} with no positive.")


def top_k_accuracy_score(
    y_true: Any,
    y_score: Any,
    *,
    k: int = 2,
    normalize: bool = True,
    sample_weight: Any = None,
    labels: Any = None,
    groups: Any = None,
    level: float = 0.95,
) -> Estimate:
    """The share of rows whose class has one of the `k` highest scores. A later class wins a tie.

    With `normalize=False`, their number or weight.

    >>> print(top_k_accuracy_score([0, 1, 2, 2], [[5, 3, 2], [5, 3, 2], [5, 3, 2], [1, 2, 7]]))
    0.75
    """
    k = checked_whole("k", k, 1, 2**63)
    normalize = checked_flag("normalize", normalize)
    true = arguments.read_target(y_true, "y_true")
    arguments.require_one_label(true)
    scores = arguments.read_numbers(y_score, "y_score", true)
    given = None if labels is None else arguments.read_labels(labels, true)
    classes = arguments.score_classes(true, given, scores.values)
    if len(classes) == 2:
        arguments.check_same_shape(true, scores)
    sample = Sample.read(true, sample_weight, groups, level)
    if k >= len(classes):
        warn(f"With k={k} and {len(classes)} classes, every model has a top-k accuracy of 1.")
    task = _without_ties(Task.of_scores(true, classes, scores))
    accuracy = sample.estimate(f"top{min(k, len(classes))}_accuracy", task)
    return accuracy if normalize else sample.counted(accuracy)


def _without_ties(task: Task) -> Task:
    """As scikit-learn breaks them: for the later class, but of two classes for the first."""
    scores = task.scores
    assert scores is not None
    if scores.ndim == 1:
        even = 0.5 if task.probabilities else 0.0
        return task._replace(scores=np.where(scores == even, even - 0.5, scores))
    level = scores == np.take_along_axis(scores, task.truth[:, None], axis=1)
    if np.count_nonzero(level) == len(scores):
        return task
    return task._replace(scores=scores.argsort(kind="stable").argsort().astype(np.float32))
