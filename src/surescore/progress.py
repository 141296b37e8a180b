"""A progress bar for long work, on standard error and only where a person is watching."""

import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from time import monotonic
from typing import TypeVar

Step = TypeVar("Step")

_PATIENCE = 0.5  # seconds


def with_progress(steps: Iterable[Step], total: int, doing: str) -> Iterator[Step]:
    """The steps, with a bar if they turn out to take a while."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    started, remaining = monotonic(), iter(steps)
    for done, step in enumerate(remaining):
        if watched and monotonic() - started > _PATIENCE:
            from rich.console import Console
            from rich.progress import track

            rest = chain([step], remaining)
            console = Console(stderr=True)
            yield from track(rest, doing, total, done, console=console, transient=True)
            return
        yield step
