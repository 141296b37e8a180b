"""Many pairs of models as the components of one difference, which is tested like any other."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.engines.partitioned import is_partitioned
from surescore.metrics.metric import Metric
from surescore.statistics.contrasts import difference
from surescore.statistics.statistic import Proportion, Statistic, WorstCase
from surescore.summaries.counts.outcomes import Outcomes
from surescore.summaries.design import Strata
from surescore.summaries.influence import GroupEffects, Influence, stacked

Pairs = Sequence[tuple[int, int]]

_FEWEST = 4
"""Fewer pairs do not repay the copying."""

_ROOM = 2**17
"""Pairs times rows, in one difference: as much as stays in the cache."""


def differences(
    metric: Metric, statistics: Sequence[Statistic], pairs: Pairs, method: str
) -> Iterator[tuple[Pairs, Statistic]]:
    """Each difference, and the pairs that it is of. The textbook's tests name one pair each."""
    of_scores, rows = metric.needs != "labels", statistics[0].source.rows
    at_once = 1
    if len(pairs) >= _FEWEST and method == "auto" and not is_partitioned(rows):
        at_once = _ROOM // len(rows.truth)
    if at_once < _FEWEST or not _are_alike(statistics):
        for a, b in pairs:
            yield [(a, b)], difference(statistics[a], statistics[b], of_scores, metric.top)
        return
    of_models = _as_components(statistics)
    for start in range(0, len(pairs), at_once):
        some = pairs[start : start + at_once]
        first, second = map(of_models, np.transpose(some))
        sources = [(statistics[a].source, statistics[b].source) for a, b in some]
        yield some, difference(first, second, of_scores, metric.top, sources)


def _are_alike(statistics: Sequence[Statistic]) -> bool:
    """Whether they differ only in what `_as_components` keeps for each."""
    return all(map(_is_simple, statistics)) and len(set(map(_shared, statistics))) == 1


def _is_simple(one: Statistic) -> bool:
    return (
        len(one.value) == 1
        and isinstance(one.form(), Proportion | None)
        and (one.units is None or (isinstance(one.units, Outcomes) and one.units.n_components == 1))
        and not (one.held or one.remainder())
        and ((groups := one.influence().groups) is None or groups.per_size is None)
    )


def _shared(one: Statistic) -> tuple[Any, ...]:
    case = one.worst_case()
    return (
        (id(one.design), one.bounds, one.classic, one.freedom),
        (one.units is None, one.influence().unshared),
        (case.pairing, case.extreme, case.jump, case.fall.shape, case.gap is None),
    )


def _as_components(statistics: Sequence[Statistic]) -> Callable[[Ints], Statistic]:
    """From models' numbers to a statistic with a component for each, fit only to be subtracted."""
    value = np.concatenate([each.value for each in statistics])
    bias: Any = np.array([each.bias() for each in statistics])
    whole = stacked([each.influence() for each in statistics])
    cases = [each.worst_case() for each in statistics]
    fall, rise = np.concatenate([each[:2] for each in cases], axis=1)
    strata = np.concatenate([each.strata for each in cases], axis=1)
    gaps = [each.gap for each in cases if each.gap is not None]
    gap: Floats | None = np.concatenate(gaps) if gaps else None

    def of_models(at: Ints) -> Statistic:
        assert whole.values is not None
        groups = whole.groups and GroupEffects(whole.groups.direct[at])
        unshared = statistics[0].influence().unshared
        influence = Influence(whole.row_variance[at], groups, whole.values[at], unshared)
        case: WorstCase = cases[0]._replace(
            fall=fall[at],
            rise=rise[at],
            strata=Strata(*strata[:, at]),
            gap=None if gap is None else gap[at],
        )
        return replace(
            statistics[0],
            value=value[at],
            influence=lambda: influence,
            worst_case=lambda: case,
            bias=lambda: bias[at],
            form=lambda: None,
        )

    return of_models
