"""The area under the ROC curve as far as a constraint on specificity or recall."""

from functools import partial

from surescore.metrics.constraints import HIGH_SPECIFICITY, Constraint
from surescore.metrics.metric import Metric, TwoClassMetric
from surescore.statistics.scores.partial_area import partial_area_statistic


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


partial_auc = partial_area(f"partial_auc@{HIGH_SPECIFICITY}", HIGH_SPECIFICITY, standardized=False)
