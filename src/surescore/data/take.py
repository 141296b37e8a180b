"""Some of the rows, as checked columns in their own right."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from surescore.aliases import Floats, Ints
from surescore.data.dataset import Dataset, Model, Rows
from surescore.data.partitions import chosen_rows
from surescore.engines.partitioned import as_partitioned, is_partitioned
from surescore.engines.regroup import places
from surescore.errors import InputError
from surescore.summaries.sums import distinct, sum_by

Chosen = Any
"""Row numbers, a slice or a mask; beyond memory, only a mask."""


def take(
    rows: Rows, models: Sequence[Model], chosen: Chosen, count: Floats | None = None
) -> tuple[Rows, list[Model]]:
    """The chosen rows; `count`, if given, replaces their counts."""
    if is_partitioned(rows):
        kept = subset(Dataset(rows, tuple(models), ()), chosen)
        return kept.rows, list(kept.models)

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


def subset(dataset: Dataset, chosen: Chosen, count: Floats | None = None) -> Dataset:
    """The codes of folds and slices stay as they were, though some may no longer be used."""
    if is_partitioned(dataset.rows):
        return chosen_rows(replace(dataset, tuning=None), chosen)
    rows, models = take(dataset.rows, dataset.models, chosen, count)
    return replace(
        dataset,
        rows=rows,
        models=tuple(models),
        fold=None if dataset.fold is None else dataset.fold[chosen],
        slicings=tuple(replace(each, codes=each.codes[chosen]) for each in dataset.slicings),
        tuning=None,
    )


def selections(codes: Ints, size: int) -> dict[int, Any]:
    """For each code that is used, its rows as `take` wants them."""
    if not is_partitioned(codes):
        return places(codes)
    return {code: codes == code for code in sum_by(codes, None, size).nonzero()[0].tolist()}


def require_in_memory(rows: Rows, what: str, instead: str = "") -> None:
    if is_partitioned(rows):
        why = as_partitioned(rows.truth).engine.beyond_memory
        raise InputError(f"{what} needs all the rows at once. {why}{instead}")
