"""The difference between two statistics of the same rows, as a statistic."""

from dataclasses import replace

import numpy as np

from surescore.aliases import Bounds, Floats
from surescore.engines.partitioned import map_partitions, map_reduce
from surescore.statistics.averages import stack
from surescore.statistics.means import mean_top_credit
from surescore.statistics.rescaled import mapped
from surescore.statistics.statistic import (
    Difference,
    Mapped,
    Pairing,
    Proportion,
    Stack,
    Statistic,
    WorstCase,
    known,
    once,
)
from surescore.summaries import pairs
from surescore.summaries.counts.outcomes import Outcomes
from surescore.summaries.design import Strata
from surescore.summaries.influence import Influence


def rounding(first: Statistic, second: Statistic) -> Floats:
    """Up to this size, a difference between the two is only rounding."""
    return 1e-14 * np.maximum(np.abs(first.value), np.abs(second.value))


def bounds_apart(first: Statistic, second: Statistic) -> Bounds:
    return first.bounds[0] - second.bounds[1], first.bounds[1] - second.bounds[0]


def hit_kinds(statistic: Statistic) -> Floats | None:
    """1 for each kind of outcome that is a hit, if all models have a share of the same rows."""
    form = statistic.form()
    return form.hit_kinds if isinstance(form, Proportion) and statistic.design.is_plain else None


def difference(
    first: Statistic, second: Statistic, of_scores: bool, top: int | None = None
) -> Statistic:
    """One metric of two models, `first` minus `second`. It reads their scores or their labels.

    `top` is the k of a top-k accuracy, which is a mean for both models if ties make it so for one.
    """
    if top and (first.units is None) != (second.units is None):
        first, second = mean_top_credit(first.source, top), mean_top_credit(second.source, top)
    own, other = first.form(), second.form()
    if isinstance(own, Stack) and isinstance(other, Stack):
        parts = [difference(a, b, of_scores) for a, b in zip(own.parts, other.parts, strict=True)]
        return stack(first.source, parts, first.classes)
    value = first.value - second.value
    value = np.where(np.isfinite(value), value * (np.abs(value) > rounding(first, second)), np.nan)
    if isinstance(own, Mapped) and isinstance(other, Mapped) and own.compares_inner and value[0]:
        chord = float((value / (own.inner.value - other.inner.value))[0])
        first, second = _with_slope(first, own, chord), _with_slope(second, other, chord)
    alignment = pairs.aligned(first.source, second.source, first.units)
    influence = once(lambda: _subtracted(first.influence(), second.influence(), alignment))

    def largest_effect() -> Floats:
        values, weight = influence().values, first.source.rows.weight
        assert values is not None
        return map_reduce(_largest, values, weight, merge=np.maximum)

    def discordant() -> tuple[Floats, Floats] | None:
        if (hits := hit_kinds(first)) is None:
            return None
        assert alignment.rows is not None
        a, b = hits[alignment.first], hits[alignment.second]
        return alignment.rows @ (a > b), alignment.rows @ (b > a)

    form = Difference(
        first,
        second,
        lambda: _differing(first, second, alignment, of_scores, top),
        largest_effect,
        discordant,
        first.held and second.held and difference(first.held(), second.held(), of_scores),
    )
    return Statistic(
        value,
        bounds_apart(first, second),
        first.source,
        influence,
        once(lambda: _apart(first.worst_case(), second.worst_case())),
        lambda: first.bias() - second.bias(),
        form=lambda: form,
        classic="delta" if first.classic == "katz" else first.classic,
        classic_influence=lambda: _subtracted(
            first.classic_influence(), second.classic_influence(), alignment
        ),
        classes=first.classes,
        freedom=first.freedom,
    )


def _with_slope(statistic: Statistic, form: Mapped, slope: float) -> Statistic:
    """With the inner statistic's influence times this slope, in place of its own derivative."""
    along = mapped(form.inner, form.function, slope, statistic.bounds)
    return replace(statistic, influence=along.influence, classic_influence=along.classic_influence)


def _subtracted(first: Influence, second: Influence, alignment: pairs.SharedSets) -> Influence:
    assert first.values is not None
    assert second.values is not None
    own, other, squared, _ = alignment
    values = map_partitions(lambda a, b: a[:, own] - b[:, other], first.values, second.values)
    variance = map_reduce(_sum_of_squares, values, squared) + first.unshared + second.unshared
    groups = first.groups and second.groups and first.groups.minus(second.groups)
    return Influence(variance, groups, values)


def _apart(first: WorstCase, second: WorstCase) -> WorstCase:
    """How far one more row could put two models apart."""
    if first.pairing == second.pairing == "opposed":
        fall, rise = first.fall - second.rise, first.rise - second.fall
        return WorstCase(fall, rise, first.strata, "opposed")
    gaps = [np.maximum(-c.fall, c.rise) if c.gap is None else c.gap for c in (first, second)]
    gap = np.maximum(known(np.concatenate(gaps, axis=1)), np.hypot(first.jump, second.jump))
    strata = Strata.side_by_side([first.strata, second.strata])
    pairing: Pairing = "whole" if first.pairing == "whole" else "scaled"
    return WorstCase(-gap, gap, strata, pairing, first.extreme)


def _differing(
    first: Statistic,
    second: Statistic,
    alignment: pairs.SharedSets,
    of_scores: bool,
    top: int | None,
) -> Floats:
    sources = first.source, second.source
    if not isinstance(first.units, Outcomes):
        return np.ravel(pairs.differing_units(*sources, of_scores, top))
    # Only outcomes that the formula tells apart count: recall ignores the negatives.
    values = np.array([first.influence().values, second.influence().values])
    told_apart = (values[..., alignment.first] != values[..., alignment.second]).any(axis=0)
    assert alignment.rows is not None
    rows: Floats = (alignment.rows * told_apart).sum(axis=1)
    fewer: Floats = np.minimum(rows, pairs.differing_units(*sources, False, first.units.top))
    return fewer


def _times(values: Floats, weight: Floats | None) -> Floats:
    """The weights are the same for all components, or are each one's in turn."""
    return values if weight is None else values * weight.reshape(-1, values.shape[1])


def _sum_of_squares(values: Floats, squared: Floats | None) -> Floats:
    sums: Floats = np.einsum("ij,ij->i", values, _times(values, squared))
    return sums


def _largest(values: Floats, weight: Floats | None) -> Floats:
    effects = _times(values, weight)
    largest: Floats = np.maximum(effects.max(axis=1), -effects.min(axis=1))
    return largest
