"""Numbers or classes: one rule for every container, file and size."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from support.parted_input import read_alike
from support.reading import notes, read_dataset, read_models, refused
from support.sweep import in_sweep

import surescore as ss
from surescore.io.columns import coding

_random = np.random.default_rng(0)
ROWS = 1100
WHOLE = _random.integers(18, 90, ROWS)
NOISE = _random.normal(size=ROWS).round(3)
STARS = _random.integers(1, 10, ROWS) / 2
LAST = 0.5 * (np.arange(ROWS) == ROWS - 1)
CODES = np.arange(ROWS) % 100

# The truth, the predictions, the target, and whether a note names the option.
CASES = {
    "fractions": (WHOLE + NOISE, WHOLE, "numbers", False),
    "many whole numbers": (WHOLE, WHOLE + NOISE, "numbers", False),
    "one late fraction": (WHOLE + LAST, WHOLE + 1, "numbers", False),
    "half stars and their means": (STARS, STARS + NOISE, "numbers", False),
    "answers to sums": (WHOLE, WHOLE + LAST, "numbers", True),
    "whole numbers": (WHOLE, WHOLE + 1, "classes", True),
    "whole floats": (WHOLE * 1.0, WHOLE * 1.0, "classes", True),
    "half stars": (STARS, STARS[::-1], "classes", True),
    "codes": (CODES, CODES * (NOISE < 1), "classes", False),
}


def saved(frame, path):
    getattr(
        frame, {".csv": "write_csv", ".jsonl": "write_ndjson"}.get(path.suffix, "write_parquet")
    )(path)
    return str(path)


@pytest.mark.parametrize("case", CASES)
def test_the_rule_is_the_same_from_everywhere(case, tmp_path):
    y, p, target, is_noted = CASES[case]
    frame = pl.DataFrame({"y": y, "p": p})
    files = [saved(frame, tmp_path / name) for name in ("a.csv", "a.jsonl", "a.parquet")]
    tables = [frame, frame.lazy(), pd.DataFrame({"y": y, "p": p}).convert_dtypes(), *files]
    found = [read_dataset(y, p), read_dataset(y.tolist(), p.tolist())]
    found += [read_dataset(y[-400:], p[-400:])]
    found += [read_dataset("y", "p", data=table) for table in tables]
    found += [read_alike("y", "p", data=saved(frame[-300:], tmp_path / "b.csv"))]
    for dataset in found:
        assert (dataset.target, "assumed_target" in notes(dataset)) == (target, is_noted)
        if target == "numbers":
            assert dataset.rows.truth[-300:].tolist() == y[-300:].tolist()
            assert dataset.models[0].scores[-300:].tolist() == p[-300:].tolist()


def test_the_call_may_say():
    y, p = [1, 2, 3, 2], [1, 3, 3, 2]
    for said in {"target": "numbers"}, {"metrics": "mae"}, {"require": "rmse<=1"}:
        assert ss.evaluate(y, p, **said)["mae"] == 0.25
    y = np.tile(np.arange(30) / 2, 3)
    for said in {"target": "classes"}, {"metrics": "accuracy"}, {"labels": y[:30]}:
        assert ss.evaluate(y, y.copy(), **said)["accuracy"] == 1
    assert read_dataset(y.astype(str), y.astype(str)).target == "classes"


def test_refusals_name_the_target():
    with refused("holds scores", "target='numbers'"):
        read_dataset([1, 2, 3, 4, 5], [1.2, 2.1, 2.9, 4.4, 4.5])
    with refused("holds measurements", "target='numbers'"):
        read_dataset([0.9, 0.2, 0.4], [1, 0, 0])


def test_many_floats_are_never_coded(tmp_path, monkeypatch):
    def code_floats(array):
        assert len(array) <= 1000
        return as_it_was(array)

    as_it_was = coding._code_floats
    monkeypatch.setattr(coding, "_code_floats", code_floats)
    frame = pl.DataFrame({"y": WHOLE + NOISE, "p": NOISE, "id": np.arange(ROWS)})
    sides = {"truth": frame.drop("p"), "model": frame.drop("y")}
    relation = duckdb.read_parquet(path := saved(frame, tmp_path / "a.parquet"))
    for data in frame, path, frame.lazy(), relation:
        assert read_dataset("y", "p", data=data, where=frame["id"] > 1000).target == "numbers"
    assert read_dataset("y", "p", data=sides, id="id").target == "numbers"
    assert read_dataset(frame["y"], frame["p"].to_numpy()).target == "numbers"
    late = np.r_[np.zeros(1000), NOISE]
    assert read_dataset(late, late + 1).target == "numbers"


def test_only_the_rows_kept_count(write):
    lines = [f"similarity,{y},{y + 1}" for y in NOISE] + ["entailment,yes,no", "entailment,no,no"]
    data = write("\n".join(["task,y,p", *lines, "spam,1,0", "spam,0,0"]))
    for task, classes in ("similarity", ()), ("entailment", ("no", "yes")), ("spam", (0, 1)):
        assert read_dataset("y", "p", data=data, where=f"task=={task}").classes == classes
    for rows in 50, ROWS:
        truth = np.where(np.arange(rows) < 3, -999, NOISE[:rows])
        dataset = read_dataset(truth, WHOLE[:rows], ignore_label=-999)
        assert (dataset.left_out, dataset.rows.truth[0]) == ({"ignore_label": 3}, NOISE[3])


@pytest.mark.parametrize("rows", [30, ROWS])
def test_numbers_as_people_type_them_and_mistype_them(write, rows):
    lines = ["y;p", *(f"{at},5 €;{at}" for at in range(rows))]
    assert read_dataset("y", "p", data=write("\n".join(lines))).rows.truth[-1] == rows - 0.5
    with refused("'pending' at line 6", "not a number"):
        read_dataset("y", "p", data=write("\n".join([*lines[:5], "pending;1", *lines[5:]])))
    with refused("missing value at line 6", "drop"):
        read_dataset("y", "p", data=write("\n".join([*lines[:5], "NA;1", *lines[5:]])))


def test_a_join_drops_no_row_unasked(write):
    files = [
        write("id,y\n1,1.5\n2,2.5\n3,4\n", "truth.csv"),
        write("id,p\n3,4.5\n2,2\n1,1\n", "a.csv"),
        write("id,p\n1,2\n2,3\n", "b.csv"),
    ]
    with refused("id 3, which", "b.csv lacks", "drop"):
        read_models("y", "p", data=files, id="id")
    dataset = read_models("y", "p", data=files, id="id", missing="drop")
    assert {m.name: m.scores.tolist() for m in dataset.models} == {"a": [1, 2], "b": [2, 3]}


@in_sweep
def test_too_many_distinct_numbers_to_list_in_parts():
    data = duckdb.sql("SELECT range AS y, range + (range = 77)::INT / 2 AS p FROM range(100_100)")
    report = ss.evaluate("y", "p", data=data, memory_limit="2MB")
    assert report["mae"] == pytest.approx(0.5 / 100_100)
    assert report["mae"].chance == pytest.approx(100_100 / 4)


@pytest.mark.parametrize(
    ("y", "p", "fragments"),
    [
        ([1.5, np.inf], [1, 2], ["y_true holds inf at row 1"]),
        ([1.5, 2], [1, 1e200], ["y_pred holds 1e+200", "another unit"]),
        ([[1.5, 2], [3, 4]], [[1, 2], [3, 4]], ["2 numbers a row", "groups"]),
        ([1.5, 2], ["a", "b"], ["y_pred holds 'a'"]),
        ([1.5, 2], None, ["No predictions"]),
    ],
)
def test_bad_numbers(y, p, fragments):
    with refused(*fragments):
        read_dataset(y, p, target="numbers")
