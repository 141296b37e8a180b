"""Any number for each row, such as a grade, whose mean is wanted."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from surescore.aliases import Bools
from surescore.data.dataset import Dataset, Model
from surescore.engines.partitioned import collect, map_partitions, part_numbers, shaped_like
from surescore.errors import InputError
from surescore.inputs.design.completion import keep_complete_rows, shared_fields
from surescore.inputs.design.proxy import proxy_fields
from surescore.inputs.design.rows import check_aligned, require_single, select_rows
from surescore.inputs.gather import Gathered
from surescore.inputs.join.long_tables import rows_of_each
from surescore.inputs.request import (
    ModelRequest,
    Request,
    check_distinct,
    check_model_count,
    distinct_names,
)
from surescore.inputs.targets.grade_checks import (
    check_graded,
    check_tries,
    grade_bounds,
    note_unscored,
)
from surescore.io.columns.column import Column, NumberColumn
from surescore.io.columns.rowwise import numbers_of
from surescore.io.tables import Header
from surescore.messages import listing, option


def request_each_column(request: Request, tables: Sequence[Header]) -> None:
    """Make a model of each column that a pattern matches, but for those with another use."""
    if not request.models:
        known = f" The columns are {listing(tables[0].columns, 20)}." if tables else ""
        raise InputError(f"No numbers were given. Pass a column as {option('values')}.{known}")
    check_model_count(len(request.models))
    if not tables:
        return
    typed = [*distinct_names(request.options.id), *request.typed_names()]
    taken = {one for name in typed if "*" not in name for t in tables for one in t.matching(name)}
    models: list[ModelRequest] = []
    for model in request.models:
        names: dict[str, None] = {}
        if model.name is None and isinstance(spec := model.y_score, str):
            for table in (table for table in tables if Header.matching(table, spec)):
                names |= dict.fromkeys(table.find_all(spec, taken))
        models += [ModelRequest(name, None, name) for name in names] or [model]
    check_model_count(len(models))
    request.models = models


def assemble_grades(found: Gathered, request: Request) -> Dataset:
    options = request.options
    if "model" in found.labels:
        _cut_into_samples(found)
    lengths = {len(require_single(column)) for column in _columns(found)}
    check_graded(found, options.paired)
    check_tries(found, request)
    if not options.paired:
        dropped = _keep_samples(found, request)
    elif len(lengths) == 1:
        unscored = note_unscored(found.models, paired=True) if options.missing == "drop" else []
        dropped = keep_complete_rows(found, options.missing)
        found.notes += unscored if dropped else []
    else:
        raise InputError(
            f"The columns have {listing(sorted(lengths))} rows, so they do not pair up. If they "
            f"are separate samples, pass {option('paired', False)}."
        )
    bounds = grade_bounds([*found.each_try.values()] or _columns(found), request, found.notes)
    models = []
    for answers, column in zip(found.models, _columns(found), strict=True):
        grades = column.values.astype(np.float64, copy=False)
        if bounds and options.bounds is not None:  # Rounding may have carried some just outside.
            grades = np.clip(grades, *bounds)
        tries = None if answers.tries is None else answers.tries.values
        proxy = proxy_fields(answers, bounds)
        models.append(Model(answers.name, scores=grades, bounds=bounds, tries=tries, **proxy))
    fields = shared_fields(found, request, np.zeros_like(column.values, dtype=np.uint8), 1)
    if fields["slicings"]:
        fields["rows"] = replace(fields["rows"], task=fields["slicings"][0].codes)
    paired = bool(options.paired)
    return Dataset(models=tuple(models), dropped=dropped, target="grades", paired=paired, **fields)


def _columns(found: Gathered) -> list[NumberColumn]:
    return [model.scores for model in found.models if model.scores is not None]


def _cut_into_samples(found: Gathered) -> None:
    """A long table of separate samples needs no join: each model lacks the others' rows."""
    by_model, columns = rows_of_each(found.labels["model"], None, "model"), found.models
    found.models = []
    for answers in columns:
        for model, own in by_model.items():
            name = model if len(columns) == 1 else f"{model}:{answers.name}"
            found.models.append(answers._replace(name=name))
            found.unanswered[name] = ~own
    check_model_count(len(found.models))


def _keep_samples(found: Gathered, request: Request) -> int:
    """Leave each separate sample NaN where it has no number. Returns how many were dropped."""
    check_distinct([model.name for model in found.models])
    shared = {key: column for key, column in found.labels.items() if not key.startswith("by:")}
    samples, dropped = _columns(found), 0
    length = max(map(len, samples))
    for at, (answers, column) in enumerate(zip(found.models, _columns(found), strict=True)):
        own = replace(found, models=[answers._replace(tries=None)])
        check_aligned([column, *own.amounts.values(), *own.labels.values()])
        lacking = _outside_sample(found, answers.name, column, request)
        if lacking is not None:
            own.keep(numbers_of(~lacking))
        required: list[Column] = [*_columns(own), *(own.labels[key] for key in shared)]
        kept, lost, notes = select_rows(required, own.amounts, request.options.missing)
        dropped += lost
        found.notes += [*notes, *note_unscored(own.models, paired=False)] if lost else []
        if kept is not None or lacking is not None:
            gaps = [lacking, *(c.missing() for c in (shared | found.amounts).values())]
            gaps += [amount.values == 0 for amount in found.amounts.values()]
            for rows in gaps:
                if rows is not None:
                    column = _with(column, np.where(rows, np.nan, column.values))
        if short := length - len(column):
            column = _with(column, np.append(column.values, np.full(short, np.nan)))
        samples[at] = column
    found.models = [m._replace(scores=c) for m, c in zip(found.models, samples, strict=True)]
    for audit in (found.audit or {}).values():
        audit["missing"] = 0
    if not any(column.finite for column in samples):
        unused = reduce(operator.and_, (np.isnan(column.values) for column in samples))
        if unused.any():
            found.undropped = found.labels if dropped else {}
            found.keep(numbers_of(~unused))
    return dropped


def _with(column: NumberColumn, values: Any) -> NumberColumn:
    return NumberColumn(column.origin, shaped_like(values, column.values), bounds=(False, False))


def _outside_sample(
    found: Gathered, name: str, column: NumberColumn, request: Request
) -> Bools | None:
    """The rows of other models. In a wide table, the gaps at the end of a shorter column."""
    if found.audit is not None or "model" in found.labels:
        return found.unanswered.get(name)
    gaps = None if request.options.data is None else column.missing()
    if gaps is None or gaps.all():
        return None
    ends = collect(lambda own: int(np.flatnonzero(~own).max(initial=-1)) + 1, gaps)
    last = int(np.flatnonzero(ends)[-1])

    def trailing(own: Bools, part: int) -> Bools:
        return np.arange(len(own)) >= (len(own) if part < last else ends[part])

    return shaped_like(map_partitions(trailing, gaps, part_numbers(gaps)), (len(column),))
