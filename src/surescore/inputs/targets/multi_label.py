"""Rows that can have several labels: 0/1 matrices with a column for each label."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.data.dataset import Dataset, Model, Scale
from surescore.errors import InputError
from surescore.inputs.design.completion import keep_complete_rows, shared_fields
from surescore.inputs.design.rows import refuse_cells, require_finite
from surescore.inputs.gather import Answers, Gathered
from surescore.inputs.request import ModelRequest, Request, distinct_names, given
from surescore.inputs.targets.label_matching import LabelColumns
from surescore.inputs.targets.scores import reordered
from surescore.io.columns.column import Column, NumberColumn
from surescore.io.columns.containers import flattening
from surescore.io.tables import Header
from surescore.messages import Note, option

_AS_MATRIX = (
    "Several labels a row are a 0/1 matrix with a column for each label, as scikit-learn's "
    "MultiLabelBinarizer makes, or a list in each cell."
)


def is_matrix(spec: Any) -> bool:
    """Whether this is an array, a frame or nested lists with two or more columns."""
    if isinstance(spec, list | tuple):
        return bool(spec) and _is_row(spec[0]) and len(spec[0]) > 1 and _is_even(spec)
    shape: Any = getattr(spec, "shape", ())
    return isinstance(shape, tuple) and len(shape) == 2 and bool(shape[1] > 1)


def _is_row(cell: Any) -> bool:
    if isinstance(cell, list | tuple):
        return bool(cell) and not hasattr(cell[0], "__len__")
    return getattr(cell, "ndim", 0) == 1


def _is_even(rows: Sequence[Any]) -> bool:
    return all(hasattr(row, "__len__") and len(row) == len(rows[0]) for row in rows)


def has_columns(spec: Any, tables: Sequence[Header]) -> bool:
    """Whether it is a matrix, or names several columns."""
    if is_matrix(spec):
        return True
    names = distinct_names(spec) if tables else []
    if len(names) == 1:
        several = [t for t in tables if len(t.matching(names[0])) > 1]
        return any("*" in names[0] or table.fields_of(names[0]) for table in several)
    return any(table.has(name) for table in tables for name in names[:10])


def rows_as_one_model(spec: Any, rows: int) -> Any:
    """Where a list is of models, one with numbers for each of the rows is still one model's."""
    is_rows = isinstance(spec, list | tuple) and len(spec) == rows > 1 and _is_row(spec[0])
    return [spec] if is_rows else spec


def request_multi_label(request: Request, tables: Sequence[Header] = ()) -> None:
    """Have the truth read as a matrix of numbers, and any predictions that have columns."""
    refuse_ignore_label(request)
    request.target = "sets"
    request.amounts = {"y_true": request.labels.pop("y_true"), **request.amounts}
    request.models = [
        ModelRequest(name, None, _as_one_matrix(y_score), marks=y_pred)
        if has_columns(y_pred, tables)
        else ModelRequest(name, y_pred, _as_one_matrix(y_score))
        for name, y_pred, y_score, *_ in request.models
    ]


def refuse_ignore_label(request: Request) -> None:
    if request.options.ignore_label is not None:
        raise InputError(
            f"{option('ignore_label')} is for one label a row, but {option('y_true')} is a matrix, "
            f"lists or shares. Leave rows out with {option('where')}. If each row is a padded "
            "sequence, flatten the truth and the predictions, and give each label's sequence as "
            f"{option('groups')}."
        )


def refuse_options_of_one_label(request: Request) -> None:
    if asked := given(pos_label=request.options.pos_label, cost=request.options.cost):
        raise InputError(
            f"{option(next(iter(asked)))} is for one label a row, but {option('y_true')} has sets "
            "of them. Leave it out, or give one label's column alone. If the rows are one-hot, add "
            f"{option('target', 'classes')}."
        )


def _as_one_matrix(scores: Any) -> Any:
    """A multi-label `predict_proba` gives a list with, for each label, the columns of 0 and 1."""
    if not (isinstance(scores, list) and scores and getattr(scores[0], "ndim", 0) == 2):
        return scores
    if any(getattr(each, "shape", ()) != (len(scores[0]), 2) for each in scores):
        raise InputError(
            f"{option('y_score')} is a list of matrices, but not of two columns for each label, as "
            "from predict_proba when every label had both values. Give one matrix, with each "
            "label's probability of 1."
        )
    return np.column_stack([np.asarray(each)[:, 1] for each in scores])


def assemble_multi_label(found: Gathered, request: Request) -> Dataset:
    """Check the matrices and put their columns in one order. `found` is used up."""
    dropped = keep_complete_rows(found, request.options.missing)
    truth = found.amounts["y_true"]
    if truth.values.ndim != 2:
        raise InputError(f"{truth.origin.title} is one column. Give its name, not a pattern.")
    for_shares = (
        f"For shares or votes, give {option('target', 'distributions')}. Judge a regressor's "
        "outputs one by one."
    )
    marked = zeros_and_ones(truth, f"{_AS_MATRIX} {for_shares} {flattening()}")
    is_one_hot = bool((marked.sum(axis=1) == 1).all())
    for model in found.models:
        for column in (model.predicted, model.marks, model.scores):
            _require_matrix(column, truth, is_one_hot)
    columns = label_columns(found, request)
    models = tuple(_model(answers, columns, request.options.logits) for answers in found.models)
    if is_one_hot:
        text = (
            f"Every row of {truth.origin.title} has exactly one label, yet each label was judged "
            f"on its own. If a row can have only one, add {option('target', 'classes')}, or pass "
            "class labels: argmax(axis=1)."
        )
        found.notes.append(Note("one_hot", text))
    return Dataset(
        models=models,
        classes=tuple(columns.labels),
        dropped=dropped,
        target="sets",
        **shared_fields(found, request, reordered(marked, columns.truth_order), 2),
    )


def label_columns(found: Gathered, request: Request) -> LabelColumns:
    answers = [c for model in found.models for c in (model.marks, model.scores) if c is not None]
    by_pattern = any("*" in name for name in distinct_names(request.amounts.get("y_true")))
    return LabelColumns(
        found.amounts["y_true"],
        [column for column in answers if column.values.ndim == 2],
        request.options.labels,
        by_pattern,
        found.notes,
    )


def zeros_and_ones(column: NumberColumn, mend: str) -> Ints:
    ones = column.values == 1
    if (others := ~ones & (column.values != 0)).any():
        refuse_cells(column, others, f"Each cell must be 0 or 1. {mend}")
    marked: Ints = ones.view(np.uint8)
    return marked


def _require_matrix(column: Column | None, truth: NumberColumn, is_one_hot: bool) -> None:
    if column is None or (isinstance(column, NumberColumn) and column.values.ndim == 2):
        return
    mend = "Give it a column for each label too."
    if is_one_hot:
        mend = f"Its rows are one-hot: add {option('target', 'classes')}, or take argmax(axis=1)."
    raise InputError(
        f"{column.origin.title} is one value a row, but {truth.origin.title} has "
        f"{truth.values.shape[1]:,} columns. {mend}"
    )


def _model(answers: Answers, columns: LabelColumns, logits: bool) -> Model:
    predicted: Ints | None = None
    if (marks := answers.marks) is not None:
        marked = zeros_and_ones(marks, f"Pass scores as {option('y_score')}.")
        predicted = reordered(marked, columns.order_of(marks))
    if (scores := answers.scores) is None:
        return Model(answers.name, predicted)
    require_finite(scores)
    scale: Scale = "logit" if logits else "probability" if scores.within_unit else "raw"
    values: Floats = columns.ordered(scores)
    return Model(
        answers.name, predicted, None if answers.summed else values, answers.summed or scale
    )
