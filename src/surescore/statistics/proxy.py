"""A metric of the labelled rows, corrected by what a proxy shows of the others.

T is the metric by the truth on the n labelled rows, F by the proxy on those, and F_N by the proxy
on all N. For any weight λ, T - λ(F - F_N) estimates what T does, however poor the proxy is
(Angelopoulos, Duchi and Zrnic 2023, PPI++, arXiv:2311.01453).
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.statistics.row_effects import row_effects
from surescore.statistics.statistic import Mapped, Proportion, Statistic, known
from surescore.summaries.influence import GroupEffects, Influence

MOST_COMPONENTS = 100
"""Each needs a number for every labelled row and every group."""


class Effects(NamedTuple):
    """What rows and groups do to an estimate. Each array is components by rows, or by groups."""

    of_labelling: Floats
    """Each labelled row's effect through having been picked for a label."""
    of_sampling: Floats
    """Its effect as one of all the rows, which no number of labels would remove."""
    of_labelled_groups: Floats
    of_groups: Floats
    """Of all groups, labelled or not. Like the last, it is empty without groups."""

    def minus(self, other: "Effects", weight: Floats | None = None) -> "Effects":
        if weight is None:
            return Effects(*map(np.subtract, self, other))
        return Effects(*(a - weight[:, None] * b for a, b in zip(self, other, strict=True)))

    def covariances(self, other: "Effects") -> Floats:
        """As if rows were independent, and by group."""
        labelling, sampling, groups = (np.add.reduce(self[at] * other[at], 1) for at in (0, 1, 3))
        return np.array([labelling + sampling, groups])

    def variance(self) -> Floats:
        """The larger of the rows' and the groups', as for any statistic."""
        larger: Floats = self.covariances(self).max(axis=0)
        return larger


class Correction(NamedTuple):
    """T, and the error F - F_N that the proxy shows the labelled rows to have."""

    true: Statistic
    judged: Statistic
    everywhere: Statistic
    unlabelled: float
    """The share of rows that lack the truth."""
    of_true: Effects
    of_error: Effects
    changes: tuple[Floats, Floats]
    """The fall and rise of T from one more row, and the greatest rise and fall of F."""

    @classmethod
    def of(
        cls, true: Statistic, judged: Statistic, everywhere: Statistic, groups: Ints | None
    ) -> "Correction":
        """`groups` has the code, among all the groups, of each that has a labelled row."""
        unlabelled = 1 - true.design.n / everywhere.design.n
        own, of_proxy = _by_row(true), _by_row(judged)
        by_group = [own[:, :0]] * 4
        if groups is not None:
            by_group = [_by_group(true, own), _by_group(judged, of_proxy)]
            by_group += [np.zeros_like(of_all := _by_group(everywhere, own)), -of_all]
            by_group[2][:, groups] += by_group[0]
            by_group[3][:, groups] += by_group[1]
        picked, sampled = unlabelled**0.5, (1 - unlabelled) ** 0.5
        of_true = Effects(picked * own, sampled * own, *by_group[::2])
        of_error = Effects(picked * of_proxy, 0 * own, *by_group[1::2])
        own, other = (known(np.array(each.worst_case()[:2])) for each in (true, judged))
        opposed = np.array([other[1].max(axis=1), other[0].min(axis=1)])[..., None]
        return cls(true, judged, everywhere, unlabelled, of_true, of_error, (own, opposed))

    @property
    def error(self) -> Floats:
        return self.judged.value - self.everywhere.value

    def worst_case(self, weight: Floats) -> Floats:
        """The fall and rise from a row on which truth and proxy pull apart, by its stratum.

        The result's axes are those two, the weights tried, components and strata.
        """
        own, other = self.changes
        return own[:, None] - other[:, None] * (self.unlabelled * weight[..., None])

    def corrected(self, weight: Floats) -> tuple[Statistic, Effects]:
        """The statistic's influence is that of the labelled rows. The effects have all of it."""
        true, effects = self.true, self.of_true.minus(self.of_error, weight)
        groups = GroupEffects(effects.of_labelled_groups) if true.design.n_groups else None
        by_row = np.einsum("ij,ij->i", effects.of_labelling, effects.of_labelling)
        influence = Influence(by_row / self.unlabelled, groups)
        fall, rise = self.worst_case(weight)[:, 0]
        case = true.worst_case()._replace(fall=fall, rise=rise, dilution=1.0)
        bias = true.bias() - float(weight[0]) * (self.judged.bias() - self.everywhere.bias())

        def no_skill() -> Floats:
            """Kept between two that could be: the commonest class's share has a corner."""
            own, of_all = true.chance(), self.everywhere.chance()
            corrected = own - weight * known(self.judged.chance() - of_all)
            return np.clip(corrected, np.fmin(own, of_all), np.fmax(own, of_all))

        statistic = replace(
            true,
            value=np.clip(true.value - weight * known(self.error), *true.bounds),
            influence=lambda: influence,
            worst_case=lambda: case,
            bias=lambda: bias,
            form=lambda: None,
            no_skill=no_skill,
        )
        return statistic, effects


def is_correctable(statistic: Statistic) -> bool:
    """Whether its influence and worst case tell all that its interval needs."""
    return (
        statistic.has_influence
        and len(statistic.value) <= MOST_COMPONENTS
        and statistic.remainder() is None
        and isinstance(statistic.form(), Proportion | Mapped | None)
    )


def _by_row(statistic: Statistic) -> Floats:
    """The change from one more of each row, scaled so that the squares sum to the variance."""
    dilution = np.reshape(statistic.worst_case().dilution, (-1, 1))
    return known(row_effects(statistic).dense() * np.sqrt(dilution))


def _by_group(statistic: Statistic, by_row: Floats) -> Floats:
    """The jackknife's effects, unless each group has one row."""
    groups = statistic.influence().groups
    return by_row if groups is None else known(groups.dense())
