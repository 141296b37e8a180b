"""The degrees of freedom of a variance, which give the default its quantile."""

from math import inf

import numpy as np

from surescore.aliases import Floats
from surescore.statistics.statistic import Difference, Statistic

SATTERTHWAITE = 2.0
"""Degrees of freedom for each group that in effect carries the variance. Without this limit, an
interval is too narrow when a few groups hold most of the errors."""


def degrees_of_freedom(statistic: Statistic, of_group: Floats | float | None) -> Floats | float:
    """The degrees of freedom of the statistic's variance.

    `of_group` is the pseudo-observation's share of a group; None in a test of no difference.
    """
    design, form = statistic.design, statistic.form()
    own = form.first if isinstance(form, Difference) else statistic
    is_mean = own.classic == "t"
    if design.class_groups is None or design.n_groups is None:
        # With no bounds on either model's numbers, only the rows seen show how far one can lie.
        other = form.second if isinstance(form, Difference) else own
        is_unbounded_mean = is_mean and -inf in (own.bounds[0], other.bounds[0])
        return design.effective_n - 1 if is_unbounded_mean else inf
    df: Floats = np.minimum(design.n_groups - 1, even_groups(statistic))
    if own.units is None and not (of_group is None and is_mean):
        # As in a two-sample t test, for a rare class in few groups. Counts have the sign test.
        seen = np.where(design.class_groups > 0, design.class_groups, inf)
        df = np.minimum(df, np.maximum(2 * of_rarer_class(own, seen, inf) - 2, 1))
    groups = statistic.influence().groups
    if groups is not None and of_group is not None:
        # A whole group as the pseudo-observation allows for gathered errors by itself.
        df = np.fmin(df, SATTERTHWAITE * groups.carrying / (1 - of_group))
    return df


def even_groups(statistic: Statistic) -> Floats:
    """Kish's number of equal groups that would tell as much, for groups of very uneven size."""
    return statistic.design.n / statistic.design.all_rows.group_rows[:, 0]


def of_rarer_class(statistic: Statistic, by_class: Floats, overall: float) -> Floats | float:
    """The number for the rarer of two classes; with more, for the statistic's own if it has one."""
    if len(by_class) == 2:
        return float(by_class.min())
    return overall if statistic.classes is None else by_class[statistic.classes]
