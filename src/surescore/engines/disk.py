"""The engine for one machine: parts wait in temporary files, and threads work on a few at once."""

import mmap
import os
import pickle
import struct
import tempfile
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from contextvars import copy_context
from itertools import count
from typing import Any

import numpy as np

from surescore.engines.budget import Budget
from surescore.engines.engine import Engine, Plan, Store
from surescore.errors import InputError
from surescore.messages import option
from surescore.progress import Passes

_ALIGNMENT = 64


def scratch_failure(cause: object) -> InputError:
    return InputError(
        f"Temporary files cannot be written in {tempfile.gettempdir()}: {cause}. Rows beyond "
        "memory wait there. Free some space, or set TMPDIR to a folder on a larger disk."
    )


def scratch_folder(stack: ExitStack) -> str:
    try:
        folder = tempfile.TemporaryDirectory(prefix="surescore-")
    except OSError as error:
        raise scratch_failure(error.strerror) from error
    stack.callback(folder.cleanup)  # again, since Ctrl-C may cut the first removal short
    return stack.enter_context(folder)


def awaited(future: Future[Any]) -> Any:
    """Once Polars is imported, Ctrl-C does not end a wait that has no time limit."""
    while not future.done():
        wait([future], timeout=0.1)
    return future.result()


class DiskEngine(Engine):
    def __init__(self, budget: Budget, stack: ExitStack) -> None:
        """Its files last as long as `stack`."""
        self.budget = budget
        self.beyond_memory = (
            f"These rows go over {option('memory_limit')} ({budget.memory / 1e6:,.6g} MB), so they "
            "are never held all at once. Raise it, or pass a sample of the rows."
        )
        self._folder = scratch_folder(stack)
        self._names = count()
        self._passes = stack.enter_context(Passes())
        self._pool = ThreadPoolExecutor(budget.threads)
        # Before the folder goes, no thread may still be writing in it.
        stack.callback(self._pool.shutdown, cancel_futures=True)

    def rows_in_a_part(self, width: int = 1) -> int:
        return self.budget.rows_in_a_part(width, self.budget.threads)

    def results(self, plan: Plan, stores: Sequence[Store], n_parts: int) -> Iterator[Any]:
        # A summary that is a view of its part would keep the whole part mapped.
        return map(pickle.loads, self._run(plan, stores, n_parts, pickle.dumps))

    def keep(self, plan: Plan, stores: Sequence[Store], n_parts: int) -> Store:
        file = self._new_file()
        places = list(self._run(plan, stores, n_parts, file.write_value))
        return Store(self, n_parts, lambda part: file.read_value(*places[part]))

    def exchange(self, plan: Plan, stores: Sequence[Store], n_parts: int, n_targets: int) -> Store:
        file = self._new_file()
        starts = list(
            self._run(plan, stores, n_parts, lambda sent: file.write_pieces(sent, n_targets))
        )
        return Store(self, n_targets, lambda target: file.read_pieces(starts, target))

    def _new_file(self) -> "_ScratchFile":
        return _ScratchFile(os.path.join(self._folder, str(next(self._names))))

    def _run(
        self, plan: Plan, stores: Sequence[Store], n_parts: int, finish: Callable[[Any], Any]
    ) -> Iterator[Any]:
        def work(part: int) -> Any:
            return finish(plan(part, [store.handle(part) for store in stores]))

        pending: deque[Future[Any]] = deque()
        started = 0
        for _ in self._passes.over(n_parts):
            while started < n_parts and len(pending) < 2 * self.budget.threads:
                pending.append(self._pool.submit(copy_context().run, work, started))
                started += 1
            yield awaited(pending.popleft())


class _ScratchFile:
    """Written by several threads, each in a stretch of its own, and removed once unused."""

    def __init__(self, path: str) -> None:
        self._path, self._size, self._lock = path, 0, threading.Lock()
        weakref.finalize(self, _remove, path)

    def _append(self, chunks: Sequence[Any], alignment: int) -> list[int]:
        """Where each chunk starts, and last where they end."""
        sizes = [-(-len(chunk) // alignment) * alignment for chunk in chunks]
        with self._lock:
            starts: list[int] = np.cumsum([self._size, *sizes]).tolist()
            self._size = starts[-1]
        try:
            flags = os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0)
            with open(os.open(self._path, flags, 0o600), "wb", buffering=2**20) as stream:
                stream.seek(starts[0])
                for chunk, size in zip(chunks, sizes, strict=True):
                    stream.write(chunk)
                    stream.write(bytes(size - len(chunk)))
        except OSError as error:
            raise scratch_failure(error.strerror) from error
        return starts

    def write_value(self, value: Any) -> tuple[list[int], list[int]]:
        """Arrays lie apart from the pickle, so that reading maps them and copies nothing."""
        buffers: list[pickle.PickleBuffer] = []
        pickled = pickle.dumps(value, 5, buffer_callback=buffers.append)
        chunks = [pickled, *(buffer.raw() for buffer in buffers)]
        return self._append(chunks, _ALIGNMENT), [len(chunk) for chunk in chunks]

    def read_value(self, starts: list[int], sizes: list[int]) -> Any:
        first = starts[0] - starts[0] % mmap.ALLOCATIONGRANULARITY
        with open(self._path, "rb") as stream:
            mapped = mmap.mmap(
                stream.fileno(), starts[-1] - first, access=mmap.ACCESS_READ, offset=first
            )
        view = memoryview(mapped)
        pickled, *buffers = (
            view[start - first :][:size] for start, size in zip(starts, sizes, strict=False)
        )
        return pickle.loads(pickled, buffers=buffers)

    def write_pieces(self, pieces: dict[int, Any], n_targets: int) -> int:
        """Where they start. Their index leads them: in memory it would grow as parts squared."""
        chunks = {target: pickle.dumps(pieces[target], 5) for target in sorted(pieces)}
        sizes = np.zeros(n_targets + 1, np.int64)
        sizes[0] = sizes.nbytes
        sizes[1:][list(chunks)] = list(map(len, chunks.values()))
        return self._append([sizes.cumsum().tobytes(), *chunks.values()], 1)[0]

    def read_pieces(self, starts: list[int], target: int) -> dict[int, Any]:
        pieces = {}
        with open(self._path, "rb", buffering=0) as stream:
            for source, start in enumerate(starts):
                stream.seek(start + 8 * target)
                first, last = struct.unpack("2q", stream.read(16))
                if last > first:
                    stream.seek(start + first)
                    pieces[source] = pickle.loads(stream.read(last - first))
        return pieces


def _remove(path: str) -> None:
    with suppress(OSError):  # The folder may have gone first.
        os.remove(path)
