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
from surescore.pipeline.account import add_for_target, deferred, of_negative_class, what_was_counted
from surescore.pipeline.best import leaders, metrics_to_pick_by
from surescore.pipeline.checks import baseline_index, check_groups
from surescore.pipeline.diagnostics.context import DiagnosticContext
from surescore.pipeline.diagnostics.decisions import decision_diagnostics
from surescore.pipeline.diagnostics.groups import group_diagnostics
from surescore.pipeline.diagnostics.sample import diagnostics
from surescore.pipeline.diagnostics.scores import score_diagnostics, two_score_diagnostics
from surescore.pipeline.diagnostics.top import top_diagnostics
from surescore.pipeline.estimation.estimates import pairs_to_test
from surescore.pipeline.estimation.folds import Splitting
from surescore.pipeline.estimation.measurement import Measured, Measurement
from surescore.pipeline.grades.choice import grade_metrics
from surescore.pipeline.grades.measurement import GradeMeasurement
from surescore.pipeline.metric_choice import choose_metrics
from surescore.pipeline.options import Options
from surescore.pipeline.premises import with_premises
from surescore.pipeline.proxy.account import add_proxy, check_labelled
from surescore.pipeline.proxy.measurement import GradesWithProxy, WithProxy
from surescore.pipeline.reporting.draft import Draft
from surescore.pipeline.reporting.entries import Names
from surescore.pipeline.reporting.gate import check_rules_apply, check_rules_fit
from surescore.pipeline.runs import OverRuns, add_runs, of_each_run
from surescore.pipeline.slices.breakdown import Breakdown, Sliced, check_slices_suit
from surescore.pipeline.slices.search import Search
from surescore.pipeline.thresholds.decide import Decided, decide
from surescore.summaries.design import describe
from surescore.summaries.model import Summaries


@np.errstate(all="ignore")
def assess(dataset: Dataset, options: Options, splitting: Splitting | None = None) -> Draft:
    dataset, models = with_premises(dataset, options), dataset.model_names
    baseline = baseline_index(options.baseline, models)
    _check(dataset, options, baseline)
    decided = decide(dataset, options.threshold, options.random_state)
    metrics, shown = _metrics(dataset, decided, options)
    decided = decided.by_recipe()
    dataset = decided.dataset

    measured = [at_prevalence(metric, dataset.prevalence) for metric in metrics]
    pairs = pairs_to_test(len(models), baseline)
    measurement = _kind_of_measurement(dataset)(measured, pairs, options.effort, splitting)
    picked_by = metrics_to_pick_by(measured, dataset, options)
    whole = measurement.on(dataset, decided.cross_fitted)
    data = what_was_counted(dataset, whole)
    names = Names(models, dataset.classes, data.get("class_rows", ()), dataset.positive is None)
    sliced = _sliced(decided, measurement, whole, names)

    context = DiagnosticContext(labelled_rows(dataset), whole.summaries, metrics, whole.findings)
    if has_runs := dataset.models[0].runs is not None:
        context = of_each_run(context, measurement)
    draft = Draft(
        options=options,
        findings=whole.findings,
        metrics=measured,
        names=names,
        data=data | sliced.data,
        baseline=baseline,
        settings={"paired": dataset.paired if pairs else None, "shown": shown, **options.described},
        diagnostics=deferred(dataset, lambda: _diagnose(context, decided, sliced)),
        sliced=sliced.entries,
        strict=sliced.strict,
        paths=dataset.paths,
        look=look_at(whole.summaries[0].design, options.anytime),
    )
    add_for_target(draft, context, decided)
    if picked_by:
        draft.leaders = dict(leaders(picked_by, decided, measurement, whole, names))
    if has_runs:
        add_runs(draft, dataset)
    elif dataset.labelled is not None:
        add_proxy(draft, dataset, context.dataset)
    elif dataset.one_hot:
        draft.sliced = [*of_negative_class(dataset, measurement, names), *draft.sliced]
    return draft


def _check(dataset: Dataset, options: Options, baseline: int | None) -> None:
    """What can be refused before any work."""
    check_groups(dataset.rows)
    if dataset.rows.partitioned:
        _check_works_in_parts(dataset.rows, options)
    if options.derived or options.rules or options.reference:
        check_rules_apply(options.rules, len(dataset.model_names), baseline)
        check_slices_suit(options, dataset.slicings)
    if dataset.labelled is not None:
        check_labelled(dataset)


def _kind_of_measurement(dataset: Dataset) -> type[Measurement]:
    if dataset.labelled is not None:
        return GradesWithProxy if dataset.target == "grades" else WithProxy
    if dataset.models[0].runs is not None:
        return OverRuns
    return GradeMeasurement if dataset.target == "grades" else Measurement


def _sliced(decided: Decided, measurement: Measurement, whole: Measured, names: Names) -> Sliced:
    dataset = decided.dataset
    datasets = [dataset, decided.cross_fitted] if decided.cross_fitted else [dataset]
    search = Search(datasets[-1], measurement, whole, names) if dataset.searched else None
    sliced = (
        Breakdown(datasets, measurement, whole, names).sliced() if dataset.slicings else Sliced()
    )
    if search:
        search.add_to(sliced)
    return sliced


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


def _check_works_in_parts(rows: Rows, options: Options) -> None:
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
