"""A count table as six kinds of outcome: for each class against the rest, or for the answers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.cached import cached_property
from surescore.summaries.counts.table import CountTable
from surescore.summaries.design import Design
from surescore.summaries.sums import Tally, distinct, sum_by

TP, FN, FP, TN, LOST_POSITIVE, LOST_NEGATIVE = range(6)
"""A lost row was answered with no class at all."""
KINDS = 6

FEW_LINES = 8
"""Up to this many, every group is listed on every line."""


class Touches(NamedTuple):
    """What kind of outcome a cell is on a line. A pair not listed is a true negative."""

    cell: Ints
    line: Ints
    kind: Ints


class GroupOutcomes(NamedTuple):
    """The weight that groups have in each kind, on the lines that they touch."""

    line: Ints
    group: Ints
    weight: Floats


@dataclass(frozen=True)
class Outcomes:
    """Arrays are lines by kinds."""

    table: CountTable
    design: Design
    touch: Callable[[Ints, Ints, int], Touches]
    extra: Floats
    """The weight of one more row; zero for a kind that it is not allowed to be."""

    def with_lines(self, tally: Tally, extra: Floats) -> "Outcomes":
        """Other lines, already counted, which can be neither grouped nor paired."""
        counted = replace(self, extra=extra)
        vars(counted)["tally"] = tally
        return counted

    @cached_property
    def touches(self) -> Touches:
        return self.touch(self.table.true, self.table.predicted, self.table.n_classes)

    @cached_property
    def tally(self) -> Tally:
        cell, line, kind = self.touches
        bins = line * KINDS + kind

        def by_kind(amounts: Floats) -> Floats:
            sums = sum_by(bins, amounts[cell], self.extra.size).reshape(-1, KINDS)
            if len(sums) > 2:
                sums[:, TN] = amounts.sum() - sums.sum(axis=1)
            return sums

        cells = self.table.cells
        rows = by_kind(cells.rows)
        if cells.weight is cells.rows:
            return Tally(rows, rows, rows)
        # True negatives come from a subtraction, whose rounding must not invent any.
        weight = np.where(rows > 0, np.maximum(by_kind(cells.weight), 1e-300), 0.0)
        return Tally(rows, weight, by_kind(cells.squared).clip(0, weight * weight))

    def of_every_group(self, group: Ints, cell: Ints, weight: Floats, n_groups: int) -> Floats:
        """The weight of these groups' cells, as lines by kinds by groups."""
        kinds = np.full((len(self.extra), len(self.table.true)), TN)
        kinds[self.touches.line, self.touches.cell] = self.touches.kind
        sums = [
            sum_by(own.take(cell) + group, weight, KINDS * n_groups) for own in kinds * n_groups
        ]
        return np.array(sums).reshape(len(kinds), KINDS, n_groups)

    def where_touched(
        self, group: Ints, cell: Ints, weight: Floats, sizes: Floats
    ) -> GroupOutcomes:
        """The same for many lines, of which a group touches few."""
        table, n_groups = self.table, len(sizes)
        entry, line, kind = self.touch(table.true[cell], table.predicted[cell], table.n_classes)
        pairs, pair = distinct(line * np.int64(n_groups) + group[entry], len(self.extra) * n_groups)
        sums = sum_by(pair * KINDS + kind, weight[entry], len(pairs) * KINDS).reshape(-1, KINDS)
        line, group = np.divmod(pairs, n_groups)
        sums[:, TN] = np.maximum(sizes[group] - sums.sum(axis=1), 0)
        return GroupOutcomes(line, group, sums)


def class_outcomes(table: CountTable, design: Design) -> Outcomes:
    """A line for each class."""
    extra = np.zeros((table.n_classes, KINDS))
    extra[:, TP] = extra[:, FN] = design.extra
    extra[:, FP] = extra[:, TN] = design.extra_of_rest
    return Outcomes(table, design, _touch_classes, extra)


def answer_outcomes(table: CountTable, design: Design) -> Outcomes:
    """One line, on which a right answer is a true positive and a wrong one a false negative."""
    extra = np.zeros((1, KINDS))
    extra[0, :FP] = design.extra.max()
    return Outcomes(table, design, _touch_answers, extra)


KINDS_OF_TWO = np.array([[TP, FN, LOST_POSITIVE], [TN, FP, LOST_NEGATIVE]])
"""For the row's own class and the other, of a right, a wrong and a lost answer."""


def _touch_classes(true: Ints, predicted: Ints, n_classes: int) -> Touches:
    cell, wrong = np.arange(len(true)), true != predicted
    if n_classes == 2:
        # With two classes no answer must not pass for the negative one, and so raise specificity.
        kind = KINDS_OF_TWO[:, np.where(predicted == 2, 2, wrong)].ravel()
        return Touches(np.concatenate([cell, cell]), np.concatenate([true, 1 - true]), kind)
    claimed = (wrong & (predicted < n_classes)).nonzero()[0]
    return Touches(
        np.concatenate([cell, claimed]),
        np.concatenate([true, predicted[claimed]]),
        np.concatenate([np.where(wrong, FN, TP), np.full(len(claimed), FP)]),
    )


def _touch_answers(true: Ints, predicted: Ints, n_classes: int) -> Touches:
    kind = np.where(predicted == n_classes, LOST_POSITIVE, true != predicted)
    return Touches(np.arange(len(true)), np.zeros(len(true), np.intp), kind)
