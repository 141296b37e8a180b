"""Each slice beside the whole, and which of them differ from the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from surescore.analyses.entries import Names, make_entries, outcome
from surescore.analyses.measuring import Measured, Measurement
from surescore.analyses.question import Figures, Findings
from surescore.analyses.subsets import places, subset
from surescore.analyses.thresholds import Decided
from surescore.analyses.verdicts import joined
from surescore.columns import Dataset
from surescore.inference.laws import Interval
from surescore.inference.paired import unpaired_test
from surescore.messages import Note, counted
from surescore.metrics.function_metric import FunctionMetric
from surescore.metrics.metric import Metric
from surescore.progress import with_progress
from surescore.results import Entry
from surescore.results.records import Slice, slice_text
from surescore.summaries.design import Design

FEWEST = 10
"""The rows, or groups, that a slice needs of each of two classes; or twice as many in all."""

_SMALL_SHARE = 0.05


@dataclass
class Sliced:
    entries: list[Entry] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


@dataclass(frozen=True)
class _Part:
    column: int
    code: int
    name: Slice
    findings: Findings
    record: dict[str, Any]
    fewest: float
    """The rows, or groups, of its smaller class."""


def measure_slices(
    decided: Decided, measurement: Measurement, whole: Measured, names: Names
) -> Sliced:
    measurement = replace(
        measurement, metrics=[each for each in measurement.metrics if each.has_interval]
    )
    if whole.folds:
        measurement = replace(measurement, splitting=whole.folds.splitting)
    sliced, parts = Sliced(), []
    total = sum(len(each.values) for each in decided.dataset.slicings)
    for column, code, datasets in with_progress(_cut(decided), total, "Slicing"):
        slicing = decided.dataset.slicings[column]
        name = ((slicing.name, slicing.values[code]),)
        findings, summaries, _ = measurement.on(*datasets)
        design, class_rows = summaries[0].design, summaries[0].class_rows()
        sliced.entries += make_entries(
            findings,
            measurement.metrics,
            measurement.pairs,
            names._replace(class_rows=class_rows, slice=name),
            measurement.asked.level,
        )
        fewest = _fewest(design)
        groups = (
            None if decided.dataset.groups_given is None else design.n_groups or round(design.n)
        )
        record = {
            "slice": dict(name),
            "rows": round(design.n),
            "groups": groups,
            "class_rows": class_rows,
        }
        sliced.records.append(record | {"too_small": fewest < FEWEST, "flags": []})
        parts.append(_Part(column, code, name, findings, sliced.records[-1], fewest))
    _Flagger(decided, measurement, whole, names).flag(
        [each for each in parts if each.fewest >= FEWEST]
    )
    sliced.notes += _notes(parts, decided.dataset)
    return sliced


def _datasets(decided: Decided) -> list[Dataset]:
    return [each for each in (decided.dataset, decided.cross_fitted) if each is not None]


def _cut(decided: Decided) -> Iterator[tuple[int, int, list[Dataset]]]:
    datasets = _datasets(decided)
    unsliced = [replace(each, slicings=()) for each in datasets]
    for column in range(len(decided.dataset.slicings)):
        by_code = [places(each.slicings[column].codes) for each in datasets]
        for code in by_code[0]:
            yield (
                column,
                code,
                [subset(each, rows[code]) for each, rows in zip(unsliced, by_code, strict=True)],
            )


def _fewest(design: Design) -> float:
    sizes = design.classes.rows if design.class_groups is None else design.class_groups
    return float(sizes.min()) if len(sizes) == 2 else (design.n_groups or design.n) / 2


class _Flagger:
    """A slice is flagged if its interval and the rest's part at Bonferroni's level.

    That level is far out in the tails, where only the intervals' own skewed laws can be trusted.
    """

    def __init__(
        self, decided: Decided, measurement: Measurement, whole: Measured, names: Names
    ) -> None:
        self._datasets, self._measurement, self._whole, self._names = (
            _datasets(decided),
            measurement,
            whole,
            names,
        )
        self._metrics = [
            each
            for each in measurement.metrics
            if each.better and not isinstance(each, FunctionMetric)
        ]

    def flag(self, parts: Sequence[_Part]) -> None:
        keys = [
            (metric, model) for metric in self._metrics for model in range(len(self._names.models))
        ]
        tests = len(parts) * sum(len(self._whole.findings.of(*key).value) for key in keys)
        if not tests:
            return
        asked = self._measurement.asked
        level = 1 - (1 - asked.level) / tests
        strict = replace(
            self._measurement,
            metrics=self._metrics,
            pairs=(),
            asked=replace(asked, level=level, method="auto"),
        )
        of_whole = None
        for part in parts:
            share = part.record["rows"] / self._whole.summaries[0].design.n
            if share == 1 or not any(self._stands_out(part, share, *key) for key in keys):
                continue
            own = self._measure(strict, part, inside=True)
            if share > _SMALL_SHARE:
                rest = self._measure(strict, part, inside=False)
            else:  # The whole is nearly the rest, and errs toward no flag.
                rest = of_whole = of_whole or strict.on(*self._datasets).findings
            for metric, model in keys:
                part.record["flags"] += self._flags(
                    metric, model, own.of(metric, model), rest.of(metric, model), level
                )

    def _stands_out(self, part: _Part, share: float, metric: Metric, model: int) -> bool:
        """A quick look at the ordinary level, which most slices pass."""
        own, whole = part.findings.of(metric, model), self._whole.findings.of(metric, model)
        rest = own.value + (whole.value - own.value) / (1 - share)
        return bool(((rest < own.limits.low) | (rest > own.limits.high)).any())

    def _measure(self, strict: Measurement, part: _Part, *, inside: bool) -> Findings:
        chosen = [
            ((each.slicings[part.column].codes == part.code) == inside).nonzero()[0]
            for each in self._datasets
        ]
        return strict.on(*map(subset, self._datasets, chosen)).findings

    def _flags(
        self, metric: Metric, model: int, own: Figures, rest: Figures, level: float
    ) -> list[dict[str, Any]]:
        limits = Interval(*own.limits[:3]), Interval(*rest.limits[:3])
        tested = unpaired_test(own.value, limits[0], rest.value, limits[1], level)
        names = self._names
        return [
            {
                "metric": metric.name,
                "model": names.models[model],
                "label": names.label(own.classes[line]),
                "outcome": outcome(tested.low[line], 0.0, metric.better, level),
            }
            for line in ((tested.low > 0) | (tested.high < 0)).nonzero()[0].tolist()
        ]


def _notes(parts: Sequence[_Part], dataset: Dataset) -> Iterator[Note]:
    for said in ("worse", "better"):
        found = {}
        for part in parts:
            if flags := [each for each in part.record["flags"] if each["outcome"] == said]:
                of_models = (
                    f" of {joined(list(dict.fromkeys(each['model'] for each in flags)), 2)}"
                    * (len(dataset.models) > 1)
                )
                found[slice_text(part.name)] = (
                    joined(list(dict.fromkeys(each["metric"] for each in flags)), 2) + of_models
                )
        if found:
            listed = joined([f"{name} ({metrics})" for name, metrics in found.items()])
            yield Note(
                f"slice_{said}",
                f"{said.capitalize()} than the rest, allowing for the number of slices: {listed}.",
            )
    if small := [part for part in parts if part.fewest < FEWEST]:
        unit = "row" if dataset.groups_given is None else "group"
        two = dataset.rows.n_classes == 2 and not dataset.multi_label
        listed = joined(
            [
                f"{slice_text(each.name)} ({counted(each.fewest * (2 - two), unit)})"
                for each in small
            ]
        )
        yield Note(
            "slice_too_small", f"Too few {unit}s {'of the rarer class ' * two}to judge {listed}."
        )
