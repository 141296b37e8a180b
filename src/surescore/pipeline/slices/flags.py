"""Which slices differ from the rest, and the notes on slices."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from surescore.aliases import Floats
from surescore.cached import cached_property
from surescore.data.dataset import Dataset
from surescore.inference.differences import square_and_add
from surescore.inference.distributions import Interval
from surescore.messages import Note, joined
from surescore.metrics.calibration import CalibrationMetric
from surescore.metrics.function_metric import FunctionMetric
from surescore.metrics.labels import ONE_SIDED
from surescore.metrics.losses import LossMetric
from surescore.metrics.metric import Metric
from surescore.metrics.numbers import NumberMetric
from surescore.metrics.of_counts import AnswerMetric
from surescore.pipeline.diagnostics.context import look_at
from surescore.pipeline.estimation.estimates import Findings
from surescore.pipeline.estimation.measurement import Measured, Measurement
from surescore.pipeline.reporting.entries import Names, outcome
from surescore.pipeline.slices.slicer import Slicer, SliceResult
from surescore.results.records import slice_text
from surescore.results.schema import SliceFlag

FEWEST = 10
"""The rows, or groups, that a slice needs of each of two classes; or twice as many in all."""

_SMALL_SHARE = 0.05
_FREE_OF_BASE_RATE = ("recall", "specificity", "fpr", "fnr", "roc_auc")

_Key = tuple[Metric, int]
"""A metric and a model."""


class Flagger:
    """A slice is flagged if it differs from the rest at Bonferroni's level over all that is tested.

    That level is far out in the tails, where a normal test fails, so the intervals are compared.
    """

    def __init__(
        self,
        datasets: list[Dataset],
        measurement: Measurement,
        whole: Measured,
        names: Names,
        slices: int,
    ) -> None:
        self._datasets = [replace(each, slicings=(), searched=()) for each in datasets]
        self._whole, self._names = whole, names
        metrics = [each for each in measurement.metrics if _can_differ(each) and not each.of_pairs]
        self._keys = [(metric, model) for metric in metrics for model in range(len(names.models))]
        tests = slices * sum(len(whole.findings.of(*key).value) for key in self._keys)
        self._level = 1 - (1 - measurement.options.level) / max(tests, 1)
        options = replace(measurement.options, level=self._level, method="auto")
        self._strict = replace(measurement, metrics=metrics, pairs=(), options=options)

    def flags(self, slicer: Slicer, parts: list[SliceResult]) -> list[list[SliceFlag]]:
        suspects = {part.code: keys for part in parts if (keys := self._to_test(part))}
        found: dict[int, list[SliceFlag]] = {}
        for part in slicer.parts(self._strict, set(suspects)) if suspects else ():
            rest = self._rest(slicer, part)
            found[part.code] = list(self._differing(suspects[part.code], part.findings, rest))
        return [found.get(part.code, []) for part in parts]

    def _share(self, part: SliceResult) -> float:
        return min(part.weight / self._whole.summaries[0].design.total, 1 - 1e-12)

    def _to_test(self, part: SliceResult) -> list[_Key]:
        """All that it has enough rows for, unless it passes a quick look at the ordinary level."""
        whole = self._whole.summaries[0]
        keys = [key for key in self._keys if _has_enough(part, key[0], whole.positive)]
        if not keys or part.rows >= whole.design.n:
            return []
        own, (low, high, _) = _end_to_end(part.findings, keys)
        rest = own + (_end_to_end(self._whole.findings, keys)[0] - own) / (1 - self._share(part))
        return keys if ((rest < low) | (rest > high)).any() else []

    @cached_property
    def _of_whole(self) -> Findings:
        """Nearly the rest of any small slice, and it errs toward no flag."""
        return replace(self._strict, known=self._whole.summaries).on(*self._datasets).findings

    def _rest(self, slicer: Slicer, part: SliceResult) -> Findings:
        if self._share(part) <= _SMALL_SHARE:
            return self._of_whole
        return self._strict.on(*slicer.rest(part.code)).findings

    def _differing(self, keys: list[_Key], own: Findings, rest: Findings) -> Iterator[SliceFlag]:
        tested = square_and_add(*_end_to_end(own, keys), *_end_to_end(rest, keys), self._level)
        about = [(*key, code) for key in keys for code in own.of(*key).classes]
        for at in ((tested.low > 0) | (tested.high < 0)).nonzero()[0].tolist():
            metric, model, code = about[at]
            yield {
                "metric": metric.name,
                "model": self._names.models[model],
                "label": self._names.label(code),
                "outcome": str(outcome(tested.low[at], 0.0, metric.better, self._level)),
            }


def _end_to_end(findings: Findings, keys: Sequence[_Key]) -> tuple[Floats, Interval]:
    """The components of all these estimates."""
    found = [findings.of(*key) for key in keys]
    low = np.concatenate([each.limits.low for each in found])
    high = np.concatenate([each.limits.high for each in found])
    return np.concatenate([each.value for each in found]), Interval(low, high, "")


def _can_differ(metric: Metric) -> bool:
    """Whether it tells of the model, and has an interval to tell by."""
    if isinstance(metric, NumberMetric):
        return not metric.is_relative
    return not isinstance(metric, FunctionMetric) and (
        bool(metric.better) or isinstance(getattr(metric, "inner", metric), CalibrationMetric)
    )


def _has_enough(part: SliceResult, metric: Metric, positive: int | None) -> bool:
    """A slice that lacks one class can still be judged on what the other shows."""
    if part.fewest >= FEWEST or part.groups < 2 * FEWEST:
        return part.fewest >= FEWEST and part.groups >= 2 * FEWEST
    if positive is not None and metric.name in ONE_SIDED:
        return part.class_units[positive if ONE_SIDED[metric.name] else 1 - positive] >= FEWEST
    return isinstance(metric, AnswerMetric | LossMetric)


def slice_notes(
    parts: Sequence[SliceResult],
    flags: Sequence[list[SliceFlag]],
    dataset: Dataset,
    whole: Measured,
    metrics: Sequence[Metric],
) -> Iterator[Note]:
    yield from _on_flags(parts, flags, len(dataset.models) > 1)
    yield from _on_small(parts, dataset)
    if dataset.prevalence is None:
        yield from _on_base_rates(
            [p for p, own in zip(parts, flags, strict=True) if own], whole, metrics
        )
    if alone := [slice_text(part.name) for part in parts if part.is_one_group]:
        yield Note(
            "slice_is_one_group",
            f"In a slice that is one group ({joined(alone, 3)}), rows were taken as independent. "
            "Its results are about that group, not others like it.",
        )


def _on_flags(
    parts: Sequence[SliceResult], flags: Sequence[list[SliceFlag]], several_models: bool
) -> Iterator[Note]:
    for said in ("worse", "better", "higher", "lower"):
        found = []
        for part, of_part in zip(parts, flags, strict=True):
            metrics, models = (
                list({each[key]: None for each in of_part if each["outcome"] == said})
                for key in ("metric", "model")
            )
            if metrics:
                of_models = f" of {joined(models, 2)}" * several_models
                found.append(f"{slice_text(part.name)} ({joined(metrics, 2)}{of_models})")
        if found:
            rest = "the same model on the other rows" if several_models else "the rest"
            lead = f"{said.capitalize()} than {rest}, allowing for the number of slices"
            yield Note(f"slice_{said}", f"{lead}: {joined(found)}.")


def _on_small(parts: Sequence[SliceResult], dataset: Dataset) -> Iterator[Note]:
    two = dataset.rows.n_classes == 2 and dataset.target != "sets"
    small = [
        f"{slice_text(part.name)} ({part.fewest if two else part.groups:.0f})"
        for part in parts
        if part.fewest < FEWEST
    ]
    if small:
        are_rows = dataset.groups_given is None or all(part.is_one_group for part in parts)
        unit = "rows" if are_rows else "groups"
        yield Note(
            "slice_too_small",
            f"Too few {unit} {'of the rarer class ' * two}to judge {joined(small)}.",
        )


def _on_base_rates(
    flagged: Sequence[SliceResult], whole: Measured, metrics: Sequence[Metric]
) -> Iterator[Note]:
    usual = np.array(whole.summaries[0].class_rows()) / whole.summaries[0].design.n
    unlike = [
        slice_text(part.name)
        for part in flagged
        if len(usual) == 2
        and (np.abs(np.array(part.class_rows) / part.rows - usual) > usual.min() / 2).any()
    ]
    if unlike:
        yield Note(
            "slice_base_rate",
            f"The share of positives is unusual in {joined(unlike)}, which alone moves precision, "
            f"accuracy and losses. To judge it there, {look_at(_FREE_OF_BASE_RATE, metrics)}.",
        )
