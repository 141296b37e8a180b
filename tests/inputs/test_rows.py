import numpy as np
import pandas as pd
import pytest
from support.reading import notes, predicted, read_dataset, refused, scores, truth

TRUE, GUESS = [0, 1, 1, 0], [0, 1, 0, 0]


def cells(dataset):
    counts = np.ones(len(dataset.rows.truth)) if dataset.rows.count is None else dataset.rows.count
    return dict(zip(zip(truth(dataset), predicted(dataset), strict=True), counts, strict=True))


def test_weights_are_scaled_and_equal_ones_vanish():
    dataset = read_dataset(TRUE, GUESS, sample_weight=np.array([1, 2, 4, 4], np.float32))
    assert (dataset.rows.weight.tolist(), dataset.weight_unit) == ([0.25, 0.5, 1, 1], 4)
    assert dataset.rows.weight.dtype == np.float64
    equal = read_dataset(TRUE, GUESS, sample_weight=[3] * 4, counts=[1] * 4)
    assert (equal.rows.weight, equal.rows.count, equal.weight_unit) == (None, None, 3)


@pytest.mark.parametrize("argument", ["sample_weight", "counts"])
@pytest.mark.parametrize("score", [np.nan, np.inf, 7.0])
def test_a_zero_row_is_absent_whatever_it_holds(argument, score):
    amounts = {argument: [0, 1, 1]}
    dataset = read_dataset([5, 0, 1], y_score=[score, 0.2, 0.4], groups=[1, 1, 2], **amounts)
    assert (truth(dataset), scores(dataset)) == ([0, 1], [0.2, 0.4])
    assert (dataset.models[0].scale, dataset.rows.group) == ("probability", None)
    assert (dataset.dropped, dataset.notes) == (0, ())


@pytest.mark.parametrize(
    ("options", "fragments"),
    [
        ({"sample_weight": [2, 1, -1, 1]}, ["sample_weight holds -1 at row 2", "negative"]),
        ({"sample_weight": [0, 0, 0, 0]}, ["every row has a weight or count of zero"]),
        ({"sample_weight": [1, np.inf, 1, 1]}, ["inf at row 1"]),
        ({"sample_weight": [1, None, np.nan, 1]}, ["missing value in 2 rows, first at row 1"]),
        ({"sample_weight": np.ones((4, 2))}, ["2 numbers a row"]),
        ({"counts": [1, 2.5, 1, 1]}, ["2.5 at row 1", "whole numbers", "sample_weight"]),
        ({"counts": [1, 1e17, 1, 1]}, ["limit for a count"]),
        ({"groups": ["a", "", "b", "b"]}, ["groups has a missing value at row 1"]),
        ({"groups": [None] * 4, "missing": "drop"}, ["No rows are left"]),
    ],
)
def test_refusals(options, fragments):
    with refused(*fragments):
        read_dataset(TRUE, GUESS, **options)


def test_dropped_rows_are_counted_and_later_errors_keep_their_row():
    options = {"counts": [5, 1, 1, 2], "missing": "drop"}
    dataset = read_dataset([None, 1, 1, 0], y_score=[None, 0.5, None, 0.1], **options)
    assert dataset.dropped == 6
    assert notes(dataset)["dropped"].endswith(
        "6 rows with a missing value: 5 in y_true, 6 in y_score."
    )
    with refused("inf at row 3"):
        read_dataset([None, 1, 1, 0], y_score=[None, 0.5, None, np.inf], **options)


@pytest.mark.parametrize(
    "groups",
    [
        np.array([7, 2, 7, 5]),
        np.array([2, 0, 2, 1]),
        np.array([10**12, -5, 10**12, 0]),
        np.array([7.0, 2.0, 7.0, 5.0]),
        ["p7", "p2", "p7 ", "p5"],
        [7, 2, "7", 5.0],
        pd.to_datetime(["2007", "2002", "2007", "2005"]),
    ],
)
def test_groups_are_coded_in_sorted_order(groups):
    dataset = read_dataset(TRUE, GUESS, groups=groups)
    assert (dataset.rows.group.tolist(), dataset.rows.n_groups) == ([2, 0, 2, 1], 3)


def test_many_integer_groups_with_gaps():
    groups = np.random.default_rng(0).integers(1000, 9000, 20_000)
    dataset = read_dataset(groups % 2, groups % 2, groups=groups)
    assert (dataset.rows.group == np.unique(groups, return_inverse=True)[1]).all()


def test_one_row_groups_vanish_unless_rows_have_counts():
    plain = read_dataset(TRUE, GUESS, groups=list("abcd"))
    assert (plain.rows.group, plain.rows.n_groups, plain.groups_given) == (None, 0, 4)
    assert read_dataset(TRUE, GUESS, groups=list("abcd"), counts=[1, 2, 1, 1]).rows.n_groups == 4


def test_folds_and_repeats():
    dataset = read_dataset(TRUE, GUESS, fold=[2, 1, 1, 1], repeat=["a", "a", "b", "b"])
    assert dataset.fold.tolist() == [1, 0, 2, 2]
    assert dataset.fold_names == (("a", 1), ("a", 2), ("b", 1))
    assert read_dataset(TRUE, GUESS, fold=[2, 1, 1, 1]).fold_names == ((None, 1), (None, 2))


@pytest.mark.parametrize(
    "counts", [[[90, 0], [10, 4e14]], "90,0;10,4e14", "90 0; 10 4e14", "[[90, 0], [10, 4e14]]"]
)
def test_a_confusion_matrix_is_a_row_for_each_filled_cell(counts):
    dataset = read_dataset(counts=counts)
    assert (cells(dataset), dataset.positive) == ({(0, 0): 90, (1, 0): 10, (1, 1): 4e14}, 1)


def test_a_confusion_matrix_keeps_its_empty_classes():
    dataset = read_dataset(counts=[[0, 0, 0], [2, 3, 0], [0, 0, 0]], labels=["z", "y", "x"])
    assert (dataset.classes, cells(dataset)) == (("z", "y", "x"), {("y", "z"): 2, ("y", "y"): 3})


def test_a_labelled_confusion_matrix_is_matched_by_name():
    frame = pd.DataFrame([[1, 2], [3, 4]], index=["no", "yes"], columns=["yes", "no"])
    expected = {("no", "yes"): 1, ("no", "no"): 2, ("yes", "yes"): 3, ("yes", "no"): 4}
    assert cells(read_dataset(counts=frame)) == expected
    assert cells(read_dataset(counts=frame, labels=["yes", "no"])) == expected
    never_found = pd.crosstab(pd.Series([0, 1, 1]), pd.Series([0, 0, 0]))
    assert cells(read_dataset(counts=never_found)) == {(0, 0): 1, (1, 0): 2}
    other_class = pd.crosstab(pd.Series([0, 1, 1]), pd.Series([0, 2, 2]))
    assert cells(read_dataset(counts=other_class)) == {(0, 0): 1, (1, 2): 2}


@pytest.mark.parametrize(
    ("options", "fragments"),
    [
        ({"counts": [[1, 2, 3], [4, 5, 6]]}, ["shape (2, 3)", "square"]),
        ({"counts": [1, 2, 3, 4]}, ["square", "needs y_true"]),
        ({"counts": "1,2;3"}, ["row 2", "same length"]),
        ({"counts": "1,x;3,4"}, ["'x' at row 1"]),
        ({"counts": [[1, -2], [3, 4]]}, ["-2 at row 1, column 2"]),
        ({"counts": [[0.9, 0.1], [0.2, 0.8]]}, ["whole numbers", "no interval"]),
        ({"counts": "90%,10%;20%,80%"}, ["whole numbers", "no interval"]),
        ({"counts": [[0, 0], [0, 0]]}, ["only zeros"]),
        ({"counts": np.eye(2), "labels": list("abc")}, ["2 classes, but labels names 3"]),
        ({"counts": pd.crosstab(pd.Series(TRUE), pd.Series(GUESS), margins=True)}, ["'All'"]),
    ],
)
def test_bad_confusion_matrices(options, fragments):
    with refused(*fragments):
        read_dataset(**options)


@pytest.mark.parametrize(
    "name",
    ["patient", "user_id", "Subject ID", "ticketId", "id", "testIdx", "doc_hash", "question"],
)
def test_a_repeated_id_is_noted(name):
    data = {"y_true": TRUE * 2, "y_pred": GUESS * 2, name: list("aabbccdd")}
    assert f"groups={name!r}" in notes(read_dataset(data=pd.DataFrame(data)))["repeated_id"]
    assert not read_dataset(data=data, groups=name).notes
    assert not read_dataset(data={**data, name: [*"abcdef", None, None]}).notes


@pytest.mark.parametrize("name", ["site", "sex", "age", "visit", "valid", "class_id", "run_id"])
def test_other_repeated_columns_are_not(name):
    assert not read_dataset(data={"y_true": TRUE, "y_pred": GUESS, name: [1, 1, 2, 3]}).notes


def test_counted_rows_show_that_fractions_are_classes():
    grades = [0.5, 1.5, 2.5]
    assert read_dataset(grades, grades, counts=[9, 9, 9]).classes == tuple(grades)
