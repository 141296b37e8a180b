"""One column of scores as a table of its distinct values, for thresholds and partial areas."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from surescore.aliases import Bools, Floats, Ints
from surescore.columns import Model
from surescore.summaries.sorting import score_keys, sort_with_rows
from surescore.summaries.sums import sum_by


def threshold_scale(model: Model) -> Floats:
    """One column of scores as thresholds see it: logits become probabilities."""
    assert model.scores is not None
    return expit(model.scores.astype(np.float64)) if model.scale == "logit" else model.scores


class ScoreTable(NamedTuple):
    scores: Floats
    """Distinct, from the highest down."""
    place: Ints
    """Each row's place in `scores`."""
    positive: Bools

    @classmethod
    def of(cls, scores: Floats, positive: Bools) -> "ScoreTable":
        keys, order = sort_with_rows(score_keys(scores, positive))
        keys >>= 1
        new = np.append(True, keys[1:] != keys[:-1])
        place = np.empty(len(order), np.intp)
        place[order] = new.cumsum() - 1
        return cls(scores.take(order[new]), place, positive)

    def by_class(self, amounts: Floats | None) -> tuple[Floats, Floats]:
        """The rows' amounts summed at each score: the positives', and the negatives'."""
        sums = sum_by(2 * self.place + self.positive, amounts, 2 * len(self.scores))
        return sums[1::2], sums[::2]
