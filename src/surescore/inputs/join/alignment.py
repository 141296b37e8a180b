"""Putting a table's columns in the order of the truth's ids, in memory or range by range."""

from dataclasses import replace
from typing import Any

import numpy as np

from surescore.aliases import Bools, Ints
from surescore.cached import cached_property
from surescore.engines.partitioned import (
    collect,
    map_partitions,
    part_numbers,
    persist,
    shaped_like,
)
from surescore.engines.regroup import entry
from surescore.errors import InputError
from surescore.inputs.join.cells import Cells, Clash, as_column, cell_value, cells_at, differing
from surescore.inputs.join.ids import Ids
from surescore.inputs.partitioned.buckets import Buckets
from surescore.io.columns.column import AnyColumn, Column, NumberColumn, Origin
from surescore.io.columns.rowwise import rows_at, without_empty
from surescore.io.partitioned.keys import Keys, alike, decoded
from surescore.io.partitioned.label_chunk import LabelChunk
from surescore.io.partitioned.labels import PartitionedLabels
from surescore.io.text.spelling import Key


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
        taken = without_empty(map_partitions(cells_at, cells, self._rows), self._known.sizes)
        aligned: AnyColumn = as_column([column], origin, taken, len(self._known))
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


def _has_clash(cells: Cells, index: Any) -> bool:
    _, first_rows, codes = index
    return codes is not None and bool(differing(cells, first_rows[codes]).any())


def _repeat_clash(cells: Cells, index: Any, numbers: Ints) -> Clash | None:
    ids, first_rows, codes = index
    if not _has_clash(cells, index):
        return None
    row = int(differing(cells, first_rows[codes]).argmax())
    first, id = first_rows[codes[row]], decoded(ids[codes[row]])
    return Clash(
        int(numbers[row]), int(numbers[first]), id, cell_value(cells, row), cell_value(cells, first)
    )
