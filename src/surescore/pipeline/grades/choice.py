"""Which metrics of grades to work out."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

from surescore.data.columns import changed
from surescore.data.dataset import Dataset
from surescore.errors import InputError
from surescore.messages import option
from surescore.metrics.mean_metric import MEAN, WIN_RATE, GradeMetric, find_for_grades
from surescore.metrics.metric import Better, Metric
from surescore.names import main_name
from surescore.pipeline.checks import check_groups
from surescore.pipeline.grades.samples import samples_of
from surescore.pipeline.options import Options
from surescore.pipeline.reporting.gate import Requirement, check_rules_fit


def named_metrics(options: Options) -> list[GradeMetric]:
    """Those asked for and those that rules name. They are known before any row is read."""
    wanted = [*(options.metrics or [MEAN.name]), *(rule.metric for rule in options.rules)]
    if any(map(callable, wanted)):
        raise InputError(
            f"Grades take no function in {option('metrics')}. Work out its number for each row, "
            f"and pass that as {option('values')}."
        )
    if nested := [kind for kind, name in options.derived if main_name(name) == WIN_RATE.name]:
        raise InputError(
            f"A win rate has no {nested[0]}(), which is for one model's values. With "
            f"{option('by')} it is given for each slice."
        )
    named = [find_for_grades(name) for name in dict.fromkeys(map(main_name, wanted))]
    # Tables and plots start from the models' own values, which a win rate lacks.
    own = [metric for metric in named if not metric.of_pairs] or [MEAN]
    return [*own, *(metric for metric in named if metric.of_pairs)]


def with_pair_rules(rules: Sequence[Requirement]) -> list[Requirement]:
    """A rule on the win rate judges each model against the baseline, as diff() does."""
    for rule in rules:
        if rule.of_difference and main_name(rule.metric) == WIN_RATE.name:
            raise InputError(
                f"The rule {rule.text!r} needs no diff(): a win rate is already about two models. "
                "Write it as in 'win_rate>=0.5'."
            )
    return [
        rule._replace(of_difference=True) if main_name(rule.metric) == WIN_RATE.name else rule
        for rule in rules
    ]


def grade_metrics(dataset: Dataset, options: Options) -> list[Metric]:
    """The named metrics on the grades' own scale, once the rules and the rows suit them."""
    for sample in samples_of(dataset):
        rows = sample.rows
        if (len(rows.truth) if rows.count is None else rows.count.sum()) < 2:
            raise InputError(
                f"{sample.models[0].name!r} has one row, which says nothing of spread. Give at "
                "least two."
            )
        check_groups(rows)
    metrics: list[Metric] = [*named_metrics(options)]
    if metrics[-1].of_pairs and len(dataset.models) < 2:
        raise InputError(
            f"win_rate needs two models, and there is only {dataset.models[0].name!r}. Name "
            f"another in {option('values')}. For a column of wins and losses, ask for its mean."
        )
    if options.better is not None:
        better: Better = "higher" if options.better == "higher" else "lower"
        metrics = [replace(each, better="higher" if each.of_pairs else better) for each in metrics]
    check_rules_fit(options.rules, metrics)  # Before the bounds, which may only be assumed.
    bounds = dataset.models[0].bounds
    return [changed(m, bounds=bounds) if bounds and m.bounds[0] == -inf else m for m in metrics]
