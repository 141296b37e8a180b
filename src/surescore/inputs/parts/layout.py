"""Laying columns out in the parts that the rest of the work needs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from surescore.columns import Dataset
from surescore.engines import datasets
from surescore.engines.engine import Engine
from surescore.engines.parted import Parted, as_parted, by_part, each, shaped_like, stored
from surescore.engines.regroup import by_column, stored_together
from surescore.inputs.column import AnyColumn, Column, LabelColumn, NumberColumn
from surescore.inputs.parts.labels import PartedLabels
from surescore.inputs.parts.piece import Piece


def stand_in(column: Column) -> Any:
    """What holds the column's rows, in parts or not."""
    if isinstance(column, PartedLabels):
        return column.pieces
    return column.values if isinstance(column, NumberColumn) else column.codes


def part_sizes(column: Column) -> list[int]:
    return by_part(lambda c: len(c.cells if isinstance(c, Piece) else c), stand_in(column))


def cut(column: AnyColumn, engine: Engine, sizes: Sequence[int]) -> AnyColumn:
    """A column in memory, in parts of these sizes."""
    edges = np.cumsum([0, *sizes]).tolist()
    rows: Any = each(lambda part: slice(edges[part], edges[part + 1]), Parted(engine, len(sizes)))
    if isinstance(column, LabelColumn):
        codes, labels = column.codes, column.values
        piece = Piece.coded if column.origin.typing == "ordered" else Piece.of_used
        pieces = stored(each(lambda own: piece(codes[own], labels), rows))
        return PartedLabels.glanced(column.origin, pieces, len(column))
    values = column.values
    kept = shaped_like(stored(each(lambda own: by_column(values[own]), rows)), values.shape)
    return NumberColumn(column.origin, kept, column.headers, (column.finite, column.within_unit))


def cut_like(column: AnyColumn, parted: Column) -> AnyColumn:
    """An array given beside a large table. One of another length is refused later."""
    if len(column) != len(parted):
        return column
    return cut(column, as_parted(stand_in(parted)).engine, part_sizes(parted))


def laid_out(dataset: Dataset, groups: LabelColumn | None, is_as_read: bool) -> Dataset:
    """With whole groups in each part, and with nothing dear left to work out in every pass."""
    columns, length = datasets.columns_of(dataset), len(dataset.rows.truth)
    rows, slices = dataset.rows, [slicing.codes for slicing in dataset.slicings]
    for column in (rows.weight, rows.count, rows.costs, dataset.fold, dataset.tuning, *slices):
        shaped_like(column, (length,))
    if isinstance(groups, PartedLabels):
        grouped = datasets.in_whole_groups(dataset, groups.group_keys())
        return replace(grouped, groups_given=grouped.rows.n_groups or length)
    if is_as_read and all(column.ndim == 1 for column in columns.values()):
        return dataset
    return datasets.with_columns(dataset, stored_together(columns))
