"""Slices of plain two-class rows, summarised all at once.

A metric of one class against the rest already has a component for each class. Here each slice's
positives are taken as a class, and its negatives as the rest, so the same code serves thousands
of slices without a pass through Python for each.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from surescore.aliases import Ints
from surescore.cached import cached_property
from surescore.summaries.counts.outcomes import KINDS, KINDS_OF_TWO, Outcomes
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
        design = Design(Tally(positives, positives, positives), sizes, sizes, sizes, whole.rows)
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
        strata = self.design.against_rest(np.arange(len(counted)))
        return self._whole.by_class.with_tally(Tally(counted, counted, counted), strata)

    @cached_property
    def ranked(self) -> dict[Ranking, RankSummary]:
        keys = score_keys(self.scores, self._is_positive)
        areas = [each.area for each in self._rankings]
        found = np.full((len(self._slices), len(areas), 2), np.nan)
        positives = self.design.classes.rows.tolist()
        for at, (rows, ones) in enumerate(zip(self._slices, positives, strict=True)):
            if 0 < ones < len(rows):
                totals = Totals(ones, len(rows) - ones, ones, len(rows) - ones)
                found[at] = plain_areas(keys.take(rows), areas, totals)
        return {
            ranking: RankSummary(value, Influence(variance), value)
            for ranking, (value, variance) in zip(
                self._rankings, found.transpose(1, 2, 0), strict=True
            )
        }
