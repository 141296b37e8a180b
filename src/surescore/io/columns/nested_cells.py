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
from surescore.io.columns.cells import plain_label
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


def nested_cells(source: Any) -> list[Any]:
    """Its cells, if some are containers. None of a matrix of scores, or of masks."""
    shape, kind = getattr(source, "shape", ()), getattr(getattr(source, "dtype", 0), "kind", "")
    if getattr(source, "ndim", 1) not in (1, 2) or (
        len(shape) == 2 and kind not in ("i", "u", "U", "O")
    ):
        return []
    cells = python_cells(source)
    return cells if not _are_masks(cells[:100]) and any(map(is_container, cells)) else []


def _are_masks(cells: list[Any]) -> bool:
    if any(getattr(cell, "ndim", 0) > 1 for cell in cells):
        return True
    try:
        array = np.asarray(cells)
    except Exception:  # ragged, or of a library that refuses in its own way
        return False
    return array.ndim > 2 and array.dtype.kind in "biuf"


def coded_as_json(cells: Iterable[Any], title: str) -> Coded:
    def built_in(value: Any) -> Any:
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, Set):
            # As texts, which are the same items, whole numbers cannot pass for a matrix's row.
            return sorted((str(int(v)) if isinstance(v, Integral) else v for v in value), key=repr)
        return value.tolist() if isinstance(value, np.ndarray) else plain_label(value, title)

    encode = json.JSONEncoder(default=built_in, ensure_ascii=False).encode
    texts = []
    for cell in cells:
        try:
            is_missing = not is_container(cell) and plain_label(cell, title) is None
            texts.append(None if is_missing else encode(cell))
        except InputError:
            raise
        except (TypeError, ValueError, RecursionError):
            raise InputError(
                f"{title} holds {listing([cell])}. Give lists or dicts of texts and numbers."
            ) from None
    return code_objects(texts)
