"""How large the pseudo-observation is under weights and groups. On plain rows it is one row."""

from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats
from surescore.statistics.statistic import Difference, Statistic, WorstCase, known
from surescore.summaries.design import Design, Strata

SEVERE_ERROR = 2.0
"""Times the worst effect of a row: errors that add up to less are too few to show how they
cluster. With 1, rare errors that gather in a few groups are covered too seldom."""

ORDINARY_ERROR = 0.4
"""The same where the worst case is far worse than most errors. With more, ROC AUC and losses on a
few large sites are far wider than the jackknife."""


class PseudoObservation(NamedTuple):
    rows: Floats | float
    """Its size in each stratum, in rows of typical weight."""
    down: Floats
    """Its most harmful effect on the estimate."""
    up: Floats
    variance: Floats
    """That of the estimate which it joins."""


def pseudo_observation(statistic: Statistic, case: WorstCase) -> PseudoObservation:
    """A row as heavy as an unseen one may be, with as many of its group as err together."""
    rows, variance = heavy_row(case.strata, statistic.design), full_variance(statistic)
    if statistic.design.n_groups is not None:
        fall, rise = _changes(statistic, case, rows)
        rows = rows * rows_in_error(statistic, case, np.maximum(-fall, rise), variance)
    return PseudoObservation(rows, *_of_rows(statistic, case, rows), variance)


def under_no_difference(statistic: Statistic, case: WorstCase) -> tuple[Floats, Floats]:
    """The effects of a single row: an unseen group would then be as likely to favour either model.

    For scores it starts from the mean weight, as their largest effect seen covers heavy rows.
    """
    rows = heavy_row(case.strata, statistic.design)
    if case.pairing == "scaled" and statistic.design.rows.weight is not None:
        rows = rows * case.strata.mean_weight / case.strata.typical_weight
    return _of_rows(statistic, case, rows)


def heavy_row(strata: Strata, design: Design) -> Floats | float:
    """Weights that vary within the heaviest class were not set by class, so a lighter class may
    hold unseen rows that are heavier by as much.

    Sample mostly the rows that a model flagged, and the positives that it missed are such rows.
    """
    if design.rows.weight is None:
        return 1.0
    typical, mean, top, *_ = design.heaviest_class
    # Exact if that class has two weights; with more, its lightest is lighter still.
    light = np.where(top - mean > 1e-6 * top, mean * (top - typical) / (top - mean), top)
    rows: Floats = np.maximum(typical / np.maximum(strata.typical_weight, light), 1)
    return rows


def rows_in_error(statistic: Statistic, case: WorstCase, error: Floats, variance: Floats) -> Floats:
    """One row, and as many more as make up what groups add to the standard error.

    The fewer errors there are to show that, the nearer it comes to a whole group.
    """
    by_row, size = statistic.influence().row_variance[:, None], case.strata.group_rows
    added = np.sqrt(variance)[:, None] - np.sqrt(by_row)
    # The worst case of a difference in scores is scaled down already.
    is_far = case.pairing == "scaled" and (
        case.extreme or not isinstance(statistic.form(), Difference)
    )
    doubt = 1 / (1 + by_row / ((ORDINARY_ERROR if is_far else SEVERE_ERROR) * error) ** 2)
    rows: Floats = np.minimum(1 + known(added / error + (size - 1) * doubt), size)
    return rows


def full_variance(statistic: Statistic) -> Floats:
    """The rows' or the groups' or, if it is more, Kish's: large groups differ as small ones do.

    Otherwise a sample whose few large groups happen to be alike would vouch for all large groups.
    """
    influence, design = statistic.influence(), statistic.design
    seen = influence.variance()
    if influence.groups is None or design.n_groups is None:
        return seen
    by_row = influence.row_variance
    between = influence.groups.mean_square(design.group_shares) - design.n_groups * by_row
    kish = by_row + between * design.squared_group_shares
    # Sizes that differ only from class to class say nothing of the groups within a class.
    most = seen * statistic.worst_case().strata.unevenness.min(axis=1)
    variance: Floats = np.fmax(seen, np.minimum(kish, most))
    return variance


def _of_rows(statistic: Statistic, case: WorstCase, rows: Floats | float) -> tuple[Floats, Floats]:
    fall, rise = _changes(statistic, case, rows)
    return np.minimum.reduce(fall, 1), np.maximum.reduce(rise, 1)


def _changes(statistic: Statistic, case: WorstCase, rows: Floats | float) -> tuple[Floats, Floats]:
    """The fall and rise from so many rows, each of which moves a mean less than the last."""
    if isinstance(rows, float):  # One.
        return case.fall, case.rise
    fall, rise = (
        rows
        * change
        / (1 + (rows - 1) * known(np.abs(change / (bound - statistic.value)[:, None])))
        for change, bound in zip(case[:2], statistic.bounds, strict=True)
    )
    return fall, rise
