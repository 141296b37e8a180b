"""The mean of a number for each row."""

import numpy as np

from surescore.inference.distributions import Confidence, confidence
from surescore.inference.one_more_row import Recipe
from surescore.metrics.metric import Metric
from surescore.metrics.row_reading import ByRowReading
from surescore.summaries.influence import Influence
from surescore.summaries.means import MeanSummary
from surescore.summaries.model import Summaries


class MeanReading(ByRowReading):
    classic_method = "t"

    def __init__(self, metric: Metric, summaries: Summaries, mean: MeanSummary) -> None:
        super().__init__(metric, summaries)
        self.mean = mean
        self.value = np.array([mean.value])

    def find_influence(self, classic: bool) -> Influence:
        influence, design = self.mean.influence, self.design
        groups, slopes = influence.groups, influence.slopes
        if groups is not None and design.group_weight is not None and not classic:
            # From summed slopes to the effect of leaving each group out.
            kept = 1 - design.group_weight / design.total
            groups = groups.scaled((1 - 1 / len(kept)) / kept)
        unbiased = design.effective_n / max(design.effective_n - 1, 1e-12)
        slopes = None if slopes is None else slopes * unbiased**0.5
        return Influence(influence.row_variance * unbiased, groups, slopes)

    def recipe_between(self, least: float, greatest: float) -> Recipe:
        """The recipe if one more row's number can be anywhere between these."""
        part = self.extra_part
        variance, groups = self.mean.influence.row_variance, self.influence.groups
        if groups is not None:
            variance = np.maximum(variance, groups.variance())
        return Recipe(
            variance * (1 - part) ** 2,
            (least - self.value) * part,
            (greatest - self.value) * part,
        )

    def classic_confidence(self, level: float) -> Confidence:
        independent = self.design.n_groups or self.design.effective_n
        return confidence(level, independent - 1)
