"""Columns with too many values to bring to the caller."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.parted_input import read_alike, refused_alike

from surescore.engines.budget import Budget
from surescore.inputs.design import slices
from surescore.inputs.targets import classes
from surescore.io.partitioned import labels
from surescore.io.partitioned.keys import alike, coded_keys, decoded, hashed
from surescore.io.text.spelling import exact_key

ROWS = 1000
PARTS = Budget(memory=300_000, n_jobs=1)
"""Of over 256 rows, in which distinct numbers are left uncoded."""


@pytest.fixture(autouse=True)
def _low_limits(monkeypatch):
    monkeypatch.setattr(labels, "MOST_VALUES", 120)
    monkeypatch.setattr(classes, "MAX_CLASSES", 120)
    monkeypatch.setattr(slices, "MAX_SLICES", 60)
    monkeypatch.setattr(Budget, "rows_in_memory", lambda *_: 0)


def table():
    rng = np.random.default_rng(0)
    x = rng.normal(size=ROWS)
    pets = rng.choice(["cat", "dog", "Cat"], ROWS, p=[0.5, 0.4, 0.1])
    return pl.DataFrame(
        {
            "y": rng.integers(0, 2, ROWS),
            "s": rng.random(ROWS),
            "n": rng.integers(0, 50, ROWS),
            "x": x,
            "single": x.astype(np.float32),
            "holed": [None if value > 1 else value for value in x],
            "mostly_zero": np.where(x > 0.5, x, 0),
            "mostly_top": np.minimum(x, -0.3),
            "income": rng.integers(-(10**6), 10**9, ROWS),
            "user_id": rng.integers(0, 600, ROWS) * 1000,
            "name": [f"user {number}" for number in rng.integers(0, 600, ROWS)],
            "comma": [f"{row + 1},234" if row < ROWS - 1 else "0,5" for row in range(ROWS)],
            "seen": np.datetime64("2026-01-01", "us")
            + rng.integers(0, 10**7, ROWS).astype("m8[s]"),
            "pet": pets,
            "said": [pet.lower() if row % 2 else f"hm {row}" for row, pet in enumerate(pets)],
        }
    )


@pytest.fixture(scope="module", params=["parquet", "csv", "lazy"])
def data(request, tmp_path_factory):
    if request.param == "lazy":
        return table().lazy()
    path = tmp_path_factory.mktemp("wide") / f"a.{request.param}"
    getattr(table(), f"write_{request.param}")(path)
    return str(path)


def test_numbers_are_cut_at_their_exact_quartiles(data):
    by = ["x", "single", "holed", "mostly_zero", "mostly_top", "income"]
    counts = None if isinstance(data, str) and data.endswith("csv") else "n"
    dataset = read_alike("y", y_score="s", data=data, by=by, counts=counts, budget=PARTS)
    assert [len(slicing.values) for slicing in dataset.slicings] == [4, 4, 5, 3, 3, 4]


def test_times_are_cut_by_month(data):
    dataset = read_alike("y", y_score="s", data=data, by="seen", budget=PARTS)
    assert dataset.slicings[0].values == ("2026-01", "2026-02", "2026-03", "2026-04")


def test_the_last_row_settles_the_decimal_mark_of_a_slicing(tmp_path):
    table().write_csv(path := tmp_path / "a.csv")
    dataset = read_alike("y", y_score="s", data=path, by="comma", budget=PARTS)
    assert dataset.slicings[0].values[0] == "0.5 to 249.234"


@pytest.mark.parametrize("groups", ["user_id", "name", "x"])
def test_groups_need_no_dictionary(data, groups):
    assert read_alike("y", y_score="s", data=data, groups=groups, budget=PARTS).groups_given > 400


def test_answers_that_match_no_class_are_counted(data):
    notes = dict(read_alike("pet", "said", data=data, budget=PARTS).notes)
    assert "496 more" in notes["outside_labels"]


def test_the_commonest_of_many_such_answers_is_named():
    said = pl.Series(["tie" if row % 25 == 1 else f"error {row}" for row in range(ROWS)])
    data = table().with_columns(said=said.scatter(0, "dog")).lazy()
    notes = dict(read_alike("pet", "said", data=data, budget=PARTS).notes)
    assert "'tie' (40), 'error 10' (1)" in notes["outside_labels"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"y_true": "x", "y_score": "s"}, "1,000 distinct values"),
        ({"y_true": "name", "y_score": "s"}, "distinct values"),
        ({"y_true": "user_id", "y_score": "s", "labels": [0, 1000]}, "but the classes are"),
        ({"y_true": "y", "y_pred": "s"}, "holds scores"),
        ({"y_true": "y", "y_pred": "name"}, "No value of"),
        ({"y_true": "y", "y_score": "s", "by": "name"}, "Is it an id?"),
        ({"y_true": "y", "y_score": "s", "by": "user_id"}, "Is it an id?"),
    ],
)
def test_a_wrong_column_is_refused_alike(data, options, words):
    assert words in refused_alike(data=data, budget=PARTS, **options)


TEXTS = st.text("017.+-e, a\0é", max_size=5) | st.integers().map(str) | st.just("x" * 90)
LABELS = st.lists(TEXTS, min_size=1) | st.lists(
    TEXTS | st.integers() | st.floats(-9, 9), min_size=1
)


@given(
    st.lists(LABELS | st.lists(st.text("0179 .a", max_size=3), min_size=1), min_size=2, max_size=4)
)
def test_keys_are_equal_exactly_where_labels_are(parts):
    keys = [coded_keys(np.arange(len(part)), part) for part in parts]
    exact = [exact_key(label) for part in parts for label in part]
    assert list(map(decoded, np.concatenate(alike(keys)).tolist())) == exact
    hashes = np.concatenate(list(map(hashed, keys))).tolist()
    assert len(set(hashes)) == len(set(exact)) == len(set(zip(hashes, exact, strict=True)))
