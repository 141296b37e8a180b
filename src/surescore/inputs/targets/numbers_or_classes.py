"""Whether a column of truth holds numbers or classes, if the call does not say.

The rule looks at all the rows chosen, so that neither their order nor their container matters.
It has them as labels, unless the first rows of a long column already show numbers.
"""

from collections.abc import Sequence
from operator import eq
from typing import Any

import numpy as np

from surescore.aliases import Floats
from surescore.engines.partitioned import map_reduce
from surescore.errors import InputError
from surescore.inputs.gather import Answers, Gathered
from surescore.inputs.request import ModelRequest, Request
from surescore.inputs.targets.numbers import as_numbers
from surescore.io.columns.column import Column, LabelColumn
from surescore.io.columns.float_labels import FloatLabels
from surescore.io.columns.rowwise import spaced_rows
from surescore.io.label_numbers import label_numbers, leading_numbers, numbers_among
from surescore.messages import Note, listing, option

MOST_LEVELS = 20
"""Up to so many distinct numbers may be classes, such as ratings."""

_ROWS_CHECKED, _ENOUGH_VALUES = 500, 256


def likely_numbers(request: Request, tables: Sequence[Any]) -> Request | None:
    """The request for numbers, if the first rows show them. Coding them as labels would be slow."""

    def leading(spec: Any) -> Floats | None:
        if not isinstance(spec, str):
            return leading_numbers(spec)
        found = [(header, names) for header in tables if len(names := header.matching(spec)) == 1]
        for header, (name,) in found[:1]:
            return getattr(header, "table", header).leading_numbers(name)  # type: ignore[no-any-return]
        return None

    if not _is_open(request) or any(model.y_score is not None for model in request.models):
        return None
    if (truth := leading(request.labels["y_true"])) is None or len(truth) <= MOST_LEVELS:
        return None
    if not request.models and any(table.has("y_score") for table in tables):
        return None
    answers = [leading(m.y_pred) for m in request.models or [ModelRequest(None, "y_pred", None)]]
    return as_numbers(request, tables) if are_numbers(truth, _joined(answers), 0) else None


def settle_numbers(found: Gathered, request: Request) -> None:
    """Make the columns numbers if the rule says so, and note a case that could be either."""
    if not _is_open(request) or found.classes or any(m.scores is not None for m in found.models):
        return
    truth = found.amounts["y_true"] if request.target == "numbers" else found.labels["y_true"]
    values, predicted = _telling_values(truth), None
    if values is not None and (len(values) > MOST_LEVELS or _has_fractions(values)):
        predicted = _joined([_telling_values(m.marks or m.predicted) for m in found.models])
    counts = found.amounts.get("counts")
    rows = len(truth) if counts is None else counts.values.sum(where=counts.values > 0)
    if values is not None and are_numbers(values, predicted, rows):
        if isinstance(truth, LabelColumn):
            request.target = "numbers"
            _make_numbers(found)
        if (2 * len(values) <= rows or not _has_fractions(values)) and _are_mostly_exact(found):
            found.notes.append(_could_be_classes(truth))
    elif not isinstance(truth, LabelColumn):
        raise InputError("The rows that were kept hold classes.")  # They are then read again.
    elif values is not None and predicted is not None:
        # Classes that are numbered from 0 or 1, and mostly predicted exactly, leave no doubt.
        are_codes = not _has_fractions(values) and values[0] in (0, 1)
        if not (are_codes and values[-1] < 2 * len(values) and _are_mostly_exact(found)):
            found.notes.append(_could_be_numbers(truth))


def _is_open(request: Request) -> bool:
    options = request.options
    is_told = not (options.target is options.labels is options.separator is None)
    return request.target in ("classes", "numbers") and options.may_be_numbers and not is_told


def are_numbers(truth: Floats, predicted: Floats | None, rows: float) -> bool:
    """The rule, from the distinct values in order, or enough of them."""
    if predicted is None:
        return False
    if not _has_fractions(truth):
        return len(truth) > MOST_LEVELS and _has_fractions(predicted)
    are_shares = len(truth) > 2 and truth[0] >= 0 and truth[-1] <= 1
    are_levels = len(truth) <= min(MOST_LEVELS, rows / 2) and not are_shares
    are_half_stars = are_levels and np.isin(predicted, truth).all()
    are_swapped = predicted.tolist() == [0, 1]  # Scores first, and the true classes second.
    return not (are_half_stars or are_swapped)


def _joined(by_model: Sequence[Floats | None]) -> Floats | None:
    numeric = [values for values in by_model if values is not None]
    return np.unique(np.concatenate(numeric)) if len(numeric) == len(by_model) else None


def _has_fractions(values: Floats) -> bool:
    return bool((np.floor(values) < values).any())


def _telling_values(column: Column | None) -> Floats | None:
    """Its distinct numbers in order or, of many, enough for the rule. None if it is not numeric."""
    if column is None:
        return None
    if isinstance(column, FloatLabels):
        return _few(column.floats)
    if not isinstance(column, LabelColumn):
        return map_reduce(_few, column.values, merge=lambda *both: _few(np.append(*both)))
    if not column.is_wide:
        if isinstance(column.values, range) and len(column.values) <= 2:  # The commonest call.
            return np.array(column.values)[column.used]
        return numbers_among(column.distinct(), column.origin.typing)
    values = numbers_among(column.sample(), column.origin.typing)
    if values is None or _has_fractions(values):
        return values
    try:
        return _telling_values(label_numbers(column))
    except InputError:
        return None


def _few(values: Floats) -> Floats:
    """Over `MOST_LEVELS` of the distinct values if there are so many, and a fraction if any."""
    if len(few := np.unique(values[:_ENOUGH_VALUES])) <= MOST_LEVELS + 1:  # One may be NaN.
        few = np.unique(values)[:_ENOUGH_VALUES]
    if not _has_fractions(few):
        few = np.union1d(few, values[np.floor(values) < values][:1])
    return few[~np.isnan(few)]


def _make_numbers(found: Gathered) -> None:
    found.amounts = {"y_true": label_numbers(found.labels.pop("y_true")), **found.amounts}
    found.models = [
        Answers(model.name, None, None, label_numbers(model.predicted))
        for model in found.models
        if model.predicted is not None
    ]


def _are_mostly_exact(found: Gathered) -> bool:
    def some(column: Any) -> list[Any]:
        if not isinstance(column, LabelColumn):
            return list(spaced_rows(column.values, _ROWS_CHECKED).tolist())
        codes = () if column.is_wide else spaced_rows(column.codes, _ROWS_CHECKED).tolist()
        return [column.values[code] for code in codes]

    true = some(found.truth)
    predicted = some(found.models[0].marks or found.models[0].predicted)
    return 2 * sum(map(eq, true, predicted)) > len(true)


def _could_be_numbers(truth: LabelColumn) -> Note:
    text = (
        f"The numbers in {truth.origin.title}, such as {listing(truth.lowest(3))}, were taken for "
        f"classes, so a near miss is simply wrong. If they are amounts, add "
        f"{option('target', 'numbers')}; if not, {option('target', 'classes')} ends this note."
    )
    return Note("assumed_target", text)


def _could_be_classes(truth: Column) -> Note:
    """Answers to sums, and codes such as 401.9, are right or wrong."""
    text = (
        f"Most predictions are exactly right, but there are fractions, so {truth.origin.title} "
        f"was taken for numbers. To count right answers, add {option('target', 'classes')}."
    )
    return Note("assumed_target", text)
