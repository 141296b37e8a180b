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
from surescore.progress import with_progress
from surescore.results import Test
from surescore.statistics.contrasts import difference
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
        for a, b in pairs if metric.has_interval else ():
            gap = difference(statistics[a], statistics[b], metric.needs != "labels", metric.top)
            tested = paired_test(gap, method, level)
            findings.add_difference(metric, a, b, gap.value, tested)
            clustering += _clustering(gap) if method == "auto" else ()
            names = summaries[a].model.name, summaries[b].model.name
            findings.tests += [
                Test(name, metric.name, value, df, p_value, *names)
                for name, value, df, p_value in named_tests(gap, tested, level)
            ]
        if metric.name == "accuracy" and method == "classic" and len(summaries) > 2:
            findings.tests += _cochran_q(summaries)
    return findings


def _clustering(statistic: Statistic, limits: Interval | None = None) -> list[Clustering]:
    """`limits` are given for one model, and not for a difference."""
    if statistic.design.n_groups is None or not statistic.has_influence:
        return []
    influence, value, form = statistic.influence(), statistic.value, statistic.form()
    if influence.groups is None or len(value) > 1 or not np.isfinite(value[0]):
        return []
    scale = form.first.value if isinstance(form, Difference) else value
    if min(influence.row_variance[0], influence.groups.variance[0]) <= NO_VARIANCE * scale[0] ** 2:
        return []
    effect, swing = float((influence.variance() / influence.row_variance)[0]), 0.0
    if limits is not None:
        fall, rise, strata, *_ = statistic.worst_case()
        of_margin = known(np.array([fall / (limits.low - value), rise / (limits.high - value)]))
        swing = float((of_margin * strata.group_rows).max())
    return [Clustering(effect, float(influence.groups.carrying[0]), swing)]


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
