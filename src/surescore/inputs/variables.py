"""Reading two columns of any kind, for their dependence."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from surescore.aliases import Label
from surescore.data.variables import Variable, VariablePair
from surescore.errors import InputError
from surescore.inputs.design.categories import (
    category_table,
    has_leading_zeros,
    measured_values,
    named_like_a_code,
)
from surescore.inputs.design.rows import (
    check_aligned,
    require_finite,
    require_single,
    select_rows,
)
from surescore.inputs.design.units import repeated_ids
from surescore.inputs.fetcher import Fetcher
from surescore.inputs.options import check_missing_option
from surescore.inputs.targets.classes import MAX_CLASSES
from surescore.io.columns.column import Column, LabelColumn, NumberColumn, Origin
from surescore.io.columns.containers import number_column
from surescore.io.sources import open_table
from surescore.io.text.dates import months_of
from surescore.io.text.number_text import parse_numbers
from surescore.io.text.spelling import as_number, is_fraction
from surescore.messages import Note, listing, option

MOST_LEVELS = 10
"""Numbers with no more distinct values than this, each seen twice on average, are categories."""


def read_variables(
    x: Any,
    y: Any,
    *,
    data: Any = None,
    x_kind: str = "auto",
    y_kind: str = "auto",
    missing: str = "error",
    sheet: str | None = None,
) -> VariablePair:
    """Each kind is "auto", "categorical" or "continuous"."""
    check_missing_option(missing)
    specs, kinds = {"x": x, "y": y}, {"x": x_kind, "y": y_kind}
    with ExitStack() as stack:
        wanted = [spec for spec in specs.values() if isinstance(spec, str)]
        table = None if data is None else open_table(data, wanted, sheet, stack)
        fetcher = Fetcher(table)
        fetcher.load(list(specs.items()), [], check_ids=True)
        repeats = [] if table is None else repeated_ids(fetcher.loaded)
        columns = {axis: _column(specs[axis], axis, kinds[axis], fetcher) for axis in specs}
        check_aligned(list(columns.values()))
        kept, dropped, notes = select_rows(list(columns.values()), {}, missing)
        first, second = (
            _variable(column if kept is None else column.take(kept), axis, kinds[axis])
            for axis, column in columns.items()
        )
    keys = np.sort(first.codes.astype(np.int64) << 32 | second.codes)
    return VariablePair(
        replace(first, codes=keys >> 32),
        replace(second, codes=keys & 0xFFFFFFFF),
        dropped,
        table.paths if table else (),
        (*map(_without_groups, repeats), *notes),
    )


def _without_groups(note: Note) -> Note:
    finding = note.text.rpartition(": add ")[0]
    return note._replace(text=f"{finding}: keep one row for each, or their mean.")


def _column(spec: Any, axis: str, kind: str, fetcher: Fetcher) -> Column:
    """Numbers if it holds measurements, else labels."""
    if kind != "categorical" and type(spec) is np.ndarray and spec.dtype.kind == "f":
        return require_single(number_column(spec, Origin(option(axis))))
    column = fetcher.labels(spec, option(axis))
    if kind == "categorical" or not len(column):
        return column
    numbers = measured_values(column)
    if kind == "auto" and named_like_a_code(column.origin.name or ""):
        is_whole = numbers is None or not (np.floor(numbers) < numbers).any()
        if is_whole:
            return column
    if numbers is not None:
        table = np.zeros(len(column.values))
        table[column.used] = numbers
        return NumberColumn(column.origin, table.take(column.codes))
    as_categories = f"For categories, add {option(f'{axis}_kind', 'categorical')}."
    is_plain = column.origin.typing in ("plain", "untyped")
    if is_plain and months_of(column) is not None:
        raise InputError(
            f"{column.origin.title} holds dates. Convert them to numbers, such as days since the "
            f"first. {as_categories}"
        )
    if kind == "auto" and not (is_plain and _mostly_numbers(column.distinct())):
        return column
    texts = [None if value is None else str(value) for value in column.values]
    try:  # one stray word must not turn measurements into a thousand categories
        parsed = parse_numbers(column.origin, column.codes, texts)
    except InputError as error:
        raise InputError(f"{error} {as_categories}") from None
    return require_single(NumberColumn(column.origin, parsed))


def _mostly_numbers(labels: list[Label]) -> bool:
    if len(labels) <= MOST_LEVELS or has_leading_zeros(map(str, labels)):
        return False
    sample = labels[:: len(labels) // 1000 + 1]
    numbers = [number for label in sample if (number := as_number(label)) is not None]
    # Whole numbers that their source keeps as text are codes.
    are_codes = all(isinstance(label, str) for label in sample) and not any(
        map(is_fraction, numbers)
    )
    return 2 * len(numbers) > len(sample) and not are_codes


def _variable(column: Column, axis: str, kind: str) -> Variable:
    name = column.origin.name or axis
    if isinstance(column, LabelColumn):
        return _categories(column, name)
    require_finite(column)
    distinct, codes = np.unique(column.values.astype(np.float64), return_inverse=True)
    labels: tuple[Label, ...] = ()
    if kind == "auto" and len(distinct) <= max(min(MOST_LEVELS, len(codes) // 2), 2):
        labels = tuple(int(v) if v.is_integer() else v for v in distinct.tolist())
    return Variable(name, codes, distinct, labels)


def _categories(column: LabelColumn, name: str) -> Variable:
    if len(column.used) > MAX_CLASSES:
        raise InputError(
            f"{column.origin.title} holds {len(column.used):,} distinct values, such as "
            f"{listing(column.distinct()[:2])}, and the limit is {MAX_CLASSES:,} categories. "
            "Is it an id? Give a measurement or fewer categories."
        )
    table, values = category_table(column)
    labels = tuple(value for value in values if value is not None)
    # Two values are in order either way round: only the sign of a correlation depends on it.
    numbers = np.arange(float(len(labels))) if len(labels) <= 2 else None
    ordered = numbers is not None or bool(column.origin.levels)
    return Variable(name, table.take(column.codes), numbers, labels, ordered)
