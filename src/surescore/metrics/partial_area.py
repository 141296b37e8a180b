"""The area under the ROC curve as far as a floor on specificity or recall."""

from dataclasses import dataclass

import numpy as np

from surescore.aliases import Floats
from surescore.inference.laws import Bounds
from surescore.inference.one_more_row import Recipe
from surescore.metrics import labels
from surescore.metrics.lines import TwoClassMetric
from surescore.metrics.metric import Needs, Value
from surescore.metrics.operating import Floor
from surescore.metrics.row_reading import SlopeReading
from surescore.summaries.areas import per_row
from surescore.summaries.model import Summaries
from surescore.summaries.score_table import ScoreTable


@dataclass(frozen=True, kw_only=True)
class PartialArea(TwoClassMetric):
    floor: Floor
    standardized: bool
    needs: Needs = "scores"
    chance_text: str = "the area under the diagonal; standardized, 0.5"

    def read_two(self, summaries: Summaries) -> Value:
        return PartialAreaReading(self, summaries)


def partial_area(name: str, floor: Floor, *, standardized: bool) -> PartialArea:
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
        table = summaries.score_table
        if metric.floor.metric is labels.recall:
            table = ScoreTable(table.scores, len(table.scores) - 1 - table.place, ~table.positive)
        self._table = table
        self._weights = table.by_class(summaries.rows.mass)
        self._rise, self._run = (each / each.sum() for each in self._weights)
        # The part of each step of the curve that lies within the floor, and the width left after.
        start = self._run.cumsum() - self._run
        self._left = np.maximum(width - start, 0)
        self._within = np.where(self._run > 0, self._left / self._run, np.sign(self._left)).clip(
            0, 1
        )
        self._of_positives = self._within * (self._left - self._within * self._run / 2)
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
        table, within = self._table, self._within
        gained = self._rise * within
        of_negatives = -within * (gained.sum() - gained.cumsum() + gained / 2)
        of_negatives -= (self._run * of_negatives).sum()
        squares = table.by_class(self.summaries.rows.squared_mass)
        positive, negative = (
            self._scale * per_row(weight.sum(), squared.sum())
            for weight, squared in zip(self._weights, squares, strict=True)
        )
        by_class = np.column_stack(
            [of_negatives * negative, (self._of_positives - self._area) * positive]
        )
        return by_class.ravel().take(2 * table.place + table.positive)

    def recipe(self) -> Recipe:
        """One more positive is found or not; one more negative takes a share of the width."""
        extra = self.design.extra[
            self.summaries.rows.truth[
                [self._table.positive.argmax(), self._table.positive.argmin()]
            ]
        ]
        positives, negatives = (each.sum() for each in self._weights)
        part = max(
            extra[0] / (positives + extra[0]), extra[1] / (negatives * self._width + extra[1])
        )
        floor, ceiling = self.bounds
        variance = self.influence.variance()
        return Recipe(
            variance, (floor - self.value) * part, (ceiling - self.value) * part, lean=0.5
        )


partial_auc = partial_area(
    "partial_auc@specificity>=0.9", Floor(labels.specificity, ">=", 0.9), standardized=False
)
