"""What the renderers read in a loaded report's `data` and `settings`, and the check of it.

A shape is a tuple of types, `[shape]` for a list, `{str: shape}` for a mapping with any keys, or
`{"key": shape}` for a record. A record may have more keys, and may lack those that can be null.
"""

from collections.abc import Mapping
from types import NoneType
from typing import Any

LABEL = (bool, int, float, str)
_NUMBER = (int, float)
_TEXT = (str, NoneType)
_COUNT = (*_NUMBER, NoneType)
_OF_WHAT = {"metric": (str,), "model": _TEXT, "label": (*LABEL, NoneType)}

DATA = {
    **dict.fromkeys(("rows", "dropped", "groups", "folds", "repeats", "tasks"), _NUMBER),
    "tuning_rows": _NUMBER,
    "pos_label": LABEL,
    "labels": [LABEL],
    "class_rows": [_NUMBER],
    "columns": (dict,),
    "scale": (dict,),
    "audit": {str: {str: _NUMBER}},
    "slices": [
        {
            "slice": {str: (*LABEL, NoneType)},
            "rows": _COUNT,
            "groups": _COUNT,
            "flags": [{**_OF_WHAT, "outcome": (str,)}],
        }
    ],
    "fold_values": [{**_OF_WHAT, "values": [_COUNT]}],
    "picture": {"counts": [[_NUMBER]]},
}
SETTINGS = {
    "level": (float,),
    "shown": (dict,),
    "directions": (dict,),
    "threshold": _NUMBER,
    "thresholds": {str: _COUNT},
    "threshold_rule": (str,),
    "cost": (dict,),
    "command": (str,),
    "requirements": [{"metric": (str,), "comparison": (str,), "limit": _NUMBER}],
}
_PICTURE = {"x_edges": [_NUMBER], "y_edges": [_NUMBER], "x_labels": [LABEL], "y_labels": [LABEL]}


class Damaged(Exception):
    """Says which part of the file is not as the format has it."""


def field(record: Mapping[str, Any], key: str, *types: type) -> Any:
    """The record's value, if it is of one of these types."""
    value = record.get(key)
    if type(value) in types:
        return value
    raise Damaged(f"{key!r} cannot be {value!r:.40}" if key in record else f"{key!r} is missing")


def check(record: Mapping[str, Any], shapes: Mapping[str, Any]) -> None:
    """Each of these keys may be absent or null."""
    for key, shape in shapes.items():
        if record.get(key) is not None:
            _check(record, key, shape)


def check_picture(picture: Mapping[str, Any]) -> None:
    check(picture, _PICTURE)
    across, up = (
        len(picture.get(f"{axis}_labels") or (picture.get(f"{axis}_edges") or [])[1:])
        for axis in "xy"
    )
    if not (across and up) or [len(row) for row in picture["counts"]] != [up] * across:
        raise Damaged("the 'counts' of 'picture' do not fit its edges")


def _check(record: Mapping[str, Any], key: str, shape: Any) -> None:
    if isinstance(shape, tuple):
        field(record, key, *shape)
    elif isinstance(shape, list):
        for item in field(record, key, list):
            _check({key: item}, key, shape[0])
    else:
        inner = field(record, key, dict)
        for name in inner if str in shape else shape:
            _check(inner, name, shape.get(str) or shape[name])
