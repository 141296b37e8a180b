"""A query's columns as NumPy arrays, without a Python object for every row where that can be."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import duckdb
import numpy as np

from surescore.aliases import Ints, Label
from surescore.inputs.coding import code_objects
from surescore.inputs.files.database import Query
from surescore.inputs.spelling import typed_from_text


class Texts(NamedTuple):
    codes: Ints
    texts: list[str | None]

    def each_once(self) -> "Texts":
        """Texts that hardly repeat come uncoded."""
        if len(self.texts) != len(self.codes):
            return self
        codes, texts = code_objects(self.texts)
        return Texts(codes.take(self.codes), list(texts))

    def labels(self, typed: bool) -> Sequence[Label | None]:
        """Blanks are missing. If `typed`, whole numbers become numbers."""
        if typed:
            return typed_from_text(self.texts)
        return [text if text and text.strip() else None for text in self.texts]


def fetched(
    cursor: duckdb.DuckDBPyConnection,
    query: Query,
    plain: Sequence[str],
    texts: Collection[str] = (),
    lists: Collection[str] = (),
) -> dict[str, Any]:
    """Columns by name: arrays, `Texts`, and for lists a matrix if they are even."""
    sql, parameters = query
    columns: dict[str, Any] = {}
    if plain:
        selected = f"SELECT {', '.join(plain)} FROM ({sql})"
        columns |= cursor.execute(selected, parameters).fetchnumpy()
    for name in texts:
        columns[name] = _coded(cursor, f"SELECT {name} AS cell FROM ({sql})", parameters)
    for name in lists:
        columns[name] = _lists(cursor, f"SELECT {name} AS cell FROM ({sql})", parameters)
    return columns


def _column(cursor: duckdb.DuckDBPyConnection, sql: str, parameters: Any = None) -> Any:
    (array,) = cursor.execute(sql, parameters).fetchnumpy().values()
    return array


def _coded(cursor: duckdb.DuckDBPyConnection, sql: str, parameters: dict[str, Any]) -> Texts:
    cursor.execute(f"CREATE OR REPLACE TEMP TABLE cells AS {sql}", parameters)
    survey = "SELECT count(*), approx_count_distinct(cell) FROM (FROM cells LIMIT 500000)"
    [(rows, distinct)] = cursor.execute(survey).fetchall()
    if distinct > max(rows // 4, 1000):  # coding ids would save nothing
        texts = _column(cursor, "FROM cells").tolist()
        coded = Texts(np.arange(len(texts)), texts)
    else:
        known = "SELECT DISTINCT cell FROM cells WHERE cell NOTNULL"
        cursor.execute(f"CREATE OR REPLACE TEMP TYPE texts AS ENUM ({known})")
        [(texts,)] = cursor.execute("SELECT enum_range(NULL::texts)").fetchall()
        code = f"coalesce(enum_code(cell::texts)::INTEGER, {len(texts)})"
        width = "UTINYINT" if len(texts) < 256 else "INTEGER"
        coded = Texts(_column(cursor, f"SELECT {code}::{width} FROM cells"), [*texts, None])
    cursor.execute("DROP TABLE cells")
    return coded


def _lists(cursor: duckdb.DuckDBPyConnection, sql: str, parameters: dict[str, Any]) -> Any:
    lengths = _column(cursor, f"SELECT coalesce(len(cell), -1)::INTEGER FROM ({sql})", parameters)
    present, width = lengths >= 0, int(lengths.max(initial=0))
    if width and (lengths[present] == width).all():
        items = _column(cursor, f"SELECT unnest(cell) FROM ({sql})", parameters)
        if items.dtype.kind in "fiub" and present.all():
            return items.reshape(-1, width)
        if items.dtype.kind in "fiub":
            matrix = np.full((len(lengths), width), np.nan)
            matrix[present] = np.ma.filled(items.astype(np.float64), np.nan).reshape(-1, width)
            return matrix
    return _column(cursor, sql, parameters)
