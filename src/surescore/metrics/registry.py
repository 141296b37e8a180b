"""All declared metrics, and the metric that any accepted name stands for."""

import re
from dataclasses import replace
from functools import lru_cache

from surescore.errors import InputError
from surescore.messages import listing, suggestion
from surescore.metrics import (
    agreement,
    calibration,
    constraints,
    decisions,
    entropies,
    labels,
    losses,
    multi_label,
    numbers,
    scores,
    top,
)
from surescore.metrics.constraints import Constraint
from surescore.metrics.metric import Metric, TwoClassMetric
from surescore.metrics.of_counts import ClassMetric
from surescore.names import SYNONYMS, main_name, split_average, split_constraint

_MODULES = (
    labels,
    agreement,
    entropies,
    scores,
    constraints,
    top,
    losses,
    calibration,
    decisions,
    multi_label,
    numbers,
)
METRICS = {
    declared.name: declared
    for module in _MODULES
    for declared in vars(module).values()
    if isinstance(declared, Metric)
}
_PARTIAL_AREAS = ("partial_auc", "partial_auc_standardized")


@lru_cache(maxsize=1024)
def find(typed: str) -> Metric:
    """The metric with this name, synonym, parameter (f2), average (f1_macro) or constraint."""
    name = main_name(typed)
    metric, average = _split(name)
    if average is None:
        return metric
    if not metric.per_class or average not in metric.averages:
        kinds = metric.averages if metric.per_class else ()
        mend = f"It has the averages {listing(kinds)}." if kinds else f"Use {metric.name}."
        raise InputError(f"{metric.name} has no {average} average, so there is no {name}. {mend}")
    undefined = "it is undefined for every class"
    if average in ("micro", "samples"):
        undefined = "no row has a label or a prediction to judge by"
    return replace(metric, name=name, average=average, per_class=False, undefined=undefined)


def _split(name: str) -> tuple[Metric, str | None]:
    """The metric without its average, and the average."""
    target, at, condition = name.partition("@")
    stem, average = split_average(target)
    if cut := top.top_of(name):
        inner = None if stem == "threshold" else find(stem)
        return top.in_top(f"{stem}@{condition}", inner, cut), average
    if at:
        return _find_at_constraint(stem, find_constraint(condition)), average
    return _find_plain(stem, name), average


def find_for_labels(typed: str) -> Metric:
    """The same for rows with several labels."""
    metric = find(typed)
    if metric.setting == "multi_label":
        return metric
    if metric.name == "accuracy":
        return replace(multi_label.subset_accuracy, name=metric.name)
    inner, average = _split(metric.name)
    plain = isinstance(inner, ClassMetric) and inner.bounds[1] == 1
    if (
        inner.setting
        or inner.top
        or inner.average
        or inner.ordered
        or (average and not (plain or inner.ranking or isinstance(inner, TwoClassMetric)))
    ):
        raise InputError(f"{metric.name} does not apply to rows with several labels.")
    pooled = isinstance(inner, losses.LossMetric)
    return multi_label.over_labels(metric, inner, "micro" if pooled else average)


def for_one_hot(metric: Metric) -> Metric:
    """A metric of sets, as scikit-learn defines it where each row has one class."""
    if metric.name == "hamming_loss":
        return replace(labels.error_rate, name=metric.name)
    as_accuracy = re.fullmatch(
        r"subset_accuracy|(precision|recall|jaccard|f[\d.]+)_samples", metric.name
    )
    return replace(labels.accuracy, name=metric.name) if as_accuracy else metric


def find_label_metric(typed: str) -> Metric:
    """One that a threshold can be chosen by."""
    metric = find(typed)
    if (
        metric.needs != "labels"
        or not metric.better
        or metric.setting
        or metric.average == "samples"
    ):
        raise InputError(
            f"No threshold can be chosen by {metric.name}. Use a metric of predicted labels, "
            "such as f1, youden or precision."
        )
    return metric


def find_constraint(typed: str) -> Constraint:
    parts = split_constraint(typed)
    if parts is None:
        raise InputError(
            f"{listing([typed])} is not a floor. One is like 'precision>=0.5' or 'fpr<=0.1'."
        )
    constraint = Constraint(find_label_metric(parts[0]), *parts[1:])
    low, high = constraint.metric.bounds
    wanted = ">=" if constraint.metric.better == "higher" else "<="
    if constraint.comparison != wanted or not low <= constraint.limit <= high:
        raise InputError(
            f"The floor {constraint} asks for nothing, or for the impossible. It takes {wanted} "
            f"and a number from {constraint.metric.range_text}."
        )
    return constraint


def _find_at_constraint(stem: str, constraint: Constraint) -> Metric:
    name = f"{stem}@{constraint}"
    if stem not in _PARTIAL_AREAS:
        return constraints.at_constraint(
            name, None if stem == "threshold" else find_label_metric(stem), constraint
        )
    if constraint.metric is labels.fpr or constraint.metric is labels.fnr:
        opposite = labels.specificity if constraint.metric is labels.fpr else labels.recall
        constraint = Constraint(opposite, ">=", 1 - constraint.limit)
    if constraint.metric.name not in ("specificity", "recall") or constraint.limit == 1:
        raise InputError(
            f"{stem} takes a floor under 1 on specificity or recall, not {constraint}."
        )
    return constraints.partial_area(name, constraint, standardized=stem != "partial_auc")


def _find_plain(name: str, whole: str) -> Metric:
    if name in METRICS:
        return METRICS[name]
    if beta := re.fullmatch(r"f(\d+(?:\.\d+)?)", name):
        if not 1e-6 <= float(beta[1]) <= 1e6:
            raise InputError(
                f"The beta of {name[:80]} must be between 0.000001 and 1000000. "
                "At its ends F-beta is precision and recall: ask for those."
            )
        return labels.f_beta(name, float(beta[1]))
    if k := re.fullmatch(r"top([1-9]\d{0,8})_accuracy", name):
        return labels.top_k_accuracy(name, int(k[1]))
    if name in _PARTIAL_AREAS:
        raise InputError(f"{name} needs a floor, as in '{name}@specificity>=0.9'.")
    spellings = [*METRICS, *SYNONYMS]
    spellings += [
        f"{each}_{kind}"
        for each in spellings
        if find(each).per_class
        for kind in find(each).averages
    ]
    near = suggestion(whole, spellings)
    raise InputError(f"There is no metric {whole[:80]!r}.{near} `surescore metrics` lists them.")
