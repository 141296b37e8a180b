"""A column of labels in parts. Its values come to the caller only if they are few."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np

from surescore.aliases import Bools, Ints, Label
from surescore.cached import cached_property
from surescore.engines.partitioned import (
    as_partitioned,
    collect,
    exchanged,
    map_partitions,
    map_reduce,
    persist,
    persist_and_collect,
    shaped_like,
)
from surescore.engines.regroup import places, scrambled
from surescore.errors import InputError
from surescore.io.columns.coding import recoded
from surescore.io.columns.column import Column, LabelColumn, NumberColumn, Origin
from surescore.io.columns.float_labels import FloatLabels
from surescore.io.partitioned.keys import alike, hashed, keys_of
from surescore.io.partitioned.label_chunk import LabelChunk
from surescore.io.text.spelling import lowest, typed_from_text

MOST_VALUES = 100_000
"""A column with more is wide. No fewer than the limit on classes, or twice that on slices."""
_QUICKLY_COUNTED = 2**14
"""Bytes of values. The loading pass counts no more, since groups and ids need no count."""
_EXAMPLES = 6
_COMMONEST = 50
"""Far more than are shown, since the commonest of one part need not be those of all."""

Tally = dict[Label | None, int]


class LabelProfile(NamedTuple):
    """What the loading pass learns of a column."""

    has_gaps: bool
    tally: Tally | None
    are_integers: bool = False
    """Whether every part holds them uncoded."""

    @classmethod
    def at(cls, chunk: LabelChunk) -> "LabelProfile":
        is_quick = chunk.packed is not None and len(chunk.packed) <= _QUICKLY_COUNTED
        if is_quick and (tally := _tally(chunk, _QUICKLY_COUNTED)) is not None:
            return cls(bool(tally.get(None)), tally)
        return cls(
            bool(chunk.gaps().any()), None, chunk.packed is None and chunk.cells.dtype.kind == "i"
        )

    def merged(self, other: "LabelProfile") -> "LabelProfile":
        return LabelProfile(
            self.has_gaps or other.has_gaps,
            _merged(self.tally, other.tally),
            self.are_integers and other.are_integers,
        )


class _TooMany(Exception):
    """Ends a pass early."""


class PartitionedLabels(LabelColumn):
    """Unless it is wide, `codes` is a stand-in and `values` are those of the whole column."""

    def __init__(
        self,
        origin: Origin,
        chunks: Any,
        length: int,
        profile: LabelProfile,
        untyped: bool = False,
    ) -> None:
        """`untyped` chunks hold a text file's cells, which only the whole column can type."""
        self.origin, self.chunks, self.untyped = origin, chunks, untyped
        self._length, self._profile = length, profile

    @classmethod
    def profiled(cls, origin: Origin, chunks: Any, length: int, untyped: bool = False) -> Self:
        """With the chunks worked out, stored and profiled in one pass."""
        chunks, profiles = persist_and_collect(chunks, map_partitions(LabelProfile.at, chunks))
        return cls(origin, chunks, length, reduce(LabelProfile.merged, profiles), untyped)

    def __len__(self) -> int:
        return self._length

    @cached_property
    def _counts(self) -> Tally | None:
        """The rows of each value that occurs, in the order of the codes; None if too many."""

        def merge(first: Tally | None, second: Tally | None) -> Tally:
            if (merged := _merged(first, second)) is None:
                raise _TooMany
            return merged

        try:
            tally = self._profile.tally or map_reduce(_tally, self.chunks, MOST_VALUES, merge=merge)
        except _TooMany:
            return None
        if tally is None or len(tally) > MOST_VALUES:
            return None
        used = [value for value in tally if value is not None]
        return {value: tally[value] for value in [*lowest(used), None] if tally.get(value)}

    @property
    def is_wide(self) -> bool:
        return self._counts is None

    @property
    def has_byte_codes(self) -> bool:
        return len(self._few()) <= 256

    def _few(self) -> Tally:
        if self._counts is None:
            raise InputError(
                f"{self.origin.title} holds over {MOST_VALUES:,} distinct values. Is it an id or "
                "a measurement? Give a column with fewer."
            )
        return self._counts

    def typed(self, values: Iterable[Any]) -> list[Label | None]:
        return typed_from_text(list(values)) if self.untyped else list(values)

    @cached_property
    def values(self) -> Sequence[Label | None]:  # type: ignore[override]
        return self.typed(self._few())

    @cached_property
    def codes(self) -> Ints:  # type: ignore[override]
        index = {value: code for code, value in enumerate(self._few())}
        codes = shaped_like(map_partitions(_codes, self.chunks, index), (len(self),))
        is_cheap = len(index) <= 256 and self._profile.tally is not None
        return codes if is_cheap else persist(codes)

    @property
    def used(self) -> Sequence[int]:
        return range(len(self._few()))

    def rows_by_code(self) -> list[int]:
        return list(self._few().values())

    def missing(self) -> Bools | None:
        if not self._profile.has_gaps:
            return None
        return shaped_like(map_partitions(LabelChunk.gaps, self.chunks), (len(self),))

    def take(self, rows: Any) -> Self:
        chunks, untyped = rows.of(self.chunks, LabelChunk.take), self.untyped
        if untyped and self._profile.tally is not None:  # the rows left out have a say in the type
            typed = dict(zip(self._few(), self.values, strict=True))
            chunks, untyped = map_partitions(LabelChunk.mapped, chunks, typed.get), False
        return self.profiled(self.origin.taking(rows), chunks, len(rows), untyped)

    @property
    def _typed_chunks(self) -> Any:
        return map_partitions(LabelChunk.typed, self.chunks) if self.untyped else self.chunks

    def sample(self) -> list[Label]:
        if not self.is_wide:
            return super().sample()
        most = -(-1000 // as_partitioned(self.chunks).n_parts)

        def some(chunk: LabelChunk) -> list[Label]:
            codes, values = chunk.take(slice(None, None, len(chunk.cells) // most + 1)).unpacked()
            return [value for code in codes.tolist() if (value := values[code]) is not None]

        labels = {label for own in collect(some, self.chunks) for label in own}
        return lowest(label for label in self.typed(labels) if label is not None)

    def lowest(self, most: int, test: Callable[[Label], bool] = lambda _: True) -> list[Label]:
        if not self.is_wide:
            return super().lowest(most, test)
        return map_reduce(
            lambda chunk: list(islice(filter(test, chunk.in_order()), most)),
            self._typed_chunks,
            merge=lambda first, second: lowest({*first, *second}, most),
        )

    def narrowed(self, matters: Callable[[Label], bool]) -> LabelColumn:
        if not self.is_wide:
            return self

        def examples(labels: Iterable[Label]) -> set[Label]:
            """The first in either order that messages list them in."""
            return {*lowest(labels, _EXAMPLES), *heapq.nsmallest(_EXAMPLES, labels, str)}

        def commonest(rows: Mapping[Any, int]) -> Counter[Label]:
            repeated = (label for label in rows if rows[label] > 1)
            most = heapq.nsmallest(_COMMONEST, repeated, lambda label: (-rows[label], str(label)))
            return Counter({label: rows[label] for label in most})

        def of_part(chunk: LabelChunk) -> tuple[set[Label], set[Label], Counter[Label]]:
            rows = chunk.column().tally()
            kept = {label for label in rows if label is not None and matters(label)}
            rest = {label: n for label, n in rows.items() if not (label is None or label in kept)}
            return kept, examples(rest), commonest(rest)

        kept, shown, common = map_reduce(
            of_part,
            self._typed_chunks,
            merge=lambda a, b: (a[0] | b[0], examples(a[1] | b[1]), commonest(a[2] + b[2])),
        )
        other = max(shown, key=lambda label: (-common[label], str(label)), default=None)
        kept = kept | shown | set(common)
        chunks = map_partitions(
            LabelChunk.mapped, self._typed_chunks, lambda v: v if v is None or v in kept else other
        )
        narrow = self.profiled(self.origin, chunks, len(self))
        narrow.unlisted = self.count_distinct() - len(narrow.used)
        narrow.stands_for_rest = other if narrow.unlisted else None
        return narrow

    def group_keys(self) -> Ints:
        keys = map_partitions(lambda chunk: hashed(keys_of(chunk)), self.chunks)
        return shaped_like(keys if self._profile.are_integers else persist(keys), (len(self),))

    def count_distinct(self) -> int:
        if not self.is_wide:
            return len(self.used)
        n_parts = as_partitioned(self.chunks).n_parts
        received = exchanged(map_partitions(_distinct_by_hash, self.chunks, n_parts), n_parts)
        return sum(collect(_count_received, received))


def stand_in(column: Column) -> Any:
    """What holds the column's rows, in parts or not."""
    if isinstance(column, PartitionedLabels):
        return column.chunks
    if isinstance(column, FloatLabels):
        return column.floats
    return column.values if isinstance(column, NumberColumn) else column.codes


def part_sizes(column: Column) -> list[int]:
    return collect(lambda c: len(c.cells if isinstance(c, LabelChunk) else c), stand_in(column))


def _tally(chunk: LabelChunk, most: int) -> Tally | None:
    if chunk.packed is None:
        distinct, counts = np.unique(chunk.cells, return_counts=True)
        if len(distinct) > most:
            return None
        chunk, weights = LabelChunk(distinct), counts
    else:
        weights = None
    codes, values = chunk.unpacked()
    if len(values) <= 2 and weights is None:
        ones = np.count_nonzero(codes)
        counts = np.array([len(codes) - ones, ones])
    else:
        counts = np.bincount(codes, weights, len(values)).astype(np.int64)
    if np.count_nonzero(counts) > most:
        return None
    tally: Tally = {}
    for code in counts.nonzero()[0].tolist():
        tally[values[code]] = tally.get(values[code], 0) + int(counts[code])
    return tally


def _merged(first: Tally | None, second: Tally | None) -> Tally | None:
    if first is None or second is None:
        return None
    for value, rows in second.items():
        first[value] = first.get(value, 0) + rows
    return first if len(first) <= MOST_VALUES else None


def _codes(chunk: LabelChunk, index: dict[Label | None, int]) -> Ints:
    codes, values = chunk.unpacked()
    table = [index.get(value, 0) for value in values]
    coded = codes if table == list(range(len(table))) else recoded(codes, table)
    return coded.astype(np.uint8 if len(index) <= 256 else np.int32, copy=False)


def _distinct_by_hash(chunk: LabelChunk, n_targets: int) -> dict[int, tuple[Any]]:
    """Values as they are spelled, unlike keys; a fraction goes by its bits."""
    if chunk.packed is None and chunk.cells.dtype.kind == "f":
        numbers = np.unique(chunk.cells.astype(np.float64) + 0.0)
        is_whole = np.floor(numbers) == numbers
        keys = np.append(
            hashed(keys_of(LabelChunk(numbers[is_whole]))), numbers[~is_whole].view("i8")
        )
    elif chunk.packed is None:
        keys = np.unique(hashed(keys_of(chunk)))
    else:
        column = chunk.column()
        values = [_as_spelled(column.values[code]) for code in column.used]
        keys = hashed(keys_of(LabelChunk.coded(np.arange(len(values)), values)))
    targets = (scrambled(keys) % np.uint64(n_targets)).astype(np.intp)
    return {target: (keys[rows],) for target, rows in places(targets).items()}


def _as_spelled(value: Label | None) -> Label | None:
    if isinstance(value, float) and not value.is_integer():
        return int(np.float64(value).view(np.int64))
    return f"'{value}'" if isinstance(value, str) else value


def _count_received(received: dict[int, tuple[Any]]) -> int:
    arrays = alike([keys for (keys,) in received.values()])
    return len(np.unique(np.concatenate(arrays))) if arrays else 0
