"""Types and layouts that only some containers have."""

import os
import pickle
import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from support.parted_input import read_alike
from support.reading import predicted, read_dataset, refused, truth

import surescore as ss

Y = [1, 1, 0, 0, 1, 0]


def saved(table, folder, **options):
    pq.write_table(pa.table(table), path := folder / "a.parquet", **options)
    return path


def test_nested_parquet_fields_that_differ_only_in_case(tmp_path):
    out = [{"tags": ["a"], "Label": 1 - y, "label": y} for y in Y]
    path = saved({"y": Y, "Out": Y, "out": out}, tmp_path)
    assert predicted(read_dataset("y", "out.label", data=path)) == Y


@pytest.mark.parametrize("kind", ["parquet", "polars", "relation"])
def test_float32_lists_stay_narrow_beside_a_null(kind, tmp_path):
    lists = pa.array([[0.3, 0.7]] * 2 + [[0.9, 0.1]] * 3 + [None], pa.list_(pa.float32()))
    table = pa.table({"y": [1, 1, 0, 0, 0, 0], "p": lists})
    data = {
        "parquet": saved(table, tmp_path),
        "polars": pl.from_arrow(table),
        "relation": duckdb.from_arrow(table),
    }[kind]
    assert ss.evaluate("y", y_score="p", data=data, threshold=0.7, missing="drop")["recall"] == 1


@pytest.mark.parametrize("type_", ["DECIMAL(38, 0)", "DECIMAL(38, 4)", "HUGEINT"])
def test_long_numbers_in_a_relation_stay_apart(type_):
    ids = f"(1000000000000000000 + range // 2)::{type_} AS g"
    data = duckdb.sql(f"SELECT range % 2 AS y_true, 1 AS y_pred, {ids} FROM range(40)")
    assert read_alike(data=data, groups="g").groups_given == 20


def test_decimals_with_more_digits_than_a_float_are_still_measurements():
    thirds = [Decimal(i) / 3 for i in range(24)]
    assert len(read_dataset(Y * 4, Y * 4, by=np.array(thirds)).slicings[0].values) == 4


def test_the_machines_zone_does_not_choose_the_month(tmp_path):
    moments = [datetime(2025, 1, 31, 23, tzinfo=UTC)] * 6
    path = saved({"y_true": Y, "y_pred": Y, "t": moments}, tmp_path, store_schema=False)
    command = [sys.executable, "-m", "surescore", "evaluate", path, "--by", "t", "--json"]
    shown = subprocess.check_output(command, env={**os.environ, "TZ": "Asia/Tokyo"}, text=True)
    assert '"2025-01"' in shown
    assert '"2025-02"' not in shown


@pytest.mark.parametrize(("zone", "months"), [("+05:30", [0, 1, 1]), ("-03:30", [0, 0, 1])])
def test_a_zone_that_is_a_fixed_offset(zone, months, tmp_path):
    moments = [datetime(2025, 1, 31, 18, minute, tzinfo=UTC) for minute in (29, 30)]
    column = pa.array([*moments, datetime(2025, 2, 1, 3, 30, tzinfo=UTC)], pa.timestamp("s", zone))
    path = saved({"y_true": Y[1:4], "y_pred": Y[1:4], "t": column}, tmp_path)
    assert read_dataset(data=path, by="t").slicings[0].codes.tolist() == months


def test_the_hour_that_comes_twice_is_two_groups(tmp_path):
    moments = [datetime(2025, 11, 2, hour, 30, tzinfo=UTC) for hour in (5, 6, 7)] * 2
    column = pa.array(moments, pa.timestamp("us", "America/New_York"))
    path = saved({"y_true": Y, "y_pred": Y, "t": column}, tmp_path)
    assert read_dataset(data=path, groups="t").groups_given == 3


@pytest.mark.parametrize(
    "column",
    [
        pa.ExtensionArray.from_storage(pa.bool8(), pa.array([1, 2, 0, 0, 1, 0], pa.int8())),
        pc.run_end_encode(pa.array(Y)),
        pa.chunked_array([pc.run_end_encode(pa.array(Y))]),
        pa.array(Y, pa.decimal32(3, 1)),
        pl.Series(Y, dtype=pl.Int128),
        pl.Series(Y, dtype=pl.UInt128),
    ],
    ids=["bool8", "run ends", "chunked run ends", "decimal32", "Int128", "UInt128"],
)
def test_rare_types_as_labels_and_scores(column):
    table = (pl.DataFrame if isinstance(column, pl.Series) else pa.table)({"y": column, "s": Y})
    for dataset in read_dataset(column, y_score=column), read_dataset("y", "s", data=table):
        assert truth(dataset) == Y


def test_polars_128_bit_integers_in_parquet(tmp_path):
    frame = pl.DataFrame({"y_true": pl.Series([2 * y - 1 for y in Y], dtype=pl.Int128)})
    frame.with_columns(y_pred=1).write_parquet(path := tmp_path / "a.parquet")
    assert read_dataset(data=path).classes == (-1, 1)


def test_a_repeated_name_matters_only_if_it_is_used():
    names = ["x", "y_true", "x", "y_pred"]
    for data in pd.DataFrame(np.array([Y] * 4).T, columns=names), pa.table([Y] * 4, names):
        assert truth(read_dataset(data=data)) == Y
        with refused("'x' could mean 2 columns"):
            read_dataset(data=data, groups="x")


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.npy", lambda path: np.save(path, np.random.default_rng(0).random(50))),
        ("b.npy", lambda path: np.save(path, np.array(Y))),
        ("a.npz", lambda path: np.savez(path, y=Y)),
        ("a.pkl", lambda path: path.write_bytes(pickle.dumps({"y_true": Y}))),
        ("b.pkl", lambda path: path.write_bytes(pickle.dumps({"y_true": Y}, 2))),
        ("c.pkl", lambda path: pd.DataFrame({"y_true": Y}).to_pickle(path)),
        ("a.csv.bz2", lambda path: pd.DataFrame({"y_true": Y}).to_csv(path)),
        ("a.csv.xz", lambda path: pd.DataFrame({"y_true": Y}).to_csv(path)),
        ("a.arrow", lambda path: pl.DataFrame({"y_true": Y}).write_ipc(path)),
    ],
)
def test_a_binary_file_is_said_to_be_no_table(name, save, tmp_path):
    save(path := tmp_path / name)
    with refused(name, "not a table", "CSV"):
        read_dataset(data=path)


def test_a_control_character_in_a_cell_makes_no_binary_file(write):
    assert truth(read_dataset(data=write("y_true,y_pred,text\n1,1,a\0b\n0,1,c\n"))) == [1, 0]


@pytest.mark.parametrize(
    ("marker", "words"),
    [
        ("_delta_log/0.json", "a Delta table"),
        (".hoodie/hoodie.properties", "a Hudi table"),
        ("metadata/v1.metadata.json", "an Iceberg table"),
        ("data/_temporary/0/c.parquet", "_temporary"),
    ],
)
def test_files_that_may_hold_stale_rows_are_refused(marker, words, tmp_path, write):
    content = saved({"y_true": Y, "y_pred": Y}, tmp_path).read_bytes()
    paths = [write(content, f"t/{name}") for name in ("data/a.parquet", "data/b.parquet", marker)]
    ways = [tmp_path / "t/**/*.parquet", [path for path in paths if path.endswith(".parquet")]]
    for data in ways + ([] if words == "_temporary" else [tmp_path / "t", tmp_path / "t/data"]):
        with refused(words):
            read_dataset(data=data)
    assert truth(read_dataset(data=paths[0])) == Y
