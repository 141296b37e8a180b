"""How far apart each of many pairs of models is, row by row. `pairs` does the same for one pair."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.data.dataset import Rows
from surescore.engines.memory import BLOCK, blocks
from surescore.summaries.counts.outcomes import KINDS, TN, Outcomes
from surescore.summaries.influence import Influence
from surescore.summaries.model import Summaries
from surescore.summaries.pairs import Units, differing_units
from surescore.summaries.sums import dot

_BITS = (1 << np.arange(KINDS)).astype(np.uint8)

_NEAR = 1e-5
"""A squared distance under this share of the two models' own sums would be partly rounding."""


class Kinds(NamedTuple):
    """Each model's kinds of outcome."""

    bits: Ints
    """Models by two by rows: a bit for the row's kind, and one for each kind of equal influence."""
    top: int | None


def influence_by_row(
    influences: Sequence[Influence],
    sources: Sequence[Summaries],
    units: Sequence[Units],
    component: int,
) -> tuple[Floats, Kinds | None]:
    """The influence on one component, as models by rows."""
    values, bits, top = [], [], None
    for influence, source, own in zip(influences, sources, units, strict=True):
        assert influence.values is not None
        found, truth = influence.values[component], source.rows.truth
        if isinstance(own, Outcomes):
            top, kind = own.top, np.full(len(truth), TN)
            touches = own.touch(truth, source.answered(top), own.table.n_classes)
            at = touches.component == component
            kind[touches.cell[at]] = touches.kind[at]
            bits.append([_BITS[kind], ((found[:, None] == found) @ _BITS)[kind]])
            found = found[kind]
        elif own is not None:
            found = found[source.table.find(truth, source.answered(None))[0]]
        values.append(found)
    return np.array(values), Kinds(np.array(bits), top) if bits else None


class ModelPairs:
    """Each method gives a number for each pair, from arrays that have a row for each model."""

    def __init__(self, pairs: Sequence[tuple[int, int]]) -> None:
        self._pairs = pairs
        self.first, self.second = np.transpose(pairs)
        starts = np.diff(self.second, prepend=-1).nonzero()[0]
        self._runs = [
            (slice(firsts.min(), firsts.max() + 1), firsts - firsts.min(), second)
            for firsts, second in zip(
                np.split(self.first, starts[1:]), self.second[starts], strict=True
            )
        ]
        """For the pairs that subtract one model: the others' range, their places in it, and it."""
        self._differing: dict[tuple[Any, ...], Floats] = {}

    def _each(self, measure: Callable[[Any, Any], Any], by_model: Any) -> Floats:
        """`measure` sets several models against one, so that no row of theirs is copied."""
        found = [measure(by_model[some], by_model[one])[at] for some, at, one in self._runs]
        return np.concatenate(found, dtype=np.float64)

    def squared_distance(self, values: Floats, rows: Rows) -> Floats:
        """One matrix product gives them all, but those of near twins."""
        if rows.squared_weight is not None:
            values = values * np.sqrt(rows.squared_weight)
        own, least = np.einsum("ij,ij->i", values, values), self.second.min()
        products = values @ values[least : self.second.max() + 1].T
        both = own[self.first] + own[self.second]
        found: Floats = both - 2 * products[self.first, self.second - least]
        for at in (found < _NEAR * both).nonzero()[0].tolist():
            gaps = values[self.first[at]] - values[self.second[at]]
            found[at] = dot(gaps, gaps)
        return found

    def largest_distance(self, values: Floats, rows: Rows) -> Floats:
        def largest(several: Floats, one: Floats) -> Any:
            gaps = several - one
            return np.abs(gaps, out=gaps).max(axis=1)

        values = values if rows.weight is None else values * rows.weight
        in_cache = blocks(values.shape[1], max(2 * BLOCK // len(values), 1024))
        return reduce(np.maximum, (self._each(largest, values[:, own]) for own in in_cache))

    def discordant(self, kinds: Kinds, hit_kinds: Floats, rows: Rows) -> tuple[Floats, Floats]:
        """The rows that only the first model hits, and only the second."""
        hits = kinds.bits[:, 0] & np.bitwise_or.reduce(_BITS[hit_kinds > 0]) > 0
        own = _rows_among(hits, rows)
        both = self._each(lambda several, one: _rows_among(several & one, rows), hits)
        return own[self.first] - both, own[self.second] - both

    def differing(
        self, sources: Sequence[Summaries], of_scores: bool, top: int | None, kinds: Kinds | None
    ) -> Floats:
        """How many rows, or groups, could tell the two apart."""
        key = (tuple(sources), *((False, kinds.top) if kinds else (of_scores, top)))
        if key not in self._differing:
            self._differing[key] = self._differing_units(*key)
        if kinds is None:
            return self._differing[key]

        def told_apart(several: Ints, one: Ints) -> Any:
            alike = several & one[::-1]
            return _rows_among((alike[:, 0] == 0) | (alike[:, 1] == 0), sources[0].rows)

        return np.minimum(self._differing[key], self._each(told_apart, kinds.bits))

    def _differing_units(
        self, sources: Sequence[Summaries], of_scores: bool, top: int | None
    ) -> Floats:
        """As `differing_units`, which takes the pairs in turn unless each model is one column."""
        rows = sources[0].rows
        given: Any = [each.scores if of_scores else each.model.predicted for each in sources]
        if top or np.ndim(given[0]) != 1 or len({each.model.scale for each in sources}) > 1:
            pairs = [(sources[a], sources[b]) for a, b in self._pairs]
            return np.array([differing_units(*pair, of_scores, top) for pair in pairs])
        if rows.group is None:
            return self._each(lambda some, one: _rows_among(some != one, rows), np.array(given))
        order = rows.group.argsort()
        starts = np.unique(rows.group[order], return_index=True)[1]
        return self._each(
            lambda some, one: np.logical_or.reduceat(some != one, starts, axis=1).sum(axis=1),
            np.array(given).take(order, axis=1),
        )


def _rows_among(chosen: Any, rows: Rows) -> Any:
    return chosen.sum(axis=1, dtype=np.int32) if rows.count is None else chosen @ rows.count
