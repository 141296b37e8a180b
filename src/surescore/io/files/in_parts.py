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
from surescore.io.files.reading import Reading
from surescore.io.partitioned.format_samples import Witnesses, parsed_beside
from surescore.io.partitioned.label_chunk import LabelChunk
from surescore.io.partitioned.table import Use, loaded_in_parts
from surescore.io.tables import Loaded, chained_origin


def read_in_parts(
    readings: Sequence[Reading],
    uses: list[Use],
    untyped: Collection[str],
    engine: Engine,
    width: int,
) -> Loaded:
    """Full parts, whatever the files' sizes."""
    database, size = readings[0].table.file.database, engine.rows_in_a_part(width)
    witnesses = {
        (reading, use): _checked_witnesses(reading, use, engine, size)
        for reading in readings
        for use in uses
        if use in reading.spelled
    }
    sizes = [reading.rows for reading in readings]
    edges = np.cumsum([0, *sizes])
    parts = blocks(int(edges[-1]), size)

    def cells(reading: Reading, use: Use, fetched: Any) -> Any:
        if not isinstance(fetched, Texts):
            return fetched
        if use[0] == "number":
            piece = LabelChunk.coded(*fetched)
            return parsed_beside(piece, witnesses[reading, use], reading.table.decimal_comma)
        typed = reading.kind(use) == "text" and use[1] not in untyped
        return LabelChunk.coded(fetched.codes, fetched.labels(typed))

    def of_part(part: int) -> dict[Use, Any]:
        pieces: dict[Use, list[Any]] = {use: [] for use in uses}
        with database.cursor() as cursor:
            for at, start, stop in _overlaps(edges, parts[part]):
                for columns in readings[at].fetch(cursor, uses, start, stop):
                    for use, fetched in columns.items():
                        pieces[use].append(cells(readings[at], use, fetched))
        return {use: _end_to_end(use, own) for use, own in pieces.items()}

    origins = {use: chained_origin([one.origin(use) for one in readings], sizes) for use in uses}
    return loaded_in_parts(
        map_partitions(of_part, PartitionedArray(engine, len(parts))), origins, untyped
    )


def _overlaps(edges: Any, rows: slice) -> Iterator[tuple[int, int, int]]:
    """The readings that hold these rows, each with its own start and stop."""
    for at in range(edges.searchsorted(rows.start, "right") - 1, edges.searchsorted(rows.stop)):
        start, stop = edges[at : at + 2].tolist()
        yield at, max(rows.start - start, 0), min(rows.stop, stop) - start


def _checked_witnesses(reading: Reading, use: Use, engine: Engine, size: int) -> list[Any]:
    parts = blocks(reading.rows, size)

    def of_part(part: int) -> Witnesses:
        with reading.table.file.database.cursor() as cursor:
            pieces = reading.fetch(cursor, [use], parts[part].start, parts[part].stop)
        return Witnesses.of(
            LabelChunk.chained([LabelChunk.coded(*columns[use]) for columns in pieces])
        )

    found = map_reduce(of_part, PartitionedArray(engine, len(parts)), merge=Witnesses.merged)
    found.check_numbers(reading.origin(use), reading.table.decimal_comma)
    return found.cells


def _end_to_end(use: Use, pieces: list[Any]) -> Any:
    origin = Origin(f"column {use[1]!r}")
    if len(pieces) == 1:
        return pieces[0]
    if use[0] == "label":
        return LabelChunk.chained([LabelChunk.of(piece, origin) for piece in pieces])
    if any(piece.dtype == object or piece.shape[1:] != pieces[0].shape[1:] for piece in pieces):
        rows = (row for piece in pieces for row in piece.tolist())
        return np.fromiter(rows, object)
    return np.concatenate([number_column(piece, origin).values for piece in pieces])
