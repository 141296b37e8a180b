"""What runs on Spark's executors, and the rows in which values travel between them and Spark."""

import gc
import pickle
import traceback
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Ints
from surescore.engines.budget import Budget
from surescore.engines.spark.failures import CANNOT_IMPORT
from surescore.errors import InputError
from surescore.version import __version__

CHUNKS = "key int, part int, store int, source bigint, chunk int, data binary"
"""A value is pickled and cut into chunks. `key` sends it to its part's partition."""
PIECES = "origin int, load bigint, first bigint, chunk int, data binary"
"""A frame's Arrow batches, with their partition and the load and rows before them in it."""

ANSWER, FAILED = -1, -2
"""In place of a store: a part's summary for the caller, and an exception that a plan raised."""
WHOLE, NOTHING = -1, -2
"""The source of a value that is no piece of an exchange, and of a row that only marks a part."""
END = -1
"""The chunk of the row that follows a partition's last piece, and so holds its totals."""
FULL_LOAD = 2**26
"""The load of a full part. Wide rows weigh more than narrow ones."""

# Spark limits a cell to 2 GB, and holds a hundred rows at a time as it reads or writes a block.
_CHUNK_BYTES = 2**18
_PIECES_OF_A_PART = 8


class SparkTask(NamedTuple):
    """One pass, as `mapInArrow` calls it on each partition."""

    plan: bytes
    """Pickled, so that failing to load it is a failure like any other."""
    reads: list[int]
    writes: int | None
    n_parts: int
    n_targets: int | None
    """For an exchange."""
    version: str

    def run(self, batches: Iterator[Any]) -> Iterator[Any]:
        _shorten_collections()
        received = _received(batches)
        for part in sorted(received):
            try:
                yield from self._answer(part, received.pop(part))
            except Exception as error:
                # Raised here, it would be tried again and reach the caller inside a Java trace.
                yield from self._rows(part, FAILED, _pickled_failure(error))

    def _answer(self, part: int, stores: dict[int, dict[int, Any]]) -> Iterator[Any]:
        if self.version != __version__:
            raise InputError(
                f"Spark's executors have surescore {__version__}, and the driver {self.version}. "
                "Install the same version on both."
            )
        values = {store: _value(stores.pop(store)) for store in set(self.reads)}
        result = pickle.loads(self.plan)(part, [values[store] for store in self.reads])
        del values
        if self.writes is None:
            yield from self._rows(part, ANSWER, pickle.dumps(result, 5))
            return
        result, summary = result
        yield from self._rows(part, ANSWER, pickle.dumps(summary, 5))
        if self.n_targets is None:
            yield from self._rows(part, self.writes, pickle.dumps(result, 5))
            return
        keys = partition_keys(self.n_targets)
        # A target that is sent nothing still has a value.
        rows: list[tuple[Any, ...]] = [
            (keys[target], target, self.writes, NOTHING, 0, b"")
            for target in range(part, self.n_targets, self.n_parts)
        ]
        for target, piece in result.items():
            chunks = _chunks(pickle.dumps(piece, 5))
            rows += [(keys[target], target, self.writes, part, *chunk) for chunk in chunks]
        yield from _batches(CHUNKS, rows)

    def _rows(self, part: int, store: int, pickled: bytes) -> Iterator[Any]:
        key = partition_keys(self.n_parts)[part]
        return _batches(CHUNKS, [(key, part, store, WHOLE, *chunk) for chunk in _chunks(pickled)])


def pieces(budget: Budget, numbers_beside: int, batches: Iterator[Any]) -> Iterator[Any]:
    """A partition of any size in pieces much smaller than a part, of which one is held at once."""
    from pyspark import TaskContext

    _shorten_collections()
    partition, load, first = TaskContext.get().partitionId(), 0, 0
    for batch in batches:
        width = max(batch.num_columns, batch.nbytes // (8 * max(len(batch), 1)))
        size = budget.rows_in_a_part(width + numbers_beside, 1)
        step = size // _PIECES_OF_A_PART
        rows: list[tuple[Any, ...]] = []
        for start in range(0, len(batch), step):
            piece = batch.slice(start, step)
            pickled = pickle.dumps(_streamed(piece), 5)
            rows += [(partition, load, first, *chunk) for chunk in _chunks(pickled)]
            load, first = load + len(piece) * (FULL_LOAD // size), first + len(piece)
        yield from _batches(PIECES, rows)
    yield from _batches(PIECES, [(partition, load, first, END, b"")])


def _streamed(batch: Any) -> bytes:
    """Pickling a slice would take the whole batch along."""
    import pyarrow

    sink = pyarrow.BufferOutputStream()
    with pyarrow.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return bytes(sink.getvalue())


def arrow_table(streams: Iterable[bytes]) -> Any:
    """A part's pieces as one table."""
    import pyarrow

    return pyarrow.concat_tables(pyarrow.ipc.open_stream(each).read_all() for each in streams)


def unpickled(chunks: dict[int, Any]) -> Any:
    return pickle.loads(b"".join(chunks[at] for at in range(len(chunks))))


@cache
def partition_keys(n_parts: int) -> Ints:
    """For each part, a key that Spark hashes to the partition of the same number.

    Only the balance of the work rests on this: a task takes whatever parts it is given.
    """
    candidates = 8 * n_parts
    while True:
        hit, keys = np.unique(_spark_hash(np.arange(candidates)) % n_parts, return_index=True)
        if len(hit) == n_parts:
            return keys
        candidates *= 2


def _spark_hash(numbers: Ints) -> Ints:
    """32-bit MurmurHash3 with the seed 42."""

    def rotated(bits: Any, by: int) -> Any:
        return (bits << by) | (bits >> (32 - by))

    mixed = rotated(numbers.astype(np.uint32) * 0xCC9E2D51, 15) * 0x1B873593
    mixed = (rotated(mixed ^ 42, 13) * 5 + 0xE6546B64) ^ 4
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        mixed = (mixed ^ (mixed >> shift)) * factor
    hashed: Ints = mixed.view(np.int32)
    return hashed


@cache
def _shorten_collections() -> None:
    """Spark collects garbage after every task, which would walk through all imported modules."""
    gc.collect()
    gc.freeze()


def _received(batches: Iterator[Any]) -> dict[int, Any]:
    """Chunks by part, store, source and number."""
    parts: dict[int, Any] = defaultdict(lambda: defaultdict(lambda: defaultdict(dict)))
    for batch in batches:
        places = (batch[name].to_pylist() for name in ("part", "store", "source", "chunk"))
        for part, store, source, chunk, data in zip(*places, batch["data"], strict=True):
            if store != ANSWER:
                parts[part][store][source][chunk] = data.as_buffer()
    return parts


def _value(sources: dict[int, Any]) -> Any:
    if WHOLE in sources:
        return unpickled(sources[WHOLE])
    return {source: unpickled(sources[source]) for source in sorted(sources) if source != NOTHING}


def _chunks(pickled: bytes) -> Iterator[tuple[int, memoryview]]:
    view = memoryview(pickled)
    return enumerate(view[at : at + _CHUNK_BYTES] for at in range(0, len(view), _CHUNK_BYTES))


def _batches(schema: str, rows: list[tuple[Any, ...]]) -> Iterator[Any]:
    """Built from buffers, because `pyarrow.array` would import pandas."""
    import pyarrow

    def column(kind: str, cells: Any) -> Any:
        if kind == "binary":
            ends = np.cumsum([0, *map(len, cells)], dtype=np.int32)
            kind, buffers = "binary", [ends, b"".join(cells)]
        else:
            kind = "int32" if kind == "int" else "int64"
            buffers = [np.array(cells, kind)]
        return pyarrow.Array.from_buffers(
            pyarrow.type_for_alias(kind), len(cells), [None, *map(pyarrow.py_buffer, buffers)]
        )

    names, kinds = zip(*(field.split() for field in schema.split(",")), strict=True)
    filled = np.cumsum([len(row[-1]) for row in rows]) // (16 * _CHUNK_BYTES)
    starts = np.unique(filled, return_index=True)[1].tolist()
    for start, stop in zip(starts, [*starts[1:], len(rows)], strict=False):
        columns = map(column, kinds, zip(*rows[start:stop], strict=True))
        yield pyarrow.RecordBatch.from_arrays(list(columns), names=list(names))


def _pickled_failure(error: Exception) -> bytes:
    trace = "".join(traceback.format_exception(error))
    if isinstance(error, ModuleNotFoundError):
        error = InputError(CANNOT_IMPORT.format(error.name))
    if not isinstance(error, InputError):
        error.add_note(f"On a Spark executor:\n{trace}")
    try:
        pickle.loads(pickled := pickle.dumps(error))
    except Exception:  # an exception may hold anything
        return pickle.dumps(RuntimeError(trace))
    return pickled
