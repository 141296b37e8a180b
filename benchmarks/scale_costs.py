"""What working in parts, and on Spark, costs in processor time: each a ratio to a peer's.

Start-up is left out, and so is Java's first, slow run through its code.
"""

import os
import sys
import time
import timeit
import warnings
from collections.abc import Callable
from functools import partial

import surescore as ss

Costs = dict[str, tuple[float, float, float]]
"""By name: our seconds, the peer's, and the most that their ratio may be."""


def least(work: Callable[[], object], turns: int, clock: Callable[[], float]) -> float:
    return min(timeit.repeat(work, "gc.enable()", clock, turns, 1))


def of_parts(path: str) -> Costs:
    import duckdb
    import pyarrow.parquet as pq

    timed = partial(least, clock=time.process_time)
    file = pq.ParquetFile(path)
    head = file.read_row_group(0).to_pandas()
    head["user"] %= len(head) // 10
    count = f"SELECT truth, a >= 0.5, count(*) FROM '{path}' GROUP BY ALL"
    f1 = partial(ss.evaluate, "truth", y_score="a", metrics="f1", data=path)
    counted = timed(lambda: duckdb.sql(count).fetchall(), 3)
    costs = {"F1, to DuckDB's count": (timed(f1, 3), counted, 2.0)}
    for name, groups in {"two AUCs": None, "two AUCs with groups": "user"}.items():
        work = partial(ss.compare, "truth", y_score=["a", "b"], metrics="roc_auc", groups=groups)
        in_memory = timed(partial(work, data=head), 5) * file.metadata.num_rows / len(head)
        costs[f"{name}, to as many rows in memory"] = (
            timed(partial(work, data=path), 2),
            in_memory,
            2.0,
        )
    return costs


def time_with_children() -> float:
    """Of this process, Java and Java's Python workers, those that have ended included."""
    import psutil

    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(each.cpu_times()[:4]) for each in family)


def of_spark(path: str) -> Costs:
    from pyspark.sql import SparkSession

    warnings.filterwarnings("ignore", ".*pandas", FutureWarning)
    work = partial(ss.evaluate, "truth", y_score="a")
    embedded = least(partial(work, data=path), 3, time.process_time)
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    quiet = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    spark = SparkSession.builder.master("local[2]").config(map=quiet).getOrCreate()
    frame = spark.read.parquet(path)
    on_spark = least(partial(work, data=frame), 3, time_with_children)
    ignored = frame.select("truth", "a").mapInArrow(lambda rows: filter(lambda _: 0, rows), "a int")
    handed_over = least(ignored.collect, 3, time_with_children)
    spark.stop()
    return {
        "evaluate on Spark, to the file itself": (on_spark, embedded, 6.0),
        "only Spark's handing the rows to Python, to the same": (handed_over, embedded, 6.0),
    }
