"""The path from checked columns to a report, which evaluate, compare and cross_validate share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from surescore.data.dataset import Dataset, Rows
from surescore.data.take import require_in_memory
from surescore.engines.partitioned import is_partitioned
from surescore.errors import InputError
from surescore.messages import option
from surescore.metrics.function_metric import FunctionMetric
from surescore.metrics.metric import Metric
from surescore.pipeline.checks import baseline_index
from surescore.pipeline.curves import curves
from surescore.pipeline.diagnostics.context import DiagnosticContext
from surescore.pipeline.diagnostics.decisions import (
    calibration_remark,
    calibration_tests,
    decision_diagnostics,
    threshold_remark,
)
from surescore.pipeline.diagnostics.sample import diagnostics, has_rare_positives
from surescore.pipeline.estimation.estimates import pairs_to_test
from surescore.pipeline.estimation.folds import Splitting
from surescore.pipeline.estimation.measurement import Measured, Measurement
from surescore.pipeline.metric_choice import choose_metrics, listed_metrics, preset
from surescore.pipeline.options import Options
from surescore.pipeline.reporting.draft import Draft
from surescore.pipeline.reporting.entries import Names
from surescore.pipeline.reporting.gate import check_rules_apply, check_rules_fit
from surescore.pipeline.slices.flags import Sliced, measure_slices
from surescore.pipeline.thresholds.decide import decide
from surescore.results import Confusion
from surescore.summaries.design import describe
from surescore.summaries.model import Summaries


@np.errstate(all="ignore")
def assess(
    dataset: Dataset,
    asked: Options,
    *,
    metrics: Any,
    threshold: Any,
    keep_curves: bool | None,
    baseline: Any = None,
    splitting: Splitting | None = None,
) -> Draft:
    check_groups(dataset.rows)
    _check_needs_of_rows(dataset.rows, asked, metrics)
    models = [model.name for model in dataset.models]
    baseline = baseline_index(baseline, models)
    check_rules_apply(asked.rules, len(models), baseline)
    given, decided = dataset, decide(dataset, threshold, asked.random_state)
    dataset, goal = decided.dataset, decided.goal
    needed = [*(rule.metric for rule in asked.rules), *(goal.metric_names if goal else ())]
    needed += ["cost"] * (dataset.rows.costs is not None)
    chosen, shown = choose_metrics(metrics, needed, given, dataset.models)
    check_rules_fit(asked.rules, chosen)
    _try_functions(chosen, dataset)

    measurement = Measurement(chosen, pairs_to_test(len(models), baseline), asked, splitting)
    whole = measurement.on(dataset, decided.cross_fitted)
    findings, summaries, _ = whole
    data = _counted(dataset, whole)
    names = Names(models, dataset.classes, data["class_rows"], dataset.positive is None)
    sliced = measure_slices(decided, measurement, whole, names) if dataset.slicings else Sliced()
    data |= {"slices": sliced.records, "tuning_rows": decided.tuning_rows}

    subject = DiagnosticContext(dataset, summaries, chosen, findings)
    findings.tests += calibration_tests(subject)
    notes = [*decision_diagnostics(subject, goal), *sliced.notes, *dataset.notes]
    rare = has_rare_positives(summaries[0].design, dataset.positive) and chosen[0].name == "roc_auc"
    if keep_curves is None and (metrics is None or any(map(preset, listed_metrics(metrics)))):
        keep_curves = True
    return Draft(
        asked=asked,
        findings=findings,
        metrics=chosen,
        names=names,
        data=data,
        baseline=baseline,
        settings={
            "shown": shown,
            "paired": True if len(models) > 1 else None,
            **decided.settings(),
        },
        notes=[*notes, *diagnostics(subject), *decided.notes],
        sliced=sliced.entries,
        confusions=[] if dataset.multi_label else _confusions(dataset, summaries),
        curves=curves(dataset, summaries, chosen, asked.level, keep_curves),
        paths=dataset.paths,
        also_tell=["average_precision"] if rare else [],
        remark=" ".join(
            filter(None, [threshold_remark(subject, goal), calibration_remark(subject)])
        ),
    )


def check_groups(rows: Rows) -> None:
    if rows.group is not None and rows.n_groups == 1:
        raise InputError(
            f"Every row is in the same group, and one group says nothing of how groups vary. Check "
            f"the column given as {option('groups')}, or leave it out if the rows are independent."
        )


def _check_needs_of_rows(rows: Rows, asked: Options, metrics: Any) -> None:
    if not is_partitioned(rows):
        return
    if metrics is not None and any(map(callable, listed_metrics(metrics))):
        require_in_memory(rows, "A function of your own", " Every built-in metric works in parts.")
    if asked.method == "bootstrap":
        instead = f" Or leave out {option('method')}: the default intervals need no resamples."
        require_in_memory(rows, "The bootstrap", instead)


def _try_functions(metrics: Sequence[Metric], dataset: Dataset) -> None:
    """A function that fails on all the rows is a mistake, not an undefined value."""
    for metric in metrics:
        if isinstance(metric, FunctionMetric):
            for model in dataset.models:
                metric.check(
                    Summaries(dataset.rows, describe(dataset.rows), model, dataset.positive)
                )


def _counted(dataset: Dataset, whole: Measured) -> dict[str, Any]:
    design = whole.summaries[0].design
    data: dict[str, Any] = {
        "rows": round(design.n),
        "dropped": dataset.dropped,
        "groups": dataset.groups_given and (design.n_groups or round(design.n)),
        "labels": list(dataset.classes),
        "pos_label": None if dataset.positive is None else dataset.classes[dataset.positive],
        "class_rows": whole.summaries[0].class_rows(),
        "multi_label": dataset.multi_label,
        "weighted": dataset.weight_unit is not None,
        "columns": dataset.column_names,
        "scale": {each.name: each.scale for each in dataset.models if each.scores is not None},
    }
    if folds := whole.folds:
        data |= {
            "folds": round(folds.per_repeat),
            "repeats": folds.repeats,
            "fold_values": folds.values,
        }
    return {**data, "audit": dataset.audit} if dataset.audit else data


def _confusions(dataset: Dataset, summaries: Sequence[Summaries]) -> list[Confusion]:
    unit = dataset.weight_unit
    return [
        Confusion(
            each.model.name,
            dataset.classes,
            each.table.true,
            each.table.predicted,
            each.table.cells.rows,
            None if unit is None else each.table.cells.weight * unit,
        )
        for each in summaries
        if each.model.predicted is not None
    ]
