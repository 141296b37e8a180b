import os
import signal
import threading
import time

import numpy as np
import pytest
from support.parts import cut
from support.spark import on
from support.sweep import in_sweep

from surescore import InputError
from surescore.engines.budget import Budget
from surescore.engines.partitioned import (
    PartitionedArray,
    collect,
    exchanged,
    map_partitions,
    map_reduce,
    part_numbers,
    persist,
)
from surescore.engines.spark import engine as spark_engine
from surescore.engines.spark.tasks import partition_keys
from surescore.engines.workspace import Workspace


@pytest.fixture
def engine(classic):
    with Workspace(Budget()) as workspace:
        yield workspace.spark(classic)


def checkpoints(classic):
    return classic.sparkContext._jsc.getPersistentRDDs().size()


def wait_until(condition):
    deadline = time.monotonic() + 80
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@on("classic")
def test_stores_meet_without_a_shuffle_on_the_executors(spark, monkeypatch, capsys):
    with Workspace(Budget()) as workspace:
        engine = workspace.spark(spark)
        large = persist(
            map_partitions(lambda part: np.arange(part, 100_000.0), PartitionedArray(engine, 3))
        )
        sent = map_partitions(
            lambda values, part: {part % 2: (values,)}, large, part_numbers(large)
        )
        received = exchanged(sent, 3)

        applied = engine._applied
        monkeypatch.setattr(engine, "_applied", lambda task: applied(task).transform(explained))
        found = collect(
            lambda own, got: (own[0], {at: v.sum() for at, (v,) in got.items()}, os.getppid()),
            large,
            received,
        )
    whole = np.arange(100_000).sum()
    assert [each[:2] for each in found] == [(0, {0: whole, 2: whole - 1}), (1, {1: whole}), (2, {})]
    assert len({daemon for *_, daemon in found} - {os.getppid()}) == 2
    plan = capsys.readouterr().out
    assert "Union" in plan
    assert "Exchange" not in plan


def explained(frame):
    frame.explain()
    return frame


@in_sweep
def test_stores_meet_by_a_shuffle_where_spark_cannot_tell(classic, engine):
    classic.conf.set("spark.sql.unionOutputPartitioning", "false")
    try:
        x = cut(engine, {"x": np.arange(100)}, 30)["x"]
        assert (x * persist(x + 1)).sum() == (np.arange(100) * np.arange(1, 101)).sum()
    finally:
        classic.conf.unset("spark.sql.unionOutputPartitioning")


def test_each_part_has_a_partition_of_its_own(classic):
    keys = ", ".join(map(str, partition_keys(300)))
    (row,) = classic.sql(f"SELECT transform(array({keys}), k -> pmod(hash(k), 300))").collect()
    assert row[0] == list(range(300))


@pytest.mark.parametrize(
    "run", [map_reduce, lambda *step: persist(map_partitions(*step))], ids=["total", "store"]
)
def test_the_earliest_parts_error_is_raised_without_retries(engine, tmp_path, run):
    def refuse(part):
        with open(tmp_path / "tries", "a") as tries:
            tries.write(str(part))
        if part:
            raise InputError(f"part {part}")
        return 0

    with pytest.raises(InputError, match=r"^part 1$"):
        run(refuse, PartitionedArray(engine, 3))
    assert sorted((tmp_path / "tries").read_text()) == ["0", "1", "2"]


def test_any_other_error_is_itself_with_the_executors_trace(engine):
    with pytest.raises(ZeroDivisionError) as raised:
        map_reduce(lambda part: 1 // part, PartitionedArray(engine, 1))
    assert "1 // part" in raised.value.__notes__[0]


def test_a_package_missing_on_the_executors(engine):
    with pytest.raises(InputError, match=r"executors cannot import absent\. Install"):
        map_reduce(lambda _: __import__("absent"), PartitionedArray(engine, 1))


def test_another_version_on_the_executors_is_refused(engine, monkeypatch):
    monkeypatch.setattr(spark_engine, "__version__", "0.0")
    with pytest.raises(InputError, match=r"the driver 0\.0\. Install the same version"):
        map_reduce(int, PartitionedArray(engine, 1))


def test_stores_go_once_unused_and_the_session_is_as_it_was(classic):
    own = classic.range(3).cache()
    own.collect()
    settings, before = classic.conf.getAll, checkpoints(classic)
    with Workspace(Budget()) as workspace:
        first = persist(map_partitions(float, PartitionedArray(workspace.spark(classic), 1)))
        second = persist(first + 1)
        assert checkpoints(classic) == before + 2
        del first
        assert map_reduce(int, second) == 1
        assert checkpoints(classic) == before + 1
    assert checkpoints(classic) == before
    assert (classic.conf.getAll, len(classic.sparkContext.getJobTags())) == (settings, 0)
    assert own.storageLevel.useMemory
    own.unpersist()


@pytest.mark.parametrize("spark", ["classic", "connect"], indirect=True)
def test_ctrl_c_cancels_the_job(spark, classic, tmp_path):
    def linger(part):
        (tmp_path / "started").touch()
        time.sleep(90)

    def press():
        wait_until((tmp_path / "started").exists)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    # As in a notebook. PySpark's own handler would cancel every job, whatever surescore did.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press, daemon=True).start()
    try:
        with pytest.raises(KeyboardInterrupt), Workspace(Budget()) as workspace:
            map_reduce(linger, PartitionedArray(workspace.spark(spark), 1))
    finally:
        signal.signal(signal.SIGINT, handler)
    wait_until(lambda: not classic.sparkContext.statusTracker().getActiveJobsIds())


@in_sweep
def test_stores_outlive_an_executor(classic, engine):
    x = persist(cut(engine, {"x": np.arange(100)}, 25)["x"] * 2)
    executors = classic.sparkContext._jsc.sc().getExecutorIds
    lost = executors().head()
    assert classic.sparkContext._jsc.sc().killAndReplaceExecutor(lost)
    wait_until(lambda: not executors().contains(lost))
    assert x.sum() == 9900
