"""Slices of plain two-class rows, summarised all at once.

A metric of one class against the rest already works on a line for each class. Here each slice's
positives stand in for a class, and its negatives for the rest, so the same code serves thousands
of slices without a pass through Python for each.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from surescore.aliases import Ints
from surescore.cached import cached_property
from surescore.summaries.counts.outcomes import KINDS, KINDS_OF_TWO, LOST_POSITIVE, Outcomes
from surescore.summaries.design import Design
from surescore.summaries.influence import Influence
from surescore.summaries.model import Summaries
from surescore.summaries.ranking.areas import Totals
from surescore.summaries.ranking.classes import Ranking, RankSummary
from surescore.summaries.ranking.ranges import plain_areas
from surescore.summaries.ranking.sorting import score_keys
from surescore.summaries.sums import Tally, sum_by


class ManySlices(Summaries):
    def __init__(
        self, whole: Summaries, slices: Sequence[Ints], rankings: Sequence[Ranking]
    ) -> None:
        """`slices` are the rows of each."""
        self._whole, self._slices = whole, slices
        self._is_positive = whole.rows.truth == whole.positive
        # Where a design has one number, this has one for each slice.
        sizes: Any = np.array([len(each) for each in slices], np.float64)
        positives = np.array([np.count_nonzero(self._is_positive[each]) for each in slices], float)
        ones = np.ones(len(slices))
        design = Design(
            Tally(positives, positives, positives), sizes, sizes, sizes, ones, 1.0, None, None
        )
        super().__init__(whole.rows, design, whole.model, None, rankings)

    @cached_property
    def by_class(self) -> Outcomes:
        answers, truth = self.answered(None), self.rows.truth
        kind = (
            KINDS_OF_TWO.astype(np.uint8)
            .ravel()
            .take(3 * ~self._is_positive + np.where(answers == 2, 2, answers != truth))
        )
        counted = np.array([sum_by(kind[each], None, KINDS) for each in self._slices])
        extra = np.ones(counted.shape)
        extra[:, LOST_POSITIVE:] = 0
        return self._whole.by_class.with_lines(Tally(counted, counted, counted), extra)

    @cached_property
    def ranked(self) -> dict[Ranking, RankSummary]:
        keys = score_keys(self.scores, self._is_positive)
        areas = [each.area for each in self._rankings]
        found = np.full((len(self._slices), len(areas), 2), np.nan)
        positives = self.design.classes.rows.tolist()
        for line, (rows, ones) in enumerate(zip(self._slices, positives, strict=True)):
            if 0 < ones < len(rows):
                totals = Totals(ones, len(rows) - ones, ones, len(rows) - ones)
                found[line] = plain_areas(keys.take(rows), areas, totals)
        return {
            ranking: RankSummary(value, Influence(variance), value)
            for ranking, (value, variance) in zip(
                self._rankings, found.transpose(1, 2, 0), strict=True
            )
        }
