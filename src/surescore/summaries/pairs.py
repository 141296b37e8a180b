"""Two models on the same rows, aligned so that their influences can be subtracted."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, TypeVar

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.engines.regroup import distinct
from surescore.summaries.counts.outcomes import KINDS, TN, Outcomes
from surescore.summaries.counts.table import CountTable
from surescore.summaries.many_slices import ManySlices
from surescore.summaries.model import Summaries
from surescore.summaries.sums import Tally, sum_by, tally_keys

Found = TypeVar("Found")

Units = Outcomes | CountTable | None
"""What an influence has a value for: each kind of outcome, each cell, or (None) each row."""


class SharedSets(NamedTuple):
    """Sets of rows that each model treats alike. The sums are components by sets."""

    first: Ints | slice
    """Where each set's influence is among the first model's values."""
    second: Ints | slice
    squared: Floats | None
    """The squared weights. None if every set is one row of weight 1."""
    rows: Floats | None = None


class _JointCells(NamedTuple):
    """The table of truth by first answer by second answer."""

    true: Ints
    first: Ints
    second: Ints
    cells: Tally


def _once_a_pair(find: Callable[..., Found]) -> Callable[..., Found]:
    """Cache a function of two models' summaries, so that all their metrics share its result."""

    @wraps(find)
    def remembered(first: Summaries, *rest: Any) -> Found:
        key = (find.__name__, *rest)
        if key not in first.against_others:
            first.against_others[key] = find(first, *rest)
        found: Found = first.against_others[key]
        return found

    return remembered


def aligned(first: Summaries, second: Summaries, units: Units) -> SharedSets:
    """Where the two models' influence values meet. `units` are the first model's."""
    if units is None:
        return SharedSets(slice(None), slice(None), first.rows.squared_weight)
    if isinstance(units, Outcomes) and isinstance(first, ManySlices):
        own, other, cells = first.joint_outcomes(second, units)
        return SharedSets(own, other, cells.squared, cells.rows)
    if isinstance(units, Outcomes):
        return _by_outcome(units, _joint(first, second, units.top))
    true, own, other, cells = _joint(first, second, None)
    places = first.table.find(true, own)[0], second.table.find(true, other)[0]
    return SharedSets(*places, cells.squared[None], cells.rows[None])


@_once_a_pair
def _joint(first: Summaries, second: Summaries, top: int | None) -> _JointCells:
    rows = first.rows
    width = np.int64(rows.n_classes + 1)
    prefix = (rows.truth * width + first.answered(top)) * width
    keys, cells = tally_keys(prefix + second.answered(top), int(width) ** 3, rows)
    true_and_first, last = np.divmod(keys, width)
    return _JointCells(*np.divmod(true_and_first, width), last, cells)


def _by_outcome(outcomes: Outcomes, joint: _JointCells) -> SharedSets:
    """A set for each kind of outcome under the first model and each under the second."""
    true, *answers, cells = joint
    size, n_classes = outcomes.n_components, outcomes.table.n_classes
    touches = [outcomes.touch(true, each, n_classes) for each in answers]
    keys = np.concatenate([each.cell * np.int64(size) + each.component for each in touches])
    keys, place = distinct(keys, len(true) * size)
    kinds = np.full((2, len(keys)), TN)
    for own, at, touch in zip(kinds, np.split(place, [len(touches[0].cell)]), touches, strict=True):
        own[at] = touch.kind
    cell, component = np.divmod(keys, size)
    bins = (component * KINDS + kinds[0]) * KINDS + kinds[1]

    def by_set(amounts: Floats) -> Floats:
        sums = sum_by(bins, amounts[cell], size * KINDS**2).reshape(-1, KINDS**2)
        if size > 2:
            sums[:, TN * KINDS + TN] += np.maximum(amounts.sum() - sums.sum(axis=1), 0)
        return sums

    first, second = np.divmod(np.arange(KINDS**2), KINDS)
    return SharedSets(first, second, by_set(cells.squared), by_set(cells.rows))


@_once_a_pair
def differing_units(first: Summaries, second: Summaries, of_scores: bool, top: int | None) -> float:
    """How many rows, or groups, the models score or answer differently."""
    differs: Any
    if top is not None:
        differs = first.top_credit(top) != second.top_credit(top)
    elif of_scores:
        differs = first.scores != second.scores
        if first.model.scale != second.model.scale:
            differs = differs | True
    else:
        differs = first.answered(None) != second.answered(None)
    if differs.ndim == 2:
        differs = differs.any(axis=1)
    return first.design.units_among(differs)
