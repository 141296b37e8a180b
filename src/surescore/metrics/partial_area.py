"""The area under the ROC curve as far as a floor on specificity or recall."""

from dataclasses import dataclass

import numpy as np

from surescore.aliases import Floats
from surescore.engines.order import sums_beside
from surescore.inference.distributions import Bounds
from surescore.inference.one_more_row import Recipe
from surescore.metrics import labels
from surescore.metrics.lines import TwoClassMetric
from surescore.metrics.metric import Needs, Value
from surescore.metrics.operating import Constraint
from surescore.metrics.row_reading import SlopeReading
from surescore.summaries.model import Summaries
from surescore.summaries.ranking.areas import per_row

_ROUNDING = 1e-12


@dataclass(frozen=True, kw_only=True)
class PartialArea(TwoClassMetric):
    floor: Constraint
    standardized: bool
    needs: Needs = "scores"
    chance_text: str = "the area under the diagonal; standardized, 0.5"

    def read_two(self, summaries: Summaries) -> Value:
        return PartialAreaReading(self, summaries)


def partial_area(name: str, floor: Constraint, *, standardized: bool) -> PartialArea:
    width = 1 - floor.limit
    least = width * width / 2
    return PartialArea(
        name=name,
        doc=f"The area under the ROC curve where {floor}"
        + (", rescaled so that no skill is 0.5 and perfect is 1." if standardized else ".")
        + "\n\nThe floor is on specificity or recall. partial_auc is the area itself; "
        "partial_auc_standardized is McClish's form, which scikit-learn's max_fpr gives.",
        floor=floor,
        standardized=standardized,
        bounds=((1 - least / (width - least)) / 2, 1.0) if standardized else (0.0, width),
    )


class PartialAreaReading(SlopeReading):
    """With a floor on recall, the classes change places and the scores change sign."""

    def __init__(self, metric: PartialArea, summaries: Summaries) -> None:
        self._width = width = 1 - metric.floor.limit
        self._turned = -1 if metric.floor.metric.name == "recall" else 1
        self._sides = summaries.sides[:: self._turned]
        self._totals = summaries.design.classes.weight[self._sides]
        weights = summaries.score_table.by_class(summaries.rows.total_weight)[:: self._turned]
        self._rise, self._run = (a / b for a, b in zip(weights, self._totals, strict=True))
        # The part of each step of the curve that lies within the floor, and the width left after.
        left = width - sums_beside(self._run)[:: self._turned][0]
        left = np.where(left > _ROUNDING, left, 0.0)
        self._within = np.clip(np.where(self._run > 0, left / self._run, np.sign(left)), 0, 1)
        self._of_positives = self._within * (left - self._within * self._run / 2)
        self._area = float((self._rise * self._of_positives).sum())
        floor, ceiling = metric.bounds
        self._scale = (ceiling - floor) / width
        super().__init__(
            metric, summaries, np.clip(floor + self._area * self._scale, floor, ceiling)
        )

    @property
    def bounds(self) -> Bounds:
        return self.metric.bounds

    def chance(self) -> Floats:
        return np.array([self.bounds[0] + self._width**2 / 2 * self._scale])

    def find_slopes(self) -> Floats:
        """A negative costs the positives that it pushes beyond it, up to the floor."""
        gained = self._rise * self._within
        of_negatives = -self._within * (sums_beside(gained)[:: self._turned][1] + gained / 2)
        of_negatives -= (self._run * of_negatives).sum()
        squares = self.design.classes.squared[self._sides]
        positive, negative = (self._scale * each for each in map(per_row, self._totals, squares))
        by_class = (self._of_positives - self._area) * positive, of_negatives * negative
        return self.summaries.score_table.of_rows(*by_class[:: self._turned])

    def recipe(self) -> Recipe:
        """One more positive is found or not; one more negative takes a share of the width."""
        extra, (positives, negatives) = self.design.extra[self._sides], self._totals
        part = max(
            extra[0] / (positives + extra[0]), extra[1] / (negatives * self._width + extra[1])
        )
        floor, ceiling = self.bounds
        variance = self.influence.variance()
        return Recipe(
            variance, (floor - self.value) * part, (ceiling - self.value) * part, lean=0.5
        )


partial_auc = partial_area(
    "partial_auc@specificity>=0.9", Constraint(labels.specificity, ">=", 0.9), standardized=False
)
