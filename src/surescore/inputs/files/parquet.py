"""Parquet files, whose columns are typed."""

from collections.abc import Sequence

import duckdb

from surescore.inputs.files.database import File, FileTable, Kind, Query
from surescore.inputs.nested import duckdb_leaves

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
        self._fields = duckdb_leaves((name, type_) for name, type_, *_ in header)
        self.columns = [field.name for field in self._fields]
        self.kinds = [_kind(field.type.id) for field in self._fields]

    def scan(self, positions: Sequence[int]) -> Query:
        selected = []
        for at in positions:
            value, type_ = self._fields[at].sql, self._fields[at].type.id
            if type_ not in _NUMBERS and self.kinds[at] != "list":
                value += "::VARCHAR"
            selected.append(f"{value} AS c{at}")
        return f"SELECT {', '.join(selected)} FROM {_SOURCE}", {"path": self.file.literal_path}

    def place(self, row: int) -> str:
        return f"row {row + 1:,} of {self.name}"


def _kind(type_: str) -> Kind:
    if type_ in ("list", "array"):
        return "list"
    return "number" if type_ in _NUMBERS else "string" if type_ == "varchar" else "text"
