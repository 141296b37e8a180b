"""A column of numbers in parts, whose types, texts or lists must agree throughout."""

from collections.abc import Hashable
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Floats
from surescore.engines.partitioned import map_partitions, persist_and_collect, shaped_like
from surescore.engines.regroup import by_column
from surescore.errors import InputError
from surescore.io.columns.coding import code_objects
from surescore.io.columns.column import Bounds, NumberColumn, Origin, both_bounds, bounds_of
from surescore.io.columns.containers import (
    is_sequence,
    number_array,
    number_column,
    number_texts,
)
from surescore.io.partitioned.format_samples import FormatSample, FormatSamples, parsed_beside
from surescore.io.partitioned.label_chunk import LabelChunk


class _Uneven(NamedTuple):
    """A part whose lists make no matrix."""

    formats: FormatSamples
    refusal: str


def number_cells(source: Any, origin: Origin) -> Floats | LabelChunk | _Uneven:
    """A part's numbers, unless the other parts have a say in how they are read."""
    if isinstance(source, LabelChunk):
        return source
    array = number_array(source, origin.title)
    if array.dtype.kind in "OUS" and array.ndim == 1:
        if any(map(is_sequence, array)):
            return _matrix(array, origin)
        if (texts := number_texts(array, origin)) is not None:
            return LabelChunk.coded(*code_objects(texts))
    values = number_column(array, origin).values if len(array) else np.zeros(0)
    return by_column(values)  # type: ignore[no-any-return]


def _matrix(cells: Any, origin: Origin) -> Floats | _Uneven:
    origin = replace(origin, place=lambda _: "one of its rows")
    try:
        values = number_column(cells, origin).values
    except InputError as error:
        firsts: dict[Hashable, FormatSample] = {}
        for row, cell in enumerate(cells):
            style = (len(cell),) if is_sequence(cell) else cell is None or cell != cell
            firsts.setdefault(style, FormatSample(row, cell, 1))
        return _Uneven(FormatSamples(len(cells), firsts), str(error))
    return by_column(values)  # type: ignore[no-any-return]


class NumberProfile(NamedTuple):
    """What the loading pass learns of a column."""

    formats: FormatSamples
    """Of texts, or of the lists of each length."""
    bounds: Bounds = (True, True)
    itemsize: int = 4
    has_text: bool = False
    refusal: str = ""

    @classmethod
    def at(cls, cells: Any) -> "NumberProfile":
        if isinstance(cells, LabelChunk):
            return cls(FormatSamples.of(cells), has_text=True)
        if isinstance(cells, _Uneven):
            return cls(cells.formats, refusal=cells.refusal)
        bounds, firsts = bounds_of(cells), {}
        if len(cells):
            gaps = (
                np.zeros(1, bool) if bounds[0] else np.isnan(cells).reshape(len(cells), -1).all(1)
            )
            if not gaps.all() or cells.ndim > 1:
                row = int(gaps.argmin())
                firsts = {cells.shape[1:] or (1,): FormatSample(row, np.atleast_1d(cells[row]), 1)}
        return cls(FormatSamples(len(cells), firsts), bounds, cells.itemsize if firsts else 4)

    def merged(self, later: "NumberProfile") -> "NumberProfile":
        return NumberProfile(
            self.formats.merged(later.formats),
            both_bounds(self.bounds, later.bounds),
            max(self.itemsize, later.itemsize),
            self.has_text or later.has_text,
            self.refusal or later.refusal,
        )


def profiled_numbers(cells: Any) -> tuple[Any, NumberProfile]:
    """The cells worked out, stored and profiled in one pass."""
    cells, profiles = persist_and_collect(cells, map_partitions(NumberProfile.at, cells))
    return cells, reduce(NumberProfile.merged, profiles)


def partitioned_numbers(
    origin: Origin, cells: Any, length: int, profile: NumberProfile
) -> NumberColumn:
    if profile.has_text:
        by_style = profile.formats.by_style
        texts = {key: one for key, one in by_style.items() if isinstance(one.cell, str | None)}
        formats = FormatSamples(length, texts)
        formats.check_numbers(origin)
        cells, profile = profiled_numbers(map_partitions(_parsed, cells, formats.cells))
    lists = profile.formats.cells
    if profile.refusal or len(lists) > 1:
        number_column(np.fromiter(lists, object), profile.formats.placed(origin))
        raise InputError(profile.refusal)
    width = (len(lists[0]),) if lists and len(lists[0]) > 1 else ()
    values = map_partitions(_uniform, cells, width, f"f{profile.itemsize}")
    return NumberColumn(origin, shaped_like(values, (length, *width)), bounds=profile.bounds)


def _parsed(cells: Any, formats: list[Any]) -> Any:
    return by_column(parsed_beside(cells, formats)) if isinstance(cells, LabelChunk) else cells


def _uniform(values: Floats, width: tuple[int, ...], dtype: str) -> Floats:
    if values.shape[1:] != width:  # a part in which every list is missing
        return np.full((len(values), *width), np.nan, dtype, "F")
    return values.astype(dtype, copy=False)
