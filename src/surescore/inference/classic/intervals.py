"""The textbook interval of a statistic."""

from math import inf

import numpy as np

from surescore.aliases import Bools, Floats
from surescore.inference.classic import proportions
from surescore.inference.default.intervals import proportion_counts
from surescore.inference.default.limits import Count
from surescore.inference.distributions import (
    Confidence,
    Interval,
    confidence,
    farthest,
    normal_interval,
)
from surescore.statistics.statistic import Proportion, Quotient, Statistic


def classic_confidence(statistic: Statistic, level: float) -> Confidence:
    """Student's t over the groups, or for a mean over the rows; else the normal."""
    design = statistic.design
    units = design.n_groups or (design.effective_n if statistic.classic == "t" else inf)
    return confidence(level, min(units - 1, statistic.freedom))


def classic_interval(statistic: Statistic, method: str, level: float) -> Interval | None:
    """By "classic", the usual method, or by one that is named. None if it does not apply."""
    form, sure = statistic.form(), classic_confidence(statistic, level)
    named = "wilson" if method == "classic" else method
    if isinstance(form, Proportion) and form.of_rows and named in proportions.NAMED_METHODS:
        return proportions.named_share_interval(_count(statistic, level), sure, named)
    if method == "newcombe" and statistic.classic == "delong" and statistic.classes is not None:
        return _newcombe(statistic, sure)
    is_usual = statistic.classic and method in ("classic", "wald", statistic.classic)
    # A zero leaves a ratio no logarithm.
    if isinstance(form, Quotient) and (
        method == "koopman" or (is_usual and np.isin(statistic.value, (0, inf)).any())
    ):
        return _koopman(form, sure)
    if not is_usual:
        return None
    variance = statistic.classic_influence().classic_variance()
    if isinstance(form, Quotient):
        return proportions.katz_interval(statistic.value, variance, sure)
    return normal_interval(
        statistic.value, variance, sure, statistic.bounds, str(statistic.classic)
    )


def _count(statistic: Statistic, level: float) -> Count:
    """The hits and misses with the sandwich's design effect."""
    form = statistic.form()
    assert isinstance(form, Proportion)
    count, _ = proportion_counts(statistic, form, level)
    if statistic.design.n_groups is None:
        return count
    influence = statistic.classic_influence()
    effect = influence.design_effect(influence.classic_variance())
    return count._replace(variance=form.squared * effect)


def _koopman(form: Quotient, sure: Confidence) -> Interval:
    def effective_rows(part: Statistic) -> Floats:
        weight, variance, _ = np.sum(_count(part, sure.level), axis=1)
        rows: Floats = weight**2 / variance
        return rows

    top, bottom, _ = form
    return proportions.koopman_interval(
        top.value, effective_rows(top), bottom.value, effective_rows(bottom), sure
    )


def _newcombe(statistic: Statistic, sure: Confidence) -> Interval:
    """Newcombe's score interval for ROC AUC, on each class's effective rows."""
    design, value, influence = statistic.design, statistic.value, statistic.classic_influence()
    _, weight, squared = (each[statistic.classes] for each in design.classes)
    m = weight**2 / squared
    n = (design.total - weight) ** 2 / (design.classes.squared.sum() - squared)
    effect = np.fmax(influence.design_effect(influence.variance()), 1)

    def accepts(area: Floats) -> Bools:
        spread = 1 + ((m + n) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
        variance = area * (1 - area) * spread / (m * n) * effect
        near: Bools = (value - area) ** 2 <= sure.quantile**2 * variance
        return near

    low, high = (farthest(accepts, value, end) for end in statistic.bounds)
    return Interval(low, high, "newcombe")
