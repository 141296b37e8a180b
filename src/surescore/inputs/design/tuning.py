"""`tune_on`: the rows that choose a threshold. A condition is parsed, never evaluated."""

import re
from typing import Any

from surescore.aliases import Bools
from surescore.errors import InputError
from surescore.inputs.request import Condition, Request
from surescore.io.columns.column import LabelColumn
from surescore.io.text.spelling import in_order, loose_key
from surescore.messages import Note, listing, option, suggestion

_OPERATOR = re.compile(r"(?<![<>])(==|!=|=)")
_YES, _NO = {1, "yes"}, {0, "no"}


def request_tuning(request: Request, tune_on: Any) -> None:
    request.labels["tune_on"] = tune_on
    if not isinstance(tune_on, str) or not re.search("[=<>]", tune_on):
        return
    parts = _OPERATOR.split(tune_on, maxsplit=1)
    if len(parts) != 3 or not (column := _unquoted(parts[0])) or not _unquoted(parts[2]).strip():
        raise InputError(
            f"{option('tune_on', tune_on)} is not a column, == or !=, and a value, as in "
            f"{option('tune_on', 'split==valid')}. For any other rule, give a true/false column."
        )
    request.labels["tune_on"] = column
    request.condition = Condition(column, _unquoted(parts[2]), negated=parts[1] == "!=")


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"`" else text


def tuning_rows(column: LabelColumn, condition: Condition | None) -> Bools:
    """Some of the rows, but not all."""
    values = column.distinct()
    keys = {value: loose_key(value) for value in values}

    def holds() -> str:
        return f"{column.origin.title} holds {listing(in_order(keys), 10)}"

    if condition is None and not set(keys.values()) <= _YES | _NO:
        example = f"{column.origin.name or 'split'}=={in_order(keys)[-1]}"
        raise InputError(
            f"{holds()}, not true and false. Give true or false for each row, or name a column "
            f"and its value, as in {option('tune_on', example)}."
        )
    wanted = _YES if condition is None else {loose_key(condition.value)}
    chosen = column.where(lambda value: value is not None and keys.get(value) in wanted)
    near = ""
    if condition is not None:
        near = "" if chosen.any() else suggestion(condition.value, map(str, values[:1000]))
        chosen = ~chosen if condition.negated else chosen
    if chosen.all() or not chosen.any():
        raise InputError(
            f"{option('tune_on')} chooses {'every' if chosen.any() else 'no'} row: {holds()}.{near}"
            " Some rows must choose the threshold, and the others judge it."
        )
    return chosen


def mixed_split_notes(column: LabelColumn, condition: Condition | None) -> list[Note]:
    """With train, valid and test in one file, the training rows would judge too."""
    if condition is None or condition.negated:
        return []
    others = [each for each in column.distinct() if loose_key(each) != loose_key(condition.value)]
    text = (
        f"All rows but those that choose the threshold are judged: {listing(in_order(others))}. "
        "If the model was trained on some of them, take those out first."
    )
    return [Note("mixed_splits", text)] if len(others) > 1 else []
