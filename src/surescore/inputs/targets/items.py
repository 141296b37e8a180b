"""The items in each cell of a column: a list's, or those of a text that is cut at a separator."""

import json
import re
from collections import Counter
from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Bools, Ints, Label
from surescore.cached import cached_property
from surescore.data.packed_sets import packed
from surescore.engines.partitioned import map_partitions, map_reduce, persist, shaped_like
from surescore.errors import InputError
from surescore.io.columns.column import LabelColumn, first_place
from surescore.io.partitioned.label_chunk import LabelChunk
from surescore.io.partitioned.labels import PartitionedLabels
from surescore.io.partitioned.nested import Cells, cells_of
from surescore.io.text.spelling import Key, exact_key

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_PRINTED_LIST = re.compile(rf"[\[{{(]\s*(?:(?:{_QUOTED}|-?\d+\b)[,\s]*)*[\]}})]|set\(\)", re.DOTALL)


class _Part(NamedTuple):
    codes: Ints
    cells: list[tuple[Key | None, ...]]
    """The items of each code, with any repeats. None is a missing item."""

    def by_row(self, of_cell: Callable[[Any], Any], dtype: Any) -> Any:
        return np.fromiter(map(of_cell, self.cells), dtype, len(self.cells))[self.codes]

    def tally(self) -> Counter[Key]:
        rows: Counter[Any] = Counter()
        for cell, times in zip(self.cells, np.bincount(self.codes).tolist(), strict=True):
            for item in set(cell):
                rows[item] += times
        return rows


class ItemColumn:
    """A column with no missing cell, in memory or in parts. Each distinct cell is read once."""

    def __init__(self, column: LabelColumn, separator: str | None) -> None:
        self.column, self.title = column, column.origin.title
        is_json = column.origin.typing == "nested"
        self._parts = persist(map_partitions(_read, cells_of(column), is_json, separator))
        self.tally = map_reduce(_Part.tally, self._parts, merge=Counter.__iadd__)
        """How many rows have each item."""
        if None in self.tally:
            raise InputError(
                f"{self.title} has a missing item in a list "
                f"{first_place(column, self.holding({None}))}. Take it out of the list."
            )

    def _by_row(self, of_cell: Callable[[Any], Any], dtype: Any) -> Any:
        by_row = map_partitions(_Part.by_row, self._parts, of_cell, dtype)
        return shaped_like(by_row, (len(self.column),))

    @property
    def lengths(self) -> Ints:
        return self._by_row(len, np.intp)  # type: ignore[no-any-return]

    @cached_property
    def repeats(self) -> Bools:
        return self._by_row(lambda cell: len(set(cell)) < len(cell), np.bool_)  # type: ignore[no-any-return]

    def holding(self, items: Set[Key | None]) -> Bools:
        return self._by_row(lambda cell: not items.isdisjoint(cell), np.bool_)  # type: ignore[no-any-return]

    def packed(self, codes: Mapping[Key, int]) -> Any:
        return persist(self._by_row(lambda cell: packed({codes[item] for item in cell}), object))


def _read(cells: Cells, is_json: bool, separator: str | None) -> _Part:
    key = cache(_key)  # So that an item is held once, however many cells have it.

    def items(cell: Any) -> tuple[Key | None, ...]:
        listed = json.loads(cell) if is_json else cell
        if not isinstance(listed, list):
            listed = _cut(listed, separator) if isinstance(listed, str) else [listed]
        keys = (key(_as_text(item) if isinstance(item, list | dict) else item) for item in listed)
        return tuple(each for each in keys if each != "")

    return _Part(cells[0], list(map(items, cells[1])))


def _key(item: Label | None) -> Key | None:
    if item is None or item != item:
        return None
    return int(item) if isinstance(item, bool) else exact_key(item)


def _as_text(item: Any) -> str:
    """An item with parts, such as an entity's type and span, matches as a whole."""
    return json.dumps(item, sort_keys=True, ensure_ascii=False)


def _cut(text: str, separator: str | None) -> list[Any]:
    """A text file has lists as JSON, Python or NumPy wrote them."""
    if (text := text.strip()).startswith("["):
        with suppress(ValueError, RecursionError):
            return list(json.loads(text))
    if _PRINTED_LIST.fullmatch(text):
        found = re.findall(rf"{_QUOTED}|-?\d+", text, re.DOTALL)
        return [re.sub(r"\\(['\"\\])", r"\1", s[1:-1]) if s[0] in "'\"" else s for s in found]
    return [text] if separator is None else text.split(None if separator == " " else separator)


def with_blanks_as_empty(column: LabelColumn) -> tuple[LabelColumn, int]:
    """And how many rows were blank."""
    if (blank := column.missing()) is None:
        return column, 0

    def filled(value: Label | None) -> Label:
        return "[]" if value is None else value

    rows = int(np.count_nonzero(blank))
    if not isinstance(column, PartitionedLabels):
        return LabelColumn(column.origin, column.codes, list(map(filled, column.values))), rows
    chunks = persist(map_partitions(LabelChunk.mapped, column.chunks, filled))
    return column.profiled(column.origin, chunks, len(column), column.untyped), rows
