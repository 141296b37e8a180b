"""Every option and every check gives the same in tiny parts as in memory."""

import numpy as np
import polars as pl
import pytest
from support.parted_input import read_alike, refused_alike

ROWS = 52


def table():
    rng = np.random.default_rng(0)
    p = rng.dirichlet([1, 1, 1], ROWS)
    return pl.DataFrame(
        {
            "y": rng.integers(0, 2, ROWS),
            "answer": rng.integers(0, 3, ROWS),
            "s": rng.random(ROWS),
            "single": rng.normal(size=ROWS).astype(np.float32),
            "pet": rng.choice(["cat", "dog", "eel"], ROWS),
            "guess": rng.choice(["cat", " Dog", "dog", "eel", "no idea"], ROWS),
            "p_eel": p[:, 2],
            "p_cat": p[:, 0],
            "p_dog": p[:, 1],
            "is_a": rng.integers(0, 2, ROWS),
            "is_b": rng.integers(0, 2, ROWS),
            "said_b": rng.integers(0, 2, ROWS),
            "said_a": rng.integers(0, 2, ROWS),
            "flag": rng.random(ROWS) < 0.5,
            "w": rng.random(ROWS) * (np.arange(ROWS) // 16 != 1),
            "n": rng.integers(0, 4, ROWS),
            "patient": rng.integers(1000, 1020, ROWS),
            "doc": rng.choice(["7", "7.0", " a", "a", "A", "007", "é", "x" * 99], ROWS),
            "row": np.arange(ROWS),
            "age": rng.integers(20, 90, ROWS),
            "day": np.datetime64("2026-01-01") + rng.integers(0, 99, ROWS).astype("m8[D]"),
            "split": rng.choice(["valid", "test", "train"], ROWS),
            "holed": [None if 30 < row < 50 else row / 100 for row in range(ROWS)],
            "holed_y": [None if row % 9 == 8 else row % 2 for row in range(ROWS)],
            "holed_guess": [None if row < 20 else "ab"[row % 3 % 2] for row in range(ROWS)],
            "holed_pet": [None if row < 20 else "ab"[row % 2] for row in range(ROWS)],
        }
    )


@pytest.fixture(params=["parquet", "csv"])
def save(request, tmp_path):
    def save(frame):
        getattr(frame, f"write_{request.param}")(path := tmp_path / f"a.{request.param}")
        return str(path)

    return save


def changed(column, row, value):
    cells = table()[column].to_list()
    cells[row] = value
    return table().with_columns(pl.Series(column, cells, strict=False))


@pytest.mark.parametrize(
    "options",
    [
        {"y_true": "y", "y_score": ["s", "single"]},
        {"y_true": "flag", "y_pred": "answer", "counts": "n"},
        {"y_true": "pet", "y_pred": "guess", "y_score": {"m": "p_*"}},
        {"y_true": "pet", "y_pred": "guess", "y_score": "s", "pos_label": "dog"},
        {"y_true": "pet", "y_pred": "guess", "labels": ["eel", "fox", "dog", "cat"]},
        {"y_true": "y", "y_score": {"m": ["p_cat", "p_dog"]}, "logits": True},
        {"y_true": "y", "y_score": "s", "sample_weight": "w", "groups": "patient"},
        {"y_true": "y", "y_score": "s", "groups": "doc"},
        {"y_true": "y", "y_score": "s", "groups": "row"},
        {"y_true": "y", "y_score": "s", "groups": "row", "counts": "n"},
        {"y_true": "y", "y_score": "s", "by": ["age", "day", "holed", "holed_pet", "doc"]},
        {"y_true": "y", "y_score": "s", "by": "single", "counts": "n"},
        {"y_true": "y", "y_score": "s", "fold": "pet", "repeat": "answer"},
        {"y_true": "y", "y_score": "s", "tune_on": "split==valid", "cost": {"fp": 2, "fn": "w"}},
        {"y_true": "y", "y_score": "s", "cost": {"fp": "holed", "fn": "n"}, "missing": "drop"},
        {"y_true": "holed_y", "y_score": "holed", "counts": "n", "missing": "drop"},
        {"y_true": "holed_pet", "y_pred": "holed_guess", "groups": "holed_y", "missing": "drop"},
        {"y_true": "is_*", "y_pred": {"m": "said_*"}, "sample_weight": "w"},
        {"y_true": np.arange(ROWS) % 2, "y_score": "s", "sample_weight": np.arange(ROWS)},
    ],
    ids=lambda options: "-".join(options),
)
def test_options_are_read_alike(save, options):
    assert read_alike(data=save(table()), **options).models


def test_probabilities_that_do_not_sum_to_one(save):
    dataset = read_alike("pet", y_score={"m": "p_*"}, data=save(changed("p_eel", ROWS - 1, 1.0)))
    assert "do not sum to 1" in dataset.models[0].unsummed


@pytest.mark.parametrize(
    ("column", "value", "options", "words"),
    [
        ("s", None, {}, "missing value"),
        ("s", float("inf"), {}, "holds inf"),
        ("s", "high", {}, "not a number"),
        ("y", None, {}, "missing value"),
        ("y", 2, {"labels": [0, 1]}, "but the classes are"),
        ("pet", "cat.", {"y_true": "pet"}, "mistyped"),
        ("w", -1.0, {"sample_weight": "w"}, "cannot be negative"),
        ("n", 0.5, {"counts": "n"}, "whole numbers"),
        ("is_a", 2, {"y_true": "is_*", "y_score": {"m": "said_*"}}, "must be 0 or 1"),
        ("s", float("inf"), {"y_true": "holed_y", "missing": "drop"}, "holds inf"),
    ],
)
def test_a_bad_row_in_the_last_part_is_named(save, column, value, options, words):
    data = save(changed(column, ROWS - 1, value))
    message = refused_alike(data=data, **{"y_true": "y", "y_score": "s"} | options)
    assert words in message
    assert (f"line {ROWS + 1} of" if data.endswith("csv") else f"row {ROWS} of") in message


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"y_true": "s", "y_pred": "y"}, "measurements"),
        ({"y_true": "y", "y_pred": "s"}, "holds scores"),
        ({"y_true": "y", "y_pred": "pet"}, "No value of"),
        ({"y_true": "y", "y_score": "s", "tune_on": "split==vaild"}, "chooses no row"),
        ({"y_true": "y", "y_score": "s", "sample_weight": np.zeros(ROWS)}, "No rows are left"),
        ({"y_true": [0, 1], "y_score": "s"}, "has 2 rows"),
    ],
)
def test_a_wrong_column_is_refused_alike(save, options, words):
    assert words in refused_alike(data=save(table()), **options)
