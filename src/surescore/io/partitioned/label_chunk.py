"""One part of a column of labels, coded on its own."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from surescore.aliases import Bools, Ints, Label
from surescore.engines.memory import blocks
from surescore.io.columns.coding import Coded, chained_codes, code_array, recoded, small_codes
from surescore.io.columns.column import LabelColumn, Origin
from surescore.io.columns.containers import label_column
from surescore.io.columns.series import plain_array
from surescore.io.text.spelling import lowest, typed_from_text

_SAMPLE = 4096


class LabelChunk(NamedTuple):
    cells: NDArray[Any]
    """Codes; or numbers or dates themselves, where there are too many to be worth coding."""
    packed: NDArray[np.uint8] | None = None
    """The codes' values, pickled, so that a pass that does not need them does not load them."""

    @classmethod
    def coded(cls, codes: Ints, values: Sequence[Label | None]) -> "LabelChunk":
        narrow = codes.astype(np.uint8 if len(values) <= 256 else np.int32, copy=False)
        return cls(narrow, np.frombuffer(pickle.dumps(values), np.uint8))

    @classmethod
    def of_used(cls, codes: Ints, values: Sequence[Label | None]) -> "LabelChunk":
        """As `coded`, but without the values that no row holds, if they are many."""
        if len(values) <= 256:
            return cls.coded(codes, values)
        if isinstance(values, range) and values.stop < 2**63:
            return cls(codes.astype(np.int64) + values.start)
        used, codes = np.unique(codes, return_inverse=True)
        return cls.coded(codes, [values[code] for code in used.tolist()])

    @classmethod
    def of(cls, source: Any, origin: Origin) -> "LabelChunk":
        """From any container. What it says of its labels goes into `origin`."""
        if isinstance(source, LabelChunk):
            return source
        if (array := plain_array(source)) is not None:
            if array.dtype.kind in "iu" and (small := small_codes(array, below=256)) is not None:
                return cls.coded(small, range(int(small.max(initial=0)) + 1))
            if len(np.unique(array[:: len(array) // _SAMPLE + 1])) > 256:
                return cls(array)
        column = label_column(source, origin, nested=True)
        return cls.coded(column.codes, column.values)

    @classmethod
    def chained(cls, chunks: Sequence["LabelChunk"]) -> "LabelChunk":
        chunks = [chunk for chunk in chunks if len(chunk.cells)] or chunks[:1]
        if len(chunks) == 1:
            return chunks[0]
        if all(p.packed is None and p.cells.dtype == chunks[0].cells.dtype for p in chunks):
            return cls(np.concatenate([chunk.cells for chunk in chunks]))
        return cls.coded(*chained_codes(map(LabelChunk.unpacked, chunks)))

    def unpacked(self) -> Coded:
        if self.packed is not None:
            return self.cells, pickle.loads(self.packed.data)
        codes, values = code_array(self.cells)
        is_float = self.cells.dtype.kind == "f"
        return codes, [
            value if value == value else None for value in values
        ] if is_float else values

    def column(self, origin: Origin | None = None) -> LabelColumn:
        return LabelColumn(origin or Origin(""), *self.unpacked())

    def take(self, rows: Any) -> "LabelChunk":
        return LabelChunk(self.cells[rows], self.packed)

    def mapped(self, function: Callable[[Any], Label | None]) -> "LabelChunk":
        """With the function's label for each value in use."""
        column = self.column()
        index: dict[Label | None, int] = {}
        table = [0] * len(column.values)
        for code in column.used:
            table[code] = index.setdefault(function(column.values[code]), len(index))
        return LabelChunk.coded(recoded(column.codes, table), list(index))

    def typed(self) -> "LabelChunk":
        """A text file's cells as labels, as far as this part can tell."""
        codes, texts = self.unpacked()
        if not set(map(type, texts)) <= {str, type(None)}:
            return self
        return LabelChunk.coded(codes, typed_from_text(texts))

    def in_order(self) -> Iterator[Label]:
        """The values that occur, lowest first, as they are asked for."""
        if self.packed is not None:
            yield from lowest(set(self.column().distinct()))
            return
        distinct = np.unique(self.cells)
        for rows in blocks(len(distinct), 1024):
            yield from LabelChunk(distinct[rows]).column().distinct()

    def gaps(self) -> Bools:
        if self.packed is None:
            return np.asarray(self.cells != self.cells)
        gaps = self.column().missing()
        return np.zeros(len(self.cells), np.bool_) if gaps is None else gaps
