"""Information in the truth and the predictions, in bits."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, log, log2
from typing import NamedTuple

import numpy as np
from scipy.special import entr, xlog1py, xlogy

from surescore.aliases import Floats, Ints
from surescore.cached import cached_property
from surescore.inference.distributions import Bounds, Confidence, Interval
from surescore.inference.one_more_row import Recipe, one_more_row
from surescore.metrics.metric import Better, Metric, Reading, declare
from surescore.metrics.table_reading import TableReading
from surescore.summaries.counts.perturbations import Perturbations
from surescore.summaries.influence import Influence, sandwich_factor
from surescore.summaries.model import Summaries
from surescore.summaries.sums import changed, dot, sum_by

_LN2 = log(2)


class Entropies(NamedTuple):
    true: Floats
    predicted: Floats
    joint: Floats


@dataclass(frozen=True, kw_only=True)
class EntropyMetric(Metric):
    formula: Callable[[Entropies], Floats]
    """A sum or difference of the entropies, so that it applies to their changes too."""
    most: Callable[[int, int], float]
    """Its largest value, given how many true and predicted classes there are."""
    bounds: Bounds = (0.0, inf)
    better: Better = None
    chance_text: str = "predictions that are independent of the truth"
    size_biased: bool = True
    of_truth: bool = False
    """Whether it is divided by the truth's entropy."""
    corrected: bool = False

    def read(self, summaries: Summaries) -> Reading:
        return EntropyReading(self, summaries)


class EntropyReading(TableReading):
    """The jackknife gives the variance and the bias."""

    step = -1.0

    def __init__(self, metric: EntropyMetric, summaries: Summaries) -> None:
        super().__init__(metric, summaries)
        self._metric = metric
        self._weights = (*self.table.margins, self.table.cells.weight)
        self._entropies = Entropies(
            *(entr(each / each.sum()).sum(keepdims=True) / _LN2 for each in self._weights)
        )
        self._unit = np.ones(1)
        if metric.of_truth:
            self._unit = np.where(self._entropies.true > 0, self._entropies.true, np.nan)
        self.value = self._plug_in = self._of(self._entropies)
        if metric.corrected:
            self.value = (self._plug_in - self._bias).clip(*self.bounds)

    @property
    def bounds(self) -> Bounds:
        size = self.table.n_classes
        # At least two of each, as a sample of one class does not show that there is no other.
        return 0.0, self._metric.most(max(size, 2), max(size + self.table.has_outside, 2))

    def _of(self, entropies: Entropies) -> Floats:
        return (self._metric.formula(entropies) / self._unit).clip(*self.bounds)

    def chance(self) -> Floats:
        true, predicted, _ = self._entropies
        return self._of(Entropies(true, predicted, true + predicted))

    def changes(self, perturbations: Perturbations) -> Floats:
        copy, code, more_actual, more_predicted = perturbations.margin_changes
        actual, predicted, _ = self._weights
        cell_weight = self.table.find(perturbations.true, perturbations.predicted)[1]
        parts = (
            (copy, actual[code], more_actual),
            (copy, predicted[code], more_predicted),
            (perturbations.copy, cell_weight, perturbations.amount),
        )
        changes = Entropies(
            *(
                _entropy_change(before, self.design.total, perturbations.added, *part)
                for before, part in zip(self._entropies, parts, strict=True)
            )
        )
        change = self._metric.formula(changes)
        if not self._metric.of_truth:
            return change
        change = (change - self._plug_in * changes.true) / (self._unit + changes.true)
        return np.where(perturbations.occurring()[0] > 1, change, np.nan)

    def find_influence(self, classic: bool) -> Influence:
        influence = super().find_influence(classic)
        if classic or influence.slopes is None:
            return influence
        slopes = (
            influence.slopes - dot(influence.slopes[0], self.table.cells.weight) / self.design.total
        )
        variance = (slopes * slopes * self.cells.squared).sum(axis=1)
        return Influence(variance * (1 - 1 / self.design.effective_n), influence.groups, slopes)

    @cached_property
    def _bias(self) -> float:
        groups, design = self.influence.groups, self.design
        if groups is None or design.group_weight is None:
            kept = 1 - self.typical_weight()[0] / design.total
            return -dot(self.slopes(classic=False)[0], self.table.cells.weight * kept)
        kept = 1 - design.group_weight / design.total
        return -dot(groups.averaged(np.ones(1)), kept) * sandwich_factor(len(kept))

    def bias(self) -> float:
        return self._bias + float(self.value[0] - self._plug_in[0])

    def recipe(self) -> Recipe:
        return super().recipe()._replace(law="normal")

    def default_interval(self, sure: Confidence) -> Interval:
        recipe = self.recipe()._replace(padding=self._padding(sure))
        return one_more_row(self.value, recipe, sure, self.bounds)

    def _padding(self, sure: Confidence) -> tuple[Floats, Floats]:
        """For what the jackknife cannot see.

        Cells of one row hint at cells not seen, whose absence makes dependence look stronger and
        entropy lower. And near independence, or even classes, the slopes vanish but the error
        does not.
        """
        true, predicted, joint = self._entropies
        one_row = self.design.classes.squared.sum() / self.design.total**2
        if self.design.group_weight is not None:
            one_row = dot(self.design.group_weight, self.design.group_weight) / self.design.total**2
        lone = self.table.cells.rows == 1
        if self.table.by_group is not None:
            lone = sum_by(self.table.by_group.cell, None, len(lone)) == 1
        unseen = self.table.cells.weight[lone].sum() / self.design.total / self._unit
        unseen = unseen * self._bits_of_unseen_row(int(np.count_nonzero(lone)))
        unexplained = np.where(true > 0, (joint - predicted) / true, 1.0).clip(0, 1)
        flat = sure.quantile**2 * one_row / _LN2 / self._unit
        if self._metric.better == "higher":
            return unseen, flat * unexplained
        return flat * self._plug_in / self.bounds[1], unseen

    def _bits_of_unseen_row(self, lone_cells: int) -> float:
        """In a sparse table the rows not seen may be spread over all the empty cells."""
        cells = np.count_nonzero(self.design.classes.rows) ** 2
        of_cells = self._metric.formula(Entropies(*np.eye(3)))[2]
        if not (lone_cells and of_cells) or self.design.effective_n >= 3 * cells:
            return 1.0
        return log2(max((cells - len(self.table.true)) / lone_cells, 2))


def _entropy_change(
    entropy: Floats, total: float, added: Floats, copy: Ints, weight: Floats, amount: Floats
) -> Floats:
    """Worked out directly: a difference of two entropies would drown in rounding at large n."""
    after = changed(weight, amount) / total
    weight, amount, added = weight / total, amount / total, added / total
    growth = np.where(weight > 0, xlog1py(weight, amount / weight), 0.0)
    terms = np.where(after > 0, xlogy(amount, after) + growth, entr(weight))
    return (
        np.log1p(added) - (sum_by(copy, terms, len(added)) + added * entropy * _LN2) / (1 + added)
    ) / _LN2


@declare(EntropyMetric, better="higher", most=lambda true, _: log2(true))
def mutual_info(h: Entropies) -> Floats:
    """The bits of the truth that the predictions reveal.

    It measures dependence, not correctness, and runs high on few rows. scikit-learn gives nats.
    """
    return h.true + h.predicted - h.joint


@declare(EntropyMetric, better="higher", of_truth=True, bounds=(0.0, 1.0), most=lambda *_: 1.0)
def mutual_info_share(h: Entropies) -> Floats:
    """Mutual information as a share of the truth's entropy, which compares across tasks."""
    return mutual_info.formula(h)


@declare(EntropyMetric, better="higher", corrected=True, most=lambda true, _: log2(true))
def mutual_info_corrected(h: Entropies) -> Floats:
    """Mutual information in bits, less the jackknife's estimate of its bias."""
    return mutual_info.formula(h)


@declare(EntropyMetric, most=lambda true, _: log2(true))
def entropy_true(h: Entropies) -> Floats:
    """The bits of uncertainty about a row's class, before any prediction."""
    return h.true


@declare(EntropyMetric, most=lambda _, predicted: log2(predicted))
def entropy_pred(h: Entropies) -> Floats:
    """The entropy of the predictions, in bits."""
    return h.predicted


@declare(EntropyMetric, most=lambda true, predicted: log2(true * predicted))
def joint_entropy(h: Entropies) -> Floats:
    """The entropy of the truth and the predictions together, in bits."""
    return h.joint


@declare(EntropyMetric, better="lower", most=lambda true, _: log2(true))
def conditional_entropy(h: Entropies) -> Floats:
    """The bits of uncertainty about a row's class that remain once the prediction is known."""
    return h.joint - h.predicted
