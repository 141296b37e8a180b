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
def _field_names(kind: Any) -> tuple[list[str], list[str]]:
    """All of them, and those that hold columns."""
    every = fields(kind)
    return [f.name for f in every], [f.name for f in every if f.metadata == PER_ROW]


def map_columns(record: Record, change: Callable[[Path, Any], Any], path: Path = ()) -> Record:
    """A copy of the record with `change(path, column)` in place of each of its columns."""
    held: Any = record
    if hasattr(held, "__dataclass_fields__"):
        names, per_row = _field_names(held.__class__)
        own = {name: getattr(held, name) for name in names}  # `replace` takes twice as long.
        for name in per_row:
            if own[name] is not None:
                own[name] = map_columns(own[name], change, (*path, name))
        held = held.__class__(**own)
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
