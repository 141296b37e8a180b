"""A dataset in parts: laying its groups out whole, and choosing some of its rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from surescore.aliases import Bools, Ints
from surescore.data.columns import columns_of, map_columns
from surescore.data.dataset import Dataset, Rows
from surescore.engines.order import sampled
from surescore.engines.partitioned import (
    as_partitioned,
    collect,
    map_partitions,
    part_numbers,
    persist,
    shaped_like,
)
from surescore.engines.regroup import Columns, distinct, regrouped, scrambled

GROUP = ("rows", "group")

_SAMPLES_OF_A_PART = 128
_SEEN_IF_HUGE = 16


def with_columns(
    dataset: Dataset, columns: Columns, n_groups: int = 0, owners: Ints | None = None
) -> Dataset:
    """The dataset with these columns, named as by `columns_of`, and without any others."""
    changed = map_columns(dataset, lambda path, _: columns.get(path))
    rows = replace(changed.rows, group=columns.get(GROUP), n_groups=n_groups, owners=owners)
    return replace(changed, rows=rows)


def rows_in_a_part(dataset: Dataset) -> int:
    width = sum(int(np.prod(column.shape[1:])) for column in columns_of(dataset).values())
    return as_partitioned(dataset.rows.truth).engine.rows_in_a_part(width)


def group_keys(rows: Rows) -> Any:
    """A number for each row's group that holds across the parts."""

    def keys(group: Ints, part: int) -> Ints:
        owner = part if owners is None else int(owners[part])
        return group + np.int64(owner << 32)

    owners = rows.owners
    return map_partitions(keys, rows.group, part_numbers(rows.group))


def in_whole_groups(dataset: Dataset, keys: Any) -> Dataset:
    """The dataset grouped by these int64 keys, with each group in one part.

    A huge group gets parts of its own instead, of which the first owns it.
    """
    size = rows_in_a_part(dataset)
    step = max(size // _SAMPLES_OF_A_PART, 1)
    seen, times = np.unique(np.concatenate(sampled(keys, step)), return_counts=True)
    is_huge = times >= _SEEN_IF_HUGE
    huge, lengths = seen[is_huge], -(-times[is_huge] * step // size)
    shared = int(times[~is_huge].sum()) * step // size + 1
    firsts = shared + lengths.cumsum() - lengths

    def targets(keys: Ints) -> Ints:
        target: Ints = (scrambled(keys) % np.uint64(shared)).astype(np.intp)
        if len(huge):
            at = np.minimum(huge.searchsorted(keys), len(huge) - 1)
            (rows,) = (huge[at] == keys).nonzero()
            turn = (scrambled(rows) % lengths[at[rows]].astype(np.uint64)).astype(np.intp)
            target[rows] = firsts[at[rows]] + turn
        return target

    columns = columns_of(dataset) | {GROUP: keys}
    columns, used = regrouped(columns, map_partitions(targets, keys), shared + int(lengths.sum()))
    family = np.append(np.arange(shared), firsts.repeat(lengths))[used]
    return _numbered(dataset, columns, family.searchsorted(family))


def _group_codes(keys: Ints) -> Ints:
    low = int(keys.min())
    return distinct(keys - low, int(keys.max()) - low + 1)[1]


def _numbered(dataset: Dataset, columns: Columns, owners: Ints) -> Dataset:
    """With the groups' keys turned into codes from 0 in each part."""
    keys = columns.pop(GROUP)
    group = persist(map_partitions(lambda keys: _group_codes(keys).astype(np.int32), keys))
    owns = owners == np.arange(len(owners))
    n_groups = int(np.array(collect(lambda group: int(group.max()) + 1, group))[owns].sum())
    count = columns.get(("rows", "count"))
    if n_groups == (len(keys) if count is None else count.sum()):
        return with_columns(dataset, columns)
    columns[GROUP] = shaped_like(group, keys)
    return with_columns(dataset, columns, n_groups, None if owns.all() else owners)


def _to_move(dataset: Dataset) -> Columns:
    rows = dataset.rows
    return columns_of(dataset) | ({} if rows.group is None else {GROUP: group_keys(rows)})


def gathered(dataset: Dataset, target: Ints, n_targets: int) -> Dataset:
    """A stand-in that is, in each part, the rows sent there as a dataset in memory."""
    columns, _ = regrouped(_to_move(dataset), target, n_targets)
    names = list(columns)

    def local(*arrays: Any) -> Dataset:
        own, n_groups = dict(zip(names, arrays, strict=True)), 0
        if GROUP in own:
            own[GROUP] = _group_codes(own[GROUP])
            n_groups = int(own[GROUP].max()) + 1
        return with_columns(dataset, own, n_groups)

    return map_partitions(local, *columns.values())


def chosen_rows(dataset: Dataset, chosen: Bools) -> Dataset:
    """At least one of the rows, packed into as few parts as they fill."""
    rows, size = dataset.rows, rows_in_a_part(dataset)
    counts = np.array(collect(np.count_nonzero, chosen))
    alone = np.zeros(len(counts), bool)
    if rows.owners is not None:
        alone = np.bincount(rows.owners, None, len(counts))[rows.owners] > 1
    packed = (counts.cumsum() - counts) // size
    target = np.cumsum(alone | np.roll(alone, 1) | (np.diff(packed, prepend=-1) > 0)) - 1

    targets = map_partitions(
        lambda kept, part: np.where(kept, target[part], -1), chosen, part_numbers(chosen)
    )
    columns, used = regrouped(_to_move(dataset), targets, len(counts))
    if rows.weight is not None and columns["rows", "weight"].min() == 1:
        del columns["rows", "weight"]
    if rows.group is None:
        return with_columns(dataset, columns)
    family = used if rows.owners is None else target[rows.owners[target.searchsorted(used)]]
    return _numbered(dataset, columns, family.searchsorted(family))
