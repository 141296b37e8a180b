"""One column of scores, one class against the rest: areas and their influence, from one sort."""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.engines.memory import BLOCK, run
from surescore.summaries.areas import Area, Terms, Totals
from surescore.summaries.sorting import score_ranges, sort_keys, sort_with_rows
from surescore.summaries.steps import Steps, find_runs, is_positive, plain_steps, weighted_steps
from surescore.summaries.sums import Moments


class RangeSums(NamedTuple):
    """All that an area and its variance need from a range of scores of plain rows."""

    area: float
    positives: Moments
    negatives: Moments
    carry: tuple[float, float]

    def above(self, lower: "RangeSums") -> "RangeSums":
        """The sums of this range and the next lower one together."""
        return RangeSums(
            self.area + lower.area,
            self.positives.shifted(lower.carry[0]).merged(lower.positives),
            self.negatives.shifted(lower.carry[1]).merged(lower.negatives),
            (self.carry[0] + lower.carry[0], self.carry[1] + lower.carry[1]),
        )


def plain_areas(keys: Ints, areas: Sequence[Area], totals: Totals) -> list[tuple[float, float]]:
    """Each area's value and variance, with no array of the rows' length but the keys."""
    sort_keys(keys)
    ranges = score_ranges(keys, BLOCK)
    labels = run(lambda part: is_positive(keys[part]), ranges, len(keys))
    above = list(accumulate((int(np.count_nonzero(each)) for each in labels), initial=0))

    def summarise(index: int) -> list[RangeSums]:
        part = ranges[index]
        fp_above, fp_through = part.start - above[index], part.stop - above[index + 1]
        runs = find_runs(keys[part], labels[index])
        steps = plain_steps(runs, float(above[index]), float(fp_above))
        gaps = _gaps(steps, fp_above, fp_through)
        return [_range_sums(area.terms(steps), steps, gaps) for area in areas]

    results = []
    by_range = run(summarise, range(len(ranges)), len(keys))
    for area, by_area in zip(areas, zip(*by_range, strict=True), strict=True):
        sums = reduce(RangeSums.above, by_area)
        value, positive, negative = area.finish(sums.area, totals)
        variance = sums.positives.squares_around(positive.centre) * positive.factor**2
        variance += sums.negatives.squares_around(negative.centre) * negative.factor**2
        results.append((value, variance))
    return results


def _gaps(steps: Steps, fp_above: int, fp_through: int) -> Floats:
    """The negatives between the steps, and around them."""
    gaps = np.empty(len(steps.tp))
    gaps[:-1], gaps[-1] = steps.fp if steps.tied is None else steps.fp - steps.tied, fp_through
    gaps[0] -= fp_above
    gaps[1:] -= steps.fp
    return gaps


def _range_sums(terms: Terms, steps: Steps, gaps: Floats) -> RangeSums:
    negatives = Moments.of(terms.gap, gaps)
    if terms.tied is not None:
        negatives = negatives.merged(Moments.of(terms.tied, steps.tied))
    return RangeSums(
        terms.area, Moments.of(terms.positive, steps.positives), negatives, terms.carry
    )


class RankedRows:
    """Rows in score order that remember their places, for weights, groups, pairs and averages."""

    def __init__(self, keys: Ints) -> None:
        keys, self._order = sort_with_rows(keys)
        self._runs = find_runs(keys, is_positive(keys))

    def slopes(
        self, area: Area, totals: Totals, weight: Floats | None, squared: Floats | None
    ) -> tuple[float, Floats]:
        """The area, and each row's slope in the rows' own order."""
        if weight is None:
            steps = plain_steps(self._runs, 0.0, 0.0)
        else:
            squares = None
            if squared is not None and area.leaves_rows_out:
                squares = squared.take(self._order)
            steps = weighted_steps(self._runs, weight.take(self._order), squares)
        terms = area.terms(steps)
        if weight is not None:  # The steps' own sum, so that a perfect ranking is exactly 1.
            totals = totals._replace(positives=float(steps.tp[-1]))
        value, positive, negative = area.finish(terms.area, totals)
        slopes = np.empty(len(self._order))
        slopes[self._order] = self._runs.spread(
            (terms.positive - positive.centre) * positive.factor,
            (terms.gap - negative.centre) * negative.factor,
            None if terms.tied is None else (terms.tied - negative.centre) * negative.factor,
        )
        return value, slopes
