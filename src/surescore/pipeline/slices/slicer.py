"""The estimates of each slice."""

from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from functools import partial
from operator import eq
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Ints
from surescore.data.dataset import Dataset
from surescore.data.partitions import gathered, rows_in_a_part
from surescore.data.take import take
from surescore.engines import partitioned
from surescore.engines.partitioned import is_partitioned
from surescore.engines.regroup import places
from surescore.inference.anytime import look_at
from surescore.metrics.metric import Metric
from surescore.metrics.of_counts import ClassMetric
from surescore.metrics.scores import AreaMetric
from surescore.pipeline.estimation.closed_form import closed_form, summarise
from surescore.pipeline.estimation.estimates import Findings
from surescore.pipeline.estimation.measurement import Measurement
from surescore.pipeline.slices.spanning import Effects, group_effects, spanning_groups
from surescore.results.records import Slice
from surescore.summaries.many_slices import ManySlices
from surescore.summaries.sums import sum_by

_MANY = 20


class SliceResult(NamedTuple):
    name: Slice
    code: int
    findings: Findings
    rows: int
    groups: int
    """Or rows, if they are not grouped."""
    weight: float
    class_rows: list[int]
    class_units: list[float]
    """Each class's groups, or rows."""
    is_one_group: bool = False
    """If so its rows are the units, and its results are about that group alone."""
    effects: dict[tuple[str, int], Effects] | None = None
    """By metric and model, if they were wanted and groups span slices."""

    @property
    def fewest(self) -> float:
        """The rows, or groups, of the smaller of two classes; with more, half of them all."""
        return min(self.class_units) if len(self.class_units) == 2 else self.groups / 2


class Slicer:
    """The slices of one column. Each dataset has that slicing, then that of `spanning_groups`."""

    def __init__(self, datasets: list[Dataset]) -> None:
        """The dataset to judge on, and the cross-fitted one if there is one."""
        self._datasets = datasets
        self._slicing = datasets[0].slicings[0]

    @staticmethod
    def of(datasets: list[Dataset], at: int, with_effects: bool = False) -> "Slicer":
        rows, slicing = datasets[0].rows, datasets[0].slicings[at]
        keys = spanning_groups(rows, slicing) if with_effects else None
        slicings = (slicing, keys) if keys else (slicing,)
        alone = [replace(each, slicings=slicings, searched=()) for each in datasets]
        return (_PartitionedSlicer if is_partitioned(alone[0].rows) else Slicer)(alone)

    def parts(
        self, measurement: Measurement, wanted: Container[int] | None = None
    ) -> Iterator[SliceResult]:
        """Those with these codes, or all that have rows, in order."""
        first, unsliced = self._datasets[0], self._unsliced()
        by_code = [places(each.slicings[0].codes) for each in self._datasets]
        codes = [code for code in by_code[0] if wanted is None or code in wanted]
        at_once = _at_once(self._datasets, measurement) if len(codes) >= _MANY else []
        one_by_one = replace(
            measurement, metrics=[each for each in measurement.metrics if each not in at_once]
        )
        if at_once:
            (whole,) = summarise(first.rows, first.models, first.positive, ())
            rankings = [each.ranking for each in at_once if each.ranking]
            many = ManySlices(whole, [by_code[0][code] for code in codes], rankings)
            options = measurement.options
            level = look_at(many.design, options.anytime).level(options.level)
            found = closed_form([many], at_once, (), "auto", level).estimates
        for at, code in enumerate(codes):
            rows_in = [each[code] for each in by_code]
            if at_once and not one_by_one.metrics:
                rows, positives = len(rows_in[0]), int(many.design.classes.rows[at])
                class_rows = [rows - positives, positives][:: 1 if first.positive else -1]
                name = self._slicing.slice(code)
                part = SliceResult(
                    name, code, Findings(), rows, rows, rows, class_rows, [*class_rows]
                )
            else:
                part = self._part(code, one_by_one, list(map(take, unsliced, rows_in)))
            if at_once:
                part.findings.estimates |= {
                    key: each.component(at, first.positive) for key, each in found.items()
                }
            yield part

    def rest(self, code: int) -> list[Dataset]:
        return self._where(lambda codes: codes != code)

    def _unsliced(self) -> list[Dataset]:
        return [replace(each, slicings=each.slicings[1:]) for each in self._datasets]

    def _where(self, test: Callable[[Ints], Any]) -> list[Dataset]:
        return [take(each, test(self._slicing.codes)) for each in self._unsliced()]

    def _part(self, code: int, measurement: Measurement, datasets: list[Dataset]) -> SliceResult:
        effects, is_one_group = None, datasets[0].rows.n_groups == 1
        if is_one_group:
            rows = replace(datasets[0].rows, group=None, n_groups=0, owners=None)
            datasets = [replace(each, rows=rows) for each in datasets]
        elif datasets[0].slicings:
            # With separate samples or a proxy, a metric's influence is not the estimate's.
            is_known = datasets[0].paired and datasets[0].labelled is None
            effects = group_effects(datasets[-1], measurement.metrics if is_known else ())
        measured = measurement.on(*datasets)
        summaries = measured.summaries[0]
        design = summaries.design
        sizes = design.classes.rows if design.class_groups is None else design.class_groups
        return SliceResult(
            self._slicing.slice(code),
            code,
            measured.findings,
            round(design.n),
            design.n_groups or round(design.n),
            design.total,
            summaries.class_rows(),
            sizes.tolist(),
            is_one_group,
            effects,
        )


class _PartitionedSlicer(Slicer):
    """Small slices are gathered, each whole in some part, and measured there as in memory."""

    def __init__(self, datasets: list[Dataset]) -> None:
        super().__init__(datasets)
        sizes = sum_by(self._slicing.codes, None, len(self._slicing.values)).astype(np.int64)
        # Many slices a part, and a few parts a core, since each slice has a fixed cost.
        room = max(min(rows_in_a_part(datasets[0]) // 2, len(self._slicing.codes) // 8), 1)
        is_large = sizes > max(room, rows_in_a_part(datasets[0]) // 2)
        self._large: list[int] = is_large.nonzero()[0].tolist()
        sizes[is_large] = 0
        target = np.where(sizes > 0, (sizes.cumsum() - sizes) // room, -1)
        self._gathered = [
            gathered(
                dataset,
                partitioned.map_partitions(np.take, target, dataset.slicings[0].codes),
                int(target.max()) + 1,
            )
            for dataset in (datasets if sizes.any() else ())
        ]

    def parts(
        self, measurement: Measurement, wanted: Container[int] | None = None
    ) -> Iterator[SliceResult]:
        found = [
            self._part(code, measurement, self._where(partial(eq, code)))
            for code in self._large
            if wanted is None or code in wanted
        ]
        if self._gathered:
            found += partitioned.map_reduce(
                lambda *local: list(Slicer(list(local)).parts(measurement, wanted)), *self._gathered
            )
        return iter(sorted(found, key=lambda part: part.code))


def _at_once(datasets: list[Dataset], measurement: Measurement) -> list[Metric]:
    """The metrics that can be worked out for all slices together."""
    dataset, rows = datasets[0], datasets[0].rows
    unusual = rows.total_weight, rows.group, rows.proxy, dataset.fold, dataset.models[0].runs
    plain = all(each is None for each in unusual)
    simple = len(datasets) == len(dataset.models) == 1 and measurement.options.method == "auto"
    if not (plain and simple and rows.n_classes == 2 and dataset.positive is not None):
        return []
    return [
        each
        for each in measurement.metrics
        if each.per_class and isinstance(each, ClassMetric | AreaMetric)
    ]
