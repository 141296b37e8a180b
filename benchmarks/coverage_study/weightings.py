"""Where weights come from: rows carry them, or they undo an unequal chance of being drawn."""

import numpy as np


def _per_group(random, rows):
    return random.gamma(1.5, size=rows.groups.max() + 1)[rows.groups]


def _by_difficulty(_, rows):
    """Alike for the baseline and its twin, which must stay exchangeable."""
    return 1 + 4 * np.abs(rows.scores[:2] - rows.truth).mean(axis=0)


CARRIED = {
    "lognormal": lambda random, rows: random.lognormal(0, 0.7, len(rows.truth)),
    "wide lognormal": lambda random, rows: random.lognormal(0, 1.2, len(rows.truth)),
    "pareto": lambda random, rows: 1 + random.pareto(2.2, len(rows.truth)),
    "a heavy tenth": lambda random, rows: np.where(random.random(len(rows.truth)) < 0.1, 8.0, 1),
    "by difficulty": _by_difficulty,
    "per group": _per_group,
    "groups alike": lambda _, rows: 1 / np.bincount(rows.groups)[rows.groups],
}
"""Each row's weight. The truth is the weighted metric of the population."""


def _evenly(strata):
    strata = strata.astype(int)
    return 1 / np.bincount(strata)[strata]


CHANCES = {
    "by class": lambda rows: _evenly(rows.truth),
    "by score": lambda rows: _evenly(rows.scores[0] >= np.quantile(rows.scores[0], 0.9)),
    "by doubt": lambda rows: 0.04 + rows.scores[0] * (1 - rows.scores[0]),
    "by root of score": lambda rows: 0.1 + np.sqrt(rows.scores[0]),
    "by class and score": lambda rows: (1 + 2 * rows.truth) * (1 + 2 * (rows.scores[0] > 0.3)),
}
"""Each row's chance of being drawn, up to a factor. A group has the mean of its rows'."""
