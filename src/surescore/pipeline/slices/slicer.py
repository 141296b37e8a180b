"""The estimates of each slice."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import eq
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Ints
from surescore.cached import cached_property
from surescore.data.dataset import Dataset
from surescore.data.partitions import gathered, rows_in_a_part
from surescore.data.take import take
from surescore.engines import partitioned
from surescore.engines.partitioned import is_partitioned
from surescore.engines.regroup import places
from surescore.metrics.metric import Metric
from surescore.pipeline.estimation.estimates import Findings
from surescore.pipeline.estimation.measurement import Measurement
from surescore.pipeline.slices.batches import batches, fit_for_batches, measure_batch, side_by_side
from surescore.pipeline.slices.spanning import Effects, group_effects, spanning_groups
from surescore.results.records import Slice
from surescore.summaries.model import Summaries
from surescore.summaries.sums import sum_by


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
        """Those with these codes, or all that have rows, in any order."""
        first, unsliced, by_code = self._datasets[0], self._unsliced(), self._by_code
        left = {code: rows for code, rows in by_code[0].items() if wanted is None or code in wanted}
        fit = fit_for_batches(first, measurement)
        others = [each for each in measurement.metrics if each not in fit]

        def alone(code: int, metrics: Sequence[Metric]) -> SliceResult:
            datasets = [
                take(each, rows[code]) for each, rows in zip(unsliced, by_code, strict=True)
            ]
            return self._part(code, measurement, datasets, metrics)

        together = batches(first, left, len(measurement.pairs)) if fit else []
        for codes, is_grouped, is_one_group in together:
            datasets = [
                side_by_side(each, [rows[code] for code in codes], is_grouped)
                for each, rows in zip(unsliced, by_code, strict=True)
            ]
            found, summaries = measure_batch(
                replace(measurement, metrics=fit), datasets, len(codes)
            )
            for code, findings, sizes in zip(codes, found, _sizes(summaries), strict=True):
                del left[code]
                part = SliceResult(self._slicing.slice(code), code, findings, *sizes, is_one_group)
                if others or unsliced[0].slicings:
                    part = alone(code, others)
                    part.findings.update(findings)
                yield part
        yield from (alone(code, measurement.metrics) for code in left)

    def rest(self, code: int) -> list[Dataset]:
        return self._where(lambda codes: codes != code)

    @cached_property
    def _by_code(self) -> list[dict[int, Ints]]:
        """Each slice's rows, in each dataset."""
        return [places(each.slicings[0].codes) for each in self._datasets]

    def _unsliced(self) -> list[Dataset]:
        return [replace(each, slicings=each.slicings[1:]) for each in self._datasets]

    def _where(self, test: Callable[[Ints], Any]) -> list[Dataset]:
        return [take(each, test(self._slicing.codes)) for each in self._unsliced()]

    def _part(
        self,
        code: int,
        measurement: Measurement,
        datasets: list[Dataset],
        metrics: Sequence[Metric],
    ) -> SliceResult:
        """With the estimates of these of the measurement's metrics."""
        effects, is_one_group = None, datasets[0].rows.n_groups == 1
        if is_one_group:
            rows = replace(datasets[0].rows, group=None, n_groups=0, owners=None)
            datasets = [replace(each, rows=rows) for each in datasets]
        elif datasets[0].slicings:
            # With separate samples or a proxy, a metric's influence is not the estimate's.
            is_known = datasets[0].paired and datasets[0].labelled is None
            effects = group_effects(datasets[-1], measurement.metrics if is_known else ())
        findings, summaries, _ = replace(measurement, metrics=metrics).on(*datasets)
        (sizes,) = _sizes(summaries[0])
        return SliceResult(self._slicing.slice(code), code, findings, *sizes, is_one_group, effects)


def _sizes(summaries: Summaries) -> Iterator[tuple[int, int, float, list[int], list[float]]]:
    """Those of `SliceResult`, for the one slice summarised or for each of many."""
    design = summaries.design
    units = design.classes.rows if design.class_groups is None else design.class_groups
    rows, groups = np.rint([design.n, design.n_units]).astype(int).reshape(2, -1).tolist()
    class_rows, class_units = (
        np.reshape(each, (-1, design.n_slices)).T.tolist()
        for each in (summaries.class_rows(), units)
    )
    return zip(rows, groups, np.ravel(design.total).tolist(), class_rows, class_units, strict=True)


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
            self._part(code, measurement, self._where(partial(eq, code)), measurement.metrics)
            for code in self._large
            if wanted is None or code in wanted
        ]
        if self._gathered:
            found += partitioned.map_reduce(
                lambda *local: list(Slicer(list(local)).parts(measurement, wanted)), *self._gathered
            )
        return iter(found)
