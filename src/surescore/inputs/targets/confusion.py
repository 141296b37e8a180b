"""A bare confusion matrix, as rows with counts."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from surescore.aliases import Floats, Label
from surescore.errors import InputError
from surescore.inputs.gather import Answers, Gathered
from surescore.inputs.targets.classes import given_classes
from surescore.io.columns.column import LabelColumn, NumberColumn, Origin
from surescore.io.columns.containers import headers_of, label_column, number_column
from surescore.io.text.spelling import loose_key
from surescore.messages import Note, listing, option

_EXAMPLE = "with true classes in rows and predicted ones in columns"
_TOTALS = ("all", "(all)", "total", "totals", "grand total", "sum")


def gather_matrix(counts: Any, labels: Any) -> Gathered:
    """One row for each cell that is not zero."""
    title = option("counts")
    if isinstance(counts, str):
        rows = re.split(r"[;\n]|\]\s*,?\s*\[", counts.strip().strip("[];"))
        counts = [re.split(r"\s*,\s*|\s+", row.strip()) for row in rows]
    table = number_column(counts, Origin(title, place=lambda row: f"row {row + 1}"))
    matrix = table.values
    classes = None if labels is None else given_classes(labels)
    names = _frame_names(counts, table)
    if matrix.ndim == 2:
        _refuse_totals(matrix, names, classes)
    if names is None:
        if matrix.ndim != 2 or not 2 <= len(matrix) == matrix.shape[1]:
            raise InputError(
                f"{title} has shape {matrix.shape}, but a confusion matrix is square, {_EXAMPLE}: "
                f"{option('counts', '90,5;10,45')}. A column of counts needs {option('y_true')}."
            )
        classes = classes or list(range(len(matrix)))
        if len(classes) != len(matrix):
            raise InputError(
                f"{title} has {len(matrix)} classes, but {option('labels')} names {len(classes)}: "
                f"{listing(classes)}. Name one class for each row."
            )
        names = classes, classes
    elif classes is None:
        classes = _named_classes(*names)
    matrix = matrix.reshape(len(matrix), -1)
    true, predicted = np.nonzero(matrix)
    if not len(true):
        raise InputError(f"{title} holds only zeros, so there are no rows. Give the counts.")

    def place(cell: int) -> str:
        return f"row {true[cell] + 1}, column {predicted[cell] + 1}"

    return Gathered(
        {"y_true": LabelColumn(Origin(title, place=place), true, names[0])},
        {"counts": NumberColumn(Origin(title, place=place), matrix[true, predicted])},
        [Answers("model", LabelColumn(Origin(title, place=place), predicted, names[1]), None)],
        _on_shares_of_classes(matrix),
        classes=classes,
    )


def _on_shares_of_classes(matrix: Floats) -> list[Note]:
    """Whole numbers may well be so by design."""
    sums = matrix.sum(axis=1)
    if not (matrix % 1).any() or not any(np.allclose(sums, each, 0.01) for each in (1, 100)):
        return []
    text = (
        f"Each row of {option('counts')} sums to {sums[0]:.0f}, so accuracy, precision and the "
        f"like are for classes of equal size. Give shares of all rows, or {option('prevalence')}."
    )
    return [Note("shares_of_classes", text)]


def _frame_names(counts: Any, table: NumberColumn) -> tuple[list[Label], list[Label]] | None:
    """The classes of a frame's rows and of its columns, if it names them."""

    def listed(names: Any) -> list[Label]:
        column = label_column(names, Origin(f"The names in {option('counts')}"))
        return ["" if (name := column.values[code]) is None else name for code in column.codes]

    def is_numbering(names: Any) -> bool:
        return names is None or (names.name is None and list(names) == list(range(len(names))))

    if not hasattr(counts, "columns"):
        return None
    rows, is_square = table.origin.index, table.values.shape == (len(table), len(table))
    if is_numbering(rows) and is_square:
        return (columns := listed(headers_of(counts)), columns) if headers_of(counts) else None
    return None if rows is None else (listed(rows), listed(counts.columns))


def _named_classes(rows: list[Label], columns: list[Label]) -> list[Label]:
    known = set(map(loose_key, rows))
    if known.isdisjoint(map(loose_key, columns)):
        raise InputError(
            f"The rows of {option('counts')} are {listing(rows)}, but its columns are "
            f"{listing(columns)}. Name the classes alike in both, or pass .to_numpy()."
        )
    return rows + [name for name in columns if loose_key(name) not in known]


def _refuse_totals(
    matrix: Floats, names: tuple[list[Label], list[Label]] | None, classes: list[Label] | None
) -> None:
    """One row or column may be the sum of the others by chance, if it is a class on both sides."""
    vouched = sum(loose_key(label) not in _TOTALS for label in classes or ())
    if not matrix.any() or vouched >= max(matrix.shape):
        return
    found, rounding = [], 1e-3 * matrix.max() * bool((matrix % 1).any())  # Shares are rounded.
    for axis, (side, lines) in enumerate([("row", matrix), ("column", matrix.T)]):
        for at in (len(lines) - 1, 0) if len(lines) > 2 else ():
            if (np.abs(2 * lines[at] - lines.sum(axis=0)) <= rounding).all():
                name, is_extra = f"{side} {at + 1}", len(lines) > lines.shape[1]
                if names:
                    name = f"{side} {names[axis][at]!r}"
                    is_extra = loose_key(names[axis][at]) not in map(loose_key, names[1 - axis])
                found.append((name, is_extra))
                break
    if len(found) == 2 or any(is_extra for _, is_extra in found):
        raise InputError(
            f"In {option('counts')}, {' and '.join(name for name, _ in found)} "
            f"{'are the totals' if len(found) == 2 else 'is the total'} of the others. Leave out "
            f"the totals; or, if there are none, name every class in {option('labels')}."
        )


def refuse_total_rows(truth: LabelColumn, counts: NumberColumn, classes: Sequence[Label]) -> None:
    """The same for a table with a line for each cell, in which the totals are half of all."""
    for label in classes:
        if isinstance(label, str) and loose_key(label) in _TOTALS:
            rows = truth.where(lambda own, label=label: own == label)  # type: ignore[misc]
            if 2 * counts.values.sum(where=rows) == counts.values.sum():
                raise InputError(
                    f"The counts of {label!r} in {truth.origin.title} are the total of the others. "
                    f"Leave out the totals; or, if it is a class, list all in {option('labels')}."
                )
