"""Assigning rows to the folds that cross-fit a threshold, by a seeded hash of their content.

Neither the order of the rows nor the way that they are cut into parts changes the assignment.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.data.dataset import Rows
from surescore.engines.order import sums_beside
from surescore.engines.partitioned import map_partitions, persist, shaped_like
from surescore.engines.regroup import hashed, scrambled
from surescore.summaries.groups import group_sums, of_each_row
from surescore.summaries.ranking.score_table import ScoreTable, as_score

FOLDS = 10

_PIECE = 2**20
_TIE_BITS = np.uint64(24)


def assigned_folds(rows: Rows, table: ScoreTable, others: Sequence[Any], seed: int) -> Ints:
    """Each fold gets its share of each class, and a group stays whole.

    A score counts by its rank in `table`. The `others` only tell alike rows apart, so one model's
    folds do not depend on what it is compared with.
    """
    above = sums_beside(map_partitions(lambda scores: np.ones(len(scores)), table.scores))[0]
    own = [column for column in (rows.costs, rows.total_weight) if column is not None]
    keys = [
        map_partitions(_hash, table.of_rows(above, above), rows.truth, *own),
        map_partitions(_hash, rows.truth, *others),
    ]
    kind: Bools = rows.truth == 1
    if rows.group is None:
        return _stratified_folds(kind, keys, seed)
    keys = [_of_groups(rows, key) for key in keys]
    fold: Ints = _stratified_folds(group_sums(rows, kind) > 0, keys, seed)
    by_row: Ints = persist(of_each_row(rows, fold))
    return shaped_like(by_row, rows.truth)


def _hash(whole: Any, *numbers: Any) -> Any:
    """Of rounded numbers, so that weights multiplied by a constant give the same."""
    keys = hashed(whole, *((one.astype(np.float32) + 0).view(np.uint32) for one in numbers))
    return keys % np.uint64(_PIECE**3)


def _of_groups(rows: Rows, keys: Any) -> Any:
    """The mean of each short piece of the rows' keys, whose sum is exact in any order."""
    sizes = group_sums(rows, None)
    of_groups: Any = np.uint64(0)
    for unit in np.uint64(_PIECE) ** np.arange(3, dtype=np.uint64):
        piece = np.remainder(np.floor_divide(keys, unit), np.uint64(_PIECE)).astype(np.float64)
        of_groups += (group_sums(rows, piece) / sizes).astype(np.uint64) * unit
    return of_groups


def _stratified_folds(kind: Bools, keys: list[Any], seed: int) -> Ints:
    def joined(own: Any, other: Any) -> Floats:
        own, other = scrambled(own), scrambled(other)
        return as_score((own >> _TIE_BITS << _TIE_BITS) | other >> (np.uint64(64) - _TIE_BITS))

    table = ScoreTable.of(map_partitions(joined, *keys), kind)
    counts = table.by_class(None)
    rank = table.of_rows(*(sums_beside(side)[0] for side in counts)) + table.turns()
    positives, negatives = (int(side.sum()) for side in counts)

    def fold(rank: Floats, kind: Bools) -> Ints:
        turn = np.empty(len(rank), np.uint64)
        turn[~kind] = _permuted(rank[~kind], negatives, 2 * seed)
        turn[kind] = _permuted(rank[kind], positives, 2 * seed + 1) + np.uint64(negatives)
        return (turn % np.uint64(FOLDS)).astype(np.uint8)

    return shaped_like(persist(map_partitions(fold, rank, kind)), kind)


def _permuted(places: Floats, size: int, seed: int) -> Any:
    """Where a random order of `size` things puts these, with no need to know of the others.

    A Feistel network permutes a power of 4, and is applied again until it lands within `size`.
    """
    bits = np.uint64(max((size.bit_length() + 1) // 2, 2))
    mask = (np.uint64(1) << bits) - np.uint64(1)
    round_keys = np.random.default_rng(seed).integers(2**63, size=6, dtype=np.uint64)
    moved, waiting = places.astype(np.uint64), np.arange(len(places))
    while len(waiting):
        left, right = moved[waiting] >> bits, moved[waiting] & mask
        for key in round_keys:
            left, right = right, left ^ (scrambled(right + key) & mask)
        moved[waiting] = left << bits | right
        waiting = waiting[moved[waiting] >= size]
    return moved
