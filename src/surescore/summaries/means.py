"""A number for each row, reduced to its mean and influence; and the losses of probabilities."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from math import prod
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, log_expit, log_softmax

from surescore.aliases import Bools, Floats, Ints
from surescore.data.dataset import Rows
from surescore.engines.memory import BLOCK, blocks, run
from surescore.engines.partitioned import map_partitions, map_reduce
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


class _Spread(NamedTuple):
    moments: Moments
    smallest: float
    largest: float

    def merged(self, other: "_Spread") -> "_Spread":
        ends = min(self.smallest, other.smallest), max(self.largest, other.largest)
        return _Spread(self.moments.merged(other.moments), *ends)


def mean_summary(
    value_of: Callable[..., Floats], columns: Sequence[Any], rows: Rows, *, keep_influence: bool
) -> MeanSummary:
    """The mean of the numbers that `value_of` gives for blocks of these columns."""
    width = prod(columns[-1].shape[1:])

    def in_blocks(of_block: Callable[[Floats], Any], columns: Sequence[Any]) -> list[Any]:
        return run(
            lambda block: of_block(value_of(*(column[block] for column in columns))),
            blocks(len(columns[0]), max(BLOCK // 2 // width, 1)),
            len(columns[0]) * width,
        )

    if rows.total_weight is None and rows.group is None and not keep_influence:
        (length, mean, squares), low, high = map_reduce(
            lambda *part: reduce(_Spread.merged, in_blocks(_plain_spread, part)),
            *columns,
            merge=_Spread.merged,
        )
        influence = Influence(np.array([squares / length**2]))
    else:
        values = map_partitions(lambda *part: np.concatenate(in_blocks(np.asarray, part)), *columns)
        (weight, mean, _), low, high = map_reduce(
            _mean, values, rows.total_weight, merge=_Spread.merged
        )
        influence = row_influence((values - mean) / weight, rows, keep_influence)
    return MeanSummary(min(max(mean, low), high), influence, low, high)


def _plain_spread(values: Floats) -> _Spread:
    return _Spread(Moments.of(values), float(values.min()), float(values.max()))


def _mean(values: Floats, total_weight: Floats | None) -> _Spread:
    """The weighted mean and the range; the sum of squares is left at 0."""
    weight = len(values) if total_weight is None else float(total_weight.sum())
    mean = (float(values.sum()) if total_weight is None else dot(values, total_weight)) / weight
    return _Spread(Moments(weight, mean), float(values.min()), float(values.max()))


class Forecast(NamedTuple):
    """A block of probabilities or logits. One column is the positive class's."""

    truth: Ints
    scores: Floats
    positive: int | None
    logits: bool

    @classmethod
    def of(cls, truth: Any, scores: Floats, positive: int | None, logits: bool) -> "Forecast":
        return cls(truth, scores.astype(np.float64, copy=False), positive, logits)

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

    def kl_divergence(self) -> Floats:
        return self.log_loss()

    def wrong_label_loss(self) -> Floats:
        """The log loss if the truth were a typical class other than the favourite."""
        if self.scores.ndim == 2:
            rest = 1 - self._probabilities().max(axis=1)
            return _clipped_log_loss(rest / (self.scores.shape[1] - 1))
        if self.logits:
            return -log_expit(-np.abs(self.scores))
        return _clipped_log_loss(np.minimum(self.scores, 1 - self.scores))


def _clipped_log_loss(probability: Floats) -> Floats:
    return -np.log(np.minimum(np.maximum(probability, EPSILON), 1 - EPSILON))
