"""Chosen rows, gathered a part at a time and written as CSV or Parquet."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from surescore.errors import InputError
from surescore.io.files.database import Database, outside_failure
from surescore.io.saving.merging import Column, merged
from surescore.io.saving.picking import ROW_GROUP, distinct_names
from surescore.io.tables import Source
from surescore.results.files import replacing

_NUMBER = r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?"
_NEGATIVE = r"^-[\d.,]+([eE][-+]?\d+)?$"
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


class Coded(NamedTuple):
    """A column of the chosen rows that is to be written: numbers, or the codes of `labels`."""

    key: str
    labels: Sequence[Any] | None = None


class Chosen:
    """Rows to write, with their `line0`, `line1` and so on in each source."""

    def __init__(self, database: Database) -> None:
        self._database, self._is_made = database, False
        database.connection.execute("SET threads = 1")  # Each would hold its own long texts.

    def add(self, columns: Mapping[str, Any]) -> None:
        self._database.connection.register("part", dict(columns))
        into = "INSERT INTO added" if self._is_made else "CREATE TABLE added AS"
        self._database.run(f"{into} FROM part")
        self._is_made = True

    def count(self, condition: str = "true") -> int:
        [(rows,)] = self._database.run(f"SELECT count(*) FROM added WHERE {condition}").fetchall()
        return int(rows)

    def write(
        self, path: Path, sources: Mapping[str, Source], added: Mapping[str, Coded], order: str
    ) -> None:
        labels = {key: list(map(str, own)) for key, own in added.values() if own is not None}
        first = [
            Column(name, f"(${key}::VARCHAR[])[{key}::INTEGER + 1]" if key in labels else key, True)
            for name, (key, _) in added.items()
        ]
        place = f"row_number() OVER (ORDER BY {order}) - 1 AS place"
        try:
            self._database.run(f"CREATE TABLE chosen AS SELECT *, {place} FROM added")
            self._copy(path, *merged(self._database, sources, first, labels))
        except duckdb.Error as error:
            cause = str(error).splitlines()[0].rpartition(": ")[2]
            is_memory = isinstance(error, duckdb.OutOfMemoryException)
            refusal = InputError(f"Cannot save to {str(path)!r}: {cause}.")
            raise (is_memory and outside_failure(error)) or refusal from error

    def _copy(self, path: Path, view: str, columns: Sequence[Column]) -> None:
        is_csv, cells = path.suffix.lower() == ".csv", {}
        described = self._database.run(f"DESCRIBE {view}").fetchall()
        names = (_quoted_if_formula(each.name) if is_csv else each.name for each in columns)
        for name, column, (cell, kind, *_) in zip(
            distinct_names(names), columns, described, strict=True
        ):
            if kind == "VARCHAR" and is_csv:
                cell = _as_text(cell)
            elif kind == "VARCHAR" and column.is_untyped:
                cell = self._typed(view, cell)
            cells[name.replace('"', '""')] = cell
        selected = ", ".join(f'{cell} AS "{name}"' for name, cell in cells.items())
        how = "csv, HEADER" if is_csv else f"parquet, ROW_GROUP_SIZE {ROW_GROUP}"
        with replacing(path) as temporary:
            copy = f"COPY (SELECT {selected} FROM {view}) TO $path"
            self._database.run(
                f"{copy} (FORMAT {how}, USE_TMP_FILE false)", {"path": str(temporary)}
            )

    def _typed(self, view: str, cell: str) -> str:
        """Text as the type that loses nothing of it, if there is one: 007 stays text."""
        losses = {
            kind: f"try_cast({cell} AS {kind})::VARCHAR IS DISTINCT FROM {cell}"
            for kind in ("BIGINT", "DATE", "TIMESTAMP")
        }
        losses["DOUBLE"] = f"NOT regexp_full_match({cell}, '{_NUMBER}')"
        for kind, is_lost in losses.items():
            if not self._database.run(f"SELECT 1 FROM {view} WHERE {is_lost} LIMIT 1").fetchall():
                return f"{cell}::{kind}"
        return cell


def _quoted_if_formula(name: str) -> str:
    return f"'{name}" if re.match(_FORMULA, name) else name


def _as_text(cell: str) -> str:
    """With a quote before what a spreadsheet would run as a formula."""
    is_formula = f"regexp_matches({cell}, '{_FORMULA}')"
    is_number = f"regexp_matches({cell}, '{_NEGATIVE}')"
    return f"if({is_formula} AND NOT {is_number}, '''' || {cell}, {cell})"
