"""From an argument, be it an array, a name or a pattern, to its column."""

from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from surescore.aliases import Bools
from surescore.engines.partitioned import is_partitioned, map_partitions, shaped_like
from surescore.errors import InputError
from surescore.inputs.design.rows import check_aligned, require_single
from surescore.inputs.design.selection import numbers_where, rows_where
from surescore.inputs.design.units import id_like, repeated_ids
from surescore.inputs.partitioned.layout import cut_like
from surescore.inputs.request import Request, check_distinct, names_in
from surescore.io.columns.column import AnyColumn, LabelColumn, NumberColumn, Origin, both_bounds
from surescore.io.columns.containers import holds_lists, label_column, number_column
from surescore.io.columns.rowwise import rows_at
from surescore.io.partitioned.labels import stand_in
from surescore.io.partitioned.nested import keyed_numbers, record_numbers, struct_numbers
from surescore.io.tables import SAMPLE_ROWS, Loaded, Table
from surescore.messages import Note, listing, option


class Fetcher:
    """Turns arguments into columns. The names among them are read from the table in one pass."""

    def __init__(self, table: Table | None) -> None:
        self.table = table
        self.taken: Collection[str] = ()
        self.matches: dict[str, list[str]] = {}
        self.kept: Bools | None = None
        """The rows that meet `where`, if it was given."""
        self._unparsed: list[str] = []

    def load(
        self, labels: Sequence[tuple[str, Any]], numbers: Sequence[Any], check_ids: bool
    ) -> None:
        """Read every column named, and the start of any unused ones that look like ids."""
        if (table := self.table) is None:
            return
        named = [
            table.find(spec, argument.partition(":")[0])
            for argument, spec in labels
            if isinstance(spec, str)
        ]
        typed = [name for spec in numbers for name in names_in(spec) or ()]
        self.taken = {*named, *(table.find(name) for name in typed if _is_one(name, table))}
        found = {pattern: table.find_all(pattern, self.taken) for pattern in typed}
        pairs = {name: pair for name in typed if (pair := _label_and_score(name, table))}
        named += [field for pair in pairs.values() for field in pair]
        measured = [name for one, names in found.items() if one not in pairs for name in names]
        self.matches = _narrowest_first(found)
        ids = id_like(table, {*named, *measured}) if check_ids else []
        whole = [spec for key, spec in labels if isinstance(spec, str) and key[:3] != "by:"]
        table.only_sliced = set(named) - set(map(table.find, whole))
        self.loaded = Loaded()
        records = list(filter(table.holds_records, measured))
        named, measured = named + records, [name for name in measured if name not in records]
        while (named or measured) and not self.loaded.columns:
            try:
                self.loaded = table.read([*named, *self._unparsed], measured, ids)
            except InputError as error:
                # What is no number may be in a row that is left out, so `select` parses these.
                unread = [name for name in measured if f"column {name!r}" in str(error)]
                if not (unread and any(key.startswith("where:") for key, _ in labels)):
                    raise _naming_the_pattern(error, unread, found) from error.__cause__
                self._unparsed += unread
                measured = [name for name in measured if name not in unread]
        self.loaded.numbers |= {name: keyed_numbers(self.loaded.labels[name]) for name in records}
        for name, pair in pairs.items():
            self.loaded.numbers[name] = record_numbers(name, *(self.loaded.labels[f] for f in pair))

    def select(self, where: Mapping[str, Any], request: Request) -> list[Note]:
        """Find the rows that meet these conditions, and note an unused id that repeats in them."""
        notes: list[Note] = []
        if where:
            columns = {key: self.labels(spec, option("where")) for key, spec in where.items()}
            self.where = next(iter(columns.values()))
            self.kept = kept = rows_where(columns, request, notes)
        if self.table is None:
            return notes
        if where:
            for name in self._unparsed:
                check_aligned([self.loaded.labels[name], self.where])
                self.loaded.numbers[name] = numbers_where(self.loaded.labels[name], kept)
            # A sample that skipped empty cells no longer lines up with the rows.
            head = (
                rows_at(kept, np.arange(min(len(kept), SAMPLE_ROWS))) if self.loaded.samples else ()
            )
            samples = self.loaded.samples.items()
            self.loaded.samples = {name: s[head] for name, s in samples if len(s) == len(head)}
        return notes + repeated_ids(self.loaded)

    def columns_named(self, spec: Any) -> set[str]:
        """The table's columns that an argument stands for, once they are loaded."""
        if isinstance(spec, Mapping):
            return {name for each in spec.values() for name in self.columns_named(each)}
        if self.table is None or not (typed := names_in(spec)):
            return set()
        if isinstance(spec, str) and spec not in self.matches:
            return {self.table.find(spec)}
        return {name for one in typed for name in self.matches.get(one, ())}

    def labels(self, spec: Any, title: str, nested: bool = False) -> LabelColumn:
        """Only if `nested` may its cells be lists, sets or dicts."""
        if self.table is None:
            return label_column(spec, Origin(title), nested=nested)
        if isinstance(spec, str):
            column = self.loaded.labels[self.table.find(spec)]
            if column.origin.typing == "nested" and not nested:
                raise holds_lists(column.origin.title)
            return column
        names = names_in(spec)
        if names and len(set(names)) == len(names) and set(names) <= set(self.table.columns):
            raise InputError(
                f"{title} takes one column, but got the list {listing(names)}. Pass one name; "
                "to judge several models, use compare."
            )
        return self._beside_table(label_column(spec, Origin(title), nested=nested))

    def numbers(self, spec: Any, title: str) -> NumberColumn:
        if self.table is not None and (typed := names_in(spec)):
            own = {one: [one] for one in typed if _label_and_score(one, self.table)}
            names = [name for one in typed for name in own.get(one) or self.matches[one]]
            check_distinct(names)
            columns = {name: self.loaded.numbers[name] for name in names}
            if len(typed) == 1 and not own and self.table.fields_of(typed[0]):
                return struct_numbers(typed[0], {n: require_single(c) for n, c in columns.items()})
            return side_by_side(columns, title)
        if type(spec) is not np.ndarray and isinstance(spec, Mapping) and spec:
            columns = {
                str(key): self.numbers(one, f"{title}[{key!r}]") for key, one in spec.items()
            }
            return side_by_side(columns, title)
        try:
            return self._beside_table(number_column(spec, Origin(title)))
        except InputError:
            if self.kept is None or getattr(spec, "ndim", 1) != 1:
                raise
        check_aligned([column := self.labels(spec, title), self.where])
        return numbers_where(column, self.kept)

    def _beside_table(self, column: AnyColumn) -> AnyColumn:
        """An array follows the table's columns into parts."""
        read = () if self.table is None else self.loaded.columns
        return cut_like(column, read[0]) if read and is_partitioned(stand_in(read[0])) else column

    def marks(self, spec: Any, title: str) -> NumberColumn:
        try:
            return self.numbers(spec, title)
        except InputError as error:
            raise InputError(
                f"{error} With several columns of true labels, predictions are 0/1 columns too; "
                "turn one-hot rows into labels with argmax."
            ) from None


def _is_one(typed: str, table: Table) -> bool:
    return "*" not in typed and not table.fields_of(typed)


def _label_and_score(typed: str, table: Table) -> list[str]:
    """The two fields, if the column holds one record a row, as a Hugging Face pipeline gives."""
    fields = set(table.fields_of(typed))
    pairs = ([f"{typed}.label{end}", f"{typed}.score{end}"] for end in ("", "s"))
    return next(filter(fields.issuperset, pairs), [])


def _naming_the_pattern(
    error: InputError, unread: Sequence[str], found: Mapping[str, list[str]]
) -> InputError:
    for typed, names in found.items():
        if len(names) > 1 and (strays := [name for name in unread if name in names]):
            return InputError(
                f"{error} The pattern {typed!r} took in {listing(strays)}: if that is a mistake, "
                "list the columns by name."
            )
    return error


def _narrowest_first(found: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Each pattern's columns, less those of a narrower one: `y_*` leaves `y_pred_*` alone."""
    patterns = {typed: set(names) for typed, names in found.items() if "*" in typed}
    matches = dict(found)
    for typed, own in patterns.items():
        yielded = {name for other in patterns.values() if other < own for name in other}
        matches[typed] = [name for name in found[typed] if name not in yielded] or found[typed]
    return matches


def side_by_side(columns: Mapping[str, NumberColumn], title: str) -> NumberColumn:
    """Named columns as one matrix."""
    first, *others = columns.values()
    if not others:
        return first
    check_aligned([first, *others])
    values = [require_single(column).values for column in columns.values()]
    if is_partitioned(first.values):
        matrix = shaped_like(
            map_partitions(lambda *own: np.stack(own).T, *values), (len(first), len(values))
        )
    else:
        matrix = np.column_stack(values)
    origin = Origin(f"{title} ({listing(list(columns), 3)})", None, first.origin.place)
    origin.index = first.origin.index
    bounds = reduce(both_bounds, ((c.finite, c.within_unit) for c in columns.values()))
    return NumberColumn(origin, matrix, list(columns), bounds)
