"""The mean over the folds of cross-validation, with Nadeau and Bengio's corrected variance."""

from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats
from surescore.inference.differences import TestResult, normal_test
from surescore.inference.distributions import confidence

METHOD = "nadeau_bengio"


class FoldMean(NamedTuple):
    value: Floats
    deviation: Floats
    """The standard deviation between folds."""
    folds: Floats
    """How many folds define it."""


def fold_mean(values: Floats) -> FoldMean:
    """The mean down the first axis, leaving out the folds in which the value is undefined."""
    defined = ~np.isnan(values)
    folds = defined.sum(axis=0).astype(np.float64)
    mean = np.where(defined, values, 0.0).sum(axis=0) / folds
    squares = np.where(defined, (values - mean) ** 2, 0.0).sum(axis=0)
    return FoldMean(mean, np.sqrt(squares / (folds - 1)), folds)


def corrected_test(mean: FoldMean, test_to_train: float, level: float) -> TestResult:
    """Folds share training rows, so their mean is far less sure than their number suggests."""
    error = mean.deviation * np.sqrt(1 / mean.folds + test_to_train)
    error = np.where(np.isnan(error), np.inf, error)  # One fold, or an infinite value.
    return normal_test(
        mean.value, error**2, confidence(level, np.maximum(mean.folds - 1, 1)), METHOD
    )
