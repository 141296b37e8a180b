"""Tests on the ranks of several models over many data sets."""

from math import ceil, inf, log10, sqrt
from typing import NamedTuple

import numpy as np
from scipy import special

from surescore.aliases import Floats


class Omnibus(NamedTuple):
    statistic: float
    df: float | tuple[float, float]
    p_value: float


class SignedRanks(NamedTuple):
    statistic: float
    p_value: float
    lead: int
    """Positive if the first is ahead."""


def rank_rows(values: Floats) -> Floats:
    """Rank 1 for each row's highest value; ties share their ranks."""
    from scipy.stats import rankdata

    ranks: Floats = rankdata(-values, axis=1)
    return ranks


def friedman(ranks: Floats, *, correct_for_ties: bool) -> Omnibus:
    tasks, models = ranks.shape
    centred = ranks - (models + 1) / 2
    spread = models * (models + 1) / 12
    if correct_for_ties:
        spread = float((centred**2).sum()) / (tasks * (models - 1))
    statistic = tasks * float((centred.mean(axis=0) ** 2).sum()) / spread if spread else 0.0
    return Omnibus(statistic, models - 1, float(special.chdtrc(models - 1, statistic)))


def iman_davenport(chi_square: float, tasks: int, models: int) -> Omnibus:
    """Friedman's statistic on the scale of F, which is less cautious."""
    left = tasks * (models - 1) - chi_square
    statistic = (tasks - 1) * chi_square / left if left > 1e-9 else inf
    df = (models - 1, (models - 1) * (tasks - 1))
    return Omnibus(statistic, df, float(special.fdtrc(*df, statistic)))


def critical_difference(tasks: int, models: int, level: float) -> float:
    """Nemenyi's: the least gap in mean rank that is significant over all pairs."""
    from scipy.stats import studentized_range

    return float(studentized_range.ppf(level, models, inf)) * _rank_error(tasks, models)


def nemenyi_p(gaps: Floats, tasks: int, models: int) -> Floats:
    from scipy.stats import studentized_range

    # Mean ranks are multiples of 1 / (2 tasks), so the slow integral has few distinct inputs.
    sizes, place = np.unique(np.abs(gaps).round(12), return_inverse=True)
    tails: Floats = studentized_range.sf(sizes / _rank_error(tasks, models), models, inf)
    return tails[place]


def wilcoxon(first: Floats, second: Floats) -> SignedRanks:
    """Wilcoxon's signed-rank test; equal results are left out."""
    from scipy import stats

    # 0.3 - 0.2 and 0.2 - 0.1 must tie, so the subtraction's rounding is taken off.
    pairs = zip(first.tolist(), second.tolist(), strict=True)
    gaps = np.array([round(a - b, 12 - ceil(log10(max(abs(a), abs(b)) or 1))) for a, b in pairs])
    gaps = gaps[gaps != 0]
    if not len(gaps):
        return SignedRanks(0.0, 1.0, 0)
    doubled = (2 * stats.rankdata(np.abs(gaps))).astype(int)
    wins, losses = int(doubled[gaps > 0].sum()), int(doubled[gaps < 0].sum())
    smaller = min(wins, losses)
    if len(gaps) > 50:
        return SignedRanks(smaller / 2, float(stats.wilcoxon(gaps).pvalue), wins - losses)
    # Exact with ties too, for which SciPy approximates or tries every sign.
    chances = np.ones(1)
    for rank in doubled:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return SignedRanks(smaller / 2, min(2 * float(chances[: smaller + 1].sum()), 1), wins - losses)


def _rank_error(tasks: int, models: int) -> float:
    return sqrt(models * (models + 1) / (12 * tasks))
