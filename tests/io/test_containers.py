import contextlib
import enum
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.reading import (
    notes,
    predicted,
    read_dataset,
    read_grades,
    read_models,
    refused,
    scores,
    truth,
)

from surescore.errors import InputError
from surescore.inputs import read_results_table
from surescore.io.columns.coding import code_array


class Tensor:
    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return np.array(self.values)


def masked(values):
    filler = next(value for value in values if value is not None)
    filled = [filler if value is None else value for value in values]
    return np.ma.array(filled, mask=[value is None for value in values])


WITH_GAPS = {
    "list": list,
    "tuple": tuple,
    "iterator": iter,
    "objects": lambda values: np.array(values, object),
    "nested": lambda values: [[value] for value in values],
    "masked": masked,
    "pandas": pd.Series,
    "pandas objects": lambda values: pd.Series(values, dtype=object),
    "pandas nullable": lambda values: pd.Series(pd.array(values)),
    "pandas array": pd.array,
    "pandas categorical": lambda values: pd.Series(values, dtype="category"),
    "pandas arrow": lambda values: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values))),
    "pandas frame": lambda values: pd.DataFrame({"x": values}),
    "polars": pl.Series,
    "arrow": pa.array,
    "arrow chunks": lambda values: pa.chunked_array([pa.array(values)[:1], pa.array(values)[1:]]),
    "arrow dictionary": lambda values: pa.array(values).dictionary_encode(),
}
CONTAINERS = {
    **WITH_GAPS,
    "numpy": np.array,
    "column vector": lambda values: np.array(values)[:, None],
    "strided": lambda values: np.repeat(values, 2)[::2],
    "byte-swapped": lambda v: np.array(v).astype(np.array(v).dtype.newbyteorder()),
    "tensor": Tensor,
}


@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
@pytest.mark.parametrize("pair", [(0, 1), (-1, 1), (False, True), ("no", "yes"), (0.0, 1.0)])
def test_every_container_gives_the_same_rows(container, pair):
    no, yes = pair
    dataset = read_dataset(
        container([yes, no, yes]), container([no, no, yes]), y_score=container([0.4, 0.25, 1.0])
    )
    assert repr(dataset.classes) == repr(pair)
    assert (truth(dataset), predicted(dataset)) == ([yes, no, yes], [no, no, yes])
    assert scores(dataset) == [0.4, 0.25, 1.0]
    assert (dataset.positive, dataset.rows.truth.dtype, dataset.notes) == (1, np.uint8, ())


@pytest.mark.parametrize("container", WITH_GAPS.values(), ids=WITH_GAPS)
@pytest.mark.parametrize("pair", [(0, 1), (False, True), ("no", "yes")])
def test_every_container_shows_its_missing_values(container, pair):
    labels, numbers = [pair[1], None, pair[0], pair[1]], [0.1, 0.2, 0.3, None]
    with refused("y_true has a missing value at row 1 (counting from 0)", "missing='drop'"):
        read_dataset(container(labels), y_score=container(numbers))
    dataset = read_dataset(container(labels), y_score=container(numbers), missing="drop")
    assert (truth(dataset), scores(dataset), dataset.dropped) == ([*pair[::-1]], [0.1, 0.3], 2)


@pytest.mark.parametrize(
    "column",
    [
        pl.Series(["b", "a", "b"], dtype=pl.Categorical),
        pl.Series(["b", "a", "b"], dtype=pl.Enum(["z", "b", "a"])),
        pd.Categorical(["b", "a", "b"], categories=["z", "b", "a"]),
        pa.chunked_array(
            [pa.array(["b"]).dictionary_encode(), pa.array(["a", "b"]).dictionary_encode()]
        ),
        np.array([b"b", b"a", b"b"]),
        np.array(["b", "a", "b"], np.dtypes.StringDType()),
        [enum.Enum("Letter", {"B": "b"}).B, np.str_("a"), "b"],
    ],
)
def test_other_kinds_of_text_and_unused_categories(column):
    dataset = read_dataset(column, column)
    assert (dataset.classes, truth(dataset)) == (("a", "b"), ["b", "a", "b"])


COLUMNS = {"y_true": ["b", "a", "b"], "Risk New": [0.5, 0.25, 1.0], "w": [1, 2, 4]}
FRAMES = {
    "dict": dict,
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "arrow": pa.table,
    "duckdb": lambda columns: duckdb.from_arrow(pa.table(columns)),
    "records": lambda columns: np.rec.fromarrays(list(columns.values()), names=list(columns)),
}


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_names_in_every_frame(frame):
    dataset = read_dataset(
        y_score="risk_new", data=frame(COLUMNS), pos_label="b", sample_weight="w"
    )
    assert (truth(dataset), scores(dataset)) == (["b", "a", "b"], [0.5, 0.25, 1.0])
    assert dataset.column_names == {"y_true": "y_true", "sample_weight": "w", "y_score": "Risk New"}
    with refused(
        "No column 'risk_now'", "Did you mean 'Risk New'?", "'y_true', 'Risk New' and 'w'"
    ):
        read_dataset(y_score="risk_now", data=frame(COLUMNS))


@pytest.mark.parametrize("frame", list(FRAMES.values())[:-1])
def test_a_column_of_lists_is_a_matrix(frame):
    rows = [[0.5, 0.25, 0.25], [0.0, 1.0, 0.0], None, [0.25, 0.0, 0.75]]
    dataset = read_dataset(data=frame({"y_true": [0, 1, 1, 2], "y_score": rows}), missing="drop")
    assert scores(dataset) == [rows[0], rows[1], rows[3]]


def test_a_lazy_frame_runs_once_for_the_columns_used():
    calls = []

    def counted(name):
        def note(series):
            calls.append(name)
            return series

        return pl.col("a").map_batches(note, return_dtype=pl.Int64).alias(name)

    frame = pl.LazyFrame({"a": [0, 1]}).with_columns(*map(counted, ["y_true", "y_pred", "other"]))
    read_dataset(data=frame)
    assert sorted(calls) == ["y_pred", "y_true"]


def test_a_relation_with_enum_decimal_and_odd_names():
    query = (
        """SELECT x::ENUM('no', 'yes') AS "a""b", s FROM (VALUES ('yes', .5), ('no', .2)) t(x, s)"""
    )
    dataset = read_dataset('a"b', y_score="s", data=duckdb.sql(query))
    assert (truth(dataset), scores(dataset)) == (["yes", "no"], [0.5, 0.2])


def test_different_pandas_indexes_are_refused():
    true = pd.Series([1, 1, 0, 0], index=[10, 11, 12, 13])
    guess = pd.Series([0, 0, 1, 1], index=[13, 12, 11, 10])
    with refused("different pandas indexes", ".to_numpy()", ".reindex()"):
        read_dataset(true, guess)
    with refused("different pandas indexes"):
        read_dataset("y", y_score=guess, data=true.to_frame("y"))
    assert predicted(read_dataset(true, guess.reindex(true.index))) == [1, 1, 0, 0]


def test_scores_are_not_copied_and_keep_float32():
    values = np.array([0.1, 0.9], np.float32)
    assert read_dataset([0, 1], y_score=values).models[0].scores is values
    assert scores(read_dataset([0, 1], y_score=[Decimal("0.1"), "90%"])) == [0.1, 0.9]


@pytest.mark.parametrize(
    ("arguments", "fragments"),
    [
        ({"y_true": [0, 1, 1], "y_pred": [0, 1]}, ["y_true has 3 rows, but y_pred has 2"]),
        ({"y_true": [], "y_pred": []}, ["y_true has no rows"]),
        ({"y_true": [0, 1]}, ["No predictions", "y_pred", "y_score"]),
        ({"y_pred": [0, 1]}, ["true classes are missing", "y_true"]),
        ({"y_true": "label", "y_pred": "guess"}, ["'label', not a column", "data"]),
        ({"y_true": {0, 1}, "y_pred": [0, 1]}, ["y_true is a set"]),
        ({"y_true": np.tri(2), "y_pred": [0, 1]}, ["y_true has 2 columns", "for each label"]),
        ({"y_true": [0, 1], "y_score": [[0.5, 0.5], [1]]}, ["[1] at row 1", "2 numbers"]),
        ({"y_true": [0, 1], "y_score": [0.5, "high"]}, ["'high' at row 1", "not a number"]),
        ({"y_true": [0, 1], "y_pred": [0, 1], "missing": "skip"}, ["'error' or 'drop'"]),
        ({"data": {"a": [1]}}, ["No predictions", "are 'a'"]),
        ({"data": {"y_pred": [1]}}, ["No column 'y_true'", "Name the column with y_true"]),
        ({"y_pred": ["a", "b"], "data": {"y_true": [1], "a": [1], "b": [1]}}, ["use compare"]),
        ({"data": 3}, ["data is of type int"]),
    ],
)
def test_bad_arguments(arguments, fragments):
    with refused(*fragments):
        read_dataset(**arguments)


ODDITIES = [
    *(3, 0.5, True, "", "x", "*", b"ab", object(), len, int, range(2), {1: 2}, {}, {1, 2}, []),
    *([[]], [[], []], [None, None], [[0, 1], [1]], [1, [0]], [{}, {}], [1j, 2j], [10**400, 1]),
    *(["a", "b"], [np.inf, 1], [np.eye(2), np.ones(2)], {"a": [0, 1], "b": [1]}, {"a": None}),
    *([b"\xff", b"a"], np.array(1), np.zeros((2, 2, 2)), np.zeros((2, 0)), np.zeros((0, 2))),
    *(np.zeros(2, "i4,i4"), np.array(["2020", "NaT"], "M8[Y]"), np.array([0, 2**64 - 1], "u8")),
    *(np.ones(2, "g"), np.ma.masked, np.array([1e300, 1]), np.array([0, 1], "f2"), pd.NA),
    *(pd.DataFrame(), pd.DataFrame([[1, 2]] * 2, columns=["a", "a"]), pd.Series([[1], [2]])),
    *(pd.MultiIndex.from_tuples([(1, 2), (3, 4)]), pd.to_datetime(["2020", None], utc=True)),
    *(pl.Series([None, None]), pl.Series([{"a": 1}] * 2), pl.LazyFrame({"a": [1]}), pl.col("a")),
    *(pl.Series([None, None], dtype=pl.String), pa.nulls(2), pa.array([[1], [2]]), pa.scalar(1)),
    *(pa.table({"a": [1, 2]}), pa.chunked_array([], pa.string()), pd.Series([1]).groupby([1])),
]
TABLE = {"y_true": [0, 1], "y_pred": [1, 1], "y_score": [0.1, 0.2]}
SHARED = "data sample_weight groups missing sheet"
OF_MODELS = f"{SHARED} y_true y_pred y_score counts pos_label labels logits id fold by tune_on cost"
CALLS = [
    (read_dataset, TABLE, OF_MODELS),
    (read_dataset, {"data": TABLE}, OF_MODELS),
    (read_dataset, {}, "counts"),
    (read_models, {"y_true": np.eye(2), "y_pred": np.eye(2)}, "y_pred y_score labels by"),
    (read_models, TABLE, "y_pred y_score"),
    (read_models, {"data": TABLE}, "y_pred y_score"),
    (read_models, {"data": {**TABLE, "id": [1, 2]}, "id": "id"}, OF_MODELS),
    (read_grades, {"values": [1, 2]}, f"{SHARED} values paired"),
    (read_grades, {"values": "*", "data": TABLE}, f"{SHARED} values"),
    (read_results_table, {"data": TABLE, "task": "y_true"}, "data task model value"),
]


@pytest.mark.parametrize("odd", ODDITIES, ids=lambda odd: type(odd).__name__)
def test_anything_odd_is_read_or_refused(odd):
    for read, arguments, names in CALLS:
        for name in names.split():
            with contextlib.suppress(InputError):
                read(**{**arguments, name: odd})


# The accented letters share their low bytes with a and b.
@given(
    st.lists(st.text("abšŢ \0", max_size=5), min_size=1, max_size=12),
    st.lists(st.text("abšŢ", max_size=6), max_size=3),
    st.integers(0, 2**16),
)
def test_long_text_arrays_are_coded_exactly(common, rare, seed):
    random = np.random.default_rng(seed)
    array = np.array(common + rare)[random.integers(len(common), size=40_000)]
    array[random.integers(len(array), size=len(rare))] = rare
    codes, values = code_array(array)
    assert (np.array(values)[codes] == array).all()


@given(st.sampled_from(["i1", "u1", "i2", "i4", "i8", "u8"]), st.integers(0, 600), st.data())
def test_integers_of_any_range_are_coded_exactly(dtype, spread, data):
    limits = np.iinfo(dtype)
    low = data.draw(st.sampled_from([limits.min, 0, 1, limits.max - 100]))
    values = data.draw(st.lists(st.integers(low, min(low + spread, limits.max)), min_size=1))
    array = np.array(values * 9, dtype)
    assert truth(read_dataset(array, array)) == values * 9


def test_a_class_in_one_row_of_many_is_found():
    labels = np.arange(100_000) % 3 * 2
    labels[77_777] = 3
    dataset = read_dataset(labels, np.where(labels == 3, 1, labels))
    assert dataset.classes == (0, 2, 3, 4)
    assert notes(dataset)["outside_labels"].startswith("1 prediction")


@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(-1, 1), st.floats(-1, 2) | st.just(np.nan))),
    st.sampled_from([("y_pred",), ("y_score",), ("y_pred", "y_score")]),
    st.booleans(),
)
def test_the_shortcut_equals_the_general_way(rows, given_columns, only_0_and_1):
    true, guess, score = np.array(rows).reshape(-1, 3).T
    if only_0_and_1:
        true, guess = true % 2, guess % 2
    columns = {"y_pred": guess.astype(int), "y_score": score}

    def outcome(container):
        try:
            arguments = {name: container(columns[name]) for name in given_columns}
            return repr(read_dataset(container(true.astype(int)), **arguments))
        except InputError as error:
            return str(error)

    assert outcome(np.array) == outcome(Tensor)


@pytest.mark.parametrize("late", [2, 256, -1])
def test_a_late_value_among_zeros_and_ones_is_seen(late):
    labels = np.arange(100_000) % 2
    labels[-1] = late
    assert truth(read_dataset(labels, labels)) == labels.tolist()
