"""A Spark frame as a table whose rows stay on the executors."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from surescore.aliases import Ints
from surescore.engines.partitioned import PartitionedArray, collect, map_partitions
from surescore.engines.spark.failures import explained
from surescore.engines.spark.tasks import arrow_table
from surescore.engines.workspace import Workspace
from surescore.errors import InputError
from surescore.io.columns.column import WHICH_HAS, position
from surescore.io.nested import Fields, Leaf, leaves
from surescore.io.partitioned.table import PartitionedTable
from surescore.io.spark.columns import from_spark
from surescore.io.tables import Loaded
from surescore.messages import listing

_COULD_BE_AN_ID = ("byte", "short", "integer", "long", "decimal", "float", "double", "string")
_COULD_BE_A_SLICE = (*_COULD_BE_AN_ID, "boolean", "date", "timestamp", "timestamp_ntz")
_CELLS_SHOWN = 8


class SparkTable(PartitionedTable):
    def __init__(
        self, frame: Any, name: str, workspace: Workspace | None, keeps_rows: bool = False
    ) -> None:
        """With `keeps_rows`, unused columns are read too, for `rows_at`."""
        self._keeps_rows = keeps_rows
        _check_frame(frame, name)
        if workspace is None:
            raise InputError(
                "Only evaluate, compare and means work on a Spark frame; this needs the rows in "
                "memory. If the columns it uses fit there, pass frame.select(...).toArrow()."
            )
        with explained():
            is_streaming, schema = frame.isStreaming, frame.schema
        if is_streaming:
            raise InputError(
                f"A streaming frame has no last row, so {name} cannot be evaluated. Read it with "
                "spark.read, or evaluate each batch within foreachBatch."
            )
        found = list(leaves(_struct_fields(schema) or (), _struct_fields))
        self.frame, self.name, self.engine = frame, name, workspace.spark(frame.sparkSession)
        self.columns = [leaf.name for leaf in found]
        self._leaves = {leaf.name: leaf for leaf in found}
        self._width, self.beyond_memory = len(schema), self.engine.beyond_memory

    def read(
        self, labels: Collection[str], numbers: Collection[str], samples: Collection[str] = ()
    ) -> Loaded:
        # An unused column may be of a type that Arrow cannot carry.
        plain = [name for name in samples if self._leaves[name].type.typeName() in _COULD_BE_AN_ID]
        self._labels = labels
        return super().read(labels, numbers, plain)

    def holds_records(self, name: str) -> bool:
        return self._leaves[name].holds_records

    def heads(self, names: Sequence[str], rows: int) -> dict[str, Sequence[Any]]:
        plain = [name for name in names if self._leaves[name].type.typeName() in _COULD_BE_A_SLICE]
        texts = [f"string({_field(self._leaves[name])})" for name in plain]
        with self.engine.session.running():
            first = self._selected(texts).limit(rows).collect() if plain else []
        return dict.fromkeys(names, ()) | dict(zip(plain, zip(*first, strict=True), strict=False))

    def _selected(self, values: Sequence[str]) -> Any:
        """By position, since names may repeat, or differ only in case."""
        numbered = self.frame.toDF(*(f"c{at}" for at in range(self._width)))
        return numbered.selectExpr(*(f"{value} AS u{at}" for at, value in enumerate(values)))

    def raw_parts(self, names: Sequence[str]) -> Any:
        used = [self._leaves[name] for name in names]
        kept = self._leaves.values() if self._keeps_rows else ()
        with explained():
            values = [_sql(leaf, leaf.name in self._labels) for leaf in used]
            chosen = self._selected([*values, *map(_field, kept)])
        store = self.engine.in_parts(chosen, self.numbers_beside)
        if store is None:
            raise InputError(f"There are no rows in {self.name}. Check the frame's filters.")
        self._streams = PartitionedArray.of(store)
        self._is_vector = {leaf.name: leaf.type.simpleString() == "vector" for leaf in used}
        memory = self.engine.budget.memory
        return map_partitions(_columns, self._streams, self._is_vector, set(self._labels), memory)

    def rows_at(self, rows: Ints) -> dict[str, list[Any]]:
        """Every column's cells in these rows, which are in order."""
        parts = collect(_rows_of, self._streams, rows, len(self._leaves))
        pieces = [piece for part in parts for piece in part]
        return {
            name: [cell for piece in pieces for cell in piece[at]]
            for at, name in enumerate(self._leaves)
        }

    def place(self, row: int) -> str:
        """A number is of little use in finding a row again, so this adds what the row holds."""
        names = list(self._is_vector)[:_CELLS_SHOWN]
        (cells,) = filter(None, collect(_cells_of, self._streams, row))
        shown = [f"{name}={listing([cell])}" for name, cell in zip(names, cells, strict=False)]
        return f"{position(row)} of {self.name}{WHICH_HAS}{', '.join(shown)}"


def _check_frame(frame: Any, name: str) -> None:
    kind = type(frame)
    if kind.__module__.startswith("pyspark.pandas"):
        raise InputError(f"For {name}, pass frame.to_spark() in place of a pandas-on-Spark object.")
    if kind.__name__ != "DataFrame":
        raise InputError(f"For {name}, pass a Spark DataFrame in place of a {kind.__name__}.")


def _struct_fields(type_: Any) -> Fields | None:
    if type_.typeName() != "struct":
        return None
    return [(field.name, field.dataType) for field in type_.fields]


def _field(leaf: Leaf) -> str:
    inner = "".join(".`{}`".format(key.replace("`", "``")) for key in leaf.keys[1:])
    return f"c{leaf.positions[0]}{inner}"


def _sql(leaf: Leaf, is_label: bool) -> str:
    value, kind = _field(leaf), leaf.type.simpleString()
    if kind.startswith("array<decimal"):
        return f"cast({value} AS array<double>)"
    is_fraction = kind.startswith("decimal") and leaf.type.scale
    return f"double({value})" if is_fraction and not is_label else value


def _columns(
    streams: dict[int, bytes], is_vector: Mapping[str, bool], labels: Collection[str], memory: int
) -> Any:
    columns = arrow_table(streams.values()).columns
    return {
        name: from_spark(column, name, is_vector[name], name in labels, memory)
        for name, column in zip(is_vector, columns, strict=False)
    }


def _rows_of(streams: dict[int, bytes], rows: Ints, width: int) -> list[list[list[Any]]]:
    """For each stream, the cells of its last columns."""
    pieces = []
    for first in sorted(streams):
        table = arrow_table([streams[first]])
        own = rows[(rows >= first) & (rows < first + len(table))] - first
        pieces.append([column.take(own).to_pylist() for column in table.columns[-width:]])
    return pieces


def _cells_of(streams: dict[int, bytes], row: int) -> list[Any] | None:
    """Of a row, if this part holds it. Each stream's key is its first row."""
    first = max((start for start in streams if start <= row), default=None)
    if first is None or row - first >= len(table := arrow_table([streams[first]])):
        return None
    cells = [column[row - first].as_py() for column in table.columns[:_CELLS_SHOWN]]
    return [cell.get("values", cell) if isinstance(cell, dict) else cell for cell in cells]
