"""How large the pseudo-observation is under weights and groups. On plain rows it is one row."""

from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats
from surescore.statistics.statistic import Difference, Statistic, WorstCase, known
from surescore.summaries.design import Design, Strata
from surescore.summaries.influence import NO_VARIANCE, Influence

UNSEEN_CLUSTERING = 2.0
"""Times the design effect's excess over 1. A sample that missed the rare bad groups, and so needs
the pseudo-observation most, also understates how errors cluster."""

ORDINARY_ERROR = 0.5
"""The harm of an ordinary error in a score, as a share of the worst. It applies once for one model,
since a difference's worst case is scaled down already, and once where the worst takes an extreme
row. With 1, ROC AUC and losses on a few large sites are far wider than the jackknife."""


class PseudoObservation(NamedTuple):
    rows: Floats | float
    """Its size in each stratum, in rows of typical weight."""
    down: Floats
    """Its most harmful effect on the estimate."""
    up: Floats
    of_group: Floats | float = 1.0
    """How much of a whole group it is, in the stratum where it does most."""


def pseudo_observation(statistic: Statistic, case: WorstCase) -> PseudoObservation:
    """A row as heavy as an unseen one may be, with as many of its group as err together."""
    design = statistic.design
    rows = heavy_row(case.strata, design)
    if design.n_groups is None:
        return _of_rows(statistic, case, rows)
    fall, rise = _changes(statistic, case, rows)
    error = known(np.maximum(-fall, rise))
    is_of_one = not isinstance(statistic.form(), Difference)
    harm = ORDINARY_ERROR ** (is_of_one + case.extreme) if case.pairing == "scaled" else 1.0
    together = rows_in_error(statistic.influence(), harm * error, case.strata.group_rows)
    share = together / case.strata.group_rows
    effect = error * together
    # Strata can tie, as F1's do for a heavy row, and rounding must not choose between them.
    is_worst = effect >= effect.max(axis=1, keepdims=True) * (1 - 1e-9)
    of_group = np.where(is_worst, share, np.inf).min(axis=1)
    if is_of_one:
        together = 1 + (together - 1) * harm_together(harm, share)
    return _of_rows(statistic, case, rows * together)._replace(of_group=of_group)


def under_no_difference(statistic: Statistic, case: WorstCase) -> PseudoObservation:
    """A single row: an unseen group would then be as likely to favour either model.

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
    classes = design.each_class
    typical, mean, top = (each.item(classes.typical_weight.argmax()) for each in classes[:3])
    # Exact if that class has two weights; with more, its lightest is lighter still.
    light = mean * (top - typical) / (top - mean) if top - mean > 1e-6 * top else top
    rows: Floats = np.maximum(typical / np.maximum(strata.typical_weight, light), 1)
    return rows


def rows_in_error(influence: Influence, error: Floats, group_rows: Floats) -> Floats:
    """The design effect, as if one more error had been seen that came with a whole group's.

    So the data decide where they can, and where they show no errors it is a whole group.
    """
    by_group, by_row = influence.classic_variance()[:, None], influence.row_variance[:, None]
    design_effect = (by_group + group_rows * error**2) / (by_row + error**2 + NO_VARIANCE)
    rows: Floats = np.clip(1 + UNSEEN_CLUSTERING * (design_effect - 1), 1, group_rows)
    return rows


def harm_together(ordinary: float, of_group: Floats) -> Floats:
    """The more of a group errs together, the nearer to the worst its errors may be."""
    return ordinary + (1 - ordinary) * of_group


def _of_rows(statistic: Statistic, case: WorstCase, rows: Floats | float) -> PseudoObservation:
    fall, rise = _changes(statistic, case, rows)
    return PseudoObservation(rows, np.minimum.reduce(fall, 1), np.maximum.reduce(rise, 1))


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
