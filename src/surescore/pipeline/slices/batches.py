"""Many small slices, measured at once as the components of one statistic."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Ints
from surescore.data.dataset import Dataset
from surescore.data.take import take
from surescore.engines.regroup import distinct
from surescore.metrics.losses import LossMetric
from surescore.metrics.metric import Metric
from surescore.metrics.of_counts import AnswerMetric, ClassMetric
from surescore.metrics.scores import AreaMetric
from surescore.pipeline.estimation.estimates import Estimates, Findings
from surescore.pipeline.estimation.measurement import Measurement
from surescore.summaries.groups import group_cells
from surescore.summaries.many_slices import ManySlices, SliceDesign
from surescore.summaries.model import Summaries
from surescore.summaries.sums import sum_by

_FEWEST, _MOST_ROWS = 6, 2**12
"""Fewer slices, or larger ones, do not repay the copying."""

_ROOM = 2**16
"""Slices times rows, in one batch: as much as stays in the cache."""


class Batch(NamedTuple):
    codes: list[int]
    is_grouped: bool = False
    is_one_group: bool = False
    """Whether each slice is a single group, whose rows are then the units."""


def fit_for_batches(dataset: Dataset, measurement: Measurement) -> list[Metric]:
    """The metrics that `ManySlices` serves."""
    if not (
        type(measurement) is Measurement
        and measurement.options.method == "auto"
        and (dataset.target, dataset.rows.n_classes) == ("classes", 2)
        and dataset.positive is not None
        and dataset.fold is None
        and dataset.models[0].sums is None
    ):
        return []
    return [
        each
        for each in measurement.metrics
        if isinstance(each, ClassMetric | AnswerMetric | AreaMetric | LossMetric)
        and not (each.average or each.top)
    ]


def batches(dataset: Dataset, rows_in: Mapping[int, Ints], pairs: int) -> list[Batch]:
    """Slices of like size that, taken alone, would all have weights or not, and groups or not."""
    fewest = max(_FEWEST, pairs)  # Pairs can be components too, but not both at once.
    small = [code for code, own in rows_in.items() if len(own) <= _MOST_ROWS]
    if len(small) < fewest:
        return []
    rows, slicing = dataset.rows, dataset.slicings[0]
    codes, size = slicing.codes, len(slicing.values)
    is_weighted = is_grouped = is_one_group = np.zeros(size, bool)
    if rows.weight is not None:
        is_weighted = sum_by(codes, 1 - rows.weight, size) > 0
    if rows.group is not None:
        groups = sum_by(group_cells(rows, codes, size, None).cell, None, size)
        has_groups = groups < sum_by(codes, rows.count, size)
        is_grouped, is_one_group = has_groups & (groups > 1), has_groups & (groups == 1)
    kinds = np.transpose([is_weighted, is_grouped, is_one_group]).tolist()
    alike: dict[tuple[bool, ...], list[int]] = {}
    for code in sorted(small, key=lambda code: -len(rows_in[code])):
        alike.setdefault(tuple(kinds[code]), []).append(code)
    found = []
    for (_, *kind), left in alike.items():
        while left:
            room = _ROOM // len(rows_in[left[0]])
            found.append(Batch(left[:room], *kind))
            del left[:room]
    return [each for each in found if len(each.codes) >= fewest]


@dataclass(frozen=True)
class _SideBySide(Measurement):
    n_slices: int = 1

    def summaries(self, dataset: Dataset, paired: bool) -> list[Summaries]:
        rows, design = dataset.rows, SliceDesign.of(dataset.rows, self.n_slices)
        rankings = [ranking for metric in self.metrics if (ranking := metric.ranking)]
        return [
            ManySlices(rows, design, model, dataset.positive, rankings, keep_influence=paired)
            for model in dataset.models
        ]


def measure_batch(
    measurement: Measurement, datasets: Sequence[Dataset], n_slices: int
) -> tuple[list[Findings], Summaries]:
    """Each slice's findings, and one model's summaries, from datasets that are `side_by_side`."""
    measured = _SideBySide(**vars(measurement), n_slices=n_slices).on(*datasets)
    findings = [Findings() for _ in range(n_slices)]
    for key, estimates in measured.findings.estimates.items():
        for own, component in zip(findings, _components(estimates), strict=True):
            own.estimates[key] = component
    return findings, measured.summaries[0]


def side_by_side(dataset: Dataset, slices: Sequence[Ints], is_grouped: bool) -> Dataset:
    """These slices' rows, laid out for `ManySlices`. Each one's last row is its padding."""
    rows, lengths = dataset.rows, np.array([len(each) for each in slices])[:, None]
    place = np.arange(lengths.max())
    starts = lengths.cumsum(axis=0) - lengths
    at = np.concatenate(slices).take(starts + np.minimum(place, lengths - 1))
    count = (place < lengths) * (1.0 if rows.count is None else rows.count[at])
    ungrouped = replace(dataset, rows=replace(rows, group=None, n_groups=0), slicings=())
    taken = take(ungrouped, at.ravel(), count.ravel())
    if rows.group is None or not is_grouped:
        return taken
    keys = rows.group[at] + rows.n_groups * np.arange(len(at))[:, None]
    group = distinct(keys.ravel(), rows.n_groups * len(at))[1].reshape(at.shape)
    group -= group.min(axis=1, keepdims=True)
    rows = replace(taken.rows, group=group.ravel(), n_groups=int(group.max()) + 1)
    return replace(taken, rows=rows)


def _components(estimates: Estimates) -> Iterator[Estimates]:
    value, (low, high, method, *rest), n, classes, chance, *_ = estimates
    columns = np.array(np.broadcast_arrays(value, n, chance, low, high, *rest))[:, :, None]
    kind: Any = type(estimates.limits)
    limits = map(kind, columns[3], columns[4], repeat(method), *columns[5:])
    return map(Estimates, columns[0], limits, columns[1], repeat(classes), columns[2])
