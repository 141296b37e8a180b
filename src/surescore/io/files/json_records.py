"""JSON and JSON Lines: one object a row."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import islice
from typing import Any, NamedTuple

import duckdb

from surescore.aliases import Label
from surescore.errors import InputError
from surescore.io.columns.column import Typing
from surescore.io.files.database import MAX_LINE, File, Query
from surescore.io.files.file_table import Cast, Kind
from surescore.io.files.json_survey import ANY_JSON, Survey, surveyed
from surescore.io.files.text_table import TextTable
from surescore.io.nested import Fields, Leaf, leaves

JSON_LINES = (".jsonl", ".ndjson")
_MANY_FIELDS = 100
"""Looking each up takes a pass over a record's keys, so more are sorted into a struct at once."""
_SHAPE = 'Write one object a row, like {"y_true": 1, "y_pred": 0}.'


class _Header(NamedTuple):
    fields: Sequence[Leaf]
    columns: Sequence[str]
    kinds: Sequence[Kind]
    likeness: object


@lru_cache(8)  # Many files share a few.
def _header(structure: str) -> _Header | None:
    """None unless the records are objects."""
    if not isinstance(types := json.loads(structure), dict):
        return None
    fields = list(leaves(types.items(), _within))
    likeness = [(f.keys, _kind(f.type), f.type == "VARCHAR", f.holds_records) for f in fields]
    return _Header(fields, [f.name for f in fields], [_kind(f.type) for f in fields], likeness)


def json_tables(files: Sequence[File]) -> list["JsonTable"]:
    """One query surveys them all. If that fails, each looks for the fault in itself."""
    surveys: Sequence[Survey | None] = [None] * len(files)
    if len(files) > 1:
        with suppress(duckdb.Error):
            surveys = surveyed(files)
    return [
        JsonTable(file, survey, len(files) > 1 and file.suffix in JSON_LINES)
        for file, survey in zip(files, surveys, strict=True)
    ]


class JsonTable(TextTable):
    """Nested fields are columns named like `meta.site`."""

    def __init__(self, file: File, survey: Survey | None, is_shard: bool) -> None:
        """A lone record may hold a whole table, unless it is one shard of a table of lines."""
        super().__init__(file)
        self._by_line = True
        records, header = self._survey(survey)
        if records == 1 and header and not is_shard and self._unwrap():
            records, header = self._survey()
        if not records:
            raise InputError(f"{self.name} has no rows. Check the step that wrote it.")
        if header is None:
            query = f"SELECT json_type(json) FROM {ANY_JSON}"
            types = self.run(query, {"paths": [self.file.literal_path]}).fetchall()
            row = next((row for row, (type_,) in enumerate(types) if type_ != "OBJECT"), 0)
            raise InputError(f"{self.place(row)} is not an object with keys. {_SHAPE}")
        self._records = records
        self._fields, self.columns, self.kinds, self.likeness = header

    def _survey(self, known: Survey | None = None) -> tuple[int, _Header | None]:
        """The number of records, and the keys and types of all of them."""
        try:
            records, structure, longest, self._source = known or surveyed([self.file])[0]
            if longest > MAX_LINE:  # DuckDB lets twice its limit pass
                raise self._too_long()
            return records, _header(structure)
        except (duckdb.Error, RecursionError) as error:
            raise self.damaged(error) from error

    def _unwrap(self) -> bool:
        """Rewrite one object that holds a whole table: a list of rows, or columns by name."""
        with open(self.file.path, encoding="utf-8-sig") as stream:
            try:
                whole = json.load(stream)
            except ValueError as error:
                raise self.damaged(error) from error
        if (rows := _rows_within(whole)) is None:
            return False
        self.file = self.file._replace(path=self.file.database.scratch_path())
        with open(self.file.path, "w", encoding="utf-8") as copy:
            copy.writelines(json.dumps(row) + "\n" for row in rows)
        self._by_line = False
        return True

    def scan(self, positions: Sequence[int]) -> Query:
        function, wanted, texts = _extraction([self._fields[at].keys for at in positions])
        selected = [
            f"{text}{'::BOOLEAN' * (self._fields[at].type == 'BOOLEAN')} AS c{at}"
            for at, text in zip(positions, texts, strict=True)
        ]
        source = self._source if len({one._source for one in self.members}) == 1 else ANY_JSON
        cells = f"SELECT {function}(json, $wanted) AS cells, file_index FROM {source}"
        paths = [member.file.literal_path for member in self.members]
        query = f"SELECT {', '.join(selected)}, file_index::INTEGER AS file FROM ({cells})"
        return query, {"paths": paths, "wanted": wanted}

    def rows_at_most(self, enough: int) -> int:
        return self._records

    def declared(self, at: int) -> tuple[Typing, Sequence[Label]]:
        return ("plain", ()) if self._fields[at].type == "VARCHAR" else super().declared(at)

    def holds_records(self, at: int) -> bool:
        return self._fields[at].holds_records

    def as_json(self, at: int) -> str:
        return f"c{at}"

    def as_number(self, at: int) -> str | Cast:
        return f"c{at}::DOUBLE[]" if self.kinds[at] == "list" else super().as_number(at)

    def _lines(self) -> Iterator[tuple[int, str]]:
        with open(self.file.path, encoding="utf-8-sig") as stream:
            for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE + 1), ""), 1):
                if text := line.strip():
                    yield number, text

    def _is_json_lines(self) -> bool:
        first = next(self._lines(), (0, ""))[1]
        return first.startswith("{") and first != "{"

    def own_place(self, row: int) -> str:
        if self._by_line and self._is_json_lines():
            lines = (number for number, text in self._lines())
            if line := next(islice(lines, row, None), None):
                return f"line {line:,} of {self.name}"
        return f"record {row + 1:,} of {self.name}"

    def _too_long(self) -> InputError:
        lines = self._lines() if self._is_json_lines() else ()
        line = next((number for number, text in lines if len(text.encode()) > MAX_LINE), None)
        where = f"line {line:,} of {self.name}" if line else self.name
        return InputError(f"{where} has a record over the limit of 16 MB. {_SHAPE}")

    def damaged(self, error: Exception) -> InputError:
        if "maximum_object_size" in str(error):
            return self._too_long()
        # DuckDB's line numbers are approximate, so Python's parser finds the place.
        line = 1
        try:
            if self._is_json_lines():
                for line, text in self._lines():  # noqa: B007
                    json.loads(text)
            elif os.path.getsize(self.file.path) < 16 * MAX_LINE:
                with open(self.file.path, encoding="utf-8-sig") as stream:
                    json.load(stream)
        except json.JSONDecodeError as fault:
            near = fault.doc[max(fault.pos - 20, 0) : fault.pos + 20]
            return InputError(
                f"line {line + fault.lineno - 1:,} of {self.name} is not valid JSON, near "
                f"{near!r}: {fault.msg}. Correct or remove it."
            )
        except (RecursionError, ValueError):
            pass
        return super().damaged(error)


def _extraction(fields: Sequence[tuple[str, ...]]) -> tuple[str, Any, list[str]]:
    """DuckDB's function that takes these fields as texts, its argument, and SQL for each text."""
    ways = {keys[:depth] for keys in fields for depth in range(1, len(keys) + 1)}
    # A struct's names cannot be empty, or differ only in case.
    fit_a_struct = len({tuple(map(str.lower, way)) for way in ways if all(way)}) == len(ways)
    if len(fields) <= _MANY_FIELDS or not fit_a_struct:
        escaped = ([key.replace("~", "~0").replace("/", "~1") for key in keys] for keys in fields)
        texts = [f"cells[{at + 1}]" for at in range(len(fields))]
        return "json_extract_string", ["/" + "/".join(keys) for keys in escaped], texts
    structure: dict[str, Any] = {}
    for *outer, name in fields:
        reduce(lambda within, key: within.setdefault(key, {}), outer, structure)[name] = "VARCHAR"
    found = {leaf.keys[1:]: leaf.sql for leaf in leaves([("cells", structure)], _within)}
    return "json_transform", json.dumps(structure), [found[keys] for keys in fields]


def _within(type_: Any) -> Fields | None:
    return type_.items() if isinstance(type_, dict) else None


def _kind(type_: Any) -> Kind:
    return "list" if isinstance(type_, list) else "number" if type_ == "BOOLEAN" else "text"


def _rows_within(whole: Any) -> list[Any] | None:
    """The rows of `{"rows": [...]}`, of `{"y": [...]}` or of pandas' `{"y": {"0": ...}}`."""
    if not isinstance(whole, dict):
        return None
    lists = {key: value for key, value in whole.items() if isinstance(value, list)}
    tables = [rows for rows in lists.values() if rows and isinstance(rows[0], dict)]
    if tables:
        return tables[0] if len(tables) == 1 else None
    columns = {key: dict(enumerate(values)) for key, values in lists.items()}
    if not columns and all(isinstance(value, dict) for value in whole.values()):
        columns = whole
    rows = dict.fromkeys(row for column in columns.values() for row in column)
    return [{key: column.get(row) for key, column in columns.items()} for row in rows] or None
