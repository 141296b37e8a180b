"""Nested cells that came as labels, read into matrices, in memory or part by part."""

import json
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from surescore.aliases import Floats, Ints, Label
from surescore.engines.partitioned import (
    collect,
    is_partitioned,
    map_partitions,
    persist,
    shaped_like,
)
from surescore.engines.regroup import by_column
from surescore.io.columns.column import LabelColumn, NumberColumn, Origin, first_place
from surescore.io.columns.containers import number_column
from surescore.io.columns.keyed import ABSENT, Keyed, checked_headers, keyed, unreadable_record
from surescore.io.columns.rowwise import first_value
from surescore.io.partitioned.label_chunk import LabelChunk
from surescore.io.partitioned.labels import PartitionedLabels
from surescore.io.partitioned.numbers import number_cells, partitioned_numbers, profiled_numbers

Cells = tuple[Ints, Sequence[Any]]
"""Each row's code, and the value of each code. All are used."""


def cells_of(column: LabelColumn) -> Any:
    """The `Cells` of each part, however many distinct values there are."""

    def used(own: LabelColumn) -> Cells:
        codes = np.array(own.used, np.intp)
        return codes.searchsorted(own.codes), [own.values[code] for code in codes.tolist()]

    if isinstance(column, PartitionedLabels):
        return map_partitions(lambda chunk: used(chunk.column()), column.chunks)
    return used(column)


def labels_from(origin: Origin, codes: Ints, values: Sequence[Label]) -> LabelColumn:
    if not is_partitioned(codes):
        return LabelColumn(origin, codes, values)
    chunks = map_partitions(LabelChunk.coded, codes, values)
    return PartitionedLabels.profiled(origin, chunks, len(codes))


def _parsed(cells: Cells) -> Any:
    return np.fromiter((text and json.loads(text) for text in cells[1]), object, len(cells[1]))


def keyed_numbers(column: LabelColumn) -> NumberColumn:
    """From dicts of class to number, or lists of records."""
    return _keyed(column, map_partitions(lambda own: (own[0], _parsed(own)), cells_of(column)))


def record_numbers(name: str, labels: LabelColumn, scores: LabelColumn) -> NumberColumn:
    """From one record a row that its table has split into `name.label` and `name.score`."""
    are_lists = labels.origin.typing == scores.origin.typing == "nested"

    def records(*both: Cells) -> Cells:
        pairs = zip(*(_by_row(own, are_lists) for own in both), strict=True)
        keys = ("labels", "scores") if are_lists else ("label", "score")
        cells = (dict(zip(keys, pair, strict=True)) for pair in pairs)
        return np.arange(len(both[0][0])), np.fromiter(cells, object)  # type: ignore[return-value]

    whole = copy(labels)
    whole.origin = replace(labels.origin, title=f"column {name!r}", name=name)
    return _keyed(whole, map_partitions(records, cells_of(labels), cells_of(scores)))


def _by_row(cells: Cells, is_json: bool) -> Any:
    return (_parsed(cells) if is_json else np.array(cells[1], object))[cells[0]]


def _keyed(column: LabelColumn, cells: Any) -> NumberColumn:
    def matrix(own: tuple[Ints, Keyed], headers: list[str], dtype: str) -> Floats:
        return by_column(own[1].matrix(headers).astype(dtype)[own[0]])  # type: ignore[no-any-return]

    read = persist(map_partitions(lambda own: (own[0], keyed(own[1])), cells))
    faulty = map_partitions(lambda own: own[1].is_faulty[own[0]], read)
    if faulty.any():
        shown = first_value(map_partitions(lambda own: own[1][own[0]], cells), faulty)
        raise unreadable_record(column.origin, shown, first_place(column, faulty))
    names, narrow, sizes = zip(
        *collect(lambda own: (own[1].names, own[1].is_narrow, len(own[0])), read), strict=True
    )
    headers = checked_headers(set().union(*names), max(sizes), column.origin)
    values = persist(map_partitions(matrix, read, headers, "f4" if all(narrow) else "f8"))
    origin = replace(column.origin, typing="nested")
    return NumberColumn(origin, shaped_like(values, (len(column), len(headers))), headers)


def struct_numbers(name: str, fields: Mapping[str, NumberColumn]) -> NumberColumn:
    """From a column of dicts that its table has split into `name.cat`, `name.dog` and so on."""

    def matrix(*own: Floats) -> Floats:
        values = np.stack(own).T
        gaps = np.isnan(values)
        values[gaps & ~gaps.all(axis=1, keepdims=True)] = ABSENT
        return values

    first = next(iter(fields.values()))
    values = map_partitions(matrix, *(field.values for field in fields.values()))
    origin = replace(first.origin, title=f"column {name!r}", name=name, typing="nested")
    headers = [field.removeprefix(f"{name}.") for field in fields]
    return NumberColumn(origin, shaped_like(values, (len(first), len(fields))), headers)


def listed_numbers(column: LabelColumn) -> NumberColumn:
    """From lists of numbers, all of one length, or from text that spells them."""
    origin = replace(column.origin, typing="plain")
    rows = map_partitions(_by_row, cells_of(column), column.origin.typing == "nested")
    if not is_partitioned(rows):
        return number_column(rows, origin)
    cells, profile = profiled_numbers(map_partitions(number_cells, rows, Origin(origin.title)))
    return partitioned_numbers(origin, cells, len(column), profile)
