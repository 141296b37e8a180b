"""Two models on the same rows, lined up so that their influences can be subtracted."""

from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.summaries.counts.outcomes import KINDS, TN, Outcomes
from surescore.summaries.groups import group_sums
from surescore.summaries.model import Summaries
from surescore.summaries.sums import Tally, distinct, sum_by, tally_keys


class Units(NamedTuple):
    """Sets of rows that each model treats alike. The arrays are lines by units."""

    first: Ints | slice
    """Where each unit's slope is among the first model's."""
    second: Ints | slice
    squared: Floats | None
    """None if every unit is one row of weight 1."""
    rows: Floats | None = None


class JointCells(NamedTuple):
    """The table of truth by first answer by second answer."""

    true: Ints
    first: Ints
    second: Ints
    cells: Tally


class Pair:
    def __init__(self, first: Summaries, second: Summaries) -> None:
        self.first, self.second = first, second
        self._joint: dict[int | None, JointCells] = {}
        self._differing: dict[tuple[bool, int | None], float] = {}

    def joint(self, top: int | None) -> JointCells:
        """Of the predicted labels, or of being among the `top` highest scores."""
        if top not in self._joint:
            rows = self.first.rows
            width = np.int64(rows.n_classes + 1)
            prefix = (rows.truth * width + self.first.answered(top)) * width
            keys, cells = tally_keys(prefix + self.second.answered(top), int(width) ** 3, rows)
            true_and_first, second = np.divmod(keys, width)
            self._joint[top] = JointCells(*np.divmod(true_and_first, width), second, cells)
        return self._joint[top]

    def by_row(self) -> Units:
        return Units(slice(None), slice(None), self.first.rows.squared_weight)

    def by_cell(self) -> Units:
        true, first, second, cells = self.joint(None)
        return Units(
            self.first.table.find(true, first)[0],
            self.second.table.find(true, second)[0],
            cells.squared[None],
            cells.rows[None],
        )

    def by_outcome(self, outcomes: Outcomes, top: int | None) -> Units:
        """A unit for each kind under the first model and each under the second."""
        true, *answers, cells = self.joint(top)
        lines, n_classes = len(outcomes.extra), outcomes.table.n_classes
        touches = [outcomes.touch(true, each, n_classes) for each in answers]
        keys = np.concatenate([each.cell * np.int64(lines) + each.line for each in touches])
        keys, place = distinct(keys, len(true) * lines)
        kinds = np.full((2, len(keys)), TN)
        for own, at, touch in zip(
            kinds, np.split(place, [len(touches[0].cell)]), touches, strict=True
        ):
            own[at] = touch.kind
        cell, line = np.divmod(keys, lines)
        bins = (line * KINDS + kinds[0]) * KINDS + kinds[1]

        def by_unit(amounts: Floats) -> Floats:
            sums = sum_by(bins, amounts[cell], lines * KINDS**2).reshape(lines, -1)
            if lines > 2:
                sums[:, TN * KINDS + TN] += np.maximum(amounts.sum() - sums.sum(axis=1), 0)
            return sums

        first, second = np.divmod(np.arange(KINDS**2), KINDS)
        return Units(first, second, by_unit(cells.squared), by_unit(cells.rows))

    def differing(self, needs: str) -> float:
        """How many rows, or groups, could tell the models apart on a metric that needs this."""
        return self.differing_answers(None) if needs == "labels" else self._differing_scores()

    def differing_answers(self, top: int | None) -> float:
        """How many rows, or groups, the models answer differently."""
        if (False, top) not in self._differing:
            differs = self.first.answered(top) != self.second.answered(top)
            self._differing[False, top] = self._count(differs)
        return self._differing[False, top]

    def _differing_scores(self) -> float:
        """How many rows, or groups, the models score differently."""
        if (True, None) not in self._differing:
            differs = self.first.scores != self.second.scores
            if self.first.model.scale != self.second.model.scale:
                differs = differs | True
            self._differing[True, None] = self._count(differs)
        return self._differing[True, None]

    def _count(self, differs: Any) -> float:
        rows = self.first.rows
        if differs.ndim == 2:
            differs = differs.any(axis=1)
        if differs.all():
            return self.first.design.n_groups or self.first.design.n
        if rows.group is not None:
            return float(np.count_nonzero(group_sums(rows, differs)))
        return float(
            np.count_nonzero(differs) if rows.count is None else rows.count.sum(where=differs)
        )
