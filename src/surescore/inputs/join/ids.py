"""The ids to join on, which may be spread over several columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from surescore.aliases import Ints
from surescore.engines.partitioned import map_partitions, persist
from surescore.io.columns.column import LabelColumn
from surescore.io.partitioned.keys import coded_keys, hashed
from surescore.io.partitioned.label_chunk import LabelChunk
from surescore.io.partitioned.labels import PartitionedLabels
from surescore.io.text.spelling import exact_key
from surescore.messages import listing


def combined_ids(columns: Sequence[LabelColumn]) -> LabelColumn:
    """One column of labels such as `(7, 'math')`, missing where any of these is."""
    first = columns[0]
    if len(columns) == 1:
        return first
    title = f"one of the columns {listing([column.origin.name for column in columns])}"
    origin = replace(first.origin, title=title, typing="plain", levels=())
    parted = [column.chunks for column in columns if isinstance(column, PartitionedLabels)]
    if parted:
        chunks = map_partitions(lambda *own: _combined([c.column() for c in own]), *parted)
        return PartitionedLabels.profiled(origin, persist(chunks), len(first))
    return _combined(columns).column(origin)


def fingerprints(column: LabelColumn) -> Ints:
    """For each row an integer that is equal where the values are."""
    if isinstance(column, PartitionedLabels):
        return column.group_keys()
    return hashed(coded_keys(column.codes, column.values))


def _combined(columns: Sequence[LabelColumn]) -> LabelChunk:
    spelled: list[Any] = []
    for column in columns:
        texts = np.empty(len(column.values), object)
        texts[column.used] = [
            None if (value := column.values[code]) is None else repr(exact_key(value))
            for code in column.used
        ]
        spelled.append(texts[column.codes].tolist())
    ids = [None if None in row else f"({', '.join(row)})" for row in zip(*spelled, strict=True)]
    return LabelChunk.coded(np.arange(len(ids)), ids)
