"""Long tables, in which a column says whose answer each row holds."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

import numpy as np

from surescore.aliases import Bools
from surescore.engines.order import first_true
from surescore.engines.partitioned import shaped_like
from surescore.errors import InputError
from surescore.inputs.design.categories import category_table
from surescore.inputs.design.rows import require_filled
from surescore.inputs.join.ids import fingerprints
from surescore.inputs.join.names import Qualified
from surescore.inputs.request import MAX_MODELS, Request
from surescore.io.columns.column import LabelColumn
from surescore.io.columns.rowwise import looked_up, rows_at, tallied
from surescore.io.tables import Table
from surescore.io.text.spelling import in_order
from surescore.messages import joined, listing, option

_MOST_COLUMNS, _LONGEST_CELL = 40, 100
"""Of the columns that are read only to explain a repeated id. Free text explains nothing."""
_FEW_VALUES = 20
_MEANINGS = {"model": "different models", "run": "training runs", "attempt": "repeated tries"}


def with_long_files_stacked(tables: Mapping[str, Table], request: Request) -> Mapping[str, Table]:
    """Files that hold answers and name their model, or else their run, are parts of one table."""
    headers = [Qualified(name, tables) for name in tables if tables[name].paths]
    role = "model" if "model" in request.labels else "run"
    own = ((header.key, header.own_request(request)[0]) for header in headers)
    names = [name for name, held in own if held.models and role in held.labels]
    if len(names) < 2:
        return tables
    from surescore.io.files.stack import FileStack  # imports DuckDB

    parts = {name: table for name in names if isinstance(table := tables[name], FileStack)}
    if len(parts) < 2:
        return tables
    (first, table), *_ = parts.items()
    whole = FileStack([file for part in parts.values() for file in part.files], table.workspace)
    whole.paths = tuple(path for part in parts.values() for path in part.paths)
    return {first: whole, **{name: table for name, table in tables.items() if name not in parts}}


def rows_of_each(column: LabelColumn, kept: Bools | None, argument: str) -> dict[str, Bools]:
    """The rows of each value that a kept row has: in the type's order, else as they first come."""
    require_filled(column, among=kept)
    table, names = category_table(column)
    codes = looked_up(table, column.codes)
    used = tallied(codes, len(names), None if kept is None else kept.astype(float)).nonzero()[0]
    if len(used) > MAX_MODELS:
        raise InputError(
            f"{column.origin.title} holds {len(used):,} values, such as {listing(names[:3])}, and "
            f"the limit for {option(argument)} is {MAX_MODELS}. Is it the right column?"
        )
    rows = {str(names[code]): shaped_like(codes == code, (len(column),)) for code in used.tolist()}
    if column.origin.levels:
        return rows
    return dict(sorted(rows.items(), key=lambda each: first_true(each[1])))


def telling_apart(table: Table, lines: Sequence[int], used: Collection[str]) -> list[LabelColumn]:
    """The other columns in which these lines differ, the likeliest cause first."""
    names = [name for name in table.columns if name not in used and table.columns.count(name) == 1]
    heads = table.heads(names, 10)
    names = [n for n in names if all(len(str(cell)) <= _LONGEST_CELL for cell in heads.get(n, ()))]
    names = [*names[:_MOST_COLUMNS], *(["_file"] if len(table.paths) > 1 else [])]
    differing = [
        column
        for column in _read_what_can_be(table, names)
        if len(np.unique(rows_at(fingerprints(column), lines))) > 1
    ]
    if any(column.origin.name != "_file" for column in differing):
        differing = [column for column in differing if column.origin.name != "_file"]

    def unlikeliness(column: LabelColumn) -> tuple[bool, int]:
        """A seed or a filter has a value for each line and few more, as a grade seldom does."""
        values, here = column.count_distinct(), np.unique(rows_at(fingerprints(column), lines))
        return len(here) < len(lines) or values > _FEW_VALUES, values

    return sorted(differing, key=unlikeliness)


def _read_what_can_be(table: Table, names: Sequence[str]) -> list[LabelColumn]:
    """An unused column may hold anything, so a read that fails is tried again in halves."""
    with suppress(InputError, TypeError, IndexError):
        return list(table.read(names, []).labels.values()) if names else []
    halves = (names[: len(names) // 2], names[len(names) // 2 :]) if len(names) > 1 else ()
    return [column for half in halves for column in _read_what_can_be(table, half)]


def repeat_refusal(what: str, columns: Sequence[LabelColumn], roles: Collection[str]) -> InputError:
    """`what` says which id repeats, and where. `roles` are the arguments still unused."""
    first, *others = columns
    shown = [first, *(column for column in others[:2] if column.count_distinct() <= _FEW_VALUES)]
    values = {str(column.origin.name): in_order(column.sample()) for column in shown}
    name, (value, *_) = next(iter(values.items()))
    differences = joined([f"{each!r} (with {listing(held)})" for each, held in values.items()])
    mends = [f" If they are {_MEANINGS[role]}, give {option(role, name)}." for role in roles]
    return InputError(
        f"{what} They differ in {differences}. To keep one, choose as in "
        f"{option('where', f'{name}=={value}')}. If they are different items, add the column to "
        f"{option('id')}.{''.join(mends)}"
    )
