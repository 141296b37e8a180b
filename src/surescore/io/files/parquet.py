"""Parquet files, whose columns are typed. Files with the same columns are read together."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from importlib import import_module
from importlib.util import find_spec
from itertools import groupby, islice
from typing import Any

import duckdb
import numpy as np

from surescore.aliases import Label
from surescore.cached import cached_property
from surescore.errors import InputError
from surescore.io.columns.coding import code_objects
from surescore.io.columns.column import Typing
from surescore.io.files.arrow_schema import ArrowType, arrow_type
from surescore.io.files.database import File, Query
from surescore.io.files.file_table import FileTable, Kind, Selected, selecting, unreadable
from surescore.io.files.staging import Staged
from surescore.io.nested import Leaf, duckdb_leaves

Keys = Mapping[str, str | None]
"""What a file's folders, such as `site=north`, say of all its rows."""

# DuckDB's own reading of such folders would guess types, and look above the folder given.
_SOURCE = "read_parquet($paths, hive_partitioning = false)"
_NUMBERS = {"boolean", "float", "double"} | {
    sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")
}
_TYPED_TEXTS = ("varchar", "blob", "decimal")
_MAY_BE_RENAMED = re.compile(r".*_\d+|C\d+", re.DOTALL)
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
        if any(_MAY_BE_RENAMED.fullmatch(key) for field in self._fields for key in field.keys):
            self._fields = self._as_named(self._fields)
        self.columns = [field.name for field in self._fields]
        self.kinds = [_kind(field.type.id) for field in self._fields]
        added = [key for key in keys.get(self.name, ()) if key not in self.columns]
        self._keys = {
            at: code_objects([keys[file.name][key] for file in files])
            for at, key in enumerate(added, len(self._fields))
        }
        self.columns += added
        self.kinds += ["text" for _ in added]

    def _as_named(self, fields: list[Leaf]) -> list[Leaf]:
        """DuckDB renames `label` to `label_1` beside `Label`, so the names come from the footer."""
        query = "SELECT name, num_children FROM parquet_schema($path) ORDER BY column_id"
        nodes = iter(self.run(query, {"path": self.file.literal_path}).fetchall())

        def keys_within(size: int | None) -> Iterator[tuple[tuple[int, ...], tuple[str, ...]]]:
            for at, (name, children) in enumerate(islice(nodes, size or 0)):
                yield (at,), (name,)
                yield from (((at, *way), (name, *keys)) for way, keys in keys_within(children))

        named = dict(keys_within(next(nodes)[1]))
        return [field._replace(keys=named[field.positions]) for field in fields]

    @cached_property
    def _arrow_schema(self) -> bytes:
        query = "SELECT value FROM parquet_kv_metadata($path) WHERE key = 'ARROW:schema'"
        found = self.run(query, {"path": self.file.literal_path}).fetchall()
        return found[0][0] if found else b""

    def _arrow_type(self, at: int) -> ArrowType:
        return arrow_type(self._arrow_schema, self._fields[at].positions)

    def _type(self, at: int) -> str:
        return "" if at in self._keys else str(self._fields[at].type.id)

    def declared(self, at: int) -> tuple[Typing, Sequence[Label]]:
        if self._type(at) == "decimal":
            return "untyped", ()
        is_plain = self._type(at) in ("", "boolean") or self.kinds[at] == "list"
        if is_plain or not (type_ := self._arrow_type(at)).is_category:
            return super().declared(at)
        if type_.is_ordered and not type_.levels:
            return "category", _dictionary(self.file, self.columns[at])
        return "category", type_.levels

    def decoder(self, at: int) -> Callable[[str], Any] | None:
        if self._type(at) != "blob":
            return Decimal if self._type(at) == "decimal" else None
        if (type_ := self._arrow_type(at)).is_integer:  # of 128 bits, from Polars
            return lambda text: int.from_bytes(_unescaped(text), "little", signed=type_.is_signed)
        return _unescaped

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
            elif self._type(at) in ("timestamp with time zone", "timestamptz_ns"):
                value = _local_time(self._fields[at].sql, self._arrow_type(at).zone)
            else:
                value = f"{self._fields[at].sql}::VARCHAR"
            selected.append(f"{value} AS c{at}")
        # Renamed, so that no column of the user's hides file_index or file_row_number.
        renamed = ", ".join(f"own{at}" for at in range(self._width))
        return f"SELECT {', '.join(selected)} FROM {_SOURCE} AS t({renamed}) {where}", parameters

    def known_texts(self, at: int) -> list[str | None] | None:
        return list(self._keys[at][1]) if at in self._keys else None

    def holds_records(self, at: int) -> bool:
        return at not in self._keys and self._fields[at].holds_records

    def is_timed(self, at: int) -> bool:
        return self._type(at).startswith("timestamp")

    def rows_at_most(self, enough: int) -> int:
        return int(self._edges[-1])

    def stage(self, selected: Selected, positions: Sequence[int], on_disk: bool) -> Staged:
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

    def sources(self, rows: int) -> list[tuple[str, int]]:
        return list(zip([f.name for f in self._files], np.diff(self._edges).tolist(), strict=True))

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
    if type_ in ("list", "array", "map"):
        return "list"
    return "number" if type_ in _NUMBERS else "string" if type_ in _TYPED_TEXTS else "text"


def _unescaped(text: str) -> bytes:
    """The bytes that DuckDB spells as this text."""
    return text.encode().decode("unicode_escape").encode("latin-1")


def _local_time(instant: str, zone: str) -> str:
    """SQL for an instant as text in the column's own zone. A plain cast would use the machine's."""
    utc = f"timezone('UTC', {instant})"
    if fixed := re.fullmatch(r"([-+])(\d\d):?(\d\d)", zone):
        local = f"({utc} {fixed[1]} to_minutes({60 * int(fixed[2]) + int(fixed[3])}))"
    else:
        local = f"timezone({duckdb.ConstantExpression(zone)}, {instant})"
    # The offset tells apart the hour that comes twice when the clocks go back.
    minutes = f"datediff('minute', {utc}, {local})"
    offset = f"printf('%02d:%02d', abs({minutes}) // 60, abs({minutes}) % 60)"
    return f"{local}::VARCHAR || if({minutes} < 0, '-', '+') || {offset}"


def _dictionary(file: File, name: str) -> list[Label]:
    """A column's categories in order. DuckDB cannot show them; PyArrow, which wrote them, can."""
    if find_spec("pyarrow") is None:
        return []
    parquet = import_module("pyarrow.parquet")
    with suppress(OSError, ValueError), parquet.ParquetFile(file.path) as opened:
        at = [column.path for column in opened.schema].index(name)
        for batch in opened.iter_batches(1, columns=[name]):
            column = batch.column(0)
            while hasattr(column, "field"):
                column = column.field(0)
            is_kept = opened.metadata.row_group(0).column(at).has_dictionary_page
            return column.dictionary.to_pylist() if is_kept and hasattr(column, "indices") else []
    return []
