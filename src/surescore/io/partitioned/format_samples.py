"""Texts whose reading the whole column decides, such as `1,234`, told by one cell of each style."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Floats
from surescore.io.columns.column import Origin
from surescore.io.partitioned.label_chunk import LabelChunk
from surescore.io.text.number_text import parse_numbers, style_of


class FormatSample(NamedTuple):
    """The first cell of some style. A check of one of each is a check of them all."""

    row: int
    cell: Any
    rows: int


class FormatSamples(NamedTuple):
    """Of a stretch of rows, from which their row numbers count."""

    size: int
    by_style: dict[Hashable, FormatSample]

    @classmethod
    def of(cls, chunk: LabelChunk, style: Callable[[Any], Hashable] = style_of) -> "FormatSamples":
        codes, values = chunk.unpacked()
        used, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
        found: dict[Hashable, FormatSample] = {}
        order = firsts.argsort()
        for code, row, rows in zip(
            *(a[order].tolist() for a in (used, firsts, counts)), strict=True
        ):
            known = found.get(key := style(values[code]))
            found[key] = (
                FormatSample(known.row, known.cell, known.rows + rows)
                if known
                else FormatSample(row, values[code], rows)
            )
        return cls(len(codes), found)

    def merged(self, later: "FormatSamples") -> "FormatSamples":
        found = dict(self.by_style)
        for style, (row, cell, rows) in later.by_style.items():
            known = found.get(style) or FormatSample(self.size + row, cell, 0)
            found[style] = known._replace(rows=known.rows + rows)
        return FormatSamples(self.size + later.size, found)

    @property
    def cells(self) -> list[Any]:
        return [sample.cell for sample in self.by_style.values()]

    def placed(self, origin: Origin) -> Origin:
        """For messages about `cells`."""
        rows = [sample.row for sample in self.by_style.values()]
        return replace(origin, place=lambda at: origin.place(rows[at]))

    def check_numbers(self, origin: Origin, decimal_comma: bool = False) -> None:
        rows = np.array([sample.rows for sample in self.by_style.values()])
        parse_numbers(self.placed(origin), np.arange(len(rows)), self.cells, decimal_comma, rows)


def parsed_beside(chunk: LabelChunk, formats: list[Any], decimal_comma: bool = False) -> Floats:
    """A part's texts as numbers, read as the whole column's checked formats are."""
    codes, texts = chunk.unpacked()
    beside = np.append(np.arange(len(formats)), codes.astype(np.intp) + len(formats))
    numbers = parse_numbers(Origin(""), beside, [*formats, *texts], decimal_comma)
    return numbers[len(formats) :]
