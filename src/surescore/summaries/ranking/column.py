"""One column of scores ranked against one class, wherever its rows are.

Beyond memory the engine's parts are ranges of scores. Each is given the weight of the ranges
above, and works out its terms with the kernels that serve arrays.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from surescore.aliases import Bools, Floats
from surescore.cached import cached_property
from surescore.engines.order import of_parts, sums_around
from surescore.engines.partitioned import collect, map_partitions, part_numbers
from surescore.engines.regroup import entry
from surescore.summaries.ranking.areas import Area, Terms, Totals
from surescore.summaries.ranking.ranges import (
    RangeSums,
    RankedRows,
    carried_up,
    finished,
    plain_areas,
    plain_sums,
    step_sums,
    to_influence,
)
from surescore.summaries.ranking.roc_steps import RocSteps, table_steps
from surescore.summaries.ranking.score_table import ScoreTable
from surescore.summaries.ranking.sorted_scores import Sides, SortedScores, side_of
from surescore.summaries.ranking.sorting import score_keys


class InMemoryColumn:
    def __init__(self, scores: Floats, positive: Bools, probabilities: bool) -> None:
        self._keys = score_keys(scores, positive, probabilities=probabilities)

    def areas(self, areas: Sequence[Area], totals: Totals) -> list[tuple[float, float]]:
        """Each area's value and variance, for plain rows."""
        return plain_areas(self._keys, areas, totals)

    @cached_property
    def _rows(self) -> RankedRows:
        return RankedRows(vars(self).pop("_keys"))

    def influence(
        self, area: Area, totals: Totals, weight: Floats | None, squared: Floats | None
    ) -> tuple[float, Floats]:
        return self._rows.influence(area, totals, weight, squared)


class PartitionedColumn:
    def __init__(self, scores: Floats, positive: Bools, sort: Callable[[], SortedScores]) -> None:
        self._scores, self._positive, self._sort = scores, positive, sort
        self._summed: dict[Any, tuple[Any, ...]] = {}

    def areas(self, areas: Sequence[Area], totals: Totals) -> list[tuple[float, float]]:
        ranges = self._sort().ranges
        counts = ranges.counts
        above = counts[:, ::-1].cumsum(axis=1)[:, ::-1] - counts

        def of_range(part: int, received: dict[int, Sides]) -> list[RangeSums] | None:
            if not received:
                return None
            scores = np.concatenate([side_of(received, 0), side_of(received, 1)])
            positive = np.zeros(len(scores), bool)
            positive[: counts[0, 2 * part]] = True
            return plain_sums(score_keys(scores, positive), areas, *above[:, 2 * part].tolist())

        def of_edge(at: int) -> list[RangeSums]:
            (positives, negatives), (tp, fp) = counts[:, at, None] * 1.0, above[:, at].tolist()
            steps = table_steps((positives, negatives, tp, fp), None)
            return step_sums(steps, areas, fp, fp + int(negatives[0]))

        by_range = collect(of_range, part_numbers(ranges.received), ranges.received)
        rising = [of_edge(at) if at % 2 else by_range[at // 2] for at in range(counts.shape[1])]
        by_area = zip(*filter(None, reversed(rising)), strict=True)
        return [
            finished(area, reduce(RangeSums.above, sums), totals)
            for area, sums in zip(areas, by_area, strict=True)
        ]

    @cached_property
    def _table(self) -> ScoreTable:
        return ScoreTable.of(self._scores, self._positive)

    def _sums(self, amounts: Floats | None) -> Any:
        """In each range: the positives' and the negatives' at each score, and those above it."""
        if amounts not in self._summed:
            sides = self._table.by_class(amounts)
            above = (sums_around(side)[0] for side in sides)
            self._summed[amounts] = map_partitions(lambda *all_four: all_four, *sides, *above)
        return self._summed[amounts]

    def influence(
        self, area: Area, totals: Totals, weight: Floats | None, squared: Floats | None
    ) -> tuple[float, Floats]:
        weights = self._sums(weight)
        squares = self._sums(squared) if squared is not None and area.leaves_rows_out else None
        steps: RocSteps = map_partitions(table_steps, weights, squares)
        terms: Terms = map_partitions(area.terms, steps)
        parts, carries = zip(*collect(lambda own: (own.area, own.carry), terms), strict=True)
        value, *scales = area.finish(sum(parts), totals)

        def by_class(positives: Floats, terms: Terms, carried: Floats) -> tuple[Floats, Floats]:
            of_step, of_gap, of_tied = to_influence(terms, carried, *scales)
            is_step = positives > 0
            of_positives, of_negatives = np.zeros(len(is_step)), of_gap.take(is_step.cumsum())
            of_positives[is_step], of_negatives[is_step] = of_step, of_tied
            return of_positives, of_negatives

        influence = map_partitions(
            by_class, entry(weights, 0), terms, of_parts(carried_up(carries), terms)
        )
        return value, self._table.of_rows(entry(influence, 0), entry(influence, 1))
