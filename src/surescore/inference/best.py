"""The winner's curse: a model that was picked for its value on some rows was lucky on them."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from surescore.aliases import Floats
from surescore.inference.distributions import normal_quantile

DRAWS, SEED = 2000, 0

FISSION = 0.5
"""How much noise the choice is made with. With less it is nearer the real choice, but the copy
that judges it is noisier."""

_FEWEST_BEYOND = 10
"""With fewer draws beyond a quantile, they cannot place it."""


class Allowance(NamedTuple):
    value: float
    """What the leader can be expected to get on other rows."""
    level: float
    """At which the leader's own lower limit holds for all the contenders at once."""


def allow_for_picking(values: Floats, margins: Floats, errors: Floats, level: float) -> Allowance:
    """`values` are the contenders', highest first. The matrices have an entry for each pair.

    `margins` are the half-widths of the differences' intervals and, on the diagonal, of the
    models' own. They give the correlations. `errors` are the differences' standard errors.
    """
    tail, own = (1 - level) / 2, np.diag(margins)
    bonferroni = 1 - (1 - level) / len(values)
    if not (np.isfinite(margins).all() and np.isfinite(errors).all() and own.all()):
        return Allowance(float(values.mean()), bonferroni)
    apart = margins - np.diag(own)
    if not apart.any():
        return Allowance(float(values[0]), level)
    noise = _draws(len(values)) @ _root((own**2 + own[:, None] ** 2 - apart**2) / 2)
    value = _by_fission(values, noise * errors.sum() / apart.sum())
    if (beyond := int(tail * DRAWS)) < _FEWEST_BEYOND:
        return Allowance(value, bonferroni)
    luckiest = np.partition((noise / own).max(axis=1), -beyond)[-beyond]
    quantile = max(luckiest, normal_quantile(level))
    return Allowance(value, min(1 - 2 * float(special.ndtr(-quantile)), bonferroni))


def _by_fission(values: Floats, noise: Floats) -> float:
    """Choose on one noisy copy of the values and judge on another, which is independent of it."""
    chosen = (values + FISSION * noise).argmax(axis=1)
    judged = values[chosen] - noise[np.arange(DRAWS), chosen] / FISSION
    # Values that lie closer than their noise would have it are corrected to below them all.
    return float(np.clip(judged.mean(), values[-1], values[0]))


@lru_cache(maxsize=4)
def _draws(models: int) -> Floats:
    """Standard normal, in opposite pairs so that their mean is exactly zero."""
    half = np.random.default_rng(SEED).standard_normal((models, DRAWS // 2)).T
    return np.concatenate([half, -half])


def _root(covariance: Floats) -> Floats:
    """The symmetric square root, which unlike others does not jump when rounding differs."""
    sizes, directions = np.linalg.eigh(covariance)
    sizes = np.where(sizes > 1e-10 * sizes[-1], sizes, 0.0)
    root: Floats = (directions * np.sqrt(sizes)) @ directions.T
    return root
