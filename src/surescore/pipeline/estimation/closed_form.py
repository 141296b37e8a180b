"""Intervals and paired tests from each row's influence, with no random draws."""

from collections.abc import Sequence

import numpy as np

from surescore.aliases import Floats
from surescore.data.dataset import Model, Rows
from surescore.engines.memory import run
from surescore.engines.partitioned import is_partitioned
from surescore.inference.classic.tests import NamedTest, cochran_q, named_tests
from surescore.inference.differences import TestResult, joined_tests
from surescore.inference.distributions import Interval
from surescore.inference.methods import interval, paired_test
from surescore.metrics.metric import Metric
from surescore.pipeline.estimation import many_pairs
from surescore.pipeline.estimation.estimates import (
    Clustering,
    Estimates,
    Findings,
    Pairs,
    at_components,
)
from surescore.progress import with_progress
from surescore.results import Test
from surescore.statistics.contrasts import difference
from surescore.statistics.statistic import Difference, Lazy, Stack, Statistic, known, once
from surescore.summaries.design import describe
from surescore.summaries.distances import ModelPairs
from surescore.summaries.influence import NO_VARIANCE
from surescore.summaries.model import Summaries
from surescore.summaries.sums import filled

_MANY_PAIRS = 1000


def summarise(
    rows: Rows,
    models: Sequence[Model],
    positive: int | None,
    metrics: Sequence[Metric],
    *,
    paired: bool = False,
) -> list[Summaries]:
    design = describe(rows)
    rankings = [ranking for metric in metrics if (ranking := metric.ranking)]
    summaries = [
        Summaries(rows, design, model, positive, rankings, keep_influence=paired)
        for model in models
    ]
    # Sorting is the slow part, so the models share the cores.
    if rankings and len(models) > 1 and rows.truth.ndim == 1 and not is_partitioned(rows):
        run(lambda each: each.ranked, summaries, len(models) * len(rows.truth))
    return summaries


def closed_form(
    summaries: Sequence[Summaries],
    metrics: Sequence[Metric],
    pairs: Pairs,
    method: str,
    level: float,
) -> Findings:
    findings, together = Findings(), once(lambda: ModelPairs(pairs))
    many = len(pairs) > _MANY_PAIRS and not is_partitioned(summaries[0].rows)
    for metric in with_progress(metrics, len(metrics), "Testing pairs") if many else metrics:
        statistics = [metric.compute(model) for model in summaries]
        for model, statistic in enumerate(statistics):
            limits = interval(statistic, method, level)
            findings.estimates[metric.name, model, None] = Estimates.of(statistic, limits)
        if metric is metrics[0] and method == "auto" and summaries[0].rows.group is not None:
            findings.clustering[metric.name] = []
            if len(statistics) == 1:
                _add_clustering(findings, metric, statistic, limits)
        if not (pairs and metric.has_interval):
            continue
        _test_pairs(findings, metric, statistics, pairs, together, method, level)
        if metric.name == "accuracy" and method == "classic" and len(summaries) > 2:
            findings.tests += _cochran_q(summaries)
    return findings


def _test_pairs(
    findings: Findings,
    metric: Metric,
    statistics: Sequence[Statistic],
    pairs: Pairs,
    together: Lazy[ModelPairs],
    method: str,
    level: float,
) -> None:
    first = statistics[0]
    named: list[list[NamedTest]] = []
    is_named = method != "auto" and len(first.value) == 1 and not isinstance(first.form(), Stack)

    def tested(gap: Statistic) -> tuple[Floats, TestResult]:
        found = paired_test(gap, method, level)
        _add_clustering(findings, metric, gap)
        named.extend(named_tests(gap, found, level) if is_named else ())
        return gap.value, found

    if many_pairs.go_together(statistics, len(pairs)):
        gaps = many_pairs.differences(metric, statistics, together(), method)
        values, tests = zip(*map(tested, gaps), strict=True)
        value = np.concatenate(values)
        by_pair = np.arange(len(value)).reshape(-1, len(pairs)).T.ravel()
        findings.add_differences(
            metric, pairs, value[by_pair], at_components(joined_tests(tests), by_pair)
        )
    else:
        for a, b in pairs:
            gap = difference(statistics[a], statistics[b], metric.needs != "labels", metric.top)
            findings.add_difference(metric, a, b, *tested(gap))
    models = [one.source.model.name for one in statistics]
    findings.tests += [
        Test(name, metric.name, value, df, p_value, models[a], models[b])
        for (a, b), own in zip(pairs, named, strict=False)
        for name, value, df, p_value in own
    ]


def _add_clustering(
    findings: Findings, metric: Metric, statistic: Statistic, limits: Interval | None = None
) -> None:
    """Of one model, for which `limits` are given, or of differences. Not class by class."""
    if metric.name not in findings.clustering or len(findings.of(metric, 0).value) > 1:
        return
    if not statistic.has_influence or (groups := statistic.influence().groups) is None:
        return
    influence, value, form = statistic.influence(), statistic.value, statistic.form()
    scale = form.first.value if isinstance(form, Difference) else value
    least = np.minimum(influence.row_variance, groups.variance)
    if not (varies := np.isfinite(value) & (least > NO_VARIANCE * scale**2)).any():
        return
    effect, swing = influence.variance() / influence.row_variance, 0.0
    if limits is not None:
        fall, rise, strata, *_ = statistic.worst_case()
        of_margin = known(np.array([fall / (limits.low - value), rise / (limits.high - value)]))
        swing = float((of_margin * strata.group_rows).max())
    found = Clustering(float(effect[varies].min()), float(groups.carrying[varies].min()), swing)
    findings.clustering[metric.name].append(found)


def _cochran_q(summaries: Sequence[Summaries]) -> list[Test]:
    rows = summaries[0].rows
    if rows.weight is not None or rows.group is not None or rows.set_width:
        return []
    count, by_row, by_model = summaries[0].total_weights, filled(rows, 0.0), []
    for model in summaries:
        right = model.answered(None) == rows.truth
        by_row += right
        by_model.append(count.sum(where=right))
    statistic, p_value = cochran_q(np.array(by_model), float((count * by_row**2).sum()))
    return [Test("cochran_q", "accuracy", statistic, len(summaries) - 1, p_value)]
