"""A file's used columns, kept so that any stretch of rows is one query away."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from surescore.io.files.database import Database, Query, literal_path


class Staged(NamedTuple):
    rows: int
    queries: Callable[[int, int], list[Query]]
    """Those that give the rows from a start to a stop, one after another."""

    @classmethod
    def of(cls, database: Database, query: Query, on_disk: bool) -> "Staged":
        """Run the query once. Its rows keep their order, and get their numbers as `place`."""
        sql, parameters = query
        run = database.run
        if on_disk:
            path = database.scratch_path()
            options = "FORMAT parquet, WRITE_BLOOM_FILTER false, DICTIONARY_SIZE_LIMIT 2000"
            run(f"COPY ({sql}) TO $copy ({options})", {**parameters, "copy": path})
            return cls.in_file(database, path)
        table = database.table_name()
        [(rows,)] = run(f"CREATE TABLE {table} AS {sql}", parameters).fetchall()
        return cls(rows, _stretches(table, "rowid", {}, rows))

    @classmethod
    def in_file(cls, database: Database, path: str) -> "Staged":
        """A Parquet file of our own."""
        source, parameters = (
            "read_parquet($path, hive_partitioning = false)",
            {"path": literal_path(path)},
        )
        count = database.connection.execute(f"SELECT count(*) FROM {source}", parameters)
        [(rows,)] = count.fetchall()
        return cls(rows, _stretches(source, "file_row_number", parameters, rows))

    def first(
        self, run: Callable[..., Any], selected: str, condition: str, most: int = 1, **given: Any
    ) -> list[Any]:
        """Of the first rows that meet a condition, an array from each query that has some."""
        arrays = []
        for sql, parameters in self.queries(0, self.rows):
            query = f"SELECT {selected} FROM ({sql}) WHERE {condition} LIMIT {most}"
            (array,) = run(query, parameters | given).fetchnumpy().values()
            arrays += [array] if len(array) else []
            if not (most := most - len(array)):
                break
        return arrays

    def largest(self, run: Callable[..., Any], values: Sequence[str]) -> list[int]:
        """The most that each of these counts or conditions reaches, all in one pass."""
        found = [[0] * len(values)]
        selected = ", ".join(f"max({value})" for value in values)
        for sql, parameters in self.queries(0, self.rows) if values else ():
            found += run(f"SELECT {selected} FROM ({sql})", parameters).fetchall()
        return [max(int(one or 0) for one in own) for own in zip(*found, strict=True)]


def _stretches(
    source: str, number: str, parameters: dict[str, Any], rows: int
) -> Callable[[int, int], list[Query]]:
    def queries(start: int, stop: int) -> list[Query]:
        within = f"{number} >= {start} AND {number} < {stop}" if start or stop < rows else "true"
        return [(f"SELECT *, {number} AS place FROM {source} WHERE {within}", parameters)]

    return queries
