"""Files beyond memory: each part is a few queries on a cursor of its own."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from surescore.engines.engine import Engine
from surescore.engines.memory import blocks
from surescore.engines.partitioned import PartitionedArray, map_partitions, map_reduce
from surescore.io.columns.column import Origin
from surescore.io.columns.containers import number_column
from surescore.io.files.fetching import Texts
from surescore.io.files.reader import FileReader
from surescore.io.partitioned.format_samples import FormatSamples, parsed_beside
from surescore.io.partitioned.label_chunk import LabelChunk
from surescore.io.partitioned.table import Use, loaded_in_parts
from surescore.io.tables import Loaded, chained_origin


def read_in_parts(
    readers: Sequence[FileReader],
    uses: list[Use],
    untyped: Collection[str],
    engine: Engine,
    width: int,
) -> Loaded:
    """Full parts, whatever the files' sizes."""
    database, size = readers[0].table.file.database, engine.rows_in_a_part(width)
    formats = {
        (reader, use): _checked_formats(reader, use, engine, size)
        for reader in readers
        for use in uses
        if use in reader.spelled
    }
    sizes = [reader.rows for reader in readers]
    edges = np.cumsum([0, *sizes])
    parts = blocks(int(edges[-1]), size)

    def cells(reader: FileReader, use: Use, fetched: Any) -> Any:
        if not isinstance(fetched, Texts):
            return fetched
        if use[0] == "number":
            chunk = LabelChunk.coded(*fetched)
            return parsed_beside(chunk, formats[reader, use], reader.table.decimal_comma)
        return LabelChunk.coded(fetched.codes, reader.labels(use, fetched, untyped))

    def of_part(part: int) -> dict[Use, Any]:
        chunks: dict[Use, list[Any]] = {use: [] for use in uses}
        with database.cursor() as cursor:
            for at, start, stop in _overlaps(edges, parts[part]):
                for columns in readers[at].fetch(cursor, uses, start, stop):
                    for use, fetched in columns.items():
                        chunks[use].append(cells(readers[at], use, fetched))
        return {use: _end_to_end(use, own) for use, own in chunks.items()}

    origins = {use: chained_origin([one.origin(use) for one in readers], sizes) for use in uses}
    return loaded_in_parts(
        map_partitions(of_part, PartitionedArray(engine, len(parts))), origins, untyped
    )


def _overlaps(edges: Any, rows: slice) -> Iterator[tuple[int, int, int]]:
    """The readers that hold these rows, each with its own start and stop."""
    for at in range(edges.searchsorted(rows.start, "right") - 1, edges.searchsorted(rows.stop)):
        start, stop = edges[at : at + 2].tolist()
        yield at, max(rows.start - start, 0), min(rows.stop, stop) - start


def _checked_formats(reader: FileReader, use: Use, engine: Engine, size: int) -> list[Any]:
    parts = blocks(reader.rows, size)

    def of_part(part: int) -> FormatSamples:
        with reader.table.file.database.cursor() as cursor:
            chunks = reader.fetch(cursor, [use], parts[part].start, parts[part].stop)
        return FormatSamples.of(
            LabelChunk.chained([LabelChunk.coded(*columns[use]) for columns in chunks])
        )

    found = map_reduce(of_part, PartitionedArray(engine, len(parts)), merge=FormatSamples.merged)
    found.check_numbers(reader.origin(use), reader.table.decimal_comma)
    return found.cells


def _end_to_end(use: Use, chunks: list[Any]) -> Any:
    origin = Origin.named(use[1])
    if len(chunks) == 1:
        return chunks[0]
    if use[0] == "label":
        return LabelChunk.chained([LabelChunk.of(chunk, origin) for chunk in chunks])
    if any(chunk.dtype == object or chunk.shape[1:] != chunks[0].shape[1:] for chunk in chunks):
        rows = (row for chunk in chunks for row in chunk.tolist())
        return np.fromiter(rows, object)
    return np.concatenate([number_column(chunk, origin).values for chunk in chunks])
