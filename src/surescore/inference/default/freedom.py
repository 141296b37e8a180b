"""The degrees of freedom of a variance, which give the default its quantile."""

from math import inf

import numpy as np

from surescore.aliases import Floats
from surescore.statistics.statistic import Difference, Statistic


def degrees_of_freedom(statistic: Statistic) -> Floats | float:
    design, own = statistic.design, _models(statistic)[0]
    if design.class_groups is None or design.n_groups is None:
        return row_freedom(statistic)
    most: Floats = np.minimum(design.n_groups - 1.0, statistic.freedom)
    if own.units is not None or (own.classic == "t" and own.worst_case().fall.shape[1] == 1):
        return most  # Counts have the sign test, and a mean of one stratum rests on no class.
    # As in a two-sample t test, for a rare class in few groups.
    seen = of_rarer_class(own, np.where(design.class_groups > 0, design.class_groups, inf), inf)
    df: Floats = np.minimum(most, np.maximum(2 * seen - 2, 1))
    return df


def row_freedom(statistic: Statistic) -> float:
    """With no bounds on a model's numbers, only the rows seen show how far one can lie."""
    is_unbounded = any(one.classic == "t" and one.bounds[0] == -inf for one in _models(statistic))
    return min(statistic.design.effective_n - 1, statistic.freedom) if is_unbounded else inf


def even_freedom(statistic: Statistic) -> Floats:
    """That of as many equal groups as would tell as much. Lopsided groups raise false alarms."""
    return np.maximum(statistic.design.n / statistic.design.all_rows.group_rows[:, 0] - 1, 1)


def of_rarer_class(statistic: Statistic, by_class: Floats, overall: float) -> Floats | float:
    """The number for the rarer of two classes; with more, for the statistic's own if it has one."""
    if len(by_class) == 2:
        rarer: Floats = np.minimum(by_class[0], by_class[1])
        return rarer
    return overall if statistic.classes is None else by_class[statistic.classes]


def _models(statistic: Statistic) -> tuple[Statistic, ...]:
    form = statistic.form()
    return form[:2] if isinstance(form, Difference) else (statistic,)
