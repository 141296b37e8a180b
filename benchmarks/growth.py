"""Multiply each size of a job by ten in turn, and report the time and the peak memory.

Usage: python benchmarks/growth.py [WORD...]    Words select the rows whose names hold them.

Each job runs in a fresh process, whose peak includes the imports and the data. Times are the best
of five, in processor time. Exits with 1 if one grows by more than its limit.
"""

import gc
import resource
import sys
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any, NamedTuple

import numpy as np
from speed_rows import Work, binary, processor

import surescore as ss


class Growth(NamedTuple):
    name: str
    size: int
    """The smaller of the two."""
    prepare: Callable[[int], Work]
    limit: float = 13


def rows(size: int) -> Work:
    truth, scores = binary(size)
    return partial(ss.evaluate, truth, y_score=scores)


def columns(suffix: str, size: int) -> Work:
    from speed_files import wide

    return wide((suffix, size), (suffix, 2))[0]


def classes(size: int) -> Work:
    random = np.random.default_rng(0)
    truth, guesses = random.integers(0, size, (2, 200_000))
    return partial(ss.evaluate, truth, np.where(random.random(len(truth)) < 0.7, truth, guesses))


def files(size: int) -> Work:
    from speed_files import narrow

    return narrow("csv", size, 100)[0]


def models(size: int, **options: Any) -> Work:
    truth, *scores = binary(1_000, size)
    named = {f"m{at}": each for at, each in enumerate(scores)}
    return partial(ss.compare, truth, y_score=named, curves=False, **options)


def divided(argument: str, size: int) -> Work:
    """The same rows, in this many slices or groups. Numbers would be cut at their quartiles."""
    truth, scores = binary(100_000)
    names = (np.arange(len(truth)) % size).astype(str)
    return partial(ss.evaluate, truth, y_score=scores, **{argument: names})


def runs(size: int, items: int = 2_000) -> Work:
    """Of each of two recipes."""
    truth, *scores = binary(items, 2 * size)
    run, item = np.divmod(np.arange(2 * size * items), items)
    table = {"y": truth[item], "score": np.concatenate(scores), "item": item}
    table |= {"seed": run, "recipe": run // size}
    return partial(
        ss.compare, "y", y_score="score", data=table, id="item", model="recipe", run="seed"
    )


GROWTHS = [
    Growth("rows", 500_000, rows),
    Growth("columns of CSV", 100, partial(columns, "csv")),
    Growth("keys of JSON Lines", 100, partial(columns, "jsonl")),
    Growth("classes", 1_000, classes),
    Growth("files", 100, files),
    Growth("models, against one", 20, partial(models, baseline="m0")),
    Growth("models, all pairs", 10, models, limit=130),  # The pairs grow as the square.
    Growth("slices", 100, partial(divided, "by")),
    Growth("groups", 5_000, partial(divided, "groups")),
    Growth("runs", 5, runs),
]


def measure(prepare: Callable[[int], Work], size: int) -> tuple[float, float]:
    """Seconds, and the process's peak in megabytes."""
    # timeit turns the garbage collector off, whose work is part of the cost.
    seconds = min(timeit.repeat(prepare(size), gc.enable, time.process_time, repeat=5, number=1))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def in_fresh_process(prepare: Callable[[int], Work], size: int) -> tuple[float, float]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measure, prepare, size).result()


def main(words: list[str]) -> int:
    chosen = [each for each in GROWTHS if all(word.lower() in each.name for word in words)]
    if not chosen:
        sys.exit(f"No row's name holds {' and '.join(words)}.")
    print(processor())
    print(f"{'ten times the':20}{'from':>9}{'seconds':>18}{'peak, MB':>16}{'ratio':>8}{'limit':>7}")
    missed = False
    for name, size, prepare, limit in chosen:
        (small, least), (large, most) = (in_fresh_process(prepare, n) for n in (size, 10 * size))
        holds = large / small <= limit
        missed |= not holds
        print(
            f"{name:20}{size:9,}{small:9.3f}{large:9.3f}{least:8,.0f}{most:8,.0f}"
            f"{large / small:8.1f}{limit:7g}  {'holds' if holds else 'MISSED'}",
            flush=True,
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
