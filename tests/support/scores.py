"""A seeded two-class sample with tied probabilities."""

import numpy as np


def risks(rows=300, seed=0, skill=1.5, digits=2, prevalence=0.35):
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < prevalence).astype(int)
    odds = skill * (random.normal(size=rows) + skill * (truth - 0.5)) - 0.6
    return truth, (1 / (1 + np.exp(-odds))).round(digits).clip(0.01, 0.99)


def weights(rows=300):
    return np.random.default_rng(7).lognormal(0, 0.5, rows)


def groups(rows=300):
    return np.random.default_rng(8).integers(rows // 5, size=rows)
