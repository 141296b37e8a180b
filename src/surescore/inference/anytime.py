"""Limits and p-values that hold however often one looks: an asymptotic confidence sequence.

Robbins' normal mixture (Waudby-Smith et al. 2024, arXiv:2103.06476) only changes the level, so it
serves any interval: work it out at `Look.level`, and pass its p-value through `Look.p_value`.
"""

from math import inf, log
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from surescore.aliases import Floats
from surescore.inference.power import growth_to_detect
from surescore.summaries.design import Design

PLANNED_UNITS = 500
"""The rows, or groups, at which the limits are about narrowest if no size is planned."""

_PRECISION_WHEN_PLANNED = -2 * log(0.05) + log(1 - 2 * log(0.05))
"""The planned rows over the mixture's precision in rows. It is best for the level 95%, and within
1% of the best from 80% to 99.9%. One mixture for all levels gives one p-value, as Holm's needs."""

_LEAST_SHARE = 2 * float(special.ndtr(-7.0)) / 0.05
"""Of the error allowed, the least that one look gets: at 95%, 7 standard errors. Far past that a
level would round to 1."""


class Look(NamedTuple):
    """One of any number of looks at a growing sample."""

    progress: Any
    """The sample's size over its planned size, or an array of such. None for the only look."""

    def level(self, level: float) -> Any:
        """The level of an ordinary interval that holds at this one over all looks."""
        if self.progress is None:
            return level
        size = self.progress * _PRECISION_WHEN_PLANNED
        quantile = np.sqrt((1 + 1 / size) * (np.log1p(size) - 2 * log(1 - level)))
        error = np.maximum(2 * special.ndtr(-quantile), _LEAST_SHARE * (1 - level))
        strict = 1 - np.maximum(error, 1e-15)
        return strict if np.ndim(strict) else float(strict)

    def p_value(self, plain: Floats, df: float = 1) -> Floats:
        """One over the mixture's likelihood ratio. `df` is that of a chi-squared test."""
        if self.progress is None:
            return plain
        size = self.progress * _PRECISION_WHEN_PLANNED
        evidence = special.chdtri(df, plain) * size / (size + 1) - df * np.log1p(size)
        p_value: Floats = np.minimum(np.exp(-np.maximum(evidence, 0) / 2), plain / _LEAST_SHARE)
        return p_value

    def quantile(self, level: float) -> Any:
        """The margin in standard errors."""
        return -special.ndtri((1 - self.level(level)) / 2)

    def growth_to_detect(
        self, value: float, error: float, level: float, power: float = 0.8
    ) -> float:
        """By what factor the sample must grow to show a true difference as large as this."""
        if self.progress is None:
            return growth_to_detect(value, error, level, power)
        factors = np.geomspace(1, 1e6, 2000)
        needed = Look(self.progress * factors).quantile(level) + special.ndtri(power)
        return float(factors[needed * error <= abs(value) * np.sqrt(factors)].min(initial=inf))

    def growth_to_halve(self, level: float) -> float:
        """By what factor the sample must grow for an interval half as wide."""
        return self.growth_to_detect(self.quantile(level) / 2, 1.0, level, 0.5)


ONLY_LOOK = Look(None)


def look_at(design: Design, anytime: bool | int) -> Look:
    """`anytime` is False, True, or the rows planned, in groups as large as those seen."""
    if anytime is True:
        return Look(design.n_units / PLANNED_UNITS)
    return Look(design.n / anytime) if anytime else ONLY_LOOK
