"""A query's columns as NumPy arrays, without a Python object for every row where that can be."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import duckdb
import numpy as np

from surescore.aliases import Ints, Label
from surescore.io.columns.cells import plain_label
from surescore.io.columns.coding import code_objects
from surescore.io.columns.containers import with_nan
from surescore.io.files.database import Query
from surescore.io.text.spelling import typed_from_text

_HEAD, _FEW = 10_000, 12
"""If the first rows show only a few texts, one scan looks for just those."""


class Texts(NamedTuple):
    codes: Ints
    texts: list[str | None]

    def each_once(self) -> "Texts":
        """Texts that hardly repeat come uncoded."""
        if len(self.texts) != len(self.codes):
            return self
        codes, texts = code_objects(self.texts)
        return Texts(codes.take(self.codes), list(texts))

    def labels(
        self, typed: bool = False, decode: Callable[[str], Any] | None = None
    ) -> Sequence[Label | None]:
        """Blanks are missing. If `typed`, whole numbers become numbers."""
        if decode:
            return [plain_label(text and decode(text), "") for text in self.texts]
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
        columns |= _arrays(cursor, selected, parameters)
    heads = f"SELECT {', '.join(texts)} FROM ({sql}) LIMIT {_HEAD}"
    for name, cells in _arrays(cursor, heads, parameters).items() if texts else ():
        head = Texts(np.arange(len(cells)), cells.tolist()).each_once()
        rest = f"SELECT {name} AS cell FROM ({sql})"
        columns[name] = head if len(cells) < _HEAD else _coded(cursor, rest, parameters, head)
    for name in lists:
        columns[name] = _lists(cursor, f"SELECT {name} AS cell FROM ({sql})", parameters)
    return columns


def _arrays(cursor: duckdb.DuckDBPyConnection, sql: str, parameters: Any) -> dict[str, Any]:
    # A relation makes each array once, where `execute` would grow it step by step.
    return cursor.sql(sql, params=parameters).fetchnumpy()


def _column(cursor: duckdb.DuckDBPyConnection, sql: str, parameters: Any = None) -> Any:
    (array,) = _arrays(cursor, sql, parameters).values()
    return array


def _coded(
    cursor: duckdb.DuckDBPyConnection, sql: str, parameters: dict[str, Any], head: Texts
) -> Texts:
    texts: list[str | None] = [text for text in head.texts if text is not None]
    if len(texts) > _HEAD // 2:  # coding ids would save nothing
        texts = _column(cursor, sql, parameters).tolist()
        return Texts(np.arange(len(texts)), texts)
    if len(texts) <= _FEW:
        given = {f"text{code}": text for code, text in enumerate(texts, 1)}
        cases = " ".join(f"WHEN cell = ${name} THEN {at}" for at, name in enumerate(given, 1))
        query = f"SELECT CASE {cases} WHEN cell ISNULL THEN 0 ELSE 255 END::UTINYINT FROM ({sql})"
        codes = _column(cursor, query, parameters | given)
        if codes.max(initial=0) < 255:
            return Texts(codes, [None, *texts])
    known = f"SELECT DISTINCT cell FROM ({sql}) WHERE cell NOTNULL"
    cursor.execute(f"CREATE OR REPLACE TEMP TYPE texts AS ENUM ({known})", parameters)
    [(texts,)] = cursor.execute("SELECT enum_range(NULL::texts)").fetchall()
    code = f"coalesce(enum_code(cell::texts)::INTEGER, {len(texts)})"
    width = "UTINYINT" if len(texts) < 256 else "INTEGER"
    return Texts(
        _column(cursor, f"SELECT {code}::{width} FROM ({sql})", parameters), [*texts, None]
    )


def _lists(cursor: duckdb.DuckDBPyConnection, sql: str, parameters: dict[str, Any]) -> Any:
    lengths = _column(cursor, f"SELECT coalesce(len(cell), -1)::INTEGER FROM ({sql})", parameters)
    present, width = lengths >= 0, int(lengths.max(initial=0))
    if width and (lengths[present] == width).all():
        items = _column(cursor, f"SELECT unnest(cell) FROM ({sql})", parameters)
        if items.dtype.kind in "fiub" and present.all():
            return items.reshape(-1, width)
        if items.dtype.kind in "fiub":
            items = with_nan(items)
            matrix = np.full((len(lengths), width), np.nan, items.dtype)
            matrix[present] = items.reshape(-1, width)
            return matrix
    return _column(cursor, sql, parameters)
