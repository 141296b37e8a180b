"""The chosen rows in order, each beside the lines that it came from."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from surescore.io.files.database import Database
from surescore.io.saving.picking import Picked, picked, spooled, view_of
from surescore.io.tables import Source

_WIDE_ROW, _BATCH = 1000, 64 * 10**6
"""In bytes. DuckDB joins and sorts short rows beyond memory, but long texts only within it."""


class Column(NamedTuple):
    name: str
    sql: str
    is_untyped: bool = False
    """Whether its text may spell numbers."""


def merged(
    database: Database,
    sources: Mapping[str, Source],
    added: Sequence[Column],
    parameters: dict[str, Any],
) -> tuple[str, list[Column]]:
    """A view with the columns `c0`, `c1` and so on, from the table `chosen`.

    That has each row's `place`, and its `line0`, `line1` and so on in the sources.
    """
    tables = [source.table for source in sources.values()]
    scans = {}
    for table in dict.fromkeys(tables):  # The models of a long table share one scan.
        lines = [f"SELECT line{at} FROM chosen" for at, own in enumerate(tables) if own is table]
        scans[table] = picked(table, " UNION ALL ".join(lines), database)
    found = [scans[table] for table in tables]
    columns = [*added, *_columns(database, sources, found)]
    cells = ", ".join(f"{column.sql} AS c{at}" for at, column in enumerate(columns))

    [(rows,)] = database.run("SELECT count(*) FROM chosen").fetchall()
    size = sum(_size(database, scan.view) for scan in scans.values())
    step = max(rows * _BATCH // size if size > rows * _WIDE_ROW else rows, 1)
    batches = []
    for start in range(0, max(rows, 1), step):
        batch = f"chosen WHERE place >= {start} AND place < {start + step}"
        joined = _joined(found, batch, "*")
        batches.append(
            spooled(database, f"SELECT {cells} FROM {joined} ORDER BY place", parameters)
        )
    return view_of(database, batches), columns


def _size(database: Database, view: str) -> int:
    sums = database.run(f"SELECT sum(strlen(COLUMNS(*)::VARCHAR)) FROM {view}").fetchall()[0]
    return sum(filter(None, sums))


def _joined(found: Sequence[Picked], chosen: str, selected: str) -> str:
    joins = (
        f"LEFT JOIN (SELECT {selected} FROM {each.view} WHERE line IN (SELECT line{at} FROM "
        f"{chosen})) s{at} ON s{at}.line = line{at}"
        for at, each in enumerate(found)
    )
    return f"(FROM {chosen}) {' '.join(joins)}"


def _columns(
    database: Database, sources: Mapping[str, Source], found: Sequence[Picked]
) -> Iterator[Column]:
    """A column on which the sources agree comes once, and any other once for each."""
    holders: dict[str, dict[str, str]] = defaultdict(dict)
    for at, (key, source) in enumerate(sources.items()):
        for number, name in enumerate(found[at].names):
            if name not in source.hidden:
                holders[name][key] = f"s{at}.k{number}"
    cells = {name: ", ".join(held.values()) for name, held in holders.items()}
    hashes = _joined(found, "chosen", r"line, hash(COLUMNS('^k\d+$')::VARCHAR)")
    tests = ", ".join(f"bool_or(least({each}) <> greatest({each}))" for each in cells.values())
    [differs] = database.run(f"SELECT {tests} FROM {hashes}").fetchall()
    described = f"DESCRIBE SELECT {', '.join(cells.values())} FROM {_joined(found, 'chosen', '*')}"
    types = (kind for _, kind, *_ in database.run(described).fetchall())
    untyped = {name for each in found for name in each.untyped}
    for (name, held), is_own in zip(holders.items(), differs, strict=True):
        is_mixed = len({next(types) for _ in held}) > 1
        if len(held) > 1 and (is_own or any(name in sources[key].answers for key in held)):
            yield from (
                Column(f"{key}.{name}", cell, name in untyped) for key, cell in held.items()
            )
        else:
            texts = ", ".join(cell + "::VARCHAR" * is_mixed for cell in held.values())
            yield Column(name, f"coalesce({texts})", is_mixed or name in untyped)
