"""Every kind of source gives the same in tiny parts as in memory."""

import gzip
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.parted_input import TINY, read_alike, refused_alike
from support.parts import assert_same
from support.reading import read_dataset, refused, scores

from surescore import evaluate
from surescore.engines.budget import Budget
from surescore.engines.partitioned import as_partitioned, is_partitioned
from surescore.engines.workspace import Workspace
from surescore.errors import InputError
from surescore.io import frames, lazy
from surescore.io.files import parquet
from surescore.io.partitioned import table as parted_table

ROWS = 50
USE = {"y_true": "y", "y_score": "s", "by": "meta.site", "sample_weight": "w"}


def table():
    rng = np.random.default_rng(0)
    return pl.DataFrame(
        {
            "y": rng.choice(["no", "yes"], ROWS),
            "s": rng.random(ROWS).astype(np.float32),
            "w": rng.integers(1, 4, ROWS),
            "p": rng.dirichlet([1, 1, 1], ROWS).tolist(),
            "k": rng.integers(0, 3, ROWS),
            "patient": rng.integers(0, 9, ROWS),
            "meta": [{"site": site} for site in rng.choice(["north", "south"], ROWS)],
            "file_row_number": -np.arange(ROWS),
        }
    )


def flat():
    return table().with_columns(pl.col("meta").struct[0].alias("meta.site")).drop("p", "meta")


def source(kind, frame, folder):
    if kind == "lazy":
        return frame.lazy()
    if kind == "relation":
        return duckdb.connect().from_arrow(frame.to_arrow())
    getattr(frame, f"write_{kind}")(path := folder / f"a.{kind}")
    return path


TYPED = ["parquet", "ndjson", "json", "lazy", "relation"]


@pytest.mark.parametrize("kind", TYPED)
def test_nested_fields_lists_and_repeated_ids(tmp_path, kind):
    data = source(kind, table(), tmp_path)
    assert "repeated_id" in dict(read_alike(data=data, **USE).notes)
    assert read_alike("k", y_score="p", data=data).models[0].scale == "probability"


@pytest.mark.parametrize("kind", ["parquet", "ndjson", "lazy", "relation"])
def test_missing_and_uneven_lists(tmp_path, kind):
    lists = table()["p"].to_list()
    lists[10:40] = [None] * 30
    data = source(kind, table().with_columns(p=pl.Series(lists)), tmp_path)
    assert read_alike("k", y_score="p", data=data, missing="drop").dropped == 30
    for uneven in ([*lists[:-1], [0.5, 0.5]], [*lists[:40], *[[0.5, 0.5]] * 10]):
        data = source(kind, table().with_columns(p=pl.Series(uneven)), tmp_path)
        assert "first list has 3" in refused_alike("k", y_score="p", data=data)


@pytest.mark.parametrize("kind", ["lazy", "relation"])
def test_only_the_first_rows_are_searched_for_a_repeated_id(tmp_path, monkeypatch, kind):
    for module in (frames, lazy, parted_table):
        monkeypatch.setattr(module, "SAMPLE_ROWS", 20)
    notes = dict(read_alike(data=source(kind, table(), tmp_path), **USE).notes)
    assert "in 20 rows checked" in notes["repeated_id"]


def test_long_lists_count_towards_the_limit(tmp_path):
    data = source("ndjson", table().with_columns(p=pl.lit([0.02] * 50)), tmp_path)
    roomy = Budget(memory=60_000, n_jobs=2)
    assert read_alike("k", y_score="p", data=data, labels=range(50), budget=roomy).models


@pytest.mark.parametrize("kind", ["lazy", "relation"])
def test_the_report_is_the_same(tmp_path, kind):
    options = {"data": source(kind, table(), tmp_path), "groups": "patient", **USE}
    assert_same(evaluate(**options, memory_limit="10KB", n_jobs=1), evaluate(**options))


def test_gzip_and_workbooks(write, workbook):
    packed = write(gzip.compress(flat().write_csv().encode()), "a.csv.gz")
    for data in (packed, workbook(rows=[flat().columns, *flat().rows()])):
        assert read_alike(data=data, **USE).classes == ("no", "yes")


def test_files_of_several_formats_and_column_orders(tmp_path):
    flat()[:5].write_parquet(tmp_path / "0.parquet")
    flat()[:0].write_parquet(tmp_path / "1.parquet")
    flat()[5:25].write_parquet(tmp_path / "2.parquet")
    flat()[25:30, ::-1].write_parquet(tmp_path / "3.parquet")
    flat()[30:].write_csv(tmp_path / "4.csv")
    dataset = read_alike(data=str(tmp_path / "*"), **USE)
    assert scores(dataset) == pytest.approx(table()["s"].to_list())


def test_huge_row_groups_are_cut_up(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_LARGEST_ROW_GROUP", 10)
    dataset = read_alike(data=source("parquet", table(), tmp_path), **USE)
    assert dataset.models[0].scores.dtype == np.float32


def test_ordered_categories_keep_their_order():
    sizes = pl.Series(["small"] * 20 + ["large"] * 30, dtype=pl.Enum(["small", "middle", "large"]))
    data = table().with_columns(size=sizes.reverse()).lazy()
    assert read_alike("y", y_score="s", data=data, by="size").slicings[0].values == (
        "small",
        "large",
    )


def test_a_lazy_query_runs_once():
    seen = []
    connection = duckdb.connect()
    connection.execute("CREATE SEQUENCE calls")
    relation = connection.sql("SELECT nextval('calls') % 2 AS y, range AS s FROM range(50)")
    spy = pl.col("s").map_batches(lambda s: (seen.append(len(s)), s)[1], pl.Float32)
    for data in (relation, table().lazy().with_columns(spy)):
        with Workspace(TINY) as workspace:
            assert is_partitioned(
                read_dataset("y", y_score="s", data=data, workspace=workspace).rows
            )
    assert sum(seen) == ROWS == connection.sql("SELECT currval('calls')").fetchall()[0][0]


def test_a_connection_that_may_not_write_is_read_whole():
    connection = duckdb.connect(config={"enable_external_access": False})
    data = connection.sql("SELECT range % 2 AS y, range AS s FROM range(50)")
    with Workspace(TINY) as workspace:
        assert len(scores(read_dataset("y", y_score="s", data=data, workspace=workspace))) == 50


SPELLINGS = ["0.5", "0,5", "1,234", "1.234", "7", "NA", "85%", "$3", "€3", "", "x", "[0.5, 0.5]"]


@settings(max_examples=16)
@given(
    runs=st.lists(st.sampled_from(SPELLINGS), min_size=3, max_size=3),
    kind=st.sampled_from(["csv", "lazy"]),
)
def test_the_whole_column_decides_how_numbers_are_spelled(tmp_path_factory, runs, kind):
    frame = pl.DataFrame({"y": np.arange(34) % 2, "s": np.repeat(runs, [16, 17, 1])})
    options = {"data": source(kind, frame, tmp_path_factory.mktemp("text")), "missing": "drop"}
    try:
        read_dataset("y", y_score="s", **options)
    except InputError:
        assert refused_alike("y", y_score="s", **options)
    else:
        assert read_alike("y", y_score="s", **options).models


@pytest.mark.parametrize(("last", "classes"), [("2.0", (0, 1, 2)), ("x", ("0.0", "1.0", "x"))])
def test_the_whole_column_decides_the_type_of_labels(write, last, classes):
    data = write("y,p\n" + "0.0,0\n1.0,1\n" * 20 + f"{last},0\n")
    assert read_alike("y", "p", data=data).classes == classes


@pytest.mark.parametrize(
    ("last", "words"),
    [("Total,20", "a total"), ("y,p\n1,1", "repeats the header"), ("1,1,1", "has 3 cells")],
)
def test_a_last_row_that_is_no_data(write, last, words):
    message = refused_alike("y", "p", data=write("y,p\n" + "0,0\n1,1\n" * 20 + last))
    assert words in message
    assert "line 42" in message


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "year=2020" / "table"
    for row in range(ROWS):
        site = ["north", "S%C3%BCd%2F1", "__HIVE_DEFAULT_PARTITION__"][row % 3]
        (leaf := root / f"site={site}" / f"y={row % 2}").mkdir(parents=True, exist_ok=True)
        pl.DataFrame({"s": [row / 100]}).write_parquet(leaf / f"part-{row:02}.parquet")
    (root / "_temporary").mkdir()
    for junk in ("_SUCCESS", ".hidden", "site=north/y=0/part.crc", "_temporary/a.parquet"):
        (root / junk).write_text("junk")
    return root


def test_the_keys_of_a_partitioned_folder_are_columns(folder):
    dataset = read_alike("y", y_score="s", data=folder, by="site")
    assert dataset.slicings[0].values == ("Süd/1", "north", None)
    rows = np.rint(dataset.models[0].scores * 100).astype(int)
    assert dataset.rows.truth.tolist() == (rows % 2).tolist()
    assert dataset.slicings[0].codes.tolist() == [[1, 0, 2][row % 3] for row in rows]
    with Workspace(TINY) as workspace:
        parted = read_dataset("y", y_score="s", data=folder, workspace=workspace)
        assert as_partitioned(parted.rows.truth).n_parts == 4
    with refused("No column 'year'"):
        read_dataset("y", y_score="s", data=folder, by="year")


@pytest.mark.parametrize(("name", "words"), [("b.csv", "not a Parquet"), ("_delta_log", "Delta")])
def test_a_folder_with_more_than_parquet_is_refused(folder, name, words):
    (folder / name).write_text("y,s\n1,0.5\n")
    with refused(words):
        read_dataset("y", y_score="s", data=folder)


@pytest.mark.parametrize("damage", ["empty", "cut", "page"])
def test_a_damaged_part_file_is_named(folder, damage):
    path = Path(folder, "site=north/y=1/part-45.parquet")
    content = path.read_bytes()
    spoiled = {"empty": b"", "cut": content[:-20], "page": b"PAR1" + b"\xff" * 30 + content[34:]}
    path.write_bytes(spoiled[damage])
    assert refused_alike("y", y_score="s", data=folder).startswith(f"{path} cannot be read")


@pytest.mark.parametrize("kind", ["lazy", "relation", "parquet", "csv"])
@pytest.mark.parametrize("letters", [1, 2000])
def test_long_texts_count_against_the_memory(tmp_path, kind, letters):
    frame = pl.DataFrame({"y": ["a", "b"] * 50, "p": ["a", "b" * letters] * 50})
    data = source(kind, frame, tmp_path)
    with Workspace(Budget(memory=100_000)) as workspace:
        dataset = read_dataset("y", "p", data=data, workspace=workspace)
        assert is_partitioned(dataset.rows.truth) == (letters > 1)
