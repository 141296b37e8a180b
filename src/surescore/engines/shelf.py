"""Where a store's values wait: in memory while there is room, and beyond that in a file."""

import mmap
import os
import pickle
import struct
import tempfile
import threading
import weakref
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from surescore.errors import InputError

_ALIGNMENT = 64
_OVERHEAD = 256
"""Bytes that Python takes to hold a chunk."""

Sent = memoryview | int
"""One part's pieces, or where they start in the file."""


def scratch_failure(cause: object) -> InputError:
    return InputError(
        f"Temporary files cannot be written in {tempfile.gettempdir()}: {cause}. Rows beyond "
        "memory wait there. Free some space, or set TMPDIR to a folder on a larger disk."
    )


class Room:
    """The memory that shelves share."""

    def __init__(self, size: int) -> None:
        self.left, self._lock = size, threading.RLock()  # A collected shelf gives back at any time.

    def take(self, size: int) -> bool:
        with self._lock:
            if fits := size <= self.left:
                self.left -= size
        return fits

    def give_back(self, sizes: Sequence[int]) -> None:
        self.take(-sum(sizes))


class Shelf:
    """Several threads write its file, each in a stretch of its own. All is freed once unused."""

    def __init__(self, path: str, room: Room) -> None:
        self._path, self._size, self._lock = path, 0, threading.Lock()
        self._room = room
        self._held: list[int] = []
        weakref.finalize(self, _remove, path)
        weakref.finalize(self, room.give_back, self._held)

    def _can_hold(self, chunks: Collection[Any]) -> bool:
        if fits := self._room.take(size := sum(len(chunk) + _OVERHEAD for chunk in chunks)):
            self._held.append(size)
        return fits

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

    def write_value(self, value: Any) -> Callable[[], Any]:
        """What reads it again. Arrays lie apart from the pickle, so that reading copies nothing."""
        buffers: list[pickle.PickleBuffer] = []
        pickled = pickle.dumps(value, 5, buffer_callback=buffers.append)
        chunks = [pickled, *(buffer.raw() for buffer in buffers)]
        if self._can_hold(chunks):
            return partial(self._held_value, pickled, list(map(_on_its_own, buffers)))
        return partial(self._read_value, self._append(chunks, _ALIGNMENT), list(map(len, chunks)))

    def _held_value(self, pickled: bytes, buffers: list[memoryview]) -> Any:
        """A method, so that the room is taken for as long as the value can be read."""
        return pickle.loads(pickled, buffers=buffers)

    def _read_value(self, starts: list[int], sizes: list[int]) -> Any:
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

    def write_pieces(self, pieces: dict[int, Any], n_targets: int) -> Sent:
        """Their index leads them, since it grows as parts squared."""
        pickles = {target: pickle.dumps(pieces[target], 5) for target in sorted(pieces)}
        sizes = np.zeros(n_targets + 1, np.int64)
        sizes[0] = sizes.nbytes
        sizes[1:][list(pickles)] = list(map(len, pickles.values()))
        chunks = [sizes.cumsum().tobytes(), *pickles.values()]
        if self._can_hold(chunks):  # One large array takes far fewer page faults than many bytes.
            return np.concatenate([np.frombuffer(chunk, np.uint8) for chunk in chunks]).data
        return self._append(chunks, 1)[0]

    def read_pieces(self, sent: list[Sent], target: int) -> dict[int, Any]:
        pieces = {}
        with open(self._path if self._size else os.devnull, "rb", buffering=0) as stream:

            def read(own: Sent, start: int, stop: int) -> bytes | memoryview:
                if isinstance(own, memoryview):
                    return own[start:stop]
                stream.seek(own + start)
                return stream.read(stop - start)

            for source, own in enumerate(sent):
                start, stop = struct.unpack("2q", read(own, 8 * target, 8 * target + 16))
                if stop > start:
                    pieces[source] = pickle.loads(read(own, start, stop))
        return pieces


def _on_its_own(buffer: pickle.PickleBuffer) -> memoryview:
    """Read-only, and copied if it is a view that would keep more memory than its own alive."""
    view = buffer.raw()
    owner: Any = memoryview(buffer).obj
    while isinstance(owner, np.ndarray) and owner.base is not None:
        owner = owner.base
    is_whole = isinstance(owner, np.ndarray) and owner.nbytes == view.nbytes
    return (view if is_whole else np.array(view).data).toreadonly()


def _remove(path: str) -> None:
    with suppress(OSError):  # The folder may have gone first.
        os.remove(path)
