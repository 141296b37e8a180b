"""Some of the rows, as checked columns in their own right."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.columns import Dataset, Model, Rows
from surescore.summaries.sums import distinct


def take(
    rows: Rows, models: Sequence[Model], chosen: Ints | slice, count: Floats | None = None
) -> tuple[Rows, list[Model]]:
    """The chosen rows; `count`, if given, replaces their counts."""

    def of(column: Any) -> Any:
        return None if column is None else column[chosen]

    truth, weight, group, n_groups = of(rows.truth), of(rows.weight), of(rows.group), 0
    count = of(rows.count) if count is None else count
    if weight is not None and weight.min() == weight.max() == 1:
        weight = None
    if group is not None:
        used, group = distinct(group, rows.n_groups)
        n_groups = len(used)
        if n_groups == (len(truth) if count is None else count.sum()):
            group, n_groups = None, 0
    taken = [
        Model(
            each.name,
            of(each.predicted),
            of(each.scores),
            each.scale,
            each.unsummed,
            each.threshold,
        )
        for each in models
    ]
    return Rows(truth, rows.n_classes, weight, count, group, n_groups, of(rows.costs)), taken


def subset(dataset: Dataset, chosen: Ints | slice, count: Floats | None = None) -> Dataset:
    """The codes of folds and slices stay as they were, though some may no longer be used."""
    rows, models = take(dataset.rows, dataset.models, chosen, count)
    return replace(
        dataset,
        rows=rows,
        models=tuple(models),
        fold=None if dataset.fold is None else dataset.fold[chosen],
        slicings=tuple(replace(each, codes=each.codes[chosen]) for each in dataset.slicings),
        tuning=None,
    )


def places(codes: Ints) -> dict[int, Ints]:
    """The rows of each code that is used."""
    sizes = np.bincount(codes)
    used = sizes.nonzero()[0]
    # NumPy sorts 16-bit integers by radix, several times faster.
    order = (codes.astype(np.uint16) if len(sizes) <= 2**16 else codes).argsort(kind="stable")
    return dict(zip(used.tolist(), np.split(order, sizes[used].cumsum()[:-1]), strict=True))
