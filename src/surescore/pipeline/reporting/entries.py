"""From estimates to the entries of a report: labels, reasons, Holm's adjustment and outcomes."""

from collections.abc import Sequence
from math import inf, nan
from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats, Label
from surescore.inference.differences import TestResult
from surescore.inference.multiplicity import holm
from surescore.messages import counted, listing
from surescore.metrics.metric import Metric
from surescore.pipeline.estimation.estimates import Estimates, Findings
from surescore.results import Entry, Estimate
from surescore.results.estimate import lead
from surescore.results.records import Slice

_ROUNDING = 1e-14


class Names(NamedTuple):
    models: Sequence[str]
    classes: Sequence[Label] = ()
    class_rows: Sequence[float] = ()
    labelled: bool = False
    """Whether entries name their class, as they do when no class is the positive one."""
    slice: Slice = ()

    def label(self, code: int | None) -> Label | None:
        return self.classes[code] if self.labelled and code is not None else None


def make_entries(
    findings: Findings,
    metrics: Sequence[Metric],
    pairs: Sequence[tuple[int, int]],
    names: Names,
    level: float,
) -> list[Entry]:
    entries = []
    for metric in metrics:
        for model in () if metric.of_pairs else range(len(names.models)):
            entries += _entries(metric, findings.of(metric, model), model, names, level)
        if not (pairs and metric.has_interval):
            continue
        differences = [findings.of(metric, *pair) for pair in pairs]
        p_values = p_values_of(differences)
        tests = zip(pairs, differences, p_values.tolist(), holm(p_values).tolist(), strict=True)
        for (a, b), estimates, raw, adjusted in tests:
            entries += _entries(metric, estimates, a, names, level, b, raw, adjusted)
    return entries


def outcome(difference: float, p_adjusted: float, better: str | None, level: float) -> str | None:
    if difference != difference:
        return None
    if not p_adjusted < 1 - level:
        return "can't tell"
    direction = "higher" if difference > 0 else "lower"
    return direction if better is None else "better" if direction == better else "worse"


def p_values_of(differences: Sequence[Estimates]) -> Floats:
    """Pairs by components. An undefined difference is no test."""
    found = [each.limits.p_value for each in differences if isinstance(each.limits, TestResult)]
    assert len(found) == len(differences)
    return np.where(np.isnan([each.value for each in differences]), np.nan, found)


def _entries(
    metric: Metric,
    estimates: Estimates,
    model: int,
    names: Names,
    level: float,
    versus: int | None = None,
    p_values: list[float] | None = None,
    adjusted: list[float] | None = None,
) -> list[Entry]:
    limits, none = estimates.limits, [nan] * len(estimates.value)
    components = zip(
        estimates.classes,
        estimates.value.tolist(),
        limits.low.tolist(),
        limits.high.tolist(),
        estimates.n.tolist(),
        estimates.chance.tolist(),
        p_values or none,
        adjusted or none,
        strict=True,
    )
    name, other = names.models[model], None if versus is None else names.models[versus]
    entries = []
    for code, value, low, high, n, chance, p_value, p_adjusted in components:
        reason = None
        if high - low < _ROUNDING * abs(value) < inf:  # It must not pass for a width.
            low = high = value
        if value != value:
            reason = _reason(metric, code, names) if versus is None else _NO_DIFFERENCE
        estimate = Estimate(
            value,
            low,
            high,
            level=level,
            method=limits.method,
            n=round(n),
            chance=chance,
            p_value=p_value,
            p_adjusted=p_adjusted,
            reason=reason,
        )
        said = None if versus is None else outcome(lead(estimate), p_adjusted, metric.better, level)
        entries.append(
            Entry(metric.name, name, estimate, other, names.label(code), names.slice, said)
        )
    return entries


_NO_DIFFERENCE = "it is undefined or infinite for one of the two models"


def _reason(metric: Metric, code: int | None, names: Names) -> str:
    if names.class_rows and not any(names.class_rows):
        return "no row has a true label"
    if code is None:
        return metric.undefined
    label = listing([names.classes[code]])
    if not names.class_rows:  # They are not known, or differ from model to model.
        return metric.undefined.partition(" ({rows}")[0].format(label=label)
    return metric.undefined.format(label=label, rows=counted(names.class_rows[code], "row"))
