"""Records whose per-row columns are declared once, so that all can be listed, taken or moved."""

from collections.abc import Callable
from dataclasses import fields
from functools import cache
from typing import Any, TypeVar

from surescore.engines.regroup import Columns

PER_ROW = {"per_row": True}
"""The metadata of a field that holds an array with an entry for each row, or records, tuples or
dicts of such. It may be None."""

Record = TypeVar("Record")
Path = tuple[Any, ...]
"""The fields and keys that lead to a column, such as `("models", 0, "scores")`."""


@cache
def _field_names(kind: Any) -> tuple[frozenset[str], list[str]]:
    """All of them, and those that hold columns."""
    every = fields(kind)
    return frozenset(f.name for f in every), [f.name for f in every if f.metadata == PER_ROW]


def changed(record: Record, **changes: Any) -> Record:
    """As `dataclasses.replace`, which would take a tenth of a call on a few hundred rows."""
    kind: Any = type(record)
    copy: Record = object.__new__(kind)
    state = record.__dict__
    if len(state) > len(names := _field_names(kind)[0]):  # Cached values would be stale.
        state = {name: state[name] for name in names}
    copy.__dict__.update(state, **changes)
    return copy


def map_columns(record: Record, change: Callable[[Path, Any], Any], path: Path = ()) -> Record:
    """A copy of the record with `change(path, column)` in place of each of its columns."""
    held: Any = record
    if hasattr(held, "__dataclass_fields__"):
        held = changed(held)
        state = held.__dict__
        for name in _field_names(held.__class__)[1]:
            if state[name] is not None:
                state[name] = map_columns(state[name], change, (*path, name))
    elif type(held) is tuple:
        held = tuple([map_columns(each, change, (*path, at)) for at, each in enumerate(held)])
    elif type(held) is dict:
        held = {key: map_columns(each, change, (*path, key)) for key, each in held.items()}
    else:
        held = change(path, held)
    return held  # type: ignore[no-any-return]


def columns_of(record: Any) -> Columns:
    """Every column of the record, by its path."""
    columns: Columns = {}
    map_columns(record, columns.setdefault)
    return columns
