"""The rows' weights and groups, and a declared metric measured on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from surescore.aliases import Bools, Floats, Ints, Label
from surescore.data.dataset import Dataset, Model
from surescore.errors import InputError
from surescore.inputs.design.rows import build_rows, refuse_cells, require_single
from surescore.io.columns.column import LabelColumn, NumberColumn, Origin, first_place
from surescore.io.columns.containers import label_column
from surescore.messages import listing
from surescore.metrics.metric import Metric
from surescore.metrics.registry import find, find_for_labels
from surescore.pipeline.checks import check_groups
from surescore.pipeline.estimation.measurement import Measurement
from surescore.pipeline.options import Options
from surescore.pipeline.reporting.entries import Names, make_entries
from surescore.results import Estimate
from surescore.results.estimate import details
from surescore.sklearn.arguments import Target, check_length, read_numbers
from surescore.sklearn.conventions import rescaled


class Task(NamedTuple):
    """The truth and a model's answers as class codes, or as matrices for several labels."""

    truth: Ints
    classes: Sequence[Label]
    predicted: Ints | None = None
    scores: Floats | None = None
    probabilities: bool = False
    positive: int | None = None

    @classmethod
    def binary(cls, truth: Ints, pos_label: Any = 1, **answers: Any) -> Self:
        """Of codes in which 1 is the positive class."""
        return cls(truth, (f"not {pos_label}", pos_label), positive=1, **answers)

    @classmethod
    def of_answers(cls, true: Target, predicted: Target, classes: Sequence[Label]) -> Self:
        if true.is_matrix:
            return cls(true.codes, classes, predicted.codes)
        return cls(true.places_in(classes), classes, predicted.places_in(classes))

    @classmethod
    def of_scores(cls, true: Target, classes: Sequence[Label], scores: NumberColumn) -> Self:
        """Of two classes, the second is the positive one."""
        if true.is_matrix:
            return cls(true.codes, classes, None, scores.values, scores.within_unit)
        truth, positive = true.places_in(classes), 1 if len(classes) == 2 else None
        return cls(truth, classes, None, scores.values, scores.within_unit, positive)

    def naming(self, codes: Sequence[int]) -> str:
        return listing([self.classes[code] for code in codes])


class Found(NamedTuple):
    estimates: list[Estimate]
    """One, or one for each class."""
    left_out: Sequence[int]
    """The classes for which an average found no value."""
    class_rows: Sequence[int]


@dataclass(frozen=True)
class Sample:
    """Rows of weight zero stay until they are measured, since their labels still form classes."""

    length: int
    weights: NumberColumn | None
    groups: LabelColumn | None
    options: Options

    @classmethod
    def read(cls, true: Target, sample_weight: Any, groups: Any, level: Any) -> Self:
        return cls(
            len(true.codes),
            None if sample_weight is None else _read_weights(sample_weight, true),
            None if groups is None else _read_groups(groups, true),
            Options.checked("evaluate", level=level),
        )

    @property
    def total(self) -> float:
        """The weight of all rows."""
        if self.weights is None:
            return self.length
        return float(self.weights.values.sum(dtype=np.float64))

    def counted(self, share: Estimate) -> Estimate:
        """A share of the rows as their weight, which is exact if the weights are whole numbers."""
        weight = rescaled(share, self.total)
        if self.weights is not None and (self.weights.values % 1).any():
            return weight
        whole = round(weight)
        limits: dict[str, Any] = {"low": min(weight.low, whole), "high": max(weight.high, whole)}
        return Estimate(whole, **details(weight) | limits)

    def counts_any(self, rows: Bools) -> bool:
        """Whether any of these rows has weight."""
        return bool(rows.any() if self.weights is None else self.weights.values[rows].any())

    def only(self, rows: Bools) -> Self:
        """With no weight on the other rows."""
        weights = rows * (1.0 if self.weights is None else self.weights.values)
        return replace(self, weights=NumberColumn(Origin("sample_weight"), weights))

    def estimate(self, metric: Metric | str, task: Task) -> Estimate:
        return self.measure(metric, task).estimates[0]

    def measure(self, metric: Metric | str, task: Task) -> Found:
        if isinstance(metric, str):
            metric = find_for_labels(metric) if task.truth.ndim == 2 else find(metric)
        dataset = self.dataset(task)
        with np.errstate(all="ignore"):
            findings, summaries, _ = Measurement([metric], (), self.options).on(dataset)
        class_rows = summaries[0].class_rows()
        names = Names(["model"], dataset.classes, class_rows)
        entries = make_entries(findings, [metric], (), names, self.options.level)
        left_out = findings.of(metric, 0).left_out
        return Found([entry.estimate for entry in entries], left_out, class_rows)

    def dataset(self, task: Task) -> Dataset:
        truth, classes, predicted, scores, probabilities, positive = task
        weights, groups, several = self.weights, self.groups, truth.ndim == 2
        if weights is not None and not weights.values.all():
            kept = weights.values.nonzero()[0]
            truth, weights = truth[kept], weights.take(kept)
            predicted = None if predicted is None else predicted[kept]
            scores = None if scores is None else scores[kept]
            groups = None if groups is None else groups.take(kept)
        if len(classes) == 1 and not several:  # One more row could be of another class.
            classes = [*classes, f"not {classes[0]}"]
        amounts = {} if weights is None else {"sample_weight": weights}
        rows, *_ = build_rows(truth, 2 if several else len(classes), amounts, groups)
        check_groups(rows)
        model = Model("model", predicted, scores, "probability" if probabilities else "raw")
        return Dataset(
            rows, (model,), tuple(classes), positive, target="sets" if several else "classes"
        )


def _read_weights(sample_weight: Any, true: Target) -> NumberColumn:
    weights = require_single(read_numbers(sample_weight, "sample_weight", true))
    if weights.values.min() < 0:
        refuse_cells(weights, weights.values < 0, "A negative weight has no interval: correct it.")
    if not weights.values.any():
        raise InputError("sample_weight is zero for every row. Give at least one row some weight.")
    return weights


def _read_groups(groups: Any, true: Target) -> LabelColumn:
    column = label_column(groups, Origin("groups"))
    check_length("groups", len(column), true)
    if (missing := column.missing()) is not None:
        raise InputError(f"groups has a missing value {first_place(column, missing)}. Fill it in.")
    return column


def share_of_positives(sample: Sample, task: Task, part: Sequence[int], whole: int) -> Estimate:
    """The weight that these classes have in a weighted average over the first `whole`."""
    in_part = np.zeros(len(task.classes), np.uint8)
    in_part[list(part)] = 1
    if task.truth.ndim == 2:
        return sample.estimate("recall_micro", Task(task.truth, task.classes, task.truth & in_part))
    in_whole = (task.truth < whole).view(np.uint8)
    return sample.estimate("recall", Task.binary(in_whole, predicted=in_part.take(task.truth)))
