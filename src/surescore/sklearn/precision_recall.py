"""Precision, recall and F-scores, with scikit-learn's `average`, `labels` and `zero_division`."""

from dataclasses import replace
from math import inf, isnan
from typing import Any

import numpy as np

from surescore.aliases import Ints, Label
from surescore.errors import InputError, warn
from surescore.messages import counted, listing
from surescore.metrics.unlisted_averages import over_first_classes
from surescore.results import Estimate
from surescore.sklearn import arguments
from surescore.sklearn.arguments import Target
from surescore.sklearn.array import EstimateArray
from surescore.sklearn.conventions import blended, filled
from surescore.sklearn.sample import Sample, Task, share_of_positives

_AVERAGES = ("binary", "micro", "macro", "weighted", "samples", None)


def precision_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: float | str = "warn",
    groups: Any = None,
    level: float = 0.95,
) -> Any:
    """Of the rows predicted positive, the share that are; `zero_division` if there are none.

    >>> print(precision_score([0, 0, 1, 1], [1, 1, 1, 1]))
    0.5
    """
    rows = y_true, y_pred, sample_weight, groups, level
    return _Scoring("precision", zero_division, *rows).by(average, labels, pos_label)


def recall_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: float | str = "warn",
    groups: Any = None,
    level: float = 0.95,
) -> Any:
    """Of the positive rows, the share found; `zero_division` if there are none.

    >>> recall_score(["a", "a", "b"], ["a", "b", "b"], average=None)
    array([0.5, 1. ])
    """
    rows = y_true, y_pred, sample_weight, groups, level
    return _Scoring("recall", zero_division, *rows).by(average, labels, pos_label)


def f1_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: float | str = "warn",
    groups: Any = None,
    level: float = 0.95,
) -> Any:
    """The harmonic mean of precision and recall; `zero_division` if neither is defined.

    >>> print(f1_score([0, 0, 1, 1], [0, 1, 1, 1]))
    0.8
    """
    rows = y_true, y_pred, sample_weight, groups, level
    return _Scoring("f1", zero_division, *rows).by(average, labels, pos_label)


def fbeta_score(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: float | str = "warn",
    groups: Any = None,
    level: float = 0.95,
) -> Any:
    """F1 with recall counting `beta` times as much: precision at 0, and recall at infinity.

    >>> round(fbeta_score([0, 0, 1, 1], [0, 1, 1, 1], beta=2), 3)
    0.909
    """
    beta = arguments.number_within("beta", beta, 0, inf)
    # Beyond the registry's range of beta, the value moves only in its twelfth digit.
    digits = np.format_float_positional(min(max(beta, 1e-6), 1e6), trim="-")
    name = {0: "precision", inf: "recall"}.get(beta, f"f{digits}")
    rows = y_true, y_pred, sample_weight, groups, level
    return _Scoring(name, zero_division, *rows).by(average, labels, pos_label)


class _Scoring:
    def __init__(
        self,
        name: str,
        zero_division: Any,
        y_true: Any,
        y_pred: Any,
        sample_weight: Any,
        groups: Any,
        level: Any,
    ) -> None:
        self.name = name
        self.warns = isinstance(zero_division, str) and zero_division == "warn"
        self.fill = 0.0 if self.warns else _checked_fill(zero_division)
        self.true, self.predicted, self.present = arguments.read_pair(y_true, y_pred)
        self.sample = Sample.read(self.true, sample_weight, groups, level)

    def by(self, average: str | None, labels: Any, pos_label: Any) -> Estimate | EstimateArray:
        arguments.one_of("average", average, _AVERAGES)
        if average == "binary":
            return self._binary(pos_label)
        if pos_label not in (None, 1):
            warn(
                f"pos_label has no effect with average={average!r}. "
                f"For that class alone, pass labels=[{pos_label!r}]."
            )
        if average == "samples" and not self.true.is_matrix:
            raise InputError(
                "average='samples' is for rows with several labels, given as a matrix of 0 and 1. "
                "For one label a row use 'macro', 'weighted' or 'micro'."
            )
        chosen = self.present if labels is None else arguments.read_labels(labels, self.true)
        task, first = _chosen_first(self.true, self.predicted, self.present, chosen), len(chosen)
        if average is None:
            each = self.sample.measure(self.name, task).estimates[:first]
            return EstimateArray(self._filled(*each))
        if average == "micro":
            pooled = self.sample.estimate(f"{self.name}_micro", _pooled(task, first))
            return self._filled(pooled)[0]
        return self._over_rows(task) if average == "samples" else self._mean(average, task, first)

    def _binary(self, pos_label: Any) -> Estimate:
        if self.true.is_matrix or len(self.present) > 2:
            raise InputError(
                f"average='binary' needs two classes and one label a row, but the labels are "
                f"{listing(self.present)}. Pass average='macro', 'weighted', 'micro' or None."
            )
        arguments.check_positive(pos_label, self.present)
        truth, predicted = self.true.marking(pos_label), self.predicted.marking(pos_label)
        task = Task.binary(truth, pos_label, predicted=predicted)
        return self._filled(self.sample.estimate(self.name, task))[0]

    def _mean(self, average: str, task: Task, first: int) -> Estimate:
        name = f"{self.name}_{average}"
        metric = name if first == len(task.classes) else over_first_classes(name, first)
        (mean,), left_out, class_rows = self.sample.measure(metric, task)
        undefined = {code for code in left_out if code < first}
        averaged = {*range(first)} - undefined if isnan(self.fill) else range(first)
        if average == "weighted" and not any(class_rows[code] for code in averaged):
            return self._mean("macro", task, first)
        if not undefined or isnan(self.fill):
            return mean
        reason = f"it is undefined for {task.naming(sorted(undefined))}"
        self._warn(reason)
        if average == "macro":
            return blended(mean, len(undefined) / first, self.fill, reason)
        if not any(class_rows[code] for code in undefined):
            return mean
        share = share_of_positives(self.sample, task, sorted(undefined), first)
        return blended(mean, share, self.fill, reason)

    def _over_rows(self, task: Task) -> Estimate:
        """A row with no value gets one more label, right or wrong, that gives it `fill`."""
        assert task.predicted is not None
        judged_by = {"precision": task.predicted, "recall": task.truth}.get(self.name)
        empty = (task.truth | task.predicted if judged_by is None else judged_by).max(axis=1) == 0
        sample, name = self.sample, f"{self.name}_samples"
        if isnan(self.fill):
            if not sample.counts_any(~empty):
                sample = replace(sample, weights=None)
            return sample.estimate(name, task)
        if empty.any():
            self._warn(f"it is undefined for {counted(int(empty.sum()), 'row')}")
            is_true = bool(self.fill) or self.name == "recall"
            is_predicted = bool(self.fill) or self.name != "recall"
            task = Task(
                np.column_stack([task.truth, empty & is_true]),
                [*task.classes, "none"],
                np.column_stack([task.predicted, empty & is_predicted]),
            )
        return sample.estimate(name, task)

    def _filled(self, *estimates: Estimate) -> list[Estimate]:
        if reasons := [each.reason for each in estimates if each.reason]:
            self._warn("; ".join(reasons[:3]) + "; and more" * (len(reasons) > 3))
        return [filled(each, self.fill) for each in estimates]

    def _warn(self, reason: str) -> None:
        if self.warns:
            warn(f"0 stands in for {self.name}, as {reason}. Pass zero_division to choose a value.")


def _checked_fill(zero_division: Any) -> float:
    is_number = isinstance(zero_division, int | float | np.number)
    if not (is_number and (zero_division in (0, 1) or arguments.is_nan(zero_division))):
        raise InputError(
            f"zero_division cannot be {listing([zero_division])}. It takes 'warn', 0, 1 and nan."
        )
    return float(zero_division)


def _chosen_first(
    true: Target, predicted: Target, present: list[Label], chosen: list[Label]
) -> Task:
    """The chosen classes in their order and then the others; of a matrix, the chosen columns."""
    if true.is_matrix:
        if chosen == present:
            return Task(true.codes, chosen, predicted.codes)
        if unknown := sorted({*chosen} - {*present}):
            raise InputError(
                f"labels holds {listing(unknown)}, but for a matrix it numbers the columns, "
                f"from 0 to {len(present) - 1}."
            )
        columns = [int(label) for label in chosen]
        return Task(true.codes[:, columns], chosen, predicted.codes[:, columns])
    if len({*chosen}) < len(chosen):  # A class named twice counts twice.
        truth, answers = (
            np.column_stack([each.marking(label) for label in chosen]) for each in (true, predicted)
        )
        return Task(truth, chosen, answers)
    return Task.of_answers(true, predicted, [*chosen, *sorted({*present} - {*chosen})])


def _pooled(task: Task, first: int) -> Task:
    """The first classes' counts in two columns: for a row's own class, and for a wrong answer."""
    if first == len(task.classes):
        return task
    assert task.predicted is not None
    own, right = task.truth < first, task.truth == task.predicted
    truth: Ints = np.column_stack([own, np.zeros_like(own)]).view(np.uint8)
    predicted = np.column_stack([own & right, (task.predicted < first) & ~right]).view(np.uint8)
    return Task(truth, ("own", "other"), predicted)
