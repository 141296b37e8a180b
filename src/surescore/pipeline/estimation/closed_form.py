"""Intervals and paired tests from each row's influence, with no random draws."""

from collections.abc import Sequence

import numpy as np

from surescore.data.dataset import Model, Rows
from surescore.engines.memory import run
from surescore.engines.partitioned import is_partitioned
from surescore.inference.classic.tests import cochran_q, named_tests
from surescore.inference.distributions import Interval
from surescore.inference.methods import interval, paired_test
from surescore.metrics.metric import Metric
from surescore.pipeline.estimation.estimates import Clustering, Estimates, Findings
from surescore.pipeline.estimation.many_pairs import differences
from surescore.progress import with_progress
from surescore.results import Test
from surescore.statistics.statistic import Difference, Statistic, known
from surescore.summaries.design import describe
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
    pairs: Sequence[tuple[int, int]],
    method: str,
    level: float,
) -> Findings:
    findings = Findings()
    many = len(pairs) > _MANY_PAIRS and not is_partitioned(summaries[0].rows)
    for metric in with_progress(metrics, len(metrics), "Testing pairs") if many else metrics:
        statistics = [metric.compute(model) for model in summaries]
        for model, statistic in enumerate(statistics):
            limits = interval(statistic, method, level)
            findings.estimates[metric.name, model, None] = Estimates.of(statistic, limits)
        clustering = findings.clustering[metric.name] = []
        if len(statistics) == 1 and method == "auto":
            clustering += _clustering(statistic, limits)
        has_pairs = pairs and metric.has_interval
        for some, gap in differences(metric, statistics, pairs, method) if has_pairs else ():
            tested = paired_test(gap, method, level)
            findings.add_differences(metric, some, gap.value, tested)
            if method == "auto":
                clustering += _clustering(gap, count=len(some))
                continue
            names = [summaries[model].model.name for model in some[0]]
            findings.tests += [
                Test(name, metric.name, value, df, p_value, names[0], names[1])
                for name, value, df, p_value in named_tests(gap, tested, level)
            ]
        if metric.name == "accuracy" and method == "classic" and len(summaries) > 2:
            findings.tests += _cochran_q(summaries)
    return findings


def _clustering(
    statistic: Statistic, limits: Interval | None = None, count: int = 1
) -> list[Clustering]:
    """Of one model, for which `limits` are given, or of `count` pairs. Not class by class."""
    if statistic.design.n_groups is None or not statistic.has_influence:
        return []
    influence, value, form = statistic.influence(), statistic.value, statistic.form()
    if influence.groups is None or len(value) > count:
        return []
    scale = form.first.value if isinstance(form, Difference) else value
    least = np.minimum(influence.row_variance, influence.groups.variance)
    varies = (np.isfinite(value) & (least > NO_VARIANCE * scale**2)).nonzero()[0].tolist()
    effect, swing = influence.variance() / influence.row_variance, 0.0
    if varies and limits is not None:
        fall, rise, strata, *_ = statistic.worst_case()
        of_margin = known(np.array([fall / (limits.low - value), rise / (limits.high - value)]))
        swing = float((of_margin * strata.group_rows).max())
    return [Clustering(effect.item(at), influence.groups.carrying.item(at), swing) for at in varies]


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
