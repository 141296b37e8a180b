"""Rows to a confusion table, which stores only the cells that occur."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.cached import cached_property
from surescore.columns import Rows
from surescore.engines.memory import BLOCK, blocks
from surescore.summaries.sums import Tally, distinct, sum_by


class GroupCells(NamedTuple):
    """The weight that a group has in a cell, wherever it has any."""

    group: Ints
    cell: Ints
    weight: Floats


@dataclass(frozen=True)
class CountTable:
    """Cells in order of true, then predicted class. Predicted `n_classes` is no class."""

    n_classes: int
    true: Ints
    predicted: Ints
    cells: Tally
    _rows: Rows
    _answers: Ints

    @cached_property
    def by_group(self) -> GroupCells | None:
        rows, n_cells = self._rows, len(self.true)
        if rows.group is None:
            return None
        width = np.int64(self.n_classes + 1)
        _, cell = distinct(rows.truth * width + self._answers, self.n_classes * int(width))
        pairs, pair = distinct(rows.group * np.int64(n_cells) + cell, rows.n_groups * n_cells)
        return GroupCells(*np.divmod(pairs, n_cells), sum_by(pair, rows.mass, len(pairs)))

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


def count_table(rows: Rows, predicted: Ints) -> CountTable:
    width = rows.n_classes + 1
    size = rows.n_classes * width
    keys: Ints
    if size > BLOCK:
        keys, cell = distinct(rows.truth * np.int64(width) + predicted, size)
        cells = Tally.of(cell, len(keys), rows)
    else:
        if rows.mass is None:
            cells = Tally(*[_count_plain(rows.truth, predicted, width)] * 3)
        else:
            cells = Tally.of(rows.truth * np.intp(width) + predicted, size, rows)
        keys = cells.rows.nonzero()[0]
        cells = cells.at(keys)
    return CountTable(rows.n_classes, *np.divmod(keys, width), cells, rows, predicted)


def _count_plain(truth: Ints, predicted: Ints, width: int) -> Floats:
    """Every cell's count, with no temporary as long as the rows."""
    counted = np.zeros((width - 1) * width)
    for block in blocks(len(truth)):
        true, answer = truth[block], predicted[block]
        if width == 3 and len(true) > 4096 and answer.max() < 2:
            both = np.count_nonzero(true & answer)
            only_true, only_answer = np.count_nonzero(true) - both, np.count_nonzero(answer) - both
            neither = len(true) - both - only_true - only_answer
            counted += np.array([neither, only_answer, 0, only_true, both, 0])
        else:
            counted += np.bincount(true.astype(np.intp) * width + answer, None, len(counted))
    return counted
