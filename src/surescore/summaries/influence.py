"""The empirical influence function, how far each row moves an estimate: the source of all variance.

Weights multiply a row's influence, groups sum it, a paired difference subtracts it, and an average
over classes averages it. Arrays have a component for each estimate: one, or one for each class.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from surescore.aliases import Floats
from surescore.cached import cached_property
from surescore.data.dataset import Rows
from surescore.engines.partitioned import as_component, end_to_end, map_partitions, map_reduce
from surescore.summaries.groups import group_sums
from surescore.summaries.sums import dot

NO_VARIANCE = 1e-26
"""Less is only rounding, for an estimate of about 1."""


@dataclass(frozen=True)
class GroupEffects:
    """What each group does to each estimate, scaled so that the squares sum to the variance.

    With many classes most groups hold none of a class's rows and touch it only through their
    size. That part is kept as the product `per_size` x `size`, so that `direct` can be sparse.
    """

    direct: Any
    """Estimates by groups, as a NumPy or SciPy sparse array."""
    per_size: Floats | None = None
    size: Floats | None = None

    @cached_property
    def variance(self) -> Floats:
        return np.maximum(map_reduce(_squared_effects, self.direct, self.per_size, self.size), 0)

    @cached_property
    def carrying(self) -> Floats:
        """The effective number of groups that carry the variance."""
        return self.variance**2 / map_reduce(_fourth_powers, self.direct)

    def mean_square(self, shares: Floats) -> Floats:
        """Between groups, as in an analysis of variance: each squared effect over its share."""
        return map_reduce(_over_shares, self.direct, self.per_size, self.size, shares)

    def scaled(self, factor: float | Floats) -> "GroupEffects":
        """Times a number, or, if `direct` is all there is, a number for each effect."""
        per_size = None if self.per_size is None else self.per_size * factor
        return GroupEffects(self.direct * factor, per_size, self.size)

    def dense(self) -> Floats:
        """Estimates by groups, in full."""
        return map_partitions(_in_full, self.direct, self.per_size, self.size)

    def averaged(self, shares: Floats) -> Floats:
        """Each group's effect on a weighted mean of the estimates."""
        effects: Floats = map_partitions(lambda direct: shares @ direct, self.direct)
        if self.per_size is None or self.size is None:
            return effects
        return effects + dot(shares, self.per_size) * self.size

    def folded(self, other: "GroupEffects") -> "GroupEffects":
        """Less the effects of the opposite change, which differ in `direct` and `size`."""
        if self.size is None or other.size is None:
            return self.minus(other)
        return GroupEffects(self.direct - other.direct, self.per_size, self.size - other.size)

    def minus(self, other: "GroupEffects") -> "GroupEffects":
        """Less the same groups' effects on other estimates."""
        if self.per_size is None or other.per_size is None:
            return GroupEffects(self.direct - other.direct)
        return GroupEffects(self.direct - other.direct, self.per_size - other.per_size, self.size)


def _squared_effects(direct: Any, per_size: Floats | None, size: Floats | None) -> Floats:
    squares: Floats = (direct * direct).sum(axis=1)
    if per_size is not None and size is not None:
        squares = squares + per_size * (2 * (direct @ size) + per_size * dot(size, size))
    return squares


def _in_full(direct: Any, per_size: Floats | None, size: Floats | None) -> Floats:
    effects: Floats = direct if isinstance(direct, np.ndarray) else direct.toarray()
    return effects if per_size is None or size is None else effects + np.outer(per_size, size)


def _over_shares(
    direct: Any, per_size: Floats | None, size: Floats | None, shares: Floats
) -> Floats:
    factor = np.where(shares > 0, shares, np.inf) ** -0.5
    return _squared_effects(direct * factor, per_size, None if size is None else size * factor)


def _fourth_powers(direct: Any) -> Floats:
    squares = direct * direct
    sums: Floats = (squares * squares).sum(axis=1)
    return sums


@dataclass(frozen=True)
class Influence:
    row_variance: Floats
    """The variance if rows were independent."""
    groups: GroupEffects | None = None
    values: Floats | None = None
    """The change for each unit of weight, by row or by cell. Rows' are kept only for pairing."""
    unshared: float = 0.0
    """The part of `row_variance` that the values do not carry, and pairing cannot cancel."""

    def variance(self) -> Floats:
        """The larger of the rows' and the groups', since a few groups can look alike by luck."""
        if self.groups is None:
            return self.row_variance
        return np.maximum(self.row_variance, self.groups.variance)

    def classic_variance(self) -> Floats:
        return self.row_variance if self.groups is None else self.groups.variance

    def design_effect(self, variance: Floats) -> Floats:
        """This variance over that of independent rows. Rounding alone must not pass for either."""
        varies = np.minimum(variance, self.row_variance) > NO_VARIANCE
        return np.where(varies, variance / self.row_variance, 1.0)

    def jackknifed(self, leverage: Floats, n_groups: Any) -> "Influence":
        """With the effect of leaving each group out in place of its summed influence.

        `leverage` is each group's share of the rows that the estimate rests on (Mancl and DeRouen).
        """
        assert self.groups is not None
        kept = np.where(leverage < 1 - 1e-9, 1 - leverage, 1.0)
        return replace(self, groups=self.groups.scaled(as_column(1 - 1 / n_groups) / kept))


def as_column(number: Any) -> Any:
    """A number for all components or, as with many slices, for each, to go beside a matrix."""
    return number[:, None] if type(number) is np.ndarray else number


def sandwich_factor(n_groups: Any) -> Any:
    """Scales influence summed by group, which falls short by one degree of freedom."""
    return as_column(np.sqrt(n_groups / np.maximum(n_groups - 1, 1)))


def row_influence(values: Floats, rows: Rows, keep: bool) -> Influence:
    """The influence on one estimate, from its value for each row."""
    squared = rows.squared_weight
    variance = dot(values, values if squared is None else values * squared)
    groups = None
    if rows.group is not None:
        weight = rows.total_weight
        sums = group_sums(rows, values if weight is None else values * weight)
        groups = GroupEffects(as_component(sums) * sandwich_factor(rows.n_groups))
    return Influence(np.array([variance]), groups, as_component(values) if keep else None)


def stacked(influences: list[Influence]) -> Influence:
    """Single estimates' influences as the components of one."""
    if len(influences) == 1:
        return influences[0]
    groups = [one.groups.direct for one in influences if one.groups is not None]
    values = [one.values for one in influences if one.values is not None]
    return Influence(
        np.concatenate([one.row_variance for one in influences]),
        GroupEffects(end_to_end(groups)) if groups else None,
        end_to_end(values) if values else None,
    )
