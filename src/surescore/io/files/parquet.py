"""Parquet files, whose columns are typed. Files with the same columns are read together."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import duckdb
import numpy as np

from surescore.errors import InputError
from surescore.io.columns.coding import code_objects
from surescore.io.files.database import File, Query
from surescore.io.files.file_table import FileTable, Kind, selecting, unreadable
from surescore.io.files.staging import Staged
from surescore.io.nested import duckdb_leaves

Keys = Mapping[str, str | None]
"""What a file's folders, such as `site=north`, say of all its rows."""

# DuckDB's own reading of such folders would guess types, and look above the folder given.
_SOURCE = "read_parquet($paths, hive_partitioning = false)"
_NUMBERS = {"boolean", "float", "double"} | {
    sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")
}
_LARGEST_ROW_GROUP = 2**23
"""A stretch of rows is reached from the start of its row group, so larger ones are cut up first."""


def parquet_tables(files: Sequence[File], keys: Mapping[str, Keys]) -> list["ParquetTable"]:
    """One table for each run of files that have the same columns. `keys` goes by their names."""
    schemas = [0]
    if len(files) > 1:
        columns = "list((name, num_children, repetition_type, duckdb_type) ORDER BY column_id)"
        query = f"SELECT file_name, hash({columns}) FROM parquet_schema($paths) GROUP BY ALL"
        schemas = [schema for (schema,) in _of_each(files, query)]
    kinds = [(one, list(keys.get(f.name, ()))) for one, f in zip(schemas, files, strict=True)]
    runs = groupby(zip(kinds, files, strict=True), lambda pair: pair[0])
    return [ParquetTable([file for _, file in run], keys) for _, run in runs]


def _of_each(files: Sequence[File], query: str) -> list[Any]:
    """A query's row for each file, less the file's name that it starts with."""
    run = files[0].database.run
    try:
        rows = run(query, {"paths": [file.literal_path for file in files]}).fetchall()
    except duckdb.Error as error:
        if len(files) == 1:
            raise unreadable(files[0], error) from error
        rows = []
    found = {name: rest for name, *rest in rows}
    if len(files) == 1:
        return list(found.values())
    return [found.get(file.path) or _of_each([file], query)[0] for file in files]


class ParquetTable(FileTable):
    """Nested fields are columns named like `meta.site`, and so are the keys of folders."""

    def __init__(self, files: Sequence[File], keys: Mapping[str, Keys]) -> None:
        super().__init__(files[0])
        self._files, self._scanned = files, [0]
        query = "SELECT file_name, num_rows, num_row_groups FROM parquet_file_metadata($paths)"
        rows, groups = np.array(_of_each(files, query)).T
        self._edges = np.append(0, rows.cumsum())
        self._has_huge_groups = bool((rows > groups * _LARGEST_ROW_GROUP).any())
        try:
            header = self.run(f"FROM {_SOURCE} LIMIT 0", {"paths": [self.file.literal_path]})
        except duckdb.Error as error:
            raise unreadable(self.file, error) from error
        self._width = len(header.description)
        self._fields = duckdb_leaves((name, type_) for name, type_, *_ in header.description)
        self.columns = [field.name for field in self._fields]
        self.kinds = [_kind(field.type.id) for field in self._fields]
        added = [key for key in keys.get(self.name, ()) if key not in self.columns]
        self._keys = {
            at: code_objects([keys[file.name][key] for file in files])
            for at, key in enumerate(added, len(self._fields))
        }
        self.columns += added
        self.kinds += ["text" for _ in added]

    def scan(self, positions: Sequence[int], files: slice = slice(None), where: str = "") -> Query:
        selected = []
        parameters: dict[str, Any] = {"paths": [file.literal_path for file in self._files[files]]}
        for at in positions:
            if at in self._keys:
                codes, parameters[f"texts{at}"] = self._keys[at]
                parameters[f"codes{at}"] = codes[files].tolist()
                code = f"($codes{at}::INTEGER[])[file_index::BIGINT + 1]"
                selected.append(f"{code} AS code{at}")
                value = f"($texts{at}::VARCHAR[])[{code} + 1]"
            elif self._fields[at].type.id in _NUMBERS or self.kinds[at] == "list":
                value = self._fields[at].sql
            else:
                value = f"{self._fields[at].sql}::VARCHAR"
            selected.append(f"{value} AS c{at}")
        # Renamed, so that no column of the user's hides file_index or file_row_number.
        renamed = ", ".join(f"own{at}" for at in range(self._width))
        return f"SELECT {', '.join(selected)} FROM {_SOURCE} AS t({renamed}) {where}", parameters

    def known_texts(self, at: int) -> list[str | None] | None:
        return list(self._keys[at][1]) if at in self._keys else None

    def is_timed(self, at: int) -> bool:
        return at < len(self._fields) and self._fields[at].type.id.startswith("timestamp")

    def rows_at_most(self, enough: int) -> int:
        return int(self._edges[-1])

    def stage(self, selected: Mapping[str, str], positions: Sequence[int], on_disk: bool) -> Staged:
        self._scanned = list(positions)
        if on_disk and self._has_huge_groups:
            return super().stage(selected, positions, on_disk)

        def queries(start: int, stop: int) -> list[Query]:
            stretches = self._stretches(start, stop)
            return [selecting(selected, self.scan(positions, *one)) for one in stretches]

        return Staged(int(self._edges[-1]), queries)

    def _stretches(self, start: int, stop: int) -> Iterator[tuple[slice, str]]:
        """Whole files together, and a file that is cut on its own."""
        edges = self._edges
        if stop - start == edges[-1]:
            yield slice(None), ""
            return
        while start < stop:
            first, whole = (edges.searchsorted([start, stop], "right") - 1).tolist()
            if edges[first] == start and whole > first:
                yield slice(first, whole), ""
                start = int(edges[whole])
            else:
                low, high = start - edges[first], stop - edges[first]
                within = f"WHERE file_row_number >= {low} AND file_row_number < {high}"
                yield slice(first, first + 1), within
                start = int(edges[first + 1])

    def place(self, row: int) -> str:
        at = int(self._edges.searchsorted(row, "right")) - 1
        return f"row {row - self._edges[at] + 1:,} of {self._files[at].name}"

    def damaged(self, error: Exception) -> InputError:
        """DuckDB does not always say which file it was."""
        for at, file in enumerate(self._files if len(self._files) > 1 else ()):
            sql, parameters = self.scan(self._scanned, slice(at, at + 1))
            try:
                self.run(f"SELECT max(hash(COLUMNS(*))) FROM ({sql})", parameters).fetchall()
            except duckdb.Error as own:
                return unreadable(file, own)
        return super().damaged(error)


def _kind(type_: str) -> Kind:
    if type_ in ("list", "array"):
        return "list"
    return "number" if type_ in _NUMBERS else "string" if type_ == "varchar" else "text"
