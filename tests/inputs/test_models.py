import numpy as np
import pandas as pd
import pytest
from support.reading import notes, predicted, read_dataset, read_models, refused, scores, truth

DATA = {"y_true": [0, 1, 1], "a": [0, 1, 0], "b": [1, 1, 1], "pa": [0.1, 0.9, 0.4], "pb": [1, 2, 3]}
GOLD = {"id": [1, 2, 3], "y_true": ["x", "y", "y"]}


def names(dataset):
    return [model.name for model in dataset.models]


def test_each_entry_is_a_model():
    assert names(read_models(y_pred=["b", "a"], data=DATA)) == ["b", "a"]
    assert names(read_models([0, 1], [[0, 1], np.array([1, 1])])) == ["model_1", "model_2"]
    assert names(read_models([0, 1], {"old": [0, 1], 2: [1, 1]})) == ["old", "2"]
    assert names(read_models(["a", "b"], ["a", "a"])) == ["model"]
    assert names(read_models([0, 1], y_score=np.eye(2))) == ["model"]


def test_labels_and_scores_pair_by_key_or_position():
    by_key = read_models(y_pred={"a": "a", "b": "b"}, y_score={"b": "pb", "a": "pa"}, data=DATA)
    for dataset in (by_key, read_models(y_pred=["a", "b"], y_score=["pa", "pb"], data=DATA)):
        assert (names(dataset), predicted(dataset, 1)) == (["a", "b"], DATA["b"])
        assert scores(dataset, 1) == DATA["pb"]
        assert [model.scale for model in dataset.models] == ["probability", "raw"]


def test_a_pattern_for_each_model():
    columns = {
        f"{m}_{c}": np.eye(3)[at] for m in "ab" for at, c in enumerate("xyz" if m == "a" else "zyx")
    }
    dataset = read_models(y_score={"a": "a_*", "b": "b_*"}, data={"y_true": [*"xyz"], **columns})
    assert (scores(dataset), scores(dataset, 1)) == (np.eye(3).tolist(), np.eye(3)[::-1].tolist())


def test_a_matrix_of_logits_beside_one_column_becomes_log_odds():
    models = {"one": [0, 1, 2], "all": np.log([[0.5, 0.25, 0.25]] * 3)}
    dataset = read_models([0, 1, 2], y_score=models, pos_label=2, logits=True)
    assert scores(dataset, 1) == pytest.approx([np.log(1 / 3)] * 3)


def test_a_row_missing_for_one_model_is_dropped_for_all():
    models = {"a": [None, 1, 0, 0], "b": [None, None, 1, 1]}
    dataset = read_models([0, 1, 1, 0], models, missing="drop")
    assert (truth(dataset), predicted(dataset), dataset.dropped) == ([1, 0], [0, 0], 2)
    assert "1 in y_pred of a, 2 in y_pred of b" in notes(dataset)["dropped"]


@pytest.mark.parametrize(
    ("options", "fragments"),
    [
        ({"y_pred": ["a", "a"]}, ["'a' is given more than once"]),
        ({"y_pred": ["a", "b"], "y_score": "pa"}, ["2 models and y_score gives 1"]),
        ({"y_pred": {"a": "a"}, "y_score": {"b": "pb"}}, ["'a' and 'b'", "only one of"]),
        ({"y_pred": dict.fromkeys(range(201), "a")}, ["limit is 200"]),
    ],
)
def test_refusals(options, fragments):
    with refused(*fragments):
        read_models(data=DATA, **options)


def test_a_join_counts_what_a_model_skips_as_wrong(write):
    files = [
        write("id,y_pred\n3, Y\n9,x\n3,Y\n1,\n", "b.csv"),
        write('{"id": "2", "y_pred": "y"}\n{"id": 1.0, "y_pred": "?"}\n', "a.jsonl"),
        write("ID,y_true,w,g\n2,y,2,p\n1,x,1,p\n3,y,4,q\n", "gold.csv"),
    ]
    dataset = read_models(data=files, id="id", sample_weight="w", groups="g", missing="drop")
    assert (names(dataset), truth(dataset)) == (["b", "a"], ["x", "y", "y"])
    assert (predicted(dataset, 1), predicted(dataset)) == ([None, "y", None], [None, None, "y"])
    assert (dataset.rows.weight.tolist(), dataset.rows.group.tolist()) == (
        [0.25, 0.5, 1],
        [0, 0, 1],
    )
    assert dataset.audit == {
        "a": {"missing": 1, "repeated": 0, "tidied": 0, "invalid": 1, "unknown": 0},
        "b": {"missing": 1, "repeated": 1, "tidied": 1, "invalid": 1, "unknown": 1},
    }
    assert "Ids that the truth lacks, left out: b 1." in notes(dataset)["join_gaps"]
    with refused("2 models", "compare"):
        read_dataset(data=files, id="id")
    assert names(read_dataset(data=files[1:], id="id")) == ["a"]


def test_the_audit_covers_only_the_rows_that_count():
    gold = {**GOLD, "w": [1, 1, 0]}
    data = {"gold": gold, "a": {"id": [1, 2], "y_pred": ["x", "?"]}}
    audit = read_models(data=data, id="id", sample_weight="w").audit["a"]
    assert (audit["missing"], audit["invalid"]) == (0, 1)


def test_files_that_each_hold_the_truth_are_judged_on_all_ids(write):
    files = [
        write("id,y_true,y_pred\n1,x,x\n2,y,y\n", "a/answers.csv"),
        write("id,y_true,y_pred\n2,y,x\n3,y,y\n", "b/answers.csv"),
    ]
    dataset = read_models(data=files, id="id")
    assert names(dataset) == ["a", "b"]
    assert (truth(dataset), predicted(dataset)) == (["x", "y", "y"], ["x", "y", None])


def test_a_missing_score_is_refused_or_dropped_for_all():
    data = {
        "gold": pd.DataFrame(GOLD),
        "a": {"id": [3, 2, 1], "y_score": [0.3, 0.2, 0.1]},
        "b": {"id": [1, 3], "y_score": [0.5, 0.6]},
    }
    with refused("missing value at id 2, which table 'b' lacks"):
        read_models(data=data, id="id", pos_label="y")
    dataset = read_models(data=data, id="id", pos_label="y", missing="drop")
    assert (scores(dataset), scores(dataset, 1), dataset.dropped) == ([0.1, 0.3], [0.5, 0.6], 1)


@pytest.mark.parametrize(
    ("other", "fragments"),
    [
        ({"id": [1, 1], "y_pred": ["x", "y"]}, ["Id 1 has two", "'x' at row 0", "'y' at row 1"]),
        (
            {"id": [1], "y_pred": ["x"], "y_true": ["y"]},
            ["Id 1 has two different values of y_true"],
        ),
        ({"id": [1, None], "y_pred": ["x", "y"]}, ["'id' is empty at row 1"]),
        ({"id": ["t1"], "y_pred": ["x"]}, ["No id in table 'b'", "'t1'", "1, 2 and 3"]),
        ({"id": [1], "y_pread": ["x"]}, ["No column 'y_pred' in table 'b'"]),
        ({"key": [1], "y_pred": ["x"]}, ["No column 'id' in table 'b'"]),
        ({"id": [1, 2], "y_pred": ["x"]}, ["has 2 rows, but"]),
    ],
)
def test_bad_joins(other, fragments):
    with refused(*fragments):
        read_models(data={"gold": GOLD, "a": {"id": [1], "y_pred": ["x"]}, "b": other}, id="id")


def test_the_prompts_case(shared):
    dataset = read_models("label", "output", data=str(shared / "cases/prompts/*.jsonl"), id="id")
    found = {
        model.name: (
            *dataset.audit[model.name].values(),
            sum(model.predicted == dataset.rows.truth),
        )
        for model in dataset.models
    }
    assert found == {
        "few_shot": (2, 0, 9, 4, 0, 245),
        "persona": (3, 3, 33, 13, 0, 211),
        "reasoning": (30, 0, 10, 3, 0, 232),
        "rubric": (0, 0, 74, 1, 0, 257),
        "zero_shot": (0, 0, 13, 8, 0, 204),
    }
