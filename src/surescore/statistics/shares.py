"""The mean loss of probabilities against a truth that is each class's share."""

from collections.abc import Callable

import numpy as np

from surescore.aliases import Floats
from surescore.engines.partitioned import map_partitions, map_reduce
from surescore.statistics.means import mean_statistic
from surescore.statistics.statistic import Statistic, once
from surescore.summaries.model import Loss, Summaries
from surescore.summaries.shares import ShareForecast
from surescore.summaries.sums import weighted_sum


def loss_of_shares(summaries: Summaries, loss: Loss, most: float) -> Statistic:
    """The worst that the range allows would dwarf the small losses of soft labels. So one more row
    is as bad as any seen, or as a typical one whose shares went to the wrong classes. Models share
    most of that, so they part by no more than the largest loss seen."""
    mean, rows, design = summaries.loss(loss), summaries.rows, summaries.design
    positive, logits = summaries.positive, summaries.model.scale == "logit"

    def mean_of(of_rows: Callable[[Floats, Floats], Floats]) -> float:
        return (
            weighted_sum(map_partitions(of_rows, rows.shares, summaries.scores), rows)
            / design.total
        )

    def misplaced(shares: Floats, scores: Floats) -> Floats:
        return loss(ShareForecast.of(np.roll(shares, 1, axis=1), scores, positive, logits))

    def no_skill() -> Floats:
        usual = map_reduce(np.matmul, summaries.total_weights, rows.shares) / design.total

        def of_usual(shares: Floats, scores: Floats) -> Floats:
            forecast = np.broadcast_to(usual if scores.ndim == 2 else usual[positive], scores.shape)
            return loss(ShareForecast.of(shares, forecast, positive, False))

        return np.array([mean_of(of_usual)])

    greatest = once(lambda: max(mean.largest, mean_of(misplaced)))
    return mean_statistic(
        summaries,
        mean,
        (0.0, most),
        lambda: (0.0, greatest()),
        apart=mean.largest,
        no_skill=no_skill,
    )
