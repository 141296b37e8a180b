"""From estimates to the entries of a report: labels, reasons, Holm's adjustment and outcomes."""

from collections.abc import Iterator, Sequence
from itertools import cycle, repeat
from math import inf, nan
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Label
from surescore.inference.multiplicity import holm
from surescore.messages import counted, listing
from surescore.metrics.metric import Metric
from surescore.pipeline.estimation.estimates import Estimates, Findings, Pairs
from surescore.results import Entry
from surescore.results.estimate import unchecked
from surescore.results.records import Slice

_ROUNDING = 1e-14

_Whose = tuple[str, str | None, Any, Any]
"""The model, the one subtracted from it, the p-value and its adjustment."""

_record = tuple.__new__  # A named tuple's own constructor takes three times as long.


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
    pairs: Pairs,
    names: Names,
    level: float,
) -> list[Entry]:
    entries: list[Entry] = []
    for metric in metrics:
        for model, name in enumerate(() if metric.of_pairs else names.models):
            whose = repeat((name, None, nan, nan))
            entries += _entries(metric, [findings.of(metric, model)], whose, names, level)
        if pairs and metric.has_interval:
            found = findings.estimates.of_pairs(metric.name, pairs)
            entries += _entries(metric, found, _tests(found, pairs, names.models), names, level)
    return entries


def outcome(difference: float, p_adjusted: float, better: str | None, level: float) -> str | None:
    if difference != difference:
        return None
    if not p_adjusted < 1 - level:
        return "can't tell"
    direction = "higher" if difference > 0 else "lower"
    return direction if better is None else "better" if direction == better else "worse"


def _tests(
    differences: Sequence[Estimates], pairs: Pairs, names: Sequence[str]
) -> Iterator[_Whose]:
    """Each class's pairs are adjusted together. An undefined difference is no test."""
    found = [np.where(np.isnan(each.value), np.nan, each.tested.p_value) for each in differences]
    p_values = np.concatenate(found).reshape(len(pairs), -1)
    classes = range(p_values.shape[1])
    return zip(
        [names[a] for a, _ in pairs for _ in classes],
        [names[b] for _, b in pairs for _ in classes],
        p_values.ravel().tolist(),
        holm(p_values).ravel().tolist(),
        strict=True,
    )


def _entries(
    metric: Metric, found: Sequence[Estimates], whose: Iterator[_Whose], names: Names, level: float
) -> Iterator[Entry]:
    """`whose` has an item for each component of those found. There may be millions."""
    for estimates in found:
        method = estimates.limits.method
        components = zip(
            estimates.value.tolist(),
            estimates.limits.low.tolist(),
            estimates.limits.high.tolist(),
            estimates.n.tolist(),
            estimates.chance.tolist(),
            cycle(estimates.classes),
            whose,
            strict=False,
        )
        for value, low, high, n, chance, code, (model, versus, p_value, p_adjusted) in components:
            reason = said = None
            chance = chance if chance == chance else None
            if value != value:
                low = high = nan
                reason = _reason(metric, code, names) if versus is None else _NO_DIFFERENCE
            elif high - low < _ROUNDING * abs(value) < inf:  # It must not pass for a width.
                low = high = value
            if versus is not None:
                said = outcome(value - (chance or 0.0), p_adjusted, metric.better, level)
            if p_value != p_value:
                p_value = p_adjusted = None
            estimate = unchecked(
                value, (low, high, level, method, round(n), chance, p_value, p_adjusted, reason)
            )
            label = names.label(code)
            yield _record(Entry, (metric.name, model, estimate, versus, label, names.slice, said))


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
