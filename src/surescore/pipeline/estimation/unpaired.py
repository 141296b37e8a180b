"""Estimates from separate samples, and the differences between them."""

from math import comb

import numpy as np

from surescore.inference import paired as tests
from surescore.inference.distributions import confidence
from surescore.inference.paired import TestResult
from surescore.metrics.mean_metric import NumberReading
from surescore.metrics.metric import Metric
from surescore.pipeline.estimation.estimates import Findings
from surescore.pipeline.estimation.measurement import on_test_set
from surescore.pipeline.options import Options
from surescore.summaries.model import Summaries


def on_separate_samples(
    summaries: list[Summaries], metric: Metric, pairs: list[tuple[int, int]], asked: Options
) -> Findings:
    findings = Findings()
    for model, each in enumerate(summaries):
        findings.figures[metric.name, model, None] = on_test_set([each], [metric], (), asked).of(
            metric, 0
        )
    for a, b in pairs:
        first, second = findings.of(metric, a), findings.of(metric, b)
        if asked.method == "bootstrap":
            tested = tests.unpaired_test(
                first.value, first.limits, second.value, second.limits, asked.level
            )
        else:
            tested = _welch_test(metric, summaries[a], summaries[b], asked)
        if asked.method != "classic":
            # No test can be surer than the rarest way of dealing the rows, or groups, in two.
            sizes = [
                round(each.design.n_groups or each.design.n)
                for each in (summaries[a], summaries[b])
            ]
            least = 2 / comb(sum(sizes), min(*sizes, 50))
            tested = tests.with_p_at_least(tested, least, asked.level)
        difference = first.minus(second, first.value - second.value, tested)
        findings.figures[metric.name, a, b] = difference._replace(n=first.n + second.n)
    return findings


def _welch_test(metric: Metric, first: Summaries, second: Summaries, asked: Options) -> TestResult:
    classic = asked.method == "classic"
    values, parts, steps = [], [], []
    for summaries in first, second:
        reading = metric.read(summaries)
        assert isinstance(reading, NumberReading)
        influence, recipe = reading.find_influence(classic), reading.recipe()
        variance = influence.classic_variance() if classic else influence.variance()
        values.append(reading.value)
        parts.append((float(variance[0]), reading.classic_confidence(asked.level).df))
        steps += [-recipe.down, recipe.up]
    value, variance = values[0] - values[1], np.array([parts[0][0] + parts[1][0]])
    sure = confidence(asked.level, tests.welch_df(*parts))
    if classic:
        return tests.normal_test(value, variance, sure, "welch")
    step = 0.6 * np.max(steps, axis=0)
    return tests.one_more_row_test(value, variance, -step, step, 0.0, sure)
