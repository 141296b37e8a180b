"""A permutation test of independence that looks for a trend and for any other shape.

The rows are counted on a grid, and each coarser grid is a sum of its cells. Shuffling a column
changes only that table, so tables are drawn directly and the cost does not grow with the rows.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from surescore.aliases import Floats, Ints
from surescore.inference.dependence.correlation import mid_shares

_MOST_BINS = 32
_MOST_CATEGORIES = 64
_BATCH = 2048


class Axis(NamedTuple):
    codes: Ints
    """From 0, each one used."""
    ordered: bool


class _Bins(NamedTuple):
    of_row: Ints
    merges: list[Ints]
    """For each grid, the first bin of each of its merged bins."""
    scores: Floats | None
    """Each bin's centred rank, if there is an order."""


def independence_test(
    x: Axis, y: Axis, resamples: int, random: np.random.Generator
) -> tuple[float, float]:
    """The largest standardised statistic of any grid, and its exact permutation p-value."""
    rows, columns = _bins(x), _bins(y)
    shape = int(rows.of_row.max()) + 1, int(columns.of_row.max()) + 1
    cells = rows.of_row * shape[1] + columns.of_row
    table = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    batches = [_statistics(table[..., None], rows, columns)]
    for start in range(0, resamples, _BATCH):
        drawn = shuffled_tables(table, min(_BATCH, resamples - start), random)
        batches.append(_statistics(drawn, rows, columns))
    # The cube root makes a chi-squared variable nearly normal, so that grids of any size compete
    # fairly. The observed table is standardised with the others, which keeps the test exact.
    roots = np.cbrt(np.hstack(batches).round(7))
    spread = np.maximum(roots.std(axis=1, keepdims=True), 1e-6)
    largest = ((roots - roots.mean(axis=1, keepdims=True)) / spread).max(axis=0)
    return float(largest[0]), float(np.mean(largest >= largest[0] - 1e-6))


def shuffled_tables(table: Ints, count: int, random: np.random.Generator) -> Ints:
    """Tables with these margins, along a last axis, as shuffling the rows would give them."""
    drawn = np.empty((*table.shape, count), np.int64)
    left = np.repeat(table.sum(axis=0)[:, None], count, axis=1)
    for cells, size in zip(drawn, table.sum(axis=1), strict=True):
        wanted, later = np.full(count, size), left.sum(axis=0)
        for column, available in enumerate(left):
            later -= available
            cells[column] = random.hypergeometric(available, later, wanted)
            wanted -= cells[column]
        left -= cells
    return drawn


def _bins(axis: Axis) -> _Bins:
    """They depend on the column's own counts alone, which no shuffle changes."""
    sizes = np.bincount(axis.codes)
    if not axis.ordered:
        place = np.argsort(np.argsort(-sizes, kind="stable")).clip(max=_MOST_CATEGORIES - 1)
        return _Bins(place[axis.codes], [np.arange(place.max() + 1)], None)
    finest = min(_MOST_BINS, 2 ** int(np.log2(2 * np.sqrt(len(axis.codes)))))
    place = np.arange(len(sizes))
    if len(sizes) > finest:
        place = np.unique((mid_shares(axis.codes) * finest).astype(int), return_inverse=True)[1]
    of_row = place[axis.codes]
    shares = mid_shares(of_row)
    merges = {tuple(range(len(shares)))}
    for parts in (2, 4, 8, 16):
        starts = np.unique((shares * parts).astype(int), return_index=True)[1]
        merges |= {tuple(starts)} if len(starts) > 1 else set()
    return _Bins(of_row, [np.array(starts) for starts in sorted(merges)], shares - 0.5)


def _statistics(tables: Ints, rows: _Bins, columns: _Bins) -> Floats:
    """For each grid the G statistic of each table, and then the squared trend."""
    found, n = [], float(tables[..., 0].sum())
    for row_starts in rows.merges:
        merged = np.add.reduceat(tables, row_starts, axis=0)
        for column_starts in columns.merges:
            grid = np.add.reduceat(merged, column_starts, axis=1)
            expected = np.outer(grid[..., 0].sum(axis=1), grid[..., 0].sum(axis=0)) / n
            found.append(2 * xlogy(grid, grid / expected[..., None]).sum(axis=(0, 1)))
    if rows.scores is not None and columns.scores is not None:
        trend = np.einsum("i,j,ijt->t", rows.scores, columns.scores, tables)
        found.append(144 * trend**2 / n)
    return np.array(found)


def defies_a_line(x: Floats, y: Floats, alpha: float, random: np.random.Generator) -> bool:
    """Whether what a straight line leaves of either column still depends on the other."""
    # More rows would find departures too slight to be worth a word.
    rows = random.permutation(len(x))[:2000]
    x, y = _unrounded(x[rows], random), _unrounded(y[rows], random)
    first, second = random.integers(len(rows), size=(2, 50_000))
    for cause, effect in (x, y), (y, x):
        run, rise = cause[first] - cause[second], effect[first] - effect[second]
        if not run.any():
            return False
        # Theil and Sen's slope, which outliers cannot tilt.
        slope = np.median(rise[run != 0] / run[run != 0])
        left = (effect - slope * cause).round(9)
        axes = (Axis(np.unique(each, return_inverse=True)[1], True) for each in (cause, left))
        if independence_test(next(axes), next(axes), 499, random)[1] > max(alpha, 1 / 500):
            return False
    return True


def _unrounded(values: Floats, random: np.random.Generator) -> Floats:
    """Rounding leaves stripes around a line, which are no curve."""
    gaps = np.diff(np.unique(values))
    if len(gaps) in (0, len(values) - 1):
        return values
    return values + np.median(gaps) * (random.random(len(values)) - 0.5)
