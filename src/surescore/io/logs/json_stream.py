"""One JSON document of any size, read a value at a time."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from surescore.io.logs.log import BLOCK, MAX_SAMPLE, too_long

_NOT_SPACE = re.compile(r"[^ \t\r\n]")
_decode = json.JSONDecoder().raw_decode  # It takes NaN, which Inspect writes for "no score".


class JsonStream:
    """Stands before a value, which one of `value`, `skip`, `members` and `items` then passes."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._texts = codecs.iterdecode(blocks, "utf-8-sig")
        self._text, self._at, self._lines_passed = "", 0, 0

    def value(self) -> Any:
        self._peek()
        while True:
            ahead = len(self._text) - self._at
            try:
                value, end = _decode(self._text, self._at)
            except json.JSONDecodeError as fault:
                # A fault well before the end of what is read cannot come from a cut.
                is_cut = fault.pos > len(self._text) - 16 or fault.msg.startswith("Unterminated")
                if is_cut and ahead > MAX_SAMPLE:
                    raise too_long(f"the value at line {self._line(self._at):,}") from None
                if not (is_cut and self._read(ahead // 2)):
                    raise self._fault(fault.pos, is_cut) from None
            else:
                if end < len(self._text) - 2 or not self._read():  # "1e-" may go on as "1e-5"
                    self._at = end
                    return value

    def skip(self) -> None:
        """Holds no more of an array or object than is read already."""
        if self._peek() not in "[{":
            self.value()
            return
        with suppress(json.JSONDecodeError):
            self._at = _decode(self._text, self._at)[1]
            return
        for _ in self.members():
            self.skip()

    def members(self) -> Iterator[Any]:
        """An object's keys or an array's positions, standing before each one's value in turn."""
        if self._peek() not in "[{":
            if self.value() is not None:
                raise TypeError(f"line {self._line(self._at):,} holds no list or object")
            return
        close = "]" if self._take("[{") == "[" else "}"
        if self._peek() == close:
            self._take(close)
            return
        for key in count():
            if close == "}":
                key = self.value()
                self._take(":")
            yield key
            if self._take("," + close) == close:
                return

    def items(self) -> Iterator[Any]:
        return (self.value() for _ in self.members())

    def check_end(self) -> None:
        if self._peek(may_end=True):
            raise self._fault(self._at, is_cut=False)

    def _peek(self, may_end: bool = False) -> str:
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read():
                if may_end:
                    return ""
                raise self._fault(self._at, is_cut=True)
        self._at = found.start()
        return found[0]

    def _take(self, allowed: str) -> str:
        if (mark := self._peek()) not in allowed:
            raise self._fault(self._at, is_cut=mark in ".eE")  # within a number
        self._at += 1
        return mark

    def _read(self, least: int = 0) -> bool:
        """Add text and let go of what was passed. False at the end."""
        more = [text for _, text in zip(range(least // BLOCK + 1), self._texts, strict=False)]
        if more:
            self._lines_passed = self._line(self._at) - 1
            self._text, self._at = "".join([self._text[self._at :], *more]), 0
        return bool(more)

    def _line(self, at: int) -> int:
        return self._lines_passed + self._text.count("\n", 0, at) + 1

    def _fault(self, at: int, is_cut: bool) -> ValueError:
        problem = "it is cut off" if is_cut else "it is not valid JSON"
        return ValueError(f"{problem} at line {self._line(at):,}")
