"""Sending rows in parts to ranges of their scores, and values from there back to the rows."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.engines.order import RangeSample, ranges_of
from surescore.engines.partitioned import (
    as_partitioned,
    exchange_and_collect,
    map_partitions,
    persist,
    shaped_like,
)
from surescore.engines.regroup import in_code_order
from surescore.summaries.ranking.sorting import distinct_rows
from surescore.summaries.sums import sum_by

Pieces = dict[int, tuple[Any, ...]]
"""Columns of entries, by the part that they go to or come from."""


class _Route(NamedTuple):
    entry: Ints
    cuts: list[int]
    """Where each range's entries start, and the last's end."""


class Routes:
    """A part's rows travel as entries, to ranges that go from the highest scores down.

    Where ties are common, those of one score and class share an entry, so that no range grows too
    large. Finding them takes a sort, so elsewhere each row is an entry.
    """

    def __init__(self, scores: Floats, positive: Bools) -> None:
        self._like = as_partitioned(scores)
        sample = RangeSample.of(scores, self._like.engine.rows_in_a_part())
        edges = sample.edges[1:]  # Without the lowest edge, no range is empty.
        self.shares_entries, self.n_ranges = sample.has_many_ties, len(edges) + 1
        self._routes = persist(map_partitions(_route, scores, positive, edges, self.shares_entries))
        self.entry: Ints = map_partitions(lambda route: route.entry, self._routes)
        """Each row's."""

    def of_entries(self, by_row: Any) -> Any:
        """A column that the rows of an entry agree on."""
        return map_partitions(_of_entries, self._routes, by_row)

    def summed(self, amounts: Floats | None) -> Floats:
        """The amounts of each entry's rows; None counts one each."""
        if amounts is not None and not self.shares_entries:
            own: Floats = self.of_entries(amounts)
            return own
        return map_partitions(sum_by, self.entry, amounts, 0)

    def pieces(self, *by_entry: Any) -> Pieces:
        return map_partitions(_pieces, self._routes, *by_entry)

    def sent(self, pieces: Pieces, summary: Any = None) -> tuple[Pieces, list[Any]]:
        """What each range receives, and each sending part's summary."""
        return exchange_and_collect(pieces, self.n_ranges, summary)

    def returned(self, pieces: Pieces, summary: Any = None) -> tuple[Pieces, list[Any]]:
        """What each part receives, and each range's summary."""
        return exchange_and_collect(pieces, self._like.n_parts, summary)

    def of_rows(self, by_entry: Floats) -> Floats:
        return shaped_like(map_partitions(np.take, by_entry, self.entry), self._like)


def in_one(received: Pieces, column: int = 0) -> Any:
    return np.concatenate([piece[column] for piece in received.values()] or [[]])


def sizes_of(received: Pieces) -> dict[int, int]:
    return {source: len(piece[0]) for source, piece in received.items()}


def for_senders(sizes: dict[int, int], *by_entry: Any) -> Pieces:
    """Columns of a range's entries, cut into the pieces that they came in."""
    spans = pairwise(np.cumsum([0, *sizes.values()]).tolist())
    return {
        source: tuple(column[start:stop] for column in by_entry)
        for source, (start, stop) in zip(sizes, spans, strict=True)
    }


def _route(scores: Floats, positive: Bools, edges: Floats, shares_entries: bool) -> _Route:
    """An edge is the lowest score of its range."""
    if shares_entries and len(scores):  # A part that holds a piece of a huge group has no groups.
        examples, entry = distinct_rows(scores, positive, by_class=True)
        reaching = len(examples) - scores.take(examples[::-1]).searchsorted(edges[::-1])
        return _Route(entry, [0, *reaching.tolist(), len(examples)])
    order, cuts = in_code_order(len(edges) - ranges_of(scores, edges), len(edges) + 1)
    entry = np.empty(len(order), np.int32 if len(order) < 2**31 else np.intp)
    entry[order] = np.arange(len(order), dtype=entry.dtype)
    return _Route(entry, cuts)


def _of_entries(route: _Route, by_row: Any) -> Any:
    by_entry = np.empty(route.cuts[-1], by_row.dtype)
    by_entry[route.entry] = by_row
    return by_entry


def _pieces(route: _Route, *columns: Any) -> Pieces:
    return {
        target: tuple(column[start:stop] for column in columns)
        for target, (start, stop) in enumerate(pairwise(route.cuts))
        if stop > start
    }
