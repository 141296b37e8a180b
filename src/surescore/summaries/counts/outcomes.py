"""A count table as six kinds of outcome: for each class against the rest, or for the answers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.cached import cached_property
from surescore.engines.regroup import distinct
from surescore.summaries.counts.table import CountTable
from surescore.summaries.design import Design, Strata
from surescore.summaries.sums import Tally, sum_by

TP, FN, FP, TN, LOST_POSITIVE, LOST_NEGATIVE = range(6)
"""A lost row was answered with no class at all."""
KINDS = 6

FEW_COMPONENTS = 8
"""Up to this many, every group is listed on every component."""


class Touches(NamedTuple):
    """What kind of outcome a cell is on a component. A pair not listed is a true negative."""

    cell: Ints
    component: Ints
    kind: Ints


class GroupOutcomes(NamedTuple):
    """The weight that groups have in each kind, on the components that they touch."""

    component: Ints
    group: Ints
    weight: Floats


@dataclass(frozen=True)
class Outcomes:
    """Arrays are components by kinds."""

    table: CountTable
    touch: Callable[[Ints, Ints, int], Touches]
    strata: Strata
    """The positives and, unless the outcomes are of answers, the negatives."""
    top: int | None = None
    """If set, an answer is right when the true class has one of this many highest scores."""

    @property
    def n_components(self) -> int:
        return len(self.strata.typical_weight)

    @cached_property
    def one_row(self) -> Floats:
        """The weight of one more row; zero for a kind that it is not allowed to be."""
        weight, typical = np.zeros((self.n_components, KINDS)), self.strata.typical_weight
        weight[:, : 2 * typical.shape[1]] = typical.repeat(2, axis=1)
        return weight

    def with_tally(self, tally: Tally, strata: Strata) -> "Outcomes":
        """Other components, already counted, which can be neither grouped nor paired."""
        counted = replace(self, strata=strata)
        vars(counted)["tally"] = tally
        return counted

    @cached_property
    def touches(self) -> Touches:
        table = self.table
        touches = self.touch(table.true, table.predicted, table.n_classes)
        return touches if table.in_slice is None else touches._replace(component=table.in_slice)

    @cached_property
    def tally(self) -> Tally:
        cell, component, kind = self.touches
        bins = component * KINDS + kind

        def by_kind(amounts: Floats) -> Floats:
            sums = sum_by(bins, amounts[cell], self.n_components * KINDS).reshape(-1, KINDS)
            if len(sums) > 2 and self.table.in_slice is None:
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
        """The weight of these groups' cells, as components by kinds by groups."""
        if self.table.in_slice is not None:
            bins = (self.table.in_slice * KINDS + self.touches.kind) * n_groups
            sums = sum_by(bins.take(cell) + group, weight, self.n_components * KINDS * n_groups)
            return sums.reshape(-1, KINDS, n_groups)
        kinds = np.full((self.n_components, len(self.table.true)), TN)
        kinds[self.touches.component, self.touches.cell] = self.touches.kind
        each = [
            sum_by(own.take(cell) + group, weight, KINDS * n_groups) for own in kinds * n_groups
        ]
        return np.array(each).reshape(len(kinds), KINDS, n_groups)

    def where_touched(
        self, group: Ints, cell: Ints, weight: Floats, sizes: Floats
    ) -> GroupOutcomes:
        """The same for many components, of which a group touches few."""
        table, n_groups = self.table, len(sizes)
        entry, component, kind = self.touch(
            table.true[cell], table.predicted[cell], table.n_classes
        )
        pairs, pair = distinct(
            component * np.int64(n_groups) + group[entry], self.n_components * n_groups
        )
        sums = sum_by(pair * KINDS + kind, weight[entry], len(pairs) * KINDS).reshape(-1, KINDS)
        component, group = np.divmod(pairs, n_groups)
        sums[:, TN] = np.maximum(sizes[group] - sums.sum(axis=1), 0)
        return GroupOutcomes(component, group, sums)


def class_outcomes(table: CountTable, design: Design, code: int | None) -> Outcomes:
    """One class against the rest or, for None, a component for each class."""
    if code is None:
        return Outcomes(table, _touch_classes, design.against_rest(np.arange(table.n_classes)))
    return Outcomes(table, partial(_touch_class, code), design.against_rest(np.array([code])))


def answer_outcomes(table: CountTable, design: Design, top: int | None = None) -> Outcomes:
    """One component, in which a right answer is a true positive and a wrong one is missed."""
    return Outcomes(table, _touch_answers, design.all_rows, top)


_KINDS_OF_TWO = np.array([[TP, FN, LOST_POSITIVE], [TN, FP, LOST_NEGATIVE]])
"""For the row's own class and the other, of a right, a wrong and a lost answer."""
_OF_TWO = (
    np.array([[TP, FN, LOST_POSITIVE], [FP, TN, LOST_NEGATIVE]]),
    np.array([[TN, FP, LOST_NEGATIVE], [FN, TP, LOST_POSITIVE]]),
)
"""For each of two classes, by the true class and the answer."""


def _touch_classes(true: Ints, predicted: Ints, n_classes: int) -> Touches:
    cell, wrong = np.arange(len(true)), true != predicted
    if n_classes == 2:
        # With two classes no answer must not pass for the negative one, and so raise specificity.
        kind = _KINDS_OF_TWO[:, np.where(predicted == 2, 2, wrong)].ravel()
        return Touches(np.concatenate([cell, cell]), np.concatenate([true, 1 - true]), kind)
    claimed = (wrong & (predicted < n_classes)).nonzero()[0]
    return Touches(
        np.concatenate([cell, claimed]),
        np.concatenate([true, predicted[claimed]]),
        np.concatenate([np.where(wrong, FN, TP), np.full(len(claimed), FP)]),
    )


def _touch_class(code: int, true: Ints, predicted: Ints, n_classes: int) -> Touches:
    if n_classes == 2:
        kind = _OF_TWO[code][true, predicted]
    else:
        of_rest = true != code
        kind = _KINDS_OF_TWO.take(3 * of_rest + (of_rest != (predicted != code)))
    return Touches(np.arange(len(true)), np.zeros(len(true), np.intp), kind)


def _touch_answers(true: Ints, predicted: Ints, n_classes: int) -> Touches:
    kind = (true != predicted).astype(np.intp)
    kind[predicted == n_classes] = LOST_POSITIVE
    return Touches(np.arange(len(true)), np.zeros(len(true), np.intp), kind)
