"""Whether the truth is classes, distributions or sets: by its shape, and then by its cells."""

import json
import re
from collections.abc import Sequence
from typing import Any

from surescore.data.dataset import Target
from surescore.errors import InputError
from surescore.inputs.gather import Gathered
from surescore.inputs.request import Request
from surescore.inputs.targets.distributions import target_of_matrix
from surescore.inputs.targets.multi_label import (
    has_columns,
    refuse_ignore_label,
    request_multi_label,
)
from surescore.inputs.targets.named_scores import complete_scores
from surescore.inputs.targets.set_like import set_like_notes
from surescore.io.columns.column import LabelColumn, NumberColumn
from surescore.io.columns.containers import flattening, holds_lists
from surescore.io.partitioned.nested import keyed_numbers, listed_numbers
from surescore.io.tables import Header
from surescore.messages import listing, option

_ROWS_SEEN = 1000
_SPELLED_ROW = re.compile(r"\[\s*(?:(?:0\.?\d*|1\.?0*|\d\.?\d*e[-+]\d+)(?:[,\s]++|(?=\])))++\]")


def request_truth(request: Request, tables: Sequence[Header]) -> None:
    """Have a truth that is a matrix, or shares, read as numbers."""
    truth, target = request.labels["y_true"], request.options.target
    if target != "distributions":
        if not has_columns(truth, tables):
            return
        if isinstance(truth, list | tuple) and _are_codes(truth[:_ROWS_SEEN]):
            return
        if target == "sets" and getattr(truth, "ndim", 0) == 2 and _are_codes(truth[:_ROWS_SEEN]):
            return
    request_multi_label(request, tables)


def _are_codes(rows: Any) -> bool:
    """Whether they hold whole numbers other than 0 and 1, which may be the items of sets."""
    try:
        numbers = {number for row in rows for number in row}
        return all(number % 1 == 0 for number in numbers) and not numbers <= {0, 1}
    except (TypeError, ValueError):
        return False


def settle_target(found: Gathered, request: Request) -> Target:
    """The kind of truth. Nested cells that are numbers by class become matrices in `found`."""
    options, truth = request.options, found.labels.get("y_true")
    is_spelled = truth is not None and _spells_matrix(truth, found, request)
    are_sets = truth is not None and not is_spelled and _holds_sets(truth, found, request)
    if are_sets or is_spelled or (truth is not None and is_nested(truth)):
        refuse_ignore_label(request)
    if are_sets:
        return "sets"
    if options.separator is not None:
        raise InputError(
            f"{option('separator')} cuts text into sets, but the truth is "
            f"{options.target or 'a matrix'}. Leave it out."
        )
    if truth is not None and not (is_spelled or is_nested(truth)):
        for model in found.models:
            if model.predicted is not None and is_nested(model.predicted):
                raise holds_lists(model.predicted.origin.title)
        found.notes += set_like_notes(truth, [model.predicted for model in found.models])
        complete_scores(found, truth.distinct, one_a_row=True)
        return "classes"
    if truth is not None:
        found.amounts = {"y_true": _as_numbers(found.labels.pop("y_true")), **found.amounts}
    found.models = [
        model._replace(predicted=None, marks=_as_numbers(model.predicted))
        if model.predicted is not None and _holds_rows(model.predicted)
        else model
        for model in found.models
    ]
    return target_of_matrix(found, request)


def is_nested(column: LabelColumn | NumberColumn) -> bool:
    return column.origin.typing == "nested"


def _holds_rows(column: LabelColumn) -> bool:
    return is_nested(column) or any(str(cell).startswith("[") for cell in column.sample()[:1])


def _spells_matrix(truth: LabelColumn, found: Gathered, request: Request) -> bool:
    """Whether text such as `[0, 1, 0]` is meant as rows. Beside labels alone it may be a class."""
    options = request.options
    if options.target != "sets" and all(model.scores is None for model in found.models):
        return False
    if options.separator is not None or is_nested(truth):
        return False
    cells: list[Any] = truth.sample()
    if not all(isinstance(cell, str) and _SPELLED_ROW.fullmatch(cell) for cell in cells):
        return False
    widths = {len(cell[1:-1].replace(",", " ").split()) for cell in cells}
    return len(widths) == 1 and widths != {1}


def _some_cells(column: LabelColumn) -> list[Any]:
    return [json.loads(str(text)) for text in column.sample()] if is_nested(column) else []


def _as_numbers(column: LabelColumn) -> NumberColumn:
    is_keyed = any(isinstance(cell, dict) for cell in _some_cells(column))
    return keyed_numbers(column) if is_keyed else listed_numbers(column)


def _are_even_numbers(cells: list[Any]) -> bool:
    """Whether they could be the rows of a matrix."""
    return bool(cells) and all(
        isinstance(cell, list)
        and len(cell) == len(cells[0]) > 1
        and all(isinstance(number, int | float | None) for number in cell)
        for cell in cells
    )


def _has_fractions(cells: list[Any]) -> bool:
    """Lists that have any hold scores or amounts rather than items."""
    numbers = (item for cell in cells if isinstance(cell, list) for item in cell)
    return any(isinstance(number, float) and number % 1 > 0 for number in numbers)


def _are_labels(cells: list[Any]) -> bool:
    """Whether they could answer a truth of one label a row, as scores and records cannot."""
    items = [item for cell in cells for item in (cell if isinstance(cell, list) else [cell])]
    are_plain = not any(isinstance(item, list | dict) for item in items)
    return bool(cells) and are_plain and not (_are_even_numbers(cells) or _has_fractions(cells))


def _holds_sets(truth: LabelColumn, found: Gathered, request: Request) -> bool:
    """Whether each cell is a set of items, and not one class or a number for each class."""
    target = request.options.target
    if target not in (None, "sets"):
        return False
    is_told = target == "sets" or request.options.separator is not None
    answers = [m.predicted for m in found.models if m.predicted is not None]
    if not is_nested(truth):
        return is_told or any(_are_labels(_some_cells(column)) for column in answers)
    cells = _some_cells(truth)
    if any(isinstance(cell, dict) for cell in cells) or (not is_told and _has_fractions(cells)):
        return False
    if not _are_even_numbers(cells):
        return True
    if any(is_nested(column) and not _are_even_numbers(_some_cells(column)) for column in answers):
        return True
    if not _are_codes(cells) or is_told:
        return _are_codes(cells)
    raise InputError(
        f"{truth.origin.title} holds lists of {len(cells[0]):,} whole numbers, such as "
        f"{listing(cells[-1:])}, which are not all 0 or 1. If they are each row's labels, add "
        f"{option('target', 'sets')}; if votes for each class, "
        f"{option('target', 'distributions')}. {flattening()}"
    )
