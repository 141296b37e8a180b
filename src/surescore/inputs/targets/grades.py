"""Any number for each row, such as a grade, whose mean is wanted."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from surescore.data.dataset import Dataset, Model
from surescore.errors import InputError
from surescore.inputs.design.completion import keep_complete_rows, shared_fields
from surescore.inputs.design.rows import check_aligned, require_finite, require_single, select_rows
from surescore.inputs.gather import Gathered
from surescore.inputs.request import ModelRequest, Request, check_distinct, check_model_count
from surescore.io.columns.column import Column, NumberColumn
from surescore.io.tables import Header
from surescore.messages import listing, option


def request_each_column(request: Request, tables: Sequence[Header]) -> None:
    """Make a model of each column that a pattern matches, but for those with another use."""
    check_model_count(len(request.models))
    if len(tables) != 1:
        return
    table, models = tables[0], []
    taken = {table.find(name) for name in request.typed_names() if "*" not in name}
    for model in request.models:
        if model.name is None and isinstance(model.y_score, str):
            models += [ModelRequest(one, None, one) for one in table.find_all(model.y_score, taken)]
        else:
            models.append(model)
    check_model_count(len(models))
    request.models = models


def assemble_grades(found: Gathered, request: Request) -> Dataset:
    lengths = {len(require_single(column)) for column in _columns(found)}
    if not request.options.paired:
        dropped = _keep_samples(found, request)
    elif len(lengths) == 1:
        dropped = keep_complete_rows(found, request.options.missing)
    else:
        raise InputError(
            f"The columns have {listing(sorted(lengths))} rows, so they do not pair up. If they "
            f"are separate samples, pass {option('paired', False)}."
        )
    models = []
    for answers, column in zip(found.models, _columns(found), strict=True):
        require_finite(column)
        models.append(Model(answers.name, scores=column.values.astype(np.float64, copy=False)))
    one_class = np.zeros_like(column.values, dtype=np.uint8)
    return Dataset(
        models=tuple(models),
        dropped=dropped,
        target="grades",
        paired=bool(request.options.paired),
        **shared_fields(found, request, one_class, 1),
    )


def _columns(found: Gathered) -> list[NumberColumn]:
    return [model.scores for model in found.models if model.scores is not None]


def _keep_samples(found: Gathered, request: Request) -> int:
    """Leave each separate sample NaN where it has no number. Returns how many were dropped."""
    check_distinct([model.name for model in found.models])
    samples, dropped = _columns(found), 0
    length = max(map(len, samples))
    for at, column in enumerate(samples):
        own = replace(found, models=[found.models[at]])
        check_aligned([column, *own.amounts.values(), *own.labels.values()])
        gaps = column.missing()
        if request.options.data is not None and gaps is not None and not gaps.all():
            # In a table, the gaps at a sample's end only mean that it is shorter.
            own.keep(np.arange(np.flatnonzero(~gaps)[-1] + 1))
        required: list[Column] = [
            *_columns(own),
            *(c for key, c in own.labels.items() if key[:3] != "by:"),
        ]
        kept, lost, notes = select_rows(required, own.amounts, request.options.missing)
        dropped += lost
        found.notes += notes
        if kept is not None or len(column) < length:
            rows = slice(len(column)) if kept is None else kept
            values = np.full(length, np.nan)
            values[rows] = column.values[rows]
            samples[at] = NumberColumn(column.origin, values, bounds=(False, False))
    found.models = [m._replace(scores=c) for m, c in zip(found.models, samples, strict=True)]
    if not any(column.finite for column in samples):
        unused = reduce(operator.and_, (np.isnan(column.values) for column in samples))
        if unused.any():
            found.keep(np.flatnonzero(~unused))
    return dropped
