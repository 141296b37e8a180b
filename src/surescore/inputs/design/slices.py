"""`by`: each row's slice. Categories stay whole, numbers go by quartile and dates by month."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from surescore.aliases import Floats, Ints, Label
from surescore.data.dataset import Slicing
from surescore.engines.partitioned import map_partitions, map_reduce, persist, shaped_like
from surescore.errors import InputError
from surescore.inputs.design.categories import (
    category_table,
    is_code,
    measured_values,
    named_like_a_code,
)
from surescore.inputs.design.order import in_turn, order_of
from surescore.inputs.design.quartiles import quartiles
from surescore.inputs.gather import Gathered
from surescore.inputs.partitioned.selection import landmarks
from surescore.inputs.partitioned.wide import by_day, measured_rows
from surescore.inputs.request import Request, check_distinct, entries
from surescore.io.columns.column import LabelColumn
from surescore.io.columns.rowwise import looked_up, tallied
from surescore.io.partitioned.labels import PartitionedLabels
from surescore.io.tables import Header
from surescore.io.text.dates import months_of
from surescore.io.text.spelling import Key, exact_key, loose_key
from surescore.messages import Note, listing, option

MAX_SLICES = 10_000
MOST_WHOLE = 10
"""A numeric column with more distinct values than this is cut."""
_BETWEEN_WORDS = re.compile(r"(?<=[^\W\d_])[\s_-]+(?=[^\W_])")


def request_slices(request: Request, by: Any, has_data: bool) -> None:
    if hasattr(type(by), "columns") and hasattr(type(by), "shape"):
        names = getattr(by, "column_names", None) or by.columns
        by = {name: by[name] for name in names}
    if isinstance(by, list | tuple | Mapping) and not by:
        return
    specs = entries(by, has_data)
    if len(specs) > 100:
        raise InputError(
            f"{option('by')} has {len(specs):,} entries, and each is one column to slice by. "
            "Give at most 100, and one column's values as an array."
        )
    for number, (name, spec) in enumerate(specs, 1):
        request.labels[f"by:{number}"] = spec
        request.slice_names[f"by:{number}"] = name


def request_crossed(request: Request, headers: Sequence[Header]) -> None:
    """`race:sex` stands for two columns, unless a column has that very name."""
    for key in request.slice_names if headers else ():
        spec = request.labels[key]
        if isinstance(spec, str) and ":" in spec and not any(h.has(spec) for h in headers):
            names = [name.strip() for name in request.labels.pop(key).split(":")]
            check_distinct(names)
            request.crossed[key] = [f"{key}:{number}" for number in range(len(names))]
            request.labels |= dict(zip(request.crossed[key], names, strict=True))


def slicings(found: Gathered, request: Request, count: Floats | None) -> tuple[Slicing, ...]:
    """One for each entry of `by`. Notes on the columns that were cut go into `found`."""
    made: list[Slicing] = []
    notes: list[Note] = []
    groups = found.labels["groups"].origin.name if "groups" in found.labels else None
    for key, given in request.slice_names.items():
        unnamed = "slice" if len(request.slice_names) == 1 else re.sub("by:", "slice_", key)
        room, own, lost = MAX_SLICES - sum(len(slicing.values) for slicing in made), [], []
        for each in request.crossed.get(key, [key]):
            column = found.labels[each]
            name = (key not in request.crossed and given) or column.origin.name or unnamed
            # Sites that are groups, or of which a new one is to be foreseen, are no measurements.
            are_codes = (request.options.by_codes and not made) or name == groups
            slicing = _by_value(name, column, room, notes) if are_codes else None
            if (slicing := slicing or slicing_of(name, column, count, room, notes)) is None:
                raise _too_many(name, column.lowest(3))
            own.append(slicing)
            lost += _lost(slicing, column, found.undropped.get(each))
        made.append(replace(reduce(partial(_crossed, room), own), lost=tuple(lost)))
    check_distinct([":".join(sorted(each.crossed)) or each.name for each in made])
    found.notes += dict.fromkeys(notes)
    return tuple(made)


def _lost(
    slicing: Slicing, column: LabelColumn, undropped: LabelColumn | None
) -> list[tuple[str, Label]]:
    """The values whose rows were all dropped. Numbers and dates that were cut have none."""
    if undropped is None or undropped.is_wide:
        return []
    held = {exact_key(value) for value in slicing.values if value is not None}
    if not all(exact_key(value) in held for value in column.distinct()):
        return []
    gone = [v for v in category_table(undropped)[1] if v is not None and exact_key(v) not in held]
    return [(slicing.name, value) for value in gone]


def _crossed(room: int, first: Slicing, second: Slicing) -> Slicing:
    """A slice for each pair of values that some row has."""
    name, width = f"{first.name}:{second.name}", len(second.values)
    pairs = first.codes * np.int64(width) + second.codes
    used = map_reduce(np.unique, pairs, merge=np.union1d)
    values = [
        tuple(value for _, value in first.slice(pair // width) + second.slice(pair % width))
        for pair in used[: room + 1].tolist()
    ]
    if len(values) > room:
        raise _too_many(name, values[:2])
    codes: Any = shaped_like(map_partitions(used.searchsorted, pairs), first.codes)
    return Slicing(
        name, codes, tuple(values), None, (*(first.crossed or [first.name]), second.name)
    )


def _too_many(name: str, examples: Sequence[object]) -> InputError:
    return InputError(
        f"Slicing by {name!r}, which holds values such as {listing(examples)}, goes over the "
        f"limit of {MAX_SLICES:,} slices. Is it an id? To tie rows that are not independent, use "
        f"{option('groups')}; else merge its values into fewer."
    )


def slicing_of(
    name: str, column: LabelColumn, count: Floats | None, room: int, notes: list[Note]
) -> Slicing | None:
    """None if it would have more slices than there is room for."""
    if column.origin.typing == "category":
        pass
    elif (cut := _by_quartile(name, column, count)) is not None:
        text = (
            f"{name!r} is numeric, so it was cut at its quartiles. If its values are codes, give "
            "them as text or categories, or end the column's name in _id."
        )
        notes.append(Note("cut_into_quartiles", text))
        return replace(cut, order=in_turn(cut.values))
    elif (months := _by_month(column)) is not None:
        notes.append(Note("cut_by_month", f"{name!r} holds dates, so it was cut by month."))
        column = LabelColumn(replace(months.origin, levels=()), months.codes, months.values)
    return _by_value(name, column, room, notes)


def _by_value(name: str, column: LabelColumn, room: int, notes: list[Note]) -> Slicing | None:
    # Spellings of one value can shrink the count, but hardly by half.
    if not column.is_wide and len({column.values[code] for code in column.used}) <= 2 * room:
        table, names = category_table(column)
        if len(names) <= room:
            notes += _similar_slices(name, names)
            codes = _renumbered(column.codes, table)
            return Slicing(name, codes, tuple(names), order_of(names, column.origin.levels))
    return None


def _similar_slices(name: str, values: Sequence[Label | None]) -> list[Note]:
    families: dict[Key, list[str]] = {}
    for value in values:
        if isinstance(value, str):
            families.setdefault(loose_key(_BETWEEN_WORDS.sub("", value)), []).append(value)
    if not (twins := [one for family in families.values() if len(family) > 1 for one in family]):
        return []
    text = (
        f"{listing(twins)} in {name!r} differ only in letter case or spacing, and are separate "
        "slices. If they mean the same, spell them alike."
    )
    return [Note("similar_slices", text)]


def _by_quartile(name: str, column: LabelColumn, count: Floats | None) -> Slicing | None:
    if isinstance(column, PartitionedLabels) and column.is_wide:
        return _wide_by_quartile(name, column, count)
    if len(column.used) <= MOST_WHOLE or (numbers := measured_values(column)) is None:
        return None
    known = ~np.isnan(numbers)
    distinct, ranks = np.unique(numbers[known], return_inverse=True)
    if len(distinct) <= MOST_WHOLE or is_code(name, distinct):
        return None
    used = np.asarray(column.used)
    rows = tallied(column.codes, len(column.values), count)[used[known]]
    quarter, names = quartiles(distinct, np.bincount(ranks, rows))
    table = np.full(len(column.values), len(names), np.uint8)
    table[used[known]] = quarter[ranks]
    return Slicing(name, looked_up(table, column.codes), (*names, *([] if known.all() else [None])))


def _wide_by_quartile(name: str, column: PartitionedLabels, count: Floats | None) -> Slicing | None:
    if (numbers := measured_rows(column)) is None:
        return None
    if named_like_a_code(name) and not (np.floor(numbers) < numbers).any():
        return None
    marks, rows = landmarks(numbers, count)
    quarter, names = quartiles(marks, rows)
    table = np.append(quarter, len(names)).astype(np.uint8)
    codes = persist(looked_up(table, map_partitions(marks.searchsorted, numbers)))
    return Slicing(name, codes, (*names, *([None] if np.isnan(numbers).any() else [])))


def _by_month(column: LabelColumn) -> LabelColumn | None:
    if isinstance(column, PartitionedLabels) and column.is_wide:
        column = by_day(column)
    return None if column.is_wide else months_of(column)


def _renumbered(codes: Ints, table: Ints) -> Ints:
    return codes if (table == np.arange(len(table))).all() else looked_up(table, codes)
