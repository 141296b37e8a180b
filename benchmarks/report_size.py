"""Does the HTML report stay small and quick as the rows grow?

    python benchmarks/report_size.py

It compares two models' scores on a thousand rows and on ten million, and exits with 1 if the large
page is 2 MB or more, or takes three times as long to render as the small one.
"""

import sys
import time

import numpy as np

import surescore as ss
from surescore.render.html import page

FEW, MANY = 1_000, 10_000_000
MOST_BYTES, MOST_SLOWDOWN = 2_000_000, 3


def compared(rows: int) -> ss.Report:
    rng = np.random.default_rng(0)
    truth = rng.random(rows) < 0.3
    scores = {
        name: 1 / (1 + np.exp(0.8 - skill * (truth - 0.5) - rng.normal(size=rows)))
        for name, skill in (("old", 1.2), ("new", 1.5))
    }
    return ss.compare(truth, y_score=scores)


def measured(report: ss.Report) -> tuple[int, float]:
    """The page's bytes, and the processor's seconds for the first rendering of this report."""
    start = time.process_time()
    size = len(page(report).encode())
    return size, time.process_time() - start


def main() -> int:
    page(compared(FEW))  # Imports and fonts are paid for once, by neither size.
    results = {rows: measured(compared(rows)) for rows in (FEW, MANY)}
    for rows, (size, seconds) in results.items():
        print(f"{rows:>12,} rows  {size / 1e6:.2f} MB  {seconds:.2f} s")
    slowdown = results[MANY][1] / results[FEW][1]
    print(f"The large report takes {slowdown:.2f} times as long.")
    return int(results[MANY][0] >= MOST_BYTES or slowdown >= MOST_SLOWDOWN)


if __name__ == "__main__":
    sys.exit(main())
