"""What is the mean of a number for each row, and whose is higher?"""

from collections.abc import Sequence
from dataclasses import replace
from math import comb
from typing import Any

import numpy as np

from surescore.analyses import options
from surescore.analyses.assessment import check_groups
from surescore.analyses.cautions import sample_cautions
from surescore.analyses.closed_form import summarise
from surescore.analyses.entries import Names
from surescore.analyses.measuring import on_test_set
from surescore.analyses.question import Asked, Findings, pairs_to_test
from surescore.analyses.reporting import Draft
from surescore.analyses.rules import check_rules_apply
from surescore.columns import Model, Numbers
from surescore.errors import InputError
from surescore.inference import paired as tests
from surescore.inference.laws import confidence
from surescore.inference.paired import Tested
from surescore.inputs import read_numbers
from surescore.messages import joined
from surescore.metrics.mean_metric import MEAN, NumberReading
from surescore.metrics.metric import Metric
from surescore.results import Report
from surescore.summaries.model import Summaries

_MUCH_WIDER = 1.5


def means(
    values: Any,
    *,
    data: Any = None,
    paired: bool = True,
    baseline: str | None = None,
    better: str | None = None,
    sample_weight: Any = None,
    groups: Any = None,
    missing: str = "error",
    sheet: str | None = None,
    require: str | Sequence[str] | None = None,
    level: float = 0.95,
    method: str = "auto",
    resamples: int = 2000,
    random_state: int = 0,
) -> Report:
    """What is the mean of any number per row, such as a grade or a latency, and whose is higher?

    The metric is `mean`. The other arguments are those of `compare`.

    >>> report = means({"ann": [9, 2, 10, 10, 4, 10], "bob": [7, 7, 6, 8, 7, 7]})
    >>> report.get("mean", "ann", versus="bob").p_value > 0.05
    True

    Args:
        values: One column, a list of names, a pattern, or a dict of name to column.
        paired: Whether each row holds the columns' numbers for the same case.
        better: "higher" or "lower", if one is.
    """
    asked = Asked.checked("means", level, method, resamples, random_state, require)
    options.checked_choice("method", method, ("auto", "classic", "bootstrap"))
    metric = MEAN
    if better is not None:
        direction = options.checked_choice("better", better, ("higher", "lower"))
        metric = replace(MEAN, better="higher" if direction == "higher" else "lower")
    for rule in asked.rules:
        if rule.metric.lower() != MEAN.name:
            raise InputError(f"The rule {rule.text!r} must be about mean or diff(mean).")
    numbers = read_numbers(
        values,
        data=data,
        paired=paired,
        sample_weight=sample_weight,
        groups=groups,
        missing=missing,
        sheet=sheet,
    )
    return _draft(numbers, metric, asked, baseline, bool(paired)).report()


@np.errstate(all="ignore")
def _draft(numbers: Numbers, metric: Metric, asked: Asked, named: Any, paired: bool) -> Draft:
    names = list(numbers.columns)
    baseline = options.baseline_index(named, names)
    check_rules_apply(asked.rules, len(names), baseline)
    pairs = pairs_to_test(len(names), baseline)
    summaries: list[Summaries] = []
    for name, (column, rows) in numbers.columns.items():
        if len(column) < 2:
            raise InputError(
                f"{name!r} has one row, which says nothing of spread. Give at least two."
            )
        check_groups(rows)
        summaries += summarise(rows, [Model(name, scores=column)], None, [metric], paired=paired)
    if paired:
        findings = on_test_set(summaries, [metric], pairs, asked)
    else:
        findings = _unpaired(summaries, metric, pairs, asked)
    designs = [each.design for each in summaries[: 1 if paired else None]]
    spreads = {each.model.name: _deviation(each) for each in summaries}
    return Draft(
        asked=asked,
        findings=findings,
        metrics=[metric],
        names=Names(names),
        data={
            "rows": round(sum(design.n for design in designs)),
            "dropped": numbers.dropped,
            "groups": numbers.groups_given,
            "weighted": numbers.weight_unit is not None,
            "columns": numbers.column_names,
            "sd": spreads,
        },
        baseline=baseline,
        settings={"paired": paired if pairs else None},
        notes=[
            *numbers.notes,
            *dict.fromkeys(n for each in designs for n in sample_cautions(each)),
        ],
        paths=numbers.paths,
        remark=_on_spread(spreads),
    )


def _unpaired(
    summaries: list[Summaries], metric: Metric, pairs: list[tuple[int, int]], asked: Asked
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


def _welch_test(metric: Metric, first: Summaries, second: Summaries, asked: Asked) -> Tested:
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


def _deviation(summaries: Summaries) -> float:
    weight = summaries.rows.weight
    return float(np.sqrt(np.cov(summaries.scores, aweights=weight)))


def _on_spread(spreads: dict[str, float]) -> str:
    widest, steadiest = max(spreads, key=spreads.__getitem__), min(spreads, key=spreads.__getitem__)
    if not spreads[widest] > _MUCH_WIDER * spreads[steadiest]:
        return ""
    return (
        f"From row to row {widest} varies more than {steadiest}: standard deviations "
        f"{joined([f'{spreads[name]:.3g}' for name in (widest, steadiest)])}."
    )
