"""The estimates of the labelled rows, narrowed by the proxy wherever it can."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import nan
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.data.dataset import Dataset
from surescore.data.proxy import by_proxy, labelled_rows
from surescore.data.take import take
from surescore.engines.regroup import distinct
from surescore.inference import proxy
from surescore.inference.anytime import look_at
from surescore.inference.differences import TestResult
from surescore.inference.distributions import Interval
from surescore.metrics.metric import Metric
from surescore.pipeline.estimation.closed_form import closed_form, summarise
from surescore.pipeline.estimation.estimates import Estimates, Findings
from surescore.pipeline.estimation.looks import with_p_values_at
from surescore.pipeline.estimation.measurement import Measured, Measurement
from surescore.pipeline.grades.measurement import GradeMeasurement
from surescore.statistics.proxy import Correction, is_correctable
from surescore.summaries.model import Summaries
from surescore.summaries.sums import Tally, sum_by

_OF_SCORES = re.compile(r"(roc_auc|gini|average_precision|brier)(_macro|_weighted)?|mean")
"""The metrics of scores whose corrected intervals were shown to hold."""


class Alone(NamedTuple):
    """What each source would have said without the other."""

    labels: Estimates
    proxy: Floats


@dataclass
class ProxyFindings(Findings):
    alone: dict[tuple[str, int, int | None], Alone] = field(default_factory=dict)
    """Keyed like `estimates`, for the metrics that a proxy can narrow."""


@dataclass(frozen=True)
class WithProxy(Measurement):
    """The summaries that it gives are those of the labelled rows."""

    def _on(self, dataset: Dataset) -> Measured:
        assert dataset.labelled is not None
        if not dataset.labelled.any():
            return self._on_unlabelled(dataset)
        labelled, options = labelled_rows(dataset), self.options
        group = dataset.rows.group
        merged = _merged(labelled) if group is None else labelled
        true, judged = (self._summarised(each, True) for each in (merged, by_proxy(merged)))
        everywhere = self._summarised(by_proxy(dataset), False)
        look = look_at(true[0].design, options.anytime)
        level, groups = look.level(options.level), None
        if group is not None:
            groups = group[dataset.labelled]
            groups = groups if labelled.rows.group is None else np.unique(groups)
        findings = ProxyFindings(**vars(closed_form(true, self.metrics, self.pairs, "auto", level)))
        for metric in filter(_may_gain, self.metrics) if not dataset.labelled.all() else ():
            self._narrow(findings, metric, (true, judged, everywhere), groups, level)
        summaries = true if merged is labelled else self._summarised(labelled, True)
        return Measured(with_p_values_at(look, findings), summaries, None)

    def _summarised(self, dataset: Dataset, by_row: bool) -> list[Summaries]:
        rows, models, positive = dataset.rows, dataset.models, dataset.positive
        return summarise(rows, models, positive, self.metrics, paired=by_row)

    def _narrow(
        self,
        findings: ProxyFindings,
        metric: Metric,
        views: Sequence[Sequence[Summaries]],
        groups: Ints | None,
        level: float,
    ) -> None:
        found, kept = [], []
        for model, summaries in enumerate(zip(*views, strict=True)):
            true, judged, everywhere = map(metric.compute, summaries)
            if not all(map(is_correctable, (true, judged, everywhere))):
                return
            correction, alone = (
                Correction.of(true, judged, everywhere, groups),
                findings.of(metric, model),
            )
            # Averages over unlike classes are not one metric.
            is_alike = true.left_out == judged.left_out == everywhere.left_out
            own = proxy.powered(correction, proxy.best_weight(correction) * is_alike, level)
            limits = proxy.powered_interval(own)
            helps = (own.trust > 0) & _is_narrower(limits, alone.limits)
            found.append(own)
            kept.append(
                alone._replace(
                    value=np.where(helps, own.statistic.value, alone.value),
                    limits=_either(helps, limits, alone.limits),
                    chance=np.where(helps, own.statistic.chance(), alone.chance),
                )
            )
            findings.alone[metric.name, model, None] = Alone(alone, everywhere.value)
        findings.estimates |= {(metric.name, at, None): each for at, each in enumerate(kept)}
        for a, b in self.pairs:
            alone, tested = findings.of(metric, a, b), proxy.powered_test(found[a], found[b], level)
            gap = kept[a].value - kept[b].value
            # Limits that leave out the gap between the values shown could name the lower as ahead.
            is_belied = (gap < alone.limits.low) | (gap > alone.limits.high)
            helps = _is_narrower(tested, alone.limits) | is_belied
            tested = _either(helps & (found[a].trust + found[b].trust > 0), tested, alone.limits)
            findings.add_difference(metric, a, b, np.clip(gap, tested.low, tested.high), tested)
            first, second = (findings.alone[metric.name, at, None].proxy for at in (a, b))
            findings.alone[metric.name, a, b] = Alone(alone, first - second)

    def _on_unlabelled(self, dataset: Dataset) -> Measured:
        """A slice with no true label has no estimates. One row gives them their shape."""
        summaries = self._summarised(take(dataset, slice(1)), True)
        findings = closed_form(summaries, self.metrics, self.pairs, "auto", self.options.level)
        for key, each in findings.estimates.items():
            unknown = np.full(len(each.value), nan)
            limits = each.limits._replace(low=unknown, high=unknown, method="none")
            findings.estimates[key] = Estimates(
                unknown, limits, np.zeros(len(unknown)), each.classes, unknown
            )
        for one in summaries:
            nothing = Tally(*(0 * sums for sums in one.design.classes))
            one.design = replace(one.design, classes=nothing, n=0.0, total=0.0)
        return Measured(findings, summaries, None)


class GradesWithProxy(GradeMeasurement, WithProxy):
    pass


def _merged(dataset: Dataset) -> Dataset:
    """If rows have only labels, those that are alike as one with a count: far fewer effects."""
    rows, width = dataset.rows, dataset.rows.n_classes + 1
    if any(model.scores is not None for model in dataset.models):
        return dataset
    columns: list[Any] = [rows.proxy, *(model.predicted for model in dataset.models)]
    kinds, kind = distinct(rows.truth.astype(np.intp), width)
    for codes in columns:
        kinds, kind = distinct(kind * width + codes, len(kinds) * width)
    one_of_each = np.empty(len(kinds), np.intp)
    one_of_each[kind] = np.arange(len(kind))
    return take(dataset, one_of_each, sum_by(kind, rows.count, len(kinds)))


def _may_gain(metric: Metric) -> bool:
    if metric.needs == "labels":
        return metric.has_interval and "@" not in metric.name
    return bool(_OF_SCORES.fullmatch(metric.name))


def _is_narrower(first: Interval | TestResult, second: Interval | TestResult) -> Bools:
    return first.high - first.low < second.high - second.low


def _either(chosen: Bools, first: Any, second: Any) -> Any:
    """Component by component."""
    if chosen.all() or not chosen.any():
        return first if chosen.all() else second
    parts = zip(first, second, strict=True)
    return type(first)(*(a if isinstance(a, str) else np.where(chosen, a, b) for a, b in parts))
