"""Estimates from separate samples, and the differences between them."""

from surescore.inference.differences import square_and_add
from surescore.inference.unpaired import at_least_permutation_test, welch_test
from surescore.metrics.metric import Metric
from surescore.pipeline.estimation.estimates import Findings
from surescore.pipeline.estimation.measurement import on_test_set
from surescore.pipeline.options import Options
from surescore.summaries.model import Summaries


def on_separate_samples(
    summaries: list[Summaries], metric: Metric, pairs: list[tuple[int, int]], options: Options
) -> Findings:
    findings = Findings()
    for model, each in enumerate(summaries):
        findings.figures[metric.name, model, None] = on_test_set([each], [metric], (), options).of(
            metric, 0
        )
    for a, b in pairs:
        first, second = findings.of(metric, a), findings.of(metric, b)
        if options.method == "bootstrap":
            tested = square_and_add(
                first.value, first.limits, second.value, second.limits, options.level
            )
        else:
            both = metric.compute(summaries[a]), metric.compute(summaries[b])
            tested = welch_test(*both, options.method == "classic", options.level)
        if options.method != "classic":
            designs = summaries[a].design, summaries[b].design
            tested = at_least_permutation_test(tested, *designs, options.level)
        difference = first.minus(second, first.value - second.value, tested)
        findings.figures[metric.name, a, b] = difference._replace(n=first.n + second.n)
    return findings
