"""What a row of the speed benchmark is, the data that most rows use, and the machine."""

import platform
import re
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

MILLION = 1_000_000
Work = Callable[[], Any]
Pair = tuple[Work, Work]


class Row(NamedTuple):
    name: str
    peer: str
    target: float
    """The least ratio of the peer's time to ours."""
    prepare: Callable[[], Pair]
    """Makes the data, and returns our work and the peer's. Both return the same numbers."""


def binary(rows: int, models: int = 1) -> Iterator[np.ndarray]:
    """The truth, half positive, then each model's probabilities."""
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, rows)
    yield truth
    for _ in range(models):
        yield 1 / (1 + np.exp(0.6 - 1.2 * truth - random.normal(size=rows)))


def processor() -> str:
    """Its name and how fast it sorts, as NumPy's sort is many times slower on some."""
    facts = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", facts.read_text() if facts.exists() else "")
    name = named[1] if named else platform.processor() or platform.machine()
    values = np.random.default_rng(0).random(MILLION)
    seconds = min(timeit.repeat(lambda: np.sort(values), number=1, repeat=5))
    return f"{name}: np.sort of a million doubles takes {1000 * seconds:.1f} ms"
