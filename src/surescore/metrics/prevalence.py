"""Any metric of two classes, as it would be if a known share of the rows were positive."""

from dataclasses import dataclass, fields, replace

import numpy as np

from surescore.metrics.labels import lr_positive
from surescore.metrics.metric import Metric
from surescore.names import split_average, split_constraint
from surescore.statistics.counts.formulas import Ratio, Share
from surescore.statistics.prevalence import with_known_shares
from surescore.statistics.statistic import Mapped, Statistic
from surescore.summaries.model import Summaries
from surescore.summaries.ranking.classes import Ranking

_UNMOVED = frozenset(
    (
        *("recall", "specificity", "fpr", "fnr", "balanced_accuracy", "youden", "g_mean"),
        *("lr_positive", "lr_negative", "roc_auc", "roc_auc_ovo", "gini", "ks"),
        *("partial_auc", "partial_auc_standardized", "threshold"),
    )
)
"""These look at each class apart, so they are left as they are."""
_GIVEN = ("prevalence", "entropy_true")

_LIKELIHOOD_RATIOS = {
    "precision": lambda c: Ratio(Share(c.tp, c.missed), Share(c.fp, c.tn + c.lost_negative)),
    "npv": lambda c: Ratio(Share(c.tn, c.not_cleared), Share(c.fn, c.tp + c.lost_positive)),
}
"""What an answer multiplies the odds of its own class by."""


@dataclass(frozen=True, kw_only=True)
class AtPrevalence(Metric):
    inner: Metric
    prevalence: float

    @property
    def ranking(self) -> Ranking | None:
        return self.inner.ranking

    def compute(self, summaries: Summaries) -> Statistic:
        if not summaries.design.classes.rows.all():
            unknown = np.array([np.nan])
            return replace(self.inner.compute(summaries), value=unknown, no_skill=lambda: None)
        statistic = self.inner.compute(summaries.at_prevalence(self.prevalence))
        if not self.has_interval:
            return Statistic(statistic.value, statistic.bounds, summaries)
        statistic = with_known_shares(statistic)
        name, unit = ("precision", self.prevalence) if self.name == "lift" else (self.name, 1.0)
        if name not in _LIKELIHOOD_RATIOS:
            return statistic
        # Bayes' rule carries the ratio's limits over (Mercaldo, Lau and Zhou, 2007).
        ratio = replace(lr_positive, formula=_LIKELIHOOD_RATIOS[name]).compute(summaries)
        odds = (self.prevalence / (1 - self.prevalence)) ** (1 if name == "precision" else -1)
        form = Mapped(ratio, lambda limit: 1 / (1 + 1 / (odds * limit)) / unit)
        return replace(statistic, form=lambda: form)


def at_prevalence(metric: Metric, prevalence: float | None) -> Metric:
    if prevalence is None or _is_unmoved(metric.name):
        return metric
    shared = {field.name: getattr(metric, field.name) for field in fields(Metric)}
    shared["undefined"] += "; or there are not both classes to set a prevalence by"
    shared["has_interval"] &= split_average(metric.name)[0] not in _GIVEN
    return AtPrevalence(**shared, inner=metric, prevalence=prevalence)


def _is_unmoved(name: str) -> bool:
    target, at, condition = name.partition("@")
    stem, average = split_average(target)
    if at and not ((floor := split_constraint(condition)) and _is_unmoved(floor[0])):
        return False
    return stem in _UNMOVED and average in (None, "macro")
