"""The sampling design: how the rows are made up of classes, weights and groups, for any model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.cached import cached_property
from surescore.data.dataset import Rows
from surescore.engines.partitioned import map_reduce, persist
from surescore.summaries.groups import GroupCells, group_cells, group_sums
from surescore.summaries.influence import as_column
from surescore.summaries.sums import Tally, filled, sum_by


class Strata(NamedTuple):
    """Sets of rows that one more row could join, such as the positives and the negatives.

    Each array is components by strata. Without weights and groups all hold ones.
    """

    typical_weight: Floats
    """The size-biased mean weight: the sum of squared weights over the sum of weights."""
    mean_weight: Floats
    heaviest: Floats
    group_rows: Floats
    """The size-biased mean of the stratum's rows in a group."""
    unevenness: Floats
    """That over their plain mean, among the groups that hold any."""

    @classmethod
    def side_by_side(cls, several: Sequence["Strata"]) -> "Strata":
        return cls(*np.concatenate(several, axis=2))


class StratumSums(NamedTuple):
    """The sums behind `Strata`, for each of some sets of rows."""

    rows: Floats
    weight: Floats
    squared: Floats
    heaviest: Floats
    squared_group_rows: Floats
    groups: Floats


@dataclass(frozen=True)
class Design:
    classes: Tally
    n: float
    total: float
    """The weight of all rows."""
    effective_n: float
    """Kish's size: how many equally weighted rows would tell as much."""
    rows: Rows
    """Rows with several labels, or a number, count as of one class here."""
    n_slices: int = 1
    """More than one only in a `SliceDesign`."""

    @cached_property
    def is_plain(self) -> bool:
        """Whether the rows are independent and equally weighted."""
        return self.rows.weight is None and self.rows.group is None

    @property
    def n_groups(self) -> int | None:
        return None if self.rows.group is None else self.rows.n_groups

    @property
    def n_units(self) -> float:
        """The independent units: groups, or else rows."""
        return self.n if self.n_groups is None else self.n_groups

    def group_sums(self, amounts: Any) -> Floats:
        return group_sums(self.rows, amounts)

    def units_among(self, chosen: Any) -> float:
        """How many of the units these rows are of."""
        rows = self.rows
        if chosen.all():
            return self.n_units
        if rows.group is not None:
            return float(np.count_nonzero(self.group_sums(chosen)))
        return rows.among(chosen)

    @cached_property
    def shares(self) -> Floats:
        """Each class's share of the weight."""
        return self.classes.weight / self.total

    @cached_property
    def group_weight(self) -> Floats:
        return persist(self.group_sums(self.rows.total_weight))

    @cached_property
    def group_shares(self) -> Floats:
        """Each group's share of the weight: its leverage on a mean."""
        shares: Floats = self.group_weight / as_column(self.total)
        return shares

    @cached_property
    def squared_group_shares(self) -> Any:
        """Their sum: the chance that two draws by weight are of one group."""
        return map_reduce(lambda shares: (shares * shares).sum(axis=-1), self.group_shares)

    @cached_property
    def class_leverage(self) -> Floats:
        """Each group's larger share of either of two classes. With more, its share of all."""
        if len(self.classes.rows) != 2:
            return self.group_shares
        rows, (negatives, positives) = self.rows, map(as_column, self.classes.weight)
        weight = rows.truth if rows.total_weight is None else rows.truth * rows.total_weight
        own = self.group_sums(weight)
        leverage: Floats = np.fmax(own / positives, (self.group_weight - own) / negatives)
        return persist(leverage)

    @property
    def weight_of_rest(self) -> Floats:
        """For each class, the weight of all the others, however light they are beside it."""
        return self._totals.weight[1, :-1]

    @property
    def class_groups(self) -> Floats | None:
        """How many groups hold each class."""
        return None if self.rows.group is None else self._totals.groups[0, :-1]

    @cached_property
    def all_rows(self) -> Strata:
        """One stratum."""
        if self.is_plain:
            return _plain((self.n_slices, 1))
        return Strata(*self._fields[:, 0, -1, :, None])

    @cached_property
    def each_class(self) -> Strata:
        """A stratum for each class."""
        if self.is_plain:
            return _plain((self.n_slices, len(self.classes.rows)))
        return Strata(*self._fields[:, 0, :-1].swapaxes(1, 2))

    @cached_property
    def heaviest_class(self) -> Strata:
        """One stratum: the class with the highest typical weight."""
        code = self.each_class.typical_weight.argmax(axis=1)
        return Strata(*self._fields[:, 0, code, np.arange(len(code)), None])

    def against_rest(self, codes: Ints) -> Strata:
        """A component for each of these classes, whose strata are its rows and all the others."""
        if self.is_plain:
            return _plain((self.n_slices * len(codes), 2))
        return Strata(*self._fields[:, :, codes].reshape(5, 2, -1).swapaxes(1, 2))

    @cached_property
    def _fields(self) -> Floats:
        """Those of `Strata`, each laid out like `_totals`, with a last axis of slices."""
        totals = np.array(self._totals).reshape(6, 2, -1, self.n_slices)
        # A stratum with no rows could have rows like any.
        rows, weight, squared, heaviest, together, groups = np.where(
            totals[0] == 0, totals[:, :1, -1:], totals
        )
        mean = weight / rows
        # The clip is for weights whose squares are too small to hold.
        typical = np.clip(squared / weight, mean, heaviest)
        return np.array([typical, mean, heaviest, together / rows, together * groups / rows**2])

    @cached_property
    def _totals(self) -> StratumSums:
        """Arrays hold each class and last all rows; and below, the rest of each class."""
        rows, size = self.rows, len(self.classes.rows)
        heaviest: Floats = np.ones(size)
        if rows.weight is not None:
            heaviest = map_reduce(heaviest_by, rows.truth, rows.weight, size, merge=np.maximum)
        counted, weight, squared = (_with_rest(sums, np.add) for sums in self.classes)
        together = groups = counted
        if rows.group is not None:
            cells = group_cells(rows, rows.truth, size, rows.count)
            together, groups = map_reduce(_group_totals, cells, size)
        return StratumSums(
            counted, weight, squared, _with_rest(heaviest, np.maximum), together, groups
        )


@lru_cache(maxsize=16)
def _plain(shape: tuple[int, int]) -> Strata:
    ones = np.ones(shape)
    ones.flags.writeable = False
    return Strata(ones, ones, ones, ones, ones)


def _with_rest(by_class: Floats, join: np.ufunc) -> Floats:
    """Joined from both ends, since a subtraction would lose light classes beside a heavy one."""
    before = np.append(0, join.accumulate(by_class))
    after = np.append(join.accumulate(by_class[::-1])[-2::-1], [0, 0])
    return np.array([np.append(by_class, before[-1]), join(before, after)])


def heaviest_by(bins: Ints, weight: Floats, size: int) -> Floats:
    heaviest = np.zeros(size)
    np.maximum.at(heaviest, bins, weight)
    return heaviest


def _group_totals(cells: GroupCells, n_classes: int) -> Floats:
    """The groups' squared rows, and the number of groups, as `Design._totals` lays them out."""
    group, code, own = cells
    sizes = sum_by(group, own, 0)
    whole = sizes.take(group)
    totals = np.empty((2, 2, n_classes + 1))
    for into, of_all, of_own, not_of_rest in (
        (totals[0], (sizes * sizes).sum(), own * own, own * (2 * whole - own)),
        (totals[1], len(sizes), None, own == whole),
    ):
        into[0] = np.append(sum_by(code, of_own, n_classes), of_all)
        into[1] = of_all - sum_by(code, not_of_rest, n_classes + 1)
    return totals


def describe(rows: Rows) -> Design:
    if rows.set_width:
        rows = replace(rows, truth=filled(rows, 0).astype(np.uint8), n_classes=1, n_labels=0)
    elif not rows.n_classes:
        rows = replace(rows, truth=np.zeros_like(rows.truth, dtype=np.uint8), n_classes=1)
    classes = _tally_classes(rows)
    n = weight = squared = float(sum(classes.rows.tolist()))
    if rows.weight is not None:
        weight, squared = float(classes.weight.sum()), float(classes.squared.sum())
    return Design(classes, n, weight, weight * weight / squared, rows)


def _tally_classes(rows: Rows) -> Tally:
    if rows.n_classes <= 2 and rows.weight is None and rows.count is None:
        ones = int(np.count_nonzero(rows.truth))
        counted = np.array([len(rows.truth) - ones, ones][: rows.n_classes], np.float64)
        return Tally(counted, counted, counted)
    return Tally.of(rows.truth, rows.n_classes, rows)
