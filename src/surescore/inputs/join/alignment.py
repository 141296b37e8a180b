"""Putting a table's columns in the order of the truth's ids, in memory or range by range."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Bools, Ints
from surescore.cached import cached_property
from surescore.engines.partitioned import (
    collect,
    is_partitioned,
    map_partitions,
    map_reduce,
    part_numbers,
    persist,
    shaped_like,
)
from surescore.engines.regroup import by_column, entry
from surescore.errors import InputError
from surescore.inputs.partitioned.buckets import Buckets
from surescore.io.columns.column import AnyColumn, Column, LabelColumn, NumberColumn, Origin
from surescore.io.columns.rowwise import rows_at, without_empty
from surescore.io.partitioned.keys import Keys, alike, decoded, keys_of
from surescore.io.partitioned.label_chunk import LabelChunk
from surescore.io.partitioned.labels import PartitionedLabels
from surescore.io.tables import chained_origin
from surescore.io.text.spelling import Key
from surescore.messages import listing

Cells = Any
"""A `Piece` of labels, or an array of numbers."""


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


class _Clash(NamedTuple):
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


class Alignment:
    """One table's rows by id. `starts` cut the ids into ranges, if the rows are in parts."""

    def __init__(self, name: str, keys: Keys, length: int, starts: Keys | None) -> None:
        self._name, self._keys = name, keys
        self._buckets = None if starts is None else Buckets(keys, starts)
        self._index = persist(map_partitions(index_of, self._moved(keys, np.zeros(0, np.int64))))
        self.ids = Ids(entry(self._index, 0))
        self._lines = self._index
        """The index by what tells one line from another."""
        self.repeated = self._later_lines = length - len(self.ids)

    def _moved(self, cells: Cells, nothing: Cells) -> Cells:
        return cells if self._buckets is None else self._buckets.moved(cells, nothing)

    @cached_property
    def _row_numbers(self) -> Ints:
        """As they were in the table."""
        edges = np.cumsum([0, *collect(len, self._keys)])
        numbers = map_partitions(
            lambda part: np.arange(*edges[part : part + 2]), part_numbers(self._keys)
        )
        return self._moved(numbers, np.zeros(0, np.int64))  # type: ignore[no-any-return]

    def align(self, known: Ids) -> None:
        """Find this table's first row for each of the truth's ids: -1 if there is none."""
        self._known = known
        self._rows = persist(map_partitions(_first_rows, known.keys, self._index))
        self.missing = int(np.count_nonzero(self._rows < 0))
        self.unknown = len(self.ids) - (len(known) - self.missing)
        if self.missing == len(known):
            raise InputError(
                f"No id in {self._name} has a true class: it has {self.ids.listed()}, and "
                f"the truth has {known.listed()}. Write the ids alike in every file."
            )

    def lacking(self) -> Bools:
        """Which of the truth's ids this table lacks."""
        lacking = without_empty(self._rows < 0, self._known.sizes)
        return shaped_like(lacking, (len(self._known),))  # type: ignore[no-any-return]

    def aligned(self, column: AnyColumn) -> AnyColumn:
        """The column in the order of the truth's ids, missing where this table lacks the id."""
        cells = self._cells(column)
        self._refuse_clash(cells, self._index, column.origin)
        return self._placed(column, cells)

    def of_one_line(self, column: NumberColumn, lowest: NumberColumn | None) -> NumberColumn:
        """As `aligned`, from an id's first line or that which is lowest in another column."""
        cells = self._cells(column)
        if lowest is not None:
            cells = map_partitions(_of_lowest, cells, self._cells(lowest), self._index)
        return self._placed(column, cells)

    def first_repeat(self) -> tuple[Key, list[int]]:
        """An id whose lines repeat, there being one, and the first few of them."""
        repeats = filter(None, collect(_first_repeat, self._lines, self._row_numbers))
        return min(repeats, key=lambda repeat: repeat[1])

    def _refuse_clash(self, cells: Cells, index: Any, origin: Origin) -> None:
        if self._later_lines and any(collect(_has_clash, cells, index)):
            clashes = collect(_repeat_clash, cells, index, self._row_numbers)
            raise min(filter(None, clashes), key=lambda clash: clash.row).refusal(origin)

    def _placed(self, column: AnyColumn, cells: Cells) -> AnyColumn:
        def place(row: int) -> str:
            numbers = map_partitions(
                lambda own, rows: np.append(own, -1)[rows], self._row_numbers, self._rows
            )
            if (number := int(rows_at(numbers, [row])[0])) < 0:
                return f"id {self._known[row]!r}, which {self._name} lacks"
            return column.origin.place(number)

        title = f"{column.origin.title} of {self._name}"
        origin = replace(column.origin, title=title, place=place, index=None)
        taken = without_empty(map_partitions(_taken, cells, self._rows), self._known.sizes)
        aligned: AnyColumn = _column([column], origin, taken, len(self._known))
        return aligned

    def _cells(self, column: Column) -> Cells:
        if isinstance(column, NumberColumn):
            nothing = np.zeros((0, *column.values.shape[1:]), np.float32)
            return self._moved(column.values, nothing)
        if isinstance(column, PartitionedLabels) and column.is_wide:
            return self._moved(column.chunks, LabelChunk.coded(np.zeros(0, np.uint8), []))
        return map_partitions(
            LabelChunk.coded, self._moved(column.codes, np.zeros(0, np.uint8)), column.values
        )


def index_of(keys: Keys) -> tuple[Keys, Ints, Ints | None]:
    """The distinct keys, the first row of each, and if any repeats, each row's key."""
    order = keys.argsort(kind="stable" if keys.dtype.kind == "O" else None)
    ordered = keys[order]
    if (is_new := ordered[1:] != ordered[:-1]).all():
        return ordered, order, None
    is_new = np.append(True, is_new)
    codes = np.empty_like(order)
    codes[order] = is_new.cumsum() - 1
    return ordered[is_new], np.minimum.reduceat(order, is_new.nonzero()[0]), codes


def _of_lowest(cells: Cells, ranks: Cells, index: Any) -> Cells:
    if (codes := index[2]) is None:
        return cells
    order = np.lexsort((ranks, codes))
    return cells[order[codes[order].searchsorted(codes)]]


def _first_repeat(index: Any, numbers: Ints) -> tuple[Key, list[int]] | None:
    ids, _, codes = index
    if codes is None:
        return None
    code = codes[(np.bincount(codes)[codes] > 1).argmax()]
    return decoded(ids[code]), numbers[codes == code][:8].tolist()


def _first_rows(known: Keys, index: tuple[Keys, Ints, Any]) -> Ints:
    (known, ids), first_rows = alike([known, index[0]]), index[1]
    if np.array_equal(known, ids):
        return first_rows
    if not len(ids):
        return np.full(len(known), -1)
    at = ids.searchsorted(known).clip(max=len(ids) - 1)
    return np.where(ids[at] == known, first_rows[at], -1)


def _taken(cells: Cells, rows: Ints) -> Cells:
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


def _differs(cells: Cells, others: Ints) -> Bools:
    """Whether each row's value differs from that of another row."""
    one = keys_of(cells) if isinstance(cells, LabelChunk) else cells
    differs = one != (other := one[others])
    if one.dtype.kind == "f":
        differs &= ~(np.isnan(one) & np.isnan(other))
    return differs if differs.ndim == 1 else differs.any(axis=1)  # type: ignore[no-any-return]


def _value(cells: Cells, row: int) -> Any:
    if not isinstance(cells, LabelChunk):
        return cells[row].tolist()
    codes, values = cells.take([row]).unpacked()
    return values[codes[0]]


def _has_clash(cells: Cells, index: Any) -> bool:
    _, first_rows, codes = index
    return codes is not None and bool(_differs(cells, first_rows[codes]).any())


def _repeat_clash(cells: Cells, index: Any, numbers: Ints) -> _Clash | None:
    ids, first_rows, codes = index
    if not _has_clash(cells, index):
        return None
    row = int(_differs(cells, first_rows[codes]).argmax())
    first, id = first_rows[codes[row]], decoded(ids[codes[row]])
    return _Clash(
        int(numbers[row]), int(numbers[first]), id, _value(cells, row), _value(cells, first)
    )


def _column(like: Sequence[Column], origin: Origin, cells: Cells, length: int) -> Any:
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
    return PartitionedLabels.profiled(origin, persist(cells), length, untyped)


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
        raise _Clash(row, first_row, ids[row % size], *values).refusal(chain)

    def place(row: int) -> str:
        return columns[int(rows_at(entry(merged, 1), [row])[0])].origin.place(row)

    one: AnyColumn = _column(columns, replace(chain, place=place), entry(merged, 0), size)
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
    if (differs := ~gaps & _differs(chain, np.tile(chosen, len(held)))).any():
        holder, row = divmod(at := int(differs.argmax()), size)
        clash = holder, int(holders[row]), row, _value(chain, at), _value(chain, chosen[row])
    return _taken(chain, chosen), holders.astype(np.int32), clash
