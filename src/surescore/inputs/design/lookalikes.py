"""Columns that are the truth or the answers under another name, which `search` must pass over."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.inputs.design.categories import measured_values
from surescore.inputs.gather import Gathered
from surescore.inputs.partitioned.wide import measured_rows
from surescore.io.columns.column import Column, LabelColumn
from surescore.io.columns.rowwise import spaced_rows
from surescore.io.partitioned.labels import PartitionedLabels

_ROWS = 2000
_MOST_CHANGES = 0.15
"""As a share of those by chance. Quartiles have so few from a correlation of about 0.99."""


class Outcomes:
    """The truth and the answers, in a sample of the rows."""

    def __init__(self, found: Gathered) -> None:
        truths = [] if found.truth is None else [_sample(found.truth)]
        self._predicted = [_sample(m.predicted) for m in found.models if m.predicted is not None]
        numbers = (each for model in found.models for each in (model.scores, model.marks))
        answers = [*self._predicted, *(_sample(each) for each in numbers if each is not None)]
        self._alone = [*truths, *answers]
        pairs = [[answer, truth] for truth in truths for answer in answers]
        self._orders = [_Order(keys) for keys in [*([each] for each in self._alone), *pairs]]

    def include(self, codes: Ints) -> bool:
        """Whether these slices are one of them, with other names for the values."""
        own = spaced_rows(codes, _ROWS).tolist()
        return any(
            1 < len({*own}) == len({*other}) == len({*zip(own, other, strict=True)})
            for other in (each.tolist() for each in self._alone)
        )

    def are_tied_to(self, codes: Ints, column: LabelColumn) -> bool:
        """Whether they settle the slices, as they do a band of the score or a column that says
        "right"; or the column's numbers settle a prediction, as the score behind it does."""
        own = spaced_rows(codes, _ROWS)
        if any(order.settles(own) for order in self._orders):
            return True
        numbers = _numbers(column) if self._predicted else None
        return numbers is not None and any(map(_Order([numbers]).settles, self._predicted))


class _Order:
    """The rows sorted by some keys, the last one first."""

    def __init__(self, keys: Sequence[Any]) -> None:
        self._rows = np.lexsort(keys)
        self._is_tie = np.all([key[self._rows[1:]] == key[self._rows[:-1]] for key in keys], axis=0)

    def settles(self, codes: Ints) -> bool:
        """Whether equal keys have equal codes, and neighbouring keys nearly always."""
        changes = codes[self._rows[1:]] != codes[self._rows[:-1]]
        by_chance = len(codes) - (np.unique(codes, return_counts=True)[1] ** 2).sum() / len(codes)
        return bool(changes.sum() < _MOST_CHANGES * by_chance and not changes[self._is_tie].any())


def _sample(column: Column) -> Any:
    own = spaced_rows(column.codes if isinstance(column, LabelColumn) else column.values, _ROWS)
    return own.argmax(axis=1) if own.ndim > 1 else own


def _numbers(column: LabelColumn) -> Floats | None:
    if isinstance(column, PartitionedLabels) and column.is_wide:
        return None if (numbers := measured_rows(column)) is None else spaced_rows(numbers, _ROWS)
    sample = LabelColumn(column.origin, _sample(column), column.values)
    numbers = measured_values(sample)
    return None if numbers is None else numbers[np.searchsorted(sample.used, sample.codes)]
