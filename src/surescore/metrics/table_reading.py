"""Metrics of the whole confusion table."""

from abc import abstractmethod
from typing import Any

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.engines.partitioned import map_partitions, persist
from surescore.metrics.count_reading import CountReading, known
from surescore.metrics.metric import Metric
from surescore.summaries.counts.perturbations import Perturbations
from surescore.summaries.groups import GroupCells
from surescore.summaries.influence import GroupEffects
from surescore.summaries.model import Summaries
from surescore.summaries.pairs import Pair, Units
from surescore.summaries.sums import Tally

_TRY_EVERY_CELL = 48  # classes


class TableReading(CountReading):
    def __init__(self, metric: Metric, summaries: Summaries) -> None:
        super().__init__(metric, summaries)
        self.table = summaries.table
        self.cells = Tally(*(sums[None] for sums in self.table.cells))

    @abstractmethod
    def changes(self, perturbations: Perturbations) -> Floats:
        """How far each copy's value is from the table's."""

    def units(self, pair: Pair) -> Units:
        return pair.by_cell()

    def row_slopes(self) -> Floats:
        cell = map_partitions(
            self.table.cell_of_rows, self.summaries.rows.truth, self.summaries.answered(None)
        )
        slopes: Floats = map_partitions(self.leaving_out()[0].take, cell)
        return slopes

    def cell_changes(self, amounts: Floats) -> Floats:
        return self._on_adding(self.table.true, self.table.predicted, amounts[0])[None]

    def group_changes(self, times: float) -> GroupEffects:
        def changes(*groups: Any) -> Floats:
            perturbations = Perturbations.of_groups(self.table, GroupCells(*groups), times)
            return known(self.changes(perturbations))[None]

        assert self.table.by_group is not None
        return GroupEffects(persist(map_partitions(changes, *self.table.by_group)))

    def extra_row_changes(self) -> tuple[Floats, Floats]:
        codes, extra = np.arange(self.table.n_classes), self.design.extra
        columns = codes if len(codes) <= _TRY_EVERY_CELL else self._extreme_columns()
        answered = self.table.predicted < len(codes)
        true = np.concatenate([codes.repeat(len(columns)), codes, self.table.true[answered]])
        predicted = [np.tile(columns, len(codes)), codes, self.table.predicted[answered]]
        changes = self._on_adding(true, np.concatenate(predicted), extra[true])
        least, greatest = np.full(len(codes), np.inf), np.full(len(codes), -np.inf)
        np.minimum.at(least, true, changes)
        np.maximum.at(greatest, true, changes)
        return least[None], greatest[None]

    def _extreme_columns(self) -> Ints:
        """The predicted classes in which a new kind of error does least and most.

        Its effect is a row's part plus a column's, so the empty cells of one row tell.
        """
        codes = np.arange(self.table.n_classes)
        row = np.full(len(codes), self.design.classes.rows.argmin())
        empty = codes[(self.table.find(row, codes)[1] == 0) & (codes != row)]
        row = row[: len(empty)]
        ranked = empty[self._on_adding(row, empty, self.design.extra[row]).argsort()]
        return np.concatenate([ranked[:3], ranked[-3:], row[:1], codes[[0, -1]]])

    def _on_adding(self, true: Ints, predicted: Ints, amounts: Floats) -> Floats:
        return known(self.changes(Perturbations.of_cells(self.table, true, predicted, amounts)))
