"""A set of items in each cell, over an open vocabulary: from gathered columns to a `Dataset`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from surescore.aliases import Label
from surescore.data.dataset import Dataset, Model
from surescore.data.packed_sets import MOST_LISTED, as_matrix
from surescore.engines.partitioned import map_partitions, shaped_like
from surescore.errors import InputError
from surescore.inputs.design.completion import keep_complete_rows, shared_fields
from surescore.inputs.gather import Gathered
from surescore.inputs.request import Request
from surescore.inputs.targets.classes import given_classes
from surescore.inputs.targets.items import ItemColumn, with_blanks_as_empty
from surescore.inputs.targets.multi_label import assemble_multi_label, refuse_options_of_one_label
from surescore.inputs.targets.named_scores import complete_scores
from surescore.inputs.targets.padding import PADDING, holds_padding
from surescore.inputs.targets.scores import classes_named_by
from surescore.io.columns.column import NumberColumn, first_place
from surescore.io.columns.containers import flattening
from surescore.io.text.spelling import Key, exact_key, in_order, loose_key
from surescore.messages import Note, counted, listing, option

_DISTINCT_IN_SEQUENCES = 0.6
"""Lists in which fewer of the items are distinct were hardly meant as sets."""
_CUT_SHORT = 0.2
"""The share of predicted sequences that may have another length, as from a limit on tokens."""


def assemble_sets(found: Gathered, request: Request) -> Dataset:
    refuse_options_of_one_label(request)
    if "y_true" in found.amounts:
        return assemble_multi_label(found, request)
    options = request.options
    _fill_blanks(found, options.separator is not None)
    dropped = keep_complete_rows(found, options.missing)
    truth = ItemColumn(found.labels["y_true"], options.separator)
    answers = [
        None if model.predicted is None else ItemColumn(model.predicted, options.separator)
        for model in found.models
    ]
    columns = [truth, *filter(None, answers)]
    if options.target is None and options.separator is None:
        _refuse_sequences(truth, columns[1:])
    labels = _vocabulary(truth, columns, options.labels, found.notes)
    found.notes += _notes(truth, columns)
    if any(model.scores is not None for model in found.models):
        return replace(_with_scores(found, request, truth, answers, labels), dropped=dropped)
    if not labels:
        raise InputError(
            f"Every set of {truth.title} and of the answers is empty. Give some items."
        )
    codes = {exact_key(label): code for code, label in enumerate(labels)}
    models = (
        Model(model.name, None if column is None else column.packed(codes))
        for model, column in zip(found.models, answers, strict=True)
    )
    shared = shared_fields(found, request, truth.packed(codes), 2)
    shared["rows"] = replace(shared["rows"], n_labels=len(labels))
    return Dataset(
        models=tuple(models), classes=tuple(labels), dropped=dropped, target="sets", **shared
    )


def _fill_blanks(found: Gathered, is_text: bool) -> None:
    """Text has no other way to write the empty set. After a join, no answer finds no item."""
    counts = []
    if is_text and found.labels["y_true"].origin.typing != "nested":
        found.labels["y_true"], rows = with_blanks_as_empty(column := found.labels["y_true"])
        counts += [f"{rows:,} in {column.origin.title}"] * bool(rows)
    for at, model in enumerate(found.models):
        if (answers := model.predicted) is None:
            continue
        if found.audit is not None or (is_text and answers.origin.typing != "nested"):
            filled, rows = with_blanks_as_empty(answers)
            found.models[at] = model._replace(predicted=filled)
            lacking = found.audit[model.name]["missing"] if found.audit else 0
            of_ids = f" ({counted(lacking, 'id')} without an answer)" * bool(lacking)
            counts += [f"{rows:,} in {answers.origin.title}{of_ids}"] * bool(rows)
    if counts:
        text = f"Cells with nothing in them count as empty sets: {', '.join(counts)}."
        found.notes.append(Note("empty_sets", text))


def _refuse_sequences(truth: ItemColumn, answers: Sequence[ItemColumn]) -> None:
    """A label for each token, taken as a set, would say only which labels a sentence has."""
    are_repeats = truth.tally.total() < _DISTINCT_IN_SEQUENCES * truth.lengths.sum()
    mend = f"{flattening()} If they are sets, add {option('target', 'sets')}."
    if are_repeats and answers:
        unequal = max(np.count_nonzero(a.lengths != truth.lengths) for a in answers)
        if unequal <= _CUT_SHORT * len(truth.column):
            raise InputError(
                f"The lists in {truth.title} repeat items, and the predicted ones are as long: "
                f"they look like sequences. {mend}"
            )
    if truth.tally.keys() <= {0, 1} and truth.repeats.any():
        raise InputError(
            f"The lists in {truth.title} hold only 0 and 1. For a matrix, give every true and "
            f"predicted list a 0 or 1 for each label. {mend}"
        )


def _vocabulary(
    truth: ItemColumn, columns: Sequence[ItemColumn], labels: Any, notes: list[Note]
) -> list[Label]:
    """Every item, true or predicted. Those that a report lists come first."""
    rows: Counter[Key] = Counter()
    for column in columns:
        rows.update(column.tally)
    if labels is None:
        if PADDING in truth.tally and holds_padding(truth.tally):
            place = first_place(truth.column, truth.holding({PADDING}))
            raise InputError(
                f"{truth.title} holds {PADDING} {place}, which usually marks padding. Take it out "
                f"of the lists or, if it is an item, list them all in {option('labels')}."
            )
        items = in_order(rows)
        if len(items) > MOST_LISTED:
            items.sort(key=lambda item: (-truth.tally[item], -rows[item]))  # type: ignore[index]
        return items
    given = given_classes(labels)
    others = rows.keys() - set(map(exact_key, given))
    if strangers := others & truth.tally.keys():
        raise InputError(
            f"{truth.title} holds {listing(in_order(strangers))} "
            f"{first_place(truth.column, truth.holding(strangers))}, but the labels are "
            f"{listing(given)}. List every true item in {option('labels')}, or leave it out."
        )
    if others:
        text = (
            f"Predicted items that are not in {option('labels')} count as false positives: "
            f"{listing(in_order(others), 4)}."
        )
        notes.append(Note("outside_labels", text))
    return [*given, *in_order(others)]


def _notes(truth: ItemColumn, columns: Sequence[ItemColumn]) -> list[Note]:
    notes = []
    repeats = [(c.title, int(np.count_nonzero(c.repeats))) for c in columns]
    if counts := [f"{counted(rows, 'row')} of {title}" for title, rows in repeats if rows]:
        text = f"An item that a cell repeats counts once: {', '.join(counts)}."
        notes.append(Note("repeated_items", f"{text} If the cells are sequences, flatten them."))
    loose = {loose_key(item): item for item in in_order(truth.tally)}
    for column in columns[1:]:
        strangers = column.tally.keys() - truth.tally.keys()
        if twins := in_order(item for item in strangers if loose_key(item) in loose):
            text = (
                f"{counted(len(twins), 'item')} of {column.title} would match a true one but for "
                f"letter case, such as {listing([twins[0], loose[loose_key(twins[0])]])}. Items "
                "must match exactly: spell them alike if they are the same."
            )
            notes.append(Note("similar_labels", text))
        elif strangers and truth.tally and len(strangers) == len(column.tally):
            text = (
                f"No item of {column.title} is ever a true one: it holds "
                f"{listing(in_order(strangers), 3)}. Write the items alike in both, and pass "
                f"scores as {option('y_score')}."
            )
            notes.append(Note("outside_labels", text))
    return notes


def _with_scores(
    found: Gathered,
    request: Request,
    truth: ItemColumn,
    answers: Sequence[ItemColumn | None],
    labels: list[Label],
) -> Dataset:
    """Scores have a column for each label, so the sets may as well."""
    is_ordered = request.options.labels is not None
    labels = labels if is_ordered else in_order(labels)
    complete_scores(found, lambda: labels, one_a_row=False)
    for scores in (model.scores for model in found.models if model.scores is not None):
        if not is_ordered:
            labels = classes_named_by(scores, labels)
        if (width := len(scores.headers) or (*scores.values.shape, 1)[1]) != len(labels):
            raise InputError(
                f"{scores.origin.title} has {counted(width, 'score')} a row, but there are "
                f"{counted(len(labels), 'label')}: {listing(labels)}. Give a score for each, and "
                f"list them all in {option('labels')} in the scores' order."
            )
        if not (is_ordered or scores.headers):
            text = (
                f"The scores in {scores.origin.title} were taken for the sorted labels: "
                f"{listing(labels)}. {option('labels')} sets another order."
            )
            found.notes.append(Note("matched_by_order", text))
    codes = {exact_key(label): code for code, label in enumerate(labels)}

    def marks(items: ItemColumn) -> NumberColumn:
        matrix = map_partitions(as_matrix, items.packed(codes), len(codes)).astype(np.float32)
        origin = replace(items.column.origin, typing="plain")
        return NumberColumn(origin, shaped_like(matrix, (len(items.column), len(codes))))

    del found.labels["y_true"]
    found.amounts = {"y_true": marks(truth), **found.amounts}
    found.models = [
        model._replace(predicted=None, marks=None if items is None else marks(items))
        for model, items in zip(found.models, answers, strict=True)
    ]
    request = replace(request, options=replace(request.options, labels=labels))
    return assemble_multi_label(found, request)
