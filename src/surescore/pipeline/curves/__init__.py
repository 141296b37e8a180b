"""ROC, precision-recall, threshold, calibration, decision and gain curves, with pointwise bands."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from math import prod
from typing import Any

import numpy as np

from surescore.data.dataset import Dataset
from surescore.metrics import labels
from surescore.metrics.metric import Metric
from surescore.metrics.of_counts import ClassMetric
from surescore.pipeline.curves.points import Tracer
from surescore.pipeline.estimation.closed_form import summarise
from surescore.results import Curve, Curves
from surescore.summaries.model import Summaries

MOST_POINTS = 1000
MOST_CLASSES = 100
SMALL = 100_000
"""Up to this many scores, curves wait until they are wanted."""

_SMALL_MODEL = 20_000
"""So do those of any number of models with so many scores each, which cost less to copy."""

_POINTS_IN_ALL = 4000


def curves(
    dataset: Dataset,
    summaries: Sequence[Summaries],
    metrics: Sequence[Metric],
    level: float,
    wanted: bool | None,
) -> Sequence[Curve]:
    """`wanted` is None if they should be kept only where they cost nothing."""
    scored = [each for each in summaries if each.model.scores is not None]
    size = sum(prod(each.scores.shape) for each in scored)
    if not scored or not (size <= SMALL if wanted is None else wanted):
        return ()
    f_score = next((each for each in metrics if _is_f_score(each)), labels.f1)
    small = size <= max(SMALL, _SMALL_MODEL * len(scored))
    if not small or dataset.rows.partitioned or dataset.fold is not None:  # Of one repeat only.
        return _all_curves(scored, dataset, f_score, level)
    return Curves(partial(_later, dataset.copied(), f_score, level))


def _later(dataset: Dataset, f_score: Metric, level: float) -> list[Curve]:
    scored = [model for model in dataset.models if model.scores is not None]
    summaries = summarise(dataset.rows, scored, dataset.positive, ())
    if dataset.prevalence is not None:
        summaries = [each.at_prevalence(dataset.prevalence) for each in summaries]
    return _all_curves(summaries, dataset, f_score, level)


def _is_f_score(metric: Metric) -> bool:
    return (
        type(metric) is ClassMetric
        and metric.name[0] == "f"
        and metric.name[1:].replace(".", "").isdigit()
    )


@np.errstate(all="ignore")
def _all_curves(
    summaries: Sequence[Summaries], dataset: Dataset, f_score: Any, level: float
) -> list[Curve]:
    classes, positive = dataset.classes, dataset.positive
    codes = range(min(len(classes), MOST_CLASSES)) if positive is None else [positive]
    most = int(np.clip(_POINTS_IN_ALL // (len(codes) * len(summaries)), 40, MOST_POINTS))
    found = []
    for each, code in product(summaries, codes):
        tracer = Tracer(each.two_classes(code), level, most, dataset.prevalence is not None)
        label = classes[code] if positive is None else None
        for kind, points in tracer.curves(f_score):
            if "threshold" in points:
                points["threshold"] = each.model.own_scale(points["threshold"])
            if dataset.is_population:
                points |= {
                    n: c * np.nan for n, c in points.items() if n.endswith(("_low", "_high"))
                }
            found.append(Curve(kind, each.model.name, label, points))
    return found
