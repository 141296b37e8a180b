"""Some of a dataset's rows, as a dataset in its own right."""

from dataclasses import replace
from typing import Any

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.data.columns import map_columns
from surescore.data.dataset import Dataset, Rows
from surescore.data.partitions import chosen_rows
from surescore.engines.partitioned import as_partitioned, is_partitioned, map_reduce
from surescore.engines.regroup import distinct, places
from surescore.errors import InputError


def take(dataset: Dataset, chosen: Any, count: Floats | None = None) -> Dataset:
    """The rows chosen by number, by a slice or by a mask; beyond memory, only by a mask.

    `count`, if given, replaces their counts. Groups are numbered afresh. The codes of folds and
    slices stay as they were, though some may no longer be used.
    """
    if dataset.rows.partitioned:
        return chosen_rows(dataset, chosen)
    taken = map_columns(dataset, lambda _, column: column[chosen])
    rows = taken.rows
    changes: dict[str, Any] = {} if count is None else {"count": count}
    if rows.weight is not None and rows.weight.min() == 1:
        changes["weight"] = None
    if rows.group is not None:
        used, group = distinct(rows.group, rows.n_groups)
        count = rows.count if count is None else count
        are_single_rows = len(used) == (len(group) if count is None else count.sum())
        changes["group"], changes["n_groups"] = (None, 0) if are_single_rows else (group, len(used))
    return replace(taken, rows=replace(rows, **changes)) if changes else taken


def selections(codes: Ints, size: int) -> dict[int, Any]:
    """For each code that is used, its rows as `take` wants them."""
    if not is_partitioned(codes):
        return places(codes)
    used = map_reduce(np.bincount, codes, None, size).nonzero()[0]
    return {code: codes == code for code in used.tolist()}


def require_in_memory(rows: Rows, what: str, instead: str = "") -> None:
    if is_partitioned(rows):
        why = as_partitioned(rows.truth).engine.beyond_memory
        raise InputError(f"{what} needs all the rows at once. {why}{instead}")
