"""The cells of one part of a column: taken by row, compared, and merged across files."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Bools, Ints
from surescore.engines.partitioned import (
    collect,
    is_partitioned,
    map_partitions,
    map_reduce,
    persist,
    shaped_like,
)
from surescore.engines.regroup import by_column, entry
from surescore.errors import InputError
from surescore.inputs.join.ids import Ids
from surescore.io.columns.column import AnyColumn, Column, LabelColumn, NumberColumn, Origin
from surescore.io.columns.rowwise import rows_at
from surescore.io.partitioned.keys import keys_of
from surescore.io.partitioned.label_chunk import LabelChunk
from surescore.io.partitioned.labels import PartitionedLabels
from surescore.io.tables import chained_origin
from surescore.io.text.spelling import Key
from surescore.messages import listing

Cells = Any
"""A `LabelChunk` of labels, or an array of numbers."""


class Clash(NamedTuple):
    """Two rows of one id whose values differ."""

    row: int
    first_row: int
    id: Key
    value: Any
    first_value: Any

    def refusal(self, origin: Origin) -> InputError:
        return InputError(
            f"Id {self.id!r} has two different values of {origin.name or 'the scores'}: "
            f"{listing([self.first_value])} at {origin.place(self.first_row)} and "
            f"{listing([self.value])} at {origin.place(self.row)}. Keep one."
        )


def cells_at(cells: Cells, rows: Ints) -> Cells:
    """Missing where the row is -1."""
    is_complete = not len(rows) or rows.min() >= 0
    if not isinstance(cells, LabelChunk):
        if not is_complete:
            cells = np.concatenate([cells, np.full((1, *cells.shape[1:]), np.nan, cells.dtype)])
        return by_column(cells[rows])
    if is_complete:
        return cells.take(rows)
    codes, values = cells.unpacked()
    return LabelChunk.coded(np.append(codes, len(values))[rows], [*values, None])


def differing(cells: Cells, others: Ints) -> Bools:
    """Whether each row's value differs from that of another row."""
    one = keys_of(cells) if isinstance(cells, LabelChunk) else cells
    differs = one != (other := one[others])
    if one.dtype.kind == "f":
        differs &= ~(np.isnan(one) & np.isnan(other))
    return differs if differs.ndim == 1 else differs.any(axis=1)  # type: ignore[no-any-return]


def cell_value(cells: Cells, row: int) -> Any:
    if not isinstance(cells, LabelChunk):
        return cells[row].tolist()
    codes, values = cells.take([row]).unpacked()
    return values[codes[0]]


def as_column(like: Sequence[Column], origin: Origin, cells: Cells, length: int) -> Any:
    first = like[0]
    if isinstance(first, NumberColumn):
        if is_partitioned(cells):  # a range that a table lacks has the narrowest type
            size = map_reduce(lambda own: own.itemsize, cells := persist(cells), merge=max)
            cells = cells.astype(f"f{size}", copy=False)
        return NumberColumn(
            origin, shaped_like(cells, (length, *first.values.shape[1:])), first.headers
        )
    if not is_partitioned(cells):
        return cells.column(origin)
    untyped = any(isinstance(c, PartitionedLabels) and c.untyped and c.is_wide for c in like)
    return PartitionedLabels.profiled(origin, cells, length, untyped)


def agreed(columns: Sequence[AnyColumn], ids: Ids) -> AnyColumn:
    """One column from those of several files, which may have gaps but must not disagree."""
    if len(columns) == 1:
        return columns[0]
    size = len(ids)
    chain = chained_origin([column.origin for column in columns], [size] * len(columns))
    merged = persist(map_partitions(_merged, *map(_own_cells, columns)))
    edges = np.cumsum([0, *filter(None, ids.sizes)]).tolist()
    clashes = [
        (holder * size + start + row, first_holder * size + start + row, *values)
        for start, clash in zip(edges, collect(lambda own: own[2], merged), strict=False)
        for holder, first_holder, row, *values in ([clash] if clash else [])
    ]
    if clashes:
        row, first_row, *values = min(clashes, key=lambda clash: clash[0])
        raise Clash(row, first_row, ids[row % size], *values).refusal(chain)

    def place(row: int) -> str:
        return columns[int(rows_at(entry(merged, 1), [row])[0])].origin.place(row)

    one: AnyColumn = as_column(columns, replace(chain, place=place), entry(merged, 0), size)
    return one


def _own_cells(column: Column) -> Cells:
    if isinstance(column, PartitionedLabels):
        return column.chunks
    return (
        LabelChunk.coded(column.codes, column.values)
        if isinstance(column, LabelColumn)
        else column.values
    )


def _merged(*held: Cells) -> tuple[Cells, Ints, tuple[Any, ...] | None]:
    """Each row from the first that has it, which one that is, and the first disagreement."""
    chain: Cells
    gaps: Any
    if isinstance(held[0], LabelChunk):
        chain = LabelChunk.chained(held)
        gaps = chain.gaps()
    else:
        chain = np.concatenate(held)
        gaps = np.isnan(chain).reshape(len(chain), -1).any(axis=1)
    size = len(gaps) // len(held)
    holders = gaps.reshape(-1, size).argmin(axis=0)
    chosen = holders * size + np.arange(size)
    clash = None
    if (differs := ~gaps & differing(chain, np.tile(chosen, len(held)))).any():
        holder, row = divmod(at := int(differs.argmax()), size)
        clash = (
            holder,
            int(holders[row]),
            row,
            cell_value(chain, at),
            cell_value(chain, chosen[row]),
        )
    return cells_at(chain, chosen), holders.astype(np.int32), clash
