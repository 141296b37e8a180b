import os
import pickle
import tracemalloc

import numpy as np
import pytest
from support.parts import cut

from surescore import InputError
from surescore.engines.budget import Budget
from surescore.engines.partitioned import (
    collect,
    map_partitions,
    map_reduce,
    persist,
    persist_and_collect,
)
from surescore.engines.regroup import regrouped
from surescore.engines.workspace import Workspace

VALUES = np.random.default_rng(0).normal(size=100)


@pytest.fixture
def engine(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(Budget, "for_waiting_parts", 0)
    with Workspace(Budget()) as workspace:
        yield workspace.disk


def whole(column):
    return np.concatenate(collect(np.array, column))


def test_arithmetic_and_reductions_are_numpys(engine):
    x = cut(engine, {"x": VALUES}, 7)["x"]

    def formula(x):
        return np.where(x > 0, np.exp(-x) * 2, 1 - abs(x) ** 2) / np.float64(3)

    assert np.array_equal(whole(formula(x)), formula(VALUES))
    assert formula(x).sum() == pytest.approx(formula(VALUES).sum())
    assert x.max(where=x < 0, initial=-9) == VALUES[VALUES < 0].max()
    assert (np.count_nonzero(x > 0), len(x * 2)) == (np.count_nonzero(VALUES > 0), 100)


@pytest.mark.parametrize(
    "misuse", [np.asarray, np.sort, np.cumsum, bool, VALUES.take, lambda x: x[0]]
)
def test_what_needs_all_rows_at_once_fails_loudly(engine, misuse):
    with pytest.raises(TypeError):
        misuse(cut(engine, {"x": VALUES}, 7)["x"])


def test_a_value_is_stored_and_summarised_in_one_pass(engine):
    calls = []
    doubled = map_partitions(
        lambda own: calls.append(1) or 2 * own, cut(engine, {"x": VALUES}, 60)["x"]
    )
    kept, sizes = persist_and_collect(doubled, map_partitions(len, doubled))
    assert np.array_equal(whole(kept), 2 * VALUES)
    assert (sizes, len(calls)) == ([60, 40], 2)


def test_a_pickled_stand_in_holds_no_rows(engine):
    assert len(pickle.dumps(cut(engine, {"x": VALUES}, 7)["x"])) < 100


def test_a_long_chain_needs_no_recursion(engine):
    x = summed = cut(engine, {"x": VALUES}, 50)["x"]
    for _ in range(5000):
        summed = summed + x
    assert summed.sum() == pytest.approx(5001 * VALUES.sum())


def test_regrouping_keeps_order_and_leaves_no_empty_part(engine):
    target = np.where(VALUES > 1, -1, np.where(VALUES > 0, 4, 1))
    matrix = np.column_stack([VALUES, -VALUES])
    given = cut(engine, {"matrix": matrix, "target": target}, 7)
    moved, used = regrouped({"matrix": given["matrix"]}, given["target"], 6)
    assert used.tolist() == [1, 4]
    for part, code in zip(collect(np.array, moved["matrix"]), used, strict=True):
        assert np.array_equal(part, matrix[target == code])


def test_regrouping_copies_only_the_rows_that_move(engine):
    matrix, target = np.ones((2000, 200), order="F"), np.append([0, 1], np.full(1998, -1))
    given = cut(engine, {"matrix": matrix, "target": target}, 2000)
    tracemalloc.start()
    try:
        regrouped({"matrix": given["matrix"]}, given["target"], 2)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < matrix.nbytes / 2


def test_the_earliest_parts_error_is_raised(engine):
    def refuse(rows):
        if rows[0] >= 30:
            raise InputError(f"row {rows[0]}")
        return 0

    with pytest.raises(InputError, match="row 30"):
        map_reduce(refuse, cut(engine, {"x": np.arange(100)}, 10)["x"])


def test_a_store_is_removed_once_unused(engine, tmp_path):
    x = cut(engine, {"x": VALUES}, 7)["x"]
    doubled = persist(map_partitions(np.multiply, x, 2))
    assert sum(len(files) for _, _, files in os.walk(tmp_path)) == 2
    del doubled
    assert sum(len(files) for _, _, files in os.walk(tmp_path)) == 1


@pytest.mark.parametrize(
    ("typed", "size"), [("2GB", 2e9), ("1.5 gib", 1.5 * 2**30), ("500M", 5e8), (10**9, 1e9)]
)
def test_sizes(typed, size):
    assert Budget.checked(typed, None).memory == size


@pytest.mark.parametrize("typed", [2, "2", "lots", -1, True, "0GB", float("nan")])
def test_a_size_without_a_clear_unit_is_refused(typed):
    with pytest.raises(InputError, match="memory_limit is a size"):
        Budget.checked(typed, None)


@pytest.mark.parametrize("typed", [0, 1.5, "2", True])
def test_bad_n_jobs(typed):
    with pytest.raises(InputError, match="n_jobs"):
        Budget.checked(None, typed)
