"""The slices of one or two conditions that look weakest, from each row's harm to a metric."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations_with_replacement
from operator import and_
from typing import NamedTuple

import numpy as np

from surescore.aliases import Bools, Floats, Ints, Label
from surescore.data.dataset import Slicing
from surescore.engines.partitioned import map_partitions, map_reduce, shaped_like
from surescore.results.records import Slice

_FEWEST_ROWS = 10


class Condition(NamedTuple):
    column: int
    value: Label | None
    codes: Bools
    """Which of the column's codes meet it."""


class Candidate(NamedTuple):
    conditions: Sequence[Condition]
    number: int

    def name(self, columns: Sequence[Slicing]) -> Slice:
        return tuple((columns[each.column].name, each.value) for each in self.conditions)

    def rows(self, columns: Sequence[Slicing]) -> Bools:
        met = (map_partitions(np.take, c.codes, columns[c.column].codes) for c in self.conditions)
        rows: Bools = shaped_like(reduce(and_, met), columns[0].codes)
        return rows


def _conditions(at: int, column: Slicing) -> Iterator[Condition]:
    """Each value and, if they have an order, all up to each and all from each on."""
    codes = np.arange(len(column.values))
    yield from (Condition(at, value, codes == code) for code, value in enumerate(column.values))
    places = np.array(column.order.positions if column.order else ())
    ordered = np.argsort(places)[: np.isfinite(places).sum()]
    for size in range(2, len(ordered)):
        for run in ordered[:size], ordered[-size:]:
            first, last = (str(column.values[code]).split(" to ") for code in run[[0, -1]])
            yield Condition(at, f"{first[0]} to {last[-1]}", np.isin(codes, run))


class Candidates:
    """`harm` sums to how much worse a set of rows is than expected; `spread` to its variance."""

    def __init__(
        self,
        columns: Sequence[Slicing],
        harm: Floats,
        spread: Floats,
        *,
        against_rest: bool,
        either_way: bool,
    ) -> None:
        self._against_rest, self._either_way = against_rest, either_way
        self._columns, self._harm, self._spread = columns, harm, spread
        self._conditions = [c for at, own in enumerate(columns) for c in _conditions(at, own)]
        self._starts = np.cumsum([0, *(len(column.values) for column in columns)])
        self._meets = np.zeros((len(self._conditions), self._starts[-1]))
        for row, each in zip(self._meets, self._conditions, strict=True):
            row[self._starts[each.column] : self._starts[each.column + 1]] = each.codes
        column = np.array([each.column for each in self._conditions])
        single, pairs = np.arange(len(column)), np.nonzero(column[:, None] < column)
        self._first, self._second = (np.append(single, each) for each in pairs)
        self.count = len(self._first)
        # There are far more pairs, so one must fit better by as much to be preferred.
        self._prior = -np.log(np.where(self._first == self._second, len(single), len(pairs[0])))
        self.sums = self._sums(spread >= 0)

    def evidence(self, sums: Floats) -> Floats:
        """The log odds, but for a constant, that each candidate is the weak one."""
        harm, spread, rows = (self._meets @ sums @ self._meets.T)[:, self._first, self._second]
        own = slice(self._starts[1])
        _, all_spread, all_rows = np.trace(sums[:, own, own], axis1=1, axis2=2)
        if self._against_rest:
            spread *= 1 - spread / all_spread
        z = (np.abs(harm) if self._either_way else harm) / np.sqrt(spread)
        is_fit = (z > 0) & (z < np.inf) & (np.minimum(rows, all_rows - rows) >= _FEWEST_ROWS)
        return np.where(is_fit, z * z / 2 + self._prior, -np.inf)

    def weakest_first(self) -> Iterator[Candidate]:
        """Each one's rows are taken out before the next is sought, so near-copies drop away."""
        sums, left = self.sums, self._spread >= 0
        while (evidence := self.evidence(sums)).max() > -np.inf:
            best = int(evidence.argmax())
            places = sorted({self._first[best], self._second[best]})
            yield (chosen := Candidate([self._conditions[at] for at in places], best))
            inside = chosen.rows(self._columns)
            sums, left = sums - self._sums(left & inside), left & ~inside

    def _sums(self, rows: Bools) -> Floats:
        codes = [column.codes for column in self._columns]
        return map_reduce(_pair_sums, self._starts, rows, self._harm, self._spread, *codes)


def _pair_sums(starts: Ints, rows: Bools, harm: Floats, spread: Floats, *codes: Ints) -> Floats:
    """The harm, the spread and the rows that each two values share, above the diagonal."""
    amounts, own = (harm[rows], spread[rows], None), [each[rows].astype(np.intp) for each in codes]
    sums, sizes = np.zeros((3, starts[-1], starts[-1])), np.diff(starts)
    for a, b in combinations_with_replacement(range(len(own)), 2):
        cell = own[a] * sizes[b] + own[b]
        for into, amount in zip(sums, amounts, strict=True):
            block = np.bincount(cell, amount, sizes[a] * sizes[b]).reshape(sizes[a], sizes[b])
            into[starts[a] : starts[a + 1], starts[b] : starts[b + 1]] = block
    return sums
