"""The path from checked columns to a report, which evaluate, compare and cross_validate share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from surescore.analyses.bootstrap import bootstrap
from surescore.analyses.cautions import Subject, cautions, has_rare_positives
from surescore.analyses.choice import choose_metrics
from surescore.analyses.closed_form import closed_form, summarise
from surescore.analyses.curves import curves
from surescore.analyses.decisions import decided
from surescore.analyses.entries import Names
from surescore.analyses.folds import Folds, Splitting
from surescore.analyses.options import baseline_index
from surescore.analyses.question import Asked, Findings, pairs_to_test
from surescore.analyses.reporting import Draft
from surescore.analyses.rules import check_rules_apply
from surescore.columns import Dataset, Rows
from surescore.errors import InputError
from surescore.messages import option
from surescore.metrics.function_metric import FunctionMetric
from surescore.metrics.metric import Metric
from surescore.results import Confusion
from surescore.summaries.design import Design
from surescore.summaries.model import Summaries


@np.errstate(all="ignore")
def assess(
    dataset: Dataset,
    asked: Asked,
    metrics: Any,
    threshold: Any,
    baseline: Any = None,
    splitting: Splitting | None = None,
) -> Draft:
    check_groups(dataset.rows)
    models, threshold = decided(dataset, threshold)
    names = [model.name for model in models]
    baseline = baseline_index(baseline, names)
    check_rules_apply(asked.rules, len(models), baseline)
    chosen, shown = choose_metrics(metrics, [rule.metric for rule in asked.rules], dataset, models)
    pairs = pairs_to_test(len(models), baseline)

    folds = None if dataset.fold is None else Folds(dataset, models, splitting)
    if folds:
        summaries = folds.first_repeat(chosen)
    else:
        keep = bool(pairs) and asked.method != "bootstrap"
        summaries = summarise(dataset.rows, models, dataset.positive, chosen, paired=keep)
    _try_functions(chosen, summaries)
    if folds:
        findings = folds.findings(summaries, chosen, pairs, asked)
    else:
        findings = on_test_set(summaries, chosen, pairs, asked)

    design = summaries[0].design
    data = _counted(dataset, design)
    if folds:
        data |= {"folds": round(folds.per_repeat), "repeats": folds.repeats}
        data["fold_values"] = folds.values
    rare = has_rare_positives(design, dataset.positive) and chosen[0].name == "roc_auc"
    return Draft(
        asked=asked,
        findings=findings,
        metrics=chosen,
        names=Names(names, dataset.classes, data["class_rows"], dataset.positive is None),
        data=data,
        baseline=baseline,
        settings={
            "shown": shown,
            "threshold": threshold,
            "thresholds": {m.name: m.threshold for m in models if m.threshold is not None},
            "paired": True if pairs else None,
        },
        notes=[*dataset.notes, *cautions(Subject(dataset, summaries, chosen, findings))],
        confusions=[
            _confusion(dataset, each) for each in summaries if each.model.predicted is not None
        ],
        curves=curves(dataset, summaries, chosen, asked.level, True if metrics is None else None),
        paths=dataset.paths,
        also_tell=["average_precision"] if rare else [],
    )


def check_groups(rows: Rows) -> None:
    if rows.group is not None and rows.n_groups == 1:
        raise InputError(
            f"Every row is in the same group, and one group says nothing of how groups vary. Check "
            f"the column given as {option('groups')}, or leave it out if the rows are independent."
        )


def on_test_set(
    summaries: Sequence[Summaries],
    metrics: Sequence[Metric],
    pairs: Sequence[tuple[int, int]],
    asked: Asked,
) -> Findings:
    everything = asked.method == "bootstrap"
    resampled = [each for each in metrics if everything or isinstance(each, FunctionMetric)]
    others = [each for each in metrics if not (everything or isinstance(each, FunctionMetric))]
    findings = closed_form(summaries, others, pairs, asked.method, asked.level)
    if resampled:
        drawn = bootstrap(summaries, resampled, pairs, asked)
        findings.figures |= drawn.figures
        findings.notes += drawn.notes
    return findings


def _try_functions(metrics: Sequence[Metric], summaries: Sequence[Summaries]) -> None:
    """A function that fails on all the rows is a mistake, not an undefined value."""
    for metric in metrics:
        for model in summaries if isinstance(metric, FunctionMetric) else ():
            assert isinstance(metric, FunctionMetric)
            try:
                metric.call(model)
            except InputError:
                raise
            except Exception as error:
                given = "predicted labels" if metric.needs == "labels" else "scores"
                raise InputError(
                    f"The function {metric.name} failed on the true labels and the {given} of "
                    f"{model.model.name!r}: {type(error).__name__}: {error}"
                ) from error


def _counted(dataset: Dataset, design: Design) -> dict[str, Any]:
    groups = dataset.groups_given
    data = {
        "rows": round(design.n),
        "dropped": dataset.dropped,
        "groups": groups,
        "labels": list(dataset.classes),
        "pos_label": None if dataset.positive is None else dataset.classes[dataset.positive],
        "class_rows": [round(rows) for rows in design.classes.rows.tolist()],
        "weighted": dataset.weight_unit is not None,
        "columns": dataset.column_names,
        "scale": {each.name: each.scale for each in dataset.models if each.scores is not None},
    }
    return {**data, "audit": dataset.audit} if dataset.audit else data


def _confusion(dataset: Dataset, summaries: Summaries) -> Confusion:
    table, unit = summaries.table, dataset.weight_unit
    weight = None if unit is None else table.cells.weight * unit
    return Confusion(
        summaries.model.name, dataset.classes, table.true, table.predicted, table.cells.rows, weight
    )
