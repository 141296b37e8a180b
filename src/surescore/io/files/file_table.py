"""What all file formats share: one pass through DuckDB, casting each column by its role."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from surescore.aliases import Label
from surescore.errors import InputError
from surescore.io.columns.column import Typing
from surescore.io.files.database import File, Query, outside_failure
from surescore.io.files.staging import Staged
from surescore.io.tables import Header

Kind = Literal["text", "string", "number", "list"]
"""What a column holds. "text" is untyped, as in a CSV; "string" is typed as text."""
_INF = "'inf'::DOUBLE"
_MANY_CASTS = 100
"""Planning a cast takes as long as running it on 5,000 cells, so more are planned as one."""


class Cast(NamedTuple):
    """SQL for text as a number. Infinity marks text that is no plain number, for a second look."""

    cell: str
    decimal_comma: bool

    def __str__(self) -> str:
        cell = self.cell
        text = f"translate({cell}, ',.', '.?')" if self.decimal_comma else cell
        other = f"if(trim({cell}) NOT IN ('', 'NA', 'null', 'NULL', 'None'), {_INF}, 'nan'::DOUBLE)"
        # DuckDB would read 0_5 as 5.
        return f"if(contains({cell}, '_'), {_INF}, coalesce(try_cast({text} AS DOUBLE), {other}))"


Selected = Mapping[str, str | Cast]
"""Expressions of a scan's columns, by the name that they are to have."""


class FileTable(Header):
    """A file that DuckDB scans. A format supplies the scan and the places of its rows."""

    kinds: Sequence[Kind]
    decimal_comma = False

    def __init__(self, file: File) -> None:
        self.file = file
        self.name = file.name
        self.run = file.database.run

    @abstractmethod
    def scan(self, positions: Sequence[int]) -> Query:
        """A query that gives these columns as `c<position>`, and its parameters."""

    @abstractmethod
    def place(self, row: int) -> str:
        """Where a row is, as the user would look for it."""

    def sources(self, rows: int) -> list[tuple[str, int]]:
        """The files that hold the table's `rows`, each with how many of them."""
        return [(self.name, rows)]

    def pieces(self) -> Sequence["FileTable"]:
        """Shorter tables to read in its place, if one of its files needs a reading of its own."""
        return []

    def declared(self, at: int) -> tuple[Typing, Sequence[Label]]:
        """What the format says of a column of labels: an `Origin`'s `typing` and `levels`."""
        if self.kinds[at] == "list":
            return "nested", ()
        return "untyped" if self.kinds[at] == "text" else "plain", ()

    def holds_records(self, at: int) -> bool:
        return False

    def decoder(self, at: int) -> Callable[[str], Any] | None:
        """For labels that the scan can hand over only as text, the way back to their values."""
        return None

    def is_timed(self, at: int) -> bool:
        """Whether the format marks this column as dates with a time of day."""
        return False

    def known_texts(self, at: int) -> list[str | None] | None:
        """A column's texts, if they are known unread. `scan` then also gives `code<position>`."""
        return None

    def damaged(self, error: Exception) -> InputError:
        return unreadable(self.file, error)

    @abstractmethod
    def rows_at_most(self, enough: int) -> int:
        """Without parsing the file, and counting no further than `enough`."""

    def stage(self, selected: Selected, positions: Sequence[int], on_disk: bool) -> Staged:
        return Staged.of(self.file.database, selecting(selected, self.scan(positions)), on_disk)

    def check_roles(self, labels: Sequence[int], numbers: Sequence[int]) -> None:
        """Refuse columns that cannot be read like this."""

    def check_rows(self, staged: Staged, labels: Sequence[int], numbers: Sequence[int]) -> None:
        """Refuse rows that are no data. `staged` has the columns `label<position>`."""

    def as_json(self, at: int) -> str:
        """A column of lists as text."""
        return f"to_json(c{at})::VARCHAR"

    def as_number(self, at: int) -> str | Cast:
        if self.kinds[at] in ("number", "list"):
            return f"c{at}"
        return Cast(f"c{at}", self.decimal_comma)


def selecting(selected: Selected, query: Query) -> Query:
    sql, parameters = query
    casts = {name: value for name, value in selected.items() if isinstance(value, Cast)}
    if len(casts) > _MANY_CASTS:
        cells = ", ".join(cast.cell for cast in casts.values())
        each = next(iter(casts.values()))._replace(cell="cell")
        sql = f"SELECT *, list_transform([{cells}], lambda cell: {each}) AS numbers FROM ({sql})"
        selected = {**selected, **{name: f"numbers[{at}]" for at, name in enumerate(casts, 1)}}
    columns = ", ".join(f"{value} AS {name}" for name, value in selected.items())
    return f"SELECT {columns} FROM ({sql})", parameters


def unreadable(file: File, error: Exception) -> InputError:
    if isinstance(failure := outside_failure(error), InputError):
        return failure
    cause = str(error).splitlines()[0].split("Error: ")[-1].replace(file.path, file.name)
    return InputError(f"{file.name} cannot be read: {cause[:300]}. Write or copy it again.")
