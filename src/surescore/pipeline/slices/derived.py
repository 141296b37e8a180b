"""`gap`, `ratio`, `trend` and `new_slice`: entries that follow from the slices of one column."""

from collections.abc import Iterator, Mapping, Sequence
from math import nan
from typing import Any

import numpy as np

from surescore.aliases import Floats
from surescore.data.dataset import Slicing
from surescore.errors import InputError
from surescore.inference import across_slices
from surescore.inference.across_slices import FEWEST_FOR_A_NEW_SLICE, BySlice
from surescore.inference.differences import square_and_add
from surescore.inference.distributions import Interval
from surescore.inference.multiplicity import holm
from surescore.inference.runs_across_slices import SharedRuns
from surescore.io.tables import names_matching
from surescore.messages import listing, option, suggestion
from surescore.metrics.metric import Metric
from surescore.pipeline.reporting.entries import Names, outcome
from surescore.pipeline.slices.slicer import SliceResult
from surescore.pipeline.slices.spanning import Overlap
from surescore.results import Entry, Estimate
from surescore.results.lookup import same_labels
from surescore.results.records import Slice, slice_text

_UNDEFINED = {
    "gap": "it is undefined or infinite in this slice or in the reference",
    "ratio": "it is undefined or negative in this slice or in the reference, or 0 in both",
    "trend": "it is defined in fewer than two slices",
    "new_slice": f"it has an interval in fewer than {FEWEST_FOR_A_NEW_SLICE} slices",
}


def reference_values(given: Mapping[str, Any], slicings: Sequence[Slicing]) -> dict[str, Any]:
    """The option `reference`, with columns and values as the slices spell them."""
    held: dict[str, dict[Any, None]] = {}
    for slicing in slicings:
        for code in range(len(slicing.values)):
            for column, value in slicing.slice(code):
                held.setdefault(column, {})[value] = None
    chosen = {}
    for typed, value in given.items():
        columns = names_matching(typed, [*held]) if typed else [*held]
        if len(columns) != 1:
            raise InputError(
                f"{option('reference')} must name one of the columns of {option('by')}, which are "
                f"{listing([*held])}, as in {_example(*next(iter(held.items())))}."
            )
        column = columns[0]
        if len(found := same_labels(value, held[column])) != 1:
            raise InputError(
                f"{option('reference')} names no slice: {column!r} has no value {listing([value])}."
                f"{suggestion(str(value), map(str, held[column]))} It has "
                f"{listing([*held[column]], 12)}."
            )
        chosen[column] = found[0]
    return chosen


def _example(column: str, values: Mapping[Any, None]) -> str:
    return option("reference", {column: next(iter(values))})


def reference_of(parts: Sequence[SliceResult], values: Mapping[str, Any]) -> SliceResult:
    """The largest of the slices that have these values; one with a missing value last."""
    fitting = [p for p in parts if all(values.get(name, own) == own for name, own in p.name)]
    if not fitting:
        named = slice_text(tuple(values.items()))
        raise InputError(f"No row has {named}. Give another slice as {option('reference')}.")
    return max(fitting, key=lambda part: (None not in dict(part.name).values(), part.rows))


class AcrossSlices:
    """One metric of one model, in the slices of one column."""

    def __init__(
        self, parts: Sequence[SliceResult], metric: Metric, model: int, names: Names, level: float
    ) -> None:
        self._parts, self._metric, self._names, self._level = parts, metric, names, level
        self._model = names.models[model]
        found = [part.findings.of(metric, model) for part in parts]
        self._classes = found[0].classes
        self._n = np.array([each.n for each in found])
        self._own = BySlice(
            *np.array([(each.value, *each.limits[:2]) for each in found]).swapaxes(0, 1)
        )
        runs = [each.runs for each in found if each.runs]
        self._runs = SharedRuns(runs, level) if len(runs) == len(found) else None
        spanning = [part.effects for part in parts if part.effects is not None]
        # With no influence function, as for a user's own metric, the worst overlap is assumed.
        self._is_blind = any((metric.name, model) not in each for each in spanning)
        self._overlap = None
        if spanning and not self._is_blind:
            effects = [(part.effects or {}).get((metric.name, model)) for part in parts]
            self._overlap = Overlap(effects, len(self._classes))

    def against(self, reference: SliceResult, kinds: Sequence[str]) -> Iterator[Entry]:
        """The gap, the ratio or both of each other slice. They share one test."""
        at = [part.code for part in self._parts].index(reference.code)
        own, base, n = self._own, self._own.at(at), self._n + self._n[at]
        correlation = np.full_like(own.value, -float(self._is_blind))
        if self._overlap:
            correlation = self._overlap.correlation(at)
        if self._runs:
            correlation = self._runs.correlation(at, correlation)
        tested = square_and_add(
            own.value, own.limits, base.value, base.limits, self._level, correlation
        )
        gap = own.value - base.value
        gap[at] = gap[np.isinf(gap)] = nan
        p_value = np.where(np.isnan(gap), nan, tested.p_value)
        tests = np.array([gap, p_value, holm(p_value)])
        for kind in kinds:
            value, (low, high, method) = (
                (gap, tested.interval)
                if kind == "gap"
                else across_slices.ratios(own, base, correlation)
            )
            for place, part in enumerate(self._parts):
                if place != at:
                    limits = Interval(low[place], high[place], method)
                    yield from self._entries(
                        kind, value[place], limits, n[place], part.name, tests[:, place]
                    )

    def trend(self, positions: Floats) -> Iterator[Entry]:
        coefficients = across_slices.slope_coefficients(positions, self._own.value)
        effect = (coefficients != 0).sum(axis=0) ** float(self._is_blind)
        if self._overlap:
            effect = self._overlap.design_effect(coefficients)
        if self._runs:
            effect = self._runs.design_effect(coefficients, effect)
        value, tested = across_slices.contrast(self._own, coefficients, effect, self._level)
        n = (self._n * (np.isfinite(self._own.value) & np.isfinite(positions)[:, None])).sum(axis=0)
        tests = np.array([value, tested.p_value, holm(tested.p_value)])
        return self._entries("trend", value, tested.interval, n, (), tests)

    def new_slice(self) -> Iterator[Entry]:
        by_component = [
            across_slices.new_slice(BySlice(*own), rows, self._metric.bounds, self._level)
            for own, rows in zip(np.array(self._own).transpose(2, 0, 1), self._n.T, strict=True)
        ]
        value, low, high = np.hstack(by_component)
        limits, untested = Interval(low, high, "random_effects"), np.full((3, len(value)), nan)
        return self._entries("new_slice", value, limits, self._n.sum(axis=0), (), untested)

    def _entries(
        self, kind: str, values: Floats, limits: Interval, n: Floats, name: Slice, tests: Floats
    ) -> Iterator[Entry]:
        """`tests` holds the difference tested, its p-value and Holm's."""
        columns = np.array([values, limits.low, limits.high, n, *tests]).T.tolist()
        for code, (value, low, high, rows, gap, p, adjusted) in zip(
            self._classes, columns, strict=True
        ):
            estimate = Estimate(
                value,
                low,
                high,
                level=self._level,
                method=limits.method,
                n=round(rows),
                p_value=p,
                p_adjusted=adjusted,
                reason=_UNDEFINED[kind] if value != value else None,
            )
            said = outcome(gap, adjusted, self._metric.better, self._level)
            label = self._names.label(code)
            yield Entry(
                f"{kind}({self._metric.name})", self._model, estimate, None, label, name, said
            )
