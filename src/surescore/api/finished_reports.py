"""Finished reports compared across data sets or tasks, unpaired."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from surescore.data.dataset import Model, Rows
from surescore.errors import InputError
from surescore.inference import differences
from surescore.inference.distributions import Interval, normal_quantile
from surescore.messages import Note, joined, listing, option
from surescore.metrics.mean_metric import find_for_grades
from surescore.metrics.metric import Metric
from surescore.metrics.registry import find
from surescore.names import main_name
from surescore.pipeline.checks import baseline_index
from surescore.pipeline.estimation.closed_form import closed_form, summarise
from surescore.pipeline.estimation.estimates import Estimates, Findings, pairs_to_test
from surescore.pipeline.metric_choice import listed_metrics
from surescore.pipeline.options import Options
from surescore.pipeline.reporting.draft import Draft
from surescore.pipeline.reporting.entries import Names
from surescore.pipeline.reporting.gate import check_rules_apply, check_rules_fit
from surescore.results import Report, Test
from surescore.results.estimate import EXACT
from surescore.results.schema import Settings

_INFORMATION = ("mutual_info_share", "mutual_info")
_UNPAIRED = Note(
    "unpaired",
    "The reports are taken to be of separate data, so the differences are unpaired. For models on "
    "the same rows, compare their predictions: that is far sharper.",
)


@np.errstate(all="ignore")
def compare_reports(reports: Mapping[str, Any], options: Options) -> Draft:
    names, metrics = list(reports), options.metrics
    options = replace(options, level=_shared_level(reports, options.level))
    if all(report.settings.get("population") for report in reports.values()):
        options = replace(options, population=True)
    baseline = baseline_index(options.baseline, names)
    check_rules_apply(options.rules, len(names), baseline)
    class_sets = [report.data.get("labels") or () for report in reports.values()]
    same_task = len({frozenset(each) for each in class_sets}) == 1
    positives = {report.data.get("pos_label") for report in reports.values()}
    offered = [*(() if same_task else _INFORMATION), *reports[names[0]].settings.get("metrics", ())]
    demanded = [*_names(metrics), *(rule.metric for rule in options.rules)]

    findings, chosen = Findings(notes=[_UNPAIRED]), {}
    for name in [*(offered if metrics is None else ()), *demanded]:
        try:
            metric = _metric(name, reports)
            if metric.per_class and same_task and len(positives) > 1:
                raise InputError(
                    f"The reports differ in their positive class, so {name} would compare one "
                    f"class with the other. Make each with the same {option('pos_label')}."
                )
            estimates = [_estimates(*each, metric, options) for each in reports.items()]
        except InputError:
            if name in demanded:
                raise
            continue
        if metric.name not in chosen and metric.has_interval:
            chosen[metric.name] = metric
            _compare(findings, metric, estimates, names, baseline, options.level)
    check_rules_fit(options.rules, [_metric(rule.metric, reports) for rule in options.rules])
    if not chosen:
        raise InputError(
            f"The reports have no metric in common. Make each with the same {option('metrics')}."
        )
    if same_task and len(positives) > 1:
        text = "The reports differ in their positive class, so metrics of one class are left out."
        findings.notes.append(Note("different_positives", text))
    if not same_task:
        findings.notes.append(_on_different_tasks(all(name in chosen for name in _INFORMATION)))
    kinds = {_target(report) for report in reports.values() if report.data.get("labels")}
    if same_task and len(kinds) > 1:
        text = (
            f"The reports take the truth for {joined(sorted(kinds))}, so accuracy and the losses "
            f"are not on one scale. Make each with the same {option('target')}."
        )
        findings.notes.append(Note("different_tasks", text))
    premises: Settings = {"population": True} if options.population else {}
    if len(shares := {report.settings.get("prevalence") for report in reports.values()}) > 1:
        text = (
            f"The reports differ in their {option('prevalence')}, which alone moves precision, "
            "accuracy and losses. Make each with the same."
        )
        findings.notes.append(Note("different_prevalence", text))
    elif share := shares.pop():
        premises["prevalence"] = share
    sizes = {name: report.data.get("rows") or 0 for name, report in reports.items()}
    return Draft(
        options=options,
        findings=findings,
        metrics=list(chosen.values()),
        names=Names(names),
        data={"rows": sum(sizes.values()) if all(sizes.values()) else None, "rows_by_model": sizes},
        baseline=baseline,
        settings={"paired": False, **premises},
        paths=[path for report in reports.values() for path in report.paths],
        also_tell=_INFORMATION if not same_task else (),
        remark=_disagreement(findings, names),
    )


def _metric(name: str, reports: Mapping[str, Report]) -> Metric:
    """Grades are only called higher or lower, as the reports may differ on which is better."""
    if any(report.settings.get("verb") == "means" for report in reports.values()):
        return replace(find_for_grades(main_name(name)), better=None)
    return find(name)


def _target(report: Report) -> str:
    """The first release stored only whether it was sets."""
    return report.data.get("target") or ("sets" if report.data.get("multi_label") else "classes")


def _names(metrics: Any) -> list[str]:
    names = [] if metrics is None else listed_metrics(metrics)
    if any(map(callable, names)):
        raise InputError(f"For finished reports, {option('metrics')} must be names of metrics.")
    return names


def _shared_level(reports: Mapping[str, Any], level: float) -> float:
    if len(reports) < 2:
        raise InputError("There is one report, and nothing to compare it with. Give two or more.")
    for name, report in reports.items():
        if not isinstance(report, Report):
            raise InputError(f"{name!r} is not a Report, as the others are. Evaluate it first.")
        if len(report.data.get("models") or ()) != 1:
            raise InputError(f"The report {name!r} is not of one model. Evaluate each on its own.")
    levels = {report.settings["level"] for report in reports.values()} | ({level} - {0.95})
    if len(levels) > 1:
        raise InputError(
            f"The levels {listing(sorted(levels))} are mixed. Make every report with the same "
            f"{option('level')}."
        )
    return float(levels.pop())


def _estimates(name: str, report: Report, metric: Metric, options: Options) -> Estimates:
    """As the report holds them or, for plain rows, from its confusion matrix."""
    for entry in report.entries:
        if entry.metric == metric.name and entry.label is None and not entry.slice:
            held = entry.estimate
            value, low, high, n, chance = (
                np.array([each], np.float64)
                for each in (held, held.low, held.high, held.n, held.chance)
            )
            low, high = (value, value) if held.method == EXACT else (low, high)
            return Estimates(value, Interval(low, high, held.method or ""), n, [None], chance)
    data = report.data
    cross_fitted = report.settings.get("threshold_from") == "cross_fit"
    plain = (
        report.confusions
        and not cross_fitted
        and not any(data.get(key) for key in ("weighted", "groups", "folds", "shares", "proxy"))
        and not any(report.settings.get(key) for key in ("prevalence", "anytime"))
    )
    if (
        not plain
        or metric.needs != "labels"
        or metric.setting
        or (metric.per_class and data["pos_label"] is None)
    ):
        raise InputError(
            f"The report {name!r} holds no single value of {metric.name}. Make it with that among "
            f"its {option('metrics')}."
        )
    matrix, classes = report.confusion(), data["labels"]
    rows = Rows(matrix.true, len(classes), count=matrix.rows)
    positive = None if data["pos_label"] is None else classes.index(data["pos_label"])
    summaries = summarise(rows, [Model(name, matrix.predicted)], positive, [metric])
    found = closed_form(summaries, [metric], (), options.method, options.level)
    own = found.of(metric, 0)._replace(classes=[None])
    is_exact = report.settings.get("population")
    return own._replace(limits=Interval(own.value, own.value, EXACT)) if is_exact else own


def _compare(
    findings: Findings,
    metric: Metric,
    estimates: list[Estimates],
    names: list[str],
    baseline: int | None,
    level: float,
) -> None:
    for model, each in enumerate(estimates):
        findings.estimates[metric.name, model, None] = each
    for a, b in pairs_to_test(len(estimates), baseline):
        first, second = estimates[a], estimates[b]
        limits = first.limits, second.limits
        tested = differences.square_and_add(first.value, limits[0], second.value, limits[1], level)
        value = first.value - second.value
        findings.add_difference(metric, a, b, value, tested, paired=False)
        if limits[0].method == limits[1].method == "delong":
            ratio, df = value / tested.error, _welch_df(first, second, level)
            test = float(ratio[0]), df, float(differences.two_sided_p(ratio, df)[0])
            findings.tests.append(Test("delong_unpaired_t", metric.name, *test, names[a], names[b]))


def _welch_df(first: Estimates, second: Estimates, level: float) -> float:
    def variance(each: Estimates) -> tuple[float, float]:
        margin = np.maximum(each.limits.high - each.value, each.value - each.limits.low)
        return float(margin[0] / normal_quantile(level)) ** 2, max(float(each.n[0]) - 1, 1)

    return differences.welch_df(variance(first), variance(second))


def _on_different_tasks(has_information: bool) -> Note:
    text = "The reports have different classes, so accuracy and the like are not on one scale. "
    if has_information:
        text += (
            "mutual_info is the bits that a model delivers; mutual_info_share is how much of its "
            "own task it solves."
        )
    else:
        text += f"Make each report with {option('metrics', list(_INFORMATION))}, which are."
    return Note("different_tasks", text)


def _disagreement(findings: Findings, names: list[str]) -> str:
    if any((name, 0, None) not in findings.estimates for name in _INFORMATION):
        return ""
    values = [
        [findings.estimates[name, model, None].value[0] for model in range(len(names))]
        for name in _INFORMATION
    ]
    by_share, by_bits = (names[best] for best in np.nan_to_num(values).argmax(axis=1))
    if by_share == by_bits:
        return ""
    return (
        f"The two measures disagree: {by_bits} delivers more bits, while {by_share} explains a "
        "larger share of its label's entropy."
    )
