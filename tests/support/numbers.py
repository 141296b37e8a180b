"""A seeded table of true and predicted numbers, and each metric by scikit-learn or NumPy."""

import numpy as np
from sklearn import metrics as sk


def _pearson(y, p, sample_weight=None):
    (a, both), (_, b) = np.cov(y, p, aweights=sample_weight)
    return both / np.sqrt(a * b)


PEERS = {
    "mae": sk.mean_absolute_error,
    "rmse": sk.root_mean_squared_error,
    "r2": sk.r2_score,
    "mean_error": lambda y, p, sample_weight=None: np.average(p - y, weights=sample_weight),
    "mse": sk.mean_squared_error,
    "pearson": _pearson,
}
DESIGNS = {
    "plain": {},
    "weighted": {"sample_weight": "w"},
    "grouped": {"groups": "g"},
    "both": {"sample_weight": "w", "groups": "g"},
}


def table(rows=120, seed=0):
    random = np.random.default_rng(seed)
    signal = 50 + 10 * random.normal(size=rows)
    return {
        "y": signal + 3 * random.standard_t(5, rows),
        "a": signal + 4 * random.normal(size=rows),
        "b": signal + random.normal(size=rows) + 1,
        "w": random.lognormal(0, 0.5, rows),
        "g": random.integers(rows // 4, size=rows),
        "n": random.integers(1, 4, rows),
        "site": np.arange(rows) % 3,
    }
