"""Paragraphs and tables in a fixed width.

Laid out here, not by Rich, which is slow to import and shrinks a table by cutting its numbers
short. Rich only adds the colour, and is never handed text to parse as markup.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self, TextIO

from surescore.render.tables.model import SHOWN, Column, DisplayTable
from surescore.results.text import printable, width

WIDEST, NARROWEST = 100, 72
COLOURS = {"good": "green", "bad": "red", "open": "yellow", "": ""}
"""By a cell's tone."""
GAP = 2


class Span(NamedTuple):
    """Text in one of Rich's styles."""

    text: str
    style: str = ""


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

    def table(self, table: DisplayTable) -> None:
        """Add a table that `fitting` has made printable and narrow enough."""
        self.gap()
        for row in zip(*map(_aligned, table.columns), strict=True):
            # A block of a split table may have nothing for a row.
            if len(row) == 1 or any(span.text.strip() for cell in row[1:] for span in cell):
                self._lines.append([span for cell in row for span in (*cell, Span(" " * GAP))])
        cuts = [footnote for footnote in table.footnotes if footnote.startswith(SHOWN)]
        for footnote in table.footnotes:
            if footnote not in cuts:
                self.paragraph(footnote, "dim")
        if cuts:
            self.paragraph(" ".join([*cuts, "A saved report holds them all."]), "dim")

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


def table_width(columns: Sequence[Column]) -> int:
    """The width that printable columns take side by side."""
    return sum(_width(column) + GAP for column in columns) - GAP


def _width(column: Column) -> int:
    if column.kind == "figures":
        texts = max((len(cell.text) for cell in column.cells), default=0)
        return max(width(column.heading), texts + _aside_width(column))
    return max(map(width, [column.heading, *map(str, column.cells)]))


def _aside_width(column: Column) -> int:
    return max((1 + len(cell.aside) for cell in column.cells if cell.aside), default=0)


def _aligned(column: Column) -> Iterator[list[Span]]:
    """The heading and the cells in one width. Figures and their asides are flush right."""
    right, widest = column.kind == "figures", _width(column)
    asides = _aside_width(column) if right else 0
    lines = [[Span(column.heading, "bold")]]
    for text, aside, tone, mark in column.cells:
        aside = f" {aside}" if text and aside else aside
        own = Span(text, "" if column.numeric else COLOURS[tone])
        lines.append([own, Span(aside.rjust(asides), "dim"), Span(mark, COLOURS[tone])])
    for line in lines:
        padding = Span(" " * (widest - sum(width(span.text) for span in line)))
        yield [padding, *line] if right else [*line, padding]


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
