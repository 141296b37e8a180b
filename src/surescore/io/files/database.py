"""A private DuckDB with a scratch folder, and the files that it reads."""

import glob
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from itertools import count
from typing import Any, NamedTuple, TypeVar

import duckdb

from surescore.engines.budget import Budget
from surescore.engines.disk import awaited, scratch_folder
from surescore.errors import InputError
from surescore.io.failures import machine_failure
from surescore.messages import option
from surescore.progress import meanwhile

MAX_LINE = 16 * 2**20

Result = TypeVar("Result")
Query = tuple[str, dict[str, Any]]

_LEAST_MEMORY, _FOR_A_THREAD = 2**28, 2**27


class Database:
    """It cannot fetch extensions, and leaves nothing behind when `stack` closes."""

    def __init__(self, stack: ExitStack, budget: Budget | None = None) -> None:
        self.stack = stack
        self._folder = scratch_folder(stack)
        self._numbers = count()
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": self.scratch_path(),
        }
        if budget is not None:
            memory = max(budget.memory // 3, _LEAST_MEMORY)
            config["memory_limit"] = f"{memory}B"
            config["threads"] = min(budget.threads, memory // _FOR_A_THREAD)
            config["async_threads"] = 0  # they serve remote files, and would go beyond n_jobs
        self.connection = stack.enter_context(duckdb.connect(config=config))
        self.connection.execute(
            "SET enable_progress_bar_print = false; SET enable_progress_bar = true;"
            "SET enable_external_file_cache = false;"
            "SET GLOBAL parquet_metadata_cache = true"  # or each part would parse the whole footer
        )
        self._cursors: set[duckdb.DuckDBPyConnection] = set()
        self._change, self._is_closing = threading.Condition(), False
        self._asker = stack.enter_context(ThreadPoolExecutor(1))
        self._running: Future[Any] | None = None
        stack.push(self._close)

    def scratch_path(self) -> str:
        return os.path.join(self._folder, str(next(self._numbers)))

    def table_name(self) -> str:
        return f"staged{next(self._numbers)}"

    def run(self, sql: str, parameters: Any = None) -> duckdb.DuckDBPyConnection:
        return self.interruptibly(lambda: self.connection.execute(sql, parameters))

    def interruptibly(self, work: Callable[[], Result]) -> Result:
        """DuckDB misses Ctrl-C while it waits for its own threads, so another thread asks it."""
        self._running = self._asker.submit(copy_context().run, work)
        with meanwhile("Reading the rows", self.connection.query_progress):
            return awaited(self._running)  # type: ignore[no-any-return]

    @contextmanager
    def for_cursors(self) -> Iterator[None]:
        """While the engine's threads share out the work, DuckDB adds none of its own."""
        [(threads,)] = self.connection.execute("SELECT current_setting('threads')").fetchall()
        self.connection.execute("SET threads = 1")
        yield
        self.connection.execute(f"SET threads = {threads}")

    @contextmanager
    def cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """A connection for another thread, whose query is stopped if the work ends early."""
        with self._change:
            if self._is_closing:
                raise duckdb.InterruptException
            self._cursors.add(cursor := self.connection.cursor())
        try:
            yield cursor
        finally:
            with self._change:
                self._cursors.remove(cursor)
                cursor.close()
                self._change.notify()

    def _close(self, _: object, error: BaseException | None, __: object) -> None:
        with self._change:
            self._is_closing = True
            while self._cursors or (self._running and not self._running.done()):
                for cursor in (self.connection, *self._cursors):
                    cursor.interrupt()
                self._change.wait(0.05)
        if error is not None and (cause := outside_failure(error)) is not None:
            raise cause from error


def outside_failure(error: BaseException) -> BaseException | None:
    """As `machine_failure`, and for too little memory."""
    if (failure := machine_failure(error)) or not isinstance(error, duckdb.OutOfMemoryException):
        return failure
    return InputError(
        f"Reading the rows took more memory than there is for it. Raise "
        f"{option('memory_limit')}, or lower {option('n_jobs')}."
    )


def literal_path(path: str) -> str:
    """DuckDB takes every path for a glob, and for UTF-8 whatever the locale."""
    return glob.escape(os.fsencode(path).decode(errors="replace"))


class File(NamedTuple):
    name: str
    """As the user knows it."""
    path: str
    """Where it can be read, which may be a converted copy."""
    database: Database
    suffix: str = ""
    """Of the path as it was given, in lower case and before any `.gz`."""

    @property
    def literal_path(self) -> str:
        return literal_path(self.path)
