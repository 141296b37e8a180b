"""The rows of a delimited file, with runs of ordinary ones passed over unparsed."""

import csv
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple, TextIO

from surescore.errors import InputError
from surescore.io.files.database import MAX_LINE
from surescore.io.files.delimited.layout import Layout, records

_BLOCK = 1 << 16
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)?")


class Run(NamedTuple):
    """Whole rows of one line each, as wide as the header."""

    text: str
    rows: int


class Lines:
    """A file's lines, of which some may be skipped. `name` gives a line's place by its number."""

    def __init__(self, stream: TextIO, name: Callable[[int], str]) -> None:
        self._stream, self._name = stream, name
        self._block, self._at, self._read, self.skipped = "", 0, 0, 0

    def _has_more(self) -> bool:
        if self._at == len(self._block):
            self._block = self._stream.read(_BLOCK) + self._stream.readline(MAX_LINE + 1)
            self._at = 0
        return bool(self._block)

    def __iter__(self) -> Iterator[str]:
        while self._has_more():
            line = self._take(_LINE, len(self._block))
            self._read += 1
            if len(line) > MAX_LINE:
                raise _too_long(self._name(self._read + self.skipped))
            yield line

    def _take(self, pattern: re.Pattern[str], end: int) -> str:
        text = found[0] if (found := pattern.match(self._block, self._at, end)) else ""
        self._at += len(text)
        return text

    def runs(self, pattern: re.Pattern[str]) -> Iterator[tuple[int, Run]]:
        while self._has_more() and (text := self._take(pattern, self._at + MAX_LINE)):
            first, rows = self._read + self.skipped + 1, text.count("\n")
            self.skipped += rows
            yield first, Run(text, rows)


def first_lines(stream: TextIO, most: int, name: Callable[[int], str]) -> list[str]:
    lines: list[str] = []
    while len(lines) < most and (line := stream.readline(MAX_LINE + 1)):
        lines.append(line)
        if len(line) > MAX_LINE:
            raise _too_long(name(len(lines)))
    return lines


def _too_long(place: str) -> InputError:
    return InputError(f"{place} is over the limit of 16 MB. Is this a table with one row a line?")


def rows_of(lines: Lines, layout: Layout) -> Iterator[tuple[int, list[str] | Run]]:
    """What lies below the header, with the line that it starts on. csv.Error names a line."""
    cell = rf'(?:[^"{re.escape(layout.separator)}\r\n]*+|"[^"\r\n]*+(?:""[^"\r\n]*+)*")'
    cells = rf"{cell}(?:{re.escape(layout.separator)}{cell}){{{len(layout.names) - 1}}}"
    # A letter or a digit shows that the row is no blank, rule or fence.
    ordinary = re.compile(rf"(?:(?=[^\w\r\n`]*+\w){cells}\r?\n)*")
    try:
        for line, row in records(lines, layout.separator, layout.keeps_empty):
            if line > layout.header_line:
                yield line + lines.skipped, row
            if line >= layout.header_line and layout.separator != " ":
                yield from lines.runs(ordinary)
    except csv.Error as error:
        raise csv.Error(error.args[0] + lines.skipped) from None


def last_rows(path: str, layout: Layout, most: int) -> list[list[str]]:
    """The last lines as rows, roughly. Empty if the very last row spans lines."""
    with open(path, "rb") as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - 4 * _BLOCK))
        lines = stream.read().rstrip().splitlines()
    rows: list[list[str]] = []
    width = len(layout.names)
    for line in reversed(lines):
        if len(rows) == most or (not rows and line.count(b'"') % 2):
            break
        with suppress(csv.Error):
            for _, cells in records([line.decode(errors="replace")], layout.separator):
                rows.append([cell.strip() for cell in cells[:width]] + [""] * (width - len(cells)))
    return rows[::-1]
