"""Reading a table of results: several models on many tasks."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np

from surescore.aliases import Floats, Ints, Label
from surescore.data.variables import ResultsTable
from surescore.errors import InputError
from surescore.inputs.design.rows import (
    check_aligned,
    ranked,
    require_filled,
    require_finite,
    require_single,
)
from surescore.inputs.request import check_distinct, check_model_count, names_in
from surescore.io.columns.column import LabelColumn, NumberColumn
from surescore.io.sources import open_table
from surescore.io.tables import Table
from surescore.messages import counted, option


def read_results_table(
    data: Any, *, task: Any, model: Any = None, value: Any = None, sheet: str | None = None
) -> ResultsTable:
    """A long table, given `model` and `value`; else a wide one, whose columns `value` may pick."""
    typed = names_in(value) or []
    named = isinstance(task, str) and isinstance(model, str | None) and (value is None or typed)
    if not named:
        raise InputError(
            f"{option('task')}, {option('model')} and {option('value')} are names of columns."
        )
    if model is not None and len(typed) != 1:
        raise InputError(
            f"With {option('model')}, name the column of results as {option('value')}."
        )
    with ExitStack() as stack:
        table = open_table(data, [task, *([model] if model else []), *typed], sheet, stack)
        if model is None:
            tasks, models, values = _wide(table, table.find(task), typed)
        else:
            tasks, models, values = _long(table, *map(table.find, (task, model, typed[0])))
    if len(gaps := np.argwhere(np.isnan(values))):
        others = f" ({counted(len(gaps), 'result')} are missing)" if len(gaps) > 1 else ""
        raise InputError(
            f"{table.name} has no result for {models[gaps[0, 1]]!r} on {tasks[gaps[0, 0]]!r}"
            f"{others}. Ranks need every model on every task: add it, or remove one of the two."
        )
    return ResultsTable(tuple(tasks), tuple(models), values, table.paths)


def _wide(table: Table, task: str, typed: list[str]) -> tuple[list[Label], list[str], Floats]:
    models = [name for one in typed or ["*"] for name in table.find_all(one, [task])]
    if not typed:  # the row numbers that pandas writes, read back by pandas
        models = [name for name in models if name != "Unnamed: 0"]
    check_model_count(len(models))
    check_distinct(models)
    long_form = f"A long table needs {option('model')} and {option('value')}."
    try:
        loaded = table.read([task], models)
    except InputError as error:
        if typed or "not a number" not in str(error):
            raise
        wide_form = f"Every column but the task's is a model, unless {option('value')} names them."
        raise InputError(f"{error} {wide_form} {long_form}") from None
    column, results = loaded.labels[task], [loaded.numbers[name] for name in models]
    check_aligned([column, *results])
    codes, tasks = _in_order_of_appearance(column)
    _refuse_repeats(column, codes, lambda row: f"{tasks[codes[row]]!r}", long_form)
    return tasks, models, np.column_stack([_finite(result) for result in results])


def _long(table: Table, task: str, model: str, value: str) -> tuple[list[Label], list[str], Floats]:
    loaded = table.read([task, model], [value])
    check_aligned([*loaded.labels.values(), loaded.numbers[value]])
    rows, tasks = _in_order_of_appearance(loaded.labels[task])
    columns, models = _in_order_of_appearance(loaded.labels[model])
    check_model_count(len(models))
    _refuse_repeats(
        loaded.labels[task],
        rows * len(models) + columns,
        lambda row: f"{models[columns[row]]!r} on {tasks[rows[row]]!r}",
        "Average the runs of one model on one task first.",
    )
    values = np.full((len(tasks), len(models)), np.nan)
    values[rows, columns] = _finite(loaded.numbers[value])
    return tasks, [str(name) for name in models], values


def _finite(column: NumberColumn) -> Floats:
    require_finite(require_single(column))
    return column.values.astype(np.float64)


def _in_order_of_appearance(column: LabelColumn) -> tuple[Ints, list[Label]]:
    require_filled(column)
    codes, names = ranked(column)
    order = np.unique(codes, return_index=True)[1].argsort()
    return order.argsort()[codes], [names[code] for code in order]


def _refuse_repeats(
    column: LabelColumn, cells: Ints, name: Callable[[int], str], mend: str
) -> None:
    _, first_rows, codes = np.unique(cells, return_index=True, return_inverse=True)
    if len(first_rows) < len(cells):
        row = int((first_rows[codes] != np.arange(len(cells))).argmax())
        place = column.origin.place
        raise InputError(
            f"There are two results for {name(row)}, at {place(int(first_rows[codes[row]]))} and "
            f"at {place(row)}. Keep one. {mend}"
        )
