"""How large the pseudo-observation is under weights and groups, and the degrees of freedom.

On plain rows it is one row. The same rule serves one model and a difference.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats
from surescore.statistics.statistic import Difference, Statistic, WorstCase, known
from surescore.summaries.design import Design, Strata
from surescore.summaries.influence import NO_VARIANCE

UNSEEN_CLUSTERING = 2.0
"""Times the excess of the design effect over 1. A sample that missed the worst groups, and so
needs the pseudo-observation most, also understates how errors cluster."""

ORDINARY_ERROR = 0.2
"""The harm of an ordinary error in a score, as a share of the worst. With 1, ROC AUC and losses
on a few large sites are far wider than the jackknife."""

SATTERTHWAITE = 2.0
"""The degrees of freedom that each group which really carries the variance is worth. Without them
an interval is too narrow when a few groups hold most of the errors."""


class PseudoObservation(NamedTuple):
    rows: Floats | float
    """Its size in each stratum, in rows of typical weight."""
    down: Floats
    """Its most harmful effect on the estimate."""
    up: Floats


def pseudo_observation(
    statistic: Statistic, case: WorstCase, *, one_row: bool = False
) -> PseudoObservation:
    """A row as heavy as an unseen one may be, times the design effect unless `one_row`."""
    design, (fall, rise) = statistic.design, case[:2]
    rows: Floats | float = 1.0
    if not design.is_plain:
        rows = _heavy_row(case.strata, design)
        if design.n_groups is not None and not one_row:
            rows = rows * _rows_in_error(statistic, case, _changes(statistic, case, rows))
        fall, rise = _changes(statistic, case, rows)
    return PseudoObservation(rows, np.minimum.reduce(fall, 1), np.maximum.reduce(rise, 1))


def _heavy_row(strata: Strata, design: Design) -> Floats:
    """Weights that vary within the heaviest class were not set by class, so a lighter class may
    hold unseen rows that are heavier by as much.

    Sample mostly the rows that a model flagged, and the positives that it missed are such rows.
    """
    classes = design.each_class()
    heaviest = classes.typical_weight.argmax(axis=1, keepdims=True)
    typical, mean, top = (np.take_along_axis(each, heaviest, axis=1) for each in classes[:3])
    # Exact if that class has two weights; with more, its lightest is lighter still.
    light = np.where(top - mean > 1e-6 * top, mean * (top - typical) / (top - mean), top)
    rows: Floats = np.maximum(typical / np.maximum(strata.typical_weight, light), 1)
    return rows


def _rows_in_error(statistic: Statistic, case: WorstCase, changes: tuple[Floats, Floats]) -> Floats:
    """The design effect, as if one more error had been seen that came with a whole group's.

    So the data decide where they can, and where they show no errors it is a whole group.
    """
    influence, size = statistic.influence(), case.strata.group_rows
    error = known(np.maximum(-changes[0], changes[1])) ** 2
    error = error * ORDINARY_ERROR**2 if case.pairing == "scaled" else error
    by_group, by_row = influence.classic_variance()[:, None], influence.row_variance[:, None]
    design_effect = (by_group + size * error) / (by_row + error + NO_VARIANCE)
    return np.clip(1 + UNSEEN_CLUSTERING * (design_effect - 1), 1, size)


def _changes(statistic: Statistic, case: WorstCase, rows: Floats) -> tuple[Floats, Floats]:
    """The fall and rise from so many rows, each of which moves a mean less than the last."""
    value = statistic.value
    fall, rise = (
        rows * change / (1 + (rows - 1) * known(np.abs(change / (bound - value)[:, None])))
        for change, bound in zip(case[:2], statistic.bounds, strict=True)
    )
    return fall, rise


def degrees_of_freedom(statistic: Statistic, *, from_sizes: bool = False) -> Floats | float:
    """The groups' effective number by their sizes and, unless `from_sizes`, by their effects."""
    design = statistic.design
    if design.n_groups is None:
        # With no bounds, only the rows seen show how far a number can lie.
        form = statistic.form()
        own = form.first if isinstance(form, Difference) else statistic
        return design.effective_n - 1 if own.classic == "t" and own.bounds[0] == -inf else inf
    by_size: Floats = np.minimum(design.n_groups - 1, design.n / design.all_rows().group_rows[:, 0])
    if from_sizes:
        return by_size
    groups = statistic.influence().groups
    assert groups is not None
    df: Floats = np.fmin(by_size, SATTERTHWAITE * groups.carrying())
    return df
