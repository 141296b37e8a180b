"""Paragraphs and tables in a fixed width.

Laid out here, not by Rich, which is slow to import and shrinks a table by cutting its numbers
short. Rich only adds the colour, and is never handed text to parse as markup.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self, TextIO

from surescore.results.text import printable, shortened, width

WIDEST, NARROWEST = 100, 72
_GAP = 2


class Span(NamedTuple):
    """Text in one of Rich's styles."""

    text: str
    style: str = ""


class Column(NamedTuple):
    """A heading over cells, each of which is plain text or several spans."""

    heading: str
    cells: Sequence[str | Sequence[Span]]
    right: bool = False

    def spans(self) -> list[list[Span]]:
        """The heading and the cells, printable and padded to one width."""
        cells = [
            [Span(printable(text), style) for text, style in cell]
            for cell in (
                [Span(self.heading, "bold")],
                *([Span(cell)] if isinstance(cell, str) else cell for cell in self.cells),
            )
        ]
        widest = max(map(_span_width, cells))
        padding = [Span(" " * (widest - _span_width(cell))) for cell in cells]
        return [
            [pad, *cell] if self.right else [*cell, pad]
            for cell, pad in zip(cells, padding, strict=True)
        ]


class Page:
    """Lines of styled text, none wider than `width`."""

    def __init__(self, width: int = WIDEST) -> None:
        self.width = width
        self._lines: list[list[Span]] = []

    @classmethod
    def for_stream(cls, stream: TextIO) -> Self:
        """A page as wide as the terminal, within bounds. A file or pipe gets the widest."""
        try:
            columns = os.get_terminal_size(stream.fileno()).columns or WIDEST
        except (OSError, ValueError):
            columns = WIDEST
        return cls(max(NARROWEST, min(columns, WIDEST)))

    def gap(self) -> None:
        """One empty line, however often it is asked for."""
        if self._lines and self._lines[-1]:
            self._lines.append([])

    def paragraph(self, text: str | Sequence[str], style: str = "", bullet: str = "") -> None:
        """Wrapped between words or, if the text comes in pieces, between those."""
        pieces = text.split(" ") if isinstance(text, str) else text
        for line in _wrapped(map(printable, pieces), self.width - len(bullet)):
            self._lines.append([Span(bullet, style), Span(line, style)])
            bullet = " " * len(bullet)

    def room(self, columns: Sequence[Column]) -> int:
        """The width left over beside these columns; negative if they do not fit."""
        used = sum(_span_width(column.spans()[0]) + _GAP for column in columns)
        return self.width + _GAP - used

    def table(self, columns: Sequence[Column]) -> None:
        """Columns that do not fit go on below, where the first column is repeated."""
        names, *rest = columns
        block = [names]
        for column in rest:
            if len(block) > 1 and self.room([*block, column]) < 0:
                self._block(block)
                block = [names]
            block.append(column)
        self._block(block)

    def plain_text(self) -> str:
        lines = ("".join(span.text for span in line).rstrip() for line in self._lines)
        return "\n".join(lines).rstrip()

    def print(self, stream: TextIO) -> None:
        if not stream.isatty():
            print(self.plain_text(), file=stream)
            return
        from rich.console import Console
        from rich.text import Text

        lines = [Text.assemble(*line) for line in self._lines]
        for line in lines:
            line.rstrip()
        text = Text("\n").join(lines)
        text.rstrip()
        Console(file=stream).print(text, soft_wrap=True)

    def _block(self, columns: list[Column]) -> None:
        self.gap()
        names, *rest = columns
        if rest and self.room(columns) < 0:  # Names give way; numbers never do.
            most = max(self.room(rest) - _GAP, 12)
            cells = [
                shortened(cell, most) if isinstance(cell, str) else cell for cell in names.cells
            ]
            names = Column(shortened(names.heading, most), cells)
        for cells_of_row in zip(*(column.spans() for column in (names, *rest)), strict=True):
            gap = Span(" " * _GAP)
            self._lines.append([span for cell in cells_of_row for span in (*cell, gap)])


def _span_width(spans: Sequence[Span]) -> int:
    return sum(width(span.text) for span in spans)


def _wrapped(words: Iterable[str], most: int) -> Iterator[str]:
    """Like `textwrap`, which counts characters where a terminal counts columns."""
    line = ""
    for word in words:
        if line and width(f"{line} {word}") > most:
            yield line
            line = ""
        line = f"{line} {word}" if line else word
        while width(line) > most:
            cut = next(end for end in range(most, 0, -1) if width(line[:end]) <= most)
            yield line[:cut]
            line = line[cut:]
    if line:
        yield line
