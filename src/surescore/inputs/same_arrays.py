"""Answers that are the truth itself. `gather` finds those that are given by name."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from surescore.errors import InputError
from surescore.inputs.options import InputOptions
from surescore.inputs.request import MAX_MODELS
from surescore.io.folders import file_stem
from surescore.io.tables import Table
from surescore.messages import Note, option


def check_not_the_truth(options: InputOptions, is_gate: bool) -> list[Note]:
    """Refuse a table's column that is given twice, and note what only seems to be one.

    `evaluate(y, y)` is the usual way to see a perfect model's report, so only a gate notes that.
    """
    for argument, given in ("y_pred", options.y_pred), ("y_score", options.y_score):
        if given is None or (type(given) is np.ndarray and _is_apart(given, options.y_true)):
            continue
        for spec in _each_model(given):
            if isinstance(options.y_true, str) and isinstance(spec, str):
                continue
            truth, answers = _array(options.y_true, options.data), _array(spec, options.data)
            is_shared = _share_memory(truth, answers)
            if is_shared and (name := _name(options.y_true) or _name(spec)):
                raise same_column(argument, name, None, is_joined=False)
            if (is_gate or truth is not answers) if is_shared else _are_twins(truth, answers):
                text = (
                    f"{option(argument)} is the same in every row as {option('y_true')}, and seems "
                    "to be that very column. Check that it holds the model's answers."
                )
                return [Note("answers_are_truth", text)]
    return []


def same_column(argument: str, name: str, table: Table | None, is_joined: bool) -> InputError:
    mend = "Name the column that holds the model's answers."
    if table is not None and table.paths and (is_joined or len(table.paths) > 1):
        join = "" if is_joined else f"join the files with {option('id')} and "
        example = option("y_true", f"{file_stem(table.paths[0])}.{name}")
        mend = f"If each file has its own, {join}say which holds the truth, as in {example}."
    elif is_joined:
        mend = f"If each table has its own, say which holds the truth, as in 'solution.{name}'."
    return InputError(
        f"{option('y_true')} and {option(argument)} are both the column {name!r}, which would be "
        f"scored against itself. {mend}"
    )


def _is_apart(array: Any, truth: Any) -> bool:
    """The usual case, which is quickly seen: two arrays that each own their memory."""
    return type(truth) is np.ndarray and array is not truth and array.base is truth.base is None


def _each_model(given: Any) -> Iterable[Any]:
    if isinstance(given, Mapping):
        return given.values()
    are_columns = isinstance(given, list | tuple) and given and hasattr(given[0], "shape")
    return given[:MAX_MODELS] if are_columns else (given,)


def _name(spec: Any) -> str | None:
    name = spec if isinstance(spec, str) else getattr(spec, "name", None)
    return name if isinstance(name, str) else None


def _array(spec: Any, data: Any) -> Any:
    """The column that a name stands for, where that costs nothing."""
    if isinstance(spec, str) and (isinstance(data, Mapping) or hasattr(type(data), "shape")):
        with suppress(Exception):  # Each library has its own error, and the reader a better one.
            return data[spec]
    return spec


def _share_memory(first: Any, second: Any) -> bool:
    if hasattr(first, "iloc") and hasattr(second, "iloc"):
        first, second = first.values, second.values
    if first is second:
        return first is not None
    if type(first) is type(second) is np.ndarray and (
        first.base is not None or second.base is not None
    ):
        return bool(first.__array_interface__ == second.__array_interface__)
    return False


def _are_twins(first: Any, second: Any) -> bool:
    """Of one name and equal throughout, as a column of Polars is that was taken twice."""
    alike = type(first) is type(second) and hasattr(first, "equals")
    return bool(alike and _name(first) and _name(first) == _name(second) and first.equals(second))
