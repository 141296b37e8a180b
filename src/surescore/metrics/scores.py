"""Metrics of how scores rank the rows."""

from dataclasses import dataclass

from surescore.metrics.metric import Metric, Needs, TwoClassMetric, declare
from surescore.statistics.rescaled import rescaled
from surescore.statistics.scores.rankings import area_statistic
from surescore.statistics.scores.separation import ks_statistic
from surescore.statistics.statistic import Statistic
from surescore.summaries.model import Summaries
from surescore.summaries.ranking.areas import PRECISION_RECALL, ROC, Area
from surescore.summaries.ranking.classes import Ranking


@dataclass(frozen=True, kw_only=True)
class AreaMetric(Metric):
    area: Area
    needs: Needs = "scores"
    per_class: bool = True
    undefined: str = "the class {label} has no rows, or all of them"

    @property
    def ranking(self) -> Ranking:
        return Ranking(self.area, self.average)

    def compute(self, summaries: Summaries) -> Statistic:
        return area_statistic(summaries, self.ranking)


@dataclass(frozen=True, kw_only=True)
class GiniMetric(AreaMetric):
    def compute(self, summaries: Summaries) -> Statistic:
        return rescaled(super().compute(summaries), 2, -1)


roc_auc = AreaMetric(
    name="roc_auc",
    doc="The chance that a positive row scores above a negative one, ties counting half.\n\n"
    "The area under the ROC curve. It does not depend on how rare positives are, and so "
    "hides low precision when they are. A value under 0.5 is never flipped.",
    area=ROC,
    chance_text="0.5",
)
roc_auc_ovo = AreaMetric(
    name="roc_auc_ovo",
    doc="ROC AUC averaged over all pairs of classes, one against one (Hand and Till).\n\n"
    "Unlike roc_auc_macro, it does not depend on the sizes of the classes.",
    area=ROC,
    per_class=False,
    average="ovo",
    chance_text="0.5",
    undefined="the truth has only one class",
)
average_precision = AreaMetric(
    name="average_precision",
    doc="The precision at each positive's score, averaged over the positives.\n\n"
    "The area under the precision-recall step curve, with no interpolation. The one to watch "
    "when positives are rare.",
    area=PRECISION_RECALL,
    chance_text="the share of rows that are positive",
)
gini = GiniMetric(
    name="gini",
    doc="The Gini coefficient of a scorecard: 2 x ROC AUC - 1.\n\n"
    "Also called the accuracy ratio and Somers' D. Its interval and tests are ROC AUC's, rescaled.",
    area=ROC,
    bounds=(-1.0, 1.0),
    averages=("macro", "micro", "weighted"),
    chance_text="0",
)


@declare(TwoClassMetric, needs="scores", size_biased=True, chance_text="0")
def ks(summaries: Summaries) -> Statistic:
    """Kolmogorov-Smirnov: the widest gap between the shares of positives and negatives flagged.

    The largest size of recall - FPR at any threshold, so reversed scores get the same. Being a
    maximum, it runs high on few rows, which the interval allows for.
    """
    return ks_statistic(summaries)
