import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support.reading import notes, predicted, read_dataset, refused, scores, truth

TREES = ["oak", "elm", "ash"]
MATRIX = np.array([[0.7, 0.2, 0.1], [0.3, 0.6, 0.1], [0.1, 0.1, 0.8]])


def named(*names):
    return dict(zip(names, MATRIX.T, strict=True))


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("form", ["{}", "p_{}", "P({})", "{}_score"])
def test_columns_are_matched_to_classes_by_name(frame, form):
    dataset = read_dataset(TREES, y_score=frame(named(*map(form.format, TREES))))
    assert dataset.classes == ("ash", "elm", "oak")
    assert scores(dataset) == MATRIX[:, ::-1].tolist()
    assert (dataset.models[0].scale, dataset.notes) == ("probability", ())


@pytest.mark.parametrize("spec", ["p_*", "P *", ["p_cat", "p_car", "p_cab"]])
def test_a_pattern_or_a_list_of_names(spec):
    data = {"p_true": ["cat", "car", "cab"], **named("p_cat", "p_car", "p_cab")}
    assert scores(read_dataset("p_true", y_score=spec, data=data)) == MATRIX[:, ::-1].tolist()


def test_unnamed_columns_follow_the_order_of_labels():
    for matrix in (MATRIX, MATRIX.tolist(), pd.DataFrame(MATRIX), pl.DataFrame(MATRIX)):
        assert scores(read_dataset([0, 1, 2], y_score=matrix, labels=[2, 0, 1])) == MATRIX.tolist()


def test_columns_that_name_no_class_go_by_order_with_a_note():
    dataset = read_dataset(TREES, y_score=named("p2", "p1", "p0"))
    assert scores(dataset) == MATRIX[:, ::-1].tolist()
    assert "'p0', 'p1' and 'p2'" in notes(dataset)["matched_by_order"]
    assert scores(read_dataset([0, 1, 2], y_score=named("p1", "p2", "p3"))) == MATRIX.tolist()


def test_named_columns_add_classes_that_the_truth_lacks():
    dataset = read_dataset([10, 10, 2], y_score=named("p_10", "p_2", "p_3"))
    assert (dataset.classes, scores(dataset)[0]) == ((2, 3, 10), [0.2, 0.1, 0.7])


@pytest.mark.parametrize(
    ("true", "matrix", "fragments"),
    [
        (["a", "b", "b"], MATRIX, ["3 columns", "2 classes", "pass labels"]),
        (TREES, named("p_oak", "p_elm", "p_fir"), ["is named for 'ash'"]),
        (["1", "2", "10"], MATRIX, ["as numbers and another as text", "labels"]),
        (TREES, MATRIX[:, 0], ["one score a row", "pos_label='ash'"]),
        (["a", "b", "b"], MATRIX[:, :2], ["which is positive?"]),
        ([0, 1, 1], [0.1, -np.inf, np.inf], ["-inf in 2 rows, first at row 1"]),
    ],
)
def test_refusals(true, matrix, fragments):
    with refused(*fragments):
        read_dataset(true, y_score=matrix)


def test_two_columns_keep_the_positive_one():
    matrix = [[0.25, 0.75], [1.0, 0.0]]
    assert scores(read_dataset([1, 0], y_score=matrix)) == [0.75, 0]
    assert scores(read_dataset([1, 0], y_score=matrix, pos_label=0)) == [0.25, 1]
    assert scores(read_dataset([1, 0], y_score=[[1, 4], [2, -3]], logits=True)) == [3, -5]
    raw = read_dataset([1, 0], y_score=[[7, 0.5], [2, 0.25]])
    assert (scores(raw), raw.models[0].scale) == ([0.5, 0.25], "raw")
    assert "logits=True" in notes(raw)["one_score_column"]


def test_one_column_with_many_classes_is_one_against_the_rest():
    dataset = read_dataset(TREES, ["ash", "elm", "fir"], y_score=[0.1, 0.9, 0.2], pos_label="elm")
    assert (dataset.classes, dataset.positive, dataset.rows.n_classes) == (("not elm", "elm"), 1, 2)
    assert truth(dataset) == ["not elm", "elm", "not elm"]
    assert predicted(dataset) == ["not elm", "elm", None]
    assert "'ash' and 'oak' count as one class" in notes(dataset)["merged_classes"]


@pytest.mark.parametrize(
    ("values", "logits", "scale"),
    [
        ([0.0, 1.0], False, "probability"),
        ([-0.0, 1.0], False, "probability"),
        ([0.0, np.nextafter(1, 2)], False, "raw"),
        ([-1e-300, 1.0], False, "raw"),
        ([40, 41], False, "raw"),
        ([0.0, 1.0], True, "logit"),
    ],
)
def test_scale(values, logits, scale):
    dataset = read_dataset([0, 1], y_score=values, logits=logits)
    assert (dataset.models[0].scale, scores(dataset)) == (scale, values)


@pytest.mark.parametrize(
    "rounded",
    [
        lambda matrix: matrix.round(2),
        lambda matrix: matrix.round(3).astype(np.float32),
        lambda matrix: matrix.astype(np.float16),
        lambda matrix: (matrix.astype(np.float32).view(np.uint32) & 0xFFFF0000).view(np.float32),
        np.vectorize(lambda value: float(f"{value:.3g}")),
    ],
)
def test_rounding_does_not_spoil_probabilities(rounded):
    matrix = rounded(np.random.default_rng(0).dirichlet(np.ones(6), 500))
    assert read_dataset(np.arange(500) % 6, y_score=matrix).models[0].scale == "probability"


def test_rows_that_do_not_sum_to_one_are_raw_and_keep_their_refusal():
    model = read_dataset(TREES, y_score=[[0.7, 0.2, 0.1], [0.5, 0.3, 0.3], [0, 0, 1]]).models[0]
    assert model.scale == "raw"
    assert "do not sum to 1 at row 1 (counting from 0), where the sum is 1.1" in model.unsummed
    nearly = np.random.default_rng(0).dirichlet(np.ones(3), 3) * 0.995
    assert read_dataset(TREES, y_score=nearly).models[0].unsummed


def test_a_mistyped_positive_is_not_merged_into_the_rest():
    true, options = ["sick", "well", "sick."], {"y_score": [0.9, 0.1, 0.8], "pos_label": "sick"}
    with refused("'sick.' at row 2", "looks like 'sick' mistyped", "labels"):
        read_dataset(true, **options)
    assert truth(read_dataset(true, labels=true, **options)) == ["sick", "not sick", "not sick"]
