"""Starting a small cluster on this machine, and comparing its reports with those in memory."""

import os
import socket
import sys
import warnings
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pytest

import surescore
from support.parts import assert_same
from support.reports import quietly
from support.sweep import swept

SMALL_PARTS = "60KB"
"""A memory_limit that gives parts of about 60 rows."""

# These JVMs live for a minute on few cores, so they are tuned to start quickly.
_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmn256m"


def on(kind):
    """Gives a test `spark` as this kind of session, and in the sweep as the other kind too."""
    (other,) = {"classic", "connect"} - {kind}
    kinds = [kind, *swept(other)]
    return pytest.mark.parametrize("spark", kinds, indirect=True)


def cluster_environment(folder):
    import pyspark

    # With a home of their own, executors write nothing among the packages, and their workers
    # import PySpark compiled instead of from its zip file.
    (home := folder / "home").mkdir()
    for name in "bin", "jars":
        (home / name).symlink_to(Path(pyspark.__file__).parent / name)
    return {
        "SPARK_HOME": str(home),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "SPARK_LOCAL_DIRS": str(folder / "local"),
        "PYSPARK_PYTHON": sys.executable,
        "PYTHONPATH": os.pathsep.join(
            str(Path(file).parents[1]) for file in (__file__, surescore.__file__)
        ),
    }


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def start_cluster(folder, port):
    """A classic session on two executor processes, which also serves Spark Connect at `port`."""
    from pyspark.sql import SparkSession

    settings = {
        "spark.master": "local-cluster[2,1,1024]",
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": _JAVA,
        "spark.executor.extraJavaOptions": _JAVA,
        "spark.master.rest.enabled": "false",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.locality.wait": "0",
        "spark.sql.warehouse.dir": folder / "warehouse",
    }
    with without_pandas_warning():
        return SparkSession.builder.config(map=settings).getOrCreate()


def connect_to(port):
    """A client of its own, so that the process's default session stays the classic one."""
    with without_pandas_warning():
        from pyspark.sql.connect.session import SparkSession

        return SparkSession.builder.remote(f"sc://127.0.0.1:{port}").create()


@contextmanager
def without_pandas_warning():
    """PySpark warns of pandas 3 when it starts and when it makes a frame."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*pandas", FutureWarning)
        yield


def frame_of(session, columns):
    with without_pandas_warning():
        return session.createDataFrame(pa.table(columns))


def agree(session, verb, *names, data, **options):
    """The report on these columns in memory, once it has come out the same on Spark."""
    wanted = quietly(verb, *names, data=pa.table(data), **options)
    frame = frame_of(session, data)
    assert_same(quietly(verb, *names, data=frame, memory_limit=SMALL_PARTS, **options), wanted)
    return wanted
