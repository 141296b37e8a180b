"""What all file formats share: one pass through DuckDB, casting each column by its role."""

import glob
import os
import tempfile
from abc import abstractmethod
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from itertools import count
from typing import Any, Literal, NamedTuple

import duckdb
import numpy as np

from surescore.aliases import Ints
from surescore.errors import InputError
from surescore.inputs.column import LabelColumn, NumberColumn, Origin
from surescore.inputs.containers import label_column, number_column
from surescore.inputs.number_text import parse_numbers
from surescore.inputs.spelling import typed_from_text
from surescore.inputs.tables import SAMPLE_ROWS, Loaded, Table
from surescore.messages import option

MAX_LINE = 16 * 2**20

Kind = Literal["text", "string", "number", "list"]
"""What a column holds. "text" is untyped, as in a CSV; "string" is typed as text."""
Query = tuple[str, dict[str, Any]]


class Database:
    """A private DuckDB that cannot fetch extensions, and a scratch folder."""

    def __init__(self, stack: ExitStack) -> None:
        self.stack = stack
        self._folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="surescore-"))
        self._numbers = count()
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": self.scratch_path(),
        }
        self.connection = stack.enter_context(duckdb.connect(config=config))
        self.connection.execute("SET enable_progress_bar = false")

    def scratch_path(self) -> str:
        return os.path.join(self._folder, str(next(self._numbers)))


class File(NamedTuple):
    name: str
    """As the user knows it."""
    path: str
    """Where it can be read, which may be a converted copy."""
    database: Database

    @property
    def literal_path(self) -> str:
        """DuckDB takes every path for a glob, and for UTF-8 whatever the locale."""
        return glob.escape(os.fsencode(self.path).decode(errors="replace"))


class FileTable(Table):
    """A file that DuckDB scans. A format supplies the scan and the places of its rows."""

    kinds: Sequence[Kind]
    decimal_comma = False

    def __init__(self, file: File) -> None:
        self.file = file
        self.name = file.name
        self.run = file.database.connection.execute

    @abstractmethod
    def scan(self, positions: Sequence[int]) -> Query:
        """A query that gives these columns as `c<position>`, and its parameters."""

    @abstractmethod
    def place(self, row: int) -> str:
        """Where a row is, as the user would look for it."""

    def is_quoted(self, at: int) -> bool:
        """Whether the format marks this column as text, even where it spells numbers."""
        return False

    def damaged(self, error: Exception) -> InputError:
        cause = str(error).splitlines()[0].split("Error: ")[-1].replace(self.file.path, self.name)
        return InputError(f"{self.name} cannot be read: {cause[:300]}. Write or copy it again.")

    def read(
        self, labels: Collection[str], numbers: Collection[str], samples: Collection[str] = ()
    ) -> Loaded:
        at = {name: self.columns.index(name) for name in (*labels, *numbers, *samples)}
        if lists := [name for name in labels if self.kinds[at[name]] == "list"]:
            raise InputError(
                f"column {lists[0]!r} of {self.name} holds lists, but needs one label a row. "
                f"Pass class probabilities as {option('y_score')}."
            )
        selected = [f"c{at[name]} AS label{at[name]}" for name in set(labels)]
        selected += [f"{self.as_number(at[name])} AS number{at[name]}" for name in set(numbers)]
        selected += [
            f"if(c{at[n]} IS NULL, NULL, hash(c{at[n]})) AS sample{at[n]}" for n in samples
        ]
        try:
            self.load(selected, sorted(set(at.values())))
            loaded = Loaded({name: self._labels(at[name]) for name in labels})
            for name in samples:
                column = f"sample{at[name]}"
                query = f"SELECT {column} FROM loaded WHERE {column} NOTNULL LIMIT {SAMPLE_ROWS}"
                loaded.samples[name] = self._fetch(query)
            loaded.numbers = self._numbers({name: at[name] for name in numbers})
        except duckdb.OutOfMemoryException as error:
            raise MemoryError(f"{self.name} does not fit in memory.") from error
        except duckdb.Error as error:
            raise self.damaged(error) from error
        return loaded

    def load(self, selected: Sequence[str], positions: Sequence[int]) -> None:
        """Fill the table `loaded`, which keeps the file's order."""
        scan, parameters = self.scan(positions)
        columns = ", ".join(selected)
        self.run(
            f"CREATE OR REPLACE TEMP TABLE loaded AS SELECT {columns} FROM ({scan})", parameters
        )

    def _origin(self, at: int) -> Origin:
        return Origin(f"column {self.columns[at]!r}", self.columns[at], self.place)

    def _fetch(self, query: str) -> Any:
        (array,) = self.run(query).fetchnumpy().values()
        return array

    def as_number(self, at: int) -> str:
        if self.kinds[at] in ("number", "list"):
            return f"c{at}"
        text = f"translate(c{at}, ',.', '.?')" if self.decimal_comma else f"c{at}"
        # Infinity marks text that is no plain number, for a second look.
        return f"if(c{at} IS NULL, 'nan', coalesce(try_cast({text} AS DOUBLE), 'inf'))"

    def _labels(self, at: int) -> LabelColumn:
        origin = self._origin(at)
        if self.kinds[at] == "number":
            return label_column(self._fetch(f"SELECT label{at} FROM loaded"), origin)
        codes, texts = self._coded(f"label{at}")
        if self.kinds[at] == "text":
            origin.typing = "plain" if self.is_quoted(at) else "untyped"
            return LabelColumn(origin, codes, typed_from_text(texts))
        return LabelColumn(
            origin, codes, [text if text and text.strip() else None for text in texts]
        )

    def _coded(self, column: str) -> tuple[Ints, list[str | None]]:
        """Codes and distinct texts, without a Python string for every row."""
        distinct = f"SELECT DISTINCT {column} FROM loaded WHERE {column} NOTNULL"
        self.run(f"CREATE OR REPLACE TEMP TYPE texts AS ENUM ({distinct})")
        [(texts,)] = self.run("SELECT enum_range(NULL::texts)").fetchall()
        code = f"coalesce(enum_code({column}::texts)::INTEGER, {len(texts)})"
        width = "UTINYINT" if len(texts) < 256 else "INTEGER"
        return self._fetch(f"SELECT {code}::{width} FROM loaded"), [*texts, None]

    def _numbers(self, at: dict[str, int]) -> dict[str, NumberColumn]:
        if not at:
            return {}
        selected = ", ".join(f"number{position}" for position in at.values())
        arrays = self.run(f"SELECT {selected} FROM loaded").fetchnumpy()
        columns, spelled = {}, {}
        for name, position in at.items():
            values = np.asanyarray(arrays[f"number{position}"])
            if self.kinds[position] in ("text", "string") and np.isinf(values).any():
                spelled[name] = position
            else:
                columns[name] = number_column(values, self._origin(position))
        if spelled:
            self.load([f"c{position}" for position in spelled.values()], list(spelled.values()))
        for name, position in spelled.items():
            origin = self._origin(position)
            values = parse_numbers(origin, *self._coded(f"c{position}"), self.decimal_comma)
            columns[name] = number_column(values, origin)
        return columns
