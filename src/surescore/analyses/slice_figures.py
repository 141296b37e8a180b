"""The figures of each slice."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from surescore.aliases import Ints
from surescore.analyses.closed_form import closed_form
from surescore.analyses.measuring import Measured, Measurement
from surescore.analyses.question import Findings
from surescore.analyses.subsets import places, subset
from surescore.columns import Dataset
from surescore.metrics.class_metric import ClassMetric
from surescore.metrics.metric import Metric
from surescore.metrics.scores import AreaMetric
from surescore.results.records import Slice
from surescore.summaries.many_slices import ManySlices

_MANY = 20


class Part(NamedTuple):
    name: Slice
    rows_in: list[Ints]
    """Its rows in the dataset, and in the cross-fitted one if there is one."""
    findings: Findings
    rows: int
    groups: int
    """Or rows, if they are not grouped."""
    weight: float
    class_rows: list[int]
    class_units: list[float]
    """Each class's groups, or rows."""

    @property
    def fewest(self) -> float:
        """The rows, or groups, of the smaller of two classes; with more, half of them all."""
        return min(self.class_units) if len(self.class_units) == 2 else self.groups / 2


def measure_parts(
    datasets: list[Dataset], measurement: Measurement, whole: Measured
) -> Iterator[Part]:
    """`datasets` is the one to judge on, and the cross-fitted one if there is one."""
    unsliced = [replace(each, slicings=()) for each in datasets]
    for slicings in zip(*(each.slicings for each in datasets), strict=True):
        by_code = [places(each.codes) for each in slicings]
        at_once = _at_once(datasets, measurement) if len(by_code[0]) >= _MANY else []
        one_by_one = replace(
            measurement, metrics=[each for each in measurement.metrics if each not in at_once]
        )
        if at_once:
            rankings = [each.ranking for each in at_once if each.ranking]
            many = ManySlices(whole.summaries[0], list(by_code[0].values()), rankings)
            found = closed_form([many], at_once, (), "auto", measurement.asked.level).figures
        for line, code in enumerate(by_code[0]):
            name = ((slicings[0].name, slicings[0].values[code]),)
            rows_in = [each[code] for each in by_code]
            if at_once and not one_by_one.metrics:
                rows, positives = len(rows_in[0]), int(many.design.classes.rows[line])
                class_rows = [rows - positives, positives][:: 1 if datasets[0].positive else -1]
                part = Part(name, rows_in, Findings(), rows, rows, rows, class_rows, [*class_rows])
            else:
                part = _part(name, rows_in, one_by_one.on(*map(subset, unsliced, rows_in)))
            if at_once:
                positive = datasets[0].positive
                part.findings.figures |= {
                    key: each.line(line, positive) for key, each in found.items()
                }
            yield part


def _at_once(datasets: list[Dataset], measurement: Measurement) -> list[Metric]:
    """The metrics that can be worked out for all slices together."""
    dataset, rows = datasets[0], datasets[0].rows
    plain = all(each is None for each in (rows.mass, rows.group, dataset.fold))
    simple = len(datasets) == len(dataset.models) == 1 and measurement.asked.method == "auto"
    if not (plain and simple and rows.n_classes == 2 and dataset.positive is not None):
        return []
    return [
        each
        for each in measurement.metrics
        if each.per_class and isinstance(each, ClassMetric | AreaMetric)
    ]


def _part(name: Slice, rows_in: list[Ints], measured: Measured) -> Part:
    summaries = measured.summaries[0]
    design = summaries.design
    units = design.n_groups or round(design.n)
    sizes = design.classes.rows if design.class_groups is None else design.class_groups
    return Part(
        name,
        rows_in,
        measured.findings,
        round(design.n),
        units,
        design.total,
        summaries.class_rows(),
        sizes.tolist(),
    )
