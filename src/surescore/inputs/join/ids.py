"""The ids to join on, which may be spread over several columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from surescore.aliases import Ints
from surescore.engines.partitioned import collect, map_partitions, persist
from surescore.io.columns.column import LabelColumn
from surescore.io.columns.rowwise import rows_at
from surescore.io.partitioned.keys import Keys, alike, coded_keys, decoded, hashed
from surescore.io.partitioned.label_chunk import LabelChunk
from surescore.io.partitioned.labels import PartitionedLabels
from surescore.io.text.spelling import Key, exact_key
from surescore.messages import listing


class Ids:
    """Distinct ids in order. In parts, some ranges may have none."""

    def __init__(self, keys: Keys) -> None:
        self.keys = keys
        heads = collect(lambda own: (len(own), own[:3].tolist()), keys)
        self.sizes = [size for size, _ in heads]
        self._first = [decoded(key) for _, head in heads for key in head][:3]

    @classmethod
    def in_any(cls, tables: Sequence["Ids"]) -> "Ids":
        if len(tables) == 1:
            return tables[0]
        return cls(persist(map_partitions(_union, *(ids.keys for ids in tables))))

    def __len__(self) -> int:
        return sum(self.sizes)

    def __getitem__(self, row: int) -> Key:
        return decoded(rows_at(map_partitions(lambda own: own.astype(object), self.keys), [row])[0])

    def listed(self) -> str:
        return listing(self._first, more=len(self) - len(self._first))


def _union(*tables: Keys) -> Keys:
    first, *others = alike(tables)
    if others := [keys for keys in others if not np.array_equal(keys, first)]:
        keys = np.sort(np.concatenate([first, *others]), kind="stable")
        first = keys[np.append(True, keys[1:] != keys[:-1])]
    return first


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
