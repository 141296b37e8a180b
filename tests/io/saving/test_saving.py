"""Saved rows have all their columns, whatever they came from, and harm no file."""

import csv
import datetime
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support.reading import refused
from support.reports import quietly
from support.sweep import swept

import surescore as ss
from surescore.cli import main
from surescore.io.saving import merging, writing

LOGS = Path(__file__).parents[1] / "logs/written"
DAY = datetime.date(2026, 1, 2)
COLUMNS = {
    "y": ["a", "b", "a", "b"],
    "said": ["a", "a", "b", "b"],
    "code": ["001", "002", "010", "011"],
    "size": [1, None, -3, 4],
    "risk": [0.1, 0.7, -0.25, 1.5],
    "day": [DAY] * 4,
    "note": ["", 'two\nlines, "quoted"', "é", "x"],
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cells(path="rows.csv"):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def written(name, write):
    write(pl.DataFrame(COLUMNS), name)
    return name


def in_two_files():
    frame = pl.DataFrame(COLUMNS)
    frame[:2].write_csv("1.csv")
    frame[2:].select(frame.columns[::-1]).write_csv("2.csv")
    return "?.csv"


SOURCES = {
    "dict": lambda: COLUMNS,
    "pandas": lambda: pd.DataFrame(COLUMNS).astype({"size": "Int64", "risk": "float32"}),
    "arrow": lambda: pa.table(COLUMNS),
    "lazy": lambda: pl.DataFrame(COLUMNS).lazy(),
    "relation": lambda: duckdb.from_arrow(pa.table(COLUMNS)),
    "jsonl": lambda: written("in.jsonl", pl.DataFrame.write_ndjson),
    "files": in_two_files,
}


@pytest.mark.parametrize(
    "source", ["pandas", "lazy", "files", *swept("dict", "arrow", "relation", "jsonl")]
)
def test_every_column_comes_back_with_its_type(source):
    ss.evaluate("y", "said", data=SOURCES[source](), metrics="accuracy", save_rows="rows.parquet")
    assert pl.read_parquet("rows.parquet").to_dict(as_series=False) == {
        name: column[1:3] for name, column in COLUMNS.items()
    }


def test_an_index_and_arrays_beside_a_frame_are_kept():
    frame = pd.DataFrame({"y": [0, 1, 1], "change": list("pqr")}, pd.Index(list("klm"), name="key"))
    quietly(
        ss.compare,
        "y",
        {"a": np.array([0, 1, 0]), "b": [0, 0, 0]},
        data=frame,
        save_rows="rows.csv",
    )
    assert cells() == [
        {
            "change": "broken",
            "key": "l",
            "y": "1",
            "change_2": "q",
            "a.y_pred": "1",
            "b.y_pred": "0",
        }
    ]


def test_joined_files_stand_side_by_side():
    Path("gold.csv").write_text("id,label,text\n1,a,one\n2,b,two\n3,a,three\n")
    Path("old.csv").write_text("id,out,ms\n3,b,5\n1,a,6\n2,b,7\n")
    Path("new.csv").write_text("id,out,ms\n2,b,8\n3,a,9\n3,a,9\n")
    files = ["gold.csv", "old.csv", "new.csv"]
    ss.compare("label", "out", data=files, id="id", metrics="accuracy", save_rows="rows.csv")
    assert Path("rows.csv").read_text() == (
        "change,id,label,text,old.out,new.out,old.ms,new.ms\n"
        "broken,1,a,one,a,,6,\nfixed,3,a,three,b,a,5,9\n"
    )


def test_logs_give_the_prompt_and_both_answers():
    runs = [LOGS / "lm_eval/old", LOGS / "lm_eval/new"]
    ss.means(data=runs, where="filter==flexible-extract", save_rows="rows.csv")
    first, *rest = cells()
    assert [row["change"] for row in rest] == ["fixed"] * 3
    shown = "change", "id", "prompt", "target", "old.output", "new.output"
    assert [first[name] for name in shown] == ["broken", "1", "What is 7-4?", "3", "It is 3", "2"]


@pytest.mark.parametrize("is_long", [True, *swept(False)])
def test_rows_in_parts_give_the_same_file(is_long):
    random, size = np.random.default_rng(0), 400
    frame = pl.DataFrame(
        {
            "id": random.permutation(size) // 4,
            "who": np.zeros(size, int),
            **{name: random.integers(5, size=size) for name in "ab"},
            "kept": random.random(size) < 0.9,
            "text": [f"row {at}" for at in range(size)],
        }
    ).with_columns(who=pl.int_range(pl.len()).over("id") % 2, go=pl.int_range(pl.len()).over("id"))
    frame.write_parquet("in.parquet")
    options = {"values": ["a", "b"], "groups": "id", "where": "kept"}
    if is_long:
        options = {"values": "a", "id": "id", "model": "who", "attempt": "go"}
    ss.means(**options, data="in.parquet", save_rows="whole.csv")
    ss.means(**options, data="in.parquet", save_rows="parts.csv", memory_limit="100KB")
    assert cells("whole.csv") == cells("parts.csv")
    assert len(cells("whole.csv")) > 50


def test_long_texts_go_in_batches_that_keep_the_order(monkeypatch):
    monkeypatch.setattr(merging, "_BATCH", 5000)
    grades = np.random.default_rng(0).permutation(12)
    data = {"grade": grades, "text": [f"{grade}" * 2000 for grade in grades]}
    ss.means("grade", data=data, save_rows="rows.csv")
    assert cells() == [{"grade": f"{grade}", "text": f"{grade}" * 2000} for grade in range(11)]


def test_text_is_no_formula_in_a_spreadsheet():
    texts = ["=1+1", " @SUM(A1)", "-2+3", "+cmd", "\t=1", "-4", "-0.5e3", "a=b"]
    data = {"y": [0, 1] * 4, "said": [1, 0] * 4, '="x"': texts}
    quietly(ss.evaluate, "y", "said", data=data, save_rows="rows.csv")
    assert [row['\'="x"'] for row in cells()] == [f"'{text}" for text in texts[:5]] + texts[5:]
    quietly(ss.evaluate, "y", "said", data=data, save_rows="rows.parquet")
    assert pl.read_parquet("rows.parquet")['="x"'].to_list() == texts


def test_a_bad_path_is_refused_before_any_row_is_read(capsys):
    Path("in.csv").write_text("not even the right columns\n")
    Path("link.csv").hardlink_to("in.csv")
    for path, cause in {
        "link.csv": "one of the input files",
        "rows.xlsx": ".csv or .parquet",
        "absent/rows.csv": "no folder",
        True: "no path",
    }.items():
        with refused(cause):
            ss.evaluate("y", "said", data="i*.csv", save_rows=path)
    assert main(["evaluate", "in.csv", "--save-rows", "a.csv", "-o", "./a.csv"]) == 2
    assert "Name two files" in " ".join(capsys.readouterr().err.split())


def test_a_file_in_a_folder_of_inputs_is_never_replaced():
    Path("table").mkdir()
    written("table/0.parquet", pl.DataFrame.write_parquet)
    with refused("one of the input files"):
        ss.evaluate("y", "said", data="table", save_rows="table/0.parquet")


def test_a_write_that_fails_leaves_the_old_file(monkeypatch):
    Path("rows.csv").write_text("old")
    monkeypatch.setattr(writing, "_as_text", lambda cell: f"error('No space' || {cell})")
    with refused("Cannot save to 'rows.csv'", "No space"):
        ss.evaluate("y", "said", data=COLUMNS, save_rows="rows.csv")
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"rows.csv": "old"}
