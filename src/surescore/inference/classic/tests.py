"""The textbook tests of differences on the same rows."""

import numpy as np
from scipy import special

from surescore.aliases import Bools, Floats
from surescore.inference.classic.intervals import classic_confidence
from surescore.inference.differences import TestResult, normal_test
from surescore.inference.distributions import Confidence, farthest
from surescore.statistics.statistic import Difference, Statistic

MCNEMAR = "mcnemar_tango"

NamedTest = tuple[str, float, float | None, float]
"""A test's name, statistic, degrees of freedom and p-value."""


def classic_test(statistic: Statistic, form: Difference, level: float) -> TestResult:
    """McNemar's, DeLong's, the paired t, or the delta method."""
    sure = classic_confidence(statistic, level)
    if discordant := form.discordant():
        return mcnemar_test(*discordant, form.first.n, sure)
    variance = statistic.classic_influence().classic_variance()
    return normal_test(statistic.value, variance, sure, str(statistic.classic))


def named_tests(statistic: Statistic, tested: TestResult, level: float) -> list[list[NamedTest]]:
    """For each component of a difference, the statistics behind its textbook test."""
    form, value = statistic.form(), statistic.value
    assert isinstance(form, Difference)
    found: dict[str, tuple[Floats, float | None, Floats]] = {}
    if tested.method == MCNEMAR and (both := form.discordant()):
        variants = mcnemar_variants(*both).items()
        found = {name: (own, 1 if "chi2" in name else None, p) for name, (own, p) in variants}
    elif tested.method in ("delong", "t"):
        df = float(classic_confidence(statistic, level).df)
        name = "paired_t" if tested.method == "t" else tested.method
        ratio = np.where(value, value / tested.error, 0.0)
        found = {name: (ratio, df if df < np.inf else None, tested.p_value)}
    return [
        [(name, own.item(at), df, p.item(at)) for name, (own, df, p) in found.items() if is_known]
        for at, is_known in enumerate((value == value).tolist())
    ]


def mcnemar_test(
    only_first: Floats, only_second: Floats, n: Floats, sure: Confidence
) -> TestResult:
    """McNemar's exact p-value with Tango's score interval."""
    value = (only_first - only_second) / n

    def accepts(gap: Floats) -> Bools:
        linear = (2 * n - only_first + only_second) * gap - only_first - only_second
        root = np.sqrt(np.maximum(linear * linear + 8 * n * only_second * gap * (1 - gap), 0))
        variance = ((root - linear) / (2 * n) + gap * (1 - gap)) / n
        return (value - gap) ** 2 <= sure.quantile**2 * variance

    low, high = (farthest(accepts, value, end) for end in (-1.0, 1.0))
    fewer, both = np.minimum(only_first, only_second), only_first + only_second
    p_value = np.minimum(2 * _coin_tail(fewer, both), 1)
    return TestResult(low, high, MCNEMAR, p_value, np.sqrt(both / n - value * value) / n**0.5)


def mcnemar_variants(only_first: Floats, only_second: Floats) -> dict[str, tuple[Floats, Floats]]:
    """The statistic and p-value of each form of McNemar's test that journals ask for."""
    fewer, both = np.minimum(only_first, only_second), only_first + only_second
    at_most, under = _coin_tail(fewer, both), _coin_tail(fewer - 1, both)
    variants = {
        "mcnemar_exact": (fewer, np.minimum(2 * at_most, 1.0)),
        "mcnemar_mid_p": (fewer, np.minimum(at_most + under, 1.0)),
    }
    gap = both - 2 * fewer
    for name, excess in ("mcnemar_chi2", gap), ("mcnemar_chi2_corrected", np.maximum(gap - 1, 0)):
        statistic = excess * excess / np.where(both, both, np.nan)
        variants[name] = statistic, special.chdtrc(1, statistic)
    return variants


def _coin_tail(heads: Floats, tosses: Floats) -> Floats:
    """The chance of at most this many heads."""
    tail = special.betainc(np.maximum(tosses - heads, 0.5), np.maximum(heads, 0) + 1, 0.5)
    return np.where(heads < 0, 0.0, np.where(heads >= tosses, 1.0, tail))


def cochran_q(right_by_model: Floats, squared_right_by_row: float) -> tuple[float, float]:
    """Cochran's Q and its p-value, from each model's right answers and each row's, squared."""
    models, total = len(right_by_model), float(right_by_model.sum())
    disagreement = models * total - squared_right_by_row
    if not disagreement:
        return 0.0, 1.0
    spread = float(((right_by_model - total / models) ** 2).sum())
    statistic = models * (models - 1) * spread / disagreement
    return statistic, float(special.chdtrc(models - 1, statistic))
