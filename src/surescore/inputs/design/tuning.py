"""`tune_on`: the rows that choose a threshold."""

from surescore.aliases import Bools
from surescore.errors import InputError
from surescore.inputs.design.conditions import contents, near_miss, rows_meeting
from surescore.inputs.request import Condition
from surescore.io.columns.column import LabelColumn
from surescore.io.text.spelling import in_order, loose_key
from surescore.messages import Note, listing, option


def tuning_rows(column: LabelColumn, condition: Condition | None) -> Bools:
    """Some of the rows, but not all."""
    chosen = rows_meeting(column, condition, "tune_on")
    if chosen.all() or not chosen.any():
        raise InputError(
            f"{option('tune_on')} chooses {'every' if chosen.any() else 'no'} row: "
            f"{contents(column)}.{near_miss(column, condition) or ''} Some rows must choose the "
            "threshold, and the others judge it."
        )
    return chosen


def mixed_split_notes(column: LabelColumn, condition: Condition | None) -> list[Note]:
    """With train, valid and test in one file, the training rows would judge too."""
    if condition is None or condition.negated:
        return []
    others = [each for each in column.distinct() if loose_key(each) != loose_key(condition.value)]
    text = (
        f"All rows but those that choose the threshold are judged: {listing(in_order(others))}. "
        f"If the model was trained on some of them, leave those out with {option('where')}."
    )
    return [Note("mixed_splits", text)] if len(others) > 1 else []
