"""What is the mean of a number for each row, and whose is higher?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from surescore.data.dataset import Model, Numbers
from surescore.errors import InputError
from surescore.inputs import read_numbers
from surescore.messages import joined
from surescore.metrics.mean_metric import MEAN
from surescore.metrics.metric import Metric
from surescore.pipeline import checks
from surescore.pipeline.diagnostics.sample import sample_diagnostics
from surescore.pipeline.estimation.closed_form import summarise
from surescore.pipeline.estimation.estimates import pairs_to_test
from surescore.pipeline.estimation.measurement import on_test_set
from surescore.pipeline.estimation.unpaired import on_separate_samples
from surescore.pipeline.options import Options
from surescore.pipeline.reporting.draft import Draft
from surescore.pipeline.reporting.entries import Names
from surescore.pipeline.reporting.gate import check_rules_apply
from surescore.pipeline.run import check_groups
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
    asked = Options.checked("means", level, method, resamples, random_state, require)
    checks.checked_choice("method", method, ("auto", "classic", "bootstrap"))
    metric = MEAN
    if better is not None:
        direction = checks.checked_choice("better", better, ("higher", "lower"))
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
def _draft(numbers: Numbers, metric: Metric, asked: Options, named: Any, paired: bool) -> Draft:
    names = list(numbers.columns)
    baseline = checks.baseline_index(named, names)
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
        findings = on_separate_samples(summaries, metric, pairs, asked)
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
            *dict.fromkeys(n for each in designs for n in sample_diagnostics(each)),
        ],
        paths=numbers.paths,
        remark=_on_spread(spreads),
    )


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
