import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from support.reading import notes, read_dataset, read_models, refused, scores

TRUE = [[1, 0], [1, 1], [0, 0]]
GUESS = [[1, 1], [0, 1], [0, 0]]
FILE = "y_cat,y_cow,y_pred_cow,y_pred_cat,p_cow,p_cat\n1,0,1,1,.6,.9\n1,1,1,0,.7,.4\n0,0,0,0,0,0\n"


def marks(dataset, model=0):
    assert dataset.models[model].predicted.dtype == dataset.rows.truth.dtype == np.uint8
    return dataset.models[model].predicted.tolist()


@pytest.mark.parametrize("read", [read_dataset, read_models])
@pytest.mark.parametrize(
    "container", [list, np.array, lambda m: np.array(m, bool), pd.DataFrame, sparse.csr_matrix]
)
def test_any_matrix(read, container):
    dataset = read(container(TRUE), container(GUESS))
    assert (dataset.target == "sets", dataset.classes, dataset.positive) == (True, (0, 1), None)
    assert (dataset.rows.truth.tolist(), marks(dataset), notes(dataset)) == (TRUE, GUESS, {})


def test_patterns_name_the_labels_and_match_by_name(write):
    dataset = read_dataset("y_*", "y_pred_*", y_score="p_*", data=write(FILE))
    assert (dataset.classes, dataset.rows.truth.tolist()) == (("cat", "cow"), TRUE)
    assert (marks(dataset), scores(dataset)[0]) == (GUESS, [0.9, 0.6])
    assert dataset.models[0].scale == "probability"
    listed = read_dataset(["y_cat", "y_cow"], ["y_pred_cow", "y_pred_cat"], data=write(FILE))
    assert (listed.classes, marks(listed)) == (("y_cat", "y_cow"), GUESS)


def test_names_and_labels_decide_the_order():
    true = pd.DataFrame(TRUE, columns=["a", "b"])
    guess = pl.DataFrame(GUESS, ["a", "b"], orient="row")
    assert marks(read_dataset(true, guess["b", "a"])) == GUESS
    assert marks(read_dataset(TRUE, guess["b", "a"], labels=["a", "b"])) == GUESS
    turned = read_dataset(true, guess, labels=["b", "a"])
    assert (turned.rows.truth[:, ::-1].tolist(), marks(turned)[1]) == (TRUE, [1, 0])
    both = read_models(TRUE, {"m": guess, "n": guess["b", "a"]})
    assert (both.classes, marks(both), marks(both, 1)) == (("a", "b"), GUESS, GUESS)
    assert "matched_by_order" in notes(read_dataset(true, guess.rename({"a": "x", "b": "y"})))
    with refused("is named for 'b'"):
        read_dataset(true, guess.rename({"b": "y"}))


def test_several_models_and_dropped_rows():
    dataset = read_models(TRUE, [GUESS, [[0, 0], [None, 1], [1, 1]]], by=[5, 6, 7], missing="drop")
    assert (dataset.dropped, dataset.slicings[0].values) == (1, (5, 7))
    assert (marks(dataset), marks(dataset, 1)) == (GUESS[::2], [[0, 0], [1, 1]])


def test_one_file_a_model(write):
    paths = [
        write("id,is_a,is_b\n1,1,0\n2,1,1\n3,0,0\n", "gold.csv"),
        write("id,p_b,p_a\n3,0,0\n2,1,0\n1,1,1\n", "m.csv"),
        write("id,p_a,p_b\n1,1,0\n2,1,1\n", "n.csv"),
    ]
    with refused("id 3, which", "n.csv lacks"):
        read_models("is_*", "p_*", data=paths, id="id")
    dataset = read_models("is_*", "p_*", data=paths, id="id", missing="drop")
    assert (marks(dataset), marks(dataset, 1)) == (GUESS[:2], TRUE[:2])
    assert list(notes(dataset)) == ["dropped"]


def test_one_hot_rows_get_a_note():
    assert "argmax" in notes(read_dataset(np.eye(3), y_score=np.tri(3)))["one_hot"]


@pytest.mark.parametrize(
    ("arguments", "fragments"),
    [
        ({"y_pred": [0, 1, 1]}, ["y_pred is one value a row", "a column for each label"]),
        ({"y_pred": np.eye(3)}, ["3 columns, but there are 2 labels"]),
        ({"y_pred": np.full((3, 2), 0.3)}, ["holds 0.3", "y_score"]),
        (
            {"y_true": np.array([[0, 2], [1, 2], [0, 1]])},
            ["holds 2", "0 or 1", "MultiLabelBinarizer"],
        ),
        ({"y_true": np.eye(3), "y_pred": [0, 1, 2], "target": "sets"}, ["argmax"]),
        ({"pos_label": 1}, ["pos_label is for one label a row"]),
        ({"cost": {"fp": 1, "fn": 1}}, ["cost is for one label a row"]),
        ({"labels": list("abc")}, ["2 columns, but labels names 3"]),
    ],
)
def test_bad_input(arguments, fragments):
    with refused(*fragments):
        read_dataset(**{"y_true": TRUE, "y_pred": GUESS, **arguments})
