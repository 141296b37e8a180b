"""A lazy query, run once into a scratch file and read from there, whole or in parts."""

import os
import sys
from abc import abstractmethod
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np

from surescore.engines.budget import text_width
from surescore.engines.disk import scratch_folder
from surescore.engines.memory import blocks
from surescore.engines.partitioned import PartitionedArray, map_partitions
from surescore.engines.workspace import Workspace
from surescore.io.frames import DictTable, NarwhalsTable, RelationTable, reading, restored
from surescore.io.nested import Leaf
from surescore.io.partitioned.label_chunk import LabelChunk
from surescore.io.partitioned.table import PartitionedTable
from surescore.io.tables import SAMPLE_ROWS, Loaded
from surescore.progress import meanwhile


class Spool(NamedTuple):
    """A query's result. Its columns go by their positions among those asked for."""

    rows: int
    whole: Callable[[], list[Any]]
    stretch: Callable[[Sequence[int], slice], list[Any]]


class _Spooling(DictTable):
    workspace: Workspace

    @abstractmethod
    def spool(self, fields: list[Leaf], labels: Collection[str], stack: ExitStack) -> Spool | None:
        """None, with the query not yet run, if its result cannot be written."""

    def read(
        self, labels: Collection[str], numbers: Collection[str], samples: Collection[str] = ()
    ) -> Loaded:
        names = list(dict.fromkeys([*labels, *numbers, *samples]))
        with ExitStack() as stack:
            with reading(self.name), meanwhile("Running the query"):
                spool = self.spool([self.keys[name] for name in names], labels, stack)
            if spool is None:
                return super().read(labels, numbers, samples)
            used = range(len(names) - len(samples))
            with reading(self.name):
                width = sum(map(_width, spool.stretch(used, slice(0, min(spool.rows, 100)))))
                fits = spool.rows <= self.workspace.budget.rows_in_memory(
                    width + self.numbers_beside
                )
                whole = dict(zip(names, spool.whole(), strict=True)) if fits else None
            if whole is not None:
                return DictTable(whole, names, self.name).read(labels, numbers, samples)
            parts = _Parts(spool, self.workspace, width, len(used))
            return parts.read(labels, numbers, samples)


def _width(head: Any) -> int:
    """About how many numbers a row these first cells hold."""
    cells = head.unpacked()[1] if isinstance(head, LabelChunk) else head
    if letters := [len(cell) for cell in cells if isinstance(cell, str | bytes)]:
        return text_width(sum(letters) / len(letters))
    return max((len(cell) for cell in cells if np.ndim(cell)), default=1)


class _Parts(PartitionedTable):
    def __init__(self, spool: Spool, workspace: Workspace, width: int, n_used: int) -> None:
        """The columns after those used are only sampled."""
        self._spool, self._engine, self._n_used = spool, workspace.disk, n_used
        self._parts = blocks(spool.rows, self._engine.rows_in_a_part(width))

    def raw_parts(self, names: Sequence[str]) -> Any:
        def of_part(part: Any) -> dict[str, Any]:
            rows = self._parts[part]
            wanted = range(len(names) if rows.start < SAMPLE_ROWS else self._n_used)
            fetched = zip(names, self._spool.stretch(wanted, rows), strict=False)
            return {name: [] for name in names} | dict(fetched)

        return map_partitions(of_part, PartitionedArray(self._engine, len(self._parts)))


class LazyPolarsTable(_Spooling, NarwhalsTable):
    def __init__(self, frame: Any, name: str, workspace: Workspace) -> None:
        super().__init__(frame, name)
        self.workspace = workspace

    def spool(self, fields: list[Leaf], labels: Collection[str], stack: ExitStack) -> Spool | None:
        polars, chosen = sys.modules["polars"], []
        for number, field in enumerate(fields):
            if field.type == sys.modules["narwhals"].Object:
                return None
            column = polars.nth(field.positions[0])
            for at in field.positions[1:]:
                column = column.struct[at]
            chosen.append(column.alias(f"c{number}"))
        path = os.path.join(scratch_folder(stack), "rows.parquet")
        self.source.to_native().select(chosen).sink_parquet(
            path, compression="lz4", statistics=False, row_group_size=2**17
        )
        saved = polars.scan_parquet(path, glob=False, hive_partitioning=False)

        def stretch(columns: Sequence[int], rows: slice) -> list[Any]:
            part = saved.select(f"c{at}" for at in columns).slice(
                rows.start, rows.stop - rows.start
            )
            return list(part.collect().get_columns())

        rows = saved.select(polars.len()).collect().item()
        return Spool(rows, lambda: stretch(range(len(fields)), slice(0, rows)), stretch)


class LazyRelationTable(_Spooling, RelationTable):
    def __init__(self, relation: Any, name: str, workspace: Workspace) -> None:
        super().__init__(relation, name)
        self.workspace = workspace

    def spool(self, fields: list[Leaf], labels: Collection[str], stack: ExitStack) -> Spool | None:
        import duckdb

        from surescore.io.files.database import Database
        from surescore.io.files.fetching import Texts, fetched
        from surescore.io.files.staging import Staged

        database = Database(stack, self.workspace.budget)
        database.connection.execute("SET threads = 1")  # the engine's threads share out the work
        try:
            self.projected(fields, labels).to_parquet(path := database.scratch_path())
        except duckdb.PermissionException:  # its connection may not write files
            return None
        staged = Staged.in_file(database, path)
        names = [f"c{at}" for at in range(len(fields))]
        texts = {n for n, f in zip(names, fields, strict=True) if f.type.id in ("varchar", "enum")}
        lists = {
            name
            for name, field in zip(names, fields, strict=True)
            if field.type.id in ("list", "array") and field.name not in labels
        }

        def stretch(columns: Sequence[int], rows: slice) -> list[Any]:
            own = {names[at] for at in columns}
            [query] = staged.queries(rows.start, rows.stop)
            with database.cursor() as cursor:
                found = fetched(
                    cursor, query, sorted(own - texts - lists), own & texts, own & lists
                )
            return [handed_over(at, found[names[at]]) for at in columns]

        def handed_over(at: int, cells: Any) -> Any:
            if isinstance(cells, Texts):
                return LabelChunk.coded(cells.codes, cells.labels())
            return restored(fields[at], cells, labels)

        def whole() -> list[Any]:
            [query] = staged.queries(0, staged.rows)
            found = fetched(database.connection, query, names)
            return [handed_over(at, found[name]) for at, name in enumerate(names)]

        return Spool(staged.rows, whole, stretch)
