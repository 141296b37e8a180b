"""Groups that span slices, such as a patient seen in several months, tie the slices together."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.data.dataset import Dataset, Rows, Slicing
from surescore.data.partitions import group_keys
from surescore.engines.partitioned import collect, map_partitions, persist, shaped_like
from surescore.metrics.metric import Metric
from surescore.pipeline.estimation.closed_form import summarise
from surescore.statistics.statistic import Stack, Statistic, known
from surescore.summaries.groups import group_cells, of_each_row
from surescore.summaries.influence import Influence, stacked
from surescore.summaries.sums import sum_by


class Effects(NamedTuple):
    """What the groups do to one slice's estimate of one metric. Arrays have its components."""

    row_variance: Floats
    group_variance: Floats
    groups: Ints
    """The keys of those that lie in other slices too."""
    of_groups: Floats
    """Components by those groups."""


def spanning_groups(rows: Rows, slicing: Slicing) -> Slicing | None:
    """Each row's group as a key that holds across slices, or -1 if the group lies in one slice.

    It is a slicing so that it follows the rows wherever they are taken.
    """
    if rows.group is None:
        return None
    cells = group_cells(rows, slicing.codes, len(slicing.values), None)
    spans = persist(map_partitions(lambda found: np.bincount(found.group) > 1, cells))
    if not spans.any():
        return None
    keys = group_keys(rows) if rows.partitioned else rows.group
    spanning: Any = map_partitions(np.where, of_each_row(rows, spans), keys, -1)
    return Slicing("", shaped_like(spanning, rows.truth), ())


def each_row_a_group(rows: Rows) -> Rows:
    """So that the groups' effects are the rows', for any metric."""
    own = shaped_like(
        map_partitions(lambda truth: np.arange(len(truth)), rows.truth), (len(rows.truth),)
    )
    return replace(rows, group=own, n_groups=len(rows.truth), owners=None)


def influence_of(statistic: Statistic) -> Influence | None:
    if isinstance(form := statistic.form(), Stack):
        parts = [each for part in form.parts if (each := influence_of(part))]
        return stacked(parts) if len(parts) == len(form.parts) else None
    return statistic.influence() if statistic.has_influence else None


def group_effects(dataset: Dataset, metrics: Sequence[Metric]) -> dict[tuple[str, int], Effects]:
    """By metric and model, for one slice whose only slicing is that of `spanning_groups`."""
    rows = dataset.rows if dataset.rows.group is not None else each_row_a_group(dataset.rows)
    keys = map_partitions(_key_of_each_group, rows.group, dataset.slicings[0].codes)
    found = {}
    for model, summaries in enumerate(summarise(rows, dataset.models, dataset.positive, metrics)):
        for metric in metrics:
            influence = influence_of(metric.compute(summaries))
            if influence and (groups := influence.groups):
                own, effects = zip(*collect(_of_spanning, keys, groups.dense()), strict=True)
                found[metric.name, model] = Effects(
                    influence.row_variance, groups.variance, np.concatenate(own), np.hstack(effects)
                )
    return found


def _key_of_each_group(group: Ints, keys: Ints) -> Ints:
    by_group = np.empty(int(group.max()) + 1, np.int64)
    by_group[group] = keys
    return by_group


def _of_spanning(keys: Ints, effects: Floats) -> tuple[Ints, Floats]:
    keys = keys[: effects.shape[1]]  # A piece of a huge group has left its effect with the owner.
    return keys[keys >= 0], known(effects[:, keys >= 0])


class Overlap:
    """The covariance of the slices' estimates of one metric. Arrays are slices by components.

    As for one estimate, a contrast's variance is the larger of the rows' and the groups'.
    """

    def __init__(self, by_slice: Sequence[Effects | None], components: int) -> None:
        nothing, no_groups = np.zeros(components), np.zeros(0, np.int64)
        alone = Effects(nothing, nothing, no_groups, np.zeros((components, 0)))
        own: Any = zip(*(each or alone for each in by_slice), strict=True)
        by_row, by_group, groups, effects = own
        self._by_row, self._by_group = np.nan_to_num([by_row, by_group])
        self._variance = np.maximum(self._by_row, self._by_group)
        self._slice = np.arange(len(groups)).repeat([len(each) for each in groups])
        self._group = np.unique(np.concatenate(groups), return_inverse=True)[1]
        self._effects = np.hstack(effects)

    def _with_others(self, coefficients: Floats) -> Floats:
        """Each slice's covariance with the other slices' terms of this contrast."""
        columns = []
        for effects, of_slices in zip(self._effects, coefficients.T, strict=True):
            terms = effects * of_slices[self._slice]
            others = sum_by(self._group, terms, 0)[self._group] - terms
            columns.append(sum_by(self._slice, effects * others, len(of_slices)))
        return np.array(columns).T

    def design_effect(self, coefficients: Floats) -> Floats:
        """The contrast's variance over what it would be if the slices shared no group."""
        squares = coefficients * coefficients
        by_group = squares * self._by_group + coefficients * self._with_others(coefficients)
        variance = np.maximum(by_group.sum(axis=0), (squares * self._by_row).sum(axis=0))
        apart = (squares * self._variance).sum(axis=0)
        return np.where(apart > 0, variance / apart, 1.0)

    def correlation(self, reference: int) -> Floats:
        """Of each slice's estimate with this one's."""
        chosen = np.zeros_like(self._variance)
        chosen[reference] = 1
        by_row, by_group, apart = (
            each + each[reference] for each in (self._by_row, self._by_group, self._variance)
        )
        saved = apart - np.maximum(by_group - 2 * self._with_others(chosen), by_row)
        scale = 2 * np.sqrt(self._variance * self._variance[reference])
        return np.where(scale > 0, saved / scale, 0.0).clip(-1, 1)
