"""Rows to a confusion table, which stores only the cells that occur."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.cached import cached_property
from surescore.data.dataset import Rows
from surescore.engines.memory import BLOCK, blocks
from surescore.engines.partitioned import map_partitions, map_reduce, persist
from surescore.engines.regroup import entry
from surescore.summaries.groups import GroupCells, group_cells
from surescore.summaries.sums import Tally, joined_tallies, sum_by, tally_keys


@dataclass(frozen=True)
class CountTable:
    """Cells in order of true, then predicted class. Predicted `n_classes` is no class."""

    n_classes: int
    true: Ints
    predicted: Ints
    cells: Tally
    _rows: Rows
    _answers: Ints
    in_slice: Ints | None = None
    """If the tables of many slices stand end to end, each cell's slice."""

    @cached_property
    def by_group(self) -> GroupCells | None:
        rows = self._rows
        if rows.group is None:
            return None
        found = persist(group_cells(rows, self.cell_of_rows(), len(self.true), rows.total_weight))
        return GroupCells(*(entry(found, at) for at in range(3)))

    def cell_of_rows(self) -> Ints:
        width = np.int64(self.n_classes + 1)
        own = self.true * width + self.predicted
        return map_partitions(_places, own, self._rows.truth * width + self._answers)

    @property
    def has_outside(self) -> bool:
        return bool(self.predicted.max() == self.n_classes)

    @cached_property
    def margins(self) -> tuple[Floats, Floats]:
        """The true and the predicted weight of each class, and last of no class."""
        size, weight = self.n_classes + 1, self.cells.weight
        return sum_by(self.true, weight, size), sum_by(self.predicted, weight, size)

    def find(self, true: Ints, predicted: Ints) -> tuple[Ints, Floats]:
        """The places of these cells, and their weights: zero for a cell that does not occur."""
        width = np.int64(self.n_classes + 1)
        own, wanted = self.true * width + self.predicted, true * width + predicted
        place = np.minimum(own.searchsorted(wanted), len(own) - 1)
        return place, np.where(own[place] == wanted, self.cells.weight[place], 0.0)


def _places(keys: Ints, wanted: Ints) -> Ints:
    if keys[-1] > min(len(wanted), BLOCK):
        return keys.searchsorted(wanted)
    return keys.searchsorted(np.arange(keys[-1] + 1)).take(wanted)


def count_table(rows: Rows, predicted: Ints) -> CountTable:
    keys, cells = map_reduce(_count_cells, rows, predicted, merge=joined_tallies)
    return CountTable(rows.n_classes, *np.divmod(keys, rows.n_classes + 1), cells, rows, predicted)


def _count_cells(rows: Rows, predicted: Ints) -> tuple[Ints, Tally]:
    width = rows.n_classes + 1
    size = rows.n_classes * width
    if size > BLOCK:
        return tally_keys(rows.truth * np.int64(width) + predicted, size, rows)
    if rows.total_weight is None:
        cells = Tally(*[_count_plain(rows.truth, predicted, width)] * 3)
    else:
        cells = Tally.of(rows.truth * np.intp(width) + predicted, size, rows)
    keys = cells.rows.nonzero()[0]
    return keys, cells.at(keys)


def _count_plain(truth: Ints, predicted: Ints, width: int) -> Floats:
    """Every cell's count, with no temporary as long as the rows."""
    size = (width - 1) * width
    kind: type[np.integer[Any]] = np.uint8 if size <= 256 else np.intp
    if len(truth) <= 4096:
        return sum_by(truth.astype(kind, copy=False) * width + predicted, None, size)
    counted = np.zeros(size)
    for block in blocks(len(truth), 4 * BLOCK if width == 3 else BLOCK):  # Bytes need less room.
        true, answer = truth[block], predicted[block]
        if width == 3 and answer.max() < 2:
            both = np.count_nonzero(true & answer)
            only_true, only_answer = np.count_nonzero(true) - both, np.count_nonzero(answer) - both
            neither = len(true) - both - only_true - only_answer
            counted += np.array([neither, only_answer, 0, only_true, both, 0])
        else:
            counted += np.bincount(true.astype(kind, copy=False) * width + answer, None, size)
    return counted
