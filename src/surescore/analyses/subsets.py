"""Some of the rows, as checked columns in their own right."""

from collections.abc import Sequence
from dataclasses import replace

from surescore.aliases import Floats, Ints
from surescore.columns import Model, Rows
from surescore.summaries.sums import distinct


def take(
    rows: Rows, models: Sequence[Model], chosen: Ints, count: Floats | None = None
) -> tuple[Rows, list[Model]]:
    """The chosen rows; `count`, if given, replaces their counts."""
    if count is None and rows.count is not None:
        count = rows.count[chosen]
    weight = None if rows.weight is None else rows.weight[chosen]
    if weight is not None:
        weight = None if weight.min() == weight.max() else weight / weight.max()
    group, n_groups = None, 0
    if rows.group is not None:
        used, group = distinct(rows.group[chosen], rows.n_groups)
        n_groups = len(used)
        if n_groups == (len(chosen) if count is None else count.sum()):
            group, n_groups = None, 0
    taken = [
        replace(
            model,
            predicted=None if model.predicted is None else model.predicted[chosen],
            scores=None if model.scores is None else model.scores[chosen],
        )
        for model in models
    ]
    return Rows(rows.truth[chosen], rows.n_classes, weight, count, group, n_groups), taken
