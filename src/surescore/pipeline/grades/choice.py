"""Which metrics of grades to work out."""

from dataclasses import replace

from surescore.data.dataset import Dataset
from surescore.errors import InputError
from surescore.messages import option
from surescore.metrics.mean_metric import MEAN, GradeMetric, find_for_grades
from surescore.metrics.metric import Metric
from surescore.names import main_name
from surescore.pipeline.checks import check_groups
from surescore.pipeline.grades.samples import samples_of
from surescore.pipeline.options import Options
from surescore.pipeline.reporting.gate import check_rules_fit


def named_metrics(options: Options) -> list[GradeMetric]:
    """Those asked for and those that rules name. They are known before any row is read."""
    wanted = [*(options.metrics or [MEAN.name]), *(rule.metric for rule in options.rules)]
    if any(map(callable, wanted)):
        raise InputError(
            f"Grades take no function in {option('metrics')}. Work out its number for each row, "
            f"and pass that as {option('values')}."
        )
    return [find_for_grades(name) for name in dict.fromkeys(map(main_name, wanted))]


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
    if options.better is not None:
        metrics = [
            replace(m, better="higher" if options.better == "higher" else "lower") for m in metrics
        ]
    check_rules_fit(options.rules, metrics)
    return metrics
