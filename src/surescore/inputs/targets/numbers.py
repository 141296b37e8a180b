"""One number a row, true and predicted: from gathered columns to a checked `Dataset`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from surescore.aliases import Floats
from surescore.data.dataset import Dataset, Model
from surescore.errors import InputError
from surescore.inputs.design.completion import keep_complete_rows, shared_fields
from surescore.inputs.design.rows import require_finite, require_size
from surescore.inputs.gather import Gathered, default_models
from surescore.inputs.request import ModelRequest, Request
from surescore.inputs.targets.padding import placeholder_notes
from surescore.io.columns.column import NumberColumn
from surescore.messages import Note, option

_MOST = 1e30
"""The limit on the size of the largest number. Groups need the errors' eighth powers."""


def as_numbers(request: Request, tables: Sequence[Any]) -> Request:
    """The request with the truth and the predictions read as numbers."""
    models = request.models or default_models(tables)
    if any(model.y_pred is None for model in models):
        raise InputError(f"No predicted numbers were given. Pass them as {option('y_pred')}.")
    labels = dict(request.labels)
    return replace(
        request,
        target="numbers",
        amounts={"y_true": labels.pop("y_true"), **request.amounts},
        labels=labels,
        models=[ModelRequest(model.name, None, None, model.y_pred) for model in models],
    )


def assemble_numbers(found: Gathered, request: Request) -> Dataset:
    dropped = keep_complete_rows(found, request.options.missing)
    truth: Any = checked_numbers(found.amounts["y_true"])
    found.notes += check_true_numbers(found.amounts["y_true"])
    models = [Model(m.name, scores=checked_numbers(m.marks)) for m in found.models if m.marks]
    return Dataset(
        models=tuple(models),
        dropped=dropped,
        target="numbers",
        **shared_fields(found, request, truth, 0),
    )


def check_true_numbers(truth: NumberColumn) -> list[Note]:
    """What only all the rows show, and a batch of them does not."""
    require_size(truth, 1 / _MOST, _MOST)
    return placeholder_notes(truth)


def checked_numbers(column: NumberColumn) -> Floats:
    if column.values.ndim > 1:
        raise InputError(
            f"{column.origin.title} has {column.values.shape[1]:,} numbers a row, but needs one. "
            "Judge each output on its own; or flatten them, and give each row's number as "
            f"{option('groups')}."
        )
    require_finite(column)
    require_size(column, 0, _MOST)
    return column.values.astype(np.float64, copy=False)
