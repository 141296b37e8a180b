"""How much the extra row of the default interval weighs, when rows have weights or groups."""

import numpy as np

from surescore.aliases import Floats


def extra_weights(
    rows: Floats, weight: Floats, squared: Floats, heaviest: Floats, reach: float
) -> Floats:
    """By class: one heavy row and, to make `reach` rows in all, others of the mean weight.

    A class that has no rows takes the greatest weight of all.
    """
    occurs = rows > 0
    rows, weight, squared, top = (each[occurs] for each in (rows, weight, squared, heaviest))
    # The floors are for weights whose squares are too small to hold.
    mean = weight / rows
    typical = np.maximum(squared / weight, mean)
    # The heaviest row counts as far as it stands out. This is near sum(w^3) / sum(w^2).
    heavy = typical + (top - typical) * top / np.maximum(np.sqrt(squared), top)
    found = np.maximum(heavy, _unseen(mean, typical, top)) + (reach - 1) * mean
    extra = np.full(len(occurs), max(found.max(), top.max()))
    extra[occurs] = found
    return extra


def _unseen(mean: Floats, typical: Floats, top: Floats) -> Floats:
    """Weights that vary within a class were not set by class, so any class may have heavy rows.

    Sample mostly the rows that a model flagged, and the positives that it missed are such rows.
    """
    k = typical.argmax()
    if top[k] - mean[k] < 1e-6 * top[k]:
        return typical
    # Exact if the heaviest class has two weights; with more, its lightest is lighter still.
    light = mean[k] * (top[k] - typical[k]) / (top[k] - mean[k])
    unseen: Floats = typical[k] * typical / np.maximum(typical, light)
    return unseen


def group_reach(size: float, alike: float, rows: Floats) -> float:
    """How many rows the extra one stands for: a whole group, if groups are of one class.

    On average a row's group has `size` rows, `alike` of them of its own class.
    """
    differing_by_chance = float((rows * (rows.sum() - rows)).sum() / rows.sum() ** 2)
    if differing_by_chance:
        design_effect = size - (size - alike) / differing_by_chance
    else:
        design_effect = size if len(rows) > 1 else 1.0
    return max(float(np.sqrt(size)), design_effect)
