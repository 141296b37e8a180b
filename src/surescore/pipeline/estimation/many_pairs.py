"""Many pairs of models as the components of one difference, which is tested like any other."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.engines.memory import blocks
from surescore.engines.partitioned import is_partitioned
from surescore.inference.methods import has_classic_test
from surescore.metrics.metric import Metric
from surescore.statistics.contrasts import difference, hit_kinds
from surescore.statistics.statistic import (
    Difference,
    Mapped,
    Quotient,
    Remainder,
    Stack,
    Statistic,
    known,
    once,
)
from surescore.summaries.design import Strata
from surescore.summaries.distances import ModelPairs, influence_by_row
from surescore.summaries.influence import GroupEffects, Influence
from surescore.summaries.many_slices import ManySlices

_FEWEST = 4
"""Pairs for each class. Fewer do not repay the copying."""

_MOST_ROWS = 2**15
"""Times classes. Beyond this, copying the models' rows repays only many pairs of one class."""

_ROOM = 2**17
"""Pairs times groups, or strata, in one difference: as much as stays in the cache."""


def go_together(statistics: Sequence[Statistic], pairs: int) -> bool:
    """Whether the pairs are many, and the models differ only in what `_by_model` keeps for each."""
    source, classes = statistics[0].source, len(statistics[0].value)
    if pairs < _FEWEST * classes or isinstance(source, ManySlices) or is_partitioned(source.rows):
        return False
    is_small = len(source.rows.truth) * classes <= _MOST_ROWS
    return (is_small or (classes == 1 and pairs >= _FEWEST * len(statistics))) and all(
        # A difference of ratios is also tested by each model's own limits.
        not isinstance(task[0].form(), Quotient) and len(set(map(_shared, task))) == 1
        for task in _tasks(statistics)
    )


def differences(
    metric: Metric, statistics: Sequence[Statistic], pairs: ModelPairs, method: str
) -> Iterator[Statistic]:
    """Their components are every pair on the first class, then every pair on the next."""
    for task in _tasks(statistics):
        if has_classic_test(task[0], method):
            task = [*map(_as_classic, task)]
        width = max(task[0].design.n_groups or 1, task[0].worst_case().fall.shape[1])
        for component in range(len(task[0].value)):
            of_pairs = _by_pair(metric, task, component, pairs)
            yield from map(of_pairs, blocks(len(pairs.first), max(_ROOM // width, 1)))


def _tasks(statistics: Sequence[Statistic]) -> Iterator[Sequence[Statistic]]:
    """The models' statistics or, of stacks, those of each part."""
    forms = [one.form() for one in statistics]
    parts = (f.parts if isinstance(f, Stack) else [statistics[at]] for at, f in enumerate(forms))
    return zip(*parts, strict=True)


def _as_classic(one: Statistic) -> Statistic:
    """With the textbook's influence as its only one."""
    form = one.form()
    if isinstance(form, Mapped):
        form = form._replace(inner=_as_classic(form.inner))
    return replace(one, influence=once(one.classic_influence), form=lambda: form, held=None)


def _shared(one: Statistic) -> tuple[Any, ...]:
    case = one.worst_case()
    return (
        (one.bounds, one.classic, one.freedom, type(one.units)),
        (one.remainder() is None, one.held is None, _tested_scale(one) is one),
        (case.pairing, case.extreme, case.fall.shape, case.gap is None or case.gap.shape),
    )


def _by_pair(
    metric: Metric, statistics: Sequence[Statistic], component: int, pairs: ModelPairs
) -> Callable[[slice], Statistic]:
    """From some of the pairs to their difference, whose influence is not kept row by row."""
    inner, of_scores = [*map(_tested_scale, statistics)], metric.needs != "labels"
    of_models, sources = _by_model(statistics, component), [one.source for one in statistics]
    of_inner = of_models if inner[0] is statistics[0] else _by_model(inner, component)
    influences, units = [one.influence() for one in inner], [one.units for one in inner]
    values, kinds = influence_by_row(influences, sources, units, component)
    unshared = np.array([each.unshared for each in influences])
    rows = sources[0].rows
    variance = pairs.squared_distance(values, rows)
    variance += unshared[pairs.first] + unshared[pairs.second]
    largest = once(lambda: pairs.largest_distance(values, rows))
    differing = once(lambda: pairs.differing(sources, of_scores, metric.top, kinds))
    held = [one.held() for one in statistics if one.held]
    of_held = _by_pair(metric, held, component, pairs) if held else None

    @once
    def discordant() -> tuple[Floats, Floats] | None:
        hits = hit_kinds(statistics[0])
        return None if kinds is None or hits is None else pairs.discordant(kinds, hits, rows)

    def of_pairs(some: slice) -> Statistic:
        a, b = pairs.first[some], pairs.second[some]
        first, second, slope = of_models(a), of_models(b), np.ones(len(a))
        gap = difference(first, second, of_scores)
        if of_inner is not of_models:  # As in `difference`: the chord, or for a tie the tangent.
            own, other = of_inner(a), of_inner(b)
            tangent = np.sqrt(_spread(first, second) / _spread(own, other))
            slope = np.where(gap.value, gap.value / (own.value - other.value), known(tangent))
            first, second = _along(first, own, slope), _along(second, other, slope)
        groups, less = first.influence().groups, second.influence().groups
        influence = Influence(variance[some] * slope**2, groups and less and groups.minus(less))
        form = Difference(
            first,
            second,
            lambda: differing()[some],
            lambda: largest()[some] * np.abs(slope),
            lambda: (both[0][some], both[1][some]) if (both := discordant()) else None,
            of_held and of_held(some),
        )
        return replace(
            gap, influence=lambda: influence, classic_influence=lambda: influence, form=lambda: form
        )

    return of_pairs


def _tested_scale(one: Statistic) -> Statistic:
    form = one.form()
    return form.inner if isinstance(form, Mapped) and form.compares_inner else one


def _spread(first: Statistic, second: Statistic) -> Floats:
    """Of both, as either alone may have none."""
    return first.influence().row_variance + second.influence().row_variance


def _along(statistic: Statistic, inner: Statistic, slope: Floats) -> Statistic:
    """With the inner statistic's influence times a slope for each component."""
    own = inner.influence()
    groups = own.groups and GroupEffects(own.groups.direct * slope[:, None])
    influence = Influence(own.row_variance * slope**2, groups)
    return replace(statistic, influence=lambda: influence)


def _by_model(statistics: Sequence[Statistic], component: int) -> Callable[[Ints], Statistic]:
    """From models' numbers to a statistic with a component for each, fit only to be subtracted."""
    one, only = statistics[0], np.eye(1, len(statistics[0].value), component)[0]
    influences = [each.influence() for each in statistics]
    cases = [each.worst_case() for each in statistics]

    def column(arrays: Sequence[Any]) -> Floats:
        return np.array([each[component] for each in arrays])

    value = column([each.value for each in statistics])
    rows = column([each.n for each in statistics])
    variance = column([each.row_variance for each in influences])
    groups = np.array([each.groups.averaged(only) for each in influences if each.groups])
    fall, rise = column([each.fall for each in cases]), column([each.rise for each in cases])
    gap = column([each.gap for each in cases if each.gap is not None])
    strata = np.array([each.strata for each in cases])[:, :, component].swapaxes(0, 1)
    jump: Any = np.array([[each.jump] for each in cases])
    bias: Any = np.array([each.bias() for each in statistics])
    missed = np.array(
        [np.hstack(found.fixed) for each in statistics if (found := each.remainder())]
    )

    def of_models(at: Ints) -> Statistic:
        influence = Influence(variance[at], GroupEffects(groups[at]) if len(groups) else None)
        case = cases[0]._replace(
            fall=fall[at],
            rise=rise[at],
            strata=Strata(*strata[:, at]),
            gap=gap[at] if len(gap) else None,
            jump=jump[at],
        )
        return replace(
            one,
            value=value[at],
            influence=lambda: influence,
            worst_case=lambda: case,
            bias=lambda: bias[at],
            remainder=lambda: Remainder((missed[at, 0], missed[at, 1])) if len(missed) else None,
            form=lambda: None,
            rows=rows[at],
            classes=None if one.classes is None else one.classes[[component]],
            held=None,
        )

    return of_models
