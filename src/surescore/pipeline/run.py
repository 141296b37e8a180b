"""The path from checked columns to a report, which every verb on rows takes."""

from collections.abc import Sequence

import numpy as np

from surescore.data.dataset import Dataset, Rows
from surescore.data.proxy import labelled_rows
from surescore.data.take import require_in_memory
from surescore.inference.anytime import look_at
from surescore.messages import Note, option
from surescore.metrics.function_metric import FunctionMetric
from surescore.metrics.metric import Metric
from surescore.metrics.prevalence import at_prevalence
from surescore.pipeline.best import leaders, metrics_to_pick_by
from surescore.pipeline.checks import baseline_index, check_groups
from surescore.pipeline.curves import SMALL, curves
from surescore.pipeline.diagnostics.context import DiagnosticContext
from surescore.pipeline.diagnostics.decisions import (
    calibration_remark,
    calibration_tests,
    decision_diagnostics,
    threshold_remark,
)
from surescore.pipeline.diagnostics.groups import group_diagnostics
from surescore.pipeline.diagnostics.sample import diagnostics, has_rare_positives
from surescore.pipeline.diagnostics.scores import score_diagnostics, two_score_diagnostics
from surescore.pipeline.diagnostics.top import top_diagnostics
from surescore.pipeline.estimation.estimates import pairs_to_test
from surescore.pipeline.estimation.folds import Splitting
from surescore.pipeline.estimation.measurement import Measured, Measurement
from surescore.pipeline.grades.account import add_account
from surescore.pipeline.grades.choice import grade_metrics
from surescore.pipeline.grades.measurement import GradeMeasurement
from surescore.pipeline.metric_choice import choose_metrics, preset
from surescore.pipeline.options import Options
from surescore.pipeline.premises import with_premises
from surescore.pipeline.proxy.account import add_proxy, check_labelled
from surescore.pipeline.proxy.measurement import GradesWithProxy, WithProxy
from surescore.pipeline.reporting.draft import Draft
from surescore.pipeline.reporting.entries import Names
from surescore.pipeline.reporting.gate import check_rules_apply, check_rules_fit
from surescore.pipeline.residuals import bias_remark, residuals
from surescore.pipeline.runs import OverRuns, add_runs, of_each_run
from surescore.pipeline.slices.breakdown import Breakdown, Sliced, check_slices_suit
from surescore.pipeline.slices.search import Search
from surescore.pipeline.thresholds.decide import Decided, decide
from surescore.pipeline.thresholds.tuning import Goal
from surescore.results import Confusion
from surescore.results.schema import Data
from surescore.statistics.statistic import Lazy, Part, once
from surescore.summaries.design import describe
from surescore.summaries.model import Summaries


@np.errstate(all="ignore")
def assess(dataset: Dataset, options: Options, splitting: Splitting | None = None) -> Draft:
    dataset = with_premises(dataset, options)
    check_groups(dataset.rows)
    _check_needs_of_rows(dataset.rows, options)
    models = dataset.model_names
    baseline = baseline_index(options.baseline, models)
    check_rules_apply(options.rules, len(models), baseline)
    if options.derived or options.rules or options.reference:
        check_slices_suit(options, dataset.slicings)
    decided = decide(dataset, options.threshold, options.random_state)
    metrics, shown = _metrics(dataset, decided, options)
    decided = decided.by_recipe()
    dataset, has_runs = decided.dataset, decided.dataset.models[0].runs is not None

    kind = GradeMeasurement if dataset.target == "grades" else Measurement
    kind = OverRuns if has_runs else kind
    if has_proxy := dataset.labelled is not None:
        check_labelled(dataset)
        kind = GradesWithProxy if dataset.target == "grades" else WithProxy
    measured = [at_prevalence(metric, dataset.prevalence) for metric in metrics]
    measurement = kind(measured, pairs_to_test(len(models), baseline), options.effort, splitting)
    picked_by = metrics_to_pick_by(measured, dataset, options)
    whole = measurement.on(dataset, decided.cross_fitted)
    data = _counted(dataset, whole)
    names = Names(models, dataset.classes, data.get("class_rows", ()), dataset.positive is None)
    sliced = _sliced(decided, measurement, whole, names)
    data |= sliced.data

    context = DiagnosticContext(labelled_rows(dataset), whole.summaries, metrics, whole.findings)
    context = of_each_run(context, measurement) if has_runs else context
    draft = Draft(
        options=options,
        findings=whole.findings,
        metrics=measured,
        names=names,
        data=data,
        baseline=baseline,
        settings={"paired": dataset.paired if len(models) > 1 else None, **options.described},
        diagnostics=_deferred(dataset, lambda: _diagnose(context, decided, sliced)),
        leaders=dict(leaders(picked_by, decided, measurement, whole, names)),
        sliced=sliced.entries,
        strict=sliced.strict,
        paths=dataset.paths,
        look=look_at(whole.summaries[0].design, options.anytime),
    )
    if dataset.target == "grades":
        add_account(draft, context)
    elif dataset.target == "numbers":
        data["slices"], draft.settings["shown"] = data.get("slices", []), shown
        draft.remark = bias_remark(context)
        is_small = options.curves is None and len(dataset.rows.truth) <= SMALL
        if not has_runs and (_keeps_curves(options) or is_small):
            data["residuals"] = {s.model.name: residuals(s.errors) for s in whole.summaries}
    else:
        data |= {"slices": data.get("slices", []), "tuning_rows": decided.tuning_rows}
        draft.settings |= {"shown": shown, **decided.settings()}
        _add_classification(draft, context, decided.goal)
    if has_runs:
        add_runs(draft, dataset)
    if has_proxy:
        add_proxy(draft, dataset)
    return draft


def _sliced(decided: Decided, measurement: Measurement, whole: Measured, names: Names) -> Sliced:
    dataset, sliced = decided.dataset, Sliced()
    datasets = [dataset, decided.cross_fitted] if decided.cross_fitted else [dataset]
    search = Search(datasets[-1], measurement, whole, names) if dataset.searched else None
    if dataset.slicings:
        sliced = Breakdown(datasets, measurement, whole, names).sliced()
    if search:
        search.add_to(sliced)
    return sliced


def _deferred(dataset: Dataset, find: Lazy[Part]) -> Lazy[Part]:
    """Worked out when it is wanted if the rows will still be the same then, and else now."""
    if dataset.is_copy:
        return once(find)
    found = find()
    return lambda: found


@np.errstate(all="ignore")
def _diagnose(context: DiagnosticContext, decided: Decided, sliced: Sliced) -> list[Note]:
    return [
        *score_diagnostics(context),
        *two_score_diagnostics(context),
        *decision_diagnostics(context, decided.goal),
        *sliced.notes,
        *context.dataset.notes,
        *diagnostics(context),
        *group_diagnostics(context),
        *top_diagnostics(context),
        *decided.notes,
    ]


def _metrics(
    given: Dataset, decided: Decided, options: Options
) -> tuple[list[Metric], dict[str, str]]:
    """Those asked for and those that rules and the threshold need, with their spellings."""
    if given.target == "grades":
        return grade_metrics(given, options), {}
    dataset, goal = decided.dataset, decided.goal
    needed = [*(rule.metric for rule in options.rules), *(goal.metric_names if goal else ())]
    needed += ["cost"] * (dataset.rows.costs is not None)
    metrics, shown = choose_metrics(options.metrics, needed, given, dataset.models)
    check_rules_fit(options.rules, metrics)
    _try_functions(metrics, dataset)
    return metrics, shown


def _keeps_curves(options: Options) -> bool | None:
    """None if only where they cost nothing."""
    if options.curves is None and (options.metrics is None or any(map(preset, options.metrics))):
        return True
    return options.curves


def _add_classification(draft: Draft, context: DiagnosticContext, goal: Goal | None) -> None:
    """Add what only classes and sets have: confusion matrices, curves and calibration."""
    (dataset, _, metrics, findings), summaries = context, context.as_reported
    options, level = draft.options, draft.look.level(draft.options.level)
    if dataset.models[0].recipe is None:  # These belong to a single run.
        draft.curves = curves(dataset, summaries, metrics, level, _keeps_curves(options))
        if dataset.target in ("classes", "distributions"):
            draft.confusions = _deferred(dataset, lambda: _confusions(dataset, summaries))
        findings.tests += calibration_tests(context)
    if metrics[0].name == "roc_auc" and has_rare_positives(summaries[0].design, dataset.positive):
        draft.also_tell = ["average_precision"]
    remarks = threshold_remark(context, goal), calibration_remark(context)
    draft.remark = " ".join(filter(None, remarks))


def _check_needs_of_rows(rows: Rows, options: Options) -> None:
    if not rows.partitioned:
        return
    if any(map(callable, options.metrics or ())):
        require_in_memory(rows, "A function of your own", " Every built-in metric works in parts.")
    if options.effort.method == "bootstrap":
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


def _counted(dataset: Dataset, whole: Measured) -> Data:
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
        class_rows = whole.summaries[0].class_rows()
        if len(class_rows) < len(dataset.classes):
            data["all_labels"] = len(dataset.classes)
        data |= {
            "labels": list(dataset.classes[: len(class_rows)]),
            "pos_label": None if dataset.positive is None else dataset.classes[dataset.positive],
            "class_rows": class_rows,
            "multi_label": dataset.target == "sets",
            "scale": {each.name: each.scale for each in dataset.models if each.is_scored},
        }
    if dataset.is_shares:
        data |= {"shares": True, "rows": None, "class_rows": (), "weighted": False}
    if folds := whole.folds:
        data |= {
            "folds": round(folds.per_repeat),
            "repeats": folds.repeats,
            "fold_values": folds.values,
        }
    return {**data, "audit": dataset.audit} if dataset.audit else data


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
