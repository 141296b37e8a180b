"""Parts of arrays in memory, run on threads: NumPy releases the GIL."""

import os
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")

BLOCK = 1 << 16
"""Numbers in a block: few enough for its temporaries to stay in the processor's cache."""

_WORTH_THREADS = 200_000
_MOST_THREADS = 8
_worker = threading.local()


def blocks(length: int, size: int = BLOCK) -> list[slice]:
    """Consecutive slices that cover `length` items."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def threads_for(work: int) -> int:
    """How many threads a job that touches `work` numbers should use."""
    if work < _WORTH_THREADS or getattr(_worker, "busy", False):
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


def run(function: Callable[[Part], Result], parts: Sequence[Part], work: int) -> list[Result]:
    """The function's result on each part, in order. Jobs started inside it stay on one thread."""
    threads = min(threads_for(work), len(parts))
    if threads <= 1:
        return [function(part) for part in parts]

    from concurrent.futures import ThreadPoolExecutor
    from contextvars import copy_context

    def run_share(share: slice) -> list[Result]:
        _worker.busy = True
        try:
            return [function(part) for part in parts[share]]
        finally:
            _worker.busy = False

    first, *others = blocks(len(parts), -(-len(parts) // threads))
    with ThreadPoolExecutor(len(others)) as pool:
        # The context carries NumPy's error settings, which a new thread would lose.
        pending = [pool.submit(copy_context().run, run_share, share) for share in others]
        return run_share(first) + [result for future in pending for result in future.result()]
