"""One column of scores in parts, ranked against one class, with each row's influence on its areas.

Each range of scores is given the weight of those above, and works out its terms with the kernels
that serve arrays. The terms go back to their rows, where the totals turn them into influence.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from surescore.aliases import Bools, Floats
from surescore.engines.order import of_parts
from surescore.engines.partitioned import map_partitions
from surescore.engines.regroup import entry, stored_together
from surescore.summaries.ranking.areas import Area, Scale, Totals
from surescore.summaries.ranking.ranges import RankedRows, carried_up
from surescore.summaries.ranking.routes import Pieces, Routes, for_senders, in_one, sizes_of
from surescore.summaries.ranking.sorting import score_keys
from surescore.summaries.sums import dot

_UNSCALED = Scale(0.0, 1.0)


class PartitionedColumn:
    def __init__(self, scores: Floats, positive: Bools) -> None:
        self._routes = routes = Routes(scores, positive)
        self._scores, self._positive = routes.of_entries(scores), routes.of_entries(positive)

    def influences(
        self, areas: Sequence[Area], totals: Totals, weight: Floats | None, squared: Floats | None
    ) -> list[tuple[float, Floats]]:
        """As `RankedRows.influences`."""
        routes, amounts = self._routes, []
        if weight is not None or routes.shares_entries:
            amounts.append(routes.summed(weight))
        if squared is not None and any(area.leaves_rows_out for area in areas):
            amounts.append(routes.summed(squared))
        pieces = routes.pieces(self._scores, self._positive, *amounts)
        received, by_part = routes.sent(pieces, map_partitions(_sums_by_range, pieces))
        sums = np.zeros((routes.n_ranges + 1, len(amounts) or 1, 2))
        for targets, own in by_part:
            sums[1:][targets] += own
        ranked = map_partitions(_ranked, received, areas, of_parts(sums.cumsum(axis=0), received))
        returned, by_range = routes.returned(entry(ranked, 0), entry(ranked, 1))
        values, influences = [], {}
        for at, area in enumerate(areas):
            parts, carries = zip(*(own[at] for own in by_range), strict=True)
            value, *scales = area.finish(sum(parts), totals)
            by_entry = map_partitions(
                _influence, returned, at, self._positive, carried_up(carries), scales
            )
            values.append(value)
            influences[at] = routes.of_rows(by_entry)
        return list(zip(values, stored_together(influences).values(), strict=True))


def _sums_by_range(pieces: Pieces) -> tuple[list[int], Any]:
    """The ranges sent to, and the sums there: by amount, the positives' and the negatives'."""

    def sums(positive: Bools, amounts: Sequence[Floats]) -> list[list[float]]:
        sides = positive, ~positive
        if not amounts:
            return [[float(np.count_nonzero(side)) for side in sides]]
        return [[dot(each, side.astype(np.float64)) for side in sides] for each in amounts]

    found = [sums(positive, amounts) for _, positive, *amounts in pieces.values()]
    return list(pieces), np.array(found or 0.0)


def _ranked(received: Pieces, areas: Sequence[Area], above: Floats) -> tuple[Pieces, list[Any]]:
    """The terms of a range's entries, and for each area its part and its carry."""
    scores, positive, *amounts = map(np.concatenate, zip(*received.values(), strict=True))
    rows = RankedRows(score_keys(scores, positive))
    steps, by_entry, sums = rows.steps(areas, amounts, above), [], []
    for area in areas:
        terms = rows.terms(area, steps)
        by_entry.append(rows.spread(terms, _UNSCALED, _UNSCALED))
        sums.append((sum(own.area for own in terms), np.sum([own.carry for own in terms], axis=0)))
    return for_senders(sizes_of(received), *by_entry), sums


def _influence(
    returned: Pieces, at: int, positive: Bools, carried: Floats, scales: Sequence[Scale]
) -> Floats:
    centres, factors = np.array(scales).T
    influence: Floats = in_one(returned, at)
    stop = 0
    for source, size in sizes_of(returned).items():
        own = slice(stop, stop := stop + size)
        side = (~positive[own]).astype(np.intp)
        influence[own] += (carried[source] - centres).take(side)
        influence[own] *= factors.take(side)
    return influence
