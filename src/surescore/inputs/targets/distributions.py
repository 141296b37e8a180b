"""A truth with a number for each class: one-hot rows, smoothed labels or annotators' votes."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from surescore.aliases import Floats, Label
from surescore.data.dataset import Dataset, Target
from surescore.engines.partitioned import map_partitions, persist, shaped_like
from surescore.errors import InputError
from surescore.inputs.design.completion import keep_complete_rows
from surescore.inputs.design.rows import refuse_cells, require_finite
from surescore.inputs.gather import Answers, Gathered
from surescore.inputs.options import InputOptions
from surescore.inputs.request import Request
from surescore.inputs.targets.classes import given_classes, positive_class
from surescore.inputs.targets.label_matching import LabelColumns
from surescore.inputs.targets.multi_label import label_columns, zeros_and_ones
from surescore.inputs.targets.named_scores import complete_scores, widened
from surescore.inputs.targets.scores import classes_named_by, scale_of
from surescore.inputs.targets.single_label import assemble_classes
from surescore.io.columns.column import LabelColumn, NumberColumn, first_place
from surescore.io.columns.keyed import ABSENT
from surescore.io.partitioned.nested import labels_from
from surescore.io.text.spelling import ClassIndex
from surescore.messages import Note, counted, option


def target_of_matrix(found: Gathered, request: Request) -> Target:
    """The kind of truth that was given, or else that which the rows that count show."""
    options, truth = request.options, found.amounts["y_true"]
    if truth.origin.typing == "nested":
        truth = found.amounts["y_true"] = _with_zeros(truth, found, options.labels)
    target = options.target or _target_shown(_rows_that_count(found), options)
    complete_scores(found, lambda: truth.headers, one_a_row=target != "sets")
    return target


def _rows_that_count(found: Gathered) -> Gathered:
    own = replace(found, notes=[])
    with suppress(InputError):  # Assembling the rows will say what is wrong.
        keep_complete_rows(own, "drop")
    return own


def _target_shown(found: Gathered, options: InputOptions) -> Target:
    """Sets, unless the rows are shares, or are one-hot and answered with one class's worth.

    Logits do not show that they are, and a threshold on three or more columns judges each alone.
    """
    if not _sums_to_one(truth := found.amounts["y_true"]):
        return "sets"
    if ((truth.values > 0) & (truth.values < 1)).any():
        return "distributions"
    judges_each = options.needs_sets or (options.has_threshold and truth.values.shape[1] > 2)
    if options.logits or judges_each or not all(map(_picks_one_class, found.models)):
        return "sets"
    return "classes"


def _with_zeros(truth: NumberColumn, found: Gathered, labels: Any) -> NumberColumn:
    """Dicts leave out the classes that have no share, in some rows or in all."""
    classes: list[Label] = [*truth.headers]
    for scores in (model.scores for model in found.models if model.scores is not None):
        classes = classes_named_by(scores, classes)
    known = ClassIndex(truth.headers)
    classes = classes if labels is None else given_classes(labels)
    names = [*truth.headers, *(str(label) for label in classes if not known.has(label))]
    values = truth.values
    if len(known.classes) < len(names) <= len(classes):
        values = shaped_like(map_partitions(widened, values, len(names)), (len(truth), len(names)))
    headers = names[: values.shape[1]]
    return NumberColumn(truth.origin, np.where(values == ABSENT, 0, values), headers)


def _sums_to_one(column: NumberColumn) -> bool:
    """Whether every row does."""
    is_matrix = column.values.ndim == 2 and len(column) > 0 and column.missing() is None
    return is_matrix and scale_of(column, False)[0] == "probability"


def _picks_one_class(answers: Answers) -> bool:
    if (marks := answers.marks) is not None and not _sums_to_one(marks):
        return False
    if answers.scores is None:
        return answers.predicted is not None
    return _sums_to_one(answers.scores)


def assemble_by_class(found: Gathered, request: Request) -> Dataset:
    """As classes, each row's being its likeliest. For distributions, with the rows' shares."""
    options = request.options
    dropped = keep_complete_rows(found, options.missing)
    truth = found.amounts["y_true"]
    if truth.values.ndim == 1:
        labels, shares = _of_two_classes(truth, request)
    else:
        columns = label_columns(found, request)
        labels, shares = columns.labels, _shares(truth, columns, request.target)
        found.models = [_in_order(model, columns) for model in found.models]
    del found.amounts["y_true"]
    found.labels = {"y_true": _likeliest(truth, shares, labels), **found.labels}
    pos_label = options.pos_label
    if pos_label is None and len(labels) == 2:
        known = positive_class(ClassIndex(labels), None, truth.origin.title)
        pos_label = labels[1 if known is None else known]
    as_classes = replace(options, labels=labels, pos_label=pos_label)
    dataset = assemble_classes(found, replace(request, options=as_classes))
    dataset = replace(dataset, dropped=dropped, is_ordered=options.labels is not None)
    if request.target == "classes":
        return replace(dataset, one_hot=True)
    if dataset.rows.costs is not None:
        raise InputError(f"{option('cost')} needs each row's class, not shares. Leave it out.")
    if len(dataset.classes) < len(labels):
        shares = map_partitions(_against_rest, shares, labels.index(dataset.classes[1]))
        shares = shaped_like(shares, (len(truth), 2))
    return replace(
        dataset,
        rows=replace(dataset.rows, shares=shares),
        notes=(*dataset.notes, *_zero_probability_notes(dataset, shares)),
        target="distributions",
    )


def _against_rest(shares: Floats, column: int) -> Floats:
    own = shares if shares.ndim == 1 else shares[:, column]
    return np.column_stack([1 - own, own])


def _of_two_classes(truth: NumberColumn, request: Request) -> tuple[list[Label], Floats]:
    """From one column, the positive class's share."""
    options = request.options
    labels: list[Label] = [0, 1] if options.labels is None else given_classes(options.labels)
    if options.labels is None and options.pos_label not in (None, 1):
        labels = [f"not {options.pos_label}", options.pos_label]
    if request.target == "classes" or len(labels) > 2:
        raise InputError(f"{truth.origin.title} is one column. Give a column for each class.")
    if not truth.within_unit:
        mend = "One column is the positive class's share, from 0 to 1. Give votes a column a class."
        refuse_cells(truth, (truth.values < 0) | (truth.values > 1), mend)
    shares = map_partitions(_against_rest, truth.values.astype(np.float64), 0)
    if positive_class(ClassIndex(labels), options.pos_label, truth.origin.title) == 0:
        shares = map_partitions(np.fliplr, shares)
    return labels, shaped_like(shares, (len(truth), 2))


def _shares(truth: NumberColumn, columns: LabelColumns, target: Target) -> Floats:
    """Each row divided by its sum, with the columns in the labels' order."""

    def divided(values: Floats, order: list[int]) -> Floats:
        values = values[:, order].astype(np.float64)
        values /= values.max(axis=1, keepdims=True)  # The sum of huge numbers would overflow.
        return values / values.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]

    require_finite(truth)
    if target == "classes":
        _require_one_hot(truth, f"For shares or votes, give {option('target', 'distributions')}.")
    if (negative := truth.values < 0).any():
        refuse_cells(truth, negative, "Shares and votes cannot be negative: correct it.")
    if (empty := ~truth.where(truth.values > 0)).any():
        raise InputError(
            f"{truth.origin.title} is all zeros {first_place(truth, empty)}. Every row needs a "
            f"share or a vote: leave such rows out with {option('where')}."
        )
    shares = persist(map_partitions(divided, truth.values, columns.truth_order))
    return shaped_like(shares, truth.values.shape)


def _require_one_hot(column: NumberColumn, mend: str) -> None:
    if (others := zeros_and_ones(column, mend).sum(axis=1) != 1).any():
        raise InputError(
            f"{column.origin.title} does not have exactly one 1 {first_place(column, others)}. "
            f"For any number of labels a row, give {option('target', 'sets')}."
        )


def _likeliest(column: NumberColumn, values: Floats, labels: list[Label]) -> LabelColumn:
    codes: Any = shaped_like(map_partitions(np.argmax, values, 1), (len(column),))
    return labels_from(replace(column.origin, typing="plain"), codes, labels)


def _in_order(answers: Answers, columns: LabelColumns) -> Answers:
    """With a class for each one-hot prediction, and the columns of scores in the labels' order."""
    predicted, scores, marks = answers.predicted, answers.scores, answers.marks
    if marks is not None:
        _require_one_hot(marks, f"Pass scores as {option('y_score')}.")
        predicted = _likeliest(marks, columns.ordered(marks), columns.labels)
    if scores is not None and scores.values.ndim == 2:
        headers = list(map(str, columns.labels))
        scores = NumberColumn(scores.origin, columns.ordered(scores), headers)
    return Answers(answers.name, predicted, scores)


def _zero_probability_notes(dataset: Dataset, shares: Floats) -> list[Note]:
    def ruled_out(shares: Floats, scores: Floats) -> Floats:
        if scores.ndim == 1:
            scores = _against_rest(scores, 0)[:, :: 1 if dataset.positive else -1]
        return ((scores == 0) & (shares > 0)).any(axis=1)  # type: ignore[no-any-return]

    return [
        Note(
            "zero_probability",
            f"In {counted(rows, 'row')}, {model.name!r} gave the probability 0 to a class that has "
            "a share. That costs 36.04 times the share in log_loss and kl_divergence, and may "
            "outweigh the rest: look at brier.",
        )
        for model in dataset.models
        if model.scale == "probability"
        and (rows := int(np.count_nonzero(map_partitions(ruled_out, shares, model.scores))))
    ]
