"""A progress bar for long work, on standard error and only where a person is watching."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from time import monotonic
from typing import Any, Self, TypeVar

Step = TypeVar("Step")

_PATIENCE = 0.5  # seconds


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def with_progress(steps: Iterable[Step], total: int, doing: str) -> Iterator[Step]:
    """The steps, with a bar if they turn out to take a while."""
    watched, started, remaining = _is_watched(), monotonic(), iter(steps)
    for done, step in enumerate(remaining):
        if watched and monotonic() - started > _PATIENCE:
            from rich.console import Console
            from rich.progress import track

            rest = chain([step], remaining)
            console = Console(stderr=True)
            yield from track(rest, doing, total, done, console=console, transient=True)
            return
        yield step


@contextmanager
def meanwhile(doing: str, percent: Callable[[], float] = lambda: -1) -> Iterator[None]:
    """A bar beside one long call. `percent` is negative while it is not known."""
    if not _is_watched():
        yield
        return
    done = threading.Event()

    def show() -> None:
        if done.wait(_PATIENCE):
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(doing, total=None)
            while not done.wait(0.1):
                if (reached := percent()) >= 0:
                    bar.update(task, total=100, completed=reached)

    (shower := threading.Thread(target=show, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        shower.join()


class Passes:
    """One bar for all the passes over rows beyond memory, whose number is not known beforehand."""

    def __init__(self) -> None:
        self._started, self._passes, self._watched = monotonic(), 0, _is_watched()
        self._bar: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.stop()

    def over(self, n_parts: int) -> Iterator[int]:
        """The parts' numbers. Each counts as done when the next is asked for."""
        self._passes += 1
        for part in range(n_parts):
            if self._watched and monotonic() - self._started > _PATIENCE:
                self._show(part, n_parts)
            yield part

    def _show(self, done: int, n_parts: int) -> None:
        if self._bar is None:
            from rich import progress
            from rich.console import Console

            self._bar = progress.Progress(
                progress.TextColumn("{task.description}"),
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TextColumn("parts"),
                progress.TimeElapsedColumn(),
                console=Console(stderr=True),
                transient=True,
            )
            self._bar.add_task("")
            self._bar.start()
        doing = f"Pass {self._passes:,} over the rows"
        self._bar.update(self._bar.task_ids[0], description=doing, completed=done, total=n_parts)
