"""One column of scores as a table of its distinct values, from the highest down."""

from typing import Any

import numpy as np
from scipy.special import expit

from surescore.aliases import Bools, Floats, Ints
from surescore.data.dataset import Model
from surescore.engines.partitioned import PartitionedArray, map_partitions, persist, together
from surescore.engines.regroup import entry
from surescore.summaries.ranking.routes import Routes, for_senders, in_one, sizes_of
from surescore.summaries.ranking.sorting import distinct_rows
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
        examples, place = distinct_rows(scores, positive, by_class=False)
        self.scores = scores.take(examples) + 0.0  # -0.0 ties with 0.0, and becomes it.
        self.cell = 2 * place + positive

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
        return _amount_before(self.cell, None).astype(np.int64)

    def by_class(self, amounts: Floats | None) -> tuple[Floats, Floats]:
        """The rows' amounts summed at each score: the positives', and the negatives'."""
        sums = self._summed(amounts)
        return entry(sums, slice(1, None, 2)), entry(sums, slice(0, None, 2))

    def of_rows(self, of_positives: Floats, of_negatives: Floats) -> Floats:
        """For each row, the value that its class has at its score."""
        return self._spread(
            map_partitions(lambda *two: np.column_stack(two).ravel(), of_negatives, of_positives)
        )


def _amount_before(cell: Ints, amounts: Floats | None) -> Floats:
    """For each entry, the amounts of the earlier ones in its cell; None counts one each."""
    amounts = np.ones(len(cell)) if amounts is None else amounts
    order = cell.argsort(kind="stable")
    running = amounts[order].cumsum() - amounts[order]
    before = np.empty(len(cell))
    before[order] = running - running[cell[order].searchsorted(cell[order])]
    return before


class _PartitionedTable(ScoreTable):
    """The table's parts are ranges of scores, each a table of the entries that it was sent."""

    def __init__(self, scores: Floats, positive: Bools) -> None:
        self._routes = routes = Routes(scores, positive)
        received, _ = routes.sent(routes.pieces(*map(routes.of_entries, (scores, positive))))
        tables = map_partitions(lambda own: ScoreTable(in_one(own), in_one(own, 1)), received)
        kept = persist(together(tables, map_partitions(sizes_of, received)))
        self._tables, self._sizes = entry(kept, 0), entry(kept, 1)
        self.scores = map_partitions(lambda table: table.scores, self._tables)

    def _sent_sums(self, amounts: Floats | None) -> Floats | None:
        routes = self._routes
        if amounts is None and not routes.shares_entries:
            return None
        sums: Floats = map_partitions(in_one, routes.sent(routes.pieces(routes.summed(amounts)))[0])
        return sums

    def _returned(self, by_sent_entry: Floats) -> Floats:
        received, _ = self._routes.returned(map_partitions(for_senders, self._sizes, by_sent_entry))
        return self._routes.of_rows(map_partitions(in_one, received))

    def _summed(self, amounts: Floats | None) -> Floats:
        return persist(map_partitions(ScoreTable._summed, self._tables, self._sent_sums(amounts)))

    def _spread(self, by_cell: Floats) -> Floats:
        return persist(self._returned(map_partitions(ScoreTable._spread, self._tables, by_cell)))

    def turns(self) -> Ints:
        earlier = map_partitions(
            lambda table, sent: _amount_before(table.cell, sent),
            self._tables,
            self._sent_sums(None),
        )
        here = map_partitions(_amount_before, self._routes.entry, None)
        return (self._returned(earlier) + here).astype(np.int64)
