"""Notes on constraints that the data cannot show to be met, and on miscalibrated risks."""

from collections.abc import Iterator

import numpy as np

from surescore.inference.differences import two_sided_p
from surescore.messages import Note, joined, option
from surescore.metrics.calibration import CalibrationMetric
from surescore.pipeline.diagnostics.context import DiagnosticContext
from surescore.pipeline.thresholds.tuning import Goal
from surescore.render import digits
from surescore.render.contents import MISCALIBRATED
from surescore.results import Test
from surescore.statistics.scores.calibration import spiegelhalter

_SATURATED = 36


def decision_diagnostics(context: DiagnosticContext, goal: Goal | None) -> Iterator[Note]:
    yield from _on_scale(context)
    constraint = goal and goal.constraint
    if not constraint:
        return
    unshown, missed = [], []
    for model, summaries in enumerate(context.summaries):
        limits = context.findings.of(constraint.metric, model).limits
        worst, best = (limits.low, limits.high)[:: 1 if constraint.comparison == ">=" else -1]
        of_model = f" for {summaries.model.name}" * (len(context.summaries) > 1)
        if summaries.model.threshold in (None, np.inf) or constraint.meets(worst)[0]:
            continue
        if constraint.meets(best)[0]:
            unshown.append(digits.number(float(worst[0]), 2) + of_model)
        else:
            missed.append(digits.number(float(best[0]), 2) + of_model)
    if missed:
        text = (
            f"On the rows that judge it, {constraint} is not met: at best it is {joined(missed)}."
        )
        yield Note("floor_missed", f"{text} Check that the rows that chose it are like them.")
    if unshown:
        side = "low" if constraint.comparison == ">=" else "high"
        yield Note(
            "floor_not_shown",
            f"The data cannot show that {constraint} is met: it could be as {side} as "
            f"{joined(unshown)}. Set a stricter floor than you need, or judge on more rows.",
        )


def _on_scale(context: DiagnosticContext) -> Iterator[Note]:
    models = [each.model for each in context.summaries if each.model.threshold is not None]
    if any(each.scale == "probability" and 1 < (each.threshold or 0) < np.inf for each in models):
        text = "The threshold is above 1, so no probability reaches it. For 50% give 0.5."
        yield Note("threshold_out_of_reach", text)
    if not (logits := [each for each in models if each.scale == "logit"]):
        return
    highest = [each.scores.max() for each in logits if each.scores is not None]
    highest += [each.sums.highest_logit for each in logits if each.sums]
    if any(each > _SATURATED for each in highest):
        yield Note(
            "saturated_logits",
            f"Logits over {_SATURATED} are all the probability 1, so no threshold or curve tells "
            f"them apart. If they are only scores, leave out {option('logits')}.",
        )


def threshold_remark(context: DiagnosticContext, goal: Goal) -> str:
    models = [each.model for each in context.summaries if each.model.threshold is not None]
    chosen = [
        repr(each.own_scale(each.threshold))
        + " (nothing is flagged)" * (each.threshold == np.inf)
        + f" for {each.name}" * (len(context.summaries) > 1)
        for each in models
    ]
    return f"The threshold {'for' if goal.constraint else 'by'} {goal} is {joined(chosen)}."


def calibration_remark(context: DiagnosticContext) -> str:
    faults: dict[str, dict[str, None]] = {}
    for metric in context.metrics:
        if isinstance(metric, CalibrationMetric) and metric.name in MISCALIBRATED:
            for model, summaries in enumerate(context.summaries):
                limits = context.findings.of(metric, model).limits
                if limits.high[0] < metric.ideal or limits.low[0] > metric.ideal:
                    fault = MISCALIBRATED[metric.name][bool(limits.low[0] > metric.ideal)]
                    faults.setdefault(fault, {})[summaries.model.name] = None
    several = len(context.summaries) > 1
    return " ".join(
        f"The risks{f' of {joined(list(models))}' * several} are {fault}."
        for fault, models in faults.items()
    )


def calibration_tests(context: DiagnosticContext) -> list[Test]:
    """Spiegelhalter's, which holds only for one run on plain rows."""
    dataset, rows = context.dataset, context.dataset.rows
    unusual = rows.weight, rows.group, dataset.fold, dataset.prevalence, dataset.models[0].recipe
    if rows.n_classes != 2 or any(each is not None for each in unusual):
        return []
    statistics = {each.model.name: spiegelhalter(each) for each in context.summaries}
    return [
        Test("spiegelhalter", "brier", z, None, float(two_sided_p(np.array(z), np.inf)), name)
        for name, z in statistics.items()
    ]
