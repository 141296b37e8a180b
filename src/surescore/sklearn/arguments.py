"""Arguments read by scikit-learn's rules: labels match exactly, and rows pair up by position."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from surescore.aliases import Floats, Ints, Label
from surescore.errors import InputError
from surescore.inputs.design.rows import refuse_cells
from surescore.io.columns.coding import code_array, recoded, used_codes
from surescore.io.columns.column import NumberColumn, Origin
from surescore.io.columns.containers import as_array, number_column
from surescore.messages import counted, listing

Choice = TypeVar("Choice")


class Target(NamedTuple):
    """One label a row, as places in `values`; or several, as a matrix of 0 and 1."""

    name: str
    codes: Ints
    values: Sequence[Label]
    present: list[Label]
    """The labels that occur, sorted; for a matrix, the numbers of its columns."""

    @property
    def is_matrix(self) -> bool:
        return self.codes.ndim == 2

    def places_in(self, classes: Sequence[Label]) -> Ints:
        """Each row's place among these classes; one past the last if it is none of them."""
        place = {label: code for code, label in enumerate(classes)}
        return recoded(self.codes, [place.get(value, len(classes)) for value in self.values])

    def marking(self, label: object) -> Ints:
        """1 for the rows that have this label, else 0."""
        return recoded(self.codes, [bool(value == label) for value in self.values])


def one_hot(codes: Ints, n_classes: int) -> Ints:
    matrix: Ints = (codes[:, None] == np.arange(n_classes)).view(np.uint8)
    return matrix


def read_target(source: Any, name: str) -> Target:
    array = as_array(source, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if not array.size or array.ndim > 2:
        raise InputError(f"{name} has shape {array.shape}. Give at least one row, with a label.")
    if array.ndim == 2:
        if array.dtype.kind not in "biuf" or ((marked := array == 1) != array).any():
            raise InputError(
                f"{name} has {array.shape[1]:,} columns, so it must hold only 0 and 1, a column "
                "for each label. Turn class probabilities into labels first."
            )
        return Target(name, marked.view(np.uint8), (0, 1), list(range(array.shape[1])))
    try:
        codes, values = code_array(array)
    except TypeError:  # an unhashable cell
        raise InputError(
            f"{name} holds lists. Give one label a row, or several as a matrix of 0 and 1."
        ) from None
    present = [values[code] for code in used_codes(codes, len(values))]
    if array.dtype.kind not in "biu":
        _check_labels(name, present, of_objects=array.dtype == object)
    return Target(name, codes, values, sorted(present))


def _check_labels(name: str, present: list[Any], *, of_objects: bool) -> None:
    others = [label for label in present if not isinstance(label, str)]
    if not others:
        return
    if any(type(label).__name__ in ("NoneType", "NAType") or label != label for label in others):
        raise InputError(f"{name} has a missing value. Fill it in, or leave the row out.")
    if of_objects or not isinstance(others[0], float):
        raise InputError(
            f"{name} holds {listing(present)}. Labels must be all text, or an array of integers "
            "or booleans: convert them with .astype(str) or .astype(int)."
        )
    if fractions := [label for label in others if not label.is_integer()]:
        raise InputError(
            f"{name} holds {listing(fractions, 3)}, where class labels are wanted. The truth "
            "comes first, and scores become labels by a threshold."
        )


def read_pair(
    y_true: Any, y_pred: Any, names: tuple[str, str] = ("y_true", "y_pred")
) -> tuple[Target, Target, list[Label]]:
    """The truth, the predictions, and the labels that occur in either."""
    true, predicted = read_target(y_true, names[0]), read_target(y_pred, names[1])
    check_length(predicted.name, len(predicted.codes), true)
    if true.codes.shape != predicted.codes.shape:
        raise InputError(
            f"{true.name} has shape {true.codes.shape}, but {predicted.name} has "
            f"{predicted.codes.shape}. Give both one label a row, or the same columns of 0 and 1."
        )
    _check_same_kind(true, predicted)
    return true, predicted, sorted({*true.present, *predicted.present})


def read_labels(labels: Any, true: Target) -> list[Label]:
    """The argument `labels`, in the order given."""
    given = read_target(labels, "labels")
    require_one_label(given)
    _check_same_kind(true, given)
    return [given.values[code] for code in given.codes.tolist()]


def _check_same_kind(first: Target, second: Target) -> None:
    if isinstance(first.present[0], str) != isinstance(second.present[0], str):
        raise InputError(
            f"{first.name} holds {listing(first.present)}, but {second.name} holds "
            f"{listing(second.present)}. Text never matches a number: convert one of them."
        )


def require_one_label(target: Target) -> None:
    if target.is_matrix:
        raise InputError(
            f"{target.name} has {len(target.present):,} columns, but here it needs one label a "
            "row. Turn one-hot rows into labels with argmax."
        )


def check_positive(pos_label: Any, present: Sequence[Label]) -> None:
    """With one label present, the positive one may be the other."""
    known = isinstance(pos_label, str | int | float | np.number | np.bool_)
    if not known or (len(present) > 1 and pos_label not in present):
        raise InputError(
            f"pos_label is {listing([pos_label])}, but the labels are {listing(present)}. "
            f"Say which is positive, as in pos_label={present[-1]!r}."
        )


def read_numbers(source: Any, name: str, true: Target) -> NumberColumn:
    """Finite numbers, one or several for each row of the truth."""
    column = number_column(source, Origin(name))
    check_length(name, len(column), true)
    if not column.finite:
        refuse_cells(column, ~np.isfinite(column.values), "Give finite numbers.")
    return column


def check_length(name: str, length: int, true: Target) -> None:
    if length != len(true.codes):
        raise InputError(
            f"{true.name} has {counted(len(true.codes), 'row')}, but {name} has {length:,}. "
            "Give one value a row in each."
        )


def score_classes(true: Target, labels: list[Label] | None, scores: Floats) -> list[Label]:
    """The classes that the scores are of, in sorted order. One column stands for two."""
    classes = true.present if labels is None else labels
    if classes != sorted(set(classes)):
        raise InputError(
            f"labels is {listing(classes)}. It must name each class once and in sorted order, "
            "which is the order of the columns."
        )
    if unknown := sorted({*true.present} - {*classes}):
        raise InputError(f"{true.name} holds {listing(unknown)}, which labels lacks. Add it.")
    if len(classes) != (scores.shape[1] if scores.ndim == 2 else 2):
        raise InputError(
            f"{true.name if labels is None else 'labels'} has "
            f"{counted(len(classes), 'class', 'classes')} ({listing(classes)}), but the scores "
            f"have {counted(scores[0].size, 'column')}. Give a column for each class, or one for "
            f"two, and if {true.name} lacks a class, name them all in labels."
        )
    return classes


def check_same_shape(true: Target, scores: NumberColumn) -> None:
    if true.codes.shape != scores.values.shape:
        mend = "Give a column for each label."
        if not true.is_matrix:
            mend = "For two classes give only the positive one's, such as predict_proba(X)[:, 1]."
        raise InputError(
            f"{true.name} has shape {true.codes.shape}, but {scores.origin.title} has "
            f"{scores.values.shape}. {mend}"
        )


def one_of(name: str, value: Choice, choices: Sequence[str | None]) -> Choice:
    if not isinstance(value, str | None) or value not in choices:
        raise InputError(f"{name} cannot be {listing([value])}. It takes {listing(choices)}.")
    return value


def number_within(name: str, value: Any, low: float, high: float) -> float:
    if not isinstance(value, int | float | np.integer | np.floating) or not low <= value <= high:
        raise InputError(
            f"{name} must be a number from {low:g} to {high:g}, not {listing([value])}."
        )
    return float(value)


def is_nan(value: Any) -> bool:
    return isinstance(value, float | np.floating) and bool(value != value)
