"""The used columns of one file, or of several like files, a stretch of rows at a time."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import compress
from typing import Any

import duckdb
import numpy as np

from surescore.aliases import Ints, Label
from surescore.engines.budget import text_width
from surescore.io.columns.column import Origin
from surescore.io.files.fetching import Texts, fetched
from surescore.io.files.file_table import Cast, FileTable
from surescore.io.partitioned.table import Use


class Unread(Exception):
    """Carries DuckDB's error out of a thread, with the table that can explain it."""

    def __init__(self, table: FileTable, error: duckdb.Error) -> None:
        self.table, self.error = table, error


class _Uneven(Exception):
    """Each file spells its numbers in its own way."""


def readers_of(
    table: FileTable, at: Mapping[Use, int], on_disk: bool, only_sliced: Collection[str]
) -> list["FileReader"]:
    """One, unless some file of the table must be mended, blamed or parsed on its own."""
    try:
        return [FileReader(table, at, on_disk, only_sliced)]
    except (Unread, _Uneven):
        if not (pieces := table.pieces()):
            raise
    return [reader for piece in pieces for reader in readers_of(piece, at, on_disk, only_sliced)]


class FileReader:
    """Numbers are cast as they are scanned. A column that spells them is `spelled`, and text."""

    def __init__(
        self, table: FileTable, at: Mapping[Use, int], on_disk: bool, only_sliced: Collection[str]
    ) -> None:
        self.table, self.at, self._only_sliced = table, at, only_sliced
        self._labels, self._numbers = (
            [at for (role, _), at in at.items() if role == wanted] for wanted in ("label", "number")
        )
        table.check_roles(self._labels, self._numbers)
        self._known = {
            use: texts
            for use in at
            if use[0] == "label" and (texts := table.known_texts(at[use])) is not None
        }
        self._decoders = {use: table.decoder(at[use]) for use in at if use[0] == "label"}
        self.spelled: set[Use] = set()
        with self._reading():
            self._stage(on_disk)
            self.spelled = self._spelling_numbers()
            if self.spelled and table.pieces():
                raise _Uneven
            if self.spelled:
                self._stage(on_disk)
        self.rows = self._staged.rows

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            raise Unread(self.table, error) from error

    def _name(self, use: Use) -> str:
        return f"{use[0]}{self.at[use]}"

    def _stage(self, on_disk: bool) -> None:
        selected = {}
        for use, at in self.at.items():
            value: str | Cast = f"c{at}"
            if use[0] == "sample":
                value = f"if(c{at} IS NULL, NULL, hash(c{at}))"
            elif use in self._known:
                value = f"code{at}"
            elif use[0] == "number" and use not in self.spelled:
                value = self.table.as_number(at)
            elif use[0] == "label" and self.kind(use) == "list":
                value = self.table.as_json(at)
            elif use[0] == "label" and use[1] in self._only_sliced and self.table.is_timed(at):
                value = f"split_part(c{at}, ' ', 1)"
            selected[self._name(use)] = value
        self._staged = self.table.stage(selected, sorted(set(self.at.values())), on_disk)

    def _spelling_numbers(self) -> set[Use]:
        cast = [u for u in self.at if u[0] == "number" and self.kind(u) not in ("number", "list")]
        found = self._staged.largest(self.table.run, [f"isinf({self._name(u)})" for u in cast])
        return set(compress(cast, found))

    def kind(self, use: Use) -> str:
        return self.table.kinds[self.at[use]]

    def origin(self, use: Use) -> Origin:
        origin = Origin.named(self.table.columns[self.at[use]], self.table.place)
        if use[0] == "label":
            origin.typing, origin.levels = self.table.declared(self.at[use])
        return origin

    def has_values(self, use: Use) -> bool:
        with self._reading():
            return bool(self._staged.first(self.table.run, "1", f"{self._name(use)} NOTNULL"))

    def labels(self, use: Use, texts: Texts, untyped: Collection[str]) -> Sequence[Label | None]:
        """The `untyped` columns are left as text, for all the files together to type."""
        typed = self.kind(use) == "text" and use[1] not in untyped
        return texts.labels(typed, self._decoders[use])

    def width(self, uses: Sequence[Use]) -> int:
        """About how many numbers a row these columns hold."""
        lengths = [
            f"if(ltrim({name}) LIKE '[%', len(regexp_split_to_array({name}, '[,; ]+')), 1)"
            for name in map(self._name, self.spelled)
        ]
        with self._reading():
            spelled = sum(self._staged.largest(self.table.run, lengths))
            return spelled + sum(self._width(use) for use in uses if use not in self.spelled)

    def _width(self, use: Use) -> int:
        name, first = self._name(use), partial(self._staged.first, self.table.run)
        if use[0] == "number" and self.kind(use) == "list":
            found = first(f"len({name})", f"{name} NOTNULL")
            return int(found[0][0]) if found else 1
        if use[0] == "label" and self.kind(use) != "number" and use not in self._known:
            found = first(f"strlen({name})", f"{name} NOTNULL", 1000)
            return text_width(np.concatenate(found).mean() if found else 0)
        return 1

    def sample(self, use: Use, most: int) -> Ints:
        name = self._name(use)
        with self._reading():
            arrays = self._staged.first(self.table.run, name, f"{name} NOTNULL", most)
        return np.concatenate([np.zeros(0, np.uint64), *arrays])

    def check_rows(self) -> None:
        with self._reading():
            self.table.check_rows(self._staged, self._labels, self._numbers)

    def fetch(
        self, cursor: duckdb.DuckDBPyConnection, uses: list[Use], start: int, stop: int
    ) -> list[dict[Use, Any]]:
        """The rows in one chunk or a few, each column as `fetched` gives it."""
        texts = {
            self._name(use)
            for use in set(uses) - set(self._known)
            if use in self.spelled or (use[0] == "label" and self.kind(use) != "number")
        }
        lists = {self._name(use) for use in uses if self.kind(use) == "list"} - texts
        plain = sorted(set(map(self._name, uses)) - texts - lists)
        with self._reading():
            queries = self._staged.queries(start, stop)
            chunks = [fetched(cursor, query, plain, texts, lists) for query in queries]
        return [{use: self._cells(use, chunk) for use in uses} for chunk in chunks]

    def _cells(self, use: Use, chunk: dict[str, Any]) -> Any:
        cells = chunk[self._name(use)]
        return Texts(cells, self._known[use]) if use in self._known else cells
