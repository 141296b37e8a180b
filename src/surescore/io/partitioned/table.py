"""Raw columns that arrive part by part, as columns that can be checked."""

from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import Any, Literal

import numpy as np

from surescore.aliases import Ints
from surescore.engines.partitioned import collect, map_partitions, part_numbers, persist_and_collect
from surescore.engines.regroup import entry
from surescore.errors import InputError
from surescore.io.columns.column import Origin, position
from surescore.io.columns.rowwise import without_empty
from surescore.io.partitioned.keys import hashed, keys_of
from surescore.io.partitioned.label_chunk import LabelChunk
from surescore.io.partitioned.labels import LabelProfile, PartitionedLabels
from surescore.io.partitioned.numbers import NumberProfile, number_cells, partitioned_numbers
from surescore.io.tables import SAMPLE_ROWS, Loaded, Table

Role = Literal["label", "number", "sample"]
Use = tuple[Role, str]
"""A column's role and name. One column may have several roles."""


class PartitionedTable(Table):
    """A table that an engine hands over in parts."""

    @abstractmethod
    def raw_parts(self, names: Sequence[str]) -> Any:
        """A stand-in for each part's dict of name to column. It is worked out once."""

    def place(self, row: int) -> str:
        return position(row)

    def read(
        self, labels: Collection[str], numbers: Collection[str], samples: Collection[str] = ()
    ) -> Loaded:
        uses = uses_of(labels, numbers, samples)
        raw = self.raw_parts(list(dict.fromkeys(name for _, name in uses)))
        by_use = map_partitions(lambda columns: {use: columns[use[1]] for use in uses}, raw)
        return loaded_in_parts(by_use, {use: Origin.named(use[1], self.place) for use in uses})


def uses_of(
    labels: Collection[str], numbers: Collection[str], samples: Collection[str] = ()
) -> list[Use]:
    roles: dict[Role, Collection[str]] = {"label": labels, "number": numbers, "sample": samples}
    return [(role, name) for role, names in roles.items() for name in dict.fromkeys(names)]


def loaded_in_parts(
    raw: Any, origins: Mapping[Use, Origin], untyped: Collection[str] = ()
) -> Loaded:
    """One pass keeps the columns and learns what most checks need."""
    read = map_partitions(_cells, raw, {use: origin.title for use, origin in origins.items()})
    kept, found = persist_and_collect(read, map_partitions(_profiles, read))
    sizes, profiles = reduce(_merged, found)
    if not (length := sum(sizes)):
        raise InputError(f"{next(iter(origins.values())).title} has no rows. Give at least one.")
    kept = without_empty(kept, sizes)
    loaded = Loaded()
    for (role, name), origin in origins.items():
        cells = entry(entry(kept, (role, name)), 0)
        if role == "label":
            profile, own = profiles[role, name]
            if own.typing != "plain":
                origin = replace(origin, typing=own.typing, levels=own.levels)
            loaded.labels[name] = PartitionedLabels(origin, cells, length, profile, name in untyped)
        elif role == "number":
            loaded.numbers[name] = partitioned_numbers(origin, cells, length, profiles[role, name])
        elif (sample := _sample(cells, [size for size in sizes if size])) is not None:
            loaded.samples[name] = sample
    return loaded


def _cells(raw: Mapping[Use, Any], titles: Mapping[Use, str]) -> dict[Use, tuple[Any, Origin]]:
    """Each column's cells, and what its container says of its labels."""
    cells: dict[Use, tuple[Any, Origin]] = {}
    for use, title in titles.items():
        origin = Origin(title)
        value: Any = None
        if use[0] == "sample":
            with suppress(InputError, TypeError):  # an unused column may hold anything
                is_coded = isinstance(raw[use], LabelChunk)
                value = LabelChunk.of(raw[use] if is_coded else raw[use][:SAMPLE_ROWS], origin)
        else:
            value = (LabelChunk.of if use[0] == "label" else number_cells)(raw[use], origin)
        cells[use] = value, origin
    return cells


def _profiles(cells: Mapping[Use, tuple[Any, Origin]]) -> tuple[list[int], dict[Use, Any]]:
    profiles: dict[Use, Any] = {}
    for use, (value, origin) in cells.items():
        if use[0] == "label":
            size, profiles[use] = len(value.cells), (LabelProfile.at(value), origin)
        elif use[0] == "number":
            profiles[use] = NumberProfile.at(value)
            size = profiles[use].formats.size
    return [size], profiles if size else {}


def _merged(first: Any, second: Any) -> tuple[list[int], dict[Use, Any]]:
    (sizes, profiles), (more, later) = first, second
    for use, profile in later.items():
        if (known := profiles.get(use)) is None:
            profiles[use] = profile
        elif use[0] == "label":
            # A part of empty cells cannot tell what the column holds.
            origin = profile[1] if known[1].typing == "plain" else known[1]
            profiles[use] = known[0].merged(profile[0]), origin
        else:
            profiles[use] = known.merged(profile)
    sizes += more
    return sizes, profiles


def _sample(chunks: Any, sizes: Sequence[int]) -> Ints | None:
    """Of the first rows that have a value, integers that are equal where it is."""
    wanted = (SAMPLE_ROWS - np.cumsum([0, *sizes])).clip(0).tolist()

    def head(chunk: LabelChunk | None, part: int) -> Ints | None:
        if chunk is None or not wanted[part]:
            return None if wanted[part] else np.zeros(0, np.int64)
        chunk = chunk.take(slice(wanted[part]))
        chunk = chunk.take(~chunk.gaps())
        return hashed(keys_of(chunk)) if len(chunk.cells) else np.zeros(0, np.int64)

    heads: list[Any] = collect(head, chunks, part_numbers(chunks))
    return None if any(one is None for one in heads) else np.concatenate(heads)
