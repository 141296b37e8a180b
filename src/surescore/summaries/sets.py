"""True and predicted sets, reduced to the labels that are in either. All others are true negatives.

The work grows with the labels that rows have, not with rows times labels.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.cached import cached_property
from surescore.data.columns import map_columns
from surescore.data.dataset import Rows
from surescore.data.packed_sets import members
from surescore.engines.partitioned import map_partitions, map_reduce, persist, shaped_like
from surescore.summaries.counts.outcomes import FN, FP, KINDS, TN, TP
from surescore.summaries.design import Design, Strata, describe
from surescore.summaries.sums import Tally, sum_by


class _Entries(NamedTuple):
    """A row's true positives, false negatives and false positives, an entry for each."""

    length: int
    row: Ints
    bin: Ints
    """The label's code times `KINDS`, plus the kind of outcome."""

    @classmethod
    def of(cls, truth: Any, predicted: Any) -> "_Entries":
        (row, code), (other_row, other_code) = members(truth), members(predicted)
        true, flagged = (
            r.astype(np.int64) << 32 | c for r, c in ((row, code), (other_row, other_code))
        )
        at = true.searchsorted(flagged)
        is_right = np.append(true, -1)[at] == flagged
        kind = np.full(len(true), FN, np.int32)
        kind[at[is_right]] = TP
        bins = np.append(code * KINDS + kind, other_code[~is_right] * KINDS + FP)
        return cls(len(truth), np.append(row, other_row[~is_right]), bins)

    def by_bin(self, amounts: Floats | None, size: int) -> Floats:
        return sum_by(self.bin, None if amounts is None else amounts[self.row], size)

    def by_row(self, of_bin: Floats) -> Floats:
        return sum_by(self.row, of_bin[self.bin], self.length)

    def kinds_by_row(self) -> Floats:
        bins = self.row * np.intp(TN) + self.bin % KINDS
        return sum_by(bins, None, self.length * TN).reshape(-1, TN)


class SetOutcomes:
    def __init__(self, rows: Rows, design: Design, predicted: Any) -> None:
        self._rows, self._design, self.width = rows, design, rows.set_width
        self._entries = persist(map_partitions(_Entries.of, rows.truth, predicted))

    @cached_property
    def tally(self) -> Tally:
        """Labels by kinds of outcome."""

        def by_kind(amounts: Floats | None, total: float) -> Floats:
            sums = map_reduce(_Entries.by_bin, self._entries, amounts, self.width * KINDS)
            sums = sums.reshape(-1, KINDS)
            sums[:, TN] = total - sums.sum(axis=1)
            return sums

        rows, design = self._rows, self._design
        counted = by_kind(rows.count, design.n)
        if rows.weight is None:
            return Tally(counted, counted, counted)
        # True negatives come from a subtraction, whose rounding must not invent any.
        weight = np.maximum(by_kind(rows.total_weight, design.total), 1e-300) * (counted > 0)
        squared = by_kind(rows.squared_weight, float(design.classes.squared.sum()))
        return Tally(counted, weight, squared.clip(0, weight * weight))

    @property
    def kinds_by_row(self) -> Floats:
        """Each row's true positives, false negatives and false positives, in three columns."""
        return map_partitions(_Entries.kinds_by_row, self._entries)

    def summed_by_row(self, values: Floats) -> Floats:
        """For each row, the sum over all labels of the value of its outcome on that label."""
        values = np.broadcast_to(values, (self.width, KINDS))
        beyond = map_partitions(_Entries.by_row, self._entries, (values - values[:, [TN]]).ravel())
        return shaped_like(beyond + float(values[:, TN].sum()), (len(self._rows.truth),))

    def strata(self) -> Strata:
        """For each label its own rows and, in place of the rest, all the rows."""
        rows, width = self._rows, self.width
        if self._design.is_plain:
            return self._design.against_rest(np.arange(width))

        def with_spare(truth: Any) -> tuple[Ints, Ints]:
            """A spare label for every row keeps each part and each group from being empty."""
            row, code = members(truth)
            return np.append(row, np.arange(len(truth))), np.append(code, [width] * len(truth))

        found = persist(map_partitions(with_spare, rows.truth))
        codes = map_partitions(lambda own: own[1], found)
        by_label = map_columns(
            rows, lambda _, c: map_partitions(lambda c, own: c[own[0]], c, found)
        )
        each = describe(replace(by_label, truth=codes, n_classes=width + 1, n_labels=0)).each_class
        sides = np.column_stack([np.arange(width), np.full(width, width)])
        return Strata(*(field[0, sides] for field in each))


def label_rows(rows: Rows) -> Floats:
    """How many rows have each label."""

    def counted(truth: Any, count: Floats | None, width: int) -> Floats:
        row, code = members(truth)
        return sum_by(code, None if count is None else count[row], width)

    return map_reduce(counted, rows.truth, rows.count, rows.set_width)
