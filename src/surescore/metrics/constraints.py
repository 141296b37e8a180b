"""Metrics at, or as far as, the threshold that just meets a constraint: to users, a floor."""

from functools import partial
from math import inf
from typing import NamedTuple

from surescore.aliases import Bools, Floats
from surescore.metrics import labels
from surescore.metrics.metric import Metric, TwoClassMetric
from surescore.statistics.scores.candidates import TIE, Candidates, highest
from surescore.statistics.scores.constraints import metric_at, threshold_at
from surescore.statistics.scores.partial_area import partial_area_statistic


class Constraint(NamedTuple):
    """Such as precision >= 0.5: the threshold that meets it and finds the most positives."""

    metric: Metric
    comparison: str
    limit: float

    def __str__(self) -> str:
        return f"{self.metric.name}{self.comparison}{self.limit:.15g}"

    @property
    def on_recall(self) -> bool:
        return self.metric.name in ("recall", "fnr")

    @property
    def objective(self) -> Metric:
        return labels.specificity if self.on_recall else labels.recall

    def meets(self, values: Floats, margin: float = 0.0) -> Bools:
        beyond = (values - self.limit) * (1 if self.comparison == ">=" else -1)
        return beyond >= margin - TIE

    def choose(self, candidates: Candidates, margin: float = 0.0) -> int | None:
        """With `margin` to spare."""
        allowed = self.meets(candidates.values(self.metric), margin)
        return highest(candidates.values(self.objective), allowed)


def at_constraint(name: str, target: Metric | None, constraint: Constraint) -> Metric:
    """`target` is None for the threshold itself."""
    formula = partial(threshold_at, constraint=constraint)
    if target is not None:
        formula = partial(metric_at, constraint=constraint, target=target, bounds=target.bounds)
    return TwoClassMetric(
        name=name,
        doc=f"{'The' if target is None else target.name + ' at the'} threshold that just meets "
        f"{constraint}.\n\nAny label metric works on either side of the @. There is no "
        "interpolation. The interval allows for the threshold being found on the same rows.",
        formula=formula,
        needs="scores",
        size_biased=True,
        chance_text="scores that are independent of the truth",
        better=target.better if target else None,
        bounds=target.bounds if target else (-inf, inf),
        averages=("macro", "weighted") if target else (),
        has_interval=target is not None,
        undefined=f"no threshold meets {constraint} for {{label}}, or the metric is undefined "
        "there",
    )


def partial_area(name: str, constraint: Constraint, *, standardized: bool) -> Metric:
    width = 1 - constraint.limit
    least = width * width / 2
    bounds = ((1 - least / (width - least)) / 2, 1.0) if standardized else (0.0, width)
    return TwoClassMetric(
        name=name,
        doc=f"The area under the ROC curve where {constraint}"
        + (", rescaled so that no skill is 0.5 and perfect is 1." if standardized else ".")
        + "\n\nThe floor is on specificity or recall. partial_auc is the area itself; "
        "partial_auc_standardized is McClish's form, which scikit-learn's max_fpr gives.",
        formula=partial(
            partial_area_statistic, width=width, on_recall=constraint.on_recall, bounds=bounds
        ),
        needs="scores",
        chance_text="the area under the diagonal; standardized, 0.5",
        bounds=bounds,
    )


HIGH_SPECIFICITY = Constraint(labels.specificity, ">=", 0.9)
recall_at_specificity = at_constraint(f"recall@{HIGH_SPECIFICITY}", labels.recall, HIGH_SPECIFICITY)
partial_auc = partial_area(f"partial_auc@{HIGH_SPECIFICITY}", HIGH_SPECIFICITY, standardized=False)
