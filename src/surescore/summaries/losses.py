"""A number for each row, reduced to its mean and influence; and the losses of probabilities."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, log_softmax

from surescore.aliases import Bools, Floats, Ints
from surescore.columns import Rows
from surescore.engines.memory import BLOCK, blocks, run
from surescore.summaries.influence import Influence, row_influence
from surescore.summaries.sums import Moments, dot

EPSILON = 2.0**-52
"""Probabilities are clipped to [EPSILON, 1 - EPSILON], so that no log loss is infinite."""


@dataclass(frozen=True)
class MeanSummary:
    value: float
    influence: Influence
    smallest: float
    largest: float


def mean_summary(
    values_of: Callable[[slice], Floats], rows: Rows, *, keep_slopes: bool, width: int = 1
) -> MeanSummary:
    """The mean of the numbers that `values_of` gives for each block of rows."""
    length, weight = len(rows.truth), rows.mass
    parts = blocks(length, max(BLOCK // 2 // width, 1))
    if weight is None and rows.group is None and not keep_slopes:

        def summarise(block: slice) -> tuple[Moments, float, float]:
            values = values_of(block)
            return Moments.of(values), float(values.min()), float(values.max())

        by_part, smallest, largest = zip(*run(summarise, parts, length * width), strict=True)
        moments = reduce(Moments.merged, by_part)
        influence = Influence(np.array([moments.squares / length**2]))
        low, high, mean = min(smallest), max(largest), moments.mean
    else:
        values = np.concatenate(run(values_of, parts, length * width))
        total = length if weight is None else float(weight.sum())
        low, high = float(values.min()), float(values.max())
        mean = (float(values.sum()) if weight is None else dot(values, weight)) / total
        influence = row_influence((values - mean) / total, rows, keep_slopes)
    return MeanSummary(min(max(mean, low), high), influence, low, high)


class Forecast(NamedTuple):
    """A block of probabilities or logits. One column is the positive class's."""

    truth: Ints
    scores: Floats
    positive: int | None
    logits: bool

    @property
    def _is_positive(self) -> Bools:
        is_positive: Bools = self.truth == self.positive
        return is_positive

    def _signed(self) -> Floats:
        """For one column of logits, the true class's."""
        return np.where(self._is_positive, self.scores, -self.scores)

    def _of_truth(self, matrix: Floats) -> Floats:
        return matrix[np.arange(len(matrix)), self.truth]

    def _probabilities(self) -> Floats:
        return np.exp(log_softmax(self.scores, axis=1)) if self.logits else self.scores

    def as_given(self) -> Floats:
        return self.scores

    def is_fraction(self) -> Floats:
        return np.ceil(self.scores % 1)

    def absolute_loss(self) -> Floats:
        if self.scores.ndim == 2:
            return 1 - self._of_truth(self._probabilities())
        if self.logits:
            return expit(-self._signed())
        return np.abs(self.scores - self._is_positive.view(np.int8))

    def squared_loss(self) -> Floats:
        if self.scores.ndim == 1:
            return np.square(self.absolute_loss())
        matrix = self._probabilities()
        squares: Floats = np.einsum("ij,ij->i", matrix, matrix)
        return np.clip(squares - 2 * self._of_truth(matrix) + 1, 0, 2)

    def log_loss(self) -> Floats:
        if self.scores.ndim == 2:
            if self.logits:
                return -self._of_truth(log_softmax(self.scores, axis=1))
            return _clipped_log_loss(self._of_truth(self.scores))
        if self.logits:
            return -log_expit(self._signed())
        return _clipped_log_loss(np.abs(self.scores - ~self._is_positive))

    def wrong_label_loss(self) -> Floats:
        """The log loss if the truth were a typical class other than the favourite."""
        if self.scores.ndim == 2:
            rest = 1 - self._probabilities().max(axis=1)
            return _clipped_log_loss(rest / (self.scores.shape[1] - 1))
        if self.logits:
            return -log_expit(-np.abs(self.scores))
        return _clipped_log_loss(np.minimum(self.scores, 1 - self.scores))


def _clipped_log_loss(probability: Floats) -> Floats:
    return -np.log(np.clip(probability, EPSILON, 1 - EPSILON))
