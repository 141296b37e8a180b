"""Which class a score is for, when only some of the rows have been seen."""

from collections.abc import Sequence

import numpy as np

from surescore.aliases import Ints, Label
from surescore.errors import InputError
from surescore.inputs.targets.classes import positive_class, with_second_class
from surescore.inputs.targets.scores import classes_named_by
from surescore.io.columns.column import NumberColumn, Origin
from surescore.io.text.spelling import ClassIndex, in_order, loose_key
from surescore.messages import listing, option
from surescore.streaming.batches import Batches

MOST_WAITING = 1 << 18
"""How many scores wait for every class to be seen, where their columns suggest the classes."""


def is_positive(
    spellings: Sequence[Label], labels: Sequence[Label] | None, pos_label: Label | None
) -> Ints:
    """1 for each true label that one column of scores is for, else 0."""
    if labels is None and pos_label is not None:
        return np.array([loose_key(each) == loose_key(pos_label) for each in spellings], np.uint8)
    given = None if labels is None else ClassIndex(labels)
    sides = np.empty(len(spellings), np.uint8)
    for code, label in enumerate(spellings):
        index = given or ClassIndex(with_second_class(label, [], None))
        if (positive := positive_class(index, pos_label, option("y_true"))) is None:
            raise InputError(
                f"{option('y_true')} holds {listing([label])}, and {option('y_score')} is one "
                f"score a row. Name the class that it scores with {option('pos_label')} when the "
                "Accumulator is made."
            )
        sides[code] = index.find(label) == positive
    return sides


def column_classes(first: Batches, second: Batches) -> list[Label] | None:
    """The classes of both ones' matrix of scores, sorted. None while these cannot be told."""
    if first.classes and second.classes and not in_same_order(first.classes, second.classes):
        raise InputError(
            f"One took the columns of {option('y_score')} for {listing(first.classes)}, and the "
            f"other for {listing(second.classes)}. Give {option('labels')} when they are made."
        )
    if known := first.classes or second.classes:
        return known
    width, headers = (first.shapes or second.shapes)["y_score"]
    spellings = [label for each in (first, second) for label in each.spellings.get("y_true", ())]
    tidied = (label.strip() if isinstance(label, str) else label for label in spellings)
    seen = in_order({loose_key(label): label for label in tidied}.values())
    if len(seen) >= width:
        return seen
    waiting = sum(table["y_score"].size for table in (*first.tables, *second.tables))
    # Without the class 0, the columns could as well be those of the classes 1 to k.
    if waiting <= MOST_WAITING or not (headers or 0 in seen):
        return None
    names = headers or [str(number) for number in range(width)]
    suggested = classes_named_by(NumberColumn(Origin(""), np.empty((0, width)), names), seen)
    return suggested if len(suggested) == width else None


def in_same_order(scored: Sequence[Label] | None, classes: Sequence[Label]) -> bool:
    """Whether a matrix's columns were taken for these classes. True if there was no matrix."""
    return scored is None or [*map(ClassIndex(scored).find, classes)] == [*range(len(scored))]
