"""A column of numbers in parts, whose types, texts or lists must agree throughout."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Floats
from surescore.engines.partitioned import map_partitions, map_reduce, persist, shaped_like
from surescore.engines.regroup import by_column
from surescore.errors import InputError
from surescore.io.columns.coding import code_objects
from surescore.io.columns.column import Bounds, NumberColumn, Origin, both_bounds, bounds_of
from surescore.io.columns.containers import as_array, is_sequence, number_column, number_texts
from surescore.io.partitioned.format_samples import Witness, Witnesses, parsed_beside
from surescore.io.partitioned.label_chunk import LabelChunk


class _Uneven(NamedTuple):
    """A part whose lists make no matrix."""

    witnesses: Witnesses
    refusal: str


def number_cells(source: Any, origin: Origin) -> Floats | LabelChunk | _Uneven:
    """A part's numbers, unless the other parts have a say in how they are read."""
    if isinstance(source, LabelChunk):
        return source
    array = source if type(source) is np.ndarray else _with_nan(source, origin)
    if array.dtype.kind in "OUS" and array.ndim == 1:
        if any(map(is_sequence, array)):
            return _matrix(array, origin)
        if (texts := number_texts(array, origin)) is not None:
            return LabelChunk.coded(*code_objects(texts))
    values = number_column(array, origin).values if len(array) else np.zeros(0)
    return by_column(values)  # type: ignore[no-any-return]


def _with_nan(source: Any, origin: Origin) -> Any:
    if isinstance(source, np.ma.MaskedArray) and source.dtype.kind in "fiub":
        return number_column(source, origin).values
    return as_array(source, origin.title)


def _matrix(cells: Any, origin: Origin) -> Floats | _Uneven:
    origin.place = lambda _: "one of its rows"
    try:
        values = number_column(cells, origin).values
    except InputError as error:
        firsts: dict[Hashable, Witness] = {}
        for row, cell in enumerate(cells):
            style = (len(cell),) if is_sequence(cell) else cell is None or cell != cell
            firsts.setdefault(style, Witness(row, cell, 1))
        return _Uneven(Witnesses(len(cells), firsts), str(error))
    return by_column(values)  # type: ignore[no-any-return]


class NumberGlance(NamedTuple):
    """What the loading pass learns of a column."""

    witnesses: Witnesses
    """Of texts, or of the lists of each length."""
    bounds: Bounds = (True, True)
    itemsize: int = 4
    has_text: bool = False
    refusal: str = ""

    @classmethod
    def at(cls, cells: Any) -> "NumberGlance":
        if isinstance(cells, LabelChunk):
            return cls(Witnesses.of(cells), has_text=True)
        if isinstance(cells, _Uneven):
            return cls(cells.witnesses, refusal=cells.refusal)
        bounds, firsts = bounds_of(cells), {}
        if len(cells):
            gaps = (
                np.zeros(1, bool) if bounds[0] else np.isnan(cells).reshape(len(cells), -1).all(1)
            )
            if not gaps.all() or cells.ndim > 1:
                row = int(gaps.argmin())
                firsts = {cells.shape[1:] or (1,): Witness(row, np.atleast_1d(cells[row]), 1)}
        return cls(Witnesses(len(cells), firsts), bounds, cells.itemsize)

    def merged(self, later: "NumberGlance") -> "NumberGlance":
        return NumberGlance(
            self.witnesses.merged(later.witnesses),
            both_bounds(self.bounds, later.bounds),
            max(self.itemsize, later.itemsize),
            self.has_text or later.has_text,
            self.refusal or later.refusal,
        )


def parted_numbers(origin: Origin, cells: Any, length: int, glance: NumberGlance) -> NumberColumn:
    if glance.has_text:
        by_style = glance.witnesses.by_style
        texts = {key: one for key, one in by_style.items() if isinstance(one.cell, str | None)}
        witnesses = Witnesses(length, texts)
        witnesses.check_numbers(origin)
        cells = persist(map_partitions(_parsed, cells, witnesses.cells))
        glance = map_reduce(NumberGlance.at, cells, merge=NumberGlance.merged)
    lists = glance.witnesses.cells
    if glance.refusal or len(lists) > 1:
        number_column(np.fromiter(lists, object), glance.witnesses.placed(origin))
        raise InputError(glance.refusal)
    width = (len(lists[0]),) if lists and len(lists[0]) > 1 else ()
    values = map_partitions(_uniform, cells, width, f"f{glance.itemsize}")
    return NumberColumn(origin, shaped_like(values, (length, *width)), bounds=glance.bounds)


def _parsed(cells: Any, witnesses: list[Any]) -> Any:
    return by_column(parsed_beside(cells, witnesses)) if isinstance(cells, LabelChunk) else cells


def _uniform(values: Floats, width: tuple[int, ...], dtype: str) -> Floats:
    if values.shape[1:] != width:  # a part in which every list is missing
        return np.full((len(values), *width), np.nan, dtype, "F")
    return values.astype(dtype, copy=False)
