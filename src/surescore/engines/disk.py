"""The engine for one machine: parts wait on shelves, and threads work on a few at once."""

import os
import pickle
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from contextvars import copy_context
from functools import partial
from itertools import count
from typing import Any

from surescore.engines.budget import Budget
from surescore.engines.engine import Engine, Kept, Plan, Store
from surescore.engines.shelf import Room, Shelf, scratch_failure
from surescore.messages import option
from surescore.progress import Passes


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


def _detached(summary: Any) -> Any:
    """A summary that is a view of its part would keep the whole part mapped."""
    return pickle.loads(pickle.dumps(summary))


class DiskEngine(Engine):
    def __init__(self, budget: Budget, stack: ExitStack) -> None:
        """Its files last as long as `stack`."""
        self.budget = budget
        self.beyond_memory = (
            f"These rows go over {option('memory_limit')} ({budget.memory / 1e6:,.6g} MB), so they "
            "are never held all at once. Raise it, or pass a sample of the rows."
        )
        self._folder = scratch_folder(stack)
        self._names, self._room = count(), Room(budget.for_waiting_parts)
        self._passes = stack.enter_context(Passes())
        self._pool = ThreadPoolExecutor(budget.threads)
        # Before the folder goes, no thread may still be writing in it.
        stack.callback(self._pool.shutdown, cancel_futures=True)

    def rows_in_a_part(self, width: int = 1) -> int:
        return self.budget.rows_in_a_part(width, self.budget.threads)

    def results(self, plan: Plan, stores: Sequence[Store], n_parts: int) -> Iterator[Any]:
        return self._run(plan, stores, n_parts, _detached)

    def keep(self, plan: Plan, stores: Sequence[Store], n_parts: int) -> Kept:
        readers, summaries = self._written(plan, stores, n_parts, self._new_shelf().write_value)
        return Store(self, n_parts, lambda part: readers[part]()), summaries

    def exchange(self, plan: Plan, stores: Sequence[Store], n_parts: int, n_targets: int) -> Kept:
        shelf = self._new_shelf()
        write = partial(shelf.write_pieces, n_targets=n_targets)
        sent, summaries = self._written(plan, stores, n_parts, write)
        return Store(self, n_targets, partial(shelf.read_pieces, sent)), summaries

    def _written(
        self, plan: Plan, stores: Sequence[Store], n_parts: int, write: Callable[[Any], Any]
    ) -> tuple[list[Any], list[Any]]:
        done = list(
            self._run(plan, stores, n_parts, lambda two: (write(two[0]), _detached(two[1])))
        )
        return [written for written, _ in done], [summary for _, summary in done]

    def _new_shelf(self) -> Shelf:
        return Shelf(os.path.join(self._folder, str(next(self._names))), self._room)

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
