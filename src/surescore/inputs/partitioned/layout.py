"""Laying columns out in the parts that the rest of the work needs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from surescore.data.columns import columns_of
from surescore.data.dataset import Dataset
from surescore.data.partitions import in_whole_groups, with_columns
from surescore.engines.engine import Engine
from surescore.engines.memory import blocks
from surescore.engines.partitioned import (
    PartitionedArray,
    as_partitioned,
    is_partitioned,
    map_partitions,
    persist,
    shaped_like,
)
from surescore.engines.regroup import by_column, stored_together
from surescore.io.columns.column import AnyColumn, Column, LabelColumn, NumberColumn
from surescore.io.partitioned.label_chunk import LabelChunk
from surescore.io.partitioned.labels import PartitionedLabels, part_sizes, stand_in


def cut(column: AnyColumn, engine: Engine, sizes: Sequence[int]) -> AnyColumn:
    """A column in memory, in parts of these sizes."""
    edges = np.cumsum([0, *sizes]).tolist()
    rows: Any = map_partitions(
        lambda part: slice(edges[part], edges[part + 1]), PartitionedArray(engine, len(sizes))
    )
    if isinstance(column, LabelColumn):
        codes, labels = column.codes, column.values
        pieces = map_partitions(lambda own: LabelChunk.of_used(codes[own], labels), rows)
        return PartitionedLabels.profiled(column.origin, pieces, len(column))
    values = column.values
    kept = shaped_like(
        persist(map_partitions(lambda own: by_column(values[own]), rows)), values.shape
    )
    return NumberColumn(column.origin, kept, column.headers, (column.finite, column.within_unit))


def in_parts(column: AnyColumn, engine: Engine, size: int) -> AnyColumn:
    """The column in parts of this size, unless it is in parts already."""
    if is_partitioned(stand_in(column)):
        return column
    return cut(column, engine, [rows.stop - rows.start for rows in blocks(len(column), size)])


def cut_like(column: AnyColumn, parted: Column) -> AnyColumn:
    """An array given beside a large table. One of another length is refused later."""
    if len(column) != len(parted):
        return column
    return cut(column, as_partitioned(stand_in(parted)).engine, part_sizes(parted))


def laid_out(dataset: Dataset, groups: LabelColumn | None, is_as_read: bool) -> Dataset:
    """With whole groups in each part, and with nothing dear left to work out in every pass."""
    columns, length = columns_of(dataset), len(dataset.rows.truth)
    for path, column in columns.items():
        if path[0] != "models" and column is not dataset.rows.truth:  # These may be matrices.
            shaped_like(column, (length,))
    if isinstance(groups, PartitionedLabels):
        grouped = in_whole_groups(dataset, groups.group_keys())
        return replace(grouped, groups_given=grouped.rows.n_groups or length)
    if is_as_read and all(column.ndim == 1 for column in columns.values()):
        return dataset
    return with_columns(dataset, stored_together(columns))
