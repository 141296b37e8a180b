"""Reading the truth and the answers of one model or of several."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np

from surescore.data.dataset import Dataset
from surescore.engines.partitioned import is_partitioned
from surescore.engines.workspace import Workspace
from surescore.errors import InputError
from surescore.inputs.assemble import assemble
from surescore.inputs.design.costs import request_costs
from surescore.inputs.design.rows import check_missing_option
from surescore.inputs.design.slices import request_slices
from surescore.inputs.design.tuning import request_tuning
from surescore.inputs.fast_path import plain_two_classes
from surescore.inputs.gather import Gathered, gather
from surescore.inputs.join.files import audit_notes, gather_joined
from surescore.inputs.partitioned.layout import laid_out
from surescore.inputs.request import ModelRequest, Request, given, several_models, title_of
from surescore.inputs.targets.confusion import gather_matrix
from surescore.inputs.targets.multi_label import (
    assemble_multi_label,
    check_multi_label_options,
    is_matrix,
    names_several_columns,
    rows_as_one_model,
)
from surescore.io.sources import open_table, open_tables
from surescore.io.tables import Table
from surescore.messages import listing, option


def read_dataset(
    y_true: Any = None,
    y_pred: Any = None,
    *,
    y_score: Any = None,
    data: Any = None,
    counts: Any = None,
    id: str | None = None,
    fold: Any = None,
    repeat: Any = None,
    pos_label: Any = None,
    labels: Any = None,
    sample_weight: Any = None,
    groups: Any = None,
    by: Any = None,
    tune_on: Any = None,
    cost: Any = None,
    logits: bool = False,
    missing: str = "error",
    sheet: str | None = None,
    workspace: Workspace | None = None,
) -> Dataset:
    """One model's checked rows. A list of names in `y_score` is its class probabilities."""
    if (
        data is counts is id is fold is repeat is labels is sample_weight is groups is sheet is None
        and by is tune_on is cost is None
        and (pos_label is None or (type(pos_label) is int and pos_label == 1))
        and logits is False
        and (isinstance(missing, str) and missing == "error")
        and (dataset := plain_two_classes(y_true, y_pred, y_score))
    ):
        return dataset
    request = Request(
        given(y_true=y_true, groups=groups, fold=fold, repeat=repeat),
        given(sample_weight=sample_weight, counts=counts),
        [] if y_pred is None and y_score is None else [ModelRequest(None, y_pred, y_score)],
    )
    _add_uses(request, by, tune_on, cost, has_data=data is not None)
    dataset = _read(request, data, id, sheet, pos_label, labels, logits, missing, workspace)
    if len(dataset.models) > 1:
        raise InputError(
            f"These files hold the answers of {len(dataset.models)} models: "
            f"{listing([model.name for model in dataset.models])}. Use compare, or give one."
        )
    return dataset


def read_models(
    y_true: Any = None,
    y_pred: Any = None,
    *,
    y_score: Any = None,
    data: Any = None,
    counts: Any = None,
    id: str | None = None,
    fold: Any = None,
    repeat: Any = None,
    pos_label: Any = None,
    labels: Any = None,
    sample_weight: Any = None,
    groups: Any = None,
    by: Any = None,
    tune_on: Any = None,
    cost: Any = None,
    logits: bool = False,
    missing: str = "error",
    sheet: str | None = None,
    workspace: Workspace | None = None,
) -> Dataset:
    """One or more models on the same rows: each entry of a list or dict, or each joined file."""
    if is_matrix(y_true):
        y_pred, y_score = rows_as_one_model(y_pred), rows_as_one_model(y_score)
    request = Request(
        given(y_true=y_true, groups=groups, fold=fold, repeat=repeat),
        given(sample_weight=sample_weight, counts=counts),
        several_models(y_pred, y_score, has_data=data is not None),
    )
    _add_uses(request, by, tune_on, cost, has_data=data is not None)
    return _read(request, data, id, sheet, pos_label, labels, logits, missing, workspace)


def _add_uses(request: Request, by: Any, tune_on: Any, cost: Any, has_data: bool) -> None:
    if by is not None:
        request_slices(request, by, has_data)
    if tune_on is not None:
        request_tuning(request, tune_on)
    if cost is not None:
        request_costs(request, cost)


def _read(
    request: Request,
    data: Any,
    id: str | None,
    sheet: str | None,
    pos_label: Any,
    labels: Any,
    logits: bool,
    missing: str,
    workspace: Workspace | None,
) -> Dataset:
    check_missing_option(missing)
    if not isinstance(logits, bool | np.bool_):
        raise InputError(f"{option('logits')} is True or False. Scores go in {option('y_score')}.")
    if "repeat" in request.labels and "fold" not in request.labels:
        raise InputError(f"{option('repeat')} numbers the rounds of {option('fold')}. Give both.")

    def decide_kind(tables: Sequence[Table]) -> None:
        truth = request.labels["y_true"]
        if is_matrix(truth) or (tables and names_several_columns(truth, tables)):
            check_multi_label_options(request, pos_label)
            request.make_multi_label()

    def checked(found: Gathered) -> Dataset:
        as_read = found.labels
        if request.is_multi_label:
            dataset = assemble_multi_label(found, request, labels, logits, missing)
        else:
            dataset = assemble(found, request, pos_label, labels, logits, missing)
        if not is_partitioned(dataset.rows):
            return dataset
        is_as_read = found.labels is as_read and not any(
            model.scores is not None and model.scores.values.ndim > 1 for model in found.models
        )
        return laid_out(dataset, found.labels.get("groups"), is_as_read)

    if data is None:
        if id is not None or sheet is not None:
            needy = option("sheet" if id is None else "id")
            raise InputError(f"{needy} applies to files or tables. Pass them as {option('data')}.")
        if "y_true" not in request.labels:
            return assemble(_matrix(request, labels), request, pos_label, labels, logits, "error")
        decide_kind([])
        return checked(gather(request, None))

    request.labels = {"y_true": "y_true", **request.labels}
    with ExitStack() as stack:  # messages look up a row's line, so files stay until the end
        if id is None:
            table = open_table(data, request.typed_names(), sheet, stack, workspace)
            decide_kind([table])
            return checked(gather(request, table))
        if not isinstance(id, str):
            raise InputError(f"{option('id')} is the name of the one column to join on.")
        tables = open_tables(data, [id, *request.typed_names()], sheet, stack, workspace)
        decide_kind(list(tables.values()))
        return audit_notes(checked(gather_joined(request, tables, id)))


def _matrix(request: Request, labels: Any) -> Gathered:
    if "counts" not in request.amounts or request.models:
        raise InputError(f"The true classes are missing. Pass them as {option('y_true')}.")
    if extra := [key for key in (*request.labels, *request.amounts) if key != "counts"]:
        mend = "Give a number." if extra[0].startswith("cost") else "Leave it out."
        raise InputError(f"{title_of(extra[0])} needs rows, not a confusion matrix. {mend}")
    return gather_matrix(request.amounts["counts"], labels)
