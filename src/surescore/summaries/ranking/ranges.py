"""One column of scores, one class against the rest: areas and their influence, from one sort."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.engines.memory import BLOCK, Result, run
from surescore.summaries.ranking.areas import Area, Scale, Terms, Totals
from surescore.summaries.ranking.roc_steps import (
    RocSteps,
    Running,
    find_runs,
    is_positive,
    plain_steps,
    weighted_steps,
)
from surescore.summaries.ranking.sorting import score_ranges, sort_keys, sort_with_rows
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
    sums = plain_sums(keys, areas)
    return [finished(area, own, totals) for area, own in zip(areas, sums, strict=True)]


def plain_sums(keys: Ints, areas: Sequence[Area], tp: int = 0, fp: int = 0) -> list[RangeSums]:
    """Each area's sums, from sorted keys and the positives and negatives above them all."""
    ranges = score_ranges(keys, BLOCK)
    labels = run(lambda part: is_positive(keys[part]), ranges, len(keys))
    above = list(accumulate((int(np.count_nonzero(each)) for each in labels), initial=0))

    def summarise(index: int) -> list[RangeSums]:
        part = ranges[index]
        fp_above, fp_through = fp + part.start - above[index], fp + part.stop - above[index + 1]
        runs = find_runs(keys[part], labels[index])
        steps = plain_steps(runs, float(tp + above[index]), float(fp_above))
        return step_sums(steps, areas, fp_above, fp_through)

    by_range = run(summarise, range(len(ranges)), len(keys))
    return [reduce(RangeSums.above, by_area) for by_area in zip(*by_range, strict=True)]


def step_sums(
    steps: RocSteps, areas: Sequence[Area], fp_above: int, fp_through: int
) -> list[RangeSums]:
    gaps = _gaps(steps, fp_above, fp_through)
    return [_range_sums(area.terms(steps), steps, gaps) for area in areas]


def finished(area: Area, sums: RangeSums, totals: Totals) -> tuple[float, float]:
    """The value and the variance, from the sums of all ranges."""
    value, positive, negative = area.finish(sums.area, totals)
    variance = sums.positives.squares_around(positive.centre) * positive.factor**2
    return value, variance + sums.negatives.squares_around(negative.centre) * negative.factor**2


def _gaps(steps: RocSteps, fp_above: int, fp_through: int) -> Floats:
    """The negatives between the steps, and around them."""
    gaps = np.empty(len(steps.tp))
    gaps[:-1], gaps[-1] = steps.fp if steps.tied is None else steps.fp - steps.tied, fp_through
    gaps[0] -= fp_above
    gaps[1:] -= steps.fp
    return gaps


def _range_sums(terms: Terms, steps: RocSteps, gaps: Floats) -> RangeSums:
    negatives = Moments.of(terms.gap, gaps)
    if terms.tied is not None:
        negatives = negatives.merged(Moments.of(terms.tied, steps.tied))
    return RangeSums(
        terms.area, Moments.of(terms.positive, steps.positives), negatives, terms.carry
    )


def carried_up(carries: Sequence[tuple[float, float]]) -> Floats:
    """For each range from the highest down, what all lower ones add to its terms."""
    return np.array([(0.0, 0.0), *carries[:0:-1]]).cumsum(axis=0)[::-1]


def _to_influence(
    terms: Terms, carried: Floats, positive: Scale, negative: Scale
) -> tuple[Floats, Floats, Floats | None]:
    """A range's influence: of its steps' positives, its gaps, and its steps' negatives."""
    to_positive, to_negative = carried[0] - positive.centre, carried[1] - negative.centre
    return (
        (terms.positive + to_positive) * positive.factor,
        (terms.gap + to_negative) * negative.factor,
        None if terms.tied is None else (terms.tied + to_negative) * negative.factor,
    )


class RankedRows:
    """Rows in score order that remember their places, for weights, groups, pairs and averages."""

    def __init__(self, keys: Ints) -> None:
        keys, self._order = sort_with_rows(keys)
        self._ranges = score_ranges(keys, BLOCK)
        self._runs = self._each(
            lambda at: find_runs(keys[self._ranges[at]], is_positive(keys[self._ranges[at]]))
        )

    def _each(self, of_range: Callable[[int], Result]) -> list[Result]:
        return run(of_range, range(len(self._ranges)), len(self._order))

    def _running(self, amounts: Floats, above: Any) -> list[Running]:
        totals = self._each(
            lambda at: Running.of(
                amounts.take(self._order[self._ranges[at]]), self._runs[at].positive
            )
        )
        for own in totals:
            above = own.after(above)
        return totals

    def steps(self, areas: Sequence[Area], amounts: Sequence[Floats], above: Any) -> list[RocSteps]:
        """`amounts` are the weights and their squares, as far as the rows have any.

        `above` holds the sums of each over the positives and the negatives that outrank all these.
        """
        runs, ranges = self._runs, self._ranges
        if not amounts:
            tp, fp = above[0]
            seen = list(accumulate((int(each.seen[-1:].sum()) for each in runs), initial=0))
            return self._each(
                lambda at: plain_steps(runs[at], tp + seen[at], fp + ranges[at].start - seen[at])
            )
        needed = amounts[: 1 + any(area.leaves_rows_out for area in areas)]
        weights, *squares = map(self._running, needed, above)
        return self._each(
            lambda at: weighted_steps(runs[at], weights[at], squares[0][at] if squares else None)
        )

    def terms(self, area: Area, steps: Sequence[RocSteps]) -> list[Terms]:
        return run(area.terms, steps, len(self._order))

    def spread(self, terms: Sequence[Terms], positive: Scale, negative: Scale) -> Floats:
        """Each row's scaled term, in the rows' own order."""
        carried = carried_up([each.carry for each in terms])
        by_row = np.empty(len(self._order))

        def place(at: int) -> None:
            of_range = _to_influence(terms[at], carried[at], positive, negative)
            self._runs[at].spread(self._order[self._ranges[at]], by_row, *of_range)

        self._each(place)
        return by_row

    def influences(
        self, areas: Sequence[Area], totals: Totals, weight: Floats | None, squared: Floats | None
    ) -> list[tuple[float, Floats]]:
        """Each area, and each row's influence on it."""
        amounts, found = [each for each in (weight, squared) if each is not None], []
        steps = self.steps(areas, amounts, [(0.0, 0.0)] * 2)
        for area in areas:
            terms = self.terms(area, steps)
            value, *scales = area.finish(sum(each.area for each in terms), totals)
            found.append((value, self.spread(terms, *scales)))
        return found
