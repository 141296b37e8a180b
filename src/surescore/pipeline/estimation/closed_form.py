"""Intervals and paired tests from each row's influence, with no random draws."""

from collections.abc import Sequence

import numpy as np

from surescore.data.dataset import Model, Rows
from surescore.engines.memory import run
from surescore.engines.partitioned import is_partitioned
from surescore.inference import paired
from surescore.inference.distributions import Interval
from surescore.inference.paired import TestResult
from surescore.metrics.lines import paired_test
from surescore.metrics.metric import Metric, Reading
from surescore.pipeline.estimation.estimates import Estimates, Findings
from surescore.progress import with_progress
from surescore.results import Test
from surescore.summaries.design import describe
from surescore.summaries.model import Summaries
from surescore.summaries.pairs import Pair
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
    joined = {(a, b): Pair(summaries[a], summaries[b]) for a, b in pairs}
    many = len(pairs) > _MANY_PAIRS and not is_partitioned(summaries[0].rows)
    for metric in with_progress(metrics, len(metrics), "Testing pairs") if many else metrics:
        readings = [metric.read(model) for model in summaries]
        shown = readings[0].shown
        for model, reading in enumerate(readings):
            low, high, name = reading.interval(method, level)
            limits = Interval(low[shown], high[shown], name)
            findings.figures[metric.name, model, None] = Estimates.of(reading, limits)
        for (a, b), pair in joined.items() if metric.has_interval else ():
            first, second = readings[a], readings[b]
            tested = paired_test(first, second, pair, method, level)
            figures = findings.of(metric, a).minus(findings.of(metric, b), *tested)
            findings.figures[metric.name, a, b] = figures
            if isinstance(first, Reading) and first.takes_classic_test(method):
                findings.tests += _named_tests(first, pair, figures, level)
        if metric.name == "accuracy" and method == "classic" and len(summaries) > 2:
            findings.tests += _cochran_q(summaries)
    return findings


def _named_tests(first: Reading, pair: Pair, figures: Estimates, level: float) -> list[Test]:
    """The statistics behind a textbook test, for those who must quote them."""
    tested = figures.limits
    assert isinstance(tested, TestResult)
    found: list[tuple[str, float, float | None, float]]
    if len(figures.value) > 1 or np.isnan(figures.value[0]):
        return []
    if discordant := first.discordant(pair):
        only_first, only_second, _ = (float(each[first.shown][0]) for each in discordant)
        variants = paired.mcnemar_variants(only_first, only_second).items()
        found = [(name, value, 1 if "chi2" in name else None, p) for name, (value, p) in variants]
    elif tested.method in ("delong", "t"):
        freedom = first.classic_confidence(level).df
        statistic = float((figures.value / tested.error)[0]) if figures.value[0] else 0.0
        name = "paired_t" if tested.method == "t" else tested.method
        found = [(name, statistic, freedom if freedom < np.inf else None, float(tested.p_value[0]))]
    else:
        return []
    names = pair.first.model.name, pair.second.model.name
    return [Test(name, first.metric.name, value, df, p, *names) for name, value, df, p in found]


def _cochran_q(summaries: Sequence[Summaries]) -> list[Test]:
    rows = summaries[0].rows
    if rows.weight is not None or rows.group is not None or rows.truth.ndim == 2:
        return []
    count, by_row, by_model = summaries[0].total_weights, filled(rows, 0.0), []
    for model in summaries:
        right = model.answered(None) == rows.truth
        by_row += right
        by_model.append(count.sum(where=right))
    statistic, p_value = paired.cochran_q(np.array(by_model), float((count * by_row**2).sum()))
    return [Test("cochran_q", "accuracy", statistic, len(summaries) - 1, p_value)]
