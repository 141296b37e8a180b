"""Chosen rows, set beside the lines that they came from and written as CSV or Parquet."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from surescore.errors import InputError
from surescore.io.files.database import Database
from surescore.io.saving.picking import Picked, distinct_names, picked
from surescore.io.tables import Source
from surescore.results.files import replacing

_NUMBER = r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?"
_NEGATIVE = r"^-[\d.,]+([eE][-+]?\d+)?$"
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


class Coded(NamedTuple):
    """A column of the chosen rows that is to be written: numbers, or the codes of `labels`."""

    key: str
    labels: Sequence[Any] | None = None


class _Column(NamedTuple):
    name: str
    sql: str
    is_untyped: bool = False


class Chosen:
    """Rows to write, gathered a part at a time, with `line0`, `line1` and so on for each source."""

    def __init__(self, database: Database) -> None:
        self._database, self._is_made = database, False

    def add(self, columns: Mapping[str, Any]) -> None:
        self._database.connection.register("part", dict(columns))
        into = "INSERT INTO chosen" if self._is_made else "CREATE TABLE chosen AS"
        self._database.run(f"{into} FROM part")
        self._is_made = True

    def count(self, condition: str = "true") -> int:
        return int(
            self._database.run(f"SELECT count(*) FROM chosen WHERE {condition}").fetchall()[0][0]
        )

    def write(
        self, path: Path, sources: Mapping[str, Source], added: Mapping[str, Coded], order: str
    ) -> None:
        try:
            self._write(path, sources, added, order)
        except duckdb.Error as error:
            cause = str(error).splitlines()[0].rpartition(": ")[2]
            raise InputError(f"Cannot save to {str(path)!r}: {cause}.") from error

    def _write(
        self, path: Path, sources: Mapping[str, Source], added: Mapping[str, Coded], order: str
    ) -> None:
        run, joined = self._database.run, "chosen"
        found: dict[int, Picked] = {}
        tables = [id(source.table) for source in sources.values()]
        for at, source in enumerate(sources.values()):
            if tables[at] not in found:  # The models of a long table share one scan.
                lines = [
                    f"SELECT line{i} FROM chosen" for i, t in enumerate(tables) if t == tables[at]
                ]
                found[tables[at]] = picked(source.table, " UNION ALL ".join(lines), self._database)
            joined += f" LEFT JOIN {found[tables[at]].table} s{at} ON s{at}.line = line{at}"
        parameters, columns = {}, []
        for name, (key, labels) in added.items():
            if labels is not None:
                parameters[key] = list(map(str, labels))
                key = f"(${key}::VARCHAR[])[{key}::INTEGER + 1]"
            columns.append(_Column(name, key, labels is not None))
        columns += self._merged(sources, [found[table] for table in tables], joined)
        cells = ", ".join(f"{column.sql} AS c{at}" for at, column in enumerate(columns))
        run(f"CREATE TABLE saved AS SELECT {cells} FROM {joined} ORDER BY {order}", parameters)
        names = [column.name for column in columns]
        texts = [kind == "VARCHAR" for _, kind, *_ in run("DESCRIBE saved").fetchall()]
        if is_csv := path.suffix.lower() == ".csv":
            names = [
                f"'{name}" if name.lstrip().startswith(tuple("=+-@")) else name for name in names
            ]
            values = [_as_text(f"c{at}") if text else f"c{at}" for at, text in enumerate(texts)]
        else:
            values = [
                self._typed(f"c{at}") if texts[at] and column.is_untyped else f"c{at}"
                for at, column in enumerate(columns)
            ]
        quoted = ('"' + name.replace('"', '""') + '"' for name in distinct_names(names))
        cells = ", ".join(f"{value} AS {name}" for value, name in zip(values, quoted, strict=True))
        how = "csv, HEADER" if is_csv else "parquet, ROW_GROUP_SIZE 16384"
        with replacing(path) as temporary:
            copy = f"COPY (SELECT {cells} FROM saved) TO $path (FORMAT {how}, USE_TMP_FILE false)"
            run(copy, {"path": str(temporary)})

    def _merged(
        self, sources: Mapping[str, Source], found: Sequence[Picked], joined: str
    ) -> Iterable[_Column]:
        """A column on which the sources agree comes once, and any other once for each."""
        holders: dict[str, dict[str, tuple[int, str]]] = {}
        for at, (key, source) in enumerate(sources.items()):
            for number, name in enumerate(found[at].names):
                if name not in source.hidden:
                    holders.setdefault(name, {})[key] = at, f"s{at}.k{number}"
        for name, held in holders.items():
            is_untyped = any(name in found[at].untyped for at, _ in held.values())
            cells = [cell for _, cell in held.values()]
            if len(held) == 1:
                yield _Column(name, cells[0], is_untyped)
                continue
            # Sources may differ in a column's type, and then its text is all that they share.
            types = self._database.run(
                f"DESCRIBE SELECT {', '.join(cells)} FROM {joined}"
            ).fetchall()
            is_mixed = len({kind for _, kind, *_ in types}) > 1
            first = f"coalesce({', '.join(cell + '::VARCHAR' * is_mixed for cell in cells)})"
            differs = " OR ".join(
                f"(s{at}.line NOTNULL AND {cell}::VARCHAR IS DISTINCT FROM {first}::VARCHAR)"
                for at, cell in held.values()
            )
            is_answer = any(name in sources[key].answers for key in held)
            if is_answer or self._any(joined, differs):
                yield from (
                    _Column(f"{key}.{name}", cell, is_untyped) for key, (_, cell) in held.items()
                )
            else:
                yield _Column(name, first, is_untyped or is_mixed)

    def _any(self, table: str, condition: str) -> bool:
        return bool(
            self._database.run(f"SELECT 1 FROM {table} WHERE {condition} LIMIT 1").fetchall()
        )

    def _typed(self, cell: str) -> str:
        """Text as the type that loses nothing of it, if there is one: 007 stays text."""
        for kind in ("BIGINT", "DATE", "TIMESTAMP"):
            if not self._any(
                "saved", f"try_cast({cell} AS {kind})::VARCHAR IS DISTINCT FROM {cell}"
            ):
                return f"{cell}::{kind}"
        other = f"NOT regexp_full_match({cell}, '{_NUMBER}')"
        return cell if self._any("saved", other) else f"{cell}::DOUBLE"


def _as_text(cell: str) -> str:
    """With a quote before what a spreadsheet would run as a formula."""
    is_formula = (
        f"regexp_matches({cell}, '{_FORMULA}') AND NOT regexp_matches({cell}, '{_NEGATIVE}')"
    )
    return f"if({is_formula}, '''' || {cell}, {cell})"
