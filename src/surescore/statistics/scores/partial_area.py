"""The area under the ROC curve as far as a constraint on specificity or recall."""

import numpy as np

from surescore.aliases import Bounds, Floats
from surescore.engines.order import sums_beside
from surescore.statistics.by_row import from_rows
from surescore.statistics.statistic import Statistic, WorstCase
from surescore.summaries.model import Summaries
from surescore.summaries.ranking.areas import per_row

_ROUNDING = 1e-12


def partial_area_statistic(
    summaries: Summaries, width: float, on_recall: bool, bounds: Bounds
) -> Statistic:
    """The area over this width of the curve, mapped to `bounds`.

    With a constraint on recall, the classes change places and the scores change sign.
    """
    design, table, turned = summaries.design, summaries.score_table, -1 if on_recall else 1
    sides = summaries.sides[::turned]
    totals, (least, most) = design.classes.weight[sides], bounds
    weights = table.by_class(summaries.rows.total_weight)[::turned]
    rise, run = (a / b for a, b in zip(weights, totals, strict=True))
    # The part of each step of the curve that lies within the constraint, and the width left after.
    left = width - sums_beside(run)[::turned][0]
    left = np.where(left > _ROUNDING, left, 0.0)
    within = np.clip(np.where(run > 0, left / run, np.sign(left)), 0, 1)
    of_positives = within * (left - within * run / 2)
    area, scale = float((rise * of_positives).sum()), (most - least) / width
    value = float(np.clip(least + area * scale, least, most))

    def influence() -> Floats:
        """A negative costs the positives that it pushes beyond it, up to the constraint."""
        gained = rise * within
        of_negatives = -within * (sums_beside(gained)[::turned][1] + gained / 2)
        of_negatives -= (run * of_negatives).sum()
        positive, negative = map(per_row, totals, design.classes.squared[sides])
        by_class = (of_positives - area) * (scale * positive), of_negatives * (scale * negative)
        return table.of_rows(*by_class[::turned])

    def worst_case() -> WorstCase:
        """One more positive is found or not; one more negative takes a share of the width."""
        strata = design.against_rest(np.array(sides[:1]))
        share = strata.typical_weight / (totals * (1, width) + strata.typical_weight)
        return WorstCase((least - value) * share, (most - value) * share, strata, extreme=True)

    diagonal = np.array([least + width**2 / 2 * scale])
    return from_rows(summaries, value, bounds, influence, worst_case, no_skill=lambda: diagonal)
