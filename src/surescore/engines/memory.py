"""Parts of arrays in memory, run on threads: NumPy releases the GIL."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")

BLOCK = 1 << 16
"""Numbers in a block: few enough for its temporaries to stay in the processor's cache."""

_WORTH_THREADS = 200_000
_MOST_THREADS = 8
_threads: ContextVar[int | None] = ContextVar("threads", default=None)


def blocks(length: int, size: int = BLOCK) -> list[slice]:
    """Consecutive slices that cover `length` items."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


@contextmanager
def using_threads(threads: int | None) -> Iterator[None]:
    """Within this block, jobs use at most this many threads; for None, as many as outside it."""
    token = _threads.set(threads or _threads.get())
    try:
        yield
    finally:
        _threads.reset(token)


def available_threads(most: int = _MOST_THREADS) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, most)


def threads_for(work: int) -> int:
    """How many threads a job that touches `work` numbers should use."""
    return 1 if work < _WORTH_THREADS else _threads.get() or available_threads()


def run(function: Callable[[Part], Result], parts: Sequence[Part], work: int) -> list[Result]:
    """The function's result on each part, in order. Jobs started inside it stay on one thread."""
    threads = min(threads_for(work), len(parts))
    if threads <= 1:
        return [function(part) for part in parts]

    from concurrent.futures import ThreadPoolExecutor

    def run_share(share: slice) -> list[Result]:
        with using_threads(1):
            return [function(part) for part in parts[share]]

    first, *others = blocks(len(parts), -(-len(parts) // threads))
    with ThreadPoolExecutor(len(others)) as pool:
        # The context carries NumPy's error settings, which a new thread would lose.
        pending = [pool.submit(copy_context().run, run_share, share) for share in others]
        return run_share(first) + [result for future in pending for result in future.result()]
