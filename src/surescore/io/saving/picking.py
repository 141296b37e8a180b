"""Some lines of a table, with all their columns, as a view in DuckDB."""

import datetime
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

import msgspec
import narwhals
import numpy as np

from surescore.aliases import Ints
from surescore.engines.disk import scratch_folder
from surescore.engines.workspace import Workspace
from surescore.io.columns.containers import as_array
from surescore.io.columns.series import library_of
from surescore.io.files.database import Database, literal_path
from surescore.io.files.stack import FileStack
from surescore.io.frames import DictTable, reading
from surescore.io.tables import Table

ROW_GROUP = 4096
"""The rows of a Parquet file that are held at once. Few, as they may be long texts."""

_TYPES = {
    frozenset([bool]): "BOOLEAN",
    frozenset([float]): "DOUBLE",
    frozenset([int, float]): "DOUBLE",
    frozenset([datetime.date]): "DATE",
}


class Picked(NamedTuple):
    view: str
    """It has the column `line`, and the others as `k0`, `k1` and so on."""
    names: list[str]
    untyped: set[str]
    """The names of those whose text may spell numbers."""


def in_fixed_order(data: Any, workspace: Workspace) -> Any:
    """A lazy query may give its rows in another order each time, so it is run once and kept."""
    if isinstance(data, Mapping):
        return {name: in_fixed_order(each, workspace) for name, each in data.items()}
    if type(data).__module__.startswith("pyspark."):
        from surescore.io.spark.frames import SparkTable

        return SparkTable(data, "the data", workspace, keeps_rows=True)
    if type(data).__name__ == "DuckDBPyRelation":
        write = data.to_parquet
    elif narwhals.dependencies.is_polars_lazyframe(data) or library_of(data) in ("dask", "ibis"):
        write = narwhals.from_native(data).sink_parquet
    else:
        return data
    with reading("the data"):
        write(path := os.path.join(scratch_folder(workspace), "model.parquet"))
    return path


def picked(table: Table, lines: str, database: Database) -> Picked:
    """`lines` is a query for the numbers of the lines, from 0."""
    if isinstance(table, FileStack):
        return _from_files(table, lines, database)
    query = f"SELECT DISTINCT n::BIGINT AS line FROM ({lines}) t(n) WHERE NOT isnan(n) ORDER BY 1"
    numbers = np.asarray(database.run(query).fetchnumpy()["line"])
    with reading(table.name):
        columns = dict(_columns_at(table, numbers))
    types = {f"k{at}": _type_of(cells) for at, cells in enumerate(columns.values())}
    types = {"line": "BIGINT"} | types
    rows = zip(numbers.tolist(), *columns.values(), strict=True)
    encoder = msgspec.json.Encoder(enc_hook=_plain)
    with reading(table.name), open(path := database.scratch_path(), "wb") as file:
        file.writelines(encoder.encode(dict(zip(types, row, strict=True))) + b"\n" for row in rows)
    source = (
        "read_json($path, columns = $types, format = 'newline_delimited', "
        "hive_partitioning = false)"
    )
    parameters = {"path": literal_path(path), "types": types}
    view = view_of(database, [spooled(database, f"FROM {source}", parameters)])
    return Picked(view, list(columns), set())


def _from_files(table: FileStack, lines: str, database: Database) -> Picked:
    keys: dict[str, int] = {}
    untyped, pieces, start = set(), [], 0
    for file, size in table.scanned:
        names = distinct_names(file.columns)
        untyped |= {name for name, kind in zip(names, file.kinds, strict=True) if kind == "text"}
        cells = [f"c{at} AS k{keys.setdefault(name, len(keys))}" for at, name in enumerate(names)]
        scan, parameters = file.scan(range(len(names)))
        numbered = f"SELECT row_number() OVER () + {start - 1} AS line, {', '.join(cells)}"
        query = f"FROM ({numbered} FROM ({scan})) WHERE line IN ({lines})"
        pieces.append(spooled(database, query, parameters))
        start += size
    return Picked(view_of(database, pieces), list(keys), untyped)


def spooled(database: Database, query: str, parameters: Mapping[str, Any]) -> str:
    """The path of a scratch file that holds the query's rows."""
    path, how = database.scratch_path(), f"FORMAT parquet, ROW_GROUP_SIZE {ROW_GROUP}"
    database.run(f"COPY ({query}) TO $copy ({how})", {**parameters, "copy": path})
    return path


def view_of(database: Database, paths: Sequence[str]) -> str:
    files = database.connection.read_parquet(
        list(map(literal_path, paths)), union_by_name=True, hive_partitioning=False
    )
    files.create_view(name := database.table_name())
    return name


def distinct_names(names: Iterable[str]) -> list[str]:
    """With a number after any that repeats an earlier one, in whatever letter case."""
    taken: dict[str, str] = {}
    for name in names:
        own, numbers = name or "column", count(2)
        while own.casefold() in taken:
            own = f"{name or 'column'}_{next(numbers)}"
        taken[own.casefold()] = own
    return list(taken.values())


def _columns_at(table: Any, rows: Ints) -> Iterator[tuple[str, list[Any]]]:
    if not isinstance(table, DictTable):
        yield from table.rows_at(rows).items()
        return
    index = (
        narwhals.maybe_get_index(table.source)
        if isinstance(table.source, narwhals.DataFrame)
        else None
    )
    if index is not None and type(index).__name__ != "RangeIndex" and index.name not in table.keys:
        yield str(index.name or "index"), _cells_at(index, rows)
    for name, key in table.keys.items():
        yield name, _cells_at(table.fetch([key], ())[0], rows)


def _cells_at(column: Any, rows: Ints) -> list[Any]:
    series = narwhals.from_native(column, series_only=True, pass_through=True)
    if isinstance(series, narwhals.Series) and series.dtype != narwhals.Float32:
        series = series[rows]
        return [
            None if gap else cell
            for cell, gap in zip(series.to_list(), series.is_null().to_list(), strict=True)
        ]
    cells = as_array(column, "a column")[rows]
    if cells.dtype == np.float32:  # 0.7, and not 0.699999988079071
        cells = cells.astype(str).astype(float)
    if cells.dtype.kind == "M" and cells.dtype != "M8[D]":
        cells = cells.astype("M8[us]")
    return list(cells.tolist())


def _type_of(cells: Sequence[Any]) -> str:
    present = [
        cell.item() if isinstance(cell, np.generic) else cell for cell in cells if cell is not None
    ]
    types = frozenset(map(type, present))
    if types == {int} and max(map(abs, present)) < 2**63:
        return "BIGINT"
    if present and all(isinstance(cell, datetime.datetime) and not cell.tzinfo for cell in present):
        return "TIMESTAMP"
    return _TYPES.get(types, "VARCHAR")


def _plain(cell: Any) -> Any:
    return cell.tolist() if hasattr(cell, "tolist") else str(cell)
