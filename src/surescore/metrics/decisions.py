"""What acting on a threshold costs and gains."""

from math import inf

import numpy as np

from surescore.engines.partitioned import map_partitions
from surescore.metrics.metric import SummaryMetric, declare
from surescore.statistics.means import mean_payoff
from surescore.statistics.statistic import Statistic
from surescore.summaries.model import Summaries
from surescore.summaries.sums import sum_by


@declare(
    SummaryMetric,
    setting="risk_threshold",
    bounds=(-inf, 1.0),
    chance_text="the better of treating all and treating none",
    undefined="the threshold is not a risk under 1",
)
def net_benefit(summaries: Summaries) -> Statistic:
    """The true positives per row, less the false ones weighed by the threshold's odds.

    (TP - FP x t / (1 - t)) / n, at the threshold t. It needs probabilities.
    """
    risk, positive = summaries.model.threshold, summaries.positive
    assert risk is not None
    odds = risk / (1 - risk) if 0 <= risk < 1 else np.nan
    gains = np.where(np.arange(2) == positive, 1.0, -odds)
    treated = summaries.answered(None) == positive
    payoffs = map_partitions(gains.take, summaries.rows.truth) * treated
    no_skill = np.maximum((gains * summaries.design.shares).sum(), 0)
    return mean_payoff(summaries, payoffs, gains, (-odds if odds > 0 else 0.0, 1.0), no_skill)


@declare(
    SummaryMetric,
    setting="cost",
    better="lower",
    bounds=(0.0, inf),
    chance_text="the cheaper of flagging every row and flagging none",
)
def cost(summaries: Summaries) -> Statistic:
    """What the errors cost, on average for each row."""
    truth, costs, weight = summaries.rows.truth, summaries.rows.costs, summaries.rows.total_weight
    assert costs is not None
    dearest = np.array([costs.max(where=truth == code, initial=0) for code in (0, 1)])
    of_class = sum_by(truth, costs * (1 if weight is None else weight), 2) / summaries.design.total
    paid = costs * (summaries.answered(None) != truth)
    return mean_payoff(summaries, paid, dearest, (0.0, inf), of_class.min())


@declare(
    SummaryMetric,
    setting="threshold",
    has_interval=False,
    better=None,
    bounds=(-inf, inf),
    chance_text="none",
)
def threshold(summaries: Summaries) -> Statistic:
    """The score at which rows begin to be predicted positive.

    A decision, so it has no interval.
    """
    model = summaries.model
    return Statistic(
        np.array([model.own_scale(model.threshold)], np.float64), (-inf, inf), summaries
    )
