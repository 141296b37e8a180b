"""Time surescore, checks and intervals included, against its peers' bare numbers.

Usage: python benchmarks/speed.py [WORD...]    Words select the rows whose names hold them.

Ours and the peer's take turns, and each keeps its best time, so that a busy moment costs both
alike. Only ratios within one run mean anything. Exits with 1 if a target is missed.
"""

import sys
import time
from typing import Any

import numpy as np
import speed_features
import speed_files
import speed_peers
from speed_rows import Pair, Work, processor

ROWS = [*speed_peers.ROWS, *speed_features.ROWS, *speed_files.ROWS]


def turn(work: Work) -> tuple[float, Any]:
    """The best time and the value. Quick work is repeated, or it would only ever run cold."""
    times: list[float] = []
    while sum(times) < 0.02:
        start = time.perf_counter()
        value = work()
        times.append(time.perf_counter() - start)
    return min(times), value


def best_times(pair: Pair, seconds: float = 2.0) -> tuple[float, float]:
    """The best of at least three turns each, and of more for as long as `seconds` allows."""
    turns, end = [], time.perf_counter() + seconds
    while len(turns) < 3 or time.perf_counter() < end:
        times, (ours, peers) = zip(*map(turn, pair), strict=True)
        turns.append(times)
        if peers is not None:
            np.testing.assert_allclose(ours, peers, rtol=1e-9, err_msg="The values differ.")
    return min(ours for ours, _ in turns), min(peer for _, peer in turns)


def main(words: list[str]) -> int:
    rows = [row for row in ROWS if all(word.lower() in row.name.lower() for word in words)]
    if not rows:
        sys.exit(f"No row's name holds {' and '.join(words)}.")
    print(processor())
    print(f"{'work':30}{'peer':16}{'ours, ms':>10}{'peer, ms':>12}{'ratio':>8}{'target':>8}")
    missed = False
    for row in rows:
        ours, peer = best_times(row.prepare())
        ratio = peer / ours
        holds = ratio >= row.target
        missed |= not holds
        # A target below 1 is a limit on how much longer ours may take.
        shown, target = (
            (ratio, f">= {row.target:g}")
            if row.target >= 1
            else (1 / ratio, f"<= {1 / row.target:g}")
        )
        print(
            f"{row.name:30}{row.peer:16}{1000 * ours:10,.3f}{1000 * peer:12,.3f}{shown:8.1f}"
            f"{target:>8}  {'holds' if holds else 'MISSED'}",
            flush=True,
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
