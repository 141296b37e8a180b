"""How much memory and how many cores a call may use, and so how large a part is."""

import re
from numbers import Integral, Real
from typing import Any, NamedTuple

from surescore.engines.memory import available_threads
from surescore.errors import InputError
from surescore.messages import listing, option

DEFAULT_MEMORY = 2 * 10**9

_SIZE = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+) *(?:([kmgt])(i?)b?|b)")
# Bytes for each row at the hungriest kernel's peak, with room for the interpreter and the reader.
_ROW_IN_A_PART, _ROW_IN_MEMORY, _FURTHER_NUMBER = 800, 400, 50
_FEWEST_ROWS, _MOST_ROWS = 16, 2**24
_ON_THREADS_AT_LEAST = 2**18


def text_width(letters: float) -> int:
    """How many numbers a row take as much memory as a column of texts this long on average."""
    return 1 + int(letters) // 16


class Budget(NamedTuple):
    memory: int = DEFAULT_MEMORY
    """In bytes."""
    n_jobs: int | None = None

    @classmethod
    def checked(cls, memory_limit: Any, n_jobs: Any) -> "Budget":
        if memory_limit is None and n_jobs is None:
            return _DEFAULT
        return cls(_bytes(memory_limit), _jobs(n_jobs))

    @property
    def threads(self) -> int:
        """Unless they were asked for, no more threads than leave each a part worth having."""
        roomy = self.memory // (_ROW_IN_A_PART * _ON_THREADS_AT_LEAST)
        return self.n_jobs or min(available_threads(), max(roomy, 2))

    @property
    def for_waiting_parts(self) -> int:
        """The bytes that parts may keep between passes before they go to disk."""
        return self.memory // 3

    def rows_in_memory(self, width: int) -> int:
        """The most rows, of this many columns, that are read whole."""
        # A matrix of class scores is worked on a few columns at a time.
        return self.memory // (_ROW_IN_MEMORY + _FURTHER_NUMBER * (width + min(width, 8)))

    def rows_in_a_part(self, width: int, at_once: int) -> int:
        """The same for each of several parts that are worked on at once."""
        rows = self.memory // at_once // (_ROW_IN_A_PART + _FURTHER_NUMBER * width)
        return min(max(rows, _FEWEST_ROWS), _MOST_ROWS)


_DEFAULT = Budget()


def _bytes(limit: Any) -> int:
    size = 0.0
    if limit is None:
        return DEFAULT_MEMORY
    if isinstance(limit, Real) and not isinstance(limit, bool):
        size = float(limit)
    elif isinstance(limit, str) and (parts := _SIZE.fullmatch(limit.strip().lower())):
        power = "kmgt".index(parts[2]) + 1 if parts[2] else 0
        size = float(parts[1]) * (1024 if parts[3] else 1000) ** power
    # A bare 2 or 500 means gigabytes or megabytes, and which is not for us to guess.
    if not 1000 <= size < 1e18:
        raise InputError(
            f"{option('memory_limit')} is a size with its unit, such as "
            f"{option('memory_limit', '4GB')} or '500MB', not {listing([limit])}."
        )
    return int(size)


def _jobs(n_jobs: Any) -> int | None:
    if n_jobs is None:
        return None
    if (
        isinstance(n_jobs, bool)
        or not isinstance(n_jobs, Integral)
        or not 0 < abs(int(n_jobs)) < 1025
    ):
        raise InputError(
            f"{option('n_jobs')} is the number of cores to use, from 1 to 1,024, or -1 for all; "
            f"not {listing([n_jobs])}."
        )
    jobs = int(n_jobs)
    return jobs if jobs > 0 else max(available_threads(most=1024) + 1 + jobs, 1)
