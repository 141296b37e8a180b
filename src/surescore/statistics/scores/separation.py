"""The Kolmogorov-Smirnov statistic: the widest gap between the two classes' scores."""

from dataclasses import replace
from math import inf

import numpy as np

from surescore.aliases import Floats
from surescore.engines.order import sums_beside
from surescore.engines.partitioned import persist
from surescore.statistics.by_row import from_rows
from surescore.statistics.scores.candidates import TIE
from surescore.statistics.statistic import Remainder, Statistic, WorstCase, once
from surescore.summaries.model import Summaries

NEAR_PEAK = 1.0
"""Thresholds whose gap is within this many standard errors of the widest show how flat it is."""

PEAK_BIAS = 0.63
"""Brownian motion, less a parabola that falls by h at the ends of a stretch of variance V, has an
expected maximum of 0.996 (V^2 / 16 h)^(1/3) (Janson, Louchard and Martin-Lof, 2010)."""


def ks_statistic(summaries: Summaries) -> Statistic:
    """The influence is that of Youden's J at the best threshold. Choosing it brings a bias."""
    design, table, sides = summaries.design, summaries.score_table, summaries.sides
    totals, strata = design.classes.weight[sides], design.against_rest(np.array(sides[:1]))
    recall, fpr = (
        persist((sums_beside(side)[0] + side) / total)
        for side, total in zip(table.by_class(summaries.rows.total_weight), totals, strict=True)
    )
    gap = recall - fpr
    highest, lowest = float(gap.max(initial=0)), float(gap.min(initial=0))
    sign = 1 if highest >= -lowest - TIE else -1
    value = min(max(highest, -lowest), 1.0) if totals.all() else np.nan

    def ends(drop: float) -> Floats:
        """Recall and FPR, at the first and the last threshold whose gap is so near the widest."""
        near = sign * gap >= value - drop - TIE
        both = recall, fpr
        first = [each.min(where=near, initial=1) for each in both]
        return np.array([first, [each.max(where=near, initial=0) for each in both]])

    rates = once(lambda: ends(0)[0])

    def influence() -> Floats:
        flagged = table.scores >= table.scores.max(where=sign * gap >= value - TIE, initial=-inf)
        scales = (sign / totals * (1, -1)).tolist()
        by_class = zip(rates().tolist(), scales, strict=True)
        return table.of_rows(*((flagged - rate) * scale for rate, scale in by_class))

    share = strata.typical_weight / (totals + strata.typical_weight)

    def worst_case() -> WorstCase:
        """One more row of either class falls on the wrong side, or on the right one."""
        right = np.abs((0, 1) - rates()) if sign > 0 else np.abs((1, 0) - rates())
        return WorstCase(-right * share, (1 - right) * share, strata, "whole")

    statistic = from_rows(
        summaries,
        value,
        (0.0, 1.0),
        influence,
        worst_case,
        classic=None,
        no_skill=lambda: np.zeros(1),
    )

    def bias() -> float:
        if np.isnan(value):
            return 0.0
        found = statistic.influence()
        drop = NEAR_PEAK * np.sqrt(found.variance()[0] + (share * share).sum())
        effect = found.design_effect(found.variance())[0]
        stretch = effect * (np.diff(ends(drop), axis=0) * share).sum()
        return float(PEAK_BIAS * np.cbrt(stretch * stretch / drop))

    # The bias is known only roughly, so the lower limit allows for all and the upper for none.
    half = once(lambda: bias() / 2)
    return replace(statistic, bias=half, remainder=lambda: Remainder((half(), half())))
