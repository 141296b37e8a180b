"""The mean of any number for each row, as a metric."""

from math import inf

from surescore.metrics.metric import SummaryMetric
from surescore.statistics.means import mean_number

MEAN = SummaryMetric(
    name="mean",
    doc="The mean of a number for each row.",
    formula=mean_number,
    chance_text="none",
    needs="scores",
    better=None,
    bounds=(-inf, inf),
)
