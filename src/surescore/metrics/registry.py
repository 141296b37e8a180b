"""All declared metrics, and the metric that any accepted name stands for."""

import re
from dataclasses import replace
from functools import lru_cache

from surescore.errors import InputError
from surescore.messages import suggestion
from surescore.metrics import agreement, entropies, labels, losses, scores
from surescore.metrics.metric import Metric
from surescore.names import AVERAGES, SYNONYMS, main_name, split_average

METRICS = {
    declared.name: declared
    for module in (labels, agreement, entropies, scores, losses)
    for declared in vars(module).values()
    if isinstance(declared, Metric)
}


@lru_cache(maxsize=1024)
def find(typed: str) -> Metric:
    """The metric with this name, synonym, parameter (f2, top5_accuracy) or average (f1_macro)."""
    name = main_name(typed)
    stem, average = split_average(name)
    metric = _find_plain(stem)
    if metric is None:
        spellings = [*METRICS, *SYNONYMS]
        averages = [
            f"{each}_{kind}" for each in spellings for kind in AVERAGES if find(each).per_class
        ]
        near = suggestion(typed, spellings + averages)
        raise InputError(
            f"There is no metric {typed[:80]!r}.{near} `surescore metrics` lists them."
        )
    if average is None:
        return metric
    if not metric.per_class:
        raise InputError(
            f"{stem} already covers all classes, so {name} does not exist. Use {stem}."
        )
    undefined = (
        "it is undefined for every class"
        if average != "micro"
        else "no row has a valid prediction, or there is only one class"
    )
    return replace(metric, name=name, average=average, per_class=False, undefined=undefined)


def _find_plain(name: str) -> Metric | None:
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
    return None
