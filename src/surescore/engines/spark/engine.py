"""Parts wait on the executors' disks.

A store is a checkpointed frame with one partition for each part. Spark knows that all stores are
hashed alike, so it lays several side by side without a shuffle, and a pass is a single stage.
"""

import weakref
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import accumulate, count
from typing import Any

from surescore.engines.budget import Budget
from surescore.engines.engine import Engine, Kept, Plan, Store
from surescore.engines.spark import tasks
from surescore.engines.spark.session import Frame, Session
from surescore.engines.spark.tasks import (
    ANSWER,
    CHUNKS,
    END,
    FAILED,
    FULL_LOAD,
    NOTHING,
    PIECES,
    SparkTask,
)
from surescore.progress import Passes
from surescore.version import __version__


class SparkEngine(Engine):
    beyond_memory = (
        "The rows of a Spark frame stay on the executors. If they fit in memory, pass "
        "frame.toArrow(); if not, a sample such as frame.sample(0.01).toArrow()."
    )

    def __init__(self, spark: Any, budget: Budget, stack: ExitStack) -> None:
        """Its stores last as long as `stack`. The budget's memory is each Python worker's."""
        self.budget = budget
        self.session = Session(spark)
        self._numbers = count(1)
        self._frames: dict[int, Frame] = {}
        self._unused: list[int] = []
        self._passes = stack.enter_context(Passes())
        stack.callback(lambda: self._release(list(self._frames)))

    def rows_in_a_part(self, width: int = 1) -> int:
        return self.budget.rows_in_a_part(width, 1)

    def results(self, plan: Plan, stores: Sequence[Store], n_parts: int) -> Iterator[Any]:
        next(self._passes.over(n_parts))
        with self.session.running():
            rows = self._applied(_task(plan, stores, n_parts, None, None)).collect()
        return _answers(rows, n_parts)

    def keep(self, plan: Plan, stores: Sequence[Store], n_parts: int) -> Kept:
        return self._kept(plan, stores, n_parts, None)

    def exchange(self, plan: Plan, stores: Sequence[Store], n_parts: int, n_targets: int) -> Kept:
        return self._kept(plan, stores, n_parts, n_targets)

    def in_parts(self, frame: Frame, numbers_beside: int) -> Store | None:
        """The frame's rows, if it has any, in their order and in parts of even size.

        A part's value is a dict of first row to Arrow stream. The frame's query runs once. Each
        pass over this store moves the rows to their parts anew, since most calls make only one.
        """
        next(self._passes.over(1))
        cut, source = partial(tasks.pieces, self.budget, numbers_beside), next(self._numbers)
        with self.session.running():
            pieces = self.session.fixed(self.session.mapped(frame, cut, PIECES))
            self._frames[source] = pieces
            ends = pieces.where(f"chunk = {END}").collect()
        loads, firsts = _before(ends, "load"), _before(ends, "first")
        if not firsts[-1]:
            return None
        n_parts, number = -(-loads[-1] // FULL_LOAD), next(self._numbers)
        part = f"({_entry(loads, 'origin')} + load) div {-(-loads[-1] // n_parts)}"
        with self.session.running():
            chunks = pieces.where(f"chunk != {END}").selectExpr(
                f"int({_entry(tasks.partition_keys(n_parts), part)}) AS key",
                f"int({part}) AS part",
                f"{number} AS store",
                f"{_entry(firsts, 'origin')} + first AS source",
                "chunk",
                "data",
            )
            self._frames[number] = chunks.repartition(n_parts, "key")
        return self._store(n_parts, number, source)

    def _store(self, n_parts: int, number: int, *rests_on: int) -> Store:
        store = Store(self, n_parts, number)
        # Not released on the spot: a finalizer may run in the middle of a call to Spark.
        weakref.finalize(store, self._unused.extend, [number, *rests_on])
        return store

    def _kept(
        self, plan: Plan, stores: Sequence[Store], n_parts: int, n_targets: int | None
    ) -> Kept:
        next(self._passes.over(n_parts))
        store = self._store(n_targets or n_parts, number := next(self._numbers))
        with self.session.running():
            chunks = self._applied(_task(plan, stores, n_parts, number, n_targets))
            if n_parts == store.n_parts == 1:  # nothing to move
                frame = self.session.checkpoint(chunks.coalesce(1))
            else:
                frame = self.session.hashed(chunks, store.n_parts, "key")
            self._frames[number] = frame
            # One job both fills the checkpoint and fetches what is for the caller.
            rows = frame.where(f"store IN ({ANSWER}, {FAILED})").collect()
        return store, list(_answers(rows, n_parts))

    def _applied(self, task: SparkTask) -> Frame:
        self._release(self._unused)
        frames = [self._frames[number] for number in dict.fromkeys(task.reads)]
        given, *others = frames or [self._numbering(task.n_parts)]
        for other in others:
            given = given.union(other)
        if others and task.n_parts == 1:
            given = given.coalesce(1)
        elif others:  # Spark drops this shuffle where it sees that the stores lie side by side.
            given = given.repartition(task.n_parts, "key")
        return self.session.mapped(given, task.run, CHUNKS)

    def _numbering(self, n_parts: int) -> Frame:
        """What a plan that reads no store runs on."""
        return self.session.spark.range(0, n_parts, 1, n_parts).selectExpr(
            "int(id) AS part", "0 AS store", f"{NOTHING} AS source", "0 AS chunk", "X'' AS data"
        )

    def _release(self, numbers: list[int]) -> None:
        while numbers:
            if (frame := self._frames.pop(numbers.pop(), None)) is not None:
                self.session.release(frame)


def _task(
    plan: Plan, stores: Sequence[Store], n_parts: int, writes: int | None, n_targets: int | None
) -> SparkTask:
    from pyspark import cloudpickle

    reads = [store.handle for store in stores]
    return SparkTask(cloudpickle.dumps(plan), reads, writes, n_parts, n_targets, __version__)


def _before(ends: list[Any], name: str) -> list[int]:
    """The total of the partitions before each one, and last that of all."""
    totals = {row.origin: row[name] for row in ends}
    return [0, *accumulate(totals.get(at, 0) for at in range(max(totals, default=0) + 1))]


def _answers(rows: list[Any], n_parts: int) -> Iterator[Any]:
    """Each part's, in order. If plans failed, this raises what the earliest part's did."""
    answers: dict[int, dict[int, bytes]] = defaultdict(dict)
    failures: dict[int, dict[int, bytes]] = defaultdict(dict)
    for row in rows:
        (failures if row.store == FAILED else answers)[row.part][row.chunk] = row.data
    if failures:
        raise tasks.unpickled(failures[min(failures)])
    return (tasks.unpickled(answers.pop(part)) for part in range(n_parts))


def _entry(numbers: Any, index: str) -> str:
    """SQL for `numbers[index]`. Spark parses one long text much faster than many literals."""
    return f"cast(split('{' '.join(map(str, numbers))}', ' ') AS array<bigint>)[int({index})]"
