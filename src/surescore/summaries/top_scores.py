"""Where the true class stands among a row's scores, when classes may be tied."""

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.engines.memory import BLOCK, blocks


def top_credit(truth: Ints, scores: Floats, k: int) -> Floats:
    """Each row's chance that its class is among the k highest, if ties are broken at random."""
    credit = np.empty(len(truth))
    for block in blocks(len(truth), max(BLOCK // scores.shape[1], 1)):
        matrix = scores[block]
        own = np.take_along_axis(matrix, truth[block, None], axis=1)
        places, level = k - np.count_nonzero(matrix > own, axis=1), matrix == own
        if np.count_nonzero(level) > len(matrix):
            places = places / np.count_nonzero(level, axis=1)
        credit[block] = places.clip(0, 1)
    return credit


def top_credit_of_two(is_positive: Bools, scores: Floats, k: int, even: float) -> Floats:
    """The same for the positive class's scores, of which `even` ties the two classes."""
    credit: Floats = np.where(scores == even, 0.5, (scores > even) == is_positive)
    return credit if k == 1 else np.ones_like(credit)


def is_top_tied(scores: Floats) -> Bools:
    """The rows in which several classes have the highest score."""
    level = scores == scores[np.arange(len(scores)), scores.argmax(axis=1), None]
    if np.count_nonzero(level) == len(scores):
        return np.zeros(len(scores), np.bool_)
    tied: Bools = np.count_nonzero(level, axis=1) > 1
    return tied
