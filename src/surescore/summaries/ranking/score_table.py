"""One column of scores as a table of its distinct values, from the highest down."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from surescore.aliases import Bools, Floats, Ints
from surescore.data.dataset import Model
from surescore.engines.order import range_edges
from surescore.engines.partitioned import (
    PartitionedArray,
    as_partitioned,
    exchanged,
    map_partitions,
    persist,
    shaped_like,
)
from surescore.engines.regroup import entry
from surescore.summaries.ranking.sorting import score_keys, sort_with_rows
from surescore.summaries.sums import sum_by


def threshold_scale(model: Model) -> Floats:
    """One column of scores as thresholds see it: logits become probabilities."""
    assert model.scores is not None
    return expit(model.scores.astype(np.float64)) if model.scale == "logit" else model.scores


def as_score(hashes: Any) -> Floats:
    """The high 62 bits of uint64 as finite floats in the same order, so that they can be tabled."""
    scores: Floats = (hashes >> np.uint64(2)).view(np.float64)
    return scores


class ScoreTable:
    """Its cells are the negatives at the highest score, the positives there, and so on down."""

    def __init__(self, scores: Floats, positive: Bools) -> None:
        examples, place = _distinct(scores, positive, by_class=False)
        self.scores, self.cell = scores.take(examples), 2 * place + positive

    @staticmethod
    def of(scores: Floats, positive: Bools) -> "ScoreTable":
        kind = _PartitionedTable if isinstance(scores, PartitionedArray) else ScoreTable
        return kind(scores, positive)

    def _summed(self, amounts: Floats | None) -> Floats:
        """The rows' amounts summed in each cell."""
        return sum_by(self.cell, amounts, 2 * len(self.scores))

    def _spread(self, by_cell: Floats) -> Floats:
        """For each row, the value of its cell."""
        return by_cell.take(self.cell)

    def turns(self) -> Ints:
        """For each row, how many of its cell come before it."""
        return _amount_before(self.cell, np.ones(len(self.cell))).astype(np.int64)

    def by_class(self, amounts: Floats | None) -> tuple[Floats, Floats]:
        """The rows' amounts summed at each score: the positives', and the negatives'."""
        sums = self._summed(amounts)
        return entry(sums, slice(1, None, 2)), entry(sums, slice(0, None, 2))

    def of_rows(self, of_positives: Floats, of_negatives: Floats) -> Floats:
        """For each row, the value that its class has at its score."""
        return self._spread(
            map_partitions(lambda *two: np.column_stack(two).ravel(), of_negatives, of_positives)
        )


def _distinct(scores: Floats, positive: Bools, *, by_class: bool) -> tuple[Ints, Ints]:
    """A row for each score, or each score and class, and each row's place among those."""
    keys, order = sort_with_rows(score_keys(scores, positive))
    if not by_class:
        keys >>= 1
    new = np.append(True, keys[1:] != keys[:-1])
    place: Ints = np.empty(len(order), np.int32 if len(order) < 2**30 else np.intp)
    place[order] = new.cumsum(dtype=place.dtype) - 1
    return order[new], place


def _amount_before(cell: Ints, amounts: Floats) -> Floats:
    """For each entry, the amounts of the earlier ones in its cell."""
    order = cell.argsort(kind="stable")
    running = amounts[order].cumsum() - amounts[order]
    before = np.empty(len(cell))
    before[order] = running - running[cell[order].searchsorted(cell[order])]
    return before


class _Entries(NamedTuple):
    """A part's rows as entries, one for each score and class."""

    entry: Ints
    scores: Floats
    positive: Bools


class _Range(NamedTuple):
    table: ScoreTable
    """Of the entries that it was sent."""
    sources: list[int]
    stops: Ints


class _PartitionedTable(ScoreTable):
    """The table's parts are ranges of scores. Ties are tallied first, so none grows too large."""

    def __init__(self, scores: Floats, positive: Bools) -> None:
        self._like = as_partitioned(scores)
        self._tallied = persist(map_partitions(_tallied, scores, positive))
        tallied_scores, tallied_positive = (entry(self._tallied, at) for at in (1, 2))
        # Without the lowest edge, no range is empty.
        edges = range_edges([tallied_scores], self._like.engine.rows_in_a_part())[:0:-1]
        self._n_ranges = len(edges) + 1
        self._cuts = map_partitions(_cuts, tallied_scores, edges)
        self._ranges = persist(map_partitions(_range, self._sent(tallied_scores, tallied_positive)))
        self.scores = map_partitions(lambda own: own.table.scores, self._ranges)

    def _sent(self, *by_entry: Any) -> Any:
        return exchanged(map_partitions(_pieces, self._cuts, *by_entry), self._n_ranges)

    def _sent_sums(self, amounts: Floats | None) -> Floats:
        sums = map_partitions(
            lambda own, amounts: sum_by(own.entry, amounts, 0), self._tallied, amounts
        )
        received: Floats = map_partitions(_in_one, self._sent(sums))
        return received

    def _returned(self, by_sent_entry: Floats) -> Floats:
        def pieces(own: _Range, values: Floats) -> dict[int, tuple[Floats]]:
            return dict(zip(own.sources, zip(np.split(values, own.stops[:-1])), strict=True))

        received = exchanged(
            map_partitions(pieces, self._ranges, by_sent_entry), self._like.n_parts
        )
        by_row: Floats = map_partitions(
            lambda own, sent: _in_one(sent).take(own.entry), self._tallied, received
        )
        return shaped_like(by_row, self._like)

    def _summed(self, amounts: Floats | None) -> Floats:
        sums = self._sent_sums(amounts)
        summed: Floats = map_partitions(
            lambda own, sums: own.table._summed(sums), self._ranges, sums
        )
        return persist(summed)

    def _spread(self, by_cell: Floats) -> Floats:
        spread = map_partitions(
            lambda own, values: own.table._spread(values), self._ranges, by_cell
        )
        return persist(self._returned(spread))

    def turns(self) -> Ints:
        counts = self._sent_sums(None)
        earlier = map_partitions(
            lambda own, sent: _amount_before(own.table.cell, sent), self._ranges, counts
        )
        here = map_partitions(
            lambda own: _amount_before(own.entry, np.ones(len(own.entry))), self._tallied
        )
        return (self._returned(earlier) + here).astype(np.int64)


def _tallied(scores: Floats, positive: Bools) -> _Entries:
    if not len(scores):  # A part that only holds a piece of a huge group has no groups.
        return _Entries(np.zeros(0, np.int32), scores, positive)
    examples, place = _distinct(scores, positive, by_class=True)
    return _Entries(place, scores.take(examples), positive.take(examples))


def _cuts(falling: Floats, edges: Floats) -> list[int]:
    """Where each range starts, and the last ends. An edge is the lowest score of its range."""
    below = falling[::-1].searchsorted(edges)
    return [0, *(len(falling) - below).tolist(), len(falling)]


def _pieces(cuts: list[int], *columns: Any) -> dict[int, tuple[Any, ...]]:
    return {
        target: tuple(column[start:stop] for column in columns)
        for target, (start, stop) in enumerate(pairwise(cuts))
        if stop > start
    }


def _in_one(received: dict[int, tuple[Any, ...]], column: int = 0) -> Any:
    return np.concatenate([piece[column] for piece in received.values()] or [[]])


def _range(received: dict[int, tuple[Floats, Bools]]) -> _Range:
    stops = np.cumsum([len(scores) for scores, _ in received.values()])
    return _Range(ScoreTable(_in_one(received), _in_one(received, 1)), list(received), stops)
