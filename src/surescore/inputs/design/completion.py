"""What every kind of truth shares: the rows that count, and their weights, groups and slices."""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.inputs.design.conditions import rows_holding
from surescore.inputs.design.proxy import labelled_in
from surescore.inputs.design.rows import (
    LEAST_WEIGHT,
    build_rows,
    check_aligned,
    count_rows,
    fold_codes,
    select_rows,
)
from surescore.inputs.design.search_columns import searched
from surescore.inputs.design.selection import ignored_labels
from surescore.inputs.design.slices import slicings
from surescore.inputs.design.tuning import mixed_split_notes, tuning_rows
from surescore.inputs.gather import Gathered
from surescore.inputs.request import Request, check_distinct
from surescore.io.columns.column import Column
from surescore.io.columns.rowwise import numbers_of
from surescore.io.text.spelling import loose_key
from surescore.messages import Note

_SIZES = ("sample_weight", "counts")


def leave_out_rows(found: Gathered, request: Request) -> bool:
    """Apply `where` and `ignore_label`, and count their rows. Returns whether any row is left."""
    kept, options, found.kept = found.kept, request.options, None
    if kept is None and options.ignore_label is None:
        return True
    check_aligned(found.columns)
    if kept is not None:
        found.left_out["where"] = max(count_rows(~kept, found.amounts), found.lines_left_out)
    if options.ignore_label is not None:
        labels = ignored_labels(options.ignore_label, options.labels, options.pos_label)
        grades = [model.scores for model in found.models if model.scores is not None]
        columns: Sequence[Column] = grades if found.truth is None else [found.truth]
        ignored = reduce(or_, (rows_holding(c, set(map(loose_key, labels))) for c in columns))
        ignored = ignored if kept is None else ignored & kept
        found.left_out["ignore_label"] = count_rows(ignored, found.amounts)
        kept = ~ignored if kept is None else kept & ~ignored
    assert kept is not None
    if not kept.any():
        return False
    if not kept.all():
        found.keep(numbers_of(kept))
    for name, audit in (found.audit or {}).items():
        audit["missing"] = int(np.count_nonzero(found.unanswered.get(name, False)))
    return True


def keep_complete_rows(found: Gathered, missing: str) -> int:
    """Cut every column to the rows that count, and return how many were dropped."""
    check_distinct([model.name for model in found.models])
    sizes = {key: column for key, column in found.amounts.items() if key in _SIZES}
    required: list[Column] = [c for key, c in found.labels.items() if not key.startswith("by:")]
    required += [column for key, column in found.amounts.items() if key not in _SIZES]
    for model in found.models:  # After a join, a missing label is a wrong answer.
        required += [c for key, c in model.columns.items() if key != "predicted" or not found.audit]
    sliced = [column for key, column in found.labels.items() if key.startswith("by:")]
    check_aligned([*required, *sizes.values(), *sliced])
    rows, dropped, notes = select_rows(required, sizes, missing)
    if rows is not None:
        found.notes += notes
        found.undropped = found.labels if dropped else {}
        found.keep(rows)
    return dropped


def shared_fields(
    found: Gathered, request: Request, truth: Ints, n_classes: int, costs: Floats | None = None
) -> dict[str, Any]:
    """The fields of a `Dataset` that do not depend on the classes or the models."""
    groups, tune_on = found.labels.get("groups"), found.labels.get("tune_on")
    rows, unit, n_groups = build_rows(truth, n_classes, found.amounts, groups, costs)
    if rows.weight is not None and rows.weight.min() == LEAST_WEIGHT:
        text = (
            f"Weights under {LEAST_WEIGHT:g} of the largest were raised to that. This changes "
            "only the values of a class or slice whose rows are all so light."
        )
        found.notes.append(Note("tiny_weights", text))
    fold, fold_names = fold_codes(found.labels.get("fold"), found.labels.get("repeat"))
    cut = slicings(found, request, rows.count) if request.slice_names else ()  # adds notes
    to_search = searched(found, request, rows.count) if request.is_searched else ()
    if tune_on is not None:
        found.notes += mixed_split_notes(tune_on, request.conditions["tune_on"])
    return {
        "rows": rows,
        "weight_unit": unit,
        "groups_given": n_groups,
        "column_names": _column_names(found, request),
        "left_out": found.left_out,
        "paths": found.paths,
        "notes": tuple(found.notes),
        "fold": fold,
        "fold_names": fold_names,
        "audit": found.audit,
        "slicings": cut,
        "labelled": labelled_in(found),
        "searched": to_search,
        "tuning": None if tune_on is None else tuning_rows(tune_on, request.conditions["tune_on"]),
    }


def _column_names(found: Gathered, request: Request) -> dict[str, str]:
    columns: dict[str, Column | None] = {**found.labels, **found.amounts}
    if len(found.models) == 1 and request.target != "grades":
        _, predicted, scores, marks, *_ = found.models[0]
        columns |= {
            "y_pred": marks if request.target == "numbers" else predicted,
            "y_score": scores,
        }
    return {
        key: column.origin.name
        for key, column in columns.items()
        if column is not None and column.origin.name and not key.startswith("by:")
    }
