"""Parquet files, whose columns are typed."""

from collections.abc import Iterator, Sequence
from typing import Any

import duckdb

from surescore.inputs.files.database import File, FileTable, Kind, Query

# A folder named like site=north must not add a column or replace one.
_SOURCE = "read_parquet($path, hive_partitioning = false)"
_NUMBERS = {"boolean", "float", "double"} | {
    sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")
}


class ParquetTable(FileTable):
    """Nested fields are columns named like `meta.site`."""

    def __init__(self, file: File) -> None:
        super().__init__(file)
        try:
            header = self.run(f"FROM {_SOURCE} LIMIT 0", {"path": file.literal_path}).description
        except duckdb.Error as error:
            raise self.damaged(error) from error
        self._fields = list(_leaves([(name, type_) for name, type_, *_ in header], "", ()))
        self.columns = [name for name, _, _ in self._fields]
        self.kinds = [_kind(type_) for _, _, type_ in self._fields]

    def scan(self, positions: Sequence[int]) -> Query:
        selected = []
        for at in positions:
            _, (column, *inner), type_ = self._fields[at]
            value = f"#{column}"
            for field in inner:
                value = f"struct_extract_at({value}, {field})"
            if type_ not in _NUMBERS and self.kinds[at] != "list":
                value += "::VARCHAR"
            selected.append(f"{value} AS c{at}")
        return f"SELECT {', '.join(selected)} FROM {_SOURCE}", {"path": self.file.literal_path}

    def place(self, row: int) -> str:
        return f"row {row + 1:,} of {self.name}"


def _leaves(
    fields: Sequence[tuple[str, Any]], prefix: str, route: tuple[int, ...]
) -> Iterator[tuple[str, tuple[int, ...], str]]:
    """Each field's dotted name, its positions from 1 at each depth, and its type."""
    for number, (name, type_) in enumerate(fields, 1):
        if type_.id == "struct":
            yield from _leaves(type_.children, f"{prefix}{name}.", (*route, number))
        else:
            yield prefix + name, (*route, number), type_.id


def _kind(type_: str) -> Kind:
    if type_ in ("list", "array"):
        return "list"
    return "number" if type_ in _NUMBERS else "string" if type_ == "varchar" else "text"
