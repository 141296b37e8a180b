"""Tables, whatever holds them: finding columns by name, and reading several in one pass."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.errors import InputError
from surescore.io.columns.coding import chained_codes
from surescore.io.columns.column import AnyColumn, Column, LabelColumn, NumberColumn, Origin
from surescore.io.text.spelling import as_number
from surescore.messages import listing, option, suggestion

SAMPLE_ROWS = 100_000


@dataclass
class Loaded:
    """Columns by name."""

    labels: dict[str, LabelColumn] = field(default_factory=dict)
    numbers: dict[str, NumberColumn] = field(default_factory=dict)
    samples: dict[str, Ints] = field(default_factory=dict)
    """For the first `SAMPLE_ROWS` rows that have a value, integers that are equal where it is."""

    @property
    def columns(self) -> list[Column]:
        return [*self.labels.values(), *self.numbers.values()]


@lru_cache(4096)
def name_key(name: str) -> str:
    """Equal for `risk_new`, `Risk New` and `riskNew`."""
    return re.sub(r"[\s_#-]+", "", unicodedata.normalize("NFKC", name).casefold())


def _pattern_key(name: str) -> str:
    """As `name_key`, but `p_*` must not reach `price`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).casefold().strip("# "))


def names_matching(typed: str, names: Sequence[str]) -> list[str]:
    """The names that a name or a pattern with `*` means: as typed if any, else loosely."""
    for spell in (str, _pattern_key if "*" in typed else name_key):
        if found := [name for name in names if spell(name) == spell(typed)]:
            return found
        if "*" in typed:
            pattern = re.compile(".*".join(map(re.escape, re.split(r"\*+", spell(typed)))))
            if found := [name for name in names if name and pattern.fullmatch(spell(name))]:
                return found
    return []


def split_qualified(typed: str, tables: Collection[str]) -> tuple[str | None, str]:
    """The table that a name such as `solution.target` begins with, if any, and the rest."""
    table = max((name for name in tables if typed.startswith(f"{name}.")), key=len, default=None)
    return table, typed if table is None else typed[len(table) + 1 :]


class Header(ABC):
    """The names of a table's columns."""

    name: str
    columns: Sequence[str]
    paths: tuple[str, ...] = ()

    def matching(self, typed: str) -> list[str]:
        return names_matching(typed, self.columns) or self.fields_of(typed)

    def fields_of(self, typed: str) -> list[str]:
        """The columns, such as `scores.cat`, that were the fields of one nested column."""
        if "*" in typed or typed in self.columns or names_matching(typed, self.columns):
            return []
        return [name for name in self.columns if name.startswith(f"{typed}.")]

    def keep_empty_rows(self) -> None:
        """Have a text file's lines of empty cells read as rows, and not passed over as blank."""
        return

    def has(self, typed: str) -> bool:
        return bool(self.matching(typed))

    def find(self, typed: str, argument: str | None = None) -> str:
        """The one column that a name means."""
        if self.columns.count(typed) == 1:
            return typed
        found = names_matching(typed, self.columns)
        if not found:
            raise self.no_column(typed, argument)
        if len(found) > 1:
            raise InputError(
                f"{typed!r} could mean {len(found)} columns of {self.name}: {listing(found)}. "
                "Name exactly one, and rename any columns that share a name."
            )
        return found[0]

    def find_all(self, typed: str, taken: Collection[str] = ()) -> list[str]:
        """The columns that a name or a pattern means. A pattern passes over those `taken`."""
        if "*" not in typed:
            return self.fields_of(typed) or [self.find(typed)]
        found = [name for name in names_matching(typed, self.columns) if name not in taken]
        if not found:
            raise self.no_column(typed)
        return [self.find(name) for name in found]

    def no_column(self, typed: str, argument: str | None = None) -> InputError:
        names = [name for name in self.columns if name]
        mend = suggestion(typed, names)
        if argument and typed == argument:
            mend = f" Name the column with {option(argument)}."
        if len(self.paths) > 1 and self.has(typed.rpartition(".")[2]):
            mend = f" A file's name picks its column only if {option('id')} joins the files."
        if self.paths and any(as_number(name) is not None for name in names):
            mend += " The first row must hold the columns' names."
        return InputError(
            f"No column {listing([typed])} in {self.name}.{mend} "
            f"Its columns are {listing(names, 20) or 'none'}."
        )


class Table(Header):
    """Named columns, of which only those asked for are read."""

    numbers_beside = 0
    """How many numbers a row other tables will add to those read from this one."""
    only_sliced: Collection[str] = ()
    """The labels that only `by` uses, whose time of day is not needed."""

    beyond_memory = ""
    """Why its rows are never in memory and what to do about it, if that is known unread."""

    outcomes: Collection[str] = ()
    """The columns known to hold answers or their grades, whatever their names."""

    def heads(self, names: Sequence[str], rows: int) -> dict[str, Sequence[Any]]:
        """The first cells of these columns, where they can be had without reading the rest."""
        return {}

    def leading_numbers(self, name: str) -> Floats | None:
        """Likewise the numbers that a long column starts with. None if it holds other things."""
        return None

    def holds_records(self, name: str) -> bool:
        """Whether its type is a map or a list of records, which can be read only as labels."""
        return False

    @abstractmethod
    def read(
        self, labels: Collection[str], numbers: Collection[str], samples: Collection[str] = ()
    ) -> Loaded:
        """Read columns, named as in `columns`, each as its role demands."""


class Source(NamedTuple):
    """A table that rows came from, or one model's lines in it."""

    table: Table
    answers: Collection[str] = ()
    hidden: Collection[str] = ()
    """The column that only names the model."""


def chained(columns: Sequence[AnyColumn]) -> AnyColumn:
    """Columns of one kind, one below another."""
    if len(columns) == 1:
        return columns[0]
    origin = chained_origin([column.origin for column in columns], list(map(len, columns)))
    if isinstance(columns[0], LabelColumn):
        return LabelColumn(origin, *chained_codes((one.codes, one.values) for one in columns))
    return _chained_numbers(origin, columns)


def chained_origin(origins: Sequence[Origin], sizes: Sequence[int]) -> Origin:
    starts = np.cumsum([0, *sizes])
    places = [origin.place for origin in origins]

    def place(row: int) -> str:
        part = int(np.searchsorted(starts, row, side="right")) - 1
        return places[part](row - int(starts[part]))

    return replace(origins[0], place=place, index=None)


def _chained_numbers(origin: Origin, columns: Sequence[NumberColumn]) -> NumberColumn:
    columns = [column for column in columns if len(column)] or columns
    for column in columns:
        if column.values.shape[1:] != columns[0].values.shape[1:]:
            raise InputError(
                f"{column.origin.title} has another count of numbers at {column.origin.place(0)} "
                f"than at {columns[0].origin.place(0)}. Give every row the same length."
            )
    values = np.concatenate([column.values for column in columns])
    return NumberColumn(origin, values, columns[0].headers)
