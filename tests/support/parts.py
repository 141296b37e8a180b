"""Datasets in tiny parts, and the check that two reports agree."""

import math
from contextlib import contextmanager
from importlib import import_module

import numpy as np
import pytest

from surescore.data import partitions as datasets
from surescore.data.columns import columns_of
from surescore.engines.budget import Budget
from surescore.engines.memory import blocks
from surescore.engines.partitioned import PartitionedArray, map_partitions, persist, shaped_like
from surescore.engines.regroup import entry
from surescore.engines.workspace import Workspace
from surescore.inputs import read_dataset, read_models


def cut(engine, columns, size=None):
    """Stand-ins for a dict of arrays."""
    parts = blocks(len(next(iter(columns.values()))), size or engine.rows_in_a_part())

    def of_part(part):
        return {name: np.array(column[parts[part]]) for name, column in columns.items()}

    kept = persist(map_partitions(of_part, PartitionedArray(engine, len(parts))))
    return {name: shaped_like(entry(kept, name), column.shape) for name, column in columns.items()}


def in_parts(dataset, engine, size=None):
    columns = cut(engine, columns_of(dataset), size)
    group = columns.pop(datasets.GROUP, None)
    parted = datasets.with_columns(dataset, columns)
    return parted if group is None else datasets.in_whole_groups(parted, group.astype(np.int64))


@contextmanager
def in_tiny_parts(memory_limit="60KB", engine=None):
    """Within this block, evaluate and compare cut even arrays into parts of about 30 rows."""

    def cutting(read):
        return lambda *columns, **options: in_parts(read(*columns, **options), engine or space.disk)

    with Workspace(Budget.checked(memory_limit, 2)) as space, pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            import_module("surescore.api.evaluate"), "read_dataset", cutting(read_dataset)
        )
        patch.setattr(import_module("surescore.api.compare"), "read_models", cutting(read_models))
        yield


def differences(found, wanted, tolerance=1e-9, place="report"):
    """Where two stored reports differ by more than the tolerance."""
    if isinstance(wanted, dict) and isinstance(found, dict) and found.keys() == wanted.keys():
        about = [
            str(wanted[key]) for key in ("metric", "kind", "label", "slice") if wanted.get(key)
        ]
        for key in wanted:
            yield from differences(
                found[key], wanted[key], tolerance, f"{place}{about or ''}.{key}"
            )
    elif isinstance(wanted, list) and isinstance(found, list) and len(found) == len(wanted):
        for at, (one, other) in enumerate(zip(found, wanted, strict=True)):
            yield from differences(one, other, tolerance, f"{place}[{at}]")
    elif isinstance(wanted, float) and isinstance(found, float | int):
        if not math.isclose(found, wanted, rel_tol=tolerance, abs_tol=tolerance):
            yield f"{place}: {found!r}, not {wanted!r}"
    elif found != wanted:
        yield f"{place}: {found!r:.300}, not {wanted!r:.300}"


def assert_same(found, wanted, tolerance=1e-9):
    """Every value, limit, p-value, curve, note and verdict."""
    differing = list(differences(found.to_dict(), wanted.to_dict(), tolerance))
    assert not differing, "\n".join([f"{len(differing)} differences", *differing[:8]])
