"""Which classes are weak: from the report's results by class, or else its confusion matrices."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from surescore.render.contents import Contents, Measure
from surescore.results import Confusion, Curve, Entry, Estimate
from surescore.results.estimate import EXACT


def with_classes(contents: Contents) -> Contents:
    """The same contents if they have results by class, or a positive class, or no matrix."""
    report = contents.report
    is_held = any(measure.label is not None for measure in contents.estimates)
    if is_held or report.data.get("pos_label") is not None or not report.confusions:
        return contents
    added = [entry for matrix in report.confusions for entry in _entries(matrix)]
    return Contents(replace(report, entries=[*report.entries, *added]))


def class_metric(contents: Contents, wanted: str | None = None) -> str | None:
    """The metric to order classes by: f1, which shows both kinds of mistake, is second choice."""
    held = [measure.metric for measure in contents.estimates if measure.label is not None]
    wanted = wanted or next(iter(contents.estimates), Measure("")).metric
    return next((name for name in (wanted, "f1", *held[:1]) if name in held), None)


def curves_in_order(contents: Contents, kind: str) -> list[Curve]:
    """The curves of the model on trial first, and of each model its weakest class first."""
    models, classes = contents.candidates_first, with_classes(contents)
    metric = class_metric(classes) or ""
    strength = classes.strength(Measure(metric))

    def place(curve: Curve) -> tuple[int, float]:
        found = classes.estimates.get(Measure(metric, curve.label), {})
        return models.index(str(curve.model)), strength(found.get(curve.model))

    return sorted((each for each in contents.report.curves if each.kind == kind), key=place)


def _entries(matrix: Confusion) -> Iterator[Entry]:
    size, shares = len(matrix), matrix.cell_percent
    true, predicted, right = (
        np.bincount(codes, weights, size)[:size]
        for codes, weights in (
            (matrix.true, shares),
            (matrix.predicted, shares),
            (matrix.true, shares * (matrix.true == matrix.predicted)),
        )
    )
    for metric, total in {
        "f1": (true + predicted) / 2,
        "recall": true,
        "precision": predicted,
    }.items():
        values = np.divide(right, total, out=np.full(size, np.nan), where=total > 0)
        for label, value in zip(matrix.labels, values.tolist(), strict=True):
            yield Entry(metric, matrix.model, Estimate(value, method=EXACT), label=label)
