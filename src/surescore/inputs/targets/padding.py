"""Labels that mark padding, such as -100, and are no class."""

from collections.abc import Iterable, Sequence

from surescore.aliases import Label
from surescore.errors import InputError
from surescore.inputs.design.conditions import rows_holding
from surescore.io.columns.column import LabelColumn, NumberColumn, first_place
from surescore.io.text.spelling import exact_key
from surescore.messages import Note, option

PADDING = -100
"""PyTorch's and Hugging Face's mark for a position that has no label."""
_COMMON_MARKS = {-9999, -999, -99, -1, 99, 255, 999, 9999, 65535}


def holds_padding(labels: Iterable[Label]) -> bool:
    """Unless other negative labels, or 100 with no 99, make -100 a point on a scale."""
    keys = set(map(exact_key, labels))
    if PADDING not in keys or (100 in keys and 99 not in keys):
        return False
    return not any(isinstance(key, int) and key < -1 for key in keys - {PADDING})


def refuse_padding(truth: LabelColumn, classes: Sequence[Label]) -> None:
    if holds_padding(classes):
        place = first_place(truth, rows_holding(truth, {PADDING}))
        raise InputError(
            f"{truth.origin.title} holds {PADDING} {place}, which usually marks padding. To leave "
            f"those rows out, pass {option('ignore_label', PADDING)}. If it is a class, list all "
            f"the classes in {option('labels')}."
        )


def placeholder_notes(column: NumberColumn) -> list[Note]:
    """For a common mark among numbers of which no other is negative."""
    mark, values = column.ends()[0], column.values
    if (
        mark not in (PADDING, *_COMMON_MARKS)
        or mark > -99
        or ((values < 0) & (values > mark)).any()
    ):
        return []
    text = (
        f"{mark:g} in {column.origin.title} counts as a number. If it marks padding or rows with "
        f"no value, pass {option('ignore_label', int(mark))}."
    )
    return [Note("padding_as_class", text)]


def padding_notes(
    truth: LabelColumn, classes: Sequence[Label], predictions: Sequence[LabelColumn]
) -> list[Note]:
    """For a common mark that stands apart from classes numbered from 0, and is never predicted."""
    keys = {exact_key(label) for label in classes}
    marks = [
        mark for mark in keys & _COMMON_MARKS if isinstance(mark, int) and mark - 1 not in keys
    ]
    if len(marks) != 1 or len(keys) < 3 or 0 not in keys or not predictions:
        return []
    if any(rows_holding(column, {marks[0]}).any() for column in predictions):
        return []
    text = (
        f"{marks[0]} in {truth.origin.title} counts as a class, though it is never predicted. If "
        f"it marks padding or rows with no label, pass {option('ignore_label', marks[0])}."
    )
    return [Note("padding_as_class", text)]
