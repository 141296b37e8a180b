"""The check that input read in tiny parts is the same as input read whole."""

from dataclasses import replace

import numpy as np
import pytest

from support.reading import read_models
from surescore.data import partitions as datasets
from surescore.data.columns import columns_of
from surescore.engines.budget import Budget
from surescore.engines.partitioned import collect, is_partitioned
from surescore.engines.workspace import Workspace
from surescore.errors import InputError

TINY = Budget(memory=1000, n_jobs=2)
"""Three rows are read whole, and a part has 16."""


def whole(column):
    parts = collect(np.array, column)
    assert all(map(len, parts))
    assert len({part.dtype for part in parts}) == 1
    joined = np.concatenate(parts)
    assert joined.shape == (column._shape if is_partitioned(column) else column.shape)
    return joined


def _rows(dataset):
    """Each column's values; with groups, the sorted rows of each group."""
    columns = {name: whole(column) for name, column in columns_of(dataset).items()}
    types = {name: column.dtype for name, column in columns.items() if column.dtype.kind == "f"}
    if dataset.groups_given is None:
        return types, {name: column.tolist() for name, column in columns.items()}
    group = columns.pop(datasets.GROUP, np.arange(len(columns["rows", "truth"])))
    if dataset.rows.group is not None and is_partitioned(dataset.rows):
        group = np.concatenate(collect(np.array, datasets.group_keys(dataset.rows)))
    table = np.column_stack(list(columns.values()))
    return types, sorted(sorted(table[group == key].tolist()) for key in np.unique(group))


def _facts(dataset):
    blank = dict.fromkeys(columns_of(dataset))
    return repr(replace(datasets.with_columns(dataset, blank), rows=None)), dataset.rows.n_groups


def read_alike(*arguments, budget=TINY, large=None, **options):
    """The dataset in memory, once it has come out the same in parts, of `large` if given."""
    wanted = read_models(*arguments, **options)
    with Workspace(budget) as workspace:
        options["data"] = options["data"] if large is None else large
        found = read_models(*arguments, **options, workspace=workspace)
        assert is_partitioned(found.rows)
        assert _facts(found) == _facts(wanted)
        assert _rows(found) == _rows(wanted)
    return wanted


def refused_alike(*arguments, budget=TINY, large=None, **options):
    """The message, once it has come out the same in memory and in parts."""
    with pytest.raises(InputError) as wanted:
        read_models(*arguments, **options)
    options["data"] = options["data"] if large is None else large
    with Workspace(budget) as workspace, pytest.raises(InputError) as found:
        read_models(*arguments, **options, workspace=workspace)
    assert str(found.value) == str(wanted.value)
    return str(wanted.value)
