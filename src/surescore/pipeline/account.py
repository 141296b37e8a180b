"""What a report holds beside its estimates: what was counted, and what its kind of truth adds."""

from collections.abc import Sequence
from dataclasses import replace

from surescore.data.dataset import Dataset
from surescore.metrics.calibration import CalibrationMetric
from surescore.pipeline.curves import SMALL, curves
from surescore.pipeline.diagnostics.context import DiagnosticContext
from surescore.pipeline.diagnostics.decisions import (
    calibration_remark,
    calibration_tests,
    threshold_remark,
)
from surescore.pipeline.diagnostics.sample import has_rare_positives
from surescore.pipeline.estimation.measurement import Measured, Measurement
from surescore.pipeline.grades.account import add_grades
from surescore.pipeline.metric_choice import preset
from surescore.pipeline.options import Options
from surescore.pipeline.reporting.draft import Draft
from surescore.pipeline.reporting.entries import Names, make_entries
from surescore.pipeline.residuals import bias_remark, residuals
from surescore.pipeline.thresholds.decide import Decided
from surescore.results import Confusion, Entry
from surescore.results.schema import Data
from surescore.statistics.statistic import Lazy, Part, once
from surescore.summaries.model import Summaries


def what_was_counted(dataset: Dataset, whole: Measured) -> Data:
    design = whole.summaries[0].design
    data: Data = {
        "target": dataset.target,
        "rows": round(design.n),
        "dropped": dataset.dropped,
        "groups": dataset.groups_given and (design.n_groups or round(design.n)),
        "weighted": dataset.weight_unit is not None,
        "columns": dataset.column_names,
    }
    if dataset.left_out:
        data["left_out"] = dataset.left_out
    if dataset.target not in ("grades", "numbers"):
        class_rows = data["class_rows"] = whole.summaries[0].class_rows()
        if len(class_rows) < len(dataset.classes):
            data["all_labels"] = len(dataset.classes)
        data["labels"] = list(dataset.classes[: len(class_rows)])
        data["pos_label"] = None if dataset.positive is None else dataset.classes[dataset.positive]
        data["multi_label"] = dataset.target == "sets"
        data["scale"] = {each.name: each.scale for each in dataset.models if each.is_scored}
    if dataset.is_shares:
        data |= {"shares": True, "rows": None, "class_rows": (), "weighted": False}
    if folds := whole.folds:
        data["folds"], data["repeats"] = round(folds.per_repeat), folds.repeats
        data["fold_values"] = folds.values
    if dataset.audit:
        data["audit"] = dataset.audit
    return data


def deferred(dataset: Dataset, find: Lazy[Part]) -> Lazy[Part]:
    """Worked out when it is wanted if the rows will still be the same then, and else now."""
    if dataset.is_copy:
        return once(find)
    found = find()
    return lambda: found


def add_for_target(draft: Draft, context: DiagnosticContext, decided: Decided) -> None:
    target = context.dataset.target
    if target == "grades":
        return add_grades(draft, context)
    draft.data.setdefault("slices", [])
    if target == "numbers":
        return _add_numbers(draft, context)
    return _add_classes(draft, context, decided)


def _keeps_curves(options: Options) -> bool | None:
    """None if only where they cost nothing."""
    if options.curves is None and (options.metrics is None or any(map(preset, options.metrics))):
        return True
    return options.curves


def _add_numbers(draft: Draft, context: DiagnosticContext) -> None:
    dataset, keeps = context.dataset, _keeps_curves(draft.options)
    draft.remark = bias_remark(context)
    if dataset.models[0].recipe is None and (
        len(dataset.rows.truth) <= SMALL if keeps is None else keeps
    ):
        draft.data["residuals"] = {s.model.name: residuals(s.errors) for s in context.summaries}


def _add_classes(draft: Draft, context: DiagnosticContext, decided: Decided) -> None:
    """Also for distributions and sets: thresholds, confusion matrices, curves and calibration."""
    (dataset, _, metrics, findings), summaries = context, context.as_reported
    draft.data["tuning_rows"] = decided.tuning_rows
    draft.settings |= decided.settings()
    if dataset.models[0].recipe is None:  # These belong to a single run.
        level = draft.look.level(draft.options.level)
        draft.curves = curves(dataset, summaries, metrics, level, _keeps_curves(draft.options))
        if dataset.target != "sets":
            draft.confusions = deferred(dataset, lambda: _confusions(dataset, summaries))
    if metrics[0].name == "roc_auc" and has_rare_positives(summaries[0].design, dataset.positive):
        draft.also_tell = ["average_precision"]
    if decided.goal:
        draft.remark = threshold_remark(context, decided.goal)
    if dataset.positive is not None and any(isinstance(m, CalibrationMetric) for m in metrics):
        draft.remark = f"{draft.remark} {calibration_remark(context)}".strip()
        findings.tests += calibration_tests(context)


def _confusions(dataset: Dataset, summaries: Sequence[Summaries]) -> list[Confusion]:
    is_weighted = dataset.weight_unit is not None or dataset.prevalence is not None
    return [
        Confusion(
            each.model.name,
            dataset.classes,
            each.table.true,
            each.table.predicted,
            each.table.cells.rows * (not dataset.is_shares),
            each.table.cells.weight * each.rows.unit if is_weighted else None,
        )
        for each in summaries
        if each.model.predicted is not None
    ]


def of_negative_class(dataset: Dataset, measurement: Measurement, names: Names) -> list[Entry]:
    """Two one-hot columns each have values of their own, as the columns of sets do."""
    metrics = [each for each in measurement.metrics if each.per_class and each.has_interval]
    if dataset.positive is None or dataset.rows.n_classes != 2 or dataset.prevalence or not metrics:
        return []
    models = tuple(
        model
        if model.scores is None
        else replace(model, scores=(model.scale == "probability") - model.scores)
        for model in dataset.models
    )
    turned = replace(dataset, models=models, positive=1 - dataset.positive)
    findings, level = (
        replace(measurement, metrics=metrics).on(turned).findings,
        measurement.options.level,
    )
    return make_entries(findings, metrics, measurement.pairs, names._replace(labelled=True), level)
