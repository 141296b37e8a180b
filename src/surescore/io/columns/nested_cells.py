"""Cells that hold lists, sets or dicts.

Such a column travels as labels, each cell's JSON text, so that it is joined, filtered and cut into
parts like any other. Its origin's `typing` is "nested".
"""

import json
from collections.abc import Iterable, Mapping, Set
from numbers import Integral
from typing import Any

import numpy as np

from surescore.errors import InputError
from surescore.io.columns.coding import Coded, code_objects
from surescore.messages import listing


def is_container(cell: Any) -> bool:
    return isinstance(cell, list | tuple | Set | Mapping) or bool(getattr(cell, "ndim", 0))


def python_cells(source: Any) -> list[Any]:
    """A column's cells, with nothing lost that NumPy has no type for."""
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(type(source), method):
            return list(getattr(source, method)())
    return list(source) if isinstance(source, list | tuple) else []


def coded_as_json(cells: Iterable[Any], plain: Any, title: str) -> Coded:
    """`plain` gives the built-in value of a cell or an item that is no container."""

    def built_in(value: Any) -> Any:
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, Set):
            # As texts, which are the same items, whole numbers cannot pass for a matrix's row.
            return sorted((str(int(v)) if isinstance(v, Integral) else v for v in value), key=repr)
        return value.tolist() if isinstance(value, np.ndarray) else plain(value, title)

    encode = json.JSONEncoder(default=built_in, ensure_ascii=False).encode
    texts = []
    for cell in cells:
        try:
            is_missing = not is_container(cell) and plain(cell, title) is None
            texts.append(None if is_missing else encode(cell))
        except InputError:
            raise
        except (TypeError, ValueError, RecursionError):
            raise InputError(
                f"{title} holds {listing([cell])}. Give lists or dicts of texts and numbers."
            ) from None
    return code_objects(texts)
