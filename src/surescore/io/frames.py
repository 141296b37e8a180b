"""Tables held in memory or by a query engine: dicts, data frames and DuckDB relations."""

import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from surescore.aliases import Floats
from surescore.engines.workspace import Workspace
from surescore.errors import InputError
from surescore.io.columns.column import Origin
from surescore.io.columns.containers import as_array, label_column, number_column
from surescore.io.label_numbers import LEADING_ROWS, leading_numbers
from surescore.io.nested import Fields, Leaf, duckdb_leaves, leaves
from surescore.io.tables import SAMPLE_ROWS, Loaded, Table
from surescore.messages import option


def frame_table(data: Any, name: str, workspace: Workspace | None) -> Table:
    """The table for anything but a path."""
    if isinstance(data, Mapping):
        return DictTable(data, list(data), name)
    if isinstance(data, np.ndarray) and data.dtype.names:
        return DictTable(data, data.dtype.names, name)
    if type(data).__module__.startswith("pyspark."):
        from surescore.io.spark.frames import SparkTable

        return SparkTable(data, name, workspace)
    if type(data).__name__ == "DuckDBPyRelation":
        if workspace is None:
            return RelationTable(data, name)
        from surescore.io.lazy import LazyRelationTable

        return LazyRelationTable(data, name, workspace)
    import narwhals

    try:
        data, repeats = _without_repeated_columns(data)
        frame = narwhals.from_native(data, pass_through=True)
        is_lazy = isinstance(frame, narwhals.LazyFrame)
        if is_lazy and frame.implementation.is_polars() and workspace is not None:
            from surescore.io.lazy import LazyPolarsTable

            return LazyPolarsTable(frame, name, workspace)
        if isinstance(frame, narwhals.LazyFrame | narwhals.DataFrame):
            return NarwhalsTable(frame, name, repeats)
    except Exception as error:  # each library has its own way to refuse
        raise InputError(f"The data frame cannot be read: {error}") from error
    raise InputError(
        f"{option('data')} is of type {type(data).__name__}. Give a data frame, a dict of "
        "columns, a DuckDB relation, or the path of a file."
    )


def _without_repeated_columns(data: Any) -> tuple[Any, list[str]]:
    """Narwhals refuses names that repeat, which matter only if one of them is used."""
    is_pandas = hasattr(type(data), "iloc")
    names = list(getattr(data, "columns" if is_pandas else "column_names", ()))
    kept = {name: at for at, name in enumerate(names)}
    if len(kept) == len(names):
        return data, []
    repeats = [str(name) for at, name in enumerate(names) if kept[name] != at]
    positions = list(kept.values())
    return data.iloc[:, positions] if is_pandas else data.select(positions), repeats


@contextmanager
def reading(name: str) -> Iterator[None]:
    """A lazy query fails only when it is read, and in its library's own way."""
    try:
        yield
    except (MemoryError, InputError):
        raise
    except Exception as error:
        from surescore.io.failures import machine_failure

        raise machine_failure(error) or InputError(f"Reading {name} failed: {error}") from error


class DictTable(Table):
    """Columns that `source[key]` gives."""

    def __init__(self, source: Any, keys: Collection[Any], name: str) -> None:
        self.source = source
        self.keys = {str(key): key for key in keys}
        self.columns = [str(key) for key in keys]
        self.name = name

    def fetch(self, keys: list[Any], labels: Collection[str]) -> list[Any]:
        return [self.source[key] for key in keys]

    @property
    def _is_lazy(self) -> bool:
        return not (isinstance(self.source, Mapping) or hasattr(type(self.source), "get_column"))

    def leading_numbers(self, name: str) -> Floats | None:
        if self._is_lazy or (hasattr(self.source, "shape") and len(self.source) <= LEADING_ROWS):
            return None
        return leading_numbers(*self.fetch([self.keys[name]], ()))

    def heads(self, names: Sequence[str], rows: int) -> dict[str, Sequence[Any]]:
        heads: dict[str, Sequence[Any]] = {}
        for name in () if self._is_lazy else names:
            with suppress(InputError, TypeError, KeyError):  # an unused column may hold anything
                [column] = self.fetch([self.keys[name]], ())
                head = getattr(column, "iloc", column)[:rows] if len(column) > rows else column
                heads[name] = as_array(head, name).tolist()
        return heads

    def read(
        self, labels: Collection[str], numbers: Collection[str], samples: Collection[str] = ()
    ) -> Loaded:
        names = list(dict.fromkeys([*labels, *numbers, *samples]))
        with reading(self.name):
            columns = self.fetch([self.keys[name] for name in names], labels)
        fetched = dict(zip(names, columns, strict=True))
        loaded = Loaded(
            {name: label_column(fetched[name], Origin.named(name), nested=True) for name in labels},
            {name: number_column(fetched[name], Origin.named(name)) for name in numbers},
        )
        for name in samples:
            with suppress(InputError, TypeError, KeyError):  # an unused column may hold anything
                head = getattr(fetched[name], "iloc", fetched[name])[:SAMPLE_ROWS]
                column = label_column(head, Origin.named(name))
                gaps = column.missing()
                loaded.samples[name] = column.codes if gaps is None else column.codes[~gaps]
        return loaded


class NestedTable(DictTable):
    """Its keys are fields, which may lie within struct columns."""

    def __init__(self, source: Any, fields: list[Leaf], name: str) -> None:
        super().__init__(source, [field.name for field in fields], name)
        self.keys = {field.name: field for field in fields}

    def holds_records(self, name: str) -> bool:
        return name in self.keys and self.keys[name].holds_records


class NarwhalsTable(NestedTable):
    """A frame of any library. A lazy one runs once, for the columns used."""

    def __init__(self, frame: Any, name: str, repeats: Collection[str] = ()) -> None:
        if frame.implementation.is_pandas_like() and not any(
            str(type_).startswith("struct") for type_ in set(frame.to_native().dtypes)
        ):  # Narwhals would look into every column of objects for its type
            fields = dict.fromkeys(frame.columns)
        else:
            fields = frame.collect_schema()
        super().__init__(frame, list(leaves(fields.items(), _struct_fields)), name)
        self.columns = [*self.columns, *repeats]

    def fetch(self, keys: list[Leaf], labels: Collection[str]) -> list[Any]:
        frame = self.source
        if hasattr(frame, "collect"):
            used = sorted({field.positions[0] for field in keys})
            frame = frame.select(sys.modules["narwhals"].nth(*used)).collect()
        columns = []
        for outer, *inner in (field.keys for field in keys):
            column = frame.get_column(outer)
            for key in inner:
                column = column.struct.field(key)
            columns.append(column.to_native())
        return columns


def _struct_fields(type_: Any) -> Fields | None:
    return type_.to_schema().items() if isinstance(type_, sys.modules["narwhals"].Struct) else None


class RelationTable(NestedTable):
    """A DuckDB relation. Narwhals would need PyArrow to collect it."""

    def __init__(self, relation: Any, name: str) -> None:
        fields = duckdb_leaves(zip(relation.columns, relation.types, strict=True))
        super().__init__(relation, fields, name)

    def fetch(self, keys: list[Leaf], labels: Collection[str]) -> list[Any]:
        columns = self.projected(keys, labels).fetchnumpy().values()
        return [restored(*pair, labels) for pair in zip(keys, columns, strict=True)]

    def projected(self, keys: list[Leaf], labels: Collection[str]) -> Any:
        chosen = []
        for number, field in enumerate(keys):
            # Without pandas, DuckDB cannot hand over an ENUM.
            cast = "::VARCHAR" if field.type.id == "enum" or _is_exact(field, labels) else ""
            chosen.append(f"{field.sql}{cast} AS c{number}")
        return self.source.project(", ".join(chosen))


def _is_exact(field: Leaf, labels: Collection[str]) -> bool:
    """Whether these are labels that DuckDB would round to floats, and so must travel as text."""
    return field.name in labels and field.type.id in ("decimal", "hugeint", "uhugeint")


def restored(field: Leaf, cells: Any, labels: Collection[str]) -> Any:
    """A column of `RelationTable.projected`, with its exact numbers back."""
    if not _is_exact(field, labels):
        return cells
    from decimal import Decimal

    return [text and Decimal(text) for text in cells.tolist()]
