"""A label metric when the rows with the highest scores are flagged, up to a number or a share."""

from math import inf
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from surescore.aliases import Bounds, Floats
from surescore.engines.order import sums_beside
from surescore.engines.partitioned import persist
from surescore.statistics.by_row import from_rows
from surescore.statistics.counts.formulas import Counts
from surescore.statistics.scores.candidates import TIE, LabelMetric
from surescore.statistics.statistic import Statistic, WorstCase, known, once
from surescore.summaries.design import Design
from surescore.summaries.model import Summaries
from surescore.summaries.sums import dot, weighted_sum

NEAR_CUT = 2.0
"""Rows within this many standard errors of the cut's place show what moving it would flag."""

SWAPS = 1.5
"""The pseudo-observation parts two models by so many swaps of a positive for a negative. The share
of positives near each cut is fitted to the rows, so with 1 a short list has 8% false alarms."""

BEND_SHARE = 1 / 3
"""The least that the pseudo-observation does, as a share of the metric's second difference over the
reach of the cut. A limit at the end of the range lies about three such steps out. Without it, a top
that is all positives looks sure even if the next rows are all negatives."""

_LEAST_STEP = 1e-8
"""Of the total weight. One row among billions would be lost in rounding."""


class Top(NamedTuple):
    """How many rows are flagged. Under weights, a row counts as its weight."""

    size: float
    is_share: bool

    def __str__(self) -> str:
        return f"{100 * self.size:.12g}%" if self.is_share else f"{self.size:,.0f}"

    def share(self, summaries: Summaries) -> float:
        """NaN if there are not so many rows."""
        rows = summaries.design.total * summaries.rows.unit
        share = self.size if self.is_share else self.size / rows
        return min(share, 1.0) if share <= 1 + TIE else np.nan


def reach_of_cut(share: Any, design: Design) -> Any:
    """How far, as a share of the weight, another sample might move a cut at this share."""
    return NEAR_CUT * np.sqrt((share * (1 - share) + 1 / design.effective_n) / design.effective_n)


class _Cut:
    """The list of distinct scores, cut at a share of the weight."""

    def __init__(self, summaries: Summaries, share: float) -> None:
        self.share, self._design = share, summaries.design
        self.sides = summaries.score_table.by_class(summaries.rows.total_weight)
        self._weight = self.sides[0] + self.sides[1]
        self._above = persist(sums_beside(self._weight)[0])
        self.flagged = self._flagged(share)
        """At each score, the share of its rows that are in the top: tied rows share the cut."""

    def _flagged(self, share: float) -> Floats:
        size = share * self._design.total
        room, rounding = size - self._above, TIE * size
        tied = np.where(room > rounding, room / self._weight, 0.0)
        return np.where(room >= self._weight - rounding, 1.0, tied)

    def counts(self, shift: float = 0.0) -> Floats:
        """TP, FN, FP and TN, if the share were so much larger."""
        flagged = self._flagged(self.share + shift) if shift else self.flagged
        return np.array([dot(side, part) for side in self.sides for part in (flagged, 1 - flagged)])

    def positives_nearby(self) -> float:
        """The share of positives among the rows that another sample might put on either side."""
        reach = reach_of_cut(self.share, self._design)
        near = self._flagged(self.share + reach) - self._flagged(max(self.share - reach, 0))
        return float(np.divide(dot(near, self.sides[0]), dot(near, self._weight)))


def threshold_of_top(summaries: Summaries, top: Top) -> Statistic:
    """The lowest score in the top."""
    value = np.array([share := top.share(summaries)])
    if share > 0:
        flagged = _Cut(summaries, share).flagged > 0
        value[0] = summaries.score_table.scores.min(where=flagged, initial=inf)
    value = expit(value) if summaries.model.scale == "logit" else value
    return Statistic(summaries.model.own_scale(value), (-inf, inf), summaries)


def metric_in_top(
    summaries: Summaries, share: float, target: LabelMetric, bounds: Bounds
) -> Statistic:
    """One more row also moves the cut, which flags or clears rows like those nearby."""
    design, table = summaries.design, summaries.score_table
    cut, strata = _Cut(summaries, share), design.against_rest(np.array(summaries.sides[:1]))
    counts, totals = cut.counts(), design.classes.weight[summaries.sides]

    def at(cells: Floats) -> float:
        if not (share > 0 and totals.all()):
            return np.nan
        tp, fn, fp, tn = cells[:, None]
        found = target.of_counts(Counts(tp, fn, fp, tn, 0 * tp, 0 * tp), *tp + fn, *fp + tn)
        return float(np.clip(found[0], *bounds))

    value = at(counts)

    @once
    def effects() -> Floats:
        """For each unit of weight: positives and negatives, by in the top and not."""
        nearby, found, (tp, fn, fp, tn) = cut.positives_nearby(), [], counts
        steps = np.maximum(strata.typical_weight[0], _LEAST_STEP * design.total).repeat(2)
        for cell, step in enumerate(steps):
            after = counts + step * (np.arange(4) == cell)
            moved = step * (share - (cell % 2 == 0))
            hits = np.clip(nearby * moved, max(-tp, moved - tn), min(fn, moved + fp))
            after += hits, -hits, moved - hits, hits - moved
            found.append((at(after.clip(0)) - value) / step)
        return known(np.array(found)).reshape(2, 2)

    def influence() -> Floats:
        by_class = (out + (inside - out) * cut.flagged for inside, out in effects().tolist())
        values = table.of_rows(*by_class)
        return values - weighted_sum(values, summaries.rows) / design.total

    def worst_case() -> WorstCase:
        fall, rise = np.sort(effects()).T[:, None] * strata.typical_weight
        swap = np.maximum(rise - fall.min(), rise.max() - fall)
        reach = min(reach_of_cut(share, design), share / 2, 1 - share)
        bend = at(cut.counts(reach)) + at(cut.counts(-reach)) - 2 * value
        least = BEND_SHARE * abs(bend) if np.isfinite(bend) else 0.0
        fall = np.minimum(fall, -min(least, value - bounds[0]))
        rise = np.maximum(rise, min(least, bounds[1] - value))
        return WorstCase(fall, rise, strata, "whole", gap=SWAPS * swap)

    def no_skill() -> Floats:
        chance = at(np.outer(totals, [share, 1 - share]).ravel())
        return np.array([0.0 if abs(chance) < TIE else chance])

    return from_rows(summaries, value, bounds, influence, worst_case, no_skill=no_skill)
