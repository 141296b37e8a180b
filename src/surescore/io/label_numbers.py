"""Numbers in columns that may be labels."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from surescore.aliases import Floats, Ints, Label
from surescore.engines.partitioned import map_partitions
from surescore.errors import InputError
from surescore.io.columns.column import LabelColumn, NumberColumn, Origin, Typing
from surescore.io.columns.containers import label_column
from surescore.io.columns.float_labels import FloatLabels
from surescore.io.text.number_text import any_number, parse_numbers

LEADING_ROWS = 1000


def numbers_among(labels: Sequence[Label], typing: Typing) -> Floats | None:
    """In order, the numbers that these distinct labels are, or a text file's spell; else None.

    Among measurements a stray word is a mistake, to be refused when they are read.
    """
    if typing == "category" or (typing != "untyped" and all(isinstance(x, str) for x in labels)):
        return None
    read = any_number if typing == "untyped" else lambda _: None
    parsed = [read(label) if isinstance(label, str) else label for label in labels]
    numbers = np.array([each for each in parsed if each is not None and each == each], np.float64)
    if None in parsed and 2 * np.count_nonzero(np.floor(numbers) < numbers) <= len(labels):
        return None
    return np.unique(numbers) if len(numbers) else None


def leading_numbers(source: Any) -> Floats | None:
    """Those in the first rows of a long array, list or series."""
    with suppress(InputError, TypeError, KeyError):  # Reading it will say what is wrong.
        if len(source) > LEADING_ROWS:
            first = getattr(source, "iloc", source)[:LEADING_ROWS]
            if type(first) is np.ndarray and first.ndim == 1 and first.dtype.kind in "iuf":
                return np.unique(first[first == first]).astype(np.float64)
            head = label_column(first, Origin(""))
            return numbers_among(head.distinct(), head.origin.typing)
    return None


def label_numbers(column: LabelColumn) -> NumberColumn:
    """A column that was read as labels, as it would have been read as numbers."""
    if isinstance(column, FloatLabels):
        return NumberColumn(column.origin, column.floats)
    if (chunks := getattr(column, "chunks", None)) is None:
        cells = _cells(column.codes, column.values)
        if isinstance(cells, tuple):
            cells = parse_numbers(column.origin, *cells)
        return NumberColumn(column.origin, cells)
    from surescore.io.partitioned.label_chunk import LabelChunk
    from surescore.io.partitioned.table import Use, loaded_in_parts

    def of_part(chunk: LabelChunk) -> dict[Use, Any]:
        cells = chunk.cells if chunk.packed is None else _cells(*chunk.unpacked())
        return {use: LabelChunk.coded(*cells) if isinstance(cells, tuple) else cells}

    use: Use = ("number", "")
    return loaded_in_parts(map_partitions(of_part, chunks), {use: column.origin}).numbers[""]


def _cells(codes: Ints, values: Sequence[Label | None]) -> Floats | tuple[Ints, list[str | None]]:
    """Numbers, or coded text to be parsed."""
    if any(isinstance(value, str) for value in values):
        return codes, [None if value is None else str(value) for value in values]
    return np.array(values, np.float64)[codes]
