"""Records whose per-row columns are declared once, so that all can be listed, taken or moved."""

from collections.abc import Callable
from dataclasses import fields, replace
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
def _per_row_fields(kind: Any) -> tuple[str, ...]:
    return tuple(each.name for each in fields(kind) if each.metadata == PER_ROW)


def map_columns(record: Record, change: Callable[[Path, Any], Any], path: Path = ()) -> Record:
    """A copy of the record with `change(path, column)` in place of each of its columns."""
    held: Any = record
    if hasattr(held, "__dataclass_fields__"):
        changed = {
            name: map_columns(column, change, (*path, name))
            for name in _per_row_fields(held.__class__)
            if (column := getattr(held, name)) is not None
        }
        held = replace(held, **changed)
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
