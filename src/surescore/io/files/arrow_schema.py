"""What Parquet's own types cannot say, from the Arrow schema that pandas, Polars and Arrow add.

The schema is a FlatBuffer (Arrow's Schema.fbs). Reading its few fields here spares every Parquet
file the import of PyArrow, which need not be installed.
"""

import base64
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

_INT, _TIMESTAMP = 2, 10


class ArrowType(NamedTuple):
    is_category: bool = False
    is_ordered: bool = False
    levels: tuple[str, ...] = ()
    """A Polars Enum's. Other writers keep them only in the column's dictionary."""
    zone: str = "UTC"
    is_integer: bool = False
    is_signed: bool = False


def arrow_type(schema: bytes, positions: Sequence[int]) -> ArrowType:
    """The type of a column, or of a field within it. `schema` is the value of `ARROW:schema`."""
    try:
        message = base64.b64decode(schema).removeprefix(b"\xff" * 4)[4:]
        field = _FlatTable.at(message, 0).table(2).tables(1)[positions[0]]
        for position in positions[1:]:
            field = field.tables(5)[position]
        if field.has(4):
            extras = {pair.text(0).rstrip(b"2"): pair.text(1) for pair in field.tables(6)}
            levels = _enum_levels(extras.get(b"_PL_ENUM_VALUES", b""))
            return ArrowType(True, bool(levels or field.table(4).byte(2)), levels)
        if field.byte(2) == _TIMESTAMP:
            return ArrowType(zone=field.table(3).text(1).decode() or "UTC")
        is_integer = field.byte(2) == _INT
        return ArrowType(is_integer=is_integer, is_signed=is_integer and field.table(3).byte(1) > 0)
    except (ValueError, IndexError, struct.error):  # no schema, or that of another table
        return ArrowType()


def _enum_levels(listed: bytes) -> tuple[str, ...]:
    """Polars writes each level after its length: `3;low4;high`."""
    levels, at = [], 0
    while at < len(listed):
        start = listed.index(b";", at) + 1
        at = start + abs(int(listed[at : start - 1]))
        levels.append(listed[start:at].decode())
    return tuple(levels)


class _FlatTable(NamedTuple):
    """A FlatBuffers table, whose fields go by their numbers."""

    buffer: bytes
    start: int

    @classmethod
    def at(cls, buffer: bytes, pointer: int) -> "_FlatTable":
        return cls(buffer, pointer + struct.unpack_from("<I", buffer, pointer)[0])

    def _read(self, code: str, at: int) -> Any:
        return struct.unpack_from("<" + code, self.buffer, at)[0]

    def _offset(self, field: int) -> int:
        index, entry = self.start - self._read("i", self.start), 4 + 2 * field
        return int(self._read("H", index + entry)) if entry < self._read("H", index) else 0

    def has(self, field: int) -> bool:
        return self._offset(field) > 0

    def byte(self, field: int) -> int:
        return self.buffer[self.start + self._offset(field)] if self.has(field) else 0

    def table(self, field: int) -> "_FlatTable":
        return self.at(self.buffer, self.start + self._offset(field))

    def _vector(self, field: int, step: int) -> range:
        if not self.has(field):
            return range(0)
        start = self.table(field).start + 4
        return range(start, start + step * self._read("I", start - 4), step)

    def tables(self, field: int) -> list["_FlatTable"]:
        return [self.at(self.buffer, pointer) for pointer in self._vector(field, 4)]

    def text(self, field: int) -> bytes:
        letters = self._vector(field, 1)
        return self.buffer[letters.start : letters.stop]
