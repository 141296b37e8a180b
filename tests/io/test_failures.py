"""A full disk and Ctrl-C end with a clear message and leave no file behind."""

import errno
import gzip
import os
import shutil
import signal
import tempfile
import threading
import time

import duckdb
import numpy as np
import polars as pl
import pytest
from support.reading import read_dataset, refused

from surescore.engines.budget import Budget
from surescore.engines.workspace import Workspace
from surescore.io.files.parquet import ParquetTable

resource = pytest.importorskip("resource")
ENDLESS = "(SELECT sum(hash(range) % 2) FROM range(10_000_000_000))::DOUBLE"


@pytest.fixture(autouse=True)
def _no_file_is_left(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    yield
    assert not list(scratch.iterdir())


def table():
    rng = np.random.default_rng(0)
    return pl.DataFrame({"y": rng.integers(0, 2, 200_000), "s": rng.random(200_000)})


def read(data):
    with Workspace(Budget(memory=10**6)) as workspace:
        read_dataset("y", y_score="s", data=data, workspace=workspace)


@pytest.mark.parametrize("kind", ["parquet", "csv", "csv.gz", "lazy", "relation"])
def test_a_full_disk(tmp_path, kind):
    data = table().lazy() if kind == "lazy" else duckdb.connect().from_arrow(table().to_arrow())
    if kind not in ("lazy", "relation"):
        write = data.write_parquet if kind == "parquet" else data.write_csv
        write(data := str(tmp_path / f"a.{kind}"))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, limits[1]))
    try:
        with refused("Temporary files cannot be written in", "scratch", "TMPDIR"):
            read(data)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_full_disk_is_known_by_its_code_in_any_words(write, monkeypatch):
    def copy(*_):
        raise OSError(errno.ENOSPC, "Nicht genug Speicherplatz")

    monkeypatch.setattr(shutil, "copyfileobj", copy)
    with refused("Temporary files cannot be written in", "Nicht genug", "TMPDIR"):
        read(write(gzip.compress(b"y,s\n1,0.5\n"), "a.csv.gz"))


def interrupted(data):
    """How long the reading went on."""
    started = time.monotonic()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    (ctrl_c := threading.Timer(0.7, os.kill, [os.getpid(), signal.SIGINT])).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            read(data)
    finally:
        ctrl_c.cancel()
    return time.monotonic() - started


def test_ctrl_c_in_the_users_query():
    connection = duckdb.connect(config={"threads": 1})
    assert interrupted(connection.sql(f"SELECT 1 AS y, {ENDLESS} AS s")) < 20


@pytest.mark.parametrize("rows", [10, 200_000], ids=["whole", "in parts"])
def test_ctrl_c_in_our_query(tmp_path, monkeypatch, rows):
    table()[:rows].write_parquet(path := tmp_path / "a.parquet")
    monkeypatch.setattr(ParquetTable, "as_number", lambda *_: ENDLESS)
    assert interrupted(path) < 20
