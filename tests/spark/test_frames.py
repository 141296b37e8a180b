"""What a Spark frame may hold, and what is said when it cannot be read."""

import datetime
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
from support.spark import SMALL_PARTS, connect_to, on, without_pandas_warning
from support.sweep import in_sweep, swept

import surescore as ss
from surescore.engines.budget import Budget
from surescore.engines.partitioned import collect
from surescore.engines.workspace import Workspace
from surescore.io.frames import frame_table


@on("connect")
def test_types_and_odd_names(spark):
    from pyspark.ml.linalg import Vectors

    days = [datetime.date(2024, 1, day) for day in (1, 2)]
    schema = (
        "`is sick` boolean, `p.``old` decimal(3, 2), meta struct<`the.site`: string, day: date>, "
        "account decimal(38, 0), lists array<float>, twice int, twice int"
    )
    schema = spark.createDataFrame([], schema).schema.add("probability", Vectors.dense(0).__UDT__)
    dense, sparse = Vectors.dense(0.25, 0.75), Vectors.sparse(2, {1: 1.0})
    rows = [
        (True, Decimal("0.1"), ("north", days[0]), Decimal(10**30), [1.0, 0.0], 0, 0, dense),
        (False, None, (None, days[1]), Decimal(10**30 + 1), [0.5, 0.5], 0, 0, sparse),
        (None, Decimal("0.7"), None, None, None, 0, 0, None),
    ]
    labels = {
        "is sick": [True, False, None],
        "meta.the.site": ["north", None, None],
        "meta.day": ["2024-01-01", "2024-01-02", None],
        "account": [10**30, 10**30 + 1, None],
    }
    numbers = {
        "p.`old": [0.1, np.nan, 0.7],
        "lists": [[1, 0], [0.5, 0.5], [np.nan] * 2],
        "probability": [[0.25, 0.75], [0, 1], [np.nan] * 2],
    }
    with Workspace(Budget()) as workspace:
        frame = spark.createDataFrame(rows, schema)
        loaded = frame_table(frame, "the data", workspace).read(labels, numbers)
        columns = [column.codes for column in loaded.labels.values()]
        columns += [column.values for column in loaded.numbers.values()]
        (found,) = collect(lambda *arrays: arrays, *columns)
        for (name, column), codes in zip(loaded.labels.items(), found, strict=False):
            assert [column.values[code] for code in codes] == labels[name]
    for values, wanted in zip(found[len(labels) :], numbers.values(), strict=True):
        np.testing.assert_array_equal(values, wanted)


def test_one_huge_partition_among_empty_ones_is_read_once_into_even_parts(classic, tmp_path):
    def noted(batches):
        for batch in batches:
            with open(tmp_path / "read", "a") as read:
                read.write("." * len(batch))
            yield batch

    frame = classic.range(0, 900, 1, 3).where("id BETWEEN 300 AND 499").select("id")
    with without_pandas_warning():
        frame = frame.mapInArrow(noted, frame.schema)
    with Workspace(Budget.checked(SMALL_PARTS, None)) as workspace:
        values = frame_table(frame, "the data", workspace).read([], ["id"]).numbers["id"].values
        parts = collect(np.array, values)
    assert np.concatenate(parts).tolist() == list(range(300, 500))
    assert [60 < len(part) < 75 for part in parts] == [True] * 3
    assert len((tmp_path / "read").read_text()) == 200


def test_a_bad_row_in_the_last_part_is_named_with_what_it_holds(classic):
    frame = classic.range(0, 100, 1, 2).selectExpr("id % 2 AS y", "nullif(id, 99) / 100 AS p")
    with pytest.raises(ss.InputError, match=r"'p' has a missing value at row 99 .* y=1, p=None"):
        ss.evaluate("y", y_score="p", data=frame, memory_limit=SMALL_PARTS)


def test_an_empty_frame(classic):
    with pytest.raises(ss.InputError, match="no rows in the data"):
        ss.evaluate("id", "id", data=classic.range(0, 5, 1, 1).where("id < 0"))


@on("connect")
def test_a_stream_is_refused(spark):
    with pytest.raises(ss.InputError, match=r"streaming frame.*foreachBatch"):
        ss.evaluate("value", "value", data=spark.readStream.format("rate").load())


@pytest.mark.parametrize(
    "call",
    [
        lambda frame: ss.dependence("id", "id", data=frame),
        lambda frame: ss.rank(frame, task="id"),
    ],
    ids=["dependence", "rank"],
)
def test_other_verbs_never_collect_a_frame(classic, call):
    with pytest.raises(ss.InputError, match=r"Only evaluate, compare and means.*toArrow"):
        call(classic.range(5))


@pytest.mark.parametrize("column", [lambda frame: frame, lambda frame: frame.id])
@on("classic")
def test_a_frame_or_column_in_place_of_an_array_is_refused(spark, column):
    with pytest.raises(ss.InputError, match="Pass the Spark frame as data"):
        ss.evaluate(column(spark.range(5)), column(spark.range(5)))


@pytest.mark.parametrize(
    "name", ["where", *swept("y_score", "by", "search", "groups", "sample_weight")]
)
@on("classic")
def test_a_column_in_place_of_its_name_is_refused(spark, name):
    frame = spark.range(0, 5, 1, 1).selectExpr("id % 2 AS y", "int(id > 2) AS answer")
    with pytest.raises(ss.InputError, match="name its columns"):
        ss.evaluate("y", "answer", data=frame, **{name: frame.y > 0})


@on("classic")
def test_a_damaged_part_file_is_named(spark, tmp_path):
    for name in "ab":
        pyarrow.parquet.write_table(pa.table({"y": [0, 1]}), tmp_path / f"{name}.parquet")
    frame = spark.read.schema("y bigint").parquet(str(tmp_path))
    (tmp_path / "b.parquet").write_bytes((tmp_path / "a.parquet").read_bytes()[::-1])
    with pytest.raises(ss.InputError, match=r"^Spark cannot read \S+/b.parquet: it is damaged"):
        ss.evaluate("y", "y", data=frame)


def test_a_stopped_session(classic, port):
    spark = connect_to(port)
    frame = spark.range(5)
    spark.stop()
    with pytest.raises(ss.InputError, match="session has stopped"):
        ss.evaluate("id", "id", data=frame)


@in_sweep
@on("classic")
def test_a_failure_of_the_frames_own_query_has_no_java_trace(spark):
    frame = spark.range(5).selectExpr("id", "1 / id AS p")
    with pytest.raises(ss.InputError, match=r"^Spark failed: [^\n]*DIVIDE_BY_ZERO[^\n]*$"):
        ss.evaluate("id", y_score="p", data=frame)
